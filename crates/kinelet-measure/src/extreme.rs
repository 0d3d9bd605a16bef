//! The least or greatest value so far, and when it came.

use kinelet_math::{Real, abs};
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// Which value an [`Extreme`] keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ExtremeKind {
    /// The least.
    Minimum,
    /// The greatest.
    Maximum,
    /// The nearest to zero, with its sign.
    MinAbs,
    /// The farthest from zero, with its sign.
    MaxAbs,
}

impl ExtremeKind {
    fn prefers<T: Real>(self, new: T, old: T) -> bool {
        match self {
            Self::Minimum => new < old,
            Self::Maximum => new > old,
            Self::MinAbs => abs(new) < abs(old),
            Self::MaxAbs => abs(new) > abs(old),
        }
    }
}

/// The extreme of its operand since the first sample, component by component. A tie keeps the
/// earlier sample.
#[derive(Clone, Debug)]
pub struct Extreme<T: Real, M: Measure<T>> {
    operand: M,
    kind: ExtremeKind,
    last: Stamp,
    value: M::Value,
    time: Time,
}

impl<T: Real, M: Measure<T>> Extreme<T, M> {
    /// Zero, until the first sample.
    pub const fn new(operand: M, kind: ExtremeKind) -> Self {
        Self { operand, kind, last: Stamp::NEVER, value: M::Value::NULL, time: Time::ZERO }
    }

    /// Which value is kept.
    pub const fn kind(&self) -> ExtremeKind {
        self.kind
    }

    /// When the extreme came: for a vector, when any component last changed. `None` before the
    /// first sample.
    #[doc(alias = "getTimeOfExtremeValue")]
    pub fn time(&self) -> Option<Time> {
        (self.last != Stamp::NEVER).then_some(self.time)
    }

    /// Forgets the extreme, and leaves the operand running.
    pub const fn restart(&mut self) {
        (self.last, self.value) = (Stamp::NEVER, M::Value::NULL);
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for Extreme<T, M> {
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let first = self.last.until(time)?.is_none();
        self.operand.update(time)?;
        let sample = finite(self.operand.value())?;
        for (kept, &new) in self.value.components_mut().iter_mut().zip(sample.components()) {
            if first || self.kind.prefers(new, *kept) {
                (*kept, self.time) = (new, time);
            }
        }
        self.last = Stamp(time);
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.value
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.restart();
    }
}

has_operand!(Extreme<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] Extreme<T, M>;
    tag: b"extr", operand: operand as M, layout: |this| this.kind as u32, fields: [last, value, time]
}
