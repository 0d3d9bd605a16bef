//! An H-bridge with PWM, direction and enable inputs, and the motor on it.

use core::convert::Infallible;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU16};

use embedded_hal::{digital, pwm};
use kinelet_math::Real;
use kinelet_state::{
    NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize, Time,
};
use kinelet_world::{Component, Constraints, DcMotor, Solution};

use crate::{PwmDirection, SettingError};

/// The inputs of a simulated H-bridge. It starts disabled, so its motor coasts.
#[derive(Debug)]
pub struct BridgeWires {
    max_duty: u16,
    duty: AtomicU16,
    forward: AtomicBool,
    enabled: AtomicBool,
}

impl BridgeWires {
    /// With a PWM timer whose full duty is `max_duty` steps, taken as at least one.
    pub const fn new(max_duty: u16) -> Self {
        Self {
            max_duty: if max_duty == 0 { 1 } else { max_duty },
            duty: AtomicU16::new(0),
            forward: AtomicBool::new(true),
            enabled: AtomicBool::new(false),
        }
    }

    /// The PWM channel.
    pub const fn pwm(&self) -> Pwm<'_> {
        Pwm(self)
    }

    /// The direction pin: high is forward.
    pub const fn direction(&self) -> Pin<'_> {
        Pin(&self.forward)
    }

    /// The enable pin: high is on.
    pub const fn enable(&self) -> Pin<'_> {
        Pin(&self.enabled)
    }

    /// The driver for all three. This timer has no preload, so it reverses at once.
    pub const fn driver(&self) -> PwmDirection<Pwm<'_>, Pin<'_>, Pin<'_>> {
        PwmDirection::with_enable(self.pwm(), self.direction(), self.enable()).with_preload_calls(0)
    }
}

/// A simulated PWM channel. A duty above the most is full duty.
#[derive(Debug)]
pub struct Pwm<'w>(&'w BridgeWires);

impl pwm::ErrorType for Pwm<'_> {
    type Error = Infallible;
}

impl pwm::SetDutyCycle for Pwm<'_> {
    fn max_duty_cycle(&self) -> u16 {
        self.0.max_duty
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Infallible> {
        self.0.duty.store(duty.min(self.0.max_duty), Relaxed);
        Ok(())
    }
}

/// A simulated output pin.
#[derive(Debug)]
pub struct Pin<'w>(&'w AtomicBool);

impl digital::ErrorType for Pin<'_> {
    type Error = Infallible;
}

impl digital::OutputPin for Pin<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.0.store(false, Relaxed);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.0.store(true, Relaxed);
        Ok(())
    }
}

/// A [`DcMotor`] that gets the mean voltage of a bridge, with no ripple or dead time. Lend it to each
/// step, with room for one [lent row](kinelet_world::Capacity::lent_rows).
///
/// Its state is the motor's. The wires are the controller's outputs, and a restore leaves them.
/// They also set the voltage, so to linearise by that, lend the [motor](Self::motor_mut) alone.
#[derive(Debug)]
pub struct SimulatedMotor<'w, T> {
    wires: &'w BridgeWires,
    motor: DcMotor<T>,
    supply: T,
}

impl<'w, T: Real> SimulatedMotor<'w, T> {
    /// What it saves.
    pub const STATE_SIZE: StateSize = DcMotor::<T>::STATE_SIZE;

    /// On a supply of this many volts.
    pub fn new(wires: &'w BridgeWires, motor: DcMotor<T>, supply: T) -> Result<Self, SettingError> {
        let mut simulated = Self { wires, motor, supply };
        simulated.set_supply(supply)?;
        Ok(simulated)
    }

    /// Sets the supply, V, until it is changed: a battery that sags, or one that is cut off.
    pub fn set_supply(&mut self, supply: T) -> Result<(), SettingError> {
        if !(supply >= T::ZERO && supply < T::INFINITY) {
            return Err(SettingError::new("supply voltage", "finite and not negative"));
        }
        self.supply = supply;
        Ok(())
    }

    /// The motor, for its current and force.
    pub const fn motor(&self) -> &DcMotor<T> {
        &self.motor
    }

    /// The motor, to tune.
    pub const fn motor_mut(&mut self) -> &mut DcMotor<T> {
        &mut self.motor
    }
}

impl<T: Real> SizedState for SimulatedMotor<'_, T> {
    const STATE_SIZE: StateSize = Self::STATE_SIZE;
}

impl<T: Real> NumericState<T> for SimulatedMotor<'_, T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.motor.save_state(buffer)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.motor.restore_state(reader)
    }

    fn requires_advance(&self) -> bool {
        true
    }

    fn advance_state(&mut self, start: Time, end: Time) {
        self.motor.advance_state(start, end);
    }
}

impl<T: Real> Component<T> for SimulatedMotor<'_, T> {
    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        let BridgeWires { max_duty, duty, forward, enabled } = self.wires;
        let size = T::of_i32(duty.load(Relaxed).into()) / T::of_i32((*max_duty).into());
        let voltage = self.supply * if forward.load(Relaxed) { size } else { -size };
        if !enabled.load(Relaxed) || self.motor.set_voltage(voltage).is_err() {
            self.motor.disconnect();
        }
        self.motor.add_rows(constraints);
    }

    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        self.motor.read_solution(solution);
    }
}
