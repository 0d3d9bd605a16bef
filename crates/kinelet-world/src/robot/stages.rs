//! The robots' part in each stage of a substep.

use kinelet_math::{Real, Twist, Wrench, abs, min};
use kinelet_robot::{Coordinate, CoordinateKind};

use super::kinematics::Arrays;
use super::{Freedom, Robots, inertia};
use crate::joint::Drive;
use crate::pool::{NONE, Rolled, Span, rolled};
use crate::solve::Rows;
use crate::step::Stage;
use crate::{BodyKind, Fault, Motor, RobotHandle, World};

/// The largest change in a joint's speed, rad/s or m/s, that one substep is expected to bring. It
/// decides which limits, and which motors' caps, are near enough to need a row.
const SURPRISE: f64 = 10.0;

impl<T: Real> Freedom<T> {
    /// A servo's force now, and its impulse against each unit of velocity gained, if it is so far
    /// from its cap that it can join the mass matrix instead of taking a row.
    #[inline(always)]
    fn linear_servo(&self, q: T, inertia: T, h: T) -> Option<(T, T)> {
        let motor = self.motor.as_ref()?;
        let (target, (stiffness, damping)) = motor.target_position().zip(motor.gains())?;
        let v = self.now.velocity;
        let force =
            stiffness * (target.value() - q - h * v) + damping * (motor.target_velocity() - v);
        let resistance = damping + h * stiffness;
        let gain = abs(self.force - self.bias) * h / inertia;
        let most = abs(force) + resistance * (abs(v) + gain + T::of(SURPRISE));
        (most <= motor.max_force()).then_some((force, resistance))
    }

    /// What acts along this freedom through rows in this substep.
    #[inline(always)]
    fn drive(&self, coordinate: &Coordinate<T>, q: T, h: T) -> Option<Drive<T>> {
        let (low, high) = (coordinate.lower(), coordinate.upper());
        let near = min(q - low, high - q) < (abs(self.free) + T::of(SURPRISE)) * h;
        let friction = coordinate.friction();
        (near || self.rows[2] || friction > T::ZERO).then(|| Drive {
            limits: near.then(|| [low.into(), high.into()]),
            motor: self.motor.filter(|_| self.rows[2]),
            friction,
            ..Drive::IDLE
        })
    }
}

