//! The step, as a sequence of named stages.

use kinelet_math::{Real, min};
use kinelet_state::{Time, step_state};

use crate::component::Substep;
use crate::profile::Lap;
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
    /// The solves that used all their [sweeps](crate::Settings::sweeps) and had not settled. A few,
    /// after an impact, are normal. Step after step, they call for more sweeps or substeps.
    pub unsettled: u32,
    /// The substeps in which a link was damped, because its joints pulled it harder than the substep
    /// could follow. That takes a little energy; more substeps avoid it.
    pub steadied: u32,
    /// The most contact points that found no room in one substep. The deepest were kept. Raise
    /// [`Capacity::contacts`](crate::Capacity::contacts) by this much.
    pub dropped_contacts: u32,
    /// The contact events that found their queue full.
    pub dropped_events: u32,
}

/// The points of a step at which joints, springs, robots and contacts have work.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// Before the first substep.
    Begin,
    /// Add loads.
    Load,
    /// Find the velocities without constraints.
    Accelerate,
    /// Add rows.
    Rows,
    /// Solve every row, with the joints.
    Correct,
    /// Predict the poses of links, for the joints on them.
    Predict,
    /// Begin the solve that undoes overlaps.
    BeginPush,
    /// End it.
    EndPush,
    /// Find the final positions.
    Advance,
    /// Keep doubtful impulses from adding energy.
    Restrain,
    /// Find the velocities again, leaving the positions.
    Revise,
    /// Take the result as the state.
    Commit,
    /// Take in a state that was set from outside the step.
    Refresh,
    /// Return to the start of the step.
    Undo,
}

