//! Giving way in the rows of a loop that are nearly dependent.
//!
//! Near a pose where a loop can branch, one combination of its rows almost vanishes, and changes
//! sign within the substep. Solved exactly, it turns a small gap into a huge correction.

use kinelet_math::Real;

use super::{Factors, regularisation};
use crate::pool::Rolled;

impl<T: Real> Factors<'_, T> {
    /// Raises the diagonal of the assembled matrix, if there are loops, to `1 + softness` times itself.
    #[inline(always)]
    pub(super) fn soften_loops(&mut self, softness: T) {
        if self.has_loops && softness > regularisation() {
            self.add_floors(softness / regularisation() - T::ONE);
        }
    }

    #[inline(never)]
    fn add_floors(&mut self, times: T) {
        for block in self.blocks.iter_mut().rolled() {
            let [a, _, b, _, _, c] = &mut block.diagonal;
            [a, b, c].into_iter().zip(block.work).for_each(|(it, floor)| *it += floor * times);
        }
    }
}
