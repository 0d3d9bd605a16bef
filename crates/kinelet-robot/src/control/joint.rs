//! Laws in joint coordinates: impedance and computed torque.

use kinelet_math::Real;

use crate::configuration::at;
use crate::friction::sign;
use crate::{Controller, Coordinate, Dynamics, Loads, Losses, RobotError, Saturation};

/// A spring and a damper. The law that takes them gives their units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Gains<T> {
    stiffness: T,
    damping: T,
}

impl<T: Real> Gains<T> {
    /// No feedback.
    pub const ZERO: Self = Self::new(T::ZERO, T::ZERO);

    /// The factors of the position error and of the velocity error. Neither may be negative.
    pub const fn new(stiffness: T, damping: T) -> Self {
        Self { stiffness, damping }
    }

    /// For computed torque: an error dies away without overshoot, at `frequency` (rad/s).
    pub fn critically_damped(frequency: T) -> Self {
        Self::new(frequency * frequency, frequency + frequency)
    }

    /// The factor of the position error.
    pub const fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The factor of the velocity error.
    pub const fn damping(&self) -> T {
        self.damping
    }

    #[inline(always)]
    pub(super) fn feedback(&self, position_error: T, velocity_error: T) -> Result<T, RobotError> {
        let valid = self.stiffness >= T::ZERO && self.damping >= T::ZERO;
        RobotError::require(valid, "a gain", "zero or more")?;
        Ok(self.stiffness * position_error + self.damping * velocity_error)
    }
}

/// Where the joints should be, and how hard to pull them there. It holds for one call.
///
/// Errors are plain differences: a continuous joint is sent through whole turns, not the short way.
/// A floating joint gets no feedback.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointTarget<'a, T> {
    position: &'a [T],
    gains: &'a [Gains<T>],
    velocity: Option<&'a [T]>,
    acceleration: Option<&'a [T]>,
    torque: Option<&'a [T]>,
}

impl<'a, T: Real> JointTarget<'a, T> {
    /// At rest at `position` (as long as `q`), with gains for each entry of `v`.
    pub const fn new(position: &'a [T], gains: &'a [Gains<T>]) -> Self {
        Self { position, gains, velocity: None, acceleration: None, torque: None }
    }

    /// The desired velocity.
    #[must_use]
    pub const fn velocity(mut self, velocity: &'a [T]) -> Self {
        self.velocity = Some(velocity);
        self
    }

    /// The desired acceleration. Only computed torque uses it.
    #[must_use]
    pub const fn acceleration(mut self, acceleration: &'a [T]) -> Self {
        self.acceleration = Some(acceleration);
        self
    }

    /// A torque to add.
    #[must_use]
    pub const fn torque(mut self, torque: &'a [T]) -> Self {
        self.torque = Some(torque);
        self
    }

    /// Sets `out` to the feedback, plus `feedforward`.
    pub(super) fn feedback(
        &self,
        coordinates: &[Coordinate<T>],
        q: &[T],
        v: &[T],
        feedforward: Option<&[T]>,
        out: &mut [T],
    ) -> Result<(), RobotError> {
        let (n, check) = (coordinates.len(), RobotError::check_length);
        check("v", v, n)?;
        check("q", q, crate::model::count_positions(coordinates))?;
        check("target position", self.position, q.len())?;
        check("target velocity", self.velocity.unwrap_or(v), n)?;
        check("target acceleration", self.acceleration.unwrap_or(v), n)?;
        check("target torque", self.torque.unwrap_or(v), n)?;
        RobotError::check_length("gains", self.gains, n)?;
        let (desired, feedforward) =
            (self.velocity.unwrap_or_default(), feedforward.unwrap_or_default());
        let joints = coordinates.iter().zip(self.gains).zip(v);
        for (i, (out, ((coordinate, gains), &v))) in out.iter_mut().zip(joints).enumerate() {
            *out = at(feedforward, i);
            if !coordinate.floats() {
                let error = at(self.position, coordinate.position) - at(q, coordinate.position);
                *out += gains.feedback(error, at(desired, i) - v)?;
            }
        }
        Ok(())
    }

    /// Sets `out` to the torques of the springs and dampers, with the added torque.
    pub(super) fn impedance(
        &self,
        coordinates: &[Coordinate<T>],
        q: &[T],
        v: &[T],
        out: &mut [T],
    ) -> Result<(), RobotError> {
        self.feedback(coordinates, q, v, self.torque, out)
    }
}

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// A spring (N·m/rad) and a damper (N·m·s/rad) on each joint of a weightless robot:
    /// `tau = gravity + K (q* − q) + D (v* − v) + tau*`.
    #[doc(alias = "pd")]
    pub fn joint_impedance(
        &mut self,
        loads: &Loads<'_, T>,
        target: &JointTarget<'_, T>,
        q: &[T],
        v: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.run(tau, |this, tau| {
            target.impedance(this.dynamics.coordinates(), q, v, this.command)?;
            this.dynamics.gravity_torques(loads, q, tau)?;
            tau.iter_mut().zip(this.command.iter()).for_each(|(tau, &spring)| *tau += spring);
            this.clamp(tau)
        })
    }

    /// Inverse dynamics of `a = a* + K (q* − q) + D (v* − v)`, plus `tau*`, so that each error
    /// obeys `ë + D ė + K e = 0`. `K` is in 1/s² and `D` in 1/s.
    ///
    /// Under [`Losses::Model`], dry friction has the sign of the *desired* velocity: that of the
    /// measured one would chatter at rest.
    pub fn computed_torque(
        &mut self,
        loads: &Loads<'_, T>,
        target: &JointTarget<'_, T>,
        q: &[T],
        v: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.run(tau, |this, tau| {
            target.feedback(
                this.dynamics.coordinates(),
                q,
                v,
                target.acceleration,
                this.command,
            )?;
            let dry = matches!(loads.losses(), Losses::Model);
            let loads = if dry { &loads.with_losses(Losses::Damping) } else { loads };
            this.dynamics.inverse_dynamics(loads, q, v, this.command, tau)?;
            if let (true, Some(desired)) = (dry, target.velocity) {
                for ((tau, &v), c) in tau.iter_mut().zip(desired).zip(this.dynamics.coordinates()) {
                    *tau += c.friction * sign(v);
                }
            }
            tau.iter_mut()
                .zip(target.torque.unwrap_or_default())
                .for_each(|(tau, &more)| *tau += more);
            this.clamp(tau)
        })
    }
}
