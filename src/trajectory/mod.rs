//! Tracks in metres and seconds, and the file formats that hold them.

use crate::geometry::Geometry;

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
    /// The floor plan that came inside the file.
    pub(crate) geometry: Option<Geometry>,
}
