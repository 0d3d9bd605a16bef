//! The robots' part in each stage of a substep.

use kinelet_math::{Real, Twist, Wrench, abs};
use kinelet_robot::{Coordinate, CoordinateKind};

use super::axis::{Axis, about_origin};
use super::{Freedom, Position, Robot, Robots, articulated, dense};
use crate::body::Body;
use crate::joint::Drive;
use crate::pool::{NONE, Rolled, Span, rolled};
use crate::solve::Rows;
use crate::step::{Stage, running_mean};
use crate::{Fault, Motor, RobotHandle, World};

/// The largest change in a joint's speed, rad/s or m/s, that one substep is expected to bring. It
/// decides which limits, and which motors' caps, are near enough to need a row.
const SURPRISE: f64 = 10.0;
/// The most that a joint may turn in a substep, rad. The loads of motion are explicit, and can
/// otherwise run away while they stay finite.
const MOST_TURN: f64 = 3.0;

impl<T: Real> Freedom<T> {
    /// A servo's force now, and its impulse against each unit of velocity gained, if it is so far
    /// from its cap that it can join the mass matrix instead of taking a row.
    #[inline(always)]
    fn linear_servo(&self, q: T, inertia: T, load: T, h: T) -> Option<(T, T)> {
        let motor = self.motor.as_ref()?;
        let (target, (stiffness, damping)) = motor.target_position().zip(motor.gains())?;
        let v = self.now.velocity;
        let force =
            stiffness * (target.value() - q - h * v) + damping * (motor.target_velocity() - v);
        let resistance = damping + h * stiffness;
        let gain = abs(self.force + load) * h / inertia;
        let most = abs(force) + resistance * (abs(v) + gain + T::of(SURPRISE));
        (most <= motor.max_force()).then_some((force, resistance))
    }

    #[inline(always)]
    fn is_near_a_limit(&self, coordinate: &Coordinate<T>, q: T, h: T) -> bool {
        let reach = (abs(self.free) + T::of(SURPRISE)) * h;
        q - coordinate.lower() < reach || coordinate.upper() - q < reach
    }
}

/// A robot's joints in a substep of `h` seconds.
pub(super) struct Joints<'a, T> {
    coordinates: &'a [Coordinate<T>],
    positions: &'a [Position<T>],
    freedoms: &'a mut [Freedom<T>],
    h: T,
}

impl<T: Real> Joints<'_, T> {
    /// Adds a joint's own share to the inertia that its freedom moves, and to the load on it.
    #[inline(always)]
    pub(super) fn complete(&mut self, own: usize, inertia: T, load: T) -> Option<(T, T)> {
        let (freedom, coordinate) = (self.freedoms.get_mut(own)?, self.coordinates.get(own)?);
        let (mut inertia, mut damping) =
            (inertia + coordinate.rotor_inertia(), coordinate.damping());
        let mut force = load + freedom.force - damping * freedom.now.velocity;
        if coordinate.stiffness() > T::ZERO {
            let (stiffness, q) =
                (coordinate.stiffness(), self.positions.get(coordinate.position())?.now[0]);
            force -= stiffness * (q + freedom.now.velocity * self.h - coordinate.rest_position());
            damping += stiffness * self.h;
        }
        freedom.rows = [false; 4];
        if freedom.motor.is_some() {
            let q = self.positions.get(coordinate.position())?.now[0];
            match freedom.linear_servo(q, inertia, load, self.h) {
                Some((pull, resistance)) => (force, damping) = (force + pull, damping + resistance),
                None => freedom.rows[2] = true,
            }
        }
        inertia += damping * self.h;
        Some((inertia, force))
    }
}

impl<T: Real> Robot<'_, T> {
    /// Writes the change in each freedom's velocity for these scaled impulses.
    #[inline(always)]
    fn unscale(
        &self,
        axes: &mut [Axis<T>],
        matrices: &[T],
        scaled: &[T],
        changes: &mut [T],
    ) -> Option<()> {
        match &self.dense {
            Some((factors, dense)) => (dense.unscale)(factors.of(matrices), scaled, changes),
            None => articulated::unscale(self.axes.of_mut(axes), scaled, changes),
        }
    }
}

