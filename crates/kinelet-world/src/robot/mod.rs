//! Robots in a world: each one block of velocities, with its links as bodies.
//!
//! A link's body only mirrors the robot, so that colliders, joints, springs and components need
//! not know the difference. A load on it is mapped to the robot's joints by the link's Jacobian.

mod access;
mod definition;
mod inertia;
mod kinematics;
mod stages;

use kinelet_math::{Pose, Real, Twist, Vector3, Wrench};
use kinelet_robot::{FrameId, Inertia, Model, Robot as Dynamics};
use kinelet_state::{Arena, Word};

pub use access::{RobotMut, RobotRef};
pub use definition::RobotDef;

use crate::body::{Body, zero};
use crate::pool::{NONE, Span, Stack};
use crate::step::Hook;
use crate::{BodyKind, Capacity, Motor, Pool, World};

#[derive(Clone, Copy)]
pub(crate) struct Robot<'m, T: Real> {
    /// `None` only in a slot that is not in use.
    pub(crate) model: Option<Model<'m, T>>,
    /// The model's world frame in the world, unless they are the same.
    mount: Option<Pose<T>>,
    payload: Option<(FrameId, Inertia<T>)>,
    self_collision: bool,
    /// Where its arrays are in the shared pools.
    pub(crate) positions: Span,
    pub(crate) freedoms: Span,
    /// The first of the slots of `u` that hold its velocities, six to a slot.
    slot: u32,
    /// The sum of mass times position, in the world, of all that moves.
    moment: Vector3<T>,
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
    /// The force that gravity and motion take.
    bias: T,
    /// The caller's direct input.
    pub(crate) force: T,
    pub(crate) motor: Option<Motor<T>>,
    /// The nearest freedom towards the root, within the robot.
    pub(crate) parent: u32,
    /// Its row of the robot's mass matrix: an entry for each ancestor, root first, then its own.
    pub(crate) row: Span,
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
    /// The columns of its Jacobian that are not zero.
    columns: Span,
}

impl Link {
    pub(crate) const NONE: Self =
        Self { robot: NONE, frame: FrameId::new(0), carrier: NONE, columns: Span::EMPTY };
}

/// The velocity, at its origin and in world axes, that a link gets from a unit of one freedom.
#[derive(Clone, Copy)]
struct Column<T: Real> {
    freedom: u32,
    twist: Twist<T>,
}

/// Adds a link's share to rows stored from a given part on, and to their free rates.
type StoreLinkRows<'m, T> = fn(&mut World<'m, T>, u32, &[Wrench<T>], usize, &mut [T]);

pub(crate) struct Robots<'m, T: Real> {
    pub(crate) robots: Stack<'m, Robot<'m, T>>,
    pub(crate) positions: Stack<'m, Position<T>>,
    pub(crate) freedoms: Stack<'m, Freedom<T>>,
    /// Between substeps each robot's mass matrix `M`; within one, `L` with `M + h D = Lᵀ L`.
    pub(crate) matrices: Stack<'m, T>,
    columns: Stack<'m, Column<T>>,
    /// Scratch for one robot at a time: its dynamics, which the first robot makes of `words`, with
    /// the index of the robot whose model that has; and plain arrays.
    words: &'m mut [Word],
    dynamics: Option<(Dynamics<'m, T>, usize)>,
    reals: &'m mut [T],
    /// Whether gravity or a payload has changed since the biases were found.
    pub(crate) stale: bool,
    /// The slots of `u` that the two largest robots take.
    pub(crate) widest: [usize; 2],
    /// The largest robot's bodies and its velocities, without and with mimic joints.
    peaks: [usize; 3],
    /// Set by the first robot, so that firmware without any links none of this code.
    pub(crate) hook: Option<Hook<'m, T>>,
    pub(crate) store_link_rows: Option<StoreLinkRows<'m, T>>,
}

impl<'m, T: Real> Robots<'m, T> {
    const fn scratch(capacity: &Capacity) -> (usize, usize) {
        let (bodies, size) =
            (capacity.size(Pool::RobotScratchBodies), capacity.size(Pool::RobotScratchVelocities));
        // A whole mass matrix; `q` and its remainder, at up to 7/6 of `v`; `v`; and the bias.
        let reals = size.saturating_mul(size.saturating_add(5));
        (Dynamics::<T>::words_for(bodies, capacity.size(Pool::RobotScratchMimics)), reals)
    }

