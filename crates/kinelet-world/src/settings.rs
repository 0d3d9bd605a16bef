//! The trade between time and accuracy.

use kinelet_math::Real;
use kinelet_solver::proximal::Effort;

use crate::Error;
use crate::error::{non_negative, positive, require};

/// How a world solves each step. The counts bound its cost; the tolerances let it stop early. The
/// defaults are meant to be right for any machine.
///
/// A joint's *size* is the larger, over its bodies that can move, of the body's diagonal (that of
/// the box with its inertia) plus the distance from its centre of mass to the joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings<T> {
    pub(crate) substeps: u32,
    pub(crate) max_substeps: u32,
    pub(crate) iterations: u32,
    pub(crate) step_tolerance: T,
    pub(crate) solver_tolerance: T,
    pub(crate) gap_tolerance: T,
    pub(crate) gap_limit: T,
    pub(crate) push_out_speed: T,
}

/// Defines each setter, and its getter.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident $getter:ident $argument:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub const fn $name(mut self, $argument: $type) -> Self {
            self.$name = $argument;
            self
        }

        #[doc = concat!("The value of [`", stringify!($name), "`](Self::", stringify!($name), ").")]
        pub const fn $getter(&self) -> $type {
            self.$name
        }
    )*};
}

impl<T: Real> Settings<T> {
    /// The defaults, which each setter gives.
    pub fn new() -> Self {
        let effort = Effort::new();
        Self {
            substeps: 1,
            max_substeps: 32_768,
            iterations: effort.iterations,
            step_tolerance: T::of(1e-3),
            solver_tolerance: effort.tolerance,
            gap_tolerance: T::of(if T::BITS == 32 { 1e-6 } else { 1e-7 }),
            gap_limit: T::of(0.02),
            push_out_speed: T::of(0.1),
        }
    }

    settings! {
        /// The fewest equal parts into which each step is cut, 1 to 10,000. Default 1. The step halves
        /// them by itself wherever the motion needs it.
        substeps get_substeps count: u32;
        /// The most parts to which halving may lead, 1 to 32,768, which is the default. A motion that needs more
        /// is a [fault](crate::Fault::TooFast), so lower it to what your deadline allows.
        max_substeps get_max_substeps count: u32;
        /// The most Newton iterations in one solve of contacts, loops, limits and motors, 1 to 10,000.
        /// Default 200.
        iterations get_iterations count: u32;
        /// The most that the square of a substep times the change in a joint's acceleration may be: in
        /// radians, or as a fraction of the joint's size. A substep's own error is about a twelfth of
        /// this. Default 1e-3.
        step_tolerance get_step_tolerance fraction: T;
        /// The error in a constraint's velocity, as a fraction of what it has to stop, that needs no
        /// further iteration. Default 3e-5, and 1e-7 in `f64`.
        solver_tolerance get_solver_tolerance fraction: T;
        /// The gap in a joint that closes a loop, as a fraction of its size, that needs no correction.
        /// Default 1e-6, and 1e-7 in `f64`.
        gap_tolerance get_gap_tolerance fraction: T;
        /// The gap, as a fraction of a joint's size, past which the step faults. Default 0.02;
        /// infinity allows any.
        gap_limit get_gap_limit fraction: T;
        /// The most speed, m/s, at which an overlap or a passed limit is undone. It moves the bodies
        /// and leaves them no velocity. Default 0.1.
        push_out_speed get_push_out_speed speed: T;
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let count =
            |count: u32, name| require((1..=10_000).contains(&count), name, "be from 1 to 10000");
        count(self.substeps, "substeps")?;
        require((1..=32_768).contains(&self.max_substeps), "max_substeps", "be from 1 to 32768")?;
        count(self.iterations, "iterations")?;
        positive(self.step_tolerance, "step_tolerance")?;
        non_negative(self.solver_tolerance, "solver_tolerance")?;
        non_negative(self.gap_tolerance, "gap_tolerance")?;
        positive(self.gap_limit, "gap_limit")?;
        non_negative(self.push_out_speed, "push_out_speed")
    }

    pub(crate) fn effort(&self) -> Effort<T> {
        let mut effort = Effort::new();
        (effort.iterations, effort.tolerance) = (self.iterations, self.solver_tolerance);
        effort
    }
}

impl<T: Real> Default for Settings<T> {
    fn default() -> Self {
        Self::new()
    }
}
