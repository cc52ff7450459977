//! Who has set off, in a scenario with an alarm or with pre-movement times.

use super::personality::Personality;
use crate::body::{Crowd, Locator, steer};
use crate::geometry::Vec3;
use crate::random::{Rng, derive_seed};
use crate::scenario::Scene;

/// An agent that has not set off yet.
struct Waiter {
    agent: usize,
    /// Seconds from the alarm's reaching it to its setting off by itself.
    delay: f32,
    /// How far it looks, and how many of those it sees may set off before it follows. `None` if it never follows.
    follows: Option<(f32, f32)>,
    /// The second at which it sets off by itself, once it is in the world.
    due: Option<f32>,
}

/// The escape rule in one episode.
pub(crate) struct Escape<'a> {
    scene: &'a Scene,
    waiters: Vec<Waiter>,
    under_way: Locator,
}

impl<'a> Escape<'a> {
    /// `personality` gives that of a self-conscious agent, whose rule a group's `premovement` replaces. Those who have
    /// neither set off as soon as the alarm reaches them.
    pub(crate) fn new(
        scene: &'a Scene,
        crowd: &Crowd,
        seed: u64,
        personality: impl Fn(usize) -> Option<Personality>,
    ) -> Option<Self> {
        if !scene.has_waiting() {
            return None;
        }
        let premovement = scene.premovement(crowd, seed);
        let waiter = |agent: usize| {
            let mut waiter = Waiter { agent, delay: 0.0, follows: None, due: None };
            if let Some(delay) = premovement[agent] {
                waiter.delay = delay;
            } else if let Some(own) = personality(agent).filter(|_| scene.danger.is_some()) {
                let Personality { affect_neighbors, escape_rate, notice_distance, .. } = own;
                // One exponential draw, and not a coin per step, so that the time step does not matter.
                let luck = Rng::new(derive_seed(seed, &["escape"], agent as u64)).uniform();
                waiter.delay = -libm::log1p(-luck) as f32 / escape_rate;
                waiter.follows = Some((notice_distance, affect_neighbors.max(0.0)));
            }
            waiter
        };
        let waiters = (0..scene.agents()).map(waiter).collect();
        Some(Self { scene, waiters, under_way: Locator::default() })
    }

    /// Notes in the crowd who sets off now. All decide on what the others did up to the last decision.
    pub(crate) fn update(&mut self, crowd: &mut Crowd, step: usize) {
        let Self { scene, waiters, under_way } = self;
        let danger = scene.danger.as_ref();
        let now = (step as f64 / scene.spec.rate) as f32;
        if waiters.is_empty() || danger.is_some_and(|danger| now < danger.at) {
            return;
        }
        let is_moving = |&agent: &usize| !crowd.hesitates(agent) && crowd.has_goal(agent);
        if waiters.iter().any(|waiter| waiter.follows.is_some()) {
            under_way.rebuild(crowd, crowd.select(0..crowd.len, |pack| pack.travelling).filter(is_moving));
        }
        waiters.retain_mut(|waiter| {
            if !crowd.is(waiter.agent, |pack| pack.present) {
                return true;
            }
            let here = crowd.position(waiter.agent);
            let due = *waiter.due.get_or_insert_with(|| {
                let flows_in = scene.group(waiter.agent).spec.inflow.is_some();
                let entered = if flows_in { now } else { scene.entry_step(waiter.agent) as f32 * scene.dt };
                danger.map_or(entered, |danger| danger.reaches(here).max(entered)) + waiter.delay
            });
            let goes = now >= due
                || waiter.follows.is_some_and(|(range, threshold)| {
                    let mut seen = 0.0;
                    under_way.for_each_within(here, range, |other| {
                        let needed = seen <= threshold;
                        if needed && !scene.world_of(crowd).walls.blocks(here.xy(), crowd.position(other).xy()) {
                            seen += 1.0;
                        }
                    });
                    seen > threshold
                });
            if goes {
                crowd.set_off[waiter.agent] = now;
            }
            !goes
        });
    }

    /// Stops those who have not set off, whatever a network asked for.
    pub(crate) fn hold(&self, crowd: &mut Crowd) {
        for &Waiter { agent, .. } in &self.waiters {
            steer(crowd, agent, &self.scene.group(agent).actuators, Vec3::ZERO, 0.0);
        }
    }
}
