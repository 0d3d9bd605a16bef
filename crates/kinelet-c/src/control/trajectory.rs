//! Jerk-limited moves of several axes.

use super::{bytes_for, capped};
use crate::pointers::{bytes, given, input, output, place};
use crate::status::kinelet_status::KINELET_ERROR_MEMORY;
use crate::status::{Outcome, kinelet_status, run};
use core::ffi::c_void;
use kinelet::control::{Limits, MotionState, Target, Trajectory};
use kinelet::state::{Arena, Time, Word};

/// What one axis may do, in rad or m and s.
#[repr(C)]
pub struct kinelet_limits {
    /// Positive, and perhaps INFINITY.
    pub velocity: f32,
    /// Positive.
    pub acceleration: f32,
    /// Positive.
    pub jerk: f32,
    /// The least position. If both are 0, there is no range.
    pub lower: f32,
    /// The greatest position.
    pub upper: f32,
}

/// The setpoints of a machine's axes, which can be sent to a new target in any tick, in the least
/// time. A call that is refused changes nothing, so the last move goes on.
pub struct kinelet_trajectory {
    axes: Trajectory<'static, f32>,
    /// Room for C's arguments in Rust's types.
    limits: &'static mut [Limits<f32>],
    states: &'static mut [MotionState<f32>],
    targets: &'static mut [Target<f32>],
}

const fn own_words(axes: usize) -> usize {
    Arena::words::<Limits<f32>>(axes)
        .saturating_add(Arena::words::<MotionState<f32>>(axes))
        .saturating_add(Arena::words::<Target<f32>>(axes))
}

const fn words(axes: usize) -> usize {
    own_words(axes).saturating_add(Trajectory::<f32>::words(axes))
}

#[unsafe(no_mangle)]
static KINELET_TRAJECTORY_BYTES_PER_AXIS: usize = bytes::<kinelet_trajectory>(words(1));

fn convert(given: &[kinelet_limits], limits: &mut [Limits<f32>]) {
    for (limits, &kinelet_limits { velocity, acceleration, jerk, lower, upper }) in
        limits.iter_mut().zip(given)
    {
        let free = Limits::new(velocity, acceleration, jerk);
        *limits = if lower == 0.0 && upper == 0.0 { free } else { free.range(lower, upper) };
    }
}

/// The bytes for this many axes: at most KINELET_TRAJECTORY_BYTES_PER_AXIS for each.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_trajectory_bytes(axes: usize) -> usize {
    bytes_for::<kinelet_trajectory>(words(axes))
}

/// Axes with these limits, at rest at `position`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_trajectory_init(
    memory: *mut c_void,
    bytes: usize,
    limits: *const kinelet_limits,
    position: *const f32,
    axes: usize,
    trajectory: Option<&mut *mut kinelet_trajectory>,
) -> kinelet_status {
    let make = |words: &'static mut [Word]| {
        // SAFETY: the header's contract.
        let (wanted, position) =
            unsafe { (input(limits, axes, axes)?, input(position, axes, axes)?) };
        let small = KINELET_ERROR_MEMORY;
        let (own, rest) = words.split_at_mut_checked(own_words(axes)).ok_or(small)?;
        let mut arena = Arena::new(own);
        let limits = arena.take(axes, Limits::new(1.0, 1.0, 1.0)).ok_or(small)?;
        convert(wanted, limits);
        Ok(kinelet_trajectory {
            axes: Trajectory::new(limits, position, rest)?,
            limits,
            states: arena.take(axes, MotionState::default()).ok_or(small)?,
            targets: arena.take(axes, Target::Velocity(0.0)).ok_or(small)?,
        })
    };
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), trajectory, capped(words(axes)), make) })
}

/// Heads for rest at these positions. A target that has not changed costs no new plan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_trajectory_move_to(
    trajectory: Option<&mut kinelet_trajectory>,
    position: *const f32,
    axes: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| Ok(given(trajectory)?.axes.move_to(unsafe { input(position, axes, axes) }?)?))
}

/// Heads for these velocities; zeros are the quickest stop. An axis with a position limit ahead
/// stops there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_trajectory_move_at(
    trajectory: Option<&mut kinelet_trajectory>,
    velocity: *const f32,
    axes: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| Ok(given(trajectory)?.axes.move_at(unsafe { input(velocity, axes, axes) }?)?))
}

/// Heads for rest at `target`, or else for that velocity, from another state than the present
/// setpoints, such as to take over a machine that is moving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_trajectory_restart(
    trajectory: Option<&mut kinelet_trajectory>,
    position: *const f32,
    velocity: *const f32,
    acceleration: *const f32,
    target: *const f32,
    to_velocity: bool,
    axes: usize,
) -> kinelet_status {
    run(|| {
        let it = given(trajectory)?;
        // SAFETY: the header's contract.
        let read = |values: *const f32| unsafe { input(values, axes, it.limits.len()) };
        let states = read(position)?.iter().zip(read(velocity)?).zip(read(acceleration)?);
        for (state, ((&p, &v), &a)) in it.states.iter_mut().zip(states) {
            *state = MotionState::new(p, v, a);
        }
        let kind = if to_velocity { Target::Velocity } else { Target::Position };
        it.targets.iter_mut().zip(read(target)?).for_each(|(target, &value)| *target = kind(value));
        Ok(it.axes.restart(it.states, it.targets)?)
    })
}

/// Sets the limits for the moves that follow, and whether their axes arrive together, as at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_trajectory_set_limits(
    trajectory: Option<&mut kinelet_trajectory>,
    limits: *const kinelet_limits,
    axes: usize,
    synchronized: bool,
) -> kinelet_status {
    run(|| {
        let it = given(trajectory)?;
        // SAFETY: the header's contract.
        convert(unsafe { input(limits, axes, it.limits.len()) }?, it.limits);
        it.axes.set_limits(it.limits)?;
        it.axes.set_synchronized(synchronized);
        Ok(())
    })
}

/// Adds `offset` to an axis's position, target and range. For a shaft that keeps turning, take a
/// turn off here whenever one is taken off the measured angle.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_trajectory_shift(
    trajectory: Option<&mut kinelet_trajectory>,
    axis: usize,
    offset: f32,
) -> kinelet_status {
    run(|| Ok(given(trajectory)?.axes.shift(axis, offset)?))
}

/// Moves the setpoints on, and gives them. Unless it is null, `remaining_ns` gets the time until no
/// velocity changes any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_trajectory_step(
    trajectory: Option<&mut kinelet_trajectory>,
    step_ns: u64,
    position: *mut f32,
    velocity: *mut f32,
    acceleration: *mut f32,
    axes: usize,
    remaining_ns: Option<&mut u64>,
) -> kinelet_status {
    run(|| {
        let it = &mut given(trajectory)?.axes;
        let write = |it: &Trajectory<'_, f32>| -> Outcome {
            let all = [
                (position, it.position()),
                (velocity, it.velocity()),
                (acceleration, it.acceleration()),
            ];
            // SAFETY: the header's contract.
            all.into_iter()
                .try_for_each(|(out, values)| unsafe { output(out, axes, values.iter().copied()) })
        };
        // First for its checks, so that a call that is refused takes no step.
        write(it)?;
        it.step(Time::from_nanos(step_ns));
        remaining_ns.into_iter().for_each(|remaining| *remaining = it.remaining().as_nanos());
        write(it)
    })
}
