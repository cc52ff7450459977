//! One running program. Each of its three streams has a thread, so that nothing it does or omits can block a run.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use tempfile::TempDir;

use super::answer::{self, Answer};
use super::guard::Guard;

/// How much of the end of standard error is kept.
const MAX_ERROR_BYTES: usize = 4_000;
/// How many lines of other output are logged without `-v`, over all programs, and how much of each.
const MAX_SHOWN_LINES: usize = 20;
const MAX_SHOWN_BYTES: usize = 1_000;
/// How often a wait looks for an exit or a request to stop.
const POLL: Duration = Duration::from_millis(50);
/// How long a program may take to exit by itself, and its streams to run dry after that.
pub(super) const GRACE: Duration = Duration::from_secs(2);
/// A first answer that takes longer than this gets a hint.
const PATIENCE: Duration = Duration::from_secs(20);

/// A command line, and where it runs.
#[derive(Clone, Debug, PartialEq)]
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
    /// What the program did, as the rest of a sentence.
    Other(String),
}

/// What the programs of a run have told the user so far.
#[derive(Debug, Default)]
pub(super) struct Told {
    lines: AtomicUsize,
    /// One has answered, or the hint was given.
    needs_no_hint: AtomicBool,
}

pub(super) struct Program {
    pub launch: Launch,
    child: Child,
    guard: Guard,
    /// `None` once its standard input is closed.
    requests: Option<SyncSender<String>>,
    answers: Receiver<Answer>,
    errors: Arc<Mutex<VecDeque<u8>>>,
    error_reader: JoinHandle<()>,
    told: Arc<Told>,
    scratch: TempDir,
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
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut input), Some(output), Some(error)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let ((requests, to_write), (answered, answers)) = (mpsc::sync_channel::<String>(1), mpsc::sync_channel(1));
        let errors = Arc::<Mutex<VecDeque<u8>>>::default();
        let (kept, shared) = (errors.clone(), told.clone());
        // They are never joined: a process that has left the group may hold a stream open.
        thread::Builder::new().spawn(move || to_write.iter().try_for_each(|line| input.write_all(line.as_bytes())))?;
        thread::Builder::new().spawn(move || read_output(output, &answered, &shared))?;
        let error_reader = thread::Builder::new().spawn(move || read_errors(error, &kept))?;
        let (launch, requests, told) = (launch.clone(), Some(requests), told.clone());
        Ok(Self { launch, child, guard, requests, answers, errors, error_reader, told, scratch })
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

    /// Fails if an answer that nobody asked for comes within `wait`: it would be taken for the next candidate's.
    pub(super) fn check_silent(&self, wait: Duration) -> Result<(), Fault> {
        match self.answers.recv_timeout(wait) {
            Ok(_) => Err(Fault::Other("printed more than one JSON object for one request".into())),
            Err(_) => Ok(()),
        }
    }

    /// Sends one line and waits for the answer. After a fault the program is not to be asked again.
    pub(super) fn ask(
        &mut self,
        request: String,
        timeout: Duration,
        stop: &AtomicBool,
    ) -> Result<IndexMap<String, f64>, Fault> {
        if let Some(Err(mpsc::TrySendError::Full(_))) = self.requests.as_ref().map(|to| to.try_send(request)) {
            return Err(Fault::Other("does not read its standard input".into()));
        }
        let began = Instant::now();
        let answer = loop {
            match self.answers.recv_timeout(POLL.min(timeout.saturating_sub(began.elapsed()))) {
                Ok(answer) => break answer,
                Err(RecvTimeoutError::Disconnected) => return Err(self.fault_at_end()),
                // Its last line may be on its way, and a process that it started may keep the stream open.
                Err(RecvTimeoutError::Timeout) if self.has_exited() => {
                    break self.answers.recv_timeout(GRACE).map_err(|_| self.fault_at_end())?;
                }
                Err(RecvTimeoutError::Timeout) => self.check_patience(began.elapsed(), timeout, stop)?,
            }
        };
        self.told.needs_no_hint.store(true, Ordering::Relaxed);
        answer.map_err(Fault::Other)
    }

    fn check_patience(&self, waited: Duration, timeout: Duration, stop: &AtomicBool) -> Result<(), Fault> {
        if stop.load(Ordering::Relaxed) {
            return Err(Fault::Other("was interrupted".into()));
        }
        if waited >= timeout {
            return Err(Fault::Other(format!("gave no answer within the `timeout` of {} s", timeout.as_secs_f64())));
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
        self.requests = None;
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
        wait_until(Instant::now() + GRACE, || self.error_reader.is_finished());
        printable(self.errors.lock().unwrap_or_else(PoisonError::into_inner).make_contiguous())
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

fn read_output(output: ChildStdout, answers: &SyncSender<Answer>, told: &Told) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while answer::next_line(&mut output, &mut line).unwrap_or(false) {
        let text = || printable(&line[..line.len().min(MAX_SHOWN_BYTES)]);
        match answer::parse(&line).map(|answer| answers.send(answer)) {
            Some(Ok(())) => {}
            Some(Err(_)) => return,
            None if line.trim_ascii().is_empty() => {}
            None => match told.lines.fetch_add(1, Ordering::Relaxed) {
                ..MAX_SHOWN_LINES => tracing::info!("program: {}", text()),
                count => {
                    if count == MAX_SHOWN_LINES {
                        tracing::info!("the program's further output is shown with -v");
                    }
                    tracing::debug!("program: {}", text());
                }
            },
        }
    }
}

fn read_errors(mut stream: ChildStderr, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; MAX_ERROR_BYTES];
    while let Ok(count @ 1..) = stream.read(&mut buffer) {
        tracing::debug!("program: {}", printable(&buffer[..count]));
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        let excess = (kept.len() + count).saturating_sub(MAX_ERROR_BYTES);
        kept.drain(..excess);
        kept.extend(&buffer[..count]);
    }
}

/// Without the characters that would steer a terminal.
fn printable(bytes: &[u8]) -> String {
    let is_text = |letter: &char| !letter.is_control() || matches!(letter, '\n' | '\t');
    String::from_utf8_lossy(bytes).trim_end().chars().filter(is_text).collect()
}
