use super::staged::{Staged, call, chain, plain, real, vector};
use super::{Builder, Listing, Stop, refused};
use crate::Scene;
use crate::scene::joint::{self, Joint, Kind, Link, Target};
use kinelet_math::Real;
use kinelet_world::{BodyHandle, Error, JointDef, JointHandle, Motor};

/// A joint's two bodies, and the origin of the second or else the first.
type Ends = ([Staged<BodyHandle>; 2], [f64; 3]);

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_joints(&mut self) -> Result<(), Stop> {
        let scene = self.scene;
        let ends = Vec::from_iter(scene.joints.iter().map(|joint| self.ends(joint)));
        let (world, listing) = (&mut self.world, &mut self.listing);
        let add = |joint: Staged<&_>| call!(world.add_joint(joint));
        self.joints = add_each(scene, ends, listing, add)?;
        for (joint, handle) in scene.joints.iter().zip(&self.joints) {
            let (Some(force), refused) = (joint.force, refused(scene, &joint.place)) else {
                continue;
            };
            listing.heading("The force of joint", &joint.name);
            let mut added = call!(world.joint_mut(handle.clone())).question().map_err(&refused)?;
            listing.run(call!(added.set_force(real(force))).question().map_err(&refused)?);
        }
        Ok(())
    }

    fn ends(&self, joint: &Joint) -> Ends {
        let ends = if let Link::Bodies { ends, .. } = joint.link { ends } else { [None; 2] };
        let body = self.world.value.body(self.end(ends[1].or(ends[0])).value);
        let origin = body.map_or([0.0; 3], |body| body.pose().position.map(T::as_f64).into());
        (ends.map(|end| self.end(end)), origin)
    }
}

/// Gives each of the scene's joints to `add`, and returns their handles in the scene's order.
fn add_each<T: Real>(
    scene: &Scene,
    ends: Vec<Ends>,
    listing: &mut Listing,
    mut add: impl FnMut(Staged<&JointDef<T>>) -> Staged<Result<JointHandle, Error>>,
) -> Result<Vec<Staged<JointHandle>>, Stop> {
    let mut handles = vec![None; scene.joints.len()];
    // Gears last, since they need the handles of other joints.
    let mut order = Vec::from_iter(scene.joints.iter().zip(ends).enumerate());
    order.sort_by_key(|(_, (joint, _))| joint.kind == Kind::Gear);
    for (index, (joint, ends)) in order {
        listing.heading("Joint", &joint.name);
        let definition = listing.bind("joint", with_settings(joint, define(joint, ends, &handles)));
        let added = add(definition.borrow()).question().map_err(refused(scene, &joint.place))?;
        handles[index] = Some(listing.keep("joint", &joint.name, added));
    }
    Ok(handles.into_iter().flatten().collect())
}

fn define<T: Real>(
    joint: &Joint,
    ([a, b], origin): Ends,
    added: &[Option<Staged<JointHandle>>],
) -> Staged<JointDef<T>> {
    let (anchor, anchor_b, axes) = match joint.link {
        Link::Bodies { anchor, anchor_b, axes, .. } => (anchor, anchor_b, axes),
        Link::Joints { joints, ratio } => {
            let [a, b] = joints.map(|joint| added[joint].clone().expect("no gear names a gear"));
            return call!(JointDef::gear(a, b, real(ratio)));
        }
    };
    let [anchor, anchor_b] = [anchor.unwrap_or(origin), anchor_b].map(vector);
    let [axis, axis_b] = axes.map(vector);
    match joint.kind {
        Kind::Fixed => call!(JointDef::fixed(a, b, anchor)),
        Kind::Hinge => call!(JointDef::hinge(a, b, anchor, axis)),
        Kind::Slider => call!(JointDef::slider(a, b, anchor, axis)),
        Kind::Ball => call!(JointDef::ball(a, b, anchor)),
        Kind::Universal => call!(JointDef::universal(a, b, anchor, axis, axis_b)),
        Kind::Cylindrical => call!(JointDef::cylindrical(a, b, anchor, axis)),
        Kind::Planar => call!(JointDef::planar(a, b, anchor, axis)),
        Kind::Distance => call!(JointDef::distance(a, b, anchor, anchor_b)),
        Kind::Gear => unreachable!("a gear links joints"),
    }
}

fn with_settings<T: Real>(joint: &Joint, start: Staged<JointDef<T>>) -> Staged<JointDef<T>> {
    let start = match joint.limits {
        Some([low, high]) => call!(start.limits(real::<T>(low), real::<T>(high))),
        None => start,
    };
    chain!(
        start,
        coordinate: joint.q.map(real::<T>),
        friction: joint.friction.map(real),
        damping: joint.damping.map(real),
        motor: joint.motor.map(motor),
        break_force: joint.break_force.map(real),
        break_torque: joint.break_torque.map(real),
        collide: joint.collide.map(plain),
    )
}

fn motor<T: Real>(motor: joint::Motor) -> Staged<Motor<T>> {
    let cap = real(motor.max_force.unwrap_or(f64::INFINITY));
    match motor.target {
        Target::Velocity(velocity) => call!(Motor::velocity(real(velocity), cap)),
        Target::Position { position, stiffness, damping } => {
            call!(Motor::position(real::<T>(position), real(stiffness), real(damping), cap))
        }
    }
}
