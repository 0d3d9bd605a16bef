//! The caller's own forces and constraints, lent to a step.

use core::ops::Deref;

use kinelet_math::{Real, Vector3, Wrench};
use kinelet_rigid::ImplicitLoad;
use kinelet_state::{NumericState, Time};

use crate::error::{finite, non_negative};
use crate::rows::RowBuilder;
use crate::step::Substep;
use crate::{BodyHandle, Error, Fault, JointHandle, RowDef, RowId, World};

/// A force element, a constraint, or both, that the caller keeps and lends to
/// [`World::step_with`]. Tuples, arrays, slices and options of components are components; with
/// `std`, so are `Box` and `Vec`.
///
/// In each substep the world calls [`apply_forces`](Self::apply_forces), then
/// [`add_rows`](Self::add_rows), solves, calls [`read_solution`](Self::read_solution), and last
/// advances the component's own [`NumericState`]. Without state, that impl is empty.
///
/// The first two see the poses of the [middle](Forces::middle) of the substep, and the velocities of its
/// start, so a force that depends on position is right to second order. They may be called again for a
/// substep that is [tried again](Forces::is_retry), so change state only in the last two.
///
/// What the world must refuse, such as a stale handle or a force that is not finite, makes the
/// step fail with [`Fault::Component`], so these methods have no errors to handle.
///
/// ```
/// use kinelet_state::NumericState;
/// use kinelet_world::{BodyHandle, Component, Forces};
///
/// /// Drag that grows with the square of the speed.
/// struct Drag {
///     body: BodyHandle,
///     coefficient: f32,
/// }
///
/// impl NumericState<f32> for Drag {}
///
/// impl Component<f32> for Drag {
///     fn apply_forces(&mut self, forces: &mut Forces<'_, '_, f32>) {
///         let Ok(body) = forces.body(self.body) else { return };
///         let v = body.velocity().linear;
///         forces.apply_force(self.body, v * (-self.coefficient * kinelet_math::norm(&v)));
///     }
/// }
/// ```
pub trait Component<T: Real>: NumericState<T> {
    /// Pushes on bodies and joints, for this substep.
    #[inline]
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        let _ = forces;
    }

    /// Adds constraint rows, for this substep.
    #[inline]
    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        let _ = constraints;
    }

    /// Sees the end of the substep, and the forces that its rows carried.
    #[inline]
    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        let _ = solution;
    }
}

/// Implements [`Component`] by running each method on every `$member` that `$each` visits.
macro_rules! group {
    ([$($generics:tt)*] $group:ty, |$this:ident, $method:ident, $argument:ident| $each:block) => {
        impl<T: Real, $($generics)*> Component<T> for $group {
            #[inline]
            fn apply_forces(&mut self, $argument: &mut Forces<'_, '_, T>) {
                macro_rules! $method { ($member:expr) => { $member.apply_forces($argument) }; }
                let $this = self;
                $each
            }
            #[inline]
            fn add_rows(&mut self, $argument: &mut Constraints<'_, '_, T>) {
                macro_rules! $method { ($member:expr) => { $member.add_rows($argument) }; }
                let $this = self;
                $each
            }
            #[inline]
            fn read_solution(&mut self, $argument: &Solution<'_, '_, T>) {
                macro_rules! $method { ($member:expr) => { $member.read_solution($argument) }; }
                let $this = self;
                $each
            }
        }
    };
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),+))+) => {$(
        group!([$($member: Component<T>),+] ($($member,)+), |this, call, argument| {
            $(call!(this.$index);)+
        });
    )+};
}

impl<T: Real> Component<T> for () {}
group!([C: Component<T> + ?Sized] &mut C, |this, call, argument| { call!(**this) });
group!([C: Component<T>] [C], |this, call, argument| { this.iter_mut().for_each(|c| call!(c)) });
group!([C: Component<T>, const N: usize] [C; N], |this, call, argument| {
    call!(this.as_mut_slice())
});
group!([C: Component<T>] Option<C>, |this, call, argument| { call!(this.as_mut_slice()) });
#[cfg(feature = "std")]
group!([C: Component<T> + ?Sized] std::boxed::Box<C>, |this, call, argument| { call!(**this) });
#[cfg(feature = "std")]
group!([C: Component<T>] std::vec::Vec<C>, |this, call, argument| { call!(this.as_mut_slice()) });
tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

macro_rules! context {
    ($(#[$doc:meta])* $name:ident, $world:ty) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<'w, 'm, T: Real> {
            pub(crate) world: $world,
            pub(crate) substep: &'w Substep<T>,
        }

        impl<T: Real> $name<'_, '_, T> {
            /// When the substep starts.
            pub fn start(&self) -> Time {
                self.substep.start
            }

            /// Half way through the substep.
            pub fn middle(&self) -> Time {
                self.start() + Time::from_nanos(self.end().since(self.start()).map_or(0, |it| it.as_nanos() / 2))
            }

            /// When the substep ends.
            pub fn end(&self) -> Time {
                self.substep.end
            }

            /// The length of the substep, s.
            pub fn seconds(&self) -> T {
                self.substep.h
            }
        }

        impl<'m, T: Real> Deref for $name<'_, 'm, T> {
            type Target = World<'m, T>;

            fn deref(&self) -> &Self::Target {
                self.world
            }
        }
    };
}

