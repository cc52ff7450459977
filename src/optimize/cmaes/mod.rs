//! CMA-ES (Hansen and Ostermeier 2001): its settings, its limits and its restarts.

mod covariance;
mod matrix;
mod strategy;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::erased::IdleSetting;
use super::probe::Probe;
use super::setting::{self, Auto};
use super::{Encoding, Optimizer, rank};
use crate::error::{Error, Result};
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;
pub(super) use matrix::Matrix;
pub(super) use strategy::Strategy;

const SIGMA: f64 = 0.2;
/// The most genes with a full covariance matrix. With its factor it then takes 64 MB.
pub(super) const MAX_FULL_DIMENSION: usize = 2000;
/// No standard deviation leaves this range, so a search that has converged, or sees flat fitness, stays finite.
pub(super) const DEVIATION_RANGE: (f64, f64) = (1e-30, 1e6);
/// Mirrored into its range, a parameter is all but uniform at this standard deviation.
const WIDEST_PARAMETER: f64 = 0.5;
/// The least standard deviation of an integer, in steps. Below it, the search would never try a neighbour again.
const NARROWEST_INTEGER: f64 = 0.2;
/// A run has converged when its steps, or its gains in fitness, are below this share of their scale.
const TOLERANCE: f64 = 1e-12;
/// Restarts double the population up to this multiple of the first.
const MAX_GROWTH: usize = 512;

/// The covariance matrix adaptation evolution strategy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Cmaes")]
pub(super) struct Settings {
    /// The first step size: a standard deviation, in weight or as a share of a parameter's range. "auto" is 0.2, and
    /// from a trained start the best of five sizes up to that. Default: 0.2, but "auto" for a new search with a start.
    #[serde(skip_serializing_if = "Option::is_none")]
    sigma: Option<Auto<f64>>,
    /// Candidates in a generation (lambda). "auto" is 4 + 3 ln n for n genes, rounded down.
    population: Auto<usize>,
    /// Also learn from the worse half, to step away from it.
    active: bool,
    /// Start again with twice the population whenever a run has converged or stalled (IPOP).
    restarts: bool,
    /// No gene's standard deviation falls below this.
    min_sigma: f64,
    /// Learn a variance for each gene, and no correlations. Time and memory are then linear in the genes.
    diagonal: bool,
    /// Initial samples: first try this many genomes with parameters from all over their ranges, and begin at the best.
    #[serde(rename = "scouts")]
    initial_samples: usize,
    /// How the weights of the ranks are set. Default: as the stored search had it, and "lambda" for a new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    recombination: Option<Recombination>,
}

/// The two agree for an even population.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Recombination {
    /// Rank i weighs ln((lambda + 1) / 2) - ln i, as in Hansen's tutorial.
    Lambda,
    /// Rank i weighs ln(mu + 1/2) - ln i.
    Mu,
}

impl Recombination {
    /// What stored settings mean if they lack the key.
    const UNSTATED: Self = Self::Mu;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sigma: None,
            population: Auto::AUTO,
            active: false,
            restarts: false,
            min_sigma: 0.0,
            diagonal: false,
            initial_samples: 0,
            recombination: None,
        }
    }
}

impl Settings {
    fn sigma(&self) -> f64 {
        self.sigma.map_or(SIGMA, |sigma| sigma.or(SIGMA))
    }

    /// The lowest and highest standard deviation of each gene.
    pub(super) fn limits(&self, encoding: &Encoding) -> Vec<(f64, f64)> {
        let floor = self.min_sigma.max(DEVIATION_RANGE.0);
        let parameters = encoding.space.free_parameters().map(|parameter| {
            let narrowest_step = parameter.unit_of(parameter.max) - parameter.unit_of(parameter.max - 1.0);
            (if parameter.integer { floor.max(NARROWEST_INTEGER * narrowest_step) } else { floor }, WIDEST_PARAMETER)
        });
        std::iter::repeat_n((floor, DEVIATION_RANGE.1), encoding.weights).chain(parameters).collect()
    }
}

/// Lambda: the setting, or Hansen's default.
pub(super) fn population(setting: Auto<usize>, dimension: usize) -> Result<usize> {
    let population = setting.or(4 + (3.0 * libm::log(dimension as f64)) as usize);
    setting::generation_fits(population, dimension)?;
    Ok(population)
}

/// Refuses more than `limit` genes for a full covariance matrix.
pub(super) fn matrix_fits(dimension: usize, limit: usize) -> Result<()> {
    if dimension <= limit {
        return Ok(());
    }
    Err(Error::input(format!("{dimension} genes are over the limit of {limit} for a full covariance matrix"))
        .remedy("use `cmaes` with `diagonal = true`, or smaller networks"))
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    settings: Settings,
    limits: Vec<(f64, f64)>,
    largest_population: usize,
    strategy: Strategy,
    /// The best cost of this run, and the generations since it fell.
    best: f64,
    stale: usize,
    /// The genes of the initial samples, until they are scored.
    #[serde(default, rename = "scouts")]
    initial_samples: Vec<Vec<f64>>,
    /// Until it is scored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    probe: Option<Probe>,
}

