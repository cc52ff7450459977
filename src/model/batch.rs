//! A [`Situation`] as sixteen agents see it at once, for the built-in models.
//!
//! The sixteen stand near each other, so they share one list of neighbours and one of walls. Each entry says which of
//! them it concerns, and an agent's result does not depend on who else is in its batch.

use super::{Decision, Situation};
use crate::body::Lanes;
use crate::geometry::{Point, Segment, Vec2};
use crate::simd::*;

pub(super) type Vectors<S> = crate::body::Vectors<S, false>;

/// Runs `$body` for each [`Batch`] of a situation, compiled for the processor. It is a macro, since a closure cannot
/// be generic over the instruction set.
macro_rules! for_each_batch {
    ($batch:ident in $situation:expr => $body:expr) => {
        $crate::simd::vectorize!(simd => {
            for agents in $situation.by_place.chunks($crate::simd::LANES) {
                let $batch = &$crate::model::batch::Batch::new(simd, $situation, agents);
                $body;
            }
        })
    };
}
pub(super) use for_each_batch;

/// Up to sixteen agents of a team. Lanes beyond the last agent repeat it.
pub(super) struct Batch<'a, S: Simd> {
    pub simd: S,
    pub agents: &'a [usize],
    pub position: Vectors<S>,
    pub velocity: Vectors<S>,
    pub heading: Vectors<S>,
    pub preferred: Vectors<S>,
    pub radius: Floats<S>,
}

/// A neighbour of some agents of a batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Other {
    pub agent: usize,
    pub position: Vec2,
    pub velocity: Vec2,
    pub heading: Vec2,
    pub radius: f32,
    /// The lanes that have it within range and behind no wall.
    pub seen_by: Lanes,
}

/// What is near a batch. It keeps its memory from one batch to the next.
#[derive(Default)]
pub(super) struct Surroundings {
    pub others: Vec<Other>,
    /// A wall without thickness comes once, facing either way.
    pub walls: Vec<Segment>,
    blocks: Vec<(usize, Lanes)>,
}

impl<'a, S: Simd> Batch<'a, S> {
    /// `agents` is a chunk of [`Situation::by_place`].
    #[inline(always)]
    pub(super) fn new(simd: S, situation: &Situation<'_>, agents: &'a [usize]) -> Self {
        let snapshot = situation.snapshot;
        let all = filled(agents);
        Self {
            simd,
            agents,
            position: gather(simd, &snapshot.positions, &all),
            velocity: gather(simd, &snapshot.velocities, &all),
            heading: gather(simd, &snapshot.headings, &all),
            preferred: gather(simd, &snapshot.preferred, &all),
            radius: column(simd, &all, |agent| snapshot.radii[agent] as f32),
        }
    }

    /// A value for each agent, from its number.
    #[inline(always)]
    pub(super) fn each(&self, value: impl Fn(usize) -> f32) -> Floats<S> {
        column(self.simd, &filled(self.agents), value)
    }

    #[inline(always)]
    pub(super) fn all(&self, value: f32) -> Floats<S> {
        Floats::splat(self.simd, value)
    }

    #[inline(always)]
    pub(super) fn all_along(&self, vector: Vec2) -> Vectors<S> {
        Vectors::splat(self.simd, vector.with_z(0.0))
    }

    #[inline(always)]
    pub(super) fn mask(&self, lanes: Lanes) -> Mask<S> {
        Mask::from_bitmask(self.simd, lanes)
    }

    /// From each centre to a point.
    #[inline(always)]
    pub(super) fn way_to(&self, point: Vec2) -> Vectors<S> {
        self.all_along(point) - self.position
    }

    /// From each centre to the nearest point of a wall.
    #[inline(always)]
    pub(super) fn way_to_wall(&self, wall: Segment) -> Vectors<S> {
        let (to_start, span) = (self.way_to(wall.a), wall.b - wall.a);
        let share = to_start.dot(self.all_along(span)) * (-1.0 / span.length_squared());
        to_start + self.all_along(span) * min(max(share, self.all(0.0)), self.all(1.0))
    }

