//! Forces with stiffness and damping.

use std::f64::consts::PI;

use fastrand::Rng;
use kinelet_math::nalgebra::UnitQuaternion;
use kinelet_math::{Matrix3, Matrix6, Real, Vector3, Vector6, rotation, skew};
use kinelet_rigid::{Load, PointState, Pose, RigidError, RigidState, Twist, Wrench};

use crate::random::{definite, uniform};
use crate::{STEP, assert_near, ball, center, lopsided, roundings, vector};

in_both_precisions!(
    reported_matrices_match_finite_differences,
    stiff_spring_settles_at_its_static_sag,
    off_centre_spring_hangs_the_centre_below_the_hook,
    off_centre_spring_balances_a_torque_at_the_static_angle,
    off_centre_spring_releases_no_more_energy_than_it_held,
    spring_follows_a_moving_anchor_without_lag,
    both_kinds_of_derivative_step_alike,
    spring_is_the_load_that_it_stands_for,
    loads_add_up_and_last_one_step,
    compliance_inverts_the_whole_step_matrix,
    bad_loads_are_refused_and_change_nothing,
);

fn narrow<T: Real, const C: usize>(
    m: &kinelet_math::nalgebra::SMatrix<f64, 6, C>,
) -> kinelet_math::nalgebra::SMatrix<T, 6, C> {
    m.map(T::of)
}

/// A load, linear in (position, rotation vector) and in the velocities, acts at a point. The
/// differences are of `(F, T + r × F)`, computed here in `f64`.
fn reported_matrices_match_finite_differences<T: Real>() {
    let rng = &mut Rng::with_seed(5);
    let angles = [0.0, 1e-9, 1e-5, 1e-3, 0.1, 1.0, 2.5, PI - 1e-2, PI - 1e-5];
    for (angle, by_center) in angles.repeat(20).into_iter().flat_map(|a| [(a, true), (a, false)]) {
        let mut body = lopsided::<T>();
        let offset: Vector3<f64> = uniform(rng, 1.0);
        let turn = uniform::<f64, 3, 1>(rng, 1.0).normalize() * angle;
        let (k, d): (Matrix6<f64>, Matrix6<f64>) = (uniform(rng, 1.0), uniform(rng, 1.0));
        let now: Vector6<f64> = uniform(rng, 1.0);
        let about_center = |moved: Vector6<f64>, speed: Vector6<f64>| {
            let (mut moved, mut speed) = (Twist::from_vector(&moved), Twist::from_vector(&speed));
            let lever = UnitQuaternion::from_scaled_axis(turn + moved.angular) * offset;
            if !by_center {
                moved.linear += lever - UnitQuaternion::from_scaled_axis(turn) * offset;
                speed.linear += speed.angular.cross(&lever);
            }
            let f = Wrench::from_vector(&(now - k * moved.to_vector() - d * speed.to_vector()));
            Wrench::new(f.force, f.torque + lever.cross(&f.force)).to_vector()
        };
        let (zero, nudge) = (Vector6::zeros(), |j| Vector6::ith(j, 1e-5));
        let by_pose = Matrix6::from_fn(|i, j| {
            (about_center(-nudge(j), zero) - about_center(nudge(j), zero))[i] / 2e-5
        });
        let by_speed = Matrix6::from_fn(|i, j| {
            (about_center(zero, -nudge(j)) - about_center(zero, nudge(j)))[i] / 2e-5
        });

        body.set_pose(Pose::new([T::ONE; 3], rotation::from_vector(&turn.map(T::of)))).unwrap();
        let point =
            body.properties().mass_properties().unwrap().center_of_mass() + offset.map(T::of);
        let load = Load::new(Wrench::from_vector(&narrow(&now)));
        let load = load.stiffness(narrow(&k)).damping(narrow(&d));
        let load = if by_center { load.at_with_body_derivatives(point) } else { load.at(point) };
        body.add_load(&load).unwrap();
        let tolerance = 1e-9 + roundings::<T>(30.0);
        assert_near(body.load().to_vector(), narrow(&about_center(zero, zero)), tolerance);
        assert_near(*body.load_stiffness(), narrow(&by_pose), tolerance);
        assert_near(*body.load_damping(), narrow(&by_speed), tolerance);
    }
}

fn stiff_spring_settles_at_its_static_sag<T: Real>() {
    for start in [0.0, 0.01] {
        let (mut body, sag) = (ball::<T>(), 0.05 * 9.81 / 1e7);
        body.set_pose(Pose::at(vector([start, 0.0, start]))).unwrap();
        for _ in 0..200 {
            body.add_spring([T::ZERO; 3], &PointState::fixed([T::ZERO; 3]), T::of(1e7), T::ZERO)
                .unwrap();
            body.step(STEP).unwrap();
            assert!(body.state().pose().position.norm().as_f64() < 2.0 * sag + start);
        }
        assert_near(body.state().pose().position, vector([0.0, 0.0, -sag]), sag * 1e-5);
    }
}

