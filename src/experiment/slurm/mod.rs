//! A sweep as job arrays on a shared file system.
//!
//! Each array has a file in the folder's `slurm/` that lists the runs of its tasks. It is written before the array is
//! sent, and the job's name follows from it, so the queue can always be traced back to runs. A task reads the folder's
//! `experiment.toml`, which is the latest even if the experiment was extended while the task waited.

mod cluster;
mod script;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use settings::Settings;

use super::folder::{self, Folder};
use super::manifest::RunId;
use super::plan::Plan;
use super::{Experiment, FILLED_FILE, Results, Runner};
use crate::digest::sha256;
use crate::error::{Error, Result};
use crate::settings::Document;
use cluster::Queued;
use script::Scripts;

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
    fn runs_in(&self, queue: &[Queued]) -> Result<BTreeSet<(String, u32)>> {
        let mut runs = BTreeSet::new();
        for &number in &self.arrays {
            let name = self.name(number);
            let indices: Vec<usize> = queue.iter().filter(|job| job.name == name).filter_map(|job| job.index).collect();
            if !indices.is_empty() {
                let tasks = self.array(number)?.tasks;
                runs.extend(indices.into_iter().filter_map(|index| tasks.get(index)).flatten().cloned());
            }
        }
        Ok(runs)
    }
}

/// What `submit` did, or would do.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Submission {
    /// The runs that are sent.
    pub runs: usize,
    pub tasks: usize,
    /// The runs that needed no sending.
    pub finished: usize,
    pub queued: usize,
    /// The numbers of the arrays' jobs.
    pub arrays: Vec<u64>,
    pub last_job: Option<u64>,
    /// One for each array, and then that of the last job.
    pub scripts: Vec<String>,
}

/// Sends the runs that are neither finished nor queued. A dry run writes and sends nothing, and needs no Slurm.
pub(crate) fn submit(runner: &Runner, plan: &mut Plan, root: &Path, checkpoint: f64, dry: bool) -> Result<Submission> {
    let size = cluster::array_size().or_else(|error| if dry { Ok(cluster::USUAL_ARRAY_SIZE) } else { Err(error) })?;
    let _one_at_a_time = if dry {
        plan.check_folder(root).map(|_| None)?
    } else {
        runner.prepare(plan, root)?;
        Some(Folder::new(&root.join(SLURM)).lock()?)
    };
    let jobs = Jobs::of(root);
    // The queue comes first: a task that ends in between then counts as queued or as finished.
    let queue = jobs.queue().or_else(|error| if dry { Ok(Vec::new()) } else { Err(error) })?;
    let unfinished = runner.pending(plan, &Folder::new(root), &plan.runs())?;
    let queued = jobs.runs_in(&queue)?;
    let named = unfinished.iter().map(|id| (plan.manifest.cells[id.cell].id.clone(), id.number));
    let missing: Vec<_> = named.filter(|run| !queued.contains(run)).collect();
    let tasks: Vec<_> = missing.chunks(plan.slurm.runs_per_task.unwrap_or(1) as usize).map(<[_]>::to_vec).collect();
    let mut sent = Submission {
        runs: missing.len(),
        tasks: tasks.len(),
        finished: plan.manifest.total_runs() - unfinished.len(),
        queued: unfinished.len() - missing.len(),
        ..Submission::default()
    };
    let last_is_queued = queue.iter().any(|job| job.index.is_none());
    if unfinished.is_empty() || (missing.is_empty() && last_is_queued) {
        return Ok(sent);
    }

    let unknown = |cause: std::io::Error| Error::failed(format!("cannot tell where evocrowd runs: {cause}"));
    let origin = std::env::current_dir().map_err(unknown)?.join(plan.document.folder());
    let program = std::env::current_exe().map_err(unknown)?;
    let scripts = Scripts { settings: &plan.slurm, root: &jobs.root, program };
    let send = |key: &str, script: &str, log: &str, options: &[String]| {
        folder::write(&jobs.file(key, "sh"), script.as_bytes())?;
        cluster::submit(&jobs.file(key, "sh"), &format!("{key}-{log}.log"), options)
    };
    let first = jobs.arrays.last().map_or(1, |last| u64::from(*last) + 1);
    for (key, tasks) in (first..).map(|number| number.to_string()).zip(tasks.chunks(size)) {
        let script = scripts.array(&jobs.name(&key), &key, tasks.len(), checkpoint)?;
        if !dry {
            let array = Array { origin: origin.clone(), tasks: tasks.to_vec() };
            folder::write(&jobs.file(&key, "json"), &folder::json(&array)?)?;
            sent.arrays.push(send(&key, &script, "%a", &[])?);
        }
        sent.scripts.push(script);
    }
    let script = scripts.last(&jobs.name(LAST))?;
    if !dry {
        let earlier = queue.iter().filter(|job| job.index.is_some()).map(|job| job.job);
        let awaited: BTreeSet<u64> = earlier.chain(sent.arrays.iter().copied()).collect();
        let awaited: String = awaited.iter().map(|job| format!(":{job}")).collect();
        // `singleton` keeps the last job of an earlier submission from writing older tables over these.
        sent.last_job = Some(send(LAST, &script, "%j", &[format!("--dependency=afterany{awaited},singleton")])?);
    }
    sent.scripts.push(script);
    Ok(sent)
}

/// The plan of a result folder, and the runs of one task in it.
pub(crate) fn task(runner: &Runner, root: &Path, array: u32, index: usize) -> Result<(Plan, Vec<RunId>)> {
    let Array { origin, tasks } = Jobs::of(root).array(array)?;
    let document = Document::parse(&crate::text::read(&root.join(FILLED_FILE))?, &origin.join(FILLED_FILE))?;
    let plan = runner.plan(&Experiment::new(document, String::new()), Some(root))?;
    plan.check_folder(root)?;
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
    let count = |running: bool| queue.iter().filter(|job| job.index.is_some() && job.running == running).count();
    Some(Tasks { running: count(true), pending: count(false) })
}
