use crate::{any, keep};
use kinelet_math::*;

#[inline(never)]
pub fn calls<T: Real>() {
    keep(check_arithmetic::<T>());
    keep((sqrt::<T>(any()), sin_cos::<T>(any()), atan2::<T>(any(), any())));
    keep((exp::<T>(any()), exp_m1::<T>(any()), ln::<T>(any()), tanh::<T>(any())));
    keep((clamp::<T>(any(), any(), any()), add_compensated::<T>(any(), any(), any())));
    keep((norm::<T>(any()), direction::<T>(any()), perpendiculars::<T>(any())));
    keep((all_finite(any::<&[T]>()), mul::<T>(any(), any()), transpose_mul::<T>(any(), any())));
    keep((T::of_i64(any()), any::<T>().as_i64(), T::from_raw(any()), skew::<T>(any())));
    keep(any::<Wrench<T>>().shifted(any()).power(&any::<Twist<T>>().shifted(any())));

    keep(rotation::from_wxyz::<T>(any(), any(), any(), any()));
    keep((rotation::from_axis_angle::<T>(any(), any()), rotation::from_rpy::<T>(any())));
    keep((rotation::from_vector::<T>(any()), rotation::to_vector::<T>(any())));
    keep((rotation::from_matrix::<T>(any()), rotation::to_matrix::<T>(any())));
    keep(rotation::advance::<T>(any(), any()));
    keep((any::<Pose<T>>() * any::<Pose<T>>().inverse()).transform_point(any()));

    keep(PrincipalAxes::<T>::new(any()));
    keep(Cholesky::<T, 3>::new(any()).map(|factors| factors.solve_lower(any())));
    keep(Cholesky::<T, 9>::new(any()).map(|factors| (factors.solve(any()), factors.inverse())));
    keep(Cholesky::<T, 6>::new(any()).map(|factors| (factors.solve(any()), factors.inverse())));
}
