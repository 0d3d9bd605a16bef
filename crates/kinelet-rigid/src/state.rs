//! Where a body is and how it moves.

use kinelet_math::{Pose, Real, Twist, Vector3, abs, rotation};

use crate::RigidError;
use crate::error::require;

/// A body's pose and velocity. The default is at the origin, at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct RigidState<T: Real> {
    pub(crate) pose: Pose<T>,
    pub(crate) velocity: Twist<T>,
}

impl<T: Real> RigidState<T> {
    /// From a [pose](Self::pose) and a [velocity](Self::velocity).
    pub const fn new(pose: Pose<T>, velocity: Twist<T>) -> Self {
        Self { pose, velocity }
    }

    /// At rest at `pose`.
    pub const fn at_rest(pose: Pose<T>) -> Self {
        Self::new(pose, Twist::ZERO)
    }

    /// The body frame in the world.
    pub const fn pose(&self) -> Pose<T> {
        self.pose
    }

    /// The velocity of the centre of mass and the angular velocity, in world axes.
    pub const fn velocity(&self) -> Twist<T> {
        self.velocity
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.pose.is_finite() && self.velocity.is_finite()
    }

    pub(crate) fn check(&self) -> Result<(), RigidError> {
        check_pose(&self.pose, "the pose")?;
        require(self.velocity.is_finite(), "the velocity", "finite")
    }

    /// A point of the body frame, in which the centre of mass is at `center`.
    pub(crate) fn point(&self, local: &Vector3<T>, center: &Vector3<T>) -> PointState<T> {
        let lever = self.pose.rotation * (local - center);
        PointState::new(self.pose.transform_point(local), self.velocity.shifted(&lever).linear)
    }

    /// The state `fraction` of the way to `end`: the centre of mass goes straight, and the body
    /// turns evenly the short way round.
    pub(crate) fn towards(&self, end: &Self, fraction: T, center: &Vector3<T>) -> Self {
        let (from, to) = (&self.pose, &end.pose);
        let turn = rotation::to_vector(&(to.rotation * from.rotation.inverse()));
        let rotation = rotation::from_vector(&(turn * fraction)) * from.rotation;
        let (start, stop) = (from.transform_point(center), to.transform_point(center));
        let position = start + (stop - start) * fraction - rotation * center;
        let velocity = self.velocity + (end.velocity - self.velocity) * fraction;
        Self::new(Pose { position, rotation }, velocity)
    }
}

pub(crate) fn check_pose<T: Real>(
    pose: &Pose<T>,
    parameter: &'static str,
) -> Result<(), RigidError> {
    // Loose enough for a quaternion typed with six digits.
    let unit = abs(pose.rotation.coords.norm_squared() - T::ONE) < T::of(1e-5);
    require(unit && pose.is_finite(), parameter, "finite, with a rotation of unit length")
}

/// The position and velocity of a point, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Localization")]
pub struct PointState<T: Real> {
    position: Vector3<T>,
    velocity: Vector3<T>,
}

impl<T: Real> PointState<T> {
    /// From a position (m) and a velocity (m/s).
    pub fn new(position: impl Into<Vector3<T>>, velocity: impl Into<Vector3<T>>) -> Self {
        Self { position: position.into(), velocity: velocity.into() }
    }

    /// At rest at `position` (m).
    pub const fn fixed([x, y, z]: [T; 3]) -> Self {
        Self { position: Vector3::new(x, y, z), velocity: Twist::ZERO.linear }
    }

    /// The position, m.
    pub const fn position(&self) -> Vector3<T> {
        self.position
    }

    /// The velocity, m/s.
    pub const fn velocity(&self) -> Vector3<T> {
        self.velocity
    }
}

#[cfg(feature = "defmt")]
impl<T: Real + defmt::Format> defmt::Format for PointState<T> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{} m, {} m/s", self.position.data.0[0], self.velocity.data.0[0]);
    }
}
