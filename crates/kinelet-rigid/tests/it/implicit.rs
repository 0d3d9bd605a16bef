//! `ImplicitLoad` against its equation, written out in dense matrices.

use fastrand::Rng;
use kinelet_math::{Matrix3, Matrix6, Real, Twist, Vector3, Vector6, Wrench, skew};
use kinelet_rigid::ImplicitLoad;

use crate::assert_near;
use crate::random::{definite, uniform};

in_both_precisions!(
    step_solves_the_symmetric_tangent_equation,
    diagonal_add_is_the_general_add,
    lever_arm_never_costs_half_the_inertia,
    negative_stiffness_of_the_caller_is_refused,
    lever_arm_keeps_its_stiffening_when_its_softening_is_left_out,
);

fn step_solves_the_symmetric_tangent_equation<T: Real>() {
    let rng = &mut Rng::with_seed(1);
    let symmetric = |m: Matrix6<T>| (m + m.transpose()) * T::HALF;
    for _ in 0..200 {
        let (h, mass, inertia) = (T::of(0.05), T::TWO, definite::<T, 3>(rng, 1.0));
        let (v, explicit): (Vector6<T>, Vector6<T>) = (uniform(rng, 1.0), uniform(rng, 1.0));
        let mut matrix = Matrix6::identity() * mass;
        matrix.fixed_view_mut::<3, 3>(3, 3).copy_from(&inertia);
        let (mut force, mut load) = (explicit, ImplicitLoad::ZERO);
        for lever in [None, Some(uniform(rng, 1.0)), Some(uniform(rng, 1.0))] {
            let (f, u): (Vector6<T>, Vector6<T>) = (uniform(rng, 20.0), uniform(rng, 1.0));
            let k = definite(rng, 100.0) + uniform(rng, 10.0);
            let d = definite(rng, 10.0) + uniform(rng, 1.0);
            load.add(&Wrench::from_vector(&f), &k, &d, &Twist::from_vector(&u), lever.as_ref());

            let r = skew(&lever.unwrap_or_default());
            let (mut s, mut g) = (Matrix6::identity(), Matrix6::zeros());
            s.fixed_view_mut::<3, 3>(0, 3).copy_from(&-r);
            g.fixed_view_mut::<3, 3>(3, 3).copy_from(&(-skew(&f.xyz()) * r));
            let (k, d, g) = (symmetric(k), symmetric(d), symmetric(g));
            matrix += s.transpose() * (d * h + k * h * h) * s + g * h * h;
            force += s.transpose() * (f - k * (s * v - u) * h) - g * v * h;
        }
        let (v, explicit) = (Twist::from_vector(&v), Wrench::from_vector(&explicit));
        let (factors, change) = load.solve(mass, &inertia, &v, &explicit, h).unwrap();
        let tolerance = T::EPSILON * T::of(50.0);
        assert!((factors.inverse() * matrix - Matrix6::identity()).amax() < tolerance);
        assert!((matrix * change.to_vector() - force * h).amax() < tolerance * force.amax() * h);
    }
}

fn diagonal_add_is_the_general_add<T: Real>() {
    let rng = &mut Rng::with_seed(2);
    let (mut cheap, mut general) = (ImplicitLoad::<T>::ZERO, ImplicitLoad::ZERO);
    for _ in 0..3 {
        let [f, k, d, u]: [Vector6<T>; 4] = core::array::from_fn(|_| uniform(rng, 5.0));
        let (f, u) = (Wrench::from_vector(&f), Twist::from_vector(&u));
        cheap.add_diagonal(&f, &k.into(), &d.into(), &u);
        general.add(&f, &Matrix6::from_diagonal(&k), &Matrix6::from_diagonal(&d), &u, None);
    }
    assert_eq!(cheap, general);
}

/// On a 50 g ball of radius 1 cm, 200 N inward cancels the whole inertia at 1 ms.
fn lever_arm_never_costs_half_the_inertia<T: Real>() {
    let rng = &mut Rng::with_seed(3);
    let (moment, lever) = (T::of(2e-6), Vector3::x() * T::of(0.01));
    let compliance = |force: Vector3<T>| {
        let (mut load, zero) = (ImplicitLoad::ZERO, Matrix6::zeros());
        load.add(&Wrench::new(force, Vector3::zeros()), &zero, &zero, &Twist::ZERO, Some(&lever));
        let inertia = Matrix3::identity() * moment;
        let step = load.solve(T::of(0.05), &inertia, &Twist::ZERO, &Wrench::ZERO, T::of(1e-3));
        step.unwrap().0.inverse().fixed_view::<3, 3>(3, 3) * moment
    };
    for (pull, expected) in [(-50.0, 1.0 / 0.75), (-199.0, 1.0), (-200.0, 1.0), (600.0, 0.25)] {
        let about_z = compliance(Vector3::x() * T::of(pull)).m33.as_f64();
        assert!((about_z - expected).abs() < 1e-5, "{pull} N: {about_z}");
    }
    for size in [30.0, 300.0, 1e5] {
        for _ in 0..200 {
            assert!(compliance(uniform(rng, size)).symmetric_eigenvalues().max() < T::of(2.001));
        }
    }
}

fn negative_stiffness_of_the_caller_is_refused<T: Real>() {
    let mut load = ImplicitLoad::ZERO;
    load.add_diagonal(&Wrench::ZERO, &[T::of(-2e6); 6], &[T::ZERO; 6], &Twist::ZERO);
    let step = |h| load.solve(T::ONE, &Matrix3::identity(), &Twist::ZERO, &Wrench::ZERO, T::of(h));
    assert!(step(1e-3).is_none());
    assert!(step(1e-4).is_some());
}

fn lever_arm_keeps_its_stiffening_when_its_softening_is_left_out<T: Real>() {
    let rng = &mut Rng::with_seed(4);
    let (inertia, zero) = (Matrix3::identity(), Matrix6::zeros());
    let mut left_out = 0;
    for _ in 0..200 {
        let (lever, force): (Vector3<T>, Vector3<T>) = (uniform(rng, 1.0), uniform(rng, 5.0));
        let turning = -skew(&force) * skew(&lever);
        let mut modes = ((turning + turning.transpose()) * T::HALF).symmetric_eigen();
        if modes.eigenvalues.min() < -T::HALF {
            modes.eigenvalues.apply(|value| *value = kinelet_math::max(*value, T::ZERO));
            left_out += 1;
        }
        let mut load = ImplicitLoad::ZERO;
        load.add(&Wrench::new(force, Vector3::zeros()), &zero, &zero, &Twist::ZERO, Some(&lever));
        let (factors, _) =
            load.solve(T::ONE, &inertia, &Twist::ZERO, &Wrench::ZERO, T::ONE).unwrap();
        let product = factors.inverse().fixed_view::<3, 3>(3, 3) * (inertia + modes.recompose());
        assert_near(product, Matrix3::identity(), 1e-4);
    }
    assert!(left_out > 100);
}
