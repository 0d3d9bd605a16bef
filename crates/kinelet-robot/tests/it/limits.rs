//! Position limits in the control laws: targets, soft stops and servos' setpoints.

use fastrand::Rng;
use kinelet_math::{Pose, Real, Vector3};
use kinelet_measure::{Counts, Feed, TrackingLoop};
use kinelet_robot::{CartesianImpedance, Controller, Dynamics, FrameId, Gains, Inertia};
use kinelet_robot::{JointTarget, LinkDef, LinkJointDef, Loads, Robot, RobotError, SoftStop};
use kinelet_state::Time;

use crate::mechanisms::*;
use crate::random::*;

const LIMIT: f64 = 1.92;
const TICK: f64 = 1e-3;

type Laws<T> = Controller<'static, T, Robot<'static, T>>;

/// A point mass on an arm of 0.5 m, upright at 0, with a motor of 10 N·m.
fn pendulum<T: Real>(mass: f64) -> Robot<'static, T> {
    let joint = LinkJointDef::hinge("", of([0.0, 1.0, 0.0])).limits(T::of(-LIMIT), T::of(LIMIT));
    let joint = joint.max_force(T::of(10.0)).max_speed(T::of(3.0));
    robot(&[LinkDef::new("arm", joint).inertia(Inertia::point(T::of(mass), of([0.0, 0.0, 0.5])))])
}

fn soft_stop<T: Real>(velocities: usize) -> SoftStop<'static, T> {
    SoftStop::new(velocities, memory(SoftStop::<T>::words(velocities))).unwrap()
}

fn a_target_beyond_a_limit_rests_on_it_and_is_reported<T: Real>() {
    let (mut laws, gains) = (controller(pendulum::<T>(4.0)), [Gains::new(T::TWO, T::ONE)]);
    let (loads, q, rest, mut tau) = (Loads::under([T::ZERO; 3]), [T::ZERO], [T::ZERO], [T::ZERO]);
    for (wanted, [position, velocity, acceleration], limited) in [
        ([3.0, 1.0, 1.0], [LIMIT, 0.0, 0.0], true),
        ([-3.0, 1.0, 1.0], [-LIMIT, 0.0, 0.0], true),
        ([LIMIT, 1.0, 1.0], [LIMIT, 0.0, 0.0], true),
        ([1.0, -7.0, 1.0], [1.0, -3.0, 0.0], true),
        ([LIMIT, -1.0, 1.0], [LIMIT, -1.0, 1.0], false),
        ([1.0, 1.0, 1.0], [1.0, 1.0, 1.0], false),
    ] {
        let [goal, rate, feed] = wanted.map(|x| [T::of(x)]);
        let target = JointTarget::new(&goal, &gains).velocity(&rate).acceleration(&feed);
        let report = laws.joint_impedance(&loads, &target, &q, &rest, &mut tau).unwrap();
        assert_close(&tau, &of([2.0 * position + velocity]), roundings::<T>(8.0));
        assert_eq!((report.limited(), report.is_saturated()), (limited.then_some(0), limited));
        // Its inertia is 1 kg·m².
        let report = laws.computed_torque(&loads, &target, &q, &rest, &mut tau).unwrap();
        assert_close(&tau, &of([2.0 * position + velocity + acceleration]), roundings::<T>(8.0));
        assert_eq!(report.limited(), limited.then_some(0));
        let frame = CartesianImpedance::new(FrameId::new(0), Pose::IDENTITY).posture(target);
        let report = laws.cartesian_impedance(&loads, &frame, &q, &rest, &mut tau);
        assert_eq!(report.unwrap().limited(), limited.then_some(0));
    }
}

/// Runs `law` and a soft stop on `plant` from rest, through 14-bit encoders and tracking loops.
/// Returns the farthest that any joint went beyond a limit, and the last positions and speeds.
fn drive<T: Real, const N: usize>(
    mut plant: Robot<'_, f64>,
    laws: &mut Laws<T>,
    mut q: [f64; N],
    ticks: u64,
    mut law: impl FnMut(u64) -> [f64; N],
) -> (f64, [f64; N], [f64; N]) {
    const COUNT: f64 = std::f64::consts::TAU / 16384.0;
    let tracker = TrackingLoop::new(Counts::new(T::of(COUNT)), Time::from_millis(3));
    let (mut trackers, mut stop) = ([(); N].map(|()| tracker.clone()), soft_stop(N));
    let (mut v, mut a, mut farthest) = ([0.0; N], [0.0; N], f64::NEG_INFINITY);
    for tick in 0..ticks {
        let counts = q.map(|q| (q / COUNT).round());
        let speeds: [T; N] = std::array::from_fn(|i| {
            trackers[i].sample(Time::from_millis(tick), counts[i] as i64).unwrap()
        });
        let (sensed, mut tau) = (of(counts.map(|count| count * COUNT)), of::<T, N>(law(tick)));
        laws.add_soft_stop(&mut stop, &Loads::new(), &sensed, &speeds, &mut tau).unwrap();
        assert!(tau.iter().zip(laws.max_forces()).all(|(&tau, &most)| -most <= tau && tau <= most));
        plant.forward_dynamics(&Loads::new(), &q, &v, &tau.map(T::as_f64), &mut a).unwrap();
        for (i, c) in plant.coordinates().iter().enumerate() {
            v[i] += TICK * a[i];
            q[i] += TICK * v[i];
            farthest = farthest.max(q[i] - c.upper()).max(c.lower() - q[i]);
        }
    }
    (farthest, q, v)
}

