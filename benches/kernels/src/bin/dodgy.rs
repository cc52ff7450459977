//! A step of `dodgy_2d`. It leaves the neighbour search to its user, so it gets ours, the fastest that we measured.

#![allow(dead_code, unused_imports, reason = "the included modules serve more than this program")]

#[path = "../../../../src/error.rs"]
mod error;
#[path = "../../../../src/simd.rs"]
mod simd;
#[path = "../../../../src/spatial/mod.rs"]
mod spatial;

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use kernels::crowd::{self, Rules, Simulation, State};
use simd::{Floats, LANES, SimdBase, vectorize};
use spatial::{Grid, Rank};

struct Dodgy {
    rules: Rules,
    agents: Vec<Agent>,
    wishes: Vec<Vec2>,
    axes: [Vec<f32>; 2],
    grid: Grid,
    velocities: Vec<Vec2>,
}

impl Dodgy {
    /// Chooses the velocities of the agents that are `wanted`.
    fn choose(&mut self, wanted: impl Fn(usize) -> bool) {
        let Rules { time_step, radius, max_speed, neighbor_distance, max_neighbors, time_horizon } = self.rules;
        let options = AvoidanceOptions { obstacle_margin: radius, time_horizon, obstacle_time_horizon: time_horizon };
        for (axis, values) in self.axes.iter_mut().enumerate() {
            values.clear();
            values.extend(self.agents.iter().map(|agent| agent.position[axis]));
        }
        self.grid.rebuild([&self.axes[0], &self.axes[1]]);
        let (order, limit) = (self.grid.order(), neighbor_distance * neighbor_distance);
        let (mut ranks, mut neighbours) = (vec![Rank::default(); max_neighbors], Vec::with_capacity(max_neighbors));
        for (block, members) in order.chunks(LANES).enumerate() {
            if !members.iter().any(|&index| wanted(index as usize)) {
                continue;
            }
            vectorize!(simd => self.grid.nearest_of_block(simd, block, Floats::splat(simd, limit), &mut ranks));
            for (lane, index) in members.iter().map(|&index| index as usize).enumerate().filter(|one| wanted(one.1)) {
                let near = ranks.iter().take_while(|rank| rank.distance_squared.0[lane] < limit);
                neighbours.clear();
                neighbours
                    .extend(near.map(|rank| Cow::Borrowed(&self.agents[order[rank.slot[lane] as usize] as usize])));
                let (agent, wish) = (&self.agents[index], self.wishes[index]);
                self.velocities[index] =
                    agent.compute_avoiding_velocity(&neighbours, &[], wish, max_speed, time_step, &options);
            }
        }
    }
}

impl Simulation for Dodgy {
    fn new(rules: Rules, states: &[State]) -> Self {
        let agent = |state: &State| Agent {
            position: Vec2::from_slice(state),
            velocity: Vec2::from_slice(&state[2..]),
            radius: rules.radius,
            avoidance_responsibility: 1.0,
        };
        Self {
            rules,
            agents: states.iter().map(agent).collect(),
            wishes: states.iter().map(|state| Vec2::from_slice(&state[4..])).collect(),
            axes: Default::default(),
            grid: Grid::default(),
            velocities: vec![Vec2::ZERO; states.len()],
        }
    }

    fn step(&mut self) {
        self.choose(|_| true);
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            (agent.velocity, agent.position) = (velocity, agent.position + velocity * self.rules.time_step);
        }
    }

    fn velocities(&self) -> impl Iterator<Item = [f32; 2]> {
        self.agents.iter().map(|agent| agent.velocity.to_array())
    }

    fn unaided_velocity(&mut self, agent: usize) -> [f32; 2] {
        self.agents.iter_mut().for_each(|other| other.avoidance_responsibility = 0.0);
        self.agents[agent].avoidance_responsibility = 1.0;
        self.choose(|index| index == agent);
        self.agents.iter_mut().for_each(|other| other.avoidance_responsibility = 1.0);
        self.velocities[agent].to_array()
    }
}

fn main() -> kernels::Result {
    crowd::run::<Dodgy>()
}
