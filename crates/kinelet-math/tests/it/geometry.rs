//! Vectors, rotations, poses and 6-vectors.

use fastrand::Rng;
use kinelet_math::nalgebra::{Isometry3, Point3, Unit, Vector1};
use kinelet_math::*;

use crate::{assert_close, random, random_rotation};

for_each_real!(
    vector_products_agree_with_nalgebra,
    nothing_has_no_direction,
    perpendiculars_make_a_right_handed_frame,
    constructors_agree_with_nalgebra,
    rotation_vector_round_trips_from_zero_to_a_half_turn,
    matrix_round_trips_at_half_turns_too,
    advance_turns_in_outer_axes_and_stays_unit,
    poses_agree_with_isometries,
    shifting_keeps_the_power,
    six_vectors_are_columns_with_the_linear_part_first,
);

fn repeat(mut case: impl FnMut(&mut Rng)) {
    let mut rng = Rng::with_seed(3);
    (0..1000).for_each(|_| case(&mut rng));
}

#[track_caller]
fn assert_same_turn<T: Real>(got: UnitQuaternion<T>, expected: UnitQuaternion<T>) {
    assert_close(got.coords * got.dot(&expected).signum(), expected.coords, 6.0);
}

fn vector_products_agree_with_nalgebra<T: Real>() {
    repeat(|rng| {
        let (m, a, b): (Matrix3<T>, Vector3<T>, Vector3<T>) =
            (random(rng), random(rng), random(rng));
        assert_close(mul(&m, &a), m * a, 2.0);
        assert_close(transpose_mul(&m, &a), m.transpose() * a, 2.0);
        assert_close(skew(&a) * b, a.cross(&b), 2.0);
        assert_close(direction(&a).unwrap(), a.normalize(), 2.0);
        assert_eq!(norm(&a), a.norm());
    });
}

fn nothing_has_no_direction<T: Real>() {
    for bad in [0.0, 1e-200, f64::NAN, f64::INFINITY].map(T::of) {
        assert_eq!(direction(&Vector3::new(T::ZERO, bad, T::ZERO)), None);
        assert_eq!(rotation::from_wxyz(T::ZERO, T::ZERO, bad, T::ZERO), None);
    }
    for size in [1.1e-19, 1.8e19].map(T::of) {
        assert_close(direction(&(Vector3::y() * size)).unwrap(), Vector3::y(), 1.0);
    }
}

fn perpendiculars_make_a_right_handed_frame<T: Real>() {
    assert_eq!(perpendiculars::<T>(&Vector3::z()), (Vector3::x(), Vector3::y()));
    repeat(|rng| {
        let axis = Vector3::ith(rng.usize(..3), if rng.bool() { T::ONE } else { -T::ONE });
        let n = (axis + random(rng) * T::of([0.0, 1e-5, 10.0][rng.usize(..3)])).normalize();
        let (u, v) = perpendiculars(&n);
        let frame = Matrix3::from_columns(&[u, v, n]);
        assert_close(frame.transpose() * frame, Matrix3::identity(), 6.0);
        assert_close(u.cross(&v), n, 6.0);
    });
}

fn constructors_agree_with_nalgebra<T: Real>() {
    assert_eq!(rotation::identity::<T>(), UnitQuaternion::identity());
    repeat(|rng| {
        let [[a, b, c, d]] = (random::<T, 4, 1>(rng) * T::of(4.0)).data.0;
        let expected = UnitQuaternion::new_normalize(Quaternion::new(a, b, c, d));
        assert_same_turn(rotation::from_wxyz(a, b, c, d).unwrap(), expected);
        assert_same_turn(rotation::from_rpy([a, b, c]), UnitQuaternion::from_euler_angles(a, b, c));
        let axis = Unit::new_normalize(Vector3::new(a, b, c));
        let expected = UnitQuaternion::from_axis_angle(&axis, d);
        assert_same_turn(rotation::from_axis_angle(&axis, d), expected);
        assert_same_turn(rotation::from_vector(&(*axis * d)), expected);
    });
}

