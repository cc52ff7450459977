//! Running a [`Model`]: the time to the next decision is played on a copy of the crowd, in substeps.

use std::ops::Range;

use ndarray::aview_mut2;

use super::situation::{Situation, Snapshot};
use super::solver::{Solver, substeps};
use super::{Decision, Model};
use crate::body::{Body, Crowd, Intent, Locomotion, Parameters, WalkingRanges, steer};
use crate::error::{Error, Result};
use crate::geometry::point::{length, way};
use crate::geometry::{Point, Vec2, Walls};
use crate::random::{Rng, derive_seed};
use crate::scenario::Scene;

/// The model of one team.
struct Instance<M> {
    model: M,
    agents: Range<usize>,
    /// Those of `agents` that it moves at this decision.
    moved: Vec<usize>,
    /// The same, in the order of the grid at this substep.
    by_place: Vec<usize>,
    rng: Rng,
}

/// What the model left an agent with at the last decision, beyond the mean velocity that its body took.
#[derive(Clone, Copy)]
struct Carried {
    velocity: Point,
    heading: Point,
}

/// All teams of one model in one episode.
pub(super) struct Substepper<M> {
    instances: Vec<Instance<M>>,
    snapshot: Snapshot,
    /// How the doors stood at the last decision.
    layout: usize,
    /// For each agent.
    carried: Vec<Option<Carried>>,
    /// For each agent, the instance that moves it at this decision.
    movers: Vec<Option<usize>>,
    /// For each agent, the room for a team's [`Decision`].
    velocities: Vec<Point>,
    headings: Vec<Option<Point>>,
    /// The agents who have decided in this substep, with their velocity and heading.
    decided: Vec<(usize, Point, Point)>,
}

impl<M: Model> Solver for Substepper<M> {
    fn add_team(&mut self, team: Range<usize>, parameters: &mut Parameters, seed: u64) -> Locomotion {
        let ranges = WalkingRanges {
            radius: M::RADIUS,
            preferred_speed: M::PREFERRED_SPEED,
            speed_sd: M::SPEED_SD,
            noise: M::NOISE,
        };
        let locomotion = Locomotion::declare(parameters, &ranges).with_noise_and_steering(parameters, &ranges);
        let rng = Rng::new(derive_seed(seed, &["model"], team.start as u64));
        self.snapshot.parameters.resize(team.end, None);
        self.snapshot.parameters[team.clone()].fill(Some(parameters.values[..].into()));
        let (moved, by_place) = (Vec::new(), Vec::new());
        self.instances.push(Instance { model: M::new(parameters), agents: team, moved, by_place, rng });
        locomotion
    }

    fn steer(&mut self, scene: &Scene, walls: &Walls, crowd: &mut Crowd, intents: &[Intent]) -> Result<()> {
        self.copy(crowd, intents);
        if std::mem::replace(&mut self.layout, crowd.layout) != crowd.layout {
            self.snapshot.is_thin.clear();
        }
        self.snapshot.survey(walls);
        self.snapshot.looped = scene.looped;
        self.movers.clear();
        self.movers.resize(crowd.len, None);
        let mut longest = f64::INFINITY;
        for (index, Instance { model, agents, moved, .. }) in self.instances.iter_mut().enumerate() {
            moved.clear();
            moved.extend(crowd.select(agents.clone(), |pack| pack.present & !(pack.standing | pack.remote)));
            moved.iter().for_each(|&agent| self.movers[agent] = Some(index));
            longest = match model.substep() {
                own if own > 0.0 => longest.min(own),
                own => return Err(fault::<M>(format!("asks for a substep of {own} seconds"))),
            };
        }
        let interval = scene.spec.decide_every as f64 / scene.spec.rate;
        let count = substeps(interval as f32, longest as f32);
        for _ in 0..count {
            self.advance(scene, walls, interval / count as f64)?;
        }
        for &(agent, velocity, heading) in &self.decided {
            let actuators = &scene.group(agent).actuators;
            let mean =
                way(crowd.position(agent).xy().into(), self.snapshot.positions[agent]).map(|part| part / interval);
            // A vehicle cannot turn at once, so its models see what it has really done.
            self.carried[agent] =
                (actuators.body == Body::Pedestrian).then(|| Carried { velocity: way(mean, velocity), heading });
            steer(crowd, agent, actuators, Vec2::from(mean).with_z(0.0), intents[agent].steering);
        }
        Ok(())
    }
}

