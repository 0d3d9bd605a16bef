//! The mechanism as the page draws it: parts that move, and what is fixed to them.

use super::solid::Solids;
use anyhow::Result;
use kinelet_math::{Pose, Real, Vector3, rotation};
use kinelet_model::{Fixture, Simulation, Storage};
use kinelet_robot::{Freedom, Model, Robot};
use kinelet_state::Word;
use kinelet_world::{BodyHandle, BodyKind, JointHandle, JointKind, RobotRef};
use serde_json::{Value, json};
use std::collections::HashMap;

/// The index of a part, and a point in its frame.
type Spot = (usize, [f64; 3]);

/// The parts are the world, each robot's bodies, the scene's own bodies, and the couplers' hands.
pub(super) struct Figure {
    /// What stays the same from frame to frame.
    pub(super) description: Value,
    /// Those that are parts. A robot's link is fixed to one of the robot's instead.
    bodies: Vec<BodyHandle>,
    /// Those that are drawn. They come before the robots' own in the description.
    pub(super) joints: Vec<JointHandle>,
}

#[derive(Default)]
struct Lists {
    parts: Vec<Value>,
    robot_joints: Vec<Value>,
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
        // The part that each body is fixed to, and its pose there.
        let origin = (lists.add_part("", true), Pose::IDENTITY);
        let mut seats = HashMap::from([(BodyHandle::WORLD, origin)]);
        let (mut links, mut frames) = (HashMap::new(), Vec::new());
        for (name, robot) in simulation.robots() {
            let (first, model) = (lists.parts.len(), world.robot(robot)?.model());
            lists.add_skeleton(&model);
            let own = Vec::from_iter(model.frames().iter().map(|frame| {
                (frame.body().map_or(origin.0, |body| first + body), widened(frame.pose()))
            }));
            let names = model.frames().iter().map(|frame| format!("{name}/{}", frame.name()));
            links.extend(names.zip(own.clone()));
            frames.push(own);
        }
        let mut bodies = Vec::new();
        for (name, body) in simulation.bodies() {
            let fixed = world.body(body)?.kind() == BodyKind::Fixed;
            let seat = links.get(name).copied().unwrap_or_else(|| {
                bodies.push(body);
                (lists.add_part(name, fixed), Pose::IDENTITY)
            });
            seats.insert(body, seat);
        }
        let first_hand = lists.parts.len();
        simulation.couplers().for_each(|(name, _)| _ = lists.add_part(name, false));

        let local = |body, point: [f64; 3]| -> Spot {
            let (part, pose) = &seats[&body];
            (*part, pose.transform_point(&point.into()).into())
        };
        let global = |body, point: Vector3<T>| -> Result<Spot> {
            Ok(local(body, wide(world.body(body)?.pose().inverse_transform_point(&point))))
        };
        let or_center = |body, point: Option<[f64; 3]>| match point {
            Some(point) => Ok(local(body, point)),
            None => global(body, world.body(body)?.center_of_mass()),
        };
        let (mut solids, mut axes) = (Solids::default(), HashMap::new());
        for fixture in simulation.fixtures(storage)? {
            match fixture {
                Fixture::Shape { body, shape, .. } => {
                    solids.add(seats[&body].0, &shape, &seats[&body].1);
                }
                Fixture::LinkMesh { robot, link, pose, vertices, triangles, .. } => {
                    let (part, seat) = frames[robot][link];
                    solids.add_mesh(part, vertices, triangles, &(seat * pose));
                }
                Fixture::LinkShape { robot, link, pose, shape, .. } => {
                    let (part, seat) = frames[robot][link];
                    solids.add(part, &shape, &(seat * pose));
                }
                Fixture::Axis { joint, direction, .. } => _ = axes.insert(joint, direction),
                Fixture::Spring { ends, .. } => {
                    lists.springs.push(ends.map(|(body, point)| local(body, point)));
                }
                Fixture::Grip { coupler, body, at, .. } => {
                    lists.springs.push([(first_hand + coupler, [0.0; 3]), or_center(body, at)?]);
                }
                Fixture::Force { body, at, force, .. } => {
                    lists.loads.push(json!({ "at": or_center(body, at)?, "force": force }));
                }
                _ => {}
            }
        }