impl<'m, T: Real> World<'m, T> {
    pub(super) fn robot_stage(&mut self, stage: Stage, h: T) {
        let robots = &mut self.robots;
        match stage {
            Stage::Begin => {
                robots.positions.iter_mut().rolled().for_each(|it| it.good = it.now);
                robots.freedoms.iter_mut().rolled().for_each(|it| it.good = it.now);
            }
            Stage::Undo => {
                robots
                    .positions
                    .iter_mut()
                    .rolled()
                    .for_each(|it| (it.now, it.next) = (it.good, it.good));
                robots.freedoms.iter_mut().rolled().for_each(|it| it.now = it.good);
            }
            _ => {}
        }
        for index in 0..self.robots.robots.len() {
            let done = match stage {
                Stage::Begin if self.robots.stale => self.refresh_robot(index, true),

                Stage::Accelerate => self.accelerate_robot(index, h),
                Stage::Rows if self.demand.rows > 0 => self.add_robot_rows(index, h),
                Stage::Predict => {
                    self.advance_robot(index, h).and_then(|()| self.refresh_robot(index, false))
                }
                Stage::Advance => self.advance_robot(index, h),
                Stage::Revise => self.solve_robot_velocity(index),
                Stage::Commit => self.commit_robot(index, h),
                Stage::Refresh | Stage::Undo => self.refresh_robot(index, true),
                _ => Some(()),
            };
            if done.is_none() {
                self.fault.get_or_insert(Fault::RobotNotFinite { robot: RobotHandle::at(index) });
            }
        }
        self.robots.stale = false;
    }

    /// Factors `M + h D`, and finds the velocities without constraints.
    #[inline(never)]
    fn accelerate_robot(&mut self, index: usize, h: T) -> Option<()> {
        let Robots { robots, positions, freedoms, axes: all, matrices, reals, .. } =
            &mut self.robots;
        let robot = robots.get(index)?;
        let (coordinates, axes) = (robot.coordinates(), robot.axes.of_mut(all));
        let (positions, freedoms) =
            (robot.positions.of(positions), robot.freedoms.of_mut(freedoms));
        let is_own = |body: &&mut Body<T>| body.link.robot as usize == index;
        for body in self.bodies.others_mut().filter(is_own).filter(|body| body.loaded) {
            let load = body.applied + core::mem::take(&mut body.load);
            if let Some(tip) = axes.get_mut(body.link.tip as usize).filter(|_| load != Wrench::ZERO)
            {
                tip.load += about_origin(&load, &(body.now.position - tip.origin));
            }
        }
        let mut joints = Joints { coordinates, positions, freedoms, h };
        let (scaled, rest) = reals.split_at_mut_checked(coordinates.len())?;
        let changes = rest.get_mut(..coordinates.len())?;
        match &robot.dense {
            Some((factors, dense)) => {
                (dense.factor)(axes, factors.of_mut(matrices), scaled, &mut joints)?
            }
            None => articulated::factor(axes, scaled, &mut joints)?,
        }
        let freedoms = joints.freedoms;
        robot.unscale(all, matrices, scaled, changes)?;
        for (freedom, &mut acceleration) in freedoms.iter_mut().zip(changes).rolled() {
            freedom.free = freedom.now.velocity + acceleration * h;
        }
        let axes = robot.axes.of_mut(all);
        let mut last = Twist::ZERO;
        for at in 0..axes.len() {
            let (earlier, [axis, ..]) = axes.split_at_mut(at) else { break };
            let own = axis.freedom as usize;
            if axis.first && coordinates.get(own)?.kind() == CoordinateKind::Floating(0) {
                turn_velocity(freedoms.get_mut(own..)?.first_chunk_mut()?, h);
            }
            last = axis.moved(axis.carried(earlier, &last), freedoms.get(own)?.free);
            axis.twist = last;
        }
        for body in self.bodies.others_mut().filter(is_own) {
            if let Some(tip) = axes.get(body.link.tip as usize) {
                body.free = tip.twist.shifted(&(body.now.position - tip.origin));
            }
        }
        let slots = self.rows.change.get_mut(robot.slot as usize..)?;
        slots
            .get_mut(..freedoms.len().div_ceil(6))?
            .iter_mut()
            .rolled()
            .for_each(|it| *it = [T::ZERO; 6]);
        Some(())
    }

