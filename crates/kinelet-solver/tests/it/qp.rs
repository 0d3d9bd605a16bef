//! Quadratic programs that are built around a known optimum, or around a contradiction.

use fastrand::Rng;
use kinelet_solver::qp::{MatrixView, Qp, QpError, QpSize, QpStatus};
use kinelet_solver::{Real, Word};

const INFINITY: f64 = f64::INFINITY;

#[derive(Debug)]
struct Program {
    n: usize,
    hessian: Vec<f64>,
    /// The identity, then `A`.
    rows: Vec<Vec<f64>>,
    weights: Vec<f64>,
    gradient: Vec<f64>,
    lower: Vec<f64>,
    upper: Vec<f64>,
    optimum: Vec<f64>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Rows come in very different sizes, and some are zero, repeats or sums of others.
fn matrices(rng: &mut Rng, soft: bool) -> Program {
    let (n, m) = (rng.usize(1..16), rng.usize(0..30));
    let vector = |rng: &mut Rng| Vec::from_iter((0..n).map(|_| f64::from(rng.i8(-16..=16)) / 8.0));
    let root = Vec::from_iter((0..n).map(|_| vector(rng)));
    let entry = |k: usize| dot(&root[k / n], &root[k % n]) + f64::from(k / n == k % n) * 0.5;
    let mut rows =
        Vec::from_iter((0..n).map(|i| Vec::from_iter((0..n).map(|j| f64::from(i == j)))));
    for _ in 0..m {
        let [a, b] = [(); 2].map(|()| rows[rng.usize(..rows.len())].clone());
        rows.push(match rng.u8(..12) {
            0 => vec![0.0; n],
            1 => a.iter().map(|a| -2.0 * a).collect(),
            2 => a.iter().zip(b).map(|(a, b)| a + b).collect(),
            _ => vector(rng),
        });
    }
    for row in &mut rows[n..] {
        let scale = 2_f64.powi(rng.i32(-8..=8));
        row.iter_mut().for_each(|entry| *entry *= scale);
    }
    let mut weight = |i: usize| match soft && i >= n && rng.bool() {
        true => 10_f64.powi(rng.i32(-1..=3)) / (dot(&rows[i], &rows[i]) + 1e-3),
        false => INFINITY,
    };
    let weights = Vec::from_iter((0..n + m).map(&mut weight));
    let [gradient, lower, upper, optimum] = [(); 4].map(|()| Vec::new());
    Program {
        n,
        hessian: (0..n * n).map(entry).collect(),
        rows,
        weights,
        gradient,
        lower,
        upper,
        optimum,
    }
}

/// Chooses an optimum and multipliers, and then the bounds and the gradient that meet the
/// Karush-Kuhn-Tucker conditions there. Often more bounds touch it than there are variables.
fn pose(program: &mut Program, rng: &mut Rng) {
    let n = program.n;
    program.optimum = (0..n).map(|_| f64::from(rng.i8(-16..=16)) / 8.0).collect();
    program.gradient = program.hessian.chunks(n).map(|row| -dot(row, &program.optimum)).collect();
    (program.lower, program.upper) = (Vec::new(), Vec::new());
    let kinds = rng.u8(6..30);
    for (row, weight) in program.rows.iter().zip(&program.weights) {
        let (value, norm) = (dot(row, &program.optimum), dot(row, row).sqrt().max(1e-3));
        let (force, gap) = (rng.f64() * 5.0 / norm, (0.01 + rng.f64()) * norm);
        let (below, above, force) = match rng.u8(..kinds) {
            0 => (0.0, gap, force),
            1 => (INFINITY, 0.0, -force),
            2 => (0.0, 0.0, force - 2.5 / norm),
            3 => (0.0, INFINITY, 0.0),
            4 => (INFINITY, INFINITY, 0.0),
            _ => (gap, rng.f64() * norm, 0.0),
        };
        program.lower.push(value + force / weight - below);
        program.upper.push(value + force / weight + above);
        program.gradient.iter_mut().zip(row).for_each(|(g, entry)| *g += force * entry);
    }
}

fn narrow<T: Real>(values: &[f64]) -> Vec<T> {
    values.iter().map(|&value| T::of(value)).collect()
}

fn load<'m, T: Real>(program: &Program, memory: &'m mut Vec<Word>) -> Qp<'m, T> {
    let (n, m) = (program.n, program.rows.len() - program.n);
    let size = QpSize::new(n, m).soft(program.weights.iter().filter(|w| w.is_finite()).count());
    memory.resize(Qp::<T>::words(size), Word::UNINIT);
    let mut qp = Qp::new(size, memory).unwrap();
    set_matrices(&mut qp, program);
    qp.set_row_weights(&narrow(&program.weights[n..])).unwrap();
    qp
}

