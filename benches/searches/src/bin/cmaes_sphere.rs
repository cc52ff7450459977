//! The `cmaes` crate on the sphere of `examples/functions.rs`: `cmaes_sphere DIMENSION SEED EVALUATIONS`.
//!
//! It prints the least fitness found.

use std::error::Error;

use cmaes::{CMAESOptions, DVector, Weights};

const SIGMA: f64 = 0.5;

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<usize> = std::env::args().skip(1).map(|number| number.parse()).collect::<Result<_, _>>()?;
    let [dimension, seed, evaluations] = numbers[..] else { return Err("usage: DIMENSION SEED EVALUATIONS".into()) };
    let sphere = |x: &DVector<f64>| x.iter().map(|x| (x - 1.0) * (x - 1.0)).sum::<f64>();
    // Positive weights are our default, and cost the crate half as much as its own.
    let options = CMAESOptions::new(vec![0.0; dimension], SIGMA).weights(Weights::Positive).seed(seed as u64);
    let mut search = options.max_function_evals(evaluations).build(sphere).map_err(|error| format!("{error:?}"))?;
    let end = search.run();
    if search.function_evals() < evaluations {
        return Err(format!("it stopped early: {:?}", end.reasons).into());
    }
    println!("{}", end.overall_best.ok_or("it evaluated nothing")?.value);
    Ok(())
}
