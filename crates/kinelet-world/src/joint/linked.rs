//! Joints on robots' links. A robot has too many velocities for the direct solver's blocks, so
//! these joints are plain rows, solved exactly together with limits and motors.

use crate::pool::hidden;
use kinelet_math::{Real, Vector3, Wrench, max};

use super::Joint;
use crate::World;
use crate::body::Body;
use crate::solve::{Jacobian, Law, regularisation};

impl<T: Real> Joint<T> {
    /// The errors of its six rows.
    pub(crate) fn row_errors(&self, bodies: [&Body<T>; 2], errors: &[Vector3<T>; 2]) -> [T; 6] {
        let mut linear = errors[0];
        if self.holds_a_point() {
            linear = self.frame(bodies).map(|axis| axis.dot(&linear)).into();
        }
        Wrench::new(linear, errors[1]).to_array()
    }

    /// The first of its six rows in this substep, if it has them.
    pub(crate) fn first_linked_row(&self) -> Option<u32> {
        (self.linked && self.is_active()).then_some(self.first_row)
    }

    /// The index among its six rows of the damper, if it has one.
    fn damper_row(&self) -> Option<usize> {
        (self.damping() > T::ZERO).then(|| 3 * self.free_block() + 2)
    }
}

impl<T: Real> World<'_, T> {
    /// Adds six rows, of which those that the joint does not use are slack.
    #[inline(never)]
    pub(super) fn add_linked_rows(&mut self, index: u32, h: T) -> Option<()> {
        let joint = self.joints.at(index)?;
        let (bodies, size, damping, damper) =
            (joint.bodies, joint.size, joint.damping(), joint.damper_row());
        let directions = joint.rows(self.bodies.pair(bodies)?, damper.is_some());
        let mut jacobians = [Jacobian::EMPTY; 6];
        // What turns each row's inverse mass into that of a force.
        let weight = |k: usize| if k < 3 { T::ONE } else { size * size };
        let mut largest = T::ZERO;
        for (k, jacobian) in jacobians.iter_mut().enumerate().take(hidden(6)) {
            let [a, b] = directions.row(k);
            if b != Wrench::ZERO {
                *jacobian = self.jacobian(&[(bodies[0], a), (bodies[1], b)]);
                largest = max(largest, jacobian.bare * weight(k));
            }
        }
        let share = max(regularisation(), self.settings.loop_softness);
        for (k, jacobian) in jacobians.iter().enumerate().take(hidden(6)) {
            // A robot that cannot move along a row leaves only rounding in it. Measure that against
            // the joint's other rows, or it would be taken for a very heavy direction.
            let softness = largest / weight(k) * share;
            let law = if damper == Some(k) {
                Law::spring(T::ZERO, damping, T::ZERO, T::ZERO, h)
            } else if jacobian.bare * weight(k) < largest * regularisation() * T::of(1e-3) {
                Law::SLACK
            } else {
                Law { softness, ..Law::rate(T::ZERO) }
            };
            self.rows.add(jacobian, &law, T::ZERO);
        }
        Some(())
    }

    /// Asks each such joint's rows to undo its error at the predicted poses. Returns the largest `note_error`.
    #[inline(never)]
    pub(crate) fn measure_linked_gaps(&mut self, h: T) -> T {
        let mut worst = T::ZERO;
        for (_, joint) in self.joints.iter_mut().filter(|(_, it)| it.linked && it.is_active()) {
            let Some(bodies) = self.bodies.pair(joint.bodies) else { continue };
            let (errors, flipped) = joint.gaps(bodies);
            for (k, error) in
                joint.row_errors(bodies, &errors).into_iter().enumerate().take(hidden(6))
            {
                if joint.damper_row() != Some(k) {
                    self.rows.aim(joint.first_row + k as u32, error / h);
                }
            }
            worst = max(worst, joint.note_error(&errors, flipped));
        }
        worst
    }
}
