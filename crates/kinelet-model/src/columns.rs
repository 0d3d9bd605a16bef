//! The quantities that a run records.

use kinelet_math::{Real, max, norm};
use kinelet_world::{BodyHandle, BodyRef, Coupler, JointRef, RobotRef, World};
use std::collections::HashMap;

/// One quantity that a run records.
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    unit: String,
    pub(crate) quantity: Quantity,
}

/// Which of a scene's things, by its place among its kind, and which entry of that kind's list.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Quantity {
    Time,
    Body(usize, usize),
    /// A link's velocity along an axis, at this centre of mass in its own frame.
    LinkVelocity(usize, usize, [f64; 3]),
    Contact(usize, usize),
    Joint(usize, usize),
    /// `multiplier × the entry at index in v + offset`, which differs for a mimic joint.
    Robot {
        robot: usize,
        entry: usize,
        index: usize,
        multiplier: f64,
        offset: f64,
    },
    Coupler(usize, usize),
    Energy(usize),
    /// Before its noise, bias and delay.
    Sensor(usize, usize),
    Measure(usize),
    TimeOfExtreme(usize),
}

impl Column {
    pub(crate) fn new(name: String, unit: &str, quantity: Quantity) -> Self {
        Self { name, unit: unit.into(), quantity }
    }

    /// Its name, such as `rod.vx`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its unit, such as `m/s`; empty for a pure number, and for a measure whose unit does not
    /// follow from its operands'.
    pub fn unit(&self) -> &str {
        &self.unit
    }
}

/// A module with the ends of some columns' names and their units, a function that reads one, and
/// the same expressions as text, for generated code.
macro_rules! list {
    ($list:ident ($($argument:ident: $of:ty),*) $($name:literal $unit:literal $value:expr,)*) => {
        pub(crate) mod $list {
            use super::*;

            pub(crate) const NAMES: &[(&str, &str)] = &[$(($name, $unit)),*];
            pub(crate) const CODE: &[&str] = &[$(stringify!($value)),*];

            pub(crate) fn read<T: Real>(entry: usize, $($argument: $of),*) -> Option<T> {
                let mut entries = 0..;
                $(if entries.next() == Some(entry) {
                    return $value.into();
                })*
                None
            }
        }
    };
}

/// The first of the three entries of [`of_body`] that are its centre of mass's velocity.
pub(crate) const BODY_VELOCITY: usize = 7;

list! { of_body(body: BodyRef<'_, T>)
    "x" "m" body.pose().position.x,
    "y" "m" body.pose().position.y,
    "z" "m" body.pose().position.z,
    "qw" "" body.pose().rotation.w,
    "qx" "" body.pose().rotation.i,
    "qy" "" body.pose().rotation.j,
    "qz" "" body.pose().rotation.k,
    "vx" "m/s" body.velocity().linear.x,
    "vy" "m/s" body.velocity().linear.y,
    "vz" "m/s" body.velocity().linear.z,
    "wx" "rad/s" body.velocity().angular.x,
    "wy" "rad/s" body.velocity().angular.y,
    "wz" "rad/s" body.velocity().angular.z,
}

list! { of_contact(world: &World<'_, T>, body: BodyHandle)
    "contact_fx" "N" world.contact_force(body).ok()?.x,
    "contact_fy" "N" world.contact_force(body).ok()?.y,
    "contact_fz" "N" world.contact_force(body).ok()?.z,
    "depth" "m" world.contact_depth(body).ok()?,
}

/// The entry of [`of_joint`] whose measures also get the whole turns.
pub(crate) const JOINT_POSITION: usize = 0;

list! { of_joint(joint: JointRef<'_, '_, T>)
    "q" "m" joint.position(),
    "v" "m/s" joint.velocity(),
    "gap" "m" joint.gap(),
    "force" "N" norm(&joint.reaction().force),
    "torque" "N·m" norm(&joint.reaction().torque),
}

list! { of_robot(robot: RobotRef<'_, '_, T>, index: usize)
    "q" "m" robot.position(index).ok()?,
    "v" "m/s" robot.velocity(index).ok()?,
    "tau" "N" robot.torques().nth(index)?,
}

list! { of_coupler(world: &World<'_, T>, coupler: &Coupler<T>)
    "fx" "N" coupler.wrench(world).force.x,
    "fy" "N" coupler.wrench(world).force.y,
    "fz" "N" coupler.wrench(world).force.z,
    "tx" "N·m" coupler.wrench(world).torque.x,
    "ty" "N·m" coupler.wrench(world).torque.y,
    "tz" "N·m" coupler.wrench(world).torque.z,
    "hand_x" "m" coupler.hand().position.x,
    "hand_y" "m" coupler.hand().position.y,
    "hand_z" "m" coupler.hand().position.z,
}

list! { of_energy(world: &World<'_, T>)
    "kinetic" "J" world.kinetic_energy(),
    "potential" "J" world.potential_energy(),
}

/// What [`of_contact`] reads, for every body in one pass over the contacts.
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

    pub(crate) fn read(&self, entry: usize, body: BodyHandle) -> T {
        self.0.get(&body).map_or(T::ZERO, |sums| sums[entry])
    }
}
