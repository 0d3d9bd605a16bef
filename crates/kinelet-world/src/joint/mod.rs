//! Joints: what they hold, how they are driven, and what they report.
//!
//! A joint either *carries* a body, as an edge of the forest, or *closes a loop*, as rows.

mod access;
mod batch;
mod closure;
mod coordinate;
mod definition;
mod drive;
mod gear;
mod geometry;
mod singular;
mod stages;
mod topology;

use core::ops::{Deref, DerefMut};

use kinelet_math::{Real, Vector3, Wrench};
use kinelet_state::Arena;

pub use access::{JointMut, JointRef};
pub use batch::JointBatch;
pub use coordinate::JointCoordinate;
pub use definition::{JointDef, JointKind};
pub(crate) use drive::Drive;
pub(crate) use geometry::TreeJoint;

use crate::body::zero;
use crate::drive::{DriveRows, DriveState};
use crate::mechanisms::Table;
use crate::pool::{NONE, Slots};
use crate::{Capacity, Pool};
use closure::Closure;
use gear::Gear;

/// Every joint.
pub(crate) struct Joints<'m, T: Real> {
    slots: Slots<'m, Joint<T>>,
    /// How many close a loop while all act, and the most that ever did.
    loops: [usize; 2],
    gears: usize,
    /// The first of the joints that are [busy](Joint::is_busy) in this substep.
    first_busy: u32,
    pub(crate) table: Table<Self, T>,
}

impl<'m, T: Real> Joints<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Slots::<Joint<T>>::words(capacity.size(Pool::Joints))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let slots = Slots::new(arena, capacity.size(Pool::Joints), Joint::BLANK)?;
        Some(Self { slots, loops: [0; 2], gears: 0, first_busy: NONE, table: None })
    }

    pub(crate) fn loops(&self) -> usize {
        self.loops[0]
    }

    pub(crate) fn most_loops(&self) -> usize {
        self.loops[1]
    }

    /// Whether some of their rows may repeat what others say.
    pub(crate) fn may_be_redundant(&self) -> bool {
        self.loops() + self.gears > 0
    }
}

impl<'m, T: Real> Deref for Joints<'m, T> {
    type Target = Slots<'m, Joint<T>>;
    fn deref(&self) -> &Self::Target {
        &self.slots
    }
}

impl<T: Real> DerefMut for Joints<'_, T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.slots
    }
}

/// The physical state of a joint.
#[derive(Clone, Copy)]
pub(crate) struct State<T> {
    /// A hinge's or slider's motion since it was added; a gear's weighted sum of two such.
    pub(crate) travel: JointCoordinate<T>,
    /// The travel at which a gear meshed.
    pub(crate) meshed_at: JointCoordinate<T>,
    pub(crate) broken: bool,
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
    /// Whether its bodies touch each other.
    collides: bool,
    /// Whether it is a distance joint or has a kinematic body, and so always closes a loop.
    is_closure: bool,
    pub(crate) bodies: [u32; 2],
    /// In each body's frame.
    anchors: [Vector3<T>; 2],
    /// Of the joint's axes `u`, `v` and the main one `n`: `u` and `v` in `a`'s axes, then `u` and `n` in `b`'s.
    frames: [[Vector3<T>; 2]; 2],
    /// The length, m, that its tolerances are fractions of.
    pub(crate) size: T,
    /// The force and the torque that break it.
    strength: [T; 2],
    pub(crate) detail: Detail<T>,
    /// The next in the list of each body's joints.
    pub(crate) next_joint: [u32; 2],
    /// In a batch, the joint before it.
    earlier: u32,
    /// The node that it carries and that node's first axis; `NONE` if it carries none.
    pub(crate) node: u32,
    pub(crate) axis: u32,
    /// Whether the node that it carries is that of `a`.
    pub(crate) is_reversed: bool,
    next_busy: u32,
    pub(crate) now: State<T>,
    /// The state at the start of the step, to which a fault returns.
    rollback: State<T>,
    /// The load that held `b` in the last substep, about its anchor, without any part along a hinge's
    /// or slider's free axis. For a gear, the load along its second joint.
    pub(crate) reaction: Wrench<T>,
    pub(crate) drive_state: DriveState<T>,
    drive_rows: DriveRows<T>,
    closure: Closure<T>,
}

impl<T: Real> Joint<T> {
    const AT_REST: State<T> =
        State { travel: JointCoordinate::ZERO, meshed_at: JointCoordinate::ZERO, broken: false };

    const BLANK: Self = Self {
        kind: JointKind::Ball,
        enabled: true,
        collides: false,
        is_closure: false,
        bodies: [0; 2],
        anchors: [zero(); 2],
        frames: [[zero(); 2]; 2],
        size: T::ZERO,
        strength: [T::INFINITY; 2],
        detail: Detail::None,
        next_joint: [NONE; 2],
        earlier: NONE,
        node: NONE,
        axis: NONE,
        is_reversed: false,
        next_busy: NONE,
        now: Self::AT_REST,
        rollback: Self::AT_REST,
        reaction: Wrench::ZERO,
        drive_state: DriveState::IDLE,
        drive_rows: DriveRows::NONE,
        closure: Closure::NONE,
    };

    pub(crate) fn is_active(&self) -> bool {
        self.enabled && !self.now.broken
    }

    /// Whether it may be an edge of the forest.
    pub(crate) fn can_carry(&self) -> bool {
        self.is_active() && !self.is_closure && self.kind != JointKind::Gear
    }

    /// Whether it acts through rows of its own, between two bodies.
    fn closes_a_loop(&self) -> bool {
        self.node == NONE && self.is_active() && self.kind != JointKind::Gear
    }

    /// Whether a substep has more to do for it than the forest does.
    fn is_busy(&self) -> bool {
        self.is_active()
            && (self.node == NONE
                || self.is_breakable()
                || self.drive().is_some_and(|it| !it.is_idle()))
    }

    fn is_breakable(&self) -> bool {
        kinelet_math::min(self.strength[0], self.strength[1]) < T::INFINITY
    }

    pub(crate) fn drive(&self) -> Option<&Drive<T>> {
        match &self.detail {
            Detail::Drive(drive) => Some(drive),
            _ => None,
        }
    }

    /// How much of [`Capacity::drives`] it takes.
    fn drive_count(&self) -> usize {
        match &self.detail {
            Detail::Drive(drive) => drive.count(),
            Detail::Gear(_) => 1,
            _ => 0,
        }
    }

    /// Forgets the forces of a joint that no longer acts.
    pub(crate) fn release(&mut self) {
        (self.reaction, self.drive_state) = (Wrench::ZERO, DriveState::IDLE);
        (self.drive_rows, self.closure) = (DriveRows::NONE, Closure::NONE);
    }
}
