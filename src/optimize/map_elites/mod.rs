//! MAP-Elites (Mouret and Clune 2015) with the emitters of CMA-MAE (Fontaine and Nikolaidis 2023).
//!
//! An emitter is a run of CMA-ES that ranks its candidates by how far each is under the threshold of its cell. The
//! paper's least threshold and its ranges must be known beforehand. Here they can follow the search.

mod archive;
mod grid;
mod settings;

use serde::{Deserialize, Serialize};

use super::cmaes::{self, Recombination, Strategy};
use super::{Encoding, Optimizer, rank, setting};
use crate::error::{Error, Result, unknown_name};
use crate::genome::{Genome, Score, Space};
use crate::random::Rng;
use crate::stats::{quantile, sorted};
use archive::{Archive, Elite};
pub use grid::Grid;
use grid::MAX_DESCRIPTOR;
use settings::Settings;

/// An automatic ceiling lies at least this share of the way from the best cost to the first generation's median.
const CEILING_SHARE: f64 = 0.02;
/// An emitter starts again after this many generations that gained nothing.
const PATIENCE: usize = 50;
/// It also does when all its steps are below this share of the first.
const CONVERGED: f64 = 1e-3;

#[derive(Debug, Serialize, Deserialize)]
struct Emitter {
    strategy: Strategy,
    /// Generations since a candidate was under its threshold, or the best of all.
    stale: usize,
}

impl Emitter {
    fn new(settings: &Settings, mean: Vec<f64>, lambda: usize) -> Self {
        let sigma = settings.sigma.max(cmaes::DEVIATION_RANGE.0);
        Self { strategy: Strategy::new(mean, sigma, lambda, Recombination::Lambda, false, settings.diagonal), stale: 0 }
    }

