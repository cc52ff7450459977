//! ORCA as a controller: from wishes to safe velocities, and from those to any body's controls.

use super::avoid::{Avoider, Avoider3, Mover, Sphere};
use super::wish::Walker;
use crate::body::{Crowd, steer};
use crate::geometry::{Vec2, Vec3, Walls};
use crate::scenario::Scene;

/// The solvers of one episode, for the plane and for space, with their buffers.
pub(super) struct Orca<'a> {
    scene: &'a Scene,
    walls: &'a Walls,
    spheres: Vec<Sphere>,
    agents: Vec<usize>,
    plane: (Avoider, Vec<Mover>, Vec<Vec2>),
    space: (Avoider3, Vec<Mover<Vec3>>, Vec<Vec3>),
}

impl<'a> Orca<'a> {
    pub(super) fn new(scene: &'a Scene, walls: &'a Walls) -> Self {
        let spheres =
            scene.world.balls.iter().map(|ball| Sphere { center: ball.center, radius: ball.radius }).collect();
        Self { scene, walls, spheres, agents: Vec::new(), plane: Default::default(), space: Default::default() }
    }

    /// Sets the controls of every agent whose walker has no forces. It avoids the others, who need not return the favour.
    pub(super) fn steer(&mut self, crowd: &mut Crowd, walkers: &[Option<Walker>]) {
        let scene = self.scene;
        let interval = scene.dt * scene.spec.decide_every as f32;
        let steered = |crowd: &Crowd, agent: usize, flying: bool| {
            walkers[agent]
                .as_ref()
                .filter(|walker| walker.forces.is_none() && crowd.is(agent, |pack| pack.flying) == flying)
                .filter(|_| !crowd.is(agent, |pack| pack.standing))
        };
        for flying in [false, true].into_iter().filter(|&flying| !flying || scene.world.three_d) {
            if !crowd.present().any(|agent| steered(crowd, agent, flying).is_some()) {
                continue;
            }
            self.agents.clear();
            let matters = |&agent: &usize| flying || crowd.position(agent).z.abs() < 2.0 * crowd.radius(agent);
            self.agents.extend(crowd.present().filter(matters));
            let agents = self.agents.iter().map(|&agent| (agent, steered(crowd, agent, flying)));
            if flying {
                let (solver, movers, velocities) = &mut self.space;
                movers.clear();
                movers.extend(agents.map(|(agent, walker)| mover(crowd, agent, walker, |vector| vector)));
                solver.solve(movers, &self.spheres, interval, velocities);
            } else {
                let (solver, movers, velocities) = &mut self.plane;
                movers.clear();
                movers.extend(agents.map(|(agent, walker)| mover(crowd, agent, walker, Vec3::xy)));
                solver.solve(movers, self.walls, interval, velocities);
            }
            for (index, &agent) in self.agents.iter().enumerate() {
                if let Some(walker) = steered(crowd, agent, flying) {
                    let wanted = if flying { self.space.2[index] } else { self.plane.2[index].with_z(0.0) };
                    steer(crowd, agent, &scene.party(agent).actuators, wanted, walker.gait.steering);
                }
            }
        }
    }
}

fn mover<V: Default>(crowd: &Crowd, agent: usize, walker: Option<&Walker>, project: impl Fn(Vec3) -> V) -> Mover<V> {
    let (position, velocity) = (project(crowd.position(agent)), project(crowd.velocity(agent)));
    let Some(Walker { gait, wish, haste, .. }) = walker else {
        return Mover { position, velocity, radius: crowd.radius(agent), ..Mover::default() };
    };
    Mover {
        position,
        velocity,
        wish: project(*wish),
        radius: gait.radius,
        max_speed: gait.max_speed.max(*haste),
        neighbor_distance: gait.neighbor_distance,
        max_neighbors: gait.max_neighbors,
        time_horizon: gait.time_horizon,
        time_horizon_obstacle: gait.time_horizon_obstacle,
        steered: true,
    }
}
