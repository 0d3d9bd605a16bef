//! One axis's move, as cubics between knots at whole nanoseconds.

use kinelet_math::{Real, abs, all_finite, clamp, max, min, sqrt};
use kinelet_state::Time;

use super::change::Phase;
use super::plan::Plan;
use super::{Limits, MotionState, MoveError, Target};

/// The start, and the ends of three phases of recovery, two changes of three, and a cruise.
/// After the last comes a knot at the end of time, so that every instant is between two.
const KNOTS: usize = 12;

/// No sample is later than this, about 140 years.
pub(super) const LATEST: Time = Time::from_nanos((1 << 62) - 1);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Knot<T> {
    nanos: u64,
    state: MotionState<T>,
    /// From here to the next knot.
    jerk: T,
}

/// The half of a phase that is nearer to one of its knots.
///
/// Samples are taken from that knot. Knots hold the limits and the target exactly, so rounding shows
/// only midway between them, where nothing is at an extreme.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<T> {
    /// With the phase's jerk.
    knot: Knot<T>,
    /// Its last nanosecond.
    pub last: u64,
    /// That of the knot at which the phase begins.
    pub index: usize,
    range: [T; 2],
}

impl<T: Real> Piece<T> {
    /// The state `extra` seconds after `time`.
    pub(super) fn at(&self, time: Time, extra: T) -> MotionState<T> {
        let offset = seconds::<T>(time.as_nanos().wrapping_sub(self.knot.nanos) as i64);
        let mut state = self.knot.state.after(self.knot.jerk, offset + extra);
        state.position = clamp(state.position, self.range[0], self.range[1]);
        state
    }
}

/// The move of one axis within its [`Limits`], from any state to a [`Target`].
///
/// A start that is too fast or accelerates too hard comes back within the limits first. One that is
/// past a position limit may go further while it brakes.
///
/// ```
/// use kinelet_control::{Limits, MotionState, Move, Target};
/// use kinelet_state::Time;
///
/// let limits = Limits::new(1.0_f32, 2.0, 10.0);
/// let motion = Move::new(MotionState::at_rest(0.0), Target::Position(3.0), &limits)?;
/// assert!((motion.duration().seconds::<f32>() - 3.7).abs() < 1e-6);
/// assert_eq!(motion.at(Time::from_secs(2)).velocity, 1.0);
/// # Ok::<(), kinelet_control::MoveError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias = "s-curve")]
pub struct Move<T> {
    knots: [Knot<T>; KNOTS],
    /// The index of the last knot in use.
    last: usize,
    /// The position limits that the start is within. Samples are held to them against rounding.
    range: [T; 2],
}

impl<T: Real> Move<T> {
    /// The move that takes the least time.
    pub fn new(
        start: MotionState<T>,
        target: Target<T>,
        limits: &Limits<T>,
    ) -> Result<Self, MoveError> {
        Self::with_duration(start, target, limits, Time::ZERO)
    }

    /// The move that reaches its target after `duration`, by a lower cruising speed or, for a
    /// velocity, a lower acceleration.
    ///
    /// It is the quickest move instead if `duration` is too short, if the axis only has to brake to
    /// arrive, or if the slower one would pass a position limit.
    pub fn with_duration(
        start: MotionState<T>,
        target: Target<T>,
        limits: &Limits<T>,
        duration: Time,
    ) -> Result<Self, MoveError> {
        let mut motion = Self::at_rest(T::ZERO);
        Plan::new(start, target, limits)?.write(duration.seconds(), &mut motion)?;
        Ok(motion)
    }

    /// No move: still at `position` for ever.
    pub fn at_rest(position: T) -> Self {
        let knot = Knot { state: MotionState::at_rest(position), ..Knot::default() };
        let mut knots = [Knot { nanos: u64::MAX, ..knot }; KNOTS];
        knots[0] = knot;
        Self { knots, last: 0, range: [-T::INFINITY, T::INFINITY] }
    }

