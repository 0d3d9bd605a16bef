//! What a haptic device can render, and the gains that follow from it.

use kinelet_math::{Real, max, min, sqrt};

use crate::Error;
use crate::error::{positive, require};

/// The square of the angle, rad, that a mass on the default spring may swing through in a period.
const SWING_SQUARED: f64 = 1.0 / 16.0;

/// The physical figures of a haptic device at its handle, from which a
/// [`Coupler`](crate::Coupler) takes its default gains.
///
/// Where a figure varies over the workspace, give the least.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct HapticDevice<T> {
    pub(super) linear: Drive<T>,
    pub(super) angular: Option<Drive<T>>,
}

impl<T: Real> HapticDevice<T> {
    /// A device that gives forces and no torques: its moving `mass` (kg), its own viscous
    /// `damping` (N·s/m) and the greatest stiffness that it can render (N/m, may be infinite).
    pub const fn new(mass: T, damping: T, max_stiffness: T) -> Self {
        Self { linear: Drive { mass, damping, max_stiffness }, angular: None }
    }

    /// Adds torques, with the same figures in kg·m², N·m·s/rad and N·m/rad.
    #[must_use]
    pub const fn angular(mut self, inertia: T, damping: T, max_stiffness: T) -> Self {
        self.angular = Some(Drive { mass: inertia, damping, max_stiffness });
        self
    }
}

/// The linear or the angular half of a device.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Drive<T> {
    mass: T,
    damping: T,
    max_stiffness: T,
}

impl<T: Real> Drive<T> {
    /// A device that limits nothing.
    pub(super) const IDEAL: Self =
        Self { mass: T::INFINITY, damping: T::INFINITY, max_stiffness: T::INFINITY };

    /// The device as the tool feels it, if a gain in the world is `felt` times as much at the handle.
    pub(super) fn in_world(&self, felt: T) -> Result<Self, Error> {
        positive(self.mass, "device mass")?;
        positive(self.damping, "device damping")?;
        positive(self.max_stiffness, "device max_stiffness")?;
        Ok(Self {
            mass: self.mass / felt,
            damping: self.damping / felt,
            max_stiffness: self.max_stiffness / felt,
        })
    }

    /// The stiffness and damping for a tool of `mass`: those given, or else the defaults.
    ///
    /// A force that is held for a period `T` and comes a period late is passive if the device's
    /// damping `b ≥ 2 k T + d`. The default `k` leaves a third of `b` for `d`.
    pub(super) fn gains(
        &self,
        mass: T,
        period: T,
        (stiffness, damping): (Option<T>, Option<T>),
        name: &'static str,
    ) -> Result<(T, T), Error> {
        let resolved = min(mass, self.mass) * T::of(SWING_SQUARED) / (period * period);
        let passive = match damping {
            Some(given) if given < self.damping => (self.damping - given) / (T::TWO * period),
            _ => self.damping / (T::of(3.0) * period),
        };
        let k = stiffness.unwrap_or(min(self.max_stiffness, min(resolved, passive)));
        require(k <= self.max_stiffness, name, "not exceed the device's greatest, once scaled")?;
        let critical = T::TWO * sqrt(k / (T::ONE / mass + T::ONE / self.mass));
        let spare = max(self.damping - T::TWO * k * period, T::ZERO);
        Ok((k, damping.unwrap_or(min(critical, spare))))
    }
}