        let (mut joints, mut drawn) = (Vec::new(), Vec::new());
        for (name, handle) in simulation.joints() {
            let joint = world.joint(handle)?;
            if joint.kind() == JointKind::Gear {
                continue;
            }
            let ([a, b], [on_a, on_b]) = (joint.bodies(), joint.anchors());
            let inward = seats[&b].1.rotation * widened(&world.body(b)?.pose()).rotation.inverse();
            let axis = axes.get(&handle).map(|&axis| wide(inward * Vector3::from(axis)));
            let ends = [global(a, on_a)?, global(b, on_b)?];
            drawn.push(json!({ "name": name, "ends": ends, "axis": axis }));
            joints.push(handle);
        }

        let Lists { parts, robot_joints, bones, springs, loads } = lists;
        let (solids, meshes) = solids.finish();
        let description = json!({
            "parts": parts, "solids": solids, "meshes": meshes,
            "joints": ([drawn, robot_joints].concat()),
            "bones": bones, "springs": springs, "loads": loads,
        });
        Ok(Self { description, bodies, joints })
    }

    /// Where each part is now.
    pub(super) fn poses<T: Real>(&self, simulation: &Simulation<'_, T>) -> Result<Vec<Pose<T>>> {
        let (world, mut poses) = (simulation.world(), vec![Pose::IDENTITY]);
        for (_, robot) in simulation.robots() {
            poses.extend(robot_poses(&world.robot(robot)?)?);
        }
        for &body in &self.bodies {
            poses.push(world.body(body)?.pose());
        }
        poses.extend(simulation.couplers().map(|(_, coupler)| coupler.hand()));
        Ok(poses)
    }
}

impl Lists {
    fn add_part(&mut self, name: &str, fixed: bool) -> usize {
        self.parts.push(json!({ "name": name, "fixed": fixed }));
        self.parts.len() - 1
    }

    /// A part for each of a robot's bodies, with lines to its joints, its links and its centre of
    /// mass, so that a robot with no shapes shows too.
    fn add_skeleton<T: Real>(&mut self, model: &Model<'_, T>) {
        let first = self.parts.len();
        let origin = |body: usize| (first + body, [0.0; 3]);
        for (index, body) in model.bodies().iter().enumerate() {
            self.add_part("", false);
            self.bones.extend(body.parent().map(|parent| [origin(parent), origin(index)]));
            if body.freedom() != Freedom::Floating {
                // Bodies and joints pair off, except where one joint takes several bodies.
                let joint = model.joints().iter().find(|joint| {
                    joint.mimic().is_none() && joint.velocities() == body.velocities()
                });
                let name = joint.map_or("", |joint| joint.name());
                let ends = [origin(index); 2];
                self.robot_joints.push(json!({ "name": name, "ends": ends, "axis": [0, 0, 1] }));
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
    let mut scratch = vec![Word::UNINIT; Robot::words_for(&model)];
    let (q, v) = (Vec::from_iter(robot.positions()), Vec::from_iter(robot.velocities()));
    let mut tree = Robot::new(model, &mut scratch)?;
    let kinematics = tree.kinematics(&q, &v)?;
    Ok((0..model.bodies().len()).map(|body| kinematics.body_pose(body)).collect())
}

fn wide<T: Real>(vector: Vector3<T>) -> [f64; 3] {
    vector.map(T::as_f64).into()
}

fn widened<T: Real>(pose: &Pose<T>) -> Pose<f64> {
    let [x, y, z, w] = pose.rotation.coords.map(T::as_f64).into();
    Pose::new(wide(pose.position), rotation::from_wxyz_unchecked(w, x, y, z))
}
