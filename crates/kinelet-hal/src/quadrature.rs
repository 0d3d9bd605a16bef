//! Counting the edges of two channels a quarter of a cycle apart.

use embedded_hal::digital::InputPin;
use kinelet_math::Real;
use kinelet_state::{NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize};

use crate::encoder::state_is_in;
use crate::{BadSample, Encoder, EncoderError};

/// Counts every edge of channels A and B: four counts a cycle, upwards when A leads.
///
/// Give it the levels at each edge, from an interrupt, or poll faster than edges come.
///
/// Missed edges add up, since no later sample corrects them. After more than eight, every sample is
/// [`BadSample::CountLost`] until [`set_count`](Self::set_count), so that a guard stops the motor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct QuadratureDecoder {
    /// The quarter of the cycle last seen.
    quarter: Option<u8>,
    count: i64,
    missed: u32,
    max_missed: u32,
}

impl QuadratureDecoder {
    /// The count is zero at the first levels given.
    pub const fn new() -> Self {
        Self { quarter: None, count: 0, missed: 0, max_missed: 8 }
    }

    /// With the number of missed edges after which the count is still believed. Give `u32::MAX` if
    /// only the speed matters, as on a wheel.
    #[must_use]
    pub const fn with_max_missed(mut self, edges: u32) -> Self {
        self.max_missed = edges;
        self
    }

    /// The count.
    pub const fn count(&self) -> i64 {
        self.count
    }

    /// Says what the count is now, and clears [`missed`](Self::missed): homing.
    pub const fn set_count(&mut self, count: i64) {
        (self.count, self.missed) = (count, 0);
    }

    /// How often both channels have changed at once. Each time left the count wrong by two.
    pub const fn missed(&self) -> u32 {
        self.missed
    }

    /// Takes the levels and gives the count. If both changed, the direction is unknown: the count
    /// stays, and goes on from the new levels.
    #[inline]
    pub const fn update(&mut self, a: bool, b: bool) -> Result<i64, BadSample> {
        // Gray code to binary: AB = 00, 10, 11, 01 are quarters 0 to 3.
        let quarter = (b as u8) << 1 | (a ^ b) as u8;
        let Some(last) = self.quarter.replace(quarter) else { return Ok(self.count) };
        match quarter.wrapping_sub(last) % 4 {
            0 => {}
            1 => self.count = self.count.wrapping_add(1),
            3 => self.count = self.count.wrapping_sub(1),
            _ => {
                self.missed = self.missed.saturating_add(1);
                return Err(BadSample::MissedEdge);
            }
        }
        if self.missed > self.max_missed { Err(BadSample::CountLost) } else { Ok(self.count) }
    }
}

impl Default for QuadratureDecoder {
    fn default() -> Self {
        Self::new()
    }
}

impl SizedState for QuadratureDecoder {
    const STATE_SIZE: StateSize = StateSize::new(4, 0);
}

impl<T: Real> NumericState<T> for QuadratureDecoder {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_integers(&[self.quarter.map_or(u32::MAX, u32::from), self.missed])?;
        buffer.push_i64(self.count)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let quarter = u8::try_from(reader.read_u32()?).ok();
        *self = Self { quarter, missed: reader.read_u32()?, count: reader.read_i64()?, ..*self };
        Ok(())
    }
}

/// A [`QuadratureDecoder`] on two input pins. Each [`read`](Encoder::read) polls them once, so
/// call it at least once for every edge.
#[derive(Debug)]
pub struct QuadraturePins<A, B> {
    a: A,
    b: B,
    decoder: QuadratureDecoder,
}

impl<A, B> QuadraturePins<A, B> {
    /// The count is zero at the first read.
    pub const fn new(a: A, b: B) -> Self {
        Self { a, b, decoder: QuadratureDecoder::new() }
    }

    /// As [`QuadratureDecoder::with_max_missed`].
    #[must_use]
    pub const fn with_max_missed(mut self, edges: u32) -> Self {
        self.decoder.max_missed = edges;
        self
    }

    /// The decoder, for its count and its missed edges.
    pub const fn decoder(&self) -> &QuadratureDecoder {
        &self.decoder
    }

    /// Says what the count is now.
    pub const fn set_count(&mut self, count: i64) {
        self.decoder.set_count(count);
    }

    /// The pins, such as to clear their interrupts.
    pub const fn pins_mut(&mut self) -> (&mut A, &mut B) {
        (&mut self.a, &mut self.b)
    }

    /// Gives back the pins.
    pub fn release(self) -> (A, B) {
        (self.a, self.b)
    }
}

impl<A: InputPin, B: InputPin<Error = A::Error>> Encoder for QuadraturePins<A, B> {
    type Error = A::Error;

    fn read(&mut self) -> Result<i64, EncoderError<A::Error>> {
        let a = self.a.is_high().map_err(EncoderError::Io)?;
        let b = self.b.is_high().map_err(EncoderError::Io)?;
        Ok(self.decoder.update(a, b)?)
    }
}

state_is_in!(QuadraturePins<A, B>.decoder: QuadratureDecoder);
