//! The sets that a row's impulse may lie in.

use kinelet_math::Real;

/// What a row's impulse `λ` may be, and so what is asked of its residual `c`.
///
/// The friction rows of a contact come straight after its [`ContactNormal`](Self::ContactNormal),
/// in any order and number, and `λₙ` is that row's impulse. Inside its limit a friction row has
/// `c = 0`; at the limit, `λ` opposes `c`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Kind<T> {
    /// Any impulse, and `c = 0`.
    Bilateral,
    /// `λ ≥ 0`, `c ≥ 0` and `λ c = 0`.
    Unilateral,
    /// `low ≤ λ ≤ high`, with `c = 0` between them, `c ≥ 0` at `low` and `c ≤ 0` at `high`.
    Boxed {
        /// The least impulse; it may be minus infinity.
        low: T,
        /// The greatest impulse; it may be infinity.
        high: T,
    },
    /// Unilateral, and the load on the friction rows that follow.
    #[doc(alias = "ChLcpConstraintTwoContactN", alias = "ChLcpConstraintTwoContact")]
    ContactNormal,
    /// One of two adjacent tangent rows with the same coefficient `μ`: `|(λ₁, λ₂)| ≤ μ λₙ`.
    #[doc(alias = "ChLcpConstraintTwoFrictionT", alias = "ChLcpConstraintTwoFriction")]
    Cone(T),
    /// A tangent row limited on its own: `|λ| ≤ μ λₙ`. Two make a pyramid; one suits a plane.
    #[doc(alias = "ChLcpConstraintTwoFrictionApprox")]
    Pyramid(T),
    /// One of two adjacent rows about the tangents, with the same coefficient `ρ` in metres:
    /// `|(λ₁, λ₂)| ≤ ρ λₙ`.
    #[doc(alias = "ChLcpConstraintTwoRollingT")]
    Rolling(T),
    /// A row about the normal, with a coefficient `σ` in metres: `|λ| ≤ σ λₙ`.
    #[doc(alias = "ChLcpConstraintTwoRollingN")]
    Spinning(T),
}

impl<T: Real> Kind<T> {
    /// The coefficient of a friction row; `None` for the others.
    pub const fn friction(&self) -> Option<T> {
        match *self {
            Self::Cone(c) | Self::Pyramid(c) | Self::Rolling(c) | Self::Spinning(c) => Some(c),
            _ => None,
        }
    }

    /// The least and greatest impulse. They are infinite for a friction row, whose limit depends on
    /// other rows.
    pub fn bounds(&self) -> (T, T) {
        match *self {
            Self::Unilateral | Self::ContactNormal => (T::ZERO, T::INFINITY),
            Self::Boxed { low, high } => (low, high),
            _ => (-T::INFINITY, T::INFINITY),
        }
    }
}

/// Whether and how a row acts: a coarse view of its [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "eChConstraintMode")]
#[non_exhaustive]
pub enum Mode {
    /// It does nothing.
    Free,
    /// It holds `c = 0`, within the limits of its kind.
    Lock,
    /// It can push but not pull.
    Unilateral,
}
