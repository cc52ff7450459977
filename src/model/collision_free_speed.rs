//! The collision-free speed model of Tordeux, Chraibi and Seyfried (2016), as in JuPedSim 1.4.2.
//!
//! Neighbours and walls turn an agent away from its route, and it walks as fast as the gap to the next one ahead allows.

use super::batch::{Batch, Surroundings, Vectors, cross, for_each_batch, length, unit};
use super::exponential::exp;
use super::{Decision, Model, Parameters, Situation};
use crate::genome::Parameter;
use crate::simd::*;

/// How far people heed each other, and walls, in metres.
pub(super) const SIGHT: f64 = 3.0;
const WALL_SIGHT: f64 = 4.0;
/// A turn that is weaker than this, against the route's 1, is left out.
const NEGLIGIBLE: f32 = 1e-6;
/// A repulsion stops growing at an overlap of this many ranges, which keeps its square finite.
const DEEPEST: f32 = 25.0;

/// The model of one team.
pub(super) struct CollisionFreeSpeed {
    time_gap: f32,
    of_agents: Repulsion,
    of_walls: Repulsion,
    sight: f32,
    wall_sight: f32,
    substep: f64,
    near: Surroundings,
}

/// A turn of `strength` at contact, which falls by a factor of e with each `range` of distance.
#[derive(Clone, Copy)]
pub(super) struct Repulsion {
    strength: f32,
    range: f32,
    /// The gap beyond which it is negligible.
    pub reach: f32,
}

impl Repulsion {
    /// Each array is the least, the greatest and the starting value, for people.
    pub(super) fn declare(parameters: &mut Parameters, name: &str, strength: [f64; 3], range: [f64; 3]) -> Self {
        let range = range.map(|length| length * parameters.scale());
        let strength = parameters.single(Parameter::new(name, strength[0], strength[1], strength[2]));
        let range = parameters.single(Parameter::new(format!("{name}_range"), range[0], range[1], range[2]).log());
        Self { strength, range, reach: range * libm::logf(strength / NEGLIGIBLE).max(0.0) }
    }

    /// Its strength in the lanes of `mask`, with `gap` left between the two.
    #[inline(always)]
    pub(super) fn at<S: Simd>(self, gap: Floats<S>, mask: Mask<S>) -> Floats<S> {
        let zero = Floats::splat(gap.simd, 0.0);
        let depth = min(min(gap, zero + self.reach) * (-1.0 / self.range), zero + DEEPEST);
        (mask & gap.simd_lt(self.reach)).select(exp(depth) * self.strength, zero)
    }
}

impl Model for CollisionFreeSpeed {
    const NAME: &str = "collision-free-speed";
    const DESCRIPTION: &str = "Is turned by neighbours and walls, and keeps a time gap to the one ahead";
    const RADIUS: [f64; 3] = [0.1, 0.25, 0.2];
    const PREFERRED_SPEED: [f64; 3] = [0.8, 2.0, 1.2];

    fn new(parameters: &mut Parameters) -> Self {
        Self {
            time_gap: parameters.single(Parameter::new("time_gap", 0.1, 1.5, 1.0)),
            of_agents: Repulsion::declare(parameters, "repulsion", [1.0, 10.0, 8.0], [0.02, 0.4, 0.1]),
            of_walls: Repulsion::declare(parameters, "wall_repulsion", [0.5, 10.0, 5.0], [0.01, 0.2, 0.02]),
            sight: (SIGHT * parameters.scale()) as f32,
            wall_sight: (WALL_SIGHT * parameters.scale()) as f32,
            substep: parameters.declare(Parameter::fixed("substep", 0.01)),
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

impl CollisionFreeSpeed {
    #[inline(always)]
    fn walk<S: Simd>(&mut self, batch: &Batch<'_, S>, situation: &Situation<'_>, decision: &mut Decision<'_>) {
        let free_gap = max(length(batch.preferred) * self.time_gap, batch.all(self.of_agents.reach));
        let range = min(batch.radius + situation.snapshot.widest + free_gap, batch.all(self.sight));
        let wall_range = min(batch.radius + self.of_walls.reach, batch.all(self.wall_sight));
        batch.look(situation, range, wall_range, &mut self.near);

        let mut aim = unit(batch.preferred);
        for other in &self.near.others {
            let offset = batch.way_to(other.position);
            let distance = max(length(offset), batch.all(f32::EPSILON));
            let push = self.of_agents.at(distance - batch.radius - other.radius, batch.mask(other.seen_by));
            aim = aim - offset * (push / distance);
        }
        for &wall in &self.near.walls {
            let offset = batch.way_to_wall(wall);
            let distance = max(length(offset), batch.all(f32::EPSILON));
            aim = aim - offset * (self.of_walls.at(distance - batch.radius, distance.simd_le(wall_range)) / distance);
        }
        let heading = unit(aim).or(aim.dot(aim).simd_gt(0.0), batch.heading);
        batch.decide(decision, heading * speed(batch, &self.near, heading, self.time_gap), Some(heading));
    }
}

/// The speed at which the gap to the nearest neighbour in the way lasts `time_gap`, up to the preferred one.
#[inline(always)]
pub(super) fn speed<S: Simd>(
    batch: &Batch<'_, S>,
    near: &Surroundings,
    heading: Vectors<S>,
    time_gap: f32,
) -> Floats<S> {
    let mut gap = batch.all(f32::INFINITY);
    for other in &near.others {
        let (offset, contact) = (batch.way_to(other.position), batch.radius + other.radius);
        let is_in_the_way = heading.dot(offset).simd_ge(0.0) & cross(heading, offset).abs().simd_le(contact);
        gap = (is_in_the_way & batch.mask(other.seen_by)).select(min(length(offset) - contact, gap), gap);
    }
    min(max(gap / time_gap, batch.all(0.0)), length(batch.preferred))
}
