//! What a world remembers so that the time to add a link does not grow with those it has.
//!
//! That changes no result and matters only for thousands of links, so without `std` nothing is
//! remembered, and firmware is spared the code.

use kinelet_robot::FrameId;

pub(super) const REMEMBERS: bool = cfg!(feature = "std");

#[derive(Default)]
pub(super) struct Recent {
    /// The highest robot that has been asked for a link, and its highest such frame.
    #[cfg(feature = "std")]
    link: Option<(u32, usize)>,
    /// The robot that the scratch frames were last filled for.
    #[cfg(feature = "std")]
    framed: Option<usize>,
}

#[cfg(feature = "std")]
impl Recent {
    /// Notes a request for a link. Returns whether it is known to be the first for this frame.
    pub(super) fn is_new_link(&mut self, robot: u32, frame: FrameId) -> bool {
        let (before, asked) = (self.link, Some((robot, frame.index())));
        self.link = before.max(asked);
        asked > before
    }

    /// Notes that the frames are to be this robot's. Returns whether they are known to be already.
    pub(super) fn has_frames_of(&mut self, robot: usize) -> bool {
        self.framed.replace(robot) == Some(robot)
    }
}

#[cfg(not(feature = "std"))]
impl Recent {
    pub(super) fn is_new_link(&mut self, _: u32, _: FrameId) -> bool {
        false
    }

    pub(super) fn has_frames_of(&mut self, _: usize) -> bool {
        false
    }
}
