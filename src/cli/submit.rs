//! `evocrowd submit`, and `evocrowd task`, which its jobs run.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::output::Output;
use super::progress;
use super::run::{CheckpointArgs, ExperimentArgs, publish, succeeded};
use super::signals::stop_on_signal;
use super::summary;
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::experiment::slurm::{self, Submission};
use crate::experiment::{Experiment, Folder, Results, Runner};
use crate::report::format::counted;
use crate::study::Canceller;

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

pub(super) fn execute(args: &Args, output: &Output) -> Result<()> {
    let (runner, root) = (args.experiment.runner()?, args.experiment.folder_of(&args.file));
    let mut plan = runner.plan(&args.experiment.change(Experiment::open(&args.file)?)?, Some(&root))?;
    args.override_settings(&mut plan.slurm)?;
    plan.manifest.notices.iter().for_each(|notice| tracing::info!("{notice}"));
    let sent = slurm::submit(&runner, &mut plan, &root, args.checkpoint.checkpoint, args.dry_run)?;
    if !args.dry_run && sent.runs + sent.queued == 0 {
        let results = Results::open(&root)?;
        Analysis::of(&results).write_tables()?;
        publish(&results);
    }
    let account = account(&sent, args.dry_run);
    if args.dry_run {
        tracing::info!("{account}");
        return output.result(&sent, || sent.scripts.join("\n"));
    }
    output.result(&sent, || format!("{account}\nFollow it with: evocrowd status {}", root.display()))?;
    if sent.unsent > 0 {
        return Err(Error::failed(format!("the queue had no room for {}", counted(sent.unsent, "run")))
            .remedy("submit again when some tasks have ended, or raise --runs-per-task"));
    }
    Ok(())
}

impl Args {
    fn override_settings(&self, settings: &mut slurm::Settings) -> Result<()> {
        let file = std::mem::take(settings);
        *settings = slurm::Settings {
            partition: self.partition.clone().or(file.partition),
            account: self.account.clone().or(file.account),
            time: self.time.clone().or(file.time),
            memory: self.memory.clone().or(file.memory),
            runs_per_task: self.runs_per_task.or(file.runs_per_task),
            threads: self.experiment.threads.or(file.threads),
            ..file
        };
        settings.check()
    }
}

fn account(sent: &Submission, dry: bool) -> String {
    let (runs, tasks) = (counted(sent.runs, "run"), counted(sent.tasks, "task"));
    let jobs: Vec<String> = sent.arrays.iter().map(u64::to_string).collect();
    let new = match sent.runs {
        0 => "Nothing to send".to_owned(),
        _ if dry => format!("This would send {runs} in {tasks}, and a last job that waits for them"),
        _ => format!("Sent {runs} in {tasks} (job {})", jobs.join(", ")),
    };
    let last =
        sent.last_job.map(|job| format!(" Job {job} then writes the tables and the report.")).unwrap_or_default();
    format!("{new}; {} finished and {} in the queue already.{last}", sent.finished, sent.queued)
}

pub(super) fn task(args: &TaskArgs, output: &Output) -> Result<()> {
    let Some((array, index)) = args.array.zip(args.index) else { return finish(args, output) };
    let mut runner = Runner::new(args.threads)?;
    runner.checkpoint_interval = Duration::from_secs_f64(args.checkpoint.checkpoint);
    let (plan, runs) = slurm::task(&runner, &args.folder, array, index)?;
    stop_on_signal(Canceller::of(&runner));
    for id in &runs {
        tracing::info!("run {} of {}", id.number, plan.manifest.cells[id.cell].title());
    }
    progress::show(
        || runner.progress().clone(),
        runner.threads(),
        output,
        || runner.run(&plan, &Folder::new(&args.folder), &runs),
    )?;
    if runner.is_stopping() {
        return Err(Error::failed("interrupted, with the searches saved").remedy("submit again to go on"));
    }
    Ok(())
}

/// The last job. It fails if runs are missing, so that Slurm's records show it.
fn finish(args: &TaskArgs, output: &Output) -> Result<()> {
    let results = Results::open(&args.folder)?.noting_corrections();
    Analysis::of(&results).write_tables()?;
    let analysis = publish(&results);
    output.result(&analysis.to_json(), || summary::text(&analysis))?;
    if !results.is_complete() {
        let (finished, all) = (results.runs().len(), results.manifest.total_runs());
        return Err(
            Error::failed(format!("only {finished} of {all} runs are finished")).remedy("submit again to go on")
        );
    }
    succeeded(&results)
}
