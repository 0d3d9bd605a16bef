//! The 6×6 inertia of a body, or of all that hangs from it, about its origin in world axes.

use core::array::from_fn;

use kinelet_math::{Matrix3, Real, Twist, Vector3, Wrench, mul};

use crate::body::zero;
use crate::pool::rolled;
use crate::solve::{ENTRIES, Symmetric};

/// `force = linear v + coupling ω`, and `torque = couplingᵀ v + angular ω`.
#[derive(Clone, Copy)]
pub(super) struct Inertia<T: Real> {
    linear: Symmetric<T>,
    /// By rows.
    coupling: [Vector3<T>; 3],
    angular: Symmetric<T>,
}

#[inline(always)]
fn rows<T: Real>(&[a, b, c, ab, ac, bc]: &Symmetric<T>) -> [Vector3<T>; 3] {
    [Vector3::new(a, ab, ac), Vector3::new(ab, b, bc), Vector3::new(ac, bc, c)]
}

#[inline(always)]
fn columns<T: Real>([a, b, c]: &[Vector3<T>; 3]) -> [Vector3<T>; 3] {
    [Vector3::new(a.x, b.x, c.x), Vector3::new(a.y, b.y, c.y), Vector3::new(a.z, b.z, c.z)]
}

#[inline(always)]
fn times<T: Real>([a, b, c]: &[Vector3<T>; 3], v: &Vector3<T>) -> Vector3<T> {
    Vector3::new(a.dot(v), b.dot(v), c.dot(v))
}

#[inline(always)]
fn at<T: Real>(v: &Vector3<T>, k: usize) -> T {
    v.data.0[0][k]
}

impl<T: Real> Inertia<T> {
    pub(super) const ZERO: Self =
        Self { linear: [T::ZERO; 6], coupling: [zero(); 3], angular: [T::ZERO; 6] };

    /// Makes it that of a rigid body with these `axes`. Returns the load that gives that body the
    /// classical `acceleration` while it turns at `spin`.
    #[inline(always)]
    pub(super) fn set_rigid(
        &mut self,
        [mass, x, y, z, xx, yy, zz, xy, xz, yz]: [T; 10],
        axes: &Matrix3<T>,
        spin: &Vector3<T>,
        acceleration: &Twist<T>,
    ) -> Wrench<T> {
        let (h, o) = (mul(axes, &Vector3::new(x, y, z)), T::ZERO);
        let (own, world) = (rows(&[xx, yy, zz, xy, xz, yz]), columns(&axes.data.0.map(Into::into)));
        let turned = [times(&own, &world[0]), times(&own, &world[1]), times(&own, &world[2])];
        let angular = from_fn(|k| world[ENTRIES[k].0].dot(&turned[ENTRIES[k].1]));
        self.linear = [mass, mass, mass, o, o, o];
        self.coupling = [[o, h.z, -h.y].into(), [-h.z, o, h.x].into(), [h.y, -h.x, o].into()];
        self.angular = angular;

        let (Twist { linear: a, angular: alpha }, angular) = (acceleration, rows(&angular));
        let force = a * mass + alpha.cross(&h) + spin.cross(&spin.cross(&h));
        Wrench::new(force, times(&angular, alpha) + spin.cross(&times(&angular, spin)) + h.cross(a))
    }

    /// `*self = ZERO`, without a call to `memset`.
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.linear = [T::ZERO; 6];
        rolled();
        self.coupling = [zero(); 3];
        rolled();
        self.angular = [T::ZERO; 6];
    }

    /// The mass of a rigid body, and that times its centre of mass.
    pub(super) fn first_moment(&self) -> (T, Vector3<T>) {
        let [a, b, c] = &self.coupling;
        (self.linear[0], Vector3::new(b.z, c.x, a.y))
    }

    /// The load for a unit acceleration along `direction` or, if it `turns`, about it.
    #[inline(always)]
    pub(super) fn along(&self, direction: &Vector3<T>, turns: bool) -> Wrench<T> {
        if turns {
            Wrench::new(times(&self.coupling, direction), times(&rows(&self.angular), direction))
        } else {
            Wrench::new(
                times(&rows(&self.linear), direction),
                times(&columns(&self.coupling), direction),
            )
        }
    }

    pub(super) fn times(&self, twist: &Twist<T>) -> Wrench<T> {
        self.along(&twist.linear, false) + self.along(&twist.angular, true)
    }

    /// `self − gain gainᵀ`.
    #[inline(always)]
    pub(super) fn less(&self, Wrench { force, torque }: &Wrench<T>) -> Self {
        let square = |v: &Vector3<T>, k: usize| at(v, ENTRIES[k].0) * at(v, ENTRIES[k].1);
        Self {
            linear: from_fn(|k| self.linear[k] - square(force, k)),
            coupling: from_fn(|k| self.coupling[k] - torque * at(force, k)),
            angular: from_fn(|k| self.angular[k] - square(torque, k)),
        }
    }

    /// The same about a point from which its origin is at `r`.
    #[inline(always)]
    pub(super) fn seen_from(&self, r: &Vector3<T>) -> Self {
        // B' = B − A [r], and C' = C − Bᵀ [r] + [r] B'.
        let linear = rows(&self.linear);
        let coupling = from_fn(|k| self.coupling[k] - linear[k].cross(r));
        let (old, new) = (columns(&self.coupling), columns(&coupling));
        let angular = from_fn(|k| {
            let (i, j) = ENTRIES[k];
            self.angular[k] + at(&r.cross(&old[i]), j) + at(&r.cross(&new[j]), i)
        });
        Self { linear: self.linear, coupling, angular }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Self) {
        (0..6).for_each(|k| self.linear[k] += other.linear[k]);
        (0..3).for_each(|k| self.coupling[k] += other.coupling[k]);
        (0..6).for_each(|k| self.angular[k] += other.angular[k]);
    }
}
