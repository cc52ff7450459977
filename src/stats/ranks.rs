//! Tests on ranks. Infinite values are allowed, and rank at the ends; NaN is not.

use std::f64::consts::SQRT_2;

use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Without ties, the exact test is used when a sample has at most this many values.
const MAX_EXACT: usize = 8;

/// The Mann-Whitney U test of x against y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MannWhitney {
    /// Vargha and Delaney's A: the chance that an x is larger than a y, with ties counting half.
    pub a12: f64,
    /// One-tailed: x tends to be smaller.
    pub p_less: f64,
    /// One-tailed: x tends to be larger.
    pub p_greater: f64,
    pub p_two_sided: f64,
    /// Or else by the normal approximation.
    pub is_exact: bool,
}

/// `None` if a sample is empty.
pub(crate) fn mann_whitney(x: &[f64], y: &[f64]) -> Option<MannWhitney> {
    if x.is_empty() || y.is_empty() {
        return None;
    }
    let statistic = Statistic::of(x, y);
    let small = statistic.ties == 0.0 && x.len().min(y.len()) <= MAX_EXACT;
    let test = statistic.test(if small { Statistic::exact_tail } else { Statistic::normal_tail });
    Some(MannWhitney { is_exact: small, ..test })
}

/// The smallest one-tailed p that samples of these sizes can give: that of complete separation.
pub(crate) fn smallest_p(x_count: usize, y_count: usize) -> f64 {
    1.0 / orderings(x_count, y_count)
}

/// In how many ways two samples can interleave.
fn orderings(x_count: usize, y_count: usize) -> f64 {
    let (few, many) = (x_count.min(y_count), x_count.max(y_count));
    (1..=few).fold(1.0, |ways, step| ways * (many + step) as f64 / step as f64)
}

pub(super) struct Statistic {
    /// The number of pairs with x > y, with ties counting half.
    pub u: f64,
    x_count: usize,
    y_count: usize,
    ties: f64,
}

impl Statistic {
    pub(super) fn of(x: &[f64], y: &[f64]) -> Self {
        let (ranks, ties) = rank(&[x, y].concat());
        let count = x.len() as f64;
        let u = ranks[..x.len()].iter().sum::<f64>() - count * (count + 1.0) / 2.0;
        Self { u, x_count: x.len(), y_count: y.len(), ties }
    }

    fn pairs(&self) -> f64 {
        self.x_count as f64 * self.y_count as f64
    }

    /// The test whose null distribution has the lower `tail`. The upper one follows by symmetry.
    pub(super) fn test(&self, tail: fn(&Self, f64) -> f64) -> MannWhitney {
        let (p_less, p_greater) = (tail(self, self.u), tail(self, self.pairs() - self.u));
        let p_two_sided = (2.0 * p_less.min(p_greater)).min(1.0);
        MannWhitney { a12: self.u / self.pairs(), p_less, p_greater, p_two_sided, is_exact: false }
    }

    /// P(U <= u) by the normal approximation, with the corrections for ties and continuity.
    pub(super) fn normal_tail(&self, u: f64) -> f64 {
        let count = (self.x_count + self.y_count) as f64;
        let variance = self.pairs() / 12.0 * (count + 1.0 - self.ties / (count * (count - 1.0)));
        if variance <= 0.0 {
            return 1.0;
        }
        normal_cdf(-(self.pairs() / 2.0 - u - 0.5) / variance.sqrt())
    }

    /// P(U <= u) without ties. The orderings with each U are the coefficients of a Gaussian binomial.
    pub(super) fn exact_tail(&self, u: f64) -> f64 {
        if u >= self.pairs() {
            return 1.0;
        }
        if u > self.pairs() / 2.0 {
            // Past the middle, the coefficients are small differences of large numbers.
            return 1.0 - self.exact_tail(self.pairs() - u - 1.0);
        }
        let (few, many) = (self.x_count.min(self.y_count), self.x_count.max(self.y_count));
        let mut ways = vec![0.0; u as usize + 1];
        ways[0] = 1.0;
        for step in 1..=few {
            // Multiply by (1 - q^(many + step)) / (1 - q^step).
            for power in (many + step..ways.len()).rev() {
                ways[power] -= ways[power - many - step];
            }
            for power in step..ways.len() {
                ways[power] += ways[power - step];
            }
        }
        ways.iter().sum::<f64>() / orderings(few, many)
    }
}

/// Holm's adjusted p-values, in the order given. The rest of a larger `family` of tests is taken to have p = 1.
pub(crate) fn holm(p: &[f64], family: usize) -> Vec<f64> {
    let mut adjusted = vec![0.0; p.len()];
    let mut highest = 0.0_f64;
    for (rejected, index) in ascending(p).into_iter().enumerate() {
        highest = highest.max(p[index] * (family.max(p.len()) - rejected) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

/// Friedman's test of whether treatments rank alike across blocks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Friedman {
    /// For each treatment; 1 is the smallest.
    pub mean_ranks: Vec<f64>,
    /// Chi-square, corrected for ties.
    pub statistic: f64,
    pub p: f64,
}

/// Each block has a value for every treatment. `None` for fewer than two blocks or treatments.
pub(crate) fn friedman(blocks: &[Vec<f64>]) -> Option<Friedman> {
    let treatments = blocks.get(1).map(Vec::len).filter(|&treatments| treatments > 1)?;
    let (n, k) = (blocks.len() as f64, treatments as f64);
    let (mut sums, mut ties) = (vec![0.0; treatments], 0.0);
    for block in blocks {
        let (ranks, tied) = rank(block);
        sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
        ties += tied;
    }
    let squares: f64 = sums.iter().map(|sum| sum - n * (k + 1.0) / 2.0).map(|excess| excess * excess).sum();
    let untied = 1.0 - ties / (n * k * (k * k - 1.0));
    let statistic = if untied > 0.0 { 12.0 * squares / (n * k * (k + 1.0)) / untied } else { 0.0 };
    let p = ChiSquared::new(k - 1.0).ok()?.sf(statistic);
    Some(Friedman { mean_ranks: sums.iter().map(|sum| sum / n).collect(), statistic, p })
}

/// Ranks from 1, with equal values sharing their mean rank, and the sum of t^3 - t over the groups of t equals.
pub(super) fn rank(values: &[f64]) -> (Vec<f64>, f64) {
    let (mut ranks, mut ties, mut below) = (vec![0.0; values.len()], 0.0, 0.0);
    for equals in ascending(values).chunk_by(|&a, &b| values[a] == values[b]) {
        let count = equals.len() as f64;
        equals.iter().for_each(|&index| ranks[index] = below + (count + 1.0) / 2.0);
        ties += count * count * count - count;
        below += count;
    }
    (ranks, ties)
}

pub(super) fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}
