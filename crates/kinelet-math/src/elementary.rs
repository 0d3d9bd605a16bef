//! Elementary functions with the same bits on every target.

use crate::Real;

/// The magnitude.
#[inline(always)]
pub fn abs<T: Real>(x: T) -> T {
    x.kernel_abs()
}

/// The smaller of the two; `a` if either is NaN.
#[inline(always)]
pub fn min<T: Real>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// The larger of the two; `a` if either is NaN.
#[inline(always)]
pub fn max<T: Real>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

/// `x` held within `low..=high`. NaN stays NaN, and crossed bounds give `high` without a panic.
#[inline(always)]
pub fn clamp<T: Real>(x: T, low: T, high: T) -> T {
    min(max(x, low), high)
}

/// The square root, correctly rounded.
#[inline(always)]
pub fn sqrt<T: Real>(x: T) -> T {
    x.kernel_sqrt()
}

/// The sine and cosine of any finite angle in radians; NaN otherwise.
///
/// In `f32` each is within 1e-7 of the truth below 4,096 rad, and within 1.5e-7 beyond, where it
/// costs twice as much. In `f64` each is within one unit in the last place.
#[inline(always)]
pub fn sin_cos<T: Real>(angle: T) -> (T, T) {
    angle.kernel_sin_cos()
}

/// The angle of the point `(x, y)`, in `-π..=π`.
#[inline(always)]
pub fn atan2<T: Real>(y: T, x: T) -> T {
    y.kernel_atan2(x)
}

/// `eˣ`.
#[inline(always)]
pub fn exp<T: Real>(x: T) -> T {
    x.kernel_exp()
}

/// `eˣ − 1`, accurate near zero.
#[inline(always)]
pub fn exp_m1<T: Real>(x: T) -> T {
    x.kernel_exp_m1()
}

/// The natural logarithm.
#[inline(always)]
pub fn ln<T: Real>(x: T) -> T {
    x.kernel_ln()
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh<T: Real>(x: T) -> T {
    x.kernel_tanh()
}
