//! A symmetric 6×6 matrix, in 3×3 blocks.

use kinelet_math::{Matrix3, Matrix6, Real, Symmetric, Vector3, mul, transpose_mul};

/// The symmetric matrix `[linear, couplingᵀ; coupling, angular]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Symmetric6<T: Real> {
    pub(crate) linear: Symmetric<T>,
    pub(crate) coupling: Matrix3<T>,
    pub(crate) angular: Symmetric<T>,
}

impl<T: Real> Symmetric6<T> {
    pub(crate) const ZERO: Self = Self {
        linear: Symmetric::ZERO,
        coupling: Matrix3::from_array_storage(kinelet_math::nalgebra::ArrayStorage(
            [[T::ZERO; 3]; 3],
        )),
        angular: Symmetric::ZERO,
    };

    /// `(m + mᵀ) / 2`.
    pub(crate) fn part_of(m: &Matrix6<T>) -> Self {
        Self {
            linear: Symmetric::part_of(&block::<T, 0, 0>(m)),
            coupling: (block::<T, 3, 0>(m) + block::<T, 0, 3>(m).transpose()) * T::HALF,
            angular: Symmetric::part_of(&block::<T, 3, 3>(m)),
        }
    }

    /// `Sᵀ self S`, where `S` takes a twist to the point at `lever`: `S = [1, −[r]; 0, 1]`.
    #[inline]
    pub(crate) fn seen_from_center(&self, lever: &Vector3<T>) -> Self {
        // With X = [r] linear, the coupling is C + X and the corner A + 2 sym([r] (C + X/2)ᵀ).
        let turned = cross_columns(lever, &self.linear.matrix());
        let twice = self.coupling + self.coupling + turned;
        Self {
            linear: self.linear,
            coupling: self.coupling + turned,
            angular: self.angular + Symmetric::part_of(&cross_columns(lever, &twice.transpose())),
        }
    }

    /// The product with a 6-vector, both in halves.
    pub(crate) fn apply(&self, v: &Vector3<T>, w: &Vector3<T>) -> (Vector3<T>, Vector3<T>) {
        (
            mul(&self.linear.matrix(), v) + transpose_mul(&self.coupling, w),
            mul(&self.coupling, v) + mul(&self.angular.matrix(), w),
        )
    }

    /// `self + other · scale`.
    pub(crate) fn plus_scaled(&self, other: &Self, scale: T) -> Self {
        Self {
            linear: self.linear + other.linear * scale,
            coupling: self.coupling + other.coupling * scale,
            angular: self.angular + other.angular * scale,
        }
    }

    pub(crate) fn add_diagonal(&mut self, &[a, b, c, d, e, f]: &[T; 6]) {
        self.linear.add_diagonal([a, b, c]);
        self.angular.add_diagonal([d, e, f]);
    }

    pub(crate) fn matrix(&self) -> Matrix6<T> {
        let [xx, yy, zz, xy, xz, yz] = self.linear.to_array();
        let [uu, vv, ww, uv, uw, vw] = self.angular.to_array();
        let [x, y, z] = self.coupling.data.0;
        [
            [xx, xy, xz, x[0], x[1], x[2]],
            [xy, yy, yz, y[0], y[1], y[2]],
            [xz, yz, zz, z[0], z[1], z[2]],
            [x[0], y[0], z[0], uu, uv, uw],
            [x[1], y[1], z[1], uv, vv, vw],
            [x[2], y[2], z[2], uw, vw, ww],
        ]
        .into()
    }
}

/// The 3×3 block whose first entry is at `(ROW, COLUMN)`.
fn block<T: Real, const ROW: usize, const COLUMN: usize>(m: &Matrix6<T>) -> Matrix3<T> {
    let m = &m.data.0;
    let column = |j: usize| [m[COLUMN + j][ROW], m[COLUMN + j][ROW + 1], m[COLUMN + j][ROW + 2]];
    [column(0), column(1), column(2)].into()
}

/// `[r] m`.
fn cross_columns<T: Real>(r: &Vector3<T>, m: &Matrix3<T>) -> Matrix3<T> {
    let [x, y, z] = m.data.0;
    let cross = |column: [T; 3]| r.cross(&Vector3::from(column)).data.0[0];
    [cross(x), cross(y), cross(z)].into()
}
