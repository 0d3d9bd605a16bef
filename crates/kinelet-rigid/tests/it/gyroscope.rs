//! The three moves of `Gyroscope`, alone.

use fastrand::Rng;
use kinelet_math::{Real, Vector3, mul, rotation, transpose_mul};
use kinelet_rigid::Gyroscope;

use crate::random::uniform;
use crate::{assert_near, vector};

in_both_precisions!(drift_stays_within_the_stated_table, equal_moments_change_nothing);

/// The largest relative errors of energy and of world angular momentum, over 10,000 steps.
fn drift<T: Real>(moments: Vector3<T>, mut w: Vector3<T>) -> [f64; 2] {
    let (gyroscope, h, mut turn) = (Gyroscope::new(&moments), T::ONE, rotation::identity());
    let momentum = moments.component_mul(&w);
    let (energy, mut worst) = (momentum.dot(&w), [0f64; 2]);
    for _ in 0..10_000 {
        let frame = rotation::to_matrix(&turn);
        let start = transpose_mul(&frame, &w);
        let first = gyroscope.first_half(&start, h);
        w += mul(&frame, &first);
        turn = rotation::advance(&turn, &(w * h));
        let frame = rotation::to_matrix(&turn);
        w += mul(&frame, &gyroscope.second_half(&(start + first), h));

        let now = mul(&frame, &moments.component_mul(&transpose_mul(&frame, &w)));
        let errors = [now.dot(&w) / energy - T::ONE, (now - momentum).norm() / momentum.norm()];
        for i in 0..2 {
            worst[i] = std::cmp::max_by(worst[i], errors[i].as_f64().abs(), f64::total_cmp);
        }
    }
    worst
}

/// The table in the crate's `manual.md`; `--nocapture` prints it.
fn drift_stays_within_the_stated_table<T: Real>() {
    let bodies = [[5.0, 10.0, 13.0], [172.31, 6.58, 172.43], [1.0, 2.0, 3.0], [1.0, 9.0, 10.0]];
    // 0.0199 and 0.0999 are just short of where more passes begin.
    let table = [0.01, 0.0199, 0.0999, 0.2, 0.3].map(|turn| (turn, 1e-4));
    for (turn, bound) in table.into_iter().chain([(0.4, 5e-4), (0.5, 5e-3)]) {
        let (rng, mut worst) = (&mut Rng::with_seed(4), [0f64; 2]);
        for moments in bodies.repeat(4) {
            let errors =
                drift(vector(moments), uniform::<T, 3, 1>(rng, 1.0).normalize() * T::of(turn));
            worst = [0, 1].map(|i| std::cmp::max_by(worst[i], errors[i], f64::total_cmp));
        }
        println!("f{} h|w| = {turn}: energy {:.1e}, momentum {:.1e}", T::BITS, worst[0], worst[1]);
        assert!(worst.iter().all(|&error| error < bound));
    }
}

fn equal_moments_change_nothing<T: Real>() {
    let gyroscope = Gyroscope::<T>::new(&vector([2.0; 3]));
    assert_eq!(gyroscope, Gyroscope::SPHERICAL);
    assert_near(gyroscope.first_half(&vector([1.0, 2.0, 3.0]), T::of(0.1)), Vector3::zeros(), 0.0);
}
