//! Takes the library's warnings and notices to Python's `logging`.
//!
//! They wait in a queue for the thread that made the call. So no thread waits for the GIL in order to log.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::{Mutex, Once};

use pyo3::prelude::*;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use crate::job::locked;

static QUEUE: Mutex<Vec<(Level, String)>> = Mutex::new(Vec::new());

struct Queue;

impl<S: Subscriber> Layer<S> for Queue {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = *event.metadata().level();
        event.record(&mut |_: &Field, message: &dyn Debug| locked(&QUEUE).push((level, format!("{message:?}"))));
    }
}

/// The log of one call, in which no line stands twice.
pub struct Log(HashSet<String>);

impl Log {
    /// The first one starts to listen. An import does not, since the command line has a log of its own.
    pub fn new() -> Self {
        static LISTENING: Once = Once::new();
        LISTENING.call_once(|| tracing_subscriber::registry().with(Queue).with(LevelFilter::INFO).init());
        Self(HashSet::new())
    }

    pub fn flush(&mut self, py: Python<'_>) -> PyResult<()> {
        let lines = std::mem::take(&mut *locked(&QUEUE));
        for (level, line) in lines.into_iter().filter(|(_, line)| self.0.insert(line.clone())) {
            let logger = py.import("logging")?.call_method1("getLogger", ("evocrowd",))?;
            logger.call_method1(if level == Level::INFO { "info" } else { "warning" }, (line,))?;
        }
        Ok(())
    }
}
