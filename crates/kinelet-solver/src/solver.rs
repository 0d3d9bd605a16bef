//! The one interface to the three methods.

use kinelet_math::{Real, abs, all_finite, max};
use kinelet_state::{Arena, Word};

use crate::error::at_least;
use crate::limit::{Limit, weigh};
use crate::problem::{Operator, take};
use crate::projection::step;
use crate::run::{Apart, Run};
use crate::{Problem, Report, RowDefect, Size, SolveError};
use crate::{gauss_seidel, gradient, pivoting, row_problem};

/// An algorithm. None allocates, and each accepts rows that depend on one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Method {
    /// Projected Gauss-Seidel with over-relaxation; an iteration is a sweep over the rows. The one
    /// method that solves Coulomb friction. Slow at large mass ratios.
    #[doc(alias = "PGS", alias = "SOR")]
    GaussSeidel,
    /// Accelerated projected gradient; an iteration is one product with `A`, which must be
    /// symmetric. Suits large, badly conditioned problems.
    ///
    /// It projects a contact on its whole cone. That solves a convex relaxation of friction, exact
    /// while the contact sticks; one that slides at speed `v` also *lifts* at `μ v`.
    #[doc(alias = "APGD")]
    AcceleratedGradient,
    /// Principal pivoting, which ends at the exact solution; an iteration is one pivot. For small
    /// problems with a symmetric `A` and no friction rows: its memory, and the work of a pivot,
    /// grow as the square of the rows, and the work to choose its first basis as the cube.
    #[doc(alias = "ChLcpSimplex", alias = "Dantzig")]
    Pivoting,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[Self::GaussSeidel, Self::AcceleratedGradient, Self::Pivoting];
}

/// A method and its settings. It holds no state, so it can be a `const`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Solver<T> {
    method: Method,
    max_iterations: u32,
    /// `None` is the default of the precision, which a `const fn` cannot make.
    tolerance: Option<T>,
    absolute_tolerance: T,
    relaxation: T,
    warm_start: bool,
}

impl<T: Real> Solver<T> {
    /// A solver with the default of each setting.
    pub const fn new(method: Method) -> Self {
        Self {
            method,
            max_iterations: 1000,
            tolerance: None,
            absolute_tolerance: T::ZERO,
            relaxation: T::ONE,
            warm_start: true,
        }
    }

