//! The controller, against the same problem written out in its inputs, and in closed loops.

use fastrand::Rng;
use kinelet_control::{Bound, Lqr, MatrixView, Mpc, MpcDef, QpStatus};
use kinelet_math::Real;
use kinelet_math::nalgebra::{Matrix2, Matrix3, SMatrix, SVector, Vector2, Vector3};
use kinelet_solver::qp::{Qp, QpSize};
use kinelet_state::Word;

const MASS: ([[f32; 2]; 2], [[f32; 1]; 2]) = ([[1.0, 0.1], [0.0, 1.0]], [[0.005], [0.1]]);
const WEIGHTS: [[f32; 2]; 2] = [[10.0, 0.0], [0.0, 1.0]];

fn controller<T: Real>(definition: &MpcDef<T>) -> Mpc<'static, T> {
    Mpc::new(definition, vec![Word::UNINIT; Mpc::<T>::words(definition.size())].leak()).unwrap()
}

fn push([position, velocity]: [f32; 2], force: f32) -> [f32; 2] {
    [position + 0.1 * velocity + 0.005 * force, velocity + 0.1 * force]
}

#[test]
fn plans_are_those_of_the_problem_written_out_in_its_inputs() {
    const STEPS: usize = 6;
    const N: usize = 2 * STEPS;
    let (mut rng, mut mpc, mut optimal) = (Rng::with_seed(4), None, 0);
    for _ in 0..300 {
        let mut entry = |_, _| rng.f64() * 2.0 - 1.0;
        let (a, b) = (Matrix3::from_fn(&mut entry), SMatrix::<f64, 3, 2>::from_fn(&mut entry));
        let [q, terminal] =
            [(); 2].map(|()| Matrix3::from_fn(&mut entry)).map(|m| m * m.transpose());
        let r = Matrix2::new(0.3, 0.1, 0.1, 0.2);
        let [start, drift, mixed] = [1.5, 0.2, 1.0].map(|size| Vector3::from_fn(&mut entry) * size);
        let wanted_states = SMatrix::<f64, 3, STEPS>::from_fn(&mut entry);
        let wanted_input = Vector2::from_fn(&mut entry);
        let bounds = [
            Bound::state(0, -0.8, 0.9),
            Bound::linear(&[0.0, 1.0, -1.0], &[], -0.2, 0.3).soft(7.0),
            Bound::linear(mixed.as_slice(), &[0.5, -1.0], f64::NEG_INFINITY, 0.6),
        ];
        let definition =
            MpcDef::new(&a, &b, &q, &r, STEPS).terminal(&terminal).drift(drift.as_slice());
        let definition = definition.input_bounds(&[-1.0, -0.5], &[0.7, 1.0]).bounds(&bounds);
        let mpc = mpc.get_or_insert_with(|| controller(&definition));
        // One row for all steps, or the same in a row for each.
        let wanted_inputs = wanted_input.as_slice().repeat(if rng.bool() { 1 } else { STEPS });
        mpc.set_reference(wanted_states.as_slice(), &wanted_inputs).unwrap();
        mpc.replace(&definition).unwrap();
        let report = mpc.solve(start.as_slice()).unwrap();

        // Each state is `free + forced · inputs`.
        let (mut free, mut forced) = (start, SMatrix::<f64, 3, N>::zeros());
        let (mut hessian, mut gradient) =
            (SMatrix::<f64, N, N>::zeros(), SVector::<f64, N>::zeros());
        let (mut rows, mut lower, mut upper) =
            (SMatrix::<f64, { 3 * STEPS }, N>::zeros(), vec![], vec![]);
        for k in 0..STEPS {
            let own = SMatrix::<f64, 2, N>::from_fn(|i, j| f64::from(j == 2 * k + i));
            let input = Vector2::new(0.5, -1.0).transpose() * own;
            let before =
                (mixed.transpose() * forced + input, mixed.dot(&free), f64::NEG_INFINITY, 0.6);
            (free, forced) = (a * free + drift, a * forced + b * own);
            let weight = if k + 1 == STEPS { terminal } else { q };
            hessian += forced.transpose() * weight * forced + own.transpose() * r * own;
            gradient += forced.transpose() * weight * (free - wanted_states.column(k));
            gradient -= own.transpose() * r * wanted_input;
            let first = (forced.row(0).into(), free[0], -0.8, 0.9);
            let second = (forced.row(1) - forced.row(2), free[1] - free[2], -0.2, 0.3);
            for (row, offset, low, high) in [first, second, before] {
                rows.set_row(lower.len(), &row);
                lower.push(low - offset);
                upper.push(high - offset);
            }
        }
        let size = QpSize::new(N, 3 * STEPS).soft(STEPS);
        let mut memory = vec![Word::UNINIT; Qp::<f64>::words(size)];
        let mut qp = Qp::new(size, &mut memory).unwrap();
        qp.set_matrices(&hessian, &rows).unwrap();
        qp.set_bounds(&[-1.0, -0.5].repeat(STEPS), &[0.7, 1.0].repeat(STEPS)).unwrap();
        qp.set_row_bounds(&lower, &upper).unwrap();
        qp.set_row_weights(&[f64::INFINITY, 7.0, f64::INFINITY].repeat(STEPS)).unwrap();
        let expected = qp.solve(gradient.as_slice()).unwrap();

        assert_eq!(report.status(), expected.status());
        let values = rows * SVector::<f64, N>::from_column_slice(mpc.plan());
        let passed = (0..3 * STEPS).map(|i| (lower[i] - values[i]).max(values[i] - upper[i]));
        assert!((passed.fold(0.0, f64::max) - report.violation()).abs() < 1e-8);
        if report.status() == QpStatus::Optimal {
            assert!(mpc.plan().iter().zip(qp.solution()).all(|(a, b)| (a - b).abs() < 1e-8));
            optimal += 1;
        }
    }
    assert!((100..290).contains(&optimal), "{optimal}");
}

