//! Our detectors' kernels. Does the `job`, prints its CPU seconds, and writes its results to `answers`.

#![allow(dead_code, unused_imports, reason = "the included modules serve more than this program")]

#[path = "../../../../src/error.rs"]
mod error;
#[path = "../../../../src/anomaly/pareto.rs"]
mod pareto;
#[path = "../../../../src/anomaly/points.rs"]
mod points;
#[path = "../../../../src/simd.rs"]
mod simd;
#[path = "../../../../src/anomaly/svm.rs"]
mod svm;
#[path = "../../../../src/anomaly/tree.rs"]
mod tree;

use kernels::{Result, argument, mean_cpu_seconds, read, write};
use pareto::Fronts;
use points::{NOBODY, Points};
use svm::Svm;
use tree::Tree;

/// Each row is a person of its own.
fn read_points(name: &str) -> Result<Points> {
    let (dims, values) = (argument("dims")?, read(name, f64::from_le_bytes)?);
    Ok(Points { dims, persons: (0..(values.len() / dims) as u32).collect(), values })
}

/// The distance to the k-th nearest other point of the reference: for each of its points, then for each query.
fn klpe(answers: &mut Vec<f64>) -> Result<f64> {
    let (reference, queries, k) = (read_points("reference")?, read_points("queries")?, argument("k")?);
    answers.resize(reference.len() + queries.len(), 0.0);
    let (own, others) = answers.split_at_mut(reference.len());
    mean_cpu_seconds(|| {
        let tree = Tree::new(&reference);
        let mut searcher = tree.searcher();
        for row in Tree::order(&reference) {
            own[row] = searcher.squared_distances(reference.row(row), k, reference.persons[row])[k - 1].sqrt();
        }
        for row in Tree::order(&queries) {
            others[row] = searcher.squared_distances(queries.row(row), k, NOBODY)[k - 1].sqrt();
        }
    })
}

/// The decision value of each query, by a machine trained on the reference.
fn svm(answers: &mut Vec<f64>) -> Result<f64> {
    let (reference, queries) = (read_points("reference")?, read_points("queries")?);
    let (nu, gamma) = (argument("nu")?, argument("gamma")?);
    mean_cpu_seconds(|| {
        let svm = Svm::train(&reference, nu, gamma);
        *answers = queries.rows().map(|query| svm.support_at(query) - svm.rho).collect();
    })
}

/// The Pareto rank of each dyad, from 1.
fn pareto(answers: &mut Vec<f64>) -> Result<f64> {
    let dyads = read_points("dyads")?;
    let (values, mut ranks) = (Vec::from_iter(dyads.values.iter().map(|&value| value as f32)), Vec::new());
    let seconds = mean_cpu_seconds(|| ranks = std::hint::black_box(Fronts::new(&values, dyads.dims)).1)?;
    answers.extend(ranks.into_iter().map(f64::from));
    Ok(seconds)
}

fn main() -> Result {
    let mut answers = Vec::new();
    let seconds = match argument::<String>("job")?.as_str() {
        "klpe" => klpe(&mut answers)?,
        "svm" => svm(&mut answers)?,
        "pareto" => pareto(&mut answers)?,
        other => return Err(format!("there is no job {other}").into()),
    };
    println!("{seconds:e}");
    write("answers", &answers, f64::to_le_bytes)
}
