//! Named frames fixed to bodies.

use kinelet_math::{Pose, Real};

use super::NONE;

/// A handle to one of a model's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FrameId(usize);

impl FrameId {
    /// The frame of the link that was given at this index.
    pub const fn new(index: usize) -> Self {
        Self(index)
    }

    /// Its index in [`Model::frames`](crate::Model::frames).
    pub const fn index(self) -> usize {
        self.0
    }
}

/// A link's own frame, and where it is on the body that the link became part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame<'a, T: Real> {
    name: &'a str,
    pub(crate) body: usize,
    pub(crate) pose: Pose<T>,
}

impl<'a, T: Real> Frame<'a, T> {
    /// From what the accessors give back.
    pub const fn from_parts(name: &'a str, body: Option<usize>, pose: Pose<T>) -> Self {
        Self { name, body: if let Some(body) = body { body } else { NONE }, pose }
    }

    /// The link's name.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// The index of the body it is fixed to; `None` for the world.
    pub const fn body(&self) -> Option<usize> {
        if self.body == NONE { None } else { Some(self.body) }
    }

    /// Where it is in that body's frame.
    pub const fn pose(&self) -> &Pose<T> {
        &self.pose
    }
}
