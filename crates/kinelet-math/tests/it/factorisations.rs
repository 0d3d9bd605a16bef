//! Cholesky factors and principal axes.

use fastrand::Rng;
use kinelet_math::nalgebra::{SMatrix, SVector};
use kinelet_math::{Cholesky, Matrix3, Matrix6, PrincipalAxes, Real, Vector3, rotation};

use crate::{assert_close, random, random_rotation};

for_each_real!(
    cholesky_agrees_with_nalgebra_at_every_size,
    cholesky_refuses_what_is_not_positive_definite,
    principal_axes_rebuild_the_matrix,
    diagonal_matrix_keeps_its_axes,
);

fn cholesky_agrees_with_nalgebra_at_every_size<T: Real>() {
    fn check<T: Real, const N: usize>(rng: &mut Rng) {
        let (root, b): (SMatrix<T, N, N>, SVector<T, N>) = (random(rng), random(rng));
        let a = root * root.transpose() + SMatrix::identity();
        let (ours, theirs) = (Cholesky::new(&a.lower_triangle()).unwrap(), a.cholesky().unwrap());
        assert_close(theirs.l() * ours.solve_lower(&b), b, 16.0);
        assert_close(theirs.l().transpose() * ours.solve_upper(&b), b, 16.0);
        assert_close(ours.solve(&b), theirs.solve(&b), 16.0);
        assert_close(ours.inverse(), theirs.inverse(), 16.0);
        assert_eq!(ours.inverse(), ours.inverse().transpose());
    }
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        check::<T, 1>(rng);
        check::<T, 3>(rng);
        check::<T, 6>(rng);
        check::<T, 9>(rng);
    }
}

fn cholesky_refuses_what_is_not_positive_definite<T: Real>() {
    for i in 0..6 {
        for j in 0..=i {
            for bad in [if i == j { 0.0 } else { 1.0 }, -2.0, f64::NAN, f64::INFINITY] {
                let mut a = Matrix6::identity();
                a[(i, j)] = T::of(bad);
                assert_eq!(Cholesky::new(&a), None, "{bad} at ({i}, {j})");
            }
        }
    }
    for scale in [1e-30, 1e30] {
        assert!(Cholesky::new(&(Matrix6::identity() * T::of(scale))).is_some());
    }
}

fn principal_axes_rebuild_the_matrix<T: Real>() {
    let rng = &mut Rng::with_seed(2);
    let close = 1.0 + 8.0 * T::EPSILON.as_f64();
    for round in 0..3000 {
        let special = [[1.0, 1.0, 1.0], [1.0, 1.0, 0.0], [1.0, close, 0.5], [1.0, 1e-4, 1e-8]];
        let values = special.get(round % 6).map_or(random(rng), |v| Vector3::from(v.map(T::of)));
        let turn = rotation::to_matrix(&random_rotation::<T>(rng));
        let a = (turn * Matrix3::from_diagonal(&values) * turn.transpose()).symmetric_part();
        let scale = T::of([1e-12, 1.0, 1e12][rng.usize(..3)]);
        let PrincipalAxes { values, axes } = PrincipalAxes::new(&(a * scale));
        assert_close(axes * Matrix3::from_diagonal(&(values / scale)) * axes.transpose(), a, 16.0);
        assert_close(axes.transpose() * axes, Matrix3::identity(), 16.0);
        assert!(axes.determinant() > T::HALF);
    }
}

fn diagonal_matrix_keeps_its_axes<T: Real>() {
    for values in [Vector3::new(T::TWO, -T::ONE, T::HALF), Vector3::zeros()] {
        let expected = PrincipalAxes { values, axes: Matrix3::identity() };
        assert_eq!(PrincipalAxes::new(&Matrix3::from_diagonal(&values)), expected);
    }
}
