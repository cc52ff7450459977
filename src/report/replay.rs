//! From a saved champion to tracks. This is the only place where a report simulates.

use std::path::Path;

use super::format::number;
use super::view::{CrowdView, Scenery, Staged};
use crate::anomaly::Detector;
use crate::error::{Error, Result};
use crate::fitness::{Champion, Outcome, Problem};
use crate::genome::Genome;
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
    ///
    /// A user's program is never run: its champion has the tracks that were saved beside its `file`.
    pub(super) fn of(champion: &Champion, file: &Path, with_reference: bool) -> Result<Self> {
        quietly(|| {
            let problem = Problem::new(&champion.setup)?;
            let shown = 0..if with_reference { problem.stages().count().min(MAX_PARTS) } else { 0 };
            let references = shown.map(|part| problem.reference_episode(part)).collect::<Result<_>>()?;
            if problem.is_command() {
                let (fitness, champion) = (champion.fitness, problem.saved_playbacks(file)?);
                return Ok(Self { problem, fitness, champion, defaults: Vec::new(), references });
            }
            let (genome, outcome, playbacks) = watch_again(&problem, champion)?;
            let mut defaults = Vec::new();
            if with_reference {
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
        let parts = self.problem.stages().zip(&self.champion).take(MAX_PARTS).enumerate();
        parts.filter(|(_, (_, playback))| !playback.tracks.tracks.is_empty()).map(|(index, (stage, playback))| {
            let mut staged = Staged::of(&stage, playback);
            let (Some(Some(tracks)), Some(detector)) = (self.references.get(index), stage.detector) else {
                return (staged, None);
            };
            let mut reference =
                CrowdView::recorded(if stage.synthetic { "Synthetic reference" } else { "Recording" }, tracks);
            reference.segments = detector.own_outliers().segments;
            if !stage.synthetic && stage.scene.is_some_and(|scene| scene.spec.reference.is_some()) {
                // It was recorded somewhere else.
                reference.scenery = Some(Scenery::of_recording(tracks));
            }
            let before = self
                .defaults
                .get(index)
                .map(|playback| CrowdView::simulated("Before tuning", playback, Some(detector)));
            staged.crowds[0].title = if before.is_some() { "After tuning" } else { "Simulation" };
            staged.crowds.splice(0..0, std::iter::once(reference).chain(before));
            (staged, Some(detector))
        })
    }
}

/// Does `work` without its warnings: the run has already said what there is to say about its recordings.
pub(super) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), work)
}

/// A champion's genome and its first training episode. It is an error if it no longer has its fitness.
pub(super) fn watch_again(problem: &Problem, champion: &Champion) -> Result<(Genome, Outcome, Vec<Playback>)> {
    let genome = problem.genome_of(champion)?;
    let (outcome, playbacks) = problem.watch(&genome, champion.seed)?;
    let now =
        if champion.seeds.len() > 1 { problem.evaluate(&genome, &champion.seeds)?.fitness } else { outcome.fitness };
    if (now - champion.fitness).abs() > 1e-9 * champion.fitness.abs() || !now.is_finite() {
        return Err(Error::failed(format!(
            "it now scores {} and not {}, so an input file or the program has changed since the run",
            number(now),
            number(champion.fitness)
        )));
    }
    Ok((genome, outcome, playbacks))
}
