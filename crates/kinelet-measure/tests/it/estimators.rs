use std::f64::consts::TAU;

use kinelet_math::{Real, Vector3};
use kinelet_measure::*;

use crate::{assert_near, ms, uneven_times};

in_both_precisions!(
    velocity_is_as_good_after_a_day_as_at_the_start,
    a_shaft_that_stops_between_counts_reads_zero,
    a_wrapping_microsecond_timer_makes_no_spike_and_no_stall,
    a_constant_acceleration_is_followed_at_uneven_times,
    the_tracking_loop_has_a_triple_pole,
    the_tracking_loop_is_stable_at_any_tuning_and_timing,
    a_window_forgets_a_glitch,
    repeating_a_time_loses_no_movement,
    seconds_between_samples_are_as_good_as_milliseconds,
    a_slow_shaft_is_timed_by_its_edges,
    dithering_on_one_edge_is_no_movement,
    vectors_are_estimated_by_components,
);

type Estimator<T> = Box<dyn Feed<T, Value = T, Sample = i64>>;

fn estimators<T: Real>(unit: f64) -> [Estimator<T>; 5] {
    let counts = || Counts::new(T::of(unit));
    [
        Box::new(TrackingLoop::new(counts(), ms(8))),
        Box::new(FilteredDifference::new(counts(), ms(4))),
        Box::new(WindowFit::new(counts(), Fit::Line, [Slot::EMPTY; 8])),
        Box::new(WindowFit::new(counts(), Fit::Parabola, [Slot::EMPTY; 32])),
        Box::new(EdgeTiming::new(counts(), ms(200))),
    ]
}

fn velocity_is_as_good_after_a_day_as_at_the_start<T: Real>() {
    const DAY: u64 = 86_400_000;
    let unit = TAU / 16_384.0;
    let reading = |step: u64| (0.1 * step as f64 / unit) as u64 % 16_384;
    // The counter sees the whole day, at the longest interval that keeps under half a turn.
    let early = WrappingCounter::with_bits(14).unwrap();
    let mut late = early.clone();
    for step in (0..DAY).step_by(30) {
        late.update(reading(step)).unwrap();
    }
    assert_near(late.update(reading(DAY)).unwrap() as f64 * unit, 8.64e6, unit);

    // An offset and a gear ratio on the way must not cost the precision either.
    let geared =
        Scale::new(Minus::new(Counts::new(T::of(unit / 2.0)), Constant::<T>::new(T::ONE)), T::TWO);
    let geared: Estimator<T> = Box::new(TrackingLoop::new(geared, ms(8)));
    for mut estimator in estimators::<T>(unit).into_iter().chain([geared]) {
        let [start, end] = [(0, early.clone()), (DAY, late.clone())].map(|(first, mut counter)| {
            let errors = (first..first + 2_000).map(|step| {
                let count = counter.update(reading(step)).unwrap();
                estimator.sample(ms(step), count).unwrap().as_f64() - 100.0
            });
            let errors: Vec<_> = errors.collect();
            (errors[500..].iter().map(|error| error * error).sum::<f64>() / 1_500.0).sqrt()
        });
        assert!(start < unit / 1e-3 && end < 1.05 * start, "{start} then {end}");
    }
}

fn a_shaft_that_stops_between_counts_reads_zero<T: Real>() {
    for sense in [1, -1] {
        for mut estimator in estimators::<T>(1.0) {
            let velocities = (0..1_000).map(|step| {
                estimator.sample(ms(step), sense * (step.min(505) / 10) as i64).unwrap().as_f64()
            });
            let velocities: Vec<_> = velocities.collect();
            assert_near(
                velocities[400..500].iter().sum::<f64>() / 100.0,
                100.0 * sense as f64,
                0.1,
            );
            assert_near(velocities[999], 0.0, 1e-9);
        }
    }
}

fn a_wrapping_microsecond_timer_makes_no_spike_and_no_stall<T: Real>() {
    for mut estimator in estimators::<T>(1e-3) {
        let mut timer = Timer::new(1_000_000, 32).unwrap();
        for step in 0..1_000u32 {
            let micros = (u32::MAX - 600_300).wrapping_add(1_000 * step);
            let time = timer.update(micros.into()).unwrap();
            assert_eq!(time, ms(step.into()));
            let velocity = estimator.sample(time, 5 * i64::from(step)).unwrap();
            if step > 300 {
                assert_near(velocity, 5.0, 1e-4);
            }
        }
    }
}

fn a_constant_acceleration_is_followed_at_uneven_times<T: Real>() {
    // The filtered difference lags by τ and about half an interval; the others not at all.
    let [tracking, filtered, _, parabola, _] = estimators::<T>(1e-12);
    for (mut estimator, lag, slack) in
        [(tracking, 0.0, 1e-4), (parabola, 0.0, 1e-4), (filtered, 4.6e-3, 2e-3)]
    {
        for time in uneven_times(600) {
            let t: f64 = time.seconds();
            let velocity = estimator.sample(time, ((3.0 * t * t - t) * 1e12) as i64).unwrap();
            if t > 0.3 {
                assert_near(velocity, 6.0 * (t - lag) - 1.0, slack);
                assert_near(estimator.derivative(1).unwrap(), 6.0, 200.0 * slack);
            }
        }
    }
}

