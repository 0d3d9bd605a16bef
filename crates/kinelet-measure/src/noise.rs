//! What a sensor adds to a signal: a bias, and white noise.

use kinelet_math::{Real, ln, sin_cos, sqrt};
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::{Measure, MeasureError, Reading, Signal};

/// Its operand plus a bias and Gaussian white noise, which is independent in each component.
///
/// The noise is a function of the seed and the time alone. So it repeats from run to run and after
/// a restore, and has the same bits on every processor. It never exceeds 5.8 deviations.
#[derive(Clone, Debug)]
pub struct Noise<T: Real, M: Measure<T>> {
    operand: M,
    deviation: T,
    seed: u64,
    bias: M::Value,
    /// The bias and the noise at the last good update.
    error: M::Value,
}

impl<T: Real, M: Measure<T>> Noise<T, M> {
    /// `deviation` is the standard deviation of one sample: a data sheet's noise density times the
    /// square root of the sample rate. Give each sensor a `seed` of its own.
    pub const fn new(operand: M, deviation: T, seed: u64) -> Self {
        Self { operand, deviation, seed, bias: M::Value::NULL, error: M::Value::NULL }
    }

    /// The same with a constant added.
    #[must_use]
    pub const fn with_bias(mut self, bias: M::Value) -> Self {
        self.bias = bias;
        self
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for Noise<T, M> {
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        self.operand.update(time)?;
        let mut error = self.bias;
        if self.deviation != T::ZERO {
            let mut bits = mix(self.seed) ^ mix(time.as_nanos()).rotate_left(32);
            for component in error.components_mut() {
                bits = mix(bits);
                *component += self.deviation * gaussian(bits);
            }
        }
        finite(self.operand.value() + error)?;
        self.error = error;
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.operand.value() + self.error
    }

    fn reading(&self) -> Reading<T, M::Value> {
        self.operand.reading().plus(self.error)
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.error = M::Value::NULL;
    }
}

/// One step of the SplitMix64 generator.
const fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The Box-Muller transform of two numbers in (0, 1]. Each has 24 bits, and so is exact in `f32`.
fn gaussian<T: Real>(bits: u64) -> T {
    let uniform = |bits: u64| T::of_i64((bits & 0xff_ffff) as i64 + 1) * T::of(1.0 / 16_777_216.0);
    sqrt(-T::TWO * ln(uniform(bits))) * sin_cos(T::TAU * uniform(bits >> 32)).1
}

has_operand!(Noise<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] Noise<T, M>;
    tag: b"nois", operand: operand as M, fields: [error]
}
