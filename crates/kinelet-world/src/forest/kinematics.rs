//! From joint coordinates to the poses and velocities of nodes, and of the bodies that follow them.

use core::ops::Range;

use kinelet_math::{
    Real, Twist, UnitQuaternion, Vector3, abs, add_compensated, mul, rolled, rotation, sin_cos,
};
use kinelet_robot::articulated::Axis;

use super::{Coordinate, Forest, Node};
use crate::BodyKind;
use crate::body::{Bodies, Body, State, turned, zero};
use crate::pool::NONE;
use crate::step::Substep;

impl<T: Real> Node<T> {
    /// Finds its position and its linear velocity, and the directions of the axes that it slides along.
    /// Returns its offset from its parent's origin.
    fn slide<'a>(
        &mut self,
        parent: Option<&Self>,
        freedoms: &mut impl Iterator<Item = (&'a Coordinate<T>, &'a mut Axis<T>)>,
    ) -> Option<Vector3<T>> {
        let in_world = |vector: &Vector3<T>| parent.map_or(*vector, |it| mul(&it.axes, vector));
        let (mut offset, mut fine, mut velocity) = (in_world(&self.anchor), zero(), zero());
        for _ in rolled(0..self.slides) {
            let (own, axis) = freedoms.next()?;
            axis.direction = in_world(&own.local);
            velocity += axis.direction * own.velocity;
            // A short slide beside a long anchor is partly lost in their sum.
            let (anchor, slide) = (offset, axis.direction * own.position);
            offset += slide;
            fine += (anchor - offset) + slide + axis.direction * own.remainder;
        }
        let frame = &mut self.frame;
        if let Some(Self { frame: base, .. }) = parent {
            frame.place_beside(&State { remainder: base.remainder + fine, ..*base }, &offset);
            frame.velocity.linear = velocity + base.velocity.shifted(&offset).linear;
        } else {
            (frame.position, frame.remainder, frame.velocity.linear) = (offset, fine, velocity);
        }
        Some(offset)
    }

    /// Finds its rotation and its angular velocity, and the directions of the axes that it turns about.
    fn turn<'a>(
        &mut self,
        parent: Option<&Self>,
        freedoms: &mut impl Iterator<Item = (&'a Coordinate<T>, &'a mut Axis<T>)>,
    ) -> Option<()> {
        let (mut turn, mut spin) = match parent {
            Some(Self { frame, .. }) => (frame.rotation * self.rotation, frame.velocity.angular),
            None => (self.rotation, zero()),
        };
        if self.turns_freely {
            let ((a, x), (b, y), (c, z)) = (freedoms.next()?, freedoms.next()?, freedoms.next()?);
            let mut own = Vector3::new(a.velocity, b.velocity, c.velocity);
            if let Some(Self { axes, .. }) = parent {
                let [u, v, w] = axes.data.0;
                (x.direction, y.direction, z.direction) = (u.into(), v.into(), w.into());
                own = mul(axes, &own);
            }
            spin += own;
        }
        for _ in rolled(0..self.hinges) {
            let (own, axis) = freedoms.next()?;
            spin += own.swing(&mut turn, axis);
        }
        if parent.is_some() || self.hinges > 0 {
            // One step of Newton's method keeps a long chain's quaternions at unit length.
            let excess = T::of(1.5) - turn.coords.dot(&turn.coords) * T::HALF;
            turn = UnitQuaternion::new_unchecked(turn.into_inner() * excess);
        }
        (self.frame.rotation, self.frame.velocity.angular) = (turn, spin);
        self.axes = rotation::to_matrix(&turn);
        Some(())
    }

    /// From its origin to the centre of mass of a body that follows it, in world axes.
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

/// As an argument, the nodes are known not to overlap the bodies, which spares copies.
#[inline(never)]
fn carry_all<'a, T: Real>(nodes: &[Node<T>], bodies: impl Iterator<Item = &'a mut Body<T>>) {
    for body in bodies {
        nodes.get(body.node as usize).into_iter().for_each(|node| node.carry(body));
    }
}

