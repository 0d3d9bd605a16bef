//! The mass matrix by the composite rigid body algorithm.

use kinelet_math::{Real, Wrench};

use super::{Tree, Work, family};
use crate::configuration::{add_at, copy};
use crate::spatial::Articulated;
use crate::{Body, Freedom, Inertia, Loads, RobotError};

impl<T: Real> Tree<'_, T> {
    /// Fills the mass matrix by the composite-rigid-body algorithm. `place` must have run.
    pub(crate) fn mass_matrix(
        &mut self,
        loads: &Loads<'_, T>,
        matrix: &mut [T],
    ) -> Result<(), RobotError> {
        let (bodies, n) = (self.model.bodies(), self.model.velocities());
        RobotError::check_length("matrix", matrix, n.saturating_mul(n))?;
        self.start_composites(loads)?;
        matrix.fill(T::ZERO);
        for (i, body) in bodies.iter().enumerate().rev() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            if let Some(parent) = parent {
                parent.composite = parent.composite + own.placement.inertia_up(&own.composite);
            }
            let (inertia, o, ratio) = (&own.composite, T::ZERO, body.multiplier);
            let h = inertia.moment * ratio;
            let (force, diagonal) = match body.freedom {
                Freedom::Hinge => {
                    let [x, y, z] = inertia.rotational.rows()[2];
                    (Wrench::new([-h.y, h.x, o], [x * ratio, y * ratio, z * ratio]), z * ratio)
                }
                Freedom::Slider => {
                    let mass = inertia.mass * ratio;
                    (Wrench::new([o, o, mass], [h.y, -h.x, o]), mass)
                }
                Freedom::Floating | Freedom::Ball => {
                    block_rows(bodies, self.work, i, n, matrix);
                    continue;
                }
            };
            add_at(matrix, body.velocity * (n + 1), diagonal * ratio);
            couple(bodies, self.work, i, force, body.velocity, n, matrix);
        }
        // Overflow anywhere in a positive semidefinite matrix shows on its diagonal.
        let mut poison = T::ZERO;
        for (i, coordinate) in self.model.coordinates().iter().enumerate() {
            if let Some(entry) = matrix.get_mut(i * (n + 1)) {
                *entry += coordinate.rotor_inertia;
                poison *= *entry;
            }
        }
        RobotError::check_finite(&[poison])
    }

    /// Sets each `composite` to the body's own inertia, with the payload.
    #[inline(always)]
    pub(crate) fn start_composites(&mut self, loads: &Loads<'_, T>) -> Result<(), RobotError> {
        for (body, work) in self.model.bodies().iter().zip(self.work.iter_mut()) {
            // Number by number: as a whole, it would be a call to `memmove`.
            work.composite = Inertia::from_parameters(body.inertia.parameters());
        }
        if let Some((body, payload)) = self.payload(loads)?
            && let Some(work) = self.work.get_mut(body)
        {
            work.composite = work.composite + payload;
        }
        Ok(())
    }
}

/// Carries the `force` for a unit acceleration of coordinate `row` from body `i` to the root, and
/// adds `Sᵀ f` of each joint on the way to both triangles.
#[inline(always)]
fn couple<T: Real>(
    bodies: &[Body<T>],
    work: &[Work<T>],
    i: usize,
    mut force: Wrench<T>,
    row: usize,
    n: usize,
    matrix: &mut [T],
) {
    let (Some(mut body), Some(mut own)) = (bodies.get(i), work.get(i)) else { return };
    let mut add = |column: usize, value: T| {
        add_at(matrix, row * n + column, value);
        add_at(matrix, column * n + row, value);
    };
    while let (Some(above), Some(next)) = (bodies.get(body.parent), work.get(body.parent)) {
        force = own.placement.force_up(&force);
        (body, own) = (above, next);
        match body.freedom {
            Freedom::Hinge => add(body.velocity, body.multiplier * force.torque.z),
            Freedom::Slider => add(body.velocity, body.multiplier * force.force.z),
            Freedom::Floating | Freedom::Ball => {
                let force = force.to_array();
                let borne = force.iter().skip(6 - body.freedom.velocities());
                borne.enumerate().for_each(|(k, &f)| add(body.velocity + k, f));
            }
        }
    }
}

/// The rows of a floating joint, or of a ball joint, which has the last three of those six.
#[inline(never)]
fn block_rows<T: Real>(bodies: &[Body<T>], work: &[Work<T>], i: usize, n: usize, matrix: &mut [T]) {
    let (Some(body), Some(own)) = (bodies.get(i), work.get(i)) else { return };
    let block = Articulated::rigid(&own.composite).matrix();
    let skipped = 6 - body.freedom.velocities();
    for (row, &force) in body.velocities().zip(block.data.0.iter().skip(skipped)) {
        let entries = matrix.get_mut(row * n + body.velocity..).unwrap_or_default();
        copy(force.get(skipped..).unwrap_or_default(), entries);
        if body.parent().is_some() {
            couple(bodies, work, i, Wrench::from_array(force), row, n, matrix);
        }
    }
}
