//! The bodies of a world.
//!
//! A dynamic body with no joint or spring is a tree of its own, and takes the short way through a
//! substep in [`motion`]. Any other body that forces move follows a node of the forest.

mod access;
mod definition;
mod inertia;
mod motion;
mod stages;

use core::ops::{Deref, DerefMut};

use kinelet_math::{Matrix3, Pose, Real, Twist, UnitQuaternion, Vector3, Wrench, mul, rotation};
use kinelet_rigid::ImplicitLoad;
use kinelet_state::Arena;

pub use access::{BodyMut, BodyRef};
pub use definition::{BodyDef, BodyKind};

pub(crate) use definition::checked_pose;
pub(crate) use motion::{Implicit, turned};

use crate::pool::{NONE, Slots, Stack};
use crate::robot::Link;
use crate::{BodyHandle, Capacity, Error, Pool};
use inertia::Inertia;

pub(crate) const fn zero<T: Real>() -> Vector3<T> {
    Vector3::new(T::ZERO, T::ZERO, T::ZERO)
}

pub(crate) const fn identity<T: Real>() -> Matrix3<T> {
    let (o, l) = (T::ZERO, T::ONE);
    Matrix3::new(l, o, o, o, l, o, o, o, l)
}

/// Every body, the fixed world first.
pub(crate) struct Bodies<'m, T: Real> {
    slots: Slots<'m, Body<T>>,
    implicit: Stack<'m, Implicit<T>>,
    /// How many are robots' links, and the most others that there have ever been.
    pub(crate) links: usize,
    pub(crate) most_others: usize,
    /// Whether any body has ever been kinematic.
    has_kinematic: bool,
    /// Whether, in this substep, any is lone or kinematic, has a load, and is lone and has rows. Stages
    /// that concern only those skip the rest.
    any_moves_itself: bool,
    any_is_loaded: bool,
    any_has_rows: bool,
}

impl<'m, T: Real> Bodies<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Slots::<Body<T>>::words(capacity.size(Pool::Bodies) + 1).saturating_add(Arena::words::<
            Implicit<T>,
        >(
            capacity.size(Pool::ImplicitBodies),
        ))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let mut slots = Slots::new(arena, capacity.size(Pool::Bodies) + 1, Body::GROUND)?;
        slots.insert(&Body::GROUND)?;
        let implicit = Stack::new(arena, capacity.size(Pool::ImplicitBodies), Implicit::BLANK)?;
        Some(Self {
            slots,
            implicit,
            links: 0,
            most_others: 0,
            has_kinematic: false,
            any_moves_itself: false,
            any_is_loaded: false,
            any_has_rows: false,
        })
    }

    pub(crate) fn handle(&self, index: u32) -> BodyHandle {
        self.slots.key(index).map_or(BodyHandle::WORLD, BodyHandle)
    }

    /// Where this substep's stiff forces on a body are gathered; `None` if it is not dynamic.
    #[inline]
    pub(crate) fn implicit_load(
        &mut self,
        handle: BodyHandle,
    ) -> Result<Option<&mut ImplicitLoad<T>>, Error> {
        let body = self.slots.get_mut(handle.0).ok_or(Error::NoBody(handle))?;
        if body.is_dynamic() && body.implicit == NONE {
            let full = Error::Full { pool: Pool::ImplicitBodies, needed: self.implicit.len() + 1 };
            self.implicit.grow().ok_or(full)?.start();
            (body.implicit, body.loaded) = (self.implicit.len() as u32 - 1, true);
        }
        Ok(self.implicit.get_mut(body.implicit as usize).map(|it| &mut it.load))
    }
}

impl<'m, T: Real> Deref for Bodies<'m, T> {
    type Target = Slots<'m, Body<T>>;
    fn deref(&self) -> &Self::Target {
        &self.slots
    }
}

impl<T: Real> DerefMut for Bodies<'_, T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.slots
    }
}

/// The physical state of a body, at its centre of mass and in world axes.
#[derive(Clone, Copy)]
pub(crate) struct State<T: Real> {
    pub(crate) position: Vector3<T>,
    /// The part of the position that is too small to show in `position`.
    pub(crate) remainder: Vector3<T>,
    pub(crate) rotation: UnitQuaternion<T>,
    pub(crate) velocity: Twist<T>,
}

