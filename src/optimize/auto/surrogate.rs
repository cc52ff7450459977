//! Bayesian optimisation of a few parameters: a model of all scores so far chooses what is worth an evaluation.
//!
//! Each term of the fitness has a Gaussian process of its own, since a term is simpler than the sum (Astudillo and
//! Frazier 2019). It models a logarithm, so that a jam does not drown the differences between good candidates.

use serde::{Deserialize, Serialize};

use super::gaussian_process::{Kernel, Observation, Posterior};
use crate::genome::Score;
use crate::optimize::rank;
use crate::random::Rng;
use crate::stats::{mean, standard_deviation};

/// The first generation has this many points for each parameter.
const DESIGN: usize = 6;
/// A fitness of more terms is modelled whole.
const MAX_TERMS: usize = 8;
/// Costs are held within this, so that their differences are finite.
const LARGEST: f64 = 1e150;
/// A term's logarithm is taken of its distance to the lowest, plus this share of the way from the best to the median fitness.
const OFFSET: f64 = 0.25;
/// A candidate is the most hopeful of the `SHORTLIST` best of `DRAWS` points.
const DRAWS: usize = 64;
const SHORTLIST: usize = 16;
/// Draws begin at the model's minimum, or at a point of the best part of all: one in so many.
const LEADERS: usize = 4;
/// The share of the candidates that look elsewhere: half round the start, and half round a random point. Where a term is
/// flat all round the leaders, nothing else finds the place where it falls.
const SCOUTING: f64 = 0.25;
/// The ranges of step sizes: towards the model's minimum, of a plain draw, and after a differential one.
const DESCENT_STEP: (f64, f64) = (0.01, 0.2);
const PLAIN_STEP: (f64, f64) = (0.05, 0.5);
const SMALL_STEP: (f64, f64) = (0.02, 0.1);
const DESCENT_STEPS: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Surrogate {
    /// One for each term.
    kernels: Vec<Kernel>,
    observations: Vec<Observation>,
    /// Of each observation, the terms that sum to its fitness. A failure has none.
    terms: Vec<Vec<f64>>,
    /// The generation that waits, in the unit cube.
    pub waiting: Vec<Vec<f64>>,
    /// Where the model is lowest.
    pub minimum: Vec<f64>,
}

/// The model of one term.
struct Term<'a> {
    posterior: Posterior<'a>,
    /// The mean and the standard deviation of the logarithms, which the posterior has as 0 and 1.
    level: f64,
    spread: f64,
}

/// The fitness at `point` but for a constant, if each term turns out `optimism` standard deviations under its mean.
fn predict(terms: &[Term<'_>], point: &[f64], optimism: f64) -> f64 {
    let of = |Term { posterior, level, spread }: &Term<'_>| {
        let hope = if optimism > 0.0 { optimism * posterior.deviation(point) } else { 0.0 };
        libm::exp(level + spread * (posterior.mean(point) - hope))
    };
    terms.iter().map(of).sum()
}

impl Surrogate {
    /// The first generation is `start` and a Latin hypercube, and at most `most` points.
    pub(super) fn new(start: &[f64], most: usize, rng: &mut Rng) -> Self {
        let count = (DESIGN * start.len()).min(most - 1).max(1);
        let mut waiting = vec![Vec::new(); count];
        for _ in start {
            let mut slices = Vec::from_iter(0..count);
            rng.shuffle(&mut slices);
            let values = slices.into_iter().map(|slice| (slice as f64 + rng.uniform()) / count as f64);
            waiting.iter_mut().zip(values).for_each(|(point, value)| point.push(value));
        }
        waiting.insert(0, start.to_vec());
        Self { kernels: Vec::new(), observations: Vec::new(), terms: Vec::new(), waiting, minimum: start.to_vec() }
    }

    pub(super) fn evaluations(&self) -> usize {
        self.terms.len()
    }

    /// Learns the scores of the waiting points, and chooses `count` new ones. `None` if the model cannot be fitted.
    pub(super) fn tell(&mut self, scores: &[Score], count: usize, rng: &mut Rng) -> Option<()> {
        let generation = self.observations.last().map_or(0, |last| last.generation + 1);
        self.observations.extend(self.waiting.drain(..).map(|point| Observation { point, generation }));
        self.terms.extend(scores.iter().map(terms_of));
        let columns = logarithms(&self.terms);
        self.kernels.resize_with(columns.len(), || Kernel::new(self.minimum.len()));
        let fit = |(kernel, column): (&mut Kernel, Vec<f64>)| {
            let (level, spread) = (mean(&column)?, standard_deviation(&column)?);
            let values = Vec::from_iter(column.iter().map(|log| (log - level) / spread.max(1e-9)));
            kernel.ascend(&Posterior::new(kernel, &self.observations, &values)?);
            Some(Term { posterior: Posterior::new(kernel, &self.observations, &values)?, level, spread })
        };
        let mut terms = self.kernels.iter_mut().zip(columns).map(fit).collect::<Option<Vec<_>>>()?;
        terms.retain(|term| term.spread > 1e-9);
        if terms.is_empty() {
            // All have scored alike, so only a look elsewhere can help.
            self.waiting = (0..count).map(|_| anywhere(self.minimum.len(), rng)).collect();
            return Some(());
        }
        let expected = Vec::from_iter(self.observations.iter().map(|seen| predict(&terms, &seen.point, 0.0)));
        let ranked = rank::order(&expected).into_iter().take((expected.len() / LEADERS).max(2));
        let leaders = Vec::from_iter(ranked.map(|index| &self.observations[index].point[..]));
        self.minimum = descend(&terms, leaders[0], rng);
        // The later candidates of a generation explore more.
        let candidate = |slot: usize| {
            let draws = draws(&self.observations[0].point, &self.minimum, &leaders, rng);
            most_hopeful(&terms, draws, (slot + 1) as f64 / count as f64)
        };
        self.waiting = (0..count).map(candidate).collect();
        Some(())
    }
}

