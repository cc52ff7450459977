//! Gaussian process regression, as in chapters 2, 4 and 5 of Rasmussen and Williams (2006).
//!
//! The covariance is the sum of a Matérn 5/2 kernel with a length for each coordinate, a constant, the noise of each
//! value, and a noise that the values of one generation share, since they may come from the same episodes.

use serde::{Deserialize, Serialize};

use crate::optimize::cmaes::Matrix;

/// The median and the logarithm's standard deviation of the priors: of a length, and of the three amplitudes.
const LENGTH_PRIOR: (f64, f64) = (0.7, 1.0);
const AMPLITUDE_PRIORS: [(f64, f64); 3] = [(1.0, 0.5), (0.2, 1.5), (0.1, 1.5)];
/// The variance of the constant. The values are standardised.
const CONSTANT: f64 = 1.0;
/// No hyperparameter leaves this range of logarithms, within which the covariance has a Cholesky factor.
const LOG_RANGE: (f64, f64) = (-4.0, 3.0);
/// The smallest and the largest step of a logarithm.
const STEP_RANGE: (f64, f64) = (0.02, 0.4);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Observation {
    pub point: Vec<f64>,
    pub generation: usize,
}

/// The hyperparameters, and the state of their ascent by Rprop (Riedmiller and Braun 1993).
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Kernel {
    /// Of the lengths, and then of the amplitudes of the signal, the own noise and the shared noise.
    logs: Vec<f64>,
    /// The last step of each.
    steps: Vec<f64>,
}

fn priors(dimension: usize) -> impl Iterator<Item = (f64, f64)> {
    std::iter::repeat_n(LENGTH_PRIOR, dimension).chain(AMPLITUDE_PRIORS)
}

impl Kernel {
    pub(super) fn new(dimension: usize) -> Self {
        let logs = Vec::from_iter(priors(dimension).map(|(median, _)| libm::log(median)));
        Self { steps: vec![STEP_RANGE.1; logs.len()], logs }
    }

    /// One step towards the hyperparameters that are likeliest after `posterior`'s data.
    pub(super) fn ascend(&mut self, posterior: &Posterior<'_>) {
        let priors = priors(posterior.precisions.len());
        let state = self.logs.iter_mut().zip(&mut self.steps);
        for ((log, step), (slope, (median, spread))) in state.zip(posterior.gradient().into_iter().zip(priors)) {
            let slope = slope - (*log - libm::log(median)) / (spread * spread);
            let size = step.abs() * if slope * *step > 0.0 { 1.2 } else { 0.5 };
            *step = size.clamp(STEP_RANGE.0, STEP_RANGE.1).copysign(slope);
            *log = (*log + *step).clamp(LOG_RANGE.0, LOG_RANGE.1);
        }
    }
}

/// What is believed of the function after some values.
pub(super) struct Posterior<'a> {
    observations: &'a [Observation],
    /// One over the square of each length.
    precisions: Vec<f64>,
    /// Of the signal, the own noise and the shared noise.
    variances: [f64; 3],
    /// The upper Cholesky factor of the values' covariance.
    root: Matrix,
    /// The values, times the inverse of that covariance.
    alpha: Vec<f64>,
}

impl<'a> Posterior<'a> {
    /// `None` if rounding leaves the covariance without a factor.
    pub(super) fn new(kernel: &Kernel, observations: &'a [Observation], values: &[f64]) -> Option<Self> {
        let (lengths, amplitudes) = kernel.logs.split_last_chunk::<3>()?;
        let count = observations.len();
        let mut posterior = Self {
            observations,
            precisions: lengths.iter().map(|log| libm::exp(-2.0 * log)).collect(),
            variances: amplitudes.map(|log| libm::exp(2.0 * log)),
            root: Matrix::zeros(count, count),
            alpha: values.to_vec(),
        };
        let ([_, own, shared], mut covariance) = (posterior.variances, Matrix::zeros(count, count));
        for (i, a) in observations.iter().enumerate() {
            for (cell, b) in covariance.row_mut(i)[i..].iter_mut().zip(&observations[i..]) {
                let noise = shared * f64::from(a.generation == b.generation);
                *cell = posterior.matern(&a.point, &b.point).0 + CONSTANT + noise;
            }
            covariance.row_mut(i)[i] += own;
        }
        covariance.cholesky(&mut posterior.root).then_some(())?;
        let Self { root, alpha, .. } = &mut posterior;
        whiten(root, alpha);
        for i in (0..count).rev() {
            let known: f64 = root.row(i)[i + 1..].iter().zip(&alpha[i + 1..]).map(|(a, b)| a * b).sum();
            alpha[i] = (alpha[i] - known) / root.row(i)[i];
        }
        Some(posterior)
    }

    /// The signal's covariance, and how fast it falls with half the square of the scaled distance.
    fn matern(&self, a: &[f64], b: &[f64]) -> (f64, f64) {
        let squared: f64 = a.iter().zip(b).zip(&self.precisions).map(|((a, b), scale)| (a - b) * (a - b) * scale).sum();
        let distance = (5.0 * squared).sqrt();
        let decay = self.variances[0] * libm::exp(-distance);
        (decay * (1.0 + distance + distance * distance / 3.0), decay * (1.0 + distance) * 5.0 / 3.0)
    }

