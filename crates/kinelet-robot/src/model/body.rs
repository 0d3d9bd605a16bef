//! One moving body, in the form the algorithms want.

use core::ops::Range;

use kinelet_math::Real;

use super::NONE;
use crate::{Inertia, Placement};

/// How a body moves in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Freedom {
    /// About its own z axis.
    Hinge,
    /// Along its own z axis.
    Slider,
    /// In every way; see [`LinkJointKind::Floating`](crate::LinkJointKind::Floating).
    Floating,
    /// About its origin; see [`LinkJointKind::Ball`](crate::LinkJointKind::Ball).
    Ball,
}

impl Freedom {
    /// How many entries of `v` it takes.
    pub const fn velocities(self) -> usize {
        match self {
            Self::Hinge | Self::Slider => 1,
            Self::Ball => 3,
            Self::Floating => 6,
        }
    }

    /// How many entries of `q` it takes.
    pub const fn positions(self) -> usize {
        match self {
            Self::Hinge | Self::Slider => 1,
            Self::Ball => 4,
            Self::Floating => 7,
        }
    }
}

/// A link with all that is welded to it, and the joint that carries it.
///
/// A body's frame is not its link's: it is turned so that the joint's axis is z. Reach links through
/// their [`Frame`](crate::Frame)s. A planar joint is three bodies, the first two massless.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body<T: Real> {
    pub(crate) parent: usize,
    pub(crate) freedom: Freedom,
    pub(crate) position: usize,
    pub(crate) velocity: usize,
    pub(crate) multiplier: T,
    pub(crate) placement: Placement<T>,
    pub(crate) inertia: Inertia<T>,
}

impl<T: Real> Body<T> {
    /// From what the accessors give back; `position` and `velocity` are its first indices in `q`
    /// and `v`.
    pub const fn from_parts(
        parent: Option<usize>,
        freedom: Freedom,
        position: usize,
        velocity: usize,
        multiplier: T,
        placement: Placement<T>,
        inertia: Inertia<T>,
    ) -> Self {
        let parent = if let Some(parent) = parent { parent } else { NONE };
        Self { parent, freedom, position, velocity, multiplier, placement, inertia }
    }

    /// The index of the body that carries it; `None` for the world.
    pub const fn parent(&self) -> Option<usize> {
        if self.parent == NONE { None } else { Some(self.parent) }
    }

    /// How it moves.
    pub const fn freedom(&self) -> Freedom {
        self.freedom
    }

    /// Its first index in `q`. A mimic joint has its leader's.
    pub const fn position(&self) -> usize {
        self.position
    }

    /// Its indices in `v`. A mimic joint has its leader's.
    pub const fn velocities(&self) -> Range<usize> {
        self.velocity..self.velocity.saturating_add(self.freedom.velocities())
    }

    /// Its travel for a unit of its coordinate: 1 unless it mimics. (A mimic joint's offset is in
    /// the placement.)
    pub const fn multiplier(&self) -> T {
        self.multiplier
    }

    /// Its frame in its parent's, when its coordinate is 0.
    pub const fn placement(&self) -> &Placement<T> {
        &self.placement
    }

    /// Its inertia, in its own frame.
    pub const fn inertia(&self) -> &Inertia<T> {
        &self.inertia
    }
}
