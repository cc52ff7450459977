//! What a model is told at one step.

use std::sync::Arc;

use ndarray::{ArrayView1, ArrayView2, aview1, aview2};

use super::batch::Other;
use crate::geometry::point::{dot, length, way};
use crate::geometry::{Point, Segment, Vec2, Walls};
use crate::scenario::Loop;
use crate::simd::*;
use crate::spatial::Grid;

/// The searches in single precision reach this many metres further, so that double precision decides who is in range.
const MARGIN: f32 = 0.01;
/// Further than anything can be, with a square that is still finite.
const FURTHEST: f64 = 1e18;
/// Up to this many agents, testing all of them in order is faster than searching the grid and sorting what it finds.
const FEW_AGENTS: usize = 512;

/// All agents in double precision, by their numbers.
#[derive(Debug, Default)]
pub(super) struct Snapshot {
    pub positions: Vec<Point>,
    pub velocities: Vec<Point>,
    pub headings: Vec<Point>,
    pub preferred: Vec<Point>,
    pub radii: Vec<f64>,
    /// The radii of the bodies.
    pub bodies: Vec<f32>,
    /// Those who are on the floor.
    pub listed: Vec<usize>,
    pub looped: Option<Loop>,
    /// The listed agents with their places; in a loop each is followed by its image. The grid's indices count these.
    entries: Vec<(usize, Point)>,
    /// The values of each agent's parameters, if this model steers it.
    pub parameters: Vec<Option<Arc<[f64]>>>,
    /// For each edge of the walls, whether another runs back along it.
    pub is_thin: Vec<bool>,
    pub grid: Grid,
    /// The entries in the grid's order.
    pub others: Vec<Other>,
    /// The greatest of their radii.
    pub widest: f32,
    /// Their coordinates, in the order of the entries.
    axes: [Vec<f32>; 2],
}

impl Snapshot {
    /// Finds the walls that have no thickness, unless that is done.
    pub(super) fn survey(&mut self, walls: &Walls) {
        self.is_thin.extend(walls.edges()[self.is_thin.len()..].iter().map(|edge| {
            let (back, mut is_thin) = (Segment::new(edge.b, edge.a), false);
            walls.tree().for_each_in_box(edge.a, edge.a, |_, piece| is_thin |= piece == back);
            is_thin
        }));
    }

    /// Sorts the listed agents by their present places.
    pub(super) fn locate(&mut self) {
        self.entries.clear();
        for &agent in &self.listed {
            let [x, y] = self.positions[agent];
            self.entries.push((agent, [x, y]));
            self.entries.extend(self.looped.map(|looped| (agent, [x + looped.shift_to_image(x), y])));
        }
        for (axis, places) in self.axes.iter_mut().enumerate() {
            places.clear();
            places.extend(self.entries.iter().map(|(_, place)| place[axis] as f32));
        }
        self.grid.rebuild([&self.axes[0], &self.axes[1]]);
        self.others.clear();
        self.others.extend(self.grid.order().iter().map(|&index| {
            let (agent, place) = self.entries[index as usize];
            Other {
                agent,
                position: place.into(),
                velocity: self.velocities[agent].into(),
                heading: self.headings[agent].into(),
                radius: self.radii[agent] as f32,
                seen_by: 0,
            }
        }));
        self.widest = self.others.iter().map(|other| other.radius).fold(0.0, f32::max);
        self.axes.iter_mut().for_each(|places| places.resize(places.len().next_multiple_of(LANES), f32::NAN));
    }

    /// The listed agents in the grid's order.
    pub(super) fn by_place(&self) -> impl Iterator<Item = usize> {
        let own = self.grid.order().iter().filter(|&&index| self.looped.is_none() || index % 2 == 0);
        own.map(|&index| self.entries[index as usize].0)
    }

