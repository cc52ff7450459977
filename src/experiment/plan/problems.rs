//! The problems of a plan. Each holds its recordings and detector, so only the latest few are kept in memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::experiment::execute::runner::locked;
use crate::fitness::{Problem, Setup};

pub(crate) const MAX_KEPT: usize = 32;

#[derive(Default)]
pub(crate) struct Problems {
    /// In the order of the manifest's problems.
    setups: Vec<Setup>,
    kept: Mutex<VecDeque<(usize, Arc<Problem>)>>,
}

impl Problems {
    pub(crate) fn add(&mut self, setup: Setup) -> Result<Arc<Problem>> {
        let problem = self.keep(self.setups.len(), Problem::new(&setup)?);
        self.setups.push(setup);
        Ok(problem)
    }

    pub(crate) fn get(&self, index: usize) -> Result<Arc<Problem>> {
        let kept = locked(&self.kept).iter().find(|entry| entry.0 == index).map(|entry| entry.1.clone());
        kept.map_or_else(|| Ok(self.keep(index, Problem::new(&self.setups[index])?)), Ok)
    }

    fn keep(&self, index: usize, problem: Problem) -> Arc<Problem> {
        let (problem, mut kept) = (Arc::new(problem), locked(&self.kept));
        kept.push_front((index, problem.clone()));
        kept.truncate(MAX_KEPT);
        problem
    }
}
