//! Two ways to compute one thing agree, on random trees.

use fastrand::Rng;
use kinelet_math::{Real, Twist, Vector3, Wrench, rotation};
use kinelet_robot::{Dynamics, FrameId, JointFriction, Loads, Losses, Robot};

use crate::random::*;

const SEEDS: core::ops::Range<u64> = 0..200;

fn any_frame<T: Real>(robot: &Robot<'_, T>, rng: &mut Rng) -> FrameId {
    FrameId::new(rng.usize(..robot.model().frames().len()))
}

/// Slanted gravity and a payload, without losses.
fn laden<T: Real>(robot: &Robot<'_, T>, rng: &mut Rng) -> Loads<'static, T> {
    let loads = Loads::new().with_gravity(vector(rng) * T::of(9.0)).with_losses(Losses::None);
    loads.with_payload(any_frame(robot, rng), inertia(rng))
}

fn pushes<T: Real>(robot: &Robot<'_, T>, rng: &mut Rng) -> [(FrameId, Wrench<T>); 2] {
    [(); 2].map(|()| (any_frame(robot, rng), Wrench::new(vector(rng), vector(rng))))
}

fn torques<T: Real>(
    robot: &mut Robot<'_, T>,
    loads: &Loads<'_, T>,
    q: &[T],
    v: &[T],
    a: &[T],
) -> Vec<T> {
    let mut tau = a.to_vec();
    robot.inverse_dynamics(loads, q, v, a, &mut tau).unwrap();
    tau
}

/// The central difference of `value` along the motion through `q`, `v`, `a`.
fn rate(
    robot: &mut Robot<'_, f64>,
    [q, v, a]: [&[f64]; 3],
    value: impl Fn(&mut Robot<'_, f64>, &[f64], &[f64]) -> Vec<f64>,
) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let [before, after] = [-STEP, STEP].map(|h| {
        let mut q = q.to_vec();
        robot.model().integrate(&mut q, v, h).unwrap();
        value(robot, &q, &v.iter().zip(a).map(|(v, a)| v + h * a).collect::<Vec<_>>())
    });
    before.iter().zip(after).map(|(before, after)| (after - before) / (2.0 * STEP)).collect()
}

fn inverse_dynamics_undoes_forward_dynamics_with_every_load<T: Real>() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<T>(seed, seed % 4 < 2);
        let [q, v, tau] = state(robot.model(), &mut rng);
        let friction =
            JointFriction::new(T::of(0.3), T::of(0.2)).load_ratio(T::of(0.1), T::of(0.3));
        let frictions = vec![friction.stribeck(T::of(0.2), T::HALF).smoothing(T::of(0.1)); v.len()];
        let external = pushes(&robot, &mut rng);
        for losses in [Losses::None, Losses::Damping, Losses::Model, Losses::Given(&frictions)] {
            let loads = laden(&robot, &mut rng).with_external(&external).with_losses(losses);
            let mut a = tau.clone();
            robot.forward_dynamics(&loads, &q, &v, &tau, &mut a).unwrap();
            // Rounding is in proportion to the forces that cancel, which are far larger than `tau`.
            assert_close(&torques(&mut robot, &loads, &q, &v, &a), &tau, roundings::<T>(4000.0));
        }
    }
}

fn mass_matrix_bias_and_gravity_make_up_inverse_dynamics<T: Real>() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<T>(seed, seed % 4 < 2);
        let ([q, v, a], loads) = (state(robot.model(), &mut rng), laden(&robot, &mut rng));
        let (n, tolerance) = (v.len(), roundings::<T>(100.0));
        let (rest, mut gravity) = (vec![T::ZERO; n], a.clone());
        robot.gravity_torques(&loads, &q, &mut gravity).unwrap();
        assert_close(&gravity, &torques(&mut robot, &loads, &q, &rest, &rest), tolerance);

        let (mut matrix, mut shared, mut sum) =
            (vec![T::ONE; n * n], vec![T::ONE; n * n], a.clone());
        robot.mass_matrix(&loads, &q, &mut matrix).unwrap();
        let external = pushes(&robot, &mut rng);
        let loads = loads.with_external(&external).with_losses(Losses::Model);
        let mut kinematics = robot.kinematics(&q, &v).unwrap();
        kinematics.bias_forces(&loads, &mut sum).unwrap();
        kinematics.mass_matrix(&loads, &mut shared).unwrap();
        assert_eq!(matrix, shared);
        for (i, entry) in matrix.iter().enumerate() {
            sum[i / n] += *entry * a[i % n];
        }
        assert_close(&sum, &torques(&mut robot, &loads, &q, &v, &a), tolerance);
    }
}

