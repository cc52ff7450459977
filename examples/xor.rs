//! NEAT learns XOR, with the settings of Stanley and Miikkulainen (2002).
//!
//! `cargo run --release --example xor -- [--seeds N]`

mod common;
#[path = "tasks/xor.rs"]
mod xor;

use evocrowd::{Activation, Genome, Result, Runner, Shape, Space};
use xor::{INPUTS, SOLVED};

fn fitness(genome: &Genome) -> f64 {
    let mut runner = Runner::new(&genome.networks[0]);
    xor::fitness(|inputs| runner.step(&inputs.map(|input| input as f32))[0].into())
}

fn space() -> Space {
    Space::new().network(Shape::new("xor", INPUTS, ["a_xor_b"]).activation(Activation::SteepSigmoid))
}

fn main() -> Result<()> {
    println!("neat: {}", common::trials(&common::stanley_neat()?, &space(), common::seeds(), SOLVED, fitness)?);
    Ok(())
}

#[test]
fn neat_solves_xor_in_a_mean_of_under_ten_thousand_evaluations() {
    let outcome = common::trials(&common::stanley_neat().unwrap(), &space(), 10, SOLVED, fitness).unwrap();
    assert!(outcome.solved == 10 && outcome.mean_evaluations < 10_000.0, "{outcome}");
}
