//! `evocrowd simulate`: one episode, its objectives, and its tracks.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{Output, table};
use crate::comparison::{MISSING_RATE, OUTLIER_RATE};
use crate::error::{Error, Result};
use crate::fitness::{CUT_OFF, Simulated, Simulation, weighted};
use crate::genome::{Genome, MAX_WEIGHTS};
use crate::study::check_output;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in scenario's name, a scenario file, or a best.json
    target: String,
    /// The controller, at its defaults [default: the scenario's own]
    #[arg(long, value_name = "NAME")]
    controller: Option<String>,
    /// Take the controller of this best.json to the scenario
    #[arg(long, value_name = "BEST", conflicts_with_all = ["controller", "weights"])]
    with: Option<PathBuf>,
    /// A JSON array: the networks' weights, then the free parameters
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Moves start areas and noise [default: the training episode]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Change a key of the scenario, or of a controller as controller.NAME.KEY
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Write the tracks: .txt is Jülich text, .csv adds group, orientation and state; also .sqlite and .bin. An .html file plays them
    #[arg(long, value_name = "TRACKS")]
    out: Option<PathBuf>,
    /// Frames per second of --out [default: the scenario's rate]
    #[arg(long, requires = "out")]
    fps: Option<f64>,
}

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    args.out.iter().try_for_each(|path| check_output(path, args.fps))?;
    let mut builder = args.assignments.iter().fold(Simulation::builder(&args.target), |builder, key| builder.set(key));
    if let Some(name) = &args.controller {
        builder = builder.controller(name);
    }
    if let Some(path) = &args.with {
        builder = builder.champion(path);
    }
    let simulation = builder.allow_commands_for(args.seed).build()?;
    simulation.notices().iter().for_each(|note| tracing::info!("{note}"));
    let seed = args.seed.unwrap_or(simulation.seed());
    let episode = match &args.weights {
        Some(path) => simulation.run_genome(&read_weights(path, &simulation)?, seed)?,
        None => {
            if simulation.is_blank() {
                tracing::info!(
                    "the networks have zero weights: give --with, --weights or --controller orca to see more"
                );
            }
            simulation.run(seed)?
        }
    };
    if !episode.fitness().is_finite() {
        let error = Error::failed(format!("the fitness is {}", episode.fitness()));
        return Err(error.remedy("check the objectives' weights"));
    }
    if episode.cut_off > 0 {
        tracing::warn!("the episode ended with people inside ({} of them), {CUT_OFF}", episode.cut_off);
    }
    args.out.iter().try_for_each(|path| simulation.write(&episode, path, args.fps))?;
    output.result(&answer(&simulation, &episode, seed), || text(&simulation, &episode, seed))
}

fn read_weights(path: &Path, simulation: &Simulation) -> Result<Genome> {
    let text = crate::text::read(path)?;
    crate::text::check_values(&text, b",", MAX_WEIGHTS).map_err(|error| error.in_file(path))?;
    let numbers: Vec<f64> = serde_json::from_str(&text).map_err(|cause| {
        Error::input(format!("this is no JSON array of numbers: {cause}"))
            .in_file(path)
            .at_line(cause.line().max(1))
            .remedy("write the weights as [0.1, -0.2, ...]; for a best.json use --with")
    })?;
    simulation.space().genome_from_weights(&numbers).map_err(|error| error.in_file(path))
}

fn answer(simulation: &Simulation, episode: &Simulated, seed: u64) -> serde_json::Value {
    let (setup, problem) = (simulation.setup(), &simulation.problem);
    let mut answer = json!({
        "scenario": setup.scenario_name,
        "controller": setup.controller_name,
        "seed": seed,
        "fitness": episode.fitness(),
        "objectives": episode.objectives().collect::<indexmap::IndexMap<_, _>>(),
        "weights": problem.objectives().iter().cloned().collect::<indexmap::IndexMap<_, _>>(),
        "threshold": setup.scenario.threshold,
        "notes": simulation.notices(),
    });
    if let Some(floor) = problem.floor() {
        answer["floor"] = json!(floor);
        answer["synthetic_reference"] = json!(problem.is_synthetic());
        answer["groups"] = json!(simulation.rates_by_group(episode).into_iter().collect::<indexmap::IndexMap<_, _>>());
    }
    answer
}

fn text(simulation: &Simulation, episode: &Simulated, seed: u64) -> String {
    let (setup, problem) = (simulation.setup(), &simulation.problem);
    let number = |value: f64| format!("{value:.3}");
    let row = |((name, value), (_, weight)): ((&str, f64), &(String, f64))| {
        vec![name.to_owned(), number(value), weight.to_string(), number(weighted(*weight, value) + 0.0)]
    };
    let mut rows: Vec<_> = episode.objectives().zip(problem.objectives()).map(row).collect();
    rows.push(vec!["fitness".to_owned(), String::new(), String::new(), number(episode.fitness())]);
    let threshold = setup.scenario.threshold.map(|threshold| format!(", threshold {threshold}")).unwrap_or_default();
    let mut text = format!("{} with {}, seed {seed}{threshold}\n\n", setup.scenario_name, setup.controller_name);
    text += &table(&["objective", "value", "weight", "term"], &rows);
    if let Some(floor) = problem.floor() {
        let reference = if problem.is_synthetic() { "the synthetic reference" } else { "the recording" };
        let labelled = |(name, &floor): (&String, &f64)| match name.as_str() {
            OUTLIER_RATE => format!("{} outliers", number(floor)),
            MISSING_RATE => format!("{} missing", number(floor)),
            _ => format!("{} {name}", number(floor)),
        };
        let floors = Vec::from_iter(floor.iter().map(labelled)).join(", ");
        text += &format!("\nFloor (half of {reference} against its other half): {floors}\n");
        for (group, rates) in simulation.rates_by_group(episode) {
            text += &format!(
                "Group {group}: {} outliers, {} missing\n",
                number(rates.outlier_rate),
                number(rates.missing_rate)
            );
        }
    }
    text
}
