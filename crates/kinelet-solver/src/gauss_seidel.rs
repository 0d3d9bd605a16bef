//! Projected Gauss-Seidel with over-relaxation.

use kinelet_math::Real;

use crate::problem::Operator;
use crate::projection::{Pass, step};
use crate::run::Run;
use crate::slice::at;
use crate::{Outcome, SolveError};

/// A pass in which each row sees the new impulses of the rows before it.
struct InTurn<'a, T, O> {
    operator: &'a mut O,
    x: &'a mut [T],
}

impl<T: Real, O: Operator<T>> Pass<T> for InTurn<'_, T, O> {
    #[inline(always)]
    fn read(&self, row: usize) -> (T, T) {
        (at(self.x, row), self.operator.residual(row, self.x))
    }

    #[inline(always)]
    fn write(&mut self, row: usize, impulse: T) {
        if let Some(x) = self.x.get_mut(row)
            && *x != impulse
        {
            self.operator.moved(row, impulse - *x);
            *x = impulse;
        }
    }
}

pub(crate) fn solve<T: Real, O: Operator<T>>(
    run: &mut Run<'_, T, O>,
    relaxation: T,
) -> Result<Outcome, SolveError> {
    let mut outcome = run.outcome();
    loop {
        if let Some(outcome) = outcome {
            return Ok(outcome);
        }
        let mut pass = InTurn { operator: &mut run.operator, x: run.x };
        let estimate = step(run.limits, relaxation, false, &mut pass);
        run.iterations += 1;
        // Later rows disturb earlier ones, so what a sweep met only says when to look properly.
        if estimate <= run.target || run.iterations >= run.max_iterations {
            run.evaluate()?;
            outcome = run.outcome();
        } else if run.observer.is_some() {
            run.measure()?;
        }
        run.observe();
    }
}
