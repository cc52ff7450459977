//! Milliseconds per evaluation of the eight scenarios on one thread, with weights uniform in [-1, 1], as JSON.
//!
//! `cargo bench --bench scenarios`, or with names after `--` for some of them.

use std::hint::black_box;
use std::time::Instant;

use evocrowd::{Algorithm, Result, Search, Simulation};

const SCENARIOS: [&str; 8] = [
    "car-bridge",
    "car-race",
    "car-crash",
    "robot-battle",
    "mouse-escape",
    "ship-turnback",
    "ship-obstacle",
    "ship-field",
];
const GENOMES: usize = 400;
/// The fastest pass counts, since other work on the machine only ever adds time.
const PASSES: usize = 3;

fn milliseconds(name: &str) -> Result<f64> {
    let simulation = Simulation::builder(name).build()?;
    let mut search = Search::new(&Algorithm::new("random")?.set("population", GENOMES)?, simulation.space(), 0)?;
    let genomes = search.ask();
    let mut fastest = f64::INFINITY;
    for _ in 0..PASSES {
        let start = Instant::now();
        for genome in &genomes {
            black_box(simulation.fitness(genome, simulation.seed())?);
        }
        fastest = fastest.min(start.elapsed().as_secs_f64());
    }
    Ok(fastest * 1000.0 / genomes.len() as f64)
}

fn main() -> Result<()> {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let mut times = Vec::new();
    for name in SCENARIOS.into_iter().filter(|&name| named.is_empty() || named.iter().any(|other| other == name)) {
        times.push(format!("\"{name}\": {:.4}", milliseconds(name)?));
    }
    println!("{{{}}}", times.join(", "));
    Ok(())
}
