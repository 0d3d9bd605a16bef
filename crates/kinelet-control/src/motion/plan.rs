//! The parts of one axis's move, before they are laid out in time.

use kinelet_math::{Real, abs, max, min};

use super::approach::{Approach, Course};
use super::change::{Change, Goal, Phase, Rates};
use super::recovery::Recovery;
use super::{Limits, MotionState, Move, MoveError, Target};

/// The longest move, s. Its nanoseconds fit in 62 bits.
const LONGEST: f64 = 1e9;

/// The quickest move to a target, from which a slower one can be made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan<T> {
    start: MotionState<T>,
    target: Target<T>,
    limits: Limits<T>,
    recovery: Recovery<T>,
    /// `None` for a velocity that goes on for ever.
    stop: Option<Stop<T>>,
    /// Until the target is reached.
    pub seconds: T,
}

/// Where a move comes to rest, and the quickest way there after the recovery.
#[derive(Clone, Copy, Debug)]
struct Stop<T> {
    position: T,
    approach: Approach<T>,
    course: Course<T>,
}

impl<T: Real> Plan<T> {
    pub(super) fn new(
        start: MotionState<T>,
        target: Target<T>,
        limits: &Limits<T>,
    ) -> Result<Self, MoveError> {
        limits.validate()?;
        limits.admit(target)?;
        start.validate()?;
        let rates = Rates::new(start.velocity, start.acceleration, limits.jerk);
        let mut recovery = Recovery::of_acceleration(rates, limits);
        let stop_at = |position: T, speed, recovery: &Recovery<T>| {
            let distance = (position - start.position) - recovery.distance();
            let size = max(abs(position), abs(start.position));
            let approach = Approach::new(&recovery.end, distance, size, limits);
            Stop { position, approach, course: approach.quickest(speed) }
        };
        let (stop, seconds) = match target {
            Target::Position(position) => {
                recovery.brake(limits);
                let stop = stop_at(position, limits.velocity, &recovery);
                (Some(stop), stop.course.seconds)
            }
            Target::Velocity(velocity) => {
                let ahead = if velocity < T::ZERO { limits.lower } else { limits.upper };
                let far = abs(velocity) * T::of(0.5 * LONGEST);
                let stops = abs(ahead - start.position) < far
                    || (ahead - start.position) * velocity < T::ZERO;
                let goal = Goal::new(&recovery.end, velocity, limits.acceleration);
                let seconds = Change::new(&recovery.end, &goal, limits.jerk).seconds();
                (stops.then(|| stop_at(ahead, abs(velocity), &recovery)), seconds)
            }
        };
        let seconds = recovery.seconds() + seconds;
        Ok(Self { start, target, limits: *limits, recovery, stop, seconds })
    }

    /// Lays out a move that reaches the target after `seconds`. If there is none within the position
    /// limits, or `seconds` is too few, it is the quickest.
    pub(super) fn write(&self, seconds: T, out: &mut Move<T>) -> Result<(), MoveError> {
        let slower = seconds > self.seconds && self.write_slower(seconds, out) == Some(Ok(()));
        if slower {
            return Ok(());
        }
        match &self.stop {
            Some(stop) => self.write_stop(stop, &stop.course, out),
            None => self.write_endless(self.limits.acceleration, out),
        }
    }

    fn write_slower(&self, seconds: T, out: &mut Move<T>) -> Option<Result<(), MoveError>> {
        let (seconds, from) = (seconds - self.recovery.seconds(), &self.recovery.end);
        let Target::Velocity(velocity) = self.target else {
            let stop = self.stop.as_ref()?;
            let course = stop.approach.lasting(seconds, &stop.course)?;
            return Some(self.write_stop(stop, &course, out));
        };
        let Limits { acceleration, jerk, .. } = self.limits;
        let ceiling = Goal::new(from, velocity, acceleration).ceiling_for(from, jerk, seconds);
        let ceiling = (ceiling > T::ZERO).then_some(min(ceiling, acceleration))?;
        let Some(stop) = &self.stop else { return Some(self.write_endless(ceiling, out)) };
        let top = Goal::new(&stop.approach.start, abs(velocity), ceiling);
        Some(self.write_stop(stop, &stop.approach.cruising(top)?, out))
    }

    fn write_endless(&self, ceiling: T, out: &mut Move<T>) -> Result<(), MoveError> {
        let (Target::Position(velocity) | Target::Velocity(velocity)) = self.target;
        let from = &self.recovery.end;
        let change = Change::new(from, &Goal::new(from, velocity, ceiling), self.limits.jerk);
        let mut position = self.begin(change.seconds(), out)?;
        for phase in &change.0 {
            position += phase.distance();
            out.push(phase, position);
        }
        out.finish(MotionState::new(position, velocity, T::ZERO), &self.limits)
    }

    fn write_stop(
        &self,
        stop: &Stop<T>,
        course: &Course<T>,
        out: &mut Move<T>,
    ) -> Result<(), MoveError> {
        let ([first, last], sign) = (stop.approach.changes(&course.top), stop.approach.sign);
        let mut position = self.begin(course.seconds, out)?;
        for phase in &first.0 {
            position += phase.distance() * sign;
            out.push(&phase.times(sign), position);
        }
        // The stop is placed from its end, so that rounding never shows on arrival.
        let cruise = Phase {
            seconds: course.cruise,
            velocity: [course.top.velocity; 2],
            acceleration: [T::ZERO; 2],
        };
        let [ramp, hold, landing] = &last.0;
        let after_hold = landing.distance();
        let after_ramp = after_hold + hold.distance();
        let after_cruise = after_ramp + ramp.distance();
        for (phase, left) in
            [(&cruise, after_cruise), (ramp, after_ramp), (hold, after_hold), (landing, T::ZERO)]
        {
            out.push(&phase.times(sign), stop.position - left * sign);
        }
        out.finish(MotionState::at_rest(stop.position), &self.limits)
    }

    /// Lays out the recovery, which `seconds` more will follow, and gives the position after it.
    fn begin(&self, seconds: T, out: &mut Move<T>) -> Result<T, MoveError> {
        let fits = self.recovery.seconds() + seconds < T::of(LONGEST);
        if !fits {
            return Err(MoveError::TooLong { axis: 0 });
        }
        out.restart(self.start);
        let mut position = self.start.position;
        for phase in self.recovery.phases.iter().filter(|phase| phase.seconds > T::ZERO) {
            position += phase.distance();
            out.push(phase, position);
        }
        Ok(position)
    }
}
