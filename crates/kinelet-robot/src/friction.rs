//! The friction of one joint.

use kinelet_math::{Real, abs, all_finite, exp};

use crate::RobotError;

/// What a joint loses, as the torque that overcomes it:
///
/// `s(v) (coulomb + excess e^(−(v / speed)²) + load_ratio |load|) + viscous v`
///
/// `s` is the sign of `v`, or with [`smoothing`](Self::smoothing) a ramp through zero. `load` is
/// the torque that the joint passes on to the links. Units are the joint's: rad and N·m, or m and N.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointFriction<T> {
    /// Each pair is for positive, then negative velocity.
    coulomb: [T; 2],
    viscous: [T; 2],
    load_ratio: [T; 2],
    excess: T,
    stribeck_speed: T,
    smoothing: T,
}

impl<T: Real> JointFriction<T> {
    /// No friction.
    pub const NONE: Self = Self::new(T::ZERO, T::ZERO);

    /// Dry (N·m) and viscous (N·m·s/rad) friction, the same both ways.
    pub const fn new(coulomb: T, viscous: T) -> Self {
        Self {
            coulomb: [coulomb; 2],
            viscous: [viscous; 2],
            load_ratio: [T::ZERO; 2],
            excess: T::ZERO,
            stribeck_speed: T::ONE,
            smoothing: T::ZERO,
        }
    }

    /// The size of the dry friction for positive and for negative velocity.
    #[must_use]
    pub const fn coulomb(mut self, positive: T, negative: T) -> Self {
        self.coulomb = [positive, negative];
        self
    }

    /// The viscous friction for positive and for negative velocity.
    #[must_use]
    pub const fn viscous(mut self, positive: T, negative: T) -> Self {
        self.viscous = [positive, negative];
        self
    }

    /// The dry friction added for each unit of load, below 1, for positive and for negative
    /// velocity. A gearbox of efficiency `e` has `1 / e − 1`.
    #[must_use]
    pub const fn load_ratio(mut self, positive: T, negative: T) -> Self {
        self.load_ratio = [positive, negative];
        self
    }

    /// How much more dry friction there is at rest, and the speed by which the `excess` has fallen
    /// to 1/e of itself.
    #[must_use]
    pub const fn stribeck(mut self, excess: T, speed: T) -> Self {
        (self.excess, self.stribeck_speed) = (excess, speed);
        self
    }

    /// The speed below which dry friction ramps linearly through zero. The default, 0, is a jump.
    #[must_use]
    pub const fn smoothing(mut self, speed: T) -> Self {
        self.smoothing = speed;
        self
    }

    /// Refuses settings that are negative or not finite, and a load ratio of 1 or more.
    pub fn validate(&self) -> Result<(), RobotError> {
        let ([a, b], [c, d], [e, f]) = (self.coulomb, self.viscous, self.load_ratio);
        let all = [a, b, c, d, e, f, self.excess, self.stribeck_speed, self.smoothing];
        let valid = all_finite(&all) && all.iter().all(|&value| value >= T::ZERO);
        RobotError::require(valid, "friction", "finite and not negative")?;
        RobotError::require(self.stribeck_speed > T::ZERO, "the Stribeck speed", "positive")?;
        RobotError::require(e < T::ONE && f < T::ONE, "friction's load ratio", "below 1")
    }

    /// The torque that overcomes friction at `velocity` under `load`.
    #[inline]
    pub fn torque(&self, velocity: T, load: T) -> T {
        let (unloaded, ratio) = self.terms(velocity);
        unloaded + ratio * abs(load)
    }

    /// The load that is left of the torque `applied`: the inverse of `load + torque(velocity, load)`.
    #[inline]
    pub fn load(&self, velocity: T, applied: T) -> T {
        let (unloaded, ratio) = self.terms(velocity);
        let rest = applied - unloaded;
        rest / if rest < T::ZERO { T::ONE - ratio } else { T::ONE + ratio }
    }

    /// The torque to feed forward: dry friction at the `desired` velocity, which has no noise, and
    /// viscous friction at the `measured` one. A law with no smoothing takes `smoothing`.
    #[inline]
    pub(crate) fn feedforward(&self, desired: T, measured: T, load: T, smoothing: T) -> T {
        let smoothing = if self.smoothing > T::ZERO { self.smoothing } else { smoothing };
        let dry = Self { viscous: [T::ZERO; 2], smoothing, ..*self };
        dry.torque(desired, load) + self.viscous[usize::from(measured < T::ZERO)] * measured
    }

    /// The derivatives of [`torque`](Self::torque) by the velocity and by the load. A jump has none.
    pub fn slopes(&self, velocity: T, load: T) -> (T, T) {
        let (side, relative) = (usize::from(velocity < T::ZERO), velocity / self.stribeck_speed);
        let excess = self.excess * exp(-relative * relative);
        let dry = self.coulomb[side] + excess + self.load_ratio[side] * abs(load);
        let (direction, ramp) = if abs(velocity) < self.smoothing {
            (velocity / self.smoothing, dry / self.smoothing)
        } else {
            (sign(velocity), T::ZERO)
        };
        let fading = direction * excess * (relative + relative) / self.stribeck_speed;
        (self.viscous[side] + ramp - fading, direction * self.load_ratio[side] * sign(load))
    }

    /// The dry and the viscous friction, each the mean of both directions.
    pub(crate) fn means(&self) -> (T, T) {
        let mean = |[positive, negative]: [T; 2]| (positive + negative) * T::HALF;
        (mean(self.coulomb), mean(self.viscous))
    }

    /// Whether the torque has no jump at zero velocity.
    pub(crate) fn is_continuous(&self) -> bool {
        let dry = self.coulomb != [T::ZERO; 2] || self.load_ratio != [T::ZERO; 2];
        self.smoothing > T::ZERO || !(dry || self.excess != T::ZERO)
    }

    /// The friction without load, and what each unit of load adds, both signed.
    #[inline]
    fn terms(&self, velocity: T) -> (T, T) {
        let smoothing = self.smoothing;
        let side = usize::from(velocity < T::ZERO);
        let direction =
            if abs(velocity) < smoothing { velocity / smoothing } else { sign(velocity) };
        let mut dry = self.coulomb[side];
        if self.excess != T::ZERO {
            let relative = velocity / self.stribeck_speed;
            dry += self.excess * exp(-relative * relative);
        }
        (direction * dry + self.viscous[side] * velocity, direction * self.load_ratio[side])
    }
}

impl<T: Real> Default for JointFriction<T> {
    fn default() -> Self {
        Self::NONE
    }
}

/// −1, 0 or 1.
pub(crate) fn sign<T: Real>(x: T) -> T {
    if x > T::ZERO {
        T::ONE
    } else if x < T::ZERO {
        -T::ONE
    } else {
        T::ZERO
    }
}
