//! Symmetric 3×3 matrices, such as an inertia or a stiffness.

use core::array::from_fn;
use core::ops::{Add, Mul, Sub};

use crate::{Matrix3, Real, Vector3, mul};

/// A symmetric 3×3 matrix, which stores each of its six numbers once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Symmetric<T> {
    /// xx, yy, zz.
    pub diagonal: [T; 3],
    /// yz, xz, xy: entry `k` is the one that does not involve axis `k`.
    pub off: [T; 3],
}

impl<T: Real> Symmetric<T> {
    /// The zero matrix.
    pub const ZERO: Self = Self { diagonal: [T::ZERO; 3], off: [T::ZERO; 3] };

    /// From a function of row and column, which is asked for the upper triangle.
    #[inline(always)]
    pub fn from_fn(at: impl Fn(usize, usize) -> T) -> Self {
        Self { diagonal: [at(0, 0), at(1, 1), at(2, 2)], off: [at(1, 2), at(0, 2), at(0, 1)] }
    }

    /// From xx, yy, zz, xy, xz, yz.
    #[inline(always)]
    pub const fn from_array([xx, yy, zz, xy, xz, yz]: [T; 6]) -> Self {
        Self { diagonal: [xx, yy, zz], off: [yz, xz, xy] }
    }

    /// `(m + mᵀ) / 2`.
    #[inline(always)]
    pub fn part_of(m: &Matrix3<T>) -> Self {
        let [x, y, z] = m.data.0;
        let mean = |a: T, b: T| (a + b) * T::HALF;
        Self::from_array([x[0], y[1], z[2], mean(x[1], y[0]), mean(x[2], z[0]), mean(y[2], z[1])])
    }

    /// The lower triangle of `m`, mirrored.
    #[inline(always)]
    pub fn lower_of(m: &Matrix3<T>) -> Self {
        let [x, y, z] = m.data.0;
        Self::from_array([x[0], y[1], z[2], x[1], x[2], y[2]])
    }

    /// `(a bᵀ + b aᵀ) / 2`.
    #[inline(always)]
    pub fn outer(a: &Vector3<T>, b: &Vector3<T>) -> Self {
        Self::part_of(&[(a * b.x).into(), (a * b.y).into(), (a * b.z).into()].into())
    }

    /// xx, yy, zz, xy, xz, yz.
    #[inline(always)]
    pub const fn to_array(&self) -> [T; 6] {
        let ([xx, yy, zz], [yz, xz, xy]) = (self.diagonal, self.off);
        [xx, yy, zz, xy, xz, yz]
    }

    /// Its rows, which are also its columns.
    #[inline(always)]
    pub const fn rows(&self) -> [[T; 3]; 3] {
        let [xx, yy, zz, xy, xz, yz] = self.to_array();
        [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]
    }

    /// The whole matrix.
    #[inline(always)]
    pub fn matrix(&self) -> Matrix3<T> {
        self.rows().into()
    }

    /// `self v`.
    #[inline(always)]
    pub fn times(&self, v: &Vector3<T>) -> Vector3<T> {
        mul(&self.matrix(), v)
    }

    /// `self − a bᵀ`, for parallel `a` and `b`.
    #[inline(always)]
    pub fn minus_outer(&self, a: &Vector3<T>, b: &Vector3<T>) -> Self {
        let ([xx, yy, zz], [yz, xz, xy]) = (self.diagonal, self.off);
        Self {
            diagonal: [xx - a.x * b.x, yy - a.y * b.y, zz - a.z * b.z],
            off: [yz - a.y * b.z, xz - a.x * b.z, xy - a.x * b.y],
        }
    }

    /// Adds to xx, yy and zz.
    #[inline(always)]
    pub fn add_diagonal(&mut self, diagonal: [T; 3]) {
        for i in 0..3 {
            self.diagonal[i] += diagonal[i];
        }
    }
}

impl<T: Real> Add for Symmetric<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: from_fn(|i| self.diagonal[i] + other.diagonal[i]),
            off: from_fn(|i| self.off[i] + other.off[i]),
        }
    }
}

impl<T: Real> Sub for Symmetric<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            diagonal: from_fn(|i| self.diagonal[i] - other.diagonal[i]),
            off: from_fn(|i| self.off[i] - other.off[i]),
        }
    }
}

impl<T: Real> Mul<T> for Symmetric<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: T) -> Self {
        Self {
            diagonal: from_fn(|i| self.diagonal[i] * scale),
            off: from_fn(|i| self.off[i] * scale),
        }
    }
}
