//! How to come to rest at a given distance.
//!
//! The axis is mirrored so that the target lies beyond where the quickest stop would end. Every
//! move then changes to a top velocity, cruises, and stops. If it is braking already and has little
//! room, the change is cut short and the stop begins at once. The distance grows steadily with the
//! top velocity and shrinks with the cut, so each case is one bracketed root.

use kinelet_math::{Real, abs, max, min, sqrt};

use super::change::{Change, Goal, Rates};
use super::{Limits, root};

/// One move of the family, as mirrored.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Course<T> {
    pub top: Goal<T>,
    /// Seconds at the top velocity.
    pub cruise: T,
    /// Seconds in all.
    pub seconds: T,
}

impl<T: Real> Course<T> {
    fn new(top: Goal<T>, cruise: T, changing: T) -> Self {
        Self { top, cruise, seconds: changing + cruise }
    }
}

/// A start and a distance to go.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Approach<T> {
    /// −1 if mirrored, else 1.
    pub sign: T,
    pub start: Rates<T>,
    distance: T,
    /// How far the target is beyond the end of the quickest stop.
    room: T,
    /// The rounding error of a distance.
    tolerance: T,
    acceleration: T,
    jerk: T,
}

impl<T: Real> Approach<T> {
    /// `size` is that of the positions which `distance` is the difference of.
    pub(super) fn new(start: &Rates<T>, distance: T, size: T, limits: &Limits<T>) -> Self {
        let Limits { acceleration, jerk, .. } = *limits;
        let stop = Change::stop(start, acceleration, jerk);
        let room = distance - stop.distance();
        let sign = if room < T::ZERO { -T::ONE } else { T::ONE };
        let path = max(abs(start.velocity), abs(start.settled)) * stop.seconds();
        let tolerance = T::TWO * T::EPSILON * (abs(distance) + path);
        // Making up for the rounding of a position would take time as its cube root.
        let room = if abs(room) > tolerance + T::EPSILON * size { abs(room) } else { T::ZERO };
        let (start, distance) = (start.times(sign), distance * sign);
        Self { sign, start, distance, room, tolerance, acceleration, jerk }
    }

    /// The change to the top velocity, and the stop.
    #[inline(always)]
    pub(super) fn changes(&self, top: &Goal<T>) -> [Change<T>; 2] {
        let first = Change::new(&self.start, top, self.jerk);
        let ([_, velocity], [_, acceleration]) = (first.0[2].velocity, first.0[2].acceleration);
        let middle = Rates { velocity, acceleration, settled: top.velocity };
        [first, Change::stop(&middle, self.acceleration, self.jerk)]
    }

    /// How far past the target the two changes go with no cruise, and the seconds that they take.
    #[inline(never)]
    fn measure(&self, top: &Goal<T>) -> (T, T) {
        let [first, stop] = self.changes(top);
        (first.distance() + stop.distance() - self.distance, first.seconds() + stop.seconds())
    }

    /// The top velocity `base + offset`, where `base` is 0 or the settled velocity, so that an offset
    /// near either keeps its precision.
    fn goal(&self, base: T, offset: T) -> Goal<T> {
        let gain = (base - self.start.settled) + offset;
        Goal { velocity: base + offset, gain, ceiling: self.acceleration, cut: T::ZERO }
    }

    /// The course that cruises at `top`, if there is room for one.
    pub(super) fn cruising(&self, top: Goal<T>) -> Option<Course<T>> {
        let (excess, seconds) = self.measure(&top);
        (excess <= T::ZERO).then(|| Course::new(top, -excess / top.velocity, seconds))
    }

