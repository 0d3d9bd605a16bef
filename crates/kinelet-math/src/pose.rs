//! Where one frame is in another.

use crate::{Real, UnitQuaternion, Vector3, all_finite, rotation};

/// The position and orientation of an inner frame in an outer one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose<T: Real> {
    /// The inner frame's origin, m, in the outer frame.
    pub position: Vector3<T>,
    /// Turns the inner frame's axes into the outer frame's.
    pub rotation: UnitQuaternion<T>,
}

impl<T: Real> Pose<T> {
    /// Two frames that coincide.
    pub const IDENTITY: Self =
        Self { position: Vector3::new(T::ZERO, T::ZERO, T::ZERO), rotation: rotation::identity() };

    /// A frame at `position` (m), turned by `rotation`.
    #[inline]
    pub fn new(position: impl Into<Vector3<T>>, rotation: UnitQuaternion<T>) -> Self {
        Self { position: position.into(), rotation }
    }

    /// A frame at `position` (m), not turned.
    #[inline]
    pub fn at(position: impl Into<Vector3<T>>) -> Self {
        Self::new(position, rotation::identity())
    }

    /// A point of the inner frame, in the outer frame.
    #[inline]
    pub fn transform_point(&self, point: &Vector3<T>) -> Vector3<T> {
        self.position + self.rotation * point
    }

    /// A point of the outer frame, in the inner frame.
    #[inline]
    pub fn inverse_transform_point(&self, point: &Vector3<T>) -> Vector3<T> {
        self.rotation.inverse() * (point - self.position)
    }

    /// The outer frame as the inner one sees it.
    #[inline]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position: -(rotation * self.position), rotation }
    }

    /// Whether no component is NaN or infinite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        all_finite(&self.position) && all_finite(&self.rotation.coords)
    }
}

impl<T: Real> Default for Pose<T> {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a_from_b * b_from_c` is `a_from_c`.
impl<T: Real> core::ops::Mul for Pose<T> {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self::new(self.transform_point(&inner.position), self.rotation * inner.rotation)
    }
}

#[cfg(feature = "defmt")]
impl<T: Real + defmt::Format> defmt::Format for Pose<T> {
    fn format(&self, f: defmt::Formatter<'_>) {
        let (position, q) = (self.position.data.0[0], self.rotation);
        defmt::write!(f, "Pose {{ position: {}, wxyz: {} }}", position, [q.w, q.i, q.j, q.k]);
    }
}
