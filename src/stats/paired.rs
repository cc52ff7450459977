//! Wilcoxon's signed-rank test, as `scipy.stats.wilcoxon` does it by default.

use super::ranks::{normal_cdf, rank};

/// The most pairs for which the test is exact: without ties and zeros, and with them.
const MAX_EXACT: usize = 50;
const MAX_EXACT_WITH_TIES: usize = 13;

/// The test of x against y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SignedRank {
    /// One-tailed: x tends to be smaller than its y.
    pub p_less: f64,
    pub p_greater: f64,
    pub p_two_sided: f64,
    /// Or else by the normal approximation, corrected for ties.
    pub is_exact: bool,
}

/// Pairs of equal values, infinite ones too, are left out. If all are, p is 1.
pub(crate) fn wilcoxon(pairs: &[[f64; 2]]) -> SignedRank {
    let differences = Vec::from_iter(pairs.iter().filter(|[x, y]| x != y).map(|[x, y]| x - y));
    let (ranks, ties) = rank(&Vec::from_iter(differences.iter().map(|difference| difference.abs())));
    let positive: f64 = ranks.iter().zip(&differences).filter(|(_, by)| **by > 0.0).map(|(rank, _)| rank).sum();
    let count = differences.len() as f64;
    let total = count * (count + 1.0) / 2.0;
    let is_plain = ties == 0.0 && differences.len() == pairs.len();
    let is_exact = differences.is_empty() || pairs.len() <= if is_plain { MAX_EXACT } else { MAX_EXACT_WITH_TIES };
    let (p_less, p_greater) = if is_exact {
        // The sum of the negative ranks has the same distribution, and the smaller sum takes less counting.
        let (near, far) = exact_tails(&ranks, positive.min(total - positive));
        if 2.0 * positive <= total { (near, far) } else { (far, near) }
    } else {
        let z = (positive - total / 2.0) / (total * (2.0 * count + 1.0) / 12.0 - ties / 48.0).sqrt();
        (normal_cdf(z), normal_cdf(-z))
    };
    SignedRank { p_less, p_greater, p_two_sided: (2.0 * p_less.min(p_greater)).min(1.0), is_exact }
}

/// The smallest two-sided p that so many pairs can give: all of them point one way.
pub(crate) fn smallest_paired_p(pairs: usize) -> f64 {
    libm::exp2(1.0 - pairs as f64).min(1.0)
}

/// The shares of the subsets of `ranks` that add up to at most `sum`, and to at least that.
fn exact_tails(ranks: &[f64], sum: f64) -> (f64, f64) {
    // Tied ranks may end in a half.
    let halves = |rank: f64| (2.0 * rank) as usize;
    let mut ways = vec![0_u64; halves(sum) + 1];
    ways[0] = 1;
    for step in ranks.iter().copied().map(halves) {
        for reached in (step..ways.len()).rev() {
            ways[reached] += ways[reached - step];
        }
    }
    let (all, at_most) = (1_u64 << ranks.len(), ways.iter().sum::<u64>());
    (at_most as f64 / all as f64, (all - at_most + ways[halves(sum)]) as f64 / all as f64)
}
