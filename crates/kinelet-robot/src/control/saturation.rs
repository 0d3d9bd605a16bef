//! Keeping a command within the effort limits, and saying which limits it met.

use kinelet_math::{Real, abs, clamp, max};

use crate::{Controller, Coordinate, Dynamics, RobotError};

/// How much of a command the limits let through.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Saturation<T> {
    scale: T,
    clamped: usize,
    coordinate: Option<usize>,
    limited: Option<usize>,
}

impl<T: Real> Saturation<T> {
    /// Whether the command was cut in any way.
    pub const fn is_saturated(&self) -> bool {
        self.coordinate().is_some()
    }

    /// The fraction of a Cartesian command that was kept, from 0 to 1. Joint laws give 1, and
    /// a soft stop less only if the motors cannot both brake and obey the law.
    pub const fn scale(&self) -> T {
        self.scale
    }

    /// How many torques were cut one by one. After a Cartesian law, these are the joints that
    /// cannot bear even gravity.
    pub const fn clamped(&self) -> usize {
        self.clamped
    }

    /// The index of the first torque that was cut, or else of the one that set the scale, or else
    /// [`limited`](Self::limited).
    pub const fn coordinate(&self) -> Option<usize> {
        if self.coordinate.is_some() { self.coordinate } else { self.limited }
    }

    /// The index of the first joint whose position or speed limit changed the command: its target
    /// or setpoint was beyond that limit, or a soft stop is holding it back.
    pub const fn limited(&self) -> Option<usize> {
        self.limited
    }

    pub(super) const fn with_limited(self, limited: Option<usize>) -> Self {
        Self { limited, ..self }
    }

    /// Cuts each torque to its limit.
    pub(super) fn cut(
        coordinates: &[Coordinate<T>],
        limits: &[T],
        tau: &mut [T],
    ) -> Result<Self, RobotError> {
        RobotError::check_finite(tau)?;
        let mut saturation = Self { scale: T::ONE, clamped: 0, coordinate: None, limited: None };
        let limits = limits.iter().zip(coordinates);
        for (i, (tau, (&limit, coordinate))) in tau.iter_mut().zip(limits).enumerate() {
            if coordinate.floats() {
                *tau = T::ZERO;
            } else if abs(*tau) > limit {
                *tau = clamp(*tau, -limit, limit);
                saturation.clamped += 1;
                saturation.coordinate.get_or_insert(i);
            }
        }
        Ok(saturation)
    }
}

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// Cuts each torque to this controller's limit.
    pub(super) fn clamp(&self, tau: &mut [T]) -> Result<Saturation<T>, RobotError> {
        Saturation::cut(self.dynamics.coordinates(), self.limits, tau)
    }

    /// Adds to the torques in `tau`, such as gravity's, the largest fraction of `command` that fits.
    pub(super) fn scale(&self, tau: &mut [T]) -> Result<Saturation<T>, RobotError> {
        RobotError::check_finite(self.command)?;
        let (mut scale, mut tightest) = (T::ONE, None);
        let limits = self.limits.iter().zip(self.dynamics.coordinates());
        let parts = tau.iter().zip(self.command.iter());
        for (i, ((&gravity, &command), (&limit, coordinate))) in parts.zip(limits).enumerate() {
            let room = max(limit - if command < T::ZERO { -gravity } else { gravity }, T::ZERO);
            if abs(command) * scale > room && !coordinate.floats() {
                (scale, tightest) = (room / abs(command), Some(i));
            }
        }
        for ((tau, &command), &limit) in
            tau.iter_mut().zip(self.command.iter()).zip(self.limits.iter())
        {
            // Rounding must not count as a joint that cannot bear gravity.
            let bound = max(limit, abs(*tau));
            *tau = clamp(*tau + command * scale, -bound, bound);
        }
        let rest = self.clamp(tau)?;
        Ok(Saturation { scale, coordinate: rest.coordinate.or(tightest), ..rest })
    }
}
