//! The operand of a scene's measure.

use kinelet_math::{Real, all_finite};
use kinelet_measure::{Measure, MeasureError, NumericState, Reading, Time};
use kinelet_state::{StateBuffer, StateError, StateReader};
use kinelet_world::JointCoordinate;

/// A copy of a column or of another measure, taken afresh for each step, so that any number of
/// measures can share one. It keeps whole counts, and up to three derivatives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tap<T> {
    orders: [T; 4],
    derivative_count: u32,
    reading: Reading<T>,
}

impl<T: Real> Tap<T> {
    /// A value with no known derivative.
    pub(crate) const fn real(value: T) -> Self {
        Self { orders: [value; 4], derivative_count: 0, reading: Reading::real(value) }
    }

    /// A joint's position, with its whole turns kept apart; not a number if the joint is gone.
    pub(crate) fn of_joint(coordinate: Option<JointCoordinate<T>>) -> Self {
        let Some(at) = coordinate else { return Self::real(T::of(f64::NAN)) };
        Self { reading: Reading::turns(at.turns(), T::TAU, at.rest()), ..Self::real(at.value()) }
    }

    /// A measure as it is now.
    pub(crate) fn of(measure: &impl Measure<T, Value = T>) -> Self {
        Self {
            orders: [0, 1, 2, 3].map(|order| measure.derivative(order).unwrap_or(T::ZERO)),
            derivative_count: measure.derivative_count().min(3),
            reading: measure.reading(),
        }
    }

    /// The value and its rate, which is zero if it is not known.
    pub(crate) fn with_rate(self) -> [T; 2] {
        [self.value(), self.derivative(1).unwrap_or(T::ZERO)]
    }
}

/// A measure with no memory, such as a sum, has its value from these until the next sample.
impl<T: Real> NumericState<T> for Tap<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_reals(&self.orders)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        reader.read_array().map(|orders| self.orders = orders)
    }
}

impl<T: Real> Measure<T> for Tap<T> {
    type Value = T;

    fn update(&mut self, _: Time) -> Result<(), MeasureError> {
        if all_finite(&[self.value()]) { Ok(()) } else { Err(MeasureError::NotFinite) }
    }

    fn value(&self) -> T {
        self.orders[0]
    }

    fn derivative_count(&self) -> u32 {
        self.derivative_count
    }

    fn derivative(&self, order: u32) -> Option<T> {
        self.orders.get(order as usize).copied().filter(|_| order <= self.derivative_count)
    }

    fn reading(&self) -> Reading<T> {
        self.reading
    }
}

/// Continues a world's FNV-1a hash over a measure's value.
pub(crate) fn mix<T: Real>(hash: u64, value: T) -> u64 {
    let add = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    value.to_raw().to_le_bytes().into_iter().fold(hash, add)
}
