//! `calibrated`: our own model of people, fitted to real experiments.
//!
//! An agent follows those ahead of it at a gap that grows with its speed, and steps aside from those whom it would
//! meet. Its body is soft, so that no arch holds in a door. `docs/calibrated.md` has the equations.

mod parameters;
mod person;
mod view;
mod walls;

use super::batch::{Batch, Surroundings, Vectors, for_each_batch, length, unit};
use super::{Decision, Model, Parameters, Situation};
use crate::genome::Parameter;
use crate::geometry::Vec2;
use crate::simd::*;
use parameters::Habits;
use person::{Person, Step};
use view::View;
use walls::Flanks;

/// How far people heed each other, in metres. What they see fades over the last one.
const SIGHT: f32 = 3.0;
/// The speed at which two bodies part, per metre of their overlap.
const STIFFNESS: f32 = 3.0;
/// An agent that swerves may walk this many times as fast as it prefers.
const HASTE: f32 = 1.15;
/// An agent that prefers less than this speed is coming to a stand, and neither steers nor sways in full.
const STANDING_SPEED: f32 = 0.5;

/// The model of one team.
pub(super) struct Calibrated {
    habits: Habits,
    /// The size of a person over that of these bodies.
    shrink: f32,
    substep: f64,
    /// That of the first agent's own stream.
    seed: Option<u64>,
    /// By the agent's number, for those who have taken a step.
    people: Vec<Option<Person>>,
    /// By the agent's number, for those who are in the world.
    fellows: Vec<Fellow>,
    /// Each agent's [`Fellow::jostle`] at the next step.
    jostles: Vec<Vec2>,
    near: Surroundings,
}

/// What the others know of an agent, beyond what every model does.
#[derive(Clone, Copy, Default)]
struct Fellow {
    /// The unit vector along its route, or zero if it wants to stay.
    route: Vec2,
    /// The part of its velocity that is sway and contact. Nobody follows that, and it has no inertia.
    jostle: Vec2,
    /// The radius of its body, at the scale of a person.
    body: f32,
}

impl Model for Calibrated {
    const NAME: &str = "calibrated";
    const DESCRIPTION: &str = "People as they walk in real corridors and doors; it needs no tuning";
    const RADIUS: [f64; 3] = parameters::RADIUS;
    const PREFERRED_SPEED: [f64; 3] = parameters::PREFERRED_SPEED;
    const SPEED_SD: [f64; 3] = parameters::SPEED_SD;
    // That noise would move those who stand, too. The model has its own.
    const NOISE: [f64; 3] = [0.0; 3];

    fn new(parameters: &mut Parameters) -> Self {
        Self {
            habits: Habits::declare(parameters),
            shrink: (1.0 / parameters.scale()) as f32,
            substep: parameters.declare(Parameter::fixed("substep", 0.1)),
            seed: None,
            people: Vec::new(),
            fellows: Vec::new(),
            jostles: Vec::new(),
            near: Surroundings::default(),
        }
    }

    fn substep(&self) -> f64 {
        self.substep
    }

    fn step(&mut self, situation: &Situation<'_>, decision: &mut Decision<'_>) {
        let (snapshot, step) = (situation.snapshot, Step::new(&self.habits, situation.dt as f32));
        let (count, seed) = (snapshot.radii.len(), *self.seed.get_or_insert_with(|| decision.rng.bits()));
        self.people.resize(count, None);
        self.fellows.resize(count, Fellow::default());
        self.jostles.resize(count, Vec2::ZERO);
        for &agent in &snapshot.listed {
            self.fellows[agent] = Fellow {
                route: Vec2::from(snapshot.preferred[agent]).unit_or_zero(),
                jostle: std::mem::take(&mut self.jostles[agent]),
                body: snapshot.bodies[agent] * self.shrink,
            };
        }
        for &agent in situation.agents {
            let born = || Person::new(&self.habits, seed.wrapping_add(agent as u64));
            self.people[agent].get_or_insert_with(born).wander(step);
        }
        for_each_batch!(batch in situation => self.walk(batch, situation, decision, step));
    }
}

