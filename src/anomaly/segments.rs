//! Measuring: tracks in, a row of metrics per segment out.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::metric::{Measure, Metric};
use super::motion::{Motion, Vector, cross, difference, length};
use super::neighbors::{Nearest, Neighborhood};
use super::points::Points;
use super::settings::{SHORTEST_SEGMENT, Settings};
use crate::error::{Error, Result};
use crate::geometry::{Geometry, Walls};
use crate::trajectory::Tracks;

/// An agent of one episode.
#[derive(Clone, Debug)]
pub(super) struct Person {
    pub episode: usize,
    pub id: String,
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

/// The measured segments of one or more episodes. Measuring depends on no key of a method, so the same segments
/// can be fitted and judged again with another method, threshold or reduction.
#[derive(Clone)]
pub(crate) struct Segments {
    pub(super) metrics: Vec<Metric>,
    /// The metrics, in their own units.
    pub(super) points: Points,
    pub(super) spans: Vec<Span>,
    /// Everyone, with or without a segment.
    pub(super) persons: Vec<Person>,
    /// The names of each episode's groups.
    pub(super) groups: Vec<Vec<String>>,
    /// The floor plan and its walls, if a metric needs them.
    plan: Option<Arc<(Geometry, Walls)>>,
}

impl Segments {
    /// Measures episodes, whose agents are different persons and never see each other. Those on the floor plan of
    /// the `reference`, or on none, get its walls, with the openings that the reference uses.
    pub(crate) fn measure(episodes: &[Tracks], settings: &Settings, reference: Option<&Self>) -> Result<Self> {
        settings.check()?;
        let metrics = settings.parsed_metrics()?;
        let needs_walls = metrics.iter().any(|metric| metric.measure == Measure::WallDistance);
        let mut segments = Self {
            points: Points::new(metrics.len()),
            metrics,
            spans: Vec::new(),
            persons: Vec::new(),
            groups: Vec::new(),
            plan: reference.and_then(|reference| reference.plan.clone()),
        };
        for tracks in episodes {
            if let Some(geometry) = tracks.geometry.as_ref().filter(|_| needs_walls)
                && segments.plan.as_ref().is_none_or(|plan| plan.0 != *geometry)
            {
                segments.plan = Some(Arc::new((geometry.clone(), tracks.walls(geometry))));
            }
            segments.add(tracks, settings)?;
        }
        Ok(segments)
    }

    /// Each metric with its value for every segment, in its own unit.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (Metric, Vec<f64>)> {
        self.metrics.iter().enumerate().map(|(dim, &metric)| (metric, self.points.column(dim).collect()))
    }

    /// The name of a person's group.
    pub(super) fn group_of(&self, person: &Person) -> Option<&String> {
        self.groups[person.episode].get(person.group)
    }

    fn add(&mut self, tracks: &Tracks, settings: &Settings) -> Result<()> {
        let (episode, metrics) = (self.groups.len(), &self.metrics);
        self.groups.push(tracks.groups.clone());
        let motion = Motion::new(tracks, settings)?;
        let series = series(&motion, self.plan.as_ref().map(|plan| &plan.1), metrics, settings)?;
        let mut persons = HashMap::with_capacity(tracks.tracks.len());
        let mut displacements = Vec::new();
        for (index, (track, stretch)) in tracks.tracks.iter().zip(&motion.stretches).enumerate() {
            let person = *persons.entry((track.group, track.id.as_str())).or_insert_with(|| {
                self.persons.push(Person { episode, id: track.id.clone(), group: track.group });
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
