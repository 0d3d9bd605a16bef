//! Each law gives what it promises, by the robot's own dynamics.

use fastrand::Rng;
use kinelet_math::{Pose, Real, Twist, Vector3, Wrench, abs, rotation};
use kinelet_robot::{
    CartesianImpedance, Controller, Dynamics, FrameId, Gains, InverseKinematics, JointFriction,
};
use kinelet_robot::{
    JointTarget, LinkDef, LinkJointDef, Loads, MomentumObserver, PayloadEstimator,
};
use kinelet_robot::{Robot, RobotError, Sample};
use kinelet_state::{StateBuffer, Time};

use crate::mechanisms::*;
use crate::random::*;

const BENT: [f64; 7] = [0.3, 0.6, -0.4, -1.1, 0.5, 0.9, 0.2];

/// Gravity torques plus `Jᵀ wrench`.
fn exerting<T: Real>(robot: &mut Robot<'_, T>, q: &[T; 7], wrench: Wrench<T>) -> [T; 7] {
    let (mut tau, rest, reaction) = ([T::ZERO; 7], [T::ZERO; 7], [(WRIST, -wrench)]);
    robot
        .inverse_dynamics(&Loads::new().with_external(&reaction), q, &rest, &rest, &mut tau)
        .unwrap();
    tau
}

fn computed_torque_gives_the_chosen_error_dynamics<T: Real>() {
    let (mut controller, q) = (controller(redundant_arm::<T>()), of(BENT));
    let (goal, v, rate, feed) =
        (of(BENT.map(|q| q + 0.01)), of([0.3; 7]), of([0.5; 7]), of([1.0; 7]));
    let (gains, mut tau, mut a) = ([Gains::critically_damped(T::of(10.0)); 7], q, q);
    let target = JointTarget::new(&goal, &gains).velocity(&rate).acceleration(&feed);
    assert!(
        !controller
            .computed_torque(&Loads::new(), &target, &q, &v, &mut tau)
            .unwrap()
            .is_saturated()
    );
    controller.dynamics_mut().forward_dynamics(&Loads::new(), &q, &v, &tau, &mut a).unwrap();
    assert_close(&a, &of([1.0 + 100.0 * 0.01 + 20.0 * 0.2; 7]), roundings::<T>(200.0));
}

fn joint_laws_add_their_springs_and_cut_each_torque_alone<T: Real>() {
    let (mut controller, q) = (controller(redundant_arm::<T>()), of::<T, 7>(BENT));
    let (mut goal, gains, mut tau) = (q, [Gains::new(T::of(100.0), T::TWO); 7], q);
    goal[2] -= T::ONE;
    goal[3] += T::of(0.125);
    let (v, more) = (of([0.5; 7]), of([3.0; 7]));
    let target = JointTarget::new(&goal, &gains).torque(&more);
    let saturation = controller.joint_impedance(&Loads::new(), &target, &q, &v, &mut tau).unwrap();
    let mut expected =
        exerting(controller.dynamics_mut(), &q, Wrench::ZERO).map(|gravity| gravity + T::TWO);
    (expected[2], expected[3]) = (T::of(-40.0), expected[3] + T::of(12.5));
    assert_close(&tau, &expected, roundings::<T>(10.0));
    assert_eq!((saturation.clamped(), saturation.coordinate()), (1, Some(2)));
}

fn cartesian_impedance_exerts_its_springs_and_dampers<T: Real>() {
    let (mut controller, q, v) = (controller(redundant_arm::<T>()), of(BENT), of([0.1; 7]));
    let now = controller.dynamics_mut().frame_motion(WRIST, &q, &v, None).unwrap();
    let (offset, turn) =
        (Vector3::from(of([0.01, 0.02, -0.01])), Vector3::from(of([0.1, -0.2, 0.0])));
    let goal =
        Pose::new(now.pose.position + offset, rotation::from_vector(&turn) * now.pose.rotation);
    let target = CartesianImpedance::new(WRIST, goal)
        .velocity(now.velocity + Twist::from_array(of([0.0, 0.0, 0.5, 0.0, 0.0, 1.0])))
        .axes(rotation::from_rpy([T::ZERO, T::ZERO, T::PI * T::HALF]))
        .linear([100.0, 200.0, 300.0].map(|k| Gains::new(T::of(k), T::of(10.0))))
        .angular([Gains::new(T::of(5.0), T::ONE); 3]);
    let mut tau = q;
    controller.cartesian_impedance(&Loads::new(), &target, &q, &v, &mut tau).unwrap();
    let wrench = Wrench::from_array(of([2.0, 2.0, 2.0, 0.5, -1.0, 1.0]));
    assert_close(&tau, &exerting(controller.dynamics_mut(), &q, wrench), roundings::<T>(100.0));
}

