//! Between the listed coordinates and the poses and velocities of all bodies.
//!
//! With `J` the joints' rows and `C` the coordinates', `[J; C]` has one independent row for each
//! velocity. Solving it gives Newton's step to a pose, and the motion `N` of each unit rate.

use kinelet_math::{Real, abs, max};
use kinelet_state::Arena;

use super::coordinate::Reading;
use super::elimination::Tableau;
use super::motion::dot;
use super::{LinearizeError, StateCoordinate};
use crate::error::require;
use crate::{Error, World};

/// The least pivot of a unit row that counts as independent: well above the gaps that a step
/// leaves, which make redundant rows slightly independent.
const LEAST_PIVOT: f64 = 1e-4;
const NEWTON_STEPS: usize = 4;
/// A geared rotor may have whole turns to go, which its joint can count only a part at a time: the
/// most radians in one move, and the most such moves.
const STRIDE: f64 = 0.5;
const STRIDES: usize = 64;

/// The right-hand sides: what undoes the errors, what kinematic bodies force, and each unit rate.
const CORRECTION: usize = 0;
const CARRIED: usize = 1;
const RATES: usize = 2;

pub(super) struct Chart<'a, T: Real> {
    coordinates: &'a [StateCoordinate],
    origins: &'a mut [Reading<T>],
    /// The coordinates' rows, then the joints'.
    rows: Tableau<'a, T>,
    motion: &'a mut [T],
    /// One coordinate's row.
    line: &'a mut [T],
    /// That of the joints' rows at the origin, which is kept for every pose near it.
    rank: usize,
}

impl<'a, T: Real> Chart<'a, T> {
    /// For `count` coordinates, `joint_rows`, and motions of `width` entries.
    pub(super) const fn words(count: usize, joint_rows: usize, width: usize) -> usize {
        let rows = joint_rows.saturating_add(count);
        Arena::words::<Reading<T>>(count)
            .saturating_add(Arena::words::<T>(
                rows.saturating_mul(width.saturating_add(RATES + count)),
            ))
            .saturating_add(Arena::words::<u32>(rows))
            .saturating_add(Arena::words::<T>(width).saturating_mul(2))
    }

    pub(super) fn cut(
        arena: &mut Arena<'a>,
        world: &World<'_, T>,
        coordinates: &'a [StateCoordinate],
    ) -> Option<Self> {
        let (count, width) = (coordinates.len(), world.motion_len());
        let mut rows = count;
        world.visit_joint_errors(&mut |_, _| rows += 1);
        let stride = width + RATES + count;
        let entries = arena.take(rows.checked_mul(stride)?, T::ZERO)?;
        Some(Self {
            coordinates,
            rows: Tableau { entries, pivots: arena.take(rows, 0)?, width, stride },
            origins: arena.take(count, Reading::BLANK)?,
            motion: arena.take(width, T::ZERO)?,
            line: arena.take(width, T::ZERO)?,
            rank: 0,
        })
    }

    /// Takes the present pose as the origin, and checks that the coordinates span its motions.
    pub(super) fn center(&mut self, world: &World<'_, T>) -> Result<(), LinearizeError> {
        for (origin, coordinate) in self.origins.iter_mut().zip(self.coordinates) {
            *origin = world.reading(*coordinate)?;
        }
        self.write_rows(world, None)?;
        let (listed, end) = (self.coordinates.len(), self.rows.pivots.len());
        while self.rows.pivot(listed..end, T::of(LEAST_PIVOT)).is_some() {
            self.rank += 1;
        }
        let degrees_of_freedom = world.free_entries().saturating_sub(self.rank);
        if listed != degrees_of_freedom {
            return Err(LinearizeError::Span { listed, degrees_of_freedom });
        }
        self.solve(world, None)
    }

    /// The change in a coordinate that takes neither it nor any joint further than its unit. A piston
    /// on a short crank must move far less than its own size.
    #[inline(never)]
    pub(super) fn unit(&mut self, world: &World<'_, T>, index: usize) -> Result<T, LinearizeError> {
        self.solve(world, None)?;
        self.motion.fill(T::ZERO);
        self.rows.add_solution(RATES + index, T::ONE, self.motion);
        let mut fastest = self.origins.get(index).map_or(T::ONE, |origin| T::ONE / origin.unit);
        for coordinate in world.joint_coordinates() {
            self.line.fill(T::ZERO);
            world.spread_coordinate(coordinate, self.line)?;
            let rate = abs(dot(self.motion, self.line));
            fastest = max(fastest, rate / world.reading(coordinate)?.unit);
        }
        Ok(T::ONE / fastest)
    }

    /// How far a coordinate is from its origin.
    pub(super) fn offset(&self, world: &World<'_, T>, index: usize) -> Result<T, Error> {
        let found = self.coordinates.get(index).zip(self.origins.get(index));
        found.map_or(Ok(T::ZERO), |(coordinate, origin)| {
            Ok(world.reading(*coordinate)?.since(origin))
        })
    }

