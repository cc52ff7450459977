//! Random search: the baseline that every other algorithm must beat.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::setting::{self, Auto};
use super::{Coding, Optimizer};
use crate::error::Result;
use crate::genome::{Genome, Score};
use crate::random::Rng;

/// Independent uniform draws from the initial range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Random")]
pub(super) struct Settings {
    /// Genomes that are evaluated together; the draws do not depend on it. "auto" is 100, or 16 without networks.
    population: Auto<usize>,
    /// Weights are uniform within this distance of 0, or of the start. "auto" is 1, or 0.2 from a start.
    initial_range: Auto<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { population: Auto::AUTO, initial_range: Auto::AUTO }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        setting::population(self.population)?;
        setting::step("initial_range", self.initial_range.0)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    range: f64,
    draws: Vec<Vec<f64>>,
}

impl State {
    pub(super) fn new(settings: &Settings, coding: &Coding, rng: &mut Rng) -> Result<Self> {
        let population = settings.population.or(coding.pick(100, 16));
        setting::generation_fits(population, coding.dimension())?;
        let range = coding.initial_range(settings.initial_range);
        Ok(Self { range, draws: coding.populate(0..coding.dimension(), population, range, rng) })
    }
}

impl Optimizer for State {
    fn ask(&self, coding: &Coding) -> Vec<Genome> {
        self.draws.iter().map(|genes| coding.decode(genes)).collect()
    }

    fn tell(&mut self, _: &[Score], coding: &Coding, rng: &mut Rng) -> Result<()> {
        self.draws.fill_with(|| coding.sample(0..coding.dimension(), self.range, rng));
        Ok(())
    }

    fn asks_for_start(&self) -> bool {
        true
    }

    fn waiting(&self) -> usize {
        self.draws.len()
    }
}
