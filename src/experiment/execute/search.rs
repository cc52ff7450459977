//! The loop of one run: ask, evaluate, tell, and save now and then.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::assess::Job;
use crate::error::Result;
use crate::experiment::store::checkpoint::{Checkpoint, Trial};
use crate::fitness::Outcome;
use crate::genome::Genome;

/// A run works at least this many times as long as it takes to save, unless it is told to save at every step.
const WORK_PER_SAVE: u32 = 20;

impl Job<'_> {
    /// Searches until the budget is used or a stop is asked for, and saves the checkpoint either way.
    pub(crate) fn search(&self, checkpoint: &mut Checkpoint) -> Result<()> {
        let (interval, _under_way) = (self.runner.checkpoint_interval, Arc::clone(&self.runner.searches));
        let mut clock = Instant::now();
        let (mut due, mut unsaved) = (clock + interval, false);
        let (mut genomes, mut seeds) = (Vec::new(), Vec::new());
        while checkpoint.tally.evaluations < self.cell.evaluations && !self.runner.is_stopping() {
            let Checkpoint { tally, search } = &mut *checkpoint;
            if genomes.is_empty() {
                (genomes, seeds) = (search.ask(), self.seeds(search.generations()));
                tally.trials.resize(genomes.len(), None);
            }
            // The budget may end inside a generation. The search is then not told, so that it can go on later.
            let before = tally.evaluations;
            let allowed = usize::try_from(self.cell.evaluations - before).unwrap_or(usize::MAX);
            let open = tally.counted..genomes.len().min(tally.counted.saturating_add(allowed));
            if self.cell.race {
                // Who is dropped depends on the whole generation, whatever the budget.
                let raced = self.race_generation(&genomes, &seeds).into_iter().flatten().skip(open.start);
                tally.trials[open].iter_mut().zip(raced).for_each(|(slot, trial)| *slot = Some(trial));
            } else {
                self.evaluate(&genomes[open.clone()], &seeds, &mut tally.trials[open], due);
            }
            tally.count(&genomes, self.info.threshold);
            if tally.counted == genomes.len() {
                search.tell(&tally.trials.drain(..).flatten().map(|trial| trial.score()).collect::<Vec<_>>())?;
                if self.cell.resample {
                    search.forget_scores();
                    tally.retire_best(self.info.threshold, search.center());
                }
                tally.counted = 0;
                genomes.clear();
            }
            let now = Instant::now();
            let seconds = (now - std::mem::replace(&mut clock, now)).as_secs_f64();
            tally.seconds += seconds;
            self.runner.progress().advance(self.id.cell, tally.evaluations - before, seconds);
            unsaved = now < due;
            if !unsaved {
                self.save(checkpoint)?;
                let pause = if interval.is_zero() { Duration::ZERO } else { now.elapsed() * WORK_PER_SAVE };
                due = Instant::now() + interval.max(pause);
            }
        }
        if unsaved { self.save(checkpoint) } else { Ok(()) }
    }

    fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        self.check_inputs().and_then(|()| checkpoint.save(&self.place))
    }

    /// Fills the empty `trials`, but begins none after a stop, and only one batch for each thread once a save is `due`.
    ///
    /// Threads that have a run of their own take none of these candidates; those with no run left share them.
    fn evaluate(&self, genomes: &[Genome], seeds: &[u64], trials: &mut [Option<Trial>], due: Instant) {
        let mut open: Vec<_> = genomes.iter().zip(trials).filter(|(_, trial)| trial.is_none()).collect();
        let threads = self.runner.threads();
        let size = self.problem.batch_size(open.len(), seeds.len(), self.runner.threads_per_search());
        open.par_chunks_mut(size).with_max_len(1).enumerate().for_each(|(index, batch)| {
            if self.runner.is_stopping() || (index >= threads && Instant::now() >= due) {
                return;
            }
            let genomes = Vec::from_iter(batch.iter().map(|&(genome, _)| genome));
            for ((_, trial), outcome) in batch.iter_mut().zip(self.problem.evaluate_all(&genomes, seeds, self.left_out))
            {
                // The signal that stops us may also have ended a user's simulator, which is not the candidate's fault.
                **trial = Some(self.judge(outcome))
                    .filter(|trial| matches!(trial, Trial::Scored { .. }) || !self.runner.is_stopping());
            }
        });
    }

    pub(super) fn trial(&self, genome: &Genome, seeds: &[u64]) -> Trial {
        self.judge(self.problem.evaluate_without(genome, seeds, self.left_out))
    }

    fn judge(&self, outcome: Result<Outcome>) -> Trial {
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(error) => return Trial::Failed(error.fault()),
        };
        let (score, task_fitness) = (self.problem.score(&outcome), outcome.task_fitness);
        match [score.fitness, task_fitness].iter().chain(&score.objectives).find(|value| !value.is_finite()) {
            Some(value) => Trial::Failed(format!("the fitness is {value}")),
            None => {
                let descriptors =
                    score.descriptors.into_iter().map(|value| value.is_finite().then_some(value)).collect();
                Trial::Scored { fitness: score.fitness, task_fitness, terms: score.objectives, descriptors }
            }
        }
    }
}