fn off_centre_spring_hangs_the_centre_below_the_hook<T: Real>() {
    for stiffness in [1e2, 1e4, 1e7] {
        // It starts with the lever level, and swings down.
        let (mut body, point) = (ball::<T>(), vector([0.006, 0.008, 0.0]));
        body.properties_mut().set_angular_damping(T::of(2e-4)).unwrap();
        let hook = PointState::fixed(point.into());
        for _ in 0..3000 {
            body.add_spring(point, &hook, T::of(stiffness), T::ONE).unwrap();
            body.step(STEP).unwrap();
        }
        let hanging = 0.01 + 0.05 * 9.81 / stiffness;
        assert_near(center(&body), vector([0.006, 0.008, -hanging]), 2e-8);
    }
}

fn off_centre_spring_balances_a_torque_at_the_static_angle<T: Real>() {
    // τ = m g r sin θ, with θ = 30°. The second gravity pulls with 500 N.
    for gravity in [9.81, 1e4] {
        let (mut body, point, weight) = (ball::<T>(), vector([0.0, 0.0, 0.01]), 0.05 * gravity);
        body.properties_mut().set_gravity(vector([0.0, 0.0, -gravity])).unwrap();
        body.properties_mut().set_angular_damping(T::of(2e-4)).unwrap();
        for _ in 0..3000 {
            body.add_spring(point, &PointState::fixed(point.into()), T::of(1e7), T::ZERO).unwrap();
            body.add_load(&Load::torque(vector([weight * 0.01 * 0.5, 0.0, 0.0]))).unwrap();
            body.step(STEP).unwrap();
        }
        let height = 0.01 - weight / 1e7 - 0.01 * 0.75f64.sqrt();
        assert_near(center(&body), vector([0.0, 0.005, height]), 2e-7);
    }
}

fn off_centre_spring_releases_no_more_energy_than_it_held<T: Real>() {
    let rng = &mut Rng::with_seed(8);
    for (stiffness, jump) in
        [1e3, 1e5, 1e7].into_iter().flat_map(|k| [1e-4, 1e-3, 1e-2].map(|x| (k, x)))
    {
        for _ in 0..20 {
            let (mut body, point) =
                (ball::<T>(), uniform::<T, 3, 1>(rng, 1.0).normalize() * T::of(0.01));
            body.properties_mut().set_gravity_enabled(false);
            let hook = PointState::fixed(
                (point + uniform::<T, 3, 1>(rng, 1.0).normalize() * T::of(jump)).into(),
            );
            for _ in 0..300 {
                body.add_spring(point, &hook, T::of(stiffness), T::ZERO).unwrap();
                body.step(STEP).unwrap();
                assert!(body.kinetic_energy().unwrap().as_f64() < 0.5 * stiffness * jump * jump);
            }
        }
    }
}

fn spring_follows_a_moving_anchor_without_lag<T: Real>() {
    let (mut body, speed) = (ball::<T>(), vector::<T>([0.02, 0.0, 0.0]));
    body.properties_mut().set_gravity_enabled(false);
    for i in 0..1000 {
        let hand = PointState::new(speed * T::of(f64::from(i) * 1e-3), speed);
        body.add_spring([T::ZERO; 3], &hand, T::of(1e3), T::of(10.0)).unwrap();
        body.step(STEP).unwrap();
    }
    // Without the other end's velocity in the step, it would trail by 20 µm.
    assert_near(center(&body), speed, 1e-8);
}

fn both_kinds_of_derivative_step_alike<T: Real>() {
    let rng = &mut Rng::with_seed(6);
    let (mut by_point, mut by_center) = (lopsided::<T>(), lopsided::<T>());
    let point = vector([0.2, 0.1, 0.0]);
    let lever = by_point.point(point).position() - center(&by_point);
    let mut shift = Matrix6::identity();
    shift.fixed_view_mut::<3, 3>(0, 3).copy_from(&-skew(&lever));
    let (k, d) = (definite(rng, 1e5), definite(rng, 100.0));
    let load =
        Load::force(vector([1.0, 2.0, 3.0])).other_end(Twist::from_vector(&uniform(rng, 1.0)));
    by_point.add_load(&load.stiffness(k).damping(d).at(point)).unwrap();
    let load = load.stiffness(k * shift).damping(d * shift);
    by_center.add_load(&load.at_with_body_derivatives(point)).unwrap();
    let [a, b] = [by_point, by_center].map(|mut body| {
        body.step(STEP).unwrap();
        body.state().velocity().to_vector()
    });
    assert_near(a, b, roundings::<T>(30.0));
}

