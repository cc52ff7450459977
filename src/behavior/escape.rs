//! Who has set off, in a scenario with an alarm.

use super::personality::Personality;
use crate::body::{Crowd, Locator, steer};
use crate::geometry::Vec3;
use crate::random::{Rng, derive_seed};
use crate::scenario::{Danger, Scene};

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
    danger: &'a Danger,
    waiters: Vec<Waiter>,
    under_way: Locator,
}

impl<'a> Escape<'a> {
    /// `personality` gives that of a self-conscious agent. All others set off as soon as the alarm reaches them.
    pub(crate) fn new(scene: &'a Scene, seed: u64, personality: impl Fn(usize) -> Option<Personality>) -> Option<Self> {
        let danger = scene.danger.as_ref()?;
        let waiter = |agent: usize| {
            let mut waiter = Waiter { agent, delay: 0.0, follows: None, due: None };
            if let Some(Personality { affect_neighbors, escape_rate, notice_distance, .. }) = personality(agent) {
                // One exponential draw, and not a coin per step, so that the time step does not matter.
                let luck = Rng::new(derive_seed(seed, &["escape"], agent as u64)).uniform();
                waiter.delay = -libm::log1p(-luck) as f32 / escape_rate;
                waiter.follows = Some((notice_distance, affect_neighbors.max(0.0)));
            }
            waiter
        };
        let waiters = (0..scene.agents()).map(waiter).collect();
        Some(Self { scene, danger, waiters, under_way: Locator::default() })
    }

    /// Notes in the crowd who sets off now. All decide on what the others did up to the last decision.
    pub(crate) fn update(&mut self, crowd: &mut Crowd, step: usize) {
        let Self { scene, danger, waiters, under_way } = self;
        let now = (step as f64 / scene.spec.rate) as f32;
        if waiters.is_empty() || now < danger.at {
            return;
        }
        let is_moving = |&agent: &usize| !crowd.hesitates(agent) && crowd.has_goal(agent);
        under_way.rebuild(crowd, crowd.select(0..crowd.len, |pack| pack.travelling).filter(is_moving));
        waiters.retain_mut(|waiter| {
            if !crowd.is(waiter.agent, |pack| pack.present) {
                return true;
            }
            let here = crowd.position(waiter.agent);
            let entered = scene.entry_step(waiter.agent) as f32 * scene.dt;
            let due = *waiter.due.get_or_insert_with(|| danger.reaches(here).max(entered) + waiter.delay);
            let goes = now >= due
                || waiter.follows.is_some_and(|(range, threshold)| {
                    let mut seen = 0.0;
                    under_way.for_each_within(here, range, |other| {
                        let needed = seen <= threshold;
                        if needed && !scene.world.walls.blocks(here.xy(), crowd.position(other).xy()) {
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
