//! How long agents are in view, against the reference.

use super::{Candidate, Comparison, Quantity, Reference, Values};
use crate::error::Result;
use crate::trajectory::Track;

pub(crate) const TRAVEL_TIME: &str = "travel_time";

/// The mean of the reference, in seconds.
pub(super) struct TravelTime(f64);

impl Comparison for TravelTime {
    const QUANTITIES: &[Quantity] =
        &[Quantity::new(TRAVEL_TIME, "|ln(mean simulated travel time / that of the reference)|")
            .in_unit("absolute log of the ratio")];

    fn prepare(reference: &Reference) -> Result<Self> {
        Ok(Self(mean_duration(reference.episodes().iter().flat_map(|episode| &episode.tracks))))
    }

    fn compare(&self, candidate: &Candidate) -> Result<Values> {
        Ok(Values::new().with(TRAVEL_TIME, libm::log(mean_duration(candidate.counterparts()) / self.0).abs()))
    }
}

fn mean_duration<'a>(tracks: impl Iterator<Item = &'a Track>) -> f64 {
    let durations = tracks.filter_map(|track| Some(track.times.last()? - track.times.first()?));
    let (sum, count) = durations.fold((0.0, 0.0), |(sum, count), duration| (sum + duration, count + 1.0));
    sum / count
}
