//! Each key does what the reference says, judged by the motion that results.

use kinelet_math::Real;
use kinelet_model::{Scene, Simulation, Storage};
use std::collections::HashMap;

pub(crate) const EVERYTHING: &str = "tests/scenes/everything.toml";

/// A second without gravity, and a body of 2 kg with moments of 0.5 kg·m².
pub(crate) const START: &str = "duration = 1\ngravity = [0, 0, 0]\n\
                     [[body]]\nname = 'b'\nmass = 2\ninertia = [0.5, 0.5, 0.5]\n";
const HINGE: &str = "[[joint]]\nname = 'j'\nkind = 'hinge'\nb = 'b'\n\
                     anchor = [0, 0, 0]\naxis = [0, 0, 1]\n";

pub(crate) fn last_row<T: Real>(scene: &Scene) -> HashMap<String, f64> {
    let storage = Storage::new();
    let mut simulation = Simulation::<T>::new(scene, &storage).unwrap();
    for _ in 0..scene.steps() {
        _ = simulation.step().unwrap();
    }
    let names = simulation.columns().iter().map(|column| column.name().to_owned());
    names.zip(simulation.row().map(T::as_f64)).collect()
}

/// Within what a first-order step of 1 ms allows.
#[track_caller]
pub(crate) fn ends_with(rest: &str, expected: &[(&str, f64)]) {
    scene_ends_with(&format!("{START}{rest}"), expected);
}

#[track_caller]
pub(crate) fn scene_ends_with(text: &str, expected: &[(&str, f64)]) {
    let scene = Scene::parse(text, "tests/scenes/test.toml").unwrap();
    for row in [last_row::<f32>(&scene), last_row::<f64>(&scene)] {
        for (column, value) in expected {
            assert!(
                (row[*column] - value).abs() < 3e-3,
                "{column} is {}, not {value}",
                row[*column]
            );
        }
    }
}

#[test]
fn velocities_are_in_world_axes_and_decay_with_damping() {
    let body = "rpy = [1, 2, 3]\nvelocity = [1, 0, 0]\nangular_velocity = [0, 1, 0]\n\
                linear_damping = 2\nangular_damping = 1";
    ends_with(body, &[("b.vx", (-1f64).exp()), ("b.wy", (-2f64).exp()), ("b.wx", 0.0)]);
}

#[test]
fn position_is_of_the_frame_and_velocity_of_the_centre_of_mass() {
    let body = "position = [0, 0, 3]\ncenter_of_mass = [1, 0, 0]\nangular_velocity = [0, 0, 1]";
    ends_with(
        body,
        &[("b.x", 1.0 - 1f64.cos()), ("b.y", -1f64.sin()), ("b.z", 3.0), ("b.vy", 0.0)],
    );
}

#[test]
fn a_force_and_a_torque_act_for_the_whole_run() {
    let force = "[[force]]\nbody = 'b'\nforce = [0, 4, 0]\ntorque = [0, 0, 1]";
    ends_with(force, &[("b.y", 1.0), ("b.vy", 2.0), ("b.wz", 2.0), ("energy.kinetic", 5.0)]);
    let off_centre = "[[force]]\nbody = 'b'\nforce = [0, 1, 0]\nat = [0.01, 0, 0]";
    ends_with(off_centre, &[("b.wz", 0.02)]);
}

#[test]
fn a_spring_swings_at_the_root_of_stiffness_over_mass() {
    let spring = "[[spring]]\nb = 'b'\nat_a = [-2, 0, 0]\nstiffness = 8\nrest_length = 1.5";
    ends_with(
        spring,
        &[("b.x", 0.5 * (2f64.cos() - 1.0)), ("energy.potential", 2f64.cos().powi(2))],
    );
}

#[test]
fn a_hinge_obeys_each_of_its_keys() {
    for (keys, column, value) in [
        ("q = 7\nforce = 1", "j.q", 8.0),
        ("force = 1\nfriction = 0.25", "j.v", 1.5),
        ("force = 1\ndamping = 0.5", "j.v", 2.0 * (1.0 - (-1f64).exp())),
        ("q = 7\nforce = 1\nlimits = [-inf, 7.5]", "j.q", 7.5),
        ("motor = { velocity = 3 }", "j.v", 3.0),
        ("motor = { velocity = 3, max_force = 0.5 }", "j.v", 1.0),
        ("motor = { position = 7, stiffness = 200, damping = 20 }", "j.q", 7.0),
    ] {
        ends_with(&format!("{HINGE}{keys}"), &[(column, value)]);
    }
}

