//! A joint position that stays precise after any number of turns.

use kinelet_math::Real;

/// A hinge's angle as whole turns and the radians beyond them, or a slider's travel in metres.
///
/// A plain number converts into one. Use [`from_turns`](Self::from_turns) for a shaft that keeps
/// turning: after 1,000 turns an `f32` angle moves in steps of 0.5 mrad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Coordinate<T> {
    turns: i64,
    rest: T,
}

impl<T: Real> Coordinate<T> {
    /// Zero.
    pub const ZERO: Self = Self::from_turns(0, T::ZERO);

    /// `turns` whole turns and `angle` radians.
    pub const fn from_turns(turns: i64, angle: T) -> Self {
        Self { turns, rest: angle }
    }

    /// The whole turns.
    pub const fn turns(&self) -> i64 {
        self.turns
    }

    /// What lies beyond the whole turns, rad or m.
    pub const fn rest(&self) -> T {
        self.rest
    }

    /// As one number, rad or m.
    #[inline]
    pub fn value(&self) -> T {
        T::of_i64(self.turns) * T::TAU + self.rest
    }

    /// `self − other`, rad or m, as precise as if both were in the first turn.
    #[inline]
    pub fn since(&self, other: &Self) -> T {
        self.minus(other).value()
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self { turns: self.turns.wrapping_sub(other.turns), rest: self.rest - other.rest }
    }

    /// The coordinate nearest to this one whose rest is `angle`.
    #[inline]
    pub(crate) fn turned_to(&self, angle: T) -> Self {
        let jump = angle - self.rest;
        let wraps = i64::from(jump < -T::PI) - i64::from(jump > T::PI);
        Self { turns: self.turns.wrapping_add(wraps), rest: angle }
    }
}

impl<T: Real> From<T> for Coordinate<T> {
    fn from(value: T) -> Self {
        Self::from_turns(0, value)
    }
}
