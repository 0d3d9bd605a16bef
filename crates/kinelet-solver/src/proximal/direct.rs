//! A few independent equalities, such as a linkage's loops, solved in the space of their rows:
//!
//! `(B Bᵀ + compliance) λ = −(bias + B y)`, by Cholesky's method.
//!
//! That is exact, needs no softness or warm start, and takes a third of the instructions of an update.

use kinelet_math::{Real, envelope, rolled};

use super::inner;
use super::island::Island;

/// The most rows, with a point's three each counted. The cost grows with their square.
const MOST_ROWS: usize = 8;
const TRIANGLE: usize = envelope::packed(MOST_ROWS).start;
/// The share of a row's inverse mass that its pivot must have. With less, it nearly repeats the others.
const INDEPENDENT: f64 = 1e-3;

/// The room in `matrix` that they take if they reach this many `velocities`.
pub(super) const fn room(velocities: usize) -> usize {
    velocities.saturating_mul(MOST_ROWS).saturating_add(TRIANGLE + 2 * MOST_ROWS)
}

/// `x ← A⁻¹ x`, unless a pivot is below its `least`.
fn solve_packed<T: Real>(matrix: &mut [T], least: &[T], x: &mut [T]) -> Option<()> {
    let mut least = least.iter();
    let accept = |pivot: T, _| (pivot > *least.next()?).then_some(pivot);
    envelope::factor(matrix, x.len(), envelope::packed, accept).ok()?;
    envelope::solve(matrix, envelope::packed, x);
    Some(())
}

impl<T: Real> Island<'_, T> {
    /// Whether it is a single point that stuck in the warm start, and so is likely to be three equalities.
    pub(super) fn is_one_stuck_point(&mut self) -> bool {
        let mut rows = self.rows.iter();
        rows.next().is_some_and(|row| row.is_stuck_point()) && rows.next().is_none()
    }

    /// Solves its rows as equalities. `None`, with no result changed, if they are too many or dependent, or if
    /// the first row's impulses would pass its bounds.
    #[inline(never)]
    pub(super) fn solve_directly(&mut self) -> Option<()> {
        *self.factored = super::NONE;
        let (delassus, rest) = self.matrix.split_first_chunk_mut::<TRIANGLE>()?;
        let (impulses, rest) = rest.split_first_chunk_mut::<MOST_ROWS>()?;
        let (least, dense) = rest.split_first_chunk_mut::<MOST_ROWS>()?;
        let (mut count, mut entries, width) = (0, delassus.iter_mut(), self.free.len());
        for (row, jacobian) in self.rows.with_jacobians() {
            let lanes = rolled(row.diagonal.iter().zip(&row.bias).enumerate());
            for (lane, (&diagonal, &bias)) in lanes.filter(|(_, (it, _))| **it > T::ZERO) {
                let (mut earlier, own) = dense.split_at_mut_checked(count * width)?;
                let own = own.get_mut(..width)?;
                if jacobian.pattern.len() < width {
                    rolled(&mut *own).for_each(|value| *value = T::ZERO);
                }
                for (place, values) in jacobian.entries() {
                    *own.get_mut(place)? = *values.get(lane)?;
                }
                for _ in rolled(0..count) {
                    let other;
                    (other, earlier) = earlier.split_at_mut_checked(width)?;
                    *entries.next()? = inner(own, other);
                }
                *entries.next()? = diagonal + if lane == 0 { row.compliance } else { T::ZERO };
                *impulses.get_mut(count)? = -(bias + inner(own, self.free));
                *least.get_mut(count)? = row.inverse_mass * T::of(INDEPENDENT);
                count += 1;
            }
        }
        let impulses = impulses.get_mut(..count)?;
        solve_packed(delassus, least, impulses)?;
        if self.rows.iter().next()?.lets_go(impulses) {
            return None;
        }

        for ((u, gradient), y) in
            rolled(self.change.iter_mut().zip(&mut *self.gradient).zip(self.free))
        {
            (*u, *gradient) = (*y, T::ZERO);
        }
        let mut impulses = impulses.iter();
        for (row, jacobian) in self.rows.with_jacobians() {
            for lane in 0..3 {
                let acts = row.diagonal[lane] > T::ZERO;
                (row.impulse[lane], row.residual[lane]) =
                    if acts { (*impulses.next()?, T::ZERO) } else { (T::ZERO, row.bias[lane]) };
            }
            jacobian.add_impulse(row.impulse, self.change);
            row.hold();
        }
        Some(())
    }
}
