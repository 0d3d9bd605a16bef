//! Times the broad phase on boxes that rest on a plane, side by side.

use std::hint::black_box;
use std::time::Instant;

use kinelet_math::Pose;
use kinelet_shape::{Bounds, GridSlot, Shape, overlapping_pairs};

/// The least time of many runs, in nanoseconds for each box.
fn cost(counts: [usize; 3]) -> f64 {
    let boxes = counts.iter().product::<usize>();
    let cube = |i: usize| {
        let cell = [i % counts[0], i / counts[0] % counts[1], i / (counts[0] * counts[1])];
        let pose = Pose::at(cell.map(|k| 0.05 + 0.1 * k as f32));
        Shape::cuboid([0.1; 3]).bounds(&pose).grown(0.001)
    };
    let floor = Shape::plane().bounds(&Pose::IDENTITY);
    let bounds: Vec<Bounds<f32>> = (0..boxes).map(cube).chain([floor]).collect();
    let mut scratch = vec![GridSlot::EMPTY; GridSlot::needed(bounds.len())];
    let run = |_| {
        let start = Instant::now();
        overlapping_pairs(&bounds, &mut scratch, &mut |i, j| _ = black_box((i, j))).unwrap();
        start.elapsed().as_secs_f64()
    };
    (0..1_000_000 / boxes).map(run).fold(f64::INFINITY, f64::min) * 1e9 / boxes as f64
}

fn main() {
    println!("layout   ns/box of 100   of 10,000   ratio");
    for (layout, few, many) in [
        ("grid", [10, 10, 1], [100, 100, 1]),
        ("along x", [100, 1, 1], [10_000, 1, 1]),
        ("along y", [1, 100, 1], [1, 10_000, 1]),
        ("along z", [1, 1, 100], [1, 1, 10_000]),
    ] {
        let (few, many) = (cost(few), cost(many));
        println!("{layout:8} {few:13.0} {many:11.0} {:7.2}", many / few);
    }
}
