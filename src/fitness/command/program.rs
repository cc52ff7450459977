//! One running program: asking it, and ending it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use tempfile::TempDir;

use super::answer::Answer;
use super::guard::Guard;
use super::locked;
use super::streams::Streams;

/// How often a wait looks for an exit or a request to stop.
const POLL: Duration = Duration::from_millis(50);
/// How long a program may take to exit by itself, and its streams to run dry after that.
pub(super) const GRACE: Duration = Duration::from_secs(2);
/// A first answer that takes longer than this gets a hint.
const PATIENCE: Duration = Duration::from_secs(20);
/// Text that looks like an answer may be a log. The real one has this long to follow, or so many times the slowest yet.
const DOUBT: (Duration, u32) = (Duration::from_secs(1), 4);

/// A command line, and where it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Launch {
    pub words: Vec<String>,
    pub folder: PathBuf,
}

impl std::fmt::Display for Launch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=:,+".contains(letter);
        let shown = |word: &String| if word.chars().all(is_plain) { word.clone() } else { format!("{word:?}") };
        write!(f, "`{}`", self.words.iter().map(shown).collect::<Vec<_>>().join(" "))
    }
}

/// Why a request has no objectives.
pub(super) enum Fault {
    Exited(ExitStatus),
    /// An answer came before the request was sent.
    Surplus,
    /// What the program did, as the rest of a sentence.
    Other(String),
}

/// What the programs of a run have told the user so far.
#[derive(Debug, Default)]
pub(super) struct Told {
    lines: Arc<AtomicUsize>,
    /// The longest that an answer has taken.
    slowest: Mutex<Duration>,
    /// One has answered, or the hint was given.
    needs_no_hint: AtomicBool,
}

pub(super) struct Program {
    pub launch: Launch,
    child: Child,
    guard: Guard,
    streams: Streams,
    told: Arc<Told>,
    scratch: TempDir,
}

/// How long a request may wait.
pub(super) struct Wait<'a> {
    pub began: Instant,
    pub timeout: Duration,
    pub stop: &'a AtomicBool,
}

