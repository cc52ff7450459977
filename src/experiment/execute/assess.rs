//! One run from its folder to its result: the search, and then all that is measured of its champion.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::runner::Runner;
use crate::digest::sha256;
use crate::disk;
use crate::error::Result;
use crate::experiment::plan::Plan;
use crate::experiment::store::basis::Expected;
use crate::experiment::store::checkpoint::{Checkpoint, Failure};
use crate::experiment::store::folder::{self, Folder, RunFolder};
use crate::experiment::store::manifest::{Cell, FORMAT, ProblemInfo, RunId, VERSION};
use crate::experiment::store::named::Named;
use crate::experiment::store::run::{Rise, Run, Scores, Stop, Stored};
use crate::fitness::{Champion, NUMERICS, Outcome, Problem, fresh_seeds};
use crate::genome::{Genome, Parameter};
use crate::random::derive_seed;
use crate::stats::{mean, standard_deviation};
use crate::trajectory::Tracks;

/// How far a parameter is moved each way to measure its effect, as a share of its range.
pub(crate) const SENSITIVITY_STEP: f64 = 0.25;
/// How often a user's program is asked for a champion's scores, so that one stray crash does not cost a whole run.
const CHAMPION_ATTEMPTS: usize = 3;

/// The episodes on which the champions of a fit to a reference are ranked.
const SELECTION_SEEDS: u64 = 5;

/// What is left to do of a run.
pub(crate) enum Remaining {
    Nothing,
    /// Validation or sensitivity that was asked for after it finished.
    Measurements(Box<Run>),
    Everything,
}

impl Remaining {
    pub(crate) fn of(plan: &Plan, cell: &Cell, place: &RunFolder, stored: Stored) -> Result<Self> {
        let Stored::Present(run) = stored else { return Ok(Self::Everything) };
        if run.evaluations > cell.evaluations {
            // Another process has extended the folder since this one began.
            return Ok(Self::Nothing);
        }
        // A failed run is tried again, since its cause may lie outside the experiment.
        let finished = run.evaluations == cell.evaluations && run.stop != Stop::Failed;
        if !finished || folder::read(&place.best())?.map(|bytes| sha256(&bytes)) != run.best_sha256 {
            return Ok(Self::Everything);
        }
        let validated = plan.manifest.validation(cell).all(|other| run.validation.contains_key(&other.scenario));
        let complete = validated && (run.sensitivity.is_some() || !cell.sensitivity);
        Ok(if complete { Self::Nothing } else { Self::Measurements(run) })
    }
}