context! {
    /// The world in the middle of a substep, to read and to push on.
    ///
    /// A force on a fixed or kinematic body does nothing.
    Forces, &'w mut World<'m, T>
}
context! {
    /// The world in the middle of a substep, to read and to constrain.
    Constraints, &'w mut World<'m, T>
}
context! {
    /// The world at the end of a substep.
    Solution, &'w World<'m, T>
}

impl<T: Real> World<'_, T> {
    /// Keeps the first refusal of a substep as its fault.
    #[inline]
    fn accept<V>(&mut self, result: Result<V, Error>) -> Option<V> {
        // Each further refusal by the same pool is one more place that it needs.
        if let Err(Error::Full { pool, .. }) = &result
            && let Some(Fault::Component(Error::Full { pool: full, needed })) = &mut self.fault
            && full == pool
        {
            *needed += 1;
        }
        result.inspect_err(|&error| _ = self.fault.get_or_insert(Fault::Component(error))).ok()
    }

    fn load_body(&mut self, handle: BodyHandle, wrench: &Wrench<T>) -> Result<(), Error> {
        finite(&wrench.to_array(), "force")?;
        self.bodies.get_mut(handle.0).ok_or(Error::NoBody(handle))?.add_load(wrench);
        Ok(())
    }
}

impl<T: Real> Forces<'_, '_, T> {
    /// Whether a longer substep from the same start has just been tried, and taken back.
    pub fn is_retry(&self) -> bool {
        self.substep.is_retry
    }

    /// Makes the step fail with [`Fault::Component`], for an error that the component has found.
    pub fn refuse(&mut self, error: Error) {
        self.world.accept::<()>(Err(error));
    }

    /// Damps a dynamic body against the fixed world, at the velocity that ends the substep, so that any
    /// strength is stable: `linear` in N·s/m at its centre of mass, and `angular` in N·m·s/rad.
    pub fn apply_drag(&mut self, body: BodyHandle, linear: T, angular: T) {
        let result =
            non_negative(linear, "linear").and(non_negative(angular, "angular")).and_then(|()| {
                self.world
                    .bodies
                    .get_mut(body.0)
                    .ok_or(Error::NoBody(body))
                    .map(|it| it.add_drag([linear, angular]))
            });
        self.world.accept(result);
    }

    /// Adds a load about the centre of mass, in world axes.
    pub fn apply_wrench(&mut self, body: BodyHandle, wrench: Wrench<T>) {
        let result = self.world.load_body(body, &wrench);
        self.world.accept(result);
    }

    /// Adds a force (N, world axes) at the centre of mass.
    pub fn apply_force(&mut self, body: BodyHandle, force: impl Into<Vector3<T>>) {
        self.apply_wrench(body, Wrench::new(force, Vector3::zeros()));
    }

    /// Adds a force (N, world axes) at `point` (m, body frame).
    pub fn apply_force_at(
        &mut self,
        body: BodyHandle,
        force: impl Into<Vector3<T>>,
        point: impl Into<Vector3<T>>,
    ) {
        let force = force.into();
        let lever = self.body(body).map_or(Vector3::zeros(), |body| body.lever(point));
        self.apply_wrench(body, Wrench::new(force, lever.cross(&force)));
    }

    /// Adds a force (N) along a slider or a torque (N·m) about a hinge, with its reaction.
    pub fn apply_joint_force(&mut self, joint: JointHandle, force: T) {
        let result = self.world.load_joint(joint, force);
        self.world.accept(result);
    }

    /// Where to add forces on `body` that have a stiffness or damping, which the step then treats
    /// implicitly. `None` if the body is not dynamic, or was refused.
    ///
    /// Only for a force whose other end has a prescribed motion: between two dynamic bodies, use
    /// [`RowDef::spring`]. Each such body needs a place in
    /// [`Capacity::implicit_bodies`](crate::Capacity::implicit_bodies).
    #[inline]
    pub fn implicit_load(&mut self, body: BodyHandle) -> Option<&mut ImplicitLoad<T>> {
        let found = self.world.bodies.implicit_load(body).map(|load| load.is_some());
        self.world.accept(found).filter(|found| *found)?;
        self.world.bodies.implicit_load(body).ok()?
    }
}

impl<T: Real> Constraints<'_, '_, T> {
    /// Adds a row, solved together with joints and contacts. Each needs a place in
    /// [`Capacity::lent_rows`](crate::Capacity::lent_rows).
    pub fn add(&mut self, row: &RowDef<T>) -> RowId {
        let World { lent, solver, bodies, mechanisms, .. } = self.world;
        let result =
            lent.add(row, &mut RowBuilder::new(solver, bodies, &mechanisms.forest, self.substep));
        self.world.accept(result).unwrap_or_default()
    }

    /// As [`Forces::refuse`].
    pub fn refuse(&mut self, error: Error) {
        self.world.accept::<()>(Err(error));
    }
}

impl<T: Real> Solution<'_, '_, T> {
    /// The multiple of its Jacobians that a row of this substep applied: N or N·m, for a row
    /// along a unit direction.
    pub fn force(&self, row: RowId) -> T {
        self.world.lent.force(row)
    }
}
