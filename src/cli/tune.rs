//! `evocrowd tune`: the experiment that fits one controller to recordings, and its answer in brief.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::json;
use toml::{Table, Value};

use super::output::{Output, table};
use super::run::{CheckpointArgs, ExperimentArgs, publish, run, succeeded};
use super::summary;
use super::track_args::TrackArgs;
use crate::error::{Error, Result};
use crate::experiment::{Analysis, CellSummary, Experiment, FILLED_FILE, Run, Scores, safe_name};
use crate::report::format::{counted, percent, rate_named, reference, score};
use crate::settings::{Document, encode};

const CONTROLLER: &str = "orca";
const ALGORITHMS: [&str; 1] = ["cmaes"];
/// Several runs show which parameters the data pin down.
const RUNS: i64 = 4;
const EVALUATIONS: i64 = 500;
/// At a narrow door the default agents jam, and the fitness is flat all round them.
const SCOUTS: i64 = 100;
/// The scenario that combines several recordings.
const COMBINED: &str = "combined";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Recordings: files, or dataset:NAME. One set of parameters is fitted to all of them
    #[arg(required = true)]
    tracks: Vec<PathBuf>,
    /// The floor plan as WKT, in metres: once for all recordings, or once for each in their order
    #[arg(long, value_name = "FILE")]
    geometry: Vec<String>,
    /// The model to tune; `evocrowd list` shows them
    #[arg(long, value_name = "NAME", default_value = CONTROLLER)]
    controller: String,
    #[command(flatten)]
    experiment: ExperimentArgs,
    #[command(flatten)]
    checkpoint: CheckpointArgs,
    #[command(flatten)]
    reading: TrackArgs,
}

pub(super) fn execute(args: Args, output: &Output) -> Result<()> {
    let names = scenario_names(&args.tracks);
    let mut name = names.iter().map(|name| safe_name(name)).take(3).collect::<Vec<_>>().join("+");
    if args.controller != CONTROLLER {
        name = format!("{name}-{}", safe_name(&args.controller));
    }
    let folder = args.experiment.folder_named(&name);
    let experiment = Experiment::new(document(&args, &names)?, name);
    let results = run(experiment, &folder, &args.experiment, &args.checkpoint, output)?;
    let analysis = publish(&results)?;

    // The fresh seeds do not choose, so that the scores on them are not picked for their luck.
    let champions = analysis.cells.iter().filter_map(|cell| Some((cell, cell.best_run()?)));
    let best = champions.min_by(|a, b| a.1.standing().total_cmp(&b.1.standing()));
    if let Some((cell, champion)) = best {
        output.result(&answer(&analysis, cell, champion), || text(&analysis, cell, champion))?;
    }
    succeeded(&results)
}

/// A distinct name for each recording: its stem, or its folder's name if the stems collide.
fn scenario_names(tracks: &[PathBuf]) -> Vec<String> {
    let stem = |path: &Path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Some(name.trim_start_matches("dataset:").to_owned()).filter(|name| !name.is_empty()).unwrap_or("tracks".into())
    };
    let mut names: Vec<String> = Vec::new();
    for path in tracks {
        let shared = tracks.iter().filter(|other| stem(other) == stem(path)).count() > 1;
        let wanted = path.parent().filter(|_| shared).map_or_else(|| stem(path), stem).replace(['.', '"'], "-");
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let free = |name: &String| name != COMBINED && !names.contains(name);
        names.extend(std::iter::once(wanted.clone()).chain(numbered).find(free));
    }
    names
}

