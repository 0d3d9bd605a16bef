//! The `f32` arctangent: reduce to a slope within ±1, then one polynomial.

use core::f32::consts::{FRAC_PI_2, PI};

/// π/2 less its nearest `f32`.
const QUARTER_REST: f32 = -4.371_139e-8;
/// `(atan t − t) / t³` in powers of `t²`, fitted for the least relative error of `atan` up to 1.
const SERIES: [f32; 9] = [
    -3.333_329_3e-1,
    1.999_836e-1,
    -1.426_229e-1,
    1.094_222e-1,
    -8.374_951e-2,
    5.747_894_2e-2,
    -3.070_900_4e-2,
    1.066_674e-2,
    -1.738_973_2e-3,
];

/// Half the instructions of `libm`'s on a Cortex-M4F, where every hinge needs one in each substep.
#[inline(never)]
pub(crate) fn atan2_f32(y: f32, x: f32) -> f32 {
    let (rise, run) = (y.abs(), x.abs());
    let (slope, base, rest) = if rise > run {
        (-x / rise, FRAC_PI_2, QUARTER_REST)
    } else {
        // Two zeros, or two infinities, have no quotient.
        let slope = if rise == run { f32::from(run > 0.0).copysign(x) } else { rise / x };
        if x.is_sign_negative() { (slope, PI, 2.0 * QUARTER_REST) } else { (slope, 0.0, 0.0) }
    };
    let square = slope * slope;
    let [lower @ .., highest] = SERIES;
    let series = lower.iter().rfold(highest, |sum, term| term + square * sum);
    (base + (slope + (slope * square * series + rest))).copysign(y)
}
