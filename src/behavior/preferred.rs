//! The velocity that each steered agent would take if nobody were in its way.

use std::ops::Range;

use super::Tactics;
use super::companions::{self, Bond, Companion};
use super::personality::{self, Personality};
use super::pursuit::{Enemies, Pursuit};
use crate::body::{Body, Crowd, Intent, Locomotion};
use crate::geometry::Vec3;
use crate::random::{Polar, Rng, derive_seed};
use crate::scenario::routes::Cursor;
use crate::scenario::{Navigation, Scene, direction};

/// The correlation time of the noise, in seconds.
const NOISE_TIME: f32 = 1.0;
/// Each preferred velocity is moved at random by up to this share of its length, since ORCA stalls in perfect symmetry.
const NUDGE: f32 = 0.01;
/// Nobody's own speed is below this share of the preferred speed, or more than as much above it.
const SLOWEST: f32 = 0.2;

/// An agent that a model steers.
struct Agent {
    /// Its own preferred speed where it is.
    speed: f32,
    /// That and its top speed, outside any zone.
    on_the_level: [f32; 2],
    /// The share of the way from its velocity to the preferred one that it goes at each decision.
    eagerness: f32,
    noise: f32,
    pursuit: Pursuit,
    bond: Option<Bond>,
    /// Its own stream, so that a change of parameters leaves everyone's luck as it was.
    rng: Rng,
    /// An Ornstein-Uhlenbeck process of unit variance.
    drift: Vec3,
    cursor: Cursor,
}

/// The preferred velocities of one episode.
pub(crate) struct PreferredVelocities<'a> {
    scene: &'a Scene,
    navigation: &'a Navigation,
    seed: u64,
    /// The seed of the first agent's own stream.
    stream: u64,
    /// For each agent, if it is steered.
    agents: Vec<Option<Agent>>,
    /// For each agent.
    intents: Vec<Intent>,
    /// How much of the drift is left after one decision.
    memory: f32,
    enemies: Enemies,
    /// For each agent, if any is self-conscious.
    personalities: Vec<Option<Personality>>,
    groups: Vec<Vec<usize>>,
    companions: Vec<Companion>,
    /// The agents who get noise at this decision, in order.
    noisy: Vec<usize>,
    /// Their noise, axis by axis: as drawn, and as normal numbers.
    draws: Vec<Polar>,
    kicks: Vec<f32>,
}

impl<'a> PreferredVelocities<'a> {
    /// Nobody is steered yet. `crowd` is the episode's start.
    pub(crate) fn new(scene: &'a Scene, navigation: &'a Navigation, crowd: &Crowd, seed: u64) -> Self {
        Self {
            scene,
            navigation,
            seed,
            // Every run's numbers depend on this name.
            stream: derive_seed(seed, &["walkers"], 0),
            agents: (0..crowd.len).map(|_| None).collect(),
            intents: (0..crowd.len).map(|agent| Intent { radius: crowd.radius(agent), ..Intent::default() }).collect(),
            memory: libm::expf(-scene.dt * scene.spec.decide_every as f32 / NOISE_TIME),
            enemies: Enemies::default(),
            personalities: Vec::new(),
            groups: crowd.walking_groups(|agent| scene.group_index(agent)),
            companions: Vec::new(),
            noisy: Vec::new(),
            draws: Vec::new(),
            kicks: Vec::new(),
        }
    }

    /// Gives each of a team's agents its personality, its own speed and its part in a hunt.
    pub(crate) fn add_team(&mut self, team: Range<usize>, locomotion: &Locomotion, tactics: &Tactics) {
        let group = self.scene.group(team.start);
        let body = group.actuators;
        let own_speeds = group.spec.preferred_speed.as_ref();
        let own_speeds =
            own_speeds.map(|speeds| (speeds, derive_seed(self.seed, &["preferred_speed", &group.name], 0)));
        if let Some(population) = &tactics.population {
            let dealt = personality::deal(population, team.clone(), locomotion.neighbor_distance, self.seed);
            self.personalities.resize(self.agents.len(), None);
            self.personalities.splice(team.clone(), dealt.into_iter().map(Some));
        }
        let eagerness = match locomotion.relaxation_time {
            0.0 => 1.0,
            time => 1.0 - libm::expf(-body.interval / time),
        };
        for (rank, agent) in team.clone().enumerate() {
            let [size, pace, ..] = self.personality(agent).map_or([1.0; 6], |own| own.ratios);
            let mut rng = Rng::new(self.stream.wrapping_add(agent as u64));
            let mean = locomotion.preferred_speed * pace;
            let (least, most) = (mean * SLOWEST, mean * (2.0 - SLOWEST));
            let usual = (mean + locomotion.speed_sd * rng.normal() as f32).clamp(least, most);
            let own = own_speeds.map(|(speeds, stream)| {
                let mut rng = Rng::new(stream.wrapping_add((agent - group.agents.start) as u64));
                speeds.draw(&mut rng, group.spec.speed_limits()) as f32 * pace
            });
            let speed = own.unwrap_or(usual).min(body.max_speed);
            // Until now its intent has the radius of its body.
            let build = self.intents[agent].radius / group.spec.radius.mean() as f32;
            let drift = along_axes(body.body, || rng.normal() as f32);
            self.intents[agent] = Intent {
                radius: locomotion.radius * size * build,
                max_speed: (speed * (1.0 + locomotion.speed_reserve)).min(body.max_speed),
                steering: locomotion.steering,
                ..Intent::default()
            };
            self.agents[agent] = Some(Agent {
                speed,
                on_the_level: [speed, self.intents[agent].max_speed],
                eagerness,
                noise: locomotion.noise,
                pursuit: tactics.pursuit.of_member(rank, team.len()),
                bond: tactics.bond,
                rng,
                drift,
                cursor: Cursor::default(),
            });
        }
    }

