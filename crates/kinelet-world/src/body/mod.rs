//! The lean body that a world pools.

mod access;
mod definition;
mod motion;

use kinelet_math::{Cholesky, Matrix3, Pose, PrincipalAxes, Real, Twist, UnitQuaternion, Vector3};
use kinelet_math::{Wrench, max, min, mul, rotation, sqrt};
use kinelet_rigid::{Gyroscope, ImplicitLoad};
use kinelet_shape::MassProperties;

pub use access::{BodyMut, BodyRef};
pub use definition::{BodyDef, BodyKind};

pub(crate) use definition::checked_pose;
pub(crate) use motion::residue_squared;

use crate::pool::NONE;
use crate::robot::Link;

pub(crate) const fn zero<T: Real>() -> Vector3<T> {
    Vector3::new(T::ZERO, T::ZERO, T::ZERO)
}

pub(crate) const fn identity<T: Real>() -> Matrix3<T> {
    let (o, l) = (T::ZERO, T::ONE);
    Matrix3::new(l, o, o, o, l, o, o, o, l)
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
    const REST: Self = Self {
        position: zero(),
        remainder: zero(),
        rotation: rotation::identity(),
        velocity: Twist::ZERO,
    };

    /// `*self = *other`, in pieces that are copied inline: a call to `memcpy` takes twice as long.
    #[inline(always)]
    pub(crate) fn assign(&mut self, other: &Self) {
        (self.position, self.remainder) = (other.position, other.remainder);
        (self.rotation, self.velocity) = (other.rotation, other.velocity);
    }

    /// From this centre of mass to `other`'s, accurate however far both are from the origin.
    #[inline(always)]
    pub(crate) fn offset_to(&self, other: &Self) -> Vector3<T> {
        (other.position - self.position) + (other.remainder - self.remainder)
    }
}

/// Mass properties, and what each step needs of them.
#[derive(Clone, Copy)]
pub(crate) struct Inertia<T: Real> {
    pub(crate) given: MassProperties<T>,
    pub(crate) principal: PrincipalAxes<T>,
    /// Whether the principal axes are the body's own.
    aligned: bool,
    /// Whether the three moments are equal.
    spherical: bool,
    gyroscope: Gyroscope<T>,
    /// `1/√m`, and `1/√I` for each principal moment.
    roots: (T, Vector3<T>),
    /// The diagonal, m, of the box that has this mass and inertia.
    pub(crate) size: T,
}

impl<T: Real> Inertia<T> {
    /// For a body that no force moves, whose centre of mass is its frame's origin.
    const IMMOVABLE: Self = Self {
        given: MassProperties::UNIT,
        principal: PrincipalAxes { values: zero(), axes: identity() },
        aligned: true,
        spherical: true,
        gyroscope: Gyroscope::SPHERICAL,
        roots: (T::ZERO, zero()),
        size: T::ZERO,
    };

    fn new(given: &MassProperties<T>) -> Self {
        let mut principal = PrincipalAxes::new(&given.inertia());
        let trace = principal.values.x + principal.values.y + principal.values.z;
        // Rounding can leave the least moment of a turned needle at or below zero.
        principal.values = principal.values.map(|moment| {
            if moment > T::ZERO { moment } else { max(trace * T::EPSILON, T::MIN_POSITIVE) }
        });
        let [[a, b, c]] = principal.values.data.0;
        let spread = max(a, max(b, c)) - min(a, min(b, c));
        let spherical = spread <= trace * T::EPSILON * T::TWO;
        Self {
            given: *given,
            principal,
            aligned: principal.axes == identity(),
            spherical,
            gyroscope: Gyroscope::new(&principal.values),
            roots: (T::ONE / sqrt(given.mass()), principal.values.map(|i| T::ONE / sqrt(i))),
            size: sqrt(T::of(6.0) * trace / given.mass()),
        }
    }
}

/// [`Body::accelerate_implicitly`].
type Accelerate<T> = fn(&Body<T>, &mut Implicit<T>, &Wrench<T>, T) -> Twist<T>;

