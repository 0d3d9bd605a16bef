//! A joint that closes a loop: three linear and three angular rows, in the joint's axes on `a`.
//!
//! Its rows hold the relative velocity at the *end* of the substep at zero. That velocity is the one at
//! the start, plus `h κ`, plus `J Δv`, where `κ` is the relative acceleration that the mean velocities
//! give by themselves. What gap this leaves is of third order, and is closed in position alone.

use kinelet_math::{Real, Vector3, Wrench, abs, clamp, max, norm, rolled};
use kinelet_solver::proximal::Proximal;

use super::geometry::Directions;
use super::singular::{BEND, MOST_CORRECTION, SLACK, Singular};
use super::{Joint, JointKind};
use crate::BodyKind;
use crate::body::{Body, zero};
use crate::forest::Forest;
use crate::mechanisms::Solved;
use crate::pool::NONE;
use crate::rows::{EMPTY_ROW, RowBuilder};
use crate::step::Substep;
use crate::triples::Triples;

/// The angle, rad, within which axes are parallel but for rounding.
const PARALLEL: f64 = 1e-6;

/// The share of its bodies' speed beyond which a rate in a row is an impact.
const OPENING: f64 = 1e-3;

/// Each array is for the linear and then the angular rows.
#[derive(Clone, Copy)]
pub(super) struct Closure<T: Real> {
    /// The solver's rows, and that of a damper on the free axis. A gear has only the first.
    pub(super) rows: [u32; 2],
    pub(super) damper: u32,
    /// Which of each three act.
    acts: [[bool; 3]; 2],
    /// Those of its rows, at the poses of the last stage that needed them.
    directions: Directions<T>,
    /// Whether that was the measuring of its errors, and no pose has been set since.
    pub(super) is_measured: bool,
    /// The rates at the start of the substep.
    start: [Vector3<T>; 2],
    /// `κ`.
    curvature: [Vector3<T>; 2],
    singular: [Singular<T>; 2],
    /// The errors at the end, m and rad.
    pub(super) errors: [Vector3<T>; 2],
    /// Their size, as a share of the joint's.
    pub(super) error: T,
}

impl<T: Real> Closure<T> {
    pub(super) const NONE: Self = Self {
        rows: [NONE; 2],
        damper: NONE,
        acts: [[false; 3]; 2],
        directions: Directions::NONE,
        is_measured: false,
        start: [zero(); 2],
        curvature: [zero(); 2],
        singular: [Singular::NONE; 2],
        errors: [zero(); 2],
        error: T::ZERO,
    };

    /// Makes this the closure of a gear, which has a single row.
    pub(super) fn hold_one_row(&mut self, index: u32) {
        (self.rows, self.acts[0]) = ([index, NONE], [true, false, false]);
    }

    /// The rate of the last row of a `block` at the start, and at the end if no velocity changed.
    pub(super) fn free_rates(&self, block: usize, h: T) -> [T; 2] {
        let start = self.start[block % 2].z;
        [start, start + self.curvature[block % 2].z * h]
    }

    /// Changes the bias of each row that acts.
    fn change_biases(&self, solver: &mut Proximal<'_, T>, change: impl Fn(T, usize, usize) -> T) {
        for block in 0..2 {
            let Some(row) = solver.rows_mut().get_mut(self.rows[block] as usize) else { continue };
            for lane in (0..3).filter(|&lane| self.acts[block][lane]) {
                row.bias[lane] = change(row.bias[lane], block, lane);
            }
        }
    }

    #[inline(never)]
    pub(super) fn set_position_errors(&self, solver: &mut Proximal<'_, T>, h: T) {
        let errors = [0, 1].map(|block| {
            self.singular[block].stretched(&self.errors[block], T::of(MOST_CORRECTION))
        });
        self.change_biases(solver, |_, block, lane| errors[block].data.0[0][lane] / h);
    }
}

impl<T: Real> Joint<T> {
    /// Finds the directions of its rows at the present poses, and returns from `a`'s anchor to `b`'s.
    #[inline(never)]
    fn find_directions(&mut self, ends: [&Body<T>; 2]) -> Vector3<T> {
        let separation;
        (self.closure.directions, separation) = self.directions_and_separation(ends);
        separation
    }

