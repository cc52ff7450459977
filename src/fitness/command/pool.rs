//! The programs that wait between evaluations.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::guard::was_told_to_end;
use super::program::{Fault, GRACE, Launch, Program, Told, Wait, wait_until};
use super::streams::CAN_WATCH;
use super::{function, locked};
use crate::error::{Error, Result};
use crate::trajectory::{Format, ReadOptions, Reading, Tracks};

/// A sweep over commands keeps only the latest so many programs for each thread.
const MAX_IDLE_PER_THREAD: usize = 8;
/// How long a program's first answer is followed by listening for a second one.
const ECHO: Duration = Duration::from_millis(50);
const SURPLUS: &str = "printed more than one JSON object for one request";

/// One evaluation for a program.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Request {
    pub launch: Launch,
    pub parameters: Map<String, Value>,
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

/// What is known of a command that has been started.
#[derive(Clone, Copy, Default)]
struct Habits {
    /// Whether it reads up to the end of a line, so that a request can come in two pieces. Some programs take
    /// whatever one read gives for a whole request.
    reads_lines: Option<bool>,
    has_given_surplus: bool,
    /// An answer may have gone to the wrong candidate, so it is not asked again.
    is_out_of_step: bool,
}

/// A program between two requests, with the last one and the answer that was taken for it.
struct Idle {
    program: Program,
    request: Request,
    objectives: IndexMap<String, f64>,
}

