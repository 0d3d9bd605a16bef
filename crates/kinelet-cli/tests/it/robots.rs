//! `torques`, and the other commands on a URDF.

use crate::report::{data, unpack};
use crate::{Folder, Outcome};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/robots");

/// The example robots, and `motion` in `m.csv`.
pub(crate) fn folder(motion: &str) -> Folder {
    let folder = Folder::with_scene("duration = 1");
    for entry in std::fs::read_dir(EXAMPLES).unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    std::fs::write(folder.path().join("m.csv"), motion).unwrap();
    folder
}

#[track_caller]
pub(crate) fn column(outcome: &Outcome, name: &str) -> Vec<f64> {
    assert_eq!(outcome.status, 0, "{outcome:?}");
    let mut lines = outcome.stdout.lines();
    let index = lines.next().unwrap().split(',').position(|heading| heading == name).unwrap();
    lines.map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

/// The forearm and tool about the elbow: kg·m and kg·m².
const MOMENT: f64 = 0.5 * 0.11 + 0.1 * 0.25;
const INERTIA: f64 = 0.0026 + 0.5 * 0.11 * 0.11 + 0.000016 + 0.1 * 0.25 * 0.25;

/// The elbow passes through level at 1 rad/s and 2 rad/s², in the second row.
const SWING: &str = "t,waist,shoulder,elbow\n0,0,0,-0.09\n0.1,0,0,0\n0.2,0,0,0.11\n";

#[test]
fn torque_is_weight_plus_inertia_plus_losses() {
    let folder = folder(SWING);
    let lossless = 9.81 * MOMENT + 2.0 * INERTIA;
    let outcome = folder.kinelet("torques arm.urdf m.csv --no-losses");
    assert!(outcome.stdout.starts_with("t,waist.tau,shoulder.tau,elbow.tau\n"));
    assert_near(column(&outcome, "elbow.tau")[1], lossless);
    let outcome = folder.kinelet("torques arm.urdf m.csv");
    assert_near(column(&outcome, "elbow.tau")[1], lossless + 0.04 + 0.15);
    assert!(outcome.stderr.starts_with("note: arm.drives.toml is not read"), "{outcome:?}");

    let outcome = folder.kinelet("torques arm.urdf m.csv --drives arm.drives.toml");
    let geared = lossless + 2.0 * 3e-6 * 50.0 * 50.0 + 0.05 + 0.15;
    assert_near(column(&outcome, "elbow.tau")[1], geared);
    assert_near(column(&outcome, "elbow.current")[1], geared / 50.0 / 0.03);
    assert_near(column(&outcome, "elbow.motor_speed")[1], 50.0);
}

#[test]
fn the_summary_weighs_by_time_and_names_what_is_over_a_limit() {
    let folder = folder("t,elbow,elbow.v,elbow.a\n0,0,0,0\n1,3,0,0\n3,0,6,0\n");
    let outcome = folder.kinelet("torques arm.urdf m.csv --lock waist --lock shoulder=0.5");
    let words = Vec::from_iter(outcome.stderr.split_whitespace()).join(" ");
    for expected in
        ["speed 6 4.243 4 rad/s 150%", "reaches 6 rad/s at 3 s", "at 1 s it is at 3 rad"]
    {
        assert!(words.contains(expected), "{expected}: {outcome:?}");
    }
}

#[test]
fn a_report_spans_rows_in_any_order_and_has_only_the_limits_that_exist() {
    let folder = folder("t,elbow,elbow.v,elbow.a\n12,0,1,0\n10,0,-6,0\n11,0,2,0\n");
    let unlimited = folder.read("arm.urdf").replace("effort=\"10\"", "");
    std::fs::write(folder.path().join("arm.urdf"), unlimited).unwrap();
    let command = "torques arm.urdf m.csv --lock waist --lock shoulder --no-losses --report";
    assert_eq!(column(&folder.kinelet(&format!("{command} r.html")), "t"), [12.0, 10.0, 11.0]);
    let data = data(&folder.read("r.html"));
    assert!(data["start"] == 10.0 && data["duration"] == 2.0, "{data}");
    let (torque, speed) = (&data["plots"][0], &data["plots"][1]);
    assert_eq!(unpack(&speed["series"][0]["points"]), [0.0, -6.0, 1.0, 2.0, 2.0, 1.0]);
    assert!(torque["limits"][0].is_null() && speed["limits"][0][1] == 4.0, "{data}");
    for taken in ["m.csv", "arm.urdf", "-"] {
        assert_eq!(folder.kinelet(&format!("{command} {taken}")).status, 1, "{taken}");
    }
}

/// The peak of resident memory is read while the command waits for more rows.
#[test]
#[cfg(target_os = "linux")]
fn a_million_rows_take_no_more_memory_than_their_first_fifth() {
    use std::io::{BufRead, BufReader, BufWriter, Write};
    use std::process::Stdio;

    let folder = folder("");
    let mut command = folder.command("torques arm.urdf - --report r.html");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let lines = std::thread::spawn(|| output.split(b'\n').count());
    let mut input = BufWriter::new(child.stdin.take().unwrap());
    writeln!(input, "t (ms),waist (mrad),shoulder,elbow").unwrap();
    let [early, late] = [0..200_000, 200_000..1_000_000].map(|rows| {
        rows.for_each(|row| writeln!(input, "{row},{},0.5,-1", row % 1000).unwrap());
        input.flush().unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        peak.parse::<usize>().unwrap()
    });
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(lines.join().unwrap(), 1_000_001);
    // Keeping one byte of each row would take 781 KiB.
    assert!(late <= early + 700, "{early} KiB, then {late} KiB");
    assert!(folder.read("r.html").len() < 500_000);
}

#[test]
fn missing_joints_and_unknown_columns_are_named() {
    let outcome = folder("t,waist,sholder\n0,0,0\n").kinelet("torques arm.urdf m.csv");
    assert_eq!((outcome.status, &*outcome.stdout), (1, ""));
    assert!(outcome.stderr.contains("joint \"shoulder\", \"elbow\""), "{outcome:?}");
    assert!(outcome.stderr.contains("not recognised: \"sholder\""), "{outcome:?}");
    let outcome = folder(&SWING.replace("elbow", "elbow,volts")).kinelet("torques arm.urdf m.csv");
    assert!(outcome.status == 0 && outcome.stderr.contains("not used: \"volts\""), "{outcome:?}");
}

#[test]
fn a_five_bars_motors_carry_what_virtual_work_says() {
    let folder = folder("t,left_motor (deg),right_motor (deg)\n0,90,90\n");
    let outcome = folder.kinelet("torques five-bar.urdf m.csv --drives five-bar.drives.toml");
    // Upright cranks carry only the rods' thrust: each rod's weight is shared between its two ends,
    // so the pin holds one rod's weight between two struts.
    let slope = 0.04 / kinelet_math::sqrt(0.16 * 0.16 - 0.04 * 0.04);
    let torque = 0.5 * 0.04 * 9.81 * slope * 0.1;
    assert_near(column(&outcome, "left_motor.tau")[0], -torque);
    assert_near(column(&outcome, "right_motor.tau")[0], torque);
}

#[test]
fn inspect_gives_masses_and_freedoms() {
    let folder = folder("");
    let arm = folder.kinelet("inspect arm.urdf --json --floating").json();
    assert_near(arm["moving_mass"].as_f64().unwrap(), 4.8);
    assert!(arm["degrees_of_freedom"] == 9 && arm["positions"] == 10);
    assert!(arm["joints"].as_array().unwrap().iter().any(|joint| joint["kind"] == "revolute"));
    let five_bar = folder.kinelet("inspect five-bar.urdf --drives five-bar.drives.toml").stdout;
    assert!(
        five_bar.contains("degrees of freedom  2;") && five_bar.contains("\n   tip "),
        "{five_bar}"
    );

    let bare = folder.read("arm.urdf").replace("inertial>", "unknown>");
    std::fs::write(folder.path().join("bare.xml"), bare).unwrap();
    assert!(folder.kinelet("inspect bare.xml").stdout.contains("\"elbow\" moves no mass"));
}

#[test]
fn generate_takes_a_urdfs_options_and_refuses_them_for_a_scene() {
    let folder = folder("");
    let code =
        folder.kinelet("generate arm.urdf -o - --form data --precision f64 --lock waist").stdout;
    assert!(code.contains("Scalar = f64") && code.contains("VELOCITIES: usize = 2"), "{code}");
    assert!(!code.contains("struct Specialized"));
    assert_eq!(folder.kinelet("generate scene.toml -o - --floating").status, 1);
    assert_eq!(folder.kinelet("generate arm.urdf -o arm.urdf").status, 1);
}

#[test]
fn the_advice_on_a_joint_that_is_too_fast_suits_what_drives_it() {
    let folder = folder("");
    let robot = "duration = 1\n[[robot]]\nurdf = 'arm.urdf'\n";
    let servo = "controller = { kind = 'pd', stiffness = 500, target = 1.5 }";
    for (controller, advice) in [("", "no servo holds it back"), (servo, "lower its gains")] {
        folder.write("scene.toml", format!("{robot}{controller}"));
        let said = folder.kinelet("run scene.toml").stderr;
        assert!(said.contains(advice), "{said}");
    }
}

#[test]
fn a_differential_keeps_its_coupling_with_no_drive_or_only_one() {
    let folder =
        folder("t,waist,shoulder,elbow,waist.v,shoulder.v,elbow.v\n0,0,0,0,0,1,2\n1,0,0,0,0,1,2\n");
    let differential = "<transmission name='t'><type>DifferentialTransmission</type><actuator name='m'/>\
                        <actuator name='n'/><joint name='shoulder'/><joint name='elbow'/></transmission>";
    let arm = folder.read("arm.urdf").replace("</robot>", &format!("{differential}</robot>"));
    folder.write("arm.urdf", arm);
    for drives in ["format = 1", "[[drive]]\njoint = 'elbow'"] {
        folder.write("d.toml", drives);
        let outcome = folder.kinelet("torques arm.urdf m.csv --drives d.toml");
        let speeds = ["shoulder", "elbow"].map(|it| column(&outcome, &format!("{it}.motor_speed")));
        assert_eq!([speeds[0][0], speeds[1][0]], [3.0, -1.0]);
    }
}
