//! Times episodes on one thread, for the rows of `benches/run`.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use evocrowd::{Algorithm, Genome, Score, Search, Simulation};

#[derive(Parser)]
struct Arguments {
    /// A scenario's name or file.
    scenario: String,
    #[arg(long, default_value = "network")]
    controller: String,
    /// Times the genomes in this file, and prints the seconds and each fitness. Without it, genomes are printed.
    #[arg(long)]
    time: Option<PathBuf>,
    /// How many genomes to print: the last that the search asks for.
    #[arg(long, default_value_t = 1)]
    genomes: usize,
    /// How many evaluations the search makes before those.
    #[arg(long, default_value_t = 0)]
    after: usize,
    #[arg(long, default_value = "random")]
    algorithm: String,
}

fn scores(simulation: &Simulation, genomes: &[Genome]) -> evocrowd::Result<Vec<f64>> {
    Ok(simulation.scores(genomes, simulation.seed())?.into_iter().map(|score| score.fitness).collect())
}

fn search(simulation: &Simulation, arguments: &Arguments) -> evocrowd::Result<Vec<Genome>> {
    let mut search = Search::new(&Algorithm::new(&arguments.algorithm)?, simulation.space(), 0)?;
    let mut asked = Vec::new();
    loop {
        let genomes = search.ask();
        asked.extend_from_slice(&genomes);
        if let Some(last) = asked.get(arguments.after..arguments.after + arguments.genomes) {
            return Ok(last.to_vec());
        }
        search.tell(&scores(simulation, &genomes)?.into_iter().map(Score::new).collect::<Vec<_>>())?;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let simulation = Simulation::builder(&arguments.scenario).controller(&arguments.controller).build()?;
    let Some(file) = &arguments.time else {
        println!("{}", serde_json::to_string(&search(&simulation, &arguments)?)?);
        return Ok(());
    };
    let genomes: Vec<Genome> = serde_json::from_slice(&std::fs::read(file)?)?;
    let start = Instant::now();
    let fitness = scores(&simulation, &genomes)?;
    println!("{}", serde_json::json!({ "seconds": start.elapsed().as_secs_f64(), "fitness": fitness }));
    Ok(())
}
