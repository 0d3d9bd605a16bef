//! The two traits: a signal over time, and one that takes samples.

use kinelet_math::Real;
use kinelet_state::{NumericState, Time};

use crate::{MeasureError, Reading, Signal};

/// A signal over time. [`update`](Self::update) brings it to an instant, and the other methods
/// read it there.
///
/// A measure that refuses a sample keeps the value it had, and treats the next good sample as if
/// the bad one had never come.
pub trait Measure<T: Real>: NumericState<T> {
    /// A scalar or a vector.
    type Value: Signal<T>;

    /// Brings the operands, and then this measure, to `time`. Times may be uneven and may repeat;
    /// a measure that remembers anything refuses one that goes back.
    fn update(&mut self, time: Time) -> Result<(), MeasureError>;

    /// The value at the last good update.
    #[doc(alias = "getValue")]
    fn value(&self) -> Self::Value;

    /// How many time derivatives the measure knows; `u32::MAX` if there is no end to them.
    #[doc(alias = "getNumTimeDerivatives")]
    #[inline]
    fn derivative_count(&self) -> u32 {
        0
    }

    /// The time derivative of this order, in the value's unit per second to that power; `None`
    /// above [`derivative_count`](Self::derivative_count). Order 0 is the value.
    #[inline]
    fn derivative(&self, order: u32) -> Option<Self::Value> {
        (order == 0).then(|| self.value())
    }

    /// The value in the form that estimators take differences of. A measure that counts overrides
    /// this, so that a large count costs no precision.
    #[inline]
    fn reading(&self) -> Reading<T, Self::Value> {
        Reading::real(self.value())
    }

    /// Forgets the past, in the operands too, so that the next update is the first and may be at
    /// any time. Settings and held inputs stay.
    #[inline]
    fn reset(&mut self) {}
}

/// A measure whose first operand, or its operand in turn, takes samples.
pub trait Feed<T: Real>: Measure<T> {
    /// The measure's value type for an [`Input`](crate::Input); `i64` for
    /// [`Counts`](crate::Counts).
    type Sample;

    /// Sets the input, which lasts until it is changed. One that is not finite is refused.
    fn set_input(&mut self, sample: Self::Sample) -> Result<(), MeasureError>;

    /// Sets the input, updates to `time`, and gives the value there.
    #[inline]
    fn sample(&mut self, time: Time, sample: Self::Sample) -> Result<Self::Value, MeasureError> {
        self.set_input(sample)?;
        self.update(time)?;
        Ok(self.value())
    }
}

macro_rules! through_pointer {
    ($pointer:ty) => {
        impl<T: Real, M: Measure<T> + ?Sized> Measure<T> for $pointer {
            type Value = M::Value;

            fn update(&mut self, time: Time) -> Result<(), MeasureError> {
                (**self).update(time)
            }
            fn value(&self) -> M::Value {
                (**self).value()
            }
            fn derivative_count(&self) -> u32 {
                (**self).derivative_count()
            }
            fn derivative(&self, order: u32) -> Option<M::Value> {
                (**self).derivative(order)
            }
            fn reading(&self) -> Reading<T, M::Value> {
                (**self).reading()
            }
            fn reset(&mut self) {
                (**self).reset();
            }
        }

        impl<T: Real, M: Feed<T> + ?Sized> Feed<T> for $pointer {
            type Sample = M::Sample;

            fn set_input(&mut self, sample: M::Sample) -> Result<(), MeasureError> {
                (**self).set_input(sample)
            }
        }
    };
}

through_pointer!(&mut M);
#[cfg(feature = "std")]
through_pointer!(std::boxed::Box<M>);

/// For a measure with a field `operand: M`: gives access to it, and passes samples on to it.
macro_rules! has_operand {
    ($name:ident<T, M $(, $storage:ident)?> $(where $($bound:tt)+)?) => {
        impl<T: Real, M: Measure<T> $(, $storage)?> $name<T, M $(, $storage)?> {
            /// The operand.
            #[doc(alias = "getOperandMeasure")]
            pub const fn operand(&self) -> &M {
                &self.operand
            }

            /// The operand, to change its settings.
            pub const fn operand_mut(&mut self) -> &mut M {
                &mut self.operand
            }
        }

        impl<T: Real, M: $crate::Feed<T> $(, $storage)?> $crate::Feed<T> for $name<T, M $(, $storage)?>
        $(where $($bound)+)?
        {
            type Sample = M::Sample;

            #[inline]
            fn set_input(&mut self, sample: M::Sample) -> Result<(), MeasureError> {
                self.operand.set_input(sample)
            }
        }
    };
}
pub(crate) use has_operand;
