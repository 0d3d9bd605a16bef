//! What straight-line code needs of a number.

use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Real, sin_cos};

/// Arithmetic with no comparisons, and so no branches: all that a generated robot's equations use.
///
/// Every [`Real`] has it, and so has `Lanes` (feature `lanes`), which computes eight samples at
/// once. Implement it for a dual number to differentiate the equations.
pub trait Arithmetic:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The nearest value. It must cost nothing for a literal.
    fn constant(value: f64) -> Self;

    /// The sine and cosine of an angle in radians. It is [`sin_cos`] under a name that `f32`, `f64`
    /// and nalgebra do not use, so that a call is never ambiguous and never reaches their versions.
    #[doc(alias = "sin_cos")]
    fn sine_cosine(self) -> (Self, Self);
}

impl<T: Real> Arithmetic for T {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        T::of(value)
    }

    #[inline(always)]
    fn sine_cosine(self) -> (Self, Self) {
        sin_cos(self)
    }
}
