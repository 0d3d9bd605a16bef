//! Robots in a world: each one block of velocities, with its links as bodies.
//!
//! A link's body only mirrors the robot, so that colliders, joints, springs and components need
//! not know the difference. A load on it is passed down the robot's axes to its joints.

mod access;
mod articulated;
mod axis;
mod definition;
mod dense;
mod inertia;
mod kinematics;
mod recent;
mod stages;

use kinelet_math::{Pose, Real, Vector3, Wrench};
use kinelet_robot::{Coordinate, FrameId, Inertia, Model};
use kinelet_state::Arena;

pub use access::{RobotMut, RobotRef};
pub use definition::RobotDef;

pub(crate) use definition::count_axes;
pub(crate) use dense::triangle;

use crate::body::Body;
use crate::pool::{NONE, Span, Stack};
use crate::step::Hook;
use crate::{BodyKind, Capacity, Motor, Pool, World};
use axis::Axis;
use dense::Dense;
use kinematics::Frame;
use recent::Recent;

#[derive(Clone, Copy)]
pub(crate) struct Robot<'m, T: Real> {
    /// `None` only in a slot that is not in use.
    pub(crate) model: Option<Model<'m, T>>,
    /// The model's world frame in the world.
    mount: Pose<T>,
    /// The body that has a payload, and their inertia together.
    payload: Option<(usize, Inertia<T>)>,
    self_collision: bool,
    /// Where its arrays are in the shared pools.
    pub(crate) positions: Span,
    pub(crate) freedoms: Span,
    axes: Span,
    /// With mimic joints: its factors, and the functions for them.
    dense: Option<(Span, Dense<T>)>,
    /// The first of the slots of `u` that hold its velocities, six to a slot.
    slot: u32,
}

/// What a step changes in one entry of a robot's `v`.
#[derive(Clone, Copy)]
pub(crate) struct State<T> {
    pub(crate) velocity: T,
    /// The forces of its lower limit, upper limit, motor and dry friction.
    pub(crate) drive_forces: [T; 4],
    /// The position at which dry friction took hold, while it does.
    pub(crate) held_at: Option<T>,
}

/// One entry of a robot's `v`.
#[derive(Clone, Copy)]
pub(crate) struct Freedom<T> {
    pub(crate) now: State<T>,
    /// The velocity that the substep would give without constraints.
    free: T,
    /// The velocity that the impulses so far give.
    next: T,
    /// The caller's direct input.
    pub(crate) force: T,
    pub(crate) motor: Option<Motor<T>>,
    /// The axis that it drives, if it drives only one.
    axis: u32,
    /// The first of its rows in this substep, and which of the four there are.
    first_row: u32,
    rows: [bool; 4],
    pub(crate) good: State<T>,
}

/// One entry of a robot's `q`, with the part too small to show in it.
#[derive(Clone, Copy)]
pub(crate) struct Position<T> {
    pub(crate) now: [T; 2],
    pub(crate) next: [T; 2],
    good: [T; 2],
}

/// What ties a body to a robot.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) robot: u32,
    frame: FrameId,
    /// The model's body that carries the frame; `NONE` if it is fixed to the ground.
    pub(crate) carrier: u32,
    /// The last axis of that body.
    tip: u32,
}

impl Link {
    pub(crate) const NONE: Self =
        Self { robot: NONE, frame: FrameId::new(0), carrier: NONE, tip: NONE };
}

/// Adds a link's share to rows stored from a given part on.
type StoreLinkRows<'m, T> = fn(&mut World<'m, T>, u32, &[Wrench<T>], usize) -> Option<()>;

pub(crate) struct Robots<'m, T: Real> {
    pub(crate) robots: Stack<'m, Robot<'m, T>>,
    pub(crate) positions: Stack<'m, Position<T>>,
    pub(crate) freedoms: Stack<'m, Freedom<T>>,
    axes: Stack<'m, Axis<T>>,
    matrices: Stack<'m, T>,
    /// Scratch for one robot at a time.
    frames: &'m mut [Frame<T>],
    reals: &'m mut [T],
    recent: Recent,
    /// Whether gravity or a payload has changed since the loads were found.
    pub(crate) stale: bool,
    /// The most slots of `u` that a row reaches through one link, and through a second.
    pub(crate) widest: [usize; 2],
    /// The largest robot's bodies and its velocities.
    peaks: [usize; 2],
    /// Set by the first robot, so that firmware without any links none of this code.
    pub(crate) hook: Option<Hook<'m, T>>,
    pub(crate) store_link_rows: Option<StoreLinkRows<'m, T>>,
}

