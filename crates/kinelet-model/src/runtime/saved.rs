//! Saving parts of different types together.

use kinelet_math::Real;
use kinelet_state::{NumericState, StateBuffer, StateError};

/// A part that is only read. A slice of these saves what a slice of `&mut dyn NumericState` restores.
pub(crate) struct Saved<'a, T: Real>(pub(crate) &'a dyn NumericState<T>);

impl<T: Real> NumericState<T> for Saved<'_, T> {
    fn has_state(&self) -> bool {
        self.0.has_state()
    }

    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.0.save_state(buffer)
    }

    fn state_version(&self) -> u32 {
        self.0.state_version()
    }
}
