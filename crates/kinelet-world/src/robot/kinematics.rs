//! Bringing a robot's axes and links up to date with its state.

use kinelet_math::{Matrix3, Real, Twist, Vector3, Wrench, mul, rotation, sin_cos};
use kinelet_robot::{Body as ModelBody, Freedom as Kind};

use super::axis::Axis;
use super::recent::REMEMBERS;
use super::{Freedom, Position, Robots};
use crate::body::{State, identity, zero};
use crate::pool::rolled;
use crate::{BodyKind, World};

/// Where one of a model's bodies is, and how its origin moves, in world axes.
#[derive(Clone, Copy)]
pub(super) struct Frame<T: Real> {
    axes: Matrix3<T>,
    origin: Vector3<T>,
    velocity: Twist<T>,
    /// The acceleration that it has when no joint has any, less gravity.
    bias: Twist<T>,
    /// Scratch for adding a robot: the body's last axis.
    pub(super) tip: u32,
}

impl<T: Real> Frame<T> {
    pub(super) const WORLD: Self =
        Self { axes: identity(), origin: zero(), velocity: Twist::ZERO, bias: Twist::ZERO, tip: 0 };

    /// `*self = *other`, in pieces that are copied inline.
    #[inline(always)]
    fn assign(&mut self, other: &Self) {
        (self.axes, self.origin) = (other.axes, other.origin);
        (self.velocity, self.bias) = (other.velocity, other.bias);
    }

    /// The frame of a body that this one carries, and the offset to it.
    #[inline(always)]
    fn child(
        &self,
        body: &ModelBody<T>,
        positions: &[Position<T>],
        freedoms: &[Freedom<T>],
    ) -> Option<(Self, Vector3<T>)> {
        let turn = |[cos, sin]: [T; 2], a: Vector3<T>, b: Vector3<T>| {
            (a * cos + b * sin, b * cos - a * sin)
        };
        let (rest, [x, y, z]) = (body.placement(), self.axes.data.0.map(Vector3::from));
        let mut offset = mul(&self.axes, &rest.translation().into());
        let (x, y) = rest.swing().map_or((x, y), |swing| turn(swing, x, y));
        let (y, z) = turn(rest.tilt(), y, z);

        let (q, v) = (positions.get(body.position()..)?, freedoms.get(body.velocities().start..)?);
        let (travel, rate) = (q.first()?.next[0], v.first()?.now.velocity);
        let (travel, rate) = (body.multiplier() * travel, body.multiplier() * rate);
        let [mut cos, mut sin] = rest.spin();
        if body.freedom() == Kind::Hinge {
            let (s, c) = sin_cos(travel);
            (cos, sin) = (cos * c - sin * s, sin * c + cos * s);
        }
        let (x, y) = turn([cos, sin], x, y);
        let mut axes = Matrix3::from([x.data.0[0], y.data.0[0], z.data.0[0]]);

        let (spin, mut velocity, mut bias) = (self.velocity.angular, self.velocity, self.bias);
        if body.freedom() == Kind::Hinge {
            velocity.angular += z * rate;
            bias.angular += spin.cross(&(z * rate));
        } else {
            let mut joint = Twist::new(z * rate, zero());
            if body.freedom() == Kind::Slider {
                offset += z * travel;
            } else {
                let floated = float(&{ axes }, q, v)?;
                (axes, joint) = (floated.0, floated.2);
                offset += floated.1;
            }
            velocity += joint;
            bias.linear += (spin + spin + joint.angular).cross(&joint.linear);
            bias.angular += spin.cross(&joint.angular);
        }
        let swept = spin.cross(&offset);
        velocity.linear += swept;
        bias.linear += self.bias.angular.cross(&offset) + spin.cross(&swept);
        Some((Self { axes, origin: self.origin + offset, velocity, bias, tip: 0 }, offset))
    }
}

/// A floating joint's axes, its offset and its twist, from the axes that it has at rest.
#[inline(never)]
fn float<T: Real>(
    rest: &Matrix3<T>,
    q: &[Position<T>],
    v: &[Freedom<T>],
) -> Option<(Matrix3<T>, Vector3<T>, Twist<T>)> {
    let [x, y, z, i, j, k, w] = q.first_chunk()?.each_ref().map(|it| it.next[0]);
    let own = Twist::from_array(v.first_chunk()?.each_ref().map(|it| it.now.velocity));
    let turn = rotation::to_matrix(&rotation::from_wxyz(w, i, j, k)?);
    let axes = Matrix3::from(turn.data.0.map(|column| mul(rest, &column.into()).data.0[0]));
    let twist = Twist::new(mul(&axes, &own.linear), mul(&axes, &own.angular));
    Some((axes, mul(rest, &Vector3::new(x, y, z)), twist))
}

