//! Measuring: tracks in, a row of metrics per segment out.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use super::metric::{Measure, Metric};
use super::motion::{Motion, Vector, cross, difference, length};
use super::neighbors::{Nearest, Neighborhood};
use super::points::Points;
use super::settings::{SHORTEST_SEGMENT, Settings};
use crate::error::{Error, Result};
use crate::geometry::Walls;
use crate::trajectory::Tracks;

/// An agent of one episode.
#[derive(Clone, Copy, Debug)]
pub(super) struct Person {
    pub episode: usize,
    /// An index into its episode's groups.
    pub group: usize,
}

/// When and where a segment is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// An index into its episode's tracks.
    pub track: usize,
    pub start: f64,
    pub end: f64,
    /// The smoothed position halfway through.
    pub place: Vector,
}

/// The measured segments of one or more episodes.
pub(super) struct Segments {
    /// The metrics, in their own units.
    pub points: Points,
    pub spans: Vec<Span>,
    /// Everyone, with or without a segment.
    pub persons: Vec<Person>,
}

impl Segments {
    pub(super) fn new(metrics: usize) -> Self {
        Self { points: Points::new(metrics), spans: Vec::new(), persons: Vec::new() }
    }

    /// Measures one more episode, whose agents are new persons and see nobody of earlier ones.
    pub(super) fn add(
        &mut self,
        episode: usize,
        tracks: &Tracks,
        walls: Option<&Walls>,
        metrics: &[Metric],
        settings: &Settings,
    ) -> Result<()> {
        let motion = Motion::new(tracks, settings)?;
        let series = series(&motion, walls, metrics, settings)?;
        let mut persons = HashMap::with_capacity(tracks.tracks.len());
        let mut displacements = Vec::new();
        for (index, (track, stretch)) in tracks.tracks.iter().zip(&motion.stretches).enumerate() {
            let person = *persons.entry((track.group, track.id.as_str())).or_insert_with(|| {
                self.persons.push(Person { episode, group: track.group });
                self.persons.len() as u32 - 1
            });
            let time =
                |sample: usize| (stretch.first_tick + (sample - stretch.samples.start) as i64) as f64 / settings.rate;
            for window in windows(&stretch.samples, settings) {
                let path = &motion.positions[window.clone()];
                let row = metrics.iter().map(|&Metric { measure, operator }| {
                    if let Some(series) = &series[measure as usize] {
                        return operator.apply(&series[window.clone()], settings.rate);
                    }
                    displacements.clear();
                    displacements.extend(path.iter().map(|&position| length(difference(position, path[0]))));
                    operator.apply(&displacements, settings.rate)
                });
                self.points.push(row, person);
                let (start, end) = (time(window.start), time(window.end - 1));
                self.spans.push(Span { track: index, start, end, place: path[path.len() / 2] });
            }
        }
        Ok(())
    }
}

/// The samples of each segment of a track. What is left at its end belongs to none.
fn windows(track: &Range<usize>, settings: &Settings) -> impl Iterator<Item = Range<usize>> {
    let length = if settings.whole_tracks { track.len().max(SHORTEST_SEGMENT) } else { settings.samples_per_segment() };
    let stride = (length as f64 * (1.0 - settings.overlap)).round().max(1.0) as usize;
    (track.start..(track.end + 1).saturating_sub(length)).step_by(stride).map(move |start| start..start + length)
}

/// By measure, the value at every sample. There is none for measures that are not in use, nor for the
/// displacement, which depends on where a segment starts.
fn series(
    motion: &Motion,
    walls: Option<&Walls>,
    metrics: &[Metric],
    settings: &Settings,
) -> Result<[Option<Vec<f64>>; Measure::ALL.len()]> {
    let speeds: Vec<f64> = motion.velocities.iter().copied().map(length).collect();
    let accelerations = LazyCell::new(|| motion.derivative(&motion.velocities));
    let nearest = LazyCell::new(|| Nearest::find(motion, settings.distance_cap()));
    let neighborhood = LazyCell::new(|| Neighborhood::find(motion, &speeds, settings.neighbor_radius()));
    let floor = settings.speed_floor();
    // |v x a| and the floored speed.
    let turns = || {
        let samples = motion.velocities.iter().zip(&*accelerations).zip(&speeds);
        samples.map(|((&velocity, &acceleration), speed)| (length(cross(velocity, acceleration)), speed.max(floor)))
    };
    let mut all: [Option<Vec<f64>>; Measure::ALL.len()] = Default::default();
    for measure in Measure::ALL.into_iter().filter(|&measure| metrics.iter().any(|metric| metric.measure == measure)) {
        all[measure as usize] = Some(match measure {
            Measure::Displacement => continue,
            Measure::Speed => speeds.clone(),
            Measure::Acceleration => accelerations.iter().copied().map(length).collect(),
            Measure::Curvature => turns().map(|(turn, speed)| turn / (speed * speed * speed)).collect(),
            Measure::TurnRate => turns().map(|(turn, speed)| turn / (speed * speed)).collect(),
            Measure::NearestDistance => nearest.distances.clone(),
            Measure::NearestSpeedDifference => {
                nearest.samples.iter().zip(&speeds).map(|(&other, own)| (own - speeds[other]).abs()).collect()
            }
            Measure::Neighbors => neighborhood.counts.clone(),
            Measure::NeighborhoodSpeed => neighborhood.speeds.clone(),
            Measure::NeighborhoodVelocityDifference => neighborhood.velocity_differences.clone(),
            Measure::WallDistance => {
                let walls = walls.ok_or_else(|| {
                    Error::setting("metrics", "`wall_distance` needs walls, and the tracks come with none")
                        .remedy("give a geometry, or remove that metric")
                })?;
                let distance = |&[x, y, _]: &Vector| f64::from(walls.distance([x, y].into()));
                motion.positions.iter().map(|position| distance(position).min(settings.distance_cap())).collect()
            }
        });
    }
    Ok(all)
}
