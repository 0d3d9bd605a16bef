//! Loops, and which joints drive them.

use kinelet_math::{Pose, Real, Twist, Vector3, rotation};

use crate::spatial::cross;
use crate::{FrameId, FrameMotion};

/// A tie between two frames of a tree. Rows that the tree already satisfies, such as those out of a
/// five-bar's plane, do no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Loop {
    /// Their origins coincide: a ball joint, or any hinge of a planar linkage.
    #[doc(alias = "point")]
    Ball(FrameId, FrameId),
    /// Their origins and their z axes coincide.
    Hinge(FrameId, FrameId),
    /// They coincide wholly.
    #[doc(alias = "weld")]
    Fixed(FrameId, FrameId),
}

impl Loop {
    /// The two frames.
    pub const fn frames(&self) -> [FrameId; 2] {
        let (Self::Ball(a, b) | Self::Hinge(a, b) | Self::Fixed(a, b)) = *self;
        [a, b]
    }

    /// How far `b` is from where `a` wants it, in world axes, with angles times `size`.
    pub(super) fn gap<T: Real>(&self, a: &Pose<T>, b: &Pose<T>, size: T) -> Twist<T> {
        let turn = match self {
            Self::Ball(..) => Vector3::zeros(),
            Self::Hinge(..) => cross(&(a.rotation * Vector3::z()), &(b.rotation * Vector3::z())),
            Self::Fixed(..) => rotation::to_vector(&(b.rotation * a.rotation.inverse())),
        };
        Twist::new(b.position - a.position, turn * size)
    }

    /// The rate of the gap, from the motion of `b` less that of `a`, whose z axis is `axis`.
    #[inline]
    pub(super) fn gap_rate<T: Real>(
        &self,
        relative: Twist<T>,
        axis: &Vector3<T>,
        size: T,
    ) -> Twist<T> {
        let turn = match self {
            Self::Ball(..) => Vector3::zeros(),
            Self::Hinge(..) => relative.angular - axis * axis.dot(&relative.angular),
            Self::Fixed(..) => relative.angular,
        };
        Twist::new(relative.linear, turn * size)
    }

    /// The acceleration of a closed gap.
    pub(super) fn gap_acceleration<T: Real>(
        &self,
        a: &FrameMotion<T>,
        b: &FrameMotion<T>,
        size: T,
    ) -> Twist<T> {
        let (axis, mut relative) =
            (a.pose.rotation * Vector3::z(), b.acceleration - a.acceleration);
        // A hinge's own turning is carried round with its axis.
        relative.angular -= cross(&a.velocity.angular, &(b.velocity.angular - a.velocity.angular));
        self.gap_rate(relative, &axis, size)
    }
}

/// What makes a tree a [`ClosedChain`](crate::ClosedChain).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChainDef<'a, T> {
    pub(super) loops: &'a [Loop],
    pub(super) driven: &'a [usize],
    pub(super) assembly: &'a [T],
    pub(super) iterations: u32,
    pub(super) margin: Option<T>,
}

impl<'a, T: Real> ChainDef<'a, T> {
    /// `driven` lists the tree's coordinates that have motors, in the order that the chain's `q`
    /// and `tau` will have; the loops must determine all others.
    ///
    /// `assembly` chooses the branch: it is the tree's `q` in one pose, best in the middle of the
    /// workspace. Its passive entries need only be nearer to that branch than to another.
    pub const fn new(loops: &'a [Loop], driven: &'a [usize], assembly: &'a [T]) -> Self {
        Self { loops, driven, assembly, iterations: 24, margin: None }
    }

    /// The most iterations in a call; 24 by default. It takes one for each 0.4 rad that any joint
    /// is from the starting pose, and up to five more. Four suffice for a chain that
    /// [follows](crate::ClosedChain::follow) its joints at 1 kHz.
    #[must_use]
    pub const fn iterations(mut self, iterations: u32) -> Self {
        self.iterations = iterations;
        self
    }

    /// How near to singular a pose may be; 0.01 by default. For a five-bar it is the sine of the
    /// angle between the two outer links.
    #[must_use]
    pub const fn singular_margin(mut self, margin: T) -> Self {
        self.margin = Some(margin);
        self
    }
}
