//! The rigid body against mechanics, in `f32` and `f64`.
#![allow(clippy::disallowed_methods, reason = "expected values come from other code")]

use kinelet_math::nalgebra::SMatrix;
use kinelet_math::{Real, Vector3, rotation};
use kinelet_rigid::{MassProperties, Pose, RigidBody, RigidState, Shape, Time, Twist};

/// Runs each generic function as two tests.
macro_rules! in_both_precisions {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn f32() {
                super::$name::<f32>();
            }
            #[test]
            fn f64() {
                super::$name::<f64>();
            }
        }
    )*};
}

mod constrained;
mod free_motion;
mod gyroscope;
mod implicit;
mod loads;
mod phases;
mod properties;
mod random;

const STEP: Time = Time::from_millis(1);

fn vector<T: Real>(components: [f64; 3]) -> Vector3<T> {
    components.map(T::of).into()
}

/// 50 g, of radius 1 cm.
fn ball<T: Real>() -> RigidBody<'static, T> {
    RigidBody::with_mass(Shape::sphere(T::of(0.01)), T::of(0.05)).unwrap()
}

/// 2 kg with no gravity, its centre and principal axes apart from its frame's, turned and moving.
fn lopsided<T: Real>() -> RigidBody<'static, T> {
    let mount =
        Pose::new(vector([0.1, -0.2, 0.05]), rotation::from_rpy([0.3, -0.5, 1.0].map(T::of)));
    let mass = MassProperties::from_moments(T::TWO, vector([0.02, 0.03, 0.04])).unwrap();
    let mut body = RigidBody::with_mass_properties(mass.transformed(&mount).unwrap()).unwrap();
    body.properties_mut().set_gravity_enabled(false);
    let pose = Pose::new(vector([0.3, 0.2, 0.1]), rotation::from_rpy([1.0, 0.4, -2.0].map(T::of)));
    let velocity = Twist::new(vector([0.1, 0.0, -0.2]), vector([1.0, -2.0, 3.0]));
    body.set_initial_state(RigidState::new(pose, velocity)).unwrap();
    body
}

fn center<T: Real>(body: &RigidBody<T>) -> Vector3<T> {
    body.point(body.properties().mass_properties().unwrap().center_of_mass()).position()
}

/// Asserts that no entry is off by more than `tolerance`.
#[track_caller]
fn assert_near<T: Real, const R: usize, const C: usize>(
    got: SMatrix<T, R, C>,
    expected: SMatrix<T, R, C>,
    tolerance: f64,
) {
    let near = (got - expected).iter().all(|error| error.as_f64().abs() <= tolerance);
    assert!(near, "got {got:?}, expected {expected:?}");
}

/// `count` roundings of a number near 1.
fn roundings<T: Real>(count: f64) -> f64 {
    T::EPSILON.as_f64() * count
}
