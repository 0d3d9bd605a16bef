//! Reading and driving the parts of the scene, by the indices that their names give.

use super::generated::{Bodies, Couplers, Joints, Measures, Robots};
use super::kinelet_scene;
use crate::pointers::{find, given, input, output};
use crate::pose::{kinelet_pose, kinelet_spatial};
use crate::status::kinelet_status::*;
use crate::status::{Outcome, kinelet_status, run};
use core::ffi::c_char;
use kinelet::math::{Twist, Wrench};

fn known<U>(part: Option<U>) -> Outcome<U> {
    part.ok_or(KINELET_ERROR_UNKNOWN)
}

/// The index of a body, by its name in the scene's file. A robot's link is `robot/link`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_find_body(
    name: *const c_char,
    body: Option<&mut usize>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe { find(Bodies::NAMES.iter().copied(), name, body) })
}

/// The index of a joint, by its name in the scene's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_find_joint(
    name: *const c_char,
    joint: Option<&mut usize>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe { find(Joints::NAMES.iter().copied(), name, joint) })
}

/// The index of a robot, by its name in the scene's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_find_robot(
    name: *const c_char,
    robot: Option<&mut usize>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe { find(Robots::NAMES.iter().copied(), name, robot) })
}

/// The index of a coupler, by its name in the scene's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_find_coupler(
    name: *const c_char,
    coupler: Option<&mut usize>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe { find(Couplers::NAMES.iter().copied(), name, coupler) })
}

/// The index of a measure, by its name in the scene's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_find_measure(
    name: *const c_char,
    measure: Option<&mut usize>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe { find(Measures::NAMES.iter().copied(), name, measure) })
}

/// The position and the velocity of a hinge or a slider.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_joint_state(
    scene: Option<&kinelet_scene>,
    joint: usize,
    position: Option<&mut f32>,
    velocity: Option<&mut f32>,
) -> kinelet_status {
    run(|| {
        let (scene, position, velocity) = (&given(scene)?.0, given(position)?, given(velocity)?);
        let joint = scene.world.joint(known(scene.joints.get(joint))?)?;
        (*position, *velocity) = (joint.position(), joint.velocity());
        Ok(())
    })
}

/// Sets the torque on a hinge or the force on a slider, until it is set again.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_set_joint_force(
    scene: Option<&mut kinelet_scene>,
    joint: usize,
    force: f32,
) -> kinelet_status {
    run(|| {
        let scene = &mut given(scene)?.0;
        Ok(scene.world.joint_mut(known(scene.joints.get(joint))?)?.set_force(force)?)
    })
}

/// The pose and the twist of a body.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_body_state(
    scene: Option<&kinelet_scene>,
    body: usize,
    pose: Option<&mut kinelet_pose>,
    twist: Option<&mut kinelet_spatial>,
) -> kinelet_status {
    run(|| {
        let (scene, pose, twist) = (&given(scene)?.0, given(pose)?, given(twist)?);
        let body = scene.world.body(known(scene.bodies.get(body))?)?;
        let Twist { linear, angular } = body.velocity();
        *pose = kinelet_pose::of(body.pose());
        *twist = kinelet_spatial { linear: linear.into(), angular: angular.into() };
        Ok(())
    })
}

/// Puts a body at a pose.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_set_body_pose(
    scene: Option<&mut kinelet_scene>,
    body: usize,
    pose: Option<&kinelet_pose>,
) -> kinelet_status {
    run(|| {
        let (scene, pose) = (&mut given(scene)?.0, given(pose)?.checked()?);
        Ok(scene.world.body_mut(known(scene.bodies.get(body))?)?.set_pose(pose)?)
    })
}

/// Gives a body a twist.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_set_body_velocity(
    scene: Option<&mut kinelet_scene>,
    body: usize,
    twist: Option<&kinelet_spatial>,
) -> kinelet_status {
    run(|| {
        let (scene, twist) = (&mut given(scene)?.0, given(twist)?);
        let twist = Twist::new(twist.linear, twist.angular);
        Ok(scene.world.body_mut(known(scene.bodies.get(body))?)?.set_velocity(twist)?)
    })
}