    /// The work limit; 1,000 by default. With 0, a solve applies and measures its warm start.
    #[must_use]
    pub const fn iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, ..self }
    }

    /// The residual that counts as solved, as a fraction of the residual with no impulses; so it
    /// has no unit, and suits any scale. By default 1e-4 in `f32` and 1e-10 in `f64`.
    ///
    /// Where bounds force an impulse, the base is at least that impulse times its row's `g`.
    #[must_use]
    pub const fn tolerance(self, tolerance: T) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// A residual that also counts as solved, in the units of `c` (m/s); 0 by default.
    #[must_use]
    pub const fn absolute_tolerance(self, absolute_tolerance: T) -> Self {
        Self { absolute_tolerance, ..self }
    }

    /// The factor on each Gauss-Seidel step, above 0 and below 2; 1 by default. The other methods
    /// ignore it.
    #[doc(alias = "omega")]
    #[must_use]
    pub const fn relaxation(self, relaxation: T) -> Self {
        Self { relaxation, ..self }
    }

    /// Whether to start from the impulses that the problem holds, as by default, or from zero.
    #[must_use]
    pub const fn warm_start(self, warm_start: bool) -> Self {
        Self { warm_start, ..self }
    }

    /// The algorithm.
    pub const fn get_method(&self) -> Method {
        self.method
    }

    /// The words of scratch memory that a solve needs; `usize::MAX` if that overflows. Always call
    /// this: the count differs by target and release.
    pub const fn words(&self, size: Size) -> usize {
        let own = match self.method {
            Method::GaussSeidel => 0,
            Method::AcceleratedGradient => gradient::words::<T>(size.rows),
            Method::Pivoting => pivoting::words::<T>(size.rows),
        };
        load_words::<T>(size).saturating_add(Arena::words::<T>(size.rows)).saturating_add(own)
    }

    /// Solves a problem and writes its answer into it. `scratch` needs [`words`](Self::words), and
    /// holds nothing between calls.
    ///
    /// After an error the problem is as it was. Otherwise it holds the best impulses found, and the
    /// report says whether they are a solution.
    #[inline]
    pub fn solve(
        &self,
        problem: &mut impl Problem<T>,
        scratch: &mut [Word],
    ) -> Result<Report<T>, SolveError> {
        self.solve_observed(problem, scratch, None)
    }

    /// `observer` hears the residual at the start and after each iteration.
    #[inline]
    pub(crate) fn solve_observed(
        &self,
        problem: &mut impl Problem<T>,
        scratch: &mut [Word],
        observer: Option<&mut dyn FnMut(T)>,
    ) -> Result<Report<T>, SolveError> {
        let tolerance = self.checked_tolerance()?;
        let size = problem.size();
        at_least("the scratch, in words,", self.words(size), scratch.len())?;
        let mut arena = Arena::new(scratch);
        let limits = take(&mut arena, size.rows, Limit::IDLE)?;
        let guess = take(&mut arena, size.rows, T::ZERO)?;
        let operator = problem.load(size, limits, guess, &mut arena)?;
        weigh(limits, &operator)?;
        let friction = limits.iter().position(|limit| limit.is_friction() && limit.active);
        if let (Method::Pivoting, Some(row)) = (self.method, friction) {
            return Err(RowDefect::Friction.at(row));
        }
        if self.method != Method::GaussSeidel
            && let Some(row) = operator.asymmetric_row()
        {
            return Err(RowDefect::Asymmetric.at(row));
        }
        if self.warm_start
            && let Some(row) = guess.iter().position(|x| !all_finite([x]))
        {
            return Err(RowDefect::NotFinite.at(row));
        }

        let mut run = Run {
            operator,
            limits,
            x: take(&mut arena, size.rows, T::ZERO)?,
            c: take(&mut arena, size.rows, T::ZERO)?,
            residual: T::ZERO,
            target: T::ZERO,
            iterations: 0,
            max_iterations: self.max_iterations,
            relaxed: self.method == Method::AcceleratedGradient && friction.is_some(),
            observer: observer.map(|observer| observer as _),
        };
        start_from(&mut run, &[])?;
        let cold_residual = run.residual;
        // Bounds that exclude zero force an impulse, whose rounding no solver can get below.
        let forced = run.limits.iter().zip(&*run.x).map(|(limit, &x)| limit.weight * abs(x));
        run.target = max(tolerance * forced.fold(cold_residual, max), self.absolute_tolerance);
        if self.warm_start && cold_residual > T::ZERO && guess.iter().any(|&x| x != T::ZERO) {
            start_from(&mut run, guess)?;
        }
        run.observe();
        let outcome = match self.method {
            Method::GaussSeidel => gauss_seidel::solve(&mut run, self.relaxation),
            Method::AcceleratedGradient => gradient::solve(&mut run, &mut arena),
            Method::Pivoting => pivoting::solve(&mut run, &mut arena),
        }?;
        problem.store(&run.operator, run.x, run.c)?;
        let Run { iterations, residual, relaxed, .. } = run;
        Ok(Report { outcome, iterations, residual, cold_residual, relaxed })
    }

    fn checked_tolerance(&self) -> Result<T, SolveError> {
        let default = if T::BITS == 32 { T::of(1e-4) } else { T::of(1e-10) };
        let tolerance = self.tolerance.unwrap_or(default);
        if ![tolerance, self.absolute_tolerance].iter().all(|&t| t >= T::ZERO && t < T::INFINITY) {
            Err(SolveError::Setting("a tolerance must be finite, and zero or more"))
        } else if self.relaxation > T::ZERO && self.relaxation < T::TWO {
            Ok(tolerance)
        } else {
            Err(SolveError::Setting("the relaxation must be above 0 and below 2"))
        }
    }
}

/// The words that hold a loaded problem: its limits, its guess, `x` and its operator.
pub(crate) const fn load_words<T>(size: Size) -> usize {
    Arena::words::<Limit<T>>(size.rows)
        .saturating_add(Arena::words::<T>(size.rows).saturating_mul(2))
        .saturating_add(row_problem::words::<T>(size))
}

/// Moves to the allowed impulses nearest to a guess, whose missing entries are zero.
fn start_from<T: Real, O: Operator<T>>(
    run: &mut Run<'_, T, O>,
    guess: &[T],
) -> Result<(), SolveError> {
    step(run.limits, T::ONE, false, &mut Apart { x: guess, c: &[], next: run.x });
    run.evaluate()
}

impl<T: Real> Default for Solver<T> {
    /// Gauss-Seidel, which takes every kind of row.
    fn default() -> Self {
        Self::new(Method::GaussSeidel)
    }
}
