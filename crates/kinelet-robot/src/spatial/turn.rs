//! Rotations about one coordinate axis, and what they act on.

use kinelet_math::{Real, Symmetric, Twist, Vector3, Wrench};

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
