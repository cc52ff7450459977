//! The space in which segments are compared: metrics on a common scale, and their principal components.

use super::metric::Metric;
use super::points::Points;
use super::settings::Settings;
use crate::stats::{quantile, sorted};

/// Scaled coordinates are cut off here, so that their squares are finite in single precision too.
const FARTHEST: f64 = 1e12;

/// Centres each metric on the reference's median, and divides it by the reference's interquartile range.
pub(super) struct Scaling {
    medians: Vec<f64>,
    spreads: Vec<f64>,
}

impl Scaling {
    pub(super) fn fit(reference: &Points, metrics: &[Metric], settings: &Settings) -> Self {
        let (medians, spreads) = (metrics.iter().enumerate())
            .map(|(dim, metric)| {
                let values = sorted(reference.column(dim));
                let range = quantile(&values, 0.75) - quantile(&values, 0.25);
                (quantile(&values, 0.5), range.max(settings.least_spread(metric.measure)))
            })
            .unzip();
        Self { medians, spreads }
    }

    pub(super) fn apply(&self, mut points: Points) -> Points {
        for row in points.values.chunks_exact_mut(points.dims) {
            for ((value, median), spread) in row.iter_mut().zip(&self.medians).zip(&self.spreads) {
                *value = ((*value - median) / spread).clamp(-FARTHEST, FARTHEST);
            }
        }
        points
    }
}

/// Principal components, largest first.
pub(super) struct Pca {
    pub mean: Vec<f64>,
    pub variances: Vec<f64>,
    /// Unit vectors, each with its largest entry positive.
    pub components: Vec<Vec<f64>>,
}

impl Pca {
    pub(super) fn fit(points: &Points) -> Self {
        let (dims, count) = (points.dims, points.len() as f64);
        let mean: Vec<f64> = (0..dims).map(|dim| points.column(dim).sum::<f64>() / count).collect();
        let covariance = |i: usize, j: usize| {
            points.rows().map(|row| (row[i] - mean[i]) * (row[j] - mean[j])).sum::<f64>() / (count - 1.0).max(1.0)
        };
        let mut pairs = eigenpairs((0..dims).map(|i| (0..dims).map(|j| covariance(i, j)).collect()).collect());
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (variance, vector) in &mut pairs {
            let sign = vector.iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).map_or(1.0, |largest| largest.signum());
            vector.iter_mut().for_each(|entry| *entry *= sign);
            *variance = variance.max(0.0);
        }
        let (variances, components) = pairs.into_iter().unzip();
        Self { mean, variances, components }
    }

    /// The components that `settings` ask for, if they ask for any.
    pub(super) fn reduction(points: &Points, settings: &Settings) -> Option<Self> {
        (settings.pca_components.is_some() || settings.pca_variance.is_some()).then(|| {
            let mut pca = Self::fit(points);
            let holding = settings.pca_variance.map(|share| pca.count_holding(share));
            pca.components.truncate(settings.pca_components.or(holding).unwrap_or(points.dims));
            pca
        })
    }

    /// The fewest components that hold `share` of the variance.
    fn count_holding(&self, share: f64) -> usize {
        let held = |count: usize| self.variances[..count].iter().sum::<f64>();
        let all = self.variances.len();
        (1..all).find(|&count| held(count) >= share * held(all)).unwrap_or(all)
    }

    pub(super) fn project(&self, points: &Points) -> Points {
        let mut projected = Points::new(self.components.len());
        for (row, person) in points.iter() {
            let along =
                |axis: &Vec<f64>| row.iter().zip(&self.mean).zip(axis).map(|((x, mean), a)| (x - mean) * a).sum();
            projected.push(self.components.iter().map(along), person);
        }
        projected
    }
}

/// The eigenvalues and eigenvectors of a symmetric matrix, by cyclic Jacobi rotations. Unlike a linear algebra
/// library's, they have the same bits on every machine.
fn eigenpairs(mut matrix: Vec<Vec<f64>>) -> Vec<(f64, Vec<f64>)> {
    /// Convergence is quadratic: ten sweeps are usual.
    const MAX_SWEEPS: usize = 60;
    let size = matrix.len();
    let mut vectors: Vec<Vec<f64>> = (0..size).map(|i| (0..size).map(|j| f64::from(i == j)).collect()).collect();
    for _ in 0..MAX_SWEEPS {
        let mut rotated = false;
        for (p, q) in (0..size).flat_map(|p| (p + 1..size).map(move |q| (p, q))) {
            if matrix[p][q].abs() <= f64::EPSILON * (matrix[p][p].abs() + matrix[q][q].abs()) {
                continue;
            }
            rotated = true;
            let (sin, cos) = libm::sincos(0.5 * libm::atan(2.0 * matrix[p][q] / (matrix[q][q] - matrix[p][p])));
            let turned = |a: f64, b: f64| (cos * a - sin * b, sin * a + cos * b);
            for row in &mut matrix {
                (row[p], row[q]) = turned(row[p], row[q]);
            }
            for rows in [&mut matrix, &mut vectors] {
                let (before, after) = rows.split_at_mut(q);
                before[p].iter_mut().zip(&mut after[0]).for_each(|(a, b)| (*a, *b) = turned(*a, *b));
            }
        }
        if !rotated {
            break;
        }
    }
    vectors.into_iter().enumerate().map(|(i, vector)| (matrix[i][i], vector)).collect()
}
