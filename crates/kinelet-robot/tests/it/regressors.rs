//! The regressors times the inertias are inverse dynamics, and coupled motors conserve power.

use kinelet_math::Real;
use kinelet_robot::{Coordinate, CoordinateKind, Coupling, JointFriction, Transmission};
use kinelet_robot::{Dynamics, Loads, Losses, Robot};

use crate::random::*;

/// Each row of `matrix` times the first `columns` parameters of every body.
fn times_inertias<T: Real>(robot: &Robot<'_, T>, matrix: &[T], columns: usize) -> Vec<T> {
    let bodies = robot.model().bodies().iter();
    let all = Vec::from_iter(bodies.flat_map(|it| it.inertia().parameters()[..columns].to_vec()));
    let dot = |row: &[T]| row.iter().zip(&all).fold(T::ZERO, |sum, (&y, &x)| sum + y * x);
    matrix.chunks(all.len()).map(dot).collect()
}

fn the_regressors_times_the_inertias_are_the_torques<T: Real>() {
    for seed in 0..200 {
        let (mut robot, mut rng) = tree::<T>(seed, seed % 4 < 2);
        let [q, v, a] = state(robot.model(), &mut rng);
        let gravity = vector::<T>(&mut rng) * T::of(9.0);
        let loads = Loads::new().with_gravity(gravity).with_losses(Losses::None);
        let (blocks, mut tau) = (v.len() * robot.model().bodies().len(), v.clone());

        let mut matrix = vec![T::ONE; 10 * blocks];
        robot.torque_regressor(&gravity, &q, &v, &a, &mut matrix).unwrap();
        robot.inverse_dynamics(&loads, &q, &v, &a, &mut tau).unwrap();
        for i in 0..tau.len() {
            tau[i] -= robot.coordinates()[i].rotor_inertia() * a[i];
        }
        assert_close(&times_inertias(&robot, &matrix, 10), &tau, roundings::<T>(200.0));

        assert!(robot.gravity_regressor(&gravity, &q, &mut matrix).is_err());
        robot.gravity_regressor(&gravity, &q, &mut matrix[..4 * blocks]).unwrap();
        robot.gravity_torques(&loads, &q, &mut tau).unwrap();
        let found = times_inertias(&robot, &matrix[..4 * blocks], 4);
        assert_close(&found, &tau, roundings::<T>(200.0));
    }
}

fn the_power_into_a_differential_is_what_its_motors_take<T: Real>() {
    let (rotors, limits) = (of::<T, 2>([0.2, 0.3]), [T::INFINITY; 4]);
    let coordinates = [0, 1].map(|i| {
        Coordinate::from_parts(CoordinateKind::Angle, i, limits, [T::ZERO, T::ZERO, rotors[i]])
    });
    let frictions = [JointFriction::new(T::ONE, T::HALF), JointFriction::new(T::TWO, T::ZERO)];
    let couplings = [
        Coupling { motor: 0, joint: 1, ratio: T::ONE },
        Coupling { motor: 1, joint: 0, ratio: -T::ONE },
    ];
    let (v, a, offsets, mut tau) = (of([3.0, 1.0]), of([2.0, 7.0]), [T::ZERO; 2], [T::ZERO; 2]);
    let [v, a]: [[T; 2]; 2] = [v, a];
    let lossless = [rotors[0] * a[0], rotors[1] * a[1]];
    let transmission = Transmission::new(&frictions, &couplings, &offsets);
    transmission.torques(&coordinates, &v, &a, &lossless, &mut tau).unwrap();
    // The motors turn at 4 and −2 rad/s, and gain 9 and 5 rad/s².
    let power = 4.0 * (1.0 + 0.5 * 4.0 + 0.2 * 9.0) - 2.0 * (-2.0 + 0.3 * 5.0);
    assert_close(&[tau[0] * v[0] + tau[1] * v[1]], &[T::of(power)], roundings::<T>(8.0));

    let stray = [Coupling { motor: 0, joint: 2, ratio: T::ONE }];
    let stray = Transmission::new(&frictions, &stray, &offsets);
    assert!(stray.torques(&coordinates, &v, &a, &lossless, &mut tau).is_err());
}

both_precisions!(
    the_regressors_times_the_inertias_are_the_torques,
    the_power_into_a_differential_is_what_its_motors_take,
);
