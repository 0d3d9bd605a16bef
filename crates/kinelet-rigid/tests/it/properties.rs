//! Mass from shapes, access by name, and `serde`.

use std::f64::consts::PI;

use kinelet_math::{Matrix3, Real, rotation};
use kinelet_rigid::{MassProperties, Part, Pose, Properties, RigidBody, RigidError, Shape, Value};

use crate::{assert_near, lopsided, roundings, vector};

in_both_precisions!(
    mass_follows_the_shape_and_the_density,
    collision_shape_leaves_the_mass_alone,
    refused_settings_change_nothing,
    every_name_reads_and_writes_its_own_property,
);

/// A body can be an RTIC resource, or sit in a `static`.
#[test]
fn body_is_made_in_a_constant() {
    static BODY: std::sync::Mutex<RigidBody<f32>> = std::sync::Mutex::new(RigidBody::new());
    assert!(!BODY.lock().unwrap().properties().is_valid());
}

fn mass_follows_the_shape_and_the_density<T: Real>() {
    let cube = Shape::cuboid([T::ONE; 3]);
    let parts = [1.0, 3.0].map(|x| Part::new(cube, Pose::at(vector([x, 0.0, 0.0]))));
    let mut properties = Properties::new();
    properties.set_density(T::of(3.0)).unwrap();
    assert!(!properties.is_valid());
    for (shape, volume) in [
        (Shape::sphere(T::ONE), 4.0 / 3.0 * PI),
        (Shape::cylinder(T::ONE, T::TWO), 2.0 * PI),
        (Shape::capsule(T::ONE, T::TWO), 10.0 / 3.0 * PI),
        (Shape::compound(&parts), 2.0),
    ] {
        properties.set_shape(shape).unwrap();
        assert!((properties.mass().unwrap().as_f64() / volume - 3.0).abs() < 1e-6);
    }
    properties.set_mass(T::of(12.0)).unwrap();
    assert_eq!(properties.density(), Some(T::of(6.0)));
    let mass = properties.mass_properties().unwrap();
    assert_eq!(mass.center_of_mass(), vector([2.0, 0.0, 0.0]));
    let inertia = Matrix3::from_diagonal(&vector([2.0, 14.0, 14.0]));
    assert_near(mass.inertia(), inertia, roundings::<T>(30.0));
    properties.set_shape(cube).unwrap();
    assert_eq!([properties.mass(), properties.density()], [Some(T::of(12.0)); 2]);
}

fn collision_shape_leaves_the_mass_alone<T: Real>() {
    let cube = Shape::cuboid([T::ONE; 3]);
    let mut body = RigidBody::with_density(cube, T::TWO).unwrap();
    let properties = body.properties_mut();
    assert_eq!(properties.collision_shape(), Some(cube));
    properties.set_collision_shape(Some(Shape::plane())).unwrap();
    assert_eq!(
        (properties.collision_shape(), properties.mass()),
        (Some(Shape::plane()), Some(T::TWO))
    );
}

fn refused_settings_change_nothing<T: Real>() {
    let mut body = RigidBody::with_density(Shape::sphere(T::ONE), T::TWO).unwrap();
    let before = body.clone();
    for bad in [-1.0, f64::NAN, f64::INFINITY].map(T::of) {
        for name in ["density", "mass", "linear_damping", "angular_damping"] {
            assert!(body.properties_mut().set(name, Value::Number(bad)).is_err());
        }
        assert!(body.properties_mut().set_collision_shape(Some(Shape::sphere(bad))).is_err());
        let stretched = rotation::from_wxyz_unchecked(bad, T::ONE, T::ZERO, T::ZERO);
        assert!(body.set_pose(Pose::new([T::ZERO; 3], stretched)).is_err());
        assert!(body.place_in_parent(Pose::new([T::ZERO; 3], stretched)).is_err());
    }
    assert!(body.set_angular_velocity([T::INFINITY; 3]).is_err());
    let properties = body.properties_mut();
    assert!(properties.set_gravity([T::INFINITY; 3]).is_err());
    assert!(properties.set_shape(Shape::plane()).is_err());
    assert_eq!(properties.set_name(&"é".repeat(17)), Err(RigidError::NameTooLong));
    assert_eq!(properties.set("colour", Value::Unset), Err(RigidError::UnknownProperty));
    let mismatch = properties.set("mass", Value::Flag(true)).unwrap_err();
    assert_eq!(mismatch.to_string(), "mass must be a number");
    assert_eq!(body, before);
    assert!(lopsided::<T>().properties_mut().set_density(T::ONE).is_err());
}