    /// The rates of its rows, along the directions that it has.
    #[inline(never)]
    fn rates(&self, [a, b]: [&Body<T>; 2]) -> [Vector3<T>; 2] {
        let directions = &self.closure.directions;
        let relative = b.now.velocity.shifted(&directions.levers[1])
            - a.now.velocity.shifted(&directions.levers[0]);
        directions.along(&relative.linear, &relative.angular)
    }

    /// Notes those at the start.
    pub(super) fn note_start_rates(&mut self, ends: [&Body<T>; 2]) {
        if !core::mem::take(&mut self.closure.is_measured) {
            self.find_directions(ends);
        }
        self.closure.start = self.rates(ends);
    }

    /// Whether its rows' rates at the start are a fair share of its bodies' speed.
    #[cold]
    #[inline(never)]
    pub(super) fn opens_a_loop(&self, [a, b]: [&Body<T>; 2]) -> bool {
        let speed = |end: &Body<T>| {
            norm(&end.now.velocity.linear) + norm(&end.now.velocity.angular) * self.size
        };
        let (least, held) = ((speed(a) + speed(b)) * T::of(OPENING), self.held_rows());
        rolled(held.as_flattened().iter().enumerate()).any(|(row, &is_held)| {
            let rate = self.closure.start[row / 3 % 2].data.0[0][row % 3];
            is_held && abs(rate) * if row < 3 { T::ONE } else { self.size } > least
        })
    }

    /// `κ`: the acceleration of `b` as seen from `a`, if no coordinate has any.
    #[inline(never)]
    fn curvature(&self, ends: [&Body<T>; 2], forest: &Forest<'_, T>) -> [Vector3<T>; 2] {
        let directions = &self.closure.directions;
        let [mean_a, bias_a] = forest.motion_at(ends[0], &directions.levers[0]);
        let [mean_b, bias_b] = forest.motion_at(ends[1], &directions.levers[1]);
        let (relative, bias, carrier) = (mean_b - mean_a, bias_b - bias_a, mean_a.angular);
        let linear = bias.linear - (carrier + carrier).cross(&relative.linear);
        let mut curvature =
            directions.along(&linear, &(bias.angular - carrier.cross(&relative.angular)));
        // The rows of these two kinds also turn as seen from `a`.
        if self.kind == JointKind::Distance {
            let across = relative.linear.cross(&directions.axes[0][0]);
            curvature[0].x +=
                across.dot(&across) / max(norm(&self.separation(ends)), self.size * T::of(1e-6));
        } else if self.kind == JointKind::Universal {
            let [u, v] = self.crossed_axes(ends);
            curvature[1].z += u.cross(&relative.angular.cross(&v)).dot(&relative.angular);
        }
        curvature
    }

    /// `J Δv`, if the accelerations stay as they were.
    #[cold]
    #[inline(never)]
    fn guessed_change(
        directions: &Directions<T>,
        ends: [&Body<T>; 2],
        forest: &Forest<'_, T>,
        substep: &Substep<T>,
    ) -> [Vector3<T>; 2] {
        let [a, b] = [0, 1].map(|side| {
            forest.guessed_change_of(ends[side], substep).shifted(&directions.levers[side])
        });
        directions.along(&(b.linear - a.linear), &(b.angular - a.angular))
    }