/// The permission to start users' programs, and the owner of those that run. Dropping it ends them all.
///
/// Only a command that the user gave in order to simulate makes one. Whatever reads results has none.
pub(crate) struct Programs {
    /// The one that was used last is last.
    idle: Mutex<Vec<Idle>>,
    habits: Mutex<IndexMap<Launch, Habits>>,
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
        let (idle, habits, kept, told) = Default::default();
        Arc::new(Self { idle, habits, kept, told, stop })
    }

    /// Whether an answer may have gone to the wrong candidate.
    pub(crate) fn are_out_of_step(&self) -> bool {
        locked(&self.habits).values().any(|habits| habits.is_out_of_step)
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
        if let Some(found) = function::named(launch) {
            return function::call(&found?, request);
        }
        let (mut waiting, mut failed_in_pieces) = (self.take_idle(launch), false);
        loop {
            let habits = self.habits(launch, |habits| *habits);
            if habits.is_out_of_step {
                return Err(Error::failed(format!("{launch} {SURPLUS}, and another candidate may have got it"))
                    .remedy("let it print one answer for each request"));
            }
            let (mut program, last) = match waiting.take() {
                Some(Idle { program, request, objectives }) => (program, Some((request, objectives))),
                None => (self.start(launch)?, None),
            };
            let in_pieces = CAN_WATCH && last.is_some() && habits.reads_lines != Some(false);
            let wait = Wait { began: Instant::now(), timeout: request.timeout, stop: &self.stop };
            let ready = match last {
                Some(_) if in_pieces => program.await_reading(&wait),
                Some(_) if program.has_surplus(Duration::ZERO) => Err(Fault::Surplus),
                _ => Ok(()),
            };
            let (what, status) = match (ready.and_then(|()| exchange(&mut program, request, purpose, &wait)), last) {
                (Ok(reply), _) => {
                    if in_pieces || failed_in_pieces {
                        self.habits(launch, |habits| habits.reads_lines = habits.reads_lines.or(Some(in_pieces)));
                    }
                    self.put_idle(Idle { program, request: request.clone(), objectives: reply.objectives.clone() });
                    return Ok(reply);
                }
                (Err(Fault::Surplus), Some((request, objectives))) => {
                    drop(program);
                    self.confirm(&request, &objectives)?;
                    continue;
                }
                // A new copy is sent the request whole, which shows whether the pieces were to blame.
                (Err(_), _) if in_pieces && habits.reads_lines.is_none() && !self.stop.load(Ordering::Relaxed) => {
                    failed_in_pieces = true;
                    continue;
                }
                // It exits after its answer, and had not yet done so when it was asked again.
                (Err(Fault::Exited(status)), Some(_)) if status.success() => continue,
                (Err(Fault::Exited(status)), _) => (format!("ended without an answer ({status})"), Some(status)),
                (Err(Fault::Surplus), None) => (SURPLUS.to_owned(), None),
                (Err(Fault::Other(what)), _) => (what, None),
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

    /// After a surplus answer, asks a new copy whether the one that was `taken` is really the first to `request`.
    fn confirm(&self, request: &Request, taken: &IndexMap<String, f64>) -> Result<()> {
        let mut program = self.start(&request.launch)?;
        let wait = Wait { began: Instant::now(), timeout: request.timeout, stop: &self.stop };
        let agrees = exchange(&mut program, request, Purpose::Objectives, &wait).is_ok_and(|reply| {
            let is_same =
                |(name, value): (&String, &f64)| taken.get(name).map(|v| v.to_bits()) == Some(value.to_bits());
            reply.objectives.len() == taken.len() && reply.objectives.iter().all(is_same)
        });
        if agrees {
            self.warn_of_surplus(&request.launch);
        } else {
            self.habits(&request.launch, |habits| habits.is_out_of_step = true);
        }
        Ok(())
    }

    fn warn_of_surplus(&self, launch: &Launch) {
        if !self.habits(launch, |habits| std::mem::replace(&mut habits.has_given_surplus, true)) {
            tracing::warn!("{launch} {SURPLUS}; only the first counts, so let it print no other");
        }
    }

    fn habits<T>(&self, launch: &Launch, with: impl FnOnce(&mut Habits) -> T) -> T {
        with(locked(&self.habits).entry(launch.clone()).or_insert_with(|| {
            tracing::info!("running {launch} in {}", launch.folder.display());
            Habits::default()
        }))
    }

    fn start(&self, launch: &Launch) -> Result<Program> {
        Program::start(launch, &self.told).map_err(|cause| {
            Error::setting("command", format!("cannot start {launch} in {}: {cause}", launch.folder.display())).remedy(
                "give a program on the PATH, or its path from that folder, and each argument as an item of its own",
            )
        })
    }

    fn take_idle(&self, launch: &Launch) -> Option<Idle> {
        let mut all = locked(&self.idle);
        let index = all.iter().rposition(|idle| idle.program.launch == *launch)?;
        let mut idle = all.remove(index);
        drop(all);
        (!idle.program.has_exited()).then_some(idle)
    }

    fn put_idle(&self, idle: Idle) {
        let mut all = locked(&self.idle);
        all.push(idle);
        let excess = all.len().saturating_sub(MAX_IDLE_PER_THREAD * rayon::current_num_threads());
        let oldest = all.drain(..excess).collect();
        drop(all);
        self.dismiss(oldest);
    }

    /// Gives programs a moment to tidy up, and then ends them.
    fn dismiss(&self, mut all: Vec<Idle>) {
        all.iter_mut().for_each(|idle| idle.program.dismiss());
        let deadline = Instant::now() + GRACE;
        for Idle { mut program, .. } in all {
            program.exit_by(deadline);
            if program.has_last_surplus(ECHO) {
                self.warn_of_surplus(&program.launch);
            }
        }
    }
}

impl Drop for Programs {
    fn drop(&mut self) {
        let all = std::mem::take(&mut *locked(&self.idle));
        self.dismiss(all);
    }
}

fn exchange(program: &mut Program, request: &Request, purpose: Purpose, wait: &Wait) -> Result<Reply, Fault> {
    let folder = program.fresh_folder().map_err(|cause| Fault::Other(format!("has no place to write: {cause}")))?;
    let path = folder.join(file_name(request.options.format));
    let line = json!({ "parameters": request.parameters, "seed": request.seed, "tracks": path.to_string_lossy() });
    let objectives = program.ask(format!("{line}\n"), wait)?;
    if purpose == Purpose::Trial && program.has_surplus(ECHO) {
        return Err(Fault::Other(SURPLUS.into()));
    }
    let reading = (purpose != Purpose::Objectives && (path.is_file() || path.is_dir())).then(|| {
        Reading::of(&path, &request.options).map_err(|error| {
            // The temporary path would make two equal runs differ.
            let fault = error.fault() + &error.help().map_or(String::new(), |help| format!("; {help}"));
            let fault = fault.replace(&*path.to_string_lossy(), "tracks");
            Fault::Other(format!("wrote unreadable {fault} (here a flag is a key of [tracks])"))
        })
    });
    let reading = reading.transpose()?;
    for warning in reading.iter().filter(|_| purpose == Purpose::Trial).flat_map(|reading| &reading.warnings) {
        tracing::warn!("the tracks of {}: {warning}", request.launch);
    }
    Ok(Reply { objectives, tracks: reading.map(|reading| reading.tracks) })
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
