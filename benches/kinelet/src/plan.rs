//! A scene at its start as plain bodies and joints, in the JSON that `bench-rapier` reads.
//!
//! It covers what the benchmarks use. Couplers and the drives of a scene's own joints are left out.

use kinelet::math::{Matrix3, Pose, Vector3};
use kinelet::model::{Fixture, Scene, Simulation, Storage};
use kinelet::robot::{Freedom, Robot};
use kinelet::shape::Shape;
use kinelet::state::Word;
use kinelet::world::{BodyHandle, BodyKind, JointKind, RobotRef};
use serde_json::{Value, json};
use std::collections::HashMap;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Plan {
    /// The first is the ground.
    bodies: Vec<Value>,
    joints: Vec<Value>,
    colliders: Vec<Value>,
    /// The place in `bodies` of each of the scene's bodies and links.
    places: HashMap<BodyHandle, usize>,
}

pub fn of(scene: &Scene) -> Result<Value> {
    let storage = Storage::new();
    let simulation = Simulation::<f64>::new(scene, &storage)?;
    let world = simulation.world();
    let mut plan = Plan::default();
    plan.bodies.push(json!({ "pose": pose(&Pose::IDENTITY) }));
    for (_, handle) in simulation.bodies() {
        let body = world.body(handle)?;
        if let Some(mass) = body.mass_properties().filter(|_| body.kind() == BodyKind::Dynamic) {
            plan.places.insert(handle, plan.bodies.len());
            plan.bodies.push(json!({
                "pose": pose(&body.pose()),
                "velocity": body.velocity().to_array(),
                "inertia": inertia(mass.mass(), mass.center_of_mass(), mass.inertia()),
            }));
        }
    }
    for (robot_name, robot) in simulation.robots() {
        let (robot, first) = (world.robot(robot)?, plan.bodies.len());
        plan.add_robot(&robot)?;
        for (name, handle) in simulation.bodies() {
            let link = name.strip_prefix(robot_name).and_then(|rest| rest.strip_prefix('/'));
            if let Some(frame) = link.and_then(|link| robot.model().find_frame(link)) {
                let body = robot.model().frame(frame)?.body();
                plan.places.insert(handle, body.map_or(0, |body| first + body));
            }
        }
    }
    let fixtures = simulation.fixtures(&storage)?;
    for (name, handle) in simulation.joints() {
        let joint = world.joint(handle)?;
        let kind = match joint.kind() {
            JointKind::Hinge => "Hinge",
            JointKind::Ball => "Ball",
            _ => return Err(format!("{name} is neither a hinge nor a ball joint").into()),
        };
        let axis = fixtures.iter().find_map(|fixture| match fixture {
            Fixture::Axis { joint, direction, .. } if *joint == handle => Some(*direction),
            _ => None,
        });
        plan.joints.push(json!({
            "kind": kind,
            "bodies": joint.bodies().map(|body| plan.place(body)),
            "anchor": vector(joint.anchors()[0]),
            "axis": axis.unwrap_or([1.0, 0.0, 0.0]),
        }));
    }
    for (_, collider) in world.colliders() {
        let is_link = world.body(collider.body())?.kind() == BodyKind::Link;
        let friction = collider.material().get_friction().dynamic_coefficient();
        let common = json!({ "body": plan.place(collider.body()), "friction": friction, "is_link": is_link });
        plan.add_shape(&common, &collider.shape(), &collider.pose())?;
    }
    Ok(json!({
        "steps": scene.steps(),
        "gravity": vector(world.gravity()),
        "bodies": plan.bodies,
        "joints": plan.joints,
        "colliders": plan.colliders,
    }))
}

impl Plan {
    fn place(&self, body: BodyHandle) -> usize {
        self.places.get(&body).copied().unwrap_or(0)
    }

