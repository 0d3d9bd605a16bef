//! The mass distribution of a link.

use kinelet_math::{
    Matrix3, Pose, PrincipalAxes, Real, Symmetric, Twist, Vector3, Wrench, all_finite,
};

use super::turn::{Turn, Turned};
use super::{Placement, cross};

/// Mass, centre of mass and rotational inertia, in some frame. It may be massless.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Inertia<T: Real> {
    pub(crate) mass: T,
    /// Mass times centre of mass. Unlike the centre, it adds, and is defined without mass.
    pub(crate) moment: Vector3<T>,
    /// About the frame's origin.
    pub(crate) rotational: Symmetric<T>,
}

impl<T: Real> Inertia<T> {
    /// Nothing.
    pub const ZERO: Self = Self::from_parameters([T::ZERO; 10]);

    /// From the mass (kg), its centre (m), and the entries `[xx, yy, zz, xy, xz, yz]` of the
    /// inertia matrix about that centre (kg·m²).
    pub fn new(mass: T, center: impl Into<Vector3<T>>, [xx, yy, zz, xy, xz, yz]: [T; 6]) -> Self {
        let o = T::ZERO;
        Self::from_parameters([mass, o, o, o, xx, yy, zz, xy, xz, yz]).moved(&center.into())
    }

    /// A `mass` (kg) with no extent, at `position` (m).
    pub fn point(mass: T, position: impl Into<Vector3<T>>) -> Self {
        Self::new(mass, position, [T::ZERO; 6])
    }

    /// From the ten numbers that dynamics is linear in: the mass (kg), the mass times its centre
    /// (kg·m), and `xx, yy, zz, xy, xz, yz` about the frame's *origin* (kg·m²).
    pub const fn from_parameters([mass, x, y, z, xx, yy, zz, xy, xz, yz]: [T; 10]) -> Self {
        let rotational = Symmetric { diagonal: [xx, yy, zz], off: [yz, xz, xy] };
        Self { mass, moment: Vector3::new(x, y, z), rotational }
    }

    /// The inverse of [`from_parameters`](Self::from_parameters).
    pub const fn parameters(&self) -> [T; 10] {
        let ([xx, yy, zz], [yz, xz, xy]) = (self.rotational.diagonal, self.rotational.off);
        let [[x, y, z]] = self.moment.data.0;
        [self.mass, x, y, z, xx, yy, zz, xy, xz, yz]
    }

    /// The mass, kg.
    pub const fn mass(&self) -> T {
        self.mass
    }

    /// The centre of mass, m; the origin if there is no mass.
    pub fn center_of_mass(&self) -> Vector3<T> {
        if self.mass > T::ZERO { self.moment / self.mass } else { Vector3::zeros() }
    }

    /// The inertia matrix about the centre of mass, kg·m².
    pub fn about_center(&self) -> Matrix3<T> {
        self.moved(&-self.center_of_mass()).rotational.rows().into()
    }

    /// Whether a real body could have it: no negative mass, and no principal moment larger than
    /// the other two together, to within rounding.
    pub fn is_physical(&self) -> bool {
        let [[a, b, c]] = PrincipalAxes::new(&self.about_center()).values.data.0;
        let [xx, yy, zz] = self.rotational.diagonal;
        let slack = T::of(16.0) * T::EPSILON * (xx + yy + zz);
        self.is_valid() && a <= b + c + slack && b <= a + c + slack && c <= a + b + slack
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.mass >= T::ZERO && all_finite(&self.parameters())
    }

    /// The same inertia in an outer frame, given the `pose` of its own frame there.
    pub fn transformed(&self, pose: &Pose<T>) -> Self {
        Placement::from_pose(pose).inertia_up(self)
    }

    /// The same inertia in outer axes, given the columns of its own `axes` there.
    #[inline(always)]
    pub fn rotated(&self, axes: &Matrix3<T>) -> Self {
        let [x, y, z] = axes.data.0;
        let row = |i: usize| Vector3::new(x[i], y[i], z[i]);
        let turn = |i: usize| self.rotational.times(&row(i));
        let turned = [turn(0), turn(1), turn(2)];
        let rotational = Symmetric::from_fn(|i, j| turned[i].dot(&row(j)));
        Self { mass: self.mass, moment: kinelet_math::mul(axes, &self.moment), rotational }
    }

    /// Newton's and Euler's equations: the load about the origin that gives the origin this
    /// `acceleration`, while the body turns at `spin` (rad/s).
    #[inline]
    pub fn load_for(&self, spin: &Vector3<T>, acceleration: &Twist<T>) -> Wrench<T> {
        let centripetal = cross(spin, &cross(spin, &self.moment));
        let gyroscopic = cross(spin, &self.rotational.times(spin));
        self.times(acceleration) + Wrench::new(centripetal, gyroscopic)
    }

    /// The same body, moved by `p` (m).
    #[inline(always)]
    pub fn moved(&self, p: &Vector3<T>) -> Self {
        // With k = h + m p / 2, the parallel axis theorem is I += 2 (k·p) 1 − k pᵀ − p kᵀ.
        let (h, moment) = (self.moment, self.moment + p * self.mass);
        let twice = h + moment;
        let (x, y, z) = (twice.x * p.x, twice.y * p.y, twice.z * p.z);
        let ([xx, yy, zz], [yz, xz, xy]) = (self.rotational.diagonal, self.rotational.off);
        let rotational = Symmetric {
            diagonal: [xx + (y + z), yy + (x + z), zz + (x + y)],
            off: [
                yz - (moment.y * p.z + p.y * h.z),
                xz - (moment.x * p.z + p.x * h.z),
                xy - (moment.x * p.y + p.x * h.y),
            ],
        };
        Self { mass: self.mass, moment, rotational }
    }

    /// The momentum of a velocity, or the force for an acceleration from rest.
    #[inline]
    pub fn times(&self, motion: &Twist<T>) -> Wrench<T> {
        Wrench {
            force: motion.linear * self.mass + cross(&motion.angular, &self.moment),
            torque: self.rotational.times(&motion.angular) + cross(&self.moment, &motion.linear),
        }
    }
}

impl<T: Real> Default for Inertia<T> {
    fn default() -> Self {
        Self::ZERO
    }
}

/// Two bodies in the same frame, welded together.
impl<T: Real> core::ops::Add for Inertia<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            mass: self.mass + other.mass,
            moment: self.moment + other.moment,
            rotational: self.rotational + other.rotational,
        }
    }
}

impl<T: Real> Turned<T> for Inertia<T> {
    #[inline(always)]
    fn turned<const AXIS: usize>(self, turn: Turn<T>) -> Self {
        Self {
            mass: self.mass,
            moment: self.moment.turned::<AXIS>(turn),
            rotational: self.rotational.turned::<AXIS>(turn),
        }
    }
}

#[cfg(feature = "defmt")]
impl<T: Real + defmt::Format> defmt::Format for Inertia<T> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Inertia{}", self.parameters());
    }
}
