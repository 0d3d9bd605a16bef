//! The coefficient of friction as a function of slip speed.

use kinelet_math::{Real, abs, max, min, sqrt};

use crate::law_error::{LawError, non_negative};

/// Static, dynamic and viscous friction. At slip speed `v` the coefficient is `viscous · v`, plus
/// the static coefficient up to the transition speed, or the dynamic one above it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Friction<T> {
    #[cfg_attr(feature = "serde", serde(rename = "static"))]
    at_rest: T,
    dynamic: T,
    viscous: T,
    transition_speed: T,
}

impl<T: Real> Friction<T> {
    /// A coefficient of 0.5 at every speed.
    pub const DEFAULT: Self = Self::uniform(T::HALF);
    /// No friction.
    pub const NONE: Self = Self::uniform(T::ZERO);

    const fn uniform(value: T) -> Self {
        Self { at_rest: value, dynamic: value, viscous: T::ZERO, transition_speed: T::ZERO }
    }

    /// One coefficient for every speed. It must be finite and not negative.
    pub fn new(coefficient: T) -> Result<Self, LawError> {
        non_negative(coefficient, "friction").map(Self::uniform)
    }

    /// The whole law, with `viscous` in s/m and `transition_speed` in m/s. All must be finite and
    /// not negative, and the dynamic coefficient at most the static one.
    pub fn from_parts(
        static_coefficient: T,
        dynamic_coefficient: T,
        viscous: T,
        transition_speed: T,
    ) -> Result<Self, LawError> {
        let law = Self {
            at_rest: non_negative(static_coefficient, "static friction")?,
            dynamic: non_negative(dynamic_coefficient, "dynamic friction")?,
            viscous: non_negative(viscous, "viscous friction")?,
            transition_speed: non_negative(transition_speed, "friction's transition_speed")?,
        };
        if law.dynamic > law.at_rest { Err(LawError::DynamicAboveStatic) } else { Ok(law) }
    }

    /// The coefficient up to the transition speed.
    #[doc(alias = "mu_s")]
    pub const fn static_coefficient(&self) -> T {
        self.at_rest
    }

    /// The coefficient above the transition speed.
    #[doc(alias = "mu_d")]
    pub const fn dynamic_coefficient(&self) -> T {
        self.dynamic
    }

    /// The rise of the coefficient with slip speed, s/m.
    #[doc(alias = "mu_v")]
    pub const fn viscous(&self) -> T {
        self.viscous
    }

    /// The highest slip speed at which friction is static, m/s.
    pub const fn transition_speed(&self) -> T {
        self.transition_speed
    }

    /// The coefficient at a slip speed in m/s, which must be finite and not negative.
    #[doc(alias = "calcEffectiveCOF")]
    pub fn effective(&self, slip_speed: T) -> Result<T, LawError> {
        non_negative(slip_speed, "slip speed").map(|speed| self.at_velocity(speed))
    }

    /// The coefficient at a slip velocity of either sign, m/s. It cannot fail.
    #[inline]
    pub fn at_velocity(&self, slip_velocity: T) -> T {
        let speed = abs(slip_velocity);
        let dry = if speed <= self.transition_speed { self.at_rest } else { self.dynamic };
        self.viscous * speed + dry
    }

    /// The law where two materials meet: the geometric mean of each coefficient, and the larger
    /// transition speed. The order does not matter.
    #[inline]
    #[must_use]
    pub fn combine(&self, other: &Self) -> Self {
        // The cap keeps the mean finite where the product overflows.
        let mean = |a: T, b: T| min(sqrt(a * b), max(a, b));
        Self {
            at_rest: mean(self.at_rest, other.at_rest),
            dynamic: mean(self.dynamic, other.dynamic),
            viscous: mean(self.viscous, other.viscous),
            transition_speed: max(self.transition_speed, other.transition_speed),
        }
    }
}

impl<T: Real> Default for Friction<T> {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[cfg(feature = "serde")]
impl<'de, T: Real + serde::Deserialize<'de>> serde::Deserialize<'de> for Friction<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Friction", deny_unknown_fields)]
        struct Parts<T> {
            r#static: T,
            dynamic: T,
            viscous: T,
            transition_speed: T,
        }
        let parts = Parts::deserialize(deserializer)?;
        Self::from_parts(parts.r#static, parts.dynamic, parts.viscous, parts.transition_speed)
            .map_err(serde::de::Error::custom)
    }
}
