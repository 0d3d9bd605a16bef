//! The robot that is compiled in: its state, its loads, and its observer.

#[cfg(chain)]
mod chain;
#[cfg(not(chain))]
pub mod derivatives;
pub mod drive;
pub mod laws;
#[cfg(not(chain))]
mod tree;

mod generated {
    include!(env!("KINELET_C_ROBOT"));
}

use crate::pointers::{bytes, copy, find, given, output, place};
use crate::pose::kinelet_pose;
use crate::status::kinelet_status::*;
use crate::status::{Outcome, kinelet_status, run};
#[cfg(chain)]
use chain as mechanism;
use core::ffi::{c_char, c_void};
use generated::MODEL;
use kinelet::math::all_finite;
use kinelet::robot::{
    Controller, Dynamics, FrameId, Inertia, Loads, MomentumObserver, Sample, SoftStop,
};
use kinelet::state::{Time, Word};
use mechanism::{Mechanism, POSITIONS, VELOCITIES};
#[cfg(not(chain))]
use tree as mechanism;

type Values = [f32; VELOCITIES];

const CONTROLLER: usize = Controller::<f32, ()>::words(VELOCITIES);
const OBSERVER: usize = MomentumObserver::<f32>::words(VELOCITIES);
const WORDS: usize = mechanism::WORDS + CONTROLLER + OBSERVER + SoftStop::<f32>::words(VELOCITIES);

/// The control laws and the observer of the robot that the library was built with. Each tick gives
/// it the state, and then calls a law. A closed chain's `q`, `v` and `tau` are for its driven joints.
pub struct kinelet_robot {
    controller: Controller<'static, f32, Mechanism>,
    observer: MomentumObserver<'static, f32>,
    stop: SoftStop<'static, f32>,
    loads: Loads<'static, f32>,
    /// NaN while there is no state, so that every law refuses it.
    q: [f32; POSITIONS],
    v: Values,
    saturated: bool,
}

#[unsafe(no_mangle)]
static KINELET_ROBOT_BYTES: usize = bytes::<kinelet_robot>(WORDS);
#[unsafe(no_mangle)]
static KINELET_ROBOT_POSITIONS: usize = POSITIONS;
#[unsafe(no_mangle)]
static KINELET_ROBOT_VELOCITIES: usize = VELOCITIES;

/// Gives C the torques that `body` makes, or zeros if it fails.
///
/// # Safety
/// `out` is null, or valid for `length` values.
unsafe fn command(
    out: *mut f32,
    length: usize,
    body: impl FnOnce(&mut Values) -> Outcome,
) -> kinelet_status {
    let mut tau = [0.0; VELOCITIES];
    // SAFETY: passed on to the caller.
    let outcome = body(&mut tau).and_then(|()| unsafe { output(out, length, tau.into_iter()) });
    if outcome.is_err() {
        let length = length.min(VELOCITIES);
        // SAFETY: the same.
        _ = unsafe { output(out, length, core::iter::repeat_n(0.0, length)) };
    }
    run(|| outcome)
}

/// The robot with its file's effort limits and gravity (for a URDF, 9.81 m/s^2 along -z), and no
/// state yet. Its observer has this bandwidth, rad/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_init(
    memory: *mut c_void,
    bytes: usize,
    observer_bandwidth: f32,
    robot: Option<&mut *mut kinelet_robot>,
) -> kinelet_status {
    let make = |words: &'static mut [Word]| {
        let (own, rest) =
            words.split_at_mut_checked(mechanism::WORDS).ok_or(KINELET_ERROR_MEMORY)?;
        let (controller, rest) =
            rest.split_at_mut_checked(CONTROLLER).ok_or(KINELET_ERROR_MEMORY)?;
        let (observer, stop) = rest.split_at_mut_checked(OBSERVER).ok_or(KINELET_ERROR_MEMORY)?;
        Ok(kinelet_robot {
            controller: Controller::new(mechanism::new(own)?, controller)?,
            observer: MomentumObserver::new(VELOCITIES, observer_bandwidth, observer)?,
            stop: SoftStop::new(VELOCITIES, stop)?,
            loads: Loads::under(generated::GRAVITY),
            q: [f32::NAN; POSITIONS],
            v: [f32::NAN; VELOCITIES],
            saturated: false,
        })
    };
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), robot, WORDS, make) })
}