impl<'m, T: Real> Robots<'m, T> {
    /// `q` and its remainder, at up to 7/6 of `v` each, and `v`.
    const fn reals(capacity: &Capacity) -> usize {
        capacity.size(Pool::RobotScratchVelocities).saturating_mul(4)
    }

    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Arena::words::<Robot<'_, T>>(capacity.size(Pool::Robots))
            .saturating_add(Arena::words::<Position<T>>(capacity.size(Pool::RobotPositions)))
            .saturating_add(Arena::words::<Freedom<T>>(capacity.size(Pool::RobotVelocities)))
            .saturating_add(Arena::words::<Axis<T>>(capacity.size(Pool::RobotAxes)))
            .saturating_add(Arena::words::<T>(capacity.size(Pool::RobotMatrixEntries)))
            .saturating_add(Arena::words::<Frame<T>>(capacity.size(Pool::RobotScratchBodies)))
            .saturating_add(Arena::words::<T>(Self::reals(capacity)))
    }

    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let position = Position { now: [T::ZERO; 2], next: [T::ZERO; 2], good: [T::ZERO; 2] };
        Some(Self {
            robots: Stack::new(arena, capacity.size(Pool::Robots), Robot::BLANK)?,
            positions: Stack::new(arena, capacity.size(Pool::RobotPositions), position)?,
            freedoms: Stack::new(arena, capacity.size(Pool::RobotVelocities), Freedom::BLANK)?,
            axes: Stack::new(arena, capacity.size(Pool::RobotAxes), Axis::BLANK)?,
            matrices: Stack::new(arena, capacity.size(Pool::RobotMatrixEntries), T::ZERO)?,
            frames: arena.take(capacity.size(Pool::RobotScratchBodies), Frame::WORLD)?,
            reals: arena.take(Self::reals(capacity), T::ZERO)?,
            recent: Recent::default(),
            stale: false,
            widest: [0; 2],
            peaks: [0; 2],
            hook: None,
            store_link_rows: None,
        })
    }

    pub(crate) fn peaks(&self) -> [(Pool, usize); 7] {
        [
            (Pool::Robots, self.robots.len()),
            (Pool::RobotPositions, self.positions.len()),
            (Pool::RobotVelocities, self.freedoms.len()),
            (Pool::RobotMatrixEntries, self.matrices.len()),
            (Pool::RobotAxes, self.axes.len()),
            (Pool::RobotScratchBodies, self.peaks[0]),
            (Pool::RobotScratchVelocities, self.peaks[1]),
        ]
    }

    /// Whether two bodies are links of one robot that are not to touch.
    #[inline(always)]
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

    /// Calls `visit` with the index among all robots' freedoms, and the generalised force, of a
    /// load on a link.
    pub(crate) fn spread(&self, body: &Body<T>, load: &Wrench<T>, mut visit: impl FnMut(usize, T)) {
        let Some(robot) = self.robots.get(body.link.robot as usize) else { return };
        let (axes, first) = (robot.axes.of(&self.axes), robot.freedoms.start as usize);
        if let Some(tip) = axes.get(body.link.tip as usize) {
            let load = axis::about_origin(load, &(body.now.position - tip.origin));
            axis::spread(axes, body.link.tip, load, &mut |at, force| visit(first + at, force));
        }
    }

    /// Adds the mass matrix times `v` to `momentum`, both with an entry for every robot's freedoms.
    pub(crate) fn add_momentum(&self, v: &[T], momentum: &mut [T]) {
        for robot in self.robots.iter() {
            let (v, momentum) = (robot.freedoms.of(v), robot.freedoms.of_mut(momentum));
            for ((sum, &v), coordinate) in momentum.iter_mut().zip(v).zip(robot.coordinates()) {
                *sum += coordinate.rotor_inertia() * v;
            }
            let axes = robot.axes.of(&self.axes);
            let rate = |at: usize| v.get(at).copied().unwrap_or(T::ZERO);
            axis::visit_momenta(axes, &rate, &mut |tip, _, own| {
                let mut add =
                    |at: usize, x: T| momentum.get_mut(at).into_iter().for_each(|it| *it += x);
                axis::spread(axes, tip, own, &mut add);
            });
        }
    }

    /// The kinetic energy of all robots, and their potential energy under `gravity`.
    pub(crate) fn energy(&self, gravity: &Vector3<T>) -> (T, T) {
        let (mut twice, mut potential) = (T::ZERO, T::ZERO);
        for robot in self.robots.iter() {
            let (freedoms, axes) = (robot.freedoms.of(&self.freedoms), robot.axes.of(&self.axes));
            for (Freedom { now, .. }, coordinate) in freedoms.iter().zip(robot.coordinates()) {
                twice += coordinate.rotor_inertia() * now.velocity * now.velocity;
            }
            let rate = |at: usize| freedoms.get(at).map_or(T::ZERO, |it| it.now.velocity);
            axis::visit_momenta(axes, &rate, &mut |_, twist, momentum| {
                twice += momentum.power(twist)
            });
            for axis in axes {
                let (mass, moment) = axis.inertia.first_moment();
                potential -= gravity.dot(&(moment + axis.origin * mass));
            }
        }
        (twice * T::HALF, potential)
    }
}

impl<'m, T: Real> Robot<'m, T> {
    const BLANK: Self = Self {
        model: None,
        mount: Pose::IDENTITY,
        payload: None,
        self_collision: false,
        positions: Span::EMPTY,
        freedoms: Span::EMPTY,
        axes: Span::EMPTY,
        dense: None,
        slot: 0,
    };

    #[inline(always)]
    fn coordinates(&self) -> &'m [Coordinate<T>] {
        self.model.as_ref().map_or(&[], Model::coordinates)
    }
}

impl<T: Real> Freedom<T> {
    const AT_REST: State<T> =
        State { velocity: T::ZERO, drive_forces: [T::ZERO; 4], held_at: None };
    const BLANK: Self = Self {
        now: Self::AT_REST,
        free: T::ZERO,
        next: T::ZERO,
        force: T::ZERO,
        motor: None,
        axis: NONE,
        first_row: NONE,
        rows: [false; 4],
        good: Self::AT_REST,
    };
}