fn document(args: &Args, names: &[String]) -> Result<Document> {
    let (plans, recordings) = (args.geometry.len(), args.tracks.len());
    if plans > 1 && plans != recordings {
        return Err(Error::input(format!("there are {plans} floor plans for {}", counted(recordings, "recording")))
            .remedy("give --geometry once for all recordings, or once for each in their order"));
    }
    let mut scenarios = Table::new();
    for (index, (tracks, name)) in args.tracks.iter().zip(names).enumerate() {
        let mut source = args.reading.source(tracks);
        source.geometry = args.geometry.get(index).or(args.geometry.first()).cloned();
        // An empty base keeps a recording named like a built-in scenario apart from it.
        let scenario = [("base".to_owned(), Value::from("")), ("replay".to_owned(), encode(&source)?.into())];
        scenarios.insert(name.clone(), Table::from_iter(scenario).into());
    }
    let mut trained = names[0].as_str();
    if names.len() > 1 {
        trained = COMBINED;
        scenarios.insert(COMBINED.into(), Table::from_iter([("combine".to_owned(), names.to_vec().into())]).into());
    }
    let mut document = Document::default();
    document.table = Table::from_iter([
        ("scenarios".to_owned(), vec![trained].into()),
        ("algorithms".to_owned(), ALGORITHMS.to_vec().into()),
        ("algorithm".to_owned(), toml::toml! { cmaes.scouts = SCOUTS }.into()),
        ("runs".to_owned(), RUNS.into()),
        ("evaluations".to_owned(), EVALUATIONS.into()),
        ("scenario".to_owned(), scenarios.into()),
    ]);
    document.set("controllers", vec![args.controller.as_str()].into(), "--controller")?;
    Ok(document)
}

fn answer(analysis: &Analysis, cell: &CellSummary, champion: &Run) -> serde_json::Value {
    let flat = |scores: &Scores| -> IndexMap<String, f64> {
        let objectives = scores.objectives.iter().map(|(name, &value)| (name.clone(), value));
        objectives.chain([("fitness".to_owned(), scores.fitness)]).collect()
    };
    let root = analysis.results.folder.root();
    let mut answer = analysis.to_json();
    answer["parameter_table"] = answer["parameters"].take();
    answer["parameters"] = json!(champion.parameters);
    answer["before"] = json!(cell.problem.defaults.as_ref().map(flat));
    answer["after"] = json!(champion.fresh.as_ref().map(flat));
    answer["floor"] = json!(cell.problem.floor);
    answer["best_file"] = json!(champion.best_file().map(|file| root.join(file).to_string_lossy().into_owned()));
    answer
}

fn text(analysis: &Analysis, cell: &CellSummary, champion: &Run) -> String {
    let (before, after) = (cell.problem.defaults.as_ref(), champion.fresh.as_ref());
    let row = |name: &str| {
        let floor = rate_named(name, cell.problem.floor);
        let values = [before.and_then(|scores| scores.get(name)), after.and_then(|scores| scores.get(name)), floor];
        // The objective is the size of the logarithm of a ratio, which reads better as that ratio.
        let [before, after, floor] = values.map(|value| match name {
            "travel_time" => value.map(|value| percent(libm::expm1(value))).unwrap_or_default(),
            _ => score(name, value),
        });
        vec![if name == "travel_time" { "travel_time, off by" } else { name }.to_owned(), before, after, floor]
    };
    let rows: Vec<_> = cell.problem.objectives.keys().map(String::as_str).chain(["fitness"]).map(row).collect();

    let root = analysis.results.folder.root();
    let (runs, evaluations) = (counted(analysis.results.runs().len(), "run"), cell.cell.evaluations);
    let mut parts = vec![format!("{}: the best of {runs} of {evaluations} evaluations\n", cell.cell.title())];
    parts.extend((!cell.problem.parameters.is_empty()).then(|| summary::parameters(cell)));
    parts.push(format!(
        "{}The floor is half of {} against the other half.\n",
        table(&["on fresh seeds", "before", "after", "floor"], &rows),
        reference(cell.problem),
    ));
    parts.extend(summary::validation(analysis, std::slice::from_ref(cell)));
    parts.push(format!(
        "{}The tuned model: {}\nThe experiment:  {} (raise `evaluations` or `runs` there, and `run` it to go on)",
        summary::notes(analysis),
        root.join(champion.best_file().unwrap_or_default()).display(),
        root.join(FILLED_FILE).display(),
    ));
    parts.join("\n")
}
