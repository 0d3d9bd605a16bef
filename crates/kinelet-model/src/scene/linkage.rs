//! The loops of a robot's drives file: the pose in which they start closed, and a joint for each.

use super::body::{self, Body};
use super::joint::{Joint, Kind, Link};
use super::robot::Robot;
use crate::Urdf;
use kinelet_math::Vector3;
use kinelet_robot::{Dynamics, Loop, RobotError};

/// A loop, with the place and the z axis of its frames in the world at the start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tie {
    pub(super) of: Loop,
    anchor: [f64; 3],
    axis: [f64; 3],
}

/// Sets the passive entries of `q` and `v` from the driven ones.
pub(super) fn close(urdf: &Urdf, q: &mut [f64], v: &mut [f64]) -> Result<Vec<Tie>, RobotError> {
    let Some(chain) = urdf.chain() else { return Ok(Vec::new()) };
    let (mut memory, mut chain_memory) = (Vec::new(), Vec::new());
    let mut closed = chain.close(urdf.robot::<f64>(&mut memory), &mut chain_memory)?;
    let driven = |all: &[f64]| Vec::from_iter(chain.driven().iter().map(|&index| all[index]));
    let (positions, rates) = (driven(q), driven(v));
    q.copy_from_slice(closed.tree_positions(&positions)?);
    v.copy_from_slice(closed.tree_velocities(&positions, &rates)?);
    let tie = |&of: &Loop| {
        let pose = closed.frame_pose(of.frames()[0], &positions)?;
        Ok(Tie { of, anchor: pose.position.into(), axis: (pose.rotation * Vector3::z()).into() })
    };
    chain.loops().iter().map(tie).collect()
}

/// The joints `ROBOT/loop1`, `ROBOT/loop2` and so on, of each robot.
pub(super) fn joints(robots: &[Robot], bodies: &[Body]) -> Vec<Joint> {
    let mut joints = Vec::new();
    for (index, robot) in robots.iter().enumerate() {
        for (tie, number) in robot.ties.iter().zip(1..) {
            let ends = tie.of.frames().map(|end| {
                bodies.iter().position(|body| {
                    matches!(body.kind, body::Kind::Link { robot, frame, .. }
                        if robot == index && frame == end.index())
                })
            });
            let (anchor, axes) = (Some(tie.anchor), [tie.axis, [0.0; 3]]);
            joints.push(Joint {
                name: format!("{}/loop{number}", robot.name),
                place: robot.place.clone(),
                kind: match tie.of {
                    Loop::Ball(..) => Kind::Ball,
                    Loop::Hinge(..) => Kind::Hinge,
                    Loop::Fixed(..) => Kind::Fixed,
                    _ => unreachable!("files have no other loop"),
                },
                link: Link::Bodies { ends, anchor, anchor_b: [0.0; 3], axes },
                q: None,
                limits: None,
                friction: None,
                damping: None,
                motor: None,
                force: None,
                break_force: None,
                break_torque: None,
                collide: None,
            });
        }
    }
    joints
}