fn a_posture_moves_the_elbow_and_puts_no_wrench_on_the_frame<T: Real>() {
    let (mut controller, q, rest) = (controller(redundant_arm::<T>()), of(BENT), [T::ZERO; 7]);
    let (mut columns, gains, mut tau) =
        ([Twist::ZERO; 7], [Gains::new(T::of(10.0), T::ZERO); 7], q);
    let target = CartesianImpedance::new(
        WRIST,
        controller.dynamics_mut().frame_jacobian(WRIST, &q, &mut columns).unwrap(),
    )
    .angular([Gains::new(T::ONE, T::ONE); 3])
    .posture(JointTarget::new(&rest, &gains));
    controller
        .cartesian_impedance(&Loads::under([T::ZERO; 3]), &target, &q, &rest, &mut tau)
        .unwrap();
    let felt = columns.iter().zip(tau).fold(Twist::ZERO, |sum, (&column, tau)| sum + column * tau);
    assert_close(&felt.to_array(), &[T::ZERO; 6], 0.01);
    assert!(tau.iter().zip(q).fold(T::ZERO, |power, (&tau, q)| power - tau * q) > T::of(0.1));
}

fn cartesian_saturation_keeps_the_direction_and_all_of_gravity<T: Real>() {
    let (mut controller, mut rng, mut tau) =
        (controller(redundant_arm::<T>()), Rng::with_seed(4), [T::ZERO; 7]);
    for _ in 0..100 {
        let (q, force) = ([(); 7].map(|()| number(&mut rng)), vector(&mut rng) * T::of(1e4));
        let saturation =
            controller.foot_forces(&Loads::new(), &[(WRIST, force)], &q, &mut tau).unwrap();
        let kept = Wrench::new(force * saturation.scale(), Vector3::zeros());
        assert_close(&tau, &exerting(controller.dynamics_mut(), &q, kept), roundings::<T>(100.0));
        assert_eq!(saturation.clamped(), 0);
        assert_close(
            &[abs(tau[saturation.coordinate().unwrap()])],
            &[T::of(40.0)],
            roundings::<T>(4.0),
        );
        assert!(tau.iter().all(|&tau| abs(tau) <= T::of(40.0)));
    }
    controller.set_max_forces(&[T::of(0.01); 7]).unwrap();
    let saturation = controller
        .foot_forces(&Loads::new(), &[(WRIST, Vector3::z())], &of(BENT), &mut tau)
        .unwrap();
    assert!(saturation.clamped() > 0 && saturation.scale() == T::ZERO);
}

fn a_floating_robot_stands_on_its_foot_force<T: Real>() {
    let knee = LinkJointDef::hinge("knee", of([0.0, 1.0, 0.0]));
    let mut controller = controller(robot::<T>(&[
        LinkDef::new("trunk", LinkJointDef::floating("base")).inertia(rod(2.0, 0.2)),
        LinkDef::new("shin", knee).parent("trunk").inertia(rod(0.1, 0.2)),
        LinkDef::new("foot", LinkJointDef::fixed("").at(of([0.2, 0.0, 0.0]))).parent("shin"),
    ]));
    let (mut q, mut tau) = ([T::ZERO; 8], [T::ONE; 7]);
    controller.dynamics_mut().model().neutral(&mut q).unwrap();
    let push = [(FrameId::new(2), of([0.0, 0.0, -20.0]).into())];
    assert!(!controller.foot_forces(&Loads::new(), &push, &q, &mut tau).unwrap().is_saturated());
    assert_close(
        &tau,
        &of([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 20.0 * 0.2 - 0.1 * 9.81 * 0.1]),
        roundings::<T>(4.0),
    );
}

