//! One axis `S` of a joint, in its body's frame, and the products with it.
//!
//! It has one entry that is not zero. A hinge's products are written out, which saves a tenth of the
//! derivatives' cost.

use kinelet_math::{Real, Twist, Vector3, Wrench};

use crate::spatial::{cross_force, cross_motion};
use crate::{Body, Freedom, Inertia};

/// The entry of a turn about z.
const HINGE: usize = 5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Direction<T> {
    /// Linear x, y and z, then angular.
    entry: usize,
    scale: T,
}

impl<T: Real> Direction<T> {
    pub(super) const ZERO: Self = Self { entry: 0, scale: T::ZERO };

    /// The body's axis `k`.
    pub(crate) fn of(body: &Body<T>, k: usize) -> Self {
        let entry = match body.freedom {
            Freedom::Hinge => HINGE,
            Freedom::Slider => 2,
            Freedom::Ball => 3 + k,
            Freedom::Floating => k,
        };
        Self { entry, scale: body.multiplier }
    }

    fn twist(&self) -> Twist<T> {
        let mut six = [T::ZERO; 6];
        six[self.entry.min(5)] = self.scale;
        Twist::from_array(six)
    }

    /// A hinge's axis, crossed with `vector`.
    fn turn(&self, vector: &Vector3<T>) -> Vector3<T> {
        Vector3::new(-self.scale * vector.y, self.scale * vector.x, T::ZERO)
    }

    /// `Sᵀ f`.
    #[inline(always)]
    pub(super) fn project(&self, f: &Wrench<T>) -> T {
        self.scale * if self.entry == HINGE { f.torque.z } else { f.to_array()[self.entry.min(5)] }
    }

    /// `v × S`.
    pub(super) fn carried_by(&self, v: &Twist<T>) -> Twist<T> {
        if self.entry != HINGE {
            return cross_motion(v, &self.twist());
        }
        Twist { linear: -self.turn(&v.linear), angular: -self.turn(&v.angular) }
    }

    /// `S ×* f`.
    #[inline(always)]
    pub(super) fn carry(&self, f: &Wrench<T>) -> Wrench<T> {
        if self.entry != HINGE {
            return cross_force(&self.twist(), f);
        }
        Wrench { force: self.turn(&f.force), torque: self.turn(&f.torque) }
    }

    /// `I S`.
    #[inline(always)]
    pub(crate) fn momentum(&self, inertia: &Inertia<T>) -> Wrench<T> {
        if self.entry != HINGE {
            return inertia.times(&self.twist());
        }
        let [.., zz, _, xz, yz] = inertia.parameters();
        Wrench { force: self.turn(&inertia.moment), torque: Vector3::new(xz, yz, zz) * self.scale }
    }
}
