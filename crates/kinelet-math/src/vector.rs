//! Lengths, directions and 3×3 products.

use crate::{Matrix3, Real, Vector3, abs, sqrt};

/// The length.
#[inline(always)]
pub fn norm<T: Real>(v: &Vector3<T>) -> T {
    sqrt(v.dot(v))
}

/// The unit vector along `v`, or `None` if its length is zero or not finite.
///
/// The length is squared on the way, so in `f32` it must lie between 1.1e-19 and 1.8e19.
#[inline]
pub fn direction<T: Real>(v: &Vector3<T>) -> Option<Vector3<T>> {
    let square = v.dot(v);
    (square >= T::MIN_POSITIVE && square < T::INFINITY).then(|| v / sqrt(square))
}

/// Two unit vectors `(u, v)` that make `(u, v, unit)` a right-handed frame. For z they are x and y.
#[inline]
pub fn perpendiculars<T: Real>(unit: &Vector3<T>) -> (Vector3<T>, Vector3<T>) {
    let (x, y, z) = (unit.x, unit.y, unit.z);
    let sign = if z < T::ZERO { -T::ONE } else { T::ONE };
    let k = T::ONE / (T::ONE + abs(z));
    let shear = -x * y * k;
    (
        Vector3::new(T::ONE - x * x * k, shear, -sign * x),
        Vector3::new(sign * shear, sign * (T::ONE - y * y * k), -y),
    )
}

/// The matrix of the cross product: `skew(a) * b == a × b`.
#[inline]
pub fn skew<T: Real>(a: &Vector3<T>) -> Matrix3<T> {
    let o = T::ZERO;
    Matrix3::new(o, -a.z, a.y, a.z, o, -a.x, -a.y, a.x, o)
}

/// `m v`, always inlined.
#[inline(always)]
pub fn mul<T: Real>(m: &Matrix3<T>, v: &Vector3<T>) -> Vector3<T> {
    let ([a, b, c], [[x, y, z]]) = (&m.data.0, v.data.0);
    Vector3::new(
        a[0] * x + b[0] * y + c[0] * z,
        a[1] * x + b[1] * y + c[1] * z,
        a[2] * x + b[2] * y + c[2] * z,
    )
}

/// `mᵀ v`, always inlined.
#[inline(always)]
pub fn transpose_mul<T: Real>(m: &Matrix3<T>, v: &Vector3<T>) -> Vector3<T> {
    let ([a, b, c], [[x, y, z]]) = (&m.data.0, v.data.0);
    Vector3::new(
        a[0] * x + a[1] * y + a[2] * z,
        b[0] * x + b[1] * y + b[2] * z,
        c[0] * x + c[1] * y + c[2] * z,
    )
}

/// Whether no value is NaN or infinite. Takes a slice, an array, a vector or a matrix.
#[inline]
pub fn all_finite<'a, T: Real>(values: impl IntoIterator<Item = &'a T>) -> bool {
    // A product with zero is NaN exactly for those, and one comparison is cheaper than many.
    values.into_iter().fold(T::ZERO, |zero, &x| zero * x) == T::ZERO
}
