//! The error and lag that the crate's `manual.md` gives; `--nocapture` prints them.

use std::f64::consts::TAU;

use kinelet_math::Real;
use kinelet_measure::*;

use crate::ms;

in_both_precisions!(
    the_tracking_loop_has_under_a_fifth_of_the_error_of_a_plain_difference,
    edge_timing_is_the_best_on_a_slow_shaft,
);

const UNIT: f64 = TAU / 4096.0;

/// The RMS velocity error, rad/s, and the lag, s, for a 12-bit encoder at 1 kHz.
fn score<T: Real>(
    estimator: &mut dyn Feed<T, Value = T, Sample = i64>,
    motion: fn(f64) -> [f64; 3],
) -> (f64, f64) {
    let (mut squares, mut along, mut scale) = (0.0, 0.0, 0.0);
    for step in 0..11_000 {
        let [angle, velocity, acceleration] = motion(step as f64 / 1e3);
        let count = (angle / UNIT + 0.3).floor() as i64;
        let error = estimator.sample(ms(step), count).unwrap().as_f64() - velocity;
        if step >= 1_000 {
            // A lag shows as an error of minus that time times the acceleration.
            squares += error * error;
            along -= error * acceleration;
            scale += acceleration * acceleration;
        }
    }
    ((squares / 1e4).sqrt(), along / scale)
}

/// The RMS errors, starting with the plain difference and the tracking loop, and ending with edge
/// timing.
fn compare<T: Real>(title: &str, motion: fn(f64) -> [f64; 3]) -> [f64; 7] {
    let counts = || Counts::new(T::of(UNIT));
    let estimators: [(_, &mut dyn Feed<T, Value = T, Sample = i64>); 7] = [
        ("plain difference", &mut FilteredDifference::new(counts(), Time::ZERO)),
        ("tracking loop, 8 ms", &mut TrackingLoop::new(counts(), ms(8))),
        ("filtered difference, 3 ms", &mut FilteredDifference::new(counts(), ms(3))),
        ("line, 6 samples", &mut WindowFit::new(counts(), Fit::Line, [Slot::EMPTY; 6])),
        ("parabola, 32 samples", &mut WindowFit::new(counts(), Fit::Parabola, [Slot::EMPTY; 32])),
        ("differentiate", &mut Differentiate::new(counts())),
        ("edge timing", &mut EdgeTiming::new(counts(), ms(200))),
    ];
    estimators.map(|(name, estimator)| {
        let (error, lag) = score(estimator, motion);
        let lag =
            if lag.is_finite() { format!(", lag {:.2} ms", lag * 1e3) } else { String::new() };
        println!("{title}, f{}: {name}: {error:.5} rad/s{lag}", T::BITS);
        error
    })
}

fn the_tracking_loop_has_under_a_fifth_of_the_error_of_a_plain_difference<T: Real>() {
    let [plain, tracking, ..] = compare::<T>("1 rad, 1 Hz", |t| {
        let (sin, cos) = (TAU * t).sin_cos();
        [sin, TAU * cos, -TAU * TAU * sin]
    });
    assert!(tracking <= plain / 5.0, "{tracking} against {plain}");
}

fn edge_timing_is_the_best_on_a_slow_shaft<T: Real>() {
    let [others @ .., edges] = compare::<T>("0.05 rad/s", |t| [0.05 * t, 0.05, 0.0]);
    assert!(others.iter().all(|other| edges < *other), "{edges} against {others:?}");
}
