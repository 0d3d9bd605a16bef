//! The caller's own forces and constraints, lent to a step.

use core::ops::Deref;

use kinelet_math::{Real, Vector3, Wrench};
use kinelet_rigid::ImplicitLoad;
use kinelet_state::{NumericState, Time};

use crate::error::finite;
use crate::pool::NONE;
use crate::{BodyHandle, Error, Fault, JointHandle, Pool, RowDef, RowId, World};

/// A force element, a constraint, or both, that the caller keeps and lends to
/// [`World::step_with`]. Tuples, arrays, slices and options of components are components; with
/// `std`, so are `Box` and `Vec`.
///
/// In each substep the world calls [`apply_forces`](Self::apply_forces), then
/// [`add_rows`](Self::add_rows), solves, calls [`read_solution`](Self::read_solution), and last
/// advances the component's own [`NumericState`]. Without state, that impl is empty.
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

/// The times of one substep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Substep<T> {
    pub(crate) start: Time,
    pub(crate) end: Time,
    /// The length, s.
    pub(crate) h: T,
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
    /// The world at the start of a substep, to read and to push on.
    ///
    /// A force on a fixed or kinematic body does nothing.
    Forces, &'w mut World<'m, T>
}
context! {
    /// The world at the start of a substep, to read and to constrain.
    Constraints, &'w mut World<'m, T>
}
context! {
    /// The world at the end of a substep.
    Solution, &'w World<'m, T>
}

impl<T: Real> World<'_, T> {
    /// Keeps the first refusal of a substep as its fault.
    #[inline]
    pub(crate) fn accept<V>(&mut self, result: Result<V, Error>) -> Option<V> {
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

    /// The body's place in the pool of 6×6 matrices; `NONE` if it is not dynamic.
    fn implicit_slot(&mut self, handle: BodyHandle) -> Result<u32, Error> {
        let body = self.bodies.get_mut(handle.0).ok_or(Error::NoBody(handle))?;
        if body.is_dynamic() && body.implicit == NONE {
            let full = Error::Full { pool: Pool::ImplicitBodies, needed: self.implicit.len() + 1 };
            self.implicit.grow().ok_or(full)?.start();
            (body.implicit, body.loaded) = (self.implicit.len() as u32 - 1, true);
            self.contacts.store_rows = Some(Self::store_rows);
        }
        Ok(body.implicit)
    }
}

impl<T: Real> Forces<'_, '_, T> {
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
        let slot = self.world.implicit_slot(body);
        let slot = self.world.accept(slot)?;
        Some(&mut self.world.implicit.get_mut(slot as usize)?.load)
    }
}

impl<T: Real> Constraints<'_, '_, T> {
    /// Adds a row, solved together with joints and contacts. Each needs a place in
    /// [`Capacity::lent_rows`](crate::Capacity::lent_rows).
    pub fn add(&mut self, row: &RowDef<T>) -> RowId {
        let result = self.world.add_lent_row(row, self.substep.h);
        self.world.accept(result).unwrap_or_default()
    }
}

impl<T: Real> Solution<'_, '_, T> {
    /// The multiple of its Jacobians that a row of this substep applied: N or N·m, for a row
    /// along a unit direction.
    pub fn force(&self, row: RowId) -> T {
        self.world.rows.impulse(row.0) / self.substep.h
    }
}
