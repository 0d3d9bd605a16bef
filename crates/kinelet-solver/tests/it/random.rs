//! Seeded random problems. For a semidefinite matrix `w` is unique, even where `x` is not.

use fastrand::Rng;
use kinelet_math::Real;
use kinelet_solver::{Kind, Method, Outcome, Solver};

use crate::oracle::{Case, by_precision, largest};

pub(crate) fn signed(rng: &mut Rng) -> f64 {
    2.0 * rng.f64() - 1.0
}

/// `G Gᵀ` for a random `G`, in which some rows repeat when there are fewer columns than rows.
pub(crate) fn gram(rng: &mut Rng, rows: usize, columns: usize, scale: f64) -> Vec<f64> {
    let mut g: Vec<Vec<f64>> = Vec::new();
    for i in 0..rows {
        let fresh = (0..columns).map(|_| signed(rng)).collect();
        g.push(if columns < rows && i > 0 && rng.u8(..8) == 0 {
            g[rng.usize(..i)].clone()
        } else {
            fresh
        });
    }
    let entry = |i: usize, j: usize| g[i].iter().zip(&g[j]).map(|(a, b)| a * b).sum::<f64>();
    (0..rows * rows).map(|k| scale * entry(k / rows, k % rows)).collect()
}

/// A problem built from its answer, with that answer's `x` and `w`. About half are singular, and
/// some rows sit at a bound with `w = 0`.
pub(crate) fn planted(seed: u64, max_rows: usize) -> (Case, Vec<f64>, Vec<f64>) {
    let rng = &mut Rng::with_seed(seed);
    let rows = rng.usize(1..=max_rows);
    let (columns, scale) = (rng.usize(1..=2 * rows), 10f64.powi(rng.i32(-9..=6)));
    let a = gram(rng, rows, columns, scale);
    let (mut kinds, mut x, mut w) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..rows {
        let push = if rng.u8(..5) == 0 { 0.0 } else { scale * rng.f64() };
        let low = signed(rng);
        let high = low + rng.f64();
        let (kind, impulse, residual) = match rng.u8(..8) {
            0 => (Kind::Bilateral, signed(rng), 0.0),
            1 | 2 => (Kind::Unilateral, rng.f64(), 0.0),
            3 | 4 => (Kind::Unilateral, 0.0, push),
            5 => (Kind::Boxed { low, high }, low, push),
            6 => (Kind::Boxed { low, high }, high, -push),
            _ => (Kind::Boxed { low, high }, 0.5 * (low + high), 0.0),
        };
        kinds.push(kind);
        x.push(impulse);
        w.push(residual);
    }
    let mut case = Case { a, b: vec![0.0; rows], kinds };
    case.b = case.w(&x).iter().zip(&w).map(|(ax, w)| w - ax).collect();
    (case, x, w)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    largest(a.iter().zip(b).map(|(a, b)| a - b))
}

fn all_methods_find_the_planted_w<T: Real>() {
    for seed in 0..400 {
        let (case, _, w) = planted(seed, 12);
        for &method in Method::ALL {
            let (report, x) = case.solve(&Solver::<T>::new(method).iterations(2_000_000));
            assert!(report.converged(), "seed {seed}, {method:?}: {report:?}");
            assert!(report.iterations() < 2_000_000, "seed {seed}, {method:?} did not stop");
            let error = distance(&case.w(&x), &w) / case.scale();
            assert!(error <= by_precision::<T>(3e-3, 1e-7), "seed {seed}, {method:?}: {error:e}");
        }
    }
}

fn pivoting_ends_in_a_few_pivots_a_row_from_any_start<T: Real>() {
    let solver = Solver::<T>::new(Method::Pivoting);
    for seed in 0..3000 {
        let (case, ..) = planted(seed, 30);
        let rng = &mut Rng::with_seed(!seed);
        let start: Vec<_> = case.b.iter().map(|_| (seed % 2) as f64 * signed(rng)).collect();
        let (report, x) = case.solve_from(&solver, &start);
        assert!(report.converged(), "seed {seed}: {report:?}");
        assert!(report.iterations() as usize <= 4 * x.len(), "seed {seed}: {report:?}");
        let scale = case.scale().max(report.cold_residual().as_f64());
        assert!(case.breach::<T>(&x) <= by_precision::<T>(2e-4, 2e-10) * scale, "seed {seed}");
    }
}

