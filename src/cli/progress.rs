//! Shows how far the runs have come: a bar on a terminal, and a log line now and then elsewhere.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::Output;
use crate::experiment::Progress;

const REDRAW: Duration = Duration::from_millis(200);
/// The pause between log lines doubles from the first to the longest, so that a log of days stays short.
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const BAR_STEPS: u64 = 1_000;

/// Shows the progress that `ask` gives while `work` runs on so many `threads`.
pub(super) fn show<T>(
    ask: impl Fn() -> Progress + Send,
    threads: usize,
    output: &Output,
    work: impl FnOnce() -> T,
) -> T {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}");
    let bar = output.bars.add(ProgressBar::new(BAR_STEPS).with_style(style.unwrap_or(ProgressStyle::default_bar())));
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut logged, mut pause) = (Instant::now(), FIRST_PAUSE);
            while ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                let progress = ask();
                let left = progress.seconds_left(threads).map(|left| match left {
                    0.0 => ", scoring the champions".to_owned(),
                    _ => format!(", about {} left", duration(left.max(2.0))),
                });
                let message = format!("{} of {} runs{}", progress.finished, progress.runs, left.unwrap_or_default());
                if bar.is_hidden() && logged.elapsed() >= pause {
                    tracing::info!("{:.0}%: {message}", (100.0 * progress.share()).floor());
                    (logged, pause) = (Instant::now(), (pause * 2).min(LONGEST_PAUSE));
                }
                bar.set_position((progress.share() * BAR_STEPS as f64) as u64);
                bar.set_message(message);
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work()
    })
}

/// A time for people, in the largest unit that keeps it at 2 or more.
pub(super) fn duration(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3_600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms")];
    let (size, name) = units.into_iter().find(|(size, _)| seconds >= 2.0 * size).unwrap_or((1e-6, "µs"));
    let count = seconds / size;
    format!("{count:.0$} {name}", usize::from(count < 10.0))
}
