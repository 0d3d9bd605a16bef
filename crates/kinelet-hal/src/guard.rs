//! Deciding when to stop trusting the controller.

use core::fmt;

use kinelet_math::Real;
use kinelet_state::{NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize};

use crate::{BridgeState, TorqueMap};

/// What a motor does from a fault until it is re-armed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum SafeAction {
    /// No torque.
    #[default]
    Coast,
    /// Short the winding.
    Brake,
    /// This joint torque, N·m, such as to hold up a load. The speed is taken as zero, since the
    /// sensor is in doubt. A torque that is not finite coasts. One that reverses a
    /// [`PwmDirection`](crate::PwmDirection) starts at the axis's next call.
    Torque(f32),
}

impl SafeAction {
    /// What to tell the motor, within the limits of `map`.
    pub fn drive(self, map: &TorqueMap) -> BridgeState {
        match self {
            Self::Coast => BridgeState::Coast,
            Self::Brake => BridgeState::Brake,
            Self::Torque(torque) => {
                map.command(torque, 0.0).map_or(BridgeState::Coast, |c| c.drive())
            }
        }
    }
}

/// Why a [`Guard`] has tripped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum AxisFault {
    /// Too many bad samples in a row.
    BadSamples = 1,
    /// A torque or speed was infinite or NaN.
    NotFinite = 2,
    /// The motor's outputs could not be set.
    Output = 3,
    /// The caller's own reason: an emergency stop, overruns, a fault in a world.
    External = 4,
}

impl fmt::Display for AxisFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::BadSamples => "too many bad samples in a row",
            Self::NotFinite => "a torque or speed that is infinite or NaN",
            Self::Output => "a failure to set its outputs",
            Self::External => "the caller",
        };
        write!(f, "the motor was made safe by {cause}; remove the cause and re-arm it")
    }
}

impl core::error::Error for AxisFault {}

/// Counts bad samples and latches faults. Nothing but [`rearm`](Self::rearm) clears one.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Guard {
    limit: u32,
    action: SafeAction,
    in_a_row: u32,
    total: u32,
    fault: Option<AxisFault>,
}

impl Guard {
    /// An armed guard that trips, and coasts, at the `limit`th bad sample in a row. A limit of 0
    /// acts as 1.
    pub const fn new(limit: u32) -> Self {
        Self { limit, action: SafeAction::Coast, in_a_row: 0, total: 0, fault: None }
    }

    /// With another safe action.
    #[must_use]
    pub const fn with_safe_action(self, action: SafeAction) -> Self {
        Self { action, ..self }
    }

    /// Counts a sample as good or bad, and passes it on.
    pub fn check<V, E>(&mut self, sample: Result<V, E>) -> Result<V, E> {
        if sample.is_ok() {
            self.in_a_row = 0;
        } else {
            self.in_a_row = self.in_a_row.saturating_add(1);
            self.total = self.total.saturating_add(1);
            if self.in_a_row >= self.limit {
                self.trip(AxisFault::BadSamples);
            }
        }
        sample
    }

    /// Latches a fault. The first is the one kept.
    pub const fn trip(&mut self, fault: AxisFault) {
        if self.fault.is_none() {
            self.fault = Some(fault);
        }
    }

    /// Clears the fault. A run of bad samples goes on counting, so a sensor that is still failing
    /// trips the guard again at once.
    pub const fn rearm(&mut self) {
        self.fault = None;
    }

    /// The latched fault, if any.
    pub const fn fault(&self) -> Option<AxisFault> {
        self.fault
    }

    /// What the motor must do now in place of its command; `None` while armed.
    pub const fn required_action(&self) -> Option<SafeAction> {
        if self.fault.is_some() { Some(self.action) } else { None }
    }

    /// The bad samples since the last good one.
    pub const fn bad_in_a_row(&self) -> u32 {
        self.in_a_row
    }

    /// All bad samples so far.
    pub const fn bad_samples(&self) -> u32 {
        self.total
    }
}

impl SizedState for Guard {
    const STATE_SIZE: StateSize = StateSize::new(3, 0);
}

/// Restoring brings back a fault that was saved, but clears none: a rollback must not restart a
/// motor after an emergency stop.
impl<T: Real> NumericState<T> for Guard {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_integers(&[
            self.fault.map_or(0, |fault| fault as u32),
            self.in_a_row,
            self.total,
        ])
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let fault = match reader.read_u32()? {
            0 => None,
            1 => Some(AxisFault::BadSamples),
            2 => Some(AxisFault::NotFinite),
            3 => Some(AxisFault::Output),
            4 => Some(AxisFault::External),
            _ => return Err(StateError::Invalid),
        };
        (self.in_a_row, self.total) = (reader.read_u32()?, reader.read_u32()?);
        self.fault = self.fault.or(fault);
        Ok(())
    }
}
