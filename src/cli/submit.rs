//! `evocrowd submit`, and `evocrowd task`, which its jobs run.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::output::Output;
use super::progress;
use super::run::{CheckpointArgs, ExperimentArgs};
use super::signals::stop_on_signal;
use crate::{Error, Execution, Experiment, Result, Results, SubmitOptions};

#[derive(clap::Args)]
#[command(mut_arg("threads", |threads| threads.help("The processors of each task [default: 1]")))]
pub(super) struct Args {
    /// The experiment, a TOML file
    file: PathBuf,
    /// Print the batch scripts; write and send nothing
    #[arg(long)]
    dry_run: bool,
    /// The partition. Like the next four flags, it overrides the file's [slurm] table
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// The account that is charged
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// The time limit of each task, such as 4:00:00
    #[arg(long)]
    time: Option<String>,
    /// The memory of each task, such as 4G
    #[arg(long, value_name = "SIZE")]
    memory: Option<String>,
    /// How many runs each task does [default: 1]
    #[arg(long, value_name = "N")]
    runs_per_task: Option<u32>,
    #[command(flatten)]
    experiment: ExperimentArgs,
    #[command(flatten)]
    checkpoint: CheckpointArgs,
}

#[derive(clap::Args)]
pub(super) struct TaskArgs {
    /// The result folder
    folder: PathBuf,
    /// The array's number in the folder; without it, the tables and the report are written
    #[arg(long, requires = "index")]
    array: Option<u32>,
    /// The task's index in the array
    #[arg(long)]
    index: Option<usize>,
    /// Threads to use
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    checkpoint: CheckpointArgs,
}

pub(super) fn execute(args: &Args, program: &[OsString], output: &Output) -> Result<()> {
    let mut options = SubmitOptions::default();
    (options.partition, options.account) = (args.partition.clone(), args.account.clone());
    (options.time, options.memory) = (args.time.clone(), args.memory.clone());
    options.runs_per_task = args.runs_per_task;
    options.checkpoint_interval = Some(args.checkpoint.interval());
    options.dry_run = args.dry_run;
    options.program = program.to_vec();
    let experiment = args.experiment.change(Experiment::open(&args.file)?)?;
    output.answer(&experiment.submit(args.experiment.folder_of(&args.file), &options)?)
}

pub(super) fn task(args: &TaskArgs, output: &Output) -> Result<()> {
    let Some((array, index)) = args.array.zip(args.index) else { return finish(args, output) };
    let execution = Execution::of_task(&args.folder, array, index, args.threads.map_or(0, NonZeroUsize::get))?;
    let execution = execution.checkpoint_every(args.checkpoint.interval());
    stop_on_signal(execution.canceller());
    progress::follow(&execution, output)?;
    if execution.canceller().is_cancelled() {
        return Err(Error::failed("interrupted, with the searches saved").remedy("submit again to go on"));
    }
    Ok(())
}

/// The last job. It fails if runs are missing, so that Slurm's records show it.
fn finish(args: &TaskArgs, output: &Output) -> Result<()> {
    let results = Results::open(&args.folder)?;
    let answer = results.publish()?;
    output.result(&answer, || answer.to_string())?;
    if !results.is_complete() {
        let (finished, all) = (results.runs().len(), &answer.json()["runs"]);
        return Err(
            Error::failed(format!("only {finished} of {all} runs are finished")).remedy("submit again to go on")
        );
    }
    answer.outcome()
}
