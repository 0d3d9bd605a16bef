//! What every measure with a memory promises.

use kinelet_math::Real;
use kinelet_measure::*;
use kinelet_state::{StateBuffer, StateError, step_state};

use crate::{ms, uneven_times};

in_both_precisions!(
    a_bad_sample_is_reported_and_leaves_no_trace,
    a_result_that_would_overflow_is_reported_and_leaves_no_trace,
    state_restored_into_a_new_measure_continues_with_the_same_bits,
    one_kind_of_measure_refuses_the_state_of_another,
    a_reset_measure_is_as_good_as_new,
    an_operands_auxiliary_variables_are_stepped_through_its_measure,
);

type Chain<T> = Box<dyn Feed<T, Value = T, Sample = T>>;

fn chains<T: Real>() -> Vec<Chain<T>> {
    let input = Input::<T>::new;
    let sine = Sinusoid::<T>::new(T::ONE, Frequency::from_hertz(3.0).unwrap());
    let sum = Plus::new(Scale::new(input(), T::TWO), Minus::new(sine, Seconds::new()));
    vec![
        Box::new(Differentiate::new(input())),
        Box::new(Integrate::new(sum, T::ONE)),
        Box::new(Delay::new(input(), ms(3), [Slot::EMPTY; 20])),
        Box::new(Extreme::new(input(), ExtremeKind::Maximum)),
        Box::new(Extreme::new(input(), ExtremeKind::MinAbs)),
        Box::new(SampleAndHold::new(input(), ms(7))),
        Box::new(LowPass::new(input(), ms(5))),
        Box::new(SampleAndHold::new(Noise::new(input(), T::ONE, 1), Time::ZERO)),
        Box::new(TrackingLoop::new(input(), ms(5))),
        Box::new(Differentiate::new(FilteredDifference::new(input(), ms(5)))),
        Box::new(WindowFit::new(input(), Fit::Parabola, [Slot::EMPTY; 7])),
        Box::new(EdgeTiming::new(Quantize::new(input(), T::of(0.1)), ms(50))),
        Box::new(Unwrap::with_period(input(), T::ONE)),
    ]
}

fn samples<T: Real>() -> Vec<(Time, T)> {
    let mut random = fastrand::Rng::with_seed(11);
    uneven_times(60).map(|time| (time + ms(1), T::of(random.f64()))).collect()
}

fn run<T: Real>(chain: &mut Chain<T>, samples: &[(Time, T)]) -> Vec<T> {
    samples.iter().map(|&(time, sample)| chain.sample(time, sample).unwrap()).collect()
}

fn a_bad_sample_is_reported_and_leaves_no_trace<T: Real>() {
    for (mut clean, mut abused) in chains::<T>().into_iter().zip(chains::<T>()) {
        for (time, sample) in samples() {
            for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
                assert_eq!(abused.sample(time, T::of(bad)), Err(MeasureError::NotFinite));
            }
            assert_eq!(abused.sample(time, sample), Ok(clean.sample(time, sample).unwrap()));
            let earlier = time - Time::from_nanos(1);
            assert_eq!(abused.sample(earlier, T::PI), Err(MeasureError::TimeReversed));
            assert_eq!(abused.value(), clean.value());
        }
    }
}

fn a_result_that_would_overflow_is_reported_and_leaves_no_trace<T: Real>() {
    let huge = T::ONE / T::MIN_POSITIVE * T::of(3.0);
    let mut refused = 0;
    for (mut clean, mut abused) in chains::<T>().into_iter().zip(chains::<T>()) {
        let samples = samples();
        let (before, after) = samples.split_at(30);
        assert_eq!(run(&mut abused, before), run(&mut clean, before));
        if abused.sample(after[0].0, huge).is_err() {
            assert_eq!(run(&mut abused, after), run(&mut clean, after));
            refused += 1;
        }
    }
    assert_eq!(refused, 6, "the five that differentiate, and the sum that doubles its input");
}

fn state_restored_into_a_new_measure_continues_with_the_same_bits<T: Real>() {
    let samples = samples();
    for split in [0, 1, 2, 30] {
        for (mut original, mut copy) in chains::<T>().into_iter().zip(chains::<T>()) {
            let (before, after) = samples.split_at(split);
            run(&mut original, before);
            let (mut integers, mut reals) = ([0; 64], [T::ZERO; 32]);
            let mut saved = StateBuffer::new(&mut integers, &mut reals);
            saved.save(&*original).unwrap();
            saved.reader().restore(&mut *copy).unwrap();
            assert_eq!(copy.value(), original.value());
            let expected = run(&mut original, after);
            assert_eq!(run(&mut copy, after), expected);
            saved.reader().restore(&mut *original).unwrap();
            assert_eq!(run(&mut original, after), expected);
        }
    }
}

fn one_kind_of_measure_refuses_the_state_of_another<T: Real>() {
    for (index, source) in chains::<T>().into_iter().enumerate() {
        let (mut integers, mut reals) = ([0; 64], [T::ZERO; 32]);
        let mut saved = StateBuffer::new(&mut integers, &mut reals);
        saved.save(&*source).unwrap();
        for (other, mut target) in chains::<T>().into_iter().enumerate() {
            let expected = if other == index { Ok(()) } else { Err(StateError::Incompatible) };
            assert_eq!(saved.reader().restore(&mut *target), expected);
        }
    }
}

fn a_reset_measure_is_as_good_as_new<T: Real>() {
    for mut chain in chains::<T>() {
        let first = run(&mut chain, &samples());
        chain.reset();
        assert_eq!(run(&mut chain, &samples()), first);
    }
}

fn an_operands_auxiliary_variables_are_stepped_through_its_measure<T: Real>() {
    /// A user's measure: a tank that fills at 2 units a second.
    struct Tank<T>(T);
    impl<T: Real> NumericState<T> for Tank<T> {
        fn auxiliary_count(&self) -> usize {
            1
        }
        fn auxiliary_values(&self, values: &mut [T]) {
            values[0] = self.0;
        }
        fn set_auxiliary_values(&mut self, values: &[T]) {
            self.0 = values[0];
        }
        fn auxiliary_rates(&self, rates: &mut [T]) {
            rates[0] = T::TWO;
        }
    }
    impl<T: Real> Measure<T> for Tank<T> {
        type Value = T;
        fn update(&mut self, _: Time) -> Result<(), MeasureError> {
            Ok(())
        }
        fn value(&self) -> T {
            self.0
        }
    }
    let mut flow = Differentiate::new(Tank(T::ZERO));
    flow.update(ms(0)).unwrap();
    step_state(&mut flow, ms(0), ms(500), &mut [T::ZERO; 2]).unwrap();
    flow.update(ms(500)).unwrap();
    assert_eq!(flow.value(), T::TWO);
}
