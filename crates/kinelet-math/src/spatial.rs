//! The two kinds of 6-vector. As arrays and in 6×6 matrices, the linear part comes first.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use crate::{Real, Vector3, Vector6, all_finite};

/// The velocity of a rigid body. Whoever gives one says at which point and in which axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Twist<T: Real> {
    /// The velocity of the reference point, m/s.
    pub linear: Vector3<T>,
    /// The angular velocity, rad/s.
    pub angular: Vector3<T>,
}

/// A load on a rigid body. Whoever gives one says about which point and in which axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Wrench<T: Real> {
    /// The force, N.
    pub force: Vector3<T>,
    /// The torque about the reference point, N·m.
    pub torque: Vector3<T>,
}

impl<T: Real> Twist<T> {
    /// The same motion, at a reference point `offset` (m) from this one.
    #[inline(always)]
    pub fn shifted(&self, offset: &Vector3<T>) -> Self {
        Self { linear: self.linear + self.angular.cross(offset), angular: self.angular }
    }
}

impl<T: Real> Wrench<T> {
    /// The same load, about a reference point `offset` (m) from this one.
    #[inline(always)]
    pub fn shifted(&self, offset: &Vector3<T>) -> Self {
        Self { force: self.force, torque: self.torque + self.force.cross(offset) }
    }

    /// The power, W, put into a motion given at the same point and in the same axes.
    #[inline(always)]
    pub fn power(&self, twist: &Twist<T>) -> T {
        self.force.dot(&twist.linear) + self.torque.dot(&twist.angular)
    }
}

macro_rules! six_vector {
    ($name:ident, $first:ident, $second:ident) => {
        impl<T: Real> $name<T> {
            /// All six components zero.
            pub const ZERO: Self = Self {
                $first: Vector3::new(T::ZERO, T::ZERO, T::ZERO),
                $second: Vector3::new(T::ZERO, T::ZERO, T::ZERO),
            };

            /// From its two parts, as vectors or arrays.
            #[inline(always)]
            pub fn new($first: impl Into<Vector3<T>>, $second: impl Into<Vector3<T>>) -> Self {
                Self { $first: $first.into(), $second: $second.into() }
            }

            /// From six components, the linear part first.
            #[inline(always)]
            pub const fn from_array([a, b, c, d, e, f]: [T; 6]) -> Self {
                Self { $first: Vector3::new(a, b, c), $second: Vector3::new(d, e, f) }
            }

            /// The six components, the linear part first.
            #[inline(always)]
            pub const fn to_array(&self) -> [T; 6] {
                let ([[a, b, c]], [[d, e, f]]) = (self.$first.data.0, self.$second.data.0);
                [a, b, c, d, e, f]
            }

            /// From a column, the linear part first.
            #[inline(always)]
            pub const fn from_vector(column: &Vector6<T>) -> Self {
                Self::from_array(column.data.0[0])
            }

            /// As a column, the linear part first.
            #[inline(always)]
            pub fn to_vector(&self) -> Vector6<T> {
                self.to_array().into()
            }

            /// Whether no component is NaN or infinite.
            #[inline]
            pub fn is_finite(&self) -> bool {
                all_finite(&self.to_array())
            }
        }

        impl<T: Real> Default for $name<T> {
            fn default() -> Self {
                Self::ZERO
            }
        }

        impl<T: Real> Add for $name<T> {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $first: self.$first + other.$first, $second: self.$second + other.$second }
            }
        }

        impl<T: Real> Sub for $name<T> {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $first: self.$first - other.$first, $second: self.$second - other.$second }
            }
        }

        impl<T: Real> Neg for $name<T> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $first: -self.$first, $second: -self.$second }
            }
        }

        impl<T: Real> Mul<T> for $name<T> {
            type Output = Self;
            #[inline(always)]
            fn mul(self, scale: T) -> Self {
                Self { $first: self.$first * scale, $second: self.$second * scale }
            }
        }

        impl<T: Real> AddAssign for $name<T> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<T: Real> SubAssign for $name<T> {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        #[cfg(feature = "defmt")]
        impl<T: Real + defmt::Format> defmt::Format for $name<T> {
            fn format(&self, f: defmt::Formatter<'_>) {
                defmt::write!(f, "{=str}{}", stringify!($name), self.to_array());
            }
        }
    };
}

six_vector!(Twist, linear, angular);
six_vector!(Wrench, force, torque);
