//! What a model is told at one step.

use ndarray::{ArrayView1, ArrayView2, aview1, aview2};

use crate::geometry::{Point, Segment, Vec2, Walls};
use crate::spatial::Grid;

/// The searches in single precision reach this many metres further, so that double precision decides who is in range.
const MARGIN: f32 = 0.01;
/// Further than anything can be, with a square that is still finite.
const FURTHEST: f64 = 1e18;

/// All agents in double precision, by their numbers.
#[derive(Debug, Default)]
pub(super) struct Snapshot {
    pub positions: Vec<Point>,
    pub velocities: Vec<Point>,
    pub headings: Vec<Point>,
    pub preferred: Vec<Point>,
    pub radii: Vec<f64>,
    /// Those who are on the floor. The grid's indices are places in this list.
    pub listed: Vec<usize>,
    grid: Grid,
    axes: [Vec<f32>; 2],
}

impl Snapshot {
    /// Sorts the listed agents by their present places.
    pub(super) fn locate(&mut self) {
        for (axis, places) in self.axes.iter_mut().enumerate() {
            places.clear();
            places.extend(self.listed.iter().map(|&agent| self.positions[agent][axis] as f32));
        }
        self.grid.rebuild([&self.axes[0], &self.axes[1]]);
    }
}

/// The crowd and the walls at one step of a [`Model`](super::Model), in metres and seconds.
///
/// Each array has a row for every agent of the episode, whatever its controller, and the row is the agent's number.
/// The rows of those who are not in the world mean nothing. In a scene that lies far out, as in UTM, positions are
/// measured from a point within it.
#[derive(Debug)]
pub struct Situation<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) walls: &'a Walls,
    pub(super) agents: &'a [usize],
    pub(super) dt: f64,
}

/// Another agent, as one agent sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// Its number.
    pub agent: usize,
    /// From the centre of the one who looks to its centre.
    pub offset: [f64; 2],
    /// The length of `offset`.
    pub distance: f64,
    /// As in [`Situation::radii`].
    pub radius: f64,
    /// As in [`Situation::velocities`].
    pub velocity: [f64; 2],
    /// As in [`Situation::headings`].
    pub heading: [f64; 2],
}

/// A straight piece of wall, as one agent sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// Its ends, in the coordinates of [`Situation::positions`]. The solid is to the left of the way from the first.
    pub ends: [[f64; 2]; 2],
    /// From the agent's centre to the wall's nearest point.
    pub offset: [f64; 2],
    /// The length of `offset`.
    pub distance: f64,
}

impl Situation<'_> {
    /// The numbers of the agents who need a velocity: those of this team that are in the world, and free to move.
    pub fn agents(&self) -> &[usize] {
        self.agents
    }

    /// The length of this step, in seconds.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// x and y of each centre.
    pub fn positions(&self) -> ArrayView2<'_, f64> {
        aview2(&self.snapshot.positions)
    }

    /// The velocities of the last step. The agents of other controllers are taken to keep theirs until the next decision.
    pub fn velocities(&self) -> ArrayView2<'_, f64> {
        aview2(&self.snapshot.velocities)
    }

    /// The unit vector that each agent faces along.
    pub fn headings(&self) -> ArrayView2<'_, f64> {
        aview2(&self.snapshot.headings)
    }

    /// The velocity that each agent would take if nobody were in its way. It is zero for one who wants to stay.
    pub fn preferred_velocities(&self) -> ArrayView2<'_, f64> {
        aview2(&self.snapshot.preferred)
    }

    /// Each agent's parameter `radius`, or the radius of its body if its controller has no such parameter.
    pub fn radii(&self) -> ArrayView1<'_, f64> {
        aview1(&self.snapshot.radii)
    }

    /// The others whose centres are at most `range` from that of `agent` and behind no wall, by rising number.
    pub fn neighbors(&self, agent: usize, range: f64) -> impl Iterator<Item = Neighbor> {
        let Snapshot { positions, velocities, headings, radii, listed, grid, .. } = self.snapshot;
        let (here, mut near) = (positions[agent], Vec::new());
        grid.for_each_within(here.map(|value| value as f32), reach(range), |index, _| near.push(listed[index]));
        near.sort_unstable();
        near.into_iter().filter(move |&other| other != agent).filter_map(move |other| {
            let offset = way(here, positions[other]);
            let (distance, radius, velocity, heading) =
                (length(offset), radii[other], velocities[other], headings[other]);
            let is_seen = distance <= range && !self.walls.blocks(here.into(), positions[other].into());
            is_seen.then_some(Neighbor { agent: other, offset, distance, radius, velocity, heading })
        })
    }

    /// The pieces of wall that come within `range` of the centre of `agent`.
    ///
    /// Two pieces share each corner, and a round obstacle is a polygon. A wall without thickness comes once.
    pub fn walls(&self, agent: usize, range: f64) -> impl Iterator<Item = Wall> {
        let here = self.snapshot.positions[agent];
        let (center, margin, mut near) = (Vec2::from(here), Vec2::new(reach(range), reach(range)), Vec::new());
        self.walls.tree().for_each_in_box(center - margin, center + margin, |_, piece| near.push(piece));
        let is_far_face = |piece: &Segment| {
            let side = (piece.b - piece.a).cross(center - piece.a);
            let is_behind = side > 0.0 || (side == 0.0 && (piece.a.x, piece.a.y) > (piece.b.x, piece.b.y));
            is_behind && near.contains(&Segment::new(piece.b, piece.a))
        };
        let seen = |piece: &Segment| {
            let [start, end]: [Point; 2] = [piece.a.into(), piece.b.into()];
            let (span, to_start) = (way(start, end), way(here, start));
            let share = (-dot(to_start, span) / dot(span, span)).clamp(0.0, 1.0);
            let offset = [0, 1].map(|axis| to_start[axis] + span[axis] * share);
            let distance = length(offset);
            (distance <= range && !is_far_face(piece)).then_some(Wall { ends: [start, end], offset, distance })
        };
        Vec::from_iter(near.iter().filter_map(seen)).into_iter()
    }
}

fn reach(range: f64) -> f32 {
    range.clamp(0.0, FURTHEST) as f32 + MARGIN
}

pub(super) fn way(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

fn dot(one: Point, other: Point) -> f64 {
    one[0] * other[0] + one[1] * other[1]
}

pub(super) fn length(vector: Point) -> f64 {
    dot(vector, vector).sqrt()
}
