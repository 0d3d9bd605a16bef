//! Making, converting and advancing rotations.

use crate::{Matrix3, Quaternion, Real, UnitQuaternion, Vector3};
use crate::{atan2, norm, sin_cos, sqrt};

/// No rotation.
pub const fn identity<T: Real>() -> UnitQuaternion<T> {
    from_wxyz_unchecked(T::ONE, T::ZERO, T::ZERO, T::ZERO)
}

/// The rotation with these components, which must already have unit length.
#[inline(always)]
pub const fn from_wxyz_unchecked<T: Real>(w: T, x: T, y: T, z: T) -> UnitQuaternion<T> {
    UnitQuaternion::new_unchecked(Quaternion::new(w, x, y, z))
}

/// The rotation along these components, or `None` if the square of their length is zero or not
/// finite in this precision.
pub fn from_wxyz<T: Real>(w: T, x: T, y: T, z: T) -> Option<UnitQuaternion<T>> {
    let square = w * w + x * x + y * y + z * z;
    (square >= T::MIN_POSITIVE && square < T::INFINITY).then(|| normalized(w, x, y, z))
}

#[inline(always)]
fn normalized<T: Real>(w: T, x: T, y: T, z: T) -> UnitQuaternion<T> {
    let k = T::ONE / sqrt(w * w + x * x + y * y + z * z);
    from_wxyz_unchecked(w * k, x * k, y * k, z * k)
}

/// A turn by `angle` (rad) about a unit `axis`.
#[inline]
pub fn from_axis_angle<T: Real>(axis: &Vector3<T>, angle: T) -> UnitQuaternion<T> {
    let (sin, cos) = sin_cos(angle * T::HALF);
    from_wxyz_unchecked(cos, axis.x * sin, axis.y * sin, axis.z * sin)
}

/// A turn about `vector` by its length (rad).
pub fn from_vector<T: Real>(vector: &Vector3<T>) -> UnitQuaternion<T> {
    let square = vector.dot(vector);
    if square < T::EPSILON {
        let half = vector * T::HALF;
        return from_wxyz_unchecked(T::ONE - square * T::of(0.125), half.x, half.y, half.z);
    }
    let angle = sqrt(square);
    from_axis_angle(&(vector / angle), angle)
}

/// The axis times the angle (rad, at most π).
pub fn to_vector<T: Real>(rotation: &UnitQuaternion<T>) -> Vector3<T> {
    let q = Vector3::new(rotation.i, rotation.j, rotation.k);
    let (w, q) = if rotation.w < T::ZERO { (-rotation.w, -q) } else { (rotation.w, q) };
    let sin = norm(&q);
    q * if sin < T::EPSILON { T::TWO } else { T::TWO * atan2(sin, w) / sin }
}

/// Roll, pitch and yaw (rad) as URDF has them: about the fixed x, then y, then z axis.
pub fn from_rpy<T: Real>([roll, pitch, yaw]: [T; 3]) -> UnitQuaternion<T> {
    let (sr, cr) = sin_cos(roll * T::HALF);
    let (sp, cp) = sin_cos(pitch * T::HALF);
    let (sy, cy) = sin_cos(yaw * T::HALF);
    normalized(
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )
}

/// The matrix whose columns are the rotated x, y and z axes.
#[inline(always)]
pub fn to_matrix<T: Real>(rotation: &UnitQuaternion<T>) -> Matrix3<T> {
    let [[x, y, z, w]] = rotation.coords.data.0;
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    Matrix3::from_data(nalgebra::ArrayStorage([
        [T::ONE - (yy + zz), xy + wz, xz - wy],
        [xy - wz, T::ONE - (xx + zz), yz + wx],
        [xz + wy, yz - wx, T::ONE - (xx + yy)],
    ]))
}

/// The inverse of [`to_matrix`], for a matrix that is a rotation to within rounding.
pub fn from_matrix<T: Real>(m: &Matrix3<T>) -> UnitQuaternion<T> {
    // Each candidate is the quaternion times four times one component; take the largest.
    let (xx, yy, zz) = (m.m11, m.m22, m.m33);
    let (wx, wy, wz) = (m.m32 - m.m23, m.m13 - m.m31, m.m21 - m.m12);
    let (xy, xz, yz) = (m.m12 + m.m21, m.m13 + m.m31, m.m23 + m.m32);
    if xx + yy + zz > T::ZERO {
        normalized(T::ONE + xx + yy + zz, wx, wy, wz)
    } else if xx >= yy && xx >= zz {
        normalized(wx, T::ONE + xx - yy - zz, xy, xz)
    } else if yy >= zz {
        normalized(wy, xy, T::ONE - xx + yy - zz, yz)
    } else {
        normalized(wz, xz, yz, T::ONE - xx - yy + zz)
    }
}

/// `tan(θ/2) / θ` from `θ²`: what turns a small rotation vector into the vector part of a
/// quaternion whose scalar part is 1.
///
/// A series, so that it has no pole. The angle that results is short by 1e-12 of itself at
/// 0.2 rad and by 1e-6 at 0.8 rad.
#[inline(always)]
pub fn half_tangent_ratio<T: Real>(angle_squared: T) -> T {
    let s = angle_squared;
    let tail = T::of(1.0 / 240.0) + s * (T::of(17.0 / 40_320.0) + s * T::of(31.0 / 725_760.0));
    T::HALF + s * (T::of(1.0 / 24.0) + s * tail)
}

/// `rotation`, turned further by the small rotation vector `turn` (rad, in the outer frame's
/// axes), and brought back to unit length. See [`half_tangent_ratio`] for how small.
#[inline(always)]
pub fn advance<T: Real>(rotation: &UnitQuaternion<T>, turn: &Vector3<T>) -> UnitQuaternion<T> {
    let [[x, y, z, w]] = rotation.coords.data.0;
    let k = half_tangent_ratio(turn.dot(turn));
    let (a, b, c) = (turn.x * k, turn.y * k, turn.z * k);
    normalized(
        w - (a * x + b * y + c * z),
        x + (a * w + b * z - c * y),
        y + (b * w + c * x - a * z),
        z + (c * w + a * y - b * x),
    )
}