/// The index of a link's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_find_frame(
    name: *const c_char,
    frame: Option<&mut usize>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe { find(MODEL.frames().iter().map(|frame| frame.name()), name, frame) })
}

/// Sets the measured state, of KINELET_ROBOT_POSITIONS and KINELET_ROBOT_VELOCITIES values. If it is
/// refused, so is every law until the next one, which therefore never acts on an old state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_set_state(
    robot: Option<&mut kinelet_robot>,
    q: *const f32,
    positions: usize,
    v: *const f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        let robot = given(robot)?;
        robot.q = [f32::NAN; POSITIONS];
        // SAFETY: the header's contract.
        let (q, v) = unsafe { (copy(q, positions)?, copy(v, velocities)?) };
        if !all_finite(q.iter().chain(&v)) {
            return Err(KINELET_ERROR_INVALID);
        }
        mechanism::follow(robot.controller.dynamics_mut(), &q)?;
        (robot.q, robot.v) = (q, v);
        Ok(())
    })
}

/// Sets gravity, m/s^2, in the base's axes.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_robot_set_gravity(
    robot: Option<&mut kinelet_robot>,
    x: f32,
    y: f32,
    z: f32,
) -> kinelet_status {
    run(|| {
        let robot = given(robot)?;
        if !all_finite(&[x, y, z]) {
            return Err(KINELET_ERROR_INVALID);
        }
        robot.loads = robot.loads.with_gravity([x, y, z]);
        Ok(())
    })
}

/// Fixes a point mass to a frame, at x, y, z in it, in place of any other. A mass of 0 takes it off.
/// The observer starts again.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_robot_set_payload(
    robot: Option<&mut kinelet_robot>,
    frame: usize,
    mass: f32,
    x: f32,
    y: f32,
    z: f32,
) -> kinelet_status {
    run(|| {
        let (robot, frame, payload) =
            (given(robot)?, FrameId::new(frame), Inertia::point(mass, [x, y, z]));
        MODEL.frame(frame)?;
        if mass < 0.0 || !all_finite(&payload.parameters()) {
            return Err(KINELET_ERROR_INVALID);
        }
        let bare = robot.loads.without_payload();
        robot.loads = if mass > 0.0 { bare.with_payload(frame, payload) } else { bare };
        robot.observer.reset();
        Ok(())
    })
}

/// Replaces the effort limits, such as to spare a hot motor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_set_max_forces(
    robot: Option<&mut kinelet_robot>,
    limits: *const f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        // SAFETY: the header's contract.
        let limits: Values = unsafe { copy(limits, velocities) }?;
        Ok(given(robot)?.controller.set_max_forces(&limits)?)
    })
}

/// The pose of a frame at the present state.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_robot_frame_pose(
    robot: Option<&mut kinelet_robot>,
    frame: usize,
    pose: Option<&mut kinelet_pose>,
) -> kinelet_status {
    run(|| {
        let (robot, frame, pose) = (given(robot)?, FrameId::new(frame), given(pose)?);
        *pose = kinelet_pose::of(robot.controller.dynamics_mut().frame_pose(frame, &robot.q)?);
        Ok(())
    })
}

/// Estimates the torques that the surroundings put on the joints, from the present state and the
/// torques that were `applied` over the `elapsed_ns` since the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_observe(
    robot: Option<&mut kinelet_robot>,
    elapsed_ns: u64,
    applied: *const f32,
    external: *mut f32,
    velocities: usize,
) -> kinelet_status {
    let observe = |estimate: &mut Values| {
        // SAFETY: the header's contract.
        let (robot, applied): (_, Values) = (given(robot)?, unsafe { copy(applied, velocities) }?);
        let sample = Sample::new(Time::from_nanos(elapsed_ns), &robot.q, &robot.v, &applied);
        let torques =
            robot.observer.update(robot.controller.dynamics_mut(), &robot.loads, &sample)?;
        estimate.iter_mut().zip(torques).for_each(|(estimate, &torque)| *estimate = torque);
        Ok(())
    };
    // SAFETY: the header's contract.
    unsafe { command(external, velocities, observe) }
}