    /// The quickest course whose top velocity is at most `speed`.
    pub(super) fn quickest(&self, speed: T) -> Course<T> {
        let without_cruise = |top| {
            let (excess, seconds) = self.measure(&top);
            (Course::new(top, T::ZERO, seconds), excess)
        };
        if self.room == T::ZERO {
            return without_cruise(self.goal(T::ZERO, T::ZERO)).0;
        }
        // To shed this much more velocity again would take more than the room that there is.
        let beyond_reach = T::TWO * sqrt(self.acceleration * self.room);
        let base = min(max(self.start.settled, T::ZERO), speed);
        let most = min(speed - base, beyond_reach);
        let (lowest, highest) = (self.goal(base, T::ZERO), self.goal(base, most));
        let (far, seconds) = self.measure(&highest);
        if far <= T::ZERO {
            return Course::new(highest, -far / highest.velocity, seconds);
        }

        let near = if base > T::ZERO { self.measure(&lowest).0 } else { -self.room };
        let solve = |goal: &dyn Fn(T) -> Goal<T>, end| {
            root::find((T::ZERO, near), end, self.tolerance, &|x| without_cruise(goal(x))).0
        };
        if near > T::ZERO {
            let whole = Change::new(&self.start, &lowest, self.jerk).peak();
            solve(&|cut| Goal { cut, ..lowest }, (whole, -self.room))
        } else {
            // In the root of the offset, the distance has no infinite slope.
            solve(&|x| self.goal(base, min(x * x, most)), (sqrt(most), far))
        }
    }

    /// The course that takes `seconds` by cruising more slowly than the `quickest`. There is none if
    /// the axis only has to stop, or if the two times are the same but for rounding.
    pub(super) fn lasting(&self, seconds: T, quickest: &Course<T>) -> Option<Course<T>> {
        if self.room == T::ZERO {
            return None;
        }
        let excess = |base, offset| self.fill(self.goal(base, offset), seconds).1;
        let solve = |base, sign: T, near, far: root::Point<T>| {
            let function = |x| self.fill(self.goal(base, sign * x), seconds);
            root::find((T::ZERO, near), far, self.tolerance, &function)
        };
        let base = max(self.start.settled, T::ZERO);
        let at_base = if base > T::ZERO { excess(base, T::ZERO) } else { -self.room };
        let (course, miss) = if at_base < T::ZERO {
            let most = if base > T::ZERO { quickest.top.gain } else { quickest.top.velocity };
            let far = quickest.top.velocity * (seconds - quickest.seconds);
            solve(base, T::ONE, at_base, (most, far))
        } else {
            let half = base * T::HALF;
            let at_half = excess(T::ZERO, half);
            if at_half < T::ZERO {
                solve(base, -T::ONE, at_base, (half, at_half))
            } else {
                solve(T::ZERO, T::ONE, -self.room, (half, at_half))
            }
        };
        (abs(miss) <= T::of(8.0) * self.tolerance).then_some(course)
    }

    /// The course through `top` that takes `seconds`, and how far past the target it ends.
    fn fill(&self, mut top: Goal<T>, seconds: T) -> (Course<T>, T) {
        let (excess, taken) = self.measure(&top);
        let slowing =
            top.gain < T::ZERO || top.gain == T::ZERO && self.start.acceleration < T::ZERO;
        if taken <= seconds || !slowing {
            let cruise = max(seconds - taken, T::ZERO);
            return (Course { top, cruise, seconds }, excess + top.velocity * cruise);
        }
        // With a cut c, the time `left` after the whole first change would have ended is
        // 2 (√(j v + c²) − c) / j, or v / A + (A − c)² / (j A) if the stop reaches the limit A.
        let (jerk, limit, velocity) = (self.jerk, self.acceleration, top.velocity);
        let left = max(seconds - Change::new(&self.start, &top, jerk).seconds(), T::MIN_POSITIVE);
        let rise = jerk * left * T::HALF;
        top.cut = (velocity / left) - rise * T::HALF;
        if top.cut + rise > limit {
            top.cut = limit - sqrt(max(jerk * (limit * left - velocity), T::ZERO));
        }
        top.cut = max(top.cut, T::ZERO);
        (Course { top, cruise: T::ZERO, seconds }, self.measure(&top).0)
    }
}
