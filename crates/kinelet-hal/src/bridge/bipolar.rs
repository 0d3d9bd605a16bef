//! One PWM input for both directions.

use embedded_hal::digital::OutputPin;
use embedded_hal::pwm::SetDutyCycle;

use super::{BridgeError, Preload, PwmWindow, set_duty, set_enabled};
use crate::{BridgeState, Direction, MotorDriver};

/// The middle of the window.
const ZERO: u16 = BridgeState::FULL / 2 + 1;

/// A bridge or an amplifier whose PWM input is zero at 50%, with an enable pin (high is on).
///
/// Braking is zero while enabled, and coasting is zero while disabled. A channel at 0% is full
/// reverse, so the enable pin goes high only once zero has reached the pin, which is at the second
/// call. With [`NoPin`](crate::NoPin), drive it before the bridge has power. After a failed write
/// it coasts, as far as its outputs allow.
#[derive(Debug)]
#[doc(alias = "locked anti-phase")]
pub struct BipolarPwm<P, E> {
    pwm: P,
    enable_pin: E,
    window: PwmWindow,
    /// Waits for any duty of this driver's.
    preload: Preload,
    waiting: bool,
}

impl<P, E> BipolarPwm<P, E> {
    /// With full reverse at 0% and full forward at 100%. Nothing is written until the first drive.
    pub const fn new(pwm: P, enable: E) -> Self {
        let (window, preload) = (PwmWindow::WHOLE, Preload::UNKNOWN);
        Self { pwm, enable_pin: enable, window, preload, waiting: false }
    }

    /// With full reverse and full forward at the ends of `window`, and zero in its middle.
    #[must_use]
    pub const fn with_window(mut self, window: PwmWindow) -> Self {
        self.window = window;
        self
    }

    /// As [`PwmDirection::with_preload_calls`](crate::PwmDirection::with_preload_calls).
    #[must_use]
    pub const fn with_preload_calls(mut self, calls: u8) -> Self {
        self.preload.calls = calls;
        self
    }

    /// Gives back the outputs, as they are.
    pub fn release(self) -> (P, E) {
        (self.pwm, self.enable_pin)
    }
}

impl<P: SetDutyCycle, E: OutputPin> BipolarPwm<P, E> {
    fn write(&mut self, fraction: u16) -> Result<(), BridgeError> {
        let written = set_duty(&mut self.pwm, self.window.duty(fraction));
        self.preload.note(written.is_ok());
        written
    }

    /// Either write alone stops the drive, so both are tried.
    fn coast(&mut self) -> Result<(), BridgeError> {
        set_enabled(&mut self.enable_pin, false).and(self.write(ZERO))
    }

    fn run(&mut self, fraction: u16) -> Result<(), BridgeError> {
        if !self.preload.has_passed() {
            self.coast()?;
            self.waiting = !self.preload.has_passed();
            if self.waiting {
                return Ok(());
            }
        }
        self.write(fraction)?;
        set_enabled(&mut self.enable_pin, true)
    }
}

impl<P: SetDutyCycle, E: OutputPin> MotorDriver for BipolarPwm<P, E> {
    type Error = BridgeError;

    fn drive(&mut self, drive: BridgeState) -> Result<(), BridgeError> {
        self.preload.count_call();
        self.waiting = false;
        let written = match drive {
            BridgeState::Coast => self.coast(),
            BridgeState::Brake => self.run(ZERO),
            BridgeState::Pwm { direction: Direction::Forward, duty } => self.run(ZERO + duty / 2),
            BridgeState::Pwm { direction: Direction::Reverse, duty } => {
                self.run(ZERO - duty.div_ceil(2))
            }
        };
        // The first failure is the one to report.
        written.inspect_err(|_| _ = self.coast())
    }

    fn is_waiting(&self) -> bool {
        self.waiting
    }
}
