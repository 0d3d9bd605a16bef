//! Finds the motor angles that put a delta robot's platform at a point, and the torques that hold it.

use kinelet::math::{Pose, Vector3, norm, rotation};
use kinelet::robot::{ChainDef, ClosedChain, Controller, Inertia, InverseKinematics};
use kinelet::robot::{LinkDef, LinkJointDef, Loads, Loop, Model, Robot};
use kinelet::state::Word;
use std::f32::consts::TAU;

/// The base's radius less the platform's, and the lengths of an arm and a rod, m.
const RADIUS: f32 = 0.08;
const ARM: f32 = 0.15;
const ROD: f32 = 0.35;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    // The parallelograms keep the platform level, so here it rides on three slides.
    let slide = |axis| LinkJointDef::slider("", axis);
    let mut links = vec![
        LinkDef::new("x", slide([1.0, 0.0, 0.0])),
        LinkDef::new("y", slide([0.0, 1.0, 0.0])).parent("x"),
        LinkDef::new("platform", slide([0.0, 0.0, 1.0]))
            .parent("y")
            .inertia(Inertia::point(0.5, [0.0; 3])),
    ];
    // Each leg is a motor, an arm, two crossed hinges and a rod.
    let names =
        [0, 1, 2].map(|i| ["arm", "knuckle", "rod", "end"].map(|part| format!("{part}{i}")));
    let heading = |leg: usize| rotation::from_rpy([0.0, 0.0, TAU * leg as f32 / 3.0]);
    let (pitch, yaw) = ([0.0, 1.0, 0.0], [0.0, 0.0, 1.0]);
    let hinge = |axis| LinkJointDef::continuous("", axis);
    for (leg, [arm, knuckle, rod, end]) in names.iter().enumerate() {
        let motor = Pose::new(heading(leg) * Vector3::new(RADIUS, 0.0, 0.0), heading(leg));
        links.extend([
            LinkDef::new(arm, hinge(pitch).origin(motor)),
            LinkDef::new(knuckle, hinge(pitch).at([ARM, 0.0, 0.0])).parent(arm),
            LinkDef::new(rod, hinge(yaw)).parent(knuckle),
            LinkDef::new(end, LinkJointDef::fixed("").at([ROD, 0.0, 0.0])).parent(rod),
        ]);
    }
    let mut memory = [Word::UNINIT; Model::<f32>::words(15, 12)];
    let model = Model::<f32>::build(&links, &mut memory).map_err(|error| error.to_string())?;
    let frame = |name| model.find_frame(name).ok_or(name);
    let platform = frame("platform")?;
    let loops =
        [frame("end0")?, frame("end1")?, frame("end2")?].map(|end| Loop::Ball(platform, end));

    let rough_pose = [[0.0, 0.0, -0.3], [0.3, 1.9, 0.0], [0.3, 1.9, 0.0], [0.3, 1.9, 0.0]];
    let definition = ChainDef::new(&loops, &[3, 6, 9], rough_pose.as_flattened());
    let mut scratch = [Word::UNINIT; Robot::<f32>::words(12, 0)];
    let mut memory = [Word::UNINIT; ClosedChain::<f32, _>::words(12, 3, 3)];
    let chain = ClosedChain::new(Robot::new(model, &mut scratch)?, &definition, &mut memory)?;
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(3)];
    let mut controller = Controller::new(chain, &mut memory)?;

    let (goal, mut q, mut tau) = (Vector3::new(0.06, -0.04, -0.33), [0.3; 3], [0.0; 3]);
    let search = InverseKinematics::position(platform, goal.into());
    let left = controller.inverse_kinematics(&search, &mut q)?;
    assert!(left.distance < 1e-4, "the point is out of reach");
    controller.gravity_compensation(&Loads::new(), &q, &mut tau)?;
    println!("the motors stand at {q:.4?} rad, and bear {tau:.3?} N·m");

    // By hand: each elbow is a rod's length from the goal, and the rods carry the weight.
    let mut lift = Vector3::zeros();
    for (leg, (sin, cos)) in q.map(f32::sin_cos).into_iter().enumerate() {
        let rod = heading(leg) * Vector3::new(RADIUS + ARM * cos, 0.0, -ARM * sin) - goal;
        assert!((norm(&rod) - ROD).abs() < 1e-4);
        let elbow_per_radian = heading(leg) * Vector3::new(-ARM * sin, 0.0, -ARM * cos);
        lift += rod * tau[leg] / rod.dot(&elbow_per_radian);
    }
    assert!(norm(&(lift - Vector3::new(0.0, 0.0, 0.5 * 9.81))) < 0.01);
    Ok(())
}
