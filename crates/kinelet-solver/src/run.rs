//! The state that the three methods share during a solve.

use kinelet_math::{Real, all_finite};

use crate::limit::Limit;
use crate::problem::Operator;
use crate::projection::{Pass, step};
use crate::slice::{at, put};
use crate::{Outcome, SolveError};

/// A loaded problem with its current impulses `x`, and their residuals `c` as last evaluated.
pub(crate) struct Run<'a, T, O> {
    pub(crate) operator: O,
    pub(crate) limits: &'a [Limit<T>],
    pub(crate) x: &'a mut [T],
    pub(crate) c: &'a mut [T],
    /// The complementarity residual as last evaluated, and the value that is good enough.
    pub(crate) residual: T,
    pub(crate) target: T,
    pub(crate) iterations: u32,
    pub(crate) max_iterations: u32,
    pub(crate) relaxed: bool,
    pub(crate) observer: Option<&'a mut dyn FnMut(T)>,
}

impl<T: Real, O: Operator<T>> Run<'_, T, O> {
    /// Brings `c` and the residual up to date with `x`, from scratch.
    pub(crate) fn evaluate(&mut self) -> Result<(), SolveError> {
        self.operator.reset(self.x);
        self.measure()
    }

    /// Brings `c` and the residual up to date, when the operator has followed every change of `x`.
    pub(crate) fn measure(&mut self) -> Result<(), SolveError> {
        for (row, c) in self.c.iter_mut().enumerate() {
            *c = self.operator.residual(row, self.x);
        }
        let mut pass = Apart { x: self.x, c: self.c, next: &mut [] };
        self.residual = step(self.limits, T::ONE, self.relaxed, &mut pass);
        let finite = all_finite(self.x.iter().chain(&*self.c).chain([&self.residual]));
        if finite { Ok(()) } else { Err(SolveError::Overflow) }
    }

    /// Tells the observer, if there is one, the residual.
    pub(crate) fn observe(&mut self) {
        if let Some(observer) = &mut self.observer {
            observer(self.residual);
        }
    }

    /// The reason to stop, if there is one.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        if self.residual <= self.target {
            Some(Outcome::Converged)
        } else {
            (self.iterations >= self.max_iterations).then_some(Outcome::LimitReached)
        }
    }
}

/// A pass in which every row steps from the same point. An empty `c` is zero, which makes the pass
/// a plain projection; an empty `next` makes it a measurement.
pub(crate) struct Apart<'a, T> {
    pub(crate) x: &'a [T],
    pub(crate) c: &'a [T],
    pub(crate) next: &'a mut [T],
}

impl<T: Real> Pass<T> for Apart<'_, T> {
    #[inline(always)]
    fn read(&self, row: usize) -> (T, T) {
        (at(self.x, row), at(self.c, row))
    }

    #[inline(always)]
    fn write(&mut self, row: usize, impulse: T) {
        put(self.next, row, impulse);
    }
}
