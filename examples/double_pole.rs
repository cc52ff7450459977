//! Four algorithms learn to balance two poles on a cart; CMA-ES also does so without seeing the velocities.
//!
//! `cargo run --release --example double_pole -- [--seeds N]`
//!
//! The published means are those of Gomez, Schmidhuber and Miikkulainen (2008) and Igel (2003).

mod common;
#[path = "tasks/poles.rs"]
mod poles;

use evocrowd::{Activation, Algorithm, Genome, Result, Runner, Shape, Space};
use poles::{INPUTS, SOLVED};

fn fitness(genome: &Genome) -> f64 {
    let network = &genome.networks[0];
    let mut runner = Runner::new(network);
    poles::fitness(|senses| runner.step(&senses.map(|sense| sense as f32)[..network.inputs().len()])[0].into())
}

/// The task is symmetric, so the networks have no biases.
fn shape(inputs: &[&str]) -> Shape {
    Shape::new("balancer", inputs.iter().copied(), ["force"]).activation(Activation::Tanh).bias(false)
}

/// Each algorithm with its network, and its published mean of evaluations.
fn with_velocities() -> Result<Vec<(Algorithm, Shape, f64)>> {
    let layered = shape(&INPUTS).hidden([6]);
    Ok(vec![
        (Algorithm::new("cne")?, layered.clone(), 22_100.0),
        (Algorithm::new("esp")?, layered.clone(), 3_800.0),
        (common::stanley_neat()?, shape(&INPUTS), 3_600.0),
        (Algorithm::new("cmaes")?.set("sigma", 0.5)?.set("restarts", true)?, layered, 895.0),
    ])
}

/// Without velocities a network needs a memory.
fn without_velocities() -> Result<(Algorithm, Shape)> {
    let elman = shape(&INPUTS[..3]).hidden([3]).recurrent(true);
    let cmaes = Algorithm::new("cmaes")?.set("sigma", 0.5)?.set("min_sigma", 0.05)?.set("restarts", true)?;
    Ok((cmaes, elman))
}

fn run(algorithm: &Algorithm, shape: Shape, seeds: u64) -> Result<common::Outcome> {
    common::trials(algorithm, &Space::new().network(shape), seeds, SOLVED, fitness)
}

fn main() -> Result<()> {
    let seeds = common::seeds();
    println!("with velocities");
    for (algorithm, shape, published) in with_velocities()? {
        println!("  {}: {} (published: {published})", algorithm.name(), run(&algorithm, shape, seeds)?);
    }
    let (algorithm, shape) = without_velocities()?;
    println!("without velocities\n  {}: {}", algorithm.name(), run(&algorithm, shape, seeds)?);
    Ok(())
}

#[test]
fn each_algorithm_balances_the_poles_within_three_times_its_published_mean() {
    for (algorithm, shape, published) in with_velocities().unwrap() {
        let outcome = run(&algorithm, shape, 3).unwrap();
        assert!(outcome.solved == 3 && outcome.mean_evaluations < 3.0 * published, "{}: {outcome}", algorithm.name());
    }
}

#[test]
fn a_recurrent_network_balances_the_poles_without_velocities() {
    let (algorithm, shape) = without_velocities().unwrap();
    assert_eq!(run(&algorithm, shape, 1).unwrap().solved, 1);
}