/// The stages of a part that not every world has, given the substep, s. Adding the first such part
/// sets its hook, so firmware links only what it uses.
pub(crate) type Hook<'m, T> = fn(&mut World<'m, T>, Stage, T);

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
        self.report = StepReport::default();
        if duration == Time::ZERO {
            return Ok(self.report);
        }
        let (start, seconds, count) = (self.time, duration.seconds::<T>(), self.settings.substeps);
        self.begin_step(seconds);
        let mut substep = Substep { start, end: start, h: seconds / T::of_i32(count as i32) };
        let mut index = 0;
        while index < count {
            index += 1;
            self.substep_number = index as u16;
            substep.start = substep.end;
            substep.end =
                start + if index < count { share(duration, index, count) } else { duration };
            if self.substep(&substep, [index == 1, index == count], components).is_none() {
                return Err(self.fail());
            }
        }
        self.run(self.kinematic_hook, Stage::Commit, seconds);
        (self.time, self.moved) = (substep.end, false);
        self.tally();
        Ok(self.report)
    }

    /// `None` once there is a fault.
    #[inline(always)]
    fn substep<C: Component<T> + ?Sized>(
        &mut self,
        substep: &Substep<T>,
        [first, last]: [bool; 2],
        components: &mut C,
    ) -> Option<()> {
        let h = substep.h;
        self.lap(None);
        self.warm_seconds = min(h, self.last_seconds + self.last_seconds);
        components.apply_forces(&mut Forces { world: self, substep });
        self.run(self.spring_hook, Stage::Load, h);
        self.run(self.joint_hook, Stage::Load, h);

        self.accelerate(h, first);
        self.run(self.robots.hook, Stage::Accelerate, h);
        self.lap(Some(Lap::Forces));

        self.rows.clear();
        self.run(self.joint_hook, Stage::Rows, h);
        self.run(self.spring_hook, Stage::Rows, h);
        self.run(self.robots.hook, Stage::Rows, h);
        self.lap(Some(Lap::Joints));
        self.run(self.contacts.hook, Stage::Rows, h);
        self.lap(Some(Lap::Contacts));
        components.add_rows(&mut Constraints { world: self, substep });
        self.sound()?;

        let solved = self.solve(h);
        self.lap(Some(Lap::Solve));

        self.run(self.robots.hook, Stage::Commit, h);
        self.commit_bodies(h, solved, last);
        self.run(self.joint_hook, Stage::Commit, h);
        if let Some((limit, check)) = self.energy_limit.filter(|_| last) {
            check(self, limit);
        }
        self.run(self.spring_hook, Stage::Commit, h);
        self.sound()?;
        if let Some(hook) = self.contacts.hook {
            self.contacts.events.now = substep.end;
            hook(self, Stage::Commit, h);
        }
        self.last_seconds = h;
        self.lap(Some(Lap::Commit));

        components.read_solution(&Solution { world: self, substep });
        let advanced = step_state(components, substep.start, substep.end, self.auxiliary);
        advanced.map_err(|error| self.fault = Some(Fault::ComponentState(error))).ok()
    }

    #[inline(always)]
    fn sound(&self) -> Option<()> {
        self.fault.is_none().then_some(())
    }

    #[inline(always)]
    pub(crate) fn run(&mut self, hook: Option<Hook<'m, T>>, stage: Stage, h: T) {
        if let Some(hook) = hook {
            hook(self, stage, h);
        }
    }

    /// Takes in what the caller has set, and keeps the state that a fault would return to.
    #[inline(always)]
    fn begin_step(&mut self, seconds: T) {
        self.run(self.kinematic_hook, Stage::Begin, seconds);
        self.run(self.joint_hook, Stage::Begin, seconds);
        self.run(self.robots.hook, Stage::Begin, seconds);
        if self.contacts.hook.is_some() {
            self.contacts.events.begin_step();
        }
    }

    /// Gives each kinematic body its velocity as a step of `seconds` begins, and else ends its step.
    pub(crate) fn kinematic_stage(&mut self, stage: Stage, seconds: T) {
        for body in self.bodies.others_mut().filter(|body| body.kind == BodyKind::Kinematic) {
            if let Stage::Begin = stage {
                body.good.assign(&body.now);
                body.aim(seconds);
            } else {
                body.arrive();
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self) -> Fault {
        for (_, body) in self.bodies.iter_mut_from(1) {
            if body.steps() {
                body.set_state(&{ body.good });
            }
            body.drop_inputs();
        }
        self.implicit.set_len(0);
        self.rows.change.fill([T::ZERO; 6]);
        for hook in [self.joint_hook, self.spring_hook, self.robots.hook, self.contacts.hook] {
            self.run(hook, Stage::Undo, T::ZERO);
        }
        self.last_seconds = T::ZERO;
        *self.fault.get_or_insert(Fault::NotFinite { body: BodyHandle::WORLD })
    }

    /// Finds each dynamic body's velocity without constraints, keeping its state in the `first` substep.
    #[inline(never)]
    fn accelerate(&mut self, h: T, first: bool) {
        for body in self.bodies.others_mut() {
            if body.is_dynamic() {
                if first {
                    body.good.assign(&body.now);
                }
                if body.coast(&self.gravity, h, self.warmth) {
                    body.take_loads(&mut self.implicit, &self.gravity, h);
                }
            }
        }
    }

    /// Moves the bodies to the end of the substep, and checks them. `solved` says whether they have
    /// their next velocities.
    #[inline(never)]
    fn commit_bodies(&mut self, h: T, solved: bool, last: bool) {
        let (mut index, mut failed) = (0, None);
        for body in self.bodies.others_mut() {
            index += 1;
            if body.steps() {
                if body.joints == 0 {
                    if !solved {
                        body.next.velocity = body.free;
                    }
                    body.predict(&{ body.free }, h);
                }
                let (spinning, finite) = (body.spins_too_fast(h), body.commit(h));
                if spinning || !finite {
                    failed = failed.or(Some((index, finite)));
                }
            }
            if body.loaded {
                body.unload(last);
            }
        }
        if let Some((index, finite)) = failed {
            let body = self.body_handle(index);
            self.fault.get_or_insert(if finite {
                Fault::TooFast { body }
            } else {
                Fault::NotFinite { body }
            });
        }
        self.implicit.set_len(0);
    }
}

/// The mean of the first `count` values, from the `latest` and the mean of those `before`.
#[inline(always)]
pub(crate) fn running_mean<T: Real>(before: T, latest: T, count: u16) -> T {
    if count > 1 { before + (latest - before) / T::of_i32(count.into()) } else { latest }
}

/// `duration × index / count`, rounded down, by 32-bit divisions while the duration allows.
#[inline(never)]
fn share(duration: Time, index: u32, count: u32) -> Time {
    let (nanos, index, count) = (duration.as_nanos(), u64::from(index), count.max(1));
    let (whole, rest) = match u32::try_from(nanos) {
        Ok(nanos) => (u64::from(nanos / count), nanos % count),
        Err(_) => (nanos / u64::from(count), (nanos % u64::from(count)) as u32),
    };
    // Counts are at most 10,000, so this product fits.
    Time::from_nanos(whole * index + u64::from(rest * index as u32 / count))
}
