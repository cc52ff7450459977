//! The measures at every sample, one track at a time, so that they stay in the processor's cache.

use std::cell::OnceCell;
use std::ops::Range;

use super::metric::{Measure, Metric};
use super::motion::{Motion, Vector, cross, difference, length};
use super::neighbors::{Nearest, Neighborhood};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::geometry::Walls;

pub(super) struct Series<'a> {
    motion: &'a Motion,
    walls: Option<&'a Walls>,
    settings: &'a Settings,
    measures: Vec<Measure>,
    // For the whole episode, made when a measure first needs them.
    nearest: OnceCell<Nearest>,
    neighborhood: OnceCell<Neighborhood>,
    all_velocities: OnceCell<Vec<Vector>>,
    // For the loaded track.
    positions: &'a [Vector],
    velocities: Vec<Vector>,
    accelerations: Vec<Vector>,
    speeds: Vec<f64>,
    values: [Vec<f64>; Measure::ALL.len()],
}

impl<'a> Series<'a> {
    pub(super) fn new(
        motion: &'a Motion,
        walls: Option<&'a Walls>,
        metrics: &[Metric],
        settings: &'a Settings,
    ) -> Result<Self> {
        let is_used = |&measure: &Measure| metrics.iter().any(|metric| metric.measure == measure);
        if is_used(&Measure::WallDistance) && walls.is_none() {
            return Err(Error::setting("metrics", "`wall_distance` needs walls, and the tracks come with none")
                .remedy("give a geometry (in Rust, by `Tracks::with_geometry`), or remove that metric"));
        }
        Ok(Self {
            motion,
            walls,
            settings,
            measures: Measure::ALL.into_iter().filter(is_used).collect(),
            nearest: OnceCell::new(),
            neighborhood: OnceCell::new(),
            all_velocities: OnceCell::new(),
            positions: &[],
            velocities: Vec::new(),
            accelerations: Vec::new(),
            speeds: Vec::new(),
            values: Default::default(),
        })
    }

    /// Measures the track that has these samples.
    pub(super) fn load(&mut self, samples: Range<usize>) {
        self.positions = &self.motion.positions[samples.clone()];
        self.velocities.clear();
        self.motion.differentiate(self.positions, &mut self.velocities);
        self.accelerations.clear();
        self.motion.differentiate(&self.velocities, &mut self.accelerations);
        self.speeds.clear();
        self.speeds.extend(self.velocities.iter().copied().map(length));
        let mut values = std::mem::take(&mut self.values);
        for &measure in &self.measures {
            values[measure as usize].clear();
            self.measure(measure, samples.clone(), &mut values[measure as usize]);
        }
        self.values = values;
    }

    /// A measure over a segment of the loaded track.
    pub(super) fn over(&mut self, measure: Measure, segment: &Range<usize>) -> &[f64] {
        let values = &mut self.values[measure as usize];
        if measure != Measure::Displacement {
            return &values[segment.clone()];
        }
        let path = &self.positions[segment.clone()];
        values.clear();
        values.extend(path.iter().map(|&position| length(difference(position, path[0]))));
        values
    }

    fn measure(&self, measure: Measure, samples: Range<usize>, values: &mut Vec<f64>) {
        let Self { motion, settings, .. } = *self;
        let (cap, floor) = (settings.distance_cap(), settings.speed_floor());
        let velocities = || self.all_velocities.get_or_init(|| motion.velocities());
        let nearest = || self.nearest.get_or_init(|| Nearest::find(motion, cap));
        let around =
            || self.neighborhood.get_or_init(|| Neighborhood::find(motion, velocities(), settings.neighbor_radius()));
        // |v x a| and the floored speed.
        let turns = (self.velocities.iter().zip(&self.accelerations).zip(&self.speeds))
            .map(|((&velocity, &acceleration), speed)| (length(cross(velocity, acceleration)), speed.max(floor)));
        match measure {
            Measure::Speed => values.extend(&self.speeds),
            Measure::Acceleration => values.extend(self.accelerations.iter().copied().map(length)),
            Measure::Curvature => values.extend(turns.map(|(turn, speed)| turn / (speed * speed * speed))),
            Measure::TurnRate => values.extend(turns.map(|(turn, speed)| turn / (speed * speed))),
            // It depends on where a segment starts, so `over` measures it.
            Measure::Displacement => {}
            Measure::NearestDistance => values.extend(&nearest().distances[samples]),
            Measure::NearestSpeedDifference => {
                let others = nearest().samples[samples].iter().map(|&other| length(velocities()[other as usize]));
                values.extend(others.zip(&self.speeds).map(|(other, own)| (own - other).abs()));
            }
            Measure::Neighbors => values.extend(&around().counts[samples]),
            Measure::NeighborhoodSpeed => values.extend(&around().speeds[samples]),
            Measure::NeighborhoodVelocityDifference => values.extend(&around().velocity_differences[samples]),
            Measure::WallDistance => {
                values.extend(self.positions.iter().map(|&[x, y, _]| {
                    self.walls.map_or(cap, |walls| f64::from(walls.distance([x, y].into())).min(cap))
                }))
            }
        }
    }
}