    fn covariances(&self, point: &[f64]) -> impl Iterator<Item = f64> {
        self.observations.iter().map(move |seen| self.matern(point, &seen.point).0 + CONSTANT)
    }

    pub(super) fn mean(&self, point: &[f64]) -> f64 {
        self.covariances(point).zip(&self.alpha).map(|(covariance, alpha)| covariance * alpha).sum()
    }

    /// The standard deviation of the function there, without the noise.
    pub(super) fn deviation(&self, point: &[f64]) -> f64 {
        let mut explained = Vec::from_iter(self.covariances(point));
        whiten(&self.root, &mut explained);
        (self.variances[0] + CONSTANT - explained.iter().map(|x| x * x).sum::<f64>()).max(0.0).sqrt()
    }

    /// That of the logarithm of the marginal likelihood, by the logarithm of each hyperparameter.
    fn gradient(&self) -> Vec<f64> {
        let count = self.alpha.len();
        let mut whitened = Matrix::identity(count);
        (0..count).for_each(|row| whiten(&self.root, whitened.row_mut(row)));
        let (whitened, mut inverse) = (whitened.transposed(), Matrix::zeros(count, count));
        inverse.blend_upper(0.0, &whitened, &whitened);
        let (mut lengths, mut amplitudes) = (vec![0.0; self.precisions.len()], [0.0; 3]);
        for (i, a) in self.observations.iter().enumerate() {
            for (j, b) in self.observations.iter().enumerate().skip(i) {
                let weight = (self.alpha[i] * self.alpha[j] - inverse.row(i)[j]) * if i == j { 0.5 } else { 1.0 };
                let (signal, fall) = self.matern(&a.point, &b.point);
                for (axis, sum) in lengths.iter_mut().enumerate() {
                    let apart = a.point[axis] - b.point[axis];
                    *sum += weight * fall * apart * apart * self.precisions[axis];
                }
                amplitudes[0] += 2.0 * weight * signal;
                amplitudes[1] += 2.0 * weight * self.variances[1] * f64::from(i == j);
                amplitudes[2] += 2.0 * weight * self.variances[2] * f64::from(a.generation == b.generation);
            }
        }
        lengths.into_iter().chain(amplitudes).collect()
    }
}

/// Divides `vector` by the transpose of the upper triangular `root`.
fn whiten(root: &Matrix, vector: &mut [f64]) {
    for i in 0..vector.len() {
        let (row, value) = (root.row(i), vector[i] / root.row(i)[i]);
        vector[i] = value;
        if value != 0.0 {
            vector[i + 1..].iter_mut().zip(&row[i + 1..]).for_each(|(later, factor)| *later -= value * factor);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    /// A function of the first of two coordinates, with noise of standard deviation 0.1.
    fn data(count: usize) -> (Vec<Observation>, Vec<f64>) {
        let mut rng = Rng::new(1);
        let observe = |index| Observation { point: vec![rng.uniform(), rng.uniform()], generation: index / 5 };
        let observations = Vec::from_iter((0..count).map(observe));
        let values = observations.iter().map(|seen| libm::sin(6.0 * seen.point[0]) + 0.1 * rng.normal()).collect();
        (observations, values)
    }

    #[test]
    fn the_gradient_is_that_of_the_likelihood() {
        let (observations, values) = data(21);
        let likelihood = |index: usize, change: f64| {
            let mut kernel = Kernel::new(2);
            kernel.logs[index] += change;
            let Posterior { root, alpha, .. } = Posterior::new(&kernel, &observations, &values).unwrap();
            (0..values.len()).map(|i| -0.5 * values[i] * alpha[i] - libm::log(root.row(i)[i])).sum::<f64>()
        };
        let gradient = Posterior::new(&Kernel::new(2), &observations, &values).unwrap().gradient();
        for (index, slope) in gradient.into_iter().enumerate() {
            let expected = (likelihood(index, 1e-5) - likelihood(index, -1e-5)) / 2e-5;
            assert!((slope - expected).abs() < 1e-5, "{index}: {slope} against {expected}");
        }
    }

    #[test]
    fn it_learns_the_function_the_noise_and_which_coordinate_matters() {
        let ((observations, values), mut kernel) = (data(80), Kernel::new(2));
        for _ in 0..30 {
            let posterior = Posterior::new(&kernel, &observations, &values).unwrap();
            kernel.ascend(&posterior);
        }
        let posterior = Posterior::new(&kernel, &observations, &values).unwrap();
        assert!((0.07..0.13).contains(&posterior.variances[1].sqrt()));
        assert!(posterior.precisions[0] > 25.0 * posterior.precisions[1]);
        for x in [0.2, 0.5, 0.8] {
            assert!((posterior.mean(&[x, 0.5]) - libm::sin(6.0 * x)).abs() < 0.1);
            assert!(posterior.deviation(&[x, 0.5]) < 0.1 && posterior.deviation(&[x + 2.0, 0.5]) > 0.5);
        }
    }
}
