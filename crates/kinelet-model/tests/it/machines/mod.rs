//! Ordinary machines, written as scenes and run in `f32` at the default settings. Each is judged by
//! what mechanics says that it does. A test that fails prints its scene, for `kinelet run`.
#![allow(clippy::disallowed_methods)]

mod machine;
mod parts;
mod record;
mod table;
mod to_robot;

mod drives;
mod grasping;
mod impacts;
mod linkages;
mod manipulators;
mod pairs;
mod reactions;
mod resting;
mod robots;
mod rolling;
mod rotors;
mod sliding;
mod solid;
mod standing;
mod survey;
mod swinging;
mod tosses;
mod transmissions;

use machine::Machine;
use parts::*;
use record::Record;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use table::Table;

type Vector = kinelet_math::Vector3<f64>;
type Rotation = kinelet_math::UnitQuaternion<f64>;

const G: f64 = 9.81;
/// The default step, s.
const STEP: f64 = 1e-3;
/// One revolution a minute, rad/s.
const RPM: f64 = TAU / 60.0;
const ORIGIN: Vector = Vector::new(0.0, 0.0, 0.0);
const X: Vector = Vector::new(1.0, 0.0, 0.0);
const Y: Vector = Vector::new(0.0, 1.0, 0.0);
const Z: Vector = Vector::new(0.0, 0.0, 1.0);

#[track_caller]
fn assert_near(found: f64, expected: f64, allowed: f64) {
    assert!((found - expected).abs() <= allowed, "{found} is not {expected} ± {allowed}");
}

/// Within a `share` of what is expected.
#[track_caller]
fn assert_relative(found: f64, expected: f64, share: f64) {
    assert_near(found, expected, share * expected.abs());
}

#[track_caller]
fn assert_at_most(found: f64, most: f64) {
    assert!(found <= most, "{found} is over {most}");
}

/// The greatest magnitude among values, of which there must be some, all finite.
fn largest(values: impl IntoIterator<Item = impl std::borrow::Borrow<f64>>) -> f64 {
    let sizes = values.into_iter().map(|value| value.borrow().abs());
    sizes.inspect(|size| assert!(size.is_finite())).reduce(f64::max).unwrap()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The last `count` values.
fn tail<T>(values: &[T], count: usize) -> &[T] {
    &values[values.len() - count..]
}

/// The angle about z, whole turns included, that a direction has swept when it ends.
fn swept(directions: &[Vector]) -> f64 {
    let turn = |a: Vector, b: Vector| a.cross(&b).z.atan2(a.x * b.x + a.y * b.y);
    directions.windows(2).map(|pair| turn(pair[0], pair[1])).sum()
}