fn the_tracking_loop_has_a_triple_pole<T: Real>() {
    // After a step, the error obeys (z − θ)³ = 0 with θ = τ / (τ + h).
    let (mut tracking, theta) = (TrackingLoop::new(Input::<T>::new(), ms(3)), 0.75);
    tracking.sample(ms(0), T::ZERO).unwrap();
    let errors = (1..30).map(|step| {
        tracking.sample(ms(step), T::ONE).unwrap();
        1.0 - tracking.position().as_f64()
    });
    let errors: Vec<_> = errors.collect();
    assert_near(errors[0], theta * theta * theta, 1e-6);
    for e in errors.windows(4) {
        assert_near(e[3], theta * (3.0 * e[2] - theta * (3.0 * e[1] - theta * e[0])), 1e-6);
    }
}

fn the_tracking_loop_is_stable_at_any_tuning_and_timing<T: Real>() {
    let mut random = fastrand::Rng::with_seed(5);
    for micros in [0, 10, 1_000, 8_000, 100_000] {
        let mut tracking = TrackingLoop::new(Counts::new(T::of(1e-6)), Time::from_micros(micros));
        let mut now = 0;
        for _ in 0..20_000 {
            // Intervals from 10 µs to 0.1 s, at 1 unit a second.
            now += 10f64.powf(1.0 + 4.0 * random.f64()) as u64;
            tracking.sample(Time::from_micros(now), now as i64).unwrap();
        }
        assert_near(tracking.velocity(), 1.0, 1e-3);
    }
}

fn a_window_forgets_a_glitch<T: Real>() {
    let mut fit = WindowFit::new(Counts::new(T::ONE), Fit::Parabola, [Slot::EMPTY; 5]);
    let mut sample = |step| fit.sample(ms(step), if step == 10 { 1_000 } else { 0 }).unwrap();
    let disturbed: Vec<_> = (0..20).filter(|&step| sample(step) != T::ZERO).collect();
    assert_eq!(disturbed, [10, 11, 12, 13, 14]);
}

fn a_slow_shaft_is_timed_by_its_edges<T: Real>() {
    const BETWEEN_EDGES: u64 = 12_345;
    for captured in [false, true] {
        let mut edges = EdgeTiming::new(Counts::new(T::ONE), ms(100));
        for step in 0..500 {
            let count = step * 1_000 / BETWEEN_EDGES;
            if captured {
                edges.capture(Time::from_micros(count * BETWEEN_EDGES));
            }
            let velocity = edges.sample(ms(step), count as i64).unwrap();
            if count >= 2 {
                // Without capture, the interval is right to within one sample.
                let slack = if captured { 1e-4 } else { 1e3 / 11.345 - 1e3 / 12.345 };
                assert_near(velocity, 1e6 / BETWEEN_EDGES as f64, slack);
            }
        }
        // 50 ms after the last edge, the shaft cannot be doing more than 20 counts a second.
        assert_near(edges.sample(ms(544), 40).unwrap(), 20.0, 0.1);
    }
    let mut uncounted = EdgeTiming::new(Input::<T>::new(), ms(100));
    assert_eq!(uncounted.sample(ms(0), T::ONE), Err(MeasureError::NotCounted));
}

fn dithering_on_one_edge_is_no_movement<T: Real>() {
    let mut edges = EdgeTiming::new(Counts::new(T::ONE), ms(100));
    for step in 0..20 {
        assert_eq!(edges.sample(ms(step), (step % 2) as i64), Ok(T::ZERO));
    }
}

fn vectors_are_estimated_by_components<T: Real>() {
    let input = Input::<T, Vector3<T>>::new;
    let velocity = Vector3::new(T::ONE, -T::TWO, T::ZERO);
    let estimators: [&mut dyn Feed<T, Value = Vector3<T>, Sample = Vector3<T>>; 4] = [
        &mut TrackingLoop::new(input(), ms(4)),
        &mut FilteredDifference::new(input(), ms(4)),
        &mut WindowFit::new(input(), Fit::Parabola, [Slot::EMPTY; 16]),
        &mut Differentiate::new(LowPass::new(input(), ms(4))),
    ];
    for estimator in estimators {
        for time in uneven_times(200) {
            estimator.sample(time, velocity * time.seconds::<T>()).unwrap();
        }
        assert_near((estimator.value() - velocity).amax(), 0.0, 1e-4);
    }
}

fn repeating_a_time_loses_no_movement<T: Real>() {
    for mut estimator in estimators::<T>(1e-3) {
        for step in 0..400 {
            let velocity = estimator.sample(ms(step), 5 * step as i64).unwrap();
            assert_near(
                estimator.sample(ms(step), 5 * step as i64 + 2).unwrap(),
                velocity.as_f64(),
                1e-5,
            );
        }
        assert_near(estimator.value(), 5.0, 1e-4);
    }
}

fn seconds_between_samples_are_as_good_as_milliseconds<T: Real>() {
    let counts = || Counts::new(T::ONE);
    let estimators: [Estimator<T>; 2] = [
        Box::new(TrackingLoop::new(counts(), Time::from_secs(20))),
        Box::new(WindowFit::new(counts(), Fit::Parabola, [Slot::EMPTY; 8])),
    ];
    for mut estimator in estimators {
        for seconds in (0..=1_000).step_by(10) {
            estimator.sample(Time::from_secs(seconds), (seconds * seconds) as i64).unwrap();
        }
        assert_near(estimator.value(), 2_000.0, 0.01);
    }
}
