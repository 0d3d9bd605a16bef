//! The rows along one joint axis: its limits, motor, dry friction and spring. The world's hinges and
//! sliders, and robots' joints, share them.

use kinelet_math::{Real, abs, max, min, rolled};
use kinelet_solver::proximal::{Proximal, ProximalRow};

use crate::elastic::{Elastic, Ringing};
use crate::pool::NONE;
use crate::rows::{RowBuilder, Term};
use crate::servo::Servo;
use crate::step::{Estimate, Substep};
use crate::{JointCoordinate, Motor};

/// The places of the rows, in arrays of four.
const LIMIT: usize = 0;
const MOTOR: usize = 1;
const FRICTION: usize = 2;
const SPRING: usize = 3;

/// A joint axis in the middle of a substep, and what acts along it. Units are the joint's.
#[derive(Clone, Copy)]
pub(crate) struct DrivenAxis<'a, T: Real> {
    pub(crate) terms: &'a [Term<T>],
    pub(crate) coordinate: JointCoordinate<T>,
    /// Its rate at the start, and at the end if no velocity changed.
    pub(crate) rates: [T; 2],
    /// One radian, or a slider's size.
    pub(crate) unit: T,
    /// How far it is above its lower limit, and below its upper one.
    pub(crate) gaps: Option<[T; 2]>,
    pub(crate) motor: Option<&'a Motor<T>>,
    /// The least and the most force of dry friction.
    pub(crate) friction: Option<[T; 2]>,
    /// The stiffness and the stretch of its spring.
    pub(crate) spring: Option<[T; 2]>,
}

/// What those rows carried, which outlives the substep.
#[derive(Clone, Copy)]
pub(crate) struct DriveState<T> {
    /// Of the limit, the motor, friction and the spring, in the last substep.
    pub(crate) forces: [T; 4],
    /// Over the step so far, since a motor's target jumps as a step begins.
    pub(crate) mean_motor_force: T,
    /// Where dry friction took hold, while it holds.
    pub(crate) held_at: Option<JointCoordinate<T>>,
}

impl<T: Real> DriveState<T> {
    pub(crate) const IDLE: Self =
        Self { forces: [T::ZERO; 4], mean_motor_force: T::ZERO, held_at: None };

    /// Positive at the lower limit.
    pub(crate) fn limit_force(&self) -> T {
        self.forces[LIMIT]
    }

    pub(crate) fn motor_force(&self) -> T {
        self.forces[MOTOR]
    }

    pub(crate) fn friction_force(&self) -> T {
        self.forces[FRICTION]
    }

    /// Forgets the force of the limits, the motor or friction if that is no longer `present`.
    pub(crate) fn keep(&mut self, present: [bool; 3]) {
        for (force, present) in self.forces.iter_mut().zip(present) {
            *force = if present { *force } else { T::ZERO };
        }
        self.mean_motor_force = if present[MOTOR] { self.mean_motor_force } else { T::ZERO };
        self.held_at = self.held_at.filter(|_| present[FRICTION]);
    }
}

/// The rows of one axis in this substep.
#[derive(Clone, Copy)]
pub(crate) struct DriveRows<T> {
    indices: [u32; 4],
    /// Its motor, if that has no row.
    pub(crate) servo: Option<Servo<T>>,
    /// Whether the limit's row is for the upper limit, and whether an earlier solve has passed it.
    is_upper: bool,
    is_passed: bool,
    /// Whether dry friction held in the solve.
    holds: bool,
    /// The gaps to the limits at the end, if no velocity changed; infinite without limits.
    gaps: [T; 2],
    /// The least gap to end with: zero, unless it started past the limit.
    least_gap: T,
    /// The gap, or the slip, that is too small to correct.
    slop: T,
    ringing: [Ringing<T>; 2],
    /// The errors at the end of the limit's gap, and of the slip under dry friction.
    errors: [T; 2],
}

impl<T: Real> DriveRows<T> {
    pub(crate) const NONE: Self = Self {
        indices: [NONE; 4],
        servo: None,
        is_upper: false,
        is_passed: false,
        holds: false,
        gaps: [T::INFINITY; 2],
        least_gap: T::ZERO,
        slop: T::ZERO,
        ringing: [Ringing::NONE; 2],
        errors: [T::ZERO; 2],
    };

