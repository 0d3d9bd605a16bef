//! From joint coordinates to the poses and velocities of nodes, and of the bodies that follow them.

use core::ops::Range;

use kinelet_math::{
    Matrix3, Real, Twist, UnitQuaternion, Vector3, add_compensated, mul, rolled, rotation, sin_cos,
};
use kinelet_robot::articulated::Axis;

use super::{Coordinate, Forest, Node};
use crate::BodyKind;
use crate::body::{Bodies, Body, State, turned};
use crate::pool::NONE;
use crate::step::Substep;

impl<T: Real> Node<T> {
    /// Finds its rotation and its angular velocity, and the directions of the axes that it turns about.
    #[inline(always)]
    fn turn(
        &mut self,
        base: &State<T>,
        base_axes: &Matrix3<T>,
        coordinates: &[Coordinate<T>],
        axes: &mut [Axis<T>],
    ) {
        let (mut turn, mut spin) = (base.rotation * self.rotation, base.velocity.angular);
        match (coordinates, axes) {
            // A loop would do for this too, but costs a step of hinges 1 to 2% more.
            ([own], [axis]) if axis.turns => spin += own.swing(&mut turn, axis),
            ([.., a, b, c], [.., x, y, z]) if self.turns_freely => {
                let [u, v, w] = base_axes.data.0;
                (x.direction, y.direction, z.direction) = (u.into(), v.into(), w.into());
                spin += mul(base_axes, &Vector3::new(a.velocity, b.velocity, c.velocity));
            }
            (_, axes) => {
                for (own, axis) in rolled(coordinates.iter().zip(axes)).filter(|it| it.1.turns) {
                    spin += own.swing(&mut turn, axis);
                }
            }
        }
        // One step of Newton's method keeps a long chain's quaternions at unit length.
        let excess = T::of(1.5) - turn.coords.dot(&turn.coords) * T::HALF;
        self.frame.rotation = UnitQuaternion::new_unchecked(turn.into_inner() * excess);
        (self.axes, self.frame.velocity.angular) =
            (rotation::to_matrix(&self.frame.rotation), spin);
    }

    /// Finds its position and its linear velocity, and the directions of the axes that it slides along.
    /// Returns its offset from its parent's origin.
    #[inline(always)]
    fn slide(
        &mut self,
        base: &State<T>,
        base_axes: &Matrix3<T>,
        coordinates: &[Coordinate<T>],
        axes: &mut [Axis<T>],
    ) -> Vector3<T> {
        let (mut offset, mut fine) = (mul(base_axes, &self.anchor), base.remainder);
        let mut velocity = base.velocity.linear;
        for (own, axis) in rolled(coordinates.iter().zip(axes)).take_while(|it| !it.1.turns) {
            axis.direction = mul(base_axes, &own.local);
            velocity += axis.direction * own.velocity;
            // A short slide beside a long anchor is partly lost in their sum.
            let (anchor, slide) = (offset, axis.direction * own.position);
            offset += slide;
            fine += (anchor - offset) + slide + axis.direction * own.remainder;
        }
        self.frame.place_beside(&State { remainder: fine, ..*base }, &offset);
        self.frame.velocity.linear = velocity + base.velocity.angular.cross(&offset);
        offset
    }

    /// From its origin to the centre of mass of a body that follows it, in world axes.
    #[inline(always)]
    pub(crate) fn lever(&self, body: &Body<T>) -> Vector3<T> {
        mul(&self.axes, &body.mount.position)
    }

    /// Gives a body that follows it its pose and its velocity.
    #[inline(always)]
    pub(crate) fn carry(&self, body: &mut Body<T>) {
        let lever = self.lever(body);
        body.now.place_beside(&self.frame, &lever);
        body.now.velocity = self.frame.velocity.shifted(&lever);
        if body.kind == BodyKind::Link {
            body.now.rotation = self.frame.rotation * body.mount.rotation;
            body.axes = rotation::to_matrix(&body.now.rotation);
        } else {
            (body.now.rotation, body.axes) = (self.frame.rotation, self.axes);
        }
    }
}

