//! Time as a whole number of nanoseconds.

use core::fmt;
use core::ops::{Add, AddAssign, Mul, Sub};

use kinelet_math::Real;

/// An instant or a duration, in whole nanoseconds, up to 584 years.
///
/// Arithmetic saturates at [`ZERO`](Self::ZERO) and [`MAX`](Self::MAX).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Time(u64);

impl Time {
    /// The start, or no time at all.
    pub const ZERO: Self = Self(0);
    /// The latest time.
    pub const MAX: Self = Self(u64::MAX);

    /// From nanoseconds.
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    /// From microseconds.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros.saturating_mul(1_000))
    }

    /// From milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1_000_000))
    }

    /// From whole seconds.
    pub const fn from_secs(seconds: u64) -> Self {
        Self(seconds.saturating_mul(1_000_000_000))
    }

    /// The nanosecond nearest to `seconds`; `None` if that is negative, NaN or too large.
    pub const fn from_secs_f64(seconds: f64) -> Option<Self> {
        let nanos = seconds * 1e9 + 0.5;
        if seconds >= 0.0 && nanos < u64::MAX as f64 { Some(Self(nanos as u64)) } else { None }
    }

    /// The count of nanoseconds.
    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    /// In seconds. Subtract instants first: `f32` cannot tell milliseconds apart after five hours.
    #[inline]
    pub fn seconds<T: Real>(self) -> T {
        let nanos = match i64::try_from(self.0) {
            Ok(nanos) => T::of_i64(nanos),
            Err(_) => T::of_i64((self.0 / 2) as i64) * T::TWO,
        };
        nanos / T::of(1e9)
    }

    /// The time since `earlier`, or `None` if that is in fact later.
    #[inline]
    pub const fn since(self, earlier: Self) -> Option<Self> {
        match self.0.checked_sub(earlier.0) {
            Some(nanos) => Some(Self(nanos)),
            None => None,
        }
    }
}

impl Add for Time {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Time {
    type Output = Self;
    #[inline]
    fn mul(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl From<core::time::Duration> for Time {
    fn from(duration: core::time::Duration) -> Self {
        Self(u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX))
    }
}

/// Seconds, exactly, with no trailing zeros and no unit: `0.001`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, mut fraction, mut width) = (self.0 / 1_000_000_000, self.0 % 1_000_000_000, 9);
        if fraction == 0 {
            return write!(f, "{whole}");
        }
        while fraction % 10 == 0 {
            (fraction, width) = (fraction / 10, width - 1);
        }
        write!(f, "{whole}.{fraction:0width$}")
    }
}
