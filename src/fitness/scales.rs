//! Measures the usual values of each network's inputs, in episodes whose agents are driven at random.

use super::problem::Problem;
use crate::control::{Kind, Override, Slot};
use crate::error::Result;
use crate::genome::{InputScale, Space};
use crate::random::{Rng, derive_seed};
use crate::sim::Episode;

/// A part plays at most so many episodes, and stops once it has so many rows of inputs.
const EPISODES: u64 = 4;
const ROWS: usize = 5000;
/// An input that varies less counts as varying by this. Its weights would otherwise become huge.
const LEAST_SPREAD: f64 = 0.1;
/// Random controls are uniform, but the throttle is raised to this power so that the agents get about.
const THROTTLE_POWER: f64 = 0.7;

/// Running moments, after Welford.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        let offset = value - self.mean;
        self.count += 1.0;
        self.mean += offset / self.count;
        self.squares += offset * (value - self.mean);
    }

    fn scale(self) -> InputScale {
        // One that never moved here may do so for a better network, by an amount that is unknown.
        let spread = if self.squares > 1e-9 { (self.squares / self.count).sqrt().max(LEAST_SPREAD) } else { 1.0 };
        InputScale { mean: self.mean.clamp(-1e12, 1e12), spread: spread.min(1e12) }
    }
}

impl Problem {
    /// Its space, with the scales of the networks' inputs. They come from episodes that nothing is scored on.
    pub(super) fn scaled(&self) -> Space {
        let mut space = self.space().clone();
        let unseen = space.networks.iter().map(|shape| vec![Moments::default(); shape.inputs.len()]);
        let mut moments = Vec::from_iter(unseen);
        for part in (0..self.parts.len()).filter(|_| !space.networks.is_empty()) {
            // An episode that fails will do so again in the search, which reports it.
            let _ = self.observe(part, &mut moments);
        }
        for (shape, moments) in space.networks.iter_mut().zip(moments) {
            shape.input_scales = moments.into_iter().map(Moments::scale).collect();
        }
        space
    }

    fn observe(&self, part: usize, moments: &mut [Vec<Moments>]) -> Result<()> {
        let Some((scene, plan)) = self.parts[part].staged() else { return Ok(()) };
        let (genome, mut rows) = (self.space().default_genome(), 0);
        for seed in (0..EPISODES).map(|episode| derive_seed(0, &["input scales"], episode)) {
            let (mut episode, mut rng) = (Episode::new(scene, plan, &genome, seed, &[], None)?, Rng::new(seed));
            while !episode.is_over() {
                episode.sense();
                for team in &plan.teams {
                    let Some(Slot::Gene(network)) = team.network else { continue };
                    let Episode { crowd, controllers, .. } = &mut episode;
                    let Some((_, inputs)) = controllers.policies.observations(crowd, team.agents.clone()) else {
                        continue;
                    };
                    for (agent, row) in team.agents.clone().zip(inputs.rows()) {
                        if !row.iter().all(|value| value.is_finite()) {
                            continue;
                        }
                        moments[network].iter_mut().zip(row).for_each(|(moments, &value)| moments.add(value));
                        rows += 1;
                        // A hybrid's model gets it about, even with zero weights.
                        if team.kind == Kind::Network && !crowd.is(agent, |pack| pack.standing) {
                            let names = scene.group(agent).spec.body.controls();
                            let draw = |index: usize| match names.get(index) {
                                Some(("throttle" | "ahead", _)) => libm::pow(rng.uniform(), THROTTLE_POWER) as f32,
                                _ => rng.uniform() as f32,
                            };
                            controllers.overrides.insert(agent, Override::Controls(std::array::from_fn(draw)));
                        }
                    }
                }
                episode.advance()?;
            }
            if rows >= ROWS {
                break;
            }
        }
        Ok(())
    }
}
