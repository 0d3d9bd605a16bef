//! Reading a joint, and changing it between steps.

use core::fmt;

use kinelet_math::{Real, Vector3, Wrench, abs, norm};

use super::{Detail, Drive, Joint, JointCoordinate, JointKind};
use crate::body::Body;
use crate::error::{finite, invalid, positive};
use crate::forest::Stale;
use crate::{BodyHandle, Error, JointHandle, Motor, World};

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
        self.travel().minus(&drive.zero)
    }

    fn travel(&self) -> JointCoordinate<T> {
        let (forest, measured) = (&self.world.mechanisms.forest, self.joint.now.travel);
        if !self.world.moved {
            return measured;
        }
        match forest.coordinate(self.joint.axis).filter(|_| forest.stale() < Stale::Everything) {
            Some(own) => JointCoordinate::from_turns(measured.turns(), own.position),
            None => self.joint.travel_near(self.bodies),
        }
    }

    /// The rate of the coordinate.
    pub fn velocity(&self) -> T {
        let forest = &self.world.mechanisms.forest;
        let own = forest.coordinate(self.joint.axis).filter(|_| forest.stale() == Stale::Nothing);
        if let Some(own) = own.filter(|_| self.joint.drive().is_some()) {
            return own.velocity;
        }
        self.unit_loads().map_or(T::ZERO, |[on_a, on_b]| {
            on_a.power(&self.bodies[0].now.velocity) + on_b.power(&self.bodies[1].now.velocity)
        })
    }

    /// The loads on `a` and `b`, about their centres of mass and in world axes, of a unit force along
    /// a hinge or slider: the Jacobians of a [row](crate::RowDef::new) on its coordinate.
    pub fn unit_loads(&self) -> Option<[Wrench<T>; 2]> {
        self.joint.drive().map(|_| self.joint.axis_sides(self.bodies).map(|(_, load)| load))
    }

    /// The position error, m. For a gear, that of its second joint, as an arc at the joint's size
    /// if that is a hinge.
    pub fn gap(&self) -> T {
        let Detail::Gear(gear) = &self.joint.detail else {
            return norm(&self.joint.errors(self.bodies).0[0]);
        };
        let joints = &self.world.mechanisms.joints;
        let metres = joints.at(gear.joints[1]).map_or(T::ONE, |second| second.size / second.unit());
        let travel = joints.gear_travel(gear, &self.world.bodies).unwrap_or_default();
        abs(travel.since(&self.joint.now.meshed_at)) / gear.weights[1] * metres
    }

    /// The sine of the angle by which its axes are out of line.
    pub fn misalignment(&self) -> T {
        match self.kind() {
            JointKind::Gear => T::ZERO,
            _ => norm(&self.joint.errors(self.bodies).0[1]),
        }
    }

    /// The load on `b` that holds the joint together and within its limits, about `b`'s anchor and
    /// in world axes. It leaves out the motor, friction, damping and the direct force. For a gear,
    /// the load along its second joint.
    ///
    /// It is the load in the middle of the last substep, and holds no correction of position. Where
    /// loops leave the reactions undetermined they balance, but how they are shared is arbitrary.
    pub fn reaction(&self) -> Wrench<T> {
        match self.limit_force() {
            limit if limit != T::ZERO => {
                self.joint.reaction + self.joint.axial_load(self.bodies, limit)
            }
            _ => self.joint.reaction,
        }
    }

    /// The force of the limits: positive at the lower one.
    pub fn limit_force(&self) -> T {
        self.joint.drive_state.limit_force()
    }

    /// The force of the motor, as its mean over the last step.
    pub fn motor_force(&self) -> T {
        self.joint.drive_state.mean_motor_force
    }

    /// The force of dry friction.
    pub fn friction_force(&self) -> T {
        self.joint.drive_state.friction_force()
    }

    /// Whether dry friction is holding it still.
    pub fn is_stuck(&self) -> bool {
        self.joint.drive_state.held_at.is_some()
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
        self.world.mechanisms.joints.get_mut(self.handle.0).ok_or(Error::NoJoint(self.handle))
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
        let before = self.drive()?.count();
        self.world.mechanisms.reserve_drives(&self.world.capacity, before, drive.count())?;
        *self.drive()? = *drive;
        self.joint()?.drive_state.keep(drive.present());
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
        let zero = self.world.joint(self.handle)?.travel().minus(&reading.into());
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
    /// Switched on, a joint puts its bodies back together in the next step; a gear meshes where its
    /// joints are. That step plans the world's trees again, in time proportional to their size.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.switch(|joint| joint.enabled = enabled);
    }

    /// Mends a broken joint. See [`set_enabled`](Self::set_enabled) for what follows.
    pub fn repair(&mut self) {
        self.switch(|joint| joint.now.broken = false);
    }

    fn switch(&mut self, change: impl FnOnce(&mut Joint<T>)) {
        let Ok(joint) = self.joint() else { return };
        let was_active = joint.is_active();
        change(joint);
        if joint.is_active() != was_active {
            joint.release();
            self.world.mechanisms.forest.invalidate(Stale::Everything);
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
        let handles = self.mechanisms.joints.iter().map(|(key, _)| JointHandle(key));
        handles.filter_map(|handle| Some((handle, self.joint(handle).ok()?)))
    }

    /// Adds a force along a hinge or slider to this substep's loads.
    pub(crate) fn load_joint(&mut self, handle: JointHandle, force: T) -> Result<(), Error> {
        let joint = self.find_joint(handle)?;
        joint.drive().ok_or(invalid("joint", DRIVEN))?;
        finite(&[force], "force")?;
        let ends = self.bodies.pair(joint.bodies).filter(|_| joint.is_active());
        for (index, side) in ends.map(|ends| joint.axis_sides(ends)).into_iter().flatten() {
            self.bodies.at_mut(index).into_iter().for_each(|body| body.add_load(&(side * force)));
        }
        Ok(())
    }
}