#[test]
fn a_gear_moves_b_by_the_ratio_times_a_even_if_it_comes_first() {
    let rack = "[[body]]\nname = 'rack'\nmass = 1\ninertia = [1, 1, 1]\n\
                [[joint]]\nkind = 'gear'\na = 'j'\nb = 's'\nratio = -0.1\n\
                [[joint]]\nname = 's'\nkind = 'slider'\nb = 'rack'\naxis = [1, 0, 0]\n";
    ends_with(
        &format!("{rack}{HINGE}motor = {{ velocity = 3 }}"),
        &[("s.v", -0.3), ("rack.x", -0.3)],
    );
}

#[test]
fn a_joint_carries_its_load_until_it_breaks() {
    let pulled = format!("[[force]]\nbody = 'b'\nforce = [2, 0, 0]\n{HINGE}break_force =");
    ends_with(&format!("{pulled} 2.1"), &[("j.force", 2.0), ("b.vx", 0.0)]);
    ends_with(&format!("{pulled} 1.9"), &[("j.force", 0.0), ("b.vx", 1.0)]);
}

#[test]
fn both_precisions_agree_on_a_scene_with_everything() {
    let scene = Scene::load(EVERYTHING).unwrap();
    let is_force =
        |column: &str| ["force", "contact_f", "cuff."].iter().any(|it| column.contains(it));
    let (single, double) = (last_row::<f32>(&scene), last_row::<f64>(&scene));
    for (column, value) in double.iter().filter(|(column, _)| !is_force(column)) {
        let bound = 1e-2_f64.max(2e-3 * value.abs());
        assert!((single[column] - value).abs() < bound, "{column}: {}, {value}", single[column]);
    }
}

#[test]
fn a_hub_with_more_joints_than_the_default_capacity_is_sized_to_fit() {
    let spoke = |i| {
        format!(
            "[[body]]\nname = 's{i}'\nmass = 1\ninertia = [1, 1, 1]\nposition = [{i}, 0, 0]\n\
             [[joint]]\nkind = 'hinge'\na = 'b'\nb = 's{i}'\nanchor = [{i}, 0, 0]\naxis = [0, 0, 1]\n"
        )
    };
    let text = format!("{START}{}", String::from_iter((1..=40).map(spoke)));
    let (scene, storage) = (Scene::parse(&text, "hub.toml").unwrap(), Storage::new());
    assert!(Simulation::<f32>::new(&scene, &storage).unwrap().step().is_ok());
}

#[test]
fn what_only_the_world_can_refuse_still_gets_its_line() {
    let text = START.replace("[0.5, 0.5, 0.5]", "[1, 1, 1, 2, 0, 0]");
    let (scene, storage) = (Scene::parse(&text, "test.toml").unwrap(), Storage::new());
    let error = Simulation::<f32>::new(&scene, &storage).unwrap_err();
    assert_eq!((error.line(), error.key()), (Some(6), Some("body \"b\": inertia")), "{error}");

    let flat =
        "duration = 1\n[[body]]\nkind = 'fixed'\nshape = { kind = 'hull', points = [[0, 0, 0]] }";
    let scene = Scene::parse(flat, "test.toml").unwrap();
    assert_eq!(Simulation::<f32>::new(&scene, &storage).unwrap_err().line(), Some(4));
}

#[test]
fn suspect_values_are_warned_of_and_sound_ones_are_not() {
    let warnings = |text: &str| {
        let (scene, storage) = (Scene::parse(text, "test.toml").unwrap(), Storage::new());
        format!("{:?}", Simulation::<f32>::new(&scene, &storage).unwrap().warnings())
    };
    assert_eq!(warnings(&format!("{START}{HINGE}limits = [-1.57, 1.57]")), "[]");
    for (text, says) in [
        (START.replace("0.5]", "1.5]"), "no real body"),
        (format!("{START}rpy = [0, 90, 0]"), "radians"),
        (format!("{START}{HINGE}limits = [1, 2]"), "outside its limits"),
        (format!("{START}{HINGE}limits = [-90, 90]"), "degrees"),
    ] {
        assert!(warnings(&text).contains(says), "{}", warnings(&text));
    }
}

#[test]
fn the_reference_opens_with_a_scene_that_draws_no_warning() {
    let page = std::fs::read_to_string("../../docs/reference/scenes.md").unwrap();
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let scene = Scene::parse(example, "scenes.md").unwrap();
    assert_eq!(scene.generate().unwrap().warnings(), []);
    assert!(last_row::<f32>(&scene)["pivot.gap"] < 1e-6);
}