fn spring_is_the_load_that_it_stands_for<T: Real>() {
    let linear = Matrix6::from_diagonal(&[1.0, 1.0, 1.0, 0.0, 0.0, 0.0].map(T::of).into());
    let (k, d, hand) = (T::of(1e4), T::of(30.0), PointState::new([T::ONE; 3], [T::HALF; 3]));
    let middle = lopsided::<T>().properties().mass_properties().unwrap().center_of_mass();
    for point in [middle, Vector3::zeros()] {
        let (mut tied, mut loaded) = (lopsided::<T>(), lopsided::<T>());
        let now = loaded.point(point);
        let force = (hand.position() - now.position()) * k + (hand.velocity() - now.velocity()) * d;
        assert_eq!(tied.add_spring(point, &hand, k, d), Ok(force));
        let load = Load::force(force).stiffness(linear * k).damping(linear * d);
        let other_end = Twist::new(hand.velocity(), Vector3::zeros());
        loaded.add_load(&load.other_end(other_end).at(point)).unwrap();
        assert_eq!(tied, loaded);
    }
}

fn loads_add_up_and_last_one_step<T: Real>() {
    let (mut body, one) = (ball::<T>(), Matrix6::identity());
    let load = Load::force(vector([1.0, 0.0, 0.0])).stiffness(one).damping(one * T::HALF);
    body.add_load(&load).unwrap();
    body.add_load(&load).unwrap();
    let sum = Wrench::new(vector([2.0, 0.0, 0.0]), Vector3::zeros());
    assert_eq!((body.load(), *body.load_stiffness(), *body.load_damping()), (sum, one + one, one));
    body.step(STEP).unwrap();
    assert_eq!((body.load(), body.last_load()), (Wrench::ZERO, sum));
    assert_eq!([*body.load_stiffness(), *body.load_damping()], [Matrix6::zeros(); 2]);
    body.step(STEP).unwrap();
    assert_eq!(body.last_load(), Wrench::ZERO);
}

fn compliance_inverts_the_whole_step_matrix<T: Real>() {
    let (rng, h) = (&mut Rng::with_seed(7), T::of(1e-3));
    let mut body = lopsided::<T>();
    body.set_state(RigidState::at_rest(body.state().pose())).unwrap();
    let turn = rotation::to_matrix(&body.state().pose().rotation);
    let inertia = turn * body.properties().mass_properties().unwrap().inertia() * turn.transpose();
    let tolerance = roundings::<T>(200.0);
    assert_near(body.world_inertia().unwrap(), inertia, roundings::<T>(1.0));
    assert_near(body.inverse_world_inertia().unwrap() * inertia, Matrix3::identity(), tolerance);
    let mut mass = Matrix6::identity() * T::TWO;
    mass.fixed_view_mut::<3, 3>(3, 3).copy_from(&inertia);
    assert_near(body.compliance() * mass, Matrix6::identity(), tolerance);

    let (k, d) = (definite(rng, 1e6), definite(rng, 1e3));
    body.properties_mut().set_linear_damping(T::of(30.0)).unwrap();
    body.properties_mut().set_angular_damping(T::of(7.0)).unwrap();
    body.add_load(&Load::new(Wrench::ZERO).stiffness(k).damping(d)).unwrap();
    body.before_update(STEP).unwrap();
    body.update().unwrap();
    let own = Matrix6::from_diagonal(&[30.0, 30.0, 30.0, 7.0, 7.0, 7.0].map(T::of).into());
    assert_near(body.compliance() * (mass + (d + own + k * h) * h), Matrix6::identity(), tolerance);
}

fn bad_loads_are_refused_and_change_nothing<T: Real>() {
    let (mut body, nan) = (lopsided::<T>(), T::of(f64::NAN));
    let good = Load::force(vector([1.0; 3]));
    body.add_load(&good).unwrap();
    let before = body.clone();
    for load in [
        Load::torque([T::INFINITY; 3]),
        good.stiffness(Matrix6::repeat(nan)),
        good.damping(Matrix6::repeat(nan)),
        good.other_end(Twist::from_array([nan; 6])),
        good.at([nan; 3]),
    ] {
        assert!(matches!(body.add_load(&load), Err(RigidError::Invalid { .. })));
    }
    let hook = PointState::fixed([T::ZERO; 3]);
    let error = body.add_spring([T::ZERO; 3], &hook, -T::ONE, T::ZERO).unwrap_err();
    assert_eq!(error.to_string(), "a spring's stiffness must be finite and not negative");
    assert_eq!(body, before);
}
