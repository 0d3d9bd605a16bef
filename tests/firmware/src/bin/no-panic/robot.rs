use crate::{any, keep};
use kinelet_math::Real;
use kinelet_robot::*;
use kinelet_state::NumericState;

type Chain<T> = ClosedChain<'static, T, Robot<'static, T>>;

#[inline(never)]
pub fn calls<T: Real>() {
    model::<T>();
    kinematics::<T>();
    dynamics::<T, Robot<T>>();
    dynamics::<T, Chain<T>>();
    control::<T, Robot<T>>();
    control::<T, Chain<T>>();

    keep(Chain::<T>::new(any(), any(), any()));
    keep(any::<&mut Chain<T>>().follow(any()));
    keep(any::<&mut Chain<T>>().tree_positions(any()));
    keep(any::<&mut Chain<T>>().tree_velocities(any(), any()));
    state::<T, Chain<T>>();

    keep(any::<&mut Robot<T>>().torque_regressor(any(), any(), any(), any(), any()));
    keep(any::<&mut Robot<T>>().gravity_regressor(any(), any(), any()));
    keep(any::<&Transmission<T>>().torques(any(), any(), any(), any(), any()));

    keep(Drive::<T>::new(any()));
    let drive = any::<&Drive<T>>();
    keep((drive.position(any()), drive.velocity(any()), drive.count(any()), drive.current(any())));
    keep((drive.command(any()), any::<&mut Drive<T>>().find_turn(any(), any(), any())));
}

#[inline(never)]
fn model<T: Real>() {
    keep(Model::<T>::build(any(), any()));
    keep(Robot::<T>::new(any(), any()));
    keep(any::<Loads<T>>().with_accelerometer(any::<[T; 3]>(), any()).with_attitude(any()));
    keep(any::<Loads<T>>().with_payload(any(), any()).with_external(any()));
    keep((any::<&JointFriction<T>>().torque(any(), any()), Inertia::<T>::from_parameters(any())));
    let model = any::<&Model<T>>();
    keep((model.find_frame(any()), model.find_joint(any()), model.neutral(any())));
    keep((model.integrate(any(), any(), any()), model.difference(any(), any(), any())));
    keep(model.integrate_compensated(any(), any(), any(), any()));
    keep((any::<&Joint<T>>().pose(any()), any::<&Joint<T>>().set_pose(any(), any())));
    keep((any::<&Inertia<T>>().is_physical(), any::<&Inertia<T>>().transformed(any())));
}

#[inline(never)]
fn kinematics<T: Real>() {
    keep(any::<&mut Robot<T>>().kinematics(any(), any()));
    let state = any::<&mut Kinematics<T>>();
    keep((state.body_pose(any()), state.body_velocity(any()), state.frame_pose(any())));
    keep((state.frame_velocity(any()), state.frame_jacobian(any(), any())));
    keep(state.frame_position(any()));
    keep(state.add_wrench(any(), any(), any(), any()));
    keep((state.mass_matrix(any(), any()), state.bias_forces(any(), any())));
    keep((state.inertia(any()), state.centroidal_momentum(any())));
    keep((state.kinetic_energy(any()), state.potential_energy(any())));
}

#[inline(never)]
fn dynamics<T: Real, D: Dynamics<T>>() {
    let robot = any::<&mut D>();
    keep(robot.inverse_dynamics(any(), any(), any(), any(), any()));
    keep(robot.forward_dynamics(any(), any(), any(), any(), any()));
    keep((robot.gravity_torques(any(), any(), any()), robot.mass_matrix(any(), any(), any())));
    keep(robot.generalized_momentum(any(), any(), any(), any(), any()));
    keep((robot.frame_pose(any(), any()), robot.frame_jacobian(any(), any(), any())));
    keep(robot.frame_motion(any(), any(), any(), any()));
}

#[inline(never)]
fn control<T: Real, D: Dynamics<T>>() {
    keep(Controller::<T, D>::new(any(), any()));
    let laws = any::<&mut Controller<T, D>>();
    keep((laws.set_max_forces(any()), laws.gravity_compensation(any(), any(), any())));
    keep(laws.add_friction_compensation(any(), any(), any()));
    keep(laws.joint_impedance(any(), any(), any(), any(), any()));
    keep(laws.computed_torque(any(), any(), any(), any(), any()));
    keep(laws.cartesian_impedance(any(), any(), any(), any(), any()));
    keep(laws.foot_forces(any(), any(), any(), any()));
    keep(laws.frame_wrenches(any(), any(), any(), any()));
    keep(laws.add_soft_stop(any(), any(), any(), any(), any()));
    keep(laws.servo_setpoints(any(), any(), any(), any(), any()));
    keep((SoftStop::<T>::new(any(), any()), any::<&mut SoftStop<T>>().set_margin(any(), any())));
    keep(any::<&mut SoftStop<T>>().set_bandwidth(any()));
    keep(laws.inverse_kinematics(any(), any()));

    keep(MomentumObserver::<T>::new(any(), any(), any()));
    let (observer, robot) = any::<(&mut MomentumObserver<T>, &mut D)>();
    keep(observer.update(robot, any(), any()));
    keep((observer.contact(any()), observer.force_at(robot, any(), any())));
    keep((observer.wrench_at(robot, any(), any()), observer.reset()));
    keep(observer.set_bandwidth(any(), any()));
    state::<T, MomentumObserver<T>>();

    keep(PayloadEstimator::<T>::new(any(), any(), any()));
    let estimator = any::<&mut PayloadEstimator<T>>();
    keep((estimator.update(robot, any(), any()), estimator.estimate(), estimator.reset()));
    keep((estimator.set_bandwidth(any()), estimator.set_memory(any())));
    keep(estimator.set_min_speed(any()));
    state::<T, PayloadEstimator<T>>();
}

fn state<T: Real, S: NumericState<T>>() {
    keep((any::<&S>().save_state(any()), any::<&mut S>().restore_state(any())));
}
