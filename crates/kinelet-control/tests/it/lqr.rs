//! Gains, against closed forms and against Riccati's recursion run until it settles.

use fastrand::Rng;
use kinelet_control::{ControlError, KalmanGain, Lqr, MatrixView};
use kinelet_math::Real;
use kinelet_math::nalgebra::{Matrix2, Matrix4, SMatrix, Vector2};
use kinelet_state::Word;

type Matrix<const R: usize, const C: usize> = SMatrix<f64, R, C>;

fn gain<T: Real, const X: usize, const U: usize>(
    a: &Matrix<X, X>,
    b: &Matrix<X, U>,
    q: &Matrix<X, X>,
    r: &Matrix<U, U>,
) -> Result<Matrix<U, X>, ControlError> {
    let mut memory = vec![Word::UNINIT; Lqr::<T>::words(X, U)];
    let lqr = Lqr::new(&a.map(T::of), &b.map(T::of), &q.map(T::of), &r.map(T::of), &mut memory)?;
    Ok(lqr.gain().to_matrix::<U, X>().unwrap().map(T::as_f64))
}

fn by_recursion<const X: usize, const U: usize>(
    a: &Matrix<X, X>,
    b: &Matrix<X, U>,
    q: &Matrix<X, X>,
    r: &Matrix<U, U>,
    steps: usize,
) -> Matrix<U, X> {
    let (mut cost, mut gain) = (Matrix::<X, X>::identity(), Matrix::<U, X>::zeros());
    for _ in 0..steps {
        gain = (r + b.transpose() * cost * b).try_inverse().unwrap() * b.transpose() * cost * a;
        let closed = a - b * gain;
        cost = q + gain.transpose() * r * gain + closed.transpose() * cost * closed;
    }
    gain
}

#[test]
fn random_plants_get_the_gain_of_an_endless_horizon() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        let mut entry = |_, _| rng.f64() * 2.0 - 1.0;
        let (a, b) = (Matrix::<5, 5>::from_fn(&mut entry), Matrix::<5, 2>::from_fn(&mut entry));
        let (c, d) = (Matrix::<2, 5>::from_fn(&mut entry), Matrix::<2, 2>::from_fn(&mut entry));
        let (q, r) = (c.transpose() * c, d.transpose() * d + Matrix2::identity() * 0.1);
        let expected = by_recursion(&a, &b, &q, &r, 1000);
        let error =
            |gain: Result<Matrix<2, 5>, _>| (gain.unwrap() - expected).amax() / expected.amax();
        assert!(error(gain::<f64, 5, 2>(&a, &b, &q, &r)) < 1e-10);
        assert!(error(gain::<f32, 5, 2>(&a, &b, &q, &r)) < 1e-4);
    }
}

#[test]
fn a_fast_loop_gets_its_gains_in_f32_at_any_price_of_input() {
    for (step, price) in [(1e-3, 1.0), (1e-3, 1e-8), (1e-3, 1e4), (1e-4, 1.0), (2e-2, 1e-6)] {
        #[rustfmt::skip]
        let rates = Matrix4::new(
            0.0, 0.0, 1.0, 0.0,
            0.0, 0.0, 0.0, 1.0,
            0.0, -2.0, 0.0, 0.0,
            0.0, 30.0, 0.0, 0.0,
        );
        let (a, b) =
            (Matrix4::identity() + rates * step, Matrix::<4, 1>::new(0.0, 0.0, 1.0, -2.5) * step);
        let (q, r) = (Matrix4::from_diagonal(&[100.0, 100.0, 1.0, 1.0].into()), [[price]].into());
        let expected = by_recursion(&a, &b, &q, &r, (60.0 / step) as usize);
        let error =
            (gain::<f32, 4, 1>(&a, &b, &q, &r).unwrap() - expected).component_div(&expected);
        assert!(error.amax() < 5e-3, "{step} s, {price}: {error}");
    }
}

#[test]
fn growing_motion_with_no_weight_is_stabilised_at_the_least_effort() {
    // The pole at 2 is mirrored to 1/2.
    let [a, b, q, r] = [2.0, 1.0, 0.0, 1.0].map(Matrix::<1, 1>::new);
    assert!((gain::<f64, 1, 1>(&a, &b, &q, &r).unwrap()[0] - 1.5).abs() < 1e-12);
    assert!((gain::<f32, 1, 1>(&a, &b, &q, &r).unwrap()[0] - 1.5).abs() < 1e-5);
}

