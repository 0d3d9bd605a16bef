//! Noise, against the moments of a white Gaussian process.

use kinelet_math::{Real, Vector3};
use kinelet_measure::*;

use crate::ms;

in_both_precisions!(noise_is_gaussian_and_white_about_its_bias);

fn noise_is_gaussian_and_white_about_its_bias<T: Real>() {
    const COUNT: usize = 40_000;
    let (one, bias) = (Vector3::repeat(T::ONE), Vector3::repeat(T::TWO));
    let mut noise = Noise::new(Constant::new(one), T::HALF, 1).with_bias(bias);
    let samples = Vec::from_iter((0..=COUNT as u64).map(|tick| {
        noise.update(ms(tick)).unwrap();
        noise.value().map(|x| (x.as_f64() - 3.0) / 0.5)
    }));
    // Within four standard errors, given the variance of what is averaged.
    let has_mean = |expected: f64, variance: f64, of: &dyn Fn(usize) -> f64| {
        let mean = (0..COUNT).map(of).sum::<f64>() / COUNT as f64;
        assert!((mean - expected).abs() < 4.0 * (variance / COUNT as f64).sqrt(), "{mean}");
    };
    has_mean(0.0, 1.0, &|k| samples[k].x);
    has_mean(1.0, 2.0, &|k| samples[k].y.powi(2));
    has_mean(3.0, 96.0, &|k| samples[k].z.powi(4));
    has_mean(0.0, 1.0, &|k| samples[k].x * samples[k].y);
    has_mean(0.0, 1.0, &|k| samples[k].x * samples[k + 1].x);
}
