//! Robots in a world: trees of the forest that come from a model.
//!
//! A robot's `q` and `v` mirror its nodes' coordinates. A link's body only follows a node, so that
//! colliders, joints, springs and components need not know the difference.

mod access;
mod coordinates;
mod definition;
mod jacobian;
mod stages;

use kinelet_math::{Pose, Real};
use kinelet_robot::{Coordinate, FrameId, JointFriction, Model};
use kinelet_state::Arena;

pub use access::{RobotMut, RobotRef};
pub use definition::RobotDef;

pub(crate) use coordinates::check_size;
pub(crate) use definition::{count_axes, depth};

use crate::body::Body;
use crate::drive::{DriveRows, DriveState};
use crate::mechanisms::Table;
use crate::pool::{NONE, Span, Stack};
use crate::{BodyKind, Capacity, Motor, Pool};

#[derive(Clone, Copy)]
pub(crate) struct Robot<'m, T: Real> {
    /// `None` only in a slot that is not in use.
    pub(crate) model: Option<Model<'m, T>>,
    /// The model's world frame in the world.
    mount: Pose<T>,
    /// The model's body that has a payload.
    laden: u32,
    self_collision: bool,
    /// Where its arrays are in the shared pools, and its nodes in the forest.
    pub(crate) positions: Span,
    pub(crate) freedoms: Span,
    nodes: Span,
}

/// One entry of a robot's `v`.
#[derive(Clone, Copy)]
pub(crate) struct Freedom<T> {
    pub(crate) velocity: T,
    /// The velocity at the start of the step, to which a fault returns.
    rollback: T,
    /// The caller's direct input.
    pub(crate) force: T,
    pub(crate) motor: Option<Motor<T>>,
    /// Its whole friction law, if that replaces the model's dry friction and damping.
    friction: Option<JointFriction<T>>,
    /// Its node and its axis in the forest. Mimic joints follow these.
    node: u32,
    axis: u32,
    /// Whether any of the things in [`present`](Self::present) is.
    is_driven: bool,
    pub(crate) drive_state: DriveState<T>,
    drive_rows: DriveRows<T>,
}

/// One entry of a robot's `q`, with the part too small to show in it.
#[derive(Clone, Copy)]
pub(crate) struct Position<T> {
    pub(crate) now: [T; 2],
    rollback: [T; 2],
}

/// What ties a body to a robot.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) robot: u32,
    frame: FrameId,
    /// The model's body that carries the frame; `NONE` if it is fixed to the ground.
    pub(crate) carrier: u32,
}

impl Link {
    pub(crate) const NONE: Self = Self { robot: NONE, frame: FrameId::new(0), carrier: NONE };
}

pub(crate) struct Robots<'m, T: Real> {
    pub(crate) robots: Stack<'m, Robot<'m, T>>,
    pub(crate) positions: Stack<'m, Position<T>>,
    pub(crate) freedoms: Stack<'m, Freedom<T>>,
    /// The highest robot that has been asked for a link, and its highest such frame.
    last_link: Option<(u32, usize)>,
    /// The solver's row of the first mimic joint in this substep.
    first_mimic_row: usize,
    pub(crate) table: Table<Self, T>,
}

impl<'m, T: Real> Robots<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Arena::words::<Robot<'_, T>>(capacity.size(Pool::Robots))
            .saturating_add(Arena::words::<Position<T>>(capacity.size(Pool::RobotPositions)))
            .saturating_add(Arena::words::<Freedom<T>>(capacity.size(Pool::RobotVelocities)))
    }

    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let position = Position { now: [T::ZERO; 2], rollback: [T::ZERO; 2] };
        Some(Self {
            robots: Stack::new(arena, capacity.size(Pool::Robots), Robot::BLANK)?,
            positions: Stack::new(arena, capacity.size(Pool::RobotPositions), position)?,
            freedoms: Stack::new(arena, capacity.size(Pool::RobotVelocities), Freedom::BLANK)?,
            last_link: None,
            first_mimic_row: 0,
            table: None,
        })
    }

    /// `capacity`, with room for just these robots.
    pub(crate) fn needs(&self, capacity: Capacity) -> Capacity {
        let models = self.robots.iter().filter_map(|robot| robot.model.as_ref());
        models.fold(capacity.without_robots(), Capacity::robot)
    }

    /// Whether two bodies are links of one robot that are not to touch.
    pub(crate) fn exempts(&self, a: &Body<T>, b: &Body<T>) -> bool {
        if a.kind != BodyKind::Link || b.kind != BodyKind::Link || a.link.robot != b.link.robot {
            return false;
        }
        let Some(robot) = self.robots.get(a.link.robot as usize) else { return false };
        let parent = |body: u32| {
            let parent = robot.model?.bodies().get(body as usize)?.parent();
            Some(parent.map_or(NONE, |parent| parent as u32))
        };
        let (a, b) = (a.link.carrier, b.link.carrier);
        !robot.self_collision || a == b || parent(a) == Some(b) || parent(b) == Some(a)
    }
}

impl<'m, T: Real> Robot<'m, T> {
    const BLANK: Self = Self {
        model: None,
        mount: Pose::IDENTITY,
        laden: NONE,
        self_collision: false,
        positions: Span::EMPTY,
        freedoms: Span::EMPTY,
        nodes: Span::EMPTY,
    };

    pub(crate) fn coordinates(&self) -> &'m [Coordinate<T>] {
        self.model.as_ref().map_or(&[], Model::coordinates)
    }
}

impl<T: Real> Freedom<T> {
    const BLANK: Self = Self {
        velocity: T::ZERO,
        rollback: T::ZERO,
        force: T::ZERO,
        motor: None,
        friction: None,
        node: NONE,
        axis: NONE,
        is_driven: false,
        drive_state: DriveState::IDLE,
        drive_rows: DriveRows::NONE,
    };

    /// Whether it has limits, a motor, dry friction and a spring.
    pub(crate) fn present(&self, coordinate: &Coordinate<T>) -> [bool; 4] {
        [
            coordinate.lower() > -T::INFINITY || coordinate.upper() < T::INFINITY,
            self.motor.is_some(),
            self.friction.is_some() || coordinate.friction() > T::ZERO,
            coordinate.stiffness() > T::ZERO,
        ]
        .map(|present| present && coordinate.is_scalar())
    }

    /// How much of [`Capacity::drives`] it takes.
    fn drive_count(&self, coordinate: &Coordinate<T>) -> usize {
        self.present(coordinate).into_iter().map(usize::from).sum()
    }
}
