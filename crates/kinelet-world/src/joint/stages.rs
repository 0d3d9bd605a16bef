//! The joints' part in each stage of a substep.

use kinelet_math::{Real, Vector3, Wrench, abs, atan2, max, norm, sqrt};

use super::geometry::Errors;
use super::{Detail, Joint, JointKind, State, Strain};
use crate::body::Body;
use crate::pool::{NONE, Rolled, Slots};
use crate::solve::Law;
use crate::step::{Stage, running_mean};
use crate::{Fault, JointHandle, World};

impl<T: Real> Joint<T> {
    /// Keeps the size of its errors, and returns its square as a share of the joint's own size.
    #[inline(always)]
    pub(super) fn note_error(&mut self, errors: &[Vector3<T>; 2], flipped: bool) -> T {
        let [linear, angular] = errors;
        let mut squared = linear.dot(linear) / (self.size * self.size);
        if self.kind != JointKind::Ball {
            squared += if flipped { T::ONE } else { angular.dot(angular) };
        }
        self.error_squared = if self.is_active() { squared } else { T::ZERO };
        self.error_squared
    }

    /// Whether its last reaction was more than it can bear.
    #[inline(always)]
    fn is_overloaded(&self, bodies: &Slots<'_, Body<T>>) -> bool {
        let [force, torque] = self.strength;
        if force == T::INFINITY && torque == T::INFINITY {
            return false;
        }
        if self.kind == JointKind::Gear {
            return abs(self.now.forces[0][0]) > kinelet_math::min(force, torque);
        }
        let Some(bodies) = bodies.pair(self.bodies) else { return false };
        let reaction = self.reaction(bodies);
        norm(&reaction.force) > force || norm(&reaction.torque) > torque
    }
}