fn rotation_vector_round_trips_from_zero_to_a_half_turn<T: Real>() {
    assert_eq!(
        rotation::to_vector(&rotation::from_vector(&Vector3::<T>::zeros())),
        Vector3::zeros()
    );
    repeat(|rng| {
        let axis = random::<T, 3, 1>(rng).normalize();
        for angle in [1e-30, 1e-9, 3e-8, 3e-4, 4e-4, 1.0, std::f64::consts::PI - 1e-5].map(T::of) {
            let turn = rotation::from_vector(&(axis * angle));
            let negated = UnitQuaternion::new_unchecked(-*turn);
            assert_close(rotation::to_vector(&turn) / angle, axis, 6.0);
            assert_close(rotation::to_vector(&negated) / angle, axis, 6.0);
        }
    });
}

fn matrix_round_trips_at_half_turns_too<T: Real>() {
    repeat(|rng| {
        let axis = Vector3::ith(rng.usize(..3), T::ONE);
        let half_turn = |axis| rotation::from_axis_angle(&axis, T::PI);
        for turn in
            [random_rotation(rng), half_turn(axis), half_turn(random::<T, 3, 1>(rng).normalize())]
        {
            let matrix = rotation::to_matrix(&turn);
            assert_close(matrix, turn.to_rotation_matrix().into_inner(), 6.0);
            assert_same_turn(rotation::from_matrix(&matrix), turn);
        }
    });
}

fn advance_turns_in_outer_axes_and_stays_unit<T: Real>() {
    for (angle, shortfall) in [(0.2f64, 1e-12), (0.8, 1e-6)] {
        let turned = 2.0 * (angle * rotation::half_tangent_ratio(angle * angle)).atan();
        assert!((0.0..shortfall).contains(&(1.0 - turned / angle)));
    }
    let mut wandering = rotation::identity::<T>();
    repeat(|rng| {
        let turn = random(rng) * T::of(0.04);
        let expected = UnitQuaternion::from_scaled_axis(turn) * wandering;
        wandering = rotation::advance(&wandering, &turn);
        assert_same_turn(wandering, expected);
        assert_close(Vector1::new(wandering.coords.norm()), Vector1::new(T::ONE), 2.0);
    });
}

fn poses_agree_with_isometries<T: Real>() {
    assert_eq!(Pose::<T>::default(), Pose::at([T::ZERO; 3]));
    repeat(|rng| {
        let [a, b] = [(); 2].map(|()| Pose::<T>::new(random::<T, 3, 1>(rng), random_rotation(rng)));
        let [p, q] = [a, b].map(|pose| Isometry3::from_parts(pose.position.into(), pose.rotation));
        let x = Point3::from(random(rng));
        assert_close((a * b).transform_point(&x.coords), (p * q * x).coords, 16.0);
        assert_close(a.inverse().transform_point(&x.coords), (p.inverse() * x).coords, 16.0);
        assert_close(a.inverse_transform_point(&x.coords), (p.inverse() * x).coords, 16.0);
    });
}

fn shifting_keeps_the_power<T: Real>() {
    let spin = Twist::<T>::new(Vector3::zeros(), Vector3::z());
    assert_eq!(spin.shifted(&Vector3::x()).linear, Vector3::y());
    repeat(|rng| {
        let (v, f, offset): (Vector6<T>, Vector6<T>, _) = (random(rng), random(rng), random(rng));
        let power = Wrench::from_vector(&f)
            .shifted(&offset)
            .power(&Twist::from_vector(&v).shifted(&offset));
        assert_close(Vector1::new(power), f.transpose() * v, 16.0);
    });
}

fn six_vectors_are_columns_with_the_linear_part_first<T: Real>() {
    assert_eq!(Wrench::<T>::default().to_array(), [T::ZERO; 6]);
    repeat(|rng| {
        let (a, b): (Vector6<T>, Vector6<T>) = (random(rng), random(rng));
        let (mut u, v) = (Twist::from_vector(&a), Twist::from_array(b.into()));
        assert_eq!((u.linear, Wrench::from_vector(&a).force), (a.xyz(), a.xyz()));
        assert_eq!((-u + v * T::TWO - v).to_vector(), -a + b * T::TWO - b);
        u += v;
        u -= v * T::HALF;
        assert_eq!(u.to_vector(), a + b - b * T::HALF);
    });
}
