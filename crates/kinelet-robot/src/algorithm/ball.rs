//! A ball joint's part in the articulated-body algorithm: three pivots, about its own axes in turn.

use kinelet_math::{Real, Twist, Vector3, Wrench};

use super::Work;
use crate::configuration::{chunk, chunk_mut};
use crate::spatial::Articulated;
use crate::{Coordinate, RobotError};

/// One axis, with `U = I S` and `D = Sᵀ U` of the inertia that the axes before it leave.
#[derive(Clone, Copy)]
struct Pivot<T: Real> {
    /// `U`.
    column: Wrench<T>,
    /// `1 / D`.
    inverse: T,
}

/// The pivots of the joint whose first coordinate is `first`, and the inertia left for its parent.
#[inline(never)]
fn eliminate<T: Real>(
    mut inertia: Articulated<T>,
    first: usize,
    coordinates: &[Coordinate<T>],
) -> Result<([Pivot<T>; 3], Articulated<T>), RobotError> {
    let massless = RobotError::Massless { coordinate: first };
    let coordinates: &[_; 3] = chunk(coordinates, first).ok_or(massless)?;
    let rounding = inertia.angular_size() * T::of(4.0) * T::EPSILON;
    let mut pivots = [Pivot { column: Wrench::ZERO, inverse: T::ZERO }; 3];
    for k in 0..3 {
        let column = inertia.matrix().data.0[3 + k];
        let pivot = column[3 + k] + coordinates[k].rotor_inertia;
        if pivot <= rounding || pivot < T::MIN_POSITIVE {
            return Err(massless);
        }
        let (column, inverse) = (Wrench::from_array(column), T::ONE / pivot);
        inertia = inertia.minus_outer(&column, &(column * inverse));
        pivots[k] = Pivot { column, inverse };
    }
    Ok((pivots, inertia))
}

/// The inward pass: turns the joint's torques in `a` into its accelerations if its parent had none.
#[inline(never)]
pub(super) fn release<T: Real>(
    own: &Work<T>,
    parent: Option<&mut Work<T>>,
    first: usize,
    coordinates: &[Coordinate<T>],
    a: &mut [T],
) -> Result<(), RobotError> {
    let (pivots, inertia) = eliminate(own.articulated, first, coordinates)?;
    let a: &mut [T; 3] = chunk_mut(a, first).ok_or(RobotError::Massless { coordinate: first })?;
    let mut force = own.force;
    for k in 0..3 {
        a[k] = (a[k] - force.torque.data.0[0][k]) * pivots[k].inverse;
        force += pivots[k].column * a[k];
    }
    *a = substitute(&pivots, *a, Twist::ZERO);
    if let Some(parent) = parent {
        parent.articulated.add_moved(&own.placement.turn_up(inertia), &own.placement.translation);
        parent.force += own.placement.force_up(&force);
    }
    Ok(())
}

/// The outward pass: adds what the acceleration `carried` from the parent does to the joint.
#[inline(never)]
pub(super) fn correct<T: Real>(
    own: &Work<T>,
    carried: &Twist<T>,
    first: usize,
    coordinates: &[Coordinate<T>],
    a: &mut [T],
) -> Result<(), RobotError> {
    let (pivots, _) = eliminate(own.articulated, first, coordinates)?;
    let a = chunk_mut(a, first).ok_or(RobotError::Massless { coordinate: first })?;
    let change = substitute(&pivots, [T::ZERO; 3], *carried);
    *a = (Vector3::from(*a) + Vector3::from(change)).data.0[0];
    Ok(())
}

/// Back substitution: each axis loses `Uᵀ acceleration / D`, and then adds to that acceleration.
fn substitute<T: Real>(
    pivots: &[Pivot<T>; 3],
    mut a: [T; 3],
    mut acceleration: Twist<T>,
) -> [T; 3] {
    for k in (0..3).rev() {
        a[k] -= pivots[k].column.power(&acceleration) * pivots[k].inverse;
        acceleration.angular.data.0[0][k] += a[k];
    }
    a
}