fn set_matrices<T: Real>(qp: &mut Qp<T>, program: &Program) {
    let (n, m) = (program.n, program.rows.len() - program.n);
    let (h, a) = (narrow(&program.hessian), narrow(&program.rows[n..].concat()));
    qp.set_matrices(MatrixView::from_rows(&h, n, n), MatrixView::from_rows(&a, m, n)).unwrap();
}

fn solve<T: Real>(qp: &mut Qp<T>, program: &Program) -> (QpStatus, u32) {
    let (n, lower, upper) = (program.n, narrow(&program.lower), narrow(&program.upper));
    qp.set_bounds(&lower[..n], &upper[..n]).unwrap();
    qp.set_row_bounds(&lower[n..], &upper[n..]).unwrap();
    let report = qp.solve(&narrow(&program.gradient)).unwrap();
    (report.status(), report.iterations())
}

fn error<T: Real>(qp: &Qp<T>, program: &Program) -> f64 {
    let errors = qp.solution().iter().zip(&program.optimum).map(|(x, y)| (x.as_f64() - y).abs());
    errors.fold(0.0, f64::max)
}

fn finds_the_optimum<T: Real>(tolerance: f64) {
    for seed in 0..2000 {
        let (rng, mut memory) = (&mut Rng::with_seed(seed), Vec::new());
        let mut program = matrices(rng, seed % 2 == 1);
        let mut qp = load::<T>(&program, &mut memory);
        // Each start but the first is warm, from a problem with other bounds.
        for round in 0..4 {
            pose(&mut program, rng);
            if round == 3 {
                set_matrices(&mut qp, &program);
            }
            assert_eq!(solve(&mut qp, &program).0, QpStatus::Optimal, "seed {seed}, round {round}");
            let error = error(&qp, &program);
            assert!(error < tolerance, "seed {seed}, round {round}: {error}");
        }
    }
}

#[test]
fn degenerate_programs_reach_their_known_optimum_in_f64() {
    finds_the_optimum::<f64>(1e-10);
}

#[test]
fn degenerate_programs_reach_their_known_optimum_in_f32() {
    finds_the_optimum::<f32>(2e-3);
}

fn finds_the_contradiction<T: Real>() {
    for seed in 0..2000 {
        let (rng, mut memory) = (&mut Rng::with_seed(seed), Vec::new());
        let mut program = matrices(rng, false);
        pose(&mut program, rng);
        // A few rows must each be at least their value at the optimum, and their sum less.
        let mut sum = vec![0.0; program.n];
        for _ in 0..rng.usize(1..6) {
            let i = rng.usize(..program.rows.len());
            let row = &program.rows[i];
            let scale = 2_f64.powf(-dot(row, row).max(1e-9).sqrt().log2().round());
            program.lower[i] = dot(row, &program.optimum);
            sum.iter_mut().zip(row).for_each(|(sum, entry)| *sum += scale * entry);
        }
        let reach = dot(&sum, &program.optimum);
        program.rows.push(sum);
        program.weights.push(INFINITY);
        program.lower.push(-INFINITY);
        program.upper.push(reach - 0.05);
        let mut qp = load::<T>(&program, &mut memory);
        assert_eq!(solve(&mut qp, &program).0, QpStatus::Infeasible, "seed {seed}");

        *program.upper.last_mut().unwrap() = reach + 0.05;
        assert_eq!(solve(&mut qp, &program).0, QpStatus::Optimal, "seed {seed}");
    }
}

