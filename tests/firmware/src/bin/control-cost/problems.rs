//! Closed-loop runs for a predictive controller.

use core::array::from_fn;
use kinelet_math::sin_cos;

pub const HORIZON: usize = 10;
pub const TICKS: usize = 80;

/// A model with `X` states and `U` inputs, diagonal weights, and bounds that are the same both ways.
pub struct Problem<const X: usize, const U: usize> {
    pub name: &'static str,
    pub a: [[f32; X]; X],
    pub b: [[f32; U]; X],
    pub q: [f32; X],
    pub r: [f32; U],
    pub max_state: f32,
    pub max_input: f32,
    pub start: [f32; X],
    /// In each tick, the inputs to stay near over the whole horizon. With none, they are zero.
    pub wanted: Option<[[f32; U]; TICKS]>,
}

/// A 35 g quadrotor at 20 Hz, which starts tilted, 1 m aside and 2 m low. The state is its position,
/// roll, pitch and yaw, and their rates. An input is a rotor's thrust, less the hover's, as a
/// fraction of twice that.
pub fn quadrotor() -> Problem<12, 4> {
    const H: f32 = 0.05;
    const GRAVITY: f32 = 9.81;
    // In N; in m, the levers of a rotor's thrust about x and y, and of its drag about z; in kg m².
    let thrust = 0.035 * GRAVITY / 2.0;
    let (levers, inertia) = ([0.0325, 0.0325, 0.006], [1.7e-5, 1.7e-5, 2.9e-5]);
    let signs = [[-1.0, -1.0, 1.0, 1.0], [-1.0, 1.0, 1.0, -1.0], [-1.0, 1.0, -1.0, 1.0]];

    // The rates of the state and of the held input. Its fifth power is zero, so its series ends.
    let mut rates = [[0.0; 16]; 16];
    (0..6).for_each(|i| rates[i][6 + i] = 1.0);
    (rates[6][4], rates[7][3]) = (GRAVITY, -GRAVITY);
    for rotor in 0..4 {
        rates[8][12 + rotor] = GRAVITY / 2.0;
        for axis in 0..3 {
            rates[9 + axis][12 + rotor] =
                signs[axis][rotor] * thrust * levers[axis] / inertia[axis];
        }
    }
    let mut step = [[0.0_f32; 16]; 16];
    for order in (1..=5).rev() {
        let product = |i: usize, j: usize| (0..16).map(|k| rates[i][k] * step[k][j]).sum::<f32>();
        step = from_fn(|i| from_fn(|j| f32::from(i == j) + product(i, j) * H / order as f32));
    }
    Problem {
        name: "quadrotor",
        a: from_fn(|i| from_fn(|j| step[i][j])),
        b: from_fn(|i| from_fn(|j| step[i][12 + j])),
        q: [100.0, 100.0, 100.0, 1.0, 1.0, 100.0, 4.0, 4.0, 4.0, 2.0, 2.0, 4.0],
        r: [4.0; 4],
        max_state: 5.0,
        max_input: 0.5,
        start: [0.0, 1.0, -2.0, 0.4, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.0, 0.0],
        wanted: None,
    }
}

/// Unit masses at 10 Hz, each told to follow a wave that would take it past its bounds. The filter
/// changes their forces as little as it can.
pub fn safety_filter<const X: usize, const U: usize>() -> Problem<X, U> {
    const H: f32 = 0.1;
    let force = |tick: usize, axis: usize| {
        2.5 * sin_cos((1.0 + 0.15 * axis as f32) * H * tick as f32 + axis as f32).1
    };
    Problem {
        name: "safety filter",
        a: from_fn(|i| from_fn(|j| f32::from(i == j) + H * f32::from(j == i + U))),
        b: from_fn(|i| from_fn(|j| H * H / 2.0 * f32::from(i == j) + H * f32::from(i == j + U))),
        q: [0.0; X],
        r: [1.0; U],
        max_state: 1.5,
        max_input: 2.0,
        start: [0.0; X],
        wanted: Some(from_fn(|tick| from_fn(|axis| force(tick, axis)))),
    }
}
