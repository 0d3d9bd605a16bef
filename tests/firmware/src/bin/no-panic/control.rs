use crate::{any, keep};
use kinelet_control::{KalmanGain, Lqr, MatrixView, Move, Mpc, ReducedModel, Trajectory};
use kinelet_math::Real;
use kinelet_robot::{Derivatives, Robot};
use kinelet_solver::qp::{LeastDistance, Qp};

#[inline(never)]
pub fn calls<T: Real>() {
    keep(Move::<T>::with_duration(any(), any(), any(), any()));
    let motion = any::<&Move<T>>();
    keep((motion.at(any()), motion.at_seconds(any()), motion.jerk_at(any()), motion.extent()));
    keep(Trajectory::<T>::new(any(), any(), any()));
    let axes = any::<&mut Trajectory<T>>();
    keep((axes.move_to(any()), axes.move_at(any()), axes.retarget(any()), axes.stop()));
    keep((axes.restart(any(), any()), axes.set_limits(any()), axes.shift(any(), any())));
    axes.step(any());

    let matrix = any::<MatrixView<T>>;
    keep(Lqr::new(matrix(), matrix(), matrix(), matrix(), any()));
    keep(any::<&Lqr<T>>().input(any(), any()));
    keep(KalmanGain::new(matrix(), matrix(), matrix(), matrix(), any()));
    keep(any::<&KalmanGain<T>>().correct(any(), any()));
    keep(ReducedModel::new(matrix(), matrix(), any(), any(), any()));
    keep(any::<&ReducedModel<T>>().reduce(any(), any()));

    keep(Mpc::<T>::new(any(), any()));
    let mpc = any::<&mut Mpc<T>>();
    keep((mpc.replace(any()), mpc.set_reference(any(), any()), mpc.solve(any())));
    keep((mpc.set_input_bounds(any(), any()), mpc.set_bound(any(), any(), any()), mpc.input()));

    keep(Qp::<T>::new(any(), any()));
    let qp = any::<&mut Qp<T>>();
    keep((qp.set_matrices(matrix(), matrix()), qp.set_row_weights(any())));
    keep((qp.set_bounds(any(), any()), qp.set_row_bounds(any(), any()), qp.solve(any())));
    keep(any::<&mut LeastDistance<T>>().solve(any()));

    keep(Derivatives::<T>::new(any(), any()));
    let robot = any::<&mut Robot<T>>();
    keep(robot.inverse_dynamics_derivatives(any(), any(), any(), any(), any()));
    keep(robot.forward_dynamics_derivatives(any(), any(), any(), any(), any()));
    keep(robot.centroidal_momentum_matrix(any(), any(), any()));
}
