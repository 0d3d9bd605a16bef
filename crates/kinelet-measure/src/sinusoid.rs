//! A sinusoid whose phase is an integer, and so never drifts.

use core::f64::consts::TAU;

use kinelet_math::{Real, sin_cos};
use kinelet_state::Time;

use crate::saving::numeric_state;
use crate::signal::finite;
use crate::{Measure, MeasureError, Signal};

/// A frequency, exact enough to hold a phase to 1e-10 of a turn for a century.
///
/// Build it in a `const`: the conversion is in `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frequency {
    /// Turns a nanosecond, times 2¹²⁸.
    rate: u128,
    /// rad/s in both precisions, so that neither is converted at run time.
    angular: (f32, f64),
}

impl Frequency {
    /// From cycles a second; `None` unless that is from 0 to 500 MHz.
    pub const fn from_hertz(hertz: f64) -> Option<Self> {
        if !(hertz >= 0.0 && hertz <= 5e8) {
            return None;
        }
        let scaled = (hertz * (1u128 << 96) as f64) as u128;
        Some(Self::new((scaled / 1_000_000_000) << 32, hertz))
    }

    /// From the length of a cycle; `None` if that is under 2 ns.
    pub const fn from_period(period: Time) -> Option<Self> {
        match period.as_nanos() {
            0 | 1 => None,
            nanos => Some(Self::new(u128::MAX / nanos as u128, 1e9 / nanos as f64)),
        }
    }

    const fn new(rate: u128, hertz: f64) -> Self {
        Self { rate, angular: ((TAU * hertz) as f32, TAU * hertz) }
    }

    /// In rad/s.
    pub fn angular<T: Real>(&self) -> T {
        let (single, double) = self.angular;
        T::from_raw(if T::BITS == 32 { single.to_bits().into() } else { double.to_bits() })
    }

    /// The phase at `time`, in `-π..=π`. Whole turns fall off the top of the product.
    fn phase<T: Real>(&self, time: Time) -> T {
        let turn = (self.rate.wrapping_mul(time.as_nanos().into()) >> 64) as i64;
        if T::BITS == 32 {
            T::of_i32((turn >> 32) as i32) * T::of(TAU / (1u64 << 32) as f64)
        } else {
            T::of_i64(turn) * T::of(TAU / (1u128 << 64) as f64)
        }
    }
}

/// `amplitude × sin(ω t + phase)`, with all its derivatives.
#[derive(Clone, Debug)]
pub struct Sinusoid<T, V = T> {
    amplitude: V,
    frequency: Frequency,
    phase: T,
    sin: T,
    cos: T,
}

impl<T: Real, V: Signal<T>> Sinusoid<T, V> {
    /// A sine that rises through zero at time zero. Its value is zero until the first update.
    pub const fn new(amplitude: V, frequency: Frequency) -> Self {
        Self { amplitude, frequency, phase: T::ZERO, sin: T::ZERO, cos: T::ONE }
    }

    /// With this phase at time zero, rad.
    #[must_use]
    pub const fn with_phase(self, phase: T) -> Self {
        Self { phase, ..self }
    }

    /// Sets the amplitude, unless it is not finite.
    pub fn set_amplitude(&mut self, amplitude: V) -> Result<(), MeasureError> {
        finite(amplitude).map(|amplitude| self.amplitude = amplitude)
    }
}

impl<T: Real, V: Signal<T>> Measure<T> for Sinusoid<T, V> {
    type Value = V;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let (sin, cos) = sin_cos(self.frequency.phase::<T>(time) + self.phase);
        finite(self.amplitude * sin)?;
        (self.sin, self.cos) = (sin, cos);
        Ok(())
    }

    fn value(&self) -> V {
        self.amplitude * self.sin
    }

    fn derivative_count(&self) -> u32 {
        u32::MAX
    }

    fn derivative(&self, order: u32) -> Option<V> {
        let mut factor = match order % 4 {
            0 => self.sin,
            1 => self.cos,
            2 => -self.sin,
            _ => -self.cos,
        };
        // ω to the power `order`, by squaring.
        let (mut power, mut bits): (T, u32) = (self.frequency.angular(), order);
        while bits != 0 {
            if bits & 1 == 1 {
                factor *= power;
            }
            (power, bits) = (power * power, bits >> 1);
        }
        Some(self.amplitude * factor)
    }
}

numeric_state!(impl[T: Real, V: Signal<T>] Sinusoid<T, V>; tag: b"sine", fields: [sin, cos]);
