//! The NEAT of `genoxide`, with the arguments and the output of `examples/neat.rs`.

use std::error::Error;

use genoxide::Fitness;
use genoxide::algorithm::Algorithm;
use genoxide::neat::{Neat, Network, Sharing};
use searches::{poles, xor};

const USAGE: &str = "usage: xor|poles solve SEEDS, or xor|poles score WEIGHT...";
const MAX_EVALUATIONS: u64 = 200_000;

struct Task {
    inputs: usize,
    fitness: fn(&Network) -> f64,
    solved: f64,
    /// No fitness is higher.
    worst: f64,
}

const XOR: Task = Task {
    inputs: xor::INPUTS.len(),
    fitness: |network| xor::fitness(controller(network)),
    solved: xor::SOLVED,
    worst: 0.0,
};
const POLES: Task = Task {
    inputs: poles::INPUTS.len(),
    fitness: |network| poles::fitness(controller(network)),
    solved: poles::SOLVED,
    worst: poles::DECISIONS as f64,
};

fn controller<const INPUTS: usize>(network: &Network) -> impl FnMut([f64; INPUTS]) -> f64 {
    let mut evaluator = network.feed_forward().expect("the search grows no cycles");
    move |inputs| {
        let mut output = [0.0];
        evaluator.activate(&inputs, &mut output);
        output[0]
    }
}

/// Whether a run solved the task, and its evaluations. The crate's defaults are the original settings of NEAT.
fn search(task: &Task, seed: u64) -> genoxide::Result<(bool, u64)> {
    // The original sharing, which maximises, solves XOR in far fewer evaluations than the crate's default.
    let mut neat = Neat::builder(task.inputs, 1).sharing(Sharing::Raw).seed(seed).build()?;
    let (mut evaluations, mut scores) = (0, Vec::new());
    loop {
        scores.clear();
        for network in neat.ask().iter() {
            let score = (task.fitness)(network);
            evaluations += 1;
            if score <= task.solved || evaluations == MAX_EVALUATIONS {
                return Ok((score <= task.solved, evaluations));
            }
            scores.push(Fitness::new(task.worst - score));
        }
        neat.tell(&scores)?;
    }
}

fn act(arguments: &[&str], task: &Task) -> Result<(), Box<dyn Error>> {
    match arguments {
        ["solve", seeds] => {
            let runs = (0..seeds.parse()?).map(|seed| search(task, seed));
            let runs = runs.collect::<Result<Vec<_>, _>>()?;
            let mean = runs.iter().map(|run| run.1).sum::<u64>() as f64 / runs.len() as f64;
            println!(r#"{{"solved": {}, "mean_evaluations": {mean}}}"#, runs.iter().filter(|run| run.0).count());
        }
        ["score", weights @ ..] if weights.len() == task.inputs + 1 => {
            let weights: Vec<f64> = weights.iter().map(|weight| weight.parse()).collect::<Result<_, _>>()?;
            println!("{}", (task.fitness)(&Network::fully_connected(task.inputs, 1, &weights)));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["xor", rest @ ..] => act(rest, &XOR),
        ["poles", rest @ ..] => act(rest, &POLES),
        _ => Err(USAGE.into()),
    }
}