fn pivoting_stops_at_rounding_when_asked_for_no_error_at_all<T: Real>() {
    let solver = Solver::<T>::new(Method::Pivoting).tolerance(T::ZERO);
    for seed in 0..3000 {
        let (case, ..) = planted(seed, 30);
        let (report, x) = case.solve(&solver);
        assert_ne!(report.outcome(), Outcome::LimitReached, "seed {seed}: {report:?}");
        let terms = largest(case.a.iter().copied()) * x.iter().map(|x| x.abs()).sum::<f64>();
        let epsilons = case.breach::<T>(&x) / T::EPSILON.as_f64();
        assert!(epsilons <= 100.0 * terms.max(case.scale()), "seed {seed}: {report:?}");
    }
}

fn methods_agree_where_no_answer_was_planted<T: Real>() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let rows = rng.usize(1..20);
        let kinds = [Kind::Bilateral, Kind::Unilateral, Kind::Boxed { low: -0.1, high: 0.05 }];
        let case = Case {
            a: gram(rng, rows, rows + 4, 1.0),
            b: (0..rows).map(|_| signed(rng)).collect(),
            kinds: (0..rows).map(|_| kinds[rng.usize(..3)]).collect(),
        };
        let exact = case.w(&case.solve(&Solver::<f64>::new(Method::Pivoting)).1);
        for &method in Method::ALL {
            let relaxation = T::of(0.5 + rng.f64());
            let solver = Solver::new(method).iterations(100_000).relaxation(relaxation);
            let (report, x) = case.solve(&solver);
            assert!(report.converged(), "seed {seed}, {method:?}: {report:?}");
            let error = distance(&case.w(&x), &exact);
            assert!(error <= by_precision::<T>(1e-3, 1e-9), "seed {seed}, {method:?}: {error:e}");
        }
    }
}

fn a_report_gives_the_true_residual_at_any_limit<T: Real>() {
    for seed in 0..200 {
        let (case, ..) = planted(seed, 12);
        for &method in Method::ALL {
            let limit = seed as u32 % 5;
            let (report, x) = case.solve(&Solver::<T>::new(method).iterations(limit));
            assert!(report.iterations() <= limit);
            let error = (report.residual().as_f64() - case.breach::<T>(&x)).abs();
            let scale = case.scale().max(largest(case.a.iter().copied()));
            assert!(error <= 100.0 * T::EPSILON.as_f64() * scale, "seed {seed}, {method:?}");
        }
    }
}

fn a_warm_start_at_the_answer_needs_no_iterations<T: Real>() {
    let (case, answer, _) = planted(3, 12);
    for &method in Method::ALL {
        let solver = Solver::<T>::new(method);
        let (report, _) = case.solve_from(&solver, &answer);
        assert_eq!((report.outcome(), report.iterations()), (Outcome::Converged, 0));
        let cold = case.solve_from(&solver.warm_start(false), &answer);
        assert!(cold.0.iterations() > 0);
        assert_eq!(cold, case.solve(&solver));
    }
}

fn contradictory_rows_are_never_reported_as_solved<T: Real>() {
    // One row asks for v ≥ 1 and another for v ≤ −1.
    let case =
        Case { a: vec![1., -1., -1., 1.], b: vec![-1.0; 2], kinds: vec![Kind::Unilateral; 2] };
    for &method in Method::ALL {
        let (report, _) = case.solve(&Solver::<T>::new(method).iterations(50_000));
        let expected =
            if method == Method::Pivoting { Outcome::Stalled } else { Outcome::LimitReached };
        assert_eq!(report.outcome(), expected, "{method:?}");
        assert!(report.residual() >= T::ONE);
    }
}

in_both_precisions!(
    all_methods_find_the_planted_w,
    pivoting_ends_in_a_few_pivots_a_row_from_any_start,
    pivoting_stops_at_rounding_when_asked_for_no_error_at_all,
    methods_agree_where_no_answer_was_planted,
    a_report_gives_the_true_residual_at_any_limit,
    a_warm_start_at_the_answer_needs_no_iterations,
    contradictory_rows_are_never_reported_as_solved,
);