/// The 6×6 matrices of a body that has a stiffness or damping in this substep.
#[derive(Clone, Copy)]
pub(crate) struct Implicit<T: Real> {
    pub(crate) load: ImplicitLoad<T>,
    factors: Option<Cholesky<T, 6>>,
    /// Set with the load, so that firmware with no such load links none of this code.
    accelerate: Option<Accelerate<T>>,
}

impl<T: Real> Implicit<T> {
    pub(crate) const BLANK: Self =
        Self { load: ImplicitLoad::ZERO, factors: None, accelerate: None };

    /// Makes this the entry of a body with no load yet.
    #[inline(always)]
    pub(crate) fn start(&mut self) {
        self.load = ImplicitLoad::ZERO;
        self.accelerate = Some(Body::accelerate_implicitly);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Body<T: Real> {
    /// The state at the start of the substep.
    pub(crate) now: State<T>,
    /// The state predicted for its end. Equal to `now` until the solver runs.
    pub(crate) next: State<T>,
    /// `next.rotation` as a matrix.
    pub(crate) axes: Matrix3<T>,
    /// The velocity that the substep would give without constraints.
    pub(crate) free: Twist<T>,
    /// `S`, where `S Sᵀ` is the inverse mass in this substep: its linear and its angular block.
    pub(crate) root: (T, Matrix3<T>),
    /// The caller's load for the coming step, about the centre of mass.
    pub(crate) applied: Wrench<T>,
    /// The load of springs, joint inputs and components in this substep.
    pub(crate) load: Wrench<T>,
    /// A linear and an angular damping against the world, in this substep only.
    pub(crate) drag: [T; 2],
    /// False only if it has no load, damping or drag of any kind.
    pub(crate) loaded: bool,
    /// Counts the times that it has been put somewhere.
    pub(crate) placings: u32,
    /// The angular velocity, in principal axes, that the last substep would have given a jointed body
    /// with no torque on it; and whether there is one. An `Option` would take another word.
    pub(crate) coasting: Vector3<T>,
    pub(crate) coasted: bool,
    pub(crate) kind: BodyKind,
    pub(crate) feels_gravity: bool,
    /// Whether a kinematic body has been sent to `target` for the coming step.
    pub(crate) aimed: bool,
    /// Whether a kinematic body's velocity is only what took it to its last target.
    pub(crate) arrived: bool,
    pub(crate) linear_damping: T,
    pub(crate) angular_damping: T,
    /// Its place in the pool of 6×6 matrices, in this substep.
    pub(crate) implicit: u32,
    /// The number of joints on it.
    pub(crate) joints: u32,
    /// The highest joint block that acts on it.
    pub(crate) last_block: u32,
    /// The head of the list of its joints.
    pub(crate) first_joint: u32,
    /// Scratch for ordering the joints.
    pub(crate) queued: u32,
    pub(crate) inertia: Inertia<T>,
    /// The state at the start of the step, to which a fault returns.
    pub(crate) good: State<T>,
    /// Where a kinematic body is sent. A dynamic one keeps its [`mean_spin`](Self::mean_spin) here.
    pub(crate) target: Pose<T>,
    pub(crate) link: Link,
}

impl<T: Real> Body<T> {
    pub(crate) const GROUND: Self = Self {
        now: State::REST,
        next: State::REST,
        axes: identity(),
        free: Twist::ZERO,
        root: (
            T::ZERO,
            Matrix3::new(
                T::ZERO,
                T::ZERO,
                T::ZERO,
                T::ZERO,
                T::ZERO,
                T::ZERO,
                T::ZERO,
                T::ZERO,
                T::ZERO,
            ),
        ),
        applied: Wrench::ZERO,
        load: Wrench::ZERO,
        drag: [T::ZERO; 2],
        loaded: true,
        placings: 0,
        coasting: zero(),
        coasted: false,
        kind: BodyKind::Fixed,
        feels_gravity: false,
        aimed: false,
        arrived: false,
        linear_damping: T::ZERO,
        angular_damping: T::ZERO,
        implicit: NONE,
        joints: 0,
        last_block: NONE,
        first_joint: NONE,
        queued: NONE,
        inertia: Inertia::IMMOVABLE,
        good: State::REST,
        target: Pose::IDENTITY,
        link: Link::NONE,
    };

    #[inline(always)]
    pub(crate) fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Whether its rows need no 6×6 matrix, no robot and no joint.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.kind != BodyKind::Link && self.implicit & self.last_block == NONE
    }

    /// Whether it has a motion of its own to integrate.
    #[inline(always)]
    pub(crate) fn steps(&self) -> bool {
        matches!(self.kind, BodyKind::Dynamic | BodyKind::Kinematic)
    }

    /// Whether forces move it, by itself or as part of a robot.
    #[inline(always)]
    pub(crate) fn moves(&self) -> bool {
        self.is_dynamic() || self.link.carrier != NONE
    }

    /// Adds to this substep's load, if forces move the body.
    #[inline(always)]
    pub(crate) fn add_load(&mut self, wrench: &Wrench<T>) {
        if self.moves() {
            self.load += *wrench;
            self.loaded = true;
        }
    }

    /// The centre of mass in the body frame.
    #[inline(always)]
    pub(crate) fn center(&self) -> Vector3<T> {
        self.inertia.given.center_of_mass()
    }

    /// From the centre of mass to a point of the body frame, in world axes.
    #[inline(always)]
    pub(crate) fn lever(&self, point: &Vector3<T>) -> Vector3<T> {
        mul(&self.axes, &(point - self.center()))
    }

    /// The pose of the body frame.
    #[inline]
    pub(crate) fn pose(&self) -> Pose<T> {
        Pose::new(self.next.position - mul(&self.axes, &self.center()), self.next.rotation)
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
        (self.now, self.next, self.coasted) = (*state, *state, false);
        self.axes = rotation::to_matrix(&state.rotation);
        self.placings = self.placings.wrapping_add(1);
    }

    pub(crate) fn set_velocity(&mut self, velocity: &Twist<T>) {
        (self.now.velocity, self.next.velocity) = (*velocity, *velocity);
        self.coasted = false;
    }

    /// A dynamic body's recent angular velocity, while its world is strained.
    #[inline(always)]
    pub(crate) fn mean_spin(&self) -> Vector3<T> {
        self.target.position
    }

    #[inline(always)]
    pub(crate) fn set_mean_spin(&mut self, spin: Vector3<T>) {
        self.target.position = spin;
    }

    /// Forgets the inputs that last one step.
    pub(crate) fn drop_inputs(&mut self) {
        (self.applied, self.load) = (Wrench::ZERO, Wrench::ZERO);
        (self.aimed, self.implicit, self.drag, self.loaded) = (false, NONE, [T::ZERO; 2], true);
    }

    /// Forgets what lasts one substep and, after the `last`, what lasts one step.
    #[inline(always)]
    pub(crate) fn unload(&mut self, last: bool) {
        (self.implicit, self.drag) = (NONE, [T::ZERO; 2]);
        if last {
            self.applied = Wrench::ZERO;
            self.loaded = self.linear_damping + self.angular_damping > T::ZERO;
        }
    }

    /// The principal axes in world axes.
    #[inline(always)]
    pub(crate) fn principal_axes(&self) -> Matrix3<T> {
        let turned;
        let axes = if self.inertia.aligned {
            &self.axes
        } else {
            turned = self.turned_principal_axes();
            &turned
        };
        // Entry by entry, which keeps them in registers.
        let [[a, b, c], [d, e, f], [g, h, i]] = axes.data.0;
        [[a, b, c], [d, e, f], [g, h, i]].into()
    }

    #[inline(never)]
    fn turned_principal_axes(&self) -> Matrix3<T> {
        let column = |axis: [T; 3]| mul(&self.axes, &axis.into()).data.0[0];
        let [x, y, z] = self.inertia.principal.axes.data.0;
        [column(x), column(y), column(z)].into()
    }

    /// An upper bound on the speed, m/s, that a unit impulse gives a point `reach` metres from
    /// the centre of mass.
    pub(crate) fn greatest_inverse_mass(&self, reach_squared: T) -> T {
        if self.kind == BodyKind::Link {
            return T::INFINITY;
        }
        let (linear, angular) = self.inertia.roots;
        let angular = max(angular.x, max(angular.y, angular.z));
        linear * linear + angular * angular * reach_squared
    }
}
