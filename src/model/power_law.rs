//! The power law of Karamouzas, Skinner and Guy (2014).
//!
//! Two people who are on course to collide have an energy that falls with the square of the time left. The force on
//! each is its downhill gradient.

use super::batch::{Batch, Surroundings, Vectors, for_each_batch, left, length};
use super::exponential::{exp, ln};
use super::{Decision, Model, Parameters, Situation};
use crate::genome::Parameter;
use crate::geometry::Segment;
use crate::simd::*;

/// Two who close in by less than the root of this, in metres per second, are not on course to collide.
const SLOWEST_SQUARED: f32 = 1e-5;
/// The force has no bound, as the time or the angle nears 0. One of this size outweighs all others, and stays finite.
const STRONGEST: f32 = 1e12;
/// An agent that overlaps a wall takes this share of the distance for its radius, so that the contact lies just ahead.
const SHRUNK: f32 = 0.99;

/// The model of one team.
pub(super) struct PowerLaw {
    energy: f32,
    time_horizon: f32,
    exponent: f32,
    relaxation_time: f32,
    max_acceleration: f32,
    neighbor_distance: f32,
    substep: f64,
    near: Surroundings,
}

/// The first touch of each lane with something, if both keep their velocities.
#[derive(Clone, Copy)]
struct Collision<S: Simd> {
    /// Infinite if there is none.
    time: Floats<S>,
    /// The normal at contact, over the speed along it. It is the way in which `time` grows with the agent's place.
    gradient: Vectors<S>,
}

impl Model for PowerLaw {
    const NAME: &str = "power-law";
    const DESCRIPTION: &str = "Is pushed away from collisions ahead, the harder the sooner they would come";
    const RADIUS: [f64; 3] = [0.1, 0.3, 0.2];
    const PREFERRED_SPEED: [f64; 3] = [1.0, 2.0, 1.4];

    fn new(parameters: &mut Parameters) -> Self {
        let scale = parameters.scale();
        let scaled = |name, [min, max, start]: [f64; 3], by: f64| Parameter::new(name, min * by, max * by, start * by);
        Self {
            energy: parameters.single(scaled("energy", [1.0, 3.0, 1.5], scale * scale)),
            time_horizon: parameters.single(Parameter::new("time_horizon", 1.0, 7.0, 3.0)),
            exponent: parameters.single(Parameter::new("exponent", 0.1, 4.0, 2.0)),
            relaxation_time: parameters.single(Parameter::new("relaxation_time", 0.1, 2.5, 0.54).log()),
            max_acceleration: parameters.single(scaled("max_acceleration", [1.0, 40.0, 20.0], scale).log()),
            neighbor_distance: parameters.single(scaled("neighbor_distance", [5.0, 20.0, 10.0], scale)),
            substep: parameters.declare(Parameter::fixed("substep", 0.005)),
            near: Surroundings::default(),
        }
    }

    fn substep(&self) -> f64 {
        self.substep
    }

    fn step(&mut self, situation: &Situation<'_>, decision: &mut Decision<'_>) {
        for_each_batch!(batch in situation => self.walk(batch, situation, decision));
    }
}

impl PowerLaw {
    #[inline(always)]
    fn walk<S: Simd>(&mut self, batch: &Batch<'_, S>, situation: &Situation<'_>, decision: &mut Decision<'_>) {
        let (range, dt) = (batch.all(self.neighbor_distance), situation.dt as f32);
        batch.look(situation, range, range, &mut self.near);
        let mut total = (batch.preferred - batch.velocity) * batch.all(1.0 / self.relaxation_time.max(dt));
        for other in &self.near.others {
            let (offset, contact) = (batch.way_to(other.position), batch.radius + other.radius);
            let distance = length(offset);
            let contact = distance.simd_lt(contact).select(contact - distance, contact);
            let velocity = batch.velocity - batch.all_along(other.velocity);
            if let Some(collision) = with_disc(batch, offset, velocity, contact, batch.mask(other.seen_by)) {
                total = total + self.force(batch, collision);
            }
        }
        for &wall in &self.near.walls {
            total = total + self.force(batch, with_wall(batch, wall, range));
        }
        let share = min(batch.all(self.max_acceleration) / length(total), batch.all(1.0));
        batch.decide(decision, batch.velocity + total * (share * dt), None);
    }