/// Its objectives if they sum to its fitness, and otherwise that alone.
fn terms_of(score: &Score) -> Vec<f64> {
    let Score { fitness, objectives, .. } = score;
    let is_sum = (objectives.iter().sum::<f64>() - fitness).abs() <= 1e-9 * fitness.abs();
    let terms = match objectives.len() {
        _ if *fitness == rank::FAILED => &[],
        1..=MAX_TERMS if is_sum => &objectives[..],
        _ => std::slice::from_ref(fitness),
    };
    terms.iter().map(|term| term.clamp(-LARGEST, LARGEST)).collect()
}

/// For each term, what its model is told of each observation. A failure is worse than the worst in every term.
fn logarithms(observed: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let scored = Vec::from_iter(observed.iter().filter(|terms| !terms.is_empty()));
    let mut sums = Vec::from_iter(scored.iter().map(|terms| terms.iter().sum::<f64>()));
    sums.sort_by(f64::total_cmp);
    let Some(best) = sums.first() else { return Vec::new() };
    // On a plateau the median may be the best.
    let typical = sums[sums.len() / 2..].iter().find(|sum| *sum > best);
    let offset = typical.map_or(1.0, |typical| (OFFSET * (typical - best)).max(f64::MIN_POSITIVE));
    let count = if scored.iter().all(|terms| terms.len() == scored[0].len()) { scored[0].len() } else { 1 };
    let column = |index: usize| {
        let value = |terms: &Vec<f64>| if count == 1 { terms.iter().sum() } else { terms[index] };
        let values = || scored.iter().map(|terms| value(terms));
        let (lowest, highest) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        let above = |terms: &Vec<f64>| if terms.is_empty() { highest - lowest + offset } else { value(terms) - lowest };
        observed.iter().map(|terms| libm::log(above(terms) + offset)).collect()
    };
    (0..count).map(column).collect()
}

/// The lowest point of the model that random steps find from `start`.
fn descend(terms: &[Term<'_>], start: &[f64], rng: &mut Rng) -> Vec<f64> {
    let mut lowest = (predict(terms, start, 0.0), start.to_vec());
    for _ in 0..DESCENT_STEPS {
        let point = near(&lowest.1, DESCENT_STEP, rng);
        let expected = predict(terms, &point, 0.0);
        if expected < lowest.0 {
            lowest = (expected, point);
        }
    }
    lowest.1
}

fn anywhere(dimension: usize, rng: &mut Rng) -> Vec<f64> {
    (0..dimension).map(|_| rng.uniform()).collect()
}

/// The points among which one candidate is chosen. Those of half the candidates that are no scouts move along the
/// difference of two leaders, and so follow a valley in which parameters trade off.
fn draws(start: &[f64], minimum: &[f64], leaders: &[&[f64]], rng: &mut Rng) -> Vec<Vec<f64>> {
    if rng.chance(SCOUTING) {
        let base = if rng.chance(0.5) { start.to_vec() } else { anywhere(start.len(), rng) };
        return (0..DRAWS).map(|_| near(&base, PLAIN_STEP, rng)).collect();
    }
    let is_differential = rng.chance(0.5);
    let draw = |_| {
        let [leader, from, to] = [(); 3].map(|()| leaders[rng.below(leaders.len())]);
        let base = if rng.chance(0.5) { minimum } else { leader };
        if !is_differential {
            return near(base, PLAIN_STEP, rng);
        }
        let scale = rng.between(0.5, 1.2);
        let moved = (0..base.len()).map(|axis| (base[axis] + scale * (to[axis] - from[axis])).clamp(0.0, 1.0));
        near(&Vec::from_iter(moved), SMALL_STEP, rng)
    };
    (0..DRAWS).map(draw).collect()
}

fn most_hopeful(terms: &[Term<'_>], mut draws: Vec<Vec<f64>>, optimism: f64) -> Vec<f64> {
    let shortlist = &rank::order(&Vec::from_iter(draws.iter().map(|point| predict(terms, point, 0.0))))[..SHORTLIST];
    let hopes = Vec::from_iter(shortlist.iter().map(|&index| predict(terms, &draws[index], optimism)));
    draws.swap_remove(shortlist[rank::order(&hopes)[0]])
}

/// Moves about half of the coordinates within the unit cube. The step size is drawn on a logarithmic scale.
fn near(point: &[f64], (least, most): (f64, f64), rng: &mut Rng) -> Vec<f64> {
    let (step, moved) = (least * libm::pow(most / least, rng.uniform()), rng.below(point.len()));
    let shift = |(axis, &value): (usize, &f64)| match axis == moved || rng.chance(0.5) {
        true => (value + step * rng.normal()).clamp(0.0, 1.0),
        false => value,
    };
    point.iter().enumerate().map(shift).collect()
}
