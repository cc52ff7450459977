//! A step of `dodgy_2d`. It leaves the neighbour search to its user, so it gets ours, the fastest that we measured.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use evocrowd::kernels::{NeighborSearch, Neighbors, Rules, State};
use kernels::crowd::{self, Simulation};

struct Dodgy {
    rules: Rules,
    agents: Vec<Agent>,
    preferred: Vec<Vec2>,
    axes: [Vec<f32>; 2],
    search: NeighborSearch,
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
        let mut neighbours = Vec::with_capacity(max_neighbors);
        let avoid = |index: usize, near: Neighbors<'_>| {
            neighbours.clear();
            neighbours.extend(near.map(|other| Cow::Borrowed(&self.agents[other as usize])));
            let (agent, preferred) = (&self.agents[index], self.preferred[index]);
            self.velocities[index] =
                agent.compute_avoiding_velocity(&neighbours, &[], preferred, max_speed, time_step, &options);
        };
        let nearest = (max_neighbors, neighbor_distance * neighbor_distance);
        self.search.run([&self.axes[0], &self.axes[1]], nearest, wanted, avoid);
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
            preferred: states.iter().map(|state| Vec2::from_slice(&state[4..])).collect(),
            axes: Default::default(),
            search: NeighborSearch::default(),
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
