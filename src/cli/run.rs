//! `evocrowd run`, and what `tune` shares with it.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::RangedU64ValueParser;

use super::output::Output;
use super::signals::stop_on_signal;
use super::{progress, summary};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::experiment::{CHECKPOINT_SECONDS, Experiment, FILLED_FILE, MAX_THREADS, Results, Runner, is_result_folder};
use crate::report::format::counted;
use crate::report::write_results;

/// Where result folders go, unless `--out` names one.
const RESULTS: &str = "results";
const MAX_CHECKPOINT_SECONDS: f64 = 86_400.0;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The experiment, a TOML file
    file: PathBuf,
    #[command(flatten)]
    experiment: ExperimentArgs,
    #[command(flatten)]
    checkpoint: CheckpointArgs,
}

#[derive(clap::Args)]
pub(super) struct ExperimentArgs {
    /// The result folder [default: results/NAME, after the file]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Change a setting, as in --set runs=10 or --set algorithm.cmaes.sigma=0.5
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Threads to use; the results do not depend on it [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS as u64))]
    pub threads: Option<usize>,
}

#[derive(clap::Args)]
pub(super) struct CheckpointArgs {
    /// Seconds between the checkpoints of a run: the most that a kill can lose
    #[arg(long, value_name = "SECONDS", default_value_t = CHECKPOINT_SECONDS, value_parser = seconds)]
    pub checkpoint: f64,
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_CHECKPOINT_SECONDS).contains(seconds));
    seconds.ok_or_else(|| format!("give a number from 0 to {MAX_CHECKPOINT_SECONDS}"))
}

impl ExperimentArgs {
    pub(super) fn change(&self, experiment: Experiment) -> Result<Experiment> {
        self.assignments.iter().try_fold(experiment, |experiment, assignment| experiment.assign(assignment))
    }

    pub(super) fn runner(&self) -> Result<Runner> {
        Runner::new(self.threads.and_then(NonZeroUsize::new))
    }

    pub(super) fn folder_named(&self, name: impl AsRef<Path>) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new(RESULTS).join(name))
    }

    /// The copy of an experiment that lies in a result folder goes on with that folder.
    pub(super) fn folder_of(&self, file: &Path) -> PathBuf {
        let parent = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if self.out.is_none() && file.ends_with(FILLED_FILE) && is_result_folder(parent) {
            return parent.to_owned();
        }
        self.folder_named(file.file_stem().unwrap_or_default())
    }
}

pub(super) fn execute(args: Args, output: &Output) -> Result<()> {
    let experiment = Experiment::open(&args.file)?;
    let folder = args.experiment.folder_of(&args.file);
    let results = run(experiment, &folder, &args.experiment, &args.checkpoint, output)?;
    let analysis = publish(&results);
    output.result(&analysis.to_json(), || summary::text(&analysis))?;
    succeeded(&results)
}

/// Does what `root` lacks. After Ctrl-C or a request to end, it saves and returns an error that says how to go on.
pub(super) fn run(
    experiment: Experiment,
    root: &Path,
    args: &ExperimentArgs,
    checkpoint: &CheckpointArgs,
    output: &Output,
) -> Result<Results> {
    let experiment = args.change(experiment)?.threads(args.threads.unwrap_or(0));
    let execution = experiment.prepare(root)?.checkpoint_every(Duration::from_secs_f64(checkpoint.checkpoint));
    execution.notices().iter().for_each(|notice| tracing::info!("{notice}"));
    stop_on_signal(execution.canceller());
    let (count, threads) = (counted(execution.runs(), "run"), counted(execution.threads(), "thread"));
    tracing::info!("{count} on {threads}, into {}", root.display());
    let results = progress::show(|| execution.progress(), execution.threads(), output, || execution.run())?;
    if execution.canceller().is_cancelled() {
        publish(&results);
        let (finished, all) = (results.runs().len(), execution.runs());
        let message =
            format!("interrupted with {finished} of {all} runs finished; the rest is saved in {}", root.display());
        return Err(Error::failed(message).remedy("run the same command again to go on"));
    }
    Ok(results)
}

/// Writes the report of runs whose tables are written.
pub(super) fn publish(results: &Results) -> Analysis<'_> {
    let analysis = Analysis::of(results);
    // The runs are safe and their tables written, so a report that fails is no failure of theirs.
    let drawn = catch_unwind(AssertUnwindSafe(|| write_results(&analysis, results.folder.root())));
    match drawn.unwrap_or_else(|_| Err(Error::failed("drawing it went wrong"))) {
        Ok(page) => tracing::info!("the report is {}", page.display()),
        Err(error) => tracing::warn!("there is no new report; `evocrowd report` tries again: {error}"),
    }
    analysis
}

pub(super) fn succeeded(results: &Results) -> Result<()> {
    let failures: Vec<&str> = results.runs().iter().filter_map(|run| run.failure()).collect();
    failures.first().map_or(Ok(()), |first| {
        Err(Error::failed(format!("{} of {} runs failed; the first: {first}", failures.len(), results.runs().len()))
            .remedy("see the column `error` of runs.csv; running again tries the failed runs again"))
    })
}
