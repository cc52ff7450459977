//! Objectives that compare simulated tracks with a reference.
//!
//! Implement [`Comparison`], and pass it to [`Registry::add_comparison`](crate::Registry::add_comparison). A scenario
//! with a reference can then weigh its values under `[objectives]`. `examples/comparison.rs` is a whole program.
//!
//! ```
//! use evocrowd::comparison::{Candidate, Comparison, Quantity, Reference, Values};
//! use evocrowd::{Registry, Result, Simulation};
//!
//! struct TrackCount(usize);
//!
//! impl Comparison for TrackCount {
//!     const QUANTITIES: &[Quantity] = &[Quantity::new("count_error", "The tracks too many or too few")];
//!
//!     fn prepare(reference: &Reference) -> Result<Self> {
//!         Ok(Self(reference.episodes()[0].tracks.len()))
//!     }
//!
//!     fn compare(&self, candidate: &Candidate) -> Result<Values> {
//!         Ok(Values::new().with("count_error", candidate.tracks().tracks.len().abs_diff(self.0) as f64))
//!     }
//! }
//!
//! Registry::global().add_comparison::<TrackCount>()?;
//! let corridor = Simulation::builder("corridor").set("reference.simulate=orca").set("objectives.count_error=1");
//! assert!(corridor.build()?.run(1)?.objectives().any(|objective| objective == ("count_error", 0.0)));
//! # Ok::<(), evocrowd::Error>(())
//! ```

mod function;
mod known;
mod prepared;
mod rates;
mod stepwise;
mod travel_time;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use known::{add, add_function, quantities, quantity};
pub(crate) use prepared::Prepared;
pub(crate) use rates::{MISSING_RATE, OUTLIER_RATE};
pub(crate) use stepwise::{Person, Predictor, STEPWISE, Schedule, is_stepwise};
pub(crate) use travel_time::TRAVEL_TIME;

use crate::anomaly::Detector;
use crate::error::Result;
use crate::trajectory::{Track, Tracks};

/// A way to tell how far tracks are from a reference.
///
/// It is prepared for each scenario that weighs one of its quantities, and then shared by all threads. The same tracks
/// must give the same bits, or a resumed run would differ from an unbroken one.
pub trait Comparison: Sized + Send + Sync + 'static {
    /// What it measures. Each is an objective, and lower is better.
    const QUANTITIES: &'static [Quantity];

    /// Keeps what it needs of the reference.
    ///
    /// # Errors
    ///
    /// If the reference does not suit it. No run starts, then.
    fn prepare(reference: &Reference) -> Result<Self>;

    /// The values of one episode. It may leave out those that the candidate does not [want](Candidate::wants).
    ///
    /// # Errors
    ///
    /// If the evaluation is to count as failed. Tracks that are merely bad should get a bad value instead.
    fn compare(&self, candidate: &Candidate) -> Result<Values>;

    /// What even a perfect simulation scores, such as one half of the reference against the other. Results show it
    /// beside the values. A quantity that is left out has no floor, and by default none has.
    fn floor(&self) -> Values {
        Values::new()
    }

    /// Sentences that help to read its values, such as a baseline. They join the scenario's notes.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The name and meaning of one value of a [`Comparison`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Quantity {
    name: &'static str,
    description: &'static str,
    pub(crate) unit: Option<&'static str>,
    pub(crate) is_share: bool,
    /// Whether every result with a reference shows it, even at the weight 0.
    pub(crate) is_always_shown: bool,
    /// Whether a user's own objective may have its name, and then stands in its place.
    pub(crate) gives_way: bool,
    /// For the error of a scenario's measures, which no [`Comparison`] gives: what is measured.
    pub(crate) of_measures: Option<crate::measure::Quantity>,
}

impl Quantity {
    /// `name` is its key under `[objectives]` and its column in tables. `description` is a line for `evocrowd list`.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            description,
            unit: None,
            is_share: false,
            is_always_shown: false,
            gives_way: false,
            of_measures: None,
        }
    }

    /// Gives it a unit, such as "m/s", for the axes of plots.
    pub const fn in_unit(self, unit: &'static str) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Marks it as a share from 0 to 1, which reports show in percent.
    pub const fn share(self) -> Self {
        Self { is_share: true, ..self }
    }

    const fn always_shown(self) -> Self {
        Self { is_always_shown: true, ..self }
    }

    /// For a built-in quantity whose name was free in an earlier release, so that a user's objective may have it.
    const fn giving_way(self) -> Self {
        Self { gives_way: true, ..self }
    }

    /// Its key under `[objectives]`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What it measures, in one line.
    pub const fn description(&self) -> &'static str {
        self.description
    }
}

/// Numbers by the names of their [quantities](Quantity).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Values(IndexMap<&'static str, f64>);

impl Values {
    /// No values yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the value of a quantity.
    pub fn with(mut self, name: &'static str, value: f64) -> Self {
        self.0.insert(name, value);
        self
    }

    /// The value of a quantity, if it has one.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }
}

/// What a [`Comparison`] is prepared on.
#[derive(Debug)]
pub struct Reference<'a> {
    pub(crate) episodes: &'a [Tracks],
    /// Fitted to the episodes with the scenario's settings.
    pub(crate) detector: &'a Arc<Detector>,
    /// How to step through it, or why that cannot be done.
    pub(crate) schedule: Result<Schedule>,
}

impl<'a> Reference<'a> {
    /// A recording is one episode, and a simulated reference has one for each of its `starts`. There is at least one.
    pub fn episodes(&self) -> &'a [Tracks] {
        self.episodes
    }
}

/// One simulated episode, for a [`Comparison`] to score.
pub struct Candidate<'a> {
    pub(crate) tracks: &'a Tracks,
    /// In a replay, the group of the recorded people.
    pub(crate) replayed: Option<usize>,
    /// The controller, unless a user's program simulates.
    pub(crate) predictor: Option<&'a Predictor<'a>>,
    pub(crate) wants: &'a (dyn Fn(&str) -> bool + Sync),
}

impl<'a> Candidate<'a> {
    /// The tracks of all agents. They may be few or short, since a search tries bad candidates too.
    pub fn tracks(&self) -> &'a Tracks {
        self.tracks
    }

    /// Whether the quantity `name` is needed. In a search, one that weighs nothing is not.
    pub fn wants(&self, name: &str) -> bool {
        (self.wants)(name)
    }

    /// The tracks that stand for those of the reference: in a replay the recorded people's, and otherwise all.
    fn counterparts(&self) -> impl Iterator<Item = &Track> {
        self.tracks.tracks.iter().filter(|track| self.replayed.is_none_or(|group| track.group == group))
    }
}

impl fmt::Debug for Candidate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Candidate").field("tracks", self.tracks).finish_non_exhaustive()
    }
}
