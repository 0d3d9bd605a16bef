//! Torques through servos that take only a position.

use kinelet_math::{Real, clamp};

use crate::configuration::{at, copy};
use crate::{Controller, Dynamics, Gains, RobotError, Saturation};

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// The setpoint that makes each position servo give its entry of `tau`. A servo that pulls with
    /// `K (setpoint − q) − D v` needs `q + (tau + D v) / K`.
    ///
    /// `servos` has each one's own `K` (N·m/rad) and `D` (N·m·s/rad), and `setpoints` is as long as
    /// `v`. With the *desired* `q` and `v`, the servo's loop stays closed and `tau` is fed forward.
    /// With the measured ones the joint is free, and feels only `tau`; then give somewhat less than
    /// the true `D`, since more would drive it.
    ///
    /// Torques are kept within the effort limits, and setpoints within the position limits. A
    /// floating joint's are zero. **On an error `setpoints` is unchanged**, so the servos hold.
    pub fn servo_setpoints(
        &mut self,
        servos: &[Gains<T>],
        q: &[T],
        v: &[T],
        tau: &[T],
        setpoints: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        let (n, check) = (self.limits.len(), RobotError::check_length);
        check("q", q, self.dynamics.positions())?;
        check("v", v, n)?;
        check("tau", tau, n)?;
        check("setpoints", setpoints, n)?;
        RobotError::check_length("servos", servos, n)?;

        copy(tau, self.command);
        let saturation = Saturation::cut(self.dynamics.coordinates(), self.limits, self.command)?;
        let mut limited = None;
        let joints = self.dynamics.coordinates().iter().zip(servos).zip(v);
        for (i, (entry, ((c, servo), &v))) in self.command.iter_mut().zip(joints).enumerate() {
            if c.floats() {
                continue;
            }
            let valid = servo.stiffness() > T::ZERO && servo.damping() >= T::ZERO;
            RobotError::require(
                valid,
                "a servo's stiffness",
                "positive, and its damping not negative",
            )?;
            let wanted = at(q, c.position) + (*entry + servo.damping() * v) / servo.stiffness();
            RobotError::check_finite(&[wanted])?;
            *entry = clamp(wanted, c.lower, c.upper);
            if *entry != wanted {
                limited.get_or_insert(i);
            }
        }
        copy(self.command, setpoints);
        Ok(saturation.with_limited(limited))
    }
}
