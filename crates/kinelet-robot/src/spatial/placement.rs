//! Where a body is in its parent, and where it is in the world.

use kinelet_math::{Matrix3, Pose, Real, Twist, UnitQuaternion, Vector3, Wrench};
use kinelet_math::{mul, rotation, sqrt, transpose_mul};

use super::turn::{Turn, Turned, X, Z};
use super::{Inertia, cross};

/// Where a body's frame is in its parent's: a translation, then the rotation
/// `Rz(swing) Rx(tilt) Rz(spin)`.
///
/// A hinge adds its angle to the spin, and frames are chosen so that most bodies have no
/// swing. Two plane rotations cost less than a 3×3 product, above all for an inertia.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement<T: Real> {
    pub(crate) translation: Vector3<T>,
    pub(crate) swings: bool,
    pub(crate) swing: Turn<T>,
    pub(crate) tilt: Turn<T>,
    pub(crate) spin: Turn<T>,
}

impl<T: Real> Placement<T> {
    /// Two frames that coincide.
    pub const IDENTITY: Self =
        Self::from_parts([T::ZERO; 3], None, [T::ONE, T::ZERO], [T::ONE, T::ZERO]);

    /// Not a placement, but zero bits.
    pub(crate) const ZERO: Self = Self {
        swings: false,
        ..Self::from_parts([T::ZERO; 3], Some([T::ZERO; 2]), [T::ZERO; 2], [T::ZERO; 2])
    };

    /// From a translation (m, in the parent's axes) and each angle as `[cosine, sine]`.
    pub const fn from_parts(
        [x, y, z]: [T; 3],
        swing: Option<[T; 2]>,
        tilt: [T; 2],
        spin: [T; 2],
    ) -> Self {
        Self {
            translation: Vector3::new(x, y, z),
            swings: swing.is_some(),
            swing: match swing {
                Some([cos, sin]) => Turn { cos, sin },
                None => Turn::NONE,
            },
            tilt: Turn { cos: tilt[0], sin: tilt[1] },
            spin: Turn { cos: spin[0], sin: spin[1] },
        }
    }

    /// The body's origin, m, in the parent's frame.
    pub const fn translation(&self) -> [T; 3] {
        self.translation.data.0[0]
    }

    /// The cosine and sine of the first rotation, about the parent's z axis, if there is one.
    pub const fn swing(&self) -> Option<[T; 2]> {
        if self.swings { Some([self.swing.cos, self.swing.sin]) } else { None }
    }

    /// The cosine and sine of the second rotation, about x.
    pub const fn tilt(&self) -> [T; 2] {
        [self.tilt.cos, self.tilt.sin]
    }

    /// The cosine and sine of the last rotation, about the body's z axis.
    pub const fn spin(&self) -> [T; 2] {
        [self.spin.cos, self.spin.sin]
    }

    /// The same placement as a pose.
    pub fn pose(&self) -> Pose<T> {
        Location::WORLD.then(self).pose()
    }

    /// The quaternion need not have unit length; a zero one gives a tilt of NaN.
    pub(crate) fn from_pose(pose: &Pose<T>) -> Self {
        // w + iz = cos(tilt/2) e^(i (swing + spin)/2) and x + iy = sin(tilt/2) e^(i (swing − spin)/2).
        // Where a factor vanishes its angle is arbitrary, so this has no singular pose.
        let [[x, y, z, w]] = pose.rotation.coords.data.0;
        let polar = |re: T, im: T| {
            let square = re * re + im * im;
            (square >= T::MIN_POSITIVE).then(|| {
                let size = sqrt(square);
                (size, Turn { cos: re / size, sin: im / size })
            })
        };
        let (even, odd) = (polar(w, z), polar(x, y));
        let (c, sum) = even.unwrap_or((T::ZERO, odd.map_or(Turn::NONE, |(_, t)| t.reversed())));
        let (s, difference) = odd.unwrap_or((T::ZERO, sum.reversed()));
        let square = w * w + z * z + x * x + y * y;
        Self {
            translation: pose.position,
            swings: even.is_some() && odd.is_some(),
            swing: if even.is_some() && odd.is_some() { sum.then(difference) } else { Turn::NONE },
            tilt: Turn { cos: (c - s) * (c + s) / square, sin: (c + c) * s / square },
            spin: sum.then(difference.reversed()),
        }
    }