    /// `goal` is one coordinate and its offset; the others are to stay at their origins.
    #[inline(never)]
    fn write_rows(&mut self, world: &World<'_, T>, goal: Option<(usize, T)>) -> Result<(), Error> {
        // A row is divided by the size of its loads, so one that a robot cannot feel stays small.
        fn finish<T: Real>(line: &mut [T], sides: &mut [T], (size, carried): (T, T), error: T) {
            if let Some(sides) = sides.first_chunk_mut::<RATES>() {
                (sides[CORRECTION], sides[CARRIED]) = (-error, -carried);
            }
            if size > T::ZERO {
                line.iter_mut().chain(sides).for_each(|entry| *entry /= size);
            }
        }
        self.rows.clear();
        for (index, coordinate) in self.coordinates.iter().enumerate() {
            let wanted = goal.filter(|goal| goal.0 == index).map_or(T::ZERO, |goal| goal.1);
            let error = self.offset(world, index)? - wanted;
            if let Some((line, sides)) = self.rows.row(index) {
                sides.get_mut(RATES + index).into_iter().for_each(|rate| *rate = T::ONE);
                let spread = world.spread_coordinate(*coordinate, line)?;
                finish(line, sides, spread, error);
            }
        }
        let mut index = self.coordinates.len();
        world.visit_joint_errors(&mut |row, error| {
            if let Some((line, sides)) = self.rows.row(index) {
                let spread = world.spread_row(row, line);
                finish(line, sides, spread, error);
            }
            index += 1;
        });
        require(index == self.rows.pivots.len(), "perturbation", "not break a joint")
    }

    #[inline(never)]
    fn solve(
        &mut self,
        world: &World<'_, T>,
        goal: Option<(usize, T)>,
    ) -> Result<(), LinearizeError> {
        self.write_rows(world, goal)?;
        let (count, end) = (self.coordinates.len(), self.rows.pivots.len());
        for _ in 0..self.rank {
            self.rows.pivot(count..end, T::ZERO);
        }
        (0..count).try_for_each(|index| {
            let pivot = self.rows.pivot(index..index + 1, T::of(LEAST_PIVOT));
            pivot.ok_or(LinearizeError::Dependent { index })
        })
    }

    /// Moves one coordinate to `offset`, keeping the others and every joint.
    pub(super) fn place(
        &mut self,
        world: &mut World<'_, T>,
        index: usize,
        offset: T,
    ) -> Result<(), LinearizeError> {
        let (mut steps, mut strides) = (0, 0);
        while steps < NEWTON_STEPS {
            self.solve(world, Some((index, offset)))?;
            self.motion.fill(T::ZERO);
            self.rows.add_solution(CORRECTION, T::ONE, self.motion);
            let excess = world.fastest_turn(self.motion) / T::of(STRIDE);
            if excess > T::ONE {
                strides += 1;
                require(strides <= STRIDES, "perturbation", "turn no body by over 32 rad")?;
                self.motion.iter_mut().for_each(|entry| *entry /= excess);
            } else {
                steps += 1;
            }
            world.displace(self.motion);
        }
        let unit = self.origins.get(index).map_or(T::ONE, |origin| origin.unit);
        let slack = abs(offset) * T::of(0.01) + unit * T::of(4.0) * T::EPSILON;
        let reached = abs(self.offset(world, index)? - offset) <= slack;
        if reached { Ok(()) } else { Err(LinearizeError::Dependent { index }) }
    }

    /// Gives every body the velocity that goes with these rates.
    pub(super) fn set_rates(
        &mut self,
        world: &mut World<'_, T>,
        rate: &dyn Fn(usize) -> T,
    ) -> Result<(), LinearizeError> {
        self.solve(world, None)?;
        self.motion.fill(T::ZERO);
        self.rows.add_solution(CARRIED, T::ONE, self.motion);
        for index in 0..self.coordinates.len() {
            self.rows.add_solution(RATES + index, rate(index), self.motion);
        }
        world.set_motion(self.motion);
        Ok(())
    }

    /// Writes each coordinate's rate.
    #[inline(never)]
    pub(super) fn read_rates(
        &mut self,
        world: &World<'_, T>,
        rates: &mut [T],
    ) -> Result<(), LinearizeError> {
        world.read_motion(self.motion);
        for (rate, coordinate) in rates.iter_mut().zip(self.coordinates) {
            self.line.fill(T::ZERO);
            let (_, carried) = world.spread_coordinate(*coordinate, self.line)?;
            *rate = dot(self.motion, self.line) + carried;
        }
        Ok(())
    }

    /// The mass, or moment of inertia, of what a force along a coordinate acts on directly.
    pub(super) fn mass_along(
        &mut self,
        world: &World<'_, T>,
        coordinate: StateCoordinate,
    ) -> Result<T, Error> {
        self.motion.fill(T::ZERO);
        world.spread_coordinate(coordinate, self.motion)?;
        let square = dot(self.motion, self.motion);
        Ok(if square > T::ZERO { world.mass_form(self.motion) / square / square } else { T::ONE })
    }
}
