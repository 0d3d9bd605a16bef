//! The joints' part in each stage of a substep.

use kinelet_math::{Real, Wrench, max};
use kinelet_solver::proximal::Proximal;

use super::{Joint, JointCoordinate, JointKind, Joints};
use crate::body::{Bodies, Body};
use crate::forest::{Forest, Stale};
use crate::mechanisms::{Element, Motors, Solved};
use crate::pool::NONE;
use crate::rows::RowBuilder;
use crate::step::{Estimate, Substep};
use crate::{Fault, JointHandle};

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

    /// Each joint that closes a loop, with its bodies.
    #[inline(always)]
    fn closures<'b>(
        &mut self,
        bodies: &'b Bodies<'_, T>,
    ) -> impl Iterator<Item = (&mut Joint<T>, [&'b Body<T>; 2])> {
        let closures = self.iter_mut().filter(|(_, joint)| joint.closes_a_loop());
        closures.filter_map(|(_, joint)| bodies.pair(joint.bodies).map(|ends| (joint, ends)))
    }
}

impl<T: Real> Joint<T> {
    /// Reads the reaction of a joint that carries a node.
    #[inline(always)]
    fn read_reaction(&mut self, forest: &Forest<'_, T>, bodies: &Bodies<'_, T>) -> Option<()> {
        let ((node, _, axes), ends) = (forest.joint(self.node)?, bodies.pair(self.bodies)?);
        let mut load = node.transmitted;
        if let ([axis], Some(_)) = (axes, self.drive()) {
            let along = axis.direction * axis.project(&load);
            *(if axis.turns { &mut load.torque } else { &mut load.force }) -= along;
        }
        let is_reversed = ends[0].node == self.node;
        self.reaction = if is_reversed { -load.shifted(&self.separation(ends)) } else { load };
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

impl<T: Real> Element<T> for Joints<'_, T> {
    fn begin_step(&mut self) {
        self.iter_mut().for_each(|(_, joint)| joint.rollback = joint.now);
    }

    fn begin_substep(&mut self, bodies: &Bodies<'_, T>) {
        self.closures(bodies).for_each(|(joint, ends)| joint.note_start_rates(ends));
    }

    fn apply_forces(
        &mut self,
        forest: &mut Forest<'_, T>,
        bodies: &Bodies<'_, T>,
        h: T,
        motors: Motors,
    ) {
        for (_, joint) in self.iter_mut().filter(|(_, joint)| joint.is_active()) {
            let Some(drive) = joint.drive() else { continue };
            if joint.node != NONE {
                forest.drive(joint.axis, drive.force, drive.damping, h);
            } else if drive.force != T::ZERO {
                forest.apply(bodies, &joint.axis_terms(bodies, T::ONE), drive.force);
            }
            let may_be_servo = drive.motor.is_some() && motors == Motors::Servos;
            joint.drive_rows.servo = if may_be_servo { joint.apply_servo(forest, h) } else { None };
        }
    }

    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) {
        for (_, joint) in self.iter_mut().filter(|(_, joint)| joint.is_active()) {
            if joint.closes_a_loop() {
                joint.add_closure_rows(builder);
            }
            if joint.has_drive_rows() {
                joint.add_drive_rows(builder);
            }
        }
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
        self.closures(bodies)
            .for_each(|(joint, ends)| joint.update_closure_rows(solver, ends, forest, h));
    }