fn an_external_wrench_acts_through_the_jacobian<T: Real>() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<T>(seed, seed % 4 < 2);
        let ([q, v, _], [push, _]) = (state(robot.model(), &mut rng), pushes(&robot, &mut rng));
        let (rest, mut columns) = (vec![T::ZERO; v.len()], vec![Twist::ZERO; v.len()]);
        let pose = robot.frame_jacobian(push.0, &q, &mut columns).unwrap();
        let expected: Vec<T> = columns.iter().map(|column| push.1.power(column)).collect();
        let opposite = [(push.0, -push.1)];
        let loads = Loads::under([T::ZERO; 3]).with_losses(Losses::None).with_external(&opposite);
        assert_close(
            &torques(&mut robot, &loads, &q, &rest, &rest),
            &expected,
            roundings::<T>(50.0),
        );

        let body = robot.model().frame(push.0).unwrap().body().unwrap();
        let (kinematics, mut tau) = (robot.kinematics(&q, &v).unwrap(), rest);
        kinematics.add_wrench(body, &pose.position, &push.1, &mut tau).unwrap();
        assert_close(&tau, &expected, roundings::<T>(10.0));
        assert_eq!(kinematics.frame_pose(push.0), Ok(pose));
    }
}

fn difference_undoes_integrate<T: Real>() {
    for seed in SEEDS {
        let (robot, mut rng) = tree::<T>(seed, true);
        let [from, mut v, mut found] = state(robot.model(), &mut rng);
        v.iter_mut().for_each(|v| *v *= T::of(1.7 * 0.3f64.powi(seed as i32 % 8)));
        let mut to = from.clone();
        robot.model().integrate(&mut to, &v, T::ONE).unwrap();
        robot.model().difference(&from, &to, &mut found).unwrap();
        assert_close(&found, &v, roundings::<T>(50.0));

        // A screw is the same in one step as in two.
        let mut halves = from.clone();
        (0..2).for_each(|_| robot.model().integrate(&mut halves, &v, T::HALF).unwrap());
        assert_close(&halves, &to, roundings::<T>(50.0));
    }
}

both_precisions!(
    inverse_dynamics_undoes_forward_dynamics_with_every_load,
    mass_matrix_bias_and_gravity_make_up_inverse_dynamics,
    an_external_wrench_acts_through_the_jacobian,
    difference_undoes_integrate,
);

#[test]
fn jacobians_velocities_and_accelerations_match_finite_differences() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<f64>(seed, seed % 4 < 2);
        let ([q, v, a], frame) = (state(robot.model(), &mut rng), any_frame(&robot, &mut rng));
        let mut columns = vec![Twist::ZERO; v.len()];
        let pose = robot.frame_jacobian(frame, &q, &mut columns).unwrap();
        for (i, column) in columns.iter().enumerate() {
            let unit: Vec<f64> = (0..v.len()).map(|j| f64::from(i == j)).collect();
            let expected = rate(&mut robot, [&q, &unit, &a], |robot, q, _| {
                let moved = robot.frame_pose(frame, q).unwrap();
                let turn = rotation::to_vector(&(moved.rotation * pose.rotation.inverse()));
                Twist::new(moved.position, turn).to_array().to_vec()
            });
            assert_close(&column.to_array(), &expected, 1e-8);
        }
        let times =
            |x: &[f64]| columns.iter().zip(x).fold(Twist::ZERO, |sum, (&c, &x)| sum + c * x);
        let motion = robot.frame_motion(frame, &q, &v, Some(&a)).unwrap();
        assert_close(&motion.velocity.to_array(), &times(&v).to_array(), 1e-13);
        let expected = rate(&mut robot, [&q, &v, &a], |robot, q, v| {
            robot.kinematics(q, v).unwrap().frame_velocity(frame).unwrap().to_array().to_vec()
        });
        assert_close(&motion.acceleration.to_array(), &expected, 1e-7);
        let bias = robot.frame_motion(frame, &q, &v, None).unwrap().acceleration;
        assert_close(&(bias + times(&a)).to_array(), &expected, 1e-7);
    }
}

