//! A PWM input for the size of the drive, and a pin for its sign.

use embedded_hal::digital::{Error as _, OutputPin};
use embedded_hal::pwm::SetDutyCycle;

use super::{BridgeError, NoPin, Preload, PwmWindow, set_duty, set_enabled};
use crate::{BridgeState, Direction, MotorDriver};

/// A bridge or an amplifier with a PWM input, a direction pin (high is forward), and perhaps an
/// enable pin (high is on).
///
/// Braking is zero duty while enabled, and coasting is zero duty while disabled. **Without an
/// enable pin the two are the same**, and the bridge decides which: most brake.
///
/// **A reversal takes two calls.** The first writes zero duty, and the second turns the direction
/// pin. A timer with preload keeps the old duty to the end of its period, and would otherwise
/// drive it the new way. After a failed write the bridge coasts, as far as its outputs allow.
#[derive(Debug)]
pub struct PwmDirection<P, D, E = NoPin> {
    pwm: P,
    direction_pin: D,
    enable_pin: E,
    window: PwmWindow,
    /// What the direction pin is known to hold.
    direction: Option<Direction>,
    /// Waits for zero duty.
    preload: Preload,
    waiting: bool,
}

impl<P, D> PwmDirection<P, D> {
    /// A bridge with no enable pin, whose channel is at 0%. Nothing is written until the first drive.
    pub const fn new(pwm: P, direction: D) -> Self {
        Self::with_enable(pwm, direction, NoPin)
    }
}

impl<P, D, E> PwmDirection<P, D, E> {
    /// A bridge with an enable pin, whose channel is at 0%. Nothing is written until the first drive.
    pub const fn with_enable(pwm: P, direction: D, enable: E) -> Self {
        Self {
            pwm,
            direction_pin: direction,
            enable_pin: enable,
            window: PwmWindow::WHOLE,
            direction: None,
            preload: Preload::SETTLED,
            waiting: false,
        }
    }

    /// For an amplifier whose zero and full drive are at the ends of `window`. It is enabled only
    /// once its zero has reached the pin, which is at the second call.
    #[must_use]
    pub const fn with_window(mut self, window: PwmWindow) -> Self {
        (self.window, self.preload.waited) = (window, None);
        self
    }

    /// With the number of calls that a duty needs to reach the pin. The default of 1 suits a PWM
    /// that is faster than the loop; 0 is for a timer without preload, and reverses at once.
    #[must_use]
    pub const fn with_preload_calls(mut self, calls: u8) -> Self {
        self.preload.calls = calls;
        self
    }

    /// Gives back the outputs, as they are.
    pub fn release(self) -> (P, D, E) {
        (self.pwm, self.direction_pin, self.enable_pin)
    }
}

impl<P: SetDutyCycle, D: OutputPin, E: OutputPin> PwmDirection<P, D, E> {
    fn write_duty(&mut self, duty: u16) -> Result<(), BridgeError> {
        let written = set_duty(&mut self.pwm, self.window.duty(duty));
        self.preload.note(written.is_ok() && duty == 0);
        written
    }

    /// Either write alone stops the drive, so both are tried.
    fn coast(&mut self) -> Result<(), BridgeError> {
        set_enabled(&mut self.enable_pin, false).and(self.write_duty(0))
    }

    fn brake(&mut self) -> Result<(), BridgeError> {
        self.write_duty(0)?;
        // Before the first drive, the pin may still be outside the window.
        self.waiting = self.direction.is_none() && !self.preload.has_passed();
        if self.waiting { Ok(()) } else { set_enabled(&mut self.enable_pin, true) }
    }

    fn run(&mut self, direction: Direction, duty: u16) -> Result<(), BridgeError> {
        if self.direction != Some(direction) {
            self.write_duty(0)?;
            self.waiting = !self.preload.has_passed();
            if self.waiting {
                return Ok(());
            }
            self.direction = None;
            let set = self.direction_pin.set_state((direction == Direction::Forward).into());
            set.map_err(|error| BridgeError::Direction(error.kind()))?;
            self.direction = Some(direction);
        }
        self.write_duty(duty)?;
        set_enabled(&mut self.enable_pin, true)
    }
}

impl<P: SetDutyCycle, D: OutputPin, E: OutputPin> MotorDriver for PwmDirection<P, D, E> {
    type Error = BridgeError;

    fn drive(&mut self, drive: BridgeState) -> Result<(), BridgeError> {
        self.preload.count_call();
        self.waiting = false;
        let written = match drive {
            BridgeState::Coast => self.coast(),
            BridgeState::Brake | BridgeState::Pwm { duty: 0, .. } => self.brake(),
            BridgeState::Pwm { direction, duty } => self.run(direction, duty),
        };
        // The first failure is the one to report.
        written.inspect_err(|_| _ = self.coast())
    }

    fn is_waiting(&self) -> bool {
        self.waiting
    }
}
