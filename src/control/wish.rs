//! The velocity that each steered agent would take if nobody were in its way.

use super::character::{self, Character};
use super::force::Forces;
use super::layout::Squad;
use super::parameters::MAX_NEIGHBORS;
use super::settings::Kind;
use super::together::{self, Bond, Fellow};
use crate::body::{Body, Crowd, Locator};
use crate::genome::Genome;
use crate::geometry::Vec3;
use crate::random::{Polar, Rng, derive_seed};
use crate::scenario::routes::Cursor;
use crate::scenario::{Navigation, Scene};
use crate::spatial::Neighbor;

/// The correlation time of the noise, in seconds.
const NOISE_TIME: f32 = 1.0;
/// Each wish is moved at random by up to this share of its length, since ORCA stalls in perfect symmetry.
const NUDGE: f32 = 0.01;
/// Nobody's own speed is below this share of the preferred speed, or more than as much above it.
const SLOWEST: f32 = 0.2;
/// A hunter picks its prey among this many nearest enemies: the first that no wall hides.
const PREY_CHOICES: usize = 4;
/// A hunter within its standoff creeps at this share of its speed, which keeps it turned to its prey.
const CREEP: f32 = 0.05;

/// One agent's parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    pub radius: f32,
    pub speed: f32,
    /// The top speed that avoidance may use.
    pub max_speed: f32,
    pub time_horizon: f32,
    pub time_horizon_obstacle: f32,
    pub max_neighbors: usize,
    pub neighbor_distance: f32,
    pub steering: f32,
    /// The share of the way from its velocity to its wish that it goes at each decision.
    eagerness: f32,
    noise: f32,
    /// Set if it pursues enemies: how near it goes, and how many it leaves alive.
    hunt: Option<(f32, usize)>,
    flee_distance: f32,
}

/// A steered agent.
pub(super) struct Walker {
    pub gait: Gait,
    pub wish: Vec3,
    /// The speed that companions or a network ask for, which avoidance may use even beyond its top speed.
    pub haste: f32,
    /// Set if social forces move it, and not ORCA.
    pub forces: Option<Forces>,
    bond: Option<Bond>,
    /// Its own stream, so that a change of parameters leaves everyone's luck as it was.
    rng: Rng,
    /// An Ornstein-Uhlenbeck process of unit variance.
    drift: Vec3,
    cursor: Cursor,
}

/// The wishes of one episode.
pub(super) struct Wishes<'a> {
    scene: &'a Scene,
    navigation: &'a Navigation,
    /// For each agent, if it is steered.
    walkers: Vec<Option<Walker>>,
    /// How much of the drift is left after one decision.
    memory: f32,
    enemies: Enemies,
    /// For each agent, if any is self-conscious.
    characters: Vec<Option<Character>>,
    groups: Vec<Vec<usize>>,
    fellows: Vec<Fellow>,
    /// The noise of one decision, agent by agent and axis by axis: as drawn, and as normal numbers.
    draws: Vec<Polar>,
    kicks: Vec<f32>,
}

