//! The step, as a sequence of named stages.

use core::num::NonZeroU64;

use kinelet_math::{Real, max, min};
use kinelet_state::{Time, step_state};

use crate::component::Substep;
use crate::pool::NONE;
use crate::{BodyHandle, BodyKind, Component, Constraints, Fault, Forces, Solution, World};

/// The work that a step did, summed over its substeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StepReport {
    /// The times that the joints were solved.
    pub corrections: u32,
    /// The sweeps over contacts, limits, motors and friction.
    pub sweeps: u32,
    /// The most contact points that found no room in one substep. The deepest were kept. Raise
    /// [`Capacity::contacts`](crate::Capacity::contacts) by this much.
    pub dropped_contacts: u32,
    /// The contact events that found their queue full.
    pub dropped_events: u32,
}

/// The points of a step at which robots and contacts have work. Each carries the substep, s.
#[derive(Clone, Copy)]
pub(crate) enum Stage<T> {
    /// Before the first substep.
    Begin,
    /// Find the velocities without constraints.
    Accelerate(T),
    /// Add rows.
    Rows(T),
    /// Predict the poses of links, for the joints on them.
    Predict(T),
    /// Find the final positions.
    Advance(T),
    /// Take the result as the state at this time.
    Commit(T, Time),
    /// Return to the start of the step.
    Undo,
}

/// The stages of a part that not every world has.
pub(crate) type Hook<'m, T> = fn(&mut World<'m, T>, Stage<T>);

impl<'m, T: Real> World<'m, T> {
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
        report.dropped_contacts = self.contacts.dropped;
        report.dropped_events = self.contacts.events.dropped;
        Ok(report)
    }

    #[inline(always)]
    fn substep<C: Component<T> + ?Sized>(
        &mut self,
        substep: &Substep<T>,
        components: &mut C,
        report: &mut StepReport,
    ) -> Result<(), Fault> {
        self.warm_seconds = min(substep.h, self.last_seconds + self.last_seconds);
        components.apply_forces(&mut Forces { world: self, substep });
        self.apply_own_forces(substep.h);
        self.accelerate(substep.h);
        self.run(self.robots.hook, Stage::Accelerate(substep.h));
        self.build_own_rows(substep.h);
        components.add_rows(&mut Constraints { world: self, substep });
        self.fault.map_or(Ok(()), Err)?;
        self.solve(substep.h, report);
        self.run(self.robots.hook, Stage::Commit(substep.h, substep.end));
        self.fault.map_or(Ok(()), Err)?;
        self.commit(substep.h)?;
        self.run(self.contacts.hook, Stage::Commit(substep.h, substep.end));
        self.last_seconds = substep.h;
        components.read_solution(&Solution { world: self, substep });
        step_state(components, substep.start, substep.end, self.auxiliary)
            .map_err(Fault::ComponentState)
    }

    #[inline(always)]
    pub(crate) fn run(&mut self, hook: Option<Hook<'m, T>>, stage: Stage<T>) {
        if let Some(hook) = hook {
            hook(self, stage);
        }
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
        self.run(self.robots.hook, Stage::Begin);
        self.run(self.contacts.hook, Stage::Begin);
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
        self.run(self.robots.hook, Stage::Undo);
        self.run(self.contacts.hook, Stage::Undo);
        self.last_seconds = T::ZERO;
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
        let warmth = self.warm_seconds / max(self.last_seconds, T::MIN_POSITIVE);
        for (key, body) in self.bodies.iter_mut_from(1) {
            if body.is_dynamic() {
                body.accelerate(&mut self.implicit, &self.gravity, h, warmth);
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
            self.run(self.robots.hook, Stage::Rows(h));
        }
        self.run(self.contacts.hook, Stage::Rows(h));
    }

    /// Makes the predicted state the real one, if it is sound.
    #[inline(never)]
    fn commit(&mut self, h: T) -> Result<(), Fault> {
        let mut spinning = None;
        for (key, body) in self.bodies.iter_mut_from(1) {
            if !body.steps() {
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
