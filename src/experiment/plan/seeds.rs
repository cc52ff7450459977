//! Tries, before any run, whether a seed changes the episodes of each cell.

use std::collections::BTreeMap;

use super::Plan;
use crate::error::Result;
use crate::fitness::{Problem, test_seeds};
use crate::genome::{Genome, Space};
use crate::optimize::{Algorithm, Search};

/// How many test episodes are set beside the training one.
const TRIED: usize = 3;

impl Plan {
    /// Sets `seed_matters` in the cells that lack it. A user's program may be slow, so it is started only
    /// `with_programs`, and only for a cell that spends on seeds.
    pub(crate) fn try_seeds(&mut self, with_programs: bool) -> Result<()> {
        let mut known = BTreeMap::new();
        for index in 0..self.manifest.cells.len() {
            let cell = &self.manifest.cells[index];
            let may_play = !self.setups[cell.problem].is_command() || (with_programs && !cell.seed_keys().is_empty());
            if cell.seed_matters.is_some() || !may_play {
                continue;
            }
            let key = (cell.problem, cell.searches(), cell.start.clone());
            if !known.contains_key(&key) {
                let problem = self.problem(cell.problem)?;
                known.insert(key.clone(), seed_matters(&problem, self.space(index, &problem), cell.searches()));
            }
            self.manifest.cells[index].seed_matters = known[&key];
        }
        Ok(())
    }
}

/// `None` if an episode fails. The first genome may stand still or have no noise, so a search tries a random one too.
fn seed_matters(problem: &Problem, space: Space, searches: bool) -> Option<bool> {
    let seeds = [problem.training_seeds(1), test_seeds(TRIED)].concat();
    let first = space.start.clone().unwrap_or_else(|| space.default_genome());
    if searches && problem.seed_matters(&random_genome(space)?, &seeds[..2]).ok()? {
        return Some(true);
    }
    problem.seed_matters(&first, &seeds).ok()
}

fn random_genome(space: Space) -> Option<Genome> {
    let algorithm = Algorithm::new("random").and_then(|it| it.set("population", 2)).ok()?;
    Search::new(&algorithm, &Space { start: None, ..space }, 0).ok()?.ask().pop()
}
