//! Sixteen episodes of one scene side by side: a pack for each agent, and a lane for each episode.

use std::ops::Range;

use super::{Crowd, Lanes, Pack, Vectors, spans};
use crate::geometry::Vec3;
use crate::simd::*;

impl Crowd {
    /// The ensemble of up to sixteen crowds of one size. Nobody is in the world in a spare lane.
    pub(crate) fn ensemble(episodes: &[Crowd]) -> Self {
        let agents = episodes.first().map_or(0, |crowd| crowd.len);
        let mut packs = vec![Pack::default(); agents];
        for (agent, pack) in packs.iter_mut().enumerate() {
            for (episode, crowd) in episodes.iter().enumerate() {
                pack.copy_lane(episode, crowd.slot(agent));
            }
        }
        Self { packs, len: agents * LANES, is_ensemble: true, ..Self::default() }
    }

    /// Brings the `crowd` that became one episode of this ensemble up to date.
    pub(crate) fn copy_episode(&self, episode: usize, crowd: &mut Crowd) {
        for (agent, pack) in self.packs.iter().enumerate() {
            let (own, lane) = crowd.slot_mut(agent);
            own.copy_lane(lane, (pack, episode));
        }
    }

    /// The packs that hold a scene's `agents`, each with their lanes in it.
    #[inline(always)]
    pub(crate) fn spans(&self, agents: Range<usize>) -> impl Iterator<Item = (usize, Lanes)> + use<> {
        let width = if self.is_ensemble { LANES } else { 1 };
        spans(agents.start * width..agents.end * width)
    }

    /// The mean position of those of a scene's `agents` who have entered, as each lane senses it.
    pub(crate) fn centroid(&self, agents: Range<usize>) -> [Block; 3] {
        let entered = |pack: &Pack| pack.present | pack.finished | pack.dead;
        if !self.is_ensemble {
            let add = |(sum, count), agent| (sum + self.position(agent), count + 1.0);
            let (sum, count) = self.select(agents, entered).fold((Vec3::ZERO, 0.0), add);
            return [sum.x, sum.y, sum.z].map(|sum| Block([sum / f32::max(count, 1.0); LANES]));
        }
        vectorize!(simd => {
            // All of an ensemble's agents are there from the start.
            let mut sum = Vectors::<_, true>::splat(simd, Vec3::ZERO);
            for pack in &self.packs[agents.clone()] {
                sum = sum + Vectors::load(simd, &pack.position);
            }
            let count = agents.len().max(1) as f32;
            [Block((sum.x / count).to_array()), Block((sum.y / count).to_array()), Block((sum.z / count).to_array())]
        })
    }

    /// The place in this crowd of a scene's agent, in the episode that `lane` takes part in.
    #[inline(always)]
    pub(crate) fn place_of(&self, agent: usize, lane: usize) -> usize {
        if self.is_ensemble { agent * LANES + lane } else { agent }
    }
}

impl Pack {
    fn copy_lane(&mut self, lane: usize, (other, from): (&Pack, usize)) {
        let (lane, from) = (lane % LANES, from % LANES);
        let copy = |own: &mut [Block], other: &[Block]| {
            own.iter_mut().zip(other).for_each(|(own, other)| own.0[lane] = other.0[from]);
        };
        // The pattern names every field, so that a new one cannot be forgotten.
        macro_rules! copy {
            ($($block:ident),*; $($vector:ident),*; $($set:ident),*) => {
                let Pack { goal, $($block,)* $($vector,)* $($set,)* } = self;
                copy(goal.as_flattened_mut(), other.goal.as_flattened());
                $($block.0[lane] = other.$block.0[from];)*
                $(copy($vector, &other.$vector);)*
                $(*$set = *$set & !(1 << lane) | (other.$set >> from & 1) << lane;)*
            };
        }
        copy!(
            number, speed, turn_rate, radius, wall_gap, goal_radius;
            position, before, forward, left, spin, controls;
            present, travelling, finished, dead, touched, solid, flying, line_goal, ball_goal, other_goal, leaves,
            standing, remote
        );
    }
}