    pub(crate) fn intents(&self) -> &[Intent] {
        &self.intents
    }

    pub(crate) fn personality(&self, agent: usize) -> Option<Personality> {
        *self.personalities.get(agent)?
    }

    pub(crate) fn is_steered(&self, agent: usize) -> bool {
        self.agents[agent].is_some()
    }

    /// Sets that of every steered agent in the world. `advice` is that of the hybrids' policies, or empty.
    pub(crate) fn update(&mut self, crowd: &Crowd, advice: &[[f32; 3]]) {
        if !self.scene.zones.is_empty() {
            self.heed_zones(crowd);
        }
        self.follow_routes(crowd);
        self.keep_together(crowd);
        self.draw_noise(crowd);
        let Self { scene, memory, .. } = *self;
        let (mut noisy, mut kicks) = (&self.noisy[..], self.kicks.iter());
        self.enemies.forget();
        for agent in crowd.present().filter(|&agent| !crowd.hesitates(agent)) {
            let (Some(own), intent) = (&mut self.agents[agent], &mut self.intents[agent]) else { continue };
            let (actuators, mut preferred) = (scene.group(agent).actuators, intent.preferred);
            if own.pursuit.heeds_enemies() {
                self.enemies.find(scene, crowd, agent);
                preferred = self.enemies.react(scene, crowd, agent, own.pursuit, own.speed, preferred);
            }
            if let Some(&advice) = advice.get(agent).filter(|&&advice| advice != [0.0; 3]) {
                preferred += advised(crowd, agent, preferred, advice) * own.speed;
                intent.haste = preferred.length().min(actuators.max_speed);
            }
            if noisy.first() == Some(&agent) {
                noisy = &noisy[1..];
                let kick = along_axes(actuators.body, || kicks.next().copied().unwrap_or_default());
                let kick = kick * (1.0 - memory * memory).sqrt();
                own.drift = own.drift * memory + kick;
                preferred += own.drift * own.noise;
            }
            preferred +=
                along_axes(actuators.body, || own.rng.between(-1.0, 1.0) as f32) * (NUDGE * preferred.length());
            let velocity = crowd.velocity(agent);
            intent.preferred = velocity + (preferred - velocity) * own.eagerness;
        }
    }

    /// Replaces an agent's preferred velocity, and lets it go as fast as that asks.
    pub(crate) fn replace(&mut self, agent: usize, preferred: Vec3) {
        let intent = &mut self.intents[agent];
        (intent.preferred, intent.haste) =
            (preferred, preferred.length().min(self.scene.group(agent).actuators.max_speed));
    }

    /// Chooses the agents who get noise, and draws it.
    fn draw_noise(&mut self, crowd: &Crowd) {
        self.noisy.clear();
        self.draws.clear();
        for agent in crowd.present().filter(|&agent| !crowd.hesitates(agent)) {
            if let Some(own) = self.agents[agent].as_mut().filter(|own| own.noise > 0.0) {
                let axes = if self.scene.group(agent).actuators.body.flies() { 3 } else { 2 };
                self.noisy.push(agent);
                self.draws.extend((0..axes).map(|_| own.rng.polar()));
            }
        }
        self.kicks.clear();
        self.kicks.extend(self.draws.iter().map(|draw| draw.normal() as f32));
    }

    fn heed_zones(&mut self, crowd: &Crowd) {
        for agent in crowd.present() {
            let Some(own) = &mut self.agents[agent] else { continue };
            let factor = self.scene.speed_factor(crowd.position(agent).xy());
            let limit = self.scene.group(agent).actuators.max_speed;
            [own.speed, self.intents[agent].max_speed] = own.on_the_level.map(|speed| (speed * factor).min(limit));
        }
    }

    fn follow_routes(&mut self, crowd: &Crowd) {
        let Self { scene, navigation, .. } = *self;
        for agent in crowd.present() {
            let (Some(own), intent) = (&mut self.agents[agent], &mut self.intents[agent]) else { continue };
            (intent.preferred, intent.haste) = (Vec3::ZERO, 0.0);
            if scene.looped.is_some() {
                intent.preferred = direction(scene.group(agent).spec.heading).with_z(0.0) * own.speed;
            } else if crowd.has_goal(agent) && !crowd.hesitates(agent) {
                let next = navigation.next_point(scene, crowd, agent, intent.radius, &mut own.cursor);
                intent.preferred = towards(crowd, agent, next, own.speed, scene.group(agent).actuators.interval);
            }
        }
    }

    fn keep_together(&mut self, crowd: &Crowd) {
        for group in 0..self.groups.len() {
            let companion = |&agent: &usize| {
                let own = self.agents[agent].as_ref().filter(|_| crowd.is(agent, |pack| pack.travelling))?;
                let (position, preferred) = (crowd.position(agent), self.intents[agent].preferred);
                let remaining = (crowd.goal(agent) - position).length();
                (preferred != Vec3::ZERO).then_some(Companion {
                    agent,
                    position,
                    preferred,
                    bond: own.bond?,
                    remaining,
                })
            };
            self.companions.clear();
            self.companions.extend(self.groups[group].iter().filter_map(companion));
            companions::walk_together(&mut self.companions);
            for index in 0..self.companions.len() {
                let Companion { agent, preferred, .. } = self.companions[index];
                self.replace(agent, preferred);
            }
        }
    }
}

/// A hybrid's change to its preferred velocity. An agent that has none takes its heading as the way ahead.
fn advised(crowd: &Crowd, agent: usize, preferred: Vec3, [more, left, up]: [f32; 3]) -> Vec3 {
    let ahead = if preferred == Vec3::ZERO { crowd.forward(agent) } else { preferred.unit_or_zero() };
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
