//! Reading a joint, and changing it between steps.

use core::fmt;

use kinelet_math::{Real, Vector3, Wrench, abs, norm};

use super::{Detail, Drive, Joint, JointCoordinate, JointKind, Motor};
use crate::body::Body;
use crate::error::{finite, invalid, positive};
use crate::{BodyHandle, Error, JointHandle, World};

pub(super) const DRIVEN: &str =
    "be a hinge or a slider to have a coordinate, limits, a motor, a force, friction or damping";

/// A joint of a world, to read.
///
/// Forces are those of the last substep. What only a hinge or slider has is zero for other kinds,
/// and is in rad and N·m on a hinge, m and N on a slider.
#[derive(Clone, Copy)]
pub struct JointRef<'w, 'm, T: Real> {
    world: &'w World<'m, T>,
    joint: &'w Joint<T>,
    bodies: [&'w Body<T>; 2],
}

impl<T: Real> JointRef<'_, '_, T> {
    /// Its kind.
    pub fn kind(&self) -> JointKind {
        self.joint.kind
    }

    /// Its bodies `a` and `b`. For a gear, the `b` of each of its joints.
    pub fn bodies(&self) -> [BodyHandle; 2] {
        self.joint.bodies.map(|index| self.world.body_handle(index))
    }

    /// Where its anchor on each body is in the world, m.
    pub fn anchors(&self) -> [Vector3<T>; 2] {
        [0, 1].map(|k| self.bodies[k].now.position + self.bodies[k].lever(&self.joint.anchors[k]))
    }

    /// The coordinate as one number, whole turns included.
    pub fn position(&self) -> T {
        self.coordinate().value()
    }

    /// The coordinate, with whole turns kept apart.
    pub fn coordinate(&self) -> JointCoordinate<T> {
        let Some(drive) = self.joint.drive() else { return JointCoordinate::ZERO };
        let travel =
            if self.world.moved { self.joint.travel(self.bodies) } else { self.joint.now.travel };
        travel.minus(&drive.zero)
    }

    /// The rate of the coordinate.
    pub fn velocity(&self) -> T {
        if self.joint.drive().is_none() {
            return T::ZERO;
        }
        let [(_, on_a), (_, on_b)] = self.joint.axis_sides(self.bodies);
        on_a.power(&self.bodies[0].now.velocity) + on_b.power(&self.bodies[1].now.velocity)
    }

    /// The position error, m. For a gear, that of its second joint, as an arc at the joint's size
    /// if that is a hinge.
    pub fn gap(&self) -> T {
        let Detail::Gear(gear) = &self.joint.detail else {
            return norm(&self.joint.gaps(self.bodies).0[0]);
        };
        let scale = self.world.joints.at(gear.joints[1]).map_or(T::ONE, Joint::metres_per_unit);
        let travel = self.world.gear_travel(gear).unwrap_or_default();
        abs(travel.since(&self.joint.now.held_at)) / gear.weights[1] * scale
    }

    /// The sine of the angle by which its axes are out of line.
    pub fn misalignment(&self) -> T {
        match self.kind() {
            JointKind::Gear => T::ZERO,
            _ => norm(&self.joint.gaps(self.bodies).0[1]),
        }
    }

    /// The load on `b` that holds the joint together and within its limits, about `b`'s anchor and
    /// in world axes. It leaves out the motor, friction, damping and the direct force. For a gear,
    /// the load along its second joint.
    ///
    /// Where rows are redundant the reactions balance, but how they are shared is arbitrary. One
    /// reading has a noise of about `mass × size × ε / h²`: in `f32` at 1 ms, 0.03 N for each kg·m.
    pub fn reaction(&self) -> Wrench<T> {
        let Detail::Gear(gear) = &self.joint.detail else {
            return self.joint.reaction(self.bodies);
        };
        let along = self.world.joints.at(gear.joints[1]).and_then(|second| {
            let mut forces = [[T::ZERO; 3]; 2];
            forces[second.free_block()][2] = self.joint.now.forces[0][0];
            Some(second.rows(self.world.bodies.pair(second.bodies)?, true).load(&forces))
        });
        along.unwrap_or_default()
    }

    /// The force of the limits: positive at the lower one.
    pub fn limit_force(&self) -> T {
        self.joint.now.drive_forces[0] + self.joint.now.drive_forces[1]
    }

    /// The force of the motor, as its mean over the last step.
    pub fn motor_force(&self) -> T {
        self.joint.now.drive_forces[2]
    }

    /// The force of dry friction.
    pub fn friction_force(&self) -> T {
        self.joint.now.drive_forces[3]
    }

    /// Whether dry friction is holding it still.
    pub fn is_stuck(&self) -> bool {
        self.joint.now.stuck
    }

    /// The direct force input.
    pub fn force(&self) -> T {
        self.joint.drive().map_or(T::ZERO, |drive| drive.force)
    }

    /// Its motor, if it has one.
    pub fn motor(&self) -> Option<Motor<T>> {
        self.joint.drive()?.motor
    }

    /// Its lower and upper limit, if it has them.
    pub fn limits(&self) -> Option<[JointCoordinate<T>; 2]> {
        self.joint.drive()?.limits
    }

    /// Whether the caller has left it on.
    pub fn is_enabled(&self) -> bool {
        self.joint.enabled
    }

    /// Whether a force has broken it.
    pub fn is_broken(&self) -> bool {
        self.joint.now.broken
    }
}

impl<T: Real> fmt::Debug for JointRef<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JointRef")
            .field("kind", &self.kind())
            .field("position", &self.position())
            .field("gap", &self.gap())
            .finish_non_exhaustive()
    }
}