    pub(crate) const fn words(capacity: &Capacity) -> usize {
        let (words, reals) = Self::scratch(capacity);
        Arena::words::<Robot<'_, T>>(capacity.size(Pool::Robots))
            .saturating_add(Arena::words::<Position<T>>(capacity.size(Pool::RobotPositions)))
            .saturating_add(Arena::words::<Freedom<T>>(capacity.size(Pool::RobotVelocities)))
            .saturating_add(Arena::words::<T>(capacity.size(Pool::RobotMatrixEntries)))
            .saturating_add(Arena::words::<Column<T>>(capacity.size(Pool::LinkColumns)))
            .saturating_add(words)
            .saturating_add(Arena::words::<T>(reals))
    }

    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let (words, reals) = Self::scratch(capacity);
        let position = Position { now: [T::ZERO; 2], next: [T::ZERO; 2], good: [T::ZERO; 2] };
        let column = Column { freedom: 0, twist: Twist::ZERO };
        Some(Self {
            robots: Stack::new(arena, capacity.size(Pool::Robots), Robot::BLANK)?,
            positions: Stack::new(arena, capacity.size(Pool::RobotPositions), position)?,
            freedoms: Stack::new(arena, capacity.size(Pool::RobotVelocities), Freedom::BLANK)?,
            matrices: Stack::new(arena, capacity.size(Pool::RobotMatrixEntries), T::ZERO)?,
            columns: Stack::new(arena, capacity.size(Pool::LinkColumns), column)?,
            words: arena.take(words, Word::UNINIT)?,
            reals: arena.take(reals, T::ZERO)?,
            dynamics: None,
            stale: false,
            widest: [0; 2],
            peaks: [0; 3],
            hook: None,
            store_link_rows: None,
        })
    }

    pub(crate) fn peaks(&self) -> [(Pool, usize); 8] {
        [
            (Pool::Robots, self.robots.len()),
            (Pool::RobotPositions, self.positions.len()),
            (Pool::RobotVelocities, self.freedoms.len()),
            (Pool::RobotMatrixEntries, self.matrices.len()),
            (Pool::LinkColumns, self.columns.len()),
            (Pool::RobotScratchBodies, self.peaks[0]),
            (Pool::RobotScratchVelocities, self.peaks[1]),
            (Pool::RobotScratchMimics, self.peaks[2]),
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
    pub(crate) fn spread(&self, link: &Link, load: &Wrench<T>, mut visit: impl FnMut(usize, T)) {
        let Some(robot) = self.robots.get(link.robot as usize) else { return };
        for column in link.columns.of(&self.columns) {
            visit((robot.freedoms.start + column.freedom) as usize, load.power(&column.twist));
        }
    }

    /// The kinetic energy of all robots, and their potential energy under `gravity`.
    pub(crate) fn energy(&self, gravity: &Vector3<T>) -> (T, T) {
        self.robots.iter().fold((T::ZERO, T::ZERO), |(kinetic, potential), robot| {
            let own = inertia::kinetic_energy(robot.freedoms.of(&self.freedoms), &self.matrices);
            (kinetic + own, potential - gravity.dot(&robot.moment))
        })
    }
}

impl<T: Real> Robot<'_, T> {
    const BLANK: Self = Self {
        model: None,
        mount: None,
        payload: None,
        self_collision: false,
        positions: Span::EMPTY,
        freedoms: Span::EMPTY,
        slot: 0,
        moment: zero(),
    };
}

impl<T: Real> Freedom<T> {
    const AT_REST: State<T> =
        State { velocity: T::ZERO, drive_forces: [T::ZERO; 4], held_at: None };
    const BLANK: Self = Self {
        now: Self::AT_REST,
        free: T::ZERO,
        next: T::ZERO,
        bias: T::ZERO,
        force: T::ZERO,
        motor: None,
        parent: NONE,
        row: Span::EMPTY,
        first_row: NONE,
        rows: [false; 4],
        good: Self::AT_REST,
    };
}
