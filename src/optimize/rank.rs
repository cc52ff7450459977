//! Ordering by fitness, with failures last.

use crate::genome::Score;
use crate::random::Rng;

/// The cost of a genome whose fitness is not finite. Unlike infinity, it survives JSON.
pub(super) const FAILED: f64 = f64::MAX;

/// The fitness as a finite number. Adding zero makes -0 and 0 tie.
pub(super) fn cost(score: &Score) -> f64 {
    if score.fitness.is_finite() { score.fitness + 0.0 } else { FAILED }
}

/// The mean of the costs that did not fail.
pub(super) fn mean(costs: impl Iterator<Item = f64> + Clone) -> f64 {
    let valid = costs.filter(|&cost| cost < FAILED);
    match valid.clone().count() {
        0 => FAILED,
        count => valid.map(|cost| cost / count as f64).sum::<f64>().clamp(-FAILED, FAILED),
    }
}

/// The indices of `costs`, best first; ties keep their order.
pub(super) fn order(costs: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..costs.len()).collect();
    order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    order
}

/// Linear ranking: of `count` ranks, rank r is drawn with weight `count - r`.
pub(super) fn pick(count: usize, rng: &mut Rng) -> usize {
    // Folding a count x (count + 1) rectangle along its diagonal gives the triangle exactly.
    let (row, column) = (rng.below(count), rng.below(count + 1));
    if column > row { row } else { count - 1 - row }
}

/// Two ranks by linear ranking, which differ unless there is only one.
pub(super) fn pick_two(count: usize, rng: &mut Rng) -> (usize, usize) {
    let first = pick(count, rng);
    loop {
        let second = pick(count, rng);
        if second != first || count == 1 {
            return (first, second);
        }
    }
}

/// `share` of `population`, rounded up.
pub(super) fn share_of(share: f64, population: usize) -> usize {
    // 0.07 x 100 is a little over 7 in floating point.
    (share * population as f64 - 1e-9).ceil() as usize
}

/// How many survive unchanged. At least one place is left for a child.
pub(super) fn elites(share: f64, population: usize) -> usize {
    share_of(share, population).min(population - 1)
}
