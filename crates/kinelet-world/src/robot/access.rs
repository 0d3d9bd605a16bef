//! Reading a robot, and changing it between steps.

use core::fmt;

use kinelet_math::{Real, all_finite};
use kinelet_robot::{Coordinate, FrameId, Inertia, JointFriction, Model};

use super::{Freedom, Position};
use crate::error::{finite, invalid, require};
use crate::pool::NONE;
use crate::{Error, Motor, RobotHandle, World};

const AN_INDEX: &str = "be the index in `v` of one of the robot's hinges or sliders";

/// A robot of a world, to read. Its `q`, `v` and torques are ordered as its model's are.
///
/// Forces are those of the last substep: N·m on a hinge, N on a slider.
#[derive(Clone, Copy)]
pub struct RobotRef<'w, 'm, T: Real> {
    model: Model<'m, T>,
    positions: &'w [Position<T>],
    freedoms: &'w [Freedom<T>],
}

impl<'w, 'm, T: Real> RobotRef<'w, 'm, T> {
    /// Its model.
    pub fn model(&self) -> Model<'m, T> {
        self.model
    }

    /// Each entry of `q`.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = T> + use<'w, T> {
        self.positions.iter().map(|position| position.now[0])
    }

    /// Each entry of `v`.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = T> + use<'w, T> {
        self.freedoms.iter().map(|freedom| freedom.velocity)
    }

    /// For each entry of `v`, what drove it: the direct input plus the motor's mean force over the step.
    pub fn torques(&self) -> impl ExactSizeIterator<Item = T> + use<'w, T> {
        self.freedoms.iter().map(|freedom| freedom.force + freedom.drive_state.mean_motor_force)
    }

    /// Copies out `q` and `v`, which must have the model's lengths.
    pub fn read_state(&self, q: &mut [T], v: &mut [T]) -> Result<(), Error> {
        self.check_lengths(q, v)?;
        q.iter_mut().zip(self.positions()).for_each(|(to, from)| *to = from);
        v.iter_mut().zip(self.velocities()).for_each(|(to, from)| *to = from);
        Ok(())
    }

    /// The position of the joint whose rate is `v[index]`, rad or m.
    pub fn position(&self, index: usize) -> Result<T, Error> {
        let position = self.positions.get(self.joint(index)?.0.position());
        Ok(position.ok_or(invalid("index", AN_INDEX))?.now[0])
    }

    /// The rate of a joint, `v[index]`.
    pub fn velocity(&self, index: usize) -> Result<T, Error> {
        Ok(self.joint(index)?.1.velocity)
    }

    /// The force of a joint's limits: positive at the lower one.
    pub fn limit_force(&self, index: usize) -> Result<T, Error> {
        Ok(self.joint(index)?.1.drive_state.limit_force())
    }

    /// The force of a joint's dry friction.
    pub fn friction_force(&self, index: usize) -> Result<T, Error> {
        Ok(self.joint(index)?.1.drive_state.friction_force())
    }

    /// Whether dry friction is holding a joint still.
    pub fn is_stuck(&self, index: usize) -> Result<bool, Error> {
        Ok(self.joint(index)?.1.drive_state.held_at.is_some())
    }

    /// A joint's motor, if it has one.
    pub fn motor(&self, index: usize) -> Result<Option<Motor<T>>, Error> {
        Ok(self.joint(index)?.1.motor)
    }

    fn joint(&self, index: usize) -> Result<(&'m Coordinate<T>, &'w Freedom<T>), Error> {
        let found = self.model.coordinates().get(index).zip(self.freedoms.get(index));
        found.filter(|(it, _)| it.is_scalar()).ok_or(invalid("index", AN_INDEX))
    }

    fn check_lengths(&self, q: &[T], v: &[T]) -> Result<(), Error> {
        require(q.len() == self.positions.len(), "q", "be as long as the model's positions")?;
        require(v.len() == self.freedoms.len(), "v", "be as long as the model's velocities")
    }
}