    /// Copies `other` number by number: as a whole, it would be a call to `memmove`.
    pub(crate) fn set(&mut self, other: &Self) {
        let [[x, y, z]] = other.translation.data.0;
        (self.translation, self.swings) = (Vector3::new(x, y, z), other.swings);
        (self.swing, self.tilt, self.spin) = (other.swing, other.tilt, other.spin);
    }

    /// From the body's axes to the parent's.
    #[inline(always)]
    pub(crate) fn turn_up<U: Turned<T>>(&self, value: U) -> U {
        let value = value.turned::<Z>(self.spin).turned::<X>(self.tilt);
        if self.swings { value.turned::<Z>(self.swing) } else { value }
    }

    /// From the parent's axes to the body's.
    pub(crate) fn turn_down<U: Turned<T>>(&self, value: U) -> U {
        let value = if self.swings { value.turned::<Z>(self.swing.reversed()) } else { value };
        value.turned::<X>(self.tilt.reversed()).turned::<Z>(self.spin.reversed())
    }

    /// A motion in the parent's frame, in the body's.
    #[inline(always)]
    pub(crate) fn motion_down(&self, motion: &Twist<T>) -> Twist<T> {
        let linear = motion.linear + cross(&motion.angular, &self.translation);
        self.turn_down(Twist { linear, angular: motion.angular })
    }

    /// A force in the body's frame, in the parent's.
    #[inline(always)]
    pub(crate) fn force_up(&self, wrench: &Wrench<T>) -> Wrench<T> {
        let Wrench { force, torque } = self.turn_up(*wrench);
        Wrench { force, torque: torque + cross(&self.translation, &force) }
    }

    /// An inertia in the body's frame, in the parent's.
    #[inline(always)]
    pub(crate) fn inertia_up(&self, inertia: &Inertia<T>) -> Inertia<T> {
        self.turn_up(*inertia).moved(&self.translation)
    }
}

/// A frame in the world, with its rotation as a matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location<T: Real> {
    pub axes: Matrix3<T>,
    pub origin: Vector3<T>,
}

impl<T: Real> Location<T> {
    pub(crate) const WORLD: Self = {
        let (o, l) = (T::ZERO, T::ONE);
        Self { axes: Matrix3::new(l, o, o, o, l, o, o, o, l), origin: Vector3::new(o, o, o) }
    };

    /// Not a location, but zero bits.
    pub(crate) const ZERO: Self = {
        let o = T::ZERO;
        Self { axes: Matrix3::new(o, o, o, o, o, o, o, o, o), ..Self::WORLD }
    };

    /// The location of a child.
    #[inline(always)]
    pub(crate) fn then(&self, placement: &Placement<T>) -> Self {
        let mix = |turn: Turn<T>, a: Vector3<T>, b: Vector3<T>| {
            (a * turn.cos + b * turn.sin, b * turn.cos - a * turn.sin)
        };
        let [x, y, z] = self.axes.data.0;
        let (x, y, z) = (Vector3::from(x), Vector3::from(y), Vector3::from(z));
        let (x, y) = if placement.swings { mix(placement.swing, x, y) } else { (x, y) };
        let (y, z) = mix(placement.tilt, y, z);
        let (x, y) = mix(placement.spin, x, y);
        let axes = [x.data.0[0], y.data.0[0], z.data.0[0]].into();
        Self { axes, origin: self.point(&placement.translation) }
    }

    pub(crate) fn point(&self, local: &Vector3<T>) -> Vector3<T> {
        self.origin + mul(&self.axes, local)
    }

    pub(crate) fn rotation(&self) -> UnitQuaternion<T> {
        rotation::from_matrix(&self.axes)
    }

    pub(crate) fn pose(&self) -> Pose<T> {
        Pose::new(self.origin, self.rotation())
    }

    /// The world pose of a frame fixed to this one.
    pub(crate) fn pose_of(&self, local: &Pose<T>) -> Pose<T> {
        Pose::new(self.point(&local.position), self.rotation() * local.rotation)
    }

    /// A motion in this frame, in world axes at the same point.
    pub(crate) fn motion_out(&self, motion: &Twist<T>) -> Twist<T> {
        Twist::new(mul(&self.axes, &motion.linear), mul(&self.axes, &motion.angular))
    }

    /// A wrench in world axes, in this frame's at the same point.
    pub(crate) fn force_in(&self, wrench: &Wrench<T>) -> Wrench<T> {
        let axes = &self.axes;
        Wrench::new(transpose_mul(axes, &wrench.force), transpose_mul(axes, &wrench.torque))
    }
}
