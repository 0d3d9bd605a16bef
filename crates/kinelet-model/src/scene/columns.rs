//! Which columns a scene's bodies, joints, robots and couplers have.

use super::body::{self, Body};
use super::coupler::Coupler;
use super::joint::{self, Joint};
use super::robot::Robot;
use crate::columns::{BODY_VELOCITY, Column, Quantity};
use crate::columns::{of_body, of_contact, of_coupler, of_energy, of_joint, of_robot};
use kinelet_robot::LinkJointKind;

/// The units of a coordinate that turns, in the order of [`of_robot`].
const TURNING: [&str; 3] = ["rad", "rad/s", "N·m"];

/// Every column but the time and the measures.
pub(super) fn all(
    bodies: &[Body],
    joints: &[Joint],
    robots: &[Robot],
    couplers: &[Coupler],
) -> Vec<Column> {
    let mut columns = Vec::new();
    let mut add = |owner: &str, (name, unit), quantity| {
        columns.push(Column::new(format!("{owner}.{name}"), unit, quantity));
    };
    let entries =
        |names: &'static [(&'static str, &'static str)]| names.iter().copied().enumerate();
    for (i, body) in bodies.iter().enumerate().filter(|it| it.1.kind != body::Kind::Fixed) {
        for (k, name) in entries(of_body::NAMES) {
            let quantity = match (body.kind, k.checked_sub(BODY_VELOCITY)) {
                (body::Kind::Link { robot, frame, .. }, Some(axis @ 0..3)) => {
                    let inertia = robots[robot].urdf.links()[frame].inertia();
                    Quantity::LinkVelocity(i, axis, inertia.center_of_mass().into())
                }
                _ => Quantity::Body(i, k),
            };
            add(&body.name, name, quantity);
        }
        entries(of_contact::NAMES)
            .for_each(|(k, name)| add(&body.name, name, Quantity::Contact(i, k)));
    }
    for (i, joint) in joints.iter().enumerate() {
        for (k, (name, unit)) in
            entries(of_joint::NAMES).skip(if joint.kind.has_coordinate() { 0 } else { 2 })
        {
            let unit = if joint.kind == joint::Kind::Hinge && k < 2 { TURNING[k] } else { unit };
            add(&joint.name, (name, unit), Quantity::Joint(i, k));
        }
    }
    for (robot, given) in robots.iter().enumerate() {
        let mut memory = Vec::new();
        let joints = given.urdf.model::<f64>(&mut memory).joints();
        for joint in joints
            .iter()
            .filter(|joint| !matches!(joint.kind(), LinkJointKind::Floating | LinkJointKind::Ball))
        {
            let (multiplier, offset) = joint.mimic().unwrap_or((1.0, 0.0));
            let planar = joint.kind() == LinkJointKind::Planar;
            for (part, index) in joint.velocities().enumerate() {
                let owner = format!(
                    "{}/{}{}",
                    given.name,
                    joint.name(),
                    if planar { [".x", ".y", ".angle"][part] } else { "" }
                );
                let slides = joint.kind() == LinkJointKind::Slider || planar && part < 2;
                // A mimic joint has no torque of its own.
                for (entry, (name, unit)) in
                    entries(of_robot::NAMES).take(if joint.mimic().is_some() { 2 } else { 3 })
                {
                    let offset = if entry == 0 { offset } else { 0.0 };
                    let quantity = Quantity::Robot { robot, entry, index, multiplier, offset };
                    add(&owner, (name, if slides { unit } else { TURNING[entry] }), quantity);
                }
            }
        }
    }
    for (i, coupler) in couplers.iter().enumerate() {
        entries(of_coupler::NAMES)
            .for_each(|(k, name)| add(&coupler.name, name, Quantity::Coupler(i, k)));
    }
    entries(of_energy::NAMES).for_each(|(k, name)| add("energy", name, Quantity::Energy(k)));
    columns
}
