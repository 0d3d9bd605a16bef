//! A user's own measure, in the middle of a chain of Kinelet's.

use kinelet::math::Real;
use kinelet::measure::{Counts, Feed, Measure, MeasureError, Reading, Time, TrackingLoop};
use kinelet::state::{NumericState, StateBuffer, StateError, StateReader};

use crate::assert_near;

/// Gear play of `width` counts between the operand, on a motor, and the value, on its load.
struct Backlash<T, M> {
    operand: M,
    width: i64,
    count: i64,
    unit: T,
}

impl<T: Real, M: Measure<T, Value = T>> Measure<T> for Backlash<T, M> {
    type Value = T;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        self.operand.update(time)?;
        let (count, unit) = self.operand.reading().count().ok_or(MeasureError::NotCounted)?;
        (self.count, self.unit) = (self.count.clamp(count - self.width, count), unit);
        Ok(())
    }

    fn value(&self) -> T {
        T::of_i64(self.count) * self.unit
    }

    fn reading(&self) -> Reading<T> {
        Reading::counted(self.count, self.unit)
    }
}

impl<T: Real, M: Feed<T, Value = T>> Feed<T> for Backlash<T, M> {
    type Sample = M::Sample;

    fn set_input(&mut self, sample: M::Sample) -> Result<(), MeasureError> {
        self.operand.set_input(sample)
    }
}

impl<T: Real, M: NumericState<T>> NumericState<T> for Backlash<T, M> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_i64(self.count)?;
        buffer.save(&self.operand)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.count = reader.read_i64()?;
        reader.restore(&mut self.operand)
    }
}

fn load_velocity<T: Real>() -> impl Feed<T, Value = T, Sample = i64> {
    let load = Backlash { operand: Counts::new(T::of(1e-3)), width: 600, count: 0, unit: T::ZERO };
    TrackingLoop::new(load, Time::from_millis(4))
}

/// The motor turns at 3 rad/s for 300 ms and then back, from more counts than an `f32` can hold.
fn sample<T: Real>(chain: &mut impl Feed<T, Value = T, Sample = i64>, step: u64) -> T {
    let count = (1 << 40) - 3 * step.abs_diff(300) as i64;
    chain.sample(Time::from_millis(step), count).unwrap()
}

fn own_measure_keeps_counts_exact_for_the_estimator_after_it<T: Real>() {
    let mut chain = load_velocity::<T>();
    let velocities = Vec::from_iter((0..700).map(|step| sample(&mut chain, step)));
    // The load stands still for the 200 ms that the motor takes to cross the play.
    for (step, expected) in [(299, 3.0), (499, 0.0), (699, -3.0)] {
        assert_near(velocities[step], expected, 1e-4);
    }
}

fn own_measure_is_saved_with_its_chain<T: Real>() {
    let (mut chain, mut copy) = (load_velocity::<T>(), load_velocity::<T>());
    (0..350).for_each(|step| _ = sample(&mut chain, step));
    let (mut integers, mut reals) = ([0; 32], [T::ZERO; 16]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.save(&chain).unwrap();
    buffer.reader().restore(&mut copy).unwrap();
    (350..600).for_each(|step| assert_eq!(sample(&mut copy, step), sample(&mut chain, step)));
}

for_each_real! {
    own_measure_keeps_counts_exact_for_the_estimator_after_it,
    own_measure_is_saved_with_its_chain,
}
