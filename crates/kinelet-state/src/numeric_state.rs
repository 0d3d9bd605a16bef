//! The contract of a component that has state, and its update over one step.

use kinelet_math::{Real, all_finite};

use crate::{StateBuffer, StateError, StateReader, StateSize, Time};

/// A component whose state can be saved, restored and carried through time.
///
/// Every method has a default, so a component without state is `impl NumericState<f32> for Mine
/// {}`. Tuples (up to eight), arrays, slices, options and `&mut` of components are components.
///
/// State changes through time in either or both of two ways:
/// - [`advance_state`](Self::advance_state) applies the component's own update. Use it, with the
///   exact exponential, for anything with a time constant near the step.
/// - *Auxiliary variables* are integrated by whoever steps the component: `w += h dw/dt` under a
///   single-step scheme, and to fourth order under Runge-Kutta.
///
/// State is what stepping changes. Parameters are not state: restoring undoes no tuning.
#[doc(alias = "HasNumericState")]
pub trait NumericState<T: Real> {
    /// Whether there is state in the present configuration. If not, the component is neither
    /// saved, restored nor advanced.
    ///
    /// The default is true if the component saves anything or requires an advance.
    #[doc(alias = "hasState")]
    #[inline]
    fn has_state(&self) -> bool {
        self.requires_advance() || StateSize::of(self) != StateSize::ZERO
    }

    /// Appends the state, auxiliary variables included, after what `buffer` already holds.
    ///
    /// The amount must stay the same for as long as the [version](Self::state_version) does. The
    /// default appends the auxiliary variables alone.
    #[doc(alias = "getState")]
    #[inline]
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_reals_with(self.auxiliary_count(), |values| self.auxiliary_values(values))
    }

    /// Reads back what [`save_state`](Self::save_state) appended, from the reader's offsets.
    #[doc(alias = "setState")]
    #[inline]
    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.set_auxiliary_values(reader.read_reals(self.auxiliary_count())?);
        Ok(())
    }

    /// A number that changes when state saved earlier stops fitting. The default is always 0.
    #[doc(alias = "getStateVersion")]
    #[inline]
    fn state_version(&self) -> u32 {
        0
    }

    /// Whether [`advance_state`](Self::advance_state) is to be called. The default is false.
    #[doc(alias = "requiresAdvance")]
    #[inline]
    fn requires_advance(&self) -> bool {
        false
    }

    /// Carries the state over a step or substep. Called only if [`has_state`](Self::has_state)
    /// and [`requires_advance`](Self::requires_advance) are both true.
    #[doc(alias = "advanceState")]
    #[inline]
    fn advance_state(&mut self, start: Time, end: Time) {
        let _ = (start, end);
    }

    /// The number of auxiliary variables, which is the length of the slice that each of the next
    /// three methods is given. The default is 0.
    #[doc(alias = "numAuxVars")]
    #[inline]
    fn auxiliary_count(&self) -> usize {
        0
    }

    /// Writes the auxiliary variables.
    #[doc(alias = "getAuxVarState")]
    #[inline]
    fn auxiliary_values(&self, values: &mut [T]) {
        let _ = values;
    }

    /// Sets the auxiliary variables.
    #[doc(alias = "setAuxVarState")]
    #[inline]
    fn set_auxiliary_values(&mut self, values: &[T]) {
        let _ = values;
    }

    /// Writes the auxiliary variables' present rates, in their unit per second.
    #[doc(alias = "getAuxVarDerivative")]
    #[inline]
    fn auxiliary_rates(&self, rates: &mut [T]) {
        let _ = rates;
    }
}

/// Carries `component` from `start` to `end` in a single step: its advance, then `w += h dw/dt`.
///
/// `scratch` holds two reals for each auxiliary variable, so it may be empty if there are none.
/// A step of zero changes nothing, nor does one refused for its times or its scratch. After
/// [`StateError::NotFinite`] the advance has run, and the auxiliary variables have not been
/// stepped. For a component without state this compiles to nothing.
#[inline]
pub fn step_state<T: Real>(
    component: &mut (impl NumericState<T> + ?Sized),
    start: Time,
    end: Time,
    scratch: &mut [T],
) -> Result<(), StateError> {
    if !component.has_state() || start == end {
        return Ok(());
    }
    let step = end.since(start).ok_or(StateError::TimeReversed)?;
    let count = component.auxiliary_count();
    let short = StateError::Scratch { needed: count.saturating_mul(2), given: scratch.len() };
    let (values, rest) = scratch.split_at_mut_checked(count).ok_or(short)?;
    let rates = rest.get_mut(..count).ok_or(short)?;

    if component.requires_advance() {
        component.advance_state(start, end);
    }
    if count > 0 {
        component.auxiliary_values(values);
        component.auxiliary_rates(rates);
        let h: T = step.seconds();
        values.iter_mut().zip(rates).for_each(|(value, rate)| *value += h * *rate);
        if !all_finite(&*values) {
            return Err(StateError::NotFinite);
        }
        component.set_auxiliary_values(values);
    }
    Ok(())
}
