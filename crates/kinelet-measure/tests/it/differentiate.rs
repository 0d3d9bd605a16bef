use std::f64::consts::TAU;

use kinelet_math::{Real, Vector3};
use kinelet_measure::*;

use crate::{assert_near, ms};

in_both_precisions!(
    the_estimate_is_zero_then_first_order_then_a_parabola,
    the_operands_own_derivative_is_used_and_one_fewer_offered,
    the_estimate_can_be_forced,
    replacing_the_operand_starts_afresh,
    a_vector_is_differentiated_by_components,
);

fn sine<T: Real>() -> Sinusoid<T> {
    Sinusoid::new(T::ONE, Frequency::from_hertz(1.0).unwrap())
}

fn the_estimate_is_zero_then_first_order_then_a_parabola<T: Real>() {
    let mut rate = Differentiate::new(Input::<T>::new());
    assert!(rate.is_using_approximation() && !rate.forces_approximation());
    // Seconds, sample, estimate. A repeated time keeps the estimate and replaces the sample.
    for (t, f, expected) in [(1, 9, 0), (1, 1, 0), (2, 4, 3), (4, 16, 9), (4, 20, 9), (5, 25, 1)] {
        assert_eq!(rate.sample(Time::from_secs(t), T::of_i32(f)), Ok(T::of_i32(expected)));
    }
    assert_eq!((rate.derivative_count(), rate.derivative(1)), (0, None));
}

fn the_operands_own_derivative_is_used_and_one_fewer_offered<T: Real>() {
    let twice_integrated = Integrate::new(Integrate::new(Input::<T>::new(), T::ZERO), T::ZERO);
    let mut rate = Differentiate::new(twice_integrated);
    rate.sample(ms(0), T::TWO).unwrap();
    assert_near(rate.sample(ms(500), T::TWO).unwrap(), 1.0, 1e-6);
    assert!(!rate.is_using_approximation());
    assert_eq!((rate.operand().derivative_count(), rate.derivative_count()), (2, 1));
    assert_eq!((rate.derivative(1), rate.derivative(2)), (Some(T::TWO), None));
    let second = Differentiate::new(rate);
    assert!(!second.is_using_approximation());
    assert!(Differentiate::new(second).is_using_approximation());
}

fn the_estimate_can_be_forced<T: Real>() {
    let mut rate = Differentiate::new(sine::<T>());
    rate.update(ms(0)).unwrap();
    assert_near(rate.value(), TAU, 1e-6);
    let version = rate.state_version();
    rate.set_force_approximation(true);
    assert!(rate.is_using_approximation() && rate.forces_approximation());
    assert_ne!(rate.state_version(), version);
    rate.update(ms(0)).and(rate.update(ms(250))).unwrap();
    assert_near(rate.value(), 4.0, 1e-6);
    assert_eq!(rate.derivative_count(), 0);
    rate.set_force_approximation(false);
    assert_near(rate.value(), 0.0, 1e-6);
}

fn replacing_the_operand_starts_afresh<T: Real>() {
    let (mut input, mut sine) = (Input::<T>::new(), sine::<T>());
    input.set_input(T::TWO).unwrap();
    let mut rate = Differentiate::new(&mut input as &mut dyn Measure<T, Value = T>);
    rate.update(ms(900)).unwrap();
    let old = rate.set_operand(&mut sine);
    rate.update(ms(500)).unwrap();
    assert_near(rate.value(), -TAU, 1e-5);
    assert_eq!(old.value(), T::TWO);

    let mut rate = Differentiate::new(Input::<T>::new());
    let version = rate.state_version();
    rate.sample(ms(0), T::ONE).and(rate.sample(ms(1), T::TWO)).unwrap();
    rate.set_operand(Input::new());
    assert_eq!(rate.sample(ms(2), T::PI), Ok(T::ZERO));
    assert_ne!(rate.state_version(), version);
}

fn a_vector_is_differentiated_by_components<T: Real>() {
    let mut rate = Differentiate::new(Input::<T, Vector3<T>>::new());
    let point = Vector3::new(T::ONE, -T::TWO, T::ZERO);
    rate.sample(ms(0), Vector3::zeros()).unwrap();
    let bad = Vector3::new(T::ONE, T::ONE, T::INFINITY);
    assert_eq!(rate.sample(ms(250), bad), Err(MeasureError::NotFinite));
    assert_eq!(rate.sample(ms(500), point), Ok(point * T::TWO));
}
