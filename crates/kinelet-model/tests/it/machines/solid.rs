//! Convex shapes, with geometry that shares nothing with the collision code.

use super::*;

#[derive(Clone, Copy, Debug)]
pub(super) enum Solid {
    Box([f64; 3]),
    Sphere(f64),
    /// Radius and length, along z.
    Cylinder(f64, f64),
    Capsule(f64, f64),
}

impl Solid {
    pub(super) fn shape(self) -> Table {
        match self {
            Self::Box(size) => cuboid(size),
            Self::Sphere(radius) => sphere(radius),
            Self::Cylinder(radius, length) => cylinder(radius, length),
            Self::Capsule(radius, length) => cylinder(radius, length).with("kind", "capsule"),
        }
    }

    /// A point that is furthest along a unit vector.
    pub(super) fn support(self, toward: Vector) -> Vector {
        let end = |length: f64| (length / 2.0).copysign(toward.z) * Z;
        match self {
            Self::Box(size) => Vector::from(size).zip_map(&toward, f64::copysign) / 2.0,
            Self::Sphere(radius) => radius * toward,
            Self::Cylinder(radius, length) => {
                end(length) + radius * (toward - toward.z * Z).try_normalize(0.0).unwrap_or(X)
            }
            Self::Capsule(radius, length) => end(length) + radius * toward,
        }
    }

    /// How far a point is below the surface; negative outside.
    pub(super) fn depth_of(self, point: Vector) -> f64 {
        let (radial, axial) = (point.xy().norm(), point.z.abs());
        match self {
            Self::Box(size) => (Vector::from(size) / 2.0 - point.abs()).min(),
            Self::Sphere(radius) => radius - point.norm(),
            Self::Cylinder(radius, length) => (radius - radial).min(length / 2.0 - axial),
            Self::Capsule(radius, length) => radius - radial.hypot((axial - length / 2.0).max(0.0)),
        }
    }

    /// Its least width.
    pub(super) fn size(self) -> f64 {
        2.0 * self.depth_of(ORIGIN)
    }
}
