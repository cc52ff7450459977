//! The programs that wait between evaluations.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::guard::was_told_to_end;
use super::program::{Fault, GRACE, Launch, Program, Told, wait_until};
use crate::error::{Error, Result};
use crate::trajectory::{Format, ReadOptions, Reading, Tracks};

/// A sweep over commands keeps only the latest so many programs for each thread.
const MAX_IDLE_PER_THREAD: usize = 8;
/// How long a program's first answer is followed by listening for a second one.
const ECHO: Duration = Duration::from_millis(50);

/// One evaluation for a program.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Request {
    pub launch: Launch,
    pub parameters: Value,
    pub seed: u64,
    pub timeout: Duration,
    pub options: ReadOptions,
}

pub(super) struct Reply {
    pub objectives: IndexMap<String, f64>,
    /// `None` if it wrote none, or nobody wants them.
    pub tracks: Option<Tracks>,
}

/// What a request is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Objectives,
    Tracks,
    /// Like `Tracks`, and it checks the program more closely.
    Trial,
}

/// The permission to start users' programs, and the owner of those that run. Dropping it ends them all.
///
/// Only a command that the user gave in order to simulate makes one. Whatever reads results has none.
pub(crate) struct Programs {
    /// The one that was used last is last.
    idle: Mutex<Vec<Program>>,
    announced: Mutex<Vec<Launch>>,
    /// Replies that the next equal request takes.
    kept: Mutex<Vec<(Request, Reply)>>,
    told: Arc<Told>,
    stop: Arc<AtomicBool>,
}

impl std::fmt::Debug for Programs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Programs").finish_non_exhaustive()
    }
}

impl Programs {
    /// Once `stop` is set, every evaluation fails at once.
    pub(crate) fn new(stop: Arc<AtomicBool>) -> Arc<Self> {
        let (idle, announced, kept, told) = Default::default();
        Arc::new(Self { idle, announced, kept, told, stop })
    }

    pub(super) fn keep(&self, request: Request, reply: Reply) {
        locked(&self.kept).push((request, reply));
    }

    pub(super) fn evaluate(&self, request: &Request, purpose: Purpose) -> Result<Reply> {
        if let Some((_, reply)) = locked(&self.kept).pop_if(|kept| kept.0 == *request) {
            return Ok(reply);
        }
        let launch = &request.launch;
        if self.stop.load(Ordering::Relaxed) {
            return Err(Error::failed("the run was interrupted"));
        }
        let mut waiting = self.take_idle(launch);
        loop {
            let has_answered = waiting.is_some();
            let mut program = waiting.take().map_or_else(|| self.start(launch), Ok)?;
            let (what, status) = match self.exchange(&mut program, request, purpose, has_answered) {
                Ok(reply) => {
                    self.put_idle(program);
                    return Ok(reply);
                }
                // It exits after its answer, and had not yet done so when it was asked again.
                Err(Fault::Exited(status)) if has_answered && status.success() => continue,
                Err(Fault::Exited(status)) => (format!("ended without an answer ({status})"), Some(status)),
                Err(Fault::Other(what)) => (what, None),
            };
            if status.is_some_and(was_told_to_end) {
                // The same signal may be on its way to this process, and then the candidate is not to blame.
                wait_until(Instant::now() + GRACE, || self.stop.load(Ordering::Relaxed));
            }
            return Err(Error::failed(match program.last_words() {
                words if words.is_empty() => format!("{launch} {what}"),
                words => format!("{launch} {what}; its standard error ends:\n{words}"),
            }));
        }
    }

    fn exchange(&self, program: &mut Program, request: &Request, purpose: Purpose, used: bool) -> Result<Reply, Fault> {
        if used {
            program.check_silent(Duration::ZERO)?;
        }
        let folder = program.fresh_folder().map_err(|cause| Fault::Other(format!("has no place to write: {cause}")))?;
        let path = folder.join(file_name(request.options.format));
        let line = json!({ "parameters": request.parameters, "seed": request.seed, "tracks": path.to_string_lossy() });
        let objectives = program.ask(format!("{line}\n"), request.timeout, &self.stop)?;
        if purpose == Purpose::Trial {
            program.check_silent(ECHO)?;
        }
        let reading = (purpose != Purpose::Objectives && (path.is_file() || path.is_dir())).then(|| {
            Reading::of(&path, &request.options).map_err(|error| {
                // The temporary path would make two equal runs differ.
                let fault = error.to_string().replace(&*path.to_string_lossy(), "tracks").replace("\n  help:", ";");
                Fault::Other(format!("wrote unreadable {fault} (here a flag is a key of [tracks])"))
            })
        });
        let reading = reading.transpose()?;
        for warning in reading.iter().filter(|_| purpose == Purpose::Trial).flat_map(|reading| &reading.warnings) {
            tracing::warn!("the tracks of {}: {warning}", request.launch);
        }
        Ok(Reply { objectives, tracks: reading.map(|reading| reading.tracks) })
    }

    fn start(&self, launch: &Launch) -> Result<Program> {
        let mut announced = locked(&self.announced);
        if !announced.contains(launch) {
            tracing::info!("running {launch} in {}", launch.folder.display());
            announced.push(launch.clone());
        }
        drop(announced);
        Program::start(launch, &self.told).map_err(|cause| {
            Error::setting("command", format!("cannot start {launch} in {}: {cause}", launch.folder.display())).remedy(
                "give a program on the PATH, or its path from that folder, and each argument as an item of its own",
            )
        })
    }

    fn take_idle(&self, launch: &Launch) -> Option<Program> {
        let mut idle = locked(&self.idle);
        let index = idle.iter().rposition(|program| program.launch == *launch)?;
        let mut program = idle.remove(index);
        drop(idle);
        (!program.has_exited()).then_some(program)
    }

    fn put_idle(&self, program: Program) {
        let mut idle = locked(&self.idle);
        idle.push(program);
        let excess = idle.len().saturating_sub(MAX_IDLE_PER_THREAD * rayon::current_num_threads());
        let oldest = idle.drain(..excess).collect();
        drop(idle);
        dismiss(oldest);
    }
}

impl Drop for Programs {
    fn drop(&mut self) {
        dismiss(std::mem::take(&mut *locked(&self.idle)));
    }
}

/// Gives programs a moment to tidy up, and then ends them.
fn dismiss(mut programs: Vec<Program>) {
    programs.iter_mut().for_each(Program::dismiss);
    let deadline = Instant::now() + GRACE;
    for mut program in programs {
        program.exit_by(deadline);
    }
}

/// Some libraries choose what they write by the extension.
fn file_name(format: Option<Format>) -> &'static str {
    match format {
        Some(Format::Csv | Format::PathfinderCsv | Format::CrowditCsv) => "tracks.csv",
        Some(Format::JupedsimSqlite) => "tracks.sqlite",
        Some(Format::JuelichHdf5) => "tracks.h5",
        Some(Format::TrajnetppNdjson) => "tracks.ndjson",
        Some(Format::Binary) => "tracks.bin",
        Some(Format::Umans) => "tracks",
        _ => "tracks.txt",
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
