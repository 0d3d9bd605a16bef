//! How much work each method takes, and what it leaves when it stops.

use fastrand::Rng;
use kinelet_math::Real;
use kinelet_solver::{Kind, Method, Outcome, Solver};

use crate::oracle::{Case, assert_near, by_precision, largest, tight};
use crate::random::{gram, planted, signed};

/// Beads on a taut string under an even load. The condition number is `cot²(π / 2(n + 1))`.
fn string(n: usize) -> Case {
    let entry = |k: usize| [2.0, -1.0, 0.0][(k / n).abs_diff(k % n).min(2)];
    Case { a: (0..n * n).map(entry).collect(), b: vec![-1.0; n], kinds: vec![Kind::Unilateral; n] }
}

fn over_relaxation_speeds_up_a_chain<T: Real>() {
    let sweeps = |relaxation: f64| {
        let solver = Solver::default().tolerance(T::of(1e-3)).relaxation(T::of(relaxation));
        string(20).solve(&solver).0.iterations()
    };
    // Young's optimal factor for this matrix.
    let best = 2.0 / (1.0 + (std::f64::consts::PI / 21.0).sin());
    assert!(5 * sweeps(best) < sweeps(1.0));
}

fn gauss_seidel_stops_soon_after_meeting_its_tolerance<T: Real>() {
    // The first sweep is exact for rows that are not coupled, and the second finds that out.
    let apart =
        Case { a: vec![2., 0., 0., 4.], b: vec![-1.0; 2], kinds: vec![Kind::Unilateral; 2] };
    let solver = Solver::<T>::default();
    assert!(apart.solve(&solver).0.iterations() <= 2);
    // On a string the error falls by cos²(π / (n + 1)) a sweep.
    let sweeps = 1e-3f64.ln() / (std::f64::consts::PI / 11.0).cos().powi(2).ln();
    let (report, _) = string(10).solve(&solver.tolerance(T::of(1e-3)));
    assert!(report.converged() && f64::from(report.iterations()) < 1.25 * sweeps, "{report:?}");
}

fn gradient_steps_grow_as_the_root_of_the_condition_number<T: Real>() {
    let tolerance = by_precision::<T>(1e-3, 1e-9);
    let solver = Solver::new(Method::AcceleratedGradient).tolerance(T::of(tolerance));
    for n in [10, 20, 40] {
        let (report, _) = string(n).solve(&solver.iterations(100_000));
        let root = 1.0 / (std::f64::consts::FRAC_PI_2 / (n + 1) as f64).tan();
        // Nesterov's rate, when told the spectrum, is 1 − 1/√κ. Restarts must do without it.
        let ratio = f64::from(report.iterations()) / (root * -tolerance.ln());
        assert!(report.converged() && ratio < 1.25, "{n} beads: {ratio}");
    }
}

fn no_method_depends_on_the_units<T: Real>() {
    // Even powers of two change no rounding, so the bits must agree.
    for seed in 0..50 {
        let (mut case, ..) = planted(seed, 12);
        case.kinds.iter_mut().filter(|kind| **kind != Kind::Bilateral).for_each(|kind| {
            *kind = Kind::Unilateral;
        });
        for (mass, speed) in [(256.0, 1.0), (1.0 / 256.0, 1.0), (1.0, 256.0), (1.0, 1.0 / 256.0)] {
            let mut scaled = case.clone();
            scaled.a.iter_mut().for_each(|a| *a /= mass);
            scaled.b.iter_mut().for_each(|b| *b *= speed);
            for &method in Method::ALL {
                let solver = Solver::<T>::new(method).iterations(50);
                let ((report, mut x), (other, y)) = (case.solve(&solver), scaled.solve(&solver));
                x.iter_mut().for_each(|x| *x *= mass * speed);
                assert_eq!((report.iterations(), x), (other.iterations(), y), "{seed} {method:?}");
            }
        }
    }
}

fn more_gradient_steps_never_give_a_worse_answer<T: Real>() {
    for seed in 0..20 {
        let (case, mut last) = (planted(seed, 12).0, T::INFINITY);
        for limit in 0..40 {
            let solver = Solver::<T>::new(Method::AcceleratedGradient).iterations(limit);
            let residual = case.solve(&solver).0.residual();
            assert!(residual <= last, "seed {seed}, {limit} steps");
            last = residual;
        }
    }
}

fn pivoting_takes_one_step_from_a_start_with_the_right_rows_at_their_bounds<T: Real>() {
    let boxed = Kind::Boxed { low: -1.0, high: 1.0 };
    let kinds = vec![Kind::Bilateral, boxed, boxed, boxed, Kind::Unilateral, Kind::Unilateral];
    let (answer, w) = ([-2.0, 1.0, 0.5, -1.0, 3.0, 0.0], [0.0, -1.0, 0.0, 2.0, 0.0, 1.0]);
    let mut case = Case { b: vec![0.0; 6], kinds, ..string(6) };
    case.b = case.w(&answer).iter().zip(w).map(|(ax, w)| w - ax).collect();
    let start = [0.0, 1.0, -0.5, -1.0, 1.0, 0.0];
    let (report, x) = case.solve_from(&tight::<T>(Method::Pivoting), &start);
    assert_eq!((report.outcome(), report.iterations()), (Outcome::Converged, 1));
    assert_near(&x.into_iter().map(T::of).collect::<Vec<_>>(), &answer);
}

fn pivoting_stalls_without_wild_impulses_when_two_rows_of_many_contradict<T: Real>() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let n = rng.usize(3..10);
        // The last row asks for v ≤ −1, and the first for v ≥ 1.
        let (free, of) = (gram(rng, n, 2 * n, 1.0), |i| if i == n { (0, -1.0) } else { (i, 1.0) });
        let entry = |((i, p), (j, q)): ((usize, f64), (usize, f64))| p * q * free[i * n + j];
        let case = Case {
            a: (0..=n).flat_map(|i| (0..=n).map(move |j| (of(i), of(j)))).map(entry).collect(),
            b: (0..=n).map(|i| if i % n == 0 { -1.0 } else { signed(rng) }).collect(),
            kinds: vec![Kind::Unilateral; n + 1],
        };
        let (report, x) = case.solve(&Solver::<T>::new(Method::Pivoting));
        assert_eq!(report.outcome(), Outcome::Stalled, "seed {seed}");
        assert!(largest(x) < 100.0, "seed {seed}");
    }
}

in_both_precisions!(
    over_relaxation_speeds_up_a_chain,
    gauss_seidel_stops_soon_after_meeting_its_tolerance,
    gradient_steps_grow_as_the_root_of_the_condition_number,
    no_method_depends_on_the_units,
    more_gradient_steps_never_give_a_worse_answer,
    pivoting_takes_one_step_from_a_start_with_the_right_rows_at_their_bounds,
    pivoting_stalls_without_wild_impulses_when_two_rows_of_many_contradict,
);
