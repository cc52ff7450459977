//! Scores many genomes at once, so that their episodes can share the lanes.

use rayon::prelude::*;

use super::{Outcome, Problem};
use crate::error::Result;
use crate::fitness::part::Part;
use crate::genome::Genome;
use crate::sim::{Measured, run_ensemble};
use crate::simd::LANES;

/// For each seed and then each part, a genome's episode if it has been played already.
pub(super) type Ahead = Vec<Option<Measured>>;

impl Problem {
    /// How many of `genomes` to give [`Self::evaluate_all`] at a time, if so many `threads` share them.
    pub(crate) fn batch_size(&self, genomes: usize, seeds: usize, threads: usize) -> usize {
        match self.least_ensemble().is_some_and(|least| genomes.saturating_mul(seeds) / least >= threads) {
            true => (1..LANES).find(|count| (count * seeds).is_multiple_of(LANES)).unwrap_or(LANES),
            false => 1,
        }
    }

    /// [`Self::evaluate_without`] for each genome.
    pub(crate) fn evaluate_all(
        &self,
        genomes: &[&Genome],
        seeds: &[u64],
        left_out: Option<usize>,
    ) -> Vec<Result<Outcome>> {
        let ahead = genomes.par_iter().zip(self.play_ahead(genomes, seeds, left_out));
        ahead.map(|(genome, ahead)| self.evaluate_rest(genome, seeds, left_out, ahead)).collect()
    }

    fn least_ensemble(&self) -> Option<usize> {
        self.parts.iter().filter_map(Part::least_ensemble).min()
    }

    /// Plays those of each genome's episodes that make up ensembles.
    pub(super) fn play_ahead(&self, genomes: &[&Genome], seeds: &[u64], left_out: Option<usize>) -> Vec<Ahead> {
        let mut ahead = Vec::from_iter(genomes.iter().map(|_| Ahead::new()));
        if self.least_ensemble().is_none_or(|least| genomes.len() * seeds.len() < least) {
            return ahead;
        }
        let mut episodes = Vec::new();
        for genome in 0..genomes.len() {
            episodes.extend((0..seeds.len()).map(|seed| (genome, seed)));
        }
        let are_alike = |&(a, _): &(usize, usize), &(b, _): &(usize, usize)| {
            genomes[a].networks.iter().zip(&genomes[b].networks).all(|(a, b)| a.is_wired_like(b))
        };
        for (index, part) in self.parts.iter().enumerate().filter(|&(index, _)| left_out != Some(index)) {
            let Some((least, (scene, plan, meters))) = part.least_ensemble().zip(part.simulated()) else { continue };
            let ensembles = episodes.chunk_by(are_alike).flat_map(|alike| alike.chunks(LANES));
            let ensembles = Vec::from_iter(ensembles.filter(|ensemble| ensemble.len() >= least));
            let play = |ensemble: &&[(usize, usize)]| {
                let episodes = ensemble.iter().map(|&(genome, seed)| (genomes[genome], seeds[seed]));
                run_ensemble(scene, plan, &Vec::from_iter(episodes), meters)
            };
            let played: Vec<Vec<Option<Measured>>> = ensembles.par_iter().map(play).collect();
            for (&(genome, seed), measured) in ensembles.iter().copied().flatten().zip(played.into_iter().flatten()) {
                ahead[genome].resize_with(seeds.len() * self.parts.len(), || None);
                ahead[genome][seed * self.parts.len() + index] = measured;
            }
        }
        ahead
    }
}
