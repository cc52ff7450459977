//! The three matrix products of CMA-ES, on one vector kernel.
//!
//! Lanes run along a row, and each sum takes its terms in order, so the bits do not depend on the vector width.

use fearless_simd::f64x8;
use serde::{Deserialize, Serialize};

use crate::simd::*;

/// The rows and columns of a tile, which stays in registers.
const TALL: usize = 4;
const WIDE: usize = 8;

/// A pivot below this share of its diagonal entry has lost all its digits.
const SMALLEST_PIVOT: f64 = 1e-15;

/// A dense matrix, row by row, padded with zeros to whole tiles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::optimize) struct Matrix {
    rows: usize,
    columns: usize,
    cells: Vec<f64>,
}

impl Matrix {
    pub(in crate::optimize) fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, cells: vec![0.0; rows.next_multiple_of(TALL) * columns.next_multiple_of(WIDE)] }
    }

    pub(in crate::optimize) fn identity(size: usize) -> Self {
        let mut matrix = Self::zeros(size, size);
        (0..size).for_each(|i| matrix.row_mut(i)[i] = 1.0);
        matrix
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.columns.next_multiple_of(WIDE)
    }

    #[inline(always)]
    pub(in crate::optimize) fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.stride()..][..self.columns]
    }

    #[inline(always)]
    pub(in crate::optimize) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let first = row * self.stride();
        &mut self.cells[first..][..self.columns]
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, row: usize, column: usize) -> f64x8<S> {
        f64x8::from_slice(simd, &self.cells[row * self.stride() + column..][..WIDE])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, row: usize, column: usize, value: f64x8<S>) {
        let first = row * self.stride() + column;
        value.store_slice(&mut self.cells[first..][..WIDE]);
    }

    /// Zeroes what the tile on the diagonal has left to the left of it.
    #[inline(always)]
    fn clear_before_diagonal(&mut self, row: usize) {
        self.row_mut(row)[row - row % WIDE..row].fill(0.0);
    }

    pub(super) fn scale(&mut self, factor: f64) {
        self.cells.iter_mut().for_each(|cell| *cell *= factor);
    }

    /// Scales a column of an upper triangular matrix.
    pub(super) fn scale_column(&mut self, column: usize, factor: f64) {
        (0..=column).for_each(|row| self.row_mut(row)[column] *= factor);
    }

    pub(in crate::optimize) fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.columns, self.rows);
        for row in 0..self.rows {
            self.row(row).iter().enumerate().for_each(|(column, &cell)| transposed.row_mut(column)[row] = cell);
        }
        transposed
    }

    /// `self` times the upper triangular `upper`.
    pub(super) fn times_upper(&self, upper: &Self) -> Self {
        let (transposed, mut product) = (self.transposed(), Self::zeros(self.rows, self.columns));
        vectorize!(simd => {
            for column in (0..self.columns).step_by(WIDE) {
                let depth = upper.rows.min(column + WIDE);
                for top in (0..self.rows).step_by(TALL) {
                    let sums = tile(simd, &transposed, top, upper, column, depth);
                    for (row, sum) in sums.into_iter().enumerate() {
                        product.store(top + row, column, sum);
                    }
                }
            }
        });
        product
    }

    /// Makes the upper triangle that of `keep * self + leftᵀ right`.
    pub(in crate::optimize) fn blend_upper(&mut self, keep: f64, left: &Self, right: &Self) {
        vectorize!(simd => {
            for top in (0..self.rows).step_by(TALL) {
                for column in (top - top % WIDE..self.columns).step_by(WIDE) {
                    let sums = tile(simd, left, top, right, column, left.rows);
                    for (row, sum) in sums.into_iter().enumerate() {
                        self.store(top + row, column, self.load(simd, top + row, column) * keep + sum);
                    }
                }
            }
        });
        (0..self.rows).for_each(|row| self.clear_before_diagonal(row));
    }

    /// Writes the upper triangular `root` with `rootᵀ root = self`, of which it reads the upper triangle.
    /// Returns false if the matrix is not positive definite within rounding.
    pub(in crate::optimize) fn cholesky(&self, root: &mut Self) -> bool {
        vectorize!(simd => self.cholesky_on(simd, root))
    }

    #[inline(always)]
    fn cholesky_on<S: Simd>(&self, simd: S, root: &mut Self) -> bool {
        for top in (0..self.rows).step_by(TALL) {
            let columns = (top - top % WIDE..self.columns).step_by(WIDE);
            for column in columns.clone() {
                let sums = tile(simd, root, top, root, column, top);
                for (row, sum) in sums.into_iter().enumerate() {
                    root.store(top + row, column, self.load(simd, top + row, column) - sum);
                }
            }
            for row in top..self.rows.min(top + TALL) {
                for above in top..row {
                    let share = root.row(above)[row];
                    for column in columns.clone() {
                        root.store(row, column, root.load(simd, row, column) - root.load(simd, above, column) * share);
                    }
                }
                let pivot = root.row(row)[row];
                if pivot.is_nan() || pivot <= SMALLEST_PIVOT * self.row(row)[row] {
                    return false;
                }
                let inverse = 1.0 / pivot.sqrt();
                for column in columns.clone() {
                    root.store(row, column, root.load(simd, row, column) * inverse);
                }
                root.clear_before_diagonal(row);
            }
        }
        true
    }
}