    #[inline(never)]
    pub(super) fn add_closure_rows(
        &mut self,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
    ) -> Option<()> {
        let (forest, mut triples) = (builder.forest, Triples::between(self.bodies, builder)?);
        let (ends, substep) = (triples.sides.ends, triples.substep);
        self.find_directions(ends);
        let mut seconds = substep.warm_start;
        if forest.is_jammed {
            // Rows with no bias and no first impulse can only take energy out, however they contradict each other.
            seconds = T::ZERO;
            (self.closure.start, self.closure.curvature) = (self.rates(ends), [zero(); 2]);
        } else {
            self.closure.curvature = self.curvature(ends, forest);
        }
        // Rounding goes with the bodies' whole speed, and the loop's own motion with how they turn.
        let spin = norm(&ends[0].now.velocity.angular) + norm(&ends[1].now.velocity.angular);
        let linear = ends[0].now.velocity.linear.map(abs) + ends[1].now.velocity.linear.map(abs);
        let whole_speed = spin * self.size + linear.x + linear.y + linear.z;
        let tree_mass = triples.sides.nodes.map(|node| node.map_or(T::ZERO, |it| it.tree_mass));
        let (mut held, directions) = (self.held_rows(), &self.closure.directions);
        // The hinges of a planar mechanism cannot tilt it, which is quicker to see than to compute.
        let [.., normal] = &directions.axes[1];
        let tilts =
            |axis: &Vector3<T>| axis.cross(normal).norm_squared() > T::of(PARALLEL * PARALLEL);
        if held[1] == [true, true, false] && !forest.turns_between(ends.map(|end| end.node), tilts)
        {
            held[1] = [false; 3];
        }
        // Angular rows are compared with linear ones as arcs at the joint's size.
        let mut scale = T::ZERO;
        self.closure.rows = [NONE; 2];
        for block in rolled(0..2) {
            self.closure.singular[block].clear();
            if held[block] == [false; 3] {
                continue;
            }
            let mut axes = directions.axes[block];
            (0..3).filter(|&lane| !held[block][lane]).for_each(|lane| axes[lane] = zero());
            let (index, row) = triples.add(&axes, (block == 0).then_some(&directions.levers))?;
            let length = if block == 0 { T::ONE } else { self.size };
            scale = max(scale, row.inverse_mass * length * length);
            (row.inverse_mass, row.speed) = (scale / (length * length), whole_speed / length);
            // A planar mechanism cannot move out of its plane, so those rows hold only rounding.
            let (diagonal, empty) = (row.diagonal(), row.inverse_mass * T::of(EMPTY_ROW));
            // A light link makes some rows much larger than others, and that is no singular pose.
            let whole = T::ONE / (max(tree_mass[0], tree_mass[1]) * length * length);
            let largest = clamp(row.inverse_mass * T::of(3.0), whole, whole * T::of(30.0));
            if max(diagonal[0], max(diagonal[1], diagonal[2])) <= empty {
                triples.remove_last();
                continue;
            }
            self.closure.rows[block] = index;
            let acts = &mut self.closure.acts[block];
            for lane in rolled(0..3) {
                acts[lane] = diagonal[lane] > empty;
                if !acts[lane] && diagonal[lane] > T::ZERO {
                    triples.solver.erase(index, lane);
                }
            }
            let singular = &mut self.closure.singular[block];
            singular.find(
                triples.solver,
                index,
                *acts,
                largest,
                spin * substep.h,
                forest.is_gaining(),
            );
            let mut rates = self.closure.start[block] + self.closure.curvature[block] * substep.h;
            let load = if block == 0 { &self.reaction.force } else { &self.reaction.torque };
            let mut guess = Vector3::new(axes[0].dot(load), axes[1].dot(load), axes[2].dot(load));
            if singular.is_some() {
                let change = Self::guessed_change(directions, ends, forest, substep)[block];
                let falling =
                    norm(&substep.gravity) * substep.settings.solver_tolerance * T::of(4.0);
                let noise = (spin * spin * self.size * T::of(BEND) + falling) * substep.h
                    + whole_speed * T::of(8.0) * T::EPSILON;
                let change = singular.denoised(&change, noise / length);
                let kept = singular
                    .shrunk(&(rates + change), spin * self.size / length * T::of(SLACK))
                    - change;
                (rates, guess) =
                    (singular.stretched(&kept, T::INFINITY), singular.unstretched(&guess));
            }
            let row = triples.solver.rows_mut().get_mut(index as usize)?;
            for lane in (0..3).filter(|&lane| acts[lane]) {
                row.bias[lane] = rates.data.0[0][lane];
                row.impulse[lane] = guess.data.0[0][lane] * seconds;
            }
        }
        Some(())
    }

    /// Finds `κ` again, for the forest's new mean velocities.
    #[inline(never)]
    pub(super) fn update_closure_rows(
        &mut self,
        solver: &mut Proximal<'_, T>,
        ends: [&Body<T>; 2],
        forest: &Forest<'_, T>,
        h: T,
    ) {
        if forest.is_jammed {
            return;
        }
        let new = self.curvature(ends, forest);
        let old = core::mem::replace(&mut self.closure.curvature, new);
        let more = [0, 1].map(|block| (new[block] - old[block]) * h);
        let regular =
            [0, 1].map(|block| self.closure.singular[block].shrunk(&more[block], T::INFINITY));
        self.closure
            .change_biases(solver, |bias, block, lane| bias + regular[block].data.0[0][lane]);
        if self.drive().is_some() {
            self.drive_rows.shift(solver, more[self.free_block()].z);
        }
    }

