//! Recovering from a first guess that throws a light body far round.
//!
//! The last substep's forces balance on each body only while nothing changes. After an impact, what
//! is left over can turn a light link by radians. The gaps at such a pose say little about the way
//! back, so one pass is aimed by the joints' rates, which are linear in the impulses.

use kinelet_math::{Real, Vector3};

use super::{Block, dot6};
use crate::World;
use crate::body::Body;
use crate::pool::{NONE, Rolled, Slots, hidden};

/// The square of an error, as a share of a joint's size, that is worth looking into.
const WIDE_SQUARED: f64 = 1e-4;
/// The square of the turn, rad, beyond its steady one, at which a body counts as thrown.
const THROWN_SQUARED: f64 = 3e-3;

impl<T: Real> Body<T> {
    /// `S⁻¹ v_free`, where the columns of `S` are at right angles. Zero for a 6×6 `S`.
    fn scaled_free_velocity(&self) -> [T; 6] {
        if self.implicit != NONE {
            return [T::ZERO; 6];
        }
        let linear = self.free.linear / self.root.0;
        let [x, y, z] = self.root.1.data.0.map(|column| {
            let column = Vector3::from(column);
            column.dot(&self.free.angular) / column.dot(&column)
        });
        [linear.x, linear.y, linear.z, x, y, z]
    }
}

impl<T: Real> Block<T> {
    /// `J v_free`, less the part of any kinematic body and of any with a 6×6 `S`.
    #[inline(never)]
    pub(super) fn free_rates(&self, bodies: &Slots<'_, Body<T>>) -> [T; 3] {
        let mut rates = [T::ZERO; 3];
        for side in self.sides.iter().take(hidden(2)) {
            let Some(free) = bodies.at(side.body).map(Body::scaled_free_velocity) else { continue };
            for (k, rate) in rates.iter_mut().enumerate().take(hidden(3)) {
                *rate += dot6(&side.row(k), &free);
            }
        }
        rates
    }
}

impl<T: Real> World<'_, T> {
    /// Whether to look for a thrown body before this correction, given the `worst` error so far.
    #[inline(always)]
    pub(super) fn may_be_thrown(&self, correction: u32, worst: T) -> bool {
        if correction > 0 {
            return correction == 1 && worst > T::of(WIDE_SQUARED);
        }
        // These joints start from no force, so nothing balances the other rows' guesses.
        (self.factors.singular || self.linked_joints > 0)
            && (self.rows.count() > 0 || !self.contacts.points.is_empty())
            && self.settings.corrections > 1
    }

    /// If the prediction throws a body, asks every joint only to stop opening, and returns true.
    #[inline(never)]
    pub(super) fn aim_at_rates_if_thrown(&mut self, h: T) -> bool {
        let thrown = |body: &Body<T>| {
            let turn = (body.next.velocity.angular - body.now.velocity.angular) * h;
            body.joints > 0 && turn.dot(&turn) > T::of(THROWN_SQUARED)
        };
        if !self.bodies.iter().any(|(_, body)| thrown(body)) {
            return false;
        }
        for block in self.factors.blocks.iter_mut().rolled() {
            let rates = Vector3::from(block.rates(self.rows.change));
            block.aim(&-(rates + Vector3::from(block.free_rates(&self.bodies))), self.rows.change);
        }
        for first in self.joints.iter().filter_map(|(_, joint)| joint.first_linked_row()) {
            for row in self.rows.rows.iter_mut().skip(first as usize).take(6).rolled() {
                row.law.bias = row.first_bias;
            }
        }
        true
    }
}
