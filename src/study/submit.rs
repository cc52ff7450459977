//! Sending an experiment to a Slurm cluster.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::{Answer, Execution};
use crate::error::{Error, Result};
use crate::experiment::slurm::{self, Submission};
use crate::experiment::{Experiment, Results, Runner};
use crate::report::format::counted;

/// How [`Experiment::submit`] sends an experiment. What is given overrides its `[slurm]` table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SubmitOptions {
    /// The partition, or several with commas between them.
    pub partition: Option<String>,
    /// The account that is charged.
    pub account: Option<String>,
    /// The time limit of each task, such as "4:00:00".
    pub time: Option<String>,
    /// The memory of each task, such as "4G".
    pub memory: Option<String>,
    /// How many runs each task does.
    pub runs_per_task: Option<u32>,
    /// As [`Execution::checkpoint_every`].
    pub checkpoint_interval: Option<Duration>,
    /// Whether to answer with the batch scripts, and to write and send nothing.
    pub dry_run: bool,
    /// The words with which a job starts the command line, such as an interpreter and its script. If there are none,
    /// it starts this very program.
    pub program: Vec<OsString>,
}

impl Experiment {
    /// Sends the runs that `folder` lacks to Slurm, as `evocrowd submit` does. Each task gets the experiment's
    /// [`threads`](Self::threads), if those are set. The answer's [`outcome`](Answer::outcome) is an error if the queue
    /// had no room for some runs.
    ///
    /// The jobs start this very program with the arguments `task ...`, which it must hand to
    /// [`cli_main`](crate::cli_main).
    ///
    /// # Errors
    ///
    /// As [`prepare`](Self::prepare), or if an option is wrong, or Slurm is missing or refuses the jobs.
    pub fn submit(&self, folder: impl AsRef<Path>, options: &SubmitOptions) -> Result<Answer> {
        let (runner, root) = (Runner::new(self.threads)?, folder.as_ref());
        let mut plan = runner.plan(self, Some(root))?;
        plan.slurm = options.over(std::mem::take(&mut plan.slurm), self.threads);
        plan.slurm.check()?;
        let checkpoint = options.checkpoint_interval.unwrap_or(Execution::CHECKPOINT_INTERVAL).as_secs_f64();
        let sent = slurm::submit(&runner, &mut plan, root, &options.program, checkpoint, options.dry_run)?;
        plan.manifest.notices_before_runs().iter().for_each(|notice| tracing::info!("{notice}"));
        let account = account(&sent, options.dry_run);
        if options.dry_run {
            tracing::info!("{account}");
            return Ok(Answer::new(json!(sent), sent.scripts.join("\n")));
        }
        if sent.runs + sent.queued == 0 {
            Results::open(root)?.publish()?;
        }
        let unsent = (sent.unsent > 0).then(|| {
            Error::failed(format!("the queue had no room for {}", counted(sent.unsent, "run")))
                .remedy("submit again when some tasks have ended, or raise --runs-per-task")
        });
        let text = format!("{account}\nFollow it with: evocrowd status {}", root.display());
        Ok(Answer::new(json!(sent), text).failing(unsent))
    }
}

impl SubmitOptions {
    fn over(&self, file: slurm::Settings, threads: Option<NonZeroUsize>) -> slurm::Settings {
        slurm::Settings {
            partition: self.partition.clone().or(file.partition),
            account: self.account.clone().or(file.account),
            time: self.time.clone().or(file.time),
            memory: self.memory.clone().or(file.memory),
            runs_per_task: self.runs_per_task.or(file.runs_per_task),
            threads: threads.map(NonZeroUsize::get).or(file.threads),
            ..file
        }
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
