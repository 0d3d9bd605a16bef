//! The eigenvalues and eigenvectors of a symmetric 3×3 matrix, such as an inertia.

use crate::{Matrix3, Real, Vector3, abs, sqrt};

/// Jacobi's method converges quadratically: `f64` needs five sweeps at most.
const SWEEPS: usize = 8;

/// `A = axes · diag(values) · axesᵀ`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrincipalAxes<T: Real> {
    /// The eigenvalues, in no particular order.
    pub values: Vector3<T>,
    /// A rotation whose columns are the eigenvectors. The identity for a diagonal matrix.
    pub axes: Matrix3<T>,
}

impl<T: Real> PrincipalAxes<T> {
    /// Diagonalises a symmetric matrix, in bounded time.
    pub fn new(symmetric: &Matrix3<T>) -> Self {
        let mut a = symmetric.data.0;
        let mut axes = [Vector3::x(), Vector3::y(), Vector3::z()];
        for _ in 0..SWEEPS {
            for r in 0..3 {
                let (p, q) = ((r + 1) % 3, (r + 2) % 3);
                let off = a[p][q];
                if abs(off) <= T::EPSILON * T::EPSILON * (abs(a[p][p]) + abs(a[q][q])) {
                    continue;
                }
                // The smaller root of t² + 2 t cot 2θ − 1 = 0 is tan θ for the turn that clears `off`.
                let cot = (a[q][q] - a[p][p]) / (off + off);
                let size = T::ONE / (abs(cot) + sqrt(cot * cot + T::ONE));
                let tan = if cot < T::ZERO { -size } else { size };
                let cos = T::ONE / sqrt(tan * tan + T::ONE);
                let sin = tan * cos;
                a[p][p] -= tan * off;
                a[q][q] += tan * off;
                (a[p][q], a[q][p]) = (T::ZERO, T::ZERO);
                (a[r][p], a[r][q]) = (cos * a[r][p] - sin * a[r][q], sin * a[r][p] + cos * a[r][q]);
                (a[p][r], a[q][r]) = (a[r][p], a[r][q]);
                (axes[p], axes[q]) = (axes[p] * cos - axes[q] * sin, axes[p] * sin + axes[q] * cos);
            }
        }
        Self {
            values: Vector3::new(a[0][0], a[1][1], a[2][2]),
            axes: axes.map(|axis| axis.data.0[0]).into(),
        }
    }
}
