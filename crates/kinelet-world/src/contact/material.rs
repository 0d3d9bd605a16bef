//! How surfaces behave where they meet.

use kinelet_math::{Real, max};
use kinelet_solver::{Friction, Restitution};

use crate::Error;
use crate::error::{non_negative, require};

/// A surface. By default it is rigid, with friction 0.5 and no bounce.
///
/// Two surfaces meet with the geometric mean of their friction, the larger restitution, the larger
/// rolling and spinning friction, and their compliances in series.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Material<T> {
    pub(super) friction: Friction<T>,
    pub(super) restitution: Restitution<T>,
    pub(super) rolling: T,
    pub(super) spinning: T,
    /// Stiffness and damping.
    pub(super) compliance: Option<(T, T)>,
}

impl<T: Real> Material<T> {
    /// The default surface.
    pub const fn new() -> Self {
        Self {
            friction: Friction::DEFAULT,
            restitution: Restitution::DEFAULT,
            rolling: T::ZERO,
            spinning: T::ZERO,
            compliance: None,
        }
    }

    /// Its sliding friction.
    pub const fn friction(mut self, friction: Friction<T>) -> Self {
        self.friction = friction;
        self
    }

    /// Its bounce. A compliant contact bounces by its spring instead.
    pub const fn restitution(mut self, restitution: Restitution<T>) -> Self {
        self.restitution = restitution;
        self
    }

    /// The most torque against rolling for each newton of normal force, m.
    pub const fn rolling_friction(mut self, length: T) -> Self {
        self.rolling = length;
        self
    }

    /// The most torque against turning about the normal for each newton of normal force, m.
    pub const fn spinning_friction(mut self, length: T) -> Self {
        self.spinning = length;
        self
    }

    /// Makes it yield, with `stiffness` (N/m) and `damping` (N·s/m) for a whole patch, however many
    /// points that has.
    pub const fn compliance(mut self, stiffness: T, damping: T) -> Self {
        self.compliance = Some((stiffness, damping));
        self
    }

    /// Its sliding friction.
    pub const fn get_friction(&self) -> Friction<T> {
        self.friction
    }

    /// Its bounce.
    pub const fn get_restitution(&self) -> Restitution<T> {
        self.restitution
    }

    /// Its [`rolling_friction`](Self::rolling_friction), m.
    pub const fn get_rolling_friction(&self) -> T {
        self.rolling
    }

    /// Its [`spinning_friction`](Self::spinning_friction), m.
    pub const fn get_spinning_friction(&self) -> T {
        self.spinning
    }

    /// Its stiffness (N/m) and damping (N·s/m); `None` if it is rigid.
    pub const fn get_compliance(&self) -> Option<(T, T)> {
        self.compliance
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        non_negative(self.rolling, "rolling_friction")?;
        non_negative(self.spinning, "spinning_friction")?;
        let Some((stiffness, damping)) = self.compliance else { return Ok(()) };
        let usable = stiffness > T::ZERO && stiffness < T::INFINITY;
        require(usable, "stiffness", "be positive and finite")?;
        non_negative(damping, "damping")
    }

    #[inline]
    pub(super) fn resists_turning(&self) -> bool {
        self.rolling + self.spinning > T::ZERO
    }

    #[inline]
    pub(super) fn combine(&self, other: &Self) -> Self {
        let compliance = match (self.compliance, other.compliance) {
            (Some((k1, d1)), Some((k2, d2))) => {
                // Each takes this share of the deflection, and dissipates by its square.
                let (s1, s2) = (k2 / (k1 + k2), k1 / (k1 + k2));
                Some((k1 * s1, d1 * s1 * s1 + d2 * s2 * s2))
            }
            (first, second) => first.or(second),
        };
        Self {
            friction: self.friction.combine(&other.friction),
            restitution: self.restitution.combine(&other.restitution),
            rolling: max(self.rolling, other.rolling),
            spinning: max(self.spinning, other.spinning),
            compliance,
        }
    }
}

impl<T: Real> Default for Material<T> {
    fn default() -> Self {
        Self::new()
    }
}
