//! Random search: the baseline that every other algorithm must beat.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::erased::IdleSetting;
use super::setting::{self, Auto};
use super::{Encoding, Optimizer};
use crate::error::Result;
use crate::genome::{Genome, Score, Space};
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

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    range: f64,
    draws: Vec<Vec<f64>>,
}

impl Optimizer for State {
    const NAME: &'static str = "random";
    const DESCRIPTION: &'static str = "uniform random search, as a baseline";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        setting::population(settings.population)?;
        setting::step("initial_range", settings.initial_range.0)
    }

    fn idle_settings(_: &Settings, space: &Space) -> Vec<IdleSetting> {
        setting::idle([setting::idle_initial_range(space), ("population", true, "random draws do not depend on it")])
    }

    fn new(settings: &Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        let population = settings.population.or(encoding.pick(100, 16));
        setting::generation_fits(population, encoding.dimension())?;
        let range = encoding.initial_range(settings.initial_range);
        Ok(Self { range, draws: encoding.populate(0..encoding.dimension(), population, range, rng) })
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        Ok(self.draws.iter().map(|genes| encoding.decode(genes)).collect())
    }

    fn tell(&mut self, _: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        self.draws.fill_with(|| encoding.sample(0..encoding.dimension(), self.range, rng));
        Ok(())
    }

    fn asks_for_start(&self) -> bool {
        true
    }
}