impl<'a> Wishes<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        navigation: &'a Navigation,
        squads: &[Squad],
        genome: &Genome,
        crowd: &Crowd,
        seed: u64,
    ) -> Self {
        let mut walkers: Vec<Option<Walker>> = (0..scene.agents()).map(|_| None).collect();
        let mut characters = Vec::new();
        let stream = derive_seed(seed, &["walkers"], 0);
        for squad in squads.iter().filter(|squad| squad.kind.has_parameters()) {
            let value = |name: &str| squad.value(name, genome).unwrap_or(0.0);
            let (body, shared) = (scene.parties[squad.party].actuators, Gait::of(scene, squad, genome));
            let (spread, reserve, pursuers) = (value("speed_sd"), value("speed_reserve"), value("pursuers"));
            let forces = (squad.kind == Kind::SocialForce).then(|| Forces::new(value));
            let bond = squad.value("companion_distance", genome);
            let bond =
                bond.map(|distance| Bond { distance, pull: value("companion_pull"), pace: value("companion_pace") });
            if squad.kind == Kind::SelfConscious {
                characters.resize(scene.agents(), None);
                characters.splice(squad.agents.clone(), character::deal(squad, genome, seed).into_iter().map(Some));
            }
            for (rank, agent) in squad.agents.clone().enumerate() {
                let shared = characters.get(agent).copied().flatten().map_or(shared, |own| shared.scaled(own.ratios));
                let mut rng = Rng::new(stream.wrapping_add(agent as u64));
                let (least, most) = (shared.speed * SLOWEST, shared.speed * (2.0 - SLOWEST));
                let speed = (shared.speed + spread * rng.normal() as f32).clamp(least, most).min(body.max_speed);
                let max_speed = (speed * (1.0 + reserve)).min(body.max_speed);
                let hunt = shared.hunt.filter(|_| rank as f32 + 0.5 < pursuers * squad.agents.len() as f32);
                let drift = along_axes(body.body, || rng.normal() as f32);
                let gait = Gait { speed, max_speed, hunt, ..shared };
                walkers[agent] = Some(Walker {
                    gait,
                    wish: Vec3::ZERO,
                    haste: 0.0,
                    forces,
                    bond,
                    rng,
                    drift,
                    cursor: Cursor::default(),
                });
            }
        }
        let memory = libm::expf(-scene.dt * scene.spec.decide_every as f32 / NOISE_TIME);
        let groups = together::groups(scene, crowd);
        Self {
            scene,
            navigation,
            walkers,
            memory,
            enemies: Enemies::default(),
            characters,
            groups,
            fellows: Vec::new(),
            draws: Vec::new(),
            kicks: Vec::new(),
        }
    }

    pub(super) fn walkers(&self) -> &[Option<Walker>] {
        &self.walkers
    }

    pub(super) fn character(&self, agent: usize) -> Option<Character> {
        *self.characters.get(agent)?
    }

    /// Sets the wish of every steered agent in the world. `advice` is that of the hybrids' networks, or empty.
    pub(super) fn update(&mut self, crowd: &Crowd, advice: &[[f32; 3]]) {
        self.follow_routes(crowd);
        self.keep_together(crowd);
        self.draw_noise(crowd);
        let Self { scene, memory, .. } = *self;
        let mut kicks = self.kicks.iter();
        self.enemies.side = None;
        for agent in crowd.present().filter(|&agent| !crowd.hesitates(agent)) {
            let Some(walker) = &mut self.walkers[agent] else { continue };
            let (gait, actuators, mut wish) = (walker.gait, scene.party(agent).actuators, walker.wish);
            if gait.hunt.is_some() || gait.flee_distance > 0.0 {
                self.enemies.find(scene, crowd, agent);
                wish = self.enemies.react(scene, crowd, agent, &gait, wish);
            }
            if let Some(&advice) = advice.get(agent).filter(|&&advice| advice != [0.0; 3]) {
                wish += advised(crowd, agent, wish, advice) * gait.speed;
                walker.haste = wish.length().min(actuators.max_speed);
            }
            if gait.noise > 0.0 {
                let kick = along_axes(actuators.body, || kicks.next().copied().unwrap_or_default());
                let kick = kick * (1.0 - memory * memory).sqrt();
                walker.drift = walker.drift * memory + kick;
                wish += walker.drift * gait.noise;
            }
            wish += along_axes(actuators.body, || walker.rng.between(-1.0, 1.0) as f32) * (NUDGE * wish.length());
            let velocity = crowd.velocity(agent);
            walker.wish = velocity + (wish - velocity) * gait.eagerness;
        }
    }

    fn draw_noise(&mut self, crowd: &Crowd) {
        self.draws.clear();
        for agent in crowd.present().filter(|&agent| !crowd.hesitates(agent)) {
            if let Some(walker) = self.walkers[agent].as_mut().filter(|walker| walker.gait.noise > 0.0) {
                let axes = if self.scene.party(agent).actuators.body.flies() { 3 } else { 2 };
                self.draws.extend((0..axes).map(|_| walker.rng.polar()));
            }
        }
        self.kicks.clear();
        self.kicks.extend(self.draws.iter().map(|draw| draw.normal() as f32));
    }

    fn follow_routes(&mut self, crowd: &Crowd) {
        let Self { scene, navigation, .. } = *self;
        for agent in crowd.present() {
            let Some(walker) = &mut self.walkers[agent] else { continue };
            (walker.wish, walker.haste) = (Vec3::ZERO, 0.0);
            if crowd.has_goal(agent) && !crowd.hesitates(agent) {
                let next = navigation.next_point(scene, crowd, agent, walker.gait.radius, &mut walker.cursor);
                walker.wish = towards(crowd, agent, next, walker.gait.speed, scene.party(agent).actuators.interval);
            }
        }
    }

    fn keep_together(&mut self, crowd: &Crowd) {
        for group in &self.groups {
            let fellow = |&agent: &usize| {
                let walker = self.walkers[agent].as_ref().filter(|_| crowd.is(agent, |pack| pack.travelling))?;
                let (position, wish) = (crowd.position(agent), walker.wish);
                let remaining = (crowd.goal(agent) - position).length();
                (wish != Vec3::ZERO).then_some(Fellow { agent, position, wish, bond: walker.bond?, remaining })
            };
            self.fellows.clear();
            self.fellows.extend(group.iter().filter_map(fellow));
            together::walk_together(&mut self.fellows);
            for &Fellow { agent, wish, .. } in &self.fellows {
                if let Some(walker) = &mut self.walkers[agent] {
                    (walker.wish, walker.haste) =
                        (wish, wish.length().min(self.scene.party(agent).actuators.max_speed));
                }
            }
        }
    }
}

