//! Several `f32` samples in the host's vector registers.

use core::ops::{Add, Div, Mul, Neg, Sub};

use wide::f32x8;

use crate::sine::{QUARTER, ROUNDER, SMALL, polynomials};
use crate::{Arithmetic, sin_cos};

/// Eight `f32` values that are computed on together. Each gets the bits it would get alone.
///
/// ```
/// use kinelet_math::{Arithmetic, Lanes};
///
/// let angles = Lanes::from_fn(|lane| 0.1 * lane as f32);
/// let (sine, _) = (angles + angles).sine_cosine();
/// assert_eq!(sine.to_array()[1], 0.2_f32.sine_cosine().0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "simd")]
pub struct Lanes(f32x8);

impl Lanes {
    /// How many values it holds.
    pub const COUNT: usize = 8;

    /// One value to a lane.
    #[inline(always)]
    pub const fn from_array(values: [f32; Self::COUNT]) -> Self {
        Self(f32x8::from_array(values))
    }

    /// What `value` gives for each lane's index.
    #[inline(always)]
    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self::from_array(core::array::from_fn(value))
    }

    /// The same value in every lane.
    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self::from_array([value; Self::COUNT])
    }

    /// The value of each lane.
    #[inline(always)]
    pub fn to_array(self) -> [f32; Self::COUNT] {
        self.0.to_array()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0 ^ f32x8::splat(-0.0))
    }
}

impl Arithmetic for Lanes {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::splat(value as f32)
    }

    #[inline]
    fn sine_cosine(self) -> (Self, Self) {
        let angles = self.to_array();
        if !angles.iter().fold(true, |small, angle| small & (angle.abs() < SMALL)) {
            return one_by_one(angles);
        }
        let shifted = self * Self::splat(core::f32::consts::FRAC_2_PI) + Self::splat(ROUNDER);
        let quarters = shifted - Self::splat(ROUNDER);
        let x = self - quarters * Self::splat(QUARTER[0]) - quarters * Self::splat(QUARTER[1]);
        let (Self(sin), Self(cos)) = polynomials(x, Self::splat);
        // From the count of quarter turns: all ones where it is odd, and sign bits.
        let quadrants = shifted.to_array().map(f32::to_bits);
        let mask =
            |bits: fn(u32) -> u32| f32x8::from_array(quadrants.map(|q| f32::from_bits(bits(q))));
        let swap = (sin ^ cos) & mask(|q| (q & 1).wrapping_neg());
        let signs = (mask(|q| (q & 2) << 30), mask(|q| (q.wrapping_add(1) & 2) << 30));
        (Self(sin ^ swap ^ signs.0), Self(cos ^ swap ^ signs.1))
    }
}

#[cold]
fn one_by_one(angles: [f32; Lanes::COUNT]) -> (Lanes, Lanes) {
    let both = angles.map(sin_cos);
    (Lanes::from_array(both.map(|both| both.0)), Lanes::from_array(both.map(|both| both.1)))
}
