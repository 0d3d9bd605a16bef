//! The AS5600: a 12-bit magnetic encoder on I²C.
//!
//! One read of three bytes from [`FIRST_REGISTER`] gives `STATUS` and `RAW ANGLE`. The raw angle
//! is used because `ANGLE` is scaled, and has hysteresis where it wraps. The bus has no checksum.

use embedded_hal::i2c::I2c;

use crate::encoder::magnetic_driver;
use crate::{BadSample, Encoder, EncoderError, MagneticAngle, WrappingCounter};

/// The counts in a turn.
pub const COUNTS_PER_TURN: u32 = 1 << 12;

/// The sensor's 7-bit address, which is fixed.
pub const ADDRESS: u8 = 0x36;

/// The register to read three bytes from: `STATUS`.
pub const FIRST_REGISTER: u8 = 0x0B;

// In `STATUS`: `MH`, `ML` and `MD`. The other bits are unspecified.
const STRONG: u8 = 1 << 3;
const WEAK: u8 = 1 << 4;
const DETECTED: u8 = 1 << 5;

/// The sample in the three bytes read from [`FIRST_REGISTER`].
pub const fn decode([status, high, low]: [u8; 3]) -> Result<MagneticAngle, BadSample> {
    if status & DETECTED == 0 {
        return Err(BadSample::NoMagnet);
    }
    let angle = u16::from_be_bytes([high & 0x0F, low]);
    MagneticAngle::new(angle, status & WEAK != 0, status & STRONG != 0)
}

/// A blocking driver that counts whole turns. Read it at least twice a turn.
#[derive(Debug)]
pub struct As5600<B> {
    bus: B,
    counter: WrappingCounter,
    any_field: bool,
}

magnetic_driver!(As5600);

impl<B: I2c> Encoder for As5600<B> {
    type Error = B::Error;

    fn read(&mut self) -> Result<i64, EncoderError<B::Error>> {
        let mut bytes = [0; 3];
        self.bus.write_read(ADDRESS, &[FIRST_REGISTER], &mut bytes).map_err(EncoderError::Io)?;
        self.count(decode(bytes)?)
    }
}