fn an_imu_gives_the_torques_of_a_tilted_base<T: Real>() {
    let attitude = rotation::from_rpy::<T>(of([0.4, -0.7, 1.0]));
    let arm = |origin| {
        let joint = LinkJointDef::hinge("", of([0.0, 1.0, 0.3])).origin(origin);
        controller(robot(&[LinkDef::new("arm", joint).inertia(rod(1.0, 0.5))]))
    };
    let (mut expected, mut tau, mount) =
        ([T::ZERO], [T::ZERO], rotation::from_rpy(of([1.0, 2.0, 3.0])));
    arm(Pose::new([T::ZERO; 3], attitude))
        .gravity_compensation(&Loads::new(), &[T::ONE], &mut expected)
        .unwrap();
    let reading = (attitude * mount).inverse() * Vector3::from(of([0.0, 0.0, 9.81]));
    for loads in
        [Loads::new().with_attitude(&attitude), Loads::new().with_accelerometer(reading, &mount)]
    {
        arm(Pose::IDENTITY).gravity_compensation(&loads, &[T::ONE], &mut tau).unwrap();
        assert_close(&tau, &expected, roundings::<T>(20.0));
    }
}

type Law<'a, T> = dyn Fn(&mut Controller<'_, T, Robot<'_, T>>, &mut [T]) -> Option<RobotError> + 'a;

fn every_law_refuses_what_is_not_finite_and_commands_nothing<T: Real>() {
    let mut controller = controller(redundant_arm::<T>());
    let (good, gains, loads) = (of::<T, 7>(BENT), [Gains::ZERO; 7], Loads::new());
    for bad in [T::INFINITY, T::of(f64::NAN)] {
        let mut wrong = good;
        wrong[6] = bad;
        let joints = |position| JointTarget::new(position, &gains);
        let frame = |x| CartesianImpedance::new(WRIST, Pose::at([x; 3]));
        let mut refuses = |law: &Law<'_, T>| {
            let mut tau = good;
            assert_eq!(
                (law(&mut controller, &mut tau), tau),
                (Some(RobotError::NotFinite), [T::ZERO; 7])
            );
        };
        refuses(&|c, tau| c.gravity_compensation(&loads, &wrong, tau).err());
        refuses(&|c, tau| c.gravity_compensation(&Loads::under([bad; 3]), &good, tau).err());
        refuses(&|c, tau| {
            c.add_friction_compensation(&[JointFriction::NONE; 7], &wrong, tau).err()
        });
        refuses(&|c, tau| c.joint_impedance(&loads, &joints(&good), &good, &wrong, tau).err());
        refuses(&|c, tau| c.computed_torque(&loads, &joints(&wrong), &good, &good, tau).err());
        refuses(&|c, tau| c.cartesian_impedance(&loads, &frame(bad), &good, &good, tau).err());
        refuses(&|c, tau| c.cartesian_impedance(&loads, &frame(T::ONE), &good, &wrong, tau).err());
        refuses(&|c, tau| c.foot_forces(&loads, &[(WRIST, [bad; 3].into())], &good, tau).err());
    }
    let jump = controller.add_friction_compensation(
        &[JointFriction::new(T::ONE, T::ZERO); 7],
        &good,
        &mut [T::ZERO; 7],
    );
    assert!(jump.unwrap_err().to_string().contains("smoothed"));
}

