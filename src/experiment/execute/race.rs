//! Racing a generation by successive halving: those who fall behind play no more of its episodes.

use rayon::prelude::*;

use super::assess::Job;
use crate::experiment::store::checkpoint::Trial;
use crate::experiment::store::manifest::RACE_ROUNDS;
use crate::genome::Genome;

/// A candidate's means over the episodes that it has played.
struct Entrant {
    index: usize,
    fitness: f64,
    task_fitness: f64,
    terms: Vec<f64>,
}

impl Job<'_> {
    /// A trial for each of `genomes`, or `None` if the runner is stopping.
    pub(super) fn race_generation(&self, genomes: &[Genome], seeds: &[u64]) -> Option<Vec<Trial>> {
        let play = |index: usize, episodes: std::ops::Range<usize>| {
            (!self.runner.is_stopping()).then(|| self.trial(&genomes[index], &seeds[episodes]))
        };
        race(genomes.len(), seeds.len(), play).filter(|_| !self.runner.is_stopping())
    }
}

/// `play` gives a candidate's means over some of the `repeats` episodes.
///
/// Those who finish keep their means. One who is dropped gets the worst fitness of those who stayed, plus the distance
/// by which it lay behind the last of them. So ranks are in the order of leaving the race.
fn race(
    count: usize,
    repeats: usize,
    play: impl Fn(usize, std::ops::Range<usize>) -> Option<Trial> + Sync,
) -> Option<Vec<Trial>> {
    let enter = |index| Entrant { index, fitness: 0.0, task_fitness: 0.0, terms: Vec::new() };
    let (mut field, mut dropped) = (Vec::from_iter((0..count).map(enter)), Vec::new());
    let (mut trials, mut played) = (vec![None; count], 0);
    for (episodes, places) in RACE_ROUNDS.map(|(time, field)| (repeats.div_ceil(time), count.div_ceil(field))) {
        if episodes == played {
            continue;
        }
        if places < field.len() {
            field.sort_by(|a, b| a.fitness.total_cmp(&b.fitness));
            let behind = field.split_off(places);
            dropped.push((field[places - 1].fitness, behind));
        }
        let results: Option<Vec<Trial>> =
            field.par_iter().with_max_len(1).map(|entrant| play(entrant.index, played..episodes)).collect();
        let (mut results, share) = (results?.into_iter(), (episodes - played) as f64 / episodes as f64);
        let blend = |mean: &mut f64, new: f64| *mean = (*mean * (1.0 - share) + new * share).clamp(f64::MIN, f64::MAX);
        field.retain_mut(|entrant| match results.next() {
            Some(Trial::Scored { fitness, task_fitness, terms, .. }) => {
                blend(&mut entrant.fitness, fitness);
                blend(&mut entrant.task_fitness, task_fitness);
                entrant.terms.resize(terms.len(), 0.0);
                entrant.terms.iter_mut().zip(terms).for_each(|(mean, term)| blend(mean, term));
                true
            }
            failure => {
                trials[entrant.index] = failure;
                false
            }
        });
        played = episodes;
    }
    let mut worst = field.iter().map(|entrant| entrant.fitness).reduce(f64::max);
    for Entrant { index, fitness, task_fitness, terms } in field {
        trials[index] = Some(Trial::Scored { fitness, task_fitness, terms, descriptors: Vec::new() });
    }
    for (last, behind) in dropped.into_iter().rev() {
        let base = worst.unwrap_or(last);
        for Entrant { index, fitness, terms, .. } in behind {
            let fitness = (base + (fitness - last)).max(base.next_up()).min(f64::MAX);
            (trials[index], worst) = (Some(Trial::Dropped { fitness, terms }), Some(fitness));
        }
    }
    trials.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn scored(fitness: f64) -> Option<Trial> {
        Some(Trial::Scored { fitness, task_fitness: fitness, terms: vec![fitness], descriptors: Vec::new() })
    }

    /// Candidate i scores 7 - i, plus 10 for each episode that went before.
    #[test]
    fn half_the_episodes_are_played_and_the_dropped_rank_behind_although_theirs_were_easier() {
        let episodes = AtomicUsize::new(0);
        let trials = race(8, 8, |index, played| {
            episodes.fetch_add(played.len(), Ordering::Relaxed);
            scored(7.0 - index as f64 + 5.0 * (played.start + played.end - 1) as f64)
        });
        let trials = trials.unwrap();
        assert_eq!(episodes.into_inner(), 32);
        assert_eq!(
            Vec::from_iter(trials.iter().map(|it| it.score().fitness)),
            [42., 41., 40., 39., 38., 37., 36., 35.]
        );
        assert_eq!(trials.iter().position(|trial| !matches!(trial, Trial::Dropped { .. })), Some(6));
        assert_eq!(trials[7].score().objectives, [35.0]);
    }

    #[test]
    fn a_late_failure_is_a_failure_and_a_stop_gives_nothing() {
        let fails_late = |index: usize, played: std::ops::Range<usize>| match index == 0 && played.start > 0 {
            true => Some(Trial::Failed("no".into())),
            false => scored(index as f64),
        };
        let trials = race(4, 2, fails_late).unwrap();
        assert!(matches!(trials[..], [Trial::Failed(_), Trial::Dropped { fitness: 1.0, .. }, _, _]));
        assert!(race(4, 4, |_, played| scored(1.0).filter(|_| played.end < 4)).is_none());
    }
}
