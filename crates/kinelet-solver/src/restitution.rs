//! The coefficient of restitution as a function of impact speed.

use kinelet_math::Real;

use crate::law_error::{LawError, non_negative};

/// Twice what gravity adds in a millisecond, so that bouncing ends; it is a hop of 20 µm.
const CAPTURE_SPEED: f64 = 0.02;

/// How much of an impact's speed comes back. It is 0 up to the capture speed, and `min` from
/// `min_speed` on. Between them it follows the line from 1 at rest to `min` at `min_speed`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Restitution<T> {
    min: T,
    capture_speed: T,
    min_speed: T,
}

impl<T: Real> Restitution<T> {
    /// No bounce at any speed.
    pub const DEFAULT: Self = Self { min: T::ZERO, capture_speed: T::ZERO, min_speed: T::ZERO };

    /// One coefficient, 0 to 1, for every speed above a capture speed of 0.02 m/s.
    pub fn new(coefficient: T) -> Result<Self, LawError> {
        let speed = if coefficient == T::ZERO { T::ZERO } else { T::of(CAPTURE_SPEED) };
        Self::from_parts(coefficient, speed, speed)
    }

    /// The whole law, with speeds in m/s. It needs `0 ≤ min ≤ 1` and
    /// `0 ≤ capture_speed ≤ min_speed`.
    pub fn from_parts(min: T, capture_speed: T, min_speed: T) -> Result<Self, LawError> {
        let law = Self {
            min: non_negative(min, "restitution")?,
            capture_speed: non_negative(capture_speed, "restitution's capture_speed")?,
            min_speed: non_negative(min_speed, "restitution's min_speed")?,
        };
        if min > T::ONE {
            Err(LawError::RestitutionAboveOne)
        } else if capture_speed > min_speed {
            Err(LawError::CaptureAboveMinSpeed)
        } else {
            Ok(law)
        }
    }

    /// The coefficient of fast impacts.
    #[doc(alias = "minCOR")]
    pub const fn min(&self) -> T {
        self.min
    }

    /// The highest impact speed that gives no bounce, m/s.
    pub const fn capture_speed(&self) -> T {
        self.capture_speed
    }

    /// The impact speed from which the coefficient is [`min`](Self::min), m/s.
    #[doc(alias = "minCORSpeed")]
    pub const fn min_speed(&self) -> T {
        self.min_speed
    }

    /// Whether the coefficient is above zero at some speed.
    #[inline]
    pub fn can_bounce(&self) -> bool {
        self.min > T::ZERO || self.min_speed > self.capture_speed
    }

    /// The coefficient at an impact speed in m/s, which must be finite and not negative.
    #[doc(alias = "calcEffectiveCOR")]
    pub fn effective(&self, impact_speed: T) -> Result<T, LawError> {
        non_negative(impact_speed, "impact speed").map(|speed| self.at_velocity(speed))
    }

    /// The coefficient at a closing velocity, m/s. It cannot fail: a negative one means that the
    /// bodies are parting, and gives 0.
    #[inline]
    pub fn at_velocity(&self, closing_velocity: T) -> T {
        if closing_velocity <= self.capture_speed {
            T::ZERO
        } else if closing_velocity >= self.min_speed {
            self.min
        } else {
            T::ONE - (T::ONE - self.min) * (closing_velocity / self.min_speed)
        }
    }

    /// The law where two materials meet: the bouncier one, whole. That is the one with the larger
    /// `min`; on a tie, the larger `min_speed` if it has a slope, then the smaller capture speed.
    /// The order does not matter.
    #[inline]
    #[must_use]
    pub fn combine(&self, other: &Self) -> Self {
        let rank = |law: &Self| {
            let slope_ends =
                if law.min_speed > law.capture_speed { law.min_speed } else { T::ZERO };
            (law.min, slope_ends, -law.capture_speed)
        };
        if rank(other) > rank(self) { *other } else { *self }
    }
}

impl<T: Real> Default for Restitution<T> {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[cfg(feature = "serde")]
impl<'de, T: Real + serde::Deserialize<'de>> serde::Deserialize<'de> for Restitution<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Restitution", deny_unknown_fields)]
        struct Parts<T> {
            min: T,
            capture_speed: T,
            min_speed: T,
        }
        let Parts { min, capture_speed, min_speed } = Parts::deserialize(deserializer)?;
        Self::from_parts(min, capture_speed, min_speed).map_err(serde::de::Error::custom)
    }
}
