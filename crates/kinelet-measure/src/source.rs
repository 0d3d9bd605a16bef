//! Measures with no operand.

use core::marker::PhantomData;

use kinelet_math::Real;
use kinelet_state::{NumericState, SizedState, StateSize, Time};

use crate::saving::numeric_state;
use crate::signal::finite;
use crate::{Feed, Measure, MeasureError, Reading, Signal};

/// Samples of a signal that changes continuously. It knows no derivative, so
/// [`Differentiate`](crate::Differentiate) estimates one.
#[derive(Clone, Debug)]
pub struct Input<T, V = T> {
    value: V,
    scalar: PhantomData<T>,
}

impl<T: Real, V: Signal<T>> Input<T, V> {
    /// Zero, until the first sample.
    pub const fn new() -> Self {
        Self { value: V::NULL, scalar: PhantomData }
    }
}

impl<T: Real, V: Signal<T>> Default for Input<T, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real, V: Signal<T>> Measure<T> for Input<T, V> {
    type Value = V;

    #[inline]
    fn update(&mut self, _: Time) -> Result<(), MeasureError> {
        Ok(())
    }

    #[inline]
    fn value(&self) -> V {
        self.value
    }
}

impl<T: Real, V: Signal<T>> Feed<T> for Input<T, V> {
    type Sample = V;

    #[inline]
    fn set_input(&mut self, sample: V) -> Result<(), MeasureError> {
        finite(sample).map(|sample| self.value = sample)
    }
}

numeric_state!(impl[T: Real, V: Signal<T>] Input<T, V>; tag: b"inpt", fields: [value]);

/// Samples of an encoder: a count that never wraps, times the size of one count.
///
/// Estimators take the difference of counts before anything is rounded, so a velocity is as good
/// after a year as at the start. [`WrappingCounter`](crate::WrappingCounter) gives such a count.
#[derive(Clone, Debug)]
pub struct Counts<T> {
    count: i64,
    unit: T,
}

impl<T: Real> Counts<T> {
    /// `unit` is the size of one count, such as in rad or m; a negative one reverses the sense.
    pub const fn new(unit: T) -> Self {
        Self { count: 0, unit }
    }

    /// The last count.
    pub const fn count(&self) -> i64 {
        self.count
    }

    /// The size of one count.
    pub const fn unit(&self) -> T {
        self.unit
    }
}

impl<T: Real> Measure<T> for Counts<T> {
    type Value = T;

    #[inline]
    fn update(&mut self, _: Time) -> Result<(), MeasureError> {
        Ok(())
    }

    #[inline]
    fn value(&self) -> T {
        T::of_i64(self.count) * self.unit
    }

    #[inline]
    fn reading(&self) -> Reading<T> {
        Reading::counted(self.count, self.unit)
    }
}

impl<T: Real> Feed<T> for Counts<T> {
    type Sample = i64;

    #[inline]
    fn set_input(&mut self, count: i64) -> Result<(), MeasureError> {
        self.count = count;
        Ok(())
    }
}

numeric_state!(impl[T: Real] Counts<T>; tag: b"cnts", fields: [count]);

/// A value that never changes. It is a setting, not state.
#[derive(Clone, Debug)]
pub struct Constant<T, V = T> {
    value: V,
    scalar: PhantomData<T>,
}

impl<T, V> SizedState for Constant<T, V> {
    const STATE_SIZE: StateSize = StateSize::ZERO;
}

impl<T: Real, V: Signal<T>> NumericState<T> for Constant<T, V> {}

/// A value that is set now and then, such as a set point: its derivatives are zero, and it is
/// saved as state.
#[derive(Clone, Debug)]
pub struct Variable<T, V = T> {
    value: V,
    scalar: PhantomData<T>,
}

numeric_state!(impl[T: Real, V: Signal<T>] Variable<T, V>; tag: b"vrbl", fields: [value]);

impl<T: Real, V: Signal<T>> Feed<T> for Variable<T, V> {
    type Sample = V;

    fn set_input(&mut self, sample: V) -> Result<(), MeasureError> {
        self.set(sample)
    }
}

macro_rules! level {
    ($($name:ident),+) => {$(
        impl<T: Real, V: Signal<T>> $name<T, V> {
            /// If `value` is not finite, every update says so.
            pub const fn new(value: V) -> Self {
                Self { value, scalar: PhantomData }
            }

            /// Sets the value until it is changed. One that is not finite is refused.
            #[doc(alias = "setValue")]
            pub fn set(&mut self, value: V) -> Result<(), MeasureError> {
                finite(value).map(|value| self.value = value)
            }
        }

        impl<T: Real, V: Signal<T>> Measure<T> for $name<T, V> {
            type Value = V;

            fn update(&mut self, _: Time) -> Result<(), MeasureError> {
                finite(self.value).map(drop)
            }

            fn value(&self) -> V {
                self.value
            }

            fn derivative_count(&self) -> u32 {
                u32::MAX
            }

            fn derivative(&self, order: u32) -> Option<V> {
                Some(if order == 0 { self.value } else { V::NULL })
            }
        }
    )+};
}

level!(Constant, Variable);

/// The time itself, in seconds.
#[derive(Clone, Debug, Default)]
#[doc(alias = "Time")]
pub struct Seconds<T> {
    time: Time,
    scalar: PhantomData<T>,
}

impl<T: Real> Seconds<T> {
    /// Zero, until the first update.
    pub const fn new() -> Self {
        Self { time: Time::ZERO, scalar: PhantomData }
    }
}

impl<T: Real> Measure<T> for Seconds<T> {
    type Value = T;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        self.time = time;
        Ok(())
    }

    fn value(&self) -> T {
        self.time.seconds()
    }

    fn derivative_count(&self) -> u32 {
        u32::MAX
    }

    fn derivative(&self, order: u32) -> Option<T> {
        Some(match order {
            0 => self.value(),
            1 => T::ONE,
            _ => T::ZERO,
        })
    }

    fn reading(&self) -> Reading<T> {
        Reading::counted(self.time.as_nanos() as i64, T::of(1e-9))
    }
}

numeric_state!(impl[T: Real] Seconds<T>; tag: b"time", fields: [time]);
