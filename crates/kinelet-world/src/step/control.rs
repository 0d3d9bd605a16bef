//! Error control: how finely a step is cut.
//!
//! A substep whose estimated error is too large is tried again at half the length. After a run of
//! substeps whose errors would allow twice the length, it is doubled.

use kinelet_math::{Real, Vector3, max, min, sqrt};
use kinelet_state::Time;

use crate::Settings;

/// The error, as a share of what is allowed, below which twice the substep would do, and how many such substeps
/// in a row lead to that. A motion that is entered in longer substeps than it is left in loses energy, so the
/// substep doubles soon, and close to the eighth that a halving leaves.
const CALM_ERROR: f64 = 0.1;
const CALM_SUBSTEPS: u32 = 4;
/// The same while a spring or a compliant contact rings, or a body bounces. A ringing's errors pass through zero
/// twice in each period, and changing the length in time with that would pump it.
const CALM_RINGING_ERROR: f64 = 0.05;
const CALM_RINGING_SUBSTEPS: u32 = 16;
/// The most times that the calm substeps needed are doubled, where halving keeps coming back. Each change of
/// length costs a little energy, always with the same sign in a cycle, so a machine that repeats itself must
/// settle on one.
const MOST_BACKOFF: u32 = 10;
/// The steps after a doubling within which a halving counts as coming back.
const TRIAL_STEPS: u64 = 50;
/// The most substeps that are spent on following a ringing that would be stable without them.
const RINGING_SUBSTEPS: u32 = 64;

/// What a substep's stages need to know of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Substep<T: Real> {
    pub(crate) start: Time,
    pub(crate) end: Time,
    /// Its length, s.
    pub(crate) h: T,
    /// The length of the last substep, s; zero if there is nothing to start from.
    pub(crate) last: T,
    /// What turns the last substep's forces into this one's first impulses, s. It is at most twice that
    /// substep, since a very short one reports large forces for small errors.
    pub(crate) warm_start: T,
    /// The length of the shortest substep to which ringing may lead, s.
    pub(crate) finest: T,
    /// Its share of the step so far, for a running mean.
    pub(crate) weight: T,
    /// How many of its length make the step.
    pub(crate) count: u32,
    /// Whether a longer substep from the same start has been tried and taken back.
    pub(crate) is_retry: bool,
    pub(crate) gravity: Vector3<T>,
    pub(crate) settings: Settings<T>,
}

impl<T: Real> Substep<T> {
    /// Whether it is shorter than the settings ask.
    pub(crate) fn is_halved(&self) -> bool {
        self.count > self.settings.substeps
    }

    /// What counts of an `error` on which at `most` so many substeps are spent. At that many it only keeps the
    /// substep from doubling.
    pub(crate) fn capped(&self, error: T, most: u32) -> T {
        if 2 * self.count <= most {
            error
        } else if self.count <= most {
            min(error, T::ONE)
        } else {
            T::ZERO
        }
    }
}

/// What moves too fast for a substep.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mover {
    Body(u32),
    Robot(u32),
}

/// A substep's errors, each as a share of what is allowed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate<T> {
    /// The error of the motion. Infinite if that is not finite.
    pub(crate) error: T,
    /// What has that error, if it is too large.
    pub(crate) worst: Mover,
    /// An error that calls for shorter substeps but is never a fault: that in the phase of a ringing spring or
    /// compliant contact, which is stable at any length, or in the lever or the flight of a bounce.
    pub(crate) ringing: T,
    /// Another such error: one of those that make the trees gain or lose energy.
    pub(crate) drift: T,
    /// Whether a limit that has no row was passed.
    pub(crate) passed_a_limit: bool,
    /// Whether the rows must be solved again in another form, because a [`Servo`](crate::servo::Servo)
    /// passed its bound or a loop is jammed. Each happens once at most.
    pub(crate) needs_other_rows: bool,
}

impl<T: Real> Estimate<T> {
    pub(crate) const EXACT: Self = Self {
        error: T::ZERO,
        worst: Mover::Body(0),
        ringing: T::ZERO,
        drift: T::ZERO,
        passed_a_limit: false,
        needs_other_rows: false,
    };

    /// Notes an error, and its `mover` if it is too large. One that is not a number counts as infinite.
    pub(crate) fn note(&mut self, error: T, mover: impl FnOnce() -> Mover) {
        if error <= T::ONE {
            self.error = max(self.error, error);
        } else if raise(&mut self.error, error) {
            self.worst = mover();
        }
    }

    /// Notes a turn in one substep, from its square as a share of the square of the most allowed. Like the
    /// other errors, it counts with its cube.
    pub(crate) fn note_turn(&mut self, share_squared: T, mover: impl FnOnce() -> Mover) {
        self.note(share_squared * sqrt(share_squared), mover);
    }

    pub(crate) fn note_ringing(&mut self, error: T) {
        self.ringing = max(self.ringing, error);
    }
}

/// Raises the `largest` error to this one, and returns whether that is larger or not a number.
pub(crate) fn raise<T: Real>(largest: &mut T, error: T) -> bool {
    if error <= *largest {
        return false;
    }
    core::hint::cold_path();
    *largest = if error < T::INFINITY { error } else { T::INFINITY };
    true
}

/// What error control carries from step to step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Control<T> {
    /// How many times the substeps of the settings have been halved.
    pub(crate) halvings: u32,
    /// How many substeps in a row have been calm.
    pub(crate) calm: u32,
    /// How many times the calm substeps that are needed have been doubled, and until when a halving doubles them again.
    pub(crate) backoff: u32,
    pub(crate) trial_end: Time,
    /// The length of the last substep, s.
    pub(crate) last: T,
}

