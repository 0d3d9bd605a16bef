//! The joints' part in each stage of a substep.

use kinelet_math::{Real, Wrench, abs, max};
use kinelet_robot::articulated::Axis;
use kinelet_solver::proximal::Proximal;

use super::{Joint, JointCoordinate, JointKind, Joints};
use crate::body::{Bodies, Body};
use crate::forest::{Forest, Stale};
use crate::mechanisms::{Element, Motors, Solved};
use crate::pool::NONE;
use crate::rows::RowBuilder;
use crate::step::{Estimate, Substep};
use crate::{BodyKind, Fault, JointHandle};

impl<T: Real> Joints<'_, T> {
    /// Takes each travel from the poses that the caller has set.
    pub(crate) fn remeasure(&mut self, bodies: &Bodies<'_, T>) {
        for (_, joint) in self.iter_mut().filter(|(_, joint)| joint.drive().is_some()) {
            let Some(travel) = bodies.pair(joint.bodies).map(|ends| joint.travel_near(ends)) else {
                continue;
            };
            if core::mem::replace(&mut joint.now.travel, travel) != travel {
                joint.drive_state.held_at = None;
            }
        }
        self.measure_gears();
    }

    /// Calls `visit` with each busy joint and its index.
    fn each_busy(&mut self, mut visit: impl FnMut(u32, &mut Joint<T>)) {
        let mut index = self.first_busy;
        while let Some(joint) = self.at_mut(index) {
            visit(core::mem::replace(&mut index, joint.next_busy), joint);
        }
    }

    /// Calls `visit` with each joint that closes a loop, and its bodies.
    fn each_closure(
        &mut self,
        bodies: &Bodies<'_, T>,
        mut visit: impl FnMut(&mut Joint<T>, [&Body<T>; 2]),
    ) {
        self.each_busy(|_, joint| {
            if let Some(ends) = bodies.pair(joint.bodies).filter(|_| joint.closes_a_loop()) {
                visit(joint, ends);
            }
        });
    }
}

impl<T: Real> Joint<T> {
    /// Keeps the `load` that it passed on to its node as its reaction.
    fn take_reaction(&mut self, mut load: Wrench<T>, axes: &[Axis<T>], bodies: &Bodies<'_, T>) {
        if let Some(axis) = axes.get(self.axis as usize).filter(|_| self.drive().is_some()) {
            if axis.turns {
                load.torque -= axis.direction * axis.direction.dot(&load.torque);
            } else {
                load.force -= axis.direction * axis.direction.dot(&load.force);
            }
        }
        self.reaction = load;
        if self.is_reversed
            && let Some(ends) = bodies.pair(self.bodies)
        {
            self.reaction = -self.reaction.shifted(&self.separation(ends));
        }
    }

    /// Brings a hinge's or slider's travel up to date, unless it closes a loop, whose errors do that.
    #[inline(always)]
    fn follow(&mut self, forest: &mut Forest<'_, T>, bodies: &Bodies<'_, T>) -> Option<()> {
        self.drive()?;
        let Some(own) = forest.coordinate(self.axis) else {
            if !self.is_active() {
                self.now.travel = self.travel(bodies.pair(self.bodies)?);
            }
            return Some(());
        };
        let (mut turns, mut rest) = (self.now.travel.turns(), own.position);
        if abs(rest) > T::PI && self.kind == JointKind::Hinge {
            let more;
            (more, rest) = forest.unwind(self.node, self.axis)?;
            turns = turns.wrapping_add(more.into());
        }
        self.now.travel = JointCoordinate::from_turns(turns, rest);
        Some(())
    }

    /// Whether its reaction, with the force of its limits, is more than it can bear.
    #[inline(never)]
    fn is_overloaded(&self) -> bool {
        let Wrench { force, torque } = self.reaction;
        let mut squares = [force.dot(&force), torque.dot(&torque)];
        squares[self.free_block()] +=
            self.drive_state.limit_force() * self.drive_state.limit_force();
        (0..2).any(|k| squares[k] > self.strength[k] * self.strength[k])
    }
}

