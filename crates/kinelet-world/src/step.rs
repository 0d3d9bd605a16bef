//! The step, as a sequence of named stages.

use core::num::NonZeroU64;

use kinelet_math::Real;
use kinelet_state::{Time, step_state};

use crate::component::Substep;
use crate::pool::NONE;
use crate::solve::Swept;
use crate::{BodyHandle, BodyKind, Component, Constraints, Fault, Forces, Solution, World};

/// The most exact solves of the free rows in one round of sweeps.
const EXACT_SOLVES: u32 = 4;

/// The work that a step did, summed over its substeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StepReport {
    /// The times that the joints were solved.
    pub corrections: u32,
    /// The sweeps over contacts, limits, motors and friction.
    pub sweeps: u32,
}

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
        let (start, seconds, count) = (self.time, duration.seconds::<T>(), self.settings.substeps);
        self.begin_step(seconds);
        let mut substep = Substep { start, end: start, h: seconds / T::of_i32(count as i32) };
        for index in 1..=count {
            substep.start = substep.end;
            substep.end = start + share(duration, index, count);
            if let Err(fault) = self.substep(&substep, components, &mut report) {
                self.fail(fault);
                return Err(fault);
            }
        }
        self.end_step(substep.end);
        Ok(report)
    }

    #[inline(always)]
    fn substep<C: Component<T> + ?Sized>(
        &mut self,
        substep: &Substep<T>,
        components: &mut C,
        report: &mut StepReport,
    ) -> Result<(), Fault> {
        components.apply_forces(&mut Forces { world: self, substep });
        self.apply_own_forces(substep.h);
        self.accelerate(substep.h);
        self.build_own_rows(substep.h);
        components.add_rows(&mut Constraints { world: self, substep });
        self.fault.map_or(Ok(()), Err)?;
        self.solve(substep.h, report);
        self.commit(substep.h)?;
        components.read_solution(&Solution { world: self, substep });
        step_state(components, substep.start, substep.end, self.auxiliary)
            .map_err(Fault::ComponentState)
    }

    /// Takes in what the caller has set, and keeps the state that a fault would return to.
    #[inline(always)]
    fn begin_step(&mut self, seconds: T) {
        if self.moved {
            self.remeasure_joints();
        }
        for (_, body) in self.bodies.iter_mut_from(1) {
            body.good = body.now;
            if body.kind == BodyKind::Kinematic {
                body.aim(seconds);
            }
        }
        self.joints.iter_mut().for_each(|(_, joint)| joint.good = joint.now);
    }

    #[inline(always)]
    fn end_step(&mut self, time: Time) {
        for (_, body) in self.bodies.iter_mut_from(1) {
            body.applied = kinelet_math::Wrench::ZERO;
            if body.kind == BodyKind::Kinematic {
                body.arrive();
            }
        }
        self.time = time;
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, fault: Fault) {
        for (_, body) in self.bodies.iter_mut_from(1) {
            body.set_state(&{ body.good });
            body.drop_inputs();
        }
        self.joints.iter_mut().for_each(|(_, joint)| joint.now = joint.good);
        self.springs.iter_mut().for_each(|(_, spring)| spring.forces = [T::ZERO; 3]);
        self.implicit.set_len(0);
        self.fault = Some(fault);
    }

    #[inline(always)]
    fn apply_own_forces(&mut self, h: T) {
        if self.springs.count() > 0 {
            self.apply_springs(h);
        }
        if self.joints.count() > 0 {
            self.apply_joint_inputs();
        }
    }

    /// Finds each body's velocity without constraints.
    #[inline(never)]
    fn accelerate(&mut self, h: T) {
        for (key, body) in self.bodies.iter_mut_from(1) {
            if body.is_dynamic() {
                body.accelerate(&mut self.implicit, &self.gravity, h);
                if let Some(change) = self.rows.change.get_mut(key.index as usize) {
                    *change = [T::ZERO; 6];
                }
            }
        }
    }

    /// Factors the joints, and adds the rows that are solved through them.
    #[inline(always)]
    fn build_own_rows(&mut self, h: T) {
        self.rows.clear();
        if !self.factors.blocks.is_empty() {
            self.build_joint_blocks(h);
            self.factors.assemble();
            self.factors.factor();
        }
        if self.demand.rows > 0 {
            self.add_joint_rows(h);
            self.add_spring_rows(h);
        }
    }

    /// Finds the impulses, and with them the bodies' next poses and velocities.
    ///
    /// Each correction asks the joints to undo the error that they would have at the end of the
    /// substep, as SHAKE does, with the factors from its start.
    #[inline(never)]
    fn solve(&mut self, h: T, report: &mut StepReport) {
        if self.factors.blocks.is_empty() {
            self.sweep(report);
        } else {
            for correction in 0.. {
                self.predict(true, h);
                let closed = self.measure_gaps(h);
                if correction > 0 && closed || correction >= self.settings.corrections {
                    break;
                }
                self.factors.forward();
                self.sweep(report);
                self.factors.backward(self.rows.change);
                report.corrections += 1;
            }
        }
        self.predict(false, h);
        if self.rows.count() > 0 && self.rows.stop_pushing() {
            self.resolve_velocities(report);
        }
    }

    /// Solves the rows that act through the joints, to convergence or the limit.
    #[inline(always)]
    fn sweep(&mut self, report: &mut StepReport) {
        if self.rows.count() == 0 {
            return;
        }
        let blocks = &mut *self.factors.blocks;
        let mut exact = false;
        for round in 0..self.settings.sweeps {
            report.sweeps = report.sweeps.saturating_add(1);
            let swept = self.rows.sweep(blocks);
            if self.rows.count() == 1 || swept == Swept::Settled || exact && swept < Swept::Released
            {
                break;
            }
            exact = round < EXACT_SOLVES && self.rows.solve_free_rows(blocks);
        }
    }

    /// Moves the bodies that have joints, or those that have none, by the impulses so far.
    #[inline(never)]
    fn predict(&mut self, jointed: bool, h: T) {
        let constrained = jointed || !self.rows.parts.is_empty();
        for (key, body) in self.bodies.iter_mut_from(1) {
            if body.kind == BodyKind::Fixed || (body.joints > 0) != jointed {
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

    /// Solves again for changed laws, now that the poses are final, and keeps only the velocities.
    #[inline(never)]
    fn resolve_velocities(&mut self, report: &mut StepReport) {
        self.factors.blocks.iter_mut().for_each(|block| block.work = [T::ZERO; 3]);
        self.sweep(report);
        self.factors.backward(self.rows.change);
        for (key, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            if let Some(change) = self.rows.change.get(key.index as usize) {
                body.next.velocity = body.velocity_after(&self.implicit, change);
            }
        }
    }

    /// Makes the predicted state the real one, if it is sound.
    #[inline(never)]
    fn commit(&mut self, h: T) -> Result<(), Fault> {
        let mut spinning = None;
        for (key, body) in self.bodies.iter_mut_from(1) {
            if body.kind == BodyKind::Fixed {
                continue;
            }
            if body.spins_too_fast(h) {
                spinning.get_or_insert(BodyHandle(key));
            }
            body.implicit = NONE;
            if !body.commit(h) {
                let body = BodyHandle(key);
                return Err(spinning.map_or(Fault::NotFinite { body }, |body| Fault::Spin { body }));
            }
        }
        self.implicit.set_len(0);
        if self.joints.count() > 0 {
            if self.factors.has_loops {
                self.factors.remove_self_stress(self.rows.change);
            }
            self.finish_joints(h)?;
        }
        if self.springs.count() > 0 {
            self.read_spring_rows(h);
        }
        spinning.map_or(Ok(()), |body| Err(Fault::Spin { body }))
    }
}

/// `duration × index / count`, rounded down.
#[inline(always)]
fn share(duration: Time, index: u32, count: u32) -> Time {
    match NonZeroU64::new(count.into()) {
        Some(count) if u64::from(index) < count.get() => {
            let (nanos, index) = (duration.as_nanos(), u64::from(index));
            Time::from_nanos(nanos / count * index + nanos % count * index / count)
        }
        _ => duration,
    }
}
