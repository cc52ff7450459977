//! From a saved champion to tracks. This is the only place where a report simulates.

use super::footage::{Footage, Scenery, Staged};
use super::format::number;
use crate::anomaly::Detector;
use crate::error::{Error, Result};
use crate::fitness::{Champion, Problem};
use crate::sim::Playback;
use crate::trajectory::Tracks;

/// Of a scenario that combines more, the first parts are shown.
pub(super) const MAX_PARTS: usize = 8;

/// A champion's first training episode, with what it is to be compared with.
pub(super) struct Replay {
    problem: Problem,
    pub fitness: f64,
    /// The lists have an entry for each part of the scenario, or are empty.
    champion: Vec<Playback>,
    /// The same episode with the controller at its defaults.
    defaults: Vec<Playback>,
    references: Vec<Option<Tracks>>,
}

impl Replay {
    /// Plays `champion` again. `with_reference` also gets its reference's tracks, and the episode before tuning.
    pub(super) fn of(champion: &Champion, with_reference: bool) -> Result<Self> {
        // The run has already said what there is to say about its recordings.
        tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || {
            let problem = Problem::new(&champion.setup)?;
            let genome = problem.genome_of(champion)?;
            let (outcome, playbacks) = problem.watch(&genome, champion.seed)?;
            let now = if champion.seeds.len() > 1 {
                problem.evaluate(&genome, &champion.seeds)?.fitness
            } else {
                outcome.fitness
            };
            if (now - champion.fitness).abs() > 1e-9 * champion.fitness.abs() || !now.is_finite() {
                return Err(Error::failed(format!(
                    "it now scores {} and not {}, so an input file or the program has changed since the run",
                    number(now),
                    number(champion.fitness)
                )));
            }
            let (mut defaults, mut references) = (Vec::new(), Vec::new());
            if with_reference {
                references = (0..playbacks.len().min(MAX_PARTS))
                    .map(|part| problem.reference_episode(part))
                    .collect::<Result<_>>()?;
                let untuned = problem.space().default_genome();
                // Networks at their defaults have zero weights, and nobody moves.
                if untuned != genome && !untuned.parameters.is_empty() {
                    defaults = problem.watch(&untuned, champion.seed).map(|watched| watched.1).unwrap_or_default();
                }
            }
            Ok(Self { problem, fitness: outcome.fitness, champion: playbacks, defaults, references })
        })
    }

    pub(super) fn part_count(&self) -> usize {
        self.champion.len()
    }

    /// Each part, with its detector if the reference is among its crowds: then as the first, and the champion last.
    pub(super) fn parts(&self) -> impl Iterator<Item = (Staged<'_>, Option<&Detector>)> {
        self.problem.stages().zip(&self.champion).take(MAX_PARTS).enumerate().map(|(index, (stage, playback))| {
            let mut staged = Staged::of(&stage, playback);
            let (Some(Some(tracks)), Some(detector)) = (self.references.get(index), stage.detector) else {
                return (staged, None);
            };
            let mut reference =
                Footage::recorded(if stage.synthetic { "Synthetic reference" } else { "Recording" }, tracks);
            reference.segments = detector.own_outliers().segments;
            if !stage.synthetic && stage.scene.spec.reference.is_some() {
                // It was recorded somewhere else.
                reference.scenery = Some(Scenery::of_recording(tracks));
            }
            let before =
                self.defaults.get(index).map(|playback| Footage::simulated("Before tuning", playback, Some(detector)));
            staged.crowds[0].title = if before.is_some() { "After tuning" } else { "Simulation" };
            staged.crowds.splice(0..0, std::iter::once(reference).chain(before));
            (staged, Some(detector))
        })
    }
}
