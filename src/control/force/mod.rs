//! The social force model of Helbing, Farkas and Vicsek (2000), with every force divided by the mass.
//!
//! The forces are too stiff for one step of 0.1 s. So each decision plays the time to the next one in substeps, and
//! the body is steered to the mean velocity of that time.

mod lanes;

use super::wish::Walker;
use crate::body::{Crowd, Locator, steer};
use crate::geometry::{Vec2, Vec3, Walls};
use crate::scenario::Scene;
use crate::simd::{LANES, vectorize};
use crate::spatial::Neighbor;
use lanes::{Gang, Recruit};

/// A repulsion is left out from this many of its ranges on, where it has fallen to a thousandth.
const CUTOFF: f32 = 7.0;
/// The most substeps in one decision.
const MAX_SUBSTEPS: f32 = 1_000.0;

/// An acceleration of `strength` at contact, which falls by a factor of e with each `range` of distance.
#[derive(Clone, Copy, Debug)]
struct Repulsion {
    strength: f32,
    range: f32,
}

/// One agent's parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forces {
    relaxation_time: f32,
    of_agents: Repulsion,
    of_walls: Repulsion,
    stiffness: f32,
    friction: f32,
    substep: f32,
}

impl Forces {
    pub(super) fn new(value: impl Fn(&str) -> f32) -> Self {
        Self {
            relaxation_time: value("relaxation_time"),
            of_agents: Repulsion { strength: value("repulsion"), range: value("repulsion_range") },
            of_walls: Repulsion { strength: value("wall_repulsion"), range: value("wall_repulsion_range") },
            stiffness: value("stiffness"),
            friction: value("friction"),
            substep: value("substep"),
        }
    }
}

/// A position, a radius and a velocity, laid out so that one vector holds them.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Particle([f32; 8]);

impl Particle {
    fn new(position: Vec3, velocity: Vec3, radius: f32) -> Self {
        Self([position.x, position.y, position.z, radius, velocity.x, velocity.y, velocity.z, 0.0])
    }

    fn position(&self) -> Vec3 {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    fn set_velocity(&mut self, velocity: Vec3) {
        self.0[4..7].copy_from_slice(&[velocity.x, velocity.y, velocity.z]);
    }

    fn advance(&mut self, dt: f32) {
        (0..4).for_each(|axis| self.0[axis] += self.0[axis + 4] * dt);
    }
}

/// A stretch of wall, a corner or a sphere.
#[derive(Clone, Copy)]
struct Solid {
    start: Vec3,
    direction: Vec3,
    length: f32,
    radius: f32,
    /// Walls are infinitely high.
    upright: bool,
}

/// The model in one episode.
pub(super) struct SocialForce<'a> {
    scene: &'a Scene,
    /// With the discs among them.
    walls: &'a Walls,
    /// For each agent.
    particles: Vec<Particle>,
    /// By how much each agent's velocity at the end of the last interval exceeded the mean that its body took.
    carried: Vec<Vec3>,
    /// The agents that the forces move.
    gangs: Vec<Gang>,
    solids: Vec<Solid>,
    locator: Locator,
    found: Vec<Neighbor>,
}

impl<'a> SocialForce<'a> {
    pub(super) fn new(scene: &'a Scene, walls: &'a Walls) -> Self {
        Self {
            scene,
            walls,
            particles: vec![Particle::default(); scene.agents()],
            carried: vec![Vec3::ZERO; scene.agents()],
            gangs: Vec::new(),
            solids: Vec::new(),
            locator: Locator::default(),
            found: Vec::new(),
        }
    }

    /// Sets the controls of every agent whose walker has forces. The others are taken to keep their velocity.
    pub(super) fn steer(&mut self, crowd: &mut Crowd, walkers: &[Option<Walker>]) {
        let interval = self.scene.dt * self.scene.spec.decide_every as f32;
        let substep = self.survey(crowd, walkers, interval);
        let substeps = (interval / substep - 1e-3).ceil().clamp(1.0, MAX_SUBSTEPS);
        for _ in 0..substeps as usize {
            self.advance(interval / substeps);
        }
        for (agent, velocity) in self.gangs.iter().flat_map(Gang::velocities) {
            let mean = (self.particles[agent].position() - crowd.position(agent)) / interval;
            self.carried[agent] = velocity - mean;
            let gain = walkers[agent].as_ref().map_or(0.0, |walker| walker.gait.steering);
            steer(crowd, agent, &self.scene.party(agent).actuators, mean, gain);
        }
    }

