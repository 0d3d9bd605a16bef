//! Whether the processor computes as the same bits need.

use crate::status::kinelet_status::{self, *};
use kinelet::math::{ArithmeticError, check_arithmetic};

/// Checks that arithmetic keeps subnormal numbers and rounds to nearest, as it must to give a host's
/// bits. Call it once, in the task or interrupt that runs the loop.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_check_arithmetic() -> kinelet_status {
    match check_arithmetic::<f32>() {
        Ok(()) => KINELET_OK,
        Err(ArithmeticError::FlushesToZero) => KINELET_ERROR_SUBNORMAL,
        Err(_) => KINELET_ERROR_ROUNDING,
    }
}
