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

/// The sine and cosine of an angle in radians.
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

/// Sine and cosine in `f32` alone; `libm`'s go through software `f64` on a Cortex-M4F.
#[inline]
pub(crate) fn sin_cos_f32(angle: f32) -> (f32, f32) {
    // Adding 1.5·2²³ rounds to a whole number of quarter turns and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // π/2 in three parts, the first two short enough that their products are exact.
    const QUARTER: [f32; 3] = [1.570_312_5, 4.837_513e-4, 7.549_79e-8];
    let shifted = angle * core::f32::consts::FRAC_2_PI + ROUNDER;
    let quarters = shifted - ROUNDER;
    let x = angle - quarters * QUARTER[0] - quarters * QUARTER[1] - quarters * QUARTER[2];
    let z = x * x;
    let sin = x + x * z * (-1.666_665_5e-1 + z * (8.332_161e-3 + z * -1.951_529_6e-4));
    let cos = 1.0 + z * (-0.5 + z * (4.166_664_6e-2 + z * (-1.388_731_6e-3 + z * 2.443_315_7e-5)));
    let quadrant = shifted.to_bits();
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quadrant & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}