#[test]
fn away_from_its_bounds_it_is_the_lqr() {
    let (a, b) = MASS;
    let mut mpc =
        controller(&MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 3).input_bounds(&[-9.0], &[9.0]));
    let (mut memory, mut expected) = ([Word::UNINIT; Lqr::<f32>::words(2, 1)], [0.0]);
    Lqr::new(&a, &b, &WEIGHTS, &[[0.1]], &mut memory)
        .unwrap()
        .input(&[0.3, -0.2], &mut expected)
        .unwrap();
    assert_eq!(mpc.solve(&[0.3, -0.2]).unwrap().iterations(), 0);
    assert!((mpc.input()[0] - expected[0]).abs() < 1e-5);
}

#[test]
fn a_mass_reaches_its_reference_within_its_bounds() {
    let ((a, b), bounds) = (MASS, [Bound::state(1, -0.5, 0.5), Bound::state(0, -9.0, 2.0)]);
    let definition = MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 10).input_bounds(&[-1.0], &[1.0]);
    let (mut mpc, mut state) = (controller(&definition.bounds(&bounds)), [0.0; 2]);
    // The first reference is behind a wall.
    for (reference, end) in [(3.0, 2.0), (-1.0, -1.0)] {
        mpc.set_reference(&[reference, 0.0], &[]).unwrap();
        for _ in 0..150 {
            assert_eq!(mpc.solve(&state).unwrap().status(), QpStatus::Optimal, "{state:?}");
            state = push(state, mpc.input()[0]);
            assert!(mpc.input()[0].abs() <= 1.0 && state[1].abs() < 0.50001 && state[0] < 2.00001);
        }
        assert!((state[0] - end).abs() < 1e-3);
    }
}

#[test]
fn when_a_bound_cannot_hold_it_brakes_as_hard_as_it_can() {
    let ((a, b), speed) = (MASS, [Bound::state(1, -0.5, 0.5)]);
    let definition = MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 10).input_bounds(&[-1.0], &[1.0]);
    let (mut mpc, mut state) = (controller(&definition.bounds(&speed)), [-5.0, 1.25]);
    for _ in 0..7 {
        let report = mpc.solve(&state).unwrap();
        state = push(state, mpc.input()[0]);
        assert_eq!((report.status(), mpc.input()), (QpStatus::Infeasible, &[-1.0][..]));
        assert!((report.violation() - (state[1] - 0.5)).abs() < 1e-4);
    }
    assert_eq!(mpc.solve(&state).unwrap().status(), QpStatus::Optimal);
}

