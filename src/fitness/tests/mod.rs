//! Whole episodes, from scenario text to objectives.

mod bodies;
mod ensembles;
mod networks;
mod objectives;
mod orca;
mod paper;

use std::path::Path;

use super::*;
use crate::genome::Genome;
use crate::random::Rng;
use crate::settings::Document;
use crate::sim::Playback;

/// The problem of a scenario's text, or of a built-in's name, under an experiment's tables.
fn try_problem(scenario: &str, controller: &str, experiment: &str) -> crate::Result<Problem> {
    let mut document = Document::parse(experiment, Path::new("x.toml"))?;
    if !scenario.contains('=') {
        return Problem::new(&Setup::resolve(&document, scenario, Some(controller))?);
    }
    let table = Document::parse(scenario, Path::new("s.toml"))?.table;
    document.set("scenario.s", table.into(), "the test")?;
    Problem::new(&Setup::resolve(&document, "s", Some(controller))?)
}

fn problem(scenario: &str, controller: &str, experiment: &str) -> Problem {
    try_problem(scenario, controller, experiment).unwrap_or_else(|error| panic!("{error}"))
}

/// Weights uniform in [-1, 1], and parameters anywhere in their ranges.
fn random_genome(problem: &Problem, rng: &mut Rng) -> Genome {
    let space = problem.space();
    let mut numbers: Vec<f64> = (0..space.weights()).map(|_| rng.between(-1.0, 1.0)).collect();
    numbers.extend(space.free_parameters().map(|parameter| parameter.value_at(rng.uniform())));
    space.genome_from_weights(&numbers).unwrap()
}

/// A genome whose networks always ask for full throttle and no turn.
fn flat_out(problem: &Problem) -> Genome {
    let weights =
        problem.space().networks.iter().flat_map(|shape| {
            (1..=shape.weights()).map(move |index| if index == shape.weights() { 40.0 } else { 0.0 })
        });
    problem.space().genome_from_weights(&weights.collect::<Vec<_>>()).unwrap()
}

fn watch(problem: &Problem, genome: &Genome) -> (Outcome, Playback) {
    let (outcome, mut playbacks) = problem.watch(genome, 120).unwrap();
    (outcome, playbacks.remove(0))
}

fn watch_defaults(problem: &Problem) -> (Outcome, Playback) {
    watch(problem, &problem.space().default_genome())
}

fn value(problem: &Problem, outcome: &Outcome, name: &str) -> f64 {
    outcome.objectives[problem.objectives().iter().position(|pair| pair.0 == name).unwrap()]
}

fn apart(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum::<f64>().sqrt()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}
