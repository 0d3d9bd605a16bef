//! Forward dynamics, as a correction to the motion with no joint accelerations.

use kinelet_math::{Cholesky, Real, Twist, Wrench, abs};

use super::motion::add_joint_motion;
use super::{Tree, Work, ball, dense, family};
use crate::configuration::chunk_mut;
use crate::spatial::Articulated;
use crate::{Body, Coordinate, Freedom, Loads, RobotError};

impl<T: Real> Tree<'_, T> {
    /// The articulated-body algorithm, after `body_forces` with no accelerations. `a` comes in
    /// holding the torques. There must be no mimic joints.
    pub(crate) fn articulated_accelerations(
        &mut self,
        loads: &Loads<'_, T>,
        a: &mut [T],
    ) -> Result<(), RobotError> {
        let (bodies, coordinates) = (self.model.bodies(), self.model.coordinates());
        for (body, work) in bodies.iter().zip(self.work.iter_mut()) {
            work.articulated = Articulated::rigid(&body.inertia);
        }
        if let Some((i, payload)) = self.payload(loads)?
            && let (Some(body), Some(work)) = (bodies.get(i), self.work.get_mut(i))
        {
            work.articulated = Articulated::rigid(&(body.inertia + payload));
        }

        // Inward: each joint's acceleration if its parent had none, and `U / D` in `momentum`.
        for (i, body) in bodies.iter().enumerate().rev() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            let (column, pivot, size, bias) = match body.freedom {
                Freedom::Hinge => {
                    let column = own.articulated.about_z();
                    (column, column.torque.z, own.articulated.angular_size(), own.force.torque.z)
                }
                Freedom::Slider => {
                    let column = own.articulated.along_z();
                    (column, column.force.z, own.articulated.linear_size(), own.force.force.z)
                }
                Freedom::Floating => {
                    release(own, parent, body.velocity, a)?;
                    continue;
                }
                Freedom::Ball => {
                    ball::release(own, parent, body.velocity, coordinates, a)?;
                    continue;
                }
            };
            let (Some(coordinate), Some(a)) =
                (coordinates.get(body.velocity), a.get_mut(body.velocity))
            else {
                break;
            };
            let pivot = pivot + coordinate.rotor_inertia;
            if pivot <= abs(size) * rounding::<T>() && is_massless(body, coordinate, pivot) {
                return Err(RobotError::Massless { coordinate: body.velocity });
            }
            let inverse = T::ONE / pivot;
            *a = (*a - bias) * inverse;
            if let Some(parent) = parent {
                let momentum = column * inverse;
                let free = own.placement.turn_up(own.articulated.minus_outer(&column, &momentum));
                parent.articulated.add_moved(&free, &own.placement.translation);
                parent.force += own.placement.force_up(&(own.force + column * *a));
                own.momentum = momentum;
            }
        }

        for (i, body) in bodies.iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            let mut carried = Twist::ZERO;
            if let Some(parent) = parent {
                carried = own.placement.motion_down(&parent.acceleration);
                if body.freedom == Freedom::Floating {
                    if let Some(six) = chunk_mut(a, body.velocity) {
                        *six = (Twist::from_array(*six) - carried).to_array();
                    }
                } else if body.freedom == Freedom::Ball {
                    ball::correct(own, &carried, body.velocity, coordinates, a)?;
                } else if let Some(a) = a.get_mut(body.velocity) {
                    *a -= own.momentum.power(&carried);
                }
            }
            own.acceleration = add_joint_motion(body, carried, a);
        }
        Ok(())
    }

    /// Forward dynamics by Cholesky factors of the mass matrix. A mimic joint ties distant branches
    /// together, which the recursion cannot follow.
    pub(crate) fn dense_accelerations(
        &mut self,
        loads: &Loads<'_, T>,
        matrix: &mut [T],
        a: &mut [T],
    ) -> Result<(), RobotError> {
        self.work.iter_mut().for_each(|work| work.force = -work.force);
        self.add_joint_forces(a);
        self.mass_matrix(loads, matrix)?;
        dense::factor(matrix, a.len()).map_err(|coordinate| RobotError::Massless { coordinate })?;
        dense::solve(matrix, a);
        Ok(())
    }
}

/// The fraction of an inertia that rounding may move from one axis to another.
fn rounding<T: Real>() -> T {
    T::of(4.0) * T::EPSILON
}

/// Whether a `pivot` that is tiny beside the inertia about the other axes is only rounding, which
/// would give a wild answer. It is real if the body itself or its rotor has inertia there, as in a
/// long planar chain.
#[cold]
fn is_massless<T: Real>(body: &Body<T>, coordinate: &Coordinate<T>, pivot: T) -> bool {
    let [xx, yy, zz] = body.inertia.rotational.diagonal;
    let own = if body.freedom == Freedom::Hinge {
        zz - (xx + yy) * rounding::<T>()
    } else {
        body.inertia.mass
    };
    pivot < T::MIN_POSITIVE || own + coordinate.rotor_inertia <= T::ZERO
}

/// A floating joint passes its own force to its parent, and no inertia.
#[inline(never)]
fn release<T: Real>(
    own: &Work<T>,
    parent: Option<&mut Work<T>>,
    coordinate: usize,
    a: &mut [T],
) -> Result<(), RobotError> {
    let factors = Cholesky::new(&own.articulated.matrix());
    let (factors, six) =
        factors.zip(chunk_mut(a, coordinate)).ok_or(RobotError::Massless { coordinate })?;
    let applied = Wrench::from_array(*six);
    *six = factors.solve(&(applied - own.force).to_vector()).data.0[0];
    if let Some(parent) = parent {
        parent.force += own.placement.force_up(&applied);
    }
    Ok(())
}
