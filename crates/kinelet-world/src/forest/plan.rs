//! Choosing the spanning trees: which joints carry a body, and which close loops.
//!
//! The search is breadth first, from the fixed world and from robots' links, and then from the heaviest
//! body of each mechanism that floats. It takes time in proportion to the world. Distance joints, and
//! joints to kinematic bodies, always close loops.

use kinelet_math::{Pose, Real, Vector3, mul, norm};
use kinelet_robot::Inertia;

use super::{Forest, Node, Stale};
use crate::BodyKind;
use crate::body::{Bodies, Body, zero};
use crate::joint::{Joints, TreeJoint};
use crate::pool::NONE;
use crate::step::Mover;

/// The most joints between a body and its root, in a world that has rows. A row costs the square of its
/// depth, so a deeper tree is cut, and the joint at the cut closes a loop.
pub(crate) const DEEPEST: usize = 24;

impl<T: Real> Forest<'_, T> {
    /// Whether deep trees are cut just if the world `has_rows`.
    pub(crate) fn suits(&self, has_rows: bool) -> bool {
        self.is_cut == has_rows || self.nodes.len() - self.robot_share[0] <= DEEPEST
    }

    /// Makes the nodes of the world's own bodies afresh, with every coordinate at zero.
    #[cold]
    #[inline(never)]
    pub(crate) fn plan(
        &mut self,
        bodies: &mut Bodies<'_, T>,
        joints: &mut Joints<'_, T>,
        has_rows: bool,
    ) {
        (self.is_cut, self.stale) = (has_rows, Stale::Everything);
        self.forget_from(self.robot_share, bodies, joints);
        bodies
            .others_mut()
            .filter(|body| body.kind != BodyKind::Link)
            .for_each(|body| body.node = NONE);
        joints.iter_mut().for_each(|(_, joint)| (joint.node, joint.axis) = (NONE, NONE));
        for index in 0..joints.extent() {
            for side in 0..2 {
                let ends = joints.live(index).and_then(|joint| bodies.pair(joint.bodies));
                if ends
                    .is_some_and(|ends| matches!(ends[side].kind, BodyKind::Fixed | BodyKind::Link))
                {
                    self.follow(index, side, bodies, joints);
                }
            }
        }
        self.grow_from(self.robot_share[0], bodies, joints);
        for index in 1..bodies.extent() {
            if bodies.live(index).is_some_and(|body| body.is_lone() && body.is_attached()) {
                self.plan_floating(index, bodies, joints);
            }
        }
        self.survey();
        // A rotor that carries a spring or closes a loop is not the same at every angle.
        for body in bodies.others() {
            let own_joint = u32::from(body.is_dynamic());
            if body.joints + body.springs > own_joint {
                self.scale_coordinates(body.node, false);
            }
        }
    }

    /// Plans the mechanism of a body that nothing holds, twice if another of its bodies is heavier.
    fn plan_floating(
        &mut self,
        mut root: u32,
        bodies: &mut Bodies<'_, T>,
        joints: &mut Joints<'_, T>,
    ) {
        let start = [self.nodes.len(), self.axes.len()];
        for _ in 0..2 {
            self.forget_from(start, bodies, joints);
            self.push_body(root, None, bodies);
            self.grow_from(start[0], bodies, joints);
            let mut mass = bodies.at(root).map_or(T::ZERO, |body| body.inertia.given.mass());
            let first = root;
            for node in self.nodes.iter().skip(start[0]) {
                if let (Mover::Body(body), true) = (node.owner, node.inertia.mass() > mass) {
                    (root, mass) = (body, node.inertia.mass());
                }
            }
            if root == first {
                break;
            }
        }
    }

    /// Drops the nodes and the axes from these indices on.
    fn forget_from(
        &mut self,
        [nodes, axes]: [usize; 2],
        bodies: &mut Bodies<'_, T>,
        joints: &mut Joints<'_, T>,
    ) {
        for node in self.nodes.iter().skip(nodes) {
            if let Mover::Body(index) = node.owner {
                bodies
                    .at_mut(index)
                    .filter(|it| it.is_dynamic())
                    .into_iter()
                    .for_each(|it| it.node = NONE);
            }
            joints.at_mut(node.joint).into_iter().for_each(|it| (it.node, it.axis) = (NONE, NONE));
        }
        self.truncate(nodes, axes);
    }

    /// Follows the joints of each node from `first` on. The nodes are the search's queue.
    fn grow_from(
        &mut self,
        mut first: usize,
        bodies: &mut Bodies<'_, T>,
        joints: &mut Joints<'_, T>,
    ) {
        while let Some(&Node { owner: Mover::Body(body), .. }) = self.nodes.get(first) {
            let mut index = bodies.at(body).map_or(NONE, |body| body.first_joint);
            while let Some(joint) = joints.at(index) {
                let side = usize::from(joint.bodies[1] == body);
                let next = joint.next_joint[side];
                self.follow(index, side, bodies, joints);
                index = next;
            }
            first += 1;
        }
    }

    /// Gives a node to the body across a joint from this `side`, unless it has one.
    fn follow(
        &mut self,
        index: u32,
        side: usize,
        bodies: &mut Bodies<'_, T>,
        joints: &mut Joints<'_, T>,
    ) -> Option<()> {
        let joint = joints.at_mut(index).filter(|joint| joint.can_carry())?;
        let (parent, child) = (joint.bodies[side % 2], joint.bodies[1 - side % 2]);
        let parent = *bodies.at(parent).filter(|_| bodies.at(child).is_some_and(Body::is_lone))?;
        let depth = self.node(parent.node).map_or(0, |node| node.depth) + 1;
        if self.is_cut && depth as usize > DEEPEST {
            return self.push_body(child, None, bodies).map(drop);
        }
        let node = self.push_body(child, Some((&parent, &joint.as_tree_joint(side))), bodies)?;
        let (own, segment) =
            self.nodes.at_mut(node as usize).zip(self.segments.at(node as usize))?;
        (own.depth, own.joint, own.size) = (depth, index, joint.size);
        (joint.node, joint.axis, joint.is_reversed) = (node, segment.axes[0], side == 1);
        Some(())
    }

    /// Adds a body's node: on a joint from a parent, or else floating, about its centre of mass.
    fn push_body(
        &mut self,
        index: u32,
        carried: Option<(&Body<T>, &TreeJoint<T>)>,
        bodies: &mut Bodies<'_, T>,
    ) -> Option<u32> {
        let body = bodies.at_mut(index)?;
        let center = carried.map_or(zero(), |(_, joint)| body.center() - joint.anchors[1]);
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = body.inertia.given.inertia().data.0;
        let mut node = Node {
            inertia: Inertia::new(body.inertia.given.mass(), center, [xx, yy, zz, xy, xz, yz]),
            feels_gravity: body.feels_gravity,
            turns_freely: carried.is_none_or(|(_, joint)| joint.turns_freely),
            size: body.inertia.size + norm(&center),
            owner: Mover::Body(index),
            ..Node::GROUND
        };
        body.mount = Pose::at(center);
        body.node = match carried {
            None => self.push(&node, NONE, &[Vector3::x(), Vector3::y(), Vector3::z()], &[])?,
            Some((parent, joint)) => {
                let is_grounded = parent.node == NONE;
                let base = if is_grounded {
                    Pose::new(parent.now.position, parent.now.rotation)
                } else {
                    parent.mount
                };
                let axes = kinelet_math::rotation::to_matrix(&base.rotation);
                node.anchor = base.position + mul(&axes, &(joint.anchors[0] - parent.center()));
                node.rotation = base.rotation * joint.rotation;
                let slides = joint.slides.map(|slide| mul(&axes, &slide));
                let (slides, hinges) =
                    (slides.get(..joint.counts[0])?, joint.hinges.get(..joint.counts[1])?);
                self.push(&node, parent.node, slides, hinges)?
            }
        };
        // The body knows its least moment without the rounding of a shifted inertia.
        self.bound_pivots(body.node, body.inertia.least_moment())?;
        Some(body.node)
    }
}
