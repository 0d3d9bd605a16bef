//! How a solve ended.

/// Whether a solve found the optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum QpStatus {
    /// It did, to within rounding.
    Optimal,
    /// The hard bounds cannot all hold.
    Infeasible,
    /// It reached its limit of iterations. The next solve goes on from there.
    Unfinished,
}

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "the solution is of use only if the status says so"]
pub struct QpReport<T> {
    status: QpStatus,
    iterations: u32,
    violation: T,
}

impl<T: Copy> QpReport<T> {
    /// From its parts.
    pub const fn new(status: QpStatus, iterations: u32, violation: T) -> Self {
        Self { status, iterations, violation }
    }

    /// Whether it found the optimum.
    pub const fn status(&self) -> QpStatus {
        self.status
    }

    /// How many times a bound was made active, or released.
    pub const fn iterations(&self) -> u32 {
        self.iterations
    }

    /// The most by which the result passes a bound, hard or soft, in that bound's units.
    pub const fn violation(&self) -> T {
        self.violation
    }
}