/// Adds `values`, one for each of `width` rows stored from part `start` on, at a robot's freedom.
/// Freedoms come from the highest down, so `last` keeps the slot last found and where its parts are.
#[inline(always)]
fn add_entries<T: Real>(
    rows: &mut Rows<'_, T>,
    (start, width): (usize, usize),
    (first_slot, freedom): (u32, usize),
    values: [T; 3],
    last: &mut (u32, Span),
) {
    let slot = first_slot + (freedom / 6) as u32;
    if slot != last.0 {
        *last = (slot, rows.parts_at(start, slot, width));
    }
    let parts = last.1.of_mut(&mut rows.parts);
    parts.iter_mut().zip(values).for_each(|(part, value)| part.values[freedom % 6] += value);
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
                self.fault.get_or_insert(Fault::Robot { robot: RobotHandle::at(index) });
            }
        }
        self.robots.stale = false;
    }

    /// Factors `M + h D`, and finds the velocities without constraints.
    #[inline(never)]
    fn accelerate_robot(&mut self, index: usize, h: T) -> Option<()> {
        let Robots { robots, positions, freedoms, matrices, columns, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let coordinates = robot.model?.coordinates();
        let (positions, freedoms) =
            (robot.positions.of(positions), robot.freedoms.of_mut(freedoms));
        let (impulses, scratch) = reals.split_at_mut_checked(freedoms.len())?;
        for ((freedom, coordinate), impulse) in
            freedoms.iter_mut().zip(coordinates).zip(&mut *impulses)
        {
            let inertia = freedom.row.of_mut(matrices).last_mut()?;
            let servo =
                freedom.linear_servo(positions.get(coordinate.position())?.now[0], *inertia, h);
            let (force, resistance) = servo.unwrap_or((T::ZERO, T::ZERO));
            freedom.rows = [false, false, freedom.motor.is_some() && servo.is_none(), false];
            let damping = coordinate.damping();
            *impulse = (freedom.force + force - freedom.bias - damping * freedom.now.velocity) * h;
            *inertia += (damping + resistance) * h;
        }
        for (_, body) in self.bodies.iter_mut_from(1) {
            if body.kind != BodyKind::Link || body.link.robot as usize != index {
                continue;
            }

            let load = body.applied + core::mem::take(&mut body.load);
            if load != Wrench::ZERO {
                for column in body.link.columns.of(columns).iter().rolled() {
                    *impulses.get_mut(column.freedom as usize)? += load.power(&column.twist) * h;
                }
            }
        }
        inertia::factor(freedoms, matrices, scratch)?;
        inertia::scale(freedoms, matrices, impulses, scratch)?;
        inertia::unscale(freedoms, matrices, impulses, scratch)?;
        freedoms
            .iter_mut()
            .zip(impulses)
            .rolled()
            .for_each(|(it, change)| it.free = it.now.velocity + *change);
        for (first, coordinate) in coordinates.iter().enumerate() {
            if coordinate.kind() == CoordinateKind::Floating(0) {
                turn_velocity(freedoms.get_mut(first..)?.first_chunk_mut()?, h);
            }
        }
        for (_, body) in self.bodies.iter_mut_from(1) {
            if body.kind == BodyKind::Link && body.link.robot as usize == index {
                // How far ahead its colliders should look.
                body.free = Twist::ZERO;
                for column in body.link.columns.of(columns) {
                    rolled();
                    body.free += column.twist * freedoms.get(column.freedom as usize)?.free;
                }
            }
        }
        let slots = self.rows.change.get_mut(robot.slot as usize..)?;
        slots.get_mut(..freedoms.len().div_ceil(6))?.fill([T::ZERO; 6]);
        Some(())
    }

    /// Adds the rows of limits, motors and dry friction.
    #[inline(never)]
    fn add_robot_rows(&mut self, index: usize, h: T) -> Option<()> {
        let Robots { robots, positions, freedoms, matrices, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let (positions, freedoms) =
            (robot.positions.of(positions), robot.freedoms.of_mut(freedoms));
        for (own, coordinate) in robot.model?.coordinates().iter().enumerate() {
            let [q, remainder] = positions.get(coordinate.position())?.now;
            let Some(drive) = freedoms.get(own)?.drive(coordinate, q, h) else { continue };
            let freedom = freedoms.get_mut(own)?;
            (freedom.first_row, freedom.rows) = (self.rows.count(), drive.rows());
            let Freedom { now, free, row, .. } = *freedom;

            let path = reals.as_chunks_mut::<3>().0.get_mut(..row.len())?;
            path.fill([T::ZERO; 3]);
            path.last_mut()?[0] = T::ONE;
            let start = self.rows.parts.len();
            let mut last = (NONE, Span::EMPTY);
            inertia::scale_path(freedoms, matrices, own, path, |at, values| {
                add_entries(&mut self.rows, (start, 1), (robot.slot, at), values, &mut last);
            })?;
            let parts = Span::new(start, self.rows.parts.len());
            let jacobian = self.rows.measure(parts, Span::EMPTY, free);
            let slip = now.held_at.map_or(T::ZERO, |held_at| q - held_at + remainder);
            let laws = drive.laws(&q.into(), slip, self.settings.push_out_speed, h);
            self.rows.add_drive(&jacobian, &laws, &now.drive_forces, self.warm_seconds);
        }
        Some(())
    }

    /// Adds a link's share to the rows being stored from part `start` on.
    #[inline(never)]
    pub(super) fn store_link_rows(
        &mut self,
        body: u32,
        loads: &[Wrench<T>],
        start: usize,
        free_rates: &mut [T],
    ) {
        let Robots { robots, freedoms, matrices, columns, reals, .. } = &mut self.robots;
        let mut store = || {
            let link = self.bodies.at(body)?.link;
            let robot = robots.get(link.robot as usize)?;
            let (columns, freedoms) = (link.columns.of(columns), robot.freedoms.of(freedoms));
            let tip = columns.iter().rolled().map(|column| column.freedom).max()? as usize;
            let path = reals.as_chunks_mut::<3>().0.get_mut(..freedoms.get(tip)?.row.len())?;
            path.fill([T::ZERO; 3]);
            for column in columns {
                let freedom = freedoms.get(column.freedom as usize)?;
                let entries = path.get_mut(freedom.row.len().wrapping_sub(1))?;
                for ((entry, rate), load) in entries.iter_mut().zip(&mut *free_rates).zip(loads) {
                    let force = load.power(&column.twist);
                    *entry += force;
                    *rate += force * freedom.free;
                }
            }
            let mut last = (NONE, Span::EMPTY);
            inertia::scale_path(freedoms, matrices, tip, path, |at, values| {
                add_entries(
                    &mut self.rows,
                    (start, loads.len()),
                    (robot.slot, at),
                    values,
                    &mut last,
                );
            })
        };
        // A link that is fixed to the ground has no columns, and no share.
        store();
    }

    /// Sets each `next` velocity to `v_free + S u`.
    #[inline(never)]
    fn solve_robot_velocity(&mut self, index: usize) -> Option<()> {
        let Robots { robots, freedoms, matrices, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let freedoms = robot.freedoms.of_mut(freedoms);
        let (v, path) = reals.split_at_mut_checked(freedoms.len())?;
        let change = self.rows.change.get(robot.slot as usize..)?.as_flattened();
        v.iter_mut().zip(change).rolled().for_each(|(v, change)| *v = *change);
        inertia::unscale(freedoms, matrices, v, path)?;
        freedoms.iter_mut().zip(v).rolled().for_each(|(it, change)| it.next = it.free + *change);
        Some(())
    }

    /// Predicts the positions from the impulses so far.
    #[inline(never)]
    fn advance_robot(&mut self, index: usize, h: T) -> Option<()> {
        self.solve_robot_velocity(index)?;
        let Robots { robots, positions, freedoms, reals, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let positions = robot.positions.of_mut(positions);
        let Arrays { q, remainder, v, .. } = Arrays::cut(reals, robot)?;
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
        let Robots { robots, positions, freedoms, .. } = &mut self.robots;
        let robot = robots.get(index)?;
        let (positions, freedoms) =
            (robot.positions.of_mut(positions), robot.freedoms.of_mut(freedoms));
        for (freedom, coordinate) in freedoms.iter_mut().zip(robot.model?.coordinates()) {
            let q = positions.get(coordinate.position())?.next[0];
            let (mut forces, mut stuck) = ([T::ZERO; 4], false);
            if freedom.rows != [false; 4] {
                let impulses = self.rows.drive_impulses(freedom.first_row, freedom.rows);
                forces = impulses.map(|impulse| impulse / h);
                stuck = abs(impulses[3]) < coordinate.friction() * h;
            }
            if let Some(motor) = freedom.motor.as_ref().filter(|_| !freedom.rows[2]) {
                forces[2] = servo_force(motor, q, freedom.next);
            }
            let held_at = stuck.then(|| freedom.now.held_at.unwrap_or(q));
            freedom.now = super::State { velocity: freedom.next, drive_forces: forces, held_at };
        }
        positions.iter_mut().rolled().for_each(|position| position.now = position.next);
        self.refresh_robot(index, true)
    }
}

#[inline(always)]
fn servo_force<T: Real>(motor: &Motor<T>, q: T, v: T) -> T {
    motor.target_position().zip(motor.gains()).map_or(T::ZERO, |(target, (stiffness, damping))| {
        stiffness * (target.value() - q) + damping * (motor.target_velocity() - v)
    })
}

/// A floating joint's velocity is in its own turning axes, and the bias forces turn it only to
/// first order, which lengthens it a little in every substep. This adds the second order.
fn turn_velocity<T: Real>(freedoms: &mut [Freedom<T>; 6], h: T) {
    let before = Twist::from_array(freedoms.each_ref().map(|freedom| freedom.now.velocity));
    let turn = before.angular * h;
    let correction = turn.cross(&turn.cross(&before.linear)) * T::HALF;
    freedoms.iter_mut().zip(correction.data.0[0]).for_each(|(freedom, x)| freedom.free += x);
}