    /// Adds the rows, started from the last substep's forces. Returns whether there is any.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
        axis: &DrivenAxis<'_, T>,
        state: &DriveState<T>,
    ) -> bool {
        self.slop = axis.unit * T::of(1e-6) + abs(axis.coordinate.rest()) * T::of(4.0) * T::EPSILON;
        let limit = self.choose_limit(axis, state.forces[LIMIT], builder.substep);
        let has_motor = axis.motor.is_some() && self.servo.is_none();
        self.indices = [NONE; 4];
        let present = [limit.is_some(), has_motor, axis.friction.is_some(), axis.spring.is_some()];
        let has_rows = present[LIMIT] || present[MOTOR] || present[FRICTION] || present[SPRING];
        if has_rows {
            self.add_present(builder, &{ *axis }, state, present, limit);
        }
        has_rows
    }

    #[inline(never)]
    fn add_present(
        &mut self,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
        axis: &DrivenAxis<'_, T>,
        state: &DriveState<T>,
        present: [bool; 4],
        limit: Option<(T, bool)>,
    ) {
        let (substep, [rate, coasting]) = (builder.substep, axis.rates);
        let (h, mut is_first) = (substep.h, true);
        // The solver's tolerance can let a held joint creep for ever, and a gear magnifies that.
        let creep = state.held_at.map_or(T::ZERO, |held_at| axis.coordinate.since(&held_at));
        if abs(creep) > self.slop * T::HALF && creep * rate > self.slop * self.slop {
            builder.solver.solve_exactly();
        }
        for kind in rolled(0..4).filter(|&kind| present[kind]) {
            let added =
                if is_first { builder.add(axis.terms) } else { builder.solver.repeat_row() };
            let Some((index, row)) = added else { break };
            (self.indices[kind], is_first) = (index, false);
            (row.bias[0], row.speed) = (coasting, abs(coasting));
            row.impulse[0] = state.forces[kind] * substep.warm_start;
            let elastic = |stiffness, stretch, damping, rest_rate| Elastic {
                stiffness,
                damping,
                stretch,
                rate,
                rest_rate,
                damps_at_end: false,
                size: axis.unit,
            };
            match (kind, limit, axis.motor, axis.friction, axis.spring) {
                (LIMIT, Some((gap, is_locked)), ..) => self.stop(row, gap, is_locked, h),
                (MOTOR, _, Some(motor), ..) => {
                    (row.low, row.high) = (-motor.max_force() * h, motor.max_force() * h);
                    match motor.target_position().zip(motor.gains()) {
                        Some((target, (k, d))) => {
                            let law = elastic(
                                k,
                                axis.coordinate.since(&target),
                                d,
                                motor.target_velocity(),
                            );
                            self.ringing[0] = law.apply(row, substep);
                        }
                        None => {
                            row.bias[0] -= motor.target_velocity();
                            self.ringing[0] = Ringing::NONE;
                        }
                    }
                }
                (FRICTION, _, _, Some([low, high]), _) => (row.low, row.high) = (low * h, high * h),
                (.., Some([k, stretch])) => {
                    self.ringing[1] = elastic(k, stretch, T::ZERO, T::ZERO).apply(row, substep);
                }
                _ => {}
            }
        }
    }

    /// The gap to the limit that may be reached, if one may, and whether the limits leave no play.
    fn choose_limit(
        &mut self,
        axis: &DrivenAxis<'_, T>,
        force: T,
        substep: &Substep<T>,
    ) -> Option<(T, bool)> {
        self.gaps = [T::INFINITY; 2];
        let ([lower, upper], half) = (axis.gaps?, substep.h * T::HALF);
        let [before, after] = axis.rates.map(|rate| rate * half);
        self.gaps = [lower + after, upper - after];
        if !self.is_passed {
            self.is_upper = self.gaps[1] < self.gaps[0];
        }
        let (gap, start) =
            if self.is_upper { (upper, upper + before) } else { (lower, lower - before) };
        self.least_gap = min(start + substep.settings.push_out_speed * substep.h, T::ZERO);
        let is_near = gap < abs(after) * T::of(4.0) + axis.unit * T::of(1e-3);
        (is_near || self.is_passed || force != T::ZERO && gap < T::INFINITY)
            .then_some((gap, lower + upper <= self.slop))
    }

    /// Keeps the second drift from closing more than `gap`.
    fn stop(&self, row: &mut ProximalRow<T>, gap: T, is_locked: bool, h: T) {
        if is_locked {
            return;
        }
        let room = if gap > self.slop { (gap + gap) / h } else { T::ZERO };
        row.impulse[0] = if gap > self.slop { T::ZERO } else { row.impulse[0] };
        if self.is_upper {
            (row.bias[0], row.high) = (row.bias[0] - room, T::ZERO);
        } else {
            (row.bias[0], row.low) = (row.bias[0] + room, T::ZERO);
        }
    }

    /// Adds to the rate that the axis ends with if no velocity changes.
    #[inline(never)]
    pub(crate) fn shift(&self, solver: &mut Proximal<'_, T>, by: T) {
        for index in self.indices {
            solver.rows_mut().get_mut(index as usize).into_iter().for_each(|row| row.bias[0] += by);
        }
    }

    /// Notes how its springs ring, and whether this `change` in its rate takes it past a limit that has
    /// no row.
    #[inline(always)]
    pub(crate) fn review(
        &mut self,
        solver: &Proximal<'_, T>,
        change: T,
        h: T,
        estimate: &mut Estimate<T>,
    ) {
        for (ringing, kind) in self.ringing.iter().zip([MOTOR, SPRING]) {
            if let Some(row) = solver.rows().get(self.indices[kind] as usize) {
                estimate.note_ringing(ringing.error(row));
            }
        }
        let further = change * h * T::HALF;
        let [lower, upper] = [self.gaps[0] + further, self.gaps[1] - further];
        let has_row = self.indices[LIMIT] != NONE && self.is_upper == (upper < lower);
        if min(lower, upper) < -self.slop && !has_row {
            (self.is_upper, self.is_passed, estimate.passed_a_limit) = (upper < lower, true, true);
        }
    }

    /// Keeps the rows' forces, and returns their sum.
    #[inline(never)]
    pub(crate) fn record(
        &mut self,
        solver: &Proximal<'_, T>,
        state: &mut DriveState<T>,
        substep: &Substep<T>,
    ) -> T {
        // Unlike a product with `1 / h`, a division lets a steady force come back with the same bits.
        let mut sum = T::ZERO;
        for (force, index) in state.forces.iter_mut().zip(self.indices) {
            *force =
                solver.rows().get(index as usize).map_or(T::ZERO, |row| row.impulse[0] / substep.h);
            sum += *force;
        }
        if let Some(servo) = &self.servo {
            state.forces[MOTOR] = servo.force();
        }
        state.mean_motor_force = match substep.weight {
            weight if weight < T::ONE => {
                state.mean_motor_force + (state.forces[MOTOR] - state.mean_motor_force) * weight
            }
            _ => state.forces[MOTOR],
        };
        // In a loop, friction rows are redundant, and some reach their bound without slipping.
        self.holds = solver.rows().get(self.indices[FRICTION] as usize).is_some_and(|row| {
            let is_within = row.impulse[0] > row.low && row.impulse[0] < row.high;
            is_within || abs(row.rate()[0]) < abs(row.impulse[0]) * row.inverse_mass * T::of(1e-4)
        });
        self.is_passed = false;
        sum
    }

    /// Measures how far it has passed a limit or crept under friction. Returns the larger, as a share of
    /// what is left alone.
    #[inline(always)]
    pub(crate) fn measure(
        &mut self,
        state: &mut DriveState<T>,
        coordinate: &JointCoordinate<T>,
        gaps: impl FnOnce() -> Option<[T; 2]>,
    ) -> T {
        let mut worst = T::ZERO;
        if self.indices[LIMIT] != NONE
            && let Some(gaps) = gaps()
        {
            let spare = gaps[usize::from(self.is_upper)] - self.least_gap;
            self.errors[0] = if self.is_upper { -spare } else { spare };
            worst = -spare / self.slop;
        }
        if self.indices[FRICTION] == NONE || !self.holds {
            state.held_at = None;
            return worst;
        }
        self.errors[1] = coordinate.since(state.held_at.get_or_insert(*coordinate));
        // Creep asks for one correction and no more, since a limit or a loop may have to overcome it.
        max(worst, min(abs(self.errors[1]) / self.slop, T::TWO))
    }

    /// Asks the correction of positions to undo what was measured.
    #[inline(always)]
    pub(crate) fn set_position_errors(&self, solver: &mut Proximal<'_, T>, h: T) {
        if let Some(row) = solver.rows_mut().get_mut(self.indices[LIMIT] as usize) {
            row.bias[0] = self.errors[0] / h;
        }
        let Some(row) = solver.rows_mut().get_mut(self.indices[FRICTION] as usize) else { return };
        if self.holds {
            // Friction that only just holds its load must also be able to take back its creep.
            (row.bias[0], row.low, row.high) =
                (self.errors[1] / h, row.low + row.low, row.high + row.high);
        } else {
            // Friction that slides must not stop that, as through a gear it could.
            (row.low, row.high) = (row.impulse[0], row.impulse[0]);
        }
    }

    /// After the corrections, writes off any creep that they could not undo.
    #[inline(always)]
    pub(crate) fn finish(&self, state: &mut DriveState<T>, coordinate: &JointCoordinate<T>) {
        if abs(self.errors[1]) > self.slop {
            state.held_at = state.held_at.and(Some(*coordinate));
        }
    }
}
