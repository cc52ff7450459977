//! The ask-and-tell loop, for a function of the caller's own.

use super::{Algorithm, Search};
use crate::error::{Error, Result};
use crate::genome::{Genome, Score, Space};

/// When [`minimize`] ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stop {
    evaluations: u64,
    target: f64,
}

impl Stop {
    /// After exactly this many evaluations.
    pub fn after(evaluations: u64) -> Self {
        Self { evaluations, target: f64::NEG_INFINITY }
    }

    /// Or sooner, at the first fitness that is at most `target`.
    #[must_use]
    pub fn or_at(self, target: f64) -> Self {
        Self { target, ..self }
    }
}

/// What [`minimize`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Best {
    /// The first genome that had the lowest fitness.
    pub genome: Genome,
    /// Its score.
    pub score: Score,
    /// How many evaluations the search made.
    pub evaluations: u64,
    /// How many of them gave NaN or an infinity.
    pub failures: u64,
}

/// Searches `space` for the genome with the lowest `fitness`, which returns an `f64` or a [`Score`].
///
/// It runs on the calling thread; use [`Search`] to evaluate a generation in parallel. It fails if no fitness is finite.
///
/// ```
/// use evocrowd::{Algorithm, Parameter, Space, Stop, minimize};
///
/// let space = Space::new().parameter(Parameter::new("radius", 0.1, 0.6, 0.5));
/// let best = minimize(&Algorithm::new("cne")?, &space, 1, Stop::after(400), |genome| (genome.parameters[0] - 0.3).abs())?;
/// assert!(best.score.fitness < 0.001);
/// # Ok::<(), evocrowd::Error>(())
/// ```
pub fn minimize<T: Into<Score>>(
    algorithm: &Algorithm,
    space: &Space,
    seed: u64,
    stop: Stop,
    mut fitness: impl FnMut(&Genome) -> T,
) -> Result<Best> {
    if stop.evaluations == 0 {
        return Err(Error::input("a search needs at least one evaluation"));
    }
    let mut search = Search::new(algorithm, space, seed)?;
    let (mut best, mut evaluations, mut failures) = (None::<(Genome, Score)>, 0, 0);
    let mut scores = Vec::new();
    'search: loop {
        scores.clear();
        for genome in search.ask() {
            let score: Score = fitness(&genome).into();
            evaluations += 1;
            if !score.fitness.is_finite() {
                failures += 1;
            } else if best.as_ref().is_none_or(|best| score.fitness < best.1.fitness) {
                best = Some((genome, score.clone()));
            }
            if evaluations == stop.evaluations || (score.fitness.is_finite() && score.fitness <= stop.target) {
                break 'search;
            }
            scores.push(score);
        }
        search.tell(&scores)?;
    }
    let (genome, score) = best.ok_or_else(|| {
        Error::failed(format!("all {evaluations} evaluations gave NaN or an infinity"))
            .remedy("check the fitness function")
    })?;
    Ok(Best { genome, score, evaluations, failures })
}
