//! A quadruped that stands on servos is stable, and could as well stand with its feet elsewhere. So
//! the largest eigenvalue of its linearised step is 1.

use super::*;
use kinelet_math::Real;
use kinelet_model::{Scene, Simulation, Storage};
use kinelet_world::{LinearizationDef, StateCoordinate};

/// A floating base and twelve joints, and their rates.
const STATES: usize = 36;

/// Gelfand's formula, `ρ = lim ‖Aⁿ‖^(1/n)`, by squaring forty times.
fn spectral_radius(mut a: [[f64; STATES]; STATES]) -> f64 {
    let mut logarithm = 0.0;
    for squarings in 0..40 {
        let size = largest(a.as_flattened());
        logarithm += size.ln() / 2_f64.powi(squarings);
        let entry = |i: usize, j: usize| (0..STATES).map(|k| a[i][k] * a[k][j]).sum::<f64>();
        a = std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j) / (size * size)));
    }
    logarithm.exp()
}

fn radius_once_settled<T: Real>(scene: &Scene) -> f64 {
    let storage = Storage::new();
    let mut simulation = Simulation::<T>::new(scene, &storage).unwrap();
    (0..scene.steps()).for_each(|_| _ = simulation.step().unwrap());
    assert_at_most(simulation.world().kinetic_energy().as_f64(), 1e-6);
    assert_eq!(simulation.world().contacts().count(), 4);
    let (_, robot) = simulation.robots().next().unwrap();
    let coordinates = Vec::from_iter((0..STATES / 2).map(|k| StateCoordinate::Robot(robot, k)));
    let definition = LinearizationDef::new(scene.step(), &coordinates, &[]);
    let linear = simulation.linearize::<STATES, 0>(&definition).unwrap();
    spectral_radius(std::array::from_fn(|i| std::array::from_fn(|j| linear.a()[(i, j)].as_f64())))
}

fn assert_neutrally_stable(scene: &Scene) {
    assert_near(radius_once_settled::<f64>(scene), 1.0, 1e-6);
    assert_near(radius_once_settled::<f32>(scene), 1.0, 1e-4);
}

#[test]
fn the_spectral_radius_of_a_rotation_that_grows_is_its_growth() {
    let mut a = [[0.0; STATES]; STATES];
    (a[0][1], a[1][0], a[2][2], a[2][0]) = (100.0, -0.01 * 1.004 * 1.004, 1.0, 7.0);
    assert_near(spectral_radius(a), 1.004, 1e-9);
}

#[test]
fn a_standing_quadruped_has_a_spectral_radius_of_one() {
    // A small one, and one of four times the size with gains to match.
    for scale in [1.0_f64, 4.0] {
        let (mass, bone, toe) = (scale.powi(3), 0.1 * scale, 0.01 * scale);
        let limb = |name: &str, more: &str| {
            link(name, 0.06 * mass, [0.005 * mass * bone * bone; 3], -bone / 2.0 * Z, more)
        };
        let foot = format!(
            "<collision><origin xyz='0 0 {}'/><geometry><sphere radius='{toe}'/></geometry></collision>",
            -bone
        );
        let trunk = box_moments(mass, [2.4 * bone, 1.4 * bone, 0.5 * bone]);
        let (mut elements, mut pose) =
            (vec![link("trunk", mass, trunk, ORIGIN, "")], Table::default());
        for (k, (x, y)) in
            [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].into_iter().enumerate()
        {
            let [hip, thigh, shin] = ["hip", "thigh", "shin"].map(|name| format!("{name}{k}"));
            let corner = bone * Vector::new(1.2 * x, 0.7 * y, 0.0);
            elements.extend([
                limb(&hip, ""),
                limb(&thigh, ""),
                limb(&shin, &foot),
                link_joint("continuous", &hip, ["trunk", &hip], [corner, X], ""),
                link_joint("continuous", &thigh, [&hip, &thigh], [ORIGIN, Y], ""),
                link_joint("continuous", &shin, [&thigh, &shin], [-bone * Z, Y], ""),
            ]);
            pose = pose.with(&thigh, 0.7 * x).with(&shin, -1.4 * x);
        }
        let keys = Table::of("base", "floating")
            .at((2.0 * bone * 0.7_f64.cos() + toe) * Z)
            .with("q", pose)
            .with("friction", 0.8)
            .with("controller", pd(5.0 * scale.powi(4), 0.3 * scale.powf(4.5)));
        assert_neutrally_stable(
            &Machine::lasting(3.0).body(floor(0.8)).robot(&urdf(&elements), keys).scene(),
        );
    }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn a_standing_solo12_has_a_spectral_radius_of_one() {
    let folder = std::env::var("KINELET_REFERENCE").expect("KINELET_REFERENCE is set");
    let text =
        include_str!("../../../../../benches/scenes/quadruped.toml").replace("../robots/", "");
    assert_neutrally_stable(
        &Scene::parse(&text, format!("{folder}/robots/quadruped.toml")).unwrap(),
    );
}
