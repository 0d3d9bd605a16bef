//! The error bounds of the crate's `manual.md`. `KINELET_SAMPLES` sets the count of inputs for each.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use kinelet_math::{Real, atan2, exp, exp_m1, ln, sin_cos, sqrt, tanh};

use crate::double_double::{self as oracle, Wide, wide};

for_each_real!(
    root_is_correctly_rounded,
    arctangent_keeps_its_bound,
    exponentials_keep_their_bounds,
    logarithm_keeps_its_bound,
    hyperbolic_tangent_keeps_its_bound,
);

fn hold<T: Real>(name: &str, bound: f64, mut error: impl FnMut(&mut Rng) -> f64) {
    let samples = std::env::var("KINELET_SAMPLES").map_or(30_000, |count| count.parse().unwrap());
    let rng = &mut Rng::with_seed(7);
    // The total order puts NaN above every number.
    let worst = (0..samples).map(|_| error(rng).abs()).max_by(f64::total_cmp).unwrap();
    println!("f{} {name}: {worst:.3e}", T::BITS);
    assert!(worst <= bound, "{name}: {worst:e} exceeds {bound:e}");
}

/// The error in units in the last place.
fn ulps<T: Real>(got: T, truth: Wide) -> f64 {
    let binade = f64::from_bits(truth.0.to_bits() & (0x7ff << 52));
    (wide(got.as_f64()) - truth).0 / (binade.max(T::MIN_POSITIVE.as_f64()) * T::EPSILON.as_f64())
}

/// Spread evenly over the logarithm.
fn magnitude(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(rng.f64())
}

/// Of either sign: half the time within 4 of zero, else of any size up to `high`.
fn signed<T: Real>(rng: &mut Rng, high: f64) -> T {
    let size = if rng.bool() { magnitude(rng, 1e-3, 4.0) } else { magnitude(rng, 1e-10, high) };
    T::of(if rng.bool() { size } else { -size })
}

fn worse(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a.abs(), b.abs(), f64::total_cmp)
}

#[test]
fn single_sine_and_cosine_keep_their_bounds_at_every_size() {
    let error = |x: f32| {
        let ((sin, cos), x) = (sin_cos(x), f64::from(x));
        assert!(sin.abs() <= 1.0 && cos.abs() <= 1.0);
        worse(f64::from(sin) - x.sin(), f64::from(cos) - x.cos())
    };
    hold::<f32>("sin_cos below 4096, absolute", 1e-7, |rng| error(signed(rng, 4095.0)));
    hold::<f32>("sin_cos from 4096, absolute", 1.5e-7, |rng| {
        let x = f32::from_bits(rng.u32(4096f32.to_bits()..=f32::MAX.to_bits()));
        worse(error(x), error(-x))
    });
    hold::<f32>("sin_cos within an eighth of a turn, ulp", 1.5, |rng| {
        let x = magnitude(rng, 1e-4, FRAC_PI_2 / 2.0) as f32;
        let ((sin, cos), truth) = (sin_cos(x), oracle::sin_cos(x.into()));
        worse(ulps(sin, truth.0), ulps(cos, truth.1))
    });
}

#[test]
fn double_sine_and_cosine_are_within_one_ulp_even_beside_their_zeros() {
    let error = |x: f64| {
        let ((sin, cos), truth) = (sin_cos(x), oracle::sin_cos(x));
        worse(ulps(sin, truth.0), ulps(cos, truth.1))
    };
    hold::<f64>("sin_cos, ulp", 1.0, |rng| error(signed(rng, 1e9)));
    hold::<f64>("sin_cos at eighths of a turn, ulp", 1.0, |rng| {
        error(f64::from(rng.i32(-90_000..90_000)) * FRAC_PI_2 / 2.0)
    });
}

fn root_is_correctly_rounded<T: Real>() {
    hold::<T>("sqrt, ulp", 0.5, |rng| {
        let x = T::of(magnitude(rng, 1e-42, 1e38));
        ulps(sqrt(x), oracle::sqrt(x.as_f64()))
    });
}

fn arctangent_keeps_its_bound<T: Real>() {
    hold::<T>("atan2, ulp", 1.6, |rng| {
        let (y, x): (T, T) = (signed(rng, 1e10), signed(rng, 1e10));
        ulps(atan2(y, x), oracle::atan2(y.as_f64(), x.as_f64()))
    });
}

fn exponentials_keep_their_bounds<T: Real>() {
    let high = if T::BITS == 32 { 88.0 } else { 650.0 };
    hold::<T>("exp, ulp", 1.0, |rng| {
        let x: T = signed(rng, high);
        ulps(exp(x), oracle::exp_plus(x.as_f64(), 0.0))
    });
    hold::<T>("exp_m1, ulp", 1.0, |rng| {
        let x: T = signed(rng, high);
        ulps(exp_m1(x), oracle::exp_plus(x.as_f64(), -1.0))
    });
}

fn logarithm_keeps_its_bound<T: Real>() {
    hold::<T>("ln, ulp", 1.0, |rng| {
        let x = signed::<T>(rng, 80.0).exp();
        ulps(ln(x), oracle::ln(x.as_f64()))
    });
}

fn hyperbolic_tangent_keeps_its_bound<T: Real>() {
    hold::<T>("tanh, ulp", 2.5, |rng| {
        let x: T = signed(rng, 100.0);
        ulps(tanh(x), oracle::tanh(x.as_f64()))
    });
}
