//! Our ORCA step.

use evocrowd::kernels::{Orca, Rules, State};
use kernels::crowd::{self, Simulation};

struct Ours(Orca);

impl Simulation for Ours {
    fn new(rules: Rules, states: &[State]) -> Self {
        Self(Orca::new(rules, states))
    }

    fn step(&mut self) {
        self.0.step();
    }

    fn velocities(&self) -> impl Iterator<Item = [f32; 2]> {
        self.0.velocities()
    }

    fn unaided_velocity(&mut self, agent: usize) -> [f32; 2] {
        self.0.unaided_velocity(agent)
    }
}

fn main() -> kernels::Result {
    crowd::run::<Ours>()
}