/// A value, other than the default, for everything that can be written.
fn settings<T: Real>() -> [(&'static str, Value<'static, 'static, T>); 14] {
    [
        ("name", Value::Text("tool \"α\"\n")),
        ("shape", Value::Shape(Shape::capsule(T::of(0.1), T::of(0.3)))),
        ("collision_shape", Value::Shape(Shape::sphere(T::ONE))),
        ("density", Value::Number(T::of(2700.0))),
        ("mass", Value::Number(T::of(0.05))),
        ("mass_properties", Value::MassProperties(MassProperties::UNIT)),
        ("linear_damping", Value::Number(T::of(0.1))),
        ("angular_damping", Value::Number(T::of(0.2))),
        ("gravity", Value::Vector(vector([0.0, -1.62, 0.0]))),
        ("gravity_enabled", Value::Flag(false)),
        ("active", Value::Flag(false)),
        ("drives_parent", Value::Flag(false)),
        ("local_pose", Value::Pose(lopsided().state().pose())),
        ("initial_state", Value::State(lopsided().state())),
    ]
}

fn every_name_reads_and_writes_its_own_property<T: Real>() {
    let mut properties = Properties::<T>::new();
    for (name, value) in settings() {
        assert_ne!(properties.get(name), Ok(value), "{name}");
        properties.set(name, value).unwrap();
        assert_eq!(properties.get(name), Ok(value), "{name}");
    }
    for name in properties.names() {
        let writable = settings::<T>().iter().any(|setting| setting.0 == name);
        assert!(properties.is_readable(name) && properties.is_writable(name) == writable);
        match properties.clone().set(name, properties.get(name).unwrap()) {
            Err(RigidError::ReadOnly { property, .. }) => assert!(!writable && property == name),
            outcome => assert!(writable && outcome.is_ok(), "{name}: {outcome:?}"),
        }
    }
    assert_eq!(properties.get("inertia"), Ok(Value::Matrix(Matrix3::identity())));
    assert!(!properties.is_readable("Mass") && properties.get("Mass").is_err());
}

#[cfg(feature = "serde")]
mod saving {
    use serde::{Serialize, de::DeserializeOwned};

    use super::*;

    in_both_precisions!(properties_come_back_equal, loading_checks_what_the_setters_do);

    fn properties_come_back_equal<T: Real + Serialize + DeserializeOwned>() {
        let reload = |properties: &Properties<T>| {
            serde_json::from_str::<Properties<T>>(&serde_json::to_string(properties).unwrap())
        };
        let mut properties = Properties::new();
        for (name, value) in settings() {
            properties.set(name, value).unwrap();
            assert_eq!(reload(&properties).unwrap(), properties);
        }
        assert_eq!(RigidBody::from_properties(properties).state(), lopsided().state());

        let parts = [Part::new(Shape::sphere(T::ONE), Pose::at([T::ONE; 3]))];
        let body = RigidBody::with_density(Shape::compound(&parts), T::ONE).unwrap();
        assert!(reload(body.properties()).is_err());
        let loaded = reload(&body.properties().detached()).unwrap();
        assert_eq!(loaded.mass_properties(), body.properties().mass_properties());
    }

    fn loading_checks_what_the_setters_do<T: Real + DeserializeOwned>() {
        let load = serde_json::from_str::<Properties<T>>;
        let cube = load(r#"{"shape": {"box": {"size": [1, 2, 3]}}, "density": 2}"#).unwrap();
        assert_eq!((cube.mass(), cube.is_active()), (Some(T::of(12.0)), true));
        for (text, complaint) in [
            (r#"{"density": -1}"#, "density must be positive"),
            (r#"{"density": 1, "mass": 1}"#, "at most one"),
            (r#"{"linear_damping": -1}"#, "linear_damping must be"),
            (r#"{"densty": 1}"#, "unknown field"),
            (r#"{"local_pose": {"position": [0, 0, 0], "rotation": [0, 0, 0, 0]}}"#, "unit length"),
        ] {
            assert!(load(text).unwrap_err().to_string().contains(complaint), "{text}");
        }
    }
}
