//! Laws in joint coordinates: impedance and computed torque.

use kinelet_math::{Real, abs, clamp};

use super::radian;
use crate::configuration::at;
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
///
/// A target beyond a position limit is taken as at rest on that limit, and one above the speed
/// limit as steady at that speed. [`Saturation::limited`] then names the joint.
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

    /// Sets `out` to the feedback, plus `feedforward`. Returns the first joint whose target was
    /// beyond a limit.
    fn feedback(
        &self,
        coordinates: &[Coordinate<T>],
        q: &[T],
        v: &[T],
        feedforward: Feedforward,
        out: &mut [T],
    ) -> Result<Option<usize>, RobotError> {
        let (n, check) = (coordinates.len(), RobotError::check_length);
        check("v", v, n)?;
        check("q", q, crate::model::count_positions(coordinates))?;
        check("target position", self.position, q.len())?;
        check("target velocity", self.velocity.unwrap_or(v), n)?;
        check("target acceleration", self.acceleration.unwrap_or(v), n)?;
        check("target torque", self.torque.unwrap_or(v), n)?;
        RobotError::check_length("gains", self.gains, n)?;
        let (positions, velocities) = (self.position, self.velocity.unwrap_or_default());
        let accelerates = matches!(feedforward, Feedforward::Acceleration);
        let feedforward = if accelerates { self.acceleration } else { self.torque };
        let feedforward = feedforward.unwrap_or_default();
        // A pass of its own keeps the usual case, with no such joint, quick.
        let beyond = |(i, c): (usize, &Coordinate<T>)| {
            moved_within_limits(c, at(positions, c.position), at(velocities, i)).is_some()
        };
        let limited = coordinates.iter().enumerate().position(beyond);
        let joints = coordinates.iter().zip(self.gains).zip(v);
        for (i, (out, ((c, gains), &v))) in out.iter_mut().zip(joints).enumerate() {
            let (mut position, mut velocity) = (at(positions, c.position), at(velocities, i));
            *out = at(feedforward, i);
            if let Some(allowed) = limited.and_then(|_| moved_within_limits(c, position, velocity))
            {
                RobotError::check_finite(&[position, velocity, *out])?;
                (position, velocity) = allowed;
                *out = if accelerates { T::ZERO } else { *out };
            }
            if !c.floats() {
                *out += gains.feedback(position - at(q, c.position), velocity - v)?;
            }
        }
        Ok(limited)
    }

    /// Sets `out` to the torques of the springs and dampers, with the added torque. Returns the
    /// first joint whose target was beyond a limit.
    pub(super) fn impedance(
        &self,
        coordinates: &[Coordinate<T>],
        q: &[T],
        v: &[T],
        out: &mut [T],
    ) -> Result<Option<usize>, RobotError> {
        self.feedback(coordinates, q, v, Feedforward::Torque, out)
    }
}

/// Which part of a [`JointTarget`] is added to the feedback.
#[derive(Clone, Copy)]
enum Feedforward {
    Torque,
    /// It is zero for a target that a limit holds back.
    Acceleration,
}

/// The position and velocity to use in place of a target that is beyond the joint's limits.
#[inline]
fn moved_within_limits<T: Real>(c: &Coordinate<T>, position: T, velocity: T) -> Option<(T, T)> {
    if position >= c.upper && (position > c.upper || velocity > T::ZERO) {
        Some((c.upper, T::ZERO))
    } else if position <= c.lower && (position < c.lower || velocity < T::ZERO) {
        Some((c.lower, T::ZERO))
    } else if abs(velocity) > c.max_speed {
        Some((position, clamp(velocity, -c.max_speed, c.max_speed)))
    } else {
        None
    }
}

/// The speed, rad/s, below which dry friction that has no smoothing of its own is fed forward as a
/// ramp.
const SMOOTHING: f64 = 0.05;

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
            let limited = target.impedance(this.dynamics.coordinates(), q, v, this.command)?;
            this.dynamics.gravity_torques(loads, q, tau)?;
            tau.iter_mut().zip(this.command.iter()).for_each(|(tau, &spring)| *tau += spring);
            Ok(this.clamp(tau)?.with_limited(limited))
        })
    }

    /// Inverse dynamics of `a = a* + K (q* − q) + D (v* − v)`, plus `tau*`, so that each error
    /// obeys `ë + D ė + K e = 0`. `K` is in 1/s² and `D` in 1/s.
    ///
    /// It includes the friction that `loads` names, unless
    /// [`add_friction_compensation`](Self::add_friction_compensation) then replaces it. Dry friction
    /// follows the *desired* velocity, and ramps through zero so that it cannot chatter: by the
    /// smoothing of a [`Losses::Given`] law, or else below 0.05 rad/s or 5 mm/s.
    pub fn computed_torque(
        &mut self,
        loads: &Loads<'_, T>,
        target: &JointTarget<'_, T>,
        q: &[T],
        v: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.run(tau, |this, tau| {
            let coordinates = this.dynamics.coordinates();
            let limited =
                target.feedback(coordinates, q, v, Feedforward::Acceleration, this.command)?;
            let dry = matches!(loads.losses(), Losses::Model);
            let viscous = if dry { &loads.with_losses(Losses::Damping) } else { loads };
            this.dynamics.inverse_dynamics(viscous, q, v, this.command, tau)?;
            tau.iter_mut()
                .zip(target.torque.unwrap_or_default())
                .for_each(|(tau, &more)| *tau += more);
            if !matches!(loads.losses(), Losses::None) {
                this.feed_friction_forward(loads.losses(), target, v, tau);
            }
            Ok(this.clamp(tau)?.with_limited(limited))
        })
    }

    /// Gives `tau` the dry friction of the desired velocity, and notes how much of it is friction.
    fn feed_friction_forward(
        &mut self,
        losses: &Losses<'_, T>,
        target: &JointTarget<'_, T>,
        v: &[T],
        tau: &mut [T],
    ) {
        let joints = self.dynamics.coordinates().iter().zip(self.limits.iter()).zip(v);
        let outputs = tau.iter_mut().zip(self.friction.iter_mut());
        for (i, ((tau, included), ((c, &limit), &v))) in outputs.zip(joints).enumerate() {
            let wanted = at(target.velocity.unwrap_or_default(), i);
            let allowed = moved_within_limits(c, at(target.position, c.position), wanted);
            let desired = allowed.map_or(wanted, |(_, velocity)| velocity);
            let (smoothing, mut load) = (T::of(SMOOTHING) * radian(c), *tau);
            if let Losses::Given(frictions) = losses {
                let Some(law) = frictions.get(i) else { break };
                // The dynamics has put in this law at the measured velocity.
                let added = at(target.torque.unwrap_or_default(), i);
                load = law.load(v, *tau - added) + added;
                *tau = load + law.feedforward(desired, v, load, smoothing);
            } else {
                load -= c.damping * v;
                if matches!(losses, Losses::Model) {
                    *tau += c.friction * clamp(desired / smoothing, -T::ONE, T::ONE);
                }
            }
            *included = clamp(*tau, -limit, limit) - clamp(load, -limit, limit);
        }
    }
}
