//! Problems in `f64`, and a check of their conditions that shares nothing with the solvers.

use kinelet_math::Real;
use kinelet_solver::{
    Constraint, Kind, MatrixProblem, Method, Problem, Report, RowProblem, Solver, Variables, Word,
};

pub(crate) fn by_precision<T: Real>(narrow: f64, wide: f64) -> f64 {
    if T::BITS == 32 { narrow } else { wide }
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().inspect(|v| assert!(v.is_finite())).fold(0.0, |a, v| a.max(v.abs()))
}

#[track_caller]
pub(crate) fn assert_near<T: Real>(found: &[T], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    let error = largest(found.iter().zip(expected).map(|(f, e)| f.as_f64() - e));
    let allowed = by_precision::<T>(2e-5, 1e-10) * largest(expected.iter().copied());
    assert!(error <= allowed, "{found:?} is not {expected:?}");
}

/// A solver with a tolerance a little above rounding, and no practical limit.
pub(crate) fn tight<T: Real>(method: Method) -> Solver<T> {
    let tolerance = T::of(by_precision::<T>(1e-6, 1e-12));
    Solver::new(method).tolerance(tolerance).iterations(100_000)
}

/// Solves with exactly the memory that the solver asks for.
pub(crate) fn solve<T: Real>(solver: &Solver<T>, problem: &mut impl Problem<T>) -> Report<T> {
    solver.solve(problem, &mut vec![Word::UNINIT; solver.words(problem.size())]).unwrap()
}

#[track_caller]
pub(crate) fn solve_rows<T: Real>(
    method: Method,
    blocks: &mut [impl Variables<T>],
    rows: &mut [impl Constraint<T>],
) -> Report<T> {
    let report = solve(&tight(method), &mut RowProblem::new(blocks, rows));
    assert!(report.converged(), "{method:?}: {report:?}");
    report
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) a: Vec<f64>,
    pub(crate) b: Vec<f64>,
    pub(crate) kinds: Vec<Kind<f64>>,
}

impl Case {
    pub(crate) fn solve<T: Real>(&self, solver: &Solver<T>) -> (Report<T>, Vec<f64>) {
        self.solve_from(solver, &vec![0.0; self.b.len()])
    }

    pub(crate) fn solve_from<T: Real>(
        &self,
        solver: &Solver<T>,
        x: &[f64],
    ) -> (Report<T>, Vec<f64>) {
        let cast = |values: &[f64]| values.iter().map(|&v| T::of(v)).collect::<Vec<_>>();
        let kind = |kind: &Kind<f64>| match *kind {
            Kind::Bilateral => Kind::Bilateral,
            Kind::Unilateral => Kind::Unilateral,
            Kind::ContactNormal => Kind::ContactNormal,
            Kind::Boxed { low, high } => Kind::Boxed { low: T::of(low), high: T::of(high) },
            Kind::Cone(mu) => Kind::Cone(T::of(mu)),
            other => panic!("no case has {other:?}"),
        };
        let kinds: Vec<_> = self.kinds.iter().map(kind).collect();
        let (a, b, mut x) = (cast(&self.a), cast(&self.b), cast(x));
        let report = solve(solver, &mut MatrixProblem::new(&a, &b, &kinds, &mut x).unwrap());
        (report, x.into_iter().map(T::as_f64).collect())
    }

    pub(crate) fn scale(&self) -> f64 {
        largest(self.b.iter().copied())
    }

    pub(crate) fn w(&self, x: &[f64]) -> Vec<f64> {
        let n = x.len();
        (0..n).map(|i| self.b[i] + (0..n).map(|j| self.a[i * n + j] * x[j]).sum::<f64>()).collect()
    }

    /// The worst breach of the conditions on `w`. Those on `x` are asserted.
    pub(crate) fn breach<T: Real>(&self, x: &[f64]) -> f64 {
        let w = self.w(x);
        let slack = 4.0 * T::EPSILON.as_f64();
        largest(self.kinds.iter().enumerate().map(|(i, kind)| match *kind {
            Kind::Cone(mu) if self.kinds[i - 1] == Kind::ContactNormal => {
                let (size, radius) = (x[i].hypot(x[i + 1]), mu * x[i - 1]);
                let slip = w[i].hypot(w[i + 1]);
                assert!(size <= radius * (1.0 + slack), "row {i} is outside its cone");
                if size < radius * (1.0 - slack) {
                    slip
                } else if size == 0.0 {
                    0.0
                } else {
                    (w[i] + slip * x[i] / size).hypot(w[i + 1] + slip * x[i + 1] / size)
                }
            }
            Kind::Cone(_) => 0.0,
            _ => {
                let (low, high) = kind.bounds();
                let (low, high) = (T::of(low).as_f64(), T::of(high).as_f64());
                assert!(low <= x[i] && x[i] <= high, "row {i} is outside its bounds");
                // An impulse too small to change w is as good as at its bound.
                let room = if w[i] > 0.0 { x[i] - low } else { high - x[i] };
                w[i].abs().min(room * self.a[i * x.len() + i])
            }
        }))
    }
}
