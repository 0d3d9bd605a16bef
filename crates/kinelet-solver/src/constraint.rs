//! The trait of a constraint row, and its packed form.

use kinelet_math::{Real, clamp, max, min};

use crate::{Block, Row};

/// One scalar condition on the velocities of two blocks:
/// `c = J₁ v₁ + J₂ v₂ + bias + softness · impulse`.
///
/// [`TwoBlocks`](crate::TwoBlocks) implements it for Jacobians held as data. A row of your own
/// needs the first four methods.
///
/// ```
/// use kinelet_solver::{Block, Constraint, Row};
///
/// /// Drives block 0 with a limited torque.
/// struct Motor {
///     row: Row<f32>,
///     max_impulse: f32,
/// }
///
/// impl Constraint<f32> for Motor {
///     fn row(&self) -> &Row<f32> {
///         &self.row
///     }
///     fn row_mut(&mut self) -> &mut Row<f32> {
///         &mut self.row
///     }
///     fn blocks(&self) -> [Block; 2] {
///         [Block::new(0), Block::GROUND]
///     }
///     fn jacobians(&self) -> [&[f32]; 2] {
///         [&[1.0], &[]]
///     }
///     fn bounds(&self) -> (f32, f32) {
///         (-self.max_impulse, self.max_impulse)
///     }
/// }
/// ```
#[doc(alias = "ChLcpConstraint", alias = "ChLcpConstraintTwo")]
pub trait Constraint<T: Real> {
    /// The flags and numbers.
    fn row(&self) -> &Row<T>;

    /// The flags and numbers, into which a solve writes its results.
    fn row_mut(&mut self) -> &mut Row<T>;

    /// The two blocks. Either may be [`Block::GROUND`], and they may be the same.
    fn blocks(&self) -> [Block; 2];

    /// `J₁` and `J₂`, each with one entry for each velocity of its block.
    fn jacobians(&self) -> [&[T]; 2];

    /// The least and greatest impulse, N·s; by default, those of the row's [`Kind`](crate::Kind).
    /// Solvers do not ask a friction row.
    fn bounds(&self) -> (T, T) {
        self.row().kind().bounds()
    }

    /// The allowed impulse nearest to `impulse`. Solvers take the images of the two infinities as
    /// the bounds, so overriding this has the same effect as overriding [`bounds`](Self::bounds).
    /// Friction rows are projected together, by `project`.
    #[doc(alias = "Project")]
    fn project(&self, impulse: T) -> T {
        let (low, high) = self.bounds();
        clamp(impulse, low, high)
    }

    /// How far a residual is on the forbidden side, m/s: `c` for a bilateral row, and `min(c, 0)`
    /// for a unilateral one. A boxed row may yield when at a bound, and a friction row may slip.
    ///
    /// It misses a unilateral row that pushes while it opens, so solvers stop on the full
    /// complementarity residual instead.
    #[doc(alias = "Violation")]
    fn violation(&self, residual: T) -> T {
        let row = self.row();
        if !row.is_active() || row.kind().friction().is_some() {
            return T::ZERO;
        }
        let (low, high) = allowed(self);
        let may_open = row.is_unilateral() || row.impulse() <= low;
        let residual = if may_open { min(residual, T::ZERO) } else { residual };
        if row.impulse() >= high { max(residual, T::ZERO) } else { residual }
    }

    /// Whether the row's conditions are linear and its own; not so for friction rows.
    #[doc(alias = "IsLinear")]
    fn is_linear(&self) -> bool {
        self.row().kind().friction().is_none()
    }

    /// Whether each end is the ground or has a Jacobian of six entries. Solvers take a faster path
    /// for such an end.
    #[doc(alias = "IsGPUcompatible")]
    fn is_packed(&self) -> bool {
        let mut ends = self.blocks().into_iter().zip(self.jacobians());
        ends.all(|(block, jacobian)| block.index().is_none() || jacobian.len() == 6)
    }

    /// The row as plain numbers, active or not. `None` if it is not packed, or is a friction row
    /// and so has no bounds of its own.
    fn packed(&self) -> Option<Packed<T>> {
        let row = self.row();
        if row.kind().friction().is_some() {
            return None;
        }
        let six = |block: Block, jacobian: &[T]| match block.index() {
            Some(_) => jacobian.try_into().ok(),
            None => Some([T::ZERO; 6]),
        };
        let ([a, b], [first, second]) = (self.blocks(), self.jacobians());
        Some(Packed {
            blocks: [a, b],
            jacobians: [six(a, first)?, six(b, second)?],
            bias: row.bias(),
            softness: row.softness(),
            bounds: allowed(self),
        })
    }
}

/// The bounds that `bounds` and `project` leave between them. Crossed or NaN bounds are passed on,
/// for the caller to refuse.
pub(crate) fn allowed<T: Real, C: Constraint<T> + ?Sized>(constraint: &C) -> (T, T) {
    let (low, high) = constraint.bounds();
    if low <= high { (constraint.project(low), constraint.project(high)) } else { (low, high) }
}

impl<T: Real, C: Constraint<T> + ?Sized> Constraint<T> for &mut C {
    fn row(&self) -> &Row<T> {
        (**self).row()
    }
    fn row_mut(&mut self) -> &mut Row<T> {
        (**self).row_mut()
    }
    fn blocks(&self) -> [Block; 2] {
        (**self).blocks()
    }
    fn jacobians(&self) -> [&[T]; 2] {
        (**self).jacobians()
    }
    fn bounds(&self) -> (T, T) {
        (**self).bounds()
    }
    fn project(&self, impulse: T) -> T {
        (**self).project(impulse)
    }
    fn violation(&self, residual: T) -> T {
        (**self).violation(residual)
    }
    fn is_linear(&self) -> bool {
        (**self).is_linear()
    }
    fn is_packed(&self) -> bool {
        (**self).is_packed()
    }
    fn packed(&self) -> Option<Packed<T>> {
        (**self).packed()
    }
}

/// A row between two rigid bodies as plain numbers, from [`Constraint::packed`]. Nothing in it has
/// been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Packed<T> {
    /// The two bodies.
    pub blocks: [Block; 2],
    /// Each body's Jacobian, linear then angular, in world axes about its centre of mass. The
    /// ground's is zero.
    pub jacobians: [[T; 6]; 2],
    /// The constant term of the residual, m/s.
    pub bias: T,
    /// The softness, 1/kg.
    pub softness: T,
    /// The least and greatest impulse, N·s.
    pub bounds: (T, T),
}