impl<T: Real> Forest<'_, T> {
    /// Moves every coordinate by `seconds` times the `rate` of its coordinate and its axis's value.
    pub(super) fn move_by(&mut self, seconds: T, rate: impl Fn(T, T) -> T) -> Option<()> {
        let mut steps = rolled(self.coordinates.iter_mut().zip(self.axes.iter()))
            .map(|(own, axis)| (rate(own.velocity, axis.value) * seconds, own));
        while let Some((step, own)) = steps.next() {
            if own.turns_freely {
                let turn = Vector3::new(step, steps.next()?.0, steps.next()?.0);
                let node = self.nodes.at_mut(own.node as usize)?;
                node.rotation = turned(&node.rotation, &turn);
            } else {
                (own.position, own.remainder) = add_compensated(own.position, own.remainder, step);
            }
        }
        Some(())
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
        carry_all(&self.nodes, bodies.others_mut());
    }

    /// Gives each mimic joint exactly its share of its leader's position, and perhaps of its velocity. Within
    /// a step its row does that, which keeps the momentum.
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
    pub(crate) fn place(&mut self, range: Range<usize>) -> Option<()> {
        let segments = self.segments.get_mut(range.clone())?;
        let (nodes, first) = (&mut *self.nodes, segments.first()?.axes[0] as usize);
        let freedoms = &mut self.coordinates.get(first..)?.iter().zip(self.axes.get_mut(first..)?);
        for (index, segment) in range.zip(segments) {
            let (node, earlier) = nodes.get_mut(..=index)?.split_last_mut()?;
            let parent = earlier.get(segment.parent as usize);
            segment.offset = node.slide(parent, freedoms)?;
            node.turn(parent.filter(|_| !segment.is_ball), freedoms)?;
        }
        Some(())
    }

    /// Takes whole turns out of a hinge's coordinate, which leaves its node where it is, and returns
    /// how many and the rest.
    #[cold]
    #[inline(never)]
    pub(crate) fn unwind(&mut self, node: u32, axis: u32) -> Option<(i32, T)> {
        let own = self.coordinates.at_mut(axis as usize)?;
        let half = if own.position > T::ZERO { T::HALF } else { -T::HALF };
        let turns = (own.position / T::TAU + half).as_i32();
        own.position -= T::TAU * T::of_i32(turns);
        // `TAU` is itself rounded.
        let excess =
            if T::BITS == 32 { 1.748_455_600_074_497e-7 } else { -2.449_293_598_294_706_4e-16 };
        own.remainder += T::of(excess) * T::of_i32(turns);
        if abs(own.position) > T::TAU || abs(own.remainder) > T::of(0.01) {
            // A rotor has turned so far in one substep that its angle is lost in rounding.
            self.balance.drift = T::INFINITY;
        }
        if let Some(node) = self.nodes.at_mut(node as usize).filter(|_| turns % 2 != 0) {
            node.rotation = UnitQuaternion::new_unchecked(-node.rotation.into_inner());
        }
        Some((turns, own.position))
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
    pub(crate) fn turns_between(
        &self,
        [mut a, mut b]: [u32; 2],
        counts: impl Fn(&Vector3<T>) -> bool,
    ) -> bool {
        while a != b {
            // A parent comes before its children, and the ground before all.
            let later = if a.wrapping_add(1) > b.wrapping_add(1) { &mut a } else { &mut b };
            let Some(segment) = self.segment(*later) else { return true };
            let Some(axes) = self.axes.get(segment.axis_range()) else { return true };
            if rolled(axes).any(|axis| axis.turns && counts(&axis.direction)) {
                return true;
            }
            *later = segment.parent;
        }
        false
    }

    /// The change in a body's velocity that the changes in the coordinates' velocities give.
    pub(crate) fn change_of(&self, body: &Body<T>) -> Twist<T> {
        debug_assert!(body.node != NONE);
        let both = self.node(body.node).zip(self.segment(body.node));
        both.map_or(Twist::ZERO, |(node, segment)| segment.motion.shifted(&node.lever(body)))
    }

    /// The same before the solve, if the accelerations stay as they were.
    #[inline(never)]
    pub(crate) fn guessed_change_of(&self, body: &Body<T>, substep: &Substep<T>) -> Twist<T> {
        // What lies beyond a ball only moves that ball's centre.
        let (mut sum, mut index, mut ball) = (Twist::ZERO, body.node, None);
        while let Some(((node, coordinates, axes), segment)) =
            self.joint(index).zip(self.segment(index))
        {
            let mut own = Twist::ZERO;
            for (coordinate, axis) in rolled(coordinates.iter().zip(axes)) {
                *(if axis.turns { &mut own.angular } else { &mut own.linear }) +=
                    axis.direction * coordinate.acceleration;
            }
            let own = own.shifted(&node.frame.offset_to(ball.unwrap_or(&body.now)));
            sum += if ball.is_some() { Twist::new(own.linear, Vector3::zeros()) } else { own };
            (index, ball) = (segment.parent, segment.is_ball.then_some(&node.frame).or(ball));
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
