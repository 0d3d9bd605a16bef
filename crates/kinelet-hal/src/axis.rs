//! One joint's encoder and motor, under a guard.

use core::fmt;

use kinelet_math::Real;
use kinelet_state::{NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize};

use crate::{
    AxisFault, BridgeState, Command, Encoder, EncoderError, Guard, MotorDriver, TorqueMap,
};

/// Why an [`Axis`] gave no count or applied no torque.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum AxisError<E, M> {
    /// The sample is bad. Skip this tick: the motor keeps its last drive, unless the guard has
    /// tripped.
    Encoder(EncoderError<E>),
    /// The motor's outputs could not be set. The guard has tripped, and the safe action was tried.
    Motor(M),
    /// The guard has tripped, and the safe action is applied.
    Fault(AxisFault),
}

impl<E: fmt::Debug, M: fmt::Debug> fmt::Display for AxisError<E, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encoder(error) => error.fmt(f),
            Self::Motor(error) => {
                write!(f, "the motor cannot be driven ({error:?}); cut its power")
            }
            Self::Fault(fault) => fault.fmt(f),
        }
    }
}

impl<E: fmt::Debug, M: fmt::Debug> core::error::Error for AxisError<E, M> {}

/// An [`Encoder`] and a [`MotorDriver`] under a [`Guard`].
///
/// The call that trips the guard applies the safe action itself, and so does every call after it
/// until [`rearm`](Self::rearm). So a tick may return early on any error, as long as the loop goes on.
/// Before leaving the loop, call [`trip`](Self::trip): the motor keeps its last drive until then.
#[derive(Debug)]
pub struct Axis<E, M> {
    encoder: E,
    motor: M,
    map: TorqueMap,
    guard: Guard,
}

type Outcome<V, E, M> = Result<V, AxisError<<E as Encoder>::Error, <M as MotorDriver>::Error>>;

impl<E: Encoder, M: MotorDriver> Axis<E, M> {
    /// Nothing is read or written until the first call.
    pub const fn new(encoder: E, motor: M, map: TorqueMap, guard: Guard) -> Self {
        Self { encoder, motor, map, guard }
    }

    /// The position in counts, whole turns included. It is still given after a fault.
    pub fn read(&mut self) -> Outcome<i64, E, M> {
        let sample = self.guard.check(self.encoder.read());
        self.make_safe().map_err(AxisError::Motor)?;
        sample.map_err(AxisError::Encoder)
    }

    /// Applies a joint torque, N·m, at a joint speed, rad/s, until the next call. Either not being
    /// finite is a fault.
    pub fn set_torque<T: Real>(&mut self, torque: T, speed: T) -> Outcome<Command<T>, E, M> {
        let Some(command) = self.map.command(torque, speed) else {
            return Err(self.fail(AxisFault::NotFinite));
        };
        self.drive(command.drive())?;
        Ok(if self.motor.is_waiting() { self.map.withheld(speed) } else { command })
    }

    /// Applies `drive` as it is, without the torque map's limits, until the next call.
    pub fn drive(&mut self, drive: BridgeState) -> Outcome<(), E, M> {
        if let Some(fault) = self.guard.fault() {
            return Err(self.fail(fault));
        }
        self.motor.drive(drive).map_err(|error| {
            // The first failure is the one to report.
            let _ = self.trip(AxisFault::Output);
            AxisError::Motor(error)
        })
    }

    /// Latches a fault and applies the safe action.
    pub fn trip(&mut self, fault: AxisFault) -> Result<(), M::Error> {
        self.guard.trip(fault);
        self.make_safe()
    }

    /// Clears the fault. The safe action stays until the next torque. If the shaft may have gone
    /// half a turn unseen, set the encoder's count first.
    pub const fn rearm(&mut self) {
        self.guard.rearm();
    }

    /// The guard, for its fault and its counts.
    pub const fn guard(&self) -> &Guard {
        &self.guard
    }

    /// The torque map.
    pub const fn map(&self) -> &TorqueMap {
        &self.map
    }

    /// Replaces the torque map, such as when the supply sags.
    pub const fn set_map(&mut self, map: TorqueMap) {
        self.map = map;
    }

    /// The encoder.
    pub const fn encoder(&self) -> &E {
        &self.encoder
    }

    /// The encoder, such as to home it.
    pub const fn encoder_mut(&mut self) -> &mut E {
        &mut self.encoder
    }

    /// The motor.
    pub const fn motor(&self) -> &M {
        &self.motor
    }

    /// The motor. Driving it from here goes around the guard.
    pub const fn motor_mut(&mut self) -> &mut M {
        &mut self.motor
    }

    /// Gives back the encoder and the motor, which keeps its last drive.
    pub fn release(self) -> (E, M) {
        (self.encoder, self.motor)
    }

    fn fail(&mut self, fault: AxisFault) -> AxisError<E::Error, M::Error> {
        match self.trip(fault) {
            Ok(()) => AxisError::Fault(self.guard.fault().unwrap_or(fault)),
            Err(error) => AxisError::Motor(error),
        }
    }

    /// Applies the safe action if there is a fault. If that fails, coasting is the last resort.
    fn make_safe(&mut self) -> Result<(), M::Error> {
        let Some(action) = self.guard.required_action() else { return Ok(()) };
        let drive = action.drive(&self.map);
        self.motor.drive(drive).inspect_err(|_| {
            if drive != BridgeState::Coast {
                let _ = self.motor.drive(BridgeState::Coast);
            }
        })
    }
}

impl<E: SizedState, M> SizedState for Axis<E, M> {
    const STATE_SIZE: StateSize = E::STATE_SIZE.plus(Guard::STATE_SIZE);
}

/// The encoder's count and the guard. Restoring writes nothing to the motor, and clears no fault.
impl<T: Real, E: NumericState<T>, M> NumericState<T> for Axis<E, M> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        if self.encoder.has_state() {
            self.encoder.save_state(buffer)?;
        }
        self.guard.save_state(buffer)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        (&mut self.encoder, &mut self.guard).restore_state(reader)
    }

    fn state_version(&self) -> u32 {
        self.encoder.state_version()
    }
}
