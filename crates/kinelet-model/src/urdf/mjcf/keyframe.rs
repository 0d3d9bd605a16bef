//! `<keyframe>`, and the state that a model has without one.
//!
//! MuJoCo writes a quaternion as w, x, y, z, and a free joint's linear velocity in world axes.

use super::Document;
use super::joint::Joint;
use super::setup::Keyframe;
use crate::Error;
use crate::limits::MJCF_KEYFRAMES;
use kinelet_math::{Vector3, rotation};
use kinelet_robot::{LinkJointKind, Model};
use std::collections::HashMap;

pub(super) fn reference(
    joints: &[Joint<'_>],
    model: &Model<'_, f64>,
    actuators: usize,
) -> Keyframe {
    let (q, v) = convert(joints, model, &reference_positions(joints), &[])
        .expect("its quaternions are unit");
    Keyframe { name: String::new(), q, v, controls: vec![0.0; actuators] }
}

pub(super) fn read_all(
    document: &Document<'_>,
    joints: &[Joint<'_>],
    model: &Model<'_, f64>,
    actuators: usize,
) -> Result<Vec<Keyframe>, Error> {
    let (mut keyframes, reference) = (Vec::new(), reference_positions(joints));
    for key in document.entries("keyframe") {
        if keyframes.len() == MJCF_KEYFRAMES {
            return Err(
                key.error(format!("the model now has over {MJCF_KEYFRAMES} keyframes, the limit"))
            );
        }
        // What a list leaves out at its end keeps its default, as when a scene adds an object.
        let mut positions = key.list("qpos", reference.len())?;
        positions.extend(&reference[positions.len()..]);
        let velocities =
            key.list("qvel", joints.iter().map(|joint| joint.kind.velocities()).sum())?;
        let (q, v) = convert(joints, model, &positions, &velocities)
            .ok_or_else(|| key.error("a quaternion in `qpos` is zero"))?;
        let mut controls = key.list("ctrl", usize::MAX)?;
        controls.resize(actuators, 0.0);
        let name = key.attribute("name").map_or(keyframes.len().to_string(), str::to_owned);
        keyframes.push(Keyframe { name, q, v, controls });
    }
    Ok(keyframes)
}

/// MuJoCo's `qpos0`.
fn reference_positions(joints: &[Joint<'_>]) -> Vec<f64> {
    let own = |joint: &Joint<'_>| {
        let (at, turn) = (joint.placement.position, joint.placement.rotation);
        match joint.kind {
            LinkJointKind::Floating => vec![at.x, at.y, at.z, turn.w, turn.i, turn.j, turn.k],
            LinkJointKind::Ball => vec![1.0, 0.0, 0.0, 0.0],
            kind => vec![joint.reference; kind.positions()],
        }
    };
    joints.iter().flat_map(own).collect()
}

/// The model's `q` and `v`, from a whole `qpos` and the start of `qvel`.
fn convert(
    joints: &[Joint<'_>],
    model: &Model<'_, f64>,
    positions: &[f64],
    velocities: &[f64],
) -> Option<(Vec<f64>, Vec<f64>)> {
    let (mut q, mut v) = (vec![0.0; model.positions()], vec![0.0; model.velocities()]);
    model.neutral(&mut q).ok()?;
    let own = model.joints().iter().filter(|joint| joint.mimic().is_none());
    let own: HashMap<_, _> = own.map(|joint| (joint.name(), joint)).collect();
    let (mut positions, mut velocities) =
        (positions.iter().copied(), velocities.iter().copied().chain(std::iter::repeat(0.0)));
    for joint in joints {
        let mut position = Vec::from_iter(positions.by_ref().take(joint.kind.positions()));
        let mut velocity = Vec::from_iter(velocities.by_ref().take(joint.kind.velocities()));
        if let Some(quaternion @ &mut [w, x, y, z]) = position.last_chunk_mut() {
            let turn = rotation::from_wxyz(w, x, y, z)?;
            *quaternion = turn.coords.into();
            if joint.kind == LinkJointKind::Floating {
                let linear = turn.inverse() * Vector3::from_column_slice(&velocity[..3]);
                velocity[..3].copy_from_slice(linear.as_slice());
            }
        }
        if let Some(own) = own.get(joint.name).filter(|_| joint.kind != LinkJointKind::Fixed) {
            q[own.positions()].copy_from_slice(&position);
            v[own.velocities()].copy_from_slice(&velocity);
        }
    }
    Some((q, v))
}
