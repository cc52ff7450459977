//! NEAT learns XOR, with the settings of Stanley and Miikkulainen (2002).
//!
//! `cargo run --release --example xor -- [--seeds N]`

mod common;

use evocrowd::{Activation, Genome, Result, Runner, Shape, Space};

const CASES: [([f32; 2], f32); 4] = [([0.0, 0.0], 0.0), ([0.0, 1.0], 1.0), ([1.0, 0.0], 1.0), ([1.0, 1.0], 0.0)];
/// Below any other fitness, so the search stops at the first solution.
const SOLVED: f64 = -17.0;

/// The published fitness, negated because a search minimises.
fn fitness(genome: &Genome) -> f64 {
    let mut runner = Runner::new(&genome.networks[0]);
    let errors = CASES.map(|(inputs, wanted)| f64::from((runner.step(&inputs)[0] - wanted).abs()));
    let closeness = 4.0 - errors.iter().sum::<f64>();
    if errors.iter().all(|&error| error < 0.5) { SOLVED } else { -closeness * closeness }
}

fn space() -> Space {
    Space::new().network(Shape::new("xor", ["a", "b"], ["a_xor_b"]).activation(Activation::SteepSigmoid))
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
