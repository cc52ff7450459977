//! Who passes a line or enters an area, and when: the N-t curve, the flow and the steady state.

use std::collections::HashSet;

use super::area::Area;
use super::frames::{Frames, Person};
use super::rings::overlap;
use crate::error::{Error, Result};
use crate::geometry::point::way;
use crate::geometry::{Point, bounds_of, check_coordinates, squared_distance_to, turn};

/// A step that ends nearer to a line than this, in metres, has not crossed it yet.
const ON_THE_LINE: f64 = 1e-5;
/// The steady state runs between these percentiles of the crossings.
const STEADY_PERCENT: [usize; 2] = [15, 85];

/// A measurement line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line(pub(super) [Point; 2]);

impl Line {
    pub(crate) fn new(ends: [Point; 2]) -> Result<Self> {
        check_coordinates(&ends)?;
        if ends[0] == ends[1] {
            return Err(Error::input("the line has no length").remedy("give two different points"));
        }
        Ok(Self(ends))
    }

    pub(crate) fn length(&self) -> f64 {
        let [x, y] = way(self.0[0], self.0[1]);
        libm::hypot(x, y)
    }

    pub(super) fn squared_distance(&self, point: Point) -> f64 {
        squared_distance_to(&self.0, point)
    }

    #[inline]
    fn is_crossed(&self, from: Point, to: Point) -> bool {
        let [a, b] = self.0;
        let boxes = || bounds_of([a, b]).zip(bounds_of([from, to]));
        turn(a, b, from) * turn(a, b, to) <= 0.0
            && turn(from, to, a) * turn(from, to, b) <= 0.0
            && boxes().is_some_and(|(line, step)| overlap(line, step))
            && self.squared_distance(to) >= ON_THE_LINE * ON_THE_LINE
    }
}

/// Each person's first passage, as the frame and the person in it, in order of time.
#[derive(Clone)]
pub(crate) struct Crossings(pub Vec<(i64, Person)>);

/// The flow over a stretch of time.
pub(crate) struct Interval {
    /// Its first frame, and the one after its last crossing.
    pub frames: [i64; 2],
    pub flow: f64,
    /// The mean speed at the line.
    pub speed: Option<f64>,
}

impl Crossings {
    /// In either direction.
    pub(crate) fn of_line(frames: &Frames, line: &Line) -> Self {
        Self::first(frames, |path| {
            let crosses = |step: &[[f64; 3]]| line.is_crossed([step[0][0], step[0][1]], [step[1][0], step[1][1]]);
            path.windows(2).position(crosses).map(|step| step + 1)
        })
    }

    pub(super) fn of_area(frames: &Frames, area: &Area) -> Self {
        Self::first(frames, |path| path.iter().position(|&[x, y, _]| area.holds([x, y])))
    }

    fn first(frames: &Frames, sample_of: impl Fn(&[[f64; 3]]) -> Option<usize>) -> Self {
        let mut all = Vec::from_iter(frames.stretches().filter_map(|(first, track, stretch)| {
            let sample = sample_of(&stretch.positions)?;
            let [x, y, _] = stretch.positions[sample];
            Some((first + sample as i64, Person { at: [x, y], track, sample }))
        }));
        all.sort_by_key(|crossing| crossing.0);
        let mut seen = HashSet::new();
        all.retain(|(_, person)| seen.insert(&frames.tracks[person.track].id));
        Self(all)
    }

    /// How many have passed by a frame: the N of the N-t curve.
    pub(crate) fn count_at(&self, frame: i64) -> usize {
        self.0.partition_point(|crossing| crossing.0 <= frame)
    }

    fn steady_ranks(&self) -> [usize; 2] {
        STEADY_PERCENT.map(|percent| self.0.len() * percent / 100)
    }

    /// The first and the last frame of the steady state, if it lasts any time.
    pub(crate) fn steady_state(&self) -> Option<[i64; 2]> {
        let [first, last] = self.steady_ranks().map(|rank| self.0.get(rank).map(|crossing| crossing.0));
        Some([first?, last?]).filter(|[first, last]| first < last)
    }

    /// People per second in the steady state.
    pub(crate) fn flow(&self, fps: f64) -> Option<f64> {
        let ([from, to], [first, last]) = (self.steady_ranks(), self.steady_state()?);
        Some((to - from) as f64 * fps / (last - first) as f64)
    }

    /// By what factor, at least 1, these fall short of completing a steady state, if `stuck` others never pass.
    pub(crate) fn shortfall(&self, stuck: usize) -> f64 {
        let needed = ((self.0.len() + stuck) * STEADY_PERCENT[1]) as f64 / 100.0;
        ((needed + 1.0) / (self.0.len() + 1) as f64).max(1.0)
    }

    /// The flow about every `step` frames. An interval ends with its last crossing, and the next starts there.
    pub(crate) fn intervals(&self, frames: &Frames, step: usize) -> Vec<Interval> {
        let Some(&(first, _)) = self.0.first() else { return Vec::new() };
        let (mut intervals, mut from, mut counted) = (Vec::new(), first, 0);
        for frame in (first..frames.span()[1]).step_by(step).skip(1) {
            let count = self.count_at(frame);
            if count > counted {
                let to = self.0[count - 1].0 + 1;
                let passing = &self.0[self.count_at(from - 1)..self.count_at(to)];
                let speeds = Vec::from_iter(passing.iter().filter_map(|(_, person)| frames.speed(person)));
                let flow = (count - counted) as f64 * frames.fps / (to - from) as f64;
                intervals.push(Interval { frames: [from, to], flow, speed: crate::stats::mean(&speeds) });
                (from, counted) = (to, count);
            }
        }
        intervals
    }
}