impl Gait {
    /// The parameters that a squad shares.
    fn of(scene: &Scene, squad: &Squad, genome: &Genome) -> Self {
        let value = |name: &str| squad.value(name, genome).unwrap_or(0.0);
        let interval = scene.parties[squad.party].actuators.interval;
        Self {
            radius: value("radius"),
            speed: value("preferred_speed"),
            max_speed: 0.0,
            time_horizon: value("time_horizon"),
            time_horizon_obstacle: value("time_horizon_obstacle"),
            max_neighbors: value("max_neighbors").round() as usize,
            neighbor_distance: value("neighbor_distance"),
            steering: value("steering"),
            // The driving force relaxes the velocity by itself.
            eagerness: match squad.kind {
                Kind::SocialForce => 1.0,
                _ => 1.0 - libm::expf(-interval / value("relaxation_time")),
            },
            noise: value("noise"),
            hunt: squad.value("standoff", genome).map(|standoff| (standoff, value("spare").round() as usize)),
            flee_distance: value("flee_distance"),
        }
    }

    /// With a [`Character`]'s ratios.
    fn scaled(self, [radius, speed, horizon, obstacle_horizon, neighbors, distance]: [f32; 6]) -> Self {
        Self {
            radius: self.radius * radius,
            speed: self.speed * speed,
            time_horizon: self.time_horizon * horizon,
            time_horizon_obstacle: self.time_horizon_obstacle * obstacle_horizon,
            max_neighbors: (self.max_neighbors as f32 * neighbors)
                .round()
                .clamp(self.max_neighbors.min(1) as f32, MAX_NEIGHBORS as f32) as usize,
            neighbor_distance: self.neighbor_distance * distance,
            ..self
        }
    }
}

/// A hybrid's change to its wish. An agent that wishes nothing takes its heading as the way ahead.
fn advised(crowd: &Crowd, agent: usize, wish: Vec3, [more, left, up]: [f32; 3]) -> Vec3 {
    let ahead = if wish == Vec3::ZERO { crowd.forward(agent) } else { wish.unit_or_zero() };
    let aside = ahead.xy().perp().unit_or_zero().with_z(0.0);
    ahead * more + aside * left + ahead.cross(aside) * up
}

/// A value for each axis that the body moves along.
#[inline(always)]
fn along_axes(body: Body, mut value: impl FnMut() -> f32) -> Vec3 {
    Vec3::new(value(), value(), if body.flies() { value() } else { 0.0 })
}

/// The velocity towards `next`. An agent slows so as not to overshoot a point, but runs through a finish line.
fn towards(crowd: &Crowd, agent: usize, next: Vec3, speed: f32, interval: f32) -> Vec3 {
    let way = next - crowd.position(agent);
    let distance = way.length();
    if crowd.is(agent, |pack| pack.line_goal & pack.travelling) {
        return if distance > 1e-4 { way * (speed / distance) } else { crowd.forward(agent) * speed };
    }
    way.unit_or_zero() * speed.min(distance / interval)
}

/// The enemies of one side that are in the world.
#[derive(Default)]
struct Enemies {
    /// Whose enemies these are, at this decision.
    side: Option<usize>,
    /// With those that have escaped.
    alive: usize,
    locator: Locator,
    nearest: Vec<Neighbor>,
}

impl Enemies {
    /// Finds the nearest enemies of `agent`.
    fn find(&mut self, scene: &Scene, crowd: &Crowd, agent: usize) {
        let side = scene.party(agent).side;
        if self.side.replace(side) != Some(side) {
            let is_enemy = |other: &usize| scene.party(*other).side != side;
            self.alive = crowd.select(0..crowd.len, |pack| pack.present | pack.finished).filter(is_enemy).count();
            self.locator.rebuild(crowd, crowd.present().filter(is_enemy));
        }
        self.locator.nearest(crowd.position(agent), PREY_CHOICES, &mut self.nearest);
    }

    /// The wish of an agent that hunts or flees, and would otherwise wish `errand`.
    fn react(&self, scene: &Scene, crowd: &Crowd, agent: usize, gait: &Gait, errand: Vec3) -> Vec3 {
        let here = crowd.position(agent);
        let level = |way: Vec3| if scene.party(agent).spec.body.flies() { way } else { way.xy().with_z(0.0) };
        let mut ways = self.nearest.iter().map(|enemy| level(crowd.position(enemy.index) - here));
        let Some(nearest) = ways.clone().next() else { return errand };
        let away = -nearest.unit_or_zero() * gait.speed;
        match gait.hunt {
            // A weapon fires by itself, so to spare an enemy is to turn away from it.
            Some((_, spare)) if self.alive <= spare => {
                let range = scene.party(agent).spec.weapon.map_or(0.0, |weapon| weapon.range as f32);
                if nearest.length() < 1.5 * range { away * CREEP } else { errand }
            }
            Some((standoff, _)) => {
                let way = ways.find(|&way| !scene.world.walls.blocks(here.xy(), (here + way).xy())).unwrap_or(nearest);
                way.unit_or_zero() * gait.speed * if way.length() < standoff { CREEP } else { 1.0 }
            }
            None if nearest.length() < gait.flee_distance => {
                let fear = 1.0 - nearest.length() / gait.flee_distance;
                (errand * (1.0 - fear) + away * fear).unit_or_zero() * gait.speed
            }
            None => errand,
        }
    }
}
