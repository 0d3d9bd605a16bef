//! The direction in which two convex shapes are farthest apart, or overlap least.

use kinelet_math::{Real, Vector3, abs, max};

use crate::convex::{Convex, Core, Tolerance, gap_along, unit};
use crate::{epa, gjk};

/// The sine of the largest angle between a normal and the side of a cylinder that it may belong to.
const NEAR_SIDE: f64 = 0.1;
/// How far, in slacks, overlapping shapes are drawn apart to find their nearest points.
const CLEARANCE: f64 = 4.0;
/// How near, in slacks, a point must be to a face of the polytope to lie in it. The normal of a
/// sliver is far less exact than its corners, so rounding alone is too fine in `f64`.
const COPLANAR: f64 = 1e-6;

/// A unit normal from the first core to the second, and their gap along it.
#[derive(Clone, Copy)]
pub(crate) struct Separation<T> {
    pub(crate) normal: Vector3<T>,
    pub(crate) gap: T,
}

impl<T: Real> Separation<T> {
    /// `None` if the cores are more than `limit` apart.
    #[inline(never)]
    pub(crate) fn find(
        a: &Convex<'_, T>,
        b: &Convex<'_, T>,
        limit: T,
        tolerance: &Tolerance<T>,
    ) -> Option<Self> {
        let guess = unit(&(b.center - a.center)).unwrap_or(Vector3::z());

        let mut search = gjk::search(a, b, &guess, limit, tolerance.rounding);
        if search.gap <= tolerance.rounding {
            epa::expand(
                a,
                b,
                &mut search,
                max(tolerance.rounding, tolerance.slack * T::of(COPLANAR)),
            );
        }
        let mut best =
            (search.gap <= limit).then_some(Self { normal: search.normal, gap: search.gap })?;
        if a.is_cylinder() || b.is_cylinder() {
            best.polish(a, b, tolerance);
        }
        if best.gap < -tolerance.slack {
            // Deep inside a hull of many vertices, the polytope fills up before it finds the nearest face.
            if let Some(normal) = &a.face_toward(&b.center) {
                best.prefer(a, b, normal, T::ZERO);
            }
            if let Some(normal) = b.face_toward(&a.center) {
                best.prefer(a, b, &-normal, T::ZERO);
            }
        }
        Some(best)
    }

    /// The usual case for a cylinder, and a quick one: the other shape is nearest to its axis
    /// between the caps, and not sunk into its side.
    #[inline(never)]
    pub(crate) fn side_on(
        a: &Convex<'_, T>,
        b: &Convex<'_, T>,
        tolerance: &Tolerance<T>,
    ) -> Option<Self> {
        if !a.is_cylinder() && !b.is_cylinder() {
            return None;
        }
        let guess = &unit(&(b.center - a.center))?;
        let (mut thin, mut radii) = ([*a, *b], T::ZERO);
        for convex in &mut thin {
            if let Core::Cylinder { half, radius } = convex.core {
                (convex.core, radii) = (Core::Segment(half), radii + radius);
            }
        }
        let search = gjk::search(&thin[0], &thin[1], guess, T::INFINITY, tolerance.rounding);
        let (normal, gap) = (search.normal, gap_along(a, b, &search.normal));
        let square = |convex: &Convex<'_, T>| {
            !convex.is_cylinder()
                || abs(convex.axis().dot(&normal)) * convex.size <= tolerance.rounding * T::TWO
        };
        (search.gap - radii >= -tolerance.slack && square(a) && square(b))
            .then_some(Self { normal, gap })
    }

    /// Both searches see a cylinder as a polyhedron. Its side, though, is a segment grown by a
    /// radius, for which the normal is exact.
    #[inline(never)]
    fn polish(&mut self, a: &Convex<'_, T>, b: &Convex<'_, T>, tolerance: &Tolerance<T>) {
        let (mut thin, mut any) = ([*a, *b], false);
        for convex in &mut thin {
            if let Core::Cylinder { half, .. } = convex.core
                && abs(convex.axis().dot(&self.normal)) < T::of(NEAR_SIDE)
            {
                (convex.core, any) = (Core::Segment(half), true);
            }
        }
        if any {
            let search = self.search_apart(&thin[0], &thin[1], tolerance);
            if self.prefer(a, b, &search.normal, tolerance.rounding) {
                return;
            }
        }
        if self.gap < T::ZERO {
            let search = self.search_apart(a, b, tolerance);
            self.prefer(a, b, &search.normal, T::ZERO);
        }
    }

    /// Takes `normal` if it is no more than `allowance` worse.
    #[inline(never)]
    pub(crate) fn prefer(
        &mut self,
        a: &Convex<'_, T>,
        b: &Convex<'_, T>,
        normal: &Vector3<T>,
        allowance: T,
    ) -> bool {
        let gap = gap_along(a, b, normal);
        let better = gap >= self.gap - allowance;
        if better {
            *self = Self { normal: *normal, gap };
        }
        better
    }

    /// The point of `a`'s core that is nearest to, or deepest in, `b`'s.
    pub(crate) fn witness(
        &self,
        a: &Convex<'_, T>,
        b: &Convex<'_, T>,
        tolerance: &Tolerance<T>,
    ) -> Vector3<T> {
        self.search_apart(a, b, tolerance).witness
    }

    /// Searches with `b` moved along the normal until it is clear of `a`.
    #[inline(never)]
    fn search_apart(
        &self,
        a: &Convex<'_, T>,
        b: &Convex<'_, T>,
        tolerance: &Tolerance<T>,
    ) -> gjk::Search<T> {
        let short = tolerance.slack * T::of(CLEARANCE) - gap_along(a, b, &self.normal);
        let mut moved = *b;
        if short > T::ZERO {
            moved.origin += self.normal * short;
        }
        gjk::search(a, &moved, &self.normal, T::INFINITY, tolerance.rounding)
    }
}
