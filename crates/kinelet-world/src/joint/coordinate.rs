//! A joint position that stays precise after any number of turns.

use core::fmt;

use kinelet_math::{Real, abs};

/// A hinge's angle as whole turns and the radians beyond them, or a slider's travel in metres.
///
/// A plain number converts into one. Use [`from_turns`](Self::from_turns) for a shaft that keeps
/// turning: after 1,000 turns an `f32` angle moves in steps of 0.5 mrad.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct JointCoordinate<T> {
    /// The low and the high half, which unlike an `i64` need no padding beside an `f32`.
    turns: [u32; 2],
    rest: T,
}

impl<T: Real> JointCoordinate<T> {
    /// Zero.
    pub const ZERO: Self = Self::from_turns(0, T::ZERO);

    /// `turns` whole turns and `angle` radians.
    pub const fn from_turns(turns: i64, angle: T) -> Self {
        Self { turns: [turns as u32, (turns >> 32) as u32], rest: angle }
    }

    /// The whole turns.
    pub const fn turns(&self) -> i64 {
        join(self.turns)
    }

    /// What lies beyond the whole turns, rad or m.
    pub const fn rest(&self) -> T {
        self.rest
    }

    /// As one number, rad or m.
    #[inline]
    pub fn value(&self) -> T {
        T::of_i64(self.turns()) * T::TAU + self.rest
    }

    /// `self − other`, rad or m, as precise as if both were in the first turn.
    #[inline]
    pub fn since(&self, other: &Self) -> T {
        self.minus(other).value()
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self::from_turns(self.turns().wrapping_sub(other.turns()), self.rest - other.rest)
    }

    /// The coordinate nearest to this one whose rest is `angle`.
    #[inline]
    pub(crate) fn turned_to(&self, angle: T) -> Self {
        let jump = angle - self.rest;
        if abs(jump) <= T::PI {
            return Self { rest: angle, ..*self };
        }
        let wraps = if jump < T::ZERO { 1 } else { -1 };
        Self::from_turns(self.turns().wrapping_add(wraps), angle)
    }
}

impl<T: Real> From<T> for JointCoordinate<T> {
    fn from(value: T) -> Self {
        Self::from_turns(0, value)
    }
}

impl<T: fmt::Debug> fmt::Debug for JointCoordinate<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JointCoordinate")
            .field("turns", &join(self.turns))
            .field("rest", &self.rest)
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl<T: defmt::Format> defmt::Format for JointCoordinate<T> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(
            f,
            "JointCoordinate {{ turns: {=i64}, rest: {} }}",
            join(self.turns),
            self.rest
        );
    }
}

const fn join([low, high]: [u32; 2]) -> i64 {
    (high as i64) << 32 | low as i64
}