/// Adds a force at a body's centre of mass, and a torque, for one step.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_apply_wrench(
    scene: Option<&mut kinelet_scene>,
    body: usize,
    wrench: Option<&kinelet_spatial>,
) -> kinelet_status {
    run(|| {
        let (scene, wrench) = (&mut given(scene)?.0, given(wrench)?);
        let wrench = Wrench::new(wrench.linear, wrench.angular);
        Ok(scene.world.body_mut(known(scene.bodies.get(body))?)?.apply_wrench(wrench)?)
    })
}

/// A robot's `q` and `v`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_robot_state(
    scene: Option<&kinelet_scene>,
    robot: usize,
    q: *mut f32,
    positions: usize,
    v: *mut f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        let scene = &given(scene)?.0;
        let robot = scene.world.robot(known(scene.robots.get(robot))?)?;
        // SAFETY: the header's contract.
        unsafe {
            output(q, positions, robot.positions())?;
            output(v, velocities, robot.velocities())
        }
    })
}

/// Puts a robot at `q` and `v`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_set_robot_state(
    scene: Option<&mut kinelet_scene>,
    robot: usize,
    q: *const f32,
    positions: usize,
    v: *const f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        let scene = &mut given(scene)?.0;
        let robot = known(scene.robots.get(robot))?;
        let model = scene.world.robot(robot)?.model();
        // SAFETY: the header's contract.
        let (q, v) = unsafe {
            (input(q, positions, model.positions())?, input(v, velocities, model.velocities())?)
        };
        Ok(scene.world.robot_mut(robot)?.set_state(q, v)?)
    })
}

/// Sets the torques on a robot's joints, until they are set again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_set_robot_torques(
    scene: Option<&mut kinelet_scene>,
    robot: usize,
    tau: *const f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        let scene = &mut given(scene)?.0;
        let robot = known(scene.robots.get(robot))?;
        let needed = scene.world.robot(robot)?.model().velocities();
        // SAFETY: the header's contract.
        let tau = unsafe { input(tau, velocities, needed) }?;
        Ok(scene.world.robot_mut(robot)?.set_torques(tau)?)
    })
}

/// Moves the hand of a haptic coupler that has no path. It goes on at `twist` until set again.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_set_device(
    scene: Option<&mut kinelet_scene>,
    coupler: usize,
    pose: Option<&kinelet_pose>,
    twist: Option<&kinelet_spatial>,
) -> kinelet_status {
    run(|| {
        let (coupler, twist) = (known(given(scene)?.0.couplers.get_mut(coupler))?, given(twist)?);
        Ok(coupler.set_device(given(pose)?.checked()?, Twist::new(twist.linear, twist.angular))?)
    })
}

/// What the device's motors should give. It is zero after an error, and while the scene has a fault.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_device_wrench(
    scene: Option<&mut kinelet_scene>,
    coupler: usize,
    wrench: Option<&mut kinelet_spatial>,
) -> kinelet_status {
    run(|| {
        let wrench = given(wrench)?;
        *wrench = kinelet_spatial { linear: [0.0; 3], angular: [0.0; 3] };
        let scene = &mut given(scene)?.0;
        let Wrench { force, torque } = known(scene.couplers.get_mut(coupler))?.wrench(&scene.world);
        *wrench = kinelet_spatial { linear: force.into(), angular: torque.into() };
        Ok(())
    })
}

/// The value of a measure. Through one, a scene's file can offer any of its columns.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_measure(
    scene: Option<&kinelet_scene>,
    measure: usize,
    value: Option<&mut f32>,
) -> kinelet_status {
    run(|| {
        *given(value)? = known(given(scene)?.0.measures.value(measure))?;
        Ok(())
    })
}