impl<T: Real> fmt::Debug for RobotRef<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let q = fmt::from_fn(|f| f.debug_list().entries(self.positions()).finish());
        f.debug_struct("RobotRef").field("q", &q).finish_non_exhaustive()
    }
}

/// A robot of a world, to change.
///
/// Each call takes a bounded time, lasts until it is changed, and changes nothing if it is refused.
#[derive(Debug)]
pub struct RobotMut<'w, 'm, T: Real> {
    world: &'w mut World<'m, T>,
    handle: RobotHandle,
}

impl<'m, T: Real> RobotMut<'_, 'm, T> {
    fn parts(&mut self) -> (&mut [Position<T>], &mut [Freedom<T>]) {
        let robots = &mut self.world.mechanisms.robots;
        match robots.robots.get(self.handle.0.index as usize) {
            Some(it) => (
                it.positions.of_mut(&mut robots.positions),
                it.freedoms.of_mut(&mut robots.freedoms),
            ),
            None => (&mut [], &mut []),
        }
    }

    /// Sets `q` and `v`, as from measurements. The links' bodies follow at once.
    #[inline(never)]
    pub fn set_state(&mut self, q: &[T], v: &[T]) -> Result<(), Error> {
        let robot = self.world.robot(self.handle)?;
        robot.check_lengths(q, v)?;
        finite(q, "q")?;
        finite(v, "v")?;
        v.iter().copied().try_for_each(super::check_size)?;
        let own = self.world.mechanisms.robots.robots.get(self.handle.0.index as usize);
        own.map_or(Ok(()), |own| own.check_positions(&|index| q.get(index).copied()))?;
        let (positions, freedoms) = self.parts();
        positions.iter_mut().zip(q).for_each(|(position, &q)| position.now = [q, T::ZERO]);
        for (freedom, &velocity) in freedoms.iter_mut().zip(v) {
            (freedom.velocity, freedom.drive_state.held_at) = (velocity, None);
        }
        let World { mechanisms, bodies, moved, .. } = self.world;
        mechanisms.robots.place(self.handle.0.index as usize, &mut mechanisms.forest, bodies);
        *moved = true;
        Ok(())
    }

    /// Sets the direct input of every entry of `v`: N·m or N, and for a floating or ball joint a
    /// load in its child's axes. The model's effort limits do not apply to it.
    pub fn set_torques(&mut self, torques: &[T]) -> Result<(), Error> {
        let freedoms = self.parts().1;
        require(
            torques.len() == freedoms.len(),
            "torques",
            "be as long as the model's velocities",
        )?;
        finite(torques, "torques")?;
        freedoms.iter_mut().zip(torques).for_each(|(freedom, &torque)| freedom.force = torque);
        Ok(())
    }

    /// Sets the direct input of the joint whose rate is `v[index]`.
    pub fn set_torque(&mut self, index: usize, torque: T) -> Result<(), Error> {
        self.world.robot(self.handle)?.joint(index)?;
        finite(&[torque], "torque")?;
        self.parts().1.get_mut(index).into_iter().for_each(|freedom| freedom.force = torque);
        Ok(())
    }

    /// Sets the motor of the joint whose rate is `v[index]`, or removes it.
    #[inline(never)]
    pub fn set_motor(
        &mut self,
        index: usize,
        motor: impl Into<Option<Motor<T>>>,
    ) -> Result<(), Error> {
        let motor = motor.into();
        motor.iter().try_for_each(Motor::check)?;
        self.change(index, |freedom| freedom.motor = motor)
    }

    /// Gives the joint whose rate is `v[index]` a whole friction law, by direction, load and speed, in
    /// place of the model's dry friction and damping; or goes back to those. The load is what the motor
    /// and the direct input pass on. The joint really sticks, so the law's smoothing is not used.
    pub fn set_friction(
        &mut self,
        index: usize,
        law: impl Into<Option<JointFriction<T>>>,
    ) -> Result<(), Error> {
        let law = law.into();
        require(
            law.is_none_or(|law| law.validate().is_ok()),
            "friction",
            "pass `JointFriction::validate`",
        )?;
        self.change(index, |freedom| freedom.friction = law)
    }

    /// Changes what acts along a joint, if there is room for its rows.
    fn change(&mut self, index: usize, change: impl FnOnce(&mut Freedom<T>)) -> Result<(), Error> {
        let (coordinate, &old) = self.world.robot(self.handle)?.joint(index)?;
        let mut new = old;
        change(&mut new);
        let ([limits, motor, friction, _], count) =
            (new.present(coordinate), new.drive_count(coordinate));
        self.world.mechanisms.reserve_drives(
            &self.world.capacity,
            old.drive_count(coordinate),
            count,
        )?;
        new.drive_state.keep([limits, motor, friction]);
        new.is_driven = count > 0;
        self.parts().1.get_mut(index).into_iter().for_each(|freedom| *freedom = new);
        Ok(())
    }

    /// Fixes a payload to a frame, with its inertia in that frame, in place of any other; or takes
    /// it off.
    pub fn set_payload(&mut self, payload: Option<(FrameId, Inertia<T>)>) -> Result<(), Error> {
        let index = self.handle.0.index as usize;
        let refused = invalid(
            "payload",
            "be finite, with no negative mass, and on one of the robot's frames",
        );
        let (model, mut laden) = (self.world.robot(self.handle)?.model, None);
        if let Some((frame, inertia)) = payload {
            let frame = model.frame(frame).map_err(|_| refused)?;
            if !(inertia.mass() >= T::ZERO && all_finite(&inertia.parameters())) {
                return Err(refused);
            }
            let body = frame.body().and_then(|at| Some((at, model.bodies().get(at)?)));
            laden =
                body.map(|(at, body)| (at, *body.inertia() + inertia.transformed(frame.pose())));
        }
        if laden.is_some_and(|(_, inertia)| !all_finite(inertia.about_center().iter())) {
            return Err(refused);
        }
        let (robots, forest) =
            (&mut self.world.mechanisms.robots, &mut self.world.mechanisms.forest);
        let robot = robots.robots.get_mut(index).ok_or(Error::NoRobot(self.handle))?;
        let before =
            core::mem::replace(&mut robot.laden, laden.map_or(NONE, |(at, _)| at as u32)) as usize;
        for (at, inertia) in model
            .bodies()
            .get(before)
            .map(|body| (before, *body.inertia()))
            .into_iter()
            .chain(laden)
        {
            forest.set_inertia(robot.nodes.start + at as u32, &inertia);
        }
        forest.survey();
        forest.note_robot_changed();
        Ok(())
    }
}

impl<'m, T: Real> World<'m, T> {
    /// A robot, to read.
    pub fn robot(&self, handle: RobotHandle) -> Result<RobotRef<'_, 'm, T>, Error> {
        let robots = &self.mechanisms.robots;
        let robot = robots.robots.get(handle.0.index as usize).ok_or(Error::NoRobot(handle))?;
        Ok(RobotRef {
            model: robot.model.ok_or(Error::NoRobot(handle))?,
            positions: robot.positions.of(&robots.positions),
            freedoms: robot.freedoms.of(&robots.freedoms),
        })
    }

    /// A robot, to change.
    pub fn robot_mut(&mut self, handle: RobotHandle) -> Result<RobotMut<'_, 'm, T>, Error> {
        self.robot(handle)?;
        Ok(RobotMut { world: self, handle })
    }

    /// Every robot.
    pub fn robots(&self) -> impl Iterator<Item = (RobotHandle, RobotRef<'_, 'm, T>)> {
        let handles = (0..self.mechanisms.robots.robots.len()).map(RobotHandle::at);
        handles.filter_map(|handle| Some((handle, self.robot(handle).ok()?)))
    }
}
