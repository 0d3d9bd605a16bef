//! Seeded random trees and states, and comparisons.

use fastrand::Rng;
use kinelet_math::{Pose, Real, Vector3, rotation};
use kinelet_robot::{Inertia, LinkDef, LinkJointDef, LinkJointKind, Model, Robot};
use kinelet_state::Word;

pub(crate) fn memory(words: usize) -> &'static mut [Word] {
    vec![Word::UNINIT; words].leak()
}

pub(crate) fn robot<T: Real>(links: &[LinkDef<'static, T>]) -> Robot<'static, T> {
    let model = Model::build(links, memory(Model::words_for(links))).unwrap();
    Robot::new(model, memory(Robot::words_for(&model))).unwrap()
}

pub(crate) fn of<T: Real, const N: usize>(values: [f64; N]) -> [T; N] {
    values.map(T::of)
}

pub(crate) fn number<T: Real>(rng: &mut Rng) -> T {
    T::of(2.0 * rng.f64() - 1.0)
}

pub(crate) fn numbers<T: Real>(rng: &mut Rng, count: usize) -> Vec<T> {
    (0..count).map(|_| number(rng)).collect()
}

pub(crate) fn vector<T: Real>(rng: &mut Rng) -> Vector3<T> {
    Vector3::new(number(rng), number(rng), number(rng))
}

/// Half of these are square to the axes, as most real joints are.
pub(crate) fn pose<T: Real>(rng: &mut Rng) -> Pose<T> {
    let square = rng.bool();
    let rpy = [(); 3].map(|()| match square {
        true => T::of_i32(rng.i32(-1..3)) * T::PI * T::HALF,
        false => number::<T>(rng) * T::PI,
    });
    Pose::new(vector(rng) * T::of(0.3), rotation::from_rpy(rpy))
}

pub(crate) fn inertia<T: Real>(rng: &mut Rng) -> Inertia<T> {
    let [x, y, z] = [(); 3].map(|()| 0.02 + 0.05 * rng.f64());
    let principal = of([y + z, x + z, x + y, 0.0, 0.0, 0.0]);
    Inertia::new(T::of(0.5 + rng.f64()), Vector3::zeros(), principal).transformed(&pose(rng))
}

pub(crate) fn name(prefix: &str, index: usize) -> &'static str {
    format!("{prefix}{index}").leak()
}

/// A branching tree with every kind of joint. Odd seeds have mimic joints; with `floating`, the
/// one root floats and there are no rotors.
pub(crate) fn tree<T: Real>(seed: u64, floating: bool) -> (Robot<'static, T>, Rng) {
    use LinkJointKind::*;
    let mut rng = Rng::with_seed(seed);
    let (mut links, mut leaders) = (Vec::new(), Vec::new());
    for i in 0..rng.usize(2..10) {
        let kinds = [Hinge, Hinge, Hinge, Continuous, Slider, Fixed, Planar, Floating, Ball];
        let first = if floating { Floating } else { kinds[rng.usize(..5)] };
        let kind = if i == 0 { first } else { kinds[rng.usize(..9)] };
        let axis = match rng.bool() {
            true => vector(&mut rng),
            false => Vector3::ith(rng.usize(..3), if rng.bool() { T::ONE } else { -T::TWO }),
        };
        let mut joint = LinkJointDef::new(name("joint", i), kind, axis.into())
            .origin(pose(&mut rng))
            .damping(T::of(rng.f64()))
            .friction(T::of(rng.f64()))
            .spring(T::of(rng.f64()), number(&mut rng))
            .rotor_inertia(T::of(if floating { 0.0 } else { 0.1 * rng.f64() }));
        if kind.velocities() == 1 {
            if seed % 2 == 1 && !leaders.is_empty() && rng.bool() {
                let leader = leaders[rng.usize(..leaders.len())];
                joint = joint.mimic(leader, number(&mut rng), number(&mut rng));
            }
            leaders.push(name("joint", i));
        }
        let link = LinkDef::new(name("link", i), joint).inertia(inertia(&mut rng));
        links.push(if i == 0 { link } else { link.parent(name("link", rng.usize(i / 2..i))) });
    }
    rng.shuffle(&mut links);
    (robot(&links), rng)
}

/// Random `q`, `v` and `a`.
pub(crate) fn state<T: Real>(model: &Model<'_, T>, rng: &mut Rng) -> [Vec<T>; 3] {
    let (mut q, n) = (vec![T::ZERO; model.positions()], model.velocities());
    model.neutral(&mut q).unwrap();
    model.integrate(&mut q, &numbers(rng, n), T::of(1.5)).unwrap();
    [q, numbers(rng, n), numbers(rng, n)]
}

/// Asserts agreement to `tolerance`, relative to the largest expected value or 1.
#[track_caller]
pub(crate) fn assert_close<T: Real>(found: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(1.0, |scale, x| x.as_f64().abs().max(scale));
    for (&a, &b) in found.iter().zip(expected) {
        assert!((a - b).as_f64().abs() <= tolerance * scale, "{found:?}\nis not\n{expected:?}");
    }
}

/// `count` roundings of `T`.
pub(crate) fn roundings<T: Real>(count: f64) -> f64 {
    count * T::EPSILON.as_f64()
}
