//! Runs a generated robot's equations on one sample at a time and on vector lanes. It fails if the
//! bits differ, and prints the time of each.

mod robot {
    include!(env!("KINELET_ROBOT"));
}

use kinelet::math::{Arithmetic, Lanes};
use robot::equations::{self, Posture, Vector};
use robot::{POSITIONS, VELOCITIES};
use std::array::from_fn;
use std::hint::black_box;
use std::time::Instant;

type Sample<T> = ([T; POSITIONS], Vector<T>, Vector<T>);
type Equation<T> = fn(&Sample<T>) -> Vector<T>;

const BATCHES: usize = 64;

fn equations<T: Arithmetic>() -> [Equation<T>; 2] {
    fn gravity<T: Arithmetic>() -> [T; 3] {
        [0.0, 0.0, -9.81].map(T::constant)
    }
    [
        |(q, v, a)| equations::inverse_dynamics(&Posture::new(q), v, a, &gravity()),
        |(q, v, tau)| equations::forward_dynamics(&Posture::new(q), v, tau, &gravity()),
    ]
}

fn sample<T>(value: impl Fn(usize) -> T) -> Sample<T> {
    (
        from_fn(&value),
        from_fn(|i| value(POSITIONS + i)),
        from_fn(|i| value(POSITIONS + VELOCITIES + i)),
    )
}

/// The least time of many passes, ns for each sample.
fn time<T>(equation: Equation<T>, samples: &[Sample<T>]) -> f64 {
    let pass = |_| {
        let start = Instant::now();
        samples.iter().for_each(|sample| _ = black_box(&equation(black_box(sample))));
        start.elapsed().as_secs_f64() * 1e9 / (BATCHES * Lanes::COUNT) as f64
    };
    (0..300).map(pass).fold(f64::INFINITY, f64::min)
}

fn main() {
    let value = |sample: usize, entry: usize| 3.0 * ((sample * 37 + entry * 11) as f32).sin();
    let alone =
        Vec::from_iter((0..BATCHES * Lanes::COUNT).map(|i| sample(|entry| value(i, entry))));
    let together = Vec::from_iter((0..BATCHES).map(|batch| {
        sample(|entry| Lanes::from_fn(|lane| value(batch * Lanes::COUNT + lane, entry)))
    }));
    for ((scalar, vector), name) in
        equations().into_iter().zip(equations()).zip(["inverse", "forward"])
    {
        for (i, sample) in alone.iter().enumerate() {
            let lanes = vector(&together[i / Lanes::COUNT]);
            let lane = lanes.map(|lanes| lanes.to_array()[i % Lanes::COUNT]);
            assert_eq!(lane.map(f32::to_bits), scalar(sample).map(f32::to_bits));
        }
        let (slow, fast) = (time(scalar, &alone), time(vector, &together));
        println!(
            "  {name} dynamics: {slow:.0} ns alone, {fast:.0} ns on lanes, {:.1} times the rate",
            slow / fast
        );
    }
}