#[test]
fn contradictory_bounds_are_infeasible_and_leave_no_trace() {
    finds_the_contradiction::<f64>();
    finds_the_contradiction::<f32>();
}

#[test]
fn a_solve_that_is_cut_short_goes_on_in_the_next() {
    for seed in 0..200 {
        let (rng, mut memory) = (&mut Rng::with_seed(seed), Vec::new());
        let mut program = matrices(rng, true);
        pose(&mut program, rng);
        let mut qp = load::<f64>(&program, &mut memory);
        qp.set_max_iterations(3);
        let mut results = (0..200).map(|_| solve(&mut qp, &program));
        let end = results.find(|&result| result != (QpStatus::Unfinished, 3));
        assert_eq!(end.map(|end| end.0), Some(QpStatus::Optimal), "seed {seed}");
        assert!(error(&qp, &program) < 1e-10);
    }
}

#[test]
fn multipliers_balance_the_gradient_and_a_repeat_takes_no_iteration() {
    let mut memory = [Word::UNINIT; Qp::<f64>::words(QpSize::new(2, 1))];
    let mut qp = Qp::<f64>::new(QpSize::new(2, 1), &mut memory).unwrap();
    qp.set_matrices(MatrixView::diagonal(&[2.0, 2.0]), &[[1.0, 1.0]]).unwrap();
    qp.set_row_bounds(&[-INFINITY], &[1.0]).unwrap();
    assert_eq!(qp.solve(&[-4.0, -2.0]).unwrap().iterations(), 1);
    let [(2, multiplier)] = Vec::from_iter(qp.multipliers())[..] else { panic!() };
    assert!((multiplier + 2.0).abs() < 1e-14);
    assert_eq!(qp.solve(&[-4.1, -2.0]).unwrap().iterations(), 0);
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    const SIZE: QpSize = QpSize::new(2, 1);
    let mut memory = [Word::UNINIT; Qp::<f32>::words(SIZE)];
    let needed = memory.len();
    assert_eq!(Qp::<f32>::new(SIZE, &mut memory[1..]).unwrap_err(), QpError::Memory { needed });
    let mut qp = Qp::<f32>::new(SIZE, &mut memory).unwrap();
    assert!(qp.solve(&[0.0; 2]).unwrap_err().to_string().contains("set before a solve"));
    qp.set_matrices(&[[1.0, 0.0], [0.0, 1.0]], &[[1.0, 1.0]]).unwrap();
    let messages = [
        (qp.set_matrices(&[[1.0, 1.0], [1.0, 1.0]], &[[1.0, 1.0]]), "positive definite"),
        (qp.set_matrices(&[[1.0, 0.0], [0.0, 1.0]], &[[1.0], [1.0]]), "1 by 2, not 2 by 1"),
        (qp.set_matrices(&[[f32::NAN, 0.0], [0.0, 1.0]], &[[1.0, 1.0]]), "must be finite"),
        (qp.set_bounds(&[0.0, 2.0], &[1.0, 1.0]), "lower bound 1"),
        (qp.set_row_bounds(&[f32::NAN], &[1.0]), "lower bound 0"),
        (qp.set_row_weights(&[0.0]), "weight must be positive"),
        (qp.set_row_weights(&[1.0]), "number of soft rows"),
        (qp.solve(&[f32::NAN, 0.0]).map(drop), "gradient must be finite"),
        (qp.solve(&[3e38, 3e38]).map(drop), "overflowed"),
    ];
    for (result, words) in messages {
        assert!(result.unwrap_err().to_string().contains(words), "{words}");
    }
    assert_eq!(qp.solve(&[-3.0, 4.0]).unwrap().status(), QpStatus::Optimal);
    assert_eq!(qp.solution(), [3.0, -4.0]);
}
