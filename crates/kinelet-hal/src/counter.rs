//! Any wrapping reading as an encoder.

use core::fmt;

use crate::encoder::state_is_in;
use crate::{Encoder, EncoderError, WrappingCounter};

/// A timer in encoder mode, or any absolute encoder, read by a function of yours:
/// `embedded-hal` has no trait for either.
///
/// It must move less than half its range between reads. In a `static`, name `F` as
/// `fn() -> Result<u64, E>`.
#[derive(Debug)]
pub struct CounterEncoder<F> {
    read: F,
    counter: WrappingCounter,
}

impl<F> CounterEncoder<F> {
    /// `read` gives the raw reading, and `counter` knows its range.
    pub const fn new(read: F, counter: WrappingCounter) -> Self {
        Self { read, counter }
    }

    /// Says what the count is at the last reading, or at the first if none has come.
    pub const fn set_count(&mut self, count: i64) {
        self.counter.set_count(count);
    }
}

impl<F: FnMut() -> Result<u64, E>, E: fmt::Debug> Encoder for CounterEncoder<F> {
    type Error = E;

    fn read(&mut self) -> Result<i64, EncoderError<E>> {
        Ok(self.counter.update((self.read)().map_err(EncoderError::Io)?)?)
    }
}

state_is_in!(CounterEncoder<F>.counter: WrappingCounter);
