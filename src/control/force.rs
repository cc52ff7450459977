//! The social force model of Helbing, Farkas and Vicsek (2000), with every force divided by the mass.
//!
//! The forces are too stiff for one step of 0.1 s. So each decision plays the time to the next one in substeps, and
//! the body is steered to the mean velocity of that time.

use super::wish::Walker;
use crate::body::{Crowd, Locator, steer};
use crate::geometry::{Vec2, Vec3, Walls};
use crate::scenario::Scene;
use crate::spatial::Neighbor;

/// A repulsion is left out from this many of its ranges on, where it has fallen to a thousandth.
const CUTOFF: f32 = 7.0;
/// It stops growing at an overlap of this many ranges, which keeps it finite for agents that enter on top of others.
const DEEPEST: f32 = 8.0;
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

#[derive(Clone, Copy, Default)]
struct Particle {
    position: Vec3,
    velocity: Vec3,
    radius: f32,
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

/// An agent that the forces move, with where its entries in the lists of neighbours and solids end.
struct Driven {
    agent: usize,
    neighbors_end: usize,
    solids_end: usize,
    velocity: Vec3,
}

/// The sum of the forces on one agent.
struct Load {
    acceleration: Vec3,
    /// How fast the acceleration falls with the agent's own velocity, and with its own advance.
    damping: f32,
    stiffness: f32,
}

impl Load {
    /// Adds what lies at `-away`, touches at a distance of `contact`, and moves at `slip` relative to the agent.
    #[inline(always)]
    fn add(&mut self, forces: &Forces, repulsion: Repulsion, away: Vec3, contact: f32, slip: Vec3) {
        let (square, reach) = (away.length_squared(), contact + CUTOFF * repulsion.range);
        if square >= reach * reach || square < 1e-12 {
            return;
        }
        let distance = square.sqrt();
        let (normal, overlap) = (away * (1.0 / distance), contact - distance);
        let push = repulsion.strength * libm::expf((overlap / repulsion.range).min(DEEPEST));
        self.acceleration += normal * push;
        self.stiffness += push / repulsion.range;
        if overlap > 0.0 {
            let sliding = slip - normal * slip.dot(normal);
            self.acceleration += (normal * forces.stiffness + sliding * forces.friction) * overlap;
            self.stiffness += forces.stiffness;
            self.damping += forces.friction * overlap;
        }
    }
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
    driven: Vec<Driven>,
    neighbors: Vec<usize>,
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
            driven: Vec::new(),
            neighbors: Vec::new(),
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
            self.advance(walkers, interval / substeps);
        }
        for &Driven { agent, velocity, .. } in &self.driven {
            let mean = (self.particles[agent].position - crowd.position(agent)) / interval;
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
            self.particles[agent] = Particle { position: crowd.position(agent), velocity, radius };
            (widest, fastest) = (widest.max(radius), fastest.max(velocity.length()));
        }
        self.driven.clear();
        self.neighbors.clear();
        self.solids.clear();
        let mut substep = interval;
        for agent in crowd.select(0..crowd.len, |pack| pack.present & !pack.standing) {
            let Some(Walker { gait, forces: Some(forces), .. }) = &walkers[agent] else { continue };
            let (here, own) = (crowd.position(agent), gait.radius + gait.max_speed * interval);
            let reach = own + widest + fastest * interval + CUTOFF * forces.of_agents.range;
            self.locator.grid.nearest([here.x, here.y, here.z], gait.max_neighbors + 1, reach, &mut self.found);
            let others = self.found.iter().map(|found| self.locator.agents[found.index]);
            self.neighbors.extend(others.filter(|&other| other != agent));
            self.add_solids(here, own + CUTOFF * forces.of_walls.range, crowd.is(agent, |pack| pack.flying));
            let (neighbors_end, solids_end) = (self.neighbors.len(), self.solids.len());
            self.driven.push(Driven { agent, neighbors_end, solids_end, velocity: Vec3::ZERO });
            substep = substep.min(forces.substep);
        }
        substep
    }

    /// Lists the solids within `reach`. A wall acts through its face or through a corner, never through both.
    fn add_solids(&mut self, here: Vec3, reach: f32, flying: bool) {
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

    /// One substep. Dividing by the load's own damping and stiffness keeps it stable however hard a crowd presses.
    fn advance(&mut self, walkers: &[Option<Walker>], dt: f32) {
        let (mut neighbors_start, mut solids_start) = (0, 0);
        for driven in &mut self.driven {
            let Some(Walker { gait, forces: Some(forces), wish, haste, .. }) = &walkers[driven.agent] else { continue };
            let Particle { position, velocity, radius } = self.particles[driven.agent];
            let damping = 1.0 / forces.relaxation_time.max(1e-3);
            let mut load = Load { acceleration: (*wish - velocity) * damping, damping, stiffness: 0.0 };
            for other in self.neighbors[neighbors_start..driven.neighbors_end].iter().map(|&at| &self.particles[at]) {
                let (away, slip) = (position - other.position, other.velocity - velocity);
                load.add(forces, forces.of_agents, away, radius + other.radius, slip);
            }
            for solid in &self.solids[solids_start..driven.solids_end] {
                let offset = if solid.upright { position.xy().with_z(0.0) } else { position } - solid.start;
                let away = offset - solid.direction * offset.dot(solid.direction).clamp(0.0, solid.length);
                load.add(forces, forces.of_walls, away, radius + solid.radius, -velocity);
            }
            (neighbors_start, solids_start) = (driven.neighbors_end, driven.solids_end);
            let mut next = velocity + load.acceleration * (dt / (1.0 + dt * (load.damping + dt * load.stiffness)));
            if !self.scene.party(driven.agent).spec.body.flies() {
                next.z = 0.0;
            }
            let (speed, limit) = (next.length(), gait.max_speed.max(*haste));
            driven.velocity = if speed > limit { next * (limit / speed) } else { next };
        }
        for driven in &self.driven {
            self.particles[driven.agent].velocity = driven.velocity;
        }
        for &agent in &self.locator.agents {
            let particle = &mut self.particles[agent];
            particle.position += particle.velocity * dt;
        }
    }
}
