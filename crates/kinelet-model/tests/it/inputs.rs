//! Targets and torques that change with time.

use crate::scenes::{START, last_row, scene_ends_with};
use kinelet_model::{Error, Scene, Simulation, Storage};
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

/// On the body of [`START`], whose moment of inertia is 0.5 kg·m².
const HINGE: &str =
    "[[joint]]\nname = 'j'\nkind = 'hinge'\nb = 'b'\nanchor = [0, 0, 0]\naxis = [0, 0, 1]\n";
const SERVO: &str = "motor = { position = 0, stiffness = 2e4, damping = 200 }\n";
/// Its moment of inertia about the knuckle, kg·m²; the tip does not turn.
const FINGER: (&str, f64) =
    ("[[robot]]\nname = 'r'\nurdf = 'finger.urdf'\n", 0.04 + 2.0 * 0.0625 + 0.5 * 0.25);

/// A scene whose last table is an input with this motion.
fn with_motion(text: &str, motion: &str) -> Result<Scene, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("motion.csv");
    std::fs::write(&file, motion).unwrap();
    Scene::parse(&format!("{text}\nmotion = '{}'", file.display()), "tests/scenes/test.toml")
}

#[track_caller]
fn ends_near(text: &str, motion: &str, expected: &[(&str, f64)]) {
    let scene = with_motion(text, motion).unwrap();
    for row in [last_row::<f32>(&scene), last_row::<f64>(&scene)] {
        for (column, value) in expected {
            assert!((row[*column] - value).abs() < 3e-3, "{motion}: {column} is {}", row[*column]);
        }
    }
}

#[test]
fn a_servo_follows_a_motion_between_its_rows_and_holds_the_last() {
    for (keys, motion, q, v) in [
        ("", "t,j\n0,0\n2,1", 0.5, 0.5),
        ("", "t,j\n0,0\n0.5,1", 1.0, 0.0),
        ("", "t,j\n0,0\n0.5,0\n0.5,0.2", 0.2, 0.0),
        ("ease = true", "t,j\n0,0\n2,1", 0.5, 0.75),
        ("repeat = true", "t,j\n0,0\n0.4,0.2\n0.8,0", 0.1, 0.5),
        (
            "joint = 'j'",
            "Time (ms);q (deg);note\r\n500;0;a\r\n700;;b\r\n2500;22,5;c",
            PI / 16.0,
            PI / 16.0,
        ),
        ("only = ['q']", "t,j.q,j.v,j.tau\n0,0,9,900\n2,1,9,900", 0.5, 0.5),
        // The servo's spring gives way to a torque, and to its own damper.
        ("", "t,j.q,j.tau\n0,0,2000", 0.1, 0.0),
        ("", "t,j.q,j.v\n0,0,10", 0.1, 0.0),
    ] {
        let text = format!("{START}{HINGE}{SERVO}[[input]]\n{keys}");
        ends_near(&text, motion, &[("j.q", q), ("j.v", v)]);
    }
}

#[test]
fn a_logged_angle_may_wrap_but_waypoints_keep_their_turns() {
    let text = format!("{START}{HINGE}{SERVO}[[input]]");
    let row = |k| format!("{},{}\n", f64::from(k) / 100.0, (f64::from(k) / 10.0 + PI) % TAU - PI);
    ends_near(&text, &format!("t,j\n{}", String::from_iter((0..=50).map(row))), &[("j.q", 5.0)]);
    ends_near(&text, "t,j\n0,0\n0.5,6", &[("j.q", 6.0)]);
}

#[test]
fn a_torque_gives_its_impulse() {
    let text = format!("{START}{HINGE}[[input]]");
    ends_near(&text, "t,j.tau\n0,0\n1,1", &[("j.v", 1.0), ("j.q", 1.0 / 3.0)]);
    let log =
        "__time,/joint_states/j/effort,/imu/x\n1700000000.25,0,\n1700000000.5,,3\n1700000001.25,1,";
    ends_near(&text, log, &[("j.v", 1.0)]);
}

#[test]
fn a_robots_torque_adds_to_gravity_compensation_within_the_effort_limit() {
    let (finger, inertia) = FINGER;
    let held = format!(
        "duration = 1\n{finger}controller = {{ kind = 'gravity' }}\n[[input]]\nrobot = 'r'"
    );
    ends_near(&held, "t,knuckle.tau,wrist.tau\n0,0.1,5", &[("r/knuckle.v", 0.1 / inertia)]);
    let free = format!("duration = 0.1\ngravity = [0, 0, 0]\n{finger}[[input]]\nrobot = 'r'");
    ends_near(
        &free,
        "t,r/knuckle.tau\n0,50",
        &[("r/knuckle.v", 1.0 / inertia), ("r/knuckle.tau", 10.0)],
    );
}

#[test]
fn a_robot_follows_a_measure_at_its_rate() {
    let text = format!(
        "duration = 1\n{}controller = {{ kind = 'pd', stiffness = 500, damping = 30, gravity_compensation = true }}\n\
         [[measure]]\nname = 'clock'\nkind = 'time'\n\
         [[measure]]\nname = 'ramp'\nkind = 'scale'\nof = 'clock'\nfactor = 0.5\n\
         [[input]]\njoint = 'r/knuckle'\nq = 'ramp'",
        FINGER.0
    );
    scene_ends_with(&text, &[("r/knuckle.q", 0.5), ("r/knuckle.v", 0.5)]);
}

#[test]
fn measures_close_a_loop() {
    let text = format!(
        "{START}angular_velocity = [0, 0, 1]\n{HINGE}\
         [[measure]]\nname = 'brake'\nkind = 'scale'\nof = 'j.v'\nfactor = -0.5\n\
         [[input]]\njoint = 'j'\ntau = 'brake'"
    );
    scene_ends_with(&text, &[("j.v", (-1f64).exp())]);
}

#[test]
fn a_motion_that_cannot_be_followed_says_why() {
    let twice = "[[input]]\njoint = 'j'\nq = 't'\n[[input]]";
    let mut lines = HashMap::new();
    for (tables, motion, cause) in [
        ("[[input]]".into(), "t,j\n0,0", "has no motor"),
        (format!("{SERVO}[[input]]"), "t,k\n0,0", "no column for any"),
        (format!("{SERVO}[[input]]"), "t,j", "no rows"),
        (format!("{SERVO}[[input]]"), "t,j\n0,0\n2,0\n1,0", "before a row above"),
        (format!("{SERVO}[[input]]"), "t,j\n0,0\n1,nan", "not a finite number"),
        (format!("{SERVO}[[input]]"), "t,j\n0,1e60", "too large"),
        (format!("{SERVO}[[input]]"), "t,j (mm)\n0,1", "does not fit"),
        (format!("{SERVO}[[input]]"), "t,j (deg),j.v\n0,1,1", "only one column"),
        (format!("{SERVO}[[input]]\nrobot = 'r'"), "t,j\n0,0", "no robot called"),
        (format!("{SERVO}{twice}"), "t,j\n0,0", "an earlier input"),
    ] {
        let error = with_motion(&format!("{START}{HINGE}{tables}"), motion).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        lines.insert(cause, error.line().unwrap());
    }
    assert_eq!([lines["before a row above"], lines["not a finite number"]], [4, 3]);

    let scene =
        with_motion(&format!("{START}{HINGE}{SERVO}[[input]]"), "t,j,j.taw\n0,0,0").unwrap();
    let warnings = Simulation::<f32>::new(&scene, &Storage::new()).unwrap().warnings();
    assert!(warnings[0].help().unwrap().contains("j.tau"), "{warnings:?}");
}
