//! What the command says of ordinary machines: nothing while all is well, and the cause when not.

use crate::{FOUR_BAR, Folder};
use std::fs;

const FLOOR: &str = "[[body]]\nkind = 'fixed'\nshape = { kind = 'plane' }\nfriction = 1\n";

/// What a run that succeeds says on standard error.
fn warnings(folder: &Folder) -> String {
    let outcome = folder.kinelet("run scene.toml");
    assert_eq!(outcome.status, 0, "{outcome:?}");
    outcome.stderr
}

/// With `robot.urdf`: a load of 1 kg and 0.1 kg·m² on the joint `j`, along or about z.
fn with_robot(scene: &str, kind: &str, limits: &str) -> Folder {
    let robot = format!(
        "<robot name='r'><link name='base'/><link name='load'><inertial><mass value='1'/>\
         <inertia ixx='0.1' iyy='0.1' izz='0.1' ixy='0' ixz='0' iyz='0'/></inertial></link>\
         <joint name='j' type='{kind}'><parent link='base'/><child link='load'/><axis xyz='0 0 1'/>\
         <limit lower='-3' upper='3' {limits}/></joint></robot>"
    );
    let folder = Folder::with_scene(scene);
    fs::write(folder.path().join("robot.urdf"), robot).unwrap();
    folder
}

#[test]
fn a_standing_balancer_gives_no_warning() {
    let balancer = include_str!("../../../../benches/scenes/balancer.toml");
    assert_eq!(warnings(&Folder::with_scene(balancer)), "");
}

#[test]
fn a_car_that_drives_straight_gives_no_warning() {
    let mut scene = format!(
        "duration = 3\n{FLOOR}[[body]]\nname = 'car'\nmass = 5\nposition = [0.125, 0, 0.05]\n\
         shape = {{ kind = 'box', size = [0.3, 0.15, 0.03] }}\ncollides_with = []\n"
    );
    for (k, (x, y)) in [(0.0, 0.1), (0.0, -0.1), (0.25, 0.1), (0.25, -0.1)].iter().enumerate() {
        let motor = if k < 2 { "motor = { velocity = 20, max_force = 0.3 }" } else { "" };
        scene += &format!(
            "[[body]]\nname = 'wheel{k}'\nmass = 0.1\nfriction = 1\nposition = [{x}, {y}, 0.05]\n\
             shape = {{ kind = 'cylinder', radius = 0.05, length = 0.02 }}\n\
             rpy = [1.5707963267948966, 0, 0]\n\
             [[joint]]\nkind = 'hinge'\na = 'car'\nb = 'wheel{k}'\nanchor = [{x}, {y}, 0.05]\n\
             axis = [0, 1, 0]\n{motor}\n"
        );
    }
    assert_eq!(warnings(&Folder::with_scene(&scene)), "");
}

#[test]
fn a_body_that_is_crushed_is_warned_of() {
    let scene = format!(
        "duration = 0.1\n{FLOOR}\
         [[body]]\nshape = {{ kind = 'sphere', radius = 0.05 }}\nmass = 1\nposition = [0, 0, 0.05]\n\
         [[body]]\nkind = 'kinematic'\nshape = {{ kind = 'box', size = [0.2, 0.2, 0.2] }}\n\
         position = [0, 0, 0.2]\nvelocity = [0, 0, -0.05]\n"
    );
    let said = warnings(&Folder::with_scene(&scene));
    assert!(said.contains("could not all be met"), "{said}");
}

#[test]
fn a_joint_is_named_if_it_passes_its_speed_limit() {
    // At 20 rad/s² over 2 rad, it is well past 1 rad/s, and cannot reach 9.
    for (limit, target, is_passed) in [(1, 2, true), (1, -2, true), (10, 2, false)] {
        let scene = format!(
            "duration = 4\n[[robot]]\nname = 'r'\nurdf = 'robot.urdf'\n\
             controller = {{ kind = 'pd', stiffness = 100, damping = 10, target = {target} }}"
        );
        let folder = with_robot(&scene, "revolute", &format!("effort='2' velocity='{limit}'"));
        let said = warnings(&folder);
        assert_eq!(said.contains("r/j") && said.contains("speed"), is_passed, "{said}");
        assert_eq!(said.is_empty(), !is_passed, "{said}");
    }
}

#[test]
fn solver_keys_with_no_effect_load_with_a_note_and_change_nothing() {
    let hash = |folder: &Folder| folder.kinelet("run scene.toml --json").json()["hash"].clone();
    let plain = hash(&Folder::with_scene(FOUR_BAR));
    assert!(!plain.is_null());
    for line in ["corrections = 3", "sweeps = 200", "loop_softness = 1e-6", "sweep_tolerance = 0"] {
        let text = format!("{FOUR_BAR}\n[solver]\n{line}");
        let folder = Folder::with_scene(&text);
        let (said, place) = (warnings(&folder), format!("scene.toml:{}:", text.lines().count()));
        assert!([&place, line, "no effect"].iter().all(|it| said.contains(it)), "{said}");
        assert_eq!(hash(&folder), plain, "{line}");
    }
}

#[test]
fn a_lossy_gearbox_takes_more_to_raise_a_load_and_less_to_lower_it() {
    let folder = with_robot("", "prismatic", "effort='100' velocity='1'");
    for (name, text) in [
        ("drives.toml", "[[drive]]\njoint = 'j'\nfriction = { load_ratio = 0.3 }\n"),
        ("motion.csv", "t,j.q,j.v,j.a\n0,0,0.1,0\n1,0.1,-0.1,0\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let outcome = folder.kinelet("torques robot.urdf motion.csv --drives drives.toml");
    let mut reader = csv::Reader::from_reader(outcome.stdout.as_bytes());
    let column = reader.headers().unwrap().iter().position(|name| name == "j.tau").unwrap();
    let forces = reader.records().map(|row| row.unwrap()[column].parse::<f64>().unwrap());
    let [up, down] = Vec::from_iter(forces)[..] else { panic!("{outcome:?}") };
    assert!((up - 1.3 * 9.81).abs() < 1e-6 && (down - 0.7 * 9.81).abs() < 1e-6, "{outcome:?}");
}
