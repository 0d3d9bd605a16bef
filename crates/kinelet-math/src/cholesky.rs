//! The Cholesky factors of a small symmetric positive definite matrix.

use nalgebra::{SMatrix, SVector};

use crate::{Real, sqrt};

/// `A = L Lᵀ`, with `L` lower triangular.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cholesky<T, const N: usize> {
    /// The rows of `L`, with each diagonal entry inverted so that solving needs no division.
    rows: [[T; N]; N],
}

impl<T: Real, const N: usize> Cholesky<T, N> {
    /// Factors a matrix, reading its lower triangle. `None` unless it is finite and positive
    /// definite.
    #[inline]
    pub fn new(matrix: &SMatrix<T, N, N>) -> Option<Self> {
        let mut rows = [[T::ZERO; N]; N];
        for i in 0..N {
            for j in 0..=i {
                let mut rest = matrix.data.0[j][i];
                for k in 0..j {
                    rest -= rows[i][k] * rows[j][k];
                }
                rows[i][j] = if j < i {
                    rest * rows[j][j]
                } else if rest >= T::MIN_POSITIVE && rest < T::INFINITY {
                    T::ONE / sqrt(rest)
                } else {
                    return None;
                };
            }
        }
        Some(Self { rows })
    }

    /// `L⁻¹ b`.
    #[inline]
    pub fn solve_lower(&self, b: &SVector<T, N>) -> SVector<T, N> {
        let mut x = b.data.0[0];
        for i in 0..N {
            for k in 0..i {
                x[i] -= self.rows[i][k] * x[k];
            }
            x[i] *= self.rows[i][i];
        }
        x.into()
    }

    /// `L⁻ᵀ b`.
    #[inline]
    pub fn solve_upper(&self, b: &SVector<T, N>) -> SVector<T, N> {
        let mut x = b.data.0[0];
        for i in (0..N).rev() {
            for k in i + 1..N {
                x[i] -= self.rows[k][i] * x[k];
            }
            x[i] *= self.rows[i][i];
        }
        x.into()
    }

    /// `A⁻¹ b`.
    #[inline]
    pub fn solve(&self, b: &SVector<T, N>) -> SVector<T, N> {
        self.solve_upper(&self.solve_lower(b))
    }

    /// `A⁻¹`. To apply it once or twice, [`solve`](Self::solve) is cheaper.
    pub fn inverse(&self) -> SMatrix<T, N, N> {
        let mut columns = [[T::ZERO; N]; N];
        for j in 0..N {
            columns[j][j] = T::ONE;
            columns[j] = self.solve(&columns[j].into()).data.0[0];
            for i in 0..j {
                columns[j][i] = columns[i][j];
            }
        }
        columns.into()
    }
}
