//! An oracle of about 100 bits: a number as the sum of two `f64`, and Taylor series.

use std::f64::consts::{FRAC_PI_2, LN_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide(pub(crate) f64, f64);

pub(crate) const fn wide(x: f64) -> Wide {
    Wide(x, 0.0)
}

fn exact_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    let from_b = sum - a;
    Wide(sum, (a - (sum - from_b)) + (b - from_b))
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (high, low) = (exact_sum(self.0, other.0), exact_sum(self.1, other.1));
        let sum = exact_sum(high.0, high.1 + low.0);
        exact_sum(sum.0, sum.1 + low.1)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Sub for Wide {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        exact_sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Wide {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let first = self.0 / other.0;
        exact_sum(first, (self - other * wide(first)).0 / other.0)
    }
}

/// `x` less the nearest multiple of a constant given in three parts, and that multiple.
fn reduce(x: f64, parts: [f64; 3]) -> (Wide, i64) {
    let count = (x / parts[0]).round();
    (parts.iter().fold(wide(x), |rest, &part| rest - wide(count) * wide(part)), count as i64)
}

/// The sums of `xⁿ/n!`, from n = 1, for each remainder of n by 4.
fn taylor(x: Wide) -> [Wide; 4] {
    let (mut sums, mut term) = ([wide(0.0); 4], wide(1.0));
    for n in 1..29 {
        term = term * x / wide(n as f64);
        sums[n % 4] = sums[n % 4] + term;
    }
    sums
}

/// For angles up to 1e12 rad.
pub(crate) fn sin_cos(angle: f64) -> (Wide, Wide) {
    let (x, quarters) =
        reduce(angle, [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33]);
    let [a, b, c, d] = taylor(x);
    (0..quarters.rem_euclid(4)).fold((b - d, wide(1.0) + a - c), |(sin, cos), _| (cos, -sin))
}

/// `eˣ + offset`, without losing a small result when `offset` is −1.
pub(crate) fn exp_plus(x: f64, offset: f64) -> Wide {
    let (x, doublings) = reduce(x, [LN_2, 2.319_046_813_846_299_6e-17, 5.707_708_438_416_212e-34]);
    let ([a, b, c, d], scale) = (taylor(x), wide(2f64.powi(doublings as i32)));
    (a + b + c + d) * scale + (scale + wide(offset))
}

/// One Newton step from the `f64` answer.
pub(crate) fn ln(x: f64) -> Wide {
    wide(x.ln()) + (wide(x) / exp_plus(x.ln(), 0.0) - wide(1.0))
}

/// The `f64` answer, plus the small angle from it to the point.
pub(crate) fn atan2(y: f64, x: f64) -> Wide {
    let (sin, cos) = sin_cos(y.atan2(x));
    wide(y.atan2(x)) + (wide(y) * cos - wide(x) * sin) / (wide(x) * cos + wide(y) * sin)
}

pub(crate) fn tanh(x: f64) -> Wide {
    exp_plus(2.0 * x, -1.0) / exp_plus(2.0 * x, 1.0)
}

/// The `f64` root, plus one Newton step.
pub(crate) fn sqrt(x: f64) -> Wide {
    (wide(x.sqrt()) + wide(x) / wide(x.sqrt())) * wide(0.5)
}

#[test]
fn oracle_keeps_identities_to_28_digits() {
    for x in [0.3, -0.78, 2.0, 40.0] {
        let ((sin, cos), one) = (sin_cos(x), wide(1.0));
        assert!((sin * sin + cos * cos - one).0.abs() < 1e-28);
        assert!((sin_cos(2.0 * x).0 - wide(2.0) * sin * cos).0.abs() < 1e-28);
        assert!(
            (exp_plus(x, 0.0) * exp_plus(x, 0.0) / exp_plus(2.0 * x, 0.0) - one).0.abs() < 1e-28
        );
        assert!((sin.0 - x.sin()).abs() < 3e-16);
    }
    assert!((ln(6.0) - ln(2.0) - ln(3.0)).0.abs() < 1e-28);
    assert!((atan2(1.0, 2.0) + atan2(1.0, 3.0) - atan2(1.0, 1.0)).0.abs() < 1e-28);
}
