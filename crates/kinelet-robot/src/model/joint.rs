//! Named joints, and where they are in `q` and `v`.

use core::ops::Range;

use kinelet_math::{Pose, Real};

use crate::{RobotError, configuration};

/// The kinds of joint. URDF calls a hinge `revolute`, and a slider `prismatic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum LinkJointKind {
    /// No motion.
    Fixed,
    /// A turn about the axis, rad.
    #[doc(alias = "revolute")]
    Hinge,
    /// A turn about the axis with no limits. Its one coordinate counts whole turns.
    Continuous,
    /// A slide along the axis, m.
    #[doc(alias = "prismatic")]
    Slider,
    /// Two slides, along the [`perpendiculars`](kinelet_math::perpendiculars) of the axis (x and y,
    /// for z), then a turn about it. Its velocities are the rates of these three.
    Planar,
    /// Free motion. Its seven positions are read and written with [`Joint::pose`] and
    /// [`Joint::set_pose`] (they are x, y, z, then the quaternion x, y, z, w). Its six velocities
    /// are a [`Twist`](kinelet_math::Twist) at the link's origin, in the link's own axes.
    Floating,
    /// Any turn about the joint's origin. Its four positions are a quaternion x, y, z, w, and its
    /// three velocities are the angular velocity in the link's own axes.
    #[doc(alias = "spherical")]
    Ball,
}

impl LinkJointKind {
    /// How many entries of `q` it takes.
    pub const fn positions(self) -> usize {
        if matches!(self, Self::Floating | Self::Ball) {
            self.velocities() + 1
        } else {
            self.velocities()
        }
    }

    /// How many entries of `v` it takes.
    pub const fn velocities(self) -> usize {
        match self {
            Self::Fixed => 0,
            Self::Hinge | Self::Continuous | Self::Slider => 1,
            Self::Planar | Self::Ball => 3,
            Self::Floating => 6,
        }
    }
}

/// A joint of a built model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint<'a, T> {
    name: &'a str,
    kind: LinkJointKind,
    position: usize,
    velocity: usize,
    mimic: Option<(T, T)>,
}

impl<'a, T: Real> Joint<'a, T> {
    /// From what the accessors give back; `position` and `velocity` are its first indices in `q`
    /// and `v`.
    pub const fn from_parts(
        name: &'a str,
        kind: LinkJointKind,
        position: usize,
        velocity: usize,
        mimic: Option<(T, T)>,
    ) -> Self {
        Self { name, kind, position, velocity, mimic }
    }

    /// Its name.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// Its kind; never [`Fixed`](LinkJointKind::Fixed).
    pub const fn kind(&self) -> LinkJointKind {
        self.kind
    }

    /// Its indices in `q`. A mimic joint has its leader's.
    pub const fn positions(&self) -> Range<usize> {
        self.position..self.position.saturating_add(self.kind.positions())
    }

    /// Its indices in `v`, `a` and `tau`. A mimic joint has its leader's.
    pub const fn velocities(&self) -> Range<usize> {
        self.velocity..self.velocity.saturating_add(self.kind.velocities())
    }

    /// For a mimic joint, `(multiplier, offset)`: it stands at `multiplier * q + offset`.
    pub const fn mimic(&self) -> Option<(T, T)> {
        self.mimic
    }

    /// The pose of a floating joint's link in the joint's origin frame, from `q`. `None` for
    /// another kind of joint, a short `q`, or a quaternion that is zero or not finite.
    pub fn pose(&self, q: &[T]) -> Option<Pose<T>> {
        configuration::read_pose(q, self.position).filter(|_| self.kind == LinkJointKind::Floating)
    }

    /// Writes a floating joint's pose into `q`.
    pub fn set_pose(&self, q: &mut [T], pose: &Pose<T>) -> Result<(), RobotError> {
        RobotError::require(
            self.kind == LinkJointKind::Floating,
            "a joint with a pose",
            "floating",
        )?;
        if !pose.is_finite() {
            return Err(RobotError::NotFinite);
        }
        let short = RobotError::Length { of: "q", needed: self.positions().end, given: q.len() };
        let ([[x, y, z]], [[i, j, k, w]]) = (pose.position.data.0, pose.rotation.coords.data.0);
        *configuration::chunk_mut(q, self.position).ok_or(short)? = [x, y, z, i, j, k, w];
        Ok(())
    }
}
