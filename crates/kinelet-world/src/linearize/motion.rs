//! A motion of the whole world as one vector: six entries for each body, then the robots' `v`.
//!
//! A body's angular entries are multiplied by its size, so that all six are speeds.

use kinelet_math::{Real, Twist, Wrench, add_compensated, max, norm, rotation, sqrt};
use kinelet_math::{mul, transpose_mul};
use kinelet_robot::CoordinateKind;

use crate::World;
use crate::body::Body;
use crate::joint::Detail;
use crate::robot::Position;
use crate::step::Stage;

/// The loads of a unit force in a row, each with its body.
pub(super) type Sides<T> = [(u32, Wrench<T>)];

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
        self.first_robot_entry() + self.robots.freedoms.len()
    }

    /// The entries that belong to something that forces move.
    pub(super) fn free_entries(&self) -> usize {
        let bodies = self.bodies.iter().filter(|(_, body)| body.is_dynamic());
        6 * bodies.count() + self.robots.freedoms.len()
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
            self.robots.spread(body, side, |freedom, force| {
                let entry = line.get_mut(self.first_robot_entry() + freedom);
                entry.into_iter().for_each(|entry| *entry += force);
            });
        }
        (sqrt(square), carried)
    }

    /// Calls `visit` with each row that holds an active joint together, and that row's error.
    pub(super) fn visit_joint_errors(&self, visit: &mut dyn FnMut(&Sides<T>, T)) {
        for (_, joint) in self.joints.iter().filter(|(_, joint)| joint.is_active()) {
            if let Detail::Gear(gear) = &joint.detail {
                let row = self.gear_sides(gear).zip(self.gear_travel(gear));
                if let Some((sides, travel)) = row.filter(|_| self.gear_is_engaged(gear)) {
                    visit(&sides, travel.since(&joint.now.held_at) / gear.weights[1]);
                }
            } else if let Some(bodies) = self.bodies.pair(joint.bodies) {
                let (directions, errors) = (joint.rows(bodies, false), joint.gaps(bodies).0);
                let errors = match directions.linear {
                    Some(_) => joint.row_errors(bodies, &errors),
                    None => Wrench::new(errors[0], errors[1]).to_array(),
                };
                for (k, error) in errors.into_iter().enumerate() {
                    let [a, b] = directions.row(k);
                    if b != Wrench::ZERO {
                        visit(&[(joint.bodies[0], a), (joint.bodies[1], b)], error);
                    }
                }
            }
        }
    }

    /// Writes the mass matrix times `motion`.
    #[inline(never)]
    pub(super) fn momentum(&self, motion: &[T], momentum: &mut [T]) -> Option<()> {
        momentum.fill(T::ZERO);
        for (key, body) in self.bodies.iter().filter(|(_, body)| body.is_dynamic()) {
            let own = motion.as_chunks().0.get((key.index as usize).wrapping_sub(1))?;
            let (axes, velocity) = (body.principal_axes(), twist(body, own));
            let spin = transpose_mul(&axes, &velocity.angular);
            let angular = mul(&axes, &spin.component_mul(&body.inertia.principal.values));
            let linear = velocity.linear * body.inertia.given.mass();
            *entries(momentum, key.index)? =
                Wrench::new(linear, angular / body.inertia.size).to_array();
        }
        let first = self.first_robot_entry();
        self.robots.add_momentum(motion.get(first..)?, momentum.get_mut(first..)?);
        Some(())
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
        robots.zip(self.robots.freedoms.iter()).for_each(|(v, it)| *v = it.now.velocity);
    }

    pub(super) fn set_motion(&mut self, motion: &mut [T]) {
        for (key, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            if let Some(entries) = entries(motion, key.index) {
                body.set_velocity(&twist(body, entries));
            }
        }
        let robots = motion.iter().skip(self.first_robot_entry());
        robots.zip(self.robots.freedoms.iter_mut()).for_each(|(v, it)| it.now.velocity = *v);
        self.run(self.robots.hook, Stage::Refresh, T::ZERO);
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
            let velocity = body.now.velocity;
            body.predict(&twist(body, entries(motion, key.index)?), T::ONE);
            body.set_state(&crate::body::State { velocity, ..body.next });
        }
        let motion = motion.get(self.first_robot_entry()..)?;
        for robot in self.robots.robots.iter() {
            let v = robot.freedoms.of(motion);
            let positions = robot.positions.of_mut(&mut self.robots.positions);
            for (index, coordinate) in robot.model?.coordinates().iter().enumerate() {
                match coordinate.kind() {
                    CoordinateKind::Floating(0) => {
                        let by = Twist::from_array(*v.get(index..)?.first_chunk()?);
                        let own = positions.get_mut(coordinate.position()..)?;
                        let [a, b, c, x, y, z, w] = own.first_chunk_mut()?;
                        let turned =
                            rotation::from_wxyz_unchecked(w.now[0], x.now[0], y.now[0], z.now[0]);
                        let step = (turned * by.linear).data.0[0];
                        [a, b, c].into_iter().zip(step).for_each(|(it, by)| shift(it, by));
                        let turned = rotation::advance(&turned, &(turned * by.angular));
                        let coords = turned.coords.data.0[0];
                        [x, y, z, w].into_iter().zip(coords).for_each(|(it, to)| it.now[0] = to);
                    }
                    CoordinateKind::Floating(_) => {}
                    _ => shift(positions.get_mut(coordinate.position())?, *v.get(index)?),
                }
            }
        }
        self.robots.positions.iter_mut().for_each(|position| position.next = position.now);
        // Dry friction holds each joint where it has been put.
        self.robots.freedoms.iter_mut().for_each(|freedom| freedom.now.held_at = None);
        self.moved = true;
        self.run(self.robots.hook, Stage::Refresh, T::ZERO);
        Some(())
    }
}
