//! Derivatives against central differences, and the centroidal matrix against the momentum.

use kinelet_math::{Real, Wrench};
use kinelet_robot::{Derivatives, Dynamics, JointFriction, Loads, Losses, Model};

use crate::random::{assert_close, inertia, memory, numbers, state, tree, vector};

/// The three matrices of a `function` of `q`, `v` and one more vector.
fn differences(
    model: &Model<f64>,
    point: &[Vec<f64>; 3],
    mut function: impl FnMut(&[Vec<f64>; 3], &mut [f64]),
) -> [Vec<f64>; 3] {
    const STEP: f64 = 1e-6;
    let n = model.velocities();
    [0, 1, 2].map(|argument| {
        let mut matrix = vec![0.0; n * n];
        for (j, sign) in (0..n).flat_map(|j| [(j, 1.0), (j, -1.0)]) {
            let (mut moved, mut result) = (point.clone(), vec![0.0; n]);
            let unit = Vec::from_iter((0..n).map(|i| f64::from(i == j)));
            match argument {
                0 => model.integrate(&mut moved[0], &unit, sign * STEP).unwrap(),
                _ => moved[argument][j] += sign * STEP,
            }
            function(&moved, &mut result);
            (0..n).for_each(|i| matrix[i * n + j] += sign * result[i] / (2.0 * STEP));
        }
        matrix
    })
}

/// The value and the derivatives of inverse, then forward dynamics on a random tree under every kind
/// of load; `inspect` is given all that they were found from.
fn analytic<T: Real>(
    seed: u64,
    inspect: impl FnOnce(
        &mut kinelet_robot::Robot<'static, T>,
        &Loads<T>,
        &[Vec<T>; 3],
        &[[Vec<T>; 4]; 2],
    ),
) -> [[Vec<T>; 4]; 2] {
    let (mut robot, mut rng) = tree::<T>(seed, seed.is_multiple_of(3));
    let model = *robot.model();
    let frames = ["link1", "link0"].map(|name| model.find_frame(name).unwrap());
    let external =
        frames.map(|frame| (frame, Wrench::new(vector::<T>(&mut rng), vector::<T>(&mut rng))));
    let law = JointFriction::new(T::of(0.4), T::of(0.2))
        .load_ratio(T::of(0.2), T::of(0.3))
        .stribeck(T::of(0.3), T::of(0.6))
        .smoothing(T::of(0.4));
    let laws = vec![law; model.velocities()];
    let losses =
        [Losses::None, Losses::Damping, Losses::Model, Losses::Given(&laws)][rng.usize(..4)];
    let loads = Loads::new().with_losses(losses).with_external(&external);
    let loads = loads.with_payload(frames[0], inertia(&mut rng));
    let point = state(&model, &mut rng);

    let mut out = Derivatives::new(&model, memory(Derivatives::words_for(&model))).unwrap();
    let read = |out: &Derivatives<T>| {
        [out.value(), out.by_position(), out.by_velocity(), out.by_input()].map(<[T]>::to_vec)
    };
    robot.inverse_dynamics_derivatives(&loads, &point[0], &point[1], &point[2], &mut out).unwrap();
    let inverse = read(&out);
    robot.forward_dynamics_derivatives(&loads, &point[0], &point[1], &point[2], &mut out).unwrap();
    let both = [inverse, read(&out)];
    inspect(&mut robot, &loads, &point, &both);
    both
}

#[test]
fn derivatives_are_the_limits_of_differences() {
    for seed in 0..120 {
        analytic::<f64>(seed, |robot, loads, point, found| {
            let model = *robot.model();
            for (is_forward, [value, matrices @ ..]) in [false, true].into_iter().zip(found) {
                let mut function = |[q, v, x]: &[Vec<f64>; 3], out: &mut [f64]| match is_forward {
                    false => robot.inverse_dynamics(loads, q, v, x, out).unwrap(),
                    true => robot.forward_dynamics(loads, q, v, x, out).unwrap(),
                };
                let mut expected = value.clone();
                function(point, &mut expected);
                assert_eq!(*value, expected);
                for (found, expected) in matrices.iter().zip(differences(&model, point, function)) {
                    assert_close(found, &expected, 1e-6);
                }
            }
        });
    }
}

#[test]
fn derivatives_in_f32_are_those_in_f64() {
    for seed in 0..120 {
        let (narrow, wide) =
            (analytic::<f32>(seed, |_, _, _, _| ()), analytic::<f64>(seed, |_, _, _, _| ()));
        for (narrow, wide) in narrow.iter().flatten().zip(wide.iter().flatten()) {
            assert_close(&Vec::from_iter(narrow.iter().map(|&x| f64::from(x))), wide, 1e-3);
        }
    }
}

#[test]
fn the_centroidal_matrix_times_the_velocity_is_the_momentum() {
    for seed in 0..60 {
        let (mut robot, mut rng) = tree::<f64>(seed, seed % 3 > 0);
        let model = *robot.model();
        let loads =
            Loads::new().with_payload(model.find_frame("link1").unwrap(), inertia(&mut rng));
        let ([q, ..], v) = (state(&model, &mut rng), numbers(&mut rng, model.velocities()));
        let mut columns = vec![Wrench::ZERO; v.len()];
        let center = robot.centroidal_momentum_matrix(&loads, &q, &mut columns).unwrap();
        let found =
            columns.iter().zip(&v).fold(Wrench::ZERO, |sum, (&column, &v)| sum + column * v);
        let kinematics = robot.kinematics(&q, &v).unwrap();
        assert_close(
            &found.to_array(),
            &kinematics.centroidal_momentum(&loads).unwrap().to_array(),
            1e-12,
        );
        assert_close(
            center.as_slice(),
            kinematics.center_of_mass(&loads).unwrap().as_slice(),
            1e-12,
        );
    }
}

#[test]
fn memory_for_another_model_is_refused() {
    let ((mut robot, mut rng), (other, _)) = (tree::<f32>(0, false), tree::<f32>(0, true));
    let mut out =
        Derivatives::new(other.model(), memory(Derivatives::words_for(other.model()))).unwrap();
    let [q, v, a] = state(robot.model(), &mut rng);
    let error =
        robot.inverse_dynamics_derivatives(&Loads::new(), &q, &v, &a, &mut out).unwrap_err();
    assert!(error.to_string().contains("made for this model"));
}
