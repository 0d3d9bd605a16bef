//! The passes of one solve: velocities, then pushes out of overlaps, then bounces.

use kinelet_math::Real;

use super::rows::Swept;
use crate::step::Stage;
use crate::{StepReport, World};

/// The most exact solves of the free rows in one round of sweeps.
const EXACT_SOLVES: u32 = 4;

impl<T: Real> World<'_, T> {
    /// Finds the impulses, and with them the bodies' next poses and velocities.
    ///
    /// Overlaps are undone by a second solve, which sets the poses and is then thrown away, so it
    /// adds no energy. Bounces are a third, which sets only velocities.
    #[inline(always)]
    pub(crate) fn solve(&mut self, h: T, report: &mut StepReport) {
        self.correct(h, report);
        let pushes = self.rows.pushes;
        if pushes {
            self.contacts.push(true, &self.rows, h);
            self.rows.begin_push(&mut self.factors.blocks);
            self.correct(h, report);
            self.contacts.push(false, &self.rows, h);
        }
        self.predict(false, h);
        self.run(self.robots.hook, Stage::Advance(h));
        if pushes {
            self.rows.end_push(&mut self.factors.blocks);
        }
        let bounces = !self.contacts.points.is_empty() && self.contacts.aim_bounces();
        if pushes || bounces {
            self.revise_velocities(bounces, report);
        }
    }

    /// Solves every row. Each correction asks the joints to undo the error that they would have at
    /// the end of the substep, as SHAKE does, with the factors from its start.
    #[inline(always)]
    fn correct(&mut self, h: T, report: &mut StepReport) {
        if self.factors.blocks.is_empty() && self.linked_joints == 0 {
            self.sweep(report);
        } else {
            self.correct_joints(h, report);
        }
    }

    #[inline(never)]
    fn correct_joints(&mut self, h: T, report: &mut StepReport) {
        for correction in 0..self.settings.corrections + 1 {
            self.predict(true, h);
            let mut closed = self.measure_gaps(h);
            if self.linked_joints > 0 {
                self.run(self.robots.hook, Stage::Predict(h));
                closed &= self.measure_linked_gaps(h);
            }
            if correction > 0 && closed || correction == self.settings.corrections {
                return;
            }
            self.factors.forward();
            self.sweep(report);
            self.factors.backward(self.rows.change);
            report.corrections += 1;
        }
    }

    /// Solves the rows that act through the joints, to convergence or the limit.
    #[inline(always)]
    fn sweep(&mut self, report: &mut StepReport) {
        if self.rows.count() > 0 || !self.contacts.points.is_empty() {
            report.sweeps = report.sweeps.saturating_add(self.sweep_until_settled());
        }
    }

    #[inline(never)]
    fn sweep_until_settled(&mut self) -> u32 {
        let blocks = &mut *self.factors.blocks;
        let mut exact = false;
        for round in 1..self.settings.sweeps + 1 {
            let touched = !self.contacts.points.is_empty()
                && !self.contacts.sweep(&mut self.rows, blocks, self.settings.sweep_tolerance, round % 2 == 0);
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
        self.settings.sweeps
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
    fn revise_velocities(&mut self, solve: bool, report: &mut StepReport) {
        if solve {
            self.factors.blocks.iter_mut().for_each(|block| block.work = [T::ZERO; 3]);
            self.sweep(report);
            self.factors.backward(self.rows.change);
        }
        for (key, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            if let Some(change) = self.rows.change.get(key.index as usize) {
                body.next.velocity = body.velocity_after(&self.implicit, change);
            }
        }
    }
}
