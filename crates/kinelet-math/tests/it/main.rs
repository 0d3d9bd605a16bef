//! Every function against a wider oracle, nalgebra or an identity, in `f32` and `f64`.
#![allow(clippy::disallowed_methods, reason = "expected values come from other code")]

use fastrand::Rng;
use kinelet_math::nalgebra::SMatrix;
use kinelet_math::{Real, UnitQuaternion};

/// Makes a test in each precision of every generic function named.
macro_rules! for_each_real {
    ($($test:ident),* $(,)?) => {
        mod single {$( #[test] fn $test() { super::$test::<f32>() } )*}
        mod double {$( #[test] fn $test() { super::$test::<f64>() } )*}
    };
}

mod accuracy;
mod double_double;
mod factorisations;
mod geometry;
#[cfg(feature = "lanes")]
mod lanes;
mod scalar;

/// Entries between −1 and 1.
fn random<T: Real, const R: usize, const C: usize>(rng: &mut Rng) -> SMatrix<T, R, C> {
    SMatrix::from_fn(|_, _| T::of(rng.f64() * 2.0 - 1.0))
}

fn random_rotation<T: Real>(rng: &mut Rng) -> UnitQuaternion<T> {
    UnitQuaternion::new_normalize(random::<T, 4, 1>(rng).into())
}

/// Asserts that no entries differ by more than `roundings` times `EPSILON`.
#[track_caller]
fn assert_close<T: Real, const R: usize, const C: usize>(
    got: SMatrix<T, R, C>,
    expected: SMatrix<T, R, C>,
    roundings: f64,
) {
    let close = (got - expected).iter().all(|e| e.abs() <= T::EPSILON * T::of(roundings));
    assert!(close, "got {got:?}, expected {expected:?}");
}