    /// Adds a robot at rest. Its joints' coordinates count from where they start.
    fn add_robot(&mut self, robot: &RobotRef<'_, '_, f64>) -> Result<()> {
        let (model, first) = (robot.model(), self.bodies.len());
        let (q, v) = (Vec::from_iter(robot.positions()), Vec::from_iter(robot.velocities()));
        let mut memory = vec![Word::UNINIT; Robot::words_for(&model)];
        let mut dynamics = Robot::new(model, &mut memory)?;
        let kinematics = dynamics.kinematics(&q, &v)?;
        // For each coordinate, the first joint that has it. Any other mimics that one.
        let mut leaders = HashMap::new();
        for (index, body) in model.bodies().iter().enumerate() {
            let (frame, mass) = (kinematics.body_pose(index), body.inertia());
            let mass = inertia(mass.mass(), mass.center_of_mass(), mass.about_center());
            self.bodies.push(json!({ "pose": pose(&frame), "inertia": mass }));
            let kind = match body.freedom() {
                Freedom::Floating => continue,
                Freedom::Hinge => "Hinge",
                Freedom::Slider => "Slider",
                _ => return Err("a robot has a ball joint".into()),
            };
            let (at, start) = (body.velocities().start, q[body.position()]);
            let mut joint = json!({
                "kind": kind,
                "bodies": [body.parent().map_or(0, |parent| first + parent), first + index],
                "anchor": vector(frame.position),
                "axis": vector(frame.rotation * Vector3::z()),
            });
            let own = (self.joints.len(), body.multiplier());
            let leader = *leaders.entry(at).or_insert(own);
            if leader.0 == own.0 {
                let coordinate = model.coordinates()[at];
                let limits = [coordinate.lower(), coordinate.upper()].map(|limit| limit - start);
                let motor = robot.motor(at)?.and_then(|motor| {
                    let (target, (stiffness, damping)) = (motor.target_position()?, motor.gains()?);
                    let most = motor.max_force().min(coordinate.max_force()).min(f32::MAX.into());
                    Some([target.value() - start, stiffness, damping, most])
                });
                joint["drive"] = json!({
                    "limits": limits.iter().all(|limit| limit.is_finite()).then_some(limits),
                    "damping": coordinate.damping(),
                    "friction": coordinate.friction(),
                    "rotor_inertia": coordinate.rotor_inertia(),
                    "motor": motor,
                });
            } else {
                joint["mimics"] = json!([leader.0, own.1 / leader.1]);
            }
            self.joints.push(joint);
        }
        Ok(())
    }

    fn add_shape(&mut self, common: &Value, shape: &Shape<'_, f64>, at: &Pose<f64>) -> Result<()> {
        let shape = match *shape {
            Shape::Compound(parts) => {
                let add = |part: &kinelet::shape::Part<'_, f64>| {
                    self.add_shape(common, part.shape(), &(*at * *part.pose()))
                };
                return parts.iter().try_for_each(add);
            }
            Shape::Plane => json!("Plane"),
            Shape::Sphere { radius } => json!({ "Sphere": radius }),
            Shape::Box { size } => json!({ "Box": size }),
            Shape::Cylinder { radius, length } => json!({ "Cylinder": [radius, length] }),
            Shape::Hull(hull) => json!({ "Hull": hull.vertices() }),
            _ => return Err("a shape is of a kind that no benchmark has".into()),
        };
        let mut collider = common.clone();
        (collider["shape"], collider["pose"]) = (shape, pose(at));
        self.colliders.push(collider);
        Ok(())
    }
}

fn vector(vector: Vector3<f64>) -> [f64; 3] {
    vector.into()
}

fn pose(pose: &Pose<f64>) -> Value {
    json!([vector(pose.position), <[f64; 4]>::from(pose.rotation.coords)])
}

fn inertia(mass: f64, center: Vector3<f64>, moments: Matrix3<f64>) -> Value {
    json!([mass, vector(center), moments.as_slice()])
}
