//! Sends the runs that a folder lacks, as far as the queue has room.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::cluster::{self, Answer};
use super::script::Scripts;
use super::{Array, Jobs, LAST, SLURM};
use crate::error::{Error, Result};
use crate::experiment::Runner;
use crate::experiment::plan::Plan;
use crate::experiment::store::folder::{self, Folder};

/// What `submit` did, or would do.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Submission {
    /// The runs that are sent.
    pub runs: usize,
    pub tasks: usize,
    /// The runs that needed no sending.
    pub finished: usize,
    pub queued: usize,
    /// The runs for which the queue had no room.
    pub unsent: usize,
    /// The numbers of the arrays' jobs.
    pub arrays: Vec<u64>,
    pub last_job: Option<u64>,
    /// One for each array, and then that of the last job.
    pub scripts: Vec<String>,
}

/// Sends the runs that are neither finished nor queued. A dry run writes and sends nothing, and needs no Slurm.
pub(crate) fn submit(
    runner: &Runner,
    plan: &mut Plan,
    root: &Path,
    program: &[OsString],
    checkpoint: f64,
    dry: bool,
) -> Result<Submission> {
    let size = cluster::array_size().or_else(|error| if dry { Ok(cluster::USUAL_ARRAY_SIZE) } else { Err(error) })?;
    let _one_at_a_time = if dry {
        plan.adopt(root).map(|_| None)?
    } else {
        runner.prepare(plan, root)?;
        Some(Folder::new(&root.join(SLURM)).lock()?)
    };
    let jobs = Jobs::of(root);
    // The queue comes first: a task that ends in between then counts as queued or as finished.
    let queue = jobs.queue().or_else(|error| if dry { Ok(Vec::new()) } else { Err(error) })?;
    let unfinished = runner.pending(plan, &Folder::new(root), &plan.runs())?;
    let named: Vec<_> = unfinished.iter().map(|id| (plan.manifest.cells[id.cell].id.clone(), id.number)).collect();
    let completing = jobs.runs_in(queue.iter().filter(|job| job.completing))?;
    if named.iter().any(|run| completing.contains(run)) {
        tracing::warn!(
            "some tasks are ending, and Slurm may requeue them, so their runs are not sent; if it does not, submit again"
        );
    }
    let queued = jobs.runs_in(queue.iter())?;
    let missing: Vec<_> = named.into_iter().filter(|run| !queued.contains(run)).collect();
    let mut sent = Submission {
        finished: plan.manifest.total_runs() - unfinished.len(),
        queued: unfinished.len() - missing.len(),
        ..Submission::default()
    };
    let last_is_queued = queue.iter().any(|job| job.index.is_none() && !job.completing);
    if unfinished.is_empty() || (missing.is_empty() && last_is_queued) {
        return Ok(sent);
    }

    let unknown = |cause: std::io::Error| Error::failed(format!("cannot tell where evocrowd runs: {cause}"));
    let origin = std::env::current_dir().map_err(unknown)?.join(plan.document.folder());
    let program = match program {
        [] => vec![std::env::current_exe().map_err(unknown)?.into()],
        words => words.to_vec(),
    };
    let scripts = Scripts { settings: &plan.slurm, root: &jobs.root, program };
    let sender = Sender { jobs: &jobs, scripts, origin, checkpoint, dry };
    sender.arrays(&missing, size, &mut sent)?;
    let earlier = queue.iter().filter(|job| job.index.is_some()).map(|job| job.job);
    sender.last(earlier.chain(sent.arrays.iter().copied()).collect(), &mut sent)?;
    Ok(sent)
}

struct Sender<'a> {
    jobs: &'a Jobs,
    scripts: Scripts<'a>,
    origin: PathBuf,
    checkpoint: f64,
    dry: bool,
}

impl Sender<'_> {
    /// Sends arrays of at most `size` tasks. Slurm does not tell how much room there is, so one that it refuses is
    /// halved until it fits, and is the last.
    fn arrays(&self, mut runs: &[(String, u32)], mut size: usize, sent: &mut Submission) -> Result<()> {
        let given = self.scripts.settings.runs_per_task;
        let mut each = given.unwrap_or(1) as usize;
        let mut key = self.jobs.arrays.last().map_or(1, |last| u64::from(*last) + 1);
        let mut refusal = None;
        while !runs.is_empty() && size > 0 {
            let tasks: Vec<_> = runs.chunks(each).take(size).map(<[_]>::to_vec).collect();
            let (count, taken) = (tasks.len(), tasks.iter().map(Vec::len).sum::<usize>());
            let script = self.scripts.array(&self.jobs.name(key), &key.to_string(), count, self.checkpoint)?;
            if !self.dry {
                let array = Array { origin: self.origin.clone(), tasks };
                folder::write(&self.jobs.file(key, "json"), &folder::json(&array)?)?;
                match self.send(&key.to_string(), &script, "%a", &[])? {
                    Answer::Job(job) => sent.arrays.push(job),
                    Answer::NoRoom(words) => {
                        (size, refusal) = (count / 2, Some(words));
                        // With other tasks of ours in the queue, the little room that is left would get too many runs.
                        if given.is_none() && sent.runs + sent.queued == 0 {
                            each = runs.len().div_ceil(size.max(1));
                        }
                        continue;
                    }
                }
            }
            sent.scripts.push(script);
            (sent.runs, sent.tasks, runs, key) = (sent.runs + taken, sent.tasks + count, &runs[taken..], key + 1);
            if refusal.is_some() {
                break;
            }
        }
        sent.unsent = runs.len();
        match refusal {
            Some(words) if sent.runs + sent.queued == 0 => {
                return Err(Error::failed(format!("Slurm refuses even one task: {words}"))
                    .remedy("submit again when the queue has room, or check `time` and `memory` against its limits"));
            }
            Some(words) if runs.is_empty() => tracing::warn!(
                "the queue has room for only {} tasks, so each does up to {each} runs within its time limit ({words})",
                sent.tasks
            ),
            Some(words) => tracing::warn!("the queue is full ({words})"),
            None => {}
        }
        Ok(())
    }

    /// Sends the job that writes the tables and the report when the `awaited` arrays have ended.
    fn last(&self, awaited: BTreeSet<u64>, sent: &mut Submission) -> Result<()> {
        let script = self.scripts.last(&self.jobs.name(LAST))?;
        if !self.dry {
            let awaited: String = awaited.iter().map(|job| format!(":{job}")).collect();
            // `singleton` keeps the last job of an earlier submission from writing older tables over these.
            match self.send(LAST, &script, "%j", &[format!("--dependency=afterany{awaited},singleton")])? {
                Answer::Job(job) => sent.last_job = Some(job),
                Answer::NoRoom(_) => tracing::warn!(
                    "the queue has no room for the job that writes the tables and the report; submit again later"
                ),
            }
        }
        sent.scripts.push(script);
        Ok(())
    }

    fn send(&self, key: &str, script: &str, log: &str, options: &[String]) -> Result<Answer> {
        let file = self.jobs.file(key, "sh");
        folder::write(&file, script.as_bytes())?;
        cluster::submit(&file, script, &format!("{key}-{log}.log"), options)
    }
}
