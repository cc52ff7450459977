//! The warnings of one command: each is logged once, and kept for `--json`.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

/// A layer of the log that sees every `tracing::warn!`, from any module and thread.
#[derive(Clone, Default)]
pub(super) struct Warnings(Arc<Mutex<IndexSet<String>>>);

impl Warnings {
    pub(super) fn all(&self) -> Vec<String> {
        self.seen().iter().cloned().collect()
    }

    fn seen(&self) -> MutexGuard<'_, IndexSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Subscriber> Layer<S> for Warnings {
    fn event_enabled(&self, event: &Event<'_>, _: Context<'_, S>) -> bool {
        if *event.metadata().level() != Level::WARN {
            return true;
        }
        let mut sentence = String::new();
        event.record(&mut |_: &Field, message: &dyn Debug| sentence = format!("{message:?}"));
        self.seen().insert(sentence)
    }
}