    /// The time after which the velocity no longer changes.
    pub fn duration(&self) -> Time {
        Time::from_nanos(self.end().nanos)
    }

    /// The state at `time` since the start. After the end, the last velocity goes on.
    #[inline]
    pub fn at(&self, time: Time) -> MotionState<T> {
        let time = time.min(LATEST);
        self.piece(self.find(time), time).at(time, T::ZERO)
    }

    /// The same for a time in seconds, which in `f32` is coarse late in a long move. Times before
    /// the start give the start.
    pub fn at_seconds(&self, seconds: T) -> MotionState<T> {
        let nanos = clamp(seconds * T::of(1e9), T::ZERO, T::of(4e18));
        let whole = nanos.as_i64();
        let time = Time::from_nanos(whole as u64);
        self.piece(self.find(time), time).at(time, (nanos - T::of_i64(whole)) * T::of(1e-9))
    }

    /// The jerk at `time`.
    pub fn jerk_at(&self, time: Time) -> T {
        self.knots.get(self.find(time)).map_or(T::ZERO, |knot| knot.jerk)
    }

    /// The instants at which the jerk changes, with the start and the end.
    pub fn switches(&self) -> impl Iterator<Item = Time> {
        self.used().iter().map(|knot| Time::from_nanos(knot.nanos))
    }

    /// The lowest and the highest position until the end, overshoot included.
    pub fn extent(&self) -> [T; 2] {
        self.raw_extent().map(|position| clamp(position, self.range[0], self.range[1]))
    }

    fn raw_extent(&self) -> [T; 2] {
        let [mut lowest, mut highest] = [self.end().state.position; 2];
        let mut include = |position| {
            (lowest, highest) = (min(lowest, position), max(highest, position));
        };
        for (from, to) in self.used().iter().zip(self.used().iter().skip(1)) {
            let MotionState { position, velocity: v, acceleration: a } = from.state;
            include(position);
            if v * to.state.velocity < T::ZERO || a * to.state.acceleration < T::ZERO {
                // The roots of v + a t + j t² / 2, each in the form that does not cancel.
                let root = sqrt(max(a * a - T::TWO * from.jerk * v, T::ZERO));
                let q = if a < T::ZERO { root - a } else { -root - a };
                let span = seconds::<T>((to.nanos - from.nanos) as i64);
                for t in [q / from.jerk, (v + v) / q] {
                    if t > T::ZERO && t < span {
                        include(from.state.after(from.jerk, t).position);
                    }
                }
            }
        }
        [lowest, highest]
    }

    fn used(&self) -> &[Knot<T>] {
        self.knots.get(..=self.last).unwrap_or_default()
    }

    fn end(&self) -> &Knot<T> {
        &self.knots[self.last.min(KNOTS - 1)]
    }

    /// The index of the last knot that is not after `time`.
    fn find(&self, time: Time) -> usize {
        self.used().partition_point(|knot| knot.nanos <= time.as_nanos()).saturating_sub(1)
    }

    /// The knot `index`, and the next.
    fn pair(&self, index: usize) -> [&Knot<T>; 2] {
        let index = index.min(KNOTS - 2);
        [&self.knots[index], &self.knots[index + 1]]
    }

    /// The piece that holds at `time`, searching on from the knot `index`.
    pub(super) fn piece(&self, mut index: usize, time: Time) -> Piece<T> {
        while self.pair(index)[1].nanos <= time.as_nanos() {
            index += 1;
        }
        let [before, next] = self.pair(index);
        let middle = before.nanos + (next.nanos - before.nanos) / 2;
        let (knot, last) =
            if time.as_nanos() > middle { (next, next.nanos - 1) } else { (before, middle) };
        Piece { knot: Knot { jerk: before.jerk, ..*knot }, last, index, range: self.range }
    }

