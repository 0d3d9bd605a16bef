//! IMUs and force-torque sensors, against statics and steady turning.

use crate::scenes::{START, ends_with, scene_ends_with};
use crate::snapshots::repeats;
use kinelet_model::{Scene, Simulation, Storage};

const G: f64 = 9.81;
const IMU: &str = "[[sensor]]\nname = 's'\nkind = 'imu'\nbody = 'b'\n";
const CELL: &str = "[[sensor]]\nname = 's'\nkind = 'force_torque'\n";
const BODY: &str = "duration = 1\n[[body]]\nname = 'b'\nmass = 2\ninertia = [0.5, 0.5, 0.5]\n";
/// A level finger. Its bone has 2 kg at 0.25 m, and its tip 0.5 kg at 0.5 m.
const FINGER: &str = "duration = 1\n[[robot]]\nname = 'r'\nurdf = 'finger.urdf'\n";
const HELD: &str = "controller = { kind = 'pd', stiffness = 1e6, damping = 1e3 }\n";

#[test]
fn an_imu_reads_specific_force_and_rate_in_its_own_axes() {
    scene_ends_with(&format!("{BODY}{IMU}"), &[("s.az", 0.0)]);
    let fixed = "duration = 0.01\n[[body]]\nname = 'b'\nkind = 'fixed'\n";
    scene_ends_with(
        &format!("{fixed}{IMU}rpy = [0.5, 0, 0]"),
        &[("s.ay", G * 0.5f64.sin()), ("s.az", G * 0.5f64.cos())],
    );
    let spinning = format!("angular_velocity = [0, 0, 6]\n{IMU}position = [0.1, 0, 0]\n");
    ends_with(&spinning, &[("s.ax", -3.6), ("s.ay", 0.0), ("s.wz", 6.0)]);
    ends_with(
        &format!("{spinning}rpy = [{}, 0, 0]", std::f64::consts::FRAC_PI_2),
        &[("s.wy", 6.0)],
    );
    let finger = format!("{FINGER}q = 0.3\ncontroller = {{ kind = 'gravity' }}\n");
    scene_ends_with(&(finger + &IMU.replace("'b'", "'r/bone'")), &[("s.ax", G * 0.3f64.sin())]);
}

#[test]
fn a_sensor_at_a_joint_bears_the_weight_whatever_holds_the_joint() {
    let joint = "position = [0.1, 0, 0]\n[[joint]]\nname = 'j'\nb = 'b'\nanchor = [0, 0, 0]\n";
    let hinge = "kind = 'hinge'\naxis = [0, 2, 0]\n";
    for holder in [
        "kind = 'fixed'".to_owned(),
        format!("{hinge}motor = {{ velocity = 0 }}"),
        format!("{hinge}friction = 10\nforce = 1"),
        format!("{hinge}limits = [-1, 0]"),
        "kind = 'slider'\naxis = [0, 0, 1]\ndamping = 100".to_owned(),
    ] {
        let text = format!("{BODY}{joint}{holder}\n{CELL}joint = 'j'");
        scene_ends_with(&text, &[("s.fz", -2.0 * G), ("s.ty", 0.2 * G), ("s.fx", 0.0)]);
    }
}

#[test]
fn a_sensor_in_a_robot_bears_all_that_is_beyond_it() {
    let tool = "[[body]]\nname = 'b'\nmass = 0.1\ninertia = [1e-3, 1e-3, 1e-3]\nposition = [0.6, 0, 0]\n\
                [[joint]]\nkind = 'fixed'\na = 'r/tip'\nb = 'b'\n";
    let spring = "[[spring]]\nat_a = [0.5, 0, 1]\nb = 'r/tip'\nstiffness = 4\nrest_length = 0.5\n";
    let push = "[[force]]\nbody = 'r/tip'\nforce = [0, 0, 3]\nat = [0.2, 0, 0]\n";
    // An upward force, and its distance from the wrist.
    for (more, force, reach) in
        [("", 0.0, 0.0), (tool, -0.1 * G, 0.1), (spring, 2.0, 0.0), (push, 3.0, 0.2)]
    {
        let text = format!("{FINGER}{HELD}{more}{CELL}joint = ");
        let wrist = [("s.fz", force - 0.5 * G), ("s.ty", -force * reach)];
        scene_ends_with(&format!("{text}'r/wrist'"), &wrist);
        let knuckle = [("s.fz", force - 2.5 * G), ("s.ty", 0.75 * G - force * (0.5 + reach))];
        scene_ends_with(&format!("{text}'r/knuckle'"), &knuckle);
    }
    // Limp on a floor, the tip carries its own weight and half the bone's.
    let floor = "[[body]]\nkind = 'fixed'\nshape = { kind = 'plane' }\nposition = [0, 0, -0.05]\nfriction = 0\n";
    scene_ends_with(&format!("{FINGER}{floor}{CELL}joint = 'r/wrist'"), &[("s.fz", G)]);
}

