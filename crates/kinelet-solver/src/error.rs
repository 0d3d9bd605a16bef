//! Why a problem is refused.

use core::fmt;

/// A problem or a setting that cannot be used. No velocity, row or impulse has been changed.
///
/// A valid problem that was not solved is no error: its [`Report`](crate::Report) says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SolveError {
    /// Something that the caller lent has the wrong length.
    #[non_exhaustive]
    Length {
        /// What it is.
        of: &'static str,
        /// The length that it needs.
        needed: usize,
        /// The length that it has.
        given: usize,
    },
    /// A setting of the solver is out of range; the text gives the range.
    Setting(&'static str),
    /// A row cannot be used.
    #[non_exhaustive]
    Row {
        /// Its place in the list; 0 from a call that takes one row.
        index: usize,
        /// What is wrong with it.
        defect: RowDefect,
    },
    /// The inverse mass of the block at this index is not finite and positive definite.
    InverseMass(usize),
    /// An impulse or a velocity grew beyond what the scalar can hold.
    Overflow,
}

/// What is wrong with a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RowDefect {
    /// It names this index, at which there is no block.
    NoBlock(usize),
    /// A Jacobian does not have one entry for each velocity of its block.
    #[non_exhaustive]
    Width {
        /// The block's dimension.
        needed: usize,
        /// The Jacobian's length.
        given: usize,
    },
    /// One of its numbers, or of its blocks', is infinite or NaN.
    NotFinite,
    /// Its softness or its inverse effective mass is negative.
    Negative,
    /// Its bounds hold no finite impulse.
    Bounds,
    /// Its coefficient of friction is negative, infinite or NaN.
    Coefficient,
    /// It is a friction row that follows no contact normal.
    NoNormal,
    /// It is a cone or rolling row whose next row is not its equal.
    Unpaired,
    /// It is a friction row, and the method takes none.
    Friction,
    /// It differs from the matrix's column of the same index, and the method needs symmetry.
    Asymmetric,
}

impl RowDefect {
    pub(crate) const fn at(self, index: usize) -> SolveError {
        SolveError::Row { index, defect: self }
    }
}

impl fmt::Display for SolveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { of, needed, given } => {
                write!(f, "{of} has length {given}; it needs {needed}")
            }
            Self::Setting(rule) => write!(f, "solver setting: {rule}"),
            Self::Row { index, defect } => write!(f, "row {index}: {defect}"),
            Self::InverseMass(block) => {
                write!(f, "block {block}: its inverse mass must be finite and positive definite")
            }
            Self::Overflow => f.write_str(
                "the impulses overflowed; check that the matrix is positive semidefinite, and its units",
            ),
        }
    }
}

impl fmt::Display for RowDefect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoBlock(index) => {
                return write!(f, "there is no block {index}; name a listed one, or the ground");
            }
            Self::Width { needed, given } => {
                return write!(f, "a Jacobian has {given} entries; its block needs {needed}");
            }
            Self::NotFinite => "its numbers, and its blocks' velocities and masses, must be finite",
            Self::Negative => "its softness and inverse effective mass must not be negative",
            Self::Bounds => "its bounds must have low <= high, and hold a finite impulse",
            Self::Coefficient => "its coefficient of friction must be finite, and zero or more",
            Self::NoNormal => "friction rows must come straight after their contact normal",
            Self::Unpaired => "cone and rolling rows must come in pairs with one coefficient",
            Self::Friction => "the pivoting solver takes no friction rows; use Gauss-Seidel",
            Self::Asymmetric => "the matrix is not symmetric; make it so, or use Gauss-Seidel",
        })
    }
}

impl core::error::Error for SolveError {}

/// Refuses a length other than `needed`.
pub(crate) fn exactly(of: &'static str, needed: usize, given: usize) -> Result<(), SolveError> {
    if given == needed { Ok(()) } else { Err(SolveError::Length { of, needed, given }) }
}

/// Refuses a length below `needed`.
pub(crate) fn at_least(of: &'static str, needed: usize, given: usize) -> Result<(), SolveError> {
    exactly(of, needed, given.min(needed))
}