    /// The distance from `from`, which follows the knot `index`, to `to`. Unlike a difference of
    /// positions, it is as precise late in a move as early.
    #[inline(never)]
    pub(super) fn travel(&self, mut index: usize, mut from: Time, to: Time) -> T {
        let mut distance = T::ZERO;
        while from < to {
            let [knot, next] = self.pair(index);
            let until = Time::from_nanos(next.nanos).min(to);
            let state =
                MotionState { position: distance, ..self.piece(index, from).at(from, T::ZERO) };
            distance = state.after(knot.jerk, seconds((until - from).as_nanos() as i64)).position;
            (index, from) = (index + 1, until);
        }
        distance
    }

    /// Whether it ends with a velocity.
    pub(super) fn is_endless(&self) -> bool {
        self.end().state.velocity != T::ZERO
    }

    /// The position limits that its samples are held to.
    pub(super) fn range(&self) -> [T; 2] {
        self.range
    }

    /// Adds `offset` to every position.
    pub(super) fn shift(&mut self, offset: T) {
        self.knots.iter_mut().for_each(|knot| knot.state.position += offset);
        self.range = self.range.map(|bound| bound + offset);
    }

    pub(super) fn restart(&mut self, state: MotionState<T>) {
        (self.knots[0], self.last) = (Knot { nanos: 0, state, jerk: T::ZERO }, 0);
    }

    /// Adds a phase that ends at `position`. Its time is rounded up, so that no rate is exceeded.
    #[inline]
    pub(super) fn push(&mut self, phase: &Phase<T>, position: T) {
        if phase.seconds > T::ZERO
            && let Some([from, to]) =
                self.knots.get_mut(self.last..).and_then(<[_]>::first_chunk_mut)
        {
            let [start, end] = phase.acceleration;
            from.jerk = (end - start) / phase.seconds;
            let state = MotionState::new(position, phase.velocity[1], end);
            *to = Knot { nanos: from.nanos + nanos_above(phase.seconds), state, jerk: T::ZERO };
            self.last += 1;
        }
    }

    /// Sets the exact state at the end, and checks the whole move.
    pub(super) fn finish(
        &mut self,
        end: MotionState<T>,
        limits: &Limits<T>,
    ) -> Result<(), MoveError> {
        let start = self.knots[0].state.position;
        let lower = if start < limits.lower { -T::INFINITY } else { limits.lower };
        let upper = if start > limits.upper { T::INFINITY } else { limits.upper };
        self.range = [lower, upper];
        if let Some([knot, next]) = self.knots.get_mut(self.last..).and_then(<[_]>::first_chunk_mut)
        {
            (knot.state, next.nanos) = (end, u64::MAX);
        }
        let [lowest, highest] = self.raw_extent();
        if !all_finite(&[lowest, highest]) {
            return Err(MoveError::TooLong { axis: 0 });
        }
        let rounding = T::of(16.0) * T::EPSILON * max(abs(lowest), abs(highest));
        if lowest < lower - rounding || highest > upper + rounding {
            return Err(MoveError::Overshoot { axis: 0 });
        }
        Ok(())
    }
}

/// Nanoseconds are converted in two halves: a Cortex-M4F converts 64 bits in software.
const HALF_RANGE: f64 = (1_u64 << 31) as f64;

fn seconds<T: Real>(nanos: i64) -> T {
    // The low half takes the sign, so that a short time of either sign is all in it.
    let (high, low) = (((nanos + (1 << 31)) >> 32) as i32, nanos as i32);
    (T::of_i32(high) * T::of(2.0 * HALF_RANGE) + T::of_i32(low)) / T::of(1e9)
}

fn nanos_above<T: Real>(seconds: T) -> u64 {
    let nanos = seconds * T::of(1e9);
    let high = (nanos / T::of(HALF_RANGE)).as_i32();
    let rest = nanos - T::of_i32(high) * T::of(HALF_RANGE);
    let low = rest.as_i32();
    ((high as u64) << 31) + low as u64 + u64::from(T::of_i32(low) < rest)
}