    fn hold(&self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) -> T {
        let mut work = T::ZERO;
        for (_, joint) in self.iter().filter(|(_, joint)| joint.closes_a_loop()) {
            let Some(ends) = solved.bodies.pair(joint.bodies) else { continue };
            ends.into_iter()
                .zip(joint.held_loads(ends))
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
        for (_, joint) in self.iter_mut().filter(|(_, joint)| joint.has_drive_rows()) {
            let change = joint.axis_change(forest, solved.bodies);
            joint.drive_rows.review(solved.solver, change, solved.substep.h, estimate);
            if let Some(servo) = &mut joint.drive_rows.servo {
                servo.review(joint.axis, forest, solved.substep, estimate);
            }
        }
    }

    fn record(&mut self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) {
        let Solved { solver, bodies, substep } = *solved;
        for (_, joint) in self.iter_mut() {
            if let Some(ends) = bodies.pair(joint.bodies).filter(|_| joint.closes_a_loop()) {
                joint.record_closure(solver, ends, forest, substep.h);
            }
            if joint.has_drive_rows() {
                let damper = solver.rows().get(joint.closure.damper as usize);
                let force = joint.drive_rows.record(solver, &mut joint.drive_state, substep)
                    + damper.map_or(T::ZERO, |row| row.impulse[0] / substep.h);
                forest.apply(bodies, &joint.axis_terms(bodies, T::ONE), force);
            }
        }
        if self.gears > 0 {
            self.record_gears(solved, forest);
        }
    }

    fn read_reactions(&mut self, forest: &mut Forest<'_, T>, bodies: &Bodies<'_, T>, h: T) {
        forest.find_reactions(bodies, h);
        self.iter_mut().for_each(|(_, joint)| _ = joint.read_reaction(forest, bodies));
    }

    fn measure(
        &mut self,
        forest: &mut Forest<'_, T>,
        bodies: &Bodies<'_, T>,
        substep: &Substep<T>,
    ) -> T {
        let (mut worst, mut gap) = (T::ZERO, T::ZERO);
        let tolerance = max(substep.settings.gap_tolerance, T::of(4.0) * T::EPSILON);
        for (_, joint) in self.iter_mut() {
            let Some(ends) = bodies.pair(joint.bodies) else { continue };
            if joint.closes_a_loop() {
                gap = max(gap, joint.measure_closure(ends, tolerance));
            }
            if joint.drive().is_none() {
                continue;
            }
            let turns = if joint.kind == JointKind::Hinge {
                forest.unwind(joint.node, joint.axis)
            } else {
                0
            };
            joint.now.travel = match forest.coordinate(joint.axis) {
                Some(own) => JointCoordinate::from_turns(
                    joint.now.travel.turns().wrapping_add(turns.into()),
                    own.position,
                ),
                None => joint.travel(ends),
            };
            if joint.has_drive_rows() {
                worst = max(worst, joint.measure_drive());
            }
        }
        if self.gears > 0 {
            gap = max(gap, self.measure_gears());
        }
        max(worst, gap / tolerance)
    }

    fn aim(&self, solver: &mut Proximal<'_, T>, h: T) {
        for (_, joint) in self.iter().filter(|(_, joint)| joint.is_active()) {
            if joint.node == NONE {
                joint.closure.aim(solver, h);
            }
            if joint.has_drive_rows() {
                joint.drive_rows.aim(solver, h);
            }
        }
    }

    fn finish(&mut self, forest: &mut Forest<'_, T>, substep: &Substep<T>) -> Result<(), Fault> {
        for (key, joint) in self.iter_mut().filter(|(_, joint)| joint.is_active()) {
            if joint.has_drive_rows() {
                joint.drive_rows.finish(&mut joint.drive_state, &joint.now.travel);
            }
            if joint.strength != [T::INFINITY; 2] && joint.is_overloaded() {
                joint.now.broken = true;
                joint.release();
                forest.invalidate(Stale::Everything);
            } else if joint.node == NONE && joint.closure.error > substep.settings.gap_limit {
                let shares = [joint.closure.error, substep.settings.gap_limit];
                let [gap, limit] = shares.map(|share| (share * joint.size).as_f64() as f32);
                return Err(Fault::Gap { joint: JointHandle(key), gap, limit });
            }
        }
        Ok(())
    }

    fn undo_step(&mut self, _: &mut Forest<'_, T>, _: &mut Bodies<'_, T>) {
        for (_, joint) in self.iter_mut() {
            joint.now = joint.rollback;
            joint.release();
        }
    }
}