impl<T: Real> State<T> {
    pub(crate) const REST: Self = Self {
        position: zero(),
        remainder: zero(),
        rotation: rotation::identity(),
        velocity: Twist::ZERO,
    };

    /// `*self = *other`, in pieces that are copied inline: a call to `memcpy` takes twice as long.
    pub(crate) fn assign(&mut self, other: &Self) {
        (self.position, self.remainder) = (other.position, other.remainder);
        (self.rotation, self.velocity) = (other.rotation, other.velocity);
    }

    /// From this point to `other`'s, accurate however far both are from the origin.
    pub(crate) fn offset_to(&self, other: &Self) -> Vector3<T> {
        (other.position - self.position) + (other.remainder - self.remainder)
    }

    /// Puts this point at `offset` from `from`'s, and keeps what rounding loses (Knuth's two-sum).
    #[inline(always)]
    pub(crate) fn place_beside(&mut self, from: &Self, offset: &Vector3<T>) {
        let sum = from.position + offset;
        let taken = sum - from.position;
        let lost = (from.position - (sum - taken)) + (offset - taken);
        (self.position, self.remainder) = (sum, from.remainder + lost);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Body<T: Real> {
    /// Within a substep, its pose in the middle and its velocity at the start.
    pub(crate) now: State<T>,
    /// `now.rotation` as a matrix.
    pub(crate) axes: Matrix3<T>,
    pub(crate) kind: BodyKind,
    pub(crate) feels_gravity: bool,
    /// False only if it has no load, damping or drag of any kind.
    pub(crate) loaded: bool,
    /// Whether its velocity has been set since the last substep.
    pub(crate) jumped: bool,
    /// Whether a kinematic body has been sent to `target` for the coming step.
    pub(crate) has_target: bool,
    /// Whether a kinematic body's velocity is only what took it to its last target.
    pub(crate) arrived: bool,
    /// The node of the forest that it follows, and its centre of mass and its axes in that node.
    pub(crate) node: u32,
    pub(crate) mount: Pose<T>,
    /// For a lone body that rows act on, the solver's index of the first of its six velocities.
    pub(crate) first_velocity: u32,
    /// For a lone body, the change in its velocity over this substep.
    change: Twist<T>,
    /// For a lone body that rows act on, the sum of the normal impulses of the contacts that lock it in this
    /// substep, N·s.
    pub(crate) pressing: T,
    /// For a lone body, `S`, where `S Sᵀ` is its inverse mass: the linear and the angular block.
    inverse_root: (T, Matrix3<T>),
    /// The load of components in this substep; once it is factored, every load but gravity.
    pub(crate) load: Wrench<T>,
    /// A linear and an angular damping at the end of this substep, in this substep only.
    drag: [T; 2],
    /// Counts the times that it has been put somewhere.
    pub(crate) placings: u32,
    pub(crate) linear_damping: T,
    pub(crate) angular_damping: T,
    /// Its place in the pool of 6×6 matrices, in this substep.
    implicit: u32,
    /// How many joints and how many springs are on it.
    pub(crate) joints: u32,
    pub(crate) springs: u32,
    /// The head of the list of its joints.
    pub(crate) first_joint: u32,
    /// A body nearer to the leader of those that joints connect it with, for counting loops.
    pub(crate) group: u32,
    pub(crate) inertia: Inertia<T>,
    /// The state at the start of the substep, of a body that follows no node.
    start: State<T>,
    /// The state at the start of the step, to which a fault returns.
    rollback: State<T>,
    /// The caller's load for the coming step, about the centre of mass.
    pub(crate) applied: Wrench<T>,
    /// Where a kinematic body is sent.
    pub(crate) target: Pose<T>,
    pub(crate) link: Link,
}

impl<T: Real> Body<T> {
    pub(crate) const GROUND: Self = Self {
        now: State::REST,
        axes: identity(),
        kind: BodyKind::Fixed,
        feels_gravity: false,
        loaded: true,
        jumped: false,
        has_target: false,
        arrived: false,
        node: NONE,
        mount: Pose::IDENTITY,
        first_velocity: NONE,
        change: Twist::ZERO,
        pressing: T::ZERO,
        inverse_root: (T::ZERO, identity()),
        applied: Wrench::ZERO,
        load: Wrench::ZERO,
        drag: [T::ZERO; 2],
        placings: 0,
        linear_damping: T::ZERO,
        angular_damping: T::ZERO,
        implicit: NONE,
        joints: 0,
        springs: 0,
        first_joint: NONE,
        group: NONE,
        inertia: Inertia::IMMOVABLE,
        start: State::REST,
        rollback: State::REST,
        target: Pose::IDENTITY,
        link: Link::NONE,
    };

    pub(crate) fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Whether it is dynamic, and a tree of its own.
    pub(crate) fn is_lone(&self) -> bool {
        self.is_dynamic() && self.node == NONE
    }

    /// Whether it is lone or kinematic, and so moves by itself.
    fn moves_itself(&self) -> bool {
        self.is_lone() || self.kind == BodyKind::Kinematic
    }

    /// Whether forces move it, by itself or as part of a robot.
    pub(crate) fn moves(&self) -> bool {
        self.is_dynamic() || self.link.carrier != NONE
    }

    /// Whether it is at rest, and was at the end of the last substep.
    pub(crate) fn is_still(&self) -> bool {
        !self.jumped && (self.kind == BodyKind::Fixed || self.now.velocity == Twist::ZERO)
    }

    /// Whether it has a joint or a spring, so that the forest depends on its state.
    pub(crate) fn is_attached(&self) -> bool {
        self.joints > 0 || self.springs > 0
    }

    /// Adds to this substep's load, if forces move the body.
    #[inline(always)]
    pub(crate) fn add_load(&mut self, wrench: &Wrench<T>) {
        if self.moves() {
            self.load += *wrench;
            self.loaded = true;
        }
    }

    /// Adds to this substep's linear and angular damping, if the body is dynamic.
    pub(crate) fn add_drag(&mut self, [linear, angular]: [T; 2]) {
        if self.is_dynamic() {
            (self.drag, self.loaded) = ([self.drag[0] + linear, self.drag[1] + angular], true);
        }
    }

    /// The centre of mass in the body frame.
    pub(crate) fn center(&self) -> Vector3<T> {
        self.inertia.given.center_of_mass()
    }

    /// From the centre of mass to a point of the body frame, in world axes.
    pub(crate) fn lever(&self, point: &Vector3<T>) -> Vector3<T> {
        mul(&self.axes, &(point - self.center()))
    }

    /// The pose of the body frame.
    #[inline]
    pub(crate) fn pose(&self) -> Pose<T> {
        Pose::new(self.now.position - mul(&self.axes, &self.center()), self.now.rotation)
    }

    /// Puts the body frame at `pose`, keeping the velocity.
    #[inline(never)]
    pub(crate) fn place(&mut self, pose: &Pose<T>) {
        let center = mul(&rotation::to_matrix(&pose.rotation), &self.center());
        let (position, rotation) = (pose.position + center, pose.rotation);
        self.set_state(&State { position, remainder: zero(), rotation, ..self.now });
    }

    #[inline(never)]
    pub(crate) fn set_state(&mut self, state: &State<T>) {
        (self.now, self.jumped) = (*state, true);
        self.axes = rotation::to_matrix(&state.rotation);
        self.placings = self.placings.wrapping_add(1);
    }

    pub(crate) fn set_velocity(&mut self, velocity: &Twist<T>) {
        self.jumped |= *velocity != self.now.velocity;
        self.now.velocity = *velocity;
    }

    /// Forgets the inputs that last one step.
    pub(crate) fn drop_inputs(&mut self) {
        (self.applied, self.has_target, self.loaded) = (Wrench::ZERO, false, true);
    }

    /// The principal axes in world axes.
    pub(crate) fn principal_axes(&self) -> Matrix3<T> {
        self.inertia.principal_axes(&self.axes)
    }
}
