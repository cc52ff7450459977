//! Minimises a test function of bounded parameters, and prints the evaluations that each seed needed.
//!
//! `cargo run --release --example functions -- ellipsoid|rosenbrock|sphere|noise DIMENSION SEEDS [ALGORITHM [KEY=VALUE]...]`
//!
//! Two functions take next to no time, and so show the algorithm's own cost: `sphere` prints the fitness after a fixed
//! number of evaluations, and `noise` searches a network's weights. `benches/` sets the figures beside those of others.

use std::error::Error;

use evocrowd::{Algorithm, Genome, Parameter, Shape, Space, Stop, minimize};

const TARGET: f64 = 1e-8;
const MAX_EVALUATIONS: u64 = 300_000;
/// So wide that the bounds play no part.
const BOUND: f64 = 50.0;
/// The first step size in real units.
const SIGMA: f64 = 0.5;
const TIMED_EVALUATIONS: u64 = 20_000;
const SPHERE_EVALUATIONS: u64 = 6_000;

fn rosenbrock(x: &[f64]) -> f64 {
    let square = |x: f64| x * x;
    x.windows(2).map(|x| 100.0 * square(x[1] - x[0] * x[0]) + square(1.0 - x[0])).sum()
}

/// An ellipsoid of condition 1e6 around (1, ..., 1), whose axes are those of the discrete cosine transform.
fn ellipsoid(dimension: usize) -> impl Fn(&[f64]) -> f64 {
    let n = dimension as f64;
    let entry = |row: usize, column: usize| {
        let angle = std::f64::consts::PI / n * (row as f64 + 0.5) * (column as f64 + 0.5);
        libm::pow(1e3, row as f64 / (n - 1.0)) * (2.0 / n).sqrt() * libm::cos(angle)
    };
    let rows: Vec<Vec<f64>> = (0..dimension).map(|i| (0..dimension).map(|j| entry(i, j)).collect()).collect();
    move |x| rows.iter().map(|row| row.iter().zip(x).map(|(a, x)| a * (x - 1.0)).sum()).map(|y: f64| y * y).sum()
}

fn space(dimension: usize) -> Space {
    (0..dimension).map(|i| Parameter::new(format!("x{i}"), -BOUND, BOUND, 0.0)).fold(Space::new(), Space::parameter)
}

/// The evaluations until the target, or infinity if it is not reached.
fn evaluations(algorithm: &Algorithm, dimension: usize, seed: u64, f: impl Fn(&[f64]) -> f64) -> evocrowd::Result<f64> {
    let stop = Stop::after(MAX_EVALUATIONS).or_at(TARGET);
    let best = minimize(algorithm, &space(dimension), seed, stop, |genome| f(&genome.parameters))?;
    Ok(if best.score.fitness <= TARGET { best.evaluations as f64 } else { f64::INFINITY })
}

/// The least squared distance from (1, ..., 1) that a search finds.
fn sphere(algorithm: &Algorithm, dimension: usize, seed: u64) -> evocrowd::Result<f64> {
    let distance = |genome: &Genome| genome.parameters.iter().map(|x| (x - 1.0) * (x - 1.0)).sum::<f64>();
    Ok(minimize(algorithm, &space(dimension), seed, Stop::after(SPHERE_EVALUATIONS), distance)?.score.fitness)
}

/// The evaluations of a search on weights whose fitness is noise.
fn idle(algorithm: &Algorithm, weights: usize, seed: u64) -> evocrowd::Result<f64> {
    let space = Space::new().network(Shape::new("timed", (0..weights).map(|i| i.to_string()), ["out"]).bias(false));
    let mut count = 0_u32;
    let noise = |_: &Genome| {
        count += 1;
        f64::from(count.wrapping_mul(2_654_435_761))
    };
    Ok(minimize(algorithm, &space, seed, Stop::after(TIMED_EVALUATIONS), noise)?.evaluations as f64)
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let usage = "usage: ellipsoid|rosenbrock|sphere|noise DIMENSION SEEDS [ALGORITHM [KEY=VALUE]...]";
    let [function, dimension, seeds, rest @ ..] = arguments else { return Err(usage.into()) };
    let dimension = dimension.parse().ok().filter(|n| (2..=10_000).contains(n)).ok_or("DIMENSION is 2 to 10000")?;
    let mut algorithm = Algorithm::new(rest.first().map_or("cmaes", String::as_str))?;
    if algorithm.name().starts_with("cmaes") {
        algorithm = algorithm.set("sigma", SIGMA / (2.0 * BOUND))?;
    }
    for setting in rest.iter().skip(1) {
        let (key, value) = setting.split_once('=').ok_or(usage)?;
        algorithm = algorithm.set(key, value)?;
    }
    for seed in 0..seeds.parse().map_err(|_| usage)? {
        let figure = match function.as_str() {
            "ellipsoid" => evaluations(&algorithm, dimension, seed, ellipsoid(dimension))?,
            "rosenbrock" => evaluations(&algorithm, dimension, seed, rosenbrock)?,
            "sphere" => sphere(&algorithm, dimension, seed)?,
            "noise" => idle(&algorithm, dimension, seed)?,
            _ => return Err(usage.into()),
        };
        println!("{figure}");
    }
    Ok(())
}

fn main() {
    if let Err(error) = run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        eprintln!("{error}");
        std::process::exit(2);
    }
}
