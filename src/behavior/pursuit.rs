//! Hunting enemies, and fleeing from them.

use super::Circumstances;
use crate::body::{Crowd, Locator, Parameters};
use crate::genome::Parameter;
use crate::geometry::Vec3;
use crate::scenario::Scene;
use crate::spatial::Neighbor;

/// A hunter picks its prey among this many nearest enemies: the first that no wall hides.
const PREY_CHOICES: usize = 4;
/// A hunter within its standoff creeps at this share of its speed, which keeps it turned to its prey.
const CREEP: f32 = 0.05;

/// The parameters of a team, or of one of its agents.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pursuit {
    /// The share of the team that hunts.
    pursuers: f32,
    /// Set if it pursues enemies: how near it goes, and how many it leaves alive.
    hunt: Option<(f32, usize)>,
    flee_distance: f32,
}

impl Pursuit {
    pub(super) fn declare(parameters: &mut Parameters, circumstances: Circumstances) -> Self {
        let mut pursuit = Self::default();
        if let Some((range, enemies)) = circumstances.hunt {
            pursuit.pursuers = parameters.single(Parameter::new("pursuers", 0.0, 1.0, 1.0));
            let standoff = parameters.single(Parameter::new("standoff", 0.0, range, range / 2.0));
            let spare = parameters.single(Parameter::new("spare", 0.0, enemies as f64, 0.0).integer());
            pursuit.hunt = Some((standoff, spare.round() as usize));
        }
        if let Some(range) = circumstances.threat {
            pursuit.flee_distance = parameters.single(Parameter::new("flee_distance", 0.0, 2.0 * range, 0.0));
        }
        pursuit
    }

    /// That of the agent with this `rank` in a team of `size`, whose first agents are the hunters.
    pub(super) fn of_member(self, rank: usize, size: usize) -> Self {
        Self { hunt: self.hunt.filter(|_| rank as f32 + 0.5 < self.pursuers * size as f32), ..self }
    }

    pub(super) fn heeds_enemies(&self) -> bool {
        self.hunt.is_some() || self.flee_distance > 0.0
    }
}

/// The enemies of one side that are in the world.
#[derive(Default)]
pub(super) struct Enemies {
    /// Whose enemies these are, at this decision.
    side: Option<usize>,
    /// With those that have escaped.
    alive: usize,
    locator: Locator,
    nearest: Vec<Neighbor>,
}

impl Enemies {
    /// Begins a decision, for which everyone has moved.
    pub(super) fn forget(&mut self) {
        self.side = None;
    }

    /// Finds the nearest enemies of `agent`.
    pub(super) fn find(&mut self, scene: &Scene, crowd: &Crowd, agent: usize) {
        let side = scene.group(agent).side;
        if self.side.replace(side) != Some(side) {
            let is_enemy = |other: &usize| scene.group(*other).side != side;
            self.alive = crowd.select(0..crowd.len, |pack| pack.present | pack.finished).filter(is_enemy).count();
            self.locator.rebuild(crowd, crowd.present().filter(is_enemy));
        }
        self.locator.nearest(crowd.position(agent), PREY_CHOICES, &mut self.nearest);
    }

    /// The preferred velocity of an agent that hunts or flees at `speed`, and would otherwise prefer `errand`.
    pub(super) fn react(
        &self,
        scene: &Scene,
        crowd: &Crowd,
        agent: usize,
        pursuit: Pursuit,
        speed: f32,
        errand: Vec3,
    ) -> Vec3 {
        let here = crowd.position(agent);
        let level = |way: Vec3| if scene.group(agent).spec.body.flies() { way } else { way.xy().with_z(0.0) };
        let mut ways = self.nearest.iter().map(|enemy| level(crowd.position(enemy.index) - here));
        let Some(nearest) = ways.clone().next() else { return errand };
        let away = -nearest.unit_or_zero() * speed;
        match pursuit.hunt {
            // A weapon fires by itself, so to spare an enemy is to turn away from it.
            Some((_, spare)) if self.alive <= spare => {
                let range = scene.group(agent).spec.weapon.map_or(0.0, |weapon| weapon.range as f32);
                if nearest.length() < 1.5 * range { away * CREEP } else { errand }
            }
            Some((standoff, _)) => {
                let way = ways.find(|&way| !scene.world.walls.blocks(here.xy(), (here + way).xy())).unwrap_or(nearest);
                way.unit_or_zero() * speed * if way.length() < standoff { CREEP } else { 1.0 }
            }
            None if nearest.length() < pursuit.flee_distance => {
                let fear = 1.0 - nearest.length() / pursuit.flee_distance;
                (errand * (1.0 - fear) + away * fear).unit_or_zero() * speed
            }
            None => errand,
        }
    }
}
