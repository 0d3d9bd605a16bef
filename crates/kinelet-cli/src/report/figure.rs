//! The mechanism as the page draws it: parts that move, and what is fixed to them.

use super::solid::Solids;
use anyhow::Result;
use kinelet_math::{Pose, Real, Vector3};
use kinelet_model::{Fixture, Simulation, Storage};
use kinelet_robot::{Freedom, Model, Robot};
use kinelet_state::Word;
use kinelet_world::{BodyHandle, BodyKind, JointHandle, JointKind, RobotRef, World};
use serde_json::{Value, json};
use std::collections::HashMap;

/// The index of a part, and a point in its frame.
type Spot = (usize, [f64; 3]);

/// The parts are the world, the scene's bodies, and then each robot's bodies.
pub(super) struct Figure {
    /// What stays the same from frame to frame.
    pub(super) description: Value,
    bodies: Vec<BodyHandle>,
    /// Those that are drawn. They come before the robots' own in the description.
    pub(super) joints: Vec<JointHandle>,
}

#[derive(Default)]
struct Lists {
    parts: Vec<Value>,
    joints: Vec<Value>,
    bones: Vec<[Spot; 2]>,
    springs: Vec<[Spot; 2]>,
    loads: Vec<Value>,
}

impl Figure {
    /// Of a simulation at its start.
    pub(super) fn new<'s, T: Real>(
        simulation: &Simulation<'s, T>,
        storage: &'s Storage,
    ) -> Result<Self> {
        let (world, mut lists) = (simulation.world(), Lists::default());
        let named =
            Vec::from_iter([("", BodyHandle::WORLD)].into_iter().chain(simulation.bodies()));
        let bodies = Vec::from_iter(named.iter().map(|body| body.1));
        let part_of = HashMap::<_, _>::from_iter(bodies.iter().copied().zip(0..));
        for &(name, body) in &named {
            let fixed = world.body(body)?.kind() == BodyKind::Fixed;
            lists.parts.push(json!({ "name": name, "fixed": fixed }));
        }
        let spot = |body, point: Vector3<T>| -> Result<Spot> {
            let point = world.body(body)?.pose().inverse_transform_point(&point);
            Ok((part_of[&body], wide(point)))
        };

        let (mut solids, mut axes) = (Solids::default(), HashMap::new());
        for fixture in simulation.fixtures(storage)? {
            match fixture {
                Fixture::Shape { body, shape, .. } => {
                    solids.add(part_of[&body], &shape, &Pose::IDENTITY);
                }
                Fixture::Axis { joint, direction, .. } => _ = axes.insert(joint, direction),
                Fixture::Spring { ends, .. } => {
                    lists.springs.push(ends.map(|(body, point)| (part_of[&body], point)));
                }
                Fixture::Force { body, at, force, .. } => {
                    let center = spot(body, world.body(body)?.center_of_mass())?;
                    let at = (center.0, at.unwrap_or(center.1));
                    lists.loads.push(json!({ "at": at, "force": force }));
                }
                _ => {}
            }
        }

        let mut joints = Vec::new();
        for (name, handle) in simulation.joints() {
            let joint = world.joint(handle)?;
            if joint.kind() == JointKind::Gear {
                continue;
            }
            let ([a, b], [on_a, on_b]) = (joint.bodies(), joint.anchors());
            let inward = world.body(b)?.pose().rotation.inverse();
            let axis = axes.get(&handle).map(|axis| wide(inward * Vector3::from(axis.map(T::of))));
            let ends = [spot(a, on_a)?, spot(b, on_b)?];
            lists.joints.push(json!({ "name": name, "ends": ends, "axis": axis }));
            joints.push(handle);
        }
        world.robots().for_each(|(_, robot)| lists.add_skeleton(&robot.model()));

        let Lists { parts, joints: drawn, bones, springs, loads } = lists;
        let (solids, meshes) = solids.finish();
        let description = json!({
            "parts": parts, "solids": solids, "meshes": meshes, "joints": drawn,
            "bones": bones, "springs": springs, "loads": loads,
        });
        Ok(Self { description, bodies, joints })
    }

    /// Where each part is now.
    pub(super) fn poses<T: Real>(&self, world: &World<'_, T>) -> Result<Vec<Pose<T>>> {
        let poses = self.bodies.iter().map(|&body| Ok(world.body(body)?.pose()));
        let mut poses = poses.collect::<Result<Vec<_>>>()?;
        for (_, robot) in world.robots() {
            poses.extend(robot_poses(&robot)?);
        }
        Ok(poses)
    }
}

impl Lists {
    /// A part for each of a robot's bodies, with lines to its joints, its links and its centre of
    /// mass, so that a robot with no shapes shows too.
    fn add_skeleton<T: Real>(&mut self, model: &Model<'_, T>) {
        let first = self.parts.len();
        let origin = |body: usize| (first + body, [0.0; 3]);
        for (index, body) in model.bodies().iter().enumerate() {
            self.parts.push(json!({ "name": "", "fixed": false }));
            self.bones.extend(body.parent().map(|parent| [origin(parent), origin(index)]));
            if body.freedom() != Freedom::Floating {
                // Bodies and joints pair off, except where one joint takes several bodies.
                let joint = model.joints().iter().find(|joint| {
                    joint.mimic().is_none() && joint.velocities() == body.velocities()
                });
                let name = joint.map_or("", |joint| joint.name());
                let ends = [origin(index); 2];
                self.joints.push(json!({ "name": name, "ends": ends, "axis": [0, 0, 1] }));
            }
        }
        for frame in model.frames() {
            let Some(body) = frame.body() else { continue };
            self.bones.push([origin(body), (first + body, wide(frame.pose().position))]);
        }
        for (index, body) in model.bodies().iter().enumerate() {
            if !model.bodies().iter().any(|child| child.parent() == Some(index)) {
                let center = wide(body.inertia().center_of_mass());
                self.bones.push([origin(index), (first + index, center)]);
            }
        }
    }
}

fn robot_poses<T: Real>(robot: &RobotRef<'_, '_, T>) -> Result<Vec<Pose<T>>> {
    let model = robot.model();
    let mut scratch = vec![Word::UNINIT; Robot::words(&model)];
    let (q, v) = (Vec::from_iter(robot.positions()), Vec::from_iter(robot.velocities()));
    let mut tree = Robot::new(model, &mut scratch)?;
    let kinematics = tree.kinematics(&q, &v)?;
    Ok((0..model.bodies().len()).map(|body| kinematics.body_pose(body)).collect())
}

fn wide<T: Real>(vector: Vector3<T>) -> [f64; 3] {
    vector.map(T::as_f64).into()
}
