//! Plays a genome's episodes, and takes the means of what they score.

use rayon::prelude::*;

use super::Problem;
use super::batches::Ahead;
use crate::error::{Error, Result};
use crate::fitness::part::Played;
use crate::fitness::weighted;
use crate::genome::{Genome, Score};
use crate::measure::Reading;
use crate::sim::{self, Detail, Egress, Measured, Playback};
use crate::trajectory::Tracks;

/// What follows from an [`Outcome::cut_off`] above 0.
pub(crate) const CUT_OFF: &str = "so `duration` cut their travel times short; raise it, and look for a jam";

/// What a genome scores: means over the seeds, and over the parts of a combination.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outcome {
    pub fitness: f64,
    /// The fitness that the threshold is judged on: the scenario's own weights, without the reference's terms.
    pub task_fitness: f64,
    /// Unweighted, in the order of [`Problem::objectives`].
    pub objectives: Vec<f64>,
    /// The agents whose travel times count and were cut short by the end, summed over the episodes.
    pub cut_off: usize,
    /// The egress times that the end of an episode cut short.
    pub lower_bounds: Vec<String>,
    /// Episode by episode, and part by part. [`Problem::evaluate`] has only those of parts that weigh an error.
    pub readings: Vec<Reading>,
    /// The outcome of each part in each episode, episode by episode. An objective that the part lacks is NaN.
    /// [`Problem::evaluate`] leaves it empty.
    pub played: Vec<Outcome>,
}

/// How much of a problem is played and measured.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// Every objective of every part.
    All,
    /// What has a weight, in every part but this one.
    Weighted { left_out: Option<usize> },
}

/// A sum whose mean stays finite if its terms are, even for penalties near the largest float.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    /// The sum over [`Self::SCALE`].
    scaled: f64,
}

impl Mean {
    const SCALE: f64 = (1_u64 << 60) as f64;

    fn add(&mut self, term: f64) {
        self.sum += term;
        self.scaled += term / Self::SCALE;
    }

    fn over(self, count: f64) -> f64 {
        match self.sum.is_finite() || !self.scaled.is_finite() {
            true => self.sum / count,
            false => (self.scaled / count * Self::SCALE).clamp(f64::MIN, f64::MAX),
        }
    }
}

impl Problem {
    /// Scores a genome of [`Self::space`] for a search. An objective that weighs nothing may be NaN.
    pub(crate) fn evaluate(&self, genome: &Genome, seeds: &[u64]) -> Result<Outcome> {
        self.evaluate_without(genome, seeds, None)
    }

    /// The same without one of its parts. An objective that only this part has is 0.
    pub(crate) fn evaluate_without(&self, genome: &Genome, seeds: &[u64], left_out: Option<usize>) -> Result<Outcome> {
        self.evaluate_rest(genome, seeds, left_out, self.play_ahead(&[genome], seeds, left_out).remove(0))
    }

    /// The same, where some episodes were played `ahead`.
    pub(super) fn evaluate_rest(
        &self,
        genome: &Genome,
        seeds: &[u64],
        left_out: Option<usize>,
        ahead: Ahead,
    ) -> Result<Outcome> {
        Ok(self.play(genome, seeds, Extent::Weighted { left_out }, None, ahead)?.0)
    }

    /// Like [`Self::evaluate`], with every objective.
    pub(crate) fn assess(&self, genome: &Genome, seeds: &[u64]) -> Result<Outcome> {
        Ok(self.play(genome, seeds, Extent::All, None, Ahead::new())?.0)
    }

    /// Like [`Self::assess`], with the first episode's tracks in each part if only a user's program can make them again.
    pub(crate) fn assess_to_keep(&self, genome: &Genome, seeds: &[u64]) -> Result<(Outcome, Vec<Tracks>)> {
        let (outcome, playbacks) =
            self.play(genome, seeds, Extent::All, self.is_command().then_some(Detail::Positions), Ahead::new())?;
        Ok((outcome, playbacks.into_iter().map(|playback| playback.tracks).collect()))
    }

    /// Whether it is one scene of our own, with an egress time among its objectives.
    pub(crate) fn measures_egress(&self) -> bool {
        matches!(&self.parts[..], [only] if only.staged().is_some_and(|(scene, _)| scene.measures_egress()))
    }

    /// Assesses one episode, and tells how the building emptied if the problem [measures that](Self::measures_egress).
    pub(crate) fn assess_egress(&self, genome: &Genome, seed: u64) -> Result<(Outcome, Option<Egress>)> {
        let part = &self.parts[0];
        let Some((scene, plan, meters)) = part.simulated().filter(|_| self.measures_egress()) else {
            return Ok((self.assess(genome, &[seed])?, None));
        };
        let record = (part.reference.is_some() || part.measures.is_some()).then_some(Detail::Positions);
        let census = sim::Episode::new(scene, plan, genome, seed, meters, record).and_then(sim::take_census);
        let (measured, egress) = census.map_err(|error| self.setup.locate(0, error))?;
        Ok((self.play(genome, &[seed], Extent::All, None, vec![Some(measured)])?.0, Some(egress)))
    }

    /// Assesses one episode, and records it in each part.
    pub(crate) fn watch(&self, genome: &Genome, seed: u64) -> Result<(Outcome, Vec<Playback>)> {
        self.play(genome, &[seed], Extent::All, Some(Detail::Everything), Ahead::new())
    }

