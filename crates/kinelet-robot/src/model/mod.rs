//! The constant description of a robot.

mod body;
mod build;
mod coordinate;
mod definition;
mod frame;
mod joint;
mod outline;

pub use body::{Body, Freedom};
pub(crate) use coordinate::count_positions;
pub use coordinate::{Coordinate, CoordinateKind};
pub use definition::{DenavitHartenberg, LinkDef, LinkJointDef};
pub use frame::{Frame, FrameId};
pub use joint::{Joint, LinkJointKind};

use kinelet_math::Real;

use crate::{Inertia, ModelError, ModelProblem, RobotError};

/// The index that stands for the world, or for nothing. It is past the end of every slice, so one
/// bounds check also asks "is there a parent?".
pub(crate) const NONE: usize = usize::MAX;

/// A tree of rigid bodies: four constant slices, which may be in flash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model<'a, T: Real> {
    bodies: &'a [Body<T>],
    coordinates: &'a [Coordinate<T>],
    joints: &'a [Joint<'a, T>],
    frames: &'a [Frame<'a, T>],
    ground: &'a Inertia<T>,
    positions: usize,
    mimics: bool,
}

impl<'a, T: Real> Model<'a, T> {
    /// A model from the parts that the accessors of the same names give back. This is how generated
    /// code puts one in a `static`; by hand, use [`build`](Self::build).
    ///
    /// # Errors
    /// [`ModelProblem::Parts`] if a parent does not come before its child or an index is out of
    /// range. The numbers are taken as they are.
    pub const fn from_parts(
        bodies: &'a [Body<T>],
        coordinates: &'a [Coordinate<T>],
        joints: &'a [Joint<'a, T>],
        frames: &'a [Frame<'a, T>],
        ground: &'a Inertia<T>,
    ) -> Result<Self, ModelError<'a>> {
        let positions = count_positions(coordinates);
        let (mut fits, mut freedoms, mut i) = (true, 0, 0);
        while i < bodies.len() {
            let body = &bodies[i];
            freedoms += body.freedom.velocities();
            fits &= (body.parent == NONE || body.parent < i)
                && body.velocity.saturating_add(body.freedom.velocities()) <= coordinates.len()
                && body.position.saturating_add(body.freedom.positions()) <= positions;
            i += 1;
        }
        i = 0;
        while i < frames.len() {
            fits &= frames[i].body == NONE || frames[i].body < bodies.len();
            i += 1;
        }
        i = 0;
        while i < joints.len() {
            fits &= joints[i].velocities().end <= coordinates.len()
                && joints[i].positions().end <= positions;
            i += 1;
        }
        if !fits || freedoms < coordinates.len() {
            return Err(ModelError { name: "", problem: ModelProblem::Parts });
        }
        let mimics = freedoms > coordinates.len();
        Ok(Self { bodies, coordinates, joints, frames, ground, positions, mimics })
    }

    /// The length of `q`.
    #[doc(alias = "nq")]
    pub const fn positions(&self) -> usize {
        self.positions
    }

    /// The length of `v`, `a` and `tau`.
    #[doc(alias = "nv")]
    pub const fn velocities(&self) -> usize {
        self.coordinates.len()
    }

    /// What moves, parents first. Links on fixed or locked joints are merged into these.
    pub const fn bodies(&self) -> &'a [Body<T>] {
        self.bodies
    }

    /// The limits and losses of each entry of `v`.
    pub const fn coordinates(&self) -> &'a [Coordinate<T>] {
        self.coordinates
    }

    /// The joints that move, mimic joints included: depth first, siblings in the order given.
    pub const fn joints(&self) -> &'a [Joint<'a, T>] {
        self.joints
    }

    /// The frame of every link, merged or not, in the order the links were given.
    pub const fn frames(&self) -> &'a [Frame<'a, T>] {
        self.frames
    }

    /// The links that are welded to the world, together, in the world frame.
    pub const fn ground(&self) -> &'a Inertia<T> {
        self.ground
    }

    /// Whether any joint mimics another.
    pub const fn has_mimic_joints(&self) -> bool {
        self.mimics
    }

    /// The mass of everything that moves, kg.
    pub fn moving_mass(&self) -> T {
        self.bodies.iter().fold(T::ZERO, |sum, body| sum + body.inertia.mass)
    }

    /// The frame of the link with this name. A linear search: do it once.
    pub fn find_frame(&self, name: &str) -> Option<FrameId> {
        self.frames.iter().position(|frame| frame.name() == name).map(FrameId::new)
    }

    /// The moving joint with this name. A linear search: do it once.
    pub fn find_joint(&self, name: &str) -> Option<&'a Joint<'a, T>> {
        self.joints.iter().find(|joint| joint.name() == name)
    }

    /// The frame behind a handle.
    #[inline]
    pub fn frame(&self, frame: FrameId) -> Result<&'a Frame<'a, T>, RobotError> {
        self.frames.get(frame.index()).ok_or(RobotError::UnknownFrame)
    }

    /// Sets `q` to zero, with every floating or ball joint at its origin.
    pub fn neutral(&self, q: &mut [T]) -> Result<(), RobotError> {
        crate::configuration::neutral(self.coordinates, self.positions, q)
    }

    /// Moves `q` along the constant velocity `v` for `seconds`. A floating joint follows the exact
    /// screw.
    pub fn integrate(&self, q: &mut [T], v: &[T], seconds: T) -> Result<(), RobotError> {
        crate::configuration::integrate(self.coordinates, self.positions, q, &mut [], v, seconds)
    }

    /// As [`integrate`](Self::integrate), keeping in `remainder` (as long as `q`, at first zero)
    /// what is too small to show in `q`, so that slow motion is not lost in `f32`.
    pub fn integrate_compensated(
        &self,
        q: &mut [T],
        remainder: &mut [T],
        v: &[T],
        seconds: T,
    ) -> Result<(), RobotError> {
        RobotError::check_length("remainder", remainder, self.positions)?;
        crate::configuration::integrate(self.coordinates, self.positions, q, remainder, v, seconds)
    }

    /// The velocity that [`integrate`](Self::integrate) takes `from` to `to` with in one second.
    pub fn difference(&self, from: &[T], to: &[T], v: &mut [T]) -> Result<(), RobotError> {
        crate::configuration::difference(self.coordinates, self.positions, from, to, v)
    }
}
