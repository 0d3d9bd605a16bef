//! Bringing a robot's links, mass matrix and bias forces up to date with its state.

use kinelet_math::{Pose, Real, Twist};
use kinelet_robot::{Kinematics, Loads, Losses};

use super::{Column, Robot, Robots, inertia};
use crate::body::{Body, zero};
use crate::pool::Rolled;
use crate::{BodyKind, World};

/// One robot's state as the plain arrays that its model takes, and scratch beside them.
pub(super) struct Arrays<'a, T> {
    pub(super) q: &'a mut [T],
    pub(super) remainder: &'a mut [T],
    pub(super) v: &'a mut [T],
    pub(super) rest: &'a mut [T],
}

impl<'a, T: Real> Arrays<'a, T> {
    pub(super) fn cut(mut reals: &'a mut [T], robot: &Robot<'_, T>) -> Option<Self> {
        Some(Self {
            q: reals.split_off_mut(..robot.positions.len())?,
            remainder: reals.split_off_mut(..robot.positions.len())?,
            v: reals.split_off_mut(..robot.freedoms.len())?,
            rest: reals,
        })
    }
}

impl<T: Real> Robot<'_, T> {
    #[inline(always)]
    fn mounted(&self, twist: Twist<T>) -> Twist<T> {
        match &self.mount {
            Some(mount) => turned(mount, &twist),
            None => twist,
        }
    }

    /// Puts a link's body where the robot has it: as its predicted pose or, with `columns` to fill,
    /// as its state.
    #[inline(always)]
    fn place_link(
        &self,
        body: &mut Body<T>,
        kinematics: &Kinematics<'_, T>,
        columns: Option<&mut [Column<T>]>,
    ) -> Option<()> {
        let pose = kinematics.frame_pose(body.link.frame).ok()?;
        let Pose { position, rotation } = self.mount.map_or(pose, |mount| mount * pose);
        let velocity = self.mounted(kinematics.frame_velocity(body.link.frame).ok()?);
        let before = body.now;
        body.set_state(&crate::body::State { position, remainder: zero(), rotation, velocity });
        let Some(columns) = columns else {
            body.now = before;
            return Some(());
        };
        let mut columns = body.link.columns.of_mut(columns).iter_mut();
        kinematics.for_each_column(body.link.carrier as usize, &pose.position, |freedom, twist| {
            if let Some(column) = columns.next() {
                *column = Column { freedom: freedom as u32, twist: self.mounted(twist) };
            }
        });
        Some(())
    }
}

impl<T: Real> World<'_, T> {
    /// Places a robot's links at its predicted positions and, if `whole`, takes that as its state
    /// and finds its dynamics there. `None` if they are not finite.
    #[inline(never)]
    pub(crate) fn refresh_robot(&mut self, index: usize, whole: bool) -> Option<()> {
        let Robots { robots, positions, freedoms, matrices, columns, dynamics, reals, .. } =
            &mut self.robots;
        let robot = robots.get_mut(index)?;
        let model = robot.model?;
        let freedoms = robot.freedoms.of_mut(freedoms);
        let Arrays { q, v, mut rest, .. } = Arrays::cut(reals, robot)?;
        q.iter_mut()
            .zip(robot.positions.of(positions))
            .rolled()
            .for_each(|(q, it)| *q = it.next[0]);
        v.iter_mut().zip(&*freedoms).rolled().for_each(|(v, it)| *v = it.now.velocity);
        let (dynamics, owner) = dynamics.as_mut()?;
        if core::mem::replace(owner, index) != index {
            dynamics.set_model(model).ok()?;
        }
        let mut kinematics = dynamics.kinematics(q, v).ok()?;
        for (_, body) in self.bodies.iter_mut_from(1) {
            if body.kind == BodyKind::Link && body.link.robot as usize == index {
                robot.place_link(body, &kinematics, whole.then_some(&mut **columns))?;
            }
        }
        if !whole {
            return Some(());
        }

        let gravity = robot.mount.map_or(self.gravity, |it| it.rotation.inverse() * self.gravity);
        let mut loads = Loads::under(gravity.into()).with_losses(Losses::None);
        let mut mass = model.moving_mass();
        if let Some((frame, payload)) = robot.payload {
            loads = loads.with_payload(frame, payload);
            mass += payload.mass();
        }
        let center = kinematics.center_of_mass(&loads).ok()?;
        robot.moment = robot.mount.map_or(center, |mount| mount.transform_point(&center)) * mass;
        let bias = rest.split_off_mut(..v.len())?;
        kinematics.bias_forces(&loads, bias).ok()?;
        freedoms.iter_mut().zip(bias).rolled().for_each(|(freedom, bias)| freedom.bias = *bias);
        let whole = rest.get_mut(..v.len() * v.len())?;
        kinematics.mass_matrix(&loads, whole).ok()?;
        inertia::pack(freedoms, whole, matrices);
        Some(())
    }
}

#[inline(never)]
fn turned<T: Real>(by: &Pose<T>, twist: &Twist<T>) -> Twist<T> {
    Twist::new(by.rotation * twist.linear, by.rotation * twist.angular)
}
