use std::f64::consts::TAU;

use kinelet_math::{Real, Vector3};
use kinelet_measure::*;

use crate::{assert_near, ms, uneven_times};

in_both_precisions!(
    arithmetic_carries_derivatives,
    a_sinusoid_is_in_phase_after_a_hundred_million_steps,
    an_integral_is_exact_for_a_ramp_and_keeps_small_rates,
    a_delay_of_zero_is_the_signal_itself,
    a_delayed_ramp_is_the_ramp_shifted,
    a_history_that_is_too_short_says_so,
    extremes_keep_the_sign_and_the_earliest_time,
    a_hold_keeps_to_its_grid,
    a_low_pass_gives_the_exact_ramp_response,
    quantizing_rounds_down_on_both_sides_of_zero,
);

#[test]
fn a_chain_fits_in_a_static() {
    type Chain = Extreme<f32, Delay<f32, TrackingLoop<f32, Counts<f32>>, [Slot<f32>; 4]>>;
    const VELOCITY: TrackingLoop<f32, Counts<f32>> =
        TrackingLoop::new(Counts::new(1.0), Time::ZERO);
    static CHAIN: std::sync::Mutex<Chain> = std::sync::Mutex::new(Extreme::new(
        Delay::new(VELOCITY, Time::ZERO, [Slot::EMPTY; 4]),
        ExtremeKind::Maximum,
    ));
    assert_eq!(CHAIN.lock().unwrap().sample(ms(0), 5), Ok(0.0));
}

fn arithmetic_carries_derivatives<T: Real>() {
    // 3 t + 2 sin(4π t + 0.5) − 7 + 1
    let sine =
        Sinusoid::<T>::new(T::TWO, Frequency::from_period(ms(500)).unwrap()).with_phase(T::HALF);
    let sum = Plus::new(Scale::new(Seconds::new(), T::of(3.0)), sine);
    let sum = Minus::new(sum, Constant::<T>::new(T::of(7.0)));
    let mut sum = Plus::new(Variable::<T>::new(T::ZERO), sum);
    sum.sample(ms(100), T::ONE).unwrap();
    let (rate, (sin, cos)) = (2.0 * TAU, (0.2 * TAU + 0.5).sin_cos());
    let wave = [sin, rate * cos, -rate.powi(2) * sin, -rate.powi(3) * cos, rate.powi(4) * sin];
    for (order, (wave, rest)) in (0..).zip(wave.into_iter().zip([-5.7, 3.0, 0.0, 0.0, 0.0])) {
        let expected = 2.0 * wave + rest;
        assert_near(sum.derivative(order).unwrap(), expected, 1e-5 * expected.abs());
    }
    let sampled = Plus::new(sum, Input::<T>::new());
    assert_eq!((sampled.derivative_count(), sampled.derivative(1)), (0, None));
}

fn a_sinusoid_is_in_phase_after_a_hundred_million_steps<T: Real>() {
    let end = (0..100_000_000).fold(Time::ZERO, |time, _| time + ms(1));
    assert_eq!(end, Time::from_secs(100_000));
    let frequencies = [(Frequency::from_hertz(37.5), 37.5), (Frequency::from_period(ms(40)), 25.0)];
    for (frequency, hertz) in frequencies {
        let mut sine = Sinusoid::<T>::new(T::ONE, frequency.unwrap());
        for step in 0..100 {
            sine.update(end + ms(step)).unwrap();
            let expected = (TAU * hertz * step as f64 / 1e3).sin();
            assert_near(sine.value(), expected, if T::BITS == 32 { 5e-7 } else { 1e-12 });
        }
    }
    assert_eq!([-1.0, f64::NAN, 1e9].map(Frequency::from_hertz), [None; 3]);
    assert_eq!(Frequency::from_period(Time::ZERO), None);
}

fn an_integral_is_exact_for_a_ramp_and_keeps_small_rates<T: Real>() {
    let mut area = Integrate::new(Seconds::<T>::new(), T::ONE);
    for time in uneven_times(1_000) {
        area.update(time).unwrap();
        assert_near(area.value(), 1.0 + time.seconds::<f64>().powi(2) / 2.0, 2e-7);
    }
    let mut creep = Integrate::new(Constant::<T>::new(T::of(5e-5)), T::ZERO);
    creep.set_value(T::ONE).unwrap();
    (0..=10_000).for_each(|step| creep.update(ms(step)).unwrap());
    assert_near(creep.value(), 1.0005, 2e-7);
}

fn a_delay_of_zero_is_the_signal_itself<T: Real>() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut delayed = Delay::new(Input::<T>::new(), Time::ZERO, [Slot::EMPTY; 2]);
    for time in uneven_times(100).flat_map(|time| [time; 2]) {
        let sample = T::of(random.f64());
        assert_eq!(delayed.sample(time, sample), Ok(sample));
    }
}

