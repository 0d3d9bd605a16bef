//! A plan's joints, as impulse joints or as multibodies.

use crate::Scene;
use crate::plan::{Joint, Kind, Plan};
use alloc::vec;
use alloc::vec::Vec;
use core::f32::consts::PI;
use rapier3d::prelude::*;

impl Scene {
    /// With `multibody`, only the joints that close a loop are impulse joints.
    pub(crate) fn add_joints(&mut self, plan: &Plan, multibody: bool) {
        let is_parallel = |it: &Joint| it.kind == Kind::Hinge && it.axis == plan.joints[0].axis;
        let is_planar = plan.joints.iter().all(is_parallel);
        let mut is_joined = vec![false; plan.bodies.len()];
        is_joined[0] = true;
        // Each joint of a tree, with its parent and its child.
        let mut tree = Vec::new();
        for joint in &plan.joints {
            let [a, b] = joint.bodies;
            let closes_loop = is_joined[a] && is_joined[b];
            let ends = if is_joined[b] && !closes_loop { [b, a] } else { [a, b] };
            (is_joined[a], is_joined[b]) = (true, true);
            let [a, b] = ends.map(|end| self.bodies[end]);
            let mut data = self.describe(joint, [a, b]);
            if multibody && closes_loop && is_planar {
                // The tree already holds the other three rows, and Rapier diverges on such rows.
                data.locked_axes = JointAxesMask::LIN_Y | JointAxesMask::LIN_Z;
            }
            if joint.kind != Kind::Slider {
                self.anchors.push([(a, data.local_anchor1()), (b, data.local_anchor2())]);
            }
            if multibody && !closes_loop {
                self.world.insert_multibody_joint(a, b, data).expect("a tree");
                tree.push((joint, ends));
            } else {
                self.world.insert_impulse_joint(a, b, data);
            }
        }
        for (joint, ends) in tree {
            self.set_coordinates(plan, joint, ends);
        }
    }

    fn describe(&self, joint: &Joint, ends: [RigidBodyHandle; 2]) -> GenericJoint {
        let (locked, free) = match joint.kind {
            Kind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
            Kind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
            Kind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, JointAxis::AngX),
        };
        let turn = Rotation::from_rotation_arc(Vector::X, Vector::from(joint.axis).normalize());
        let frame = Pose::from_parts(joint.anchor.into(), turn);
        let [a, b] = ends.map(|end| self.world.bodies[end].position().inverse() * frame);
        let mut data = GenericJoint::new(locked);
        data.set_local_frame1(a).set_local_frame2(b).set_contacts_enabled(false);
        // An impulse joint's angle wraps at half a turn, and no benchmark reaches a limit beyond that.
        if let Some(limits) = joint.drive.limits.filter(|it| it[0] > -PI || it[1] < PI) {
            data.set_limits(free, limits);
        }
        if let Some([target, stiffness, damping, most]) = joint.drive.motor {
            data.set_motor_model(free, MotorModel::ForceBased).set_motor_max_force(free, most);
            data.set_motor_position(free, target, stiffness, damping);
        }
        data
    }

    /// Gives a multibody joint its starting rate, its losses in place of Rapier's own, and its leader.
    fn set_coordinates(&mut self, plan: &Plan, joint: &Joint, [parent, child]: [usize; 2]) {
        let joints = &mut self.world.multibody_joints;
        let link = |body: usize| *joints.rigid_body_link(self.bodies[body]).expect("a link");
        let own = link(child);
        let leader =
            joint.mimics.map(|(leader, ratio)| (link(plan.joints[leader].bodies[1]), ratio));
        let tree = joints.get_multibody_mut(own.multibody).expect("a multibody");
        // This takes the coordinates of a fixed root away, and so renumbers the others.
        tree.forward_kinematics(&self.world.bodies, true);
        let link = tree.link(own.id).expect("a link");
        let (first, count) = (link.assembly_id(), link.joint().ndofs());
        for at in first..first + count {
            tree.damping_mut()[at] = joint.drive.damping;
            tree.frictions_mut()[at] = joint.drive.friction;
            tree.armature_mut()[at] = joint.drive.rotor_inertia;
        }
        if joint.kind == Kind::Hinge {
            let spin = |body: usize| Vector::from_slice(&plan.bodies[body].velocity[3..]);
            let rate = (spin(child) - spin(parent)).dot(joint.axis.into());
            tree.generalized_velocity_mut()[first] = rate;
        }
        if let Some((leader, coeff)) = leader {
            let axis = JointAxis::AngX as usize;
            tree.add_dof_coupling(MultibodyDofCoupling {
                link1: leader.id,
                dof1: 0,
                axis1: axis,
                link2: own.id,
                dof2: 0,
                axis2: axis,
                coeff,
                offset: 0.0,
            });
        }
    }
}
