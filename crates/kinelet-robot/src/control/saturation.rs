//! Keeping a command within the effort limits.

use kinelet_math::{Real, abs, clamp, max};

use crate::{Controller, Dynamics, RobotError};

/// How much of a command the effort limits let through.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Saturation<T> {
    scale: T,
    clamped: usize,
    coordinate: Option<usize>,
}

impl<T: Real> Saturation<T> {
    /// Whether the command was cut in any way.
    pub const fn is_saturated(&self) -> bool {
        self.coordinate.is_some()
    }

    /// The fraction of a Cartesian command that was kept, from 0 to 1. Joint laws give 1.
    pub const fn scale(&self) -> T {
        self.scale
    }

    /// How many torques were cut one by one. After a Cartesian law, these are the joints that
    /// cannot bear even gravity.
    pub const fn clamped(&self) -> usize {
        self.clamped
    }

    /// The index of the first torque that was cut, or else of the one that set the scale.
    pub const fn coordinate(&self) -> Option<usize> {
        self.coordinate
    }
}

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// Cuts each torque to its limit.
    pub(super) fn clamp(&self, tau: &mut [T]) -> Result<Saturation<T>, RobotError> {
        RobotError::check_finite(tau)?;
        let mut saturation = Saturation { scale: T::ONE, clamped: 0, coordinate: None };
        let limits = self.limits.iter().zip(self.dynamics.coordinates());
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

    /// Adds to the gravity torques in `tau` the largest fraction of `command` that fits.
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