#[test]
fn a_plan_that_is_cut_short_is_unfinished_even_if_the_bounds_cannot_hold() {
    let ((a, b), bounds) = (MASS, [Bound::state(0, -9.0, 1.0), Bound::state(1, -0.5, 0.5)]);
    let definition = MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 10).input_bounds(&[-1.0], &[1.0]);
    let (mut mpc, mut status) = (controller(&definition.bounds(&bounds)), QpStatus::Unfinished);
    for limit in 0..100 {
        mpc.forget();
        mpc.set_max_iterations(limit);
        let report = mpc.solve(&[0.9, 0.8]).unwrap();
        status = report.status();
        // Braking at 1 m/s² from 0.8 m/s takes 0.32 m, and the wall is 0.1 m away.
        let is_best = (report.violation() - 0.22).abs() < 1e-4;
        assert!(is_best || status == QpStatus::Unfinished, "{limit}: {report:?}");
    }
    assert_eq!(status, QpStatus::Infeasible);
}

#[test]
fn an_unstable_plant_over_a_long_horizon_is_as_good_in_f32() {
    fn first_inputs<T: Real>() -> Vec<f64> {
        // Left alone, it grows a millionfold over the horizon.
        let (a, b) =
            (Matrix2::new(1.04, 0.05, 1.6, 1.04).map(T::of), Vector2::new(0.01, 0.4).map(T::of));
        let (q, r, limit) = (Matrix2::identity(), [[T::ONE]], [[-T::ONE], [T::ONE]]);
        let mut mpc =
            controller(&MpcDef::new(&a, &b, &q, &r, 50).input_bounds(&limit[0], &limit[1]));
        assert_eq!(mpc.solve(&[T::of(0.24), T::ZERO]).unwrap().status(), QpStatus::Optimal);
        mpc.plan().iter().map(|input| input.as_f64()).collect()
    }
    let (narrow, wide) = (first_inputs::<f32>(), first_inputs::<f64>());
    assert_eq!(wide[..4], [-1.0; 4]);
    assert!(narrow.iter().zip(wide).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn whatever_happens_the_input_is_within_its_bounds() {
    let ((a, b), speed) = (MASS, [Bound::state(1, -0.5, 0.5)]);
    let definition = MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 10).input_bounds(&[0.25], &[1.0]);
    let (mut mpc, mut rng, mut seen) =
        (controller(&definition.bounds(&speed)), Rng::with_seed(5), Vec::new());
    assert_eq!(mpc.input(), [0.25]);
    for _ in 0..5000 {
        let mut number = || match rng.u8(..8) {
            0 => f32::from_bits(rng.u32(..)),
            1 => f32::NAN,
            _ => rng.f32() * 2.0 - 1.0,
        };
        let (state, reference) = ([number(), number()], [number(), number()]);
        let _ = mpc.set_reference(&reference, &[]);
        mpc.set_max_iterations(rng.u32(..40));
        let status = mpc.solve(&state).map(|report| report.status()).ok();
        assert!(mpc.plan().iter().all(|input| (0.25..=1.0).contains(input)));
        seen.push(status);
    }
    let all =
        [None, Some(QpStatus::Optimal), Some(QpStatus::Infeasible), Some(QpStatus::Unfinished)];
    assert!(all.iter().all(|status| seen.contains(status)));
}

#[test]
fn a_definition_that_is_refused_changes_nothing() {
    let (a, b) = MASS;
    let good = MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 5);
    let mut mpc = controller(&good);
    let _ = mpc.solve(&[1.0, 0.0]).unwrap();
    let before = mpc.plan().to_vec();
    for (definition, words) in [
        (MpcDef::new(&a, &[[0.0], [0.0]], &WEIGHTS, &[[0.1]], 5), "cannot be stabilised"),
        (MpcDef::new(&a, &b, &WEIGHTS, &[[0.1]], 6), "same size"),
        (MpcDef::new(&a, &b, &[[1.0]], &[[0.1]], 5), "q must be 2 by 2, not 1 by 1"),
        (good.terminal(MatrixView::diagonal(&[1.0, -1.0])), "terminal cost must be positive"),
        (good.input_bounds(&[1.0], &[0.0]), "lower bound 0"),
        (good.drift(&[0.0]), "the drift must have 2 values"),
    ] {
        assert!(mpc.replace(&definition).unwrap_err().to_string().contains(words), "{words}");
    }
    let _ = mpc.solve(&[1.0, 0.0]).unwrap();
    assert_eq!(mpc.plan(), before);
}
