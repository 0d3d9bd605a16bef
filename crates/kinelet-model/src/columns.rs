//! The quantities that a run records.

use crate::Scene;
use crate::scene::{body, joint};
use kinelet_math::{Real, max};
use kinelet_world::{BodyHandle, BodyRef, JointHandle, JointRef, World};
use std::collections::HashMap;

/// One quantity that a run records.
#[derive(Clone, Debug)]
pub struct Column<T: Real> {
    name: String,
    unit: &'static str,
    probe: Probe<T>,
}

#[derive(Clone, Copy, Debug)]
enum Probe<T: Real> {
    Body(BodyHandle, OfBody<T>),
    /// One of the four numbers that [`Touches`] has for the body.
    Contact(BodyHandle, usize),
    Joint(JointHandle, OfJoint<T>),
    World(OfWorld<T>),
}

type OfBody<T> = fn(BodyRef<'_, T>) -> T;
type OfJoint<T> = fn(JointRef<'_, '_, T>) -> T;
type OfWorld<T> = fn(&World<'_, T>) -> T;

/// The end of a column's name, its unit, and how to read it.
type Quantity<Read> = (&'static str, &'static str, Read);

impl<T: Real> Column<T> {
    /// Its name, such as `rod.vx`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its unit, such as `m/s`; empty for a pure number.
    pub fn unit(&self) -> &str {
        self.unit
    }

    pub(crate) fn read(&self, world: &World<'_, T>, touches: &Touches<T>) -> Option<T> {
        match self.probe {
            Probe::Body(body, read) => world.body(body).ok().map(read),
            Probe::Contact(body, index) => world.body(body).ok().map(|_| touches.of(body)[index]),
            Probe::Joint(joint, read) => world.joint(joint).ok().map(read),
            Probe::World(read) => Some(read(world)),
        }
    }
}

const OF_CONTACT: [(&str, &str); 4] =
    [("contact_fx", "N"), ("contact_fy", "N"), ("contact_fz", "N"), ("depth", "m")];

/// What [`World::contact_force`] and [`World::contact_depth`] give, for every body in one pass.
pub(crate) struct Touches<T>(HashMap<BodyHandle, [T; 4]>);

impl<T: Real> Touches<T> {
    pub(crate) fn new(world: &World<'_, T>) -> Self {
        let mut sums = HashMap::new();
        for contact in world.contacts() {
            for (body, force) in
                contact.bodies().into_iter().zip([-contact.force(), contact.force()])
            {
                let [x, y, z, depth] = sums.entry(body).or_insert([T::ZERO; 4]);
                (*x, *y, *z) = (*x + force.x, *y + force.y, *z + force.z);
                *depth = max(*depth, contact.depth());
            }
        }
        Self(sums)
    }

    fn of(&self, body: BodyHandle) -> [T; 4] {
        self.0.get(&body).copied().unwrap_or([T::ZERO; 4])
    }
}

pub(crate) fn all<T: Real>(
    scene: &Scene,
    bodies: &[BodyHandle],
    joints: &[JointHandle],
) -> Vec<Column<T>> {
    let mut columns = Vec::new();
    let mut add = |owner: &str, quantity, unit, probe| {
        columns.push(Column { name: format!("{owner}.{quantity}"), unit, probe });
    };
    for (body, &handle) in scene.bodies.iter().zip(bodies) {
        if body.kind != body::Kind::Fixed {
            for (quantity, unit, read) in of_body() {
                add(&body.name, quantity, unit, Probe::Body(handle, read));
            }
            for (index, (quantity, unit)) in OF_CONTACT.into_iter().enumerate() {
                add(&body.name, quantity, unit, Probe::Contact(handle, index));
            }
        }
    }
    for (joint, &handle) in scene.joints.iter().zip(joints) {
        for (quantity, unit, read) in of_joint(joint.kind) {
            add(&joint.name, quantity, unit, Probe::Joint(handle, read));
        }
    }
    add("energy", "kinetic", "J", Probe::World(|world| world.kinetic_energy()));
    add("energy", "potential", "J", Probe::World(|world| world.potential_energy()));
    columns
}

fn of_body<T: Real>() -> Vec<Quantity<OfBody<T>>> {
    vec![
        ("x", "m", |body| body.pose().position.x),
        ("y", "m", |body| body.pose().position.y),
        ("z", "m", |body| body.pose().position.z),
        ("qw", "", |body| body.pose().rotation.w),
        ("qx", "", |body| body.pose().rotation.i),
        ("qy", "", |body| body.pose().rotation.j),
        ("qz", "", |body| body.pose().rotation.k),
        ("vx", "m/s", |body| body.velocity().linear.x),
        ("vy", "m/s", |body| body.velocity().linear.y),
        ("vz", "m/s", |body| body.velocity().linear.z),
        ("wx", "rad/s", |body| body.velocity().angular.x),
        ("wy", "rad/s", |body| body.velocity().angular.y),
        ("wz", "rad/s", |body| body.velocity().angular.z),
    ]
}

fn of_joint<T: Real>(kind: joint::Kind) -> Vec<Quantity<OfJoint<T>>> {
    let (position, rate) = if kind == joint::Kind::Hinge { ("rad", "rad/s") } else { ("m", "m/s") };
    let all: [Quantity<OfJoint<T>>; 4] = [
        ("q", position, |joint| joint.position()),
        ("v", rate, |joint| joint.velocity()),
        ("gap", "m", |joint| joint.gap()),
        ("force", "N", |joint| kinelet_math::norm(&joint.reaction().force)),
    ];
    all[if kind.has_coordinate() { 0 } else { 2 }..].to_vec()
}