fn inverse_kinematics_finds_reachable_poses_within_the_limits<T: Real>() {
    let (mut controller, mut rng) = (controller(redundant_arm::<T>()), Rng::with_seed(6));
    for case in 0..200 {
        let mut answer = of::<T, 7>(BENT).map(|q| q + number::<T>(&mut rng) * T::of(0.4));
        // Half the answers have a joint at its limit.
        answer[case % 7] = if case % 2 == 0 { T::of(2.5) } else { answer[case % 7] };
        let pose = controller.dynamics_mut().frame_pose(WRIST, &answer).unwrap();
        for target in [
            InverseKinematics::pose(WRIST, pose),
            InverseKinematics::position(WRIST, pose.position.into()),
        ] {
            let mut q = answer.map(|q| q + number::<T>(&mut rng) * T::of(0.3));
            let error = controller.inverse_kinematics(&target, &mut q).unwrap();
            assert!(
                error.distance < T::of(1e-5) && error.angle < T::of(1e-4),
                "case {case}: {error:?}"
            );
            assert!(q.iter().all(|&q| abs(q) <= T::of(2.5)));
            let reached = controller.dynamics_mut().frame_pose(WRIST, &q).unwrap();
            assert_close(reached.position.as_slice(), pose.position.as_slice(), 1e-5);
        }
    }
}

fn inverse_kinematics_points_at_what_is_out_of_reach<T: Real>() {
    let (mut controller, mut q) = (controller(arm::<T>()), of([0.3, 0.5, -1.0]));
    let target = InverseKinematics::position(HAND, of([0.0, 1.0, 0.2])).iterations(60);
    let error = controller.inverse_kinematics(&target, &mut q).unwrap();
    assert_close(&[error.distance], &[T::of(1.0 - 0.65)], 1e-3);
}

fn the_observer_is_a_first_order_lag_and_both_estimators_restore_bit_for_bit<T: Real>() {
    let (mut robot, q, rest) = (redundant_arm::<T>(), of(BENT), [T::ZERO; 7]);
    let push = Wrench::from_array(of([1.0, -2.0, -3.0, 0.1, 0.2, -0.3]));
    let tau = exerting(&mut robot, &q, -push);
    let mut both = (
        MomentumObserver::new(7, T::of(50.0), memory(MomentumObserver::<T>::words(7))).unwrap(),
        PayloadEstimator::new(7, WRIST, memory(PayloadEstimator::<T>::words(7))).unwrap(),
    );
    let mut run = |both: &mut (MomentumObserver<'_, T>, PayloadEstimator<'_, T>), steps: &[u64]| {
        for &millis in steps {
            let (loads, broken) = (Loads::new(), [T::INFINITY; 7]);
            let bad = Sample::new(Time::from_millis(1), &q, &rest, &broken);
            assert!(
                both.0.update(&mut robot, &loads, &bad).is_err()
                    && both.1.update(&mut robot, &loads, &bad).is_err()
            );
            let sample = Sample::new(Time::from_millis(millis), &q, &rest, &tau);
            both.0.update(&mut robot, &loads, &sample).unwrap();
            both.1.update(&mut robot, &loads, &sample).unwrap();
        }
        (both.0.wrench_at(&mut robot, WRIST, &q).unwrap(), both.1.estimate())
    };
    let (felt, _) = run(&mut both, &[1, 5, 0, 1, 14]);
    assert_close(&felt.to_array(), &(push * T::of(1.0 - (-1f64).exp())).to_array(), 2e-3);

    let (mut integers, mut reals) = ([0; 32], [T::ZERO; 256]);
    let mut saved = StateBuffer::new(&mut integers, &mut reals);
    saved.save(&both).unwrap();
    let first = run(&mut both, &[1, 2]);
    both.0.reset();
    both.1.reset();
    assert_eq!(run(&mut both, &[]), (Wrench::ZERO, None));
    saved.reader().restore(&mut both).unwrap();
    assert_eq!(run(&mut both, &[1, 2]), first);
}

both_precisions!(
    computed_torque_gives_the_chosen_error_dynamics,
    joint_laws_add_their_springs_and_cut_each_torque_alone,
    cartesian_impedance_exerts_its_springs_and_dampers,
    a_posture_moves_the_elbow_and_puts_no_wrench_on_the_frame,
    cartesian_saturation_keeps_the_direction_and_all_of_gravity,
    a_floating_robot_stands_on_its_foot_force,
    an_imu_gives_the_torques_of_a_tilted_base,
    every_law_refuses_what_is_not_finite_and_commands_nothing,
    inverse_kinematics_finds_reachable_poses_within_the_limits,
    inverse_kinematics_points_at_what_is_out_of_reach,
    the_observer_is_a_first_order_lag_and_both_estimators_restore_bit_for_bit,
);
