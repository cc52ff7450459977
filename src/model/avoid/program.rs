//! The linear programs that choose a velocity among half-planes, within the speed limit.
//!
//! They add one half-plane at a time: if the best velocity so far violates it, the new best lies on its line.

use super::lanes::{HalfPlanes, Team, Vectors};
use crate::geometry::Vec2;
use crate::simd::{self, Floats, Mask, Select, Simd, SimdBase, SimdFloat, SimdMask};

/// Lines at a smaller angle than this are parallel.
pub(super) const PARALLEL: f32 = 1e-5;
/// A violation, in m/s, that rounding explains.
pub(super) const ROUNDING: f32 = 1e-6;
/// The most, as a share of the speed limit, by which a result may violate a wall's half-plane.
pub(super) const WALL_SLACK: f32 = 2e-5;

#[derive(Clone, Copy)]
pub(super) enum Aim<V> {
    NearestTo(V),
    /// As far as possible along a unit vector.
    Along(V),
}

/// The allowed velocity nearest to the preferred velocity. Where none is allowed, the one that least violates the neighbours'
/// half-planes; the first `walls` of `planes` always hold.
#[inline(always)]
pub(super) fn choose<S: Simd>(
    simd: S,
    team: &Team<S>,
    planes: &[HalfPlanes],
    walls: usize,
    spare: &mut Vec<HalfPlanes>,
) -> Vectors<S> {
    let speed = team.preferred.length_squared().sqrt();
    let start =
        Vectors::select(speed.simd_gt(team.max_speed), team.preferred * (team.max_speed / speed), team.preferred);
    let (mut velocity, met) =
        optimize(simd, planes, team.max_speed, Aim::NearestTo(team.preferred), start, team.steered);
    if met.simd_lt(planes.len() as f32).any_true() {
        // Standing still meets every wall, so only rounding fails on one.
        velocity = Vectors::select(met.simd_lt(walls as f32), Vectors::splat(simd, Vec2::ZERO), velocity);
        velocity = least_violation(simd, planes, walls, team.max_speed, velocity, met, spare);
    }
    for wall in &planes[..walls] {
        // Nearly parallel lines magnify rounding. Slowing down mends this wall and spoils no other.
        let (violation, (_, offset)) = (wall.violation(simd, velocity), wall.load(simd));
        let violated = violation.simd_gt(team.max_speed * WALL_SLACK);
        if violated.any_true() {
            velocity = Vectors::select(violated, velocity * (offset / (offset - violation)), velocity);
        }
    }
    velocity
}

/// Improves on `velocity`, the best without any half-plane, in the `live` lanes. Also returns how many of `planes`
/// each lane met before one left no room.
#[inline(always)]
fn optimize<S: Simd>(
    simd: S,
    planes: &[HalfPlanes],
    max_speed: Floats<S>,
    aim: Aim<Vectors<S>>,
    mut velocity: Vectors<S>,
    mut live: Mask<S>,
) -> (Vectors<S>, Floats<S>) {
    let mut met = Floats::splat(simd, planes.len() as f32);
    for (index, plane) in planes.iter().enumerate() {
        let violated = live & plane.violation(simd, velocity).simd_gt(0.0);
        if violated.any_true() {
            let (has_room, best) = best_on_line(simd, plane, &planes[..index], max_speed, aim);
            let stuck = violated & !has_room;
            velocity = Vectors::select(violated & has_room, best, velocity);
            met = stuck.select(Floats::splat(simd, index as f32), met);
            live &= !stuck;
        }
    }
    (velocity, met)
}

/// Whether the `earlier` half-planes and the speed limit leave any of a half-plane's line, and its best point.
#[inline(always)]
fn best_on_line<S: Simd>(
    simd: S,
    plane: &HalfPlanes,
    earlier: &[HalfPlanes],
    max_speed: Floats<S>,
    aim: Aim<Vectors<S>>,
) -> (Mask<S>, Vectors<S>) {
    let (normal, offset) = plane.load(simd);
    let (foot, direction) = (normal * offset, normal.perp());
    let half_chord_squared = max_speed * max_speed - offset * offset;
    let mut has_room = half_chord_squared.simd_ge(0.0);
    let mut high = half_chord_squared.abs().sqrt();
    let mut low = -high;
    for other in earlier {
        let (gain, lack) = (other.load(simd).0.dot(direction), other.violation(simd, foot));
        let (rises, falls) = (gain.simd_gt(PARALLEL), gain.simd_lt(-PARALLEL));
        let crossing = lack / gain;
        low = (rises & crossing.simd_gt(low)).select(crossing, low);
        high = (falls & crossing.simd_lt(high)).select(crossing, high);
        has_room &= rises | falls | lack.simd_le(ROUNDING);
    }
    let along = match aim {
        Aim::NearestTo(preferred) => simd::min(simd::max(preferred.dot(direction), low), high),
        Aim::Along(unit) => unit.dot(direction).simd_gt(0.0).select(high, low),
    };
    (has_room & low.simd_le(high), foot + direction * along)
}

/// Goes on from a `velocity` that meets the first `met` half-planes, keeping the largest violation least.
///
/// When a half-plane is violated more than all before it, it is among the worst at the new best. That is the
/// velocity furthest along its normal at which no earlier one is violated more.
#[inline(always)]
fn least_violation<S: Simd>(
    simd: S,
    planes: &[HalfPlanes],
    walls: usize,
    max_speed: Floats<S>,
    mut velocity: Vectors<S>,
    met: Floats<S>,
    bounds: &mut Vec<HalfPlanes>,
) -> Vectors<S> {
    let mut worst = Floats::splat(simd, 0.0);
    bounds.clear();
    bounds.extend_from_slice(&planes[..walls]);
    for (index, plane) in planes.iter().enumerate().skip(walls) {
        let worse = met.simd_le(index as f32) & plane.violation(simd, velocity).simd_gt(worst);
        if !worse.any_true() {
            continue;
        }
        let (normal, offset) = plane.load(simd);
        bounds.truncate(walls);
        for other in &planes[walls..index] {
            let (other_normal, other_offset) = other.load(simd);
            let (bisector, gap) = (other_normal - normal, other_offset - offset);
            let length = bisector.length_squared().sqrt();
            let scale = Floats::splat(simd, 1.0) / length;
            bounds.push(HalfPlanes::new(simd, length.simd_gt(PARALLEL), bisector * scale, gap * scale));
        }
        let (best, bounds_met) = optimize(simd, bounds, max_speed, Aim::Along(normal), normal * max_speed, worse);
        // The old velocity meets these bounds, so only rounding fails; it then stays.
        velocity = Vectors::select(worse & bounds_met.simd_eq(bounds.len() as f32), best, velocity);
        worst = worse.select(plane.violation(simd, velocity), worst);
    }
    velocity
}
