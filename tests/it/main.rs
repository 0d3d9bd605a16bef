//! Kinelet as an application sees it: through the `kinelet` crate alone.

/// Makes an `f32` and an `f64` test of each generic function named.
macro_rules! for_each_real {
    ($($test:ident),* $(,)?) => {
        mod single {$( #[test] fn $test() { super::$test::<f32>() } )*}
        mod double {$( #[test] fn $test() { super::$test::<f64>() } )*}
    };
}

mod components;
mod format_1;
mod links;
mod measures;
mod rollouts;
mod rows;
mod sizes;

#[track_caller]
fn assert_near<T: kinelet::math::Real>(got: T, expected: f64, within: f64) {
    assert!((got.as_f64() - expected).abs() <= within, "got {got}, expected {expected}");
}
