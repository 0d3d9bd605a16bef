//! What a solve reports.

use core::fmt;

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Outcome {
    /// The residual is within the tolerance.
    Converged,
    /// The iterations ran out first.
    LimitReached,
    /// More work would not help: the rows contradict each other, or the tolerance is below the
    /// rounding error. Only the pivoting solver can tell.
    Stalled,
}

/// How a solve went. Its impulses are written, and within their limits, whatever the outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "the problem may not have been solved"]
pub struct Report<T> {
    pub(crate) outcome: Outcome,
    pub(crate) iterations: u32,
    pub(crate) residual: T,
    pub(crate) cold_residual: T,
    pub(crate) relaxed: bool,
}

impl<T: Copy> Report<T> {
    /// Whether the residual is within the tolerance.
    pub const fn converged(&self) -> bool {
        matches!(self.outcome, Outcome::Converged)
    }

    /// Why the solver stopped.
    pub const fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The sweeps, gradient steps or pivots taken; 0 if the start was good enough.
    pub const fn iterations(&self) -> u32 {
        self.iterations
    }

    /// The complementarity residual of the worst row, in the units of `c` (m/s).
    pub const fn residual(&self) -> T {
        self.residual
    }

    /// The residual with no impulses, to which the tolerance is relative.
    pub const fn cold_residual(&self) -> T {
        self.cold_residual
    }

    /// Whether friction was replaced by its convex relaxation, which lifts a sliding contact; see
    /// [`Method::AcceleratedGradient`](crate::Method::AcceleratedGradient). The outcome and the
    /// residual are then those of the relaxed problem.
    pub const fn is_relaxed(&self) -> bool {
        self.relaxed
    }
}

impl<T: fmt::LowerExp> fmt::Display for Report<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.outcome {
            Outcome::Converged => "converged",
            Outcome::LimitReached => "not solved: reached the limit",
            Outcome::Stalled => "not solved: stalled",
        };
        let Self { iterations, residual, .. } = self;
        let relaxed = if self.relaxed { " (friction relaxed)" } else { "" };
        write!(f, "{outcome} at iteration {iterations}, residual {residual:.1e}{relaxed}")
    }
}
