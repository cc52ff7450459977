//! The anticipation velocity model of Xu, Chraibi and Seyfried (2021), as in JuPedSim 1.4.2.
//!
//! An agent steps aside from where its neighbours are about to be, and turns within a reaction time. Its speed is that
//! of the collision-free speed model.

use super::batch::{Batch, Surroundings, Vectors, cross, for_each_batch, left, length, unit};
use super::collision_free_speed::{CollisionFreeSpeed, Repulsion, SIGHT, speed};
use super::{Decision, Model, Parameters, Situation};
use crate::genome::Parameter;
use crate::random::Rng;
use crate::simd::*;

/// A neighbour who will be less than this many metres to either side is passed by the toss of a coin.
const DEAD_AHEAD: f32 = 0.001;

/// The model of one team.
pub(super) struct AnticipationVelocity {
    /// The place of `anticipation_time` among the parameters, since each neighbour is judged by its own.
    anticipation_place: usize,
    anticipation_time: f32,
    reaction_time: f32,
    time_gap: f32,
    repulsion: Repulsion,
    wall_buffer: f32,
    wall_push: f32,
    sight: f32,
    substep: f64,
    near: Surroundings,
}

impl Model for AnticipationVelocity {
    const NAME: &str = "anticipation-velocity";
    const DESCRIPTION: &str = "Steps aside from where neighbours will be, and keeps a time gap to the one ahead";
    const RADIUS: [f64; 3] = CollisionFreeSpeed::RADIUS;
    const PREFERRED_SPEED: [f64; 3] = CollisionFreeSpeed::PREFERRED_SPEED;

    fn new(parameters: &mut Parameters) -> Self {
        let scale = parameters.scale();
        Self {
            anticipation_place: parameters.declared.len(),
            anticipation_time: parameters.single(Parameter::new("anticipation_time", 0.0, 2.0, 1.0)),
            reaction_time: parameters.single(Parameter::new("reaction_time", 0.1, 1.0, 0.3)),
            time_gap: parameters.single(Parameter::new("time_gap", 0.1, 1.5, 1.06)),
            repulsion: Repulsion::declare(parameters, "repulsion", [1.0, 12.0, 8.0], [0.02, 0.5, 0.1]),
            wall_buffer: parameters.single(Parameter::new("wall_buffer", 0.0, 0.3 * scale, 0.1 * scale)),
            wall_push: parameters.single(Parameter::fixed("wall_push", 0.3)),
            sight: (SIGHT * scale) as f32,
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

impl AnticipationVelocity {
    #[inline(always)]
    fn walk<S: Simd>(&mut self, batch: &Batch<'_, S>, situation: &Situation<'_>, decision: &mut Decision<'_>) {
        let buffer = batch.radius + self.wall_buffer;
        batch.look(situation, batch.all(self.sight), buffer * 2.0, &mut self.near);
        let route = unit(batch.preferred);
        let aim = unit(route - left(route) * self.push(batch, situation, route, decision.rng));
        // In a step that is longer than the reaction, the turn would overshoot.
        let share = batch.all((situation.dt as f32 / self.reaction_time).min(1.0));
        let turned = unit(batch.heading + (aim - batch.heading) * share);
        let heading = self.along_wall(batch, aim.or(route.dot(batch.heading).simd_lt(0.0), turned), buffer);
        batch.decide(decision, heading * speed(batch, &self.near, heading, self.time_gap), Some(heading));
    }

    /// How hard the neighbours ahead push each agent to the right of its route.
    #[inline(always)]
    fn push<S: Simd>(
        &self,
        batch: &Batch<'_, S>,
        situation: &Situation<'_>,
        route: Vectors<S>,
        rng: &mut Rng,
    ) -> Floats<S> {
        let mut total = batch.all(0.0);
        for other in &self.near.others {
            let (offset, velocity) = (batch.way_to(other.position), batch.all_along(other.velocity));
            let is_ahead = route.dot(offset).simd_ge(0.0) | batch.heading.dot(offset).simd_ge(0.0);
            let distance = max(length(offset), batch.all(f32::EPSILON));
            let closing = (batch.velocity - velocity).dot(offset) / distance;
            let gap = max(distance - batch.radius - other.radius - closing * self.anticipation_time, batch.all(0.0));
            let pushes = batch.mask(other.seen_by) & is_ahead & gap.simd_lt(self.repulsion.reach);
            let strength = self.repulsion.at(gap, pushes) * (route.dot(batch.all_along(other.heading)) * -0.5 + 1.5);

            let time = situation.parameter(other.agent, self.anticipation_place);
            let side =
                cross(route, batch.way_to(other.position + other.velocity * time.unwrap_or(self.anticipation_time)));
            let mut is_left = side.simd_gt(0.0);
            let undecided = (pushes & side.abs().simd_lt(DEAD_AHEAD)).to_bitmask();
            if undecided != 0 {
                is_left = batch.mask((is_left.to_bitmask() & !undecided) | (rng.bits() & undecided));
            }
            total += is_left.select(strength, -strength);
        }
        total
    }

    /// Turns a heading along the nearest wall, by degrees from twice the `buffer` on, and away from it within that.
    #[inline(always)]
    fn along_wall<S: Simd>(&self, batch: &Batch<'_, S>, heading: Vectors<S>, buffer: Floats<S>) -> Vectors<S> {
        let (mut least, mut way, mut span) = (batch.all(f32::INFINITY), heading, heading);
        for &wall in &self.near.walls {
            let offset = batch.way_to_wall(wall);
            let is_nearer = offset.dot(offset).simd_lt(least);
            least = is_nearer.select(offset.dot(offset), least);
            (way, span) = (offset.or(is_nearer, way), batch.all_along(wall.b - wall.a).or(is_nearer, span));
        }
        let (distance, towards, tangent) = (least.sqrt(), unit(way), unit(span));
        let along = tangent * heading.dot(tangent);
        let pushed = unit(along - towards * batch.all(self.wall_push));
        let eased = unit(along + (heading - along) * ((distance - buffer) / buffer));
        let approaches = distance.simd_lt(buffer * 2.0) & heading.dot(towards).simd_gt(0.0);
        pushed.or(distance.simd_lt(buffer), eased.or(approaches, heading))
    }
}
