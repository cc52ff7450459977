//! The half-planes that walls forbid.
//!
//! The velocities that hit an edge within the horizon are its shadow: a face, which is the edge divided by the
//! horizon, and a leg outwards from each end, all widened by the radius over the horizon. The half-plane touches
//! that shape where it is nearest to the present velocity. Each agent takes its edges nearest first, and passes over
//! those that it is already kept from.

use super::lanes::{HalfPlanes, Team, Vectors};
use crate::geometry::{Edge, Vec2, Walls};
use crate::simd::{self, Block, Floats, Ints, Mask, Select, Simd, SimdBase, SimdFloat, SimdMask};

/// How far, in m/s, a shadow may stick out of a half-plane that counts as covering it.
const COVER_SLACK: f32 = 1e-5;

/// An edge that some of a team must heed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nearby {
    edge: usize,
    /// Infinite for those who need not, or no longer.
    distance_squared: Block,
}

/// Lists the edges that face an agent, and that it could reach within its horizon.
#[inline(always)]
pub(super) fn find_nearby<S: Simd>(
    simd: S,
    team: &Team<S>,
    [low, high]: [[f32; 2]; 2],
    walls: &Walls,
    nearby: &mut Vec<Nearby>,
) {
    let (zero, never) = (Floats::splat(simd, 0.0), Floats::splat(simd, f32::INFINITY));
    let reach = simd::max(team.wall_horizon * team.max_speed + team.radius, zero);
    let margin = reach.reduce_max();
    let (low, high) = (Vec2::new(low[0] - margin, low[1] - margin), Vec2::new(high[0] + margin, high[1] + margin));
    nearby.clear();
    walls.tree().for_each_in_box(low, high, |edge, _| nearby.push(Nearby { edge, distance_squared: Block::default() }));

    let mut kept = 0;
    for index in 0..nearby.len() {
        let edge = &walls.edges()[nearby[index].edge];
        let (from_a, direction) = (team.position - Vectors::splat(simd, edge.a), Vectors::splat(simd, edge.direction));
        let (along, across) = (direction.dot(from_a), direction.cross(from_a));
        let past_end = simd::max(simd::max(-along, along - edge.length), zero);
        let squared = past_end * past_end + across * across;
        let heeded = team.steered & across.simd_le(0.0) & squared.simd_lt(reach * reach);
        nearby[kept].edge = nearby[index].edge;
        nearby[kept].distance_squared.store(heeded.select(squared, never));
        kept += usize::from(heeded.any_true());
    }
    nearby.truncate(kept);
}

/// Turns the `nearby` edges into half-planes, each of which allows standing still.
#[inline(always)]
pub(super) fn add_half_planes<S: Simd>(
    simd: S,
    team: &Team<S>,
    edges: &[Edge],
    nearby: &mut Vec<Nearby>,
    planes: &mut Vec<HalfPlanes>,
) {
    let (zero, never) = (Floats::splat(simd, 0.0), Floats::splat(simd, f32::INFINITY));
    let mut clearance = team.radius;
    while !nearby.is_empty() {
        let (mut least, mut nearest) = (never, Ints::splat(simd, -1));
        for candidate in nearby.iter() {
            let nearer = candidate.distance_squared.load(simd).simd_lt(least);
            least = nearer.select(candidate.distance_squared.load(simd), least);
            nearest = nearer.select(Ints::splat(simd, candidate.edge as i32), nearest);
        }
        let found = nearest.simd_ge(0);
        clearance = simd::min(least.sqrt(), clearance);
        let (normal, offset) = Sight::new(simd, team, edges, nearest).half_plane(simd, team, clearance);
        let offset = simd::min(offset, zero);
        if (found & offset.simd_gt(-team.max_speed)).any_true() {
            planes.push(HalfPlanes::new(simd, found, normal, offset));
        }

        // An edge is covered if both its ends lie at least a radius behind the half-plane's line.
        let behind = (offset + COVER_SLACK) * team.wall_horizon - team.radius;
        let mut kept = 0;
        for index in 0..nearby.len() {
            let Nearby { edge, distance_squared } = nearby[index];
            let a = Vectors::splat(simd, edges[edge].a) - team.position;
            let b = Vectors::splat(simd, edges[edge].b) - team.position;
            let covered = found & normal.dot(a).simd_le(behind) & normal.dot(b).simd_le(behind);
            let squared = (covered | nearest.simd_eq(edge as i32)).select(never, distance_squared.load(simd));
            nearby[kept].edge = edge;
            nearby[kept].distance_squared.store(squared);
            kept += usize::from(squared.simd_lt(never).any_true());
        }
        nearby.truncate(kept);
    }
}

