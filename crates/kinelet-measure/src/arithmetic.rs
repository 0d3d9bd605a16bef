//! Sums, differences, multiples and rounding of measures.

use core::marker::PhantomData;

use kinelet_math::Real;
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::{Feed, Measure, MeasureError, Reading, Signal};

macro_rules! binary {
    ($(#[$doc:meta])* $name:ident, $operator:tt, $tag:literal) => {
        $(#[$doc])*
        ///
        /// It has the derivatives that both operands have. Samples go to the left operand, and a
        /// count in the left operand stays exact.
        #[derive(Clone, Debug)]
        pub struct $name<T, A, B> {
            operands: (A, B),
            scalar: PhantomData<T>,
        }

        impl<T: Real, A: Measure<T>, B: Measure<T, Value = A::Value>> $name<T, A, B> {
            /// From the two operands.
            pub const fn new(left: A, right: B) -> Self {
                Self { operands: (left, right), scalar: PhantomData }
            }

            /// The left and right operands.
            pub const fn operands(&self) -> (&A, &B) {
                (&self.operands.0, &self.operands.1)
            }

            /// The left and right operands, to feed them or change their settings.
            pub const fn operands_mut(&mut self) -> (&mut A, &mut B) {
                (&mut self.operands.0, &mut self.operands.1)
            }
        }

        impl<T: Real, A: Measure<T>, B: Measure<T, Value = A::Value>> Measure<T> for $name<T, A, B> {
            type Value = A::Value;

            fn update(&mut self, time: Time) -> Result<(), MeasureError> {
                // Both are updated, so that a bad sample in one costs the other nothing.
                self.operands.0.update(time).and(self.operands.1.update(time))?;
                finite(self.value()).map(drop)
            }

            fn value(&self) -> A::Value {
                self.operands.0.value() $operator self.operands.1.value()
            }

            fn derivative_count(&self) -> u32 {
                self.operands.0.derivative_count().min(self.operands.1.derivative_count())
            }

            fn derivative(&self, order: u32) -> Option<A::Value> {
                Some(self.operands.0.derivative(order)? $operator self.operands.1.derivative(order)?)
            }

            fn reading(&self) -> Reading<T, A::Value> {
                self.operands.0.reading().plus(A::Value::NULL $operator self.operands.1.value())
            }

            fn reset(&mut self) {
                self.operands.0.reset();
                self.operands.1.reset();
            }
        }

        impl<T: Real, A: Feed<T>, B: Measure<T, Value = A::Value>> Feed<T> for $name<T, A, B> {
            type Sample = A::Sample;

            fn set_input(&mut self, sample: A::Sample) -> Result<(), MeasureError> {
                self.operands.0.set_input(sample)
            }
        }

        numeric_state! {
            impl[T: Real, A: Measure<T>, B: Measure<T>] $name<T, A, B>;
            tag: $tag, operand: operands as (A, B), fields: []
        }
    };
}

binary!(
    /// `left + right`.
    Plus, +, b"plus"
);
binary!(
    /// `left − right`.
    Minus, -, b"mnus"
);

/// `factor × operand`, with the operand's derivatives.
#[derive(Clone, Debug)]
pub struct Scale<T, M> {
    operand: M,
    factor: T,
}

impl<T: Real, M: Measure<T>> Scale<T, M> {
    /// If `factor` is not finite, every update says so.
    pub const fn new(operand: M, factor: T) -> Self {
        Self { operand, factor }
    }

    /// The factor.
    pub const fn factor(&self) -> T {
        self.factor
    }

    /// Sets the factor, unless it is not finite.
    pub fn set_factor(&mut self, factor: T) -> Result<(), MeasureError> {
        finite::<T, T>(factor).map(|factor| self.factor = factor)
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for Scale<T, M> {
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        self.operand.update(time)?;
        finite(self.value()).map(drop)
    }

    fn value(&self) -> M::Value {
        self.operand.value() * self.factor
    }

    fn derivative_count(&self) -> u32 {
        self.operand.derivative_count()
    }

    fn derivative(&self, order: u32) -> Option<M::Value> {
        Some(self.operand.derivative(order)? * self.factor)
    }

    fn reading(&self) -> Reading<T, M::Value> {
        self.operand.reading().times(self.factor)
    }

    fn reset(&mut self) {
        self.operand.reset();
    }
}

has_operand!(Scale<T, M>);
numeric_state!(impl[T: Real, M: Measure<T>] Scale<T, M>; tag: b"scal", operand: operand as M, fields: []);

/// A scalar rounded down to whole counts: what an encoder would make of it.
///
/// Whole turns or counts in the operand are converted apart from the rest, so the result is as fine
/// after a day of turning as at the start.
#[derive(Clone, Debug)]
pub struct Quantize<T, M> {
    operand: M,
    unit: T,
    count: i64,
}

impl<T: Real, M: Measure<T, Value = T>> Quantize<T, M> {
    /// `unit` is the size of one count. If it is zero or not finite, every update says so.
    pub const fn new(operand: M, unit: T) -> Self {
        Self { operand, unit, count: 0 }
    }

    /// The last count.
    pub const fn count(&self) -> i64 {
        self.count
    }
}

impl<T: Real, M: Measure<T, Value = T>> Measure<T> for Quantize<T, M> {
    type Value = T;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        self.operand.update(time)?;
        let (reading, unit) = (self.operand.reading(), finite::<T, T>(self.unit)?);
        let rest = finite::<T, T>(reading.rest() / unit)?;
        self.count = match reading.count() {
            None | Some((0, _)) => floor(rest),
            // An `f32` cannot tell one count from the next beyond 2²⁴ of them.
            Some((count, size)) => {
                let counts = count as f64 * (size.as_f64() / unit.as_f64()) + rest.as_f64();
                floor(finite::<f64, f64>(counts)?)
            }
        };
        Ok(())
    }

    fn value(&self) -> T {
        T::of_i64(self.count) * self.unit
    }

    fn reading(&self) -> Reading<T> {
        Reading::counted(self.count, self.unit)
    }

    fn reset(&mut self) {
        self.operand.reset();
    }
}

fn floor<T: Real>(x: T) -> i64 {
    let whole = x.as_i64();
    whole.saturating_sub((T::of_i64(whole) > x).into())
}

has_operand!(Quantize<T, M> where M: Measure<T, Value = T>);
numeric_state! {
    impl[T: Real, M: Measure<T>] Quantize<T, M>;
    tag: b"qntz", operand: operand as M, fields: [count]
}
