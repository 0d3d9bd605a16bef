//! The AS5047D and AS5047P: 14-bit magnetic encoders on SPI.
//!
//! Use SPI mode 1, most significant bit first, at up to 10 MHz. Chip select must be low for 350 ns
//! before a frame's first clock, and high for 350 ns between frames.
//!
//! A frame is 16 bits: even parity in bit 15; "read" going out, and "the last command was bad"
//! coming back, in bit 14; and an address or data below. The answer to a command comes in the
//! *next* frame.

use embedded_hal::spi::{Operation, SpiDevice};

use crate::encoder::magnetic_driver;
use crate::{BadSample, Encoder, EncoderError, MagneticAngle, WrappingCounter};

/// The counts in a turn.
pub const COUNTS_PER_TURN: u32 = 1 << 14;

/// The three frames to send for one sample, each under its own chip select. They ask for the
/// angle (`ANGLECOM`), the diagnostics (`DIAAGC`), and the error register (`ERRFL`), which
/// clears it: one bad command then spoils one sample and not all that follow.
pub const COMMANDS: [u16; 3] = [read_command(0x3FFF), read_command(0x3FFC), read_command(0x0001)];

/// The least time from chip select going low to the first clock, ns.
pub const SELECT_DELAY: u32 = 350;

const READ_OR_ERROR: u16 = 1 << 14;
const DATA: u16 = READ_OR_ERROR - 1;

// In `DIAAGC`: `LF`, `COF`, `MAGH` and `MAGL`.
const READY: u16 = 1 << 8;
const OVERFLOW: u16 = 1 << 9;
const STRONG: u16 = 1 << 10;
const WEAK: u16 = 1 << 11;

/// The frame that asks for the register at a 14-bit address.
pub const fn read_command(address: u16) -> u16 {
    let frame = READ_OR_ERROR | address & DATA;
    frame | ((frame.count_ones() & 1) as u16) << 15
}

/// The 14 data bits of a frame received, if its parity is right and its error flag clear.
pub const fn decode_frame(frame: u16) -> Result<u16, BadSample> {
    if frame.count_ones() & 1 != 0 {
        Err(BadSample::Corrupt)
    } else if frame & READ_OR_ERROR != 0 {
        Err(BadSample::CommandRefused)
    } else {
        Ok(frame & DATA)
    }
}

/// The sample in the three frames received while [`COMMANDS`] were sent.
pub fn decode([_, angle, diagnostics]: [u16; 3]) -> Result<MagneticAngle, BadSample> {
    let (angle, flags) = (decode_frame(angle)?, decode_frame(diagnostics)?);
    if flags & READY == 0 {
        Err(BadSample::NotReady)
    } else if flags & OVERFLOW != 0 {
        Err(BadSample::Overflow)
    } else {
        MagneticAngle::new(angle, flags & WEAK != 0, flags & STRONG != 0)
    }
}

/// A blocking driver that counts whole turns. Read it at least twice a turn.
///
/// It asks the `SpiDevice` to wait for [`SELECT_DELAY`] in each frame, so the device needs a delay.
#[derive(Debug)]
pub struct As5047<B> {
    bus: B,
    counter: WrappingCounter,
    any_field: bool,
    delays: bool,
}

magnetic_driver!(As5047, delays: true);

impl<B> As5047<B> {
    /// For an `SpiDevice` that waits for [`SELECT_DELAY`] by itself, and is asked for no delay.
    #[must_use]
    pub const fn without_delay(mut self) -> Self {
        self.delays = false;
        self
    }
}

impl<B: SpiDevice> Encoder for As5047<B> {
    type Error = B::Error;

    fn read(&mut self) -> Result<i64, EncoderError<B::Error>> {
        let mut frames = COMMANDS.map(u16::to_be_bytes);
        for frame in &mut frames {
            let all = &mut [Operation::DelayNs(SELECT_DELAY), Operation::TransferInPlace(frame)];
            let operations = if self.delays { &mut all[..] } else { &mut all[1..] };
            self.bus.transaction(operations).map_err(EncoderError::Io)?;
        }
        self.count(decode(frames.map(u16::from_be_bytes))?)
    }
}
