//! Scoring and saving the elites of a map.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::assess::Job;
use super::scores::{assess, on_test_episodes, scores};
use crate::disk;
use crate::error::{Error, Result};
use crate::experiment::store::folder;
use crate::experiment::store::map::{Elite, Map};
use crate::experiment::store::run::{Run, Scores};
use crate::fitness::Outcome;
use crate::genome::Genome;
use crate::optimize::Grid;

impl Job<'_> {
    /// Gives each cell of `grid` to the best of the `members` that fall into it on the run's training episodes.
    pub(super) fn save_map(&self, run: &mut Run, grid: Grid, members: Vec<Genome>) -> Result<()> {
        let seeds = &run.training_seeds;
        let placed = |genome: Genome| {
            let outcome = (!self.runner.is_stopping()).then(|| assess(&self.problem, &genome, seeds).ok())??;
            let point: [f64; 2] = self.problem.score(&outcome).descriptors.try_into().ok()?;
            point.iter().all(|value| value.is_finite()).then(|| (grid.cell_of(point), genome, outcome))
        };
        let mut best: BTreeMap<usize, (Genome, Outcome)> = BTreeMap::new();
        for (cell, genome, outcome) in members.into_par_iter().filter_map(placed).collect::<Vec<_>>() {
            if best.get(&cell).is_none_or(|(_, other)| outcome.fitness < other.fitness) {
                best.insert(cell, (genome, outcome));
            }
        }
        let elite = |(&cell, (genome, outcome)): (&usize, &(Genome, Outcome))| Elite {
            cell,
            trained: scores(&self.problem, outcome),
            fresh: self.means_on_test_episodes(genome),
        };
        let map = Map { elites: best.par_iter().map(elite).collect(), grid };
        if self.runner.is_stopping() {
            return Ok(());
        }
        for cell in 0..map.grid.cells() {
            let path = self.place.elite(&map.file_name(cell));
            match best.get(&cell) {
                Some((genome, outcome)) => {
                    // There are many, so they are not laid out for reading.
                    let bytes = serde_json::to_vec(&self.problem.champion(genome, seeds, outcome));
                    folder::write(&path, &bytes.map_err(|cause| Error::failed(cause.to_string()))?)?;
                }
                // An extended run may have emptied it.
                None => disk::remove(&path)?,
            }
        }
        run.map = Some(map.into());
        Ok(())
    }

    fn means_on_test_episodes(&self, genome: &Genome) -> Option<Scores> {
        let count = (!self.runner.is_stopping()).then_some(self.plan.manifest.test_episodes)?;
        let (scores, _) = on_test_episodes(&self.problem, genome, count).ok()?;
        Some(Scores { worst: None, measures: Vec::new(), parts: Vec::new(), ..scores })
    }
}