    /// Adds the rows of limits, motors and dry friction.
    #[inline(never)]
    fn add_robot_rows(&mut self, index: usize, h: T) -> Option<()> {
        let mut own = 0;
        loop {
            let Robots { robots, positions, freedoms, .. } = &self.robots;
            let robot = robots.get(index)?;
            let positions = positions.span(robot.positions)?;
            let mut rest = freedoms
                .span(robot.freedoms)?
                .get(own..)?
                .iter()
                .zip(robot.coordinates().get(own..)?);
            let (q, near) = loop {
                let Some((freedom, coordinate)) = rest.next() else { return Some(()) };
                let q = positions.get(coordinate.position())?.now;
                let near = freedom.is_near_a_limit(coordinate, q[0], h);
                own += 1;
                if near || freedom.rows[2] || coordinate.friction() > T::ZERO {
                    break (q, near);
                }
            };
            self.add_freedom_rows([index, own - 1], q, near, h)?;
        }
    }

    #[inline(never)]
    fn add_freedom_rows(
        &mut self,
        [index, own]: [usize; 2],
        [q, remainder]: [T; 2],
        near: bool,
        h: T,
    ) -> Option<()> {
        let Robots { robots, freedoms, axes, matrices, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let (coordinate, freedom) =
            (robot.coordinates().get(own)?, robot.freedoms.of_mut(freedoms).get_mut(own)?);
        let drive = Drive {
            limits: near.then(|| [coordinate.lower().into(), coordinate.upper().into()]),
            motor: freedom.motor.filter(|_| freedom.rows[2]),
            friction: coordinate.friction(),
            ..Drive::IDLE
        };
        (freedom.first_row, freedom.rows) = (self.rows.count(), drive.rows());
        let (axes, start, first_slot) = (robot.axes.of(axes), self.rows.parts.len(), robot.slot);
        if let Some((factors, dense)) = &robot.dense {
            let forces = reals.get_mut(..robot.freedoms.len())?;
            forces.fill(T::ZERO);
            *forces.get_mut(own)? = T::ONE;
            let (factors, load, place) =
                (factors.of(matrices), (NONE, Wrench::ZERO), [start, 0, 1]);
            (dense.store_row)(
                dense::Row { axes, factors, forces, load, place, first_slot },
                &mut self.rows,
            )?;
        } else {
            store_row(
                axes,
                (freedom.axis, [Wrench::ZERO], T::ONE),
                (&mut self.rows, start, first_slot),
            )?;
        }
        let jacobian =
            self.rows.measure(Span::new(start, self.rows.parts.len()), Span::EMPTY, freedom.free);
        let slip = freedom.now.held_at.map_or(T::ZERO, |held_at| q - held_at + remainder);
        let laws = drive.laws(&q.into(), slip, self.settings.push_out_speed, h);
        self.rows.add_drive(&jacobian, &laws, &freedom.now.drive_forces, self.warm_seconds);
        Some(())
    }

    /// Adds a link's share to one or three rows being stored from part `start` on. A link that is fixed
    /// to the ground has none.
    #[inline(never)]
    pub(super) fn store_link_rows(
        &mut self,
        body: u32,
        loads: &[Wrench<T>],
        start: usize,
    ) -> Option<()> {
        let Robots { robots, axes, matrices, reals, .. } = &mut self.robots;
        let body = self.bodies.at(body)?;
        let (robot, tip) = (robots.get(body.link.robot as usize)?, body.link.tip);
        let (axes, first_slot) = (robot.axes.of(axes), robot.slot);
        let lever = body.now.position - axes.get(tip as usize)?.origin;
        let at_tip = |load: &Wrench<T>| about_origin(load, &lever);
        match (&robot.dense, loads) {
            (None, [a, b, c]) => {
                let loads = (tip, [at_tip(a), at_tip(b), at_tip(c)], T::ZERO);
                articulated::store_rows(axes, loads, (&mut self.rows, start, first_slot))
            }
            (None, _) => {
                let loads = (tip, [at_tip(loads.first()?)], T::ZERO);
                store_row(axes, loads, (&mut self.rows, start, first_slot))
            }
            (Some((factors, dense)), _) => {
                loads.iter().enumerate().rolled().try_for_each(|(k, load)| {
                    let forces = reals.get_mut(..robot.freedoms.len())?;
                    forces.fill(T::ZERO);
                    let (factors, load, place) =
                        (factors.of(matrices), (tip, at_tip(load)), [start, k, loads.len()]);
                    (dense.store_row)(
                        dense::Row { axes, factors, forces, load, place, first_slot },
                        &mut self.rows,
                    )
                })
            }
        }
    }

    /// Sets each `next` velocity to `v_free + S u`.
    #[inline(never)]
    fn solve_robot_velocity(&mut self, index: usize) -> Option<()> {
        let Robots { robots, freedoms, axes, matrices, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let freedoms = robot.freedoms.of_mut(freedoms);
        let changes = reals.get_mut(..freedoms.len())?;
        let scaled = self.rows.change.get(robot.slot as usize..)?.as_flattened();
        robot.unscale(axes, matrices, scaled.get(..freedoms.len())?, changes)?;
        freedoms
            .iter_mut()
            .zip(changes)
            .rolled()
            .for_each(|(it, change)| it.next = it.free + *change);
        Some(())
    }

    /// Predicts the positions from the impulses so far.
    #[inline(never)]
    fn advance_robot(&mut self, index: usize, h: T) -> Option<()> {
        self.solve_robot_velocity(index)?;
        let Robots { robots, positions, freedoms, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let positions = robot.positions.of_mut(positions);
        let (q, rest) = reals.split_at_mut_checked(positions.len())?;
        let (remainder, rest) = rest.split_at_mut_checked(positions.len())?;
        let v = rest.get_mut(..robot.freedoms.len())?;
        for ((position, q), remainder) in positions.iter().zip(&mut *q).zip(&mut *remainder) {
            rolled();
            [*q, *remainder] = position.now;
        }
        v.iter_mut().zip(robot.freedoms.of(freedoms)).rolled().for_each(|(v, it)| *v = it.next);
        robot.model?.integrate_compensated(q, remainder, v, h).ok()?;
        for ((position, q), remainder) in positions.iter_mut().zip(q).zip(remainder) {
            rolled();
            position.next = [*q, *remainder];
        }
        Some(())
    }

    /// Makes the predicted state the real one, and records the drives' forces.
    #[inline(never)]
    fn commit_robot(&mut self, index: usize, h: T) -> Option<()> {
        let Robots { robots, positions, freedoms, axes, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let (positions, freedoms) =
            (robot.positions.of_mut(positions), robot.freedoms.of_mut(freedoms));
        let fastest = T::of(MOST_TURN) / h;
        for (freedom, coordinate) in freedoms.iter_mut().zip(robot.coordinates()) {
            let q = positions.get(coordinate.position())?.next[0];
            let speed = abs(freedom.next);
            if speed > fastest && speed < T::INFINITY {
                core::hint::cold_path();
                if robot.axes.of(axes).get(freedom.axis as usize)?.turns {
                    self.fault.get_or_insert(Fault::RobotTooFast { robot: RobotHandle::at(index) });
                }
            }
            let (mut forces, mut stuck) = ([T::ZERO; 4], false);
            if freedom.rows != [false; 4] {
                let impulses = self.rows.drive_impulses(freedom.first_row, freedom.rows);
                forces = impulses.map(|impulse| impulse / h);
                stuck = abs(impulses[3]) < coordinate.friction() * h;
            }
            if let Some(motor) = freedom.motor.as_ref().filter(|_| !freedom.rows[2]) {
                forces[2] = servo_force(motor, q, freedom.next);
            }
            forces[2] = running_mean(freedom.now.drive_forces[2], forces[2], self.substep_number);
            let held_at = stuck.then(|| freedom.now.held_at.unwrap_or(q));
            freedom.now = super::State { velocity: freedom.next, drive_forces: forces, held_at };
        }
        positions.iter_mut().rolled().for_each(|position| position.now = position.next);
        self.refresh_robot(index, true)
    }
}

#[inline(never)]
fn store_row<T: Real>(
    axes: &[Axis<T>],
    load: (u32, [Wrench<T>; 1], T),
    place: (&mut Rows<'_, T>, usize, u32),
) -> Option<()> {
    articulated::store_rows(axes, load, place)
}

#[inline(always)]
fn servo_force<T: Real>(motor: &Motor<T>, q: T, v: T) -> T {
    motor.target_position().zip(motor.gains()).map_or(T::ZERO, |(target, (stiffness, damping))| {
        stiffness * (target.value() - q) + damping * (motor.target_velocity() - v)
    })
}

/// A floating joint's velocity is in its own turning axes, and the loads of motion turn it only to
/// first order, which lengthens it a little in every substep. This adds the second order.
#[inline(never)]
fn turn_velocity<T: Real>(freedoms: &mut [Freedom<T>; 6], h: T) {
    let before = Twist::from_array(freedoms.each_ref().map(|freedom| freedom.now.velocity));
    let turn = before.angular * h;
    let correction = turn.cross(&turn.cross(&before.linear)) * T::HALF;
    freedoms.iter_mut().zip(correction.data.0[0]).for_each(|(freedom, x)| freedom.free += x);
}
