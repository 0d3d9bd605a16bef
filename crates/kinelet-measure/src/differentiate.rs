//! The time derivative of an exact signal.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::reading::Origin;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// The time derivative of its operand: the operand's own if it has one, and an estimate if not.
///
/// The estimate is Simbody's, the slope of a parabola through the last two samples:
/// `ḟ = 2 (f − f₀) / (t − t₀) − ḟ₀`. It is 0 at the first sample and `(f − f₀) / (t − t₀)` at the
/// second; at a repeated time it is kept, and the new sample replaces `f₀`.
///
/// **The estimate never damps an error**: one count of encoder noise rings in it for ever. For a
/// sensor, use [`TrackingLoop`](crate::TrackingLoop).
#[derive(Clone, Debug)]
pub struct Differentiate<T: Real, M: Measure<T>> {
    operand: M,
    forced: bool,
    /// Counts the changes that make earlier saved state meaningless.
    generation: u32,
    last: Stamp,
    origin: Origin<M::Value>,
    estimate: M::Value,
    has_estimate: bool,
}

impl<T: Real, M: Measure<T>> Differentiate<T, M> {
    /// The derivative of `operand`.
    pub const fn new(operand: M) -> Self {
        Self {
            operand,
            forced: false,
            generation: 0,
            last: Stamp::NEVER,
            origin: Origin::new(M::Value::NULL),
            estimate: M::Value::NULL,
            has_estimate: false,
        }
    }

    /// Whether the value is estimated: the operand has no derivative, or the estimate is forced.
    #[doc(alias = "isUsingApproximation")]
    #[inline]
    pub fn is_using_approximation(&self) -> bool {
        self.forced || self.operand.derivative_count() == 0
    }

    /// Whether the estimate is used even if the operand has a derivative. The default is false.
    #[doc(alias = "getForceUseApproximation")]
    pub const fn forces_approximation(&self) -> bool {
        self.forced
    }

    /// Forces the estimate, or stops doing so. If that changes which is in use, the estimate
    /// starts afresh and the state version changes.
    #[doc(alias = "setForceUseApproximation")]
    pub fn set_force_approximation(&mut self, force: bool) {
        let before = self.is_using_approximation();
        self.forced = force;
        if self.is_using_approximation() != before {
            self.forget();
        }
    }

    /// Replaces the operand and gives back the old one. The estimate starts afresh and the state
    /// version changes. To swap operands of different types, use `&mut dyn Measure`.
    #[doc(alias = "setOperandMeasure")]
    pub fn set_operand(&mut self, operand: M) -> M {
        self.forget();
        self.generation = self.generation.wrapping_add(1);
        core::mem::replace(&mut self.operand, operand)
    }

    fn forget(&mut self) {
        (self.last, self.estimate, self.has_estimate) = (Stamp::NEVER, M::Value::NULL, false);
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for Differentiate<T, M> {
    type Value = M::Value;

    #[inline]
    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?;
        self.operand.update(time)?;
        if self.is_using_approximation() {
            let reading = self.operand.reading();
            let change = finite(reading.since(&self.origin))?;
            if let Some(interval) = interval.filter(|interval| *interval > Time::ZERO) {
                let slope = change * (T::ONE / interval.seconds::<T>());
                let estimate =
                    if self.has_estimate { slope + slope - self.estimate } else { slope };
                (self.estimate, self.has_estimate) = (finite(estimate)?, true);
            }
            reading.mark(&mut self.origin);
        } else {
            finite(self.value())?;
        }
        self.last = Stamp(time);
        Ok(())
    }

    #[inline]
    fn value(&self) -> M::Value {
        self.derivative(0).unwrap_or(self.estimate)
    }

    fn derivative_count(&self) -> u32 {
        if self.forced { 0 } else { self.operand.derivative_count().saturating_sub(1) }
    }

    #[inline]
    fn derivative(&self, order: u32) -> Option<M::Value> {
        if self.is_using_approximation() {
            (order == 0).then_some(self.estimate)
        } else {
            self.operand.derivative(order.checked_add(1)?)
        }
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.forget();
    }
}

has_operand!(Differentiate<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] Differentiate<T, M>;
    tag: b"diff",
    operand: operand as M,
    layout: |this| this.generation << 1 | u32::from(this.is_using_approximation()),
    fields: [last, origin, estimate, has_estimate],
}
