//! How long a plan will take, from timing a few of its evaluations.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use super::Plan;
use crate::error::{Error, Result};
use crate::experiment::execute::runner::thread_pool;
use crate::experiment::execute::selection::RACE_COST;
use crate::fitness::CUT_OFF;
use crate::optimize::{Algorithm, Search};
use crate::stats::mean;

/// The time that is spent on timing, over all cells. Each cell still takes one evaluation or more.
const TIMING: Duration = Duration::from_millis(1500);
const MAX_TIMING_PER_CELL: Duration = Duration::from_millis(200);
/// A candidate that jams costs many times what the start does. So a search of our own simulation is timed on at least
/// so many, but on no more than one in so many of its cell's evaluations.
const LEAST_TIMED: u64 = 8;
const EVALUATIONS_PER_TIMED: u64 = 100;

pub(crate) struct Estimate {
    /// How many numbers the search varies at its start.
    pub dimension: usize,
    pub seconds_per_evaluation: f64,
    /// For all the cell's runs, on one thread.
    pub seconds: f64,
}

impl Plan {
    /// For each cell. It times the first generations, whose episodes may be longer or shorter than later ones.
    /// It fails if every evaluation of a cell does.
    pub(crate) fn estimate(&self) -> Result<Vec<Estimate>> {
        let allowed = (TIMING / self.manifest.cells.len() as u32).min(MAX_TIMING_PER_CELL);
        let cells = 0..self.manifest.cells.len();
        thread_pool(Some(NonZeroUsize::MIN))?
            .install(|| cells.map(|index| self.estimate_cell(index, allowed)).collect())
    }

    fn estimate_cell(&self, index: usize, allowed: Duration) -> Result<Estimate> {
        let cell = &self.manifest.cells[index];
        let problem = self.problem(cell.problem)?;
        let (space, seeds) = (self.space(index, &problem), problem.training_seeds(cell.repeats));
        let first = space.start.clone().unwrap_or_else(|| space.default_genome());
        // A network of zero weights goes nowhere, which says nothing of its champions.
        let is_telling = !cell.searches() || space.networks.is_empty() || space.start.is_some();
        if is_telling && !problem.is_command() && problem.evaluate(&first, &seeds[..1]).is_ok_and(|it| it.cut_off > 0) {
            tracing::warn!("{}: a trial episode ended with people inside, {CUT_OFF}", cell.title());
        }
        let mut search = self.algorithm(index).map(|algorithm| Search::new(algorithm, &space, 0)).transpose()?;
        let evaluations = if problem.is_command() { 0 } else { cell.evaluations * u64::from(self.manifest.runs) };
        let least = LEAST_TIMED.min(evaluations / EVALUATIONS_PER_TIMED);
        let (clock, mut timed, mut outcome) = (Instant::now(), Vec::new(), Err(None));
        'timing: loop {
            let genomes = search.as_mut().map_or_else(|| vec![first.clone()], Search::ask);
            let mut scores = Vec::new();
            for batch in genomes.chunks(problem.batch_size(genomes.len(), seeds.len(), 1)) {
                let begun = Instant::now();
                let outcomes = problem.evaluate_all(&Vec::from_iter(batch), &seeds, None);
                let seconds = begun.elapsed().as_secs_f64() / batch.len() as f64;
                for played in outcomes {
                    let score = played.map(|outcome| problem.score(&outcome));
                    outcome = outcome.or_else(|_| score.as_ref().map(drop).map_err(|error| Some(error.fault())));
                    timed.push((score.as_ref().map_or(f64::INFINITY, |score| score.fitness), seconds));
                    scores.push(score.unwrap_or(f64::NAN.into()));
                }
                if clock.elapsed() >= allowed && timed.len() as u64 >= least {
                    break 'timing;
                }
            }
            search.as_mut().map(|search| search.tell(&scores)).transpose()?;
        }
        if let Err(Some(fault)) = outcome {
            return Err(Error::failed(format!("{}: every evaluation that was tried failed: {fault}", cell.title())));
        }
        let seconds_per_evaluation = clock.elapsed().as_secs_f64() / timed.len() as f64 * later_share(timed);
        let moves = if cell.sensitivity { 2 * space.free_parameters().count() } else { 0 };
        let measured =
            (usize::from(cell.searches()) + moves + cell.validation.len() + cell.folds) * self.manifest.test_episodes;
        let raced = if cell.resample { RACE_COST * self.manifest.selection_episodes } else { 0 };
        // Each of k folds plays k - 1 of the k parts.
        let searches = cell.folds.max(1) as f64;
        let per_search = 1.0 + (cell.episodes(cell.evaluations as f64) + raced as f64) / cell.repeats as f64;
        let elites = search.and_then(|search| search.grid()).map_or(0, |grid| grid.cells());
        let mapped = elites * (cell.repeats + self.manifest.test_episodes);
        let per_run = searches * per_search + (measured + mapped) as f64 / cell.repeats as f64;
        let seconds = seconds_per_evaluation * per_run * f64::from(self.manifest.runs);
        let mut space = space;
        if self.algorithm(index).is_some_and(Algorithm::grows_networks) {
            space.networks.iter_mut().for_each(|shape| shape.hidden.clear());
        }
        Ok(Estimate { dimension: space.dimension(), seconds_per_evaluation, seconds })
    }
}

/// What a whole search costs for each second that its first candidates would, from their fitness and their seconds.
///
/// It moves towards the better half, which is cheaper where the others jam, but it goes on exploring. So this is the
/// geometric mean of 1 and that half's relative cost.
fn later_share(mut timed: Vec<(f64, f64)>) -> f64 {
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let seconds = Vec::from_iter(timed.iter().map(|&(_, seconds)| seconds));
    match (mean(&seconds[..seconds.len().div_ceil(2)]), mean(&seconds)) {
        (Some(better), Some(all)) if all > 0.0 => (better / all).sqrt(),
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::later_share;

    #[test]
    fn a_search_costs_less_than_first_candidates_that_jam() {
        assert_eq!(later_share(vec![(9.0, 7.0), (1.0, 1.0), (f64::INFINITY, 7.0), (2.0, 1.0)]), 0.5);
        assert_eq!(later_share(vec![(9.0, 3.0)]), 1.0);
    }
}