impl<T: Real> Forest<'_, T> {
    /// Moves every coordinate by `seconds` times the `rate` of its coordinate and its axis's value.
    #[inline(always)]
    pub(super) fn move_by(&mut self, seconds: T, rate: impl Fn(T, T) -> T) {
        for (node, segment) in rolled(self.nodes.iter_mut().zip(self.segments.iter())) {
            let own = self.coordinates.get_mut(segment.axis_range()).unwrap_or_default();
            let axes = self.axes.get(segment.axis_range()).unwrap_or_default();
            let mut scalars = own.len();
            if let ([.., a, b, c], [.., x, y, z], true) = (&*own, axes, node.turns_freely) {
                let spin =
                    [(a, x), (b, y), (c, z)].map(|(own, axis)| rate(own.velocity, axis.value));
                node.rotation = turned(&node.rotation, &(Vector3::from(spin) * seconds));
                scalars -= 3;
            }
            for (own, axis) in rolled(own.iter_mut().zip(axes).take(scalars)) {
                let step = rate(own.velocity, axis.value) * seconds;
                (own.position, own.remainder) = add_compensated(own.position, own.remainder, step);
            }
        }
    }

    /// Moves every coordinate at its velocity, and the bodies with them.
    #[inline(never)]
    pub(crate) fn drift(&mut self, bodies: &mut Bodies<'_, T>, seconds: T) {
        self.move_by(seconds, |velocity, _| velocity);
        self.update(bodies);
    }

    /// Brings every node, and every body that follows one, up to date with the coordinates.
    #[inline(never)]
    pub(crate) fn update(&mut self, bodies: &mut Bodies<'_, T>) {
        self.follow_leaders(false);
        self.place(0..self.nodes.len());
        for body in bodies.others_mut() {
            if let Some(node) = self.nodes.at(body.node as usize) {
                node.carry(body);
            }
        }
    }

    /// Gives each mimic joint exactly its share of its leader's position, and perhaps of its velocity. Within
    /// a step its row does that, which keeps the momentum.
    #[inline(always)]
    pub(crate) fn follow_leaders(&mut self, in_velocity: bool) {
        for mimic in rolled(self.mimics.iter()) {
            let Some(&leader) = self.coordinates.at(mimic.leader.1 as usize) else { continue };
            if let Some(own) = self.coordinates.at_mut(mimic.follower.1 as usize) {
                (own.position, own.remainder) =
                    (leader.position * mimic.ratio, leader.remainder * mimic.ratio);
                own.velocity =
                    if in_velocity { leader.velocity * mimic.ratio } else { own.velocity };
            }
        }
    }

    /// Forward kinematics: the frames of these nodes and the directions of their axes.
    #[inline(never)]
    pub(crate) fn place(&mut self, nodes: Range<usize>) {
        for index in nodes {
            let (Some((earlier, [node, ..])), Some(segment)) =
                (self.nodes.split_at_mut_checked(index), self.segments.at_mut(index))
            else {
                break;
            };
            let (Some(coordinates), Some(axes)) = (
                self.coordinates.get(segment.axis_range()),
                self.axes.get_mut(segment.axis_range()),
            ) else {
                break;
            };
            let parent = earlier.get(segment.parent as usize);
            let (base, base_axes) =
                parent.map_or((&self.ground.0, &self.ground.1), |it| (&it.frame, &it.axes));
            node.turn(base, base_axes, coordinates, axes);
            segment.offset = node.slide(base, base_axes, coordinates, axes);
        }
    }

    /// Takes whole turns out of a hinge's coordinate, which leaves its node where it is, and returns
    /// how many.
    #[inline(always)]
    pub(crate) fn unwind(&mut self, node: u32, axis: u32) -> i32 {
        let Some(own) = self.coordinates.at_mut(axis as usize) else { return 0 };
        if kinelet_math::abs(own.position) <= T::PI {
            return 0;
        }
        let half = if own.position > T::ZERO { T::HALF } else { -T::HALF };
        let turns = (own.position / T::TAU + half).as_i32();
        own.position -= T::TAU * T::of_i32(turns);
        // `TAU` is itself rounded.
        let excess =
            if T::BITS == 32 { 1.748_455_600_074_497e-7 } else { -2.449_293_598_294_706_4e-16 };
        own.remainder += T::of(excess) * T::of_i32(turns);
        if let Some(node) = self.nodes.at_mut(node as usize).filter(|_| turns % 2 != 0) {
            node.rotation = UnitQuaternion::new_unchecked(-node.rotation.into_inner());
        }
        turns
    }

    /// The mean velocity over the substep of the point at `lever` from a body's centre of mass, and the
    /// acceleration that it has if no coordinate has any.
    #[inline(never)]
    pub(crate) fn motion_at(&self, body: &Body<T>, lever: &Vector3<T>) -> [Twist<T>; 2] {
        let (mean, bias, lever) = match self.node(body.node) {
            Some(node) => (&node.mean, &node.bias, node.lever(body) + lever),
            None if body.kind == BodyKind::Kinematic => (&body.now.velocity, &Twist::ZERO, *lever),
            None => return [Twist::ZERO; 2],
        };
        let (swept, mut bias) = (mean.angular.cross(&lever), bias.shifted(&lever));
        bias.linear += mean.angular.cross(&swept);
        [Twist::new(mean.linear + swept, mean.angular), bias]
    }

    /// Brings a robot's nodes, and its links, up to date with its coordinates. `None` if their energy
    /// would not be finite.
    #[inline(never)]
    pub(crate) fn place_robot(
        &mut self,
        nodes: Range<usize>,
        bodies: &mut Bodies<'_, T>,
    ) -> Option<()> {
        self.note_robot_changed();
        self.follow_leaders(true);
        self.place(nodes.clone());
        for body in bodies.others_mut().filter(|body| nodes.contains(&(body.node as usize))) {
            self.nodes.at(body.node as usize)?.carry(body);
            body.jumped = true;
        }
        let squares = self.nodes.get(nodes)?.iter().map(|Node { frame, .. }| {
            let Twist { linear, angular } = frame.velocity;
            frame.position.dot(&frame.position)
                + linear.dot(&linear)
                + angular.dot(&angular)
                + frame.rotation.w
        });
        (squares.fold(T::ZERO, |sum, square| sum + square) < T::INFINITY).then_some(())
    }

    /// Whether any joint between two nodes turns about an axis that `counts`.
    #[inline(always)]
    pub(crate) fn turns_between(
        &self,
        [mut a, mut b]: [u32; 2],
        counts: impl Fn(&Vector3<T>) -> bool,
    ) -> bool {
        while a != b {
            // A parent comes before its children, and the ground before all.
            let later = if a.wrapping_add(1) > b.wrapping_add(1) { &mut a } else { &mut b };
            let Some(segment) = self.segment(*later) else { return true };
            let axes = self.axes.get(segment.axis_range()).unwrap_or_default();
            if rolled(axes).any(|axis| axis.turns && counts(&axis.direction)) {
                return true;
            }
            *later = segment.parent;
        }
        false
    }

    /// The change in a body's velocity that the changes in the coordinates' velocities give.
    #[inline(always)]
    pub(crate) fn change_of(&self, body: &Body<T>) -> Twist<T> {
        debug_assert!(body.node != NONE);
        let both = self.node(body.node).zip(self.segment(body.node));
        both.map_or(Twist::ZERO, |(node, segment)| segment.motion.shifted(&node.lever(body)))
    }

    /// The same before the solve, if the accelerations stay as they were.
    #[inline(never)]
    pub(crate) fn guessed_change_of(&self, body: &Body<T>, substep: &Substep<T>) -> Twist<T> {
        let (mut sum, mut index) = (Twist::ZERO, body.node);
        while let Some(((node, coordinates, axes), segment)) =
            self.joint(index).zip(self.segment(index))
        {
            let mut own = Twist::ZERO;
            for (coordinate, axis) in rolled(coordinates.iter().zip(axes)) {
                *(if axis.turns { &mut own.angular } else { &mut own.linear }) +=
                    axis.direction * coordinate.acceleration;
            }
            (sum, index) = (sum + own.shifted(&node.frame.offset_to(&body.now)), segment.parent);
        }
        sum * self.warm_start(substep)
    }
}

impl<T: Real> Coordinate<T> {
    /// Turns a frame about this hinge, and finds its `axis`. Returns the angular velocity that it adds.
    #[inline(always)]
    fn swing(&self, frame: &mut UnitQuaternion<T>, axis: &mut Axis<T>) -> Vector3<T> {
        let ((sin, cos), more) = (sin_cos(self.position * T::HALF), self.remainder * T::HALF);
        let (vector, cos) = (self.local * (sin + cos * more), cos - sin * more);
        *frame *= rotation::from_wxyz_unchecked(cos, vector.x, vector.y, vector.z);
        axis.direction = *frame * self.local;
        axis.direction * self.velocity
    }
}
