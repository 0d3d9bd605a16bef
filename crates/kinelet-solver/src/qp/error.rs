//! Why a quadratic program was refused.

use core::fmt;

use kinelet_math::{Real, all_finite};

/// Why a quadratic program was refused. Bounds that cannot all hold are no error, but a
/// [`QpStatus`](super::QpStatus).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum QpError {
    /// A slice has the wrong length.
    Length {
        /// Its name.
        of: &'static str,
        /// The length that it must have.
        needed: usize,
        /// The length that it has.
        given: usize,
    },
    /// A matrix has the wrong size.
    Shape {
        /// Its name.
        of: &'static str,
        /// The rows and columns that it must have.
        needed: [usize; 2],
        /// Those that it has.
        given: [usize; 2],
    },
    /// A value breaks its rule.
    Invalid {
        /// What it is.
        parameter: &'static str,
        /// What it must be.
        requirement: &'static str,
    },
    /// No number lies between a lower bound and its upper one.
    Bounds {
        /// Which of those given.
        index: usize,
    },
    /// A number overflowed, or was not finite to begin with.
    NotFinite,
    /// The block of memory is too small.
    Memory {
        /// The words that it must have.
        needed: usize,
    },
}

impl QpError {
    /// [`Invalid`](Self::Invalid) unless the rule `holds`.
    #[inline]
    pub fn require(
        holds: bool,
        parameter: &'static str,
        requirement: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Invalid { parameter, requirement }) }
    }

    /// [`Length`](Self::Length) unless there are as many `items` as `needed`.
    #[inline]
    pub fn check_length<U>(of: &'static str, items: &[U], needed: usize) -> Result<(), Self> {
        let given = items.len();
        if given == needed { Ok(()) } else { Err(Self::Length { of, needed, given }) }
    }

    /// An error unless there are as many `values` as `needed`, all finite.
    #[inline]
    pub fn check_vector<T: Real>(
        of: &'static str,
        values: &[T],
        needed: usize,
    ) -> Result<(), Self> {
        Self::check_length(of, values, needed)?;
        Self::require(all_finite(values), of, "finite")
    }

    /// An error unless there are `count` pairs of bounds, each with a number between them.
    pub fn check_bounds<T: Real>(lower: &[T], upper: &[T], count: usize) -> Result<(), Self> {
        Self::check_length("the lower bounds", lower, count)?;
        Self::check_length("the upper bounds", upper, count)?;
        let crossed = lower.iter().zip(upper).position(|(&low, &high)| !is_range(low, high));
        crossed.map_or(Ok(()), |index| Err(Self::Bounds { index }))
    }
}

pub(super) fn is_range<T: Real>(lower: T, upper: T) -> bool {
    lower <= upper && lower < T::INFINITY && upper > -T::INFINITY
}

impl fmt::Display for QpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { of, needed, given } => {
                write!(f, "{of} must have {needed} values, not {given}")
            }
            Self::Shape { of, needed: [rows, columns], given: [r, c] } => {
                write!(f, "{of} must be {rows} by {columns}, not {r} by {c}")
            }
            Self::Invalid { parameter, requirement } => {
                write!(f, "{parameter} must be {requirement}")
            }
            Self::Bounds { index } => {
                write!(f, "lower bound {index} must be a number, and at most its upper bound")
            }
            Self::NotFinite => write!(f, "a number overflowed, or was not finite"),
            Self::Memory { needed } => write!(f, "the memory must have {needed} words"),
        }
    }
}

impl core::error::Error for QpError {}