#[test]
fn energy_changes_by_the_power_of_the_joints() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<f64>(seed, seed % 4 < 2);
        let ([q, v, a], loads) = (state(robot.model(), &mut rng), laden(&robot, &mut rng));
        let power =
            torques(&mut robot, &loads, &q, &v, &a).iter().zip(&v).map(|(t, v)| t * v).sum();
        let expected = rate(&mut robot, [&q, &v, &a], |robot, q, v| {
            let state = robot.kinematics(q, v).unwrap();
            vec![state.kinetic_energy(&loads).unwrap() + state.potential_energy(&loads).unwrap()]
        });
        assert_close(&[power], &expected, 1e-6);
    }
}

#[test]
fn generalized_momentum_changes_by_torque_plus_drift() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<f64>(seed, seed % 4 < 2);
        let ([q, v, a], external) = (state(robot.model(), &mut rng), pushes(&robot, &mut rng));
        let loads = laden(&robot, &mut rng).with_external(&external);
        let both = |robot: &mut Robot<'_, f64>, q: &[f64], v: &[f64]| {
            let (mut momentum, mut drift) = (v.to_vec(), v.to_vec());
            robot.generalized_momentum(&loads, q, v, &mut momentum, &mut drift).unwrap();
            (momentum, drift)
        };
        let (tau, drift) = (torques(&mut robot, &loads, &q, &v, &a), both(&mut robot, &q, &v).1);
        let found: Vec<f64> = tau.iter().zip(drift).map(|(tau, drift)| tau + drift).collect();
        assert_close(&found, &rate(&mut robot, [&q, &v, &a], |r, q, v| both(r, q, v).0), 1e-7);
    }
}

#[test]
fn a_floating_robot_s_momentum_changes_only_by_its_weight() {
    for seed in SEEDS {
        let (mut robot, mut rng) = tree::<f64>(seed, true);
        let ([q, v, mut tau], mut a) =
            (state(robot.model(), &mut rng), vec![0.0; robot.velocities()]);
        let loads = laden(&robot, &mut rng).with_losses(Losses::Model);
        tau[..6].fill(0.0);
        robot.forward_dynamics(&loads, &q, &v, &tau, &mut a).unwrap();
        let found = rate(&mut robot, [&q, &v, &a], |robot, q, v| {
            let state = robot.kinematics(q, v).unwrap();
            let momentum = state.centroidal_momentum(&loads).unwrap().to_array();
            [&momentum[..], state.center_of_mass(&loads).unwrap().as_slice()].concat()
        });
        let state = robot.kinematics(&q, &v).unwrap();
        let (whole, momentum) =
            (state.inertia(&loads).unwrap(), state.centroidal_momentum(&loads).unwrap());
        let weight = Wrench::new(loads.gravity() * whole.mass(), Vector3::zeros());
        assert_close(&found[..6], &weight.to_array(), 1e-7);
        assert_close(&found[6..], (momentum.force / whole.mass()).as_slice(), 1e-7);
        let center = state.center_of_mass(&loads).unwrap();
        assert_close(whole.center_of_mass().as_slice(), center.as_slice(), 1e-13);
    }
}
