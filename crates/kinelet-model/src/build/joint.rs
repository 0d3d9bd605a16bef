use super::staged::{Staged, call, chain, plain, real, vector};
use super::{Builder, Stop, refused};
use crate::scene::joint::{self, Joint, Kind, Link, Target};
use kinelet_math::Real;
use kinelet_world::{JointDef, JointHandle, Motor};

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_joints(&mut self) -> Result<(), Stop> {
        let joints = &self.scene.joints;
        let mut handles = vec![None; joints.len()];
        // Gears last, since they need the handles of other joints.
        let mut order = Vec::from_iter(0..joints.len());
        order.sort_by_key(|&index| joints[index].kind == Kind::Gear);
        for index in order {
            let definition = self.define(&joints[index], &handles);
            handles[index] = Some(self.add_joint(&joints[index], definition)?);
        }
        self.joints = handles.into_iter().flatten().collect();
        Ok(())
    }

    fn define(&self, joint: &Joint, added: &[Option<Staged<JointHandle>>]) -> Staged<JointDef<T>> {
        let (ends, anchor, anchor_b, axes) = match joint.link {
            Link::Bodies { ends, anchor, anchor_b, axes } => (ends, anchor, anchor_b, axes),
            Link::Joints { joints, ratio } => {
                let [a, b] =
                    joints.map(|joint| added[joint].clone().expect("no gear names a gear"));
                return call!(JointDef::gear(a, b, real(ratio)));
            }
        };
        let [a, b] = ends.map(|end| self.end(end));
        let origin = || {
            let body = self.world.value.body(self.end(ends[1].or(ends[0])).value);
            body.map_or([0.0; 3], |body| body.pose().position.map(T::as_f64).into())
        };
        let [anchor, anchor_b] = [anchor.unwrap_or_else(origin), anchor_b].map(vector);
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

    fn add_joint(
        &mut self,
        joint: &Joint,
        start: Staged<JointDef<T>>,
    ) -> Result<Staged<JointHandle>, Stop> {
        let refused = refused(self.scene, &joint.place);
        self.listing.heading("Joint", &joint.name);
        let start = match joint.limits {
            Some([low, high]) => call!(start.limits(real::<T>(low), real::<T>(high))),
            None => start,
        };
        let definition = chain!(
            start,
            coordinate: joint.q.map(real::<T>),
            friction: joint.friction.map(real),
            damping: joint.damping.map(real),
            motor: joint.motor.map(motor),
            break_force: joint.break_force.map(real),
            break_torque: joint.break_torque.map(real),
            collide: joint.collide.map(plain),
        );
        let (definition, world) = (self.listing.bind("joint", definition), &mut self.world);
        let added = call!(world.add_joint(definition.borrow())).question().map_err(&refused)?;
        let handle = self.listing.keep("joint", &joint.name, added);
        if let Some(force) = joint.force {
            let mut added = call!(world.joint_mut(handle.clone())).question().map_err(&refused)?;
            self.listing.run(call!(added.set_force(real(force))).question().map_err(&refused)?);
        }
        Ok(handle)
    }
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
