//! `auto`: the search that we recommend. It is CMA-ES, with an opening and settings that suit the genome and the noise.

mod basis;
mod gaussian_process;
mod surrogate;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cmaes::{self, Recombination, Strategy};
use super::erased::IdleSetting;
use super::probe::Probe;
use super::setting::{self, Auto};
use super::{Encoding, Optimizer, rank};
use crate::error::Result;
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;
use basis::Basis;
use surrogate::Surrogate;

/// The first step size: from nothing, and near a start or a model's minimum.
const SIGMA: f64 = 0.25;
const SIGMA_NEARBY: f64 = 0.1;
/// No weight's standard deviation grows past this multiple of the first. Wider steps saturate the nodes, and all
/// candidates then score alike.
const WIDEST: f64 = 2.0;
/// Above this many genes, correlations take longer to learn than a search lasts.
const MAX_FULL_DIMENSION: usize = 400;
/// The model is for at most so many parameters, and chooses so many evaluations for each, up to a limit.
const MAX_MODELLED_DIMENSION: usize = 16;
const MODELLED_PER_PARAMETER: usize = 32;
const USUAL_MODELLED: usize = 320;
const MAX_MODELLED: usize = 1000;
/// The multiples of the first population that noise and restarts lead to at most.
const MAX_GROWTH_IN_NOISE: usize = 8;
const MAX_GROWTH_BY_RESTARTS: usize = 64;
/// A run gains when a record falls by this share of itself, or of the run's whole gain if that is less.
const GAIN: f64 = 0.005;
/// In generation g the averaged centre moves this ÷ g of the way to the mean (Shamir and Zhang 2013).
const AVERAGING: f64 = 6.0;

/// The recommended search: CMA-ES on normalised inputs, with restarts, and first a model for a few parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "AutoAlgorithm")]
pub(super) struct Settings {
    /// The first step size. "auto" is 0.25, or at most 0.1 from a trained start or after the model.
    sigma: Auto<f64>,
    /// Candidates in a generation at first. "auto" is 4 + 3 ln n for n genes, and twice that in noise.
    population: Auto<usize>,
    /// Whether one genome gets different scores. `resample` implies it.
    noisy: bool,
    /// The evaluations that a model of the fitness chooses, before CMA-ES takes over. It is for up to 16 parameters
    /// without networks. "auto" is 32 for each, up to 320, or none from a trained start.
    modelled: Auto<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { sigma: Auto::AUTO, population: Auto::AUTO, noisy: false, modelled: Auto::AUTO }
    }
}

/// What comes before the first run of CMA-ES.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Opening {
    Probe(Probe),
    /// With the evaluations that it lasts.
    Model(Surrogate, usize),
}

/// One run of CMA-ES.
#[derive(Debug, Serialize, Deserialize)]
struct Run {
    strategy: Strategy,
    generations: usize,
    /// Of the means so far, with more weight on the later ones.
    average: Vec<f64>,
    /// The first generation's best cost, and the lowest best and median cost.
    first: f64,
    records: [f64; 2],
    /// The generations since a record fell.
    stale: usize,
}

impl Run {
    fn new(mean: Vec<f64>, sigma: f64, lambda: usize) -> Self {
        let (average, diagonal) = (mean.clone(), mean.len() > MAX_FULL_DIMENSION);
        let sigma = sigma.max(cmaes::DEVIATION_RANGE.0);
        let strategy = Strategy::new(mean, sigma, lambda, Recombination::Lambda, false, diagonal);
        Self { strategy, generations: 0, average, first: rank::FAILED, records: [rank::FAILED; 2], stale: 0 }
    }

