//! The `f32` sine and cosine: reduce to within an eighth of a turn, then two polynomials.

use crate::Arithmetic;

/// Adding 1.5·2²³ rounds to a whole number of quarter turns and leaves it in the low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;
/// π/2 in two parts. The first has 12 bits, so its product is exact up to 4,096 quarters.
pub(crate) const QUARTER: [f32; 2] = [3217.0 / 2048.0, -4.454_455e-6];
/// The size of angle, rad, below which those two reduce it.
pub(crate) const SMALL: f32 = 4096.0;

/// In `f32` alone; `libm`'s go through software `f64` on a Cortex-M4F.
#[inline]
pub(crate) fn sin_cos_f32(angle: f32) -> (f32, f32) {
    let (x, quadrant) = if angle.abs() < SMALL {
        let shifted = angle * core::f32::consts::FRAC_2_PI + ROUNDER;
        let quarters = shifted - ROUNDER;
        (angle - quarters * QUARTER[0] - quarters * QUARTER[1], shifted.to_bits())
    } else {
        reduce_large(angle)
    };
    let (sin, cos) = polynomials(x, |constant| constant);
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quadrant & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}

/// The sine and cosine within an eighth of a turn; `k` makes a constant.
#[inline(always)]
pub(crate) fn polynomials<T: Arithmetic>(x: T, k: impl Fn(f32) -> T) -> (T, T) {
    let z = x * x;
    let sin = k(-1.666_665_5e-1) + z * (k(8.332_161e-3) + z * k(-1.951_529_6e-4));
    let cos = k(4.166_664_6e-2) + z * (k(-1.388_731_6e-3) + z * k(2.443_315_7e-5));
    (x + x * z * sin, k(1.0) + z * (k(-0.5) + z * cos))
}

/// The remainder (rad) and the count of quarter turns, for an angle of 4,096 rad or more.
///
/// The angle is `m 2ᵉ`, so its fraction of a turn is that of `m · frac(2ᵉ/2π)`: one wrapping
/// product with 64 bits of `1/2π`.
#[cold]
#[inline(never)]
fn reduce_large(angle: f32) -> (f32, u32) {
    // Bits 1 to 128, and 65 to 192, after the binary point of 1/2π.
    const HIGH: u128 = 0x28be_60db_9391_054a_7f09_d5f4_7d4d_3770;
    const LOW: u128 = 0x7f09_d5f4_7d4d_3770_36d8_a566_4f10_e410;
    if !angle.is_finite() {
        return (f32::NAN, 0);
    }
    let bits = angle.to_bits();
    let (m, e) = (bits & 0x7f_ffff | 0x80_0000, (bits >> 23 & 0xff) as i32 - 150);
    let (digits, shift) = if e <= 64 { (HIGH, 64 - e) } else { (LOW, 128 - e) };
    let window = digits.wrapping_shr(shift as u32) as u64;
    let turn = (window.wrapping_mul(m.into()) >> 32) as u32;
    let turn = if angle < 0.0 { turn.wrapping_neg() } else { turn };
    let rest = (turn << 2) as i32 as f32 * (core::f32::consts::FRAC_PI_2 / 4_294_967_296.0);
    (rest, turn.wrapping_add(1 << 29) >> 30)
}
