//! The quickest change of velocity: ramp the acceleration to a peak, hold it, and ramp it to zero.

use kinelet_math::{Real, abs, max, min, sqrt};

/// How an axis moves at the start of a change.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rates<T> {
    pub velocity: T,
    pub acceleration: T,
    /// The velocity once the acceleration has been ramped to zero, `v + a |a| / 2j`. It is carried
    /// along because that sum can cancel.
    pub settled: T,
}

impl<T: Real> Rates<T> {
    pub(super) fn new(velocity: T, acceleration: T, jerk: T) -> Self {
        let settled = velocity + acceleration * abs(acceleration) / (jerk + jerk);
        Self { velocity, acceleration, settled }
    }

    pub(super) fn times(&self, sign: T) -> Self {
        Self {
            velocity: self.velocity * sign,
            acceleration: self.acceleration * sign,
            settled: self.settled * sign,
        }
    }
}

/// A span of constant jerk, by its duration and the velocity and acceleration at its two ends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Phase<T> {
    pub seconds: T,
    pub velocity: [T; 2],
    pub acceleration: [T; 2],
}

impl<T: Real> Phase<T> {
    /// The trapezoidal rule with its end correction, which is exact for a cubic.
    pub(super) fn distance(&self) -> T {
        let ([v0, v1], [a0, a1], t) = (self.velocity, self.acceleration, self.seconds);
        t * ((v0 + v1) * T::HALF + t * (a0 - a1) * T::of(1.0 / 12.0))
    }

    pub(super) fn times(&self, sign: T) -> Self {
        let ([v0, v1], [a0, a1]) = (self.velocity, self.acceleration);
        Self { velocity: [v0 * sign, v1 * sign], acceleration: [a0 * sign, a1 * sign], ..*self }
    }
}

/// The first ramp, the hold and the last ramp.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change<T>(pub [Phase<T>; 3]);

/// Where a change goes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Goal<T> {
    pub velocity: T,
    /// `velocity` less the settled one at the start. Times go with its root, so it is given apart,
    /// with its own precision.
    pub gain: T,
    /// The most acceleration to hold.
    pub ceiling: T,
    /// The size of the acceleration at which the last ramp is cut short, or 0.
    pub cut: T,
}

impl<T: Real> Goal<T> {
    pub(super) fn new(from: &Rates<T>, velocity: T, ceiling: T) -> Self {
        Self { velocity, gain: velocity - from.settled, ceiling, cut: T::ZERO }
    }

    /// The sign of the peak acceleration.
    fn sign(&self, from: &Rates<T>) -> T {
        let leading = if self.gain == T::ZERO { from.acceleration } else { self.gain };
        if leading < T::ZERO { -T::ONE } else { T::ONE }
    }

    /// The ceiling under which the change takes `seconds`, which is more than its least time.
    pub(super) fn ceiling_for(&self, from: &Rates<T>, jerk: T, seconds: T) -> T {
        let (gain, start) = (abs(self.gain), from.acceleration * self.sign(from));
        let span = jerk * seconds;
        if jerk * gain < start * (span - start) {
            // The acceleration only falls, with a hold on the way: gain = peak · hold.
            return jerk * gain / (span - start);
        }
        // The smaller root of peak² − (span + start) peak + free = 0.
        let helping = max(start, T::ZERO);
        let (free, half) = (jerk * gain + helping * helping, (span + start) * T::HALF);
        free / (half + sqrt(max(half * half - free, T::ZERO)))
    }
}

impl<T: Real> Change<T> {
    #[inline(always)]
    pub(super) fn new(from: &Rates<T>, goal: &Goal<T>, jerk: T) -> Self {
        let sign = goal.sign(from);
        let (gain, start) = (abs(goal.gain), from.acceleration * sign);
        // With no ceiling, peak² = j gain + start², where a start the wrong way does not count.
        let helping = max(start, T::ZERO);
        let peak = min(sqrt(jerk * gain + helping * helping), goal.ceiling);
        let cut = min(goal.cut, peak);
        // What the two ramps add to the settled velocity.
        let ramped = max((peak - helping) * (peak + helping), T::ZERO) / jerk;
        let hold = if peak < goal.ceiling { T::ZERO } else { max(gain - ramped, T::ZERO) / peak };

        let per_square = sign / (jerk + jerk);
        let last_ramp = peak * peak * per_square;
        let v1 = from.settled + (sign * ramped - last_ramp);
        let (v2, v3) = (goal.velocity - last_ramp, goal.velocity - cut * cut * per_square);
        let (a0, a1, a3) = (from.acceleration, peak * sign, cut * sign);
        let phase = |seconds, velocity, acceleration| Phase { seconds, velocity, acceleration };
        Self([
            phase(abs(peak - start) / jerk, [from.velocity, v1], [a0, a1]),
            phase(hold, [v1, v2], [a1, a1]),
            phase((peak - cut) / jerk, [v2, v3], [a1, a3]),
        ])
    }

    /// The quickest stop.
    pub(super) fn stop(from: &Rates<T>, ceiling: T, jerk: T) -> Self {
        Self::new(from, &Goal::new(from, T::ZERO, ceiling), jerk)
    }

    pub(super) fn seconds(&self) -> T {
        self.0[0].seconds + self.0[1].seconds + self.0[2].seconds
    }

    pub(super) fn distance(&self) -> T {
        self.0[0].distance() + self.0[1].distance() + self.0[2].distance()
    }

    /// The size of the peak acceleration.
    pub(super) fn peak(&self) -> T {
        abs(self.0[1].acceleration[0])
    }
}