/// A run that this process has claimed.
pub(crate) struct Job<'a> {
    pub runner: &'a Runner,
    plan: &'a Plan,
    pub id: RunId,
    pub cell: &'a Cell,
    pub info: &'a ProblemInfo,
    pub expected: Expected<'a>,
    pub place: RunFolder,
    pub problem: Arc<Problem>,
    /// Of the training episodes.
    pub seeds: Vec<u64>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(runner: &'a Runner, plan: &'a Plan, folder: &Folder, id: RunId) -> Result<Self> {
        let cell = &plan.manifest.cells[id.cell];
        let problem = plan.problem(cell.problem)?;
        // A run's own episodes do not depend on its cell, so that cells can be compared seed by seed.
        let own = |repeat| derive_seed(plan.manifest.seed, &["episode", &id.number.to_string()], repeat as u64);
        let seeds =
            if cell.vary_seeds { (0..cell.repeats).map(own).collect() } else { problem.training_seeds(cell.repeats) };
        let (info, place) = (plan.manifest.problem(cell), folder.run(cell, id.number));
        Ok(Self { runner, plan, id, cell, info, expected: Expected::of(&plan.manifest, cell), place, problem, seeds })
    }

    /// Does what is left. It gives up early, with its search saved, if the runner is stopping.
    pub(crate) fn finish(&self) -> Result<()> {
        let stored = Run::read_checked(&self.place, &self.expected, self.id.number)?;
        self.set_damage_aside(&stored)?;
        let run = match Remaining::of(self.plan, self.cell, &self.place, stored)? {
            Remaining::Nothing => None,
            Remaining::Measurements(mut run) => {
                let champion = Champion::read(&self.place.best())?;
                self.measure(&mut run, &champion, &self.problem.genome_of(&champion)?)?;
                Some(*run)
            }
            Remaining::Everything => self.run()?,
        };
        // Measurements that a stop has cut short are not results.
        let Some(run) = run.filter(|_| !self.runner.is_stopping()) else { return Ok(()) };
        self.check_inputs()?;
        Run { basis: Some(self.expected.basis.clone().into()), ..run }.write(&self.place)
    }

    /// Nothing is stored that may have been scored on other inputs than those that the manifest names.
    pub(crate) fn check_inputs(&self) -> Result<()> {
        self.plan.watch.check(&self.expected.basis.inputs)
    }

    fn set_damage_aside(&self, stored: &Stored) -> Result<()> {
        let (again, best) = ("it is made again", self.place.best());
        match stored {
            Stored::Damaged(fault) => folder::set_aside(&self.place.result(), fault, again),
            Stored::Foreign(objection) => self.place.set_aside(objection),
            Stored::Present(run) if run.evaluations == self.cell.evaluations && run.best_sha256.is_some() => {
                let altered = folder::read(&best)?.is_some_and(|bytes| Some(sha256(&bytes)) != run.best_sha256);
                if altered { folder::set_aside(&best, "it is not the run's champion", again) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    fn run(&self) -> Result<Option<Run>> {
        let Cell { id, scenario, controller, algorithm, evaluations, .. } = self.cell.clone();
        let mut run = Run {
            format: FORMAT,
            version: VERSION.into(),
            numerics: NUMERICS,
            cell: id,
            scenario,
            controller,
            algorithm,
            run: self.id.number,
            seed: self.cell.seed(self.plan.manifest.seed, self.id.number),
            training_seeds: self.seeds.clone(),
            evaluations,
            ..Run::default()
        };
        let space = self.plan.space(self.id.cell, &self.problem);
        let Some(algorithm) = self.plan.algorithm(self.id.cell) else {
            let clock = Instant::now();
            run.seed = self.seeds[0];
            self.crown(&mut run, &space.start.clone().unwrap_or_else(|| space.default_genome()), None)?;
            run.seconds = clock.elapsed().as_secs_f64();
            self.runner.progress().advance(self.id.cell, 1, run.seconds);
            return Ok(Some(run));
        };
        let mut checkpoint = Checkpoint::resume(self, algorithm, &space, run.seed)?;
        self.search(&mut checkpoint)?;
        let Checkpoint { tally, search } = checkpoint;
        if tally.evaluations != evaluations || self.runner.is_stopping() {
            return Ok(None);
        }
        self.save_failures(&tally.failures)?;
        (run.failed_evaluations, run.error) = (tally.failed_evaluations, tally.first_failure);
        (run.seconds, run.curve) = (tally.seconds, tally.curve);
        if let Some(best) = tally.best {
            self.crown(&mut run, &best.genome, Some(best.fitness))?;
            run.evaluations_to_threshold = tally.evaluations_to_threshold.filter(|_| run.trained.is_some());
            let score = || Some(self.problem.score(&self.problem.evaluate(&best.genome, &self.seeds).ok()?));
            self.save_front(&mut run, search.front_with(&best.genome, score))?;
            if run.trained.is_none() && self.plan.programs.are_out_of_step() {
                // It may hold another candidate's score, so the next try begins anew.
                disk::remove(&self.place.checkpoint())?;
            }
        } else {
            disk::remove(&self.place.checkpoint())?;
            disk::remove(&self.place.progress())?;
        }
        Ok(Some(run))
    }

    fn save_failures(&self, failures: &[Failure]) -> Result<()> {
        if failures.is_empty() {
            return disk::remove(&self.place.failures());
        }
        folder::write_with(&self.place.failures(), |file| {
            failures.iter().try_for_each(|Failure { evaluation, parameters, message }| {
                let named = self.info.parameters.iter().zip(parameters);
                let values: String =
                    named.map(|(parameter, value)| format!(", {} = {value}", parameter.name)).collect();
                writeln!(file, "== evaluation {evaluation}{values}\n{message}\n")
            })
        })
    }

    /// Reading a result folder never runs a command, so the tracks that one wrote for the champion are kept.
    fn save_tracks(&self, parts: &[Tracks]) -> Result<()> {
        parts.iter().enumerate().try_for_each(|(part, tracks)| {
            let path = Champion::tracks_file(&self.place.best(), part);
            if tracks.tracks.is_empty() { disk::remove(&path) } else { tracks.write_at(&path, None).map(drop) }
        })
    }

    /// Saves and measures the champion. `searched` is the fitness that the search saw.
    fn crown(&self, run: &mut Run, genome: &Genome, searched: Option<f64>) -> Result<()> {
        let attempt = || {
            let (outcome, tracks) = self.problem.assess_to_keep(genome, &self.seeds).map_err(|error| error.fault())?;
            finite(outcome).map(|outcome| (outcome, tracks))
        };
        let attempts = if self.problem.is_command() { CHAMPION_ATTEMPTS } else { 1 };
        let (outcome, tracks) = match (1..attempts).fold(attempt(), |result, _| result.or_else(|_| attempt())) {
            Ok(assessed) => assessed,
            Err(fault) => {
                run.error = Some(fault);
                return Ok(());
            }
        };
        self.save_tracks(&tracks)?;
        let champion = self.problem.champion(genome, &self.seeds, &outcome);
        let bytes = folder::json(&champion)?;
        folder::write(&self.place.best(), &bytes)?;
        run.best_sha256 = Some(sha256(&bytes));
        run.stop = if searched.is_some() { Stop::Budget } else { Stop::Simulated };
        run.trained = Some(Scores { fitness: searched.unwrap_or(outcome.fitness), ..scores(&self.problem, &outcome) });
        let names = self.info.parameters.iter().map(|parameter| parameter.name.clone());
        run.parameters = names.zip(genome.parameters.iter().copied()).collect();
        if searched.is_some() {
            match on_fresh_seeds(&self.problem, genome) {
                Ok((scores, sd)) => (run.fresh, run.fresh_sd) = (Some(scores), Some(sd)),
                Err(fault) => run.error = run.error.take().or(Some(fault)),
            }
            if self.info.floor.is_some() {
                let seeds: Vec<u64> = (0..SELECTION_SEEDS).map(|index| derive_seed(0, &["selection"], index)).collect();
                run.selection_fitness = assess(&self.problem, genome, &seeds).ok().map(|outcome| outcome.fitness);
            }
        } else {
            // Nothing was trained on this run's episodes, so they are fresh.
            run.fresh = run.trained.clone();
        }
        self.measure(run, &champion, genome)
    }

    fn save_front(&self, run: &mut Run, members: Vec<Genome>) -> Result<()> {
        let outcomes: Vec<_> = members.par_iter().map(|genome| assess(&self.problem, genome, &self.seeds)).collect();
        for (genome, outcome) in
            members.iter().zip(outcomes).filter_map(|(genome, outcome)| Some((genome, outcome.ok()?)))
        {
            let champion = self.problem.champion(genome, &self.seeds, &outcome);
            folder::write(&self.place.front(run.front.len()), &folder::json(&champion)?)?;
            run.front.push(scores(&self.problem, &outcome));
        }
        // An extended run may have a smaller front than before.
        let stale = (run.front.len()..).map(|index| self.place.front(index));
        stale.take_while(|path| path.exists()).try_for_each(|path| disk::remove(&path))
    }

    /// Adds the validation and the sensitivity that `run` lacks.
    fn measure(&self, run: &mut Run, champion: &Champion, genome: &Genome) -> Result<()> {
        for &index in &self.cell.validation {
            let name = &self.plan.manifest.problems[index].scenario;
            if !run.validation.contains_key(name) && !self.runner.is_stopping() {
                let frozen = self.plan.with_champion(index, champion)?;
                let scores = on_fresh_seeds(&frozen, &frozen.space().default_genome());
                let scores = scores.map_err(|fault| run.error.get_or_insert(fault)).ok();
                run.validation.insert(name.clone(), scores.map(|(scores, _)| scores));
            }
        }
        if self.cell.sensitivity && run.sensitivity.is_none() {
            let base = run.fresh.as_ref().map(|scores| scores.fitness);
            run.sensitivity = Some(base.map(|base| self.sensitivity(genome, base)).unwrap_or_default());
        }
        Ok(())
    }

    /// It is measured on the fresh seeds: on its training seeds a champion is lucky, and any change would look bad.
    fn sensitivity(&self, genome: &Genome, base: f64) -> Named<Rise> {
        let rise = |index: usize, parameter: &Parameter, step: f64| {
            let mut changed = genome.clone();
            changed.parameters[index] = step_from(parameter, genome.parameters[index], step)?;
            if self.runner.is_stopping() {
                return None;
            }
            on_fresh_seeds(&self.problem, &changed).ok().map(|(scores, _)| scores.fitness - base)
        };
        let tuned = self.info.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_fixed());
        let both_ways = |(index, parameter): (usize, &Parameter)| {
            let [lower, higher] = [-SENSITIVITY_STEP, SENSITIVITY_STEP].map(|step| rise(index, parameter, step));
            (parameter.name.clone(), Rise { lower, higher })
        };
        tuned.map(both_ways).collect()
    }
}

/// The value `step` of the range away, or the bound before it. `None` if that leaves under a third of the step.
fn step_from(parameter: &Parameter, value: f64, step: f64) -> Option<f64> {
    let from = parameter.unit_of(value);
    let mut moved = parameter.value_at((from + step).clamp(0.0, 1.0));
    if parameter.integer && moved == value {
        moved = (value + step.signum()).clamp(parameter.min, parameter.max);
    }
    ((parameter.unit_of(moved) - from).abs() >= step.abs() / 3.0).then_some(moved)
}

/// An outcome with a finite fitness, or what went wrong.
fn assess(problem: &Problem, genome: &Genome, seeds: &[u64]) -> Result<Outcome, String> {
    finite(problem.assess(genome, seeds).map_err(|error| error.fault())?)
}

fn finite(outcome: Outcome) -> Result<Outcome, String> {
    match [outcome.fitness, outcome.task_fitness].iter().find(|value| !value.is_finite()) {
        Some(value) => Err(format!("the fitness is {value}")),
        None => Ok(outcome),
    }
}

/// An objective that weighs nothing may have no finite value, and is then left out.
fn scores(problem: &Problem, outcome: &Outcome) -> Scores {
    let names = problem.objectives().iter().map(|(name, _)| name.clone());
    let objectives = names.zip(outcome.objectives.iter().copied()).filter(|(_, value)| value.is_finite()).collect();
    Scores { fitness: outcome.fitness, task_fitness: outcome.task_fitness, objectives, cut_off: outcome.cut_off > 0 }
}

/// The mean scores on the fresh seeds, and the standard deviation of the fitness among them.
pub(crate) fn on_fresh_seeds(problem: &Problem, genome: &Genome) -> Result<(Scores, f64), String> {
    let each: Vec<_> = fresh_seeds().into_par_iter().map(|seed| assess(problem, genome, &[seed])).collect();
    let each = each.into_iter().collect::<Result<Vec<Outcome>, String>>()?;
    let column = |value: &dyn Fn(&Outcome) -> f64| each.iter().map(value).collect::<Vec<f64>>();
    let average = |value: &dyn Fn(&Outcome) -> f64| mean(&column(value)).unwrap_or_default();
    let overall = Outcome {
        cut_off: each.iter().map(|outcome| outcome.cut_off).sum(),
        fitness: average(&|outcome| outcome.fitness),
        task_fitness: average(&|outcome| outcome.task_fitness),
        objectives: (0..problem.objectives().len()).map(|at| average(&|outcome| outcome.objectives[at])).collect(),
    };
    Ok((scores(problem, &overall), standard_deviation(&column(&|outcome| outcome.fitness)).unwrap_or_default()))
}
