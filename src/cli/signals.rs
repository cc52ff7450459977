//! Ctrl-C, a request to end and a closed terminal, which all make the runs save.

use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::Canceller;

/// Signals this close together are one request: `timeout` and schedulers signal both a process and its group.
const SAME_SIGNAL: Duration = Duration::from_secs(1);

/// The first signal makes the runs save and return. A second one ends the process, which is as safe as a kill.
pub(super) fn stop_on_signal(canceller: Canceller) {
    cancel_on_signal(canceller, "saving");
}

/// The same for any job, with a word for what it is `doing` once it is cancelled.
pub(super) fn cancel_on_signal(canceller: Canceller, doing: &'static str) {
    // A command that does several jobs in turn keeps its one handler.
    static CURRENT: Mutex<Option<Canceller>> = Mutex::new(None);
    let current = || CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(earlier) = current().replace(canceller.clone()) {
        if earlier.is_cancelled() {
            canceller.cancel();
        }
        return;
    }
    let mut first: Option<Instant> = None;
    let installed = on_signal(move || match first {
        Some(first) if first.elapsed() >= SAME_SIGNAL => std::process::exit(1),
        Some(_) => {}
        None => {
            first = Some(Instant::now());
            current().iter().for_each(Canceller::cancel);
            tracing::info!("{doing}; press Ctrl-C again to stop at once");
        }
    });
    if let Err(cause) = installed {
        tracing::warn!("Ctrl-C will not save the runs under way: {cause}");
    }
}

#[cfg(unix)]
fn on_signal(mut handler: impl FnMut() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // `nohup` starts us with SIGHUP ignored, which a handler would undo. Only unsafe code could ask the system about
    // that, but a child inherits it, and then survives the signal.
    let child = std::process::Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).output();
    let hangup = (!child.is_ok_and(|child| child.status.success())).then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler())).map(drop)
}

#[cfg(not(unix))]
fn on_signal(handler: impl FnMut() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(handler).map_err(io::Error::other)
}
