//! Conversions, comparisons, special values and compensated sums.

use kinelet_math::*;

for_each_real!(
    conversions_round_and_saturate,
    comparisons_keep_their_first_argument_on_nan,
    special_values_follow_ieee,
    one_bad_value_anywhere_is_not_finite,
    compensated_sum_keeps_what_rounding_loses,
);

fn is_nan<T: Real>(x: T) -> bool {
    x.as_f64().is_nan()
}

fn conversions_round_and_saturate<T: Real>() {
    for n in [0, -7, 1 << 24, i64::from(i32::MIN), 1 << 31, -(3 << 40), i64::MIN] {
        assert_eq!(T::of_i64(n).as_i64(), n);
        assert_eq!(T::of_i64(n).as_i32(), n.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    }
    assert_eq!(T::of_i32(-12).as_f64(), -12.0);
    assert_eq!((T::of(-2.9).as_i32(), T::of(2.9).as_i64()), (-2, 2));
    assert_eq!((T::of(f64::NAN).as_i32(), T::INFINITY.as_i64()), (0, i64::MAX));
    assert_eq!((-T::ZERO).to_raw(), 1 << (T::BITS - 1));
    assert_eq!(T::from_raw(T::ONE.to_raw() + 1), T::ONE + T::EPSILON);
    assert_eq!((T::HALF * T::TWO, T::PI * T::TWO), (T::ONE, T::TAU));
}

fn comparisons_keep_their_first_argument_on_nan<T: Real>() {
    let (nan, one, two) = (T::of(f64::NAN), T::ONE, T::TWO);
    assert_eq!([min(one, two), min(two, one), min(one, nan), abs(-one), abs(one)], [one; 5]);
    assert_eq!([max(one, two), max(two, one), max(two, nan)], [two; 3]);
    assert!(is_nan(min(nan, one)) && is_nan(max(nan, one)) && is_nan(clamp(nan, one, two)));
    let held = [0.0, 1.5, 3.0].map(|x| clamp(T::of(x), one, two).as_f64());
    assert_eq!(held, [1.0, 1.5, 2.0]);
    assert_eq!(clamp(T::ZERO, two, one), one);
}

fn special_values_follow_ieee<T: Real>() {
    let (nan, infinity, zero, one) = (T::of(f64::NAN), T::INFINITY, T::ZERO, T::ONE);
    for angle in [nan, infinity, -infinity] {
        assert!(is_nan(sin_cos(angle).0) && is_nan(sin_cos(angle).1));
    }
    assert_eq!(sin_cos(zero), (zero, one));
    assert_eq!(sin_cos(T::MIN_POSITIVE), (T::MIN_POSITIVE, one));
    let undefined = [sqrt(-one), ln(-one), exp(nan), exp_m1(nan), tanh(nan), atan2(nan, one)];
    assert!(undefined.into_iter().all(is_nan));
    assert_eq!([exp(-infinity), ln(one), sqrt(zero), atan2(zero, zero)], [zero; 4]);
    assert_eq!([exp(T::of(1e3)), -ln(zero), sqrt(infinity)], [infinity; 3]);
    assert_eq!([exp(zero), tanh(infinity), -tanh(T::of(-1e3)), -exp_m1(-infinity)], [one; 4]);
    assert_eq!((atan2(zero, -one), atan2(-zero, -one)), (T::PI, -T::PI));
    assert!(is_nan(atan2(one, nan)) && atan2(zero, -zero) == T::PI);
    let on_axes_and_diagonals = [(one, zero, 2.0), (-one, -zero, -2.0), (infinity, one, 2.0)]
        .into_iter()
        .chain([(one, one, 1.0), (one, -one, 3.0), (-infinity, -infinity, -3.0)])
        .chain([(one, infinity, 0.0), (one, -infinity, 4.0)]);
    for (y, x, eighths) in on_axes_and_diagonals {
        let error = atan2(y, x) - T::of(eighths * std::f64::consts::FRAC_PI_4);
        assert!(error.abs() <= T::EPSILON, "({x}, {y}) is off by {error}");
    }
}

fn one_bad_value_anywhere_is_not_finite<T: Real>() {
    let good = [3e38, -3e38, 0.0, -1.0, 1e-44, 3e38].map(T::of);
    assert!(all_finite(&good) && all_finite::<T>(&[]) && Twist::from_array(good).is_finite());
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for i in 0..6 {
            let mut values = good;
            values[i] = T::of(bad);
            assert!(!all_finite(&values) && !Wrench::from_array(values).is_finite());
            let [x, y, z, a, b, c] = values;
            assert!(!Pose::new([x, y, z], rotation::from_wxyz_unchecked(a, b, c, c)).is_finite());
        }
    }
    assert!(Pose::<T>::IDENTITY.is_finite());
}

fn compensated_sum_keeps_what_rounding_loses<T: Real>() {
    let step = T::EPSILON * T::of(0.42);
    assert_eq!(T::ONE + step, T::ONE);
    let (mut sum, mut remainder) = (T::ONE, T::ZERO);
    for _ in 0..100_000 {
        (sum, remainder) = add_compensated(sum, remainder, step);
    }
    let moved = ((sum - T::ONE + remainder) / step).as_f64();
    assert!((moved - 100_000.0).abs() < 0.1, "{moved}");
}