    /// The indices of the entries that are nearer than `reach`, in order.
    fn within(&self, center: Vec2, reach: f32) -> Vec<usize> {
        let mut near = Vec::with_capacity(64);
        if self.entries.len() > FEW_AGENTS {
            self.grid.for_each_within([center.x, center.y], reach, |index, _| near.push(index));
            near.sort_unstable();
            return near;
        }
        let (xs, ys) = (self.axes[0].as_chunks::<LANES>().0, self.axes[1].as_chunks::<LANES>().0);
        vectorize!(simd => {
            // One loop over the bits of four blocks mispredicts less than four loops.
            for first in (0..xs.len()).step_by(4) {
                let mut bits = 0;
                for block in first..xs.len().min(first + 4) {
                    let x = Floats::load_array_ref(simd, &xs[block]) - center.x;
                    let y = Floats::load_array_ref(simd, &ys[block]) - center.y;
                    bits |= (x * x + y * y).simd_lt(reach * reach).to_bitmask() << ((block - first) * LANES);
                }
                for lane in lanes_of(bits) {
                    near.push(first * LANES + lane);
                }
            }
        });
        near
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
    /// The same agents, with those who are near each other together.
    pub(super) by_place: &'a [usize],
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
    ///
    /// In a looped corridor it sees across the ends, so use [`Neighbor::offset`], and no difference of positions.
    pub fn neighbors(&self, agent: usize, range: f64) -> impl Iterator<Item = Neighbor> {
        let Snapshot { positions, velocities, headings, radii, entries, .. } = self.snapshot;
        let (here, reach) = (positions[agent], reach(range));
        let (center, mut screens) = (Vec2::from(here), Vec::new());
        self.for_each_wall_near(center, reach, |_, piece| screens.push((piece, side(piece, center))));
        self.snapshot.within(center, reach).into_iter().filter_map(move |index| {
            let (other, place) = entries[index];
            let (offset, there) = (way(here, place), Vec2::from(place));
            let (distance, radius, velocity, heading) =
                (length(offset), radii[other], velocities[other], headings[other]);
            let may_hide = |&(piece, own_side): &(Segment, f32)| {
                side(piece, there) * own_side <= 0.0 && Segment::new(center, there).crossing(piece).is_some()
            };
            let is_hidden = || screens.iter().any(may_hide) && self.walls.blocks(center, there);
            let is_seen = other != agent && distance <= range && !is_hidden();
            is_seen.then_some(Neighbor { agent: other, offset, distance, radius, velocity, heading })
        })
    }

    /// The pieces of wall that come within `range` of the centre of `agent`.
    ///
    /// Two pieces share each corner, and a round obstacle is a polygon. A wall without thickness comes once.
    pub fn walls(&self, agent: usize, range: f64) -> impl Iterator<Item = Wall> {
        let here = self.snapshot.positions[agent];
        let (center, mut near) = (Vec2::from(here), Vec::new());
        self.for_each_wall_near(center, reach(range), |index, piece| {
            let side = side(piece, center);
            let is_behind = side > 0.0 || (side == 0.0 && (piece.a.x, piece.a.y) > (piece.b.x, piece.b.y));
            if is_behind && self.snapshot.is_thin[index] {
                return;
            }
            let [start, end]: [Point; 2] = [piece.a.into(), piece.b.into()];
            let (span, to_start) = (way(start, end), way(here, start));
            let share = (-dot(to_start, span) / dot(span, span)).clamp(0.0, 1.0);
            let offset = [0, 1].map(|axis| to_start[axis] + span[axis] * share);
            let distance = length(offset);
            if distance <= range {
                near.push(Wall { ends: [start, end], offset, distance });
            }
        });
        near.into_iter()
    }

    /// Visits the edges whose boxes come within `reach` of a point along both axes.
    #[inline]
    fn for_each_wall_near(&self, center: Vec2, reach: f32, mut visit: impl FnMut(usize, Segment)) {
        let (low, high) = (center - Vec2::new(reach, reach), center + Vec2::new(reach, reach));
        self.walls.tree().for_each_in_box(low, high, |index, piece @ Segment { a, b }| {
            let is_below = ((a.x < low.x) & (b.x < low.x)) | ((a.y < low.y) & (b.y < low.y));
            let is_above = ((a.x > high.x) & (b.x > high.x)) | ((a.y > high.y) & (b.y > high.y));
            if !(is_below | is_above) {
                visit(index, piece);
            }
        });
    }

    /// An agent's value of the parameter that was declared at `place`, if this model steers it.
    #[inline]
    pub(super) fn parameter(&self, agent: usize, place: usize) -> Option<f32> {
        Some(*self.snapshot.parameters.get(agent)?.as_ref()?.get(place)? as f32)
    }
}

/// Positive if the point is to the left of the piece's line.
#[inline]
fn side(piece: Segment, point: Vec2) -> f32 {
    (piece.b - piece.a).cross(point - piece.a)
}

fn reach(range: f64) -> f32 {
    range.clamp(0.0, FURTHEST) as f32 + MARGIN
}