impl State {
    fn run(settings: &Settings, mean: Vec<f64>, sigma: f64, lambda: usize) -> Strategy {
        let Settings { recombination, active, diagonal, .. } = *settings;
        let recombination = recombination.unwrap_or(Recombination::UNSTATED);
        Strategy::new(mean, sigma.max(DEVIATION_RANGE.0), lambda, recombination, active, diagonal)
    }

    fn sample(&mut self, rng: &mut Rng) {
        self.strategy.confine(&self.limits);
        self.strategy.sample(rng);
    }

    /// Records a generation's best and median cost, and says whether this run has no more to give.
    fn is_spent(&mut self, best: f64, median: f64) -> bool {
        let resolution = TOLERANCE * best.abs();
        self.stale = if best < self.best - resolution { 0 } else { self.stale + 1 };
        self.best = self.best.min(best);
        let patience = 10 + 30 * self.limits.len() / self.strategy.lambda;
        let flat = median - best <= resolution;
        let converged = self.strategy.deviations().all(|deviation| deviation < TOLERANCE * self.settings.sigma());
        converged || self.stale > if flat { patience } else { 110 + patience }
    }
}

impl Optimizer for State {
    const NAME: &'static str = "cmaes";
    const DESCRIPTION: &'static str = "the covariance matrix adaptation evolution strategy";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        setting::step("sigma", settings.sigma())?;
        setting::population(settings.population)?;
        setting::within("scouts", settings.initial_samples, 0, setting::MAX_POPULATION)?;
        setting::within("min_sigma", settings.min_sigma, 0.0, DEVIATION_RANGE.1)
    }

    fn idle_settings(_: &Settings, space: &Space) -> Vec<IdleSetting> {
        setting::idle([setting::idle_without_parameters("scouts", space)])
    }

    fn settle(settings: &mut Settings, stored: Option<&Settings>, has_start: bool) {
        let of = |stored: &Settings| stored.recombination.unwrap_or(Recombination::UNSTATED);
        settings.recombination.get_or_insert_with(|| stored.map_or(Recombination::Lambda, of));
        let probes = stored.map_or(has_start, |stored| stored.sigma == Some(Auto::AUTO));
        settings.sigma.get_or_insert(if probes { Auto::AUTO } else { Auto(Some(SIGMA)) });
    }

    fn new(settings: &Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        let dimension = encoding.dimension();
        if !settings.diagonal {
            matrix_fits(dimension, MAX_FULL_DIMENSION)?;
        }
        let lambda = population(settings.population, dimension)?;
        let room = setting::MAX_POPULATION.min(setting::MAX_GENERATION_SIZE / dimension);
        let count = if dimension > encoding.weights { settings.initial_samples } else { 0 };
        setting::generation_fits(count, dimension)?;
        let sample =
            |number: usize| if number == 0 { encoding.origin.clone() } else { encoding.sample(0..dimension, 0.0, rng) };
        let initial_samples = (0..count).map(sample).collect();
        let probes = settings.sigma == Some(Auto::AUTO) && encoding.is_trained() && count == 0;
        let mut state = Self {
            initial_samples,
            probe: probes.then(|| Probe::new(&encoding.origin, settings.sigma(), rng)),
            settings: settings.clone(),
            limits: settings.limits(encoding),
            largest_population: (lambda * MAX_GROWTH).min(room),
            strategy: Self::run(settings, encoding.origin.clone(), settings.sigma(), lambda),
            best: rank::FAILED,
            stale: 0,
        };
        state.sample(rng);
        Ok(state)
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        let opening = self.probe.as_ref().map_or(&self.initial_samples, |probe| &probe.genes);
        if !opening.is_empty() {
            return Ok(opening.iter().map(|genes| encoding.decode(genes)).collect());
        }
        Ok((0..self.strategy.lambda).map(|k| encoding.decode(&self.strategy.candidate(k))).collect())
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        let costs: Vec<f64> = scores.iter().map(rank::cost).collect();
        let order = rank::order(&costs);
        if self.asks_for_start() {
            let (best, sigma) = match self.probe.take() {
                Some(probe) => probe.conclude(&costs),
                None => (std::mem::take(&mut self.initial_samples).swap_remove(order[0]), self.settings.sigma()),
            };
            self.strategy = Self::run(&self.settings, best, sigma, self.strategy.lambda);
            self.sample(rng);
            return Ok(());
        }
        self.strategy.update(&order);
        if self.settings.restarts && self.is_spent(costs[order[0]], costs[order[order.len() / 2]]) {
            // Weights begin at their origin again, and parameters anywhere in their initial range.
            let mean = encoding.sample(0..encoding.dimension(), 0.0, rng);
            let lambda = self.largest_population.min(2 * self.strategy.lambda);
            self.strategy = Self::run(&self.settings, mean, self.settings.sigma(), lambda);
            (self.best, self.stale) = (rank::FAILED, 0);
        }
        self.sample(rng);
        Ok(())
    }

    fn center(&self, encoding: &Encoding) -> Option<Genome> {
        Some(encoding.decode(&self.strategy.mean))
    }

    fn asks_for_start(&self) -> bool {
        self.probe.is_some() || !self.initial_samples.is_empty()
    }
}
