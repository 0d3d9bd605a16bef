//! The scalar that everything is generic over.

use crate::arctangent::atan2_f32;
use crate::sine::sin_cos_f32;
use crate::square_root::{sqrt_f32, sqrt_f64};

/// The per-precision halves of the elementary functions. Unnameable outside, which seals [`Real`].
pub trait Kernels: Sized {
    fn kernel_abs(self) -> Self;
    fn kernel_sqrt(self) -> Self;
    fn kernel_sin_cos(self) -> (Self, Self);
    fn kernel_atan2(self, x: Self) -> Self;
    fn kernel_exp(self) -> Self;
    fn kernel_exp_m1(self) -> Self;
    fn kernel_ln(self) -> Self;
    fn kernel_tanh(self) -> Self;
}

/// `f32` or `f64`. Sealed.
pub trait Real: Kernels + nalgebra::RealField + Copy + Default {
    /// 0.
    const ZERO: Self;
    /// 0.5.
    const HALF: Self;
    /// 1.
    const ONE: Self;
    /// 2.
    const TWO: Self;
    /// Half a turn, rad.
    const PI: Self;
    /// A whole turn, rad.
    const TAU: Self;
    /// The gap between 1 and the next number.
    const EPSILON: Self;
    /// The smallest positive number with full precision.
    const MIN_POSITIVE: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// The width: 32 or 64.
    const BITS: u32;

    /// The nearest value. Free for a constant; software arithmetic on a Cortex-M4F otherwise.
    fn of(value: f64) -> Self;
    /// The nearest value; one instruction on a Cortex-M4F.
    fn of_i32(value: i32) -> Self;
    /// The nearest value; cheap when `value` fits in 32 bits.
    fn of_i64(value: i64) -> Self;
    /// The same value, exactly.
    fn as_f64(self) -> f64;
    /// Rounded towards zero and saturated; 0 for NaN.
    fn as_i32(self) -> i32;
    /// Rounded towards zero and saturated; 0 for NaN.
    fn as_i64(self) -> i64;
    /// The IEEE 754 encoding, in the low [`BITS`](Self::BITS) bits.
    fn to_raw(self) -> u64;
    /// The inverse of [`to_raw`](Self::to_raw).
    fn from_raw(bits: u64) -> Self;
}

macro_rules! real {
    ($t:ident, $bits:ident, $sqrt:path, $sin_cos:path, $atan2:path, $exp:ident, $exp_m1:ident,
     $ln:ident, $tanh:ident) => {
        impl Kernels for $t {
            #[inline(always)]
            fn kernel_abs(self) -> Self {
                $t::abs(self)
            }
            #[inline(always)]
            fn kernel_sqrt(self) -> Self {
                $sqrt(self)
            }
            #[inline]
            fn kernel_sin_cos(self) -> (Self, Self) {
                $sin_cos(self)
            }
            #[inline]
            fn kernel_atan2(self, x: Self) -> Self {
                $atan2(self, x)
            }
            #[inline]
            fn kernel_exp(self) -> Self {
                libm::$exp(self)
            }
            #[inline]
            fn kernel_exp_m1(self) -> Self {
                libm::$exp_m1(self)
            }
            #[inline]
            fn kernel_ln(self) -> Self {
                libm::$ln(self)
            }
            #[inline]
            fn kernel_tanh(self) -> Self {
                libm::$tanh(self)
            }
        }

        impl Real for $t {
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const TWO: Self = 2.0;
            const PI: Self = core::$t::consts::PI;
            const TAU: Self = core::$t::consts::TAU;
            const EPSILON: Self = $t::EPSILON;
            const MIN_POSITIVE: Self = $t::MIN_POSITIVE;
            const INFINITY: Self = $t::INFINITY;
            const BITS: u32 = $bits::BITS;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $t
            }
            #[inline(always)]
            fn of_i32(value: i32) -> Self {
                value as $t
            }
            #[inline]
            fn of_i64(value: i64) -> Self {
                // Out of line, or the optimiser merges both arms into the software conversion.
                #[cold]
                #[inline(never)]
                fn wide(value: i64) -> $t {
                    value as $t
                }
                match i32::try_from(value) {
                    Ok(narrow) => narrow as $t,
                    Err(_) => wide(value),
                }
            }
            #[inline(always)]
            fn as_f64(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn as_i32(self) -> i32 {
                self as i32
            }
            #[inline(always)]
            fn as_i64(self) -> i64 {
                self as i64
            }
            #[inline(always)]
            fn to_raw(self) -> u64 {
                self.to_bits().into()
            }
            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                $t::from_bits(bits as $bits)
            }
        }
    };
}

real!(f32, u32, sqrt_f32, sin_cos_f32, atan2_f32, expf, expm1f, logf, tanhf);
real!(f64, u64, sqrt_f64, libm::sincos, libm::atan2, exp, expm1, log, tanh);
