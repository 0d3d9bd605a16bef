//! The passes of one solve: velocities, then pushes out of overlaps, then bounces.

use crate::pool::Rolled;
use kinelet_math::{Real, max};

use super::rows::Swept;
use crate::World;
use crate::body::Body;
use crate::step::Stage;

/// The most exact solves of the free rows in one round of sweeps.
const EXACT_SOLVES: u32 = 4;
/// Whether each part of a prediction has a loop of its own, which gives the same bits. A host's
/// processor then works on several bodies at once; a microcontroller would only pay for the loops.
const SHORT_LOOPS: bool = cfg!(not(target_os = "none"));

impl<T: Real> World<'_, T> {
    /// Finds the impulses, and returns whether there was anything to solve.
    ///
    /// Overlaps are undone by a second solve, which sets the poses and is then thrown away, so it
    /// adds no energy. Bounces are a third, which sets only velocities.
    #[inline(always)]
    pub(crate) fn solve(&mut self, h: T) -> bool {
        let rows = self.joints.count() + self.rows.count() as usize + self.contacts.points.len();
        if rows > 0 {
            self.solve_rows(h);
        } else {
            self.run(self.robots.hook, Stage::Advance, h);
        }
        rows > 0
    }

    /// Gives each body its next velocity and, as `free`, the one that moves it; and clears `u`.
    #[inline(never)]
    fn solve_rows(&mut self, h: T) {
        self.correct(h, self.settings.sweeps);
        if self.rows.pushes || self.contacts.bounces || self.strain.doubtful {
            if self.push_and_bounce(h) {
                return self.take_split_velocities();
            }
        } else {
            self.run(self.robots.hook, Stage::Advance, h);
        }
        for (body, change) in self.bodies.beside_mut(self.rows.change) {
            if body.joints == 0 && body.steps() {
                body.take_velocity(&body.velocity_after(&self.implicit, change));
            }
            *change = [T::ZERO; 6];
        }
    }

    #[inline(never)]
    fn take_split_velocities(&mut self) {
        let mut kept = self.rows.kept.iter().skip(1);
        for (body, change) in self.bodies.beside_mut(self.rows.change) {
            // With only joints there is none, and the poses are already set.
            let kept = kept.next().unwrap_or(change);
            if body.steps() {
                body.next.velocity = body.velocity_after(&self.implicit, change);
                body.free = body.velocity_after(&self.implicit, kept);
            }
            *change = [T::ZERO; 6];
        }
    }

    /// Returns whether the poses now follow from `rows.kept`, and only the velocities from
    /// `rows.change`.
    #[inline(never)]
    fn push_and_bounce(&mut self, h: T) -> bool {
        let pushes = self.rows.pushes;
        if pushes {
            self.run(self.contacts.hook, Stage::BeginPush, h);
            self.rows.begin_push(&mut self.factors.blocks);
            self.correct(h, self.settings.sweeps.div_ceil(3));
        }
        self.run(self.robots.hook, Stage::Advance, h);
        if pushes {
            self.rows.isolate_push();
            self.run(self.contacts.hook, Stage::EndPush, h);
            self.rows.end_push(&mut self.factors.blocks);
        } else {
            self.rows.keep_change();
        }
        if self.contacts.bounces && self.contacts.aim_bounces() {
            self.factors.blocks.iter_mut().rolled().for_each(|block| block.work = [T::ZERO; 3]);
            self.sweep_limit = self.settings.sweeps;
            self.sweep();
            self.run(self.joint_hook, Stage::Revise, h);
        } else if !pushes && !self.strain.doubtful {
            return false;
        }
        if self.strain.doubtful {
            self.run(self.joint_hook, Stage::Restrain, h);
        }
        self.run(self.robots.hook, Stage::Revise, h);
        true
    }

    /// Solves every row. Each correction asks the joints to undo the error that they would have at
    /// the end of the substep, as SHAKE does, with the factors from its start.
    #[inline(always)]
    fn correct(&mut self, h: T, sweeps: u32) {
        self.sweep_limit = sweeps;
        match self.joint_hook {
            Some(hook) if self.joints.count() > 0 => hook(self, Stage::Correct, h),
            _ => self.sweep(),
        }
    }

    #[inline(never)]
    pub(crate) fn correct_joints(&mut self, h: T) {
        let mut before = T::INFINITY;
        for correction in 0..self.settings.corrections + 1 {
            self.predict_jointed(h);
            let mut worst = self.measure_gaps(h, correction > 0);
            if self.linked_joints > 0 {
                self.run(self.robots.hook, Stage::Predict, h);
                worst = max(worst, self.measure_linked_gaps(h));
            }
            if correction > 0 && worst <= self.settings.gap_tolerance * self.settings.gap_tolerance
            {
                return;
            }
            // At a singular pose the old factors point the wrong way, and more passes do harm.
            if worst > before || correction == self.settings.corrections {
                return self.strain.note(worst);
            }
            before = if correction > 0 { worst } else { before };
            if self.may_be_thrown(correction, worst) && self.aim_at_rates_if_thrown(h) {
                // That pass does not aim at the gaps, so may well widen them.
                before = T::INFINITY;
            }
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
            let Some((sweep, solve_free_rows)) =
                self.rows.solvers.filter(|_| self.rows.count() > 0)
            else {
                if touched {
                    continue;
                }
                return round;
            };
            let group = self.demand.group(self.rows.lent);
            let swept = sweep(&mut self.rows, blocks);
            let alone = self.contacts.points.is_empty() && self.rows.count() == 1;
            if alone || !touched && (swept == Swept::Settled || exact && swept < Swept::Released) {
                return round;
            }
            exact = swept != Swept::Settled
                && self.rows.count() > 1
                && (touched || round <= EXACT_SOLVES)
                && solve_free_rows(&mut self.rows, blocks, group);
        }
        self.report.unsettled += 1;
        self.strain.doubtful |= self.joints.count() > 0;
        self.sweep_limit
    }

    /// Moves the bodies that have joints by the impulses so far.
    #[inline(never)]
    fn predict_jointed(&mut self, h: T) {
        let jointed = |body: &&mut Body<T>| body.joints > 0 && body.steps();
        for (body, change) in self.bodies.beside_mut(self.rows.change) {
            if jointed(&body) {
                let velocity = body.velocity_after(&self.implicit, change);
                body.next.velocity = velocity;
                if SHORT_LOOPS {
                    body.predict_position(&velocity.linear, h);
                } else {
                    body.predict(&velocity, h);
                }
            }
        }
        if SHORT_LOOPS {
            for body in self.bodies.others_mut().filter(jointed) {
                body.predict_rotation(&{ body.next.velocity.angular }, h);
            }
            self.bodies.others_mut().filter(jointed).for_each(Body::update_axes);
        }
    }
}