impl<M: Model> Substepper<M> {
    pub(super) fn new() -> Self {
        Self {
            instances: Vec::new(),
            snapshot: Snapshot::default(),
            layout: 0,
            carried: Vec::new(),
            movers: Vec::new(),
            velocities: Vec::new(),
            headings: Vec::new(),
            decided: Vec::new(),
        }
    }

    fn copy(&mut self, crowd: &Crowd, intents: &[Intent]) {
        let Snapshot { positions, velocities, headings, preferred, radii, bodies, listed, .. } = &mut self.snapshot;
        bodies.extend((bodies.len()..crowd.len).map(|agent| crowd.radius(agent)));
        for column in [&mut *positions, &mut *velocities, &mut *headings, &mut *preferred, &mut self.velocities] {
            column.resize(crowd.len, [0.0; 2]);
        }
        radii.resize(crowd.len, 0.0);
        self.headings.resize(crowd.len, None);
        self.carried.resize(crowd.len, None);
        listed.clear();
        listed.extend(crowd.present().filter(|&agent| crowd.position(agent).z.abs() < 2.0 * crowd.radius(agent)));
        for agent in crowd.present() {
            positions[agent] = crowd.position(agent).xy().into();
            velocities[agent] = crowd.velocity(agent).xy().into();
            headings[agent] = crowd.forward(agent).xy().unit_or_zero().into();
            (preferred[agent], radii[agent]) = (intents[agent].preferred.xy().into(), intents[agent].radius.into());
            if let Some(carried) = self.carried[agent].take() {
                velocities[agent] = [0, 1].map(|axis| velocities[agent][axis] + carried.velocity[axis]);
                headings[agent] = carried.heading;
            }
        }
    }

    /// Every team decides from the same state, and then everyone moves.
    fn advance(&mut self, scene: &Scene, walls: &Walls, dt: f64) -> Result<()> {
        self.snapshot.locate();
        self.decided.clear();
        self.instances.iter_mut().for_each(|team| team.by_place.clear());
        for agent in self.snapshot.by_place() {
            if let Some(team) = self.movers[agent] {
                self.instances[team].by_place.push(agent);
            }
        }
        let busy = self.instances.iter_mut().filter(|team| !team.moved.is_empty());
        for Instance { model, moved, by_place, rng, .. } in busy {
            for &agent in &*moved {
                (self.velocities[agent], self.headings[agent]) = ([f64::NAN; 2], None);
            }
            let situation = Situation { snapshot: &self.snapshot, walls, agents: moved, by_place, dt };
            let velocities = aview_mut2(&mut self.velocities);
            model.step(&situation, &mut Decision { velocities, headings: &mut self.headings, rng });
            for &agent in &*moved {
                let velocity = self.velocities[agent];
                let facing = self.headings[agent].unwrap_or(velocity);
                let (speed, size) = (length(velocity), length(facing));
                if !(speed + size).is_finite() {
                    let what = if speed.is_finite() { "heading" } else { "velocity" };
                    return Err(fault::<M>(format!("gave agent {agent} no finite {what}")));
                }
                let share = (f64::from(scene.group(agent).actuators.max_speed) / speed).min(1.0);
                let heading = if size > 0.0 { facing.map(|part| part / size) } else { self.snapshot.headings[agent] };
                self.decided.push((agent, velocity.map(|part| part * share), heading));
            }
        }
        let Snapshot { positions, velocities, headings, listed, .. } = &mut self.snapshot;
        for &(agent, velocity, heading) in &self.decided {
            (velocities[agent], headings[agent]) = (velocity, heading);
        }
        for &agent in &*listed {
            positions[agent] = [0, 1].map(|axis| positions[agent][axis] + velocities[agent][axis] * dt);
        }
        Ok(())
    }
}

fn fault<M: Model>(what: String) -> Error {
    Error::failed(format!("the model `{}` {what}", M::NAME)).remedy("mend the model, or narrow its parameters' ranges")
}