#[test]
fn a_sensor_in_a_turning_robot_feels_the_centrifugal_force() {
    let turning = FINGER.replace("[[robot]]", "gravity = [0, 0, 0]\n[[robot]]") + "v = 1.5\n";
    let expected = [("s.fx", 0.75 * 1.5 * 1.5), ("s.fz", 0.0), ("s.ty", 0.0)];
    scene_ends_with(&format!("{turning}{CELL}joint = 'r/knuckle'"), &expected);
}

#[test]
fn a_reading_is_late_by_its_delay_and_off_by_its_bias() {
    let text = format!(
        "[[force]]\nbody = 'b'\ntorque = [0, 0, 1]\n{IMU}delay = 0.25\ngyroscope = {{ bias = [0.1, 0, 0.2] }}"
    );
    ends_with(&text, &[("s.wx", 0.1), ("s.wy", 0.0), ("s.wz", 1.5 + 0.2)]);
}

#[test]
fn noise_has_its_deviation_and_differs_between_columns_and_seeds() {
    let readings = |seed: u32| {
        let text =
            format!("{START}{IMU}accelerometer = {{ noise = 2 }}\ndelay = 0.0005\nseed = {seed}");
        let (scene, storage) = (Scene::parse(&text, "a.toml").unwrap(), Storage::new());
        let mut simulation = Simulation::<f64>::new(&scene, &storage).unwrap();
        let first = simulation.columns().iter().position(|it| it.name() == "s.ax").unwrap();
        Vec::from_iter((0..4000).map(|_| {
            _ = simulation.step().unwrap();
            [first, first + 1].map(|column| simulation.value(column).unwrap())
        }))
    };
    let (one, other) = (readings(1), readings(2));
    assert_eq!(one, readings(1));
    // Each covariance has a standard error under 0.09.
    let covariance =
        |of: &dyn Fn(usize) -> f64| (0..4000).map(|k| one[k][0] * of(k)).sum::<f64>() / 4000.0;
    assert!((covariance(&|k| one[k][0]) - 4.0).abs() < 0.3);
    assert!(covariance(&|k| one[k][1]).abs() < 0.3 && covariance(&|k| other[k][0]).abs() < 0.3);
}

#[test]
fn a_loop_through_a_noisy_sensor_steps_from_a_snapshot_with_the_same_bits() {
    let text = format!(
        "{START}[[joint]]\nname = 'j'\nkind = 'slider'\nb = 'b'\naxis = [1, 0, 0]\n\
         {IMU}accelerometer = {{ noise = 1 }}\ndelay = 0.003\n\
         [[measure]]\nname = 'speed'\nkind = 'integrate'\nof = 's.ax'\n\
         [[measure]]\nname = 'brake'\nkind = 'scale'\nof = 'speed'\nfactor = -5\n\
         [[input]]\njoint = 'j'\ntau = 'brake'"
    );
    let scene = Scene::parse(&text, "a.toml").unwrap();
    assert!(repeats::<f32>(&scene) && repeats::<f64>(&scene));
}

#[test]
fn a_sensor_that_would_read_wrongly_is_refused() {
    let geared = "[[body]]\nname = 'b'\nmass = 1\ninertia = [1, 1, 1]\n\
                  [[joint]]\nkind = 'slider'\na = 'r/tip'\nb = 'b'\naxis = [1, 0, 0]\n\
                  [[joint]]\nkind = 'slider'\nb = 'b'\naxis = [1, 0, 0]\n\
                  [[joint]]\nkind = 'gear'\na = 'joint1'\nb = 'joint2'\nratio = 2\n";
    for (tables, cause) in [
        (format!("{geared}{CELL}joint = 'r/wrist'"), "a gear acts"),
        (format!("{CELL}joint = 'r/wirst'"), "did you mean `r/wrist`"),
        (format!("{CELL}joint = 'r/wrist'\nposition = [0, 0, 1]"), "unknown key"),
        (format!("{CELL}joint = 'r/wrist'\nforce = {{ noise = -1 }}"), "zero or more"),
    ] {
        let error = Scene::parse(&format!("{FINGER}{tables}"), "tests/scenes/a.toml").unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
