//! A program's three streams. Each has a thread, so that nothing the program does or omits can block a run.
//!
//! Answers do not name their request. To learn that a program is done with one request, it is sent only the `{` of the
//! next. When it has read that, all that it printed before is in the pipe.

use std::collections::VecDeque;
use std::io::{self, BufReader, PipeReader, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::answer::{self, Answer};
use super::locked;

/// How much of the end of a stream is kept.
const TAIL_BYTES: usize = 4_000;
/// How many lines of other output are logged without `-v`, over all programs, and how much of each.
const MAX_SHOWN_LINES: usize = 20;
const MAX_SHOWN_BYTES: usize = 1_000;
/// Whether the system tells how much of a pipe is unread.
pub(super) const CAN_WATCH: bool = cfg!(unix);

pub(super) struct Streams {
    /// `None` once it is closed.
    input: Option<Input>,
    output: Arc<Output>,
    pub answers: Receiver<Answer>,
    pub errors: Arc<Tail>,
    pub error_reader: JoinHandle<()>,
}

struct Input {
    requests: SyncSender<String>,
    pipe: Arc<PipeWriter>,
    /// The program's end of the pipe.
    far_end: PipeReader,
    /// The `{` of the next request has been sent.
    is_begun: bool,
}

struct Output {
    pipe: PipeReader,
    /// Its thread may hold a line that it has not handed on.
    is_busy: AtomicBool,
    /// Since the last request.
    tail: Tail,
}

impl Streams {
    /// `logged` counts the lines that were no answers.
    pub(super) fn attach(command: &mut Command, logged: Arc<AtomicUsize>) -> io::Result<Self> {
        let ((far_end, input), (output, stdout), (error, stderr)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        command.stdin(far_end.try_clone()?).stdout(stdout).stderr(stderr);
        let ((requests, to_write), (answered, answers)) = (mpsc::sync_channel::<String>(1), mpsc::sync_channel(1));
        let output = Arc::new(Output { pipe: output, is_busy: AtomicBool::new(false), tail: Tail::default() });
        let (pipe, errors) = (Arc::new(input), Arc::<Tail>::default());
        let (input, read, kept) = (pipe.clone(), output.clone(), errors.clone());
        // They are never joined: a process that has left the group may hold a stream open.
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|line| (&*input).write_all(line.as_bytes())))?;
        thread::Builder::new().spawn(move || read_output(&read, &answered, &logged))?;
        let error_reader = thread::Builder::new().spawn(move || read_errors(error, &kept))?;
        let input = Some(Input { requests, pipe, far_end, is_begun: false });
        Ok(Self { input, output, answers, errors, error_reader })
    }

    /// Sends a line that begins with `{`. False if earlier ones still wait to be read.
    pub(super) fn send(&mut self, mut request: String) -> bool {
        locked(&self.output.tail.0).clear();
        self.input.as_mut().is_none_or(|input| {
            if std::mem::take(&mut input.is_begun) {
                request.remove(0);
            }
            !matches!(input.requests.try_send(request), Err(TrySendError::Full(_)))
        })
    }

    /// Offers the `{` of the next request, and says whether the program has taken it.
    pub(super) fn wants_request(&mut self) -> bool {
        let Some(input) = self.input.as_mut().filter(|input| is_empty(&input.far_end)) else { return false };
        let was_begun = input.is_begun;
        input.is_begun = was_begun || (&*input.pipe).write_all(b"{").is_ok();
        was_begun
    }

    /// Whether every answer that it has printed is in `answers`.
    pub(super) fn is_drained(&self) -> bool {
        is_empty(&self.output.pipe) && !self.output.is_busy.load(Ordering::SeqCst)
    }

    /// What is wrong with text since the last request that looks like an answer, and was not taken for one.
    pub(super) fn misplaced_answer(&self) -> Option<String> {
        answer::misplaced(&self.output.tail.text(), &self.errors.text())
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }
}

impl Read for &Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // It is busy before it takes anything from the pipe, so a line is always in one of the two places.
        self.is_busy.store(false, Ordering::SeqCst);
        #[cfg(unix)]
        rustix::event::poll(&mut [rustix::event::PollFd::new(&self.pipe, rustix::event::PollFlags::IN)], None)?;
        self.is_busy.store(true, Ordering::SeqCst);
        (&self.pipe).read(buffer).inspect(|&count| self.tail.add(&buffer[..count]))
    }
}

#[cfg(unix)]
fn is_empty(pipe: &PipeReader) -> bool {
    rustix::io::ioctl_fionread(pipe) == Ok(0)
}

#[cfg(not(unix))]
fn is_empty(_: &PipeReader) -> bool {
    false
}

/// The end of what a stream has carried.
#[derive(Default)]
pub(super) struct Tail(Mutex<VecDeque<u8>>);

impl Tail {
    fn add(&self, bytes: &[u8]) {
        let mut kept = locked(&self.0);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(TAIL_BYTES);
        kept.drain(..excess);
    }

    pub(super) fn text(&self) -> String {
        printable(locked(&self.0).make_contiguous())
    }
}

fn read_output(output: &Output, answers: &SyncSender<Answer>, logged: &AtomicUsize) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while answer::next_line(&mut output, &mut line).unwrap_or(false) {
        let text = || printable(&line[..line.len().min(MAX_SHOWN_BYTES)]);
        match answer::parse(&line).map(|answer| answers.send(answer)) {
            Some(Ok(())) => {}
            Some(Err(_)) => return,
            None if line.trim_ascii().is_empty() => {}
            None => match logged.fetch_add(1, Ordering::Relaxed) {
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

fn read_errors(mut stream: PipeReader, kept: &Tail) {
    let mut buffer = [0; TAIL_BYTES];
    while let Ok(count @ 1..) = stream.read(&mut buffer) {
        tracing::debug!("program: {}", printable(&buffer[..count]));
        kept.add(&buffer[..count]);
    }
}

/// Without the characters that would steer a terminal.
fn printable(bytes: &[u8]) -> String {
    let is_text = |letter: &char| !letter.is_control() || matches!(letter, '\n' | '\t');
    String::from_utf8_lossy(bytes).trim_end().chars().filter(is_text).collect()
}
