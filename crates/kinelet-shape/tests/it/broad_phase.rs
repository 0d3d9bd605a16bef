//! The broad phase finds exactly the pairs that trying all of them finds.

use fastrand::Rng;
use kinelet_math::{Pose, Real};
use kinelet_shape::{Bounds, GridSlot, Shape, ShapeError, overlapping_pairs};

use crate::specimens::*;

in_both_precisions!(
    mixed_sizes_give_each_overlapping_pair_once,
    touching_grid_of_boxes_has_the_counted_pairs,
    level_plane_ends_at_its_surface,
);

fn pairs<T: Real>(bounds: &[Bounds<T>]) -> Vec<(usize, usize)> {
    let (mut scratch, mut found) = (vec![GridSlot::EMPTY; GridSlot::needed(bounds.len())], vec![]);
    overlapping_pairs(bounds, &mut scratch, &mut |i, j| found.push((i, j))).unwrap();
    found.sort_unstable();
    found
}

fn mixed_sizes_give_each_overlapping_pair_once<T: Real>() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (scale, middle) = (10_f64.powi(rng.i32(-4..4)), [0.0, 1e3, 1e7][rng.usize(0..3)]);
        let mut one = |_| {
            let center = vector(rng, scale).add_scalar(middle * scale);
            let half = vector(rng, scale).abs() * 10_f64.powf(between(rng, -2.0, 0.0));
            match rng.u32(0..50) {
                0 => Bounds::empty(),
                1 => Shape::plane().bounds(&narrow(&Pose::at(center))),
                2 => Bounds::around(center.map(T::of), T::INFINITY),
                3 => Bounds::around(center.map(T::of), T::ZERO),
                4 if seed % 5 == 0 => Bounds::around(center.map(T::of), T::of(1e30)),
                5 if seed % 7 == 0 => Bounds::around((center * 3e38).map(T::of), T::ONE),
                _ => Bounds::new((center - half).map(T::of), (center + half).map(T::of)),
            }
        };
        let bounds: Vec<Bounds<T>> = (0..seed).map(&mut one).collect();
        let all = (0..bounds.len()).flat_map(|i| (i + 1..bounds.len()).map(move |j| (i, j)));
        let expected: Vec<_> = all.filter(|&(i, j)| bounds[i].overlaps(&bounds[j])).collect();
        assert_eq!(pairs(&bounds), expected, "seed {seed}");
    }
}

fn touching_grid_of_boxes_has_the_counted_pairs<T: Real>() {
    let at = |i: i32| Bounds::around([i % 100, i / 100, 0].map(T::of_i32), T::HALF);
    let bounds: Vec<_> = (0..10_000).map(at).collect();
    assert_eq!(pairs(&bounds).len(), 2 * 100 * 99 + 2 * 99 * 99);
}

fn level_plane_ends_at_its_surface<T: Real>() {
    let ball = |z| Bounds::around([1e6, -1e6, z].map(T::of), T::HALF);
    let plane = |rpy| Shape::plane().bounds(&narrow(&pose([0.0, 0.0, 1.0], rpy)));
    assert_eq!(pairs(&[plane([0.0; 3]), ball(1.4), ball(3.0), ball(-9.0)]), [(0, 1), (0, 3)]);
    assert_eq!(pairs(&[plane([0.1, 0.0, 0.0]), ball(3.0), Bounds::empty()]), [(0, 1)]);
}

#[test]
fn short_scratch_is_refused_with_the_size_needed() {
    let bounds = [Bounds::around([0.0_f32; 3], 1.0); 120];
    let outcome = overlapping_pairs(&bounds, &mut [GridSlot::EMPTY; 119], &mut |_, _| panic!());
    assert!(matches!(outcome, Err(ShapeError::Storage { needed: 120, .. })));
}
