//! The ORCA benchmark, for any solver.

use evocrowd::kernels::{Rules, State};

use crate::{Result, argument, cpu_seconds, read, write};

pub trait Simulation {
    fn new(rules: Rules, states: &[State]) -> Self;
    /// Finds neighbours, chooses velocities and moves everyone.
    fn step(&mut self);
    fn velocities(&self) -> impl Iterator<Item = [f32; 2]>;
    /// The velocity that one agent would choose if it had to do all of the avoiding.
    fn unaided_velocity(&mut self, agent: usize) -> [f32; 2];
}

/// Runs each of the `crowds` of `agents` for `steps`, and prints the CPU seconds per agent and step. Writes the
/// velocities after every step to `velocities`, and the unaided ones of the first `probes` agents to `unaided`.
pub fn run<S: Simulation>() -> Result {
    let rules = Rules {
        time_step: argument("time_step")?,
        radius: argument("radius")?,
        max_speed: argument("max_speed")?,
        neighbor_distance: argument("neighbor_distance")?,
        max_neighbors: argument("max_neighbors")?,
        time_horizon: argument("time_horizon")?,
    };
    let (steps, probes): (usize, usize) = (argument("steps")?, argument("probes")?);
    let numbers = read("crowds", f32::from_le_bytes)?;
    let states: &[State] = numbers.as_chunks().0;
    let (mut seconds, mut velocities, mut unaided) = (0.0, Vec::new(), Vec::new());
    for crowd in states.chunks(argument("agents")?) {
        let mut simulation = S::new(rules, crowd);
        unaided.extend((0..probes).flat_map(|agent| simulation.unaided_velocity(agent)));
        for _ in 0..steps {
            seconds += cpu_seconds(|| simulation.step());
            velocities.extend(simulation.velocities().flatten());
        }
    }
    println!("{:e}", seconds / (states.len() * steps) as f64);
    write("velocities", &velocities, f32::to_le_bytes)?;
    write("unaided", &unaided, f32::to_le_bytes)
}
