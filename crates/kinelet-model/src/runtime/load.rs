//! The loads on the far side of a force-torque sensor.

use kinelet_math::{Matrix3, Real, Vector3, Wrench, direction, mul};
use kinelet_robot::Inertia;
use kinelet_world::{BodyHandle, JointHandle, SpringHandle, World};

/// Points are in their body's frame. A `sign` is 1 for the load on the end `b`, and -1 for `a`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Load<T: Real> {
    Mass {
        body: BodyHandle,
        mass: T,
        center: Vector3<T>,
        inertia: Matrix3<T>,
    },
    Contacts(BodyHandle),
    /// `drive` is the wrench of a unit force along its coordinate, in the axes of `b`.
    Joint {
        joint: JointHandle,
        sign: T,
        drive: Wrench<T>,
        damping: T,
    },
    Spring {
        spring: SpringHandle,
        sign: T,
        ends: [(BodyHandle, Vector3<T>); 2],
    },
    Force {
        body: BodyHandle,
        at: Vector3<T>,
        wrench: Wrench<T>,
    },
}

/// Sums about one point, in world axes.
pub(crate) struct Sums<T: Real> {
    pub(crate) momentum: Wrench<T>,
    pub(crate) weight: Wrench<T>,
    pub(crate) applied: Wrench<T>,
}

impl<T: Real> Load<T> {
    /// From an inertia's ten parameters, in the body's frame.
    pub(crate) fn mass(body: BodyHandle, parameters: [T; 10]) -> Self {
        let it = Inertia::from_parameters(parameters);
        Self::Mass {
            body,
            mass: it.mass(),
            center: it.center_of_mass(),
            inertia: it.about_center(),
        }
    }

    pub(crate) fn joint(joint: JointHandle, sign: T, drive: [T; 6], damping: T) -> Self {
        Self::Joint { joint, sign, drive: Wrench::from_array(drive), damping }
    }

    pub(crate) fn spring(
        spring: SpringHandle,
        sign: T,
        [a, b]: [BodyHandle; 2],
        [at_a, at_b]: [[T; 3]; 2],
    ) -> Self {
        Self::Spring { spring, sign, ends: [(a, at_a.into()), (b, at_b.into())] }
    }

    pub(crate) fn force(body: BodyHandle, at: [T; 3], force: [T; 3], torque: [T; 3]) -> Self {
        Self::Force { body, at: at.into(), wrench: Wrench::new(force, torque) }
    }

    /// Adds itself to `sums` about `origin`, unless a part of it has been removed from the world.
    #[inline(never)]
    pub(crate) fn add(
        &self,
        world: &World<'_, T>,
        origin: Vector3<T>,
        sums: &mut Sums<T>,
    ) -> Option<()> {
        let place = |body, point| Some(world.body(body).ok()?.point_position(point));
        let acting = |at: Vector3<T>, wrench: Wrench<T>| wrench.shifted(&(origin - at));
        let none = [T::ZERO; 3];
        match *self {
            Self::Mass { body, mass, center, inertia } => {
                let body = world.body(body).ok()?;
                let (at, axes) = (body.point_position(center), body.pose().rotation);
                let spin = axes * mul(&inertia, &(axes.inverse() * body.velocity().angular));
                sums.momentum += acting(at, Wrench::new(body.point_velocity(center) * mass, spin));
                sums.weight += acting(at, Wrench::new(world.gravity() * mass, none));
            }
            Self::Contacts(body) => {
                for contact in world.contacts().filter(|it| it.bodies().contains(&body)) {
                    let sign = if contact.bodies()[1] == body { T::ONE } else { -T::ONE };
                    let load = Wrench::new(contact.force(), contact.torque());
                    sums.applied += acting(contact.point(), load * sign);
                }
            }
            Self::Joint { joint, sign, drive, damping } => {
                let joint =
                    world.joint(joint).ok().filter(|it| it.is_enabled() && !it.is_broken())?;
                let axes = world.body(joint.bodies()[1]).ok()?.pose().rotation;
                let losses = joint.friction_force() - damping * joint.velocity();
                let along = joint.motor_force() + joint.force() + losses;
                let driven = Wrench::new(axes * drive.force, axes * drive.torque) * along;
                sums.applied += acting(joint.anchors()[1], (joint.reaction() + driven) * sign);
            }
            Self::Spring { spring, sign, ends: [(a, at_a), (b, at_b)] } => {
                let (a, b) = (place(a, at_a)?, place(b, at_b)?);
                let pull = direction(&(a - b))? * (world.spring(spring).ok()?.tension() * sign);
                sums.applied += acting(b, Wrench::new(pull, none));
            }
            Self::Force { body, at, wrench } => sums.applied += acting(place(body, at)?, wrench),
        }
        Some(())
    }
}
