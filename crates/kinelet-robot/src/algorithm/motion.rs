//! Outward passes: placements, world locations, velocities and accelerations.

use kinelet_math::{Pose, Real, Twist, Vector3, sin_cos};

use super::{Tree, family};
use crate::configuration::{at, read_pose, read_rotation, twist_at, vector_at};
use crate::model::NONE;
use crate::spatial::{Location, Turn, cross, cross_motion};
use crate::{Body, Frame, FrameMotion, Freedom, Loads, Placement, RobotError};

impl<T: Real> Tree<'_, T> {
    /// Checks `q` and fills each `placement`.
    pub(crate) fn place(&mut self, q: &[T]) -> Result<(), RobotError> {
        self.check_positions(q)?;
        for (body, work) in self.model.bodies().iter().zip(self.work.iter_mut()) {
            place(body, q, &mut work.placement)?;
        }
        Ok(())
    }

    /// [`place`](Self::place), and [`locate`](Self::locate) if external wrenches need it.
    #[inline(always)]
    pub(crate) fn place_for(&mut self, loads: &Loads<'_, T>, q: &[T]) -> Result<(), RobotError> {
        self.place(q)?;
        if !loads.external().is_empty() {
            self.locate();
        }
        Ok(())
    }

    fn check_positions(&self, q: &[T]) -> Result<(), RobotError> {
        RobotError::check_length("q", q, self.model.positions())?;
        RobotError::check_finite(q)
    }

    /// Fills each `location`, after `place`.
    pub(crate) fn locate(&mut self) {
        let world = Location::WORLD;
        for (i, body) in self.model.bodies().iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { return };
            own.location = parent.map_or(&world, |parent| &parent.location).then(&own.placement);
        }
    }

    /// Places and locates only `tip` and its ancestors, and returns the first of them, from which
    /// `child` leads back to `tip`.
    pub(crate) fn locate_chain(&mut self, tip: usize, q: &[T]) -> Result<usize, RobotError> {
        self.check_positions(q)?;
        let (bodies, mut root, mut i) = (self.model.bodies(), NONE, tip);
        while let (Some(body), Some(work)) = (bodies.get(i), self.work.get_mut(i)) {
            (work.child, root, i) = (root, i, body.parent);
        }
        let (mut location, mut i) = (Location::WORLD, root);
        while let (Some(body), Some(work)) = (bodies.get(i), self.work.get_mut(i)) {
            place(body, q, &mut work.placement)?;
            location = location.then(&work.placement);
            (work.location, i) = (location, work.child);
        }
        Ok(root)
    }

    /// Where a located body is; the world for any other index.
    pub(crate) fn location(&self, body: usize) -> Location<T> {
        self.work.get(body).map_or(Location::WORLD, |work| work.location)
    }

    /// Fills each `velocity`, after `place`.
    pub(crate) fn move_bodies(&mut self, v: &[T]) {
        for (i, body) in self.model.bodies().iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { return };
            let carried = parent.map_or(Twist::ZERO, |p| own.placement.motion_down(&p.velocity));
            own.velocity = add_joint_motion(body, carried, v);
        }
    }

    /// `place`, `locate` and `move_bodies` in one pass.
    pub(crate) fn place_moving(&mut self, q: &[T], v: &[T]) -> Result<(), RobotError> {
        self.check_positions(q)?;
        let world = (Location::WORLD, Twist::ZERO);
        for (i, body) in self.model.bodies().iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            place(body, q, &mut own.placement)?;
            let (location, velocity) =
                parent.map_or((&world.0, &world.1), |p| (&p.location, &p.velocity));
            let placement = own.placement;
            own.position = at(q, body.position);
            own.location = location.then(&placement);
            own.velocity = add_joint_motion(body, placement.motion_down(velocity), v);
        }
        Ok(())
    }

    /// Adds the torques that hold the joints' springs, after `place_moving`.
    pub(crate) fn add_springs(&self, tau: &mut [T]) {
        let joints = self.model.coordinates().iter().zip(tau).enumerate();
        for (index, (coordinate, tau)) in joints.filter(|(_, (c, _))| c.stiffness > T::ZERO) {
            let mut bodies = self.model.bodies().iter().zip(self.work.iter());
            if let Some((_, work)) = bodies.find(|(body, _)| body.velocity == index) {
                *tau += coordinate.stiffness * (work.position - coordinate.rest_position);
            }
        }
    }

    /// After `locate_chain`, which gave `root`. `a` may be empty.
    pub(crate) fn frame_motion(
        &self,
        root: usize,
        frame: &Frame<'_, T>,
        v: &[T],
        a: &[T],
    ) -> FrameMotion<T> {
        let (mut velocity, mut acceleration, mut i) = (Twist::ZERO, Twist::ZERO, root);
        while let (Some(body), Some(work)) = (self.model.bodies().get(i), self.work.get(i)) {
            velocity = work.placement.motion_down(&velocity);
            acceleration = work.placement.motion_down(&acceleration);
            advance(body, &mut velocity, &mut acceleration, v, a);
            i = work.child;
        }
        let (location, offset) = (self.location(frame.body), &frame.pose.position);
        let (velocity, mut acceleration) = (velocity.shifted(offset), acceleration.shifted(offset));
        // A spatial acceleration is taken at a point in space; this follows the frame's origin.
        acceleration.linear += cross(&velocity.angular, &velocity.linear);
        FrameMotion {
            pose: location.pose_of(&frame.pose),
            velocity: location.motion_out(&velocity),
            acceleration: location.motion_out(&acceleration),
        }
    }
}

