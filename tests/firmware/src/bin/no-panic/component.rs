use crate::{any, keep};
use kinelet::math::{Real, Vector3};
use kinelet::world::*;

/// What a component of the user's own can call during a step.
#[inline(never)]
pub fn calls<T: Real>() {
    let (forces, point) = (any::<&mut Forces<T>>, any::<Vector3<T>>);
    forces().apply_wrench(any(), any());
    forces().apply_force(any(), point());
    forces().apply_force_at(any(), point(), point());
    forces().apply_joint_force(any(), any());
    keep((forces().implicit_load(any()), forces().start(), forces().end(), forces().seconds()));

    keep((RowDef::<T>::new(any(), any(), any(), any()), RowDef::along(any(), point(), point())));
    keep(any::<&mut Constraints<T>>().add(any()));
    keep(any::<&Solution<T>>().force(any()));
}
