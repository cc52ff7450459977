//! The shape of the search distribution: a full matrix with its Cholesky factor, or only its diagonal.

use serde::{Deserialize, Serialize};

use super::matrix::Matrix;

/// Negative weights may shrink a variance to this share in one generation, and never below zero.
const LEAST_KEPT: f64 = 1e-6;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Covariance {
    /// Both are upper triangles. `root` is the factor of `matrix` as it was at the last refresh.
    Full {
        matrix: Matrix,
        root: Matrix,
    },
    Diagonal(Vec<f64>),
}

impl Covariance {
    pub(super) fn identity(size: usize, diagonal: bool) -> Self {
        if diagonal {
            Self::Diagonal(vec![1.0; size])
        } else {
            Self::Full { matrix: Matrix::identity(size), root: Matrix::identity(size) }
        }
    }

    pub(super) fn variance(&self, i: usize) -> f64 {
        match self {
            Self::Full { matrix, .. } => matrix.row(i)[i],
            Self::Diagonal(variances) => variances[i],
        }
    }

    fn variance_mut(&mut self, i: usize) -> &mut f64 {
        match self {
            Self::Full { matrix, .. } => &mut matrix.row_mut(i)[i],
            Self::Diagonal(variances) => &mut variances[i],
        }
    }

    /// Turns the first `count` rows of standard normal numbers into draws from this distribution.
    pub(super) fn shape(&self, normals: &Matrix, count: usize) -> Matrix {
        match self {
            Self::Full { root, .. } => normals.times_upper(root),
            Self::Diagonal(variances) => {
                let deviations: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
                let mut steps = normals.clone();
                for row in 0..count {
                    steps.row_mut(row).iter_mut().zip(&deviations).for_each(|(step, deviation)| *step *= deviation);
                }
                steps
            }
        }
    }

    /// `C = keep C + Σ weight y yᵀ` over the `(weight, y)` of `terms`.
    pub(super) fn blend(&mut self, keep: f64, terms: &[(f64, &[f64])]) {
        let size = terms[0].1.len();
        let before: Vec<f64> = (0..size).map(|i| self.variance(i)).collect();
        match self {
            Self::Full { matrix, .. } => {
                let (mut weighted, mut plain) = (Matrix::zeros(terms.len(), size), Matrix::zeros(terms.len(), size));
                for (row, &(weight, y)) in terms.iter().enumerate() {
                    plain.row_mut(row).copy_from_slice(y);
                    weighted.row_mut(row).iter_mut().zip(y).for_each(|(cell, y)| *cell = weight * y);
                }
                matrix.blend_upper(keep, &weighted, &plain);
            }
            Self::Diagonal(variances) => {
                variances.iter_mut().for_each(|variance| *variance *= keep);
                for &(weight, y) in terms {
                    variances.iter_mut().zip(y).for_each(|(variance, y)| *variance += weight * y * y);
                }
            }
        }
        for (i, before) in before.into_iter().enumerate() {
            *self.variance_mut(i) = self.variance(i).max(LEAST_KEPT * before);
        }
    }

    /// Factors the matrix anew. If rounding has made it singular, its diagonal grows until it is not.
    pub(super) fn refresh(&mut self, size: usize) {
        let Self::Full { matrix, root } = self else { return };
        let mut ridge = 1e-13;
        while !matrix.cholesky(root) {
            if ridge > 1e6 {
                *self = Self::identity(size, false);
                return;
            }
            (0..size).for_each(|i| matrix.row_mut(i)[i] *= 1.0 + ridge);
            ridge *= 10.0;
        }
    }

    /// Multiplies every standard deviation by `factor`.
    pub(super) fn stretch_all(&mut self, factor: f64) {
        match self {
            Self::Full { matrix, root } => {
                matrix.scale(factor * factor);
                root.scale(factor);
            }
            Self::Diagonal(variances) => variances.iter_mut().for_each(|variance| *variance *= factor * factor),
        }
    }

    /// Multiplies the standard deviation of coordinate `i` by `factor`. Correlations stay.
    pub(super) fn stretch(&mut self, i: usize, factor: f64) {
        match self {
            Self::Full { matrix, root } => {
                matrix.row_mut(i)[i..].iter_mut().for_each(|cell| *cell *= factor);
                matrix.scale_column(i, factor);
                root.scale_column(i, factor);
            }
            Self::Diagonal(variances) => variances[i] *= factor * factor,
        }
    }
}
