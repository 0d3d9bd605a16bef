//! A body under gravity, damping and plain forces.

use kinelet_math::{Real, Vector3, rotation};
use kinelet_rigid::{Load, MassProperties, Pose, RigidBody, Shape};

use crate::{STEP, assert_near, ball, center, lopsided, roundings, vector};

in_both_precisions!(
    slender_body_keeps_its_energy,
    tumbling_box_keeps_energy_and_momentum,
    fast_spin_is_taken_in_pieces,
    symmetric_top_precesses_at_the_classical_rate,
    body_turns_about_its_centre_of_mass,
    doubling_the_mass_halves_the_next_acceleration,
    falling_body_reaches_the_terminal_speed_of_its_damping,
    angular_damping_is_a_torque_per_angular_speed,
    creep_far_from_the_origin_is_not_rounded_away,
);

/// Steps `body`, and holds its energy and angular momentum to a relative `tolerance`.
fn assert_conserves<T: Real>(body: &mut RigidBody<T>, steps: u32, tolerance: f64) {
    body.properties_mut().set_gravity_enabled(false);
    let (energy, momentum) = (body.kinetic_energy().unwrap(), body.angular_momentum().unwrap());
    for _ in 0..steps {
        body.step(STEP).unwrap();
        let gained = (body.kinetic_energy().unwrap() / energy - T::ONE).as_f64();
        let strayed =
            ((body.angular_momentum().unwrap() - momentum).norm() / momentum.norm()).as_f64();
        assert!(gained.abs() < tolerance && strayed < tolerance, "{gained:e}, {strayed:e}");
    }
}

fn spinning<T: Real>(moments: [f64; 3], spin: [f64; 3]) -> RigidBody<'static, T> {
    let mass = MassProperties::from_moments(T::ONE, vector(moments)).unwrap();
    let mut body = RigidBody::with_mass_properties(mass).unwrap();
    body.set_angular_velocity(vector(spin)).unwrap();
    body
}

fn slender_body_keeps_its_energy<T: Real>() {
    for shift in 0..3 {
        let (mut moments, mut spin) = ([1.7231e-4, 6.58e-6, 1.7243e-4], [100.0, 30.0, 100.0]);
        moments.rotate_left(shift);
        spin.rotate_left(shift);
        let mut body = spinning::<T>(moments, spin);
        assert!((body.kinetic_energy().unwrap().as_f64() - 1.7267).abs() < 1e-4);
        assert_conserves(&mut body, 10_000, 1e-3);
    }
}

fn tumbling_box_keeps_energy_and_momentum<T: Real>() {
    let shape = Shape::cuboid([0.3, 0.2, 0.1].map(T::of));
    let mut body = RigidBody::with_mass(shape, T::ONE).unwrap();
    body.set_angular_velocity(vector([0.01, 10.0, 0.01])).unwrap();
    assert_conserves(&mut body.clone(), 10_000, 1e-4);
    let flips = (0..3000).any(|_| {
        body.step(STEP).unwrap();
        (body.state().pose().rotation * Vector3::<T>::y()).y < T::of(-0.9)
    });
    assert!(flips, "a spin about the middle axis is unstable");
}

fn fast_spin_is_taken_in_pieces<T: Real>() {
    assert_conserves(&mut spinning::<T>([5.0, 10.0, 13.0], [2e3, 3e3, 1e3]), 300, 1e-4);
}

fn symmetric_top_precesses_at_the_classical_rate<T: Real>() {
    // The figure axis goes round the momentum L at |L| / I₁.
    let mut body = spinning::<T>([2.0, 2.0, 3.0], [1.0, 0.0, 2.0]);
    (0..1000).for_each(|_| body.step(STEP).unwrap());
    let expected = rotation::from_vector(&vector::<T>([1.0, 0.0, 3.0])) * Vector3::z();
    assert_near(body.state().pose().rotation * Vector3::z(), expected, 1e-5);
}

fn body_turns_about_its_centre_of_mass<T: Real>() {
    let mut body = lopsided::<T>();
    let expected = center(&body) + body.state().velocity().linear * T::of(5.0);
    assert_conserves(&mut body, 5000, 1e-4);
    assert_near(center(&body), expected, roundings::<T>(10.0));
}

fn doubling_the_mass_halves_the_next_acceleration<T: Real>() {
    let dense = RigidBody::with_density(Shape::sphere(T::of(0.1)), T::of(900.0)).unwrap();
    for (mut body, by_density) in [(ball::<T>(), false), (lopsided(), false), (dense, true)] {
        body.properties_mut().set_gravity_enabled(false);
        let gain = |body: &mut RigidBody<T>| {
            body.set_linear_velocity(Vector3::zeros()).unwrap();
            body.add_load(&Load::force(vector([1.0, -2.0, 3.0]))).unwrap();
            body.step(STEP).unwrap();
            body.state().velocity().linear * T::of(1e3)
        };
        let mass = body.properties().mass().unwrap();
        assert_near(gain(&mut body) * mass, vector([1.0, -2.0, 3.0]), roundings::<T>(12.0));
        let properties = body.properties_mut();
        if by_density {
            properties.set_density(T::of(1800.0))
        } else {
            properties.set_mass(mass + mass)
        }
        .unwrap();
        assert_near(gain(&mut body) * mass, vector([0.5, -1.0, 1.5]), roundings::<T>(12.0));
    }
}

fn falling_body_reaches_the_terminal_speed_of_its_damping<T: Real>() {
    // The larger is 10,000 times what an explicit step could take.
    for damping in [2.0, 1e6] {
        let mut body = ball::<T>();
        body.properties_mut().set_linear_damping(T::of(damping)).unwrap();
        (0..1000).for_each(|_| body.step(STEP).unwrap());
        let drag = body.state().velocity().linear * T::of(damping);
        assert_near(drag, vector([0.0, 0.0, -0.05 * 9.81]), 1e-5);
    }
}

fn angular_damping_is_a_torque_per_angular_speed<T: Real>() {
    let mut body = spinning::<T>([1.0, 2.0, 2.5], [0.0, 0.0, 1.0]);
    body.properties_mut().set_angular_damping(T::of(2.5)).unwrap();
    (0..1000).for_each(|_| body.step(STEP).unwrap());
    assert_near(body.state().velocity().angular, vector([0.0, 0.0, (-1f64).exp()]), 2e-4);
}

fn creep_far_from_the_origin_is_not_rounded_away<T: Real>() {
    let mut body = ball::<T>();
    body.properties_mut().set_gravity(Vector3::zeros()).unwrap();
    body.set_pose(Pose::at(vector([1.0, 0.0, 0.0]))).unwrap();
    for _ in 0..10_000 {
        body.set_linear_velocity(vector([5e-5, 0.0, 0.0])).unwrap();
        body.step(STEP).unwrap();
    }
    assert_near(body.state().pose().position, vector([1.0005, 0.0, 0.0]), roundings::<T>(1.0));
}