/// A joint of a world, to change.
///
/// Each call takes a fixed time, lasts until it is changed, and changes nothing if it is refused.
#[derive(Debug)]
pub struct JointMut<'w, 'm, T: Real> {
    world: &'w mut World<'m, T>,
    handle: JointHandle,
}

impl<T: Real> JointMut<'_, '_, T> {
    fn joint(&mut self) -> Result<&mut Joint<T>, Error> {
        self.world.joints.get_mut(self.handle.0).ok_or(Error::NoJoint(self.handle))
    }

    fn drive(&mut self) -> Result<&mut Drive<T>, Error> {
        match &mut self.joint()?.detail {
            Detail::Drive(drive) => Ok(drive),
            _ => Err(invalid("joint", DRIVEN)),
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Drive<T>)) -> Result<(), Error> {
        let mut drive = *self.drive()?;
        change(&mut drive);
        self.replace(&drive)
    }

    fn replace(&mut self, drive: &Drive<T>) -> Result<(), Error> {
        drive.check(self.joint()?.kind == JointKind::Hinge)?;
        let before = self.drive()?.demand();
        if drive.demand() != before {
            self.world.reserve(self.world.demand - before + drive.demand())?;
        }
        *self.drive()? = *drive;
        let state = &mut self.joint()?.now;
        for (force, kept) in state.drive_forces.iter_mut().zip(drive.rows()) {
            *force = if kept { *force } else { T::ZERO };
        }
        state.stuck &= drive.friction > T::ZERO;
        Ok(())
    }

    /// Sets the direct input: a torque (N·m) on a hinge or a force (N) on a slider.
    pub fn set_force(&mut self, force: T) -> Result<(), Error> {
        finite(&[force], "force")?;
        self.drive()?.force = force;
        Ok(())
    }

    /// Sets the motor with its targets, gains and cap, or removes it.
    pub fn set_motor(&mut self, motor: impl Into<Option<Motor<T>>>) -> Result<(), Error> {
        self.change(|drive| drive.motor = motor.into())
    }

    /// Sets the limits. A joint that is past one returns to it gently.
    pub fn set_limits(
        &mut self,
        low: impl Into<JointCoordinate<T>>,
        high: impl Into<JointCoordinate<T>>,
    ) -> Result<(), Error> {
        self.change(|drive| drive.limits = Some([low.into(), high.into()]))
    }

    /// Removes the limits.
    pub fn remove_limits(&mut self) -> Result<(), Error> {
        self.change(|drive| drive.limits = None)
    }

    /// Sets the dry friction, N·m or N.
    pub fn set_friction(&mut self, friction: T) -> Result<(), Error> {
        self.change(|drive| drive.friction = friction)
    }

    /// Sets the damping, N·m·s/rad or N·s/m.
    pub fn set_damping(&mut self, damping: T) -> Result<(), Error> {
        self.change(|drive| drive.damping = damping)
    }

    /// Moves the zero so that the coordinate now reads `reading`, as after homing. No body moves.
    /// Limits and motor targets keep their numbers, and so follow the new zero.
    pub fn set_zero(&mut self, reading: impl Into<JointCoordinate<T>>) -> Result<(), Error> {
        self.drive()?;
        let joint = self.world.joint(self.handle)?;
        let zero = joint.joint.travel(joint.bodies).minus(&reading.into());
        self.change(|drive| drive.zero = zero)
    }

    /// Sets the reaction force (N) and torque (N·m) that break it; infinity for never.
    pub fn set_strength(&mut self, break_force: T, break_torque: T) -> Result<(), Error> {
        positive(break_force, "break_force")?;
        positive(break_torque, "break_torque")?;
        self.joint()?.strength = [break_force, break_torque];
        Ok(())
    }

    /// Switches the joint off, with everything that acts along it, or on again.
    ///
    /// Switched on, a joint pulls its bodies back together within one substep; a gear meshes
    /// where its joints are.
    pub fn set_enabled(&mut self, enabled: bool) {
        if let Ok(joint) = self.joint() {
            joint.enabled = enabled;
            if !enabled {
                joint.release();
            }
        }
    }

    /// Mends a broken joint. See [`set_enabled`](Self::set_enabled) for what follows.
    pub fn repair(&mut self) {
        if let Ok(joint) = self.joint() {
            joint.now.broken = false;
        }
    }
}

impl<'m, T: Real> World<'m, T> {
    /// A joint, to read.
    #[inline]
    pub fn joint(&self, handle: JointHandle) -> Result<JointRef<'_, 'm, T>, Error> {
        let joint = self.find_joint(handle)?;
        let bodies = self.bodies.pair(joint.bodies).ok_or(Error::NoJoint(handle))?;
        Ok(JointRef { world: self, joint, bodies })
    }

    /// A joint, to change.
    #[inline]
    pub fn joint_mut(&mut self, handle: JointHandle) -> Result<JointMut<'_, 'm, T>, Error> {
        self.find_joint(handle)?;
        Ok(JointMut { world: self, handle })
    }

    /// Every joint.
    pub fn joints(&self) -> impl Iterator<Item = (JointHandle, JointRef<'_, 'm, T>)> {
        let handles = self.joints.iter().map(|(key, _)| JointHandle(key));
        handles.filter_map(|handle| Some((handle, self.joint(handle).ok()?)))
    }

    /// Adds a force along a hinge or slider to this substep's loads.
    pub(crate) fn load_joint(&mut self, handle: JointHandle, force: T) -> Result<(), Error> {
        self.find_joint(handle)?.drive().ok_or(invalid("joint", DRIVEN))?;
        finite(&[force], "force")?;
        self.push_along(handle.0.index, force);
        Ok(())
    }
}