#[test]
fn a_pair_that_cannot_be_stabilised_is_refused_in_any_axes() {
    for (angle, pole) in
        [0.0_f64, 0.3, 1.0, 2.0].into_iter().flat_map(|a| [0.9, 1.0, 1.001, 1.5].map(|p| (a, p)))
    {
        let turn = Matrix2::new(angle.cos(), -angle.sin(), angle.sin(), angle.cos());
        let a = turn * Matrix2::new(1.1, 0.3, 0.0, pole) * turn.transpose();
        let (b, q, r) = (turn * Vector2::x(), Matrix2::identity(), [[1.0]].into());
        let expected = (pole >= 1.0).then_some(ControlError::Unstabilizable);
        assert_eq!(gain::<f64, 2, 1>(&a, &b, &q, &r).err(), expected, "{angle}, {pole}");
        assert_eq!(gain::<f32, 2, 1>(&a, &b, &q, &r).err(), expected, "{angle}, {pole}");
    }
}

#[test]
fn bad_weights_are_named() {
    let (a, b) = (Matrix2::new(1.0, 0.1, 0.0, 1.0), Vector2::new(0.005, 0.1));
    let error = |q: [f64; 2], r: f64| {
        gain::<f32, 2, 1>(&a, &b, &Matrix2::from_diagonal(&q.into()), &[[r]].into()).unwrap_err()
    };
    assert_eq!(error([0.0, 1.0], 1.0), ControlError::Unweighted);
    assert_eq!(error([1.0, -0.1], 1.0).to_string(), "q must be positive semidefinite");
    assert_eq!(error([1.0, 1.0], 0.0).to_string(), "r must be positive definite");
}

#[test]
fn a_matrix_that_is_given_transposed_is_named() {
    let (a, identity) = ([[1.0, 0.1], [0.0, 1.0]], Matrix2::identity());
    let mut memory = [Word::UNINIT; KalmanGain::<f64>::words(2, 2)];
    let error = Lqr::new(&a, &[[0.005, 0.1]], &identity, &[[1.0]], &mut memory).unwrap_err();
    assert_eq!(error.to_string(), "b must be transposed, to have a row for each state");
    let error = KalmanGain::new(&a, &[[1.0], [0.0]], &identity, &[[1.0]], &mut memory).unwrap_err();
    assert_eq!(error.to_string(), "c must be transposed, to have a column for each state");
}

#[test]
fn motion_too_slow_for_f32_is_refused_with_that_cause() {
    let slow = |steps: f64| Matrix2::new(1.0, 0.0, 0.0, 1.0 - 1.0 / steps);
    let (b, q, r) = (Vector2::new(1e-3, 0.0), Matrix2::identity(), [[1.0]].into());
    assert!(gain::<f32, 2, 1>(&slow(2.5e5), &b, &q, &r).is_ok());
    assert!(gain::<f64, 2, 1>(&slow(3e5), &b, &q, &r).is_ok());
    let error = gain::<f32, 2, 1>(&slow(3e5), &b, &q, &r).unwrap_err().to_string();
    assert!(error.contains("in f32, a time constant of over 250,000 steps"), "{error}");
}

#[test]
fn the_filter_for_a_random_acceleration_is_kalatas() {
    // Kalata's α-β filter, for a tracking index of σ_a T² / σ_y.
    let (step, index) = (0.01_f64, 0.2_f64);
    let (a, kick) = (Matrix2::new(1.0, step, 0.0, 1.0), Vector2::new(0.5, 1.0 / step) * index);
    let root = (4.0 + index - (8.0 * index + index * index).sqrt()) / 4.0;
    let (alpha, beta) = (1.0 - root * root, 2.0 * (1.0 - root) * (1.0 - root));

    let mut memory = [Word::UNINIT; KalmanGain::<f64>::words(2, 1)];
    let (process, noise) = (kick * kick.transpose(), MatrixView::diagonal(&[1.0]));
    let filter = KalmanGain::new(&a, &[[1.0, 0.0]], &process, noise, &mut memory).unwrap();
    let mut estimate = [0.0; 2];
    filter.correct(&mut estimate, &[1.0]).unwrap();
    assert!((estimate[0] - alpha).abs() < 1e-12 && (estimate[1] - beta / step).abs() < 1e-10);
    assert_eq!(filter.gain().get(1, 0), estimate[1]);

    let blind = KalmanGain::new(&a, &[[0.0, 1.0]], &process, noise, &mut memory);
    assert_eq!(blind.unwrap_err(), ControlError::Undetectable);
}
