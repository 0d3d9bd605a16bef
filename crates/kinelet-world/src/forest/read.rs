//! From the poses and velocities that the caller has given bodies, to joint coordinates.
//!
//! Each body keeps as much of its pose relative to its parent as its joint allows, from the roots
//! outwards. Velocities that the joints do not allow are taken out as an inelastic impact would, which
//! keeps the momentum.

use kinelet_math::{
    Real, Twist, UnitQuaternion, Vector3, Wrench, abs, atan2, mul, perpendiculars, rolled,
    rotation, transpose_mul,
};
use kinelet_robot::articulated;
use kinelet_solver::proximal::Proximal;

use super::{Forest, Node, Stale};
use crate::body::{Bodies, Body};
use crate::joint::Joints;
use crate::pool::NONE;
use crate::step::Mover;

impl<T: Real> Forest<'_, T> {
    /// Takes in what the caller has changed. After a change of `Everything`, there must be a new plan.
    #[cold]
    #[inline(never)]
    pub(crate) fn read_bodies(&mut self, bodies: &mut Bodies<'_, T>, joints: &Joints<'_, T>) {
        let own = self.robot_share[0]..self.nodes.len();
        for index in own.clone() {
            let Some(&Node { owner: Mover::Body(body), .. }) = self.nodes.at(index) else {
                continue;
            };
            let Some(body) = bodies.used(body) else { continue };
            if self.stale == Stale::Everything {
                self.read_pose(index, body, bodies, joints);
            }
            self.read_velocity(index, body);
        }
        self.keep_momentum(bodies);
        self.update(bodies);
        bodies.others_mut().filter(|body| body.node != NONE).for_each(|body| body.jumped = true);
        (self.stale, self.is_continuous, self.is_smooth) = (Stale::Nothing, false, false);
    }

    fn read_pose(
        &mut self,
        index: usize,
        body: &Body<T>,
        bodies: &Bodies<'_, T>,
        joints: &Joints<'_, T>,
    ) -> Option<()> {
        let (node, segment) = self.nodes.at_mut(index).zip(self.segments.at(index))?;
        let coordinates = self.coordinates.get_mut(segment.axis_range())?;
        let axes = self.axes.get(segment.axis_range())?;
        let Some(joint) = joints.at(node.joint) else {
            node.rotation = body.now.rotation;
            let parts = body.now.position.iter().zip(&body.now.remainder);
            coordinates
                .iter_mut()
                .zip(parts)
                .for_each(|(own, (x, rest))| (own.position, own.remainder) = (*x, *rest));
            self.place(index..index + 1);
            return Some(());
        };
        let ends = bodies.pair(joint.bodies)?;
        let is_reversed = ends[0].node as usize == index;
        let parent = ends[usize::from(is_reversed)];
        // The parent's node, as the parent body is now.
        let carrier = match parent.node {
            NONE => rotation::identity(),
            _ => parent.now.rotation * parent.mount.rotation.inverse(),
        };
        let separation = joint.separation(ends) * if is_reversed { -T::ONE } else { T::ONE };
        let separation = transpose_mul(&rotation::to_matrix(&carrier), &separation);
        let relative =
            rotation::advance(&(carrier.inverse() * body.now.rotation), &crate::body::zero());
        let turn = node.rotation.inverse() * relative;
        if node.turns_freely {
            node.rotation = if segment.is_ball { body.now.rotation } else { relative };
        }
        let turning = rolled(axes).filter(|axis| axis.turns).count();
        match (&mut *coordinates, turning) {
            ([own], _) if joint.drive().is_some() => own.position = joint.now.travel.rest(),
            ([first, second], 2) => {
                first.position = angle(&turn, &first.local, &second.local);
                second.position = -angle(&turn.inverse(), &second.local, &first.local);
            }
            (all, _) => {
                for (own, axis) in rolled(all.iter_mut().zip(axes).filter(|_| !node.turns_freely)) {
                    own.position = match axis.turns {
                        true => angle(&turn, &own.local, &perpendiculars(&own.local).0),
                        false => own.local.dot(&separation),
                    };
                }
            }
        }
        self.place(index..index + 1);
        // Of the two quaternions of its rotation, the body keeps the one that it had.
        let node = self.nodes.at_mut(index)?;
        if node.frame.rotation.coords.dot(&body.now.rotation.coords) < T::ZERO {
            node.rotation = UnitQuaternion::new_unchecked(-node.rotation.into_inner());
            self.place(index..index + 1);
        }
        Some(())
    }

    /// Gives a node's joint the part of the body's velocity over its parent's that it allows.
    fn read_velocity(&mut self, index: usize, body: &Body<T>) -> Option<()> {
        let (node, segment) = self.nodes.at(index).zip(self.segments.at(index))?;
        let carrier =
            self.nodes.at(segment.parent as usize).map_or(Twist::ZERO, |it| it.frame.velocity);
        let mut relative =
            body.now.velocity.shifted(&-node.lever(body)) - carrier.shifted(&segment.offset);
        if segment.is_ball {
            relative.angular = body.now.velocity.angular;
        }
        let axes = self.axes.get(segment.axis_range())?;
        for (own, axis) in
            rolled(self.coordinates.get_mut(segment.axis_range())?.iter_mut().zip(axes))
        {
            own.velocity =
                axis.direction.dot(if axis.turns { &relative.angular } else { &relative.linear });
        }
        self.place(index..index + 1);
        Some(())
    }

    /// Applies, as an impulse, the momentum that the bodies have and their nodes lack.
    fn keep_momentum(&mut self, bodies: &Bodies<'_, T>) {
        let mut differs = false;
        for (node, segment) in rolled(self.nodes.iter().zip(self.segments.iter_mut())) {
            segment.load = Wrench::ZERO;
            if let Mover::Body(index) = node.owner
                && let Some(body) = bodies.used(index)
            {
                let lost = body.now.velocity.shifted(&-node.lever(body)) - node.frame.velocity;
                let size = |it: &Twist<T>| {
                    it.linear.dot(&it.linear) + it.angular.dot(&it.angular) * node.size * node.size
                };
                differs |=
                    size(&lost) > size(&body.now.velocity) * T::of(64.0) * T::EPSILON * T::EPSILON;
                segment.load = node.inertia.rotated(&node.axes).times(&lost);
            }
        }
        if differs {
            self.factor_masses();
            articulated::pass_inward(&mut self.segments, &mut self.axes);
            articulated::pass_outward(&mut self.segments, &mut self.axes);
            self.add_changes();
        }
    }

    /// Factors the mass matrix alone, as an impact needs it.
    #[cold]
    #[inline(never)]
    pub(crate) fn factor_masses(&mut self) {
        self.turn_inertias();
        rolled(self.axes.iter_mut())
            .for_each(|axis| [axis.value, axis.damping, axis.stiffness] = [T::ZERO; 3]);
        articulated::factor(&mut self.segments, &mut self.axes);
    }

    /// Adds the solver's result to the velocities.
    #[cold]
    #[inline(never)]
    pub(crate) fn take_impact(&mut self, bodies: &mut Bodies<'_, T>, solver: &Proximal<'_, T>) {
        self.unscale(solver, T::ZERO);
        self.add_changes();
        self.update(bodies);
    }

    fn add_changes(&mut self) {
        rolled(self.coordinates.iter_mut().zip(self.axes.iter()))
            .for_each(|(own, axis)| own.velocity += axis.value);
    }
}

/// The angle by which `turn` takes `probe`, a unit vector at right angles to `axis`, about that axis.
#[inline(never)]
fn angle<T: Real>(turn: &UnitQuaternion<T>, axis: &Vector3<T>, probe: &Vector3<T>) -> T {
    let turned = mul(&rotation::to_matrix(turn), probe);
    let (sin, cos) = (axis.cross(probe).dot(&turned), probe.dot(&turned));
    if abs(sin) + abs(cos) > T::ZERO { atan2(sin, cos) } else { T::ZERO }
}
