//! Keeping a solve that did not converge from adding energy.
//!
//! The impulses `λ` should minimise `f = ½ u·u + λ·b`, where `b` is each row's rate without
//! constraints, less the rate that its law asks for. So `f` is the kinetic energy that they add
//! beyond what motors, springs and bounces supply, and no impulse at all gives `f = 0`. Corrections
//! that diverge, or sweeps that run out after a bad first guess, can leave it far above that. The
//! poses are kept, since they close the gaps, but the change in velocity is scaled down until `f ≤ 0`.

use kinelet_math::{Real, max};

use super::{dot3, dot6};
use crate::pool::{NONE, Rolled};
use crate::{BodyKind, World};

impl<T: Real> World<'_, T> {
    /// Scales `u` down if the impulses are worse than none, counting as theirs the energy `given`, J.
    #[cold]
    #[inline(never)]
    pub(crate) fn restrain(&mut self, given: T) {
        // A joint's rows do not give its `b` on these bodies.
        let mut unknown = self.bodies.others_mut().any(|body| {
            body.joints > 0 && (body.kind == BodyKind::Kinematic || body.implicit != NONE)
        });
        let mut work = self.contacts.work() + given;
        for block in self.factors.blocks.iter().rolled() {
            work += dot3(&block.impulse, &block.free_rates(&self.bodies));
        }
        for row in self.rows.rows.iter().rolled().filter(|row| row.impulse != T::ZERO) {
            work += row.impulse * row.first_bias;
            // A lent row may not allow a zero impulse.
            unknown |= row.law.low * row.law.high > T::ZERO;
        }
        let square = self.rows.change.iter().rolled().fold(T::ZERO, |sum, u| sum + dot6(u, u));
        // Any smaller share of `u` than this has `f ≤ 0`.
        let most = max(-T::TWO * work, T::ZERO) / square;
        if most < T::ONE && !unknown {
            self.rows.change.as_flattened_mut().iter_mut().rolled().for_each(|u| *u *= most * most);
        }
    }
}
