//! The trade between time and accuracy.

use kinelet_math::Real;

use crate::Error;
use crate::error::{non_negative, positive, require};

/// How a world solves each step. The counts bound its cost; the tolerances let it stop early.
///
/// A joint's *size* is the larger, over its bodies that can move, of the body's diagonal (that of
/// the box with its inertia) plus the distance from its centre of mass to the joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings<T> {
    pub(crate) substeps: u32,
    pub(crate) corrections: u32,
    pub(crate) sweeps: u32,
    pub(crate) gap_tolerance: T,
    pub(crate) gap_limit: T,
    pub(crate) loop_softness: T,
    pub(crate) sweep_tolerance: T,
    pub(crate) push_out_speed: T,
}

impl<T: Real> Settings<T> {
    /// The defaults, which each setter gives.
    pub fn new() -> Self {
        Self {
            substeps: 1,
            corrections: 4,
            sweeps: 12,
            gap_tolerance: T::of(1e-6),
            gap_limit: T::of(0.02),
            loop_softness: T::of(if T::BITS == 32 { 1e-6 } else { 1e-8 }),
            sweep_tolerance: T::of(1e-3),
            push_out_speed: T::of(0.1),
        }
    }

    /// The equal parts into which each step is cut, 1 to 10,000. Default 1.
    ///
    /// Raise it for light links under heavy loads, and for fast spins.
    pub const fn substeps(mut self, count: u32) -> Self {
        self.substeps = count;
        self
    }

    /// The most times the joints are solved in a substep, 1 to 100. Default 4.
    pub const fn corrections(mut self, count: u32) -> Self {
        self.corrections = count;
        self
    }

    /// The most sweeps over contacts, limits, motors and friction in each solve, 1 to 10,000.
    /// Default 12. Undoing an overlap takes up to a third as many again.
    pub const fn sweeps(mut self, count: u32) -> Self {
        self.sweeps = count;
        self
    }

    /// The gap, as a fraction of a joint's size, that needs no further correction. Default 1e-6.
    pub const fn gap_tolerance(mut self, fraction: T) -> Self {
        self.gap_tolerance = fraction;
        self
    }

    /// The gap, as a fraction of a joint's size, past which the step faults. Default 0.02;
    /// infinity allows any.
    pub const fn gap_limit(mut self, fraction: T) -> Self {
        self.gap_limit = fraction;
        self
    }

    /// How much the rows of closed loops give in each correction, as a fraction of their inverse
    /// mass, up to 0.1. Default 1e-6, and 1e-8 in `f64`.
    ///
    /// Use 1e-3 for a loop that passes through a pose where it could branch, such as a parallelogram
    /// lying flat. Gaps then close slowly between masses whose ratio is near the inverse of this.
    pub const fn loop_softness(mut self, fraction: T) -> Self {
        self.loop_softness = fraction;
        self
    }

    /// The change in a contact's impulses, as a fraction of its normal impulse, that needs no
    /// further sweep. Default 1e-3.
    pub const fn sweep_tolerance(mut self, fraction: T) -> Self {
        self.sweep_tolerance = fraction;
        self
    }

    /// The most speed, m/s, at which an overlap or a passed limit is undone. It moves the bodies
    /// and leaves them no velocity. Default 0.1.
    pub const fn push_out_speed(mut self, speed: T) -> Self {
        self.push_out_speed = speed;
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require((1..=10_000).contains(&self.substeps), "substeps", "be from 1 to 10000")?;
        require((1..=100).contains(&self.corrections), "corrections", "be from 1 to 100")?;
        require((1..=10_000).contains(&self.sweeps), "sweeps", "be from 1 to 10000")?;
        non_negative(self.gap_tolerance, "gap_tolerance")?;
        positive(self.gap_limit, "gap_limit")?;
        let soft = self.loop_softness >= T::ZERO && self.loop_softness <= T::of(0.1);
        require(soft, "loop_softness", "be from 0 to 0.1")?;
        non_negative(self.sweep_tolerance, "sweep_tolerance")?;
        non_negative(self.push_out_speed, "push_out_speed")
    }
}

impl<T: Real> Settings<T> {
    /// The value of [`substeps`](Self::substeps).
    pub const fn get_substeps(&self) -> u32 {
        self.substeps
    }

    /// The value of [`corrections`](Self::corrections).
    pub const fn get_corrections(&self) -> u32 {
        self.corrections
    }

    /// The value of [`sweeps`](Self::sweeps).
    pub const fn get_sweeps(&self) -> u32 {
        self.sweeps
    }

    /// The value of [`gap_tolerance`](Self::gap_tolerance).
    pub const fn get_gap_tolerance(&self) -> T {
        self.gap_tolerance
    }

    /// The value of [`gap_limit`](Self::gap_limit).
    pub const fn get_gap_limit(&self) -> T {
        self.gap_limit
    }

    /// The value of [`loop_softness`](Self::loop_softness).
    pub const fn get_loop_softness(&self) -> T {
        self.loop_softness
    }

    /// The value of [`sweep_tolerance`](Self::sweep_tolerance).
    pub const fn get_sweep_tolerance(&self) -> T {
        self.sweep_tolerance
    }

    /// The value of [`push_out_speed`](Self::push_out_speed).
    pub const fn get_push_out_speed(&self) -> T {
        self.push_out_speed
    }
}

impl<T: Real> Default for Settings<T> {
    fn default() -> Self {
        Self::new()
    }
}