/// Whether a kinematic body drives a loop. Its velocity may jump in any step, and the impulse that this takes
/// is part of that step's reaction.
fn is_driven<T: Real>(ends: [&Body<T>; 2]) -> bool {
    ends.iter().any(|end| end.kind == BodyKind::Kinematic)
}

impl<T: Real> Element<T> for Joints<'_, T> {
    fn begin_step(&mut self) {
        self.iter_mut().for_each(|(_, joint)| joint.rollback = joint.now);
    }

    fn begin_substep(&mut self, forest: &Forest<'_, T>, bodies: &Bodies<'_, T>) {
        let mut last = NONE;
        for (key, joint) in self.iter_mut().filter(|(_, joint)| joint.is_busy()) {
            joint.next_busy = core::mem::replace(&mut last, key.index);
        }
        self.first_busy = last;
        self.each_closure(bodies, |joint, ends| {
            joint.closure.is_measured &= forest.is_continuous && !is_driven(ends);
            joint.note_start_rates(ends);
        });
    }

    fn opens_a_loop(&self, bodies: &Bodies<'_, T>) -> bool {
        let mut closures = self.iter().filter(|(_, joint)| joint.closes_a_loop());
        closures.any(|(_, it)| {
            bodies.pair(it.bodies).is_some_and(|ends| !is_driven(ends) && it.opens_a_loop(ends))
        })
    }

    fn add_impact_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) {
        self.each_busy(|_, joint| {
            if joint.closes_a_loop()
                && builder.bodies.pair(joint.bodies).is_some_and(|ends| !is_driven(ends))
            {
                joint.add_closure_rows(builder);
            }
        });
    }

    fn apply_forces(
        &mut self,
        forest: &mut Forest<'_, T>,
        bodies: &Bodies<'_, T>,
        h: T,
        motors: Motors,
    ) {
        self.each_busy(|_, joint| {
            let Some(drive) = joint.drive() else { return };
            if joint.node != NONE {
                forest.drive(joint.axis, drive.force, drive.damping, h);
            } else if drive.force != T::ZERO {
                forest.apply(bodies, &joint.axis_terms(bodies, T::ONE), drive.force);
            }
            let may_be_servo = drive.motor.is_some() && motors == Motors::Servos;
            joint.drive_rows.servo = if may_be_servo { joint.apply_servo(forest, h) } else { None };
        });
    }

    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) {
        self.each_busy(|_, joint| {
            if joint.closes_a_loop() {
                joint.add_closure_rows(builder);
            }
            if joint.has_drive_rows() {
                joint.add_drive_rows(builder);
            }
        });
        if self.gears > 0 {
            self.add_gear_rows(builder);
        }
    }

    fn update_rows(
        &mut self,
        solver: &mut Proximal<'_, T>,
        forest: &Forest<'_, T>,
        bodies: &Bodies<'_, T>,
        h: T,
    ) {
        self.each_closure(bodies, |joint, ends| joint.update_closure_rows(solver, ends, forest, h));
    }

    fn hold(&self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) -> T {
        let mut work = T::ZERO;
        for (_, joint) in self.iter().filter(|(_, joint)| joint.closes_a_loop()) {
            let Some(ends) = solved.bodies.pair(joint.bodies) else { continue };
            ends.into_iter()
                .zip(joint.held_loads())
                .for_each(|(end, load)| forest.hold_load(end, &load));
            work += joint.work(solved, ends, forest);
        }
        work
    }

    fn review(
        &mut self,
        solved: &Solved<'_, '_, T>,
        forest: &Forest<'_, T>,
        estimate: &mut Estimate<T>,
    ) {
        self.each_busy(|_, joint| {
            if !joint.has_drive_rows() {
                return;
            }
            let change = joint.axis_change(forest, solved.bodies);
            joint.drive_rows.review(solved.solver, change, solved.substep.h, estimate);
            if let Some(servo) = &mut joint.drive_rows.servo {
                servo.review(joint.axis, forest, solved.substep, estimate);
            }
        });
    }

    fn record(&mut self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) {
        let Solved { solver, bodies, substep } = *solved;
        self.each_busy(|_, joint| {
            if let Some(ends) = bodies.pair(joint.bodies).filter(|_| joint.closes_a_loop()) {
                joint.record_closure(solver, ends, forest, substep.h);
            }
            if joint.has_drive_rows() {
                let damper = solver.rows().get(joint.closure.damper as usize);
                let force = joint.drive_rows.record(solver, &mut joint.drive_state, substep)
                    + damper.map_or(T::ZERO, |row| row.impulse[0] / substep.h);
                forest.apply(bodies, &joint.axis_terms(bodies, T::ONE), force);
            }
        });
        if self.gears > 0 {
            self.record_gears(solved, forest);
        }
    }

    fn read_reactions(&mut self, forest: &mut Forest<'_, T>, bodies: &Bodies<'_, T>, h: T) {
        forest.find_reactions(bodies, h, |index, load, axes| {
            self.at_mut(index)
                .into_iter()
                .for_each(|joint| joint.take_reaction(load, axes, bodies));
        });
    }

    fn measure(
        &mut self,
        forest: &mut Forest<'_, T>,
        bodies: &Bodies<'_, T>,
        substep: &Substep<T>,
    ) -> T {
        let (mut worst, mut gap) = (T::ZERO, T::ZERO);
        let tolerance = max(substep.settings.gap_tolerance, T::of(4.0) * T::EPSILON);
        self.iter_mut().for_each(|(_, joint)| _ = joint.follow(forest, bodies));
        self.each_busy(|_, joint| {
            if let Some(ends) = bodies.pair(joint.bodies).filter(|_| joint.closes_a_loop()) {
                gap = max(gap, joint.measure_closure(ends, tolerance));
            }
            if joint.has_drive_rows() {
                worst = max(worst, joint.measure_drive());
            }
        });
        if self.gears > 0 {
            gap = max(gap, self.measure_gears());
        }
        max(worst, gap / tolerance)
    }

    fn set_position_errors(&self, solver: &mut Proximal<'_, T>, h: T) {
        for (_, joint) in self.iter().filter(|(_, joint)| joint.is_active()) {
            if joint.node == NONE {
                joint.closure.set_position_errors(solver, h);
            }
            if joint.has_drive_rows() {
                joint.drive_rows.set_position_errors(solver, h);
            }
        }
    }

    fn finish(&mut self, forest: &mut Forest<'_, T>, substep: &Substep<T>) -> Result<(), Fault> {
        let mut torn = None;
        self.each_busy(|index, joint| {
            if joint.has_drive_rows() {
                joint.drive_rows.finish(&mut joint.drive_state, &joint.now.travel);
            }
            if joint.is_breakable() && joint.is_overloaded() {
                joint.now.broken = true;
                joint.release();
                forest.invalidate(Stale::Everything);
            } else if joint.node == NONE && joint.closure.error > substep.settings.gap_limit {
                torn = Some(index);
            }
        });
        let Some((key, joint)) = torn.and_then(|index| self.key(index).zip(self.at(index))) else {
            return Ok(());
        };
        let shares = [joint.closure.error, substep.settings.gap_limit];
        let [gap, limit] = shares.map(|share| (share * joint.size).as_f64() as f32);
        Err(Fault::Gap { joint: JointHandle(key), gap, limit })
    }

    fn undo_step(&mut self, _: &mut Forest<'_, T>, _: &mut Bodies<'_, T>) {
        for (_, joint) in self.iter_mut() {
            joint.now = joint.rollback;
            joint.release();
        }
    }
}
