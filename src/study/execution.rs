//! Running an experiment, with its progress and a way to stop it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::analysis::Analysis;
use crate::error::Result;
use crate::experiment::plan::Plan;
use crate::experiment::{Experiment, Folder, Progress, Results, Runner};

/// An experiment that has been checked and has its result folder, ready to run.
///
/// ```no_run
/// let execution = evocrowd::Experiment::open("experiments/quickstart.toml")?.prepare("results/quickstart")?;
/// let results = std::thread::scope(|scope| {
///     let running = scope.spawn(|| execution.run());
///     while !running.is_finished() {
///         println!("{:.0}%", 100.0 * execution.progress().share());
///         std::thread::sleep(std::time::Duration::from_secs(1));
///     }
///     running.join().expect("a run does not panic")
/// })?;
/// results.write_report("results/quickstart")?;
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[non_exhaustive]
pub struct Execution {
    runner: Runner,
    plan: Plan,
    folder: Folder,
}

/// Stops an [`Execution`] from any thread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Canceller(Arc<AtomicBool>);

impl Experiment {
    /// Checks the experiment, and makes `folder` or extends the result folder that is there.
    ///
    /// # Errors
    ///
    /// If a file or a setting is wrong, or the folder holds runs with other settings.
    pub fn prepare(&self, folder: impl AsRef<Path>) -> Result<Execution> {
        let runner = Runner::new(self.threads)?;
        let mut plan = runner.plan(self, Some(folder.as_ref()))?;
        let folder = runner.prepare(&mut plan, folder.as_ref())?;
        Ok(Execution { runner, plan, folder })
    }

    /// Does the runs that `folder` lacks, and writes its tables. A run that failed is among the results, not an error.
    ///
    /// # Errors
    ///
    /// As [`prepare`](Self::prepare) and [`Execution::run`].
    pub fn run(&self, folder: impl AsRef<Path>) -> Result<Results> {
        self.prepare(folder)?.run()
    }
}

impl Execution {
    /// Saves each run's search this often, which is the most that a kill can lose. The default is 10 s.
    #[must_use]
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.runner.checkpoint_interval = interval;
        self
    }

    /// What there is to know about how the experiment was taken, such as cells that were left out.
    pub fn notices(&self) -> &[String] {
        &self.plan.manifest.notices
    }

    /// How many runs the experiment has, finished or not.
    pub fn runs(&self) -> usize {
        self.plan.manifest.total_runs()
    }

    /// How many threads do them.
    pub fn threads(&self) -> usize {
        self.runner.threads()
    }

    /// How far [`run`](Self::run) has come.
    pub fn progress(&self) -> Progress {
        self.runner.progress().clone()
    }

    /// A handle by which another thread can stop it.
    pub fn canceller(&self) -> Canceller {
        Canceller::of(&self.runner)
    }

    /// Does the runs that the folder lacks, and writes its tables.
    ///
    /// If it is cancelled, it saves every search and returns the runs that are finished. Preparing and running the
    /// experiment again then goes on from there, to the same bits.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written. A run that failed is among the results, not an error.
    pub fn run(&self) -> Result<Results> {
        self.runner.run(&self.plan, &self.folder, &self.plan.runs())?;
        let results = Results::open(self.folder.root())?;
        Analysis::of(&results).write_tables()?;
        Ok(results)
    }
}

impl Canceller {
    pub(crate) fn of(runner: &Runner) -> Self {
        Self(runner.stop.clone())
    }

    /// Makes every run save and return.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the execution has been cancelled, or has stopped for an error.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