    fn is_spent(&self, settings: &Settings) -> bool {
        self.stale > PATIENCE || self.strategy.deviations().all(|deviation| deviation < CONVERGED * settings.sigma)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct State {
    settings: Settings,
    /// The places of the axes among the space's descriptors. A space without any has a map of one cell.
    axes: Option<[usize; 2]>,
    archive: Archive,
    emitters: Vec<Emitter>,
    /// The median cost of the first generation that had any.
    first_median: Option<f64>,
    /// Genes that are scored before the emitters' candidates: the start, or the elites whose scores are forgotten.
    returning: Vec<Vec<f64>>,
}

/// The places of the two axes among the descriptors of `space`.
fn find_axes(settings: &Settings, space: &Space) -> Result<Option<[usize; 2]>> {
    let find = |name: &String| {
        let place = space.descriptors.iter().position(|known| known == name);
        place.ok_or_else(|| unknown_name("descriptor", name, &space.descriptors).under("axes"))
    };
    match (&settings.axes[..], &space.descriptors[..]) {
        ([x, y], _) => Ok(Some([find(x)?, find(y)?])),
        (_, []) => Ok(None),
        (_, [only]) => Err(Error::setting("axes", format!("a map has two, and there is only `{only}`"))
            .remedy("add an objective or a measure, which needs no weight")),
        _ => Ok(Some([0, 1])),
    }
}

impl State {
    /// The genes of the generation that waits.
    fn waiting(&self) -> impl Iterator<Item = Vec<f64>> {
        let strategies = self.emitters.iter().map(|emitter| &emitter.strategy);
        let candidates = strategies.flat_map(|strategy| (0..strategy.lambda).map(|k| strategy.candidate(k)));
        self.returning.iter().cloned().chain(candidates)
    }

    fn sample(&mut self, encoding: &Encoding, rng: &mut Rng) {
        let limits = cmaes::Settings::default().limits(encoding);
        for Emitter { strategy, .. } in &mut self.emitters {
            strategy.confine(&limits);
            strategy.sample(rng);
        }
    }

    /// `None` if it failed, or a descriptor could not be measured. It then has no cell.
    fn placed(&self, genes: Vec<f64>, score: &Score, space: &Space) -> Result<Option<Elite>> {
        let (cost, found, needed) = (rank::cost(score), score.descriptors.len(), space.descriptors.len());
        if cost < rank::FAILED && found != needed {
            return Err(Error::input(format!("a score has {found} descriptors, and the space names {needed}"))
                .remedy("name them with `Space::descriptors`, and give their values with `Score::descriptors`"));
        }
        let point = (cost < rank::FAILED).then(|| self.axes.map_or([0.0; 2], |at| at.map(|at| score.descriptors[at])));
        let point = point.filter(|point| point.iter().all(|value| value.abs() <= MAX_DESCRIPTOR));
        Ok(point.map(|point| Elite { genes, cost, point }))
    }

    /// The threshold of a cell that nothing has visited, while the lowest cost is `best`.
    fn ceiling(&self, best: f64, space: &Space) -> f64 {
        let first = self.first_median.unwrap_or(best).max(best);
        let near_best = ((1.0 - CEILING_SHARE) * best + CEILING_SHARE * first).clamp(best, first);
        self.settings.ceiling.or(space.threshold.map_or(near_best, |threshold| threshold.max(near_best)))
    }

    /// Where a spent emitter starts again: at any elite under the ceiling, or else at the best.
    fn new_mean(&self, ceiling: f64, encoding: &Encoding, rng: &mut Rng) -> Vec<f64> {
        let best = self.archive.elites().map(|elite| elite.cost).fold(rank::FAILED, f64::min);
        let good = Vec::from_iter(self.archive.elites().filter(|elite| elite.cost <= ceiling.max(best)));
        match good.get(rng.below(good.len())) {
            Some(elite) => elite.genes.clone(),
            None => encoding.sample(0..encoding.dimension(), 0.0, rng),
        }
    }
}

impl Optimizer for State {
    const NAME: &'static str = "map-elites";
    const DESCRIPTION: &'static str = "finds a map of good controllers that behave differently";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        settings.check()
    }

    fn axes(settings: &Settings) -> Option<Vec<String>> {
        Some(settings.axes.clone())
    }

    fn new(settings: &Settings, encoding: &Encoding, rng: &mut Rng) -> Result<Self> {
        let (dimension, axes) = (encoding.dimension(), find_axes(settings, &encoding.space)?);
        if !settings.diagonal {
            // Together the emitters' matrices are no larger than the largest of `cmaes`.
            let limit = (cmaes::MAX_FULL_DIMENSION.pow(2) / settings.emitters).isqrt();
            cmaes::matrix_fits(dimension, limit)
                .map_err(|error| error.remedy("set `diagonal = true`, or use fewer `emitters` or smaller networks"))?;
        }
        let lambda = cmaes::population(settings.population, dimension)?;
        let grid = Grid {
            axes: axes.map(|axes| axes.map(|at| encoding.space.descriptors[at].clone())).unwrap_or_default(),
            ranges: settings.ranges().map(|range| range.unwrap_or([0.0, 1.0])),
            bins: settings.bins,
        };
        setting::generation_fits(settings.emitters * lambda + grid.cells(), dimension)?;
        let mut state = Self {
            settings: settings.clone(),
            axes,
            archive: Archive::new(grid),
            emitters: (0..settings.emitters).map(|_| Emitter::new(settings, encoding.origin.clone(), lambda)).collect(),
            first_median: None,
            returning: encoding.start.iter().map(|_| encoding.origin.clone()).collect(),
        };
        state.sample(encoding, rng);
        Ok(state)
    }

    fn ask(&self, encoding: &Encoding) -> Result<Vec<Genome>> {
        Ok(self.waiting().map(|genes| encoding.decode(&genes)).collect())
    }

    fn tell(&mut self, scores: &[Score], encoding: &Encoding, rng: &mut Rng) -> Result<()> {
        let placed = self.waiting().zip(scores).map(|(genes, score)| self.placed(genes, score, &encoding.space));
        let placed: Vec<Option<Elite>> = placed.collect::<Result<_>>()?;
        let returned = std::mem::take(&mut self.returning).len();
        if returned > 0 {
            self.archive.clear();
        }
        let costs = sorted(placed.iter().flatten().map(|candidate| candidate.cost / 2.0));
        if self.first_median.is_none() && !costs.is_empty() {
            self.first_median = Some((2.0 * quantile(&costs, 0.5)).clamp(f64::MIN, f64::MAX));
        }
        let known = self.archive.elites().chain(placed[..returned].iter().flatten());
        let record = known.map(|elite| elite.cost).fold(rank::FAILED, f64::min);
        let best = placed.iter().flatten().map(|candidate| candidate.cost).fold(record, f64::min);
        let ceiling = self.ceiling(best, &encoding.space);
        let free = self.settings.ranges().map(|range| range.is_none());
        self.archive.refit(&Vec::from_iter(placed.iter().flatten()), ceiling, free);

        // How far each is over its threshold, halved so that it is finite. Its cost settles a tie.
        let standing = |(candidate, score): (&Option<Elite>, &Score)| {
            let over = |own: &Elite| own.cost / 2.0 - self.archive.threshold(own.point, ceiling) / 2.0;
            (candidate.as_ref().map_or(f64::INFINITY, over), rank::cost(score))
        };
        let standings = Vec::from_iter(placed.iter().zip(scores).skip(returned).map(standing));
        let lambda = standings.len() / self.emitters.len();
        for (emitter, own) in self.emitters.iter_mut().zip(standings.chunks(lambda)) {
            let mut order = Vec::from_iter(0..lambda);
            order.sort_by(|&a, &b| own[a].0.total_cmp(&own[b].0).then(own[a].1.total_cmp(&own[b].1)));
            emitter.strategy.update(&order);
            let gains = own.iter().any(|&(over, cost)| over < 0.0 || cost < record);
            emitter.stale = if gains { 0 } else { emitter.stale + 1 };
        }
        for candidate in placed[returned..].iter().flatten() {
            self.archive.anneal(candidate, ceiling, self.settings.learning_rate);
        }
        placed.into_iter().flatten().for_each(|candidate| self.archive.insert(candidate));

        for index in 0..self.emitters.len() {
            if self.emitters[index].is_spent(&self.settings) {
                self.emitters[index] = Emitter::new(&self.settings, self.new_mean(ceiling, encoding, rng), lambda);
            }
        }
        self.sample(encoding, rng);
        Ok(())
    }

    fn forget_scores(&mut self, _: &mut Rng) {
        self.returning = self.archive.elites().map(|elite| elite.genes.clone()).collect();
    }

    fn asks_for_start(&self) -> bool {
        true
    }

    fn front(&self, encoding: &Encoding) -> Option<Vec<(Genome, Score)>> {
        let mut elites = Vec::from_iter(self.archive.elites());
        elites.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let scored = |elite: &Elite| {
            let mut descriptors = vec![f64::NAN; encoding.space.descriptors.len()];
            self.axes.iter().flatten().zip(elite.point).for_each(|(&at, value)| descriptors[at] = value);
            (encoding.decode(&elite.genes), Score::new(elite.cost).descriptors(descriptors))
        };
        Some(elites.into_iter().map(scored).collect())
    }

    fn displaces(&self, _: &Score, _: &Score) -> bool {
        false
    }

    fn grid(&self) -> Option<Grid> {
        Some(self.archive.grid.clone())
    }
}

#[cfg(test)]
mod tests;
