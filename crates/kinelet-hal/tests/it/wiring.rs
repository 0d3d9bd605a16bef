//! Outputs that hold what is written to them, as a timer with preload does, and fail on demand.

use std::cell::Cell;
use std::ops::Range;

use embedded_hal::{digital, pwm};

const STEPS: u16 = 1_000;

/// A PWM channel or a pin.
#[derive(Debug, Default)]
pub(crate) struct Wire {
    /// From 0 to 1.
    written: Cell<f64>,
    latched: Cell<f64>,
    writes: Cell<u32>,
    /// The writes that fail, counted from 0.
    failing: Range<u32>,
}

impl Wire {
    pub(crate) fn failing(failing: Range<u32>) -> Self {
        Self { failing, ..Self::default() }
    }

    /// A pin's level, or the duty that a channel will have from its next period.
    pub(crate) fn written(&self) -> f64 {
        self.written.get()
    }

    /// The duty of a channel's present period.
    pub(crate) fn latched(&self) -> f64 {
        self.latched.get()
    }

    pub(crate) fn start_period(&self) {
        self.latched.set(self.written());
    }

    fn write(&self, value: f64) -> Option<()> {
        let index = self.writes.replace(self.writes.get() + 1);
        (!self.failing.contains(&index)).then(|| self.written.set(value))
    }
}

impl pwm::ErrorType for &Wire {
    type Error = pwm::ErrorKind;
}

impl pwm::SetDutyCycle for &Wire {
    fn max_duty_cycle(&self) -> u16 {
        STEPS
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), pwm::ErrorKind> {
        self.write(f64::from(duty) / f64::from(STEPS)).ok_or(pwm::ErrorKind::Other)
    }
}

impl digital::ErrorType for &Wire {
    type Error = digital::ErrorKind;
}

impl digital::OutputPin for &Wire {
    fn set_low(&mut self) -> Result<(), digital::ErrorKind> {
        self.write(0.0).ok_or(digital::ErrorKind::Other)
    }

    fn set_high(&mut self) -> Result<(), digital::ErrorKind> {
        self.write(1.0).ok_or(digital::ErrorKind::Other)
    }
}
