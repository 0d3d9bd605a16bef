//! Public robots against Pinocchio's results.

use super::relative_error;
use kinelet_math::{Real, Twist, rotation};
use kinelet_model::{Urdf, UrdfOptions};
use kinelet_robot::{Dynamics, Loads, Losses};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

const RESULTS: [&str; 9] = [
    "rnea",
    "gravity_torque",
    "mass_matrix",
    "aba",
    "tip_position",
    "tip_rotation",
    "tip_jacobian",
    "com_moving",
    "com_all",
];

fn folder() -> PathBuf {
    PathBuf::from(env::var_os("KINELET_REFERENCE").unwrap()).join("robots")
}

fn numbers(value: &Value) -> Vec<f64> {
    match value.as_array() {
        Some(items) => items.iter().flat_map(numbers).collect(),
        None => vec![value.as_f64().unwrap()],
    }
}

/// The worst error of each of `RESULTS`, for each file of them.
fn errors<T: Real>() -> BTreeMap<String, [f64; 9]> {
    let mut errors = BTreeMap::new();
    for path in fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()) {
        if let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".json") {
            let data = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            errors.insert(name.to_owned(), errors_of::<T>(&data));
        }
    }
    assert!(errors.len() >= 13);
    errors
}

fn errors_of<T: Real>(data: &Value) -> [f64; 9] {
    let floating = data["base"] == "floating";
    let options = UrdfOptions::new()
        .floating_base(floating)
        .ignore_mimic(data["mimic_treatment"] != "coupled");
    let urdf = Urdf::load(folder().join(data["urdf"].as_str().unwrap()), &options).unwrap();
    let mut memory = Vec::new();
    let mut robot = urdf.robot::<T>(&mut memory);
    let model = *robot.model();
    let (n, tip) = (model.velocities(), data["tip_link"].as_str().unwrap());
    let tip = model.find_frame(tip).unwrap();

    // Our index of each of their coordinates.
    let names = data["joint_names"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    let names = floating.then_some("floating_base").into_iter().chain(names);
    let joints = Vec::from_iter(names.map(|name| model.find_joint(name).unwrap()));
    let positions = Vec::from_iter(joints.iter().flat_map(|joint| joint.positions()));
    let order = Vec::from_iter(joints.iter().flat_map(|joint| joint.velocities()));
    assert_eq!((positions.len(), order.len()), (model.positions(), n));

    let (loads, mut worst) = (Loads::new().with_losses(Losses::None), [0.0; 9]);
    for state in data["states"].as_array().unwrap() {
        let input = |key, order: &[usize]| {
            let mut ours = vec![T::ZERO; order.len()];
            order.iter().zip(numbers(&state[key])).for_each(|(&i, x)| ours[i] = T::of(x));
            ours
        };
        let (q, [v, a, tau]) =
            (input("q", &positions), ["v", "a", "tau"].map(|k| input(k, &order)));
        let [mut inverse, mut gravity, mut forward] = [(); 3].map(|()| vec![T::ZERO; n]);
        let (mut mass, mut columns) = (vec![T::ZERO; n * n], vec![Twist::ZERO; n]);
        robot.inverse_dynamics(&loads, &q, &v, &a, &mut inverse).unwrap();
        robot.gravity_torques(&loads, &q, &mut gravity).unwrap();
        robot.mass_matrix(&loads, &q, &mut mass).unwrap();
        robot.forward_dynamics(&loads, &q, &v, &tau, &mut forward).unwrap();
        let pose = robot.frame_jacobian(tip, &q, &mut columns).unwrap();
        let center = robot.kinematics(&q, &v).unwrap().center_of_mass(&loads).unwrap();
        let (moving, ground) = (model.moving_mass(), model.ground());
        let all =
            (center * moving + ground.center_of_mass() * ground.mass()) / (moving + ground.mass());

        let theirs = |ours: &[T]| Vec::from_iter(order.iter().map(|&i| ours[i]));
        let row = |row| Vec::from_iter(order.iter().map(|&i| columns[i].to_array()[row]));
        let found: [Vec<T>; 9] = [
            theirs(&inverse),
            theirs(&gravity),
            order.iter().flat_map(|i| theirs(&mass[i * n..])).collect(),
            theirs(&forward),
            pose.position.as_slice().to_vec(),
            rotation::to_matrix(&pose.rotation).transpose().as_slice().to_vec(),
            (0..6).flat_map(row).collect(),
            center.as_slice().to_vec(),
            all.as_slice().to_vec(),
        ];
        for ((worst, found), key) in worst.iter_mut().zip(found).zip(RESULTS) {
            let error = relative_error(found.into_iter().map(T::as_f64), &numbers(&state[key]));
            *worst = error.max(*worst);
        }
    }
    worst
}

fn check<T: Real>(tolerance: f64, forward_tolerance: f64) {
    println!("{:22} {}", "", RESULTS.join(" "));
    for (name, errors) in errors::<T>() {
        println!("{name:22} {}", errors.map(|error| format!("{error:8.1e}")).join(" "));
        for (error, key) in errors.into_iter().zip(RESULTS) {
            let tolerance = if key == "aba" { forward_tolerance } else { tolerance };
            assert!(error <= tolerance, "{name}: {key} is off by {error:e}");
        }
    }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn every_robot_matches_pinocchio_in_f64() {
    check::<f64>(1e-11, 1e-9);
}

/// Forward dynamics is allowed a hundred times more, as in `f64`.
#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn every_robot_matches_pinocchio_to_rounding_in_f32() {
    let tolerance = 32.0 * f64::from(f32::EPSILON);
    check::<f32>(tolerance, 100.0 * tolerance);
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn the_impossible_inertias_of_the_pr2_are_named() {
    let data = fs::read(folder().join("pr2.fixed.json")).unwrap();
    let data: Value = serde_json::from_slice(&data).unwrap();
    let expected = data["links_violating_inertia_triangle_inequality"].as_array().unwrap();
    let urdf = Urdf::load(folder().join("pr2.urdf"), &UrdfOptions::new()).unwrap();
    let found = Vec::from_iter(urdf.warnings().iter().filter(|w| w.message().contains("inertia")));
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for link in expected {
        assert!(found.iter().any(|warning| warning.key() == Some(&format!("link {link}"))));
    }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn the_panda_with_locked_fingers_is_the_whole_one_with_its_fingers_at_rest() {
    let torques = |options: UrdfOptions| {
        let (urdf, mut memory) = (Urdf::load(folder().join("panda.urdf"), &options), Vec::new());
        let urdf = urdf.unwrap();
        let mut robot = urdf.robot::<f64>(&mut memory);
        let n = robot.velocities();
        let (state, mut tau) = ([0.3, 0.6, -0.4, -1.9, 0.5, 2.4, 0.9, 0.0, 0.0], vec![0.0; n]);
        let state = &state[..n];
        robot.inverse_dynamics(&Loads::new(), state, state, state, &mut tau).unwrap();
        tau
    };
    let whole = torques(UrdfOptions::new().ignore_mimic(true));
    let locked = torques(UrdfOptions::new().lock("panda_finger_joint1", 0.0));
    assert!(whole.len() == 9 && relative_error(locked, &whole[..7]) < 1e-14);
}