    #[inline(always)]
    fn force<S: Simd>(&self, batch: &Batch<'_, S>, Collision { time, gradient }: Collision<S>) -> Vectors<S> {
        let comes = time.simd_lt(f32::INFINITY);
        let time = comes.select(max(time, batch.all(1e-6)), batch.all(1.0));
        let power = ln(time) * -self.exponent - time * (1.0 / self.time_horizon);
        let energy = exp(min(max(power, batch.all(-40.0)), batch.all(40.0))) * self.energy;
        let slope = min(energy * (batch.all(self.exponent) / time + 1.0 / self.time_horizon), batch.all(STRONGEST));
        (gradient * slope).or(comes, Vectors::splat(batch.simd, Default::default()))
    }
}

/// The collision of the lanes of `mask` with a disc at `offset`, whose radius is `contact`, if any of them has one.
#[inline(always)]
fn with_disc<S: Simd>(
    batch: &Batch<'_, S>,
    offset: Vectors<S>,
    velocity: Vectors<S>,
    contact: Floats<S>,
    mask: Mask<S>,
) -> Option<Collision<S>> {
    let (squared, closing) = (velocity.dot(velocity), offset.dot(velocity));
    let outside = offset.dot(offset) - contact * contact;
    let discriminant = closing * closing - squared * outside;
    let is_ahead = closing.simd_gt(0.0) & outside.simd_gt(0.0);
    let comes = mask & is_ahead & discriminant.simd_gt(1e-10) & squared.simd_gt(SLOWEST_SQUARED);
    if !comes.any_true() {
        return None;
    }
    let root = discriminant.sqrt();
    // The smaller root of the quadratic, in the form that loses no digits.
    let time = outside / (closing + root);
    let gradient = (velocity * time - offset) * (batch.all(1.0) / root);
    Some(Collision { time: comes.select(time, batch.all(f32::INFINITY)), gradient })
}

/// The collision with a wall within `range` that is widened by the agent's radius: with its face, or else a round end.
#[inline(always)]
fn with_wall<S: Simd>(batch: &Batch<'_, S>, wall: Segment, range: Floats<S>) -> Collision<S> {
    let (way, velocity) = (batch.way_to_wall(wall), batch.velocity);
    let heeded = way.dot(velocity).simd_ge(0.0) & length(way).simd_le(range);
    let radius = min(batch.radius, length(way) * SHRUNK);

    let (to_start, tangent) = (batch.way_to(wall.a), batch.all_along((wall.b - wall.a).unit_or_zero()));
    let normal = left(tangent) * to_start.dot(left(tangent)).simd_lt(0.0).select(batch.all(1.0), batch.all(-1.0));
    let (gap, closing) = (-to_start.dot(normal) - radius, -velocity.dot(normal));
    let time = gap / closing;
    let along = (velocity * time - to_start).dot(tangent);
    let hits = heeded & gap.simd_gt(0.0) & closing.simd_gt(1e-5) & along.simd_ge(0.0) & along.simd_le(wall.length());
    let mut first =
        Collision { time: hits.select(time, batch.all(f32::INFINITY)), gradient: normal * (batch.all(1.0) / closing) };
    for end in [wall.a, wall.b] {
        if let Some(Collision { time, gradient }) = with_disc(batch, batch.way_to(end), velocity, radius, heeded) {
            let gradient = gradient.or(time.simd_lt(first.time), first.gradient);
            first = Collision { time: min(time, first.time), gradient };
        }
    }
    first
}
