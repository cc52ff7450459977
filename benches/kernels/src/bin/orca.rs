//! Our ORCA step.

#![allow(dead_code, unused_imports, reason = "the included modules serve more than this program")]

#[path = "../../../../src/control/avoid/mod.rs"]
mod avoid;
#[path = "../../../../src/error.rs"]
mod error;
#[path = "../../../../src/geometry/mod.rs"]
mod geometry;
#[path = "../../../../src/simd.rs"]
mod simd;
#[path = "../../../../src/spatial/mod.rs"]
mod spatial;
#[path = "../../../../src/text.rs"]
mod text;

use avoid::{Avoider, Mover};
use geometry::{Vec2, Walls};
use kernels::crowd::{self, Rules, Simulation, State};

struct Ours {
    time_step: f32,
    agents: Vec<Mover>,
    walls: Walls,
    avoider: Avoider,
    velocities: Vec<Vec2>,
}

impl Simulation for Ours {
    fn new(rules: Rules, states: &[State]) -> Self {
        let agent = |&[x, y, vx, vy, wish_x, wish_y]: &State| Mover {
            position: Vec2::new(x, y),
            velocity: Vec2::new(vx, vy),
            wish: Vec2::new(wish_x, wish_y),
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

    fn step(&mut self) {
        self.avoider.solve(&self.agents, &self.walls, self.time_step, &mut self.velocities);
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            (agent.velocity, agent.position) = (velocity, agent.position + velocity * self.time_step);
        }
    }

    fn velocities(&self) -> impl Iterator<Item = [f32; 2]> {
        self.agents.iter().map(|agent| [agent.velocity.x, agent.velocity.y])
    }

    fn unaided_velocity(&mut self, agent: usize) -> [f32; 2] {
        let mut agents = Vec::from_iter(self.agents.iter().map(|&other| Mover { steered: false, ..other }));
        agents[agent].steered = true;
        self.avoider.solve(&agents, &self.walls, self.time_step, &mut self.velocities);
        [self.velocities[agent].x, self.velocities[agent].y]
    }
}

fn main() -> kernels::Result {
    crowd::run::<Ours>()
}
