//! Solving with Newton's matrix `H = I + Bᵀ G B`, whose eigenvalues are all at least one.

use core::ops::Range;

use kinelet_math::{Real, envelope, max, rolled};

use super::island::Island;
use super::jacobian::Jacobian;
use super::{NONE, ProximalRow, dot, inner};

/// The most conjugate gradient steps for one solve, and the share of the residual at which they stop.
const GRADIENT_STEPS: u32 = 200;
const GRADIENT_TOLERANCE: f64 = 1e-4;

/// The widest envelope that is factored, as the mean length of its rows. Beyond that, conjugate gradients are the
/// quicker.
const WIDEST: usize = 128;

/// The room for the matrix of an island with this many `velocities`: all of it, or a band.
pub(super) const fn room(velocities: usize) -> usize {
    let width = velocities / 2 + 1;
    velocities.saturating_mul(if width < WIDEST { width } else { WIDEST })
}

/// `G b`.
fn weigh<T: Real>([first, aa, ab, bb]: &[T; 4], [n, a, b]: &[T; 3]) -> [T; 3] {
    [*first * *n, *aa * *a + *ab * *b, *ab * *a + *bb * *b]
}

/// Adds `product` of each two of a Jacobian's entries to the lower triangle of the matrix, where the
/// first has been through `weigh`.
fn add_products<T: Real, U>(
    (matrix, envelope): (&mut [T], &[[u32; 2]]),
    jacobian: Jacobian<'_, T>,
    weigh: impl Fn(&[T; 3]) -> U,
    product: impl Fn(&U, &[T; 3]) -> T,
) -> Option<()> {
    for (count, (i, own)) in (1..).zip(jacobian.entries()) {
        // Entry (i, j) lies `i − j` before the diagonal of row `i`.
        let row = matrix.get_mut((envelope.get(i)?[1] as usize).checked_sub(i + 1)?..)?;
        let weighed = weigh(own);
        for (j, other) in jacobian.first(count)?.entries() {
            *row.get_mut(j)? += product(&weighed, other);
        }
    }
    Some(())
}

/// Adds a row's `Bᵀ G B`.
#[inline(never)]
fn add_stiffness<T: Real>(
    matrix: &mut [T],
    envelope: &[[u32; 2]],
    row: &ProximalRow<T>,
    jacobian: Jacobian<'_, T>,
) -> Option<()> {
    let (g, into) = (row.stiffness(), (matrix, envelope));
    if row.mode.grips || row.slides() {
        add_products(into, jacobian, |own| weigh(&g, own), dot)
    } else {
        add_products(into, jacobian, |own| g[0] * own[0], |own, other| *own * other[0])
    }
}

/// Where a row of the matrix is.
fn place(envelope: &[[u32; 2]], row: usize) -> Range<usize> {
    let Some([start, end]) = envelope.get(row) else {
        core::hint::cold_path();
        return 0..0;
    };
    *start as usize..*end as usize
}

impl<T: Real> Island<'_, T> {
    /// `step ← H⁻¹ step`. The last factors serve if no row has changed its mode, unless the stiffness
    /// of sliding friction must be `exact`.
    #[inline(never)]
    pub(super) fn solve_hessian(&mut self, exact: bool) {
        let is_stale = *self.factored != self.index
            || self.rows.iter().any(|row| {
                row.mode != row.factored_mode || exact && (row.slides() || row.factored_sliding)
            });
        if is_stale && self.factor().is_none() {
            *self.factored = NONE;
            self.conjugate_gradients();
            return;
        }
        envelope::solve(self.matrix, |row| place(self.envelope, row), self.step);
    }

    /// `None` if the envelope is too wide.
    #[inline(never)]
    fn factor(&mut self) -> Option<()> {
        // First the lowest column of each row of the matrix, then the place that this gives it.
        rolled((0..).zip(&mut *self.envelope)).for_each(|(row, place)| place[0] = row);
        let mut last = NONE;
        for (row, jacobian) in self.rows.with_jacobians() {
            (row.factored_mode, row.factored_sliding) = (row.mode, row.slides());
            if row.is_stiff() && core::mem::replace(&mut last, row.span.pattern) != last {
                let lowest = *jacobian.pattern.first()?;
                for index in rolled(jacobian.pattern) {
                    let place = self.envelope.get_mut(*index as usize)?;
                    place[0] = place[0].min(lowest);
                }
            }
        }
        let mut end = 0_u32;
        for (row, place) in rolled((1..).zip(&mut *self.envelope)) {
            *place = [end, end.checked_add(row - place[0])?];
            end = place[1];
            let (diagonal, left) =
                self.matrix.get_mut(place[0] as usize..end as usize)?.split_last_mut()?;
            rolled(left).for_each(|entry| *entry = T::ZERO);
            *diagonal = T::ONE;
        }
        if end as usize / WIDEST >= self.envelope.len() {
            // It may fit in a solver with room to spare, but no result may depend on that.
            return None;
        }
        for (row, jacobian) in self.rows.with_jacobians().filter(|(row, _)| row.is_stiff()) {
            add_stiffness(self.matrix, self.envelope, row, jacobian)?;
        }
        let (places, accept) = (&*self.envelope, |pivot: T, _| Some(max(pivot, T::ONE)));
        envelope::factor(self.matrix, places.len(), |row| place(places, row), accept).ok()?;
        *self.factored = self.index;
        Some(())
    }

    /// The same solve without forming the matrix. Stopped early, it still gives a direction of descent.
    #[cold]
    #[inline(never)]
    fn conjugate_gradients(&mut self) -> Option<()> {
        let size = self.step.len();
        let (residual, rest) = self.matrix.split_at_mut_checked(size)?;
        let (direction, rest) = rest.split_at_mut_checked(size)?;
        let product = rest.get_mut(..size)?;
        for ((x, r), d) in rolled(self.step.iter_mut().zip(&mut *residual).zip(&mut *direction)) {
            (*r, *d, *x) = (*x, *x, T::ZERO);
        }
        let mut square = inner(residual, residual);
        let goal = square * T::of(GRADIENT_TOLERANCE * GRADIENT_TOLERANCE);
        for _ in 0..GRADIENT_STEPS {
            if square <= goal {
                break;
            }
            rolled(product.iter_mut().zip(&*direction)).for_each(|(p, d)| *p = *d);
            for (row, jacobian) in self.rows.with_jacobians() {
                jacobian.add_impulse(weigh(&row.stiffness(), &jacobian.rates(direction)), product);
            }
            let length = square / inner(direction, product);
            rolled(self.step.iter_mut().zip(&*direction)).for_each(|(x, d)| *x += *d * length);
            rolled(residual.iter_mut().zip(&*product)).for_each(|(r, p)| *r -= *p * length);
            let before = core::mem::replace(&mut square, inner(residual, residual));
            rolled(direction.iter_mut().zip(&*residual))
                .for_each(|(d, r)| *d = *r + *d * (square / before));
        }
        Some(())
    }
}
