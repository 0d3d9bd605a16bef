//! Tests of `kinelet-measure` through its public API.
#![allow(clippy::disallowed_methods, reason = "expected values come from the standard library")]

/// Runs each generic function as a test in `f32` and in `f64`.
macro_rules! in_both_precisions {
    ($($name:ident),+ $(,)?) => {
        mod single { $(#[test] fn $name() { super::$name::<f32>() })+ }
        mod double { $(#[test] fn $name() { super::$name::<f64>() })+ }
    };
}

mod comparison;
mod contract;
mod differentiate;
mod estimators;
mod noise;
mod operators;
mod simbody;
mod wrapping;

use kinelet_math::Real;
use kinelet_measure::Time;

fn ms(millis: u64) -> Time {
    Time::from_millis(millis)
}

#[track_caller]
fn assert_near<T: Real>(got: T, expected: f64, tolerance: f64) {
    assert!((got.as_f64() - expected).abs() <= tolerance, "got {got}, expected {expected}");
}

/// `count` times from zero, 0.2 to 1.8 ms apart.
fn uneven_times(count: usize) -> impl Iterator<Item = Time> {
    let (mut random, mut next) = (fastrand::Rng::with_seed(7), Time::ZERO);
    std::iter::repeat_with(move || {
        let now = next;
        next += Time::from_nanos(random.u64(200_000..1_800_000));
        now
    })
    .take(count)
}
