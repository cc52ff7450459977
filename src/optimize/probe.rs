//! Finding a step size that can improve on a trained start, by trying several.

use serde::{Deserialize, Serialize};

use super::rank;
use crate::random::Rng;

/// The step sizes that are tried, as shares of the largest.
const SHARES: [f64; 5] = [1.0, 0.3, 0.1, 0.03, 0.01];
/// How many samples each gets.
const SAMPLES: usize = 6;
/// A step size is judged by its sample of this rank, since the best alone is often luck.
const JUDGED_RANK: usize = 1;

/// A first generation: the start, and then normal samples round it, from the largest step size to the smallest.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Probe {
    largest: f64,
    pub genes: Vec<Vec<f64>>,
}

impl Probe {
    pub(super) fn new(start: &[f64], largest: f64, rng: &mut Rng) -> Self {
        let steps = SHARES.into_iter().flat_map(|share| [share * largest; SAMPLES]);
        let samples = steps.map(|step| start.iter().map(|gene| gene + step * rng.normal()).collect());
        Self { largest, genes: std::iter::once(start.to_vec()).chain(samples).collect() }
    }

    /// The best genes, and the step size that did best. Of equal ones it takes the largest.
    pub(super) fn conclude(mut self, costs: &[f64]) -> (Vec<f64>, f64) {
        let judged = Vec::from_iter(costs[1..].chunks(SAMPLES).map(|own| own[rank::order(own)[JUDGED_RANK]]));
        (self.genes.swap_remove(rank::order(costs)[0]), self.largest * SHARES[rank::order(&judged)[0]])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_suits_the_distance_to_the_optimum() {
        let step = |distance: f64, seed| {
            let probe = Probe::new(&[distance, 0.0, 0.0, 0.0], 1.0, &mut Rng::new(seed));
            let costs = Vec::from_iter(probe.genes.iter().map(|genes| genes.iter().map(|x| x * x).sum()));
            probe.conclude(&costs).1
        };
        let count = |holds: &dyn Fn(u64) -> bool| (0..20).filter(|&seed| holds(seed)).count();
        assert_eq!(count(&|seed| step(0.02, seed) <= 0.03), 20);
        assert!(count(&|seed| step(20.0, seed) >= 0.3) >= 15);
    }
}
