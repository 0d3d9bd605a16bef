//! The step: drift, kick, drift.
//!
//! Each substep moves everything half way with the velocities that it has, finds the change in
//! velocity there, and moves the other half with the new ones:
//!
//! `q½ = q₀ + h v₀ / 2`, `M(q½) (v₁ − v₀) = h f(q½, (v₀ + v₁) / 2) + Jᵀ λ`, `q₁ = q½ + h v₁ / 2`.
//!
//! Whatever gap or overlap is left is then closed in position alone. `docs/step.md` has the whole
//! method. Only this module sees all of a world's parts.

mod control;
mod report;

use kinelet_math::{Real, rolled};
use kinelet_state::{Time, step_state};

pub(crate) use control::{Control, Estimate, Mover, Substep, raise};
pub(crate) use report::Solves;
pub use report::StepReport;

use crate::mechanisms::{Motors, Solved};
use crate::profile::Lap;
use crate::rows::RowBuilder;
use crate::{Component, Constraints, Fault, Forces, RobotHandle, Solution, World};
use control::Schedule;

/// The most searches for a substep's rows. A search is repeated if something went further than expected.
const SEARCHES: u32 = 3;
/// The most corrections of position in a substep.
const CORRECTIONS: u32 = 6;

impl<T: Real> World<'_, T> {
    /// Advances the world by `duration`, which may differ from call to call. Zero changes nothing.
    pub fn step(&mut self, duration: Time) -> Result<StepReport, Fault> {
        self.step_with(duration, &mut ())
    }

    /// [`step`](Self::step), with the caller's own forces, rows and stateful components.
    pub fn step_with<C: Component<T> + ?Sized>(
        &mut self,
        duration: Time,
        components: &mut C,
    ) -> Result<StepReport, Fault> {
        self.fault.map_or(Ok(()), Err)?;
        let mut report = StepReport::default();
        if duration == Time::ZERO {
            return Ok(report);
        }
        let mut schedule =
            Schedule::new((self.time, duration), self.gravity, &self.settings, &mut self.control);
        let was_moved = self.begin_step(schedule.seconds());
        while !schedule.is_over() {
            if let Err(fault) = self.substep(&mut schedule, &mut report, components) {
                return Err(self.fail(fault, was_moved));
            }
        }
        self.end_step(schedule.substep.end, &mut report);
        Ok(report)
    }

    fn substep<C: Component<T> + ?Sized>(
        &mut self,
        schedule: &mut Schedule<T>,
        report: &mut StepReport,
        components: &mut C,
    ) -> Result<(), Fault> {
        if self.begin_substep() {
            schedule.plan(&self.control);
            self.project_velocities(&schedule.substep);
        }
        let (mut drifted, mut solves) = (T::ZERO, Solves::NONE);
        let estimate = loop {
            schedule.plan(&self.control);
            let substep = &schedule.substep;
            self.drift(substep.h * T::HALF, &mut drifted);
            components.apply_forces(&mut Forces { world: self, substep });
            self.factor(substep);
            let mut searches = 0;
            let estimate = loop {
                self.add_rows(substep, report);
                components.add_rows(&mut Constraints { world: self, substep });
                self.fault.map_or(Ok(()), Err)?;
                let estimate = self.solve(substep, &mut solves);
                if !estimate.needs_other_rows {
                    searches += 1;
                    if searches == SEARCHES
                        || estimate.error > T::ONE
                        || !(self.outran_contacts(substep) || estimate.passed_a_limit)
                    {
                        break estimate;
                    }
                }
                self.factor_mechanisms(substep, Motors::Rows);
            };
            if !schedule.refine(&estimate, &mut self.control) {
                break estimate;
            }
            report.rejected_substeps += 1;
        };
        if estimate.error > T::ONE {
            return Err(self.blame(&estimate));
        }

        let substep = &schedule.substep;
        self.advance(substep);
        let has_drifted = self.mechanisms.forest.has_drifted();
        report.unconverged += u32::from(!solves.converged || has_drifted);
        if self.mechanisms.stages().is_some() || self.has_overlaps() {
            self.correct_positions(substep, &mut solves);
        }
        self.finish_substep(substep, schedule.is_last())?;
        report.substeps += 1;
        report.iterations = report.iterations.saturating_add(solves.iterations);

        components.read_solution(&Solution { world: self, substep });
        step_state(components, substep.start, substep.end, self.auxiliary)
            .map_err(Fault::ComponentState)?;
        schedule.accept(&estimate, &mut self.control);
        Ok(())
    }

    /// Keeps the state that a fault would return to, and returns whether a pose had been set.
    #[inline(always)]
    fn begin_step(&mut self, seconds: T) -> bool {
        self.bodies.begin_step(seconds);
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.begin_step();
        }
        self.contacts.begin_step();
        core::mem::replace(&mut self.moved, true)
    }

    /// Takes in what the caller has set, and notes the state at the start. Returns whether loops forbid its
    /// velocities.
    #[inline(always)]
    fn begin_substep(&mut self) -> bool {
        self.lap(None);
        let has_other_rows = self.contacts.has_colliders() || self.lent.has_room();
        let mechanisms = self.mechanisms.stages();
        let opens_a_loop =
            mechanisms.is_some_and(|it| it.begin_substep(&mut self.bodies, has_other_rows));
        self.bodies.begin_substep();
        self.contacts.begin_substep();
        opens_a_loop
    }

    /// Makes the velocities agree with the loops before the drift can open them. In a loop with redundant
    /// rows, that would leave rows which contradict each other.
    #[cold]
    #[inline(never)]
    fn project_velocities(&mut self, substep: &Substep<T>) {
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.project(&mut self.bodies, &mut self.solver, substep);
        }
    }

    /// Moves everything to `seconds` past the start, from the `drifted` seconds where it is.
    #[inline(always)]
    fn drift(&mut self, seconds: T, drifted: &mut T) {
        self.bodies.drift(seconds);
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.drift(&mut self.bodies, seconds - *drifted);
        }
        *drifted = seconds;
    }

    /// Gathers the loads, and factors the mass matrix.
    #[inline(always)]
    fn factor(&mut self, substep: &Substep<T>) {
        self.bodies.factor(substep);
        self.factor_mechanisms(substep, Motors::Servos);
    }

    fn factor_mechanisms(&mut self, substep: &Substep<T>, motors: Motors) {
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.factor(&self.bodies, substep, motors);
        }
        self.lap(Some(Lap::Forces));
    }

    /// Adds the rows of loops, drives, springs and contacts.
    #[inline(always)]
    fn add_rows(&mut self, substep: &Substep<T>, report: &mut StepReport) {
        self.bodies.clear_rows(&mut self.solver, self.mechanisms.forest.axis_count());
        self.lent.clear();
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.add_rows(&mut self.bodies, &mut self.solver, substep);
        }
        self.lap(Some(Lap::Joints));
        if let Some(contacts) = self.contacts.stages() {
            let dropped = contacts.find_points(&self.bodies, &self.mechanisms, substep);
            report.dropped_contacts = report.dropped_contacts.max(dropped);
            let forest = &self.mechanisms.forest;
            contacts.add_rows(&mut RowBuilder::new(
                &mut self.solver,
                &mut self.bodies,
                forest,
                substep,
            ));
        }
        self.lap(Some(Lap::Contacts));
    }

    /// Finds the change in every velocity, and estimates the substep's error.
    #[inline(never)]
    fn solve(&mut self, substep: &Substep<T>, solves: &mut Solves) -> Estimate<T> {
        let mut estimate = Estimate::EXACT;
        if !self.solver.rows().is_empty() {
            self.solver.find_islands();
            self.bodies.set_free(&mut self.solver, substep);
            self.mechanisms.forest.set_free(&mut self.solver, substep.h);
            solves.add(match self.contacts.stages() {
                Some(contacts) => contacts.solve(&mut self.solver, &self.bodies, substep),
                None => self.solver.solve(&substep.settings.effort()),
            });
        }
        if let Some(mechanisms) = self.mechanisms.stages() {
            estimate = mechanisms.iterate(&self.bodies, &mut self.solver, substep, solves);
        }
        self.bodies.take_changes(&self.solver, substep, &mut estimate);
        if self.contacts.may_ring()
            && let Some(contacts) = self.contacts.stages()
        {
            let solved = Solved { solver: &self.solver, bodies: &self.bodies, substep };
            estimate.note_ringing(contacts.timing_error(&solved, &self.mechanisms.forest));
        }
        self.lap(Some(Lap::Solve));
        estimate
    }

    /// Whether a body has gone so much further than expected that it may need more contacts.
    fn outran_contacts(&mut self, substep: &Substep<T>) -> bool {
        let forest = &self.mechanisms.forest;
        self.contacts.stages().is_some_and(|it| it.widen_search(&self.bodies, forest, substep))
    }

    /// Records the forces, takes the new velocities, and drifts the second half.
    #[inline(always)]
    fn advance(&mut self, substep: &Substep<T>) {
        let forest = &mut self.mechanisms.forest;
        self.lent.record(&self.solver, &self.bodies, forest, substep);
        if let Some(contacts) = self.contacts.stages() {
            contacts.record(&self.solver, &mut self.bodies, forest, substep);
        }
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.record(&self.solver, &self.bodies, substep);
            let may_ring = rolled(self.solver.rows()).any(|row| row.compliance > T::ZERO);
            mechanisms.advance(&mut self.bodies, substep, may_ring);
        }
        self.bodies.advance(substep.h);
    }

    /// Closes gaps, overlaps and slips by a further solve, whose result moves poses and leaves no
    /// velocity (a split impulse).
    #[inline(never)]
    fn correct_positions(&mut self, substep: &Substep<T>, solves: &mut Solves) {
        let mut last_gap = T::INFINITY;
        for round in 0..=CORRECTIONS {
            let gap = self.measure(substep);
            if gap > last_gap + last_gap {
                // Where a lever vanishes, closing a small gap takes a turn far beyond what is linear.
                self.shift_poses(-substep.h, false);
                self.measure(substep);
                break;
            }
            let overlaps = round == 0 && self.has_overlaps();
            let is_closing = gap > T::ONE && gap < last_gap * T::of(0.5) && round < CORRECTIONS;
            if !(is_closing || overlaps) {
                break;
            }
            last_gap = if overlaps { T::INFINITY } else { gap };
            self.solver.rebase();
            if round == 0 {
                self.lent.set_position_errors(&mut self.solver);
                if let Some(contacts) = self.contacts.stages() {
                    contacts.set_position_errors(&mut self.solver, substep);
                }
            }
            if let Some(mechanisms) = self.mechanisms.stages() {
                mechanisms.set_position_errors(&mut self.solver, substep);
            }
            // What this leaves open is measured again, so it is no failure to converge.
            let iterations = self.solver.solve(&substep.settings.effort()).iterations;
            solves.iterations = solves.iterations.saturating_add(iterations);
            self.shift_poses(substep.h, overlaps);
        }
    }

    fn has_overlaps(&self) -> bool {
        self.contacts.needs_correction() || self.lent.needs_correction()
    }

    /// The largest error in a joint's position, as a share of what is left alone.
    #[inline(always)]
    fn measure(&mut self, substep: &Substep<T>) -> T {
        self.mechanisms.stages().map_or(T::ZERO, |it| it.measure(&self.bodies, substep))
    }

    /// Moves everything as the solver's result would in so many `seconds`.
    #[inline(never)]
    fn shift_poses(&mut self, seconds: T, is_bounded: bool) {
        self.bodies.displace(&self.solver, seconds);
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.displace(&mut self.bodies, &self.solver, seconds, is_bounded);
        }
    }

    /// Breaks what is overloaded, and checks the new state.
    fn finish_substep(&mut self, substep: &Substep<T>, is_last: bool) -> Result<(), Fault> {
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.finish(substep)?;
        }
        if let Some(index) = self.bodies.finish_substep() {
            return Err(Fault::NotFinite { body: self.body_handle(index) });
        }
        if let Some((limit, check)) = self.energy_limit.filter(|_| is_last) {
            check(self, limit)?;
        }
        self.lap(Some(Lap::Commit));
        Ok(())
    }

    fn end_step(&mut self, end: Time, report: &mut StepReport) {
        self.bodies.end_step();
        (self.time, self.moved) = (end, false);
        report.dropped_events = self.contacts.dropped_events();
        self.tally(report);
    }

    /// The fault of a substep whose error no halving can mend.
    #[cold]
    fn blame(&self, estimate: &Estimate<T>) -> Fault {
        match (estimate.worst, estimate.error < T::INFINITY) {
            (Mover::Body(index), true) => Fault::TooFast { body: self.body_handle(index) },
            (Mover::Body(index), false) => Fault::NotFinite { body: self.body_handle(index) },
            (Mover::Robot(index), true) => {
                Fault::RobotTooFast { robot: RobotHandle::at(index as usize) }
            }
            (Mover::Robot(index), false) => {
                Fault::RobotNotFinite { robot: RobotHandle::at(index as usize) }
            }
        }
    }

    /// Returns to the start of the step, and holds the world there.
    #[cold]
    #[inline(never)]
    fn fail(&mut self, fault: Fault, was_moved: bool) -> Fault {
        if let Some(mechanisms) = self.mechanisms.stages() {
            mechanisms.undo_step(&mut self.bodies);
        }
        self.bodies.undo_step();
        self.contacts.undo_step();
        (self.control, self.moved, self.fault) = (Control::FRESH, was_moved, Some(fault));
        fault
    }
}