/// One end of an edge, relative to the agent.
#[derive(Clone, Copy)]
struct End<S: Simd> {
    at: Vectors<S>,
    convex: Mask<S>,
    /// The direction in which the wall goes on from here.
    onward: Vectors<S>,
}

/// A side of a shadow, from the shadow's corner outwards.
struct Leg<S: Simd> {
    direction: Vectors<S>,
    /// The next edge sticks out further, and its own shadow rules this side.
    hidden: Mask<S>,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    fn splat(simd: S, at: Vec2, convex: bool, onward: Vec2) -> Self {
        Self { at: Vectors::splat(simd, at), convex: Mask::splat(simd, convex), onward: Vectors::splat(simd, onward) }
    }

    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            at: Vectors::select(mask, yes.at, no.at),
            convex: (mask & yes.convex) | (!mask & no.convex),
            onward: Vectors::select(mask, yes.onward, no.onward),
        }
    }

    /// The leg on the left (`side` 1) or right (-1): the tangent past a convex corner, else the face's extension.
    #[inline(always)]
    fn leg(self, simd: S, radius: Floats<S>, side: f32, extension: Vectors<S>) -> Leg<S> {
        let squared = self.at.length_squared();
        let length = simd::max(squared - radius * radius, Floats::splat(simd, 0.0)).sqrt();
        let tangent = (self.at * length + self.at.perp() * (radius * side)) * (Floats::splat(simd, 1.0) / squared);
        // From against a thin wall the two are opposite, and rounding would decide the side.
        let opposite = tangent.dot(self.onward).simd_lt(-0.999);
        let hidden = self.convex & !opposite & (tangent.cross(self.onward) * side).simd_ge(0.0);
        Leg {
            direction: Vectors::select(hidden, self.onward, Vectors::select(self.convex, tangent, extension)),
            hidden,
        }
    }
}

/// An edge in each lane, as its agent sees it: running from left to right.
struct Sight<S: Simd> {
    left: End<S>,
    right: End<S>,
    direction: Vectors<S>,
}

impl<S: Simd> Sight<S> {
    /// `chosen` is negative in lanes without an edge. Neighbours mostly choose alike, so each edge is read once.
    #[inline(always)]
    fn new(simd: S, team: &Team<S>, edges: &[Edge], chosen: Ints<S>) -> Self {
        let blank = End::splat(simd, Vec2::ZERO, false, Vec2::ZERO);
        let (mut left, mut right, mut direction) = (blank, blank, blank.at);
        let mut waiting = chosen.simd_ge(0).to_bitmask();
        let indices = chosen.to_array();
        while waiting != 0 {
            let index = indices[waiting.trailing_zeros() as usize];
            let (edge, lanes) = (&edges[index as usize], chosen.simd_eq(index));
            let (previous, next) = (&edges[edge.previous], &edges[edge.next]);
            left = End::select(lanes, End::splat(simd, edge.a, edge.convex, -previous.direction), left);
            right = End::select(lanes, End::splat(simd, edge.b, next.convex, next.direction), right);
            direction = Vectors::select(lanes, Vectors::splat(simd, edge.direction), direction);
            waiting &= !lanes.to_bitmask();
        }
        (left.at, right.at) = (left.at - team.position, right.at - team.position);
        Self { left, right, direction }
    }

