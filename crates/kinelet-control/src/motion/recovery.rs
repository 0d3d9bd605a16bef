//! The quickest way back within the limits of acceleration and velocity.

use kinelet_math::{Real, abs, clamp, max, min, sqrt};

use super::Limits;
use super::change::{Phase, Rates};

/// A ramp to the acceleration limit, then a ramp and a hold that brake to the velocity limit. Each
/// takes no time unless it is needed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recovery<T> {
    pub phases: [Phase<T>; 3],
    pub end: Rates<T>,
}

impl<T: Real> Recovery<T> {
    /// Brings back the acceleration alone.
    pub(super) fn of_acceleration(start: Rates<T>, limits: &Limits<T>) -> Self {
        let mut recovery = Self { end: start, ..Self::default() };
        if abs(start.acceleration) > limits.acceleration {
            let allowed = clamp(start.acceleration, -limits.acceleration, limits.acceleration);
            let seconds = abs(start.acceleration - allowed) / limits.jerk;
            let velocity = start.velocity + (start.acceleration + allowed) * T::HALF * seconds;
            recovery.end = Rates { velocity, acceleration: allowed, settled: start.settled };
            recovery.phases[0] = between(&start, &recovery.end, seconds);
        }
        recovery
    }

    /// Also brakes, if the velocity is past its limit or bound to pass it. Braking ends at that
    /// limit, or sooner if any more would carry the velocity past the opposite one.
    pub(super) fn brake(&mut self, limits: &Limits<T>) {
        let (top, jerk) = (limits.velocity, limits.jerk);
        // A state taken from another move may be past the limit by rounding.
        let tolerated = top * (T::ONE + T::of(8.0) * T::EPSILON);
        let Some(excess) =
            [self.end.settled, self.end.velocity].into_iter().find(|&v| abs(v) > tolerated)
        else {
            self.end.settled = clamp(self.end.settled, -top, top);
            return;
        };
        let sign = if excess < T::ZERO { -T::ONE } else { T::ONE };
        let start = self.end.times(sign);
        let ramp_loss = |braking: T| braking * braking / (jerk + jerk);

        // Along the ramp, v = crest − a² / 2j.
        let crest = start.velocity + ramp_loss(start.acceleration);
        let to_limit = sqrt(max(T::TWO * jerk * (crest - top), T::ZERO));
        let to_opposite = sqrt(max(jerk * (crest + top), T::ZERO));
        let braking = min(min(to_limit, to_opposite), limits.acceleration);
        let loss = ramp_loss(braking);
        let velocity = max(top, loss - top);
        let end = Rates { velocity, acceleration: -braking, settled: max(top - loss, -top) };

        let holds = braking == limits.acceleration;
        let held = Rates { velocity: if holds { crest - loss } else { velocity }, ..end };
        let hold = if holds { max(held.velocity - velocity, T::ZERO) / braking } else { T::ZERO };
        let ramp = max(start.acceleration + braking, T::ZERO) / jerk;
        self.phases[1] = between(&start, &held, ramp).times(sign);
        self.phases[2] = between(&held, &end, hold).times(sign);
        self.end = end.times(sign);
    }

    pub(super) fn seconds(&self) -> T {
        self.phases.iter().fold(T::ZERO, |sum, phase| sum + phase.seconds)
    }

    pub(super) fn distance(&self) -> T {
        self.phases.iter().fold(T::ZERO, |sum, phase| sum + phase.distance())
    }
}

fn between<T: Real>(from: &Rates<T>, to: &Rates<T>, seconds: T) -> Phase<T> {
    Phase {
        seconds,
        velocity: [from.velocity, to.velocity],
        acceleration: [from.acceleration, to.acceleration],
    }
}
