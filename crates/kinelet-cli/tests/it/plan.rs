//! `plan`, judged by `torques` and by closed forms.

use crate::robots::{column, folder};
use crate::{Folder, Outcome};

const TOUR: &str = "waist,shoulder,elbow\n0,0,0\n3,1.5,-2\n3,1.5,-2\n-1,-0.6,2.6\n-1,-0.599,2.6\n";

/// A 2 kg carriage on a level rail, with 10 N and 1 m/s.
const RAIL: &str = r#"<robot name="rail"><link name="base"/>
<link name="carriage"><inertial><mass value="2"/>
<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="x" type="prismatic"><parent link="base"/><child link="carriage"/><axis xyz="1 0 0"/>
<limit lower="-5" upper="5" effort="10" velocity="1"/></joint></robot>"#;

fn on_rail(robot: &str, waypoints: &str, options: &str) -> Outcome {
    let folder = folder(waypoints);
    std::fs::write(folder.path().join("rail.urdf"), robot).unwrap();
    folder.kinelet(&format!("plan rail.urdf m.csv {options}"))
}

fn peak(outcome: &Outcome, name: &str) -> f64 {
    column(outcome, name).iter().fold(0.0, |peak, x| x.abs().max(peak))
}

/// The motion, and its torques, which pass no limit.
fn judged(folder: &Folder, robot: &str, options: &str) -> [Outcome; 2] {
    let robot = format!("{robot}.urdf --drives {robot}.drives.toml");
    let motion = folder.kinelet(&format!("plan {robot} m.csv --rate 500 {options}"));
    assert_eq!(motion.status, 0, "{}", motion.stderr);
    std::fs::write(folder.path().join("motion.csv"), &motion.stdout).unwrap();
    let torques = folder.kinelet(&format!("torques {robot} motion.csv"));
    assert!(!torques.stderr.contains("warning"), "{}", torques.stderr);
    [motion, torques]
}

#[test]
fn a_carriage_takes_the_textbook_time() {
    // 3 m at 1 m/s, 5 m/s² and 50 m/s³.
    let motion = on_rail(RAIL, "x\n0\n3\n", "--share 1");
    let seconds = *column(&motion, "t").last().unwrap();
    assert!((3.3..3.303).contains(&seconds), "{seconds}");
    assert!((4.98..=5.0).contains(&peak(&motion, "x.a")));
    assert_eq!(column(&motion, "x.q").last(), Some(&3.0));
    assert!((0.79..=0.8).contains(&peak(&on_rail(RAIL, "x\n0\n3\n", ""), "x.v")));
}

#[test]
fn an_arm_stops_at_each_waypoint_and_uses_a_limit_in_full() {
    let [motion, torques] = judged(&folder(TOUR), "arm", "--share 1 --ramp 0.02");
    let used = [("waist", 5.0), ("shoulder", 5.0), ("elbow", 4.0)]
        .map(|(joint, amps)| peak(&torques, &format!("{joint}.current")) / amps);
    assert!(
        used.iter().all(|&used| used <= 1.0) && used.iter().any(|&used| used > 0.97),
        "{used:?}"
    );
    let [q, v, a] = ["q", "v", "a"].map(|what| column(&motion, &format!("elbow.{what}")));
    assert!([0.0, -2.0, 2.6].iter().all(|&stop| q.iter().zip(&v).any(|row| row == (&stop, &0.0))));
    for row in 1..q.len() {
        let mean = (v[row - 1] + v[row]) / 2.0 + (a[row - 1] - a[row]) * 2e-3 / 12.0;
        assert!((q[row] - q[row - 1] - 2e-3 * mean).abs() < 1e-5);
    }
}

#[test]
fn a_closed_chain_keeps_within_its_motors() {
    let folder = folder("left_motor,right_motor\n2.2,0.94\n2.8,1.5\n1.7,0.4\n");
    let [_, torques] = judged(&folder, "five-bar", "--share 1 --ramp 0.01");
    assert!(peak(&torques, "left_motor.tau").max(peak(&torques, "right_motor.tau")) > 1.1);
}

#[test]
fn a_closed_chain_keeps_its_passive_joints_in_range() {
    // The left knee starts at -1.3 rad, and bends further as the cranks part.
    let plan = |pose: &str| {
        let folder = folder(&format!("left_motor,right_motor\n2.2,0.94\n{pose}\n"));
        let path = folder.path().join("five-bar.urdf");
        let limited = std::fs::read_to_string(&path).unwrap().replace(
            r#""left_knee" type="continuous">"#,
            r#""left_knee" type="revolute"><limit lower="-1.7" upper="0" effort="1" velocity="50"/>"#,
        );
        std::fs::write(path, limited).unwrap();
        folder.kinelet("plan five-bar.urdf m.csv --drives five-bar.drives.toml")
    };
    assert_eq!(plan("2.3,0.84").status, 0);
    let outcome = plan("2.9,0.2");
    assert!(outcome.status == 1 && outcome.stdout.is_empty(), "{}", outcome.stderr);
    let words = "m.csv:3: the way here takes the passive joint \"left_knee\" to -1.7";
    assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
}

#[test]
fn a_time_slows_a_move_or_makes_it_wait() {
    let motion = on_rail(RAIL, "t,x (mm)\n10,0\n12,100\n13,100\n,0\n13.5,2000\n", "--rate 100");
    let q = column(&motion, "x.q");
    assert!(q[190] < 0.1 && q[200..=300].iter().all(|&q| q == 0.1) && q[310] < 0.1);
    assert!(motion.stderr.contains("m.csv:6: the limits make it"), "{}", motion.stderr);
}

#[test]
fn waypoints_read_alike_however_they_are_saved() {
    let plan = |text| folder(text).kinelet("plan arm.urdf m.csv --rate 20").stdout;
    let clean = plan("waist,shoulder,elbow\n0,0,0\n0.5,1,-1\n");
    assert!(clean.lines().count() > 5);
    for text in [
        "\u{feff}Elbow;Waist;Shoulder\r\n0;0;0\r\n-1;0,5;1\r\n\r\n",
        "Poses for the demo\nname\twaist.q\tshoulder.q\telbow.q\nhome\t0\t0\t0\nup\t0.5\t1\t-1",
        "waist (rad), shoulder (rad), elbow (rad)\n0, 0, 0\n# Up.\n0.5, 1, -1\n",
    ] {
        assert_eq!(plan(text), clean, "{text}");
    }
}

#[test]
fn what_cannot_be_planned_is_refused_with_its_cause() {
    let (upright, way) = (RAIL.replace("1 0 0", "0 0 1"), "x\n0\n1\n");
    let unlimited = RAIL.replace(r#"effort="10" velocity="1""#, r#"effort="0" velocity="0""#);
    for (robot, waypoints, words) in [
        (RAIL, "x\n0\n6\n", "m.csv:3: joint \"x\" is at 6 m, outside its range"),
        (RAIL, "y\n0\n", "no header that names"),
        (RAIL, "x\n", "no rows"),
        (RAIL, "t,x\n1,0\n0,1\n", "before"),
        (RAIL, "t,x\n0,0\n1e12,1\n", "too many rows"),
        (&upright, way, "is 10, but gravity and friction take 19.6"),
        (&unlimited, way, "give `--max-speed`"),
    ] {
        let outcome = on_rail(robot, waypoints, "");
        let is_refused = outcome.status == 1 && outcome.stdout.is_empty();
        assert!(is_refused && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    assert!(peak(&on_rail(&unlimited, way, "--max-acceleration 2"), "x.a") <= 2.0);
}
