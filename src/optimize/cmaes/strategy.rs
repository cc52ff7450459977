//! One run of CMA-ES. Names and constants are those of Hansen's "The CMA Evolution Strategy: A Tutorial".
//!
//! A Cholesky factor stands in for the symmetric root of C, so the path of sigma sums the normal draws themselves
//! (Krause, Arbonès and Igel 2016). That saves the eigendecomposition.

use serde::{Deserialize, Serialize};

use super::Recombination;
use super::covariance::Covariance;
use super::matrix::Matrix;
use crate::random::Rng;

/// C is rescaled into sigma when its largest variance leaves this range, so that neither drifts out of `f64`.
const VARIANCE_RANGE: std::ops::Range<f64> = 1e-6..1e6;

#[derive(Debug, Serialize, Deserialize)]
struct Constants {
    /// By rank: mu positive weights that sum to 1, then the negative ones of an active update.
    weights: Vec<f64>,
    mu: usize,
    mu_eff: f64,
    c_sigma: f64,
    d_sigma: f64,
    c_c: f64,
    c_1: f64,
    c_mu: f64,
    /// C changes so slowly that its factor serves for this many generations.
    refresh_interval: u64,
}

impl Constants {
    fn new(dimension: usize, lambda: usize, recombination: Recombination, active: bool, diagonal: bool) -> Self {
        let (n, mu) = (dimension as f64, lambda / 2);
        let weightless_rank = match recombination {
            Recombination::Lambda => (lambda as f64 + 1.0) / 2.0,
            Recombination::Mu => mu as f64 + 0.5,
        };
        let raw: Vec<f64> = (1..=lambda).map(|i| libm::log(weightless_rank / i as f64)).collect();
        let (positive, negative) = raw.split_at(mu);
        let sum = |weights: &[f64]| weights.iter().sum::<f64>();
        let effective = |weights: &[f64]| sum(weights) * sum(weights) / squared_length(weights);
        let mu_eff = effective(positive);
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        // A diagonal has fewer entries to learn (Ros and Hansen 2008).
        let speed = if diagonal { (n + 2.0) / 3.0 } else { 1.0 };
        let c_1 = speed * 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let c_mu = (speed * 2.0 * (mu_eff + 1.0 / mu_eff - 1.75) / ((n + 2.0) * (n + 2.0) + mu_eff)).min(1.0 - c_1);
        let total = sum(positive);
        let mut weights: Vec<f64> = positive.iter().map(|weight| weight / total).collect();
        if active {
            let alpha_mu = 1.0 + c_1 / c_mu;
            let alpha_mu_eff = 1.0 + 2.0 * effective(negative) / (mu_eff + 2.0);
            let alpha_positive_definite = (1.0 - c_1 - c_mu) / (n * c_mu);
            let scale = alpha_mu.min(alpha_mu_eff).min(alpha_positive_definite) / -sum(negative);
            weights.extend(negative.iter().map(|weight| weight * scale));
        }
        Self {
            weights,
            mu,
            mu_eff,
            c_sigma,
            d_sigma: 1.0 + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + c_sigma,
            c_c: (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n),
            c_1,
            c_mu,
            refresh_interval: ((0.5 / (n * (c_1 + c_mu))) as u64).max(1),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::optimize) struct Strategy {
    constants: Constants,
    pub lambda: usize,
    generation: u64,
    pub mean: Vec<f64>,
    sigma: f64,
    covariance: Covariance,
    p_sigma: Vec<f64>,
    p_c: Vec<f64>,
    /// A row for each candidate: standard normal numbers, and the step from the mean that they become.
    z: Matrix,
    y: Matrix,
}

impl Strategy {
    pub(in crate::optimize) fn new(
        mean: Vec<f64>,
        sigma: f64,
        lambda: usize,
        recombination: Recombination,
        active: bool,
        diagonal: bool,
    ) -> Self {
        let n = mean.len();
        Self {
            constants: Constants::new(n, lambda, recombination, active, diagonal),
            lambda,
            generation: 0,
            mean,
            sigma,
            covariance: Covariance::identity(n, diagonal),
            p_sigma: vec![0.0; n],
            p_c: vec![0.0; n],
            z: Matrix::zeros(lambda, n),
            y: Matrix::zeros(lambda, n),
        }
    }

    /// Gives later generations `lambda` candidates, with the weights of [`Recombination::Lambda`].
    pub(in crate::optimize) fn resize(&mut self, lambda: usize) {
        if lambda != self.lambda {
            let (n, active) = (self.mean.len(), self.constants.weights.len() > self.constants.mu);
            let diagonal = matches!(self.covariance, Covariance::Diagonal(_));
            self.constants = Constants::new(n, lambda, Recombination::Lambda, active, diagonal);
            (self.lambda, self.z) = (lambda, Matrix::zeros(lambda, n));
        }
    }

    pub(in crate::optimize) fn sample(&mut self, rng: &mut Rng) {
        (0..self.lambda).for_each(|k| fill_normal(self.z.row_mut(k), rng));
        self.y = self.covariance.shape(&self.z, self.lambda);
    }

    pub(in crate::optimize) fn candidate(&self, k: usize) -> Vec<f64> {
        self.mean.iter().zip(self.y.row(k)).map(|(mean, y)| mean + self.sigma * y).collect()
    }

    /// The standard deviation of each coordinate.
    pub(in crate::optimize) fn deviations(&self) -> impl Iterator<Item = f64> {
        (0..self.mean.len()).map(|i| self.sigma * self.covariance.variance(i).sqrt())
    }

    /// Learns from the candidates, which `order` lists best first.
    pub(in crate::optimize) fn update(&mut self, order: &[usize]) {
        let Constants { ref weights, mu, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu, refresh_interval } = self.constants;
        let n = self.mean.len() as f64;
        self.generation += 1;

        let recombine = |rows: &Matrix| {
            let mut sum = vec![0.0; self.mean.len()];
            weights[..mu].iter().zip(order).for_each(|(&weight, &k)| mix(&mut sum, 1.0, weight, rows.row(k)));
            sum
        };
        let (y_w, z_w) = (recombine(&self.y), recombine(&self.z));
        mix(&mut self.mean, 1.0, self.sigma, &y_w);

        mix(&mut self.p_sigma, 1.0 - c_sigma, (c_sigma * (2.0 - c_sigma) * mu_eff).sqrt(), &z_w);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let path_ratio = squared_length(&self.p_sigma).sqrt() / expected_length;
        self.sigma *= libm::exp((c_sigma / d_sigma * (path_ratio - 1.0)).min(1.0));

        let warm_up = (1.0 - libm::pow(1.0 - c_sigma, 2.0 * self.generation as f64)).sqrt();
        let h_sigma = f64::from(path_ratio / warm_up < 1.4 + 2.0 / (n + 1.0));
        mix(&mut self.p_c, 1.0 - c_c, h_sigma * (c_c * (2.0 - c_c) * mu_eff).sqrt(), &y_w);

        let rank_mu = weights.iter().zip(order).map(|(&weight, &k)| {
            // A bad step counts by its direction only, which keeps C positive definite.
            let length = if weight < 0.0 { n / squared_length(self.z.row(k)).max(1e-12) } else { 1.0 };
            (c_mu * weight * length, self.y.row(k))
        });
        let terms: Vec<(f64, &[f64])> = rank_mu.chain([(c_1, &self.p_c[..])]).collect();
        let keep = 1.0 + c_1 * (1.0 - h_sigma) * c_c * (2.0 - c_c) - c_1 - c_mu * weights.iter().sum::<f64>();
        self.covariance.blend(keep, &terms);
        if self.generation.is_multiple_of(refresh_interval) {
            self.covariance.refresh(self.mean.len());
        }
    }

    /// Keeps each coordinate's standard deviation within its `(lowest, highest)`.
    pub(in crate::optimize) fn confine(&mut self, limits: &[(f64, f64)]) {
        let mut largest: f64 = 0.0;
        for (i, &(lowest, highest)) in limits.iter().enumerate() {
            let deviation = self.sigma * self.covariance.variance(i).sqrt();
            let factor = deviation.min(highest).max(lowest) / deviation;
            if factor != 1.0 {
                self.covariance.stretch(i, factor);
                self.p_c[i] *= factor;
            }
            largest = largest.max(self.covariance.variance(i));
        }
        if !VARIANCE_RANGE.contains(&largest) {
            let factor = 1.0 / largest.sqrt();
            self.covariance.stretch_all(factor);
            self.p_c.iter_mut().for_each(|path| *path *= factor);
            self.sigma /= factor;
        }
    }
}

/// `target = keep target + weight other`.
fn mix(target: &mut [f64], keep: f64, weight: f64, other: &[f64]) {
    target.iter_mut().zip(other).for_each(|(target, other)| *target = keep * *target + weight * other);
}

fn squared_length(vector: &[f64]) -> f64 {
    vector.iter().map(|x| x * x).sum()
}

/// Marsaglia's polar method. Unlike `Rng::normal` it keeps both numbers of a pair: they are the main cost here.
fn fill_normal(numbers: &mut [f64], rng: &mut Rng) {
    let (pairs, rest) = numbers.as_chunks_mut::<2>();
    let mut filled = 0;
    while let Some(pair) = pairs.get_mut(filled) {
        *pair = [rng.between(-1.0, 1.0), rng.between(-1.0, 1.0)];
        let s = pair[0] * pair[0] + pair[1] * pair[1];
        // A rejected pair is overwritten. As a branch, this would be mispredicted one time in five.
        filled += usize::from((s > 0.0) & (s < 1.0));
    }
    for [u, v] in pairs {
        let s = *u * *u + *v * *v;
        let factor = (-2.0 * libm::log(s) / s).sqrt();
        (*u, *v) = (*u * factor, *v * factor);
    }
    rest.fill_with(|| rng.normal());
}
