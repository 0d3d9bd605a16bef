//! Solving with Newton's matrix `H = I + Bᵀ G B`, whose eigenvalues are all at least one.

use kinelet_math::{Real, envelope, max, rolled};

use super::island::Island;
use super::{Entry, NONE, dot};

/// The most conjugate gradient steps for one solve, and the share of the residual at which they stop.
const GRADIENT_STEPS: u32 = 200;
const GRADIENT_TOLERANCE: f64 = 1e-4;

/// `G b`.
#[inline(always)]
fn weigh<T: Real>([first, aa, ab, bb]: &[T; 4], [n, a, b]: &[T; 3]) -> [T; 3] {
    [*first * *n, *aa * *a + *ab * *b, *ab * *a + *bb * *b]
}

/// `B x`.
#[inline(always)]
pub(super) fn rates<T: Real>(jacobian: &[Entry<T>], x: &[T]) -> [T; 3] {
    let mut rates = [T::ZERO; 3];
    for entry in rolled(jacobian) {
        let Some(&x) = x.get(entry.index as usize) else { break };
        (0..3).for_each(|k| rates[k] += entry.values[k] * x);
    }
    rates
}

/// `x += Bᵀ impulse`.
#[inline(always)]
pub(super) fn add_impulse<T: Real>(jacobian: &[Entry<T>], impulse: &[T; 3], x: &mut [T]) {
    if *impulse == [T::ZERO; 3] {
        return;
    }
    for entry in rolled(jacobian) {
        let Some(x) = x.get_mut(entry.index as usize) else { break };
        *x += dot(&entry.values, impulse);
    }
}

impl<T: Real> Island<'_, T> {
    /// `step ← H⁻¹ step`. The last factors serve if no row has changed its mode, unless the stiffness
    /// of sliding friction must be `exact`.
    #[inline(never)]
    pub(super) fn solve_hessian(&mut self, exact: bool) {
        let is_stale = *self.factored != self.first_place
            || self
                .rows
                .iter()
                .any(|(row, _)| row.mode != row.factored_mode || exact && row.slides());
        if is_stale && self.factor().is_none() {
            *self.factored = NONE;
            self.conjugate_gradients();
            return;
        }
        let places = &*self.envelope;
        let place = |row: usize| places.get(row).map_or(0..0, |it| it[0] as usize..it[1] as usize);
        envelope::solve(self.matrix, place, self.step);
    }

    /// `None` if the envelope does not fit.
    #[inline(never)]
    fn factor(&mut self) -> Option<()> {
        // First the lowest column of each row of the matrix, then the place that this gives it.
        rolled((0..).zip(&mut *self.envelope)).for_each(|(row, place)| place[0] = row);
        for (row, jacobian) in self.rows.iter() {
            row.factored_mode = row.mode;
            if row.mode.holds || row.mode.grips || row.slides() {
                let lowest = jacobian.first()?.index;
                for entry in rolled(jacobian) {
                    let place = self.envelope.get_mut(entry.index as usize)?;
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
        for (row, jacobian) in self.rows.iter() {
            if !(row.mode.holds || row.mode.grips || row.slides()) {
                continue;
            }
            let stiffness = row.stiffness();
            for (count, own) in rolled((1..).zip(jacobian)) {
                // Entry (i, j) lies `i − j` before the diagonal of row `i`.
                let zero = self.envelope.get(own.index as usize)?[1].wrapping_sub(own.index + 1);
                let weighed = weigh(&stiffness, &own.values);
                for other in rolled(jacobian.get(..count)?) {
                    let entry = self.matrix.get_mut(zero.wrapping_add(other.index) as usize)?;
                    *entry += dot(&weighed, &other.values);
                }
            }
        }
        let places = &*self.envelope;
        let place = |row: usize| places.get(row).map_or(0..0, |it| it[0] as usize..it[1] as usize);
        let accept = |pivot: T, _| Some(max(pivot, T::ONE));
        envelope::factor(self.matrix, places.len(), place, accept).ok()?;
        *self.factored = self.first_place;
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
        let inner =
            |a: &[T], b: &[T]| rolled(a.iter().zip(b)).fold(T::ZERO, |sum, (a, b)| sum + *a * *b);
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
            for (row, jacobian) in self.rows.iter() {
                add_impulse(
                    jacobian,
                    &weigh(&row.stiffness(), &rates(jacobian, direction)),
                    product,
                );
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