impl<T: Real> Control<T> {
    pub(crate) const FRESH: Self =
        Self { halvings: 0, calm: 0, backoff: 0, trial_end: Time::ZERO, last: T::ZERO };

    /// Notes a doubling of the substep, in the step at `start`. If the last one held, it waits less for the next.
    #[cold]
    fn begin_trial(&mut self, start: Time, step: Time) {
        if self.trial_end != Time::ZERO {
            self.backoff = self.backoff.saturating_sub(1);
        }
        self.trial_end = start + Time::from_nanos(step.as_nanos().saturating_mul(TRIAL_STEPS));
    }

    /// Notes a halving.
    #[cold]
    fn end_trial(&mut self, start: Time) {
        match core::mem::replace(&mut self.trial_end, Time::ZERO) {
            Time::ZERO => {}
            end if start < end => self.backoff = self.backoff.saturating_add(2).min(MOST_BACKOFF),
            _ => self.backoff = 0,
        }
    }
}

/// The substeps of one step.
pub(super) struct Schedule<T: Real> {
    start: Time,
    duration: Time,
    seconds: T,
    /// How many of the `substep`'s count are over.
    done: u32,
    most: u32,
    pub(super) substep: Substep<T>,
}

impl<T: Real> Schedule<T> {
    #[inline(always)]
    pub(super) fn new(
        (start, duration): (Time, Time),
        gravity: Vector3<T>,
        settings: &Settings<T>,
        control: &mut Control<T>,
    ) -> Self {
        let most = settings.max_substeps.max(settings.substeps);
        control.halvings = control.halvings.min(15);
        while control.halvings > 0 && settings.substeps << control.halvings > most {
            control.halvings -= 1;
        }
        let (seconds, o) = (duration.seconds::<T>(), T::ZERO);
        let substep = Substep {
            start,
            end: start,
            h: o,
            last: o,
            warm_start: o,
            finest: seconds / T::of_i32(most.min(RINGING_SUBSTEPS).max(settings.substeps) as i32),
            weight: o,
            count: settings.substeps << control.halvings,
            is_retry: false,
            gravity,
            settings: *settings,
        };
        Self { start, duration, seconds, done: 0, most, substep }
    }

    /// The length of the whole step, s.
    pub(super) fn seconds(&self) -> T {
        self.seconds
    }

    pub(super) fn is_over(&self) -> bool {
        self.done >= self.substep.count
    }

    /// Whether `substep` ends the step.
    pub(super) fn is_last(&self) -> bool {
        self.done + 1 == self.substep.count
    }

    /// Makes `substep` the next one to try.
    #[inline(always)]
    pub(super) fn plan(&mut self, control: &Control<T>) {
        let (index, is_last, substep) = (self.done + 1, self.is_last(), &mut self.substep);
        substep.end = self.start
            + if is_last { self.duration } else { share(self.duration, index, substep.count) };
        substep.h = self.seconds / T::of_i32(substep.count as i32);
        substep.weight = T::ONE / T::of_i32(index as i32);
        (substep.last, substep.warm_start) =
            (control.last, min(substep.h, control.last + control.last));
    }

    /// Halves the substep if its errors call for that and the cap allows it.
    pub(super) fn refine(&mut self, estimate: &Estimate<T>, control: &mut Control<T>) -> bool {
        let rings = estimate.ringing > T::ONE && 2 * self.substep.count <= RINGING_SUBSTEPS;
        let refines = (estimate.error > T::ONE || estimate.drift > T::ONE || rings)
            && 2 * self.substep.count <= self.most;
        self.substep.is_retry = refines;
        if refines {
            (self.substep.count, self.done) = (2 * self.substep.count, 2 * self.done);
            (control.halvings, control.calm) = (control.halvings + 1, 0);
            control.end_trial(self.start);
        }
        refines
    }

    /// Counts the substep as over.
    pub(super) fn accept(&mut self, estimate: &Estimate<T>, control: &mut Control<T>) {
        (self.done, self.substep.start) = (self.done + 1, self.substep.end);
        control.last = self.substep.h;
        if control.halvings == 0 {
            return;
        }
        let ringing = self.substep.capped(estimate.ringing, RINGING_SUBSTEPS);
        let error = max(estimate.error, max(estimate.drift, ringing));
        let (calm_error, calm_substeps) = match estimate.ringing > T::ZERO {
            true => (T::of(CALM_RINGING_ERROR), CALM_RINGING_SUBSTEPS),
            false => (T::of(CALM_ERROR), CALM_SUBSTEPS),
        };
        control.calm = if error < calm_error { control.calm.saturating_add(1) } else { 0 };
        if control.calm >= calm_substeps << control.backoff.min(MOST_BACKOFF)
            && self.done.is_multiple_of(2)
        {
            (self.substep.count, self.done) = (self.substep.count / 2, self.done / 2);
            (control.halvings, control.calm) = (control.halvings - 1, 0);
            control.begin_trial(self.start, self.duration);
        }
    }
}

/// `duration × index / count`, rounded down, by 32-bit divisions while the duration allows.
#[inline(never)]
fn share(duration: Time, index: u32, count: u32) -> Time {
    let (nanos, index, count) = (duration.as_nanos(), u64::from(index), count.max(1));
    let (whole, rest) = match u32::try_from(nanos) {
        Ok(nanos) => (u64::from(nanos / count), nanos % count),
        Err(_) => (nanos / u64::from(count), (nanos % u64::from(count)) as u32),
    };
    // Counts are at most 32,768, so this product fits.
    Time::from_nanos(whole * index + u64::from(rest * index as u32 / count))
}