#[inline(always)]
fn place<T: Real>(body: &Body<T>, q: &[T], placement: &mut Placement<T>) -> Result<(), RobotError> {
    let (rest, travel) = (&body.placement, body.multiplier * at(q, body.position));
    match body.freedom {
        Freedom::Hinge => {
            let (sin, cos) = sin_cos(travel);
            placement.spin = rest.spin.then(Turn { cos, sin });
        }
        Freedom::Slider => {
            let slide = rest.turn_up(Vector3::new(T::ZERO, T::ZERO, travel));
            placement.translation = rest.translation + slide;
        }
        Freedom::Floating | Freedom::Ball => {
            place_by_quaternion(body, q, placement).ok_or(RobotError::NotFinite)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn place_by_quaternion<T: Real>(
    body: &Body<T>,
    q: &[T],
    placement: &mut Placement<T>,
) -> Option<()> {
    let pose = match body.freedom {
        Freedom::Ball => Pose::new(Vector3::zeros(), read_rotation(q, body.position)?),
        _ => read_pose(q, body.position)?,
    };
    let at_origin = body.placement == Placement::IDENTITY;
    *placement = Placement::from_pose(&if at_origin { pose } else { body.placement.pose() * pose });
    Some(())
}

/// `S rates`, for a floating or ball joint.
fn joint_twist<T: Real>(body: &Body<T>, rates: &[T]) -> Twist<T> {
    match body.freedom {
        Freedom::Ball => Twist::new(Vector3::zeros(), vector_at(rates, body.velocity)),
        _ => twist_at(rates, body.velocity),
    }
}

/// `motion + S rates`.
pub(super) fn add_joint_motion<T: Real>(
    body: &Body<T>,
    mut motion: Twist<T>,
    rates: &[T],
) -> Twist<T> {
    match body.freedom {
        Freedom::Hinge => motion.angular.z += body.multiplier * at(rates, body.velocity),
        Freedom::Slider => motion.linear.z += body.multiplier * at(rates, body.velocity),
        Freedom::Floating | Freedom::Ball => motion += joint_twist(body, rates),
    }
    motion
}

/// Crosses a joint: `velocity += S v` and `acceleration += S a + velocity × S v`.
pub(super) fn advance<T: Real>(
    body: &Body<T>,
    velocity: &mut Twist<T>,
    acceleration: &mut Twist<T>,
    v: &[T],
    a: &[T],
) {
    let rate = body.multiplier * at(v, body.velocity);
    let add_cross_z = |sum: &mut Vector3<T>, u: &Vector3<T>| {
        sum.x += u.y * rate;
        sum.y -= u.x * rate;
    };
    match body.freedom {
        Freedom::Hinge => {
            add_cross_z(&mut acceleration.linear, &velocity.linear);
            add_cross_z(&mut acceleration.angular, &velocity.angular);
            velocity.angular.z += rate;
            acceleration.angular.z += body.multiplier * at(a, body.velocity);
        }
        Freedom::Slider => {
            add_cross_z(&mut acceleration.linear, &velocity.angular);
            velocity.linear.z += rate;
            acceleration.linear.z += body.multiplier * at(a, body.velocity);
        }
        Freedom::Floating | Freedom::Ball => {
            let joint = joint_twist(body, v);
            *acceleration += cross_motion(velocity, &joint) + joint_twist(body, a);
            *velocity += joint;
        }
    }
}