    /// Lists the neighbours within each lane's `range`, and at least the walls within that or its `wall_range`.
    #[inline(always)]
    pub(super) fn look(
        &self,
        situation: &Situation<'_>,
        range: Floats<S>,
        wall_range: Floats<S>,
        near: &mut Surroundings,
    ) {
        let (snapshot, Vectors { x, y, .. }) = (situation.snapshot, self.position);
        let (low, high) = (Vec2::new(x.reduce_min(), y.reduce_min()), Vec2::new(x.reduce_max(), y.reduce_max()));

        near.others.clear();
        let bounds = [[low.x, low.y], [high.x, high.y]];
        snapshot.grid.near_box(self.simd, bounds, range.reduce_max() * 1.001, &mut near.blocks);
        let (used, limit) = ((1 << self.agents.len()) - 1, range * range);
        for &(block, lanes) in &near.blocks {
            for lane in lanes_of(lanes) {
                let other = &snapshot.others[block * LANES + lane];
                let offset = self.way_to(other.position);
                let squared = offset.dot(offset);
                // That leaves out the agent itself, and anyone on the very same spot, who has no direction.
                let seen_by = (squared.simd_le(limit) & squared.simd_gt(0.0)).to_bitmask() & used;
                if seen_by != 0 {
                    near.others.push(Other { seen_by, ..*other });
                }
            }
        }

        near.walls.clear();
        let reach = max(range, wall_range) * 1.001;
        let margin = Vec2::new(reach.reduce_max(), reach.reduce_max());
        situation.walls.tree().for_each_in_box(low - margin, high + margin, |index, wall| {
            if !snapshot.is_thin[index] || (wall.a.x, wall.a.y) < (wall.b.x, wall.b.y) {
                near.walls.push(wall);
            }
        });
        let mut kept = 0;
        for index in 0..near.walls.len() {
            let wall = near.walls[index];
            let offset = self.way_to_wall(wall);
            if offset.dot(offset).simd_le(reach * reach).any_true() {
                near.walls[kept] = wall;
                kept += 1;
                self.hide_behind(wall, &mut near.others);
            }
        }
        near.walls.truncate(kept);
    }

    /// Takes from each neighbour the lanes whose line of sight to it meets `wall`.
    #[inline(always)]
    fn hide_behind(&self, wall: Segment, others: &mut [Other]) {
        let (span, to_start, to_end) = (wall.b - wall.a, self.way_to(wall.a), self.way_to(wall.b));
        let own_side = cross(to_start, self.all_along(span));
        let (not_left, not_right) = (own_side.simd_le(0.0).to_bitmask(), own_side.simd_ge(0.0).to_bitmask());
        for other in others {
            let is_left = span.cross(other.position - wall.a) > 0.0;
            let across = other.seen_by & if is_left { not_left } else { not_right };
            if across != 0 {
                let sight = self.way_to(other.position);
                let meets = (cross(sight, to_start) * cross(sight, to_end)).simd_le(0.0);
                other.seen_by &= !(across & meets.to_bitmask());
            }
        }
    }

    /// Gives the agents their velocities, and their headings unless those are along the velocities.
    #[inline(always)]
    pub(super) fn decide(&self, decision: &mut Decision<'_>, velocity: Vectors<S>, heading: Option<Vectors<S>>) {
        for (lane, &agent) in self.agents.iter().enumerate() {
            decision.velocities[[agent, 0]] = velocity.x[lane].into();
            decision.velocities[[agent, 1]] = velocity.y[lane].into();
            if let Some(heading) = &heading {
                decision.headings[agent] = Some([heading.x[lane].into(), heading.y[lane].into()]);
            }
        }
    }
}

/// The agent of each lane.
#[inline(always)]
fn filled(agents: &[usize]) -> [usize; LANES] {
    std::array::from_fn(|lane| agents[lane.min(agents.len() - 1)])
}

#[inline(always)]
fn column<S: Simd>(simd: S, agents: &[usize; LANES], value: impl Fn(usize) -> f32) -> Floats<S> {
    let mut block = Block::default();
    for (lane, &agent) in agents.iter().enumerate() {
        block.0[lane] = value(agent);
    }
    block.load(simd)
}

#[inline(always)]
fn gather<S: Simd>(simd: S, rows: &[Point], agents: &[usize; LANES]) -> Vectors<S> {
    let (x, y) = (column(simd, agents, |at| rows[at][0] as f32), column(simd, agents, |at| rows[at][1] as f32));
    Vectors { x, y, z: Floats::splat(simd, 0.0) }
}

/// The part of `other` to the left of `one`, times the length of `one`.
#[inline(always)]
pub(super) fn cross<S: Simd>(one: Vectors<S>, other: Vectors<S>) -> Floats<S> {
    one.x * other.y - one.y * other.x
}

/// Turned by a quarter, counter-clockwise.
#[inline(always)]
pub(super) fn left<S: Simd>(vector: Vectors<S>) -> Vectors<S> {
    Vectors { x: -vector.y, y: vector.x, z: vector.z }
}

#[inline(always)]
pub(super) fn length<S: Simd>(vector: Vectors<S>) -> Floats<S> {
    vector.dot(vector).sqrt()
}

/// Of length 1, or else zero.
#[inline(always)]
pub(super) fn unit<S: Simd>(vector: Vectors<S>) -> Vectors<S> {
    let length = length(vector);
    let zero = Floats::splat(length.simd, 0.0);
    vector * length.simd_gt(0.0).select((zero + 1.0) / length, zero)
}
