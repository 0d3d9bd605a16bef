//! Rotations about one coordinate axis, and the symmetric matrices they act on.

use core::array::from_fn;

use kinelet_math::{Real, Twist, Vector3, Wrench};

pub(crate) const X: usize = 0;
pub(crate) const Z: usize = 2;

/// An angle, as its cosine and sine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Turn<T> {
    pub cos: T,
    pub sin: T,
}

impl<T: Real> Turn<T> {
    pub(crate) const NONE: Self = Self { cos: T::ONE, sin: T::ZERO };

    #[inline(always)]
    pub(crate) fn reversed(self) -> Self {
        Self { cos: self.cos, sin: -self.sin }
    }

    /// The sum of the two angles.
    #[inline(always)]
    pub(crate) fn then(self, other: Self) -> Self {
        let (cos, sin) = self.apply(other.cos, other.sin);
        Self { cos, sin }
    }

    #[inline(always)]
    pub(crate) fn apply(self, x: T, y: T) -> (T, T) {
        (self.cos * x - self.sin * y, self.sin * x + self.cos * y)
    }
}

/// Whatever can be rotated about a coordinate axis.
pub(crate) trait Turned<T>: Sized {
    fn turned<const AXIS: usize>(self, turn: Turn<T>) -> Self;
}

impl<T: Real> Turned<T> for Vector3<T> {
    #[inline(always)]
    fn turned<const AXIS: usize>(mut self, turn: Turn<T>) -> Self {
        let (v, i, j) = (&mut self.data.0[0], (AXIS + 1) % 3, (AXIS + 2) % 3);
        (v[i], v[j]) = turn.apply(v[i], v[j]);
        self
    }
}

impl<T: Real> Turned<T> for Twist<T> {
    #[inline(always)]
    fn turned<const AXIS: usize>(self, turn: Turn<T>) -> Self {
        Self::new(self.linear.turned::<AXIS>(turn), self.angular.turned::<AXIS>(turn))
    }
}

impl<T: Real> Turned<T> for Wrench<T> {
    #[inline(always)]
    fn turned<const AXIS: usize>(self, turn: Turn<T>) -> Self {
        Self::new(self.force.turned::<AXIS>(turn), self.torque.turned::<AXIS>(turn))
    }
}

/// A symmetric 3×3 matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Symmetric<T> {
    pub diagonal: [T; 3],
    /// yz, xz, xy: entry `k` is the one that does not involve axis `k`.
    pub off: [T; 3],
}

impl<T: Real> Symmetric<T> {
    pub(crate) const ZERO: Self = Self { diagonal: [T::ZERO; 3], off: [T::ZERO; 3] };

    /// From a function of row and column, which is asked for the upper triangle.
    #[inline(always)]
    pub(crate) fn from_fn(at: impl Fn(usize, usize) -> T) -> Self {
        Self { diagonal: [at(0, 0), at(1, 1), at(2, 2)], off: [at(1, 2), at(0, 2), at(0, 1)] }
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> [[T; 3]; 3] {
        let ([xx, yy, zz], [yz, xz, xy]) = (self.diagonal, self.off);
        [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]
    }

    #[inline(always)]
    pub(crate) fn times(&self, v: &Vector3<T>) -> Vector3<T> {
        kinelet_math::mul(&self.rows().into(), v)
    }

    #[inline(always)]
    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self {
            diagonal: from_fn(|i| self.diagonal[i] + other.diagonal[i]),
            off: from_fn(|i| self.off[i] + other.off[i]),
        }
    }

    /// `self − a bᵀ`, for parallel `a` and `b`.
    #[inline(always)]
    pub(crate) fn minus_outer(&self, a: &Vector3<T>, b: &Vector3<T>) -> Self {
        let ([xx, yy, zz], [yz, xz, xy]) = (self.diagonal, self.off);
        Self {
            diagonal: [xx - a.x * b.x, yy - a.y * b.y, zz - a.z * b.z],
            off: [yz - a.y * b.z, xz - a.x * b.z, xy - a.x * b.y],
        }
    }
}

/// `R A Rᵀ`.
impl<T: Real> Turned<T> for Symmetric<T> {
    #[inline(always)]
    fn turned<const AXIS: usize>(mut self, turn: Turn<T>) -> Self {
        let (i, j) = ((AXIS + 1) % 3, (AXIS + 2) % 3);
        let (ss, cs) = (turn.sin * turn.sin, turn.cos * turn.sin);
        let (gap, ij) = (self.diagonal[i] - self.diagonal[j], self.off[AXIS]);
        let moved = ss * gap + (cs + cs) * ij;
        self.diagonal[i] -= moved;
        self.diagonal[j] += moved;
        self.off[AXIS] = cs * gap + (T::ONE - (ss + ss)) * ij;
        (self.off[j], self.off[i]) = turn.apply(self.off[j], self.off[i]);
        self
    }
}
