//! The inner loops, for the benchmarks in `benches/kernels`. This is no part of the public API, and may change.

pub use crate::anomaly::kernels::{Rows, klpe, pareto_ranks, svm};
use crate::geometry::{Vec2, Walls};
use crate::model::avoid::{Agent, Avoider};
use crate::simd::{Floats, LANES, SimdBase, vectorize};
use crate::spatial::{Grid, Rank};

/// Position, velocity and preferred velocity.
pub type State = [f32; 6];

/// What all agents of an ORCA benchmark have in common, in metres and seconds.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they are RVO2's names")]
pub struct Rules {
    pub time_step: f32,
    pub radius: f32,
    pub max_speed: f32,
    pub neighbor_distance: f32,
    pub max_neighbors: usize,
    pub time_horizon: f32,
}

/// ORCA agents in the open.
pub struct Orca {
    time_step: f32,
    agents: Vec<Agent>,
    walls: Walls,
    avoider: Avoider,
    velocities: Vec<Vec2>,
}

impl Orca {
    /// An agent for each state.
    pub fn new(rules: Rules, states: &[State]) -> Self {
        let agent = |&[x, y, vx, vy, preferred_x, preferred_y]: &State| Agent {
            position: Vec2::new(x, y),
            velocity: Vec2::new(vx, vy),
            preferred: Vec2::new(preferred_x, preferred_y),
            radius: rules.radius,
            max_speed: rules.max_speed,
            neighbor_distance: rules.neighbor_distance,
            max_neighbors: rules.max_neighbors,
            time_horizon: rules.time_horizon,
            time_horizon_obstacle: rules.time_horizon,
            steered: true,
        };
        Self {
            time_step: rules.time_step,
            agents: states.iter().map(agent).collect(),
            walls: Walls::default(),
            avoider: Avoider::default(),
            velocities: Vec::new(),
        }
    }

    /// Finds neighbours, chooses velocities and moves everyone.
    pub fn step(&mut self) {
        self.avoider.solve(&self.agents, &self.walls, self.time_step, &mut self.velocities);
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            (agent.velocity, agent.position) = (velocity, agent.position + velocity * self.time_step);
        }
    }

    /// Each agent's velocity.
    pub fn velocities(&self) -> impl Iterator<Item = [f32; 2]> {
        self.agents.iter().map(|agent| [agent.velocity.x, agent.velocity.y])
    }

    /// The velocity that one agent would choose if it had to do all of the avoiding.
    pub fn unaided_velocity(&mut self, agent: usize) -> [f32; 2] {
        let mut agents = Vec::from_iter(self.agents.iter().map(|&other| Agent { steered: false, ..other }));
        agents[agent].steered = true;
        self.avoider.solve(&agents, &self.walls, self.time_step, &mut self.velocities);
        [self.velocities[agent].x, self.velocities[agent].y]
    }
}

/// The search for each point's nearest others.
#[derive(Default)]
pub struct NeighborSearch {
    grid: Grid,
    ranks: Vec<Rank>,
}

impl NeighborSearch {
    /// Calls `visit` for each `wanted` point, with its `k` nearest others whose squared distance is below `limit`.
    pub fn run(
        &mut self,
        axes: [&[f32]; 2],
        (k, limit): (usize, f32),
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, Neighbors<'_>),
    ) {
        let Self { grid, ranks } = self;
        grid.rebuild(axes);
        ranks.resize(k, Rank::default());
        let order = grid.order();
        for (block, members) in order.chunks(LANES).enumerate() {
            let members = members.iter().map(|&index| index as usize).enumerate().filter(|&(_, index)| wanted(index));
            if members.clone().next().is_some() {
                vectorize!(simd => grid.nearest_of_block(simd, block, Floats::splat(simd, limit), ranks));
                members.for_each(|(lane, index)| visit(index, Neighbors { ranks: ranks.iter(), order, lane }));
            }
        }
    }
}

/// The indices of one point's neighbours, nearest first.
pub struct Neighbors<'a> {
    ranks: std::slice::Iter<'a, Rank>,
    order: &'a [u32],
    lane: usize,
}

impl Iterator for Neighbors<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let rank = self.ranks.next().filter(|rank| rank.found >> self.lane & 1 == 1)?;
        Some(self.order[rank.slot[self.lane] as usize])
    }
}
