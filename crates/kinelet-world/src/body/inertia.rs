//! A body's mass properties, and what each step needs of them.

use kinelet_math::{Matrix3, PrincipalAxes, Real, Vector3, max, min, mul, sqrt};
use kinelet_rigid::Gyroscope;
use kinelet_shape::MassProperties;

use super::{identity, zero};

#[derive(Clone, Copy)]
pub(crate) struct Inertia<T: Real> {
    pub(crate) given: MassProperties<T>,
    pub(crate) principal: PrincipalAxes<T>,
    /// Whether the principal axes are the body's own.
    aligned: bool,
    /// Whether the three moments are equal.
    pub(crate) spherical: bool,
    pub(super) gyroscope: Gyroscope<T>,
    /// `1/√m`, and `1/√I` for each principal moment.
    pub(super) inverse_roots: (T, Vector3<T>),
    /// The diagonal, m, of the box that has this mass and inertia.
    pub(crate) size: T,
}

impl<T: Real> Inertia<T> {
    /// For a body that no force moves, whose centre of mass is its frame's origin.
    pub(super) const IMMOVABLE: Self = Self {
        given: MassProperties::UNIT,
        principal: PrincipalAxes { values: zero(), axes: identity() },
        aligned: true,
        spherical: true,
        gyroscope: Gyroscope::SPHERICAL,
        inverse_roots: (T::ZERO, zero()),
        size: T::ZERO,
    };

    pub(super) fn new(given: &MassProperties<T>) -> Self {
        let mut principal = PrincipalAxes::new(&given.inertia());
        let trace = principal.values.x + principal.values.y + principal.values.z;
        // Rounding can leave the least moment of a turned needle at or below zero.
        principal.values = principal.values.map(|moment| {
            if moment > T::ZERO { moment } else { max(trace * T::EPSILON, T::MIN_POSITIVE) }
        });
        let [[a, b, c]] = principal.values.data.0;
        let spread = max(a, max(b, c)) - min(a, min(b, c));
        Self {
            given: *given,
            principal,
            aligned: principal.axes == identity(),
            spherical: spread <= trace * T::EPSILON * T::TWO,
            gyroscope: Gyroscope::new(&principal.values),
            inverse_roots: (
                T::ONE / sqrt(given.mass()),
                principal.values.map(|i| T::ONE / sqrt(i)),
            ),
            size: sqrt(T::of(6.0) * trace / given.mass()),
        }
    }

    /// The least principal moment, kg·m².
    pub(crate) fn least_moment(&self) -> T {
        let [[a, b, c]] = self.principal.values.data.0;
        min(a, min(b, c))
    }

    /// The principal axes in world axes, given the body's own `axes` there.
    pub(super) fn principal_axes(&self, axes: &Matrix3<T>) -> Matrix3<T> {
        let turned;
        let axes = if self.aligned {
            axes
        } else {
            turned = self.turned_principal_axes(axes);
            &turned
        };
        // Entry by entry, which keeps them in registers.
        let [[a, b, c], [d, e, f], [g, h, i]] = axes.data.0;
        [[a, b, c], [d, e, f], [g, h, i]].into()
    }

    #[inline(never)]
    fn turned_principal_axes(&self, axes: &Matrix3<T>) -> Matrix3<T> {
        let column = |axis: [T; 3]| mul(axes, &axis.into()).data.0[0];
        let [x, y, z] = self.principal.axes.data.0;
        [column(x), column(y), column(z)].into()
    }
}
