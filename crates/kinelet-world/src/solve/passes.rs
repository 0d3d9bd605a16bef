//! The passes of one solve: velocities, then pushes out of overlaps, then bounces.

use crate::pool::Rolled;
use kinelet_math::{Real, max};

use super::rows::Swept;
use crate::World;
use crate::step::Stage;

/// The most exact solves of the free rows in one round of sweeps.
const EXACT_SOLVES: u32 = 4;

impl<T: Real> World<'_, T> {
    /// Finds the impulses, and with them the bodies' next poses and velocities.
    ///
    /// Overlaps are undone by a second solve, which sets the poses and is then thrown away, so it
    /// adds no energy. Bounces are a third, which sets only velocities.
    #[inline(always)]
    pub(crate) fn solve(&mut self, h: T) {
        self.sweep_limit = self.settings.sweeps;
        self.correct(h);
        let pushes = self.rows.pushes;
        if pushes {
            self.run(self.contacts.hook, Stage::Push(h, true));
            self.rows.begin_push(&mut self.factors.blocks);
            self.sweep_limit = self.settings.sweeps.div_ceil(3);
            self.correct(h);
            self.sweep_limit = self.settings.sweeps;
            self.run(self.contacts.hook, Stage::Push(h, false));
        }
        self.predict(false, h);
        self.run(self.robots.hook, Stage::Advance(h));
        if pushes {
            self.rows.end_push(&mut self.factors.blocks);
        }
        let bounces = !self.contacts.points.is_empty() && self.contacts.aim_bounces();
        if pushes || bounces {
            self.revise_velocities(bounces);
            self.run(self.robots.hook, Stage::Revise);
        }
    }

    /// Solves every row. Each correction asks the joints to undo the error that they would have at
    /// the end of the substep, as SHAKE does, with the factors from its start.
    #[inline(always)]
    fn correct(&mut self, h: T) {
        if self.factors.blocks.is_empty() && self.linked_joints == 0 {
            self.sweep();
        } else {
            self.run(self.joint_hook, Stage::Correct(h));
        }
    }

    #[inline(never)]
    pub(crate) fn correct_joints(&mut self, h: T) {
        let mut before = T::INFINITY;
        for correction in 0..self.settings.corrections + 1 {
            self.predict(true, h);
            let mut worst = self.measure_gaps(h);
            if self.linked_joints > 0 {
                self.run(self.robots.hook, Stage::Predict(h));
                worst = max(worst, self.measure_linked_gaps(h));
            }
            // At a singular pose the old factors point the wrong way, and more passes do harm.
            let done = worst <= self.settings.gap_tolerance * self.settings.gap_tolerance
                || worst > before;
            if correction > 0 && done || correction == self.settings.corrections {
                return;
            }
            before = if correction > 0 { worst } else { before };
            self.factors.forward();
            self.sweep();
            self.factors.backward(self.rows.change);
            self.report.corrections += 1;
        }
    }

    /// Solves the rows that act through the joints, to convergence or the limit.
    #[inline(always)]
    fn sweep(&mut self) {
        if self.rows.count() > 0 || !self.contacts.points.is_empty() {
            let sweeps = self.sweep_until_settled();
            self.report.sweeps = self.report.sweeps.saturating_add(sweeps);
        }
    }

    #[inline(never)]
    fn sweep_until_settled(&mut self) -> u32 {
        let blocks = &mut *self.factors.blocks;
        let mut exact = false;
        for round in 1..self.sweep_limit + 1 {
            let touched = self.contacts.sweep.is_some_and(|sweep| {
                let tolerance = self.settings.sweep_tolerance;
                !sweep(&mut self.contacts, &mut self.rows, blocks, tolerance, round % 2 == 0)
            });
            let swept =
                if self.rows.count() > 0 { self.rows.sweep(blocks) } else { Swept::Settled };
            let alone = self.contacts.points.is_empty() && self.rows.count() == 1;
            if alone || !touched && (swept == Swept::Settled || exact && swept < Swept::Released) {
                return round;
            }
            exact = swept != Swept::Settled
                && self.rows.count() > 1
                && (touched || round <= EXACT_SOLVES)
                && self.rows.solve_free_rows(blocks);
        }
        self.report.unsettled += 1;
        self.sweep_limit
    }

    /// Moves the bodies that have joints, or those that have none, by the impulses so far.
    #[inline(never)]
    fn predict(&mut self, jointed: bool, h: T) {
        let constrained = jointed || !self.rows.parts.is_empty();
        for (key, body) in self.bodies.iter_mut_from(1) {
            if !body.steps() || (body.joints > 0) != jointed {
                continue;
            }
            let velocity = match self.rows.change.get(key.index as usize) {
                Some(change) if constrained && body.is_dynamic() => {
                    body.velocity_after(&self.implicit, change)
                }
                _ => body.free,
            };
            body.predict(&velocity, h);
        }
    }

    /// Sets the velocities from the impulses, now that the poses are final; after solving again,
    /// if the laws have changed.
    #[inline(never)]
    fn revise_velocities(&mut self, solve: bool) {
        if solve {
            self.factors.blocks.iter_mut().rolled().for_each(|block| block.work = [T::ZERO; 3]);
            self.sweep();
            self.factors.backward(self.rows.change);
        }
        for (key, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            if let Some(change) = self.rows.change.get(key.index as usize) {
                body.next.velocity = body.velocity_after(&self.implicit, change);
            }
        }
    }
}
