//! The usual ways to wire an H-bridge or an amplifier.
//!
//! A write that fails is taken to have left its output as it was. Each driver then uses the outputs
//! that still work to stop the drive, before it returns the error.

mod bipolar;
mod direction;
mod dual;
mod window;

pub use bipolar::BipolarPwm;
pub use direction::PwmDirection;
pub use dual::DualPwm;
pub use window::PwmWindow;

use core::convert::Infallible;
use core::fmt;

use embedded_hal::digital::{self, Error as _, OutputPin};
use embedded_hal::pwm::{Error as _, SetDutyCycle};

use crate::BridgeState;

/// Which output of a bridge could not be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BridgeError {
    /// A PWM channel.
    Pwm(embedded_hal::pwm::ErrorKind),
    /// The direction pin.
    Direction(digital::ErrorKind),
    /// The enable pin.
    Enable(digital::ErrorKind),
}

impl BridgeError {
    const fn output(self) -> &'static str {
        match self {
            Self::Pwm(_) => "PWM channel",
            Self::Direction(_) => "direction pin",
            Self::Enable(_) => "enable pin",
        }
    }
}

impl fmt::Display for BridgeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the bridge's {} cannot be set; cut the motor's power", self.output())
    }
}

// By hand, since `embedded-hal` derives an older `defmt` for its error kinds.
#[cfg(feature = "defmt")]
impl defmt::Format for BridgeError {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "the bridge's {=str} cannot be set", self.output());
    }
}

impl core::error::Error for BridgeError {}

/// Sets a channel to the step nearest to `duty` out of [`BridgeState::FULL`].
fn set_duty(channel: &mut impl SetDutyCycle, duty: u16) -> Result<(), BridgeError> {
    const FULL: u32 = BridgeState::FULL as u32;
    let steps = (u32::from(duty) * u32::from(channel.max_duty_cycle()) + FULL / 2) / FULL;
    channel.set_duty_cycle(steps as u16).map_err(|error| BridgeError::Pwm(error.kind()))
}

fn set_enabled(pin: &mut impl OutputPin, enabled: bool) -> Result<(), BridgeError> {
    pin.set_state(enabled.into()).map_err(|error| BridgeError::Enable(error.kind()))
}

/// Knows when a duty has reached the pin. A timer with preload takes it only at the end of the
/// PWM period, and a driver has no clock, so this counts its calls.
#[derive(Clone, Copy, Debug)]
struct Preload {
    /// The calls that span a PWM period.
    calls: u8,
    /// The calls since the awaited duty was written; `None` while the channel holds another.
    waited: Option<u8>,
}

impl Preload {
    const SETTLED: Self = Self { calls: 1, waited: Some(u8::MAX) };
    const UNKNOWN: Self = Self { calls: 1, waited: None };

    fn count_call(&mut self) {
        self.waited = self.waited.map(|calls| calls.saturating_add(1));
    }

    /// Notes a write, and whether the channel now holds the awaited duty.
    fn note(&mut self, awaited: bool) {
        self.waited = awaited.then_some(self.waited.unwrap_or(0));
    }

    fn has_passed(&self) -> bool {
        self.waited.is_some_and(|waited| waited >= self.calls)
    }
}

/// Stands for an enable pin that is not wired.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoPin;

impl digital::ErrorType for NoPin {
    type Error = Infallible;
}

impl OutputPin for NoPin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
