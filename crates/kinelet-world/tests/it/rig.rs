//! A world that unwraps its errors, the mechanisms that topics share, and comparisons.

use std::ops::{Deref, DerefMut};

pub(super) use kinelet_math::{Pose, Real, Twist, UnitQuaternion, Vector3, Wrench};
pub(super) use kinelet_shape::{MassProperties, Shape};
pub(super) use kinelet_state::{Time, Word};
pub(super) use kinelet_world::*;

pub(super) type T = super::T;
pub(super) type V = Vector3<T>;
pub(super) type Rotation = UnitQuaternion<T>;

pub(super) const GROUND: BodyHandle = BodyHandle::WORLD;
pub(super) const O: V = V::new(0.0, 0.0, 0.0);
pub(super) const G: T = 9.81;
pub(super) const PI: T = <T as Real>::PI;
/// The usual step, and the same in seconds.
pub(super) const STEP: Time = Time::from_millis(1);
pub(super) const H: T = 1e-3;

pub(super) const ROOMY: Capacity =
    Capacity::new().bodies(16).joints(24).springs(4).lent_rows(4).implicit_bodies(2);

pub(super) fn v(x: T, y: T, z: T) -> V {
    V::new(x, y, z)
}

/// The tolerance for this precision.
pub(super) fn tolerance(single: T, double: T) -> T {
    if <T as Real>::BITS == 32 { single } else { double }
}

#[track_caller]
pub(super) fn assert_near(got: T, expected: T, within: T) {
    assert!((got - expected).abs() <= within, "got {got:e}, expected {expected:e} ± {within:e}");
}

#[track_caller]
pub(super) fn assert_at(got: V, expected: V, within: T) {
    let off = (got - expected).norm();
    assert!(off <= within, "got {got:?}, expected {expected:?}: off by {off:e}, over {within:e}");
}

/// The parameter that a call was refused for.
#[track_caller]
pub(super) fn refused<U: std::fmt::Debug>(result: Result<U, Error>) -> &'static str {
    match result {
        Err(Error::Invalid { parameter, .. }) => parameter,
        other => panic!("expected an invalid parameter, got {other:?}"),
    }
}

/// Ways to turn a whole experiment: not at all, upside down, and askew.
pub(super) fn frames() -> [Rotation; 3] {
    [O, v(PI, 0.0, 0.0), v(0.7, -1.1, 0.4)].map(Rotation::from_scaled_axis)
}

/// A body with three equal moments.
pub(super) fn lump(mass: T, moment: T) -> BodyDef<T> {
    BodyDef::dynamic(MassProperties::from_moments(mass, [moment; 3]).unwrap())
}

/// A box from one point to another, along its own x, a fifth as thick as it is long.
pub(super) fn rod(from: V, to: V, mass: T) -> BodyDef<T> {
    let length = (to - from).norm();
    let shape = Shape::cuboid([length, length / 5.0, length / 5.0]);
    let along = Rotation::rotation_between(&V::x(), &(to - from)).unwrap_or_default();
    let mass = MassProperties::from_mass(&shape, mass).unwrap();
    BodyDef::dynamic(mass).pose(Pose::new((from + to) / 2.0, along))
}

/// The share `θ` of a substep after which a damper acts on a mass.
pub(super) fn implicitness(damping: T, mass: T) -> T {
    (mass + H * damping) / (2.0 * mass + H * damping)
}

/// Calls a closure for the forces of each substep.
struct Hook<'a>(&'a mut dyn FnMut(&mut Forces<'_, '_, T>));

impl kinelet_state::NumericState<T> for Hook<'_> {}

impl Component<T> for Hook<'_> {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        self.0(forces);
    }
}

pub(super) struct Rig(World<'static, T>);

impl Rig {
    pub(super) fn new() -> Self {
        Self::with(ROOMY)
    }

    pub(super) fn with(capacity: Capacity) -> Self {
        let memory = vec![Word::UNINIT; capacity.words::<T>()].leak();
        Self(World::new(memory, capacity).unwrap())
    }

    pub(super) fn weightless() -> Self {
        Self::under(O)
    }

    pub(super) fn under(gravity: V) -> Self {
        let mut rig = Self::new();
        rig.set_gravity(gravity).unwrap();
        rig
    }

    #[track_caller]
    pub(super) fn add(&mut self, body: BodyDef<T>) -> BodyHandle {
        self.add_body(&body).unwrap()
    }

    #[track_caller]
    pub(super) fn join(&mut self, joint: JointDef<T>) -> JointHandle {
        self.add_joint(&joint).unwrap()
    }

    /// Rods of `mass` from each point to the next, hinged about `axis`, the first to the ground.
    pub(super) fn arm(
        &mut self,
        points: &[V],
        mass: T,
        axis: V,
    ) -> (Vec<BodyHandle>, Vec<JointHandle>) {
        let mut parent = GROUND;
        let links = points.windows(2).map(|ends| {
            let link = self.add(rod(ends[0], ends[1], mass));
            let joint = self.join(JointDef::hinge(parent, link, ends[0], axis));
            parent = link;
            (link, joint)
        });
        links.unzip()
    }

    #[track_caller]
    pub(super) fn run(&mut self, steps: usize) {
        self.run_at(STEP, steps);
    }

    #[track_caller]
    pub(super) fn run_at(&mut self, step: Time, steps: usize) {
        for _ in 0..steps {
            if let Err(fault) = self.step(step) {
                panic!("at {}: {fault}", self.time());
            }
        }
    }

    #[track_caller]
    pub(super) fn step_calling(
        &mut self,
        step: Time,
        hook: &mut dyn FnMut(&mut Forces<'_, '_, T>),
    ) {
        self.step_with(step, &mut Hook(hook)).unwrap();
    }

    #[track_caller]
    pub(super) fn set_step_tolerance(&mut self, tolerance: T) {
        self.set_settings(Settings::new().step_tolerance(tolerance)).unwrap();
    }

    #[track_caller]
    pub(super) fn b(&self, body: BodyHandle) -> BodyRef<'_, T> {
        self.body(body).unwrap()
    }

    #[track_caller]
    pub(super) fn b_mut(&mut self, body: BodyHandle) -> BodyMut<'_, T> {
        self.body_mut(body).unwrap()
    }

    #[track_caller]
    pub(super) fn j(&self, joint: JointHandle) -> JointRef<'_, 'static, T> {
        self.joint(joint).unwrap()
    }

    #[track_caller]
    pub(super) fn j_mut(&mut self, joint: JointHandle) -> JointMut<'_, 'static, T> {
        self.joint_mut(joint).unwrap()
    }

    /// The mean of `read` over the next `steps`. In `f32` a single reading of a force carries the
    /// rounding of a position, divided by the square of the step.
    pub(super) fn mean(&mut self, steps: usize, read: impl Fn(&Self) -> T) -> T {
        let readings = (0..steps).map(|_| {
            self.run(1);
            read(self)
        });
        readings.sum::<T>() / steps as T
    }

    pub(super) fn energy(&self) -> T {
        self.kinetic_energy() + self.potential_energy() + self.contact_energy()
    }

    pub(super) fn widest_gap(&self) -> T {
        self.joints().map(|(_, joint)| joint.gap()).fold(0.0, T::max)
    }
}

impl Deref for Rig {
    type Target = World<'static, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