    /// The loads on both bodies of its reaction, as far as its rows can carry that at these poses.
    #[inline(never)]
    pub(super) fn held_loads(&self) -> [Wrench<T>; 2] {
        let directions = &self.closure.directions;
        let forces = directions.along(&self.reaction.force, &self.reaction.torque);
        directions.on_bodies(&directions.sum(&forces))
    }

    /// The load on `b` of its rows' impulses, about its anchor, and whether those are still the warm start's.
    #[inline(never)]
    fn impulse(&self, solver: &Proximal<'_, T>) -> (Wrench<T>, bool) {
        let (mut parts, mut is_kept) = ([zero(); 2], true);
        for block in 0..2 {
            let Some(row) = solver.rows().get(self.closure.rows[block] as usize) else { continue };
            let (singular, mut own) = (&self.closure.singular[block], row.impulse.into());
            if singular.is_some() {
                own = singular.stretched(&{ own }, T::INFINITY);
            }
            let [u, v, n] = &self.closure.directions.axes[block];
            (parts[block], is_kept) =
                (u * own.x + v * own.y + n * own.z, is_kept && !row.is_updated);
        }
        (Wrench::new(parts[0], parts[1]), is_kept)
    }

    /// The work, J, that its rows do in the substep, beyond what its gap's tolerance explains. An exact
    /// joint does none.
    #[inline(never)]
    pub(super) fn work(
        &self,
        solved: &Solved<'_, '_, T>,
        ends: [&Body<T>; 2],
        forest: &Forest<'_, T>,
    ) -> T {
        let directions = &self.closure.directions;
        let impulse = self.impulse(solved.solver).0;
        let [a, b] = ends.map(|end| end.now.velocity + end.change(forest) * T::HALF);
        let [on_a, on_b] = directions.on_bodies(&impulse);
        let rate =
            max(solved.substep.settings.gap_tolerance, T::of(4.0) * T::EPSILON) / solved.substep.h;
        on_a.power(&a) + on_b.power(&b)
            - (norm(&impulse.force) * self.size + norm(&impulse.torque)) * rate
    }

    /// Keeps its rows' load as its reaction, and counts that against its bodies' own joints.
    #[inline(never)]
    pub(super) fn record_closure(
        &mut self,
        solver: &Proximal<'_, T>,
        ends: [&Body<T>; 2],
        forest: &mut Forest<'_, T>,
        h: T,
    ) {
        let (impulse, is_kept) = self.impulse(solver);
        let reaction = impulse * (T::ONE / h);
        // A steady load keeps its bits, which each trip to the rows and back would wear away.
        let size = |it: Wrench<T>| norm(&it.force) * self.size + norm(&it.torque);
        if !(is_kept && size(reaction - self.reaction) < size(reaction) * T::of(8.0) * T::EPSILON) {
            self.reaction = reaction;
        }
        for (end, load) in ends.into_iter().zip(self.closure.directions.on_bodies(&self.reaction)) {
            forest.relieve(end, &load);
            if end.kind == BodyKind::Kinematic {
                // A kinematic body drives the loop.
                forest.add_power(-load.power(&end.now.velocity));
            }
        }
    }

    /// Measures its errors, and returns their size as a share of its own.
    #[inline(never)]
    pub(super) fn measure_closure(&mut self, ends: [&Body<T>; 2], tolerance: T) -> T {
        let separation = self.find_directions(ends);
        let (mut errors, is_flipped) =
            self.errors_along(&self.closure.directions.axes[0], &separation, ends);
        self.closure.is_measured = true;
        if self.drive().is_some() {
            self.now.travel =
                self.travel_along(&self.closure.directions.axes[0], &separation, ends[1]);
        }
        for ((error, singular), length) in
            errors.iter_mut().zip(&self.closure.singular).zip([self.size, T::ONE])
        {
            if singular.is_some() {
                *error = singular.shrunk(error, length * tolerance);
            }
        }
        let [linear, angular] = errors;
        self.closure.errors = errors;
        let square = linear.dot(&linear) / (self.size * self.size) + angular.dot(&angular);
        self.closure.error = if is_flipped { T::ONE } else { kinelet_math::sqrt(square) };
        self.closure.error
    }
}