    /// Assesses one episode, and keeps its positions only if a part has a reference, or a user's program made them.
    pub(in crate::fitness) fn assess_to_compare(&self, genome: &Genome, seed: u64) -> Result<(Outcome, Vec<Playback>)> {
        let is_needed = self.is_command() || self.parts.iter().any(|part| part.reference.is_some());
        self.play(genome, &[seed], Extent::All, is_needed.then_some(Detail::Positions), Ahead::new())
    }

    /// [`Self::watch`] for an episode of its only part, which a caller has stepped through.
    pub(in crate::fitness) fn watch_stepped(
        &self,
        genome: &Genome,
        seed: u64,
        stepped: Measured,
    ) -> Result<(Outcome, Vec<Playback>)> {
        self.play(genome, &[seed], Extent::All, Some(Detail::Everything), vec![Some(stepped)])
    }

    /// Idle threads share its episodes and parts. The sums are taken in order, so their bits do not depend on that.
    fn play(
        &self,
        genome: &Genome,
        seeds: &[u64],
        extent: Extent,
        record: Option<Detail>,
        mut ahead: Ahead,
    ) -> Result<(Outcome, Vec<Playback>)> {
        let (mut fitness, mut task_fitness, mut cut_off) = (Mean::default(), Mean::default(), 0);
        let (mut readings, mut lower_bounds) = (Vec::new(), Vec::new());
        let mut objectives = vec![Mean::default(); self.objectives.len()];
        let (mut playbacks, mut played) = (Vec::new(), Vec::new());
        let all = extent == Extent::All;
        let left_out = if let Extent::Weighted { left_out } = extent { left_out } else { None };
        let parts = || (0..self.parts.len()).filter(|&part| left_out != Some(part));
        let rounds = Vec::from_iter((0..seeds.len()).flat_map(|episode| parts().map(move |part| (episode, part))));
        let play = |&(episode, index): &(usize, usize), stepped| {
            let record = record.filter(|_| episode == 0);
            let is_programs = |error: &Error| self.is_command() && error.key().is_empty();
            let locate = |error| if is_programs(&error) { error } else { self.setup.locate(index, error) };
            let played = self.parts[index].play(genome, seeds[episode], all, record, stepped).map_err(locate)?;
            Ok(Played { playback: played.playback.filter(|_| record.is_some()), ..played })
        };
        let take = |&(episode, index): &(usize, usize)| ahead.get_mut(episode * self.parts.len() + index)?.take();
        let stepped = Vec::from_iter(rounds.iter().map(take));
        let open = stepped.iter().filter(|stepped| stepped.is_none()).count();
        // A user's program stops at its first failure, since each may take a whole timeout.
        let results: Vec<Played> = if open <= 1 || self.is_command() {
            rounds.iter().zip(stepped).map(|(round, stepped)| play(round, stepped)).collect::<Result<_>>()?
        } else {
            let results: Vec<Result<Played>> =
                rounds.par_iter().zip(stepped).map(|(round, stepped)| play(round, stepped)).collect();
            results.into_iter().collect::<Result<_>>()?
        };
        for (&(_, index), Played { values, cut_off: cut, lower_bounds: cut_short, playback, readings: read }) in
            rounds.iter().zip(results)
        {
            cut_off += cut;
            lower_bounds.extend(cut_short.iter().cloned());
            played.extend(all.then(|| Outcome {
                readings: read.clone(),
                lower_bounds: cut_short,
                ..self.outcome_of_part(index, &values, cut)
            }));
            readings.extend(read);
            for ((term, column), value) in self.parts[index].terms.iter().zip(&self.columns[index]).zip(values) {
                fitness.add(weighted(term.weight, value));
                task_fitness.add(weighted(term.task_weight, value));
                if let Some(column) = *column {
                    objectives[column].add(value);
                }
            }
            playbacks.extend(playback);
        }
        let episodes = rounds.len() as f64;
        let objectives = objectives.iter().zip(&self.shares).enumerate().map(|(column, (sum, parts))| {
            let is_lacking = left_out.is_some_and(|part| self.columns[part].contains(&Some(column)));
            sum.over((parts - f64::from(is_lacking)).max(1.0) * seeds.len() as f64)
        });
        let (fitness, task_fitness) = (fitness.over(episodes), task_fitness.over(episodes));
        Ok((
            Outcome {
                fitness,
                task_fitness,
                objectives: objectives.collect(),
                cut_off,
                lower_bounds,
                readings,
                played,
            },
            playbacks,
        ))
    }

    /// Of one episode, in which the terms of the part `index` had these `values`.
    fn outcome_of_part(&self, index: usize, values: &[f64], cut_off: usize) -> Outcome {
        let mut outcome = Outcome { objectives: vec![f64::NAN; self.objectives.len()], cut_off, ..Outcome::default() };
        for ((term, column), &value) in self.parts[index].terms.iter().zip(&self.columns[index]).zip(values) {
            outcome.fitness += weighted(term.weight, value);
            outcome.task_fitness += weighted(term.task_weight, value);
            column.iter().for_each(|&column| outcome.objectives[column] = value);
        }
        outcome
    }

    /// What a search is told.
    pub(crate) fn score(&self, outcome: &Outcome) -> Score {
        let weighed = self.objectives.iter().zip(&outcome.objectives).filter(|((_, weight), _)| *weight != 0.0);
        let objectives = weighed.map(|((_, weight), value)| weighted(*weight, *value)).collect();
        let describe = |name: &String| {
            let column = self.objectives.iter().position(|(known, _)| known == name);
            column.map_or(f64::NAN, |column| outcome.objectives[column])
        };
        Score {
            fitness: outcome.fitness,
            objectives,
            descriptors: self.setup.descriptors.iter().map(describe).collect(),
        }
    }
}