impl Calibrated {
    #[inline(always)]
    fn walk<S: Simd>(&mut self, batch: &Batch<'_, S>, situation: &Situation, decision: &mut Decision, step: Step) {
        let Self { ref habits, shrink, ref fellows, ref mut people, ref mut jostles, ref mut near, .. } = *self;
        let (zero, one) = (batch.all(0.0), batch.all(1.0));
        let body = batch.each(|agent| fellows[agent].body);
        let wall_range = walls::range(habits, body) * (1.0 / shrink);
        batch.look(situation, batch.all(SIGHT / shrink), wall_range, near);

        let free_speed = length(batch.preferred) * shrink;
        let ahead = unit(batch.preferred).or(free_speed.simd_gt(0.0), batch.heading);
        let view = View { batch, habits, ahead, shrink, body };
        let (x, y) = (batch.each(|at| fellows[at].jostle.x), batch.each(|at| fellows[at].jostle.y));
        let velocity = view.own(batch.velocity - Vectors { x, y, z: zero });
        let (speed, walking) = (length(velocity), min(free_speed * (1.0 / STANDING_SPEED), one));
        let felt = view.feel(&near.others, fellows, (max(velocity.x, zero) + free_speed) * 0.5);
        let flanks = Flanks::find(&view, &near.walls, wall_range);

        let mut own = [Block::default(); 5];
        for (lane, &agent) in batch.agents.iter().enumerate() {
            let Some(person) = &mut people[agent] else { continue };
            let (crowding, sway) = (person.remember(felt.crowding[lane], step), person.sway(habits, speed[lane], step));
            let values = [crowding, sway, person.wall_repulsion, person.drift[0], person.drift[1]];
            own.iter_mut().zip(values).for_each(|(block, value)| block.0[lane] = value);
        }
        let (crowding, sway, shyness) = (own[0].load(batch.simd), own[1].load(batch.simd), own[2].load(batch.simd));
        let (drift_along, drift_across) = (own[3].load(batch.simd), own[4].load(batch.simd));

        // The inverse speeds add up in their fourth powers, so the slowest counts most, and each leader a little.
        let reluctance = one + crowding * habits.crowding + felt.oncoming * habits.caution;
        let slowness = min(reluctance / max(free_speed, batch.all(1e-3)), batch.all(1e6));
        let hindrance = felt.hindrance + (slowness * slowness) * (slowness * slowness);
        let along = min(max(one / hindrance.sqrt().sqrt(), batch.all(habits.creep)), free_speed);
        let across = felt.way_past / hindrance * along * habits.sidestep
            + felt.repulsion * speed * habits.repulsion
            + felt.swerve
            + flanks.repulsion(&view) * shyness
            + flanks.alignment(&view) * speed * habits.lane_keeping
            + drift_across * (speed + 1.0) * habits.wander;
        let along = along * max(drift_along * habits.unsteadiness + 1.0, zero);
        let wanted = Vectors { x: along, y: across * walking, z: zero };
        let wanted = wanted * min(free_speed * HASTE / max(length(wanted), batch.all(1e-6)), one);

        let velocity = velocity + (wanted - velocity) * batch.all(step.relaxing);
        let velocity = flanks.keep_out(&view, view.keep_out(&near.others, fellows, velocity));
        let sway = Vectors { x: zero, y: sway * walking, z: zero };
        let whole = flanks.keep_out(&view, velocity + felt.overlap * batch.all(STIFFNESS) + sway);
        let jostle = view.in_world(whole - velocity);
        for (lane, &agent) in batch.agents.iter().enumerate() {
            jostles[agent] = Vec2::new(jostle.x[lane], jostle.y[lane]);
        }
        batch.decide(decision, view.in_world(whole), None);
    }
}