    fn learn(&mut self, costs: &[f64]) {
        let order = rank::order(costs);
        self.strategy.update(&order);
        self.generations += 1;
        let share = (AVERAGING / self.generations as f64).min(1.0);
        self.average.iter_mut().zip(&self.strategy.mean).for_each(|(old, mean)| *old += share * (mean - *old));
        let reached = [0, order.len() / 2].map(|rank| costs[order[rank]]);
        if self.generations == 1 {
            self.first = reached[0];
        }
        self.stale += 1;
        for (record, cost) in self.records.iter_mut().zip(reached) {
            if cost < *record - GAIN * cost.abs().min((self.first - cost).abs()) {
                (*record, self.stale) = (cost, 0);
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.stale > 30 + 10 * self.average.len() / self.strategy.lambda
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    settings: Settings,
    basis: Basis,
    /// The lowest and highest standard deviation of each coordinate.
    limits: Vec<(f64, f64)>,
    /// The first population without noise, and the largest that fits in memory.
    population: usize,
    room: usize,
    opening: Option<Opening>,
    run: Run,
}

/// Zero offsets from the weights of the basis, and then the parameters' genes.
fn origin(encoding: &Encoding) -> Vec<f64> {
    let mut origin = encoding.origin.clone();
    origin[..encoding.weights].fill(0.0);
    origin
}

fn can_be_modelled(space: &Space) -> bool {
    space.networks.is_empty() && space.dimension() <= MAX_MODELLED_DIMENSION
}

impl State {
    /// Samples the next generation. In noise it grows with time, so that the mean settles ever closer.
    fn sample(&mut self, rng: &mut Rng) {
        if self.settings.noisy {
            let first = self.settings.population.or(2 * self.population);
            let doublings = self.run.generations / (30 + 4 * self.limits.len());
            let growth = 1 << doublings.min(MAX_GROWTH_IN_NOISE.ilog2() as usize);
            self.run.strategy.resize(self.room.min(first * growth));
        }
        self.run.strategy.confine(&self.limits);
        self.run.strategy.sample(rng);
    }

    fn decode(&self, point: &[f64], encoding: &Encoding) -> Genome {
        encoding.decode(&self.basis.genes(point))
    }
}

impl Optimizer for State {
    const NAME: &'static str = "auto";
    const DESCRIPTION: &'static str = "the search that we recommend for the genome and the noise";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        setting::step("sigma", settings.sigma.0)?;
        setting::population(settings.population)?;
        setting::within("modelled", settings.modelled.0, 0, MAX_MODELLED)
    }

    fn idle_settings(_: &Settings, space: &Space) -> Vec<IdleSetting> {
        setting::idle([("modelled", !can_be_modelled(space), "the model is for up to 16 parameters without networks")])
    }

    fn new(settings: &Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        let (dimension, origin, is_trained) = (encoding.dimension(), origin(encoding), encoding.is_trained());
        let population = cmaes::population(settings.population, dimension)?;
        let usual = if is_trained { 0 } else { USUAL_MODELLED.min(MODELLED_PER_PARAMETER * dimension) };
        let opening = match settings.modelled.or(usual) {
            count if count > 0 && can_be_modelled(&encoding.space) => {
                Some(Opening::Model(Surrogate::new(&origin, count, rng), count))
            }
            _ if is_trained && settings.sigma == Auto::AUTO => {
                Some(Opening::Probe(Probe::new(&origin, SIGMA_NEARBY, rng)))
            }
            _ => None,
        };
        let (sigma, mut limits) = (settings.sigma.or(SIGMA), cmaes::Settings::default().limits(encoding));
        limits[..encoding.weights].iter_mut().for_each(|limit| limit.1 = WIDEST * sigma);
        let mut state = Self {
            settings: settings.clone(),
            basis: Basis::new(encoding),
            limits,
            population,
            room: setting::MAX_POPULATION.min(setting::MAX_GENERATION_SIZE / dimension),
            opening,
            run: Run::new(origin, sigma, population),
        };
        state.sample(rng);
        Ok(state)
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        let (decode, strategy) = (|point: &Vec<f64>| self.decode(point, encoding), &self.run.strategy);
        Ok(match &self.opening {
            Some(Opening::Probe(probe)) => probe.genes.iter().map(decode).collect(),
            Some(Opening::Model(model, _)) => model.waiting.iter().map(decode).collect(),
            None => (0..strategy.lambda).map(|k| decode(&strategy.candidate(k))).collect(),
        })
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        let costs = Vec::from_iter(scores.iter().map(rank::cost));
        match self.opening.take() {
            Some(Opening::Probe(probe)) => {
                let (best, sigma) = probe.conclude(&costs);
                self.run = Run::new(best, sigma, self.population);
            }
            Some(Opening::Model(mut model, count)) => {
                let left = count.saturating_sub(model.evaluations() + costs.len());
                if model.tell(scores, self.population.min(left), rng).is_some() && left > 0 {
                    self.opening = Some(Opening::Model(model, count));
                } else {
                    self.run = Run::new(model.minimum, self.settings.sigma.or(SIGMA_NEARBY), self.population);
                }
            }
            None => {
                self.run.learn(&costs);
                if !self.settings.noisy && self.run.is_spent() {
                    // Weights begin at their origin again, and parameters anywhere in their initial range.
                    let mut mean = encoding.sample(0..encoding.dimension(), 0.0, rng);
                    mean[..encoding.weights].fill(0.0);
                    let sigma = self.settings.sigma.or(if encoding.is_trained() { SIGMA_NEARBY } else { SIGMA });
                    let largest = self.room.min(MAX_GROWTH_BY_RESTARTS * self.population);
                    self.run = Run::new(mean, sigma, largest.min(2 * self.run.strategy.lambda));
                }
            }
        }
        self.sample(rng);
        Ok(())
    }

    fn forget_scores(&mut self, rng: &mut Rng) {
        if !std::mem::replace(&mut self.settings.noisy, true) {
            self.sample(rng);
        }
    }

    fn center(&self, encoding: &Encoding) -> Option<Genome> {
        let center = match &self.opening {
            Some(Opening::Model(model, _)) => &model.minimum,
            _ => &self.run.average,
        };
        Some(self.decode(center, encoding))
    }

    fn asks_for_start(&self) -> bool {
        self.opening.is_some()
    }
}