/// The tile of `leftᵀ right` at (`top`, `column`), summed over the first `depth` rows of both.
#[inline(always)]
fn tile<S: Simd>(simd: S, left: &Matrix, top: usize, right: &Matrix, column: usize, depth: usize) -> [f64x8<S>; TALL] {
    let mut sums = [f64x8::splat(simd, 0.0); TALL];
    let (left_stride, right_stride) = (left.stride(), right.stride());
    for k in 0..depth {
        let factors = &left.cells[k * left_stride + top..][..TALL];
        let values = f64x8::from_slice(simd, &right.cells[k * right_stride + column..][..WIDE]);
        for row in 0..TALL {
            sums[row] += values * factors[row];
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    fn random(rows: usize, columns: usize, rng: &mut Rng) -> Matrix {
        let mut matrix = Matrix::zeros(rows, columns);
        (0..rows).for_each(|row| matrix.row_mut(row).fill_with(|| rng.normal()));
        matrix
    }

    fn assert_cells(matrix: &Matrix, expected: impl Fn(usize, usize) -> f64) {
        for row in 0..matrix.rows {
            for (column, cell) in matrix.row(row).iter().enumerate() {
                assert!((cell - expected(row, column)).abs() < 1e-10, "({row}, {column}) of {}", matrix.columns);
            }
        }
    }

    #[test]
    fn the_kernels_agree_with_their_definitions_at_every_size_of_tile_remainder() {
        let mut rng = Rng::new(1);
        for size in 1..=21 {
            let data = random(7, size, &mut rng);
            let gram = |m: &Matrix, i: usize, j: usize| (0..m.rows).map(|k| m.row(k)[i] * m.row(k)[j]).sum::<f64>();
            let mut covariance = Matrix::identity(size);
            covariance.blend_upper(0.5, &data, &data);
            assert_cells(&covariance, |i, j| if i > j { 0.0 } else { gram(&data, i, j) + 0.5 * f64::from(i == j) });
            let mut root = Matrix::identity(size);
            assert!(covariance.cholesky(&mut root));
            assert_cells(&covariance, |i, j| if i > j { root.row(i)[j] } else { gram(&root, i, j) });
            assert_cells(&data.times_upper(&root), |i, j| (0..size).map(|k| data.row(i)[k] * root.row(k)[j]).sum());
        }
    }

    #[test]
    fn an_indefinite_matrix_has_no_cholesky_factor() {
        let mut matrix = Matrix::identity(2);
        matrix.row_mut(0)[1] = 1.5;
        assert!(!matrix.cholesky(&mut Matrix::identity(2)));
    }
}
