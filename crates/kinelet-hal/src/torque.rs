//! From a torque to a duty and a direction.

use kinelet_math::{Real, abs, all_finite, clamp};

use crate::{BridgeState, Direction, SettingError};

/// The duty that gives a torque, within the motor's limits.
///
/// Torques and speeds are at the joint, in N·m and rad/s (N and m/s for a slider). Settings are
/// `f32`, which is far finer than any duty, so that a `const` can check them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TorqueMap {
    /// At the motor, `duty = torque / stall_torque + speed × duty_per_speed`.
    stall_torque: f32,
    duty_per_speed: f32,
    gear_ratio: f32,
    torque_limit: f32,
    duty_limit: f32,
}

/// A torque as the motor can give it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Command<T> {
    drive: BridgeState,
    torque: T,
    saturated: bool,
}

impl<T: Real> Command<T> {
    /// What to tell the [`MotorDriver`](crate::MotorDriver).
    pub const fn drive(&self) -> BridgeState {
        self.drive
    }

    /// The joint torque after the limits, N·m: what to feed an observer or an anti-windup.
    pub const fn torque(&self) -> T {
        self.torque
    }

    /// Whether a limit, or the pause in a reversal, changed the torque.
    pub const fn is_saturated(&self) -> bool {
        self.saturated
    }
}

/// Returns an error unless each value is positive and finite.
macro_rules! require_positive {
    ($($value:expr => $name:literal),+) => {$(
        if !($value > 0.0 && $value.is_normal()) {
            return Err(SettingError::new($name, "positive and finite"));
        }
    )+};
}

impl TorqueMap {
    /// For an amplifier that controls current, and gives the motor `full_torque` N·m at full duty.
    pub const fn current_mode(full_torque: f32) -> Result<Self, SettingError> {
        require_positive!(full_torque => "torque at full duty");
        Ok(Self {
            stall_torque: full_torque,
            duty_per_speed: 0.0,
            gear_ratio: 1.0,
            torque_limit: f32::INFINITY,
            duty_limit: 1.0,
        })
    }

    /// For a plain bridge on a brushed motor: `V = R τ / k + k ω`, with the torque constant `k` in
    /// N·m/A, the resistance `R` in Ω and the supply in V. Inductance is left out.
    pub const fn voltage_mode(
        torque_constant: f32,
        resistance: f32,
        supply: f32,
    ) -> Result<Self, SettingError> {
        require_positive!(
            torque_constant => "torque constant",
            resistance => "resistance",
            supply => "supply voltage"
        );
        match Self::current_mode(torque_constant * supply / resistance) {
            Ok(map) => Ok(Self { duty_per_speed: torque_constant / supply, ..map }),
            error => error,
        }
    }

    /// With this many motor radians to a unit of the joint; negative if forward drive lowers the
    /// joint's coordinate. The default is 1.
    pub const fn with_gear_ratio(self, gear_ratio: f32) -> Result<Self, SettingError> {
        if !gear_ratio.is_normal() {
            return Err(SettingError::new("gear ratio", "finite and not zero"));
        }
        Ok(Self { gear_ratio, ..self })
    }

    /// With the joint torque held within ± this, N·m. The default is no limit.
    pub const fn with_max_torque(self, torque_limit: f32) -> Result<Self, SettingError> {
        require_positive!(torque_limit => "torque limit");
        Ok(Self { torque_limit, ..self })
    }

    /// With the duty held to this fraction, such as for a bootstrapped gate driver. The default
    /// is 1.
    pub const fn with_max_duty(self, duty_limit: f32) -> Result<Self, SettingError> {
        if !(duty_limit > 0.0 && duty_limit <= 1.0) {
            return Err(SettingError::new("duty limit", "above 0 and at most 1"));
        }
        Ok(Self { duty_limit, ..self })
    }

    /// The command for `torque` at `speed`; `None` if either is not finite. In current mode the
    /// speed has no effect.
    #[inline]
    pub fn command<T: Real>(&self, torque: T, speed: T) -> Option<Command<T>> {
        let (torque_limit, duty_limit) = (real::<T>(self.torque_limit), real::<T>(self.duty_limit));
        let (stall, idle_duty) = self.line(speed);
        let allowed = clamp(torque, -torque_limit, torque_limit);
        let wanted = allowed / stall + idle_duty;
        let duty = clamp(wanted, -duty_limit, duty_limit);
        let given = if duty == wanted { allowed } else { (duty - idle_duty) * stall };
        let drive = BridgeState::Pwm {
            direction: if duty < T::ZERO { Direction::Reverse } else { Direction::Forward },
            duty: (abs(duty) * T::of_i32(BridgeState::FULL.into()) + T::HALF).as_i32() as u16,
        };
        let saturated = allowed != torque || duty != wanted;
        all_finite(&[torque, speed, given]).then_some(Command { drive, torque: given, saturated })
    }

    /// What is left of a command while the driver [waits](crate::MotorDriver::is_waiting).
    pub(crate) fn withheld<T: Real>(&self, speed: T) -> Command<T> {
        let drive = BridgeState::Brake;
        Command { drive, torque: self.torque(drive, speed), saturated: true }
    }

    /// The joint torque that `drive` gives at `speed`, by the same model: a simulated motor.
    /// In current mode, braking gives none.
    pub fn torque<T: Real>(&self, drive: BridgeState, speed: T) -> T {
        let (stall, idle_duty) = self.line(speed);
        if drive == BridgeState::Coast {
            T::ZERO
        } else {
            (drive.signed_duty::<T>() - idle_duty) * stall
        }
    }

    /// The joint torque for a unit of duty, and the duty that gives no torque at `speed`.
    #[inline]
    fn line<T: Real>(&self, speed: T) -> (T, T) {
        let ratio = real::<T>(self.gear_ratio);
        (real::<T>(self.stall_torque) * ratio, real::<T>(self.duty_per_speed) * ratio * speed)
    }
}

/// `value` as a `T`, with no `f64` arithmetic when that is `f32`.
#[inline(always)]
fn real<T: Real>(value: f32) -> T {
    if T::BITS == 32 { T::from_raw(value.to_bits().into()) } else { T::of(value.into()) }
}
