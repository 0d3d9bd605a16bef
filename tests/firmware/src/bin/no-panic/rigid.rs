use crate::{any, keep};
use kinelet_math::{Real, Vector3};
use kinelet_rigid::{Gyroscope, ImplicitLoad, Properties, RigidBody};
use kinelet_solver::{RowProblem, Solver, TwoBodies, Variables};
use kinelet_state::NumericState;

#[inline(never)]
pub fn calls<T: Real>() {
    let (body, point) = (any::<&mut RigidBody<T>>, any::<Vector3<T>>);
    keep((body().add_load(any()), body().add_spring(point(), any(), any(), any())));
    keep((body().step(any()), body().before_update(any()), body().update()));
    keep((body().apply_correction(any()), body().after_update(), body().compliance()));
    keep((body().set_state(any()), body().set_initial_state(any()), body().set_pose(any())));
    keep((body().set_linear_velocity(point()), body().set_angular_velocity(point())));
    keep((body().place_in_parent(any()), body().pose_in_parent()));
    keep((body().point(point()), body().point_between(point(), any())));
    keep((body().world_inertia(), body().inverse_world_inertia(), body().kinetic_energy()));
    keep((body().save_state(any()), body().restore_state(any())));
    keep(RigidBody::<T>::from_properties(any::<&Properties<T>>().detached()));
    body().read_velocities(any());
    body().add_velocities(any());
    body().apply_inverse_mass(any(), any());
    let mut problem = RowProblem::<RigidBody<T>, TwoBodies<T>>::new(any(), any());
    keep(any::<&Solver<T>>().solve(&mut problem, any()));

    // By name, these reach every getter and setter.
    keep(any::<&Properties<T>>().get(any()));
    keep(any::<&mut Properties<T>>().set(any(), any()));

    let load = any::<&mut ImplicitLoad<T>>;
    load().add(any(), any(), any(), any(), any());
    load().add_diagonal(any(), any(), any(), any());
    keep(load().solve(any(), any(), any(), any(), any()));
    let gyroscope = Gyroscope::<T>::new(any());
    keep((gyroscope.first_half(any(), any()), gyroscope.second_half(any(), any())));
}
