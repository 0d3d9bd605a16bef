//! Whether this processor computes as IEEE 754 says, which the same bits depend on.

use core::fmt;
use core::hint::black_box;

use crate::{Real, sqrt};

/// How the arithmetic at hand departs from IEEE 754's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ArithmeticError {
    /// Subnormal numbers are taken or given as zero.
    FlushesToZero,
    /// Results are not rounded to the nearest number, with ties to even.
    Rounding,
}

impl fmt::Display for ArithmeticError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FlushesToZero => {
                "subnormal numbers are flushed to zero, so results will differ from a host's; clear \
                 FZ in FPSCR and FPDSCR, or use the compiler's float routines in place of the ROM's"
            }
            Self::Rounding => {
                "results are not rounded to nearest, so they will differ from a host's; clear RMode \
                 in FPSCR and FPDSCR"
            }
        })
    }
}

impl core::error::Error for ArithmeticError {}

/// Checks that arithmetic in `T` keeps subnormal numbers and rounds to nearest, as it must to give
/// a host's bits.
///
/// Call it once at start-up, in the task or interrupt that runs the loop: a Cortex-M gives each
/// interrupt its mode from `FPDSCR`, not from the code that it interrupts.
///
/// ```
/// assert_eq!(kinelet_math::check_arithmetic::<f32>(), Ok(()));
/// assert_eq!(kinelet_math::check_arithmetic::<f64>(), Ok(()));
/// ```
#[inline(never)]
pub fn check_arithmetic<T: Real>() -> Result<(), ArithmeticError> {
    // Operands are hidden, or the compiler would do the sums. Results are compared as bits, since a
    // comparison of numbers would flush them too.
    let number = |bits: u64| black_box(T::from_raw(bits));
    let exact = |results: &[(T, u64)]| results.iter().all(|(x, bits)| x.to_raw() == *bits);
    let (least, one) = (T::MIN_POSITIVE.to_raw(), T::ONE.to_raw());
    let (half, two) = (black_box(T::HALF), black_box(T::TWO));

    let subnormal = [
        (number(least) * half, least / 2),
        (number(least) / two, least / 2),
        (number(least + 1) - number(least), 1),
        (number(1) + number(2), 3),
        (number(least / 2) * two, least),
        // A quarter of the least normal number has half its root, which is one less in the exponent.
        (sqrt(number(least / 4)), sqrt(number(least)).to_raw().wrapping_sub(least)),
    ];
    if !exact(&subnormal) {
        return Err(ArithmeticError::FlushesToZero);
    }
    let tie = black_box(T::EPSILON * T::HALF);
    let ties = [(number(one) + tie, one), (number(one + 1) + tie, one + 2)];
    if exact(&ties) { Ok(()) } else { Err(ArithmeticError::Rounding) }
}
