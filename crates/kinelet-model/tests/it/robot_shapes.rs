//! A robot collides with the shapes of its own file, meshes included.

use crate::meshes::OBJ;
use kinelet_model::{Error, Fixture, Scene, Simulation, Storage};
use std::fs;

const FLOOR: &str = "[[body]]\nkind = 'fixed'\nshape = { kind = 'plane' }\n";

/// The height of a one-link robot after half a second on the floor, and the warnings. Its URDF is
/// in the package `bot`, and each of `files` is a mesh.
fn dropped(meshes: &[&str], files: &[(&str, &str)], keys: &str) -> (f64, Vec<Error>) {
    let folder = tempfile::tempdir().unwrap();
    let collision = |name| {
        format!(
            "<collision><origin xyz='0 0 -0.3'/><geometry><mesh filename='{name}' scale='0.2 0.2 0.2'/></geometry></collision>"
        )
    };
    let robot = format!(
        "<robot><link name='base'><inertial><origin xyz='0.05 0.05 -0.28'/><mass value='1'/>\
         <inertia ixx='0.01' iyy='0.01' izz='0.01' ixy='0' ixz='0' iyz='0'/></inertial>{}</link></robot>",
        String::from_iter(meshes.iter().map(collision))
            .replace("ROOT", folder.path().to_str().unwrap())
    );
    for (name, text) in files.iter().chain([&("ws/src/bot/urdf/bot.urdf", &*robot)]) {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap();
    }
    let text = format!(
        "duration = 0.5\n{FLOOR}[[robot]]\nurdf = 'ws/src/bot/urdf/bot.urdf'\nbase = 'floating'\nposition = [0, 0, 0.31]\n{keys}"
    );
    let (scene, storage) =
        (Scene::parse(&text, folder.path().join("scene.toml")).unwrap(), Storage::new());
    let mut simulation = Simulation::<f32>::new(&scene, &storage).unwrap();
    let warnings = simulation.warnings();
    (0..scene.steps()).for_each(|_| _ = simulation.step().unwrap());
    (simulation.row().nth(2).unwrap().into(), warnings)
}

#[test]
fn a_robot_rests_on_a_mesh_however_its_file_names_it() {
    let sheet = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    for (name, file, text) in [
        ("package://bot/meshes/a.obj", "ws/src/bot/meshes/a.obj", OBJ),
        ("package://other/meshes/a.obj", "ws/src/other/meshes/a.obj", OBJ),
        ("package:///other/a.obj", "share/other/a.obj", OBJ),
        ("package://renamed/meshes/a.OBJ", "ws/src/bot/meshes/a.obj", OBJ),
        ("$(find bot)/a.obj", "ws/src/bot/a.obj", OBJ),
        ("..\\meshes\\a.obj", "ws/src/bot/meshes/a.obj", OBJ),
        ("file://ROOT/a.obj", "a.obj", OBJ),
        ("flat.obj", "ws/src/bot/urdf/flat.obj", sheet),
    ] {
        let (height, warnings) = dropped(&[name], &[(file, text)], "");
        assert!(
            (height - 0.3).abs() < 1e-3 && warnings.is_empty(),
            "{name}: {height} {warnings:?}"
        );
    }
}

#[test]
fn a_scene_may_give_other_shapes_or_none() {
    let ball = "[[robot.link]]\nname = 'base'\nshape = { kind = 'sphere', radius = 0.305 }";
    let (height, warnings) = dropped(&["gone.obj"], &[], ball);
    assert!((height - 0.305).abs() < 1e-3 && warnings.is_empty(), "{height} {warnings:?}");
    let (height, _) = dropped(&["../a.obj"], &[("ws/src/bot/a.obj", OBJ)], "urdf_shapes = false");
    assert!((height - (0.31 - 9.81 / 8.0)).abs() < 0.01, "{height}");
}

#[test]
fn meshes_that_are_missing_or_broken_are_named_once_and_the_rest_collide() {
    let names = [
        "package://p/m/x.stl",
        "package://p/m/y.stl",
        "package://p/m/x.stl",
        "../b.obj",
        "../b.obj",
        "../a.obj",
    ];
    let (height, warnings) =
        dropped(&names, &[("ws/src/bot/a.obj", OBJ), ("ws/src/bot/b.obj", "v 1")], "");
    let [missing, broken] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(missing.message().ends_with(": x.stl, y.stl"), "{missing}");
    assert!(
        ["package \"p\"", "urdf", "ROS_PACKAGE_PATH"]
            .iter()
            .all(|it| missing.help().unwrap().contains(it))
    );
    assert!(broken.file().unwrap().ends_with("b.obj") && broken.line() == Some(1), "{broken}");
    assert!((height - 0.3).abs() < 1e-3);
}

#[test]
fn a_link_is_drawn_with_its_visual_mesh_or_else_its_collision_shape() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.obj"), OBJ).unwrap();
    fs::write(folder.path().join("broken.obj"), "v 1").unwrap();
    for (visual, floor, expected) in [
        ("a.obj", FLOOR, "mesh, shape"),
        ("a.obj", "", "mesh"),
        ("broken.obj", FLOOR, "shape, shape"),
        ("gone.obj", "", "link"),
    ] {
        let robot = format!(
            "<robot><link name='base'><visual><origin xyz='0 0 2'/><geometry><mesh filename='{visual}'/></geometry></visual>\
             <collision><geometry><sphere radius='1'/></geometry></collision></link></robot>"
        );
        fs::write(folder.path().join("r.urdf"), robot).unwrap();
        let text = format!("duration = 1\n{floor}[[robot]]\nurdf = 'r.urdf'");
        let (scene, storage) =
            (Scene::parse(&text, folder.path().join("s.toml")).unwrap(), Storage::new());
        let fixtures =
            Simulation::<f32>::new(&scene, &storage).unwrap().fixtures(&storage).unwrap();
        let kinds = fixtures.iter().map(|fixture| match fixture {
            Fixture::LinkMesh { pose, triangles: [_, ..], .. } if pose.position.z == 2.0 => "mesh",
            Fixture::LinkShape { .. } => "link",
            Fixture::Shape { .. } => "shape",
            _ => "other",
        });
        assert_eq!(Vec::from_iter(kinds).join(", "), expected, "{visual}");
    }
}
