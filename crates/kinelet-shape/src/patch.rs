//! What a contact query reports.

use kinelet_math::{Real, Vector3};

/// A pair of points, one on each shape, that face each other along their patch's normal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ContactPoint<T: Real> {
    /// The point on the first shape, m, in the world frame.
    pub on_a: Vector3<T>,
    /// The point on the second shape, m, in the world frame.
    pub on_b: Vector3<T>,
    /// The gap along the normal, m; negative in an overlap. More exact than `on_b − on_a`.
    pub separation: T,
    /// Names this point among all those of the two shapes, in whichever patch, for as long as the
    /// same corners, edges or faces meet. Match on it alone to carry impulses between steps: it
    /// already tells parts apart, and it survives a slide from one triangle to the next in a plane.
    pub feature: u32,
}

impl<T: Real> ContactPoint<T> {
    pub(crate) const ZERO: Self = {
        let origin = Vector3::new(T::ZERO, T::ZERO, T::ZERO);
        Self { on_a: origin, on_b: origin, separation: T::ZERO, feature: 0 }
    };

    pub(crate) fn from_a(on_a: Vector3<T>, normal: &Vector3<T>, gap: T, feature: u32) -> Self {
        Self { on_a, on_b: on_a + normal * gap, separation: gap, feature }
    }

    pub(crate) fn from_b(on_b: Vector3<T>, normal: &Vector3<T>, gap: T, feature: u32) -> Self {
        Self { on_a: on_b - normal * gap, on_b, separation: gap, feature }
    }
}

/// One to four contact points that share a normal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[doc(alias = "manifold")]
pub struct Patch<'p, T: Real> {
    pub(crate) normal: Vector3<T>,
    pub(crate) points: &'p [ContactPoint<T>],
    pub(crate) parts: [u32; 2],
}

impl<'p, T: Real> Patch<'p, T> {
    /// The most points that a patch holds.
    pub const MAX_POINTS: usize = 4;

    /// The unit normal, from the first shape to the second, in world axes.
    pub const fn normal(&self) -> Vector3<T> {
        self.normal
    }

    /// The points.
    pub const fn points(&self) -> &'p [ContactPoint<T>] {
        self.points
    }

    /// For each of the two shapes, the index of the part (compound) or triangle (mesh) touched,
    /// and otherwise 0. A patch that spans triangles in one plane names one of them.
    pub const fn parts(&self) -> [u32; 2] {
        self.parts
    }
}