    /// The half-plane's normal and offset. `clearance` is the distance to the nearest edge of
    /// all, or the radius if that is less.
    #[inline(always)]
    fn half_plane(&self, simd: S, team: &Team<S>, clearance: Floats<S>) -> (Vectors<S>, Floats<S>) {
        let Self { left, right, direction } = *self;
        let (off_left, off_right) = (left.at.dot(direction).simd_gt(0.0), right.at.dot(direction).simd_lt(0.0));
        let in_line = direction.cross(left.at).simd_le(team.radius);

        // From in line with the edge, only its nearer corner shows. A concave one is the next edge's business.
        let (left_only, right_only) = (in_line & off_left, in_line & off_right);
        let end_on = left_only | right_only;
        let shown = Self {
            left: End::select(right_only, End { onward: -direction, ..right }, left),
            right: End::select(left_only, End { onward: direction, ..left }, right),
            direction,
        };
        let (exposed, normal, offset) = shown.touch_shadow(simd, team, end_on);
        let concerned = !end_on | shown.left.convex;

        // An agent in contact may do anything but go further in.
        let corner = Vectors::select(off_left, left.at, right.at);
        let on_corner = corner.length_squared().simd_le(team.radius * team.radius);
        let touching = concerned & in_line & (!end_on | on_corner);
        let by_shadow = concerned & exposed & !touching;
        if by_shadow.all_true() {
            return (normal, offset);
        }
        let stopped = touching & !(right_only & right.at.cross(right.onward).simd_lt(0.0));

        // An edge that is left to the next one is not always kept off by it, above all from an agent that overlaps
        // a wall. So it still may not come nearer than `clearance` within one step.
        let off_face = -direction.perp();
        let away = Vectors::select(off_left | off_right, (-corner).unit_or(simd, off_face), off_face);
        let one_step = stopped.select(Floats::splat(simd, 0.0), (clearance + away.dot(corner)) * team.per_step);
        (Vectors::select(by_shadow, normal, away), by_shadow.select(offset, one_step))
    }

    /// The tangent to the shadow nearest to the velocity, and whether that part of the shadow is exposed.
    #[inline(always)]
    fn touch_shadow(&self, simd: S, team: &Team<S>, end_on: Mask<S>) -> (Mask<S>, Vectors<S>, Floats<S>) {
        let per_horizon = Floats::splat(simd, 1.0) / team.wall_horizon;
        let left_leg = self.left.leg(simd, team.radius, 1.0, -self.direction);
        let right_leg = self.right.leg(simd, team.radius, -1.0, self.direction);
        let from_left = team.velocity - self.left.at * per_horizon;
        let from_right = team.velocity - self.right.at * per_horizon;

        let left_of_face = from_left.dot(self.direction).simd_lt(0.0);
        let right_of_face = from_right.dot(self.direction).simd_gt(0.0);
        let short_of_left_leg = from_left.dot(left_leg.direction).simd_lt(0.0);
        let short_of_right_leg = from_right.dot(right_leg.direction).simd_lt(0.0);
        let by_left_corner = short_of_left_leg & ((end_on & short_of_right_leg) | (!end_on & left_of_face));
        let by_right_corner = !by_left_corner & !end_on & short_of_right_leg & right_of_face;
        let by_corner = by_left_corner | by_right_corner;

        let never = Floats::splat(simd, f32::INFINITY);
        let to_face = (end_on | left_of_face | right_of_face).select(never, self.direction.cross(from_left).abs());
        let to_left_leg = short_of_left_leg.select(never, left_leg.direction.cross(from_left).abs());
        let to_right_leg = short_of_right_leg.select(never, right_leg.direction.cross(from_right).abs());
        let by_leg = !by_corner & simd::min(to_left_leg, to_right_leg).simd_lt(to_face);
        let by_left_leg = by_leg & to_left_leg.simd_le(to_right_leg);
        let by_right_leg = by_leg & !by_left_leg;

        let mut normal = -self.direction.perp();
        let radial = Vectors::select(by_left_corner, from_left, from_right).unit_or(simd, left_leg.direction.perp());
        normal = Vectors::select(by_corner, radial, normal);
        normal = Vectors::select(by_left_leg, left_leg.direction.perp(), normal);
        normal = Vectors::select(by_right_leg, -right_leg.direction.perp(), normal);
        let anchor = Vectors::select(by_right_corner | by_right_leg, self.right.at, self.left.at);
        let hidden = (by_left_leg & left_leg.hidden) | (by_right_leg & right_leg.hidden);
        (!hidden, normal, (normal.dot(anchor) + team.radius) * per_horizon)
    }
}
