//! The Cholesky factors of a small symmetric positive definite matrix.

use nalgebra::{SMatrix, SVector};

use crate::{Real, sqrt};

/// `for $i in 0..$end`, with the first six rounds written out. The optimiser leaves triangular
/// loops rolled, which triples the cost of a 6×6 factorisation on a Cortex-M4F.
macro_rules! unrolled {
    ($i:ident in $end:expr, $body:block) => {
        unrolled!($i in $end, $body, 0 1 2 3 4 5);
        for $i in 6..$end $body
    };
    ($i:ident in $end:expr, $body:block, $($round:literal)*) => {$(
        let $i: usize = $round;
        if $i < $end $body
    )*};
}

/// `A = L Lᵀ`, with `L` lower triangular.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cholesky<T, const N: usize> {
    /// The rows of `L`, with each diagonal entry inverted so that solving needs no division.
    rows: [[T; N]; N],
}

impl<T: Real, const N: usize> Cholesky<T, N> {
    /// Factors a matrix, reading its lower triangle. `None` unless it is finite and positive
    /// definite.
    #[inline(always)]
    pub fn new(matrix: &SMatrix<T, N, N>) -> Option<Self> {
        let mut rows = [[T::ZERO; N]; N];
        unrolled!(i in N, {
            unrolled!(j in i, {
                let mut rest = matrix.data.0[j][i];
                for k in 0..j {
                    rest -= rows[i][k] * rows[j][k];
                }
                rows[i][j] = rest * rows[j][j];
            });
            let mut pivot = matrix.data.0[i][i];
            for k in 0..i {
                pivot -= rows[i][k] * rows[i][k];
            }
            if !(pivot >= T::MIN_POSITIVE && pivot < T::INFINITY) {
                return None;
            }
            rows[i][i] = T::ONE / sqrt(pivot);
        });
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
        // Lᵀ A⁻¹ = L⁻¹, which is lower triangular: each entry follows from those below it.
        unrolled!(last in N, {
            let j = N.wrapping_sub(last + 1);
            unrolled!(up in j.wrapping_add(1), {
                let i = j.wrapping_sub(up);
                let mut rest = if i == j { self.rows[j][j] } else { T::ZERO };
                for k in i + 1..N {
                    rest -= self.rows[k][i] * columns[j][k];
                }
                columns[j][i] = rest * self.rows[i][i];
                columns[i][j] = columns[j][i];
            });
        });
        columns.into()
    }
}
