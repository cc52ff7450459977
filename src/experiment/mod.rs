//! From an experiment file to a result folder.
//!
//! A file becomes a plan of cells. Each run of a cell writes only its own folder. [`Results`] reads those folders
//! back, and every table is derived from that, so any process can finish what another began.

mod analysis;
mod assess;
mod basis;
mod caveats;
mod cells;
mod changes;
mod checkpoint;
mod columns;
mod comparison;
mod corrections;
mod estimate;
mod file;
mod filled;
mod folder;
mod idle;
mod inherited;
mod inputs;
mod manifest;
mod named;
mod parameters;
mod plan;
mod problems;
mod progress;
mod results;
mod run;
mod runner;
mod search;
pub(crate) mod slurm;
mod starts;
mod sweep;
mod tables;

use std::num::NonZeroUsize;
use std::path::Path;

pub(crate) use analysis::{Analysis, CellSummary, is_on_one_scale};
pub(crate) use comparison::{SIGNIFICANCE, Verdict};
pub(crate) use file::schema;
pub(crate) use folder::{Folder, is_result_folder, safe_name};
pub(crate) use manifest::{Cell, ProblemInfo};
pub(crate) use parameters::{ParameterSummary, Pinned};
pub(crate) use progress::Status;
pub use results::Results;
pub use run::Run;
pub(crate) use run::Scores;
pub(crate) use runner::{CHECKPOINT_SECONDS, MAX_THREADS, Runner};
pub(crate) use sweep::label as swept_label;

use crate::error::Result;
use crate::settings::Document;

/// The copy of an experiment in its result folder, with every default filled in.
pub(crate) const FILLED_FILE: &str = "experiment.toml";

/// Resolves every cell, without building a scene.
#[cfg(fuzzing)]
pub(crate) fn check_settings(document: &Document) -> Result<()> {
    cells::Cells::of(document, None).map(drop)
}

/// An experiment file, which `docs/experiments.md` describes, and the changes made to it.
///
/// ```no_run
/// let experiment = evocrowd::Experiment::open("experiments/quickstart.toml")?.set("runs", 2)?;
/// for run in experiment.run("results/quickstart")?.runs() {
///     println!("{} {}: {:?}", run.algorithm(), run.number(), run.fitness());
/// }
/// # Ok::<(), evocrowd::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    document: Document,
    name: String,
    threads: Option<NonZeroUsize>,
    /// The keys that were set after reading.
    assigned: Vec<String>,
}

impl Experiment {
    /// Reads a file. Its settings are checked when it is run. A scenario file gives the default experiment on it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut document = Document::read(path)?;
        let has = |key: &str| document.table.contains_key(key);
        if !has("scenarios") && ["group", "replay", "base", "combine", "command"].into_iter().any(has) {
            let itself = Path::new(".").join(path.file_name().unwrap_or_default()).to_string_lossy().into_owned();
            document = Document::from_table(toml::Table::from_iter([("scenarios".into(), vec![itself].into())]), path);
        }
        Ok(Self::new(document, path.file_stem().unwrap_or_default().to_string_lossy().into()))
    }

    pub(crate) fn new(document: Document, name: String) -> Self {
        Self { document, name, threads: None, assigned: Vec::new() }
    }

    /// Changes a setting, as `--set KEY=VALUE` does.
    pub fn set(self, key: &str, value: impl std::fmt::Display) -> Result<Self> {
        self.assign(&format!("{key}={value}"))
    }

    pub(crate) fn assign(mut self, assignment: &str) -> Result<Self> {
        self.document.assign(assignment)?;
        self.assigned.extend(assignment.split('=').next().map(str::to_owned));
        Ok(self)
    }

    /// Uses this many threads; 0, the default, is one for each processor. The results do not depend on it.
    #[must_use]
    pub fn threads(self, count: usize) -> Self {
        Self { threads: NonZeroUsize::new(count), ..self }
    }

    /// Does the runs that `folder` lacks, and writes its tables. A run that failed is among the results, not an error.
    pub fn run(&self, folder: impl AsRef<Path>) -> Result<Results> {
        let runner = Runner::new(self.threads)?;
        let mut plan = runner.plan(self, Some(folder.as_ref()))?;
        let folder = runner.prepare(&mut plan, folder.as_ref())?;
        runner.run(&plan, &folder, &plan.runs())?;
        let results = Results::open(folder.root())?;
        Analysis::of(&results).write_tables()?;
        Ok(results)
    }
}
