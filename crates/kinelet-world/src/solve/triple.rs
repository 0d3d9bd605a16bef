//! Three rows along the world's axes at one contact point, solved together.
//!
//! The part of the impulse along the normal is solved by itself. The rest is then held within a
//! disc, with one step size for every direction in it, so that friction prefers none.

use kinelet_math::{Real, Vector3, abs, max, min, sqrt};

use super::regularisation;
use crate::body::zero;

/// The entries 00, 11, 22, 01, 02 and 12 of a symmetric 3×3 matrix.
pub(crate) type Symmetric<T> = [T; 6];
pub(crate) const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

#[derive(Clone, Copy)]
pub(crate) struct Impulse<T: Real> {
    pub(crate) whole: Vector3<T>,
    /// Its component along the normal.
    pub(crate) normal: T,
    /// Whether the rest is inside its disc.
    pub(crate) grips: bool,
}

impl<T: Real> Impulse<T> {
    pub(crate) const ZERO: Self = Self { whole: zero(), normal: T::ZERO, grips: false };
}

#[derive(Clone, Copy)]
pub(crate) struct Triple<T: Real> {
    /// The residual is this plus the rate from `u` and `z`.
    pub(crate) bias: Vector3<T>,
    pub(crate) impulse: Impulse<T>,
    /// The impulse before any push.
    pub(crate) kept: Impulse<T>,
    /// Along the normal, and the largest of any direction across it.
    pub(crate) inverse_masses: [T; 2],
    /// Their reciprocals; zero where nothing can move.
    pub(crate) masses: [T; 2],
    /// The rate for a unit impulse along the normal.
    response: Vector3<T>,
    /// The mass of all three rows, unless some way is locked.
    mass: Option<Symmetric<T>>,
}

impl<T: Real> Triple<T> {
    pub(crate) const BLANK: Self = Self {
        bias: zero(),
        impulse: Impulse::ZERO,
        kept: Impulse::ZERO,
        inverse_masses: [T::ZERO; 2],
        masses: [T::ZERO; 2],
        response: zero(),
        mass: None,
    };

    /// Begins a substep. `bare` is the trace that the inverse mass would have without joints.
    #[inline(always)]
    pub(crate) fn set_inverse_mass(&mut self, inverse: &Symmetric<T>, bare: T, n: &Vector3<T>) {
        // Below this, what the joints leave of an inverse mass is rounding.
        let floor = bare * (T::of(4.0) * regularisation());
        let &[a, b, c, ab, ac, bc] = inverse;
        let minors = [b * c - bc * bc, a * c - ac * ac, a * b - ab * ab];
        let others = [ac * bc - ab * c, ab * bc - ac * b, ab * ac - a * bc];
        let adjugate = [minors[0], minors[1], minors[2], others[0], others[1], others[2]];

        self.response = times(inverse, n);
        let along = n.dot(&self.response);
        // In the plane, the trace is what the normal leaves, and the determinant is `nᵀ adj n`.
        let mean = (a + b + c - along) * T::HALF;
        let spread = sqrt(max(mean * mean - n.dot(&times(&adjugate, n)), T::ZERO));
        let across = mean + min(spread, mean);
        let mass = |inverse: T| if inverse > floor { T::ONE / inverse } else { T::ZERO };
        (self.inverse_masses, self.masses) = ([along, across], [mass(along), mass(across)]);

        // The determinant over the sum of the minors is within a factor three of the least
        // eigenvalue.
        let determinant = a * minors[0] + ab * others[0] + ac * others[1];
        let (sum, clear) = (minors[0] + minors[1] + minors[2], T::of(16.0) * floor);
        self.mass = (sum > clear * (a + b + c) && determinant > clear * sum).then(|| {
            let (k, [a, b, c, d, e, f]) = (T::ONE / determinant, adjugate);
            [a * k, b * k, c * k, d * k, e * k, f * k]
        });
        self.impulse = Impulse::ZERO;
    }

    /// Makes the normal row a spring; with no `softness`, one too weak to do anything.
    #[inline]
    pub(crate) fn soften(&mut self, softness: T) {
        self.mass = None;
        let inverse_mass = max(self.inverse_masses[0], T::ZERO) + softness;
        self.masses[0] = if softness > T::ZERO { T::ONE / inverse_mass } else { T::ZERO };
    }

    /// The impulse that zeroes the whole residual, if there is one within the cone of `friction`.
    #[inline(always)]
    pub(crate) fn sticking(
        &self,
        residual: &Vector3<T>,
        n: &Vector3<T>,
        friction: T,
    ) -> Option<Impulse<T>> {
        let whole = self.impulse.whole - times(self.mass.as_ref()?, residual);
        let normal = n.dot(&whole);
        let (across, grip) = (whole - n * normal, friction * normal);
        (normal > T::ZERO && across.dot(&across) < grip * grip).then_some(Impulse {
            whole,
            normal,
            grips: true,
        })
    }

    /// The impulse with `normal` along `n`, and the rest stepped within `radius`.
    #[inline(always)]
    pub(crate) fn bounded(
        &self,
        residual: &Vector3<T>,
        n: &Vector3<T>,
        normal: T,
        radius: T,
    ) -> Impulse<T> {
        let left = residual + self.response * (normal - self.impulse.normal);
        let stepped = self.impulse.whole - (left - n * n.dot(&left)) * self.masses[1];
        let mut across = stepped - n * n.dot(&stepped);
        let square = across.dot(&across);
        if square > radius * radius {
            across *= radius / sqrt(square);
        }
        Impulse { whole: n * normal + across, normal, grips: square < radius * radius }
    }

    /// Sets the impulse. Returns its change, and the most that this changes a rate.
    #[inline(always)]
    pub(crate) fn set(&mut self, new: Impulse<T>) -> (Vector3<T>, T) {
        let (change, along) = (new.whole - self.impulse.whole, new.normal - self.impulse.normal);
        self.impulse = new;
        let across = sqrt(abs(change.dot(&change) - along * along));
        (change, abs(along) * self.inverse_masses[0] + across * self.inverse_masses[1])
    }
}

#[inline(always)]
fn times<T: Real>(&[a, b, c, ab, ac, bc]: &Symmetric<T>, v: &Vector3<T>) -> Vector3<T> {
    let [[x, y, z]] = v.data.0;
    Vector3::new(a * x + ab * y + ac * z, ab * x + b * y + bc * z, ac * x + bc * y + c * z)
}