fn a_soft_stop_brakes_a_joint_at_full_torque_in_time<T: Real>() {
    // From 20,000 rad/s² down to a load that takes 88% of the motor.
    for mass in [0.002, 0.02, 0.2, 1.0, 1.8] {
        for (start, side) in [(-1.0, 1.0), (1.0, -1.0), (0.0, 1.0), (1.4, 1.0), (-1.69, -1.0)] {
            let mut laws = controller(pendulum::<T>(mass));
            let (beyond, [q], _) =
                drive(pendulum(mass), &mut laws, [start], 4000, |_| [1e3 * side]);
            assert!(beyond < 0.0, "{mass} kg from {start}: {beyond} rad beyond");
            assert!((q * side - (LIMIT - 0.05)).abs() < 0.002, "{mass} kg rests at {q}");
        }
    }
}

fn a_soft_stop_bears_an_error_in_the_mass<T: Real>() {
    for error in [0.8, 1.2] {
        let mut laws = controller(pendulum::<T>(1.0));
        let (beyond, ..) = drive(pendulum(error), &mut laws, [-1.8], 3000, |_| [10.0]);
        assert!(beyond < 0.0, "{error}: {beyond} rad beyond");
    }
}

fn a_soft_stop_keeps_an_arm_within_its_limits_under_any_torques<T: Real>() {
    let mut rng = Rng::with_seed(14);
    for case in 0..100 {
        let (mut laws, mut torques) = (controller(redundant_arm::<T>()), [0.0; 7]);
        let (beyond, ..) = drive(redundant_arm(), &mut laws, [0.3; 7], 2000, |tick| {
            if tick % 500 == 0 {
                torques = torques.map(|_| 80.0 * rng.f64() - 40.0);
            }
            torques
        });
        assert!((-0.1..0.0).contains(&beyond), "case {case}: {beyond} rad beyond");
    }
}

fn a_soft_stop_holds_a_cart_that_carries_a_free_pole<T: Real>() {
    fn cart_pole<T: Real>() -> Robot<'static, T> {
        let rail = LinkJointDef::slider("rail", of([1.0, 0.0, 0.0])).limits(-T::HALF, T::HALF);
        let pivot = LinkJointDef::continuous("pivot", of([0.0, 1.0, 0.0])).max_force(T::ZERO);
        robot(&[
            LinkDef::new("cart", rail.max_force(T::of(30.0))).inertia(rod(1.0, 0.1)),
            LinkDef::new("pole", pivot).parent("cart").inertia(rod(0.3, 0.5)),
        ])
    }
    let mut laws = controller(cart_pole::<T>());
    let (beyond, [cart, _], _) = drive(cart_pole(), &mut laws, [-0.4, 1.5], 2000, |_| [30.0, 0.0]);
    assert!(beyond < 0.0 && cart > 0.49, "{beyond} m beyond, and at {cart}");
}

fn a_soft_stop_holds_against_the_joints_own_spring<T: Real>() {
    fn sprung<T: Real>() -> Robot<'static, T> {
        let joint = LinkJointDef::hinge("", of([0.0, 0.0, 1.0])).limits(-T::ONE, T::ONE);
        let joint = joint.spring(T::ONE, T::of(3.0)).max_force(T::of(10.0));
        robot(&[LinkDef::new("lid", joint.rotor_inertia(T::of(0.01)))])
    }
    let (beyond, [q], _) = drive(sprung(), &mut controller(sprung::<T>()), [0.0], 1000, |_| [0.0]);
    assert!(beyond < 0.0 && (q - 0.95).abs() < 0.002, "{beyond} rad beyond, and at {q}");
}

fn a_joint_that_starts_beyond_a_limit_comes_back_slowly<T: Real>() {
    let mut laws = controller(pendulum::<T>(0.2));
    let (_, [q], [v]) = drive(pendulum(0.2), &mut laws, [3.0], 500, |_| [0.0]);
    assert!((v + 1.0).abs() < 0.05 && q > 2.5, "{v} rad/s at {q}");
}

fn a_soft_stop_leaves_alone_what_is_far_from_a_limit<T: Real>() {
    let (mut laws, mut stop) = (controller(pendulum::<T>(0.001)), soft_stop(1));
    // So light a link can only be pressing on something.
    let (loads, mut tau) = (Loads::new(), of([9.0]));
    let report = laws.add_soft_stop(&mut stop, &loads, &[T::ONE], &[T::ZERO], &mut tau).unwrap();
    assert_eq!((tau, report.is_saturated()), (of([9.0]), false));
    let report = laws.add_soft_stop(&mut stop, &loads, &of([1.9]), &[T::ZERO], &mut tau).unwrap();
    assert_eq!(report.limited(), Some(0));
    let error = laws.add_soft_stop(&mut stop, &loads, &[T::ONE], &[T::INFINITY], &mut tau);
    assert_eq!((error, tau), (Err(RobotError::NotFinite), [T::ZERO]));
    assert!(
        laws.add_soft_stop(&mut soft_stop(2), &loads, &[T::ONE], &[T::ZERO], &mut tau).is_err()
    );
    assert!(stop.set_margin(-T::ONE, T::ZERO).is_err() && stop.set_bandwidth(T::ZERO).is_err());
}