/// Sets a body's `axes` from its frame. Returns a sum that is finite if they are.
#[inline(always)]
fn set_axes<T: Real>(
    axes: &mut [Axis<T>],
    (body, inertia): (&ModelBody<T>, [T; 10]),
    frame: &Frame<T>,
    offset: &Vector3<T>,
) -> Option<T> {
    let (last, others) = axes.split_last_mut()?;
    (last.origin, last.offset) = (frame.origin, *offset);
    last.direction = Vector3::from(frame.axes.data.0[2]) * body.multiplier();
    let needed = last.inertia.set_rigid(inertia, &frame.axes, &frame.velocity.angular, &frame.bias);
    last.load = -needed;
    if !others.is_empty() {
        set_floating(axes, &{ frame.axes });
    }
    let sum = needed.force + needed.torque + frame.origin;
    Some(sum.x + sum.y + sum.z)
}

/// Completes the six axes of a floating joint from the last.
#[inline(never)]
fn set_floating<T: Real>(axes: &mut [Axis<T>], directions: &Matrix3<T>) {
    let Some((last, others)) = axes.split_last_mut() else { return };
    last.direction = directions.data.0[2].into();
    for (k, axis) in others.iter_mut().enumerate() {
        rolled();
        (axis.origin, axis.offset) = (last.origin, core::mem::replace(&mut last.offset, zero()));
        axis.direction = directions.data.0[k % 3].into();
        axis.inertia.clear();
        axis.load = Wrench::ZERO;
    }
}

impl<T: Real> World<'_, T> {
    /// Places a robot's links at its predicted positions and, if `whole`, takes that as its state
    /// and finds its dynamics there. `None` if they are not finite.
    #[inline(always)]
    pub(crate) fn refresh_robot(&mut self, index: usize, whole: bool) -> Option<()> {
        self.refresh_links(index, whole, None)
    }

    /// The same; or, if the state is as it was and a link has been `added` at that index among the
    /// bodies, only what that needs.
    #[inline(never)]
    pub(super) fn refresh_links(
        &mut self,
        index: usize,
        whole: bool,
        added: Option<u32>,
    ) -> Option<()> {
        let Robots { robots, positions, freedoms, axes, frames, recent, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let (positions, freedoms) = (robot.positions.of(positions), robot.freedoms.of(freedoms));
        let (mut axes, mut poison) = (robot.axes.of_mut(axes), T::ZERO);
        let ground = Frame {
            axes: rotation::to_matrix(&robot.mount.rotation),
            origin: robot.mount.position,
            // Gravity is the same as a world that accelerates upward.
            bias: Twist::new(-self.gravity, zero()),
            ..Frame::WORLD
        };
        let model = robot.model.as_ref()?;
        let added = added.filter(|_| REMEMBERS);
        let known = recent.has_frames_of(index) && added.is_some();
        for (at, body) in if known { &[] } else { model.bodies() }.iter().enumerate() {
            let parent = body.parent().and_then(|parent| frames.get(parent)).unwrap_or(&ground);
            let (frame, offset) = parent.child(body, positions, freedoms)?;
            frames.get_mut(at)?.assign(&frame);
            if whole {
                let inertia = match &robot.payload {
                    Some((carrier, laden)) if *carrier == at => laden,
                    _ => body.inertia(),
                };
                let own = axes.split_off_mut(..body.freedom().velocities())?;
                poison *= set_axes(own, (body, inertia.parameters()), &frame, &offset)?;
            }
        }
        for body in self.bodies.others_mut_from(added.unwrap_or(1) as usize) {
            if body.kind == BodyKind::Link && body.link.robot as usize == index {
                let on = model.frame(body.link.frame).ok()?;
                let frame = on.body().and_then(|at| frames.get(at)).unwrap_or(&ground);
                let lever = mul(&frame.axes, &on.pose().position);
                body.next = State {
                    position: frame.origin + lever,
                    remainder: zero(),
                    rotation: rotation::from_matrix(&frame.axes) * on.pose().rotation,
                    velocity: frame.velocity.shifted(&lever),
                };
                body.axes = rotation::to_matrix(&body.next.rotation);
                if whole {
                    body.now.assign(&body.next);
                }
            }
        }
        (poison == T::ZERO).then_some(())
    }
}
