//! From the outcomes of episodes to the scores that a run stores.

use rayon::prelude::*;

use crate::experiment::store::run::Scores;
use crate::fitness::{Outcome, Problem, test_seeds};
use crate::genome::Genome;
use crate::measure::Reading;
use crate::stats::{mean, standard_deviation};

/// An outcome with a finite fitness, or what went wrong.
pub(super) fn assess(problem: &Problem, genome: &Genome, seeds: &[u64]) -> Result<Outcome, String> {
    finite(problem.assess(genome, seeds).map_err(|error| error.fault())?)
}

pub(super) fn finite(outcome: Outcome) -> Result<Outcome, String> {
    match [outcome.fitness, outcome.task_fitness].iter().find(|value| !value.is_finite()) {
        Some(value) => Err(format!("the fitness is {value}")),
        None => Ok(outcome),
    }
}

/// The means alone. An objective that weighs nothing may have no finite value, and is then left out, as is
/// an egress time that was not reached.
pub(super) fn scores(problem: &Problem, outcome: &Outcome) -> Scores {
    let names = problem.objectives().iter().map(|(name, _)| name.clone());
    let is_unknown = |name: &String| outcome.lower_bounds.contains(name);
    let objectives = names.clone().zip(outcome.objectives.iter().copied());
    let objectives = objectives.filter(|(name, value)| value.is_finite() && !is_unknown(name)).collect();
    let unknown = names.filter(is_unknown).collect();
    // The sum of one part's terms may overflow where the mean over all does not.
    let [fitness, task_fitness] = [outcome.fitness, outcome.task_fitness].map(|sum| sum.clamp(f64::MIN, f64::MAX));
    Scores { fitness, task_fitness, objectives, cut_off: outcome.cut_off > 0, unknown, ..Scores::default() }
}

/// The means, with what the single episodes and parts show.
pub(super) fn in_detail(problem: &Problem, outcome: &Outcome) -> Scores {
    let count = problem.part_names().count();
    let worst = |played: &[&Outcome]| Some(scores(problem, &worst_of(problem, played)).into());
    let measures = |played: &[&Outcome]| Reading::means(&Vec::from_iter(played.iter().map(|it| &it.readings[..])));
    let part = |index: usize| {
        let played = Vec::from_iter(outcome.played.iter().skip(index).step_by(count));
        Scores { worst: worst(&played), measures: measures(&played), ..scores(problem, &mean_of(problem, &played)) }
    };
    let share_under_threshold = problem.threshold().and_then(|threshold| {
        let is_under = |parts: &[Outcome]| mean_of(problem, &Vec::from_iter(parts)).task_fitness < threshold;
        let episodes = outcome.played.chunks(count.max(1));
        let all = episodes.len();
        (all > 0).then(|| episodes.filter(|parts| is_under(parts)).count() as f64 / all as f64)
    });
    Scores {
        share_under_threshold,
        worst: if count == 0 { worst(&Vec::from_iter(&outcome.played)) } else { None },
        measures: if count == 0 { measures(&Vec::from_iter(&outcome.played)) } else { Vec::new() },
        parts: (0..count).map(part).collect(),
        ..scores(problem, outcome)
    }
}

/// The scores on `count` test episodes, and the standard deviation of the fitness among them.
pub(crate) fn on_test_episodes(problem: &Problem, genome: &Genome, count: usize) -> Result<(Scores, f64), String> {
    let each: Vec<_> = test_seeds(count).into_par_iter().map(|seed| assess(problem, genome, &[seed])).collect();
    let each = each.into_iter().collect::<Result<Vec<Outcome>, String>>()?;
    let deviation = standard_deviation(&Vec::from_iter(each.iter().map(|outcome| outcome.fitness)));
    let mut overall = mean_of(problem, &Vec::from_iter(&each));
    overall.played = each.into_iter().flat_map(|outcome| outcome.played).collect();
    Ok((in_detail(problem, &overall), deviation.unwrap_or_default()))
}

fn mean_of(problem: &Problem, each: &[&Outcome]) -> Outcome {
    reduced(problem, each, |values, _| mean(values).unwrap_or_default())
}

/// Each number where it is highest, or lowest if its weight is negative.
fn worst_of(problem: &Problem, each: &[&Outcome]) -> Outcome {
    let worse = |weight: f64| if weight < 0.0 { f64::min } else { f64::max };
    reduced(problem, each, |values, weight| values.iter().copied().fold(f64::NAN, worse(weight)))
}

/// Applies `reduce` to the values of each number, with its weight.
fn reduced(problem: &Problem, each: &[&Outcome], reduce: impl Fn(&[f64], f64) -> f64) -> Outcome {
    let over = |value: &dyn Fn(&Outcome) -> f64, weight: f64| {
        reduce(&Vec::from_iter(each.iter().map(|outcome| value(outcome))), weight)
    };
    let objectives = problem.objectives().iter().enumerate();
    Outcome {
        cut_off: each.iter().map(|outcome| outcome.cut_off).sum(),
        lower_bounds: each.iter().flat_map(|outcome| outcome.lower_bounds.clone()).collect(),
        fitness: over(&|outcome| outcome.fitness, 1.0),
        task_fitness: over(&|outcome| outcome.task_fitness, 1.0),
        objectives: objectives.map(|(at, &(_, weight))| over(&|outcome| outcome.objectives[at], weight)).collect(),
        ..Outcome::default()
    }
}