fn a_soft_stop_holds_a_joint_of_a_floating_robot<T: Real>() {
    let knee = LinkJointDef::hinge("knee", of([0.0, 1.0, 0.0])).limits(-T::ONE, T::ONE);
    let mut laws = controller(robot::<T>(&[
        LinkDef::new("trunk", LinkJointDef::floating("base")).inertia(rod(2.0, 0.2)),
        LinkDef::new("shin", knee.max_force(T::TWO)).parent("trunk").inertia(rod(1.0, 0.2)),
    ]));
    let (mut q, rest, mut tau, mut a) = ([T::ZERO; 8], [T::ZERO; 7], [T::ONE; 7], [T::ZERO; 7]);
    laws.dynamics_mut().model().neutral(&mut q).unwrap();
    q[7] = T::of(0.96);
    laws.add_soft_stop(&mut soft_stop(7), &Loads::new(), &q, &rest, &mut tau).unwrap();
    laws.dynamics_mut().forward_dynamics(&Loads::new(), &q, &rest, &tau, &mut a).unwrap();
    assert_close(&[a[6]], &of([-25.0 * 25.0 * 0.01]), 1e-3);
    assert_eq!(Vector3::from_row_slice(&tau[..3]), Vector3::zeros());
}

fn a_position_servo_holds_its_load_without_sagging<T: Real>() {
    let (stiffness, damping, goal) = (20.0, 2.0, 1.0);
    let (mut laws, servos) =
        (controller(pendulum::<T>(1.0)), [Gains::new(T::of(stiffness), T::of(damping))]);
    let (mut tau, mut setpoint) = ([T::ZERO], [T::ZERO]);
    laws.gravity_compensation(&Loads::new(), &of([goal]), &mut tau).unwrap();
    laws.servo_setpoints(&servos, &of([goal]), &[T::ZERO], &tau, &mut setpoint).unwrap();
    let (mut plant, mut q, mut v, mut a) = (pendulum(1.0), 0.0, 0.0, [0.0]);
    for _ in 0..4000 {
        let pull = stiffness * (setpoint[0].as_f64() - q) - damping * v;
        plant.forward_dynamics(&Loads::new(), &[q], &[v], &[pull], &mut a).unwrap();
        v += TICK * a[0];
        q += TICK * v;
    }
    // Sent to the goal itself, it would sag by 0.23 rad.
    assert!((q - goal).abs() < 1e-5, "{q}");
}

fn a_servos_setpoint_keeps_to_the_limits_and_holds_on_an_error<T: Real>() {
    let (mut laws, servos) = (controller(pendulum::<T>(1.0)), [Gains::new(T::of(20.0), T::TWO)]);
    let mut setpoint = [T::ZERO];
    for ([q, v, tau], expected, clamped, limited) in [
        ([0.5, 1.0, 4.0], 0.8, 0, None),
        ([0.5, 0.0, -50.0], 0.0, 1, None),
        ([1.9, 0.0, 4.0], LIMIT, 0, Some(0)),
    ] {
        let report = laws.servo_setpoints(&servos, &of([q]), &of([v]), &of([tau]), &mut setpoint);
        assert_eq!(report.map(|it| (it.clamped(), it.limited())), Ok((clamped, limited)));
        assert_close(&setpoint, &of([expected]), roundings::<T>(4.0));
    }
    let (good, bad) = ([T::ZERO], [T::INFINITY]);
    for (servos, q, tau) in [(servos, bad, good), (servos, good, bad), ([Gains::ZERO], good, good)]
    {
        assert!(laws.servo_setpoints(&servos, &q, &good, &tau, &mut setpoint).is_err());
        assert_eq!(setpoint, of([LIMIT]));
    }
}

both_precisions!(
    a_target_beyond_a_limit_rests_on_it_and_is_reported,
    a_soft_stop_brakes_a_joint_at_full_torque_in_time,
    a_soft_stop_bears_an_error_in_the_mass,
    a_soft_stop_keeps_an_arm_within_its_limits_under_any_torques,
    a_soft_stop_holds_a_cart_that_carries_a_free_pole,
    a_soft_stop_holds_against_the_joints_own_spring,
    a_joint_that_starts_beyond_a_limit_comes_back_slowly,
    a_soft_stop_leaves_alone_what_is_far_from_a_limit,
    a_soft_stop_holds_a_joint_of_a_floating_robot,
    a_position_servo_holds_its_load_without_sagging,
    a_servos_setpoint_keeps_to_the_limits_and_holds_on_an_error,
);
