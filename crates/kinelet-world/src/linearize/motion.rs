//! A motion of the whole world as one vector: six entries for each body, then the robots' `v`.
//!
//! A body's angular entries are multiplied by its size, so that all six are speeds.

use kinelet_math::transpose_mul;
use kinelet_math::{Real, Twist, Vector3, Wrench, add_compensated, max, norm, rotation, sqrt};
use kinelet_robot::CoordinateKind;

use crate::World;
use crate::body::Body;
use crate::forest::Stale;
use crate::robot::Position;

/// The loads of a unit force in a row, each with its body.
pub(crate) type Sides<T> = [(u32, Wrench<T>)];

fn entries<T>(motion: &mut [T], body: u32) -> Option<&mut [T; 6]> {
    motion.as_chunks_mut().0.get_mut((body as usize).wrapping_sub(1))
}

fn twist<T: Real>(body: &Body<T>, entries: &[T; 6]) -> Twist<T> {
    let scaled = Twist::from_array(*entries);
    Twist::new(scaled.linear, scaled.angular / body.inertia.size)
}

pub(super) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (a, b)| sum + *a * *b)
}

fn shift<T: Real>(position: &mut Position<T>, by: T) {
    position.now = add_compensated(position.now[0], position.now[1], by).into();
}

impl<T: Real> World<'_, T> {
    /// Where the robots' entries start.
    pub(super) fn first_robot_entry(&self) -> usize {
        6 * (self.bodies.extent() as usize).saturating_sub(1)
    }

    pub(super) fn motion_len(&self) -> usize {
        self.first_robot_entry() + self.mechanisms.robots.freedoms.len()
    }

    /// The entries that belong to something that forces move.
    pub(super) fn free_entries(&self) -> usize {
        let bodies = self.bodies.iter().filter(|(_, body)| body.is_dynamic());
        6 * bodies.count() + self.mechanisms.robots.freedoms.len()
    }

    /// Adds a row to `line`. Returns the size of its loads, and the rate that kinematic bodies
    /// give it.
    #[inline(never)]
    pub(super) fn spread_row(&self, sides: &Sides<T>, line: &mut [T]) -> (T, T) {
        let (mut square, mut carried) = (T::ZERO, T::ZERO);
        for (index, side) in sides {
            let Some(body) = self.bodies.at(*index) else { continue };
            if !body.moves() {
                carried += side.power(&body.now.velocity);
                continue;
            }
            let scaled = Wrench::new(side.force, side.torque / body.inertia.size).to_array();
            square += dot(&scaled, &scaled);
            if let Some(entries) = entries(line, *index).filter(|_| body.is_dynamic()) {
                entries.iter_mut().zip(scaled).for_each(|(entry, add)| *entry += add);
            }
            self.mechanisms.robots.spread(&self.mechanisms.forest, body, side, |freedom, force| {
                let entry = line.get_mut(self.first_robot_entry() + freedom);
                entry.into_iter().for_each(|entry| *entry += force);
            });
        }
        (sqrt(square), carried)
    }

    /// Calls `visit` with each row that holds an active joint together, and that row's error.
    pub(crate) fn visit_joint_errors(&self, visit: &mut dyn FnMut(&Sides<T>, T)) {
        let joints = &self.mechanisms.joints;
        for (key, joint) in joints.iter().filter(|(_, joint)| joint.is_active()) {
            if let Some(gear) = joints.engaged_gear(key.index) {
                let row = joints
                    .gear_sides(&gear, &self.bodies)
                    .zip(joints.gear_travel(&gear, &self.bodies));
                if let Some((sides, travel)) = row {
                    visit(&sides, travel.since(&joint.now.meshed_at) / gear.weights[1]);
                }
            } else if let Some(bodies) = self.bodies.pair(joint.bodies) {
                let (directions, errors, held) =
                    (joint.directions(bodies), joint.errors(bodies).0, joint.held_rows());
                for (block, lane) in
                    (0..6).map(|k| (k / 3, k % 3)).filter(|&(block, lane)| held[block][lane])
                {
                    let [a, b] = directions.row(block, lane);
                    visit(
                        &[(joint.bodies[0], a), (joint.bodies[1], b)],
                        errors[block].data.0[0][lane],
                    );
                }
            }
        }
    }

    /// `vᵀ M v`, for the motion `v`.
    #[inline(never)]
    pub(super) fn mass_form(&self, motion: &[T]) -> T {
        let robots = motion.get(self.first_robot_entry()..).unwrap_or_default();
        let mut sum = self.mechanisms.robots.mass_form(&self.mechanisms.forest, robots);
        for (body, own) in
            self.bodies.others().zip(motion.as_chunks().0).filter(|(body, _)| body.is_dynamic())
        {
            let Twist { linear, angular } = twist(body, own);
            let spin = transpose_mul(&body.principal_axes(), &angular);
            sum += spin.component_mul(&body.inertia.principal.values).dot(&spin);
            sum += linear.dot(&linear) * body.inertia.given.mass();
        }
        sum
    }

    pub(super) fn read_motion(&self, motion: &mut [T]) {
        motion.fill(T::ZERO);
        for (key, body) in self.bodies.iter().filter(|(_, body)| body.is_dynamic()) {
            if let Some(entries) = entries(motion, key.index) {
                let Twist { linear, angular } = body.now.velocity;
                *entries = Twist::new(linear, angular * body.inertia.size).to_array();
            }
        }
        let robots = motion.iter_mut().skip(self.first_robot_entry());
        robots.zip(self.mechanisms.robots.freedoms.iter()).for_each(|(v, it)| *v = it.velocity);
    }

    pub(super) fn set_motion(&mut self, motion: &mut [T]) {
        for (key, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            if let Some(entries) = entries(motion, key.index) {
                body.set_velocity(&twist(body, entries));
            }
        }
        let robots = motion.iter().skip(self.first_robot_entry());
        robots.zip(self.mechanisms.robots.freedoms.iter_mut()).for_each(|(v, it)| it.velocity = *v);
        self.take_motion();
    }

    /// Places the robots, and has the next step read the bodies.
    fn take_motion(&mut self) {
        self.mechanisms.robots.place_all(&mut self.mechanisms.forest, &mut self.bodies);
        self.mechanisms.forest.invalidate(Stale::Everything);
    }

    /// The fastest that `motion` turns any body, rad/s.
    pub(super) fn fastest_turn(&self, motion: &mut [T]) -> T {
        let bodies = self.bodies.iter().filter(|(_, body)| body.is_dynamic());
        bodies.fold(T::ZERO, |fastest, (key, body)| {
            let own = entries(motion, key.index).map(|own| norm(&twist(body, own).angular));
            max(fastest, own.unwrap_or(T::ZERO))
        })
    }

    /// Moves everything as `motion` would in one second, to first order.
    #[inline(never)]
    pub(super) fn displace(&mut self, motion: &mut [T]) -> Option<()> {
        for (key, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            body.displace(&twist(body, entries(motion, key.index)?));
        }
        let motion = motion.get(self.first_robot_entry()..)?;
        for robot in self.mechanisms.robots.robots.iter() {
            let v = robot.freedoms.of(motion);
            let positions = robot.positions.of_mut(&mut self.mechanisms.robots.positions);
            for (index, coordinate) in robot.model?.coordinates().iter().enumerate() {
                match coordinate.kind() {
                    kind @ (CoordinateKind::Floating(0) | CoordinateKind::Ball(0)) => {
                        let slides = if kind == CoordinateKind::Ball(0) { 0 } else { 3 };
                        let (by, spin) = v.get(index..)?.split_at_checked(slides)?;
                        let (place, turn) = positions
                            .get_mut(coordinate.position()..)?
                            .split_at_mut_checked(slides)?;
                        let [x, y, z, w] = turn.first_chunk()?.map(|it| it.now[0]);
                        let turned = rotation::from_wxyz_unchecked(w, x, y, z);
                        if let Some(by) = by.first_chunk() {
                            place
                                .iter_mut()
                                .zip(&(turned * Vector3::from(*by)))
                                .for_each(|(it, by)| shift(it, *by));
                        }
                        let turned = rotation::advance(
                            &turned,
                            &(turned * Vector3::from(*spin.first_chunk()?)),
                        );
                        turn.iter_mut().zip(&turned.coords).for_each(|(it, to)| it.now[0] = *to);
                    }
                    _ if !coordinate.is_scalar() => {}
                    _ => shift(positions.get_mut(coordinate.position())?, *v.get(index)?),
                }
            }
        }
        // Dry friction holds each joint where it has been put.
        self.mechanisms
            .robots
            .freedoms
            .iter_mut()
            .for_each(|freedom| freedom.drive_state.held_at = None);
        self.take_motion();
        self.mechanisms.joints.remeasure(&self.bodies);
        Some(())
    }
}
