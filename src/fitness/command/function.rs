//! A user's simulator that is a function of this process, and stands in for a program.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::answer::objectives_of;
use super::pool::{Reply, Request};
use super::program::Launch;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::trajectory::Tracks;

/// A `command` that begins so names a function.
const PREFIX: &str = "function:";

type Function = Arc<dyn Fn(&Map<String, Value>, u64) -> Result<SimulatorOutput> + Send + Sync>;

static FUNCTIONS: Catalog<Function> = Catalog::new("simulator", Vec::new);

/// What a simulator of [`Registry::add_simulator`](crate::Registry::add_simulator) gives for one evaluation.
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct SimulatorOutput {
    objectives: IndexMap<String, f64>,
    tracks: Option<Tracks>,
}

impl SimulatorOutput {
    /// No objective and no tracks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an objective that the simulator has measured itself.
    pub fn objective(mut self, name: impl Into<String>, value: f64) -> Self {
        self.objectives.insert(name.into(), value);
        self
    }

    /// Adds the tracks, which a scenario with a reference or with measures needs.
    pub fn tracks(self, tracks: Tracks) -> Self {
        Self { tracks: Some(tracks), ..self }
    }
}

pub(crate) fn add(name: &'static str, function: Function) -> Result<()> {
    FUNCTIONS.add_over(name, function, |_| true)
}

/// The function that a command names, or `None` if it names a program.
pub(super) fn named(launch: &Launch) -> Option<Result<Function>> {
    let name = launch.words.first()?.strip_prefix(PREFIX)?;
    let found = match launch.words.len() {
        1 => FUNCTIONS.get(name).map_err(|error| {
            error.remedy("register it first: `register_simulator` in Python, `Registry::add_simulator` in Rust")
        }),
        _ => Err(Error::input("a function takes no arguments").remedy("pass them as fixed parameters")),
    };
    Some(found.map_err(|error| error.under("command")))
}

/// One evaluation. Its output is held to the same rules as a program's answer.
pub(super) fn call(function: &Function, request: &Request) -> Result<Reply> {
    let SimulatorOutput { objectives, tracks } = function(&request.parameters, request.seed)?;
    let bad = |fault: String| Error::failed(format!("{} gave a bad answer: {fault}", request.launch));
    let objectives = objectives_of(&json!({ "objectives": objectives })).map_err(bad)?;
    tracks.iter().try_for_each(Tracks::check).map_err(|error| bad(error.fault()))?;
    Ok(Reply { objectives, tracks })
}
