//! Joints: what they hold, how they are driven, and what they report.

mod access;
mod batch;
mod coordinate;
mod definition;
mod drive;
mod gear;
mod geometry;
mod linked;
mod stages;
mod strain;
mod topology;

use kinelet_math::{Real, Vector3};

pub use access::{JointMut, JointRef};
pub use batch::JointBatch;
pub use coordinate::JointCoordinate;
pub use definition::{JointDef, JointKind};
pub(crate) use drive::Drive;
pub use drive::Motor;
pub(crate) use geometry::Directions;
pub(crate) use strain::Strain;
pub(crate) use topology::exempts;

use crate::body::zero;
use crate::pool::NONE;
use crate::solve::Demand;

use gear::Gear;

/// What a step changes in a joint.
#[derive(Clone, Copy)]
pub(crate) struct State<T> {
    /// A hinge's or slider's motion since it was added; a gear's weighted sum of two such.
    pub(crate) travel: JointCoordinate<T>,
    /// The travel at which dry friction took hold, or at which a gear meshed.
    pub(crate) held_at: JointCoordinate<T>,
    /// The forces of its three linear rows and the torques of its three angular ones.
    pub(crate) forces: [[T; 3]; 2],
    /// The forces of its lower limit, upper limit, motor and dry friction. The motor's is its mean over
    /// the step so far, since its target jumps as a step begins.
    pub(crate) drive_forces: [T; 4],
    pub(crate) stuck: bool,
    pub(crate) broken: bool,
}

/// The part of that to which a fault returns. The forces are only a first guess, and start afresh.
#[derive(Clone, Copy)]
struct Good<T> {
    travel: JointCoordinate<T>,
    held_at: JointCoordinate<T>,
    stuck: bool,
    broken: bool,
}

/// The parameters that only some kinds have.
#[derive(Clone, Copy)]
pub(crate) enum Detail<T> {
    None,
    Drive(Drive<T>),
    Length(T),
    Gear(Gear<T>),
}

#[derive(Clone, Copy)]
pub(crate) struct Joint<T: Real> {
    pub(crate) kind: JointKind,
    pub(crate) enabled: bool,
    /// Whether one of its bodies is a robot's link.
    linked: bool,
    /// Whether its bodies touch each other.
    collides: bool,
    pub(crate) bodies: [u32; 2],
    /// The lowest of its blocks in the direct solver.
    pub(crate) first_block: u32,
    /// The first of its own rows in this substep. In a batch, the joint before it.
    first_row: u32,
    /// In each body's frame.
    anchors: [Vector3<T>; 2],
    /// Of the joint's axes `u`, `v` and the main one `n`: `u` and `v` in `a`'s axes, then `u` and `n` in `b`'s.
    frames: [[Vector3<T>; 2]; 2],
    /// The length, m, that its tolerances are fractions of.
    pub(crate) size: T,
    /// The square of its latest error: its gap as a share of `size`, and its misalignment.
    error_squared: T,
    /// The cosine and sine of a hinge's angle, at the poses that its error is for.
    heading: [T; 2],
    /// The force and the torque that break it.
    strength: [T; 2],
    pub(crate) now: State<T>,
    pub(crate) detail: Detail<T>,
    /// The next in the list of each body's joints.
    pub(crate) next_joint: [u32; 2],
    /// Scratch: its first block in another ordering.
    pub(crate) other_block: u32,
    /// The state at the start of the step.
    good: Good<T>,
}

impl<T: Real> Joint<T> {
    const AT_REST: State<T> = State {
        travel: JointCoordinate::ZERO,
        held_at: JointCoordinate::ZERO,
        forces: [[T::ZERO; 3]; 2],
        drive_forces: [T::ZERO; 4],
        stuck: false,
        broken: false,
    };

    pub(crate) const BLANK: Self = Self {
        kind: JointKind::Ball,
        enabled: true,
        linked: false,
        collides: false,
        bodies: [0; 2],
        first_block: NONE,
        first_row: NONE,
        anchors: [zero(); 2],
        frames: [[zero(); 2]; 2],
        size: T::ZERO,
        error_squared: T::ZERO,
        heading: [T::ONE, T::ZERO],
        strength: [T::INFINITY; 2],
        now: Self::AT_REST,
        detail: Detail::None,
        next_joint: [NONE; 2],
        other_block: NONE,
        good: Good {
            travel: JointCoordinate::ZERO,
            held_at: JointCoordinate::ZERO,
            stuck: false,
            broken: false,
        },
    };

    #[inline(always)]
    pub(crate) fn is_active(&self) -> bool {
        self.enabled && !self.now.broken
    }

    /// Its blocks in the direct solver: one of linear rows, then one of angular rows.
    #[inline(always)]
    pub(crate) fn block_count(&self) -> u32 {
        let direct = !self.linked && self.kind != JointKind::Gear;
        if direct { 1 + u32::from(self.has_angular_rows()) } else { 0 }
    }

    #[inline(always)]
    fn has_angular_rows(&self) -> bool {
        !matches!(self.kind, JointKind::Ball | JointKind::Distance)
    }

    #[inline(always)]
    fn keep(&mut self) {
        let (now, good) = (&self.now, &mut self.good);
        good.travel = now.travel;
        good.held_at = now.held_at;
        (good.stuck, good.broken) = (now.stuck, now.broken);
    }

    fn undo(&mut self) {
        let Good { travel, held_at, stuck, broken } = self.good;
        self.now = State { travel, held_at, stuck, broken, ..Self::AT_REST };
    }

    #[inline(always)]
    pub(crate) fn drive(&self) -> Option<&Drive<T>> {
        match &self.detail {
            Detail::Drive(drive) => Some(drive),
            _ => None,
        }
    }

    #[inline(always)]
    fn damping(&self) -> T {
        self.drive().map_or(T::ZERO, |drive| drive.damping)
    }

    fn demand(&self) -> Demand {
        let own = if self.linked { Demand::new(6, 6) } else { Demand::NONE };
        match &self.detail {
            Detail::Drive(drive) => own + drive.demand(),
            Detail::Gear(_) => Demand::new(1, 2),
            _ => own,
        }
    }

    /// Forgets the forces of a joint that no longer acts.
    pub(crate) fn release(&mut self) {
        self.now.forces = [[T::ZERO; 3]; 2];
        self.now.drive_forces = [T::ZERO; 4];
        self.now.stuck = false;
    }
}
