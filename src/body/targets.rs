//! The agents and fixed balls that rays can meet.

use super::rays::NOTHING;
use super::{Ball, Crowd, put};
use crate::geometry::Vec3;
use crate::simd::*;

/// Sixteen targets.
#[derive(Clone, Copy, Default)]
pub(super) struct TargetBlock {
    pub center: [Block; 3],
    /// NaN in a lane that holds none.
    pub radius_squared: Block,
    /// The agent's number, or [`NOTHING`].
    pub agent: Block,
}

#[derive(Default)]
pub(super) struct Targets {
    pub blocks: Vec<TargetBlock>,
    /// The lanes given out.
    len: usize,
    /// For each agent that is listed, its place in the list. Empty if that is its number.
    places: Vec<usize>,
}

impl Targets {
    /// Lists the agents in the world in their order, and then the balls. In an ensemble each gets a block.
    pub(super) fn list_all(&mut self, crowd: &Crowd, balls: &[Ball]) {
        let blocks = |agents: usize| (agents + balls.len()).div_ceil(LANES);
        if !crowd.is_ensemble && blocks(crowd.count(|pack| pack.present)) < blocks(crowd.len) {
            let agents = crowd.present().map(|agent| (agent, crowd.position(agent), crowd.radius(agent)));
            return self.list(crowd, agents, balls);
        }
        // Closing the gaps would save no block, so whole packs are copied.
        self.places.clear();
        let count = if crowd.is_ensemble { crowd.packs.len() + balls.len() } else { blocks(crowd.len) };
        self.blocks.resize(count, TargetBlock::default());
        vectorize!(simd => {
            for (block, pack) in self.blocks.iter_mut().zip(&crowd.packs) {
                let (present, radius) = (Mask::from_bitmask(simd, pack.present), pack.radius.load(simd));
                (block.center, block.agent) = (pack.position, pack.number);
                block.radius_squared.store(present.select(radius * radius, Floats::splat(simd, f32::NAN)));
            }
        });
        if crowd.is_ensemble {
            let every = |value: f32| Block([value; LANES]);
            for (block, Ball { center, radius }) in self.blocks[crowd.packs.len()..].iter_mut().zip(balls) {
                let center = [center.x, center.y, center.z].map(every);
                *block = TargetBlock { center, radius_squared: every(radius * radius), agent: every(NOTHING) };
            }
            return;
        }
        if let Some(last) = self.blocks[crowd.packs.len()..].last_mut() {
            last.radius_squared = Block([f32::NAN; LANES]);
        }
        self.len = crowd.len;
        self.add_balls(balls);
    }

    /// Lists these agents, with their centres and radii, in this order, and then the balls.
    #[inline(always)]
    pub(super) fn list(&mut self, crowd: &Crowd, agents: impl Iterator<Item = (usize, Vec3, f32)>, balls: &[Ball]) {
        self.places.resize(crowd.len, 0);
        self.blocks.clear();
        self.len = 0;
        agents.for_each(|(agent, center, radius)| {
            self.places[agent] = self.len;
            self.add(center, radius, agent as u32 as f32);
        });
        self.add_balls(balls);
    }

    fn add_balls(&mut self, balls: &[Ball]) {
        balls.iter().for_each(|ball| self.add(ball.center, ball.radius, NOTHING));
    }

    #[inline(always)]
    fn add(&mut self, center: Vec3, radius: f32, agent: f32) {
        if self.len == self.blocks.len() * LANES {
            self.blocks.push(TargetBlock { radius_squared: Block([f32::NAN; LANES]), ..TargetBlock::default() });
        }
        let (block, lane) = (&mut self.blocks[self.len / LANES], self.len % LANES);
        put(&mut block.center, lane, center);
        (block.radius_squared.0[lane], block.agent.0[lane]) = (radius * radius, agent);
        self.len += 1;
    }

    /// A listed agent's place in the list.
    #[inline(always)]
    pub(super) fn place(&self, agent: usize) -> usize {
        self.places.get(agent).copied().unwrap_or(agent)
    }
}
