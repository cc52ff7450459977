//! NEAT on XOR or the double pole, with the network that other libraries have too: biases and the steep sigmoid.
//!
//! `cargo run --release --example neat -- xor|poles solve SEEDS`, or `... xor|poles score WEIGHT...`
//!
//! `solve` prints its runs as JSON. `score` prints the fitness of one node, given a weight for each input and then
//! the bias. `benches/run neat` sets both beside those of other libraries.

#[expect(dead_code, reason = "this example has arguments of its own")]
mod common;
#[path = "tasks/poles.rs"]
mod poles;
#[path = "tasks/xor.rs"]
mod xor;

use std::error::Error;

use evocrowd::{Activation, Genome, Runner, Shape, Space};

const USAGE: &str = "usage: xor|poles solve SEEDS, or xor|poles score WEIGHT...";
/// New weights then have a standard deviation of 1, as in the other libraries.
const INITIAL_RANGE: f64 = 1.732;

fn xor_fitness(genome: &Genome) -> f64 {
    let mut runner = Runner::new(&genome.networks[0]);
    xor::fitness(|inputs| runner.step(&inputs.map(|input| input as f32))[0].into())
}

fn poles_fitness(genome: &Genome) -> f64 {
    let mut runner = Runner::new(&genome.networks[0]);
    poles::fitness(|inputs| runner.step(&inputs.map(|input| input as f32))[0].into())
}

fn act(arguments: &[&str], inputs: &[&str], solved: f64, fitness: fn(&Genome) -> f64) -> Result<(), Box<dyn Error>> {
    let shape = Shape::new("task", inputs.iter().copied(), ["output"]).hidden([]).activation(Activation::SteepSigmoid);
    let space = Space::new().network(shape);
    match arguments {
        ["solve", seeds] => {
            let seeds = seeds.parse().ok().filter(|&seeds| seeds > 0).ok_or(USAGE)?;
            let neat = common::stanley_neat()?.set("initial_range", INITIAL_RANGE)?;
            let outcome = common::trials(&neat, &space, seeds, solved, fitness)?;
            println!(r#"{{"solved": {}, "mean_evaluations": {}}}"#, outcome.solved, outcome.mean_evaluations);
        }
        ["score", weights @ ..] => {
            let weights: Vec<f64> = weights.iter().map(|weight| weight.parse()).collect::<Result<_, _>>()?;
            println!("{}", fitness(&space.genome_from_weights(&weights)?));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let done = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["xor", rest @ ..] => act(rest, &xor::INPUTS, xor::SOLVED, xor_fitness),
        ["poles", rest @ ..] => act(rest, &poles::INPUTS, poles::SOLVED, poles_fitness),
        _ => Err(USAGE.into()),
    };
    if let Err(error) = done {
        eprintln!("{error}");
        std::process::exit(2);
    }
}