impl<T: Real> World<'_, T> {
    pub(super) fn joint_stage(&mut self, stage: Stage, h: T) {
        match stage {
            Stage::Begin => {
                if self.moved {
                    self.remeasure_joints();
                }
                let mut inputs = false;
                for (_, joint) in self.joints.iter_mut() {
                    joint.keep();
                    inputs |= joint.drive().is_some_and(|drive| drive.force != T::ZERO);
                }
                self.joint_inputs = inputs;
            }
            Stage::Load => {
                self.warmth = self.warm_seconds / max(self.last_seconds, T::MIN_POSITIVE);
                if self.joint_inputs {
                    self.apply_joint_inputs();
                }
                if self.strain.doubtful {
                    self.steady_links(h);
                }
            }
            Stage::Rows => {
                self.build_joint_blocks(h);
                self.factors.decompose(self.settings.loop_softness);
                if self.demand.rows > 0 {
                    self.add_joint_rows(h);
                }
            }
            Stage::Correct => self.correct_joints(h),
            Stage::Revise => self.factors.backward(self.rows.change),
            Stage::Restrain => {
                let given = self.book_steadying(h);
                self.restrain(given);
            }
            Stage::Commit => {
                if self.factors.has_loops {
                    self.factors.remove_self_stress(self.rows.change);
                }
                if let Err(fault) = self.finish_joints(h) {
                    self.fault.get_or_insert(fault);
                }
            }
            Stage::Undo => {
                self.joints.iter_mut().for_each(|(_, joint)| joint.undo());
                self.strain = Strain::NONE;
            }
            _ => {}
        }
    }

    /// Measures every coordinate afresh, after the caller has set poses.
    #[inline(never)]
    pub(crate) fn remeasure_joints(&mut self) {
        for (_, joint) in self.joints.iter_mut().filter(|(_, joint)| joint.drive().is_some()) {
            if let Some(bodies) = self.bodies.pair(joint.bodies) {
                let travel = joint.travel(bodies);
                // Friction holds the joint where it has been put.
                joint.now.stuck &= travel == joint.now.travel;
                joint.now.travel = travel;
            }
        }
        self.measure_gears();
    }

    /// Loads both bodies with a force along an active hinge or slider.
    #[inline(never)]
    pub(super) fn push_along(&mut self, index: u32, force: T) {
        let Some(joint) = self.joints.at(index).filter(|joint| joint.is_active()) else { return };
        let Some(bodies) = self.bodies.pair(joint.bodies) else { return };
        for (index, side) in joint.axis_sides(bodies) {
            if let Some(body) = self.bodies.at_mut(index) {
                body.add_load(&(side * force));
            }
        }
    }

    #[inline(never)]
    pub(crate) fn apply_joint_inputs(&mut self) {
        for index in 0..self.joints.extent() {
            let drive = self.joints.live(index).and_then(Joint::drive);
            if let Some(force) = drive.map(|drive| drive.force).filter(|&force| force != T::ZERO) {
                self.push_along(index, force);
            }
        }
    }

    /// Writes the rows of the direct solver, and starts them from the last substep's forces.
    #[inline(never)]
    pub(crate) fn build_joint_blocks(&mut self, h: T) {
        // Nothing checks the share of a redundant row, so in a loop it would grow without end.
        let warmth = if self.factors.singular { T::ZERO } else { self.warm_seconds };
        for (_, joint) in self.joints.iter() {
            let Some(bodies) = self.bodies.pair(joint.bodies) else { continue };
            let blocks = self.factors.of_joint(joint.first_block, joint.block_count());
            if !joint.is_active() {
                blocks.iter_mut().for_each(|block| block.switch_off());
                continue;
            }
            let Some((linear, rest)) = blocks.split_first_mut() else { continue };
            let damping = joint.damping() * h;
            let damped = damping >= T::MIN_POSITIVE;
            let plain = bodies[0].implicit & bodies[1].implicit == NONE;
            if plain && joint.holds_a_point() {
                linear.set_point(bodies, &joint.levers(bodies));
            } else {
                linear.set_rows(bodies, &self.implicit, &joint.rows(bodies, damped), 0);
            }
            if let Some(angular) = rest.first_mut() {
                match joint.holds_third_axis(damped).filter(|_| plain) {
                    Some(third) => angular.set_angular(bodies, joint.cross_axes(bodies), third),
                    None => {
                        angular.set_rows(bodies, &self.implicit, &joint.rows(bodies, damped), 3)
                    }
                }
            }
            for (block, forces) in blocks.iter_mut().zip(&joint.now.forces) {
                block.start(forces, warmth, self.rows.change);
            }
            if let Some(block) = blocks.get_mut(joint.free_block()).filter(|_| damped) {
                let [(_, on_a), (_, on_b)] = joint.axis_sides(bodies);
                block.damp(damping, on_a.power(&bodies[0].free) + on_b.power(&bodies[1].free));
            }
        }
    }

    /// Adds the rows of limits, motors, dry friction and gears.
    #[inline(never)]
    pub(crate) fn add_joint_rows(&mut self, h: T) {
        for index in 0..self.joints.extent() {
            let first_row = self.rows.count();
            if self.joints.live(index).is_some_and(Joint::is_active) {
                self.add_rows_of(index, h);
            }
            if let Some(joint) = self.joints.at_mut(index) {
                joint.first_row = if self.rows.count() > first_row { first_row } else { NONE };
            }
        }
    }

    fn add_rows_of(&mut self, index: u32, h: T) -> Option<()> {
        if self.joints.at(index)?.linked {
            self.add_linked_rows(index, h)?;
        }
        let joint = self.joints.at(index)?;
        match &joint.detail {
            Detail::Drive(drive) if drive.rows() != [false; 4] => {
                let push_out = self.settings.push_out_speed / joint.metres_per_unit();
                let State { travel, held_at, stuck, .. } = &joint.now;
                let slip = if *stuck { travel.since(held_at) } else { T::ZERO };
                let laws = drive.laws(travel, slip, push_out, h);
                let forces = joint.now.drive_forces;
                let jacobian = self.jacobian(&joint.axis_sides(self.bodies.pair(joint.bodies)?));
                self.rows.add_drive(&jacobian, &laws, &forces, self.warm_seconds);
            }
            Detail::Gear(gear) if self.gear_is_engaged(gear) => {
                let mut law = Law::rate(-joint.mesh_error(gear) / h);
                let mut guess = joint.now.forces[0][0] * self.warm_seconds;
                let jacobian = self.jacobian(&self.gear_sides(gear)?);
                // A gear that repeats what a loop says would fight it over a rounding error.
                let least = jacobian.bare * T::of(1e-4);
                if self.factors.has_loops && jacobian.inverse_mass < least {
                    (law.softness, guess) = (least, T::ZERO);
                }
                self.rows.add(&jacobian, &law, guess);
            }
            _ => {}
        }
        Some(())
    }

    /// Calls `visit` with the loads on bodies of each row that holds an active joint together.
    pub(crate) fn visit_joint_rows(&self, mut visit: impl FnMut(&[(u32, Wrench<T>)])) {
        for (_, joint) in self.joints.iter().filter(|(_, joint)| joint.is_active()) {
            if let Detail::Gear(gear) = &joint.detail {
                let sides = self.gear_sides(gear).filter(|_| self.gear_is_engaged(gear));
                sides.iter().for_each(|sides| visit(sides));
            } else if let Some(bodies) = self.bodies.pair(joint.bodies) {
                let directions = joint.rows(bodies, false);
                for [a, b] in (0..6).map(|k| directions.row(k)).filter(|it| it[1] != Wrench::ZERO) {
                    visit(&[(joint.bodies[0], a), (joint.bodies[1], b)]);
                }
            }
        }
    }

    /// Gives the direct solver each joint's error at the predicted poses, as a rate over the
    /// substep. If these poses may be `kept`, returns the largest `note_error`.
    #[inline(never)]
    pub(crate) fn measure_gaps(&mut self, h: T, kept: bool) -> T {
        let rate = -T::ONE / h;
        let mut worst = T::ZERO;
        for (_, joint) in self.joints.iter_mut() {
            let index = joint.first_block as usize;
            let Some(([first, rest @ ..], bodies)) =
                self.factors.blocks.get_mut(index..).zip(self.bodies.pair(joint.bodies))
            else {
                continue;
            };
            let Errors { linear, angular, flipped, heading } = joint.errors(bodies, kept);
            first.aim(&(linear * rate), self.rows.change);
            if let Some(second) = rest.first_mut().filter(|_| joint.has_angular_rows()) {
                second.aim(&(angular * rate), self.rows.change);
            }
            if kept {
                worst = max(worst, joint.note_error(&[linear, angular], flipped));
                joint.heading = heading;
            }
        }
        worst
    }

    /// Records coordinates and forces, breaks what is overloaded, and checks the gaps.
    #[inline(never)]
    pub(crate) fn finish_joints(&mut self, h: T) -> Result<(), Fault> {
        let (rate, mut worst) = (T::ONE / h, T::ZERO);
        for (_, joint) in self.joints.iter_mut() {
            if joint.kind == JointKind::Hinge && !joint.linked {
                let [cos, sin] = joint.heading;
                joint.now.travel = joint.now.travel.turned_to(atan2(sin, cos));
            } else if joint.drive().is_some()
                && let Some(bodies) = self.bodies.pair(joint.bodies)
            {
                joint.now.travel = joint.travel(bodies);
            }
            if !joint.is_active() {
                joint.error_squared = T::ZERO;
                continue;
            }
            if let Some([first, rest @ ..]) = self.factors.blocks.get(joint.first_block as usize..)
            {
                joint.now.forces[0] = first.impulse.map(|impulse| impulse * rate);
                if let Some(second) = rest.first().filter(|_| joint.has_angular_rows()) {
                    joint.now.forces[1] = second.impulse.map(|impulse| impulse * rate);
                }
            }
            if self.demand.rows > 0 && joint.first_row != NONE {
                let mut row = joint.first_row;
                if joint.linked {
                    for force in joint.now.forces.as_flattened_mut().iter_mut().rolled() {
                        *force = self.rows.impulse(row) * rate;
                        row += 1;
                    }
                }
                match &joint.detail {
                    Detail::Drive(drive) => {
                        let impulses = self.rows.drive_impulses(row, drive.rows());
                        let [low, high, motor, friction] = impulses.map(|impulse| impulse * rate);
                        let motor =
                            running_mean(joint.now.drive_forces[2], motor, self.substep_number);
                        joint.now.drive_forces = [low, high, motor, friction];
                        let unit = if joint.kind == JointKind::Hinge { T::ONE } else { joint.size };
                        drive.note_friction(&mut joint.now, impulses[3], T::of(1e-5) * unit, h);
                    }
                    Detail::Gear(_) => joint.now.forces[0][0] = self.rows.impulse(row) * rate,
                    _ => {}
                }
            }
            if joint.is_overloaded(&self.bodies) {
                joint.now.broken = true;
                joint.error_squared = T::ZERO;
                joint.release();
            }
            worst = max(worst, joint.error_squared);
        }
        let limit = self.settings.gap_limit;
        if self.gears > 0 {
            self.measure_gears();
        } else if worst <= limit * limit {
            return Ok(());
        }
        for (key, joint) in self.joints.iter() {
            if joint.error_squared > limit * limit {
                let single = |share: T| (share * joint.size).as_f64() as f32;
                let (gap, limit) = (single(sqrt(joint.error_squared)), single(limit));
                return Err(Fault::Gap { joint: JointHandle(key), gap, limit });
            }
        }
        Ok(())
    }
}