impl Program {
    pub(super) fn start(launch: &Launch, told: &Arc<Told>) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("evocrowd-").tempdir()?;
        // Systems differ in the folder that a relative program starts from.
        let name = Path::new(&launch.words[0]);
        let mut command =
            Command::new(if name.components().count() > 1 { launch.folder.join(name) } else { name.into() });
        command.args(&launch.words[1..]).current_dir(&launch.folder).env("PYTHONUNBUFFERED", "1");
        let guard = Guard::over(&mut command, scratch.path())?;
        let streams = Streams::attach(&mut command, told.lines.clone())?;
        Ok(Self { launch: launch.clone(), child: command.spawn()?, guard, streams, told: told.clone(), scratch })
    }

    /// An empty folder for the tracks of the next request.
    pub(super) fn fresh_folder(&self) -> io::Result<PathBuf> {
        let folder = self.scratch.path().join("out");
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        std::fs::create_dir_all(&folder).map(|()| folder)
    }

    pub(super) fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Whether an answer that nobody asked for comes within `wait`.
    pub(super) fn has_surplus(&self, wait: Duration) -> bool {
        self.streams.answers.recv_timeout(wait).is_ok()
    }

    /// The same once it has been dismissed, when it is free to print a summary in JSON.
    pub(super) fn has_last_surplus(&self, wait: Duration) -> bool {
        self.streams.answers.recv_timeout(wait).is_ok_and(|answer| answer.is_ok())
    }

    /// Waits until it reads again. An answer until then would have been taken for that of the next request.
    pub(super) fn await_reading(&mut self, wait: &Wait) -> Result<(), Fault> {
        let (mut pause, mut reads_since) = (Duration::from_micros(10), None);
        loop {
            reads_since = reads_since.or_else(|| self.streams.wants_request().then(Instant::now));
            // One that logs without a break is never drained.
            if reads_since.is_some_and(|since| self.streams.is_drained() || since.elapsed() > GRACE) {
                return if self.has_surplus(Duration::ZERO) { Err(Fault::Surplus) } else { Ok(()) };
            }
            if self.next_answer(pause, wait)?.is_some() {
                return Err(Fault::Surplus);
            }
            pause = POLL.min(2 * pause);
        }
    }

    /// Sends one line and waits for the answer. After a fault the program is not to be asked again.
    pub(super) fn ask(&mut self, request: String, wait: &Wait) -> Result<IndexMap<String, f64>, Fault> {
        if !self.streams.send(request) {
            return Err(Fault::Other("does not read its standard input".into()));
        }
        let answer = self.answer(wait).map_err(|fault| match (fault, self.streams.misplaced_answer()) {
            (Fault::Exited(status), Some(cause)) if status.success() => Fault::Other(cause),
            (fault, _) => fault,
        })?;
        self.told.needs_no_hint.store(true, Ordering::Relaxed);
        let mut slowest = locked(&self.told.slowest);
        *slowest = wait.began.elapsed().max(*slowest);
        answer.map_err(Fault::Other)
    }

    fn answer(&mut self, wait: &Wait) -> Result<Answer, Fault> {
        let mut doubted_since = None;
        loop {
            if let Some(answer) = self.next_answer(POLL, wait)? {
                return Ok(answer);
            }
            let Some(cause) = self.streams.misplaced_answer() else { continue };
            let doubt = DOUBT.0.max(DOUBT.1 * *locked(&self.told.slowest));
            let is_overdue = doubted_since.get_or_insert_with(Instant::now).elapsed() > doubt;
            if is_overdue && self.streams.wants_request() && self.streams.is_drained() {
                return self.streams.answers.try_recv().map_err(|_| Fault::Other(cause));
            }
        }
    }

    /// `None` if none comes within `pause`, and one may still come.
    fn next_answer(&mut self, pause: Duration, wait: &Wait) -> Result<Option<Answer>, Fault> {
        match self.streams.answers.recv_timeout(pause.min(wait.timeout.saturating_sub(wait.began.elapsed()))) {
            Ok(answer) => Ok(Some(answer)),
            Err(RecvTimeoutError::Disconnected) => Err(self.fault_at_end()),
            // Its last line may be on its way, and a process that it started may keep the stream open.
            Err(RecvTimeoutError::Timeout) if self.has_exited() => {
                self.streams.answers.recv_timeout(GRACE).map(Some).map_err(|_| self.fault_at_end())
            }
            Err(RecvTimeoutError::Timeout) => self.check_patience(wait).map(|()| None),
        }
    }

    fn check_patience(&self, &Wait { began, timeout, stop }: &Wait) -> Result<(), Fault> {
        let waited = began.elapsed();
        if stop.load(Ordering::Relaxed) {
            return Err(Fault::Other("was interrupted".into()));
        }
        if waited >= timeout {
            let cause = self.streams.misplaced_answer().map_or(String::new(), |cause| format!("; it {cause}"));
            let seconds = timeout.as_secs_f64();
            return Err(Fault::Other(format!("gave no answer within the `timeout` of {seconds} s{cause}")));
        }
        if waited >= PATIENCE && !self.told.needs_no_hint.swap(true, Ordering::Relaxed) {
            tracing::info!("no answer yet from {}: it must read one line, print one line, and flush", self.launch);
        }
        Ok(())
    }

    fn fault_at_end(&mut self) -> Fault {
        let status = self.exit_by(Instant::now() + GRACE);
        status.map_or_else(|| Fault::Other("closed its standard output".into()), Fault::Exited)
    }

    /// Closes its standard input, which asks it to exit.
    pub(super) fn dismiss(&mut self) {
        self.streams.close_input();
    }

    pub(super) fn exit_by(&mut self, deadline: Instant) -> Option<ExitStatus> {
        wait_until(deadline, || self.has_exited());
        self.child.try_wait().ok().flatten()
    }

    fn end(&mut self) {
        self.child.kill().ok();
        self.guard.end();
        self.child.wait().ok();
    }

    /// Ends it, and returns the last of what it wrote to standard error.
    pub(super) fn last_words(mut self) -> String {
        self.end();
        wait_until(Instant::now() + GRACE, || self.streams.error_reader.is_finished());
        self.streams.errors.text()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.end();
    }
}

pub(super) fn wait_until(deadline: Instant, mut done: impl FnMut() -> bool) {
    while !done() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
}