fn a_delayed_ramp_is_the_ramp_shifted<T: Real>() {
    for micros in [1, 100, 1_000, 7_300] {
        let (delay, start) = (Time::from_micros(micros), ms(2));
        let slots = vec![Slot::EMPTY; micros as usize / 200 + 2];
        let mut delayed = Delay::new(Seconds::<T>::new(), delay, slots);
        for time in uneven_times(300).map(|time| time + start) {
            delayed.update(time).unwrap();
            assert_near(delayed.value(), start.max(time - delay).seconds(), 1e-7);
        }
    }
}

fn a_history_that_is_too_short_says_so<T: Real>() {
    let short = Err(MeasureError::HistoryTooShort);
    let mut delayed = Delay::new(Input::<T>::new(), ms(3), [Slot::EMPTY; 3]);
    let results = [0, 1, 2, 3].map(|step| delayed.sample(ms(step), T::of(step as f64)));
    assert_eq!(results, [Ok(T::ZERO), Ok(T::ZERO), Ok(T::ZERO), short]);
    delayed.set_delay(ms(2));
    assert_eq!(delayed.sample(ms(4), T::ZERO), Ok(T::TWO));
    assert_eq!(Delay::new(Input::<T>::new(), ms(0), []).sample(ms(0), T::ONE), short);
    let mut fit = WindowFit::new(Input::<T>::new(), Fit::Parabola, [Slot::EMPTY; 2]);
    assert_eq!(fit.sample(ms(0), T::ONE), short);
}

fn extremes_keep_the_sign_and_the_earliest_time<T: Real>() {
    use ExtremeKind::*;
    for (kind, value, step) in [(Minimum, -5, 2), (Maximum, 5, 3), (MinAbs, -1, 1), (MaxAbs, -5, 2)]
    {
        let mut extreme = Extreme::new(Input::<T>::new(), kind);
        assert_eq!(extreme.time(), None);
        for (step, sample) in (0..).zip([2, -1, -5, 5, 1, -5, 5]) {
            extreme.sample(ms(step), T::of_i32(sample)).unwrap();
        }
        assert_eq!((extreme.value(), extreme.time()), (T::of_i32(value), Some(ms(step))));
    }
    let vector = |components: [i32; 3]| Vector3::from(components.map(T::of_i32));
    let mut extreme = Extreme::new(Input::<T, Vector3<T>>::new(), Maximum);
    extreme.sample(ms(0), vector([-1, 5, 0])).unwrap();
    assert_eq!(extreme.sample(ms(1), vector([-2, 4, 3])), Ok(vector([-1, 5, 3])));
}

fn a_hold_keeps_to_its_grid<T: Real>() {
    let mut hold = SampleAndHold::new(Input::<T>::new(), ms(10));
    for (now, held) in [(3, 3), (12, 3), (14, 14), (22, 14), (23, 23), (58, 58), (62, 58), (63, 63)]
    {
        assert_eq!(hold.sample(ms(now), T::of(now as f64)), Ok(T::of_i32(held)));
    }
    let mut hold = SampleAndHold::on_demand(Input::<T>::new());
    hold.sample(ms(1), T::ONE).unwrap();
    assert_eq!(hold.sample(ms(9_999), T::TWO), Ok(T::ONE));
    hold.trigger();
    assert_eq!(hold.sample(ms(10_000), T::TWO), Ok(T::TWO));
    assert_eq!(hold.sample(ms(10_001), T::PI), Ok(T::TWO));
}

fn a_low_pass_gives_the_exact_ramp_response<T: Real>() {
    for micros in [0, 100, 20_000] {
        let tau = micros as f64 / 1e6;
        let mut filter = LowPass::new(Seconds::<T>::new(), Time::from_micros(micros));
        filter.update(Time::ZERO).unwrap();
        for time in uneven_times(200).skip(1) {
            filter.update(time).unwrap();
            let t: f64 = time.seconds();
            let rate = 1.0 - (-t / tau).exp();
            assert_near(filter.value(), t - tau * rate, 1e-7);
            assert_near(filter.derivative(1).unwrap_or(T::ONE), rate, 1e-5);
        }
    }
}

fn quantizing_rounds_down_on_both_sides_of_zero<T: Real>() {
    let mut counts = Quantize::new(Input::<T>::new(), T::HALF);
    for (sample, expected) in [(0.9, 0.5), (1.0, 1.0), (-0.1, -0.5), (-1.0, -1.0)] {
        assert_eq!(counts.sample(ms(0), T::of(sample)), Ok(T::of(expected)));
    }
}

#[test]
fn quantizing_keeps_every_count_of_a_large_operand() {
    let mut coarse = Quantize::new(Counts::new(0.25_f32), 1.0);
    for (fine, expected) in [((1 << 40) + 7, (1 << 38) + 1), (-(1 << 40) - 1, -(1 << 38) - 1)] {
        coarse.sample(ms(0), fine).unwrap();
        assert_eq!(coarse.count(), expected);
    }
}

#[test]
fn whole_turns_are_not_edges() {
    let mut speed = EdgeTiming::new(Unwrap::new(Input::<f32>::new()), ms(100));
    assert_eq!(speed.sample(ms(0), 1.0), Err(MeasureError::NotCounted));
}
