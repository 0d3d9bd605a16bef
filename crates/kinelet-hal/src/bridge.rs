//! The two usual ways to wire an H-bridge.

use core::convert::Infallible;
use core::fmt;

use embedded_hal::digital::{self, Error as _, OutputPin};
use embedded_hal::pwm::{Error as _, SetDutyCycle};

use crate::{BridgeState, Direction, MotorDriver};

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

/// A bridge or an amplifier with a PWM input, a direction pin (high is forward), and perhaps an
/// enable pin (high is on).
///
/// Braking is zero duty while enabled, and coasting is zero duty while disabled. **Without an
/// enable pin the two are the same**, and the bridge decides which: most brake. The duty goes to
/// zero before the direction changes.
#[derive(Debug)]
pub struct PwmDirection<P, D, E = NoPin> {
    pwm: P,
    direction_pin: D,
    enable_pin: E,
    /// What the direction pin is known to hold.
    direction: Option<Direction>,
}

impl<P, D> PwmDirection<P, D> {
    /// A bridge with no enable pin. Nothing is written until the first drive.
    pub const fn new(pwm: P, direction: D) -> Self {
        Self::with_enable(pwm, direction, NoPin)
    }
}

impl<P, D, E> PwmDirection<P, D, E> {
    /// A bridge with an enable pin. Nothing is written until the first drive.
    pub const fn with_enable(pwm: P, direction: D, enable: E) -> Self {
        Self { pwm, direction_pin: direction, enable_pin: enable, direction: None }
    }

    /// Gives back the outputs, as they are.
    pub fn release(self) -> (P, D, E) {
        (self.pwm, self.direction_pin, self.enable_pin)
    }
}

impl<P: SetDutyCycle, D: OutputPin, E: OutputPin> MotorDriver for PwmDirection<P, D, E> {
    type Error = BridgeError;

    fn drive(&mut self, drive: BridgeState) -> Result<(), BridgeError> {
        let enable_failed = |error: E::Error| BridgeError::Enable(error.kind());
        match drive {
            // Either write alone stops the drive, so both are tried.
            BridgeState::Coast => {
                let disabled = self.enable_pin.set_low().map_err(enable_failed);
                return disabled.and(set_duty(&mut self.pwm, 0));
            }
            BridgeState::Brake => set_duty(&mut self.pwm, 0)?,
            BridgeState::Pwm { direction, duty } => {
                if self.direction != Some(direction) {
                    set_duty(&mut self.pwm, 0)?;
                    self.direction = None;
                    let level = (direction == Direction::Forward).into();
                    let set = self.direction_pin.set_state(level);
                    set.map_err(|error| BridgeError::Direction(error.kind()))?;
                    self.direction = Some(direction);
                }
                set_duty(&mut self.pwm, duty)?;
            }
        }
        self.enable_pin.set_high().map_err(enable_failed)
    }
}

/// A bridge with two inputs, where both low coasts, both high brakes, and the first alone high
/// drives forward.
///
/// It alternates between driving and braking ("slow decay"), so that the mean voltage is
/// proportional to the duty, as [`TorqueMap`](crate::TorqueMap) assumes.
#[derive(Debug)]
pub struct DualPwm<A, B> {
    first: A,
    second: B,
}

impl<A, B> DualPwm<A, B> {
    /// From two channels of one timer. Nothing is written until the first drive.
    pub const fn new(first: A, second: B) -> Self {
        Self { first, second }
    }

    /// Gives back the channels, as they are.
    pub fn release(self) -> (A, B) {
        (self.first, self.second)
    }
}

impl<A: SetDutyCycle, B: SetDutyCycle> MotorDriver for DualPwm<A, B> {
    type Error = BridgeError;

    fn drive(&mut self, drive: BridgeState) -> Result<(), BridgeError> {
        const FULL: u16 = BridgeState::FULL;
        let (first, second) = match drive {
            BridgeState::Coast => (0, 0),
            BridgeState::Brake => (FULL, FULL),
            BridgeState::Pwm { direction: Direction::Forward, duty } => (FULL, FULL - duty),
            BridgeState::Pwm { direction: Direction::Reverse, duty } => (FULL - duty, FULL),
        };
        set_duty(&mut self.first, first).and(set_duty(&mut self.second, second))
    }
}
