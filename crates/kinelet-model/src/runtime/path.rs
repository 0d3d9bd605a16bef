//! A recorded path for a coupler's hand.

use kinelet_math::{Pose, Real, Twist, rotation};
use kinelet_state::Time;
use kinelet_world::{Coupler, Error};

/// Has the hand go, in the `step` that starts `now`, to where the path is at its end.
pub(crate) fn follow<T: Real>(
    coupler: &mut Coupler<T>,
    path: &[(Time, Pose<T>)],
    now: Time,
    step: Time,
) -> Result<(), Error> {
    let end = Time::from_nanos(now.as_nanos().saturating_add(step.as_nanos()));
    let (from, to, rate) = (at(path, now), at(path, end), T::ONE / step.seconds::<T>());
    let motion = between(&from, &to);
    coupler.set_device(from, Twist::new(motion.linear * rate, motion.angular * rate))
}

/// Straight and steady between samples, and still beyond them.
#[inline(never)]
fn at<T: Real>(path: &[(Time, Pose<T>)], time: Time) -> Pose<T> {
    let next = path.partition_point(|sample| sample.0 <= time);
    match (path.get(next.wrapping_sub(1)), path.get(next)) {
        (Some((start, from)), Some((end, to))) => {
            let since = |time: Time| time.since(*start).unwrap_or(Time::ZERO).seconds::<T>();
            let (share, motion) = (since(time) / since(*end), between(from, to));
            let turn = rotation::from_vector(&(motion.angular * share));
            Pose::new(from.position + motion.linear * share, turn * from.rotation)
        }
        (before, after) => before.or(after).map_or(Pose::IDENTITY, |sample| sample.1),
    }
}

fn between<T: Real>(from: &Pose<T>, to: &Pose<T>) -> Twist<T> {
    let turn = rotation::to_vector(&(to.rotation * from.rotation.inverse()));
    Twist::new(to.position - from.position, turn)
}
