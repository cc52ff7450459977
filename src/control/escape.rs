//! Who has set off, in a scenario with an alarm.

use super::character::Character;
use super::layout::Squad;
use crate::body::{Crowd, Locator, steer};
use crate::genome::Genome;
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
pub(super) struct Escape<'a> {
    scene: &'a Scene,
    danger: &'a Danger,
    waiters: Vec<Waiter>,
    movers: Locator,
}

impl<'a> Escape<'a> {
    /// `character` gives that of a self-conscious agent. All others set off as soon as the alarm reaches them.
    pub(super) fn new(
        scene: &'a Scene,
        squads: &[Squad],
        genome: &Genome,
        seed: u64,
        character: impl Fn(usize) -> Option<Character>,
    ) -> Option<Self> {
        let danger = scene.danger.as_ref()?;
        let mut waiters = Vec::with_capacity(scene.agents());
        for squad in squads {
            let value = |name: &str| squad.value(name, genome).unwrap_or(0.0);
            let (range, by_profile) = (value("neighbor_distance"), value("notice_by_profile") > 0.0);
            for agent in squad.agents.clone() {
                let mut waiter = Waiter { agent, delay: 0.0, follows: None, due: None };
                if let Some(Character { ratios: [.., reach], affect_neighbors, escape_rate, .. }) = character(agent) {
                    // One exponential draw, and not a coin per step, so that the time step does not matter.
                    let luck = Rng::new(derive_seed(seed, &["escape"], agent as u64)).uniform();
                    waiter.delay = -libm::log1p(-luck) as f32 / escape_rate;
                    waiter.follows = Some((if by_profile { range * reach } else { range }, affect_neighbors.max(0.0)));
                }
                waiters.push(waiter);
            }
        }
        Some(Self { scene, danger, waiters, movers: Locator::default() })
    }

    /// Notes in the crowd who sets off now. All decide on what the others did up to the last decision.
    pub(super) fn update(&mut self, crowd: &mut Crowd, step: usize) {
        let Self { scene, danger, waiters, movers } = self;
        let now = (step as f64 / scene.spec.rate) as f32;
        if waiters.is_empty() || now < danger.at {
            return;
        }
        let is_moving = |&agent: &usize| !crowd.hesitates(agent) && crowd.has_goal(agent);
        movers.rebuild(crowd, crowd.select(0..crowd.len, |pack| pack.travelling).filter(is_moving));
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
                    movers.for_each_within(here, range, |other| {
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
    pub(super) fn hold(&self, crowd: &mut Crowd) {
        for &Waiter { agent, .. } in &self.waiters {
            steer(crowd, agent, &self.scene.party(agent).actuators, Vec3::ZERO, 0.0);
        }
    }
}