    /// Lists what can act on each driven agent within `interval`, and returns the shortest substep that any asks for.
    fn survey(&mut self, crowd: &Crowd, walkers: &[Option<Walker>], interval: f32) -> f32 {
        self.locator.rebuild(crowd, crowd.present());
        let (mut widest, mut fastest) = (0.0_f32, 0.0_f32);
        for agent in crowd.present() {
            let radius = walkers[agent].as_ref().map_or(crowd.radius(agent), |walker| walker.gait.radius);
            let velocity = crowd.velocity(agent) + self.carried[agent];
            self.particles[agent] = Particle::new(crowd.position(agent), velocity, radius);
            (widest, fastest) = (widest.max(radius), fastest.max(velocity.length()));
        }
        self.gangs.iter_mut().for_each(Gang::clear);
        let (mut substep, mut driven) = (interval, 0);
        for agent in crowd.select(0..crowd.len, |pack| pack.present & !pack.standing) {
            let Some(Walker { gait, forces: Some(forces), wish, haste, .. }) = &walkers[agent] else { continue };
            let (here, own) = (crowd.position(agent), gait.radius + gait.max_speed * interval);
            let reach = own + widest + fastest * interval + CUTOFF * forces.of_agents.range;
            self.locator.grid.nearest([here.x, here.y, here.z], gait.max_neighbors + 1, reach, &mut self.found);
            let flies = crowd.is(agent, |pack| pack.flying);
            self.list_solids(here, own + CUTOFF * forces.of_walls.range, flies);
            if driven == self.gangs.len() * LANES {
                self.gangs.push(Gang::default());
            }
            let others = self.found.iter().map(|found| self.locator.agents[found.index]);
            let recruit = Recruit { agent, forces, wish: *wish, top_speed: gait.max_speed.max(*haste), flies };
            self.gangs[driven / LANES].add(recruit, others.filter(|&other| other != agent), &self.solids);
            (substep, driven) = (substep.min(forces.substep), driven + 1);
        }
        self.gangs.truncate(driven.div_ceil(LANES));
        substep
    }

    /// Lists the solids within `reach`. A wall acts through its face or through a corner, never through both.
    fn list_solids(&mut self, here: Vec3, reach: f32, flying: bool) {
        self.solids.clear();
        let walls = if flying { &self.scene.world.walls } else { self.walls };
        let (flat, margin) = (here.xy(), Vec2::new(reach, reach));
        walls.tree().for_each_in_box(flat - margin, flat + margin, |index, _| {
            let edge = &walls.edges()[index];
            let offset = flat - edge.a;
            let along = offset.dot(edge.direction);
            let faces = (0.0..edge.length).contains(&along) && edge.direction.cross(offset) < 0.0;
            let at_corner = edge.convex && along < 0.0 && offset.dot(walls.edges()[edge.previous].direction) >= 0.0;
            if faces || at_corner {
                let (start, direction) = (edge.a.with_z(0.0), edge.direction.with_z(0.0));
                self.solids.push(Solid { start, direction, length: edge.length, radius: 0.0, upright: true });
            }
        });
        for ball in self.scene.world.balls.iter().filter(|_| flying) {
            if (ball.center - here).length() < reach + ball.radius {
                let (start, radius) = (ball.center, ball.radius);
                self.solids.push(Solid { start, direction: Vec3::ZERO, length: 0.0, radius, upright: false });
            }
        }
    }

    fn advance(&mut self, dt: f32) {
        vectorize!(simd => {
            for gang in &mut self.gangs {
                gang.accelerate(simd, &self.particles, dt);
            }
        });
        for (agent, velocity) in self.gangs.iter().flat_map(Gang::velocities) {
            self.particles[agent].set_velocity(velocity);
        }
        self.locator.agents.iter().for_each(|&agent| self.particles[agent].advance(dt));
    }
}
