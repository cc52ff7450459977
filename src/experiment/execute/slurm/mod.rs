//! A sweep as job arrays on a shared file system.
//!
//! Each array has a file in the folder's `slurm/` that lists the runs of its tasks. It is written before the array is
//! sent, and the job's name follows from it, so the queue can always be traced back to runs. A task reads the folder's
//! `experiment.toml`, which is the latest even if the experiment was extended while the task waited.

mod cluster;
mod script;
mod settings;
mod submit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use settings::Settings;
pub(crate) use submit::{Submission, submit};

use crate::digest::sha256;
use crate::error::{Error, Result};
use crate::experiment::plan::Plan;
use crate::experiment::store::folder::{self, Folder};
use crate::experiment::store::manifest::RunId;
use crate::experiment::{Experiment, FILLED_FILE, Results, Runner};
use crate::fitness::NUMERICS;
use crate::settings::Document;
use cluster::Queued;

const SLURM: &str = "slurm";
const LAST: &str = "last";

/// `slurm/KEY.json`.
#[derive(Serialize, Deserialize)]
struct Array {
    /// The folder of the experiment's file, from which a swept path starts.
    origin: PathBuf,
    /// For each task, the cell and number of its runs.
    tasks: Vec<Vec<(String, u32)>>,
}

/// The jobs of one result folder.
struct Jobs {
    root: PathBuf,
    /// How their names begin. A copy of the folder has other jobs.
    prefix: String,
    /// The numbers of the arrays that were written.
    arrays: BTreeSet<u32>,
}

impl Jobs {
    fn of(root: &Path) -> Self {
        let root = root.canonicalize().or_else(|_| std::path::absolute(root)).unwrap_or_else(|_| root.to_owned());
        let name = folder::safe_name(&root.file_name().unwrap_or_default().to_string_lossy());
        let prefix = format!("evocrowd-{name}-{}", &sha256(root.as_os_str().as_encoded_bytes())[..8]);
        let files = std::fs::read_dir(root.join(SLURM)).into_iter().flatten().flatten();
        let arrays = files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).collect();
        Self { root, prefix, arrays }
    }

    fn name(&self, key: impl std::fmt::Display) -> String {
        format!("{}-{key}", self.prefix)
    }

    fn file(&self, key: impl std::fmt::Display, extension: &str) -> PathBuf {
        self.root.join(SLURM).join(format!("{key}.{extension}"))
    }

    fn array(&self, number: u32) -> Result<Array> {
        let path = self.file(number, "json");
        serde_json::from_slice(&crate::text::read_bytes(&path)?).map_err(|cause| {
            Error::input(format!("it is damaged: {cause}")).in_file(&path).remedy("delete it, and submit again")
        })
    }

    fn queue(&self) -> Result<Vec<Queued>> {
        if self.arrays.is_empty() {
            return Ok(Vec::new());
        }
        cluster::queue(&self.arrays.iter().map(|number| self.name(number)).chain([self.name(LAST)]).collect::<Vec<_>>())
    }

    /// The runs of the tasks in `queue`.
    fn runs_in<'a>(&self, queue: impl Iterator<Item = &'a Queued> + Clone) -> Result<BTreeSet<(String, u32)>> {
        let mut runs = BTreeSet::new();
        for &number in &self.arrays {
            let name = self.name(number);
            let indices: Vec<usize> =
                queue.clone().filter(|job| job.name == name).filter_map(|job| job.index).collect();
            if !indices.is_empty() {
                let tasks = self.array(number)?.tasks;
                runs.extend(indices.into_iter().filter_map(|index| tasks.get(index)).flatten().cloned());
            }
        }
        Ok(runs)
    }
}

/// The plan of a result folder, and the runs of one task in it.
pub(crate) fn task(runner: &Runner, root: &Path, array: u32, index: usize) -> Result<(Plan, Vec<RunId>)> {
    let Array { origin, tasks } = Jobs::of(root).array(array)?;
    let document = Document::parse(&crate::text::read(&root.join(FILLED_FILE))?, &origin.join(FILLED_FILE))?;
    let mut plan = runner.plan(&Experiment::new(document, String::new()), Some(root))?;
    if Folder::new(root).manifest()?.is_some_and(|old| old.numerics < NUMERICS) {
        return Err(Error::input("it was submitted by an earlier release").in_file(root).remedy("submit again"));
    }
    plan.adopt(root)?;
    let cells: BTreeMap<&String, usize> = plan.manifest.cells.iter().map(|cell| &cell.id).zip(0..).collect();
    let run = |(cell, number): &(String, u32)| Some(RunId { cell: *cells.get(cell)?, number: *number });
    let runs = tasks.get(index).and_then(|runs| runs.iter().map(run).collect::<Option<Vec<_>>>());
    let runs =
        runs.ok_or_else(|| Error::input("this task is not one of the folder's").in_file(root).remedy("submit again"))?;
    Ok((plan, runs))
}

/// How many of a folder's tasks are in the queue.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Tasks {
    pub running: usize,
    pub pending: usize,
}

/// `None` if the folder was never submitted, or there is no Slurm to ask.
pub(crate) fn queue_of(results: &Results) -> Option<Tasks> {
    let jobs = Some(Jobs::of(results.folder.root())).filter(|jobs| !jobs.arrays.is_empty())?;
    let queue = jobs.queue().inspect_err(|error| tracing::debug!("{error}")).ok()?;
    let tasks = || queue.iter().filter(|job| job.index.is_some() && !job.completing);
    let count = |running: bool| tasks().filter(|job| job.running == running).count();
    Some(Tasks { running: count(true), pending: count(false) })
}
