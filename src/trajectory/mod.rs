//! Tracks in metres and seconds, and the file formats that hold them.
//!
//! A parser per format fills a [`samples::Samples`] with what the file says. One step then turns that into
//! [`Tracks`], so that units, frame rates, duplicates, gaps and limits work alike in every format.
//!
//! A CSV file needs no flags if its header carries the units. Ours start `time_s,frame,id,group,x_m,y_m,z_m`
//! (`frame` is optional, further columns are ignored), with text cells passed through [`csv_text`].

mod arrays;
mod binary;
pub(crate) mod datasets;
mod folder;
mod frames;
mod gaps;
mod hdf5;
mod homography;
mod juelich;
mod limits;
mod midnight;
mod openings;
mod options;
mod other_files;
mod pathfinder;
mod read;
mod samples;
mod source;
mod sqlite;
mod storeys;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod trajnet;
mod vsp;
mod walkable;
mod write;

#[cfg(fuzzing)]
pub(crate) use homography::Homography;
pub use options::{Columns, Format, ReadOptions, Unit};
pub(crate) use read::Reading;
pub(crate) use source::{Source, is_wkt};
pub(crate) use summary::Summary;
pub(crate) use write::Target;

use crate::error::{Error, Result};
use crate::geometry::Geometry;
pub(crate) use crate::text::csv_text;

/// An unbroken stretch of one agent's motion. An agent that was lost from view has several, with one `id`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The agent's name in its file.
    pub id: String,
    /// The agent's group: an index into [`Tracks::groups`], or 0 if there are none.
    pub group: usize,
    /// Seconds, strictly increasing, not always evenly spaced.
    pub times: Vec<f64>,
    /// Metres, one per time. z is 0 unless [`Tracks::three_d`] is set.
    pub positions: Vec<[f64; 3]>,
}

/// The tracks of one recording or simulation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tracks {
    /// Every stretch of motion, an agent's stretches in order of time.
    pub tracks: Vec<Track>,
    /// The names of the groups; empty if the source has none.
    pub groups: Vec<String>,
    /// Frames per second, if the source counts frames.
    pub fps: Option<f64>,
    /// Whether the agents move in z too.
    pub three_d: bool,
    /// The floor plan that came inside the file, or was given.
    pub(crate) geometry: Option<Geometry>,
    /// The ids of each walking group of a simulation.
    pub(crate) companions: Vec<Vec<String>>,
}

impl Track {
    /// A track in the plane, from seconds and metres. [`Tracks::new`] checks it.
    pub fn new(id: impl Into<String>, times: Vec<f64>, positions: &[[f64; 2]]) -> Self {
        Self::new_3d(id, times, positions.iter().map(|&[x, y]| [x, y, 0.0]).collect())
    }

    /// A track in space, from seconds and metres. [`Tracks::new`] checks it.
    pub fn new_3d(id: impl Into<String>, times: Vec<f64>, positions: Vec<[f64; 3]>) -> Self {
        Self { id: id.into(), group: 0, times, positions }
    }

    /// Where it is at `time`, or at its nearer end.
    pub(crate) fn position_at(&self, time: f64) -> [f64; 2] {
        let after = self.times.partition_point(|&sample| sample < time).min(self.times.len() - 1);
        let before = after.saturating_sub(1);
        let span = self.times[after] - self.times[before];
        let share = if span > 0.0 { ((time - self.times[before]) / span).min(1.0) } else { 0.0 };
        let (from, to) = (self.positions[before], self.positions[after]);
        [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
    }
}

impl Tracks {
    /// For the id of each agent who has companions, the number of their group, from 1.
    pub(crate) fn walking_group_numbers(&self) -> std::collections::BTreeMap<&str, usize> {
        self.companions
            .iter()
            .zip(1..)
            .flat_map(|(ids, number)| ids.iter().map(move |id| (id.as_str(), number)))
            .collect()
    }

    /// Tracks from your own arrays. They are three-dimensional if any z is not 0.
    ///
    /// ```
    /// use evocrowd::{Track, Tracks};
    ///
    /// let walk = Track::new("ann", vec![0.0, 0.5, 1.0], &[[0.0, 0.0], [0.7, 0.0], [1.4, 0.1]]);
    /// assert_eq!(Tracks::new(vec![walk])?.tracks.len(), 1);
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a track is empty, its times do not increase, a number is not finite, or a limit is exceeded.
    pub fn new(tracks: Vec<Track>) -> Result<Self> {
        let three_d = tracks.iter().flat_map(|track| &track.positions).any(|position| position[2] != 0.0);
        let tracks = Self { tracks, three_d, ..Self::default() };
        tracks.check()?;
        Ok(tracks)
    }

    /// These tracks on a floor plan, given as WKT in metres. The detector's `wall_distance` needs one.
    ///
    /// ```
    /// use evocrowd::{Track, Tracks};
    ///
    /// let walk = Track::new("ann", vec![0.0, 1.0], &[[1.0, 1.0], [2.4, 1.0]]);
    /// let in_a_room = Tracks::new(vec![walk])?.with_geometry("POLYGON ((0 0, 4 0, 4 3, 0 3, 0 0))")?;
    /// # Ok::<(), evocrowd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is no floor plan. One that does not fit the tracks gets a warning through `tracing`.
    pub fn with_geometry(mut self, wkt: &str) -> Result<Self> {
        self.check()?;
        self.geometry = Some(Geometry::from_wkt(wkt)?);
        if let Some(warning) = self.misfit(false) {
            tracing::warn!("{warning}");
        }
        Ok(self)
    }

    /// The floor plan as WKT in metres, if there is one.
    pub fn floor_plan(&self) -> Option<String> {
        self.geometry.as_ref().map(Geometry::to_wkt)
    }

    /// Checks what the fields promise, since anyone can edit them, and the limits.
    pub(crate) fn check(&self) -> Result<()> {
        for track in &self.tracks {
            let fault = if track.times.is_empty() {
                "is empty"
            } else if track.times.len() != track.positions.len() {
                "has not as many positions as times"
            } else if !track.times.iter().chain(track.positions.as_flattened()).all(|value| value.is_finite()) {
                "has a time or a coordinate that is not finite"
            } else if !track.times.is_sorted_by(|a, b| a < b) {
                "has times that do not increase"
            } else if track.group >= self.groups.len().max(1) {
                "is in a group that has no name"
            } else {
                continue;
            };
            return Err(Error::input(format!("track `{}` {fault}", crate::text::excerpt(&track.id))));
        }
        limits::check(self)
    }

    /// The earliest and the latest time; both 0 without tracks.
    pub(crate) fn time_span(&self) -> (f64, f64) {
        let first = self.tracks.iter().filter_map(|track| track.times.first().copied()).reduce(f64::min);
        let last = self.tracks.iter().filter_map(|track| track.times.last().copied()).reduce(f64::max);
        (first.unwrap_or(0.0), last.unwrap_or(0.0))
    }
}

/// The lowest and the highest corner of the box around positions, on the ground.
fn bounds<'a>(positions: impl Iterator<Item = &'a [f64; 3]>) -> [[f64; 2]; 2] {
    positions.fold([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]], |[low, high], &[x, y, _]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

/// The lower median, which is always one of the values. Reorders them.
fn median(values: &mut [f64]) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// `value` to six significant digits: a rate of 25, where times rounded in a file give 25.000001.
fn tidy(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// "1 row" or "3 rows".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
