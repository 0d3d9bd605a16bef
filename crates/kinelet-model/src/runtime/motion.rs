//! One column of a motion file, played back.

use kinelet_math::Real;
use kinelet_state::Time;

/// Values at times that never fall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track<'a, T> {
    times: &'a [Time],
    values: &'a [T],
    /// After this it starts again, unless that is zero.
    period: Time,
    /// Whether it comes to rest at each row.
    eases: bool,
}

impl<'a, T: Real> Track<'a, T> {
    pub(crate) const fn new(times: &'a [Time], values: &'a [T], period: Time, eases: bool) -> Self {
        Self { times, values, period, eases }
    }

    /// The value and its rate in the middle of the `step` that starts `now`. It is still before
    /// its first row and after its last.
    #[inline(never)]
    pub(crate) fn during(&self, now: Time, step: Time) -> [T; 2] {
        let middle = now.as_nanos().saturating_add(step.as_nanos() / 2);
        let time = Time::from_nanos(middle.checked_rem(self.period.as_nanos()).unwrap_or(middle));
        let row = |index: usize| self.times.get(index).zip(self.values.get(index));
        let next = self.times.partition_point(|&at| at <= time);
        match (row(next.wrapping_sub(1)), row(next)) {
            (Some((&start, &from)), Some((&end, &to))) => {
                let since = |time: Time| time.since(start).unwrap_or(Time::ZERO).seconds::<T>();
                let (s, speed) = (since(time) / since(end), (to - from) / since(end));
                // The cubic 3 s^2 - 2 s^3 has no slope at either end.
                let [share, slope] = match self.eases {
                    true => [s * s * (T::of(3.0) - T::TWO * s), T::of(6.0) * s * (T::ONE - s)],
                    false => [s, T::ONE],
                };
                [from + (to - from) * share, speed * slope]
            }
            (before, after) => [before.or(after).map_or(T::ZERO, |row| *row.1), T::ZERO],
        }
    }
}
