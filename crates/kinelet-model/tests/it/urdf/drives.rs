//! Transmissions, and the drives file.

use super::{joint, link, parse, parse_with};
use kinelet_math::Real;
use kinelet_model::{Error, Precision, RobotForm, Urdf, UrdfOptions};
use kinelet_robot::Dynamics;
use std::f64::consts::TAU;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/robots");

fn wheels() -> String {
    let wheel = |name| {
        link(name, 1.0, [2.0; 3], "")
            + &joint("continuous", "base", name, "<dynamics damping='0.5' friction='0.25'/>")
    };
    ["a", "b", "c"].map(wheel).concat()
}

fn with_drives(elements: &str, drives: &str, options: UrdfOptions) -> Result<Urdf, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, drives).unwrap();
    parse_with(elements, &options.drives(file.path()))
}

#[test]
fn each_dialect_of_transmission_gives_the_gear_ratio() {
    let urdf = parse(
        &(wheels()
            + "<transmission name='1' type='pr2_mechanism_model/SimpleTransmission'>
             <joint name='to_c'/><mechanicalReduction>-79.5</mechanicalReduction></transmission>
           <transmission name='2'><type>transmission_interface/SimpleTransmission</type>
             <joint name='to_b'/>
             <actuator name='m'><mechanicalReduction> 50 </mechanicalReduction></actuator>
           </transmission>
           <ros2_control><transmission name='3'>
             <plugin>transmission_interface/SimpleTransmission</plugin>
             <joint name='to_a'><mechanical_reduction>6</mechanical_reduction></joint>
           </transmission></ros2_control>
           <transmission name='wrist'><type>DifferentialTransmission</type>
             <joint name='to_a'/><joint name='to_b'/></transmission>"),
    )
    .unwrap();
    let ratios = urdf.drives().iter().map(|d| (d.coordinate(), d.drive::<f32>().gear_ratio()));
    assert_eq!(Vec::from_iter(ratios), [(0, 6.0), (1, 50.0), (2, -79.5)]);
    let [warning] = urdf.warnings() else { panic!("{:?}", urdf.warnings()) };
    assert_eq!(warning.key(), Some("transmission \"wrist\""));
}

#[test]
fn joints_keep_their_rotor_inertia_when_others_are_locked() {
    fn check<T: Real>(urdf: &Urdf) {
        let (mut memory, mut matrix) = (Vec::new(), [T::ZERO; 4]);
        let loads = kinelet_robot::Loads::new();
        urdf.robot(&mut memory).mass_matrix(&loads, &[T::ZERO; 2], &mut matrix).unwrap();
        let expected = [2.0 + 1e-3 * 400.0, 0.0, 0.0, 2.0 + 1e-3 * 900.0];
        assert!(super::relative_error(matrix.map(T::as_f64), &expected) < 1e-6);
    }
    let drive = |(name, ratio)| {
        format!("[[drive]]\njoint = 'to_{name}'\ngear_ratio = {ratio}\nrotor_inertia = 1e-3\n")
    };
    let drives = [("c", -30), ("a", 10), ("b", 20)].map(drive).concat();
    let urdf = with_drives(&wheels(), &drives, UrdfOptions::new().lock("to_a", 1.0)).unwrap();
    check::<f32>(&urdf);
    check::<f64>(&urdf);
    assert_eq!(Vec::from_iter(urdf.drives().iter().map(|drive| drive.joint())), ["to_b", "to_c"]);
}

#[test]
fn a_drive_converts_counts_and_currents_and_adds_to_the_urdf() {
    let elements = wheels().replacen(
        "<dynamics",
        "<mimic joint='to_b' multiplier='2'/><dynamics",
        1,
    ) + "<transmission><joint name='to_b'/><mechanicalReduction>-4</mechanicalReduction></transmission>";
    let drives = "[[drive]]\njoint = 'to_b'\ntorque_constant = 0.5\nmax_current = 3
        encoder = { side = 'motor', counts = 1000, zero = 100, position = 1 }
        friction = { coulomb = [1, 2] }";
    let urdf = with_drives(&elements, drives, UrdfOptions::new()).unwrap();
    let drive = urdf.drives()[0].drive::<f64>();
    assert!((drive.position(1100) - (1.0 - TAU / 4.0)).abs() < 1e-15);
    assert_eq!(drive.current(1.0), Ok(-0.5));
    assert_eq!(urdf.model::<f64>(&mut Vec::new()).coordinates()[0].max_force(), 6.0);
    // Its own dry friction, the URDF's damping, and the mimic joint's at twice the speed.
    let [geared, plain] = urdf.frictions::<f64>()[..] else { panic!() };
    assert_eq!(geared.torque(-1.0, 0.0), -(2.0 + 0.5 + 2.0 * (0.25 + 2.0 * 0.5)));
    assert_eq!(plain.torque(1.0, 0.0), 0.75);
}

#[test]
fn the_five_bar_closes_with_its_tip_where_its_rods_meet() {
    fn check<T: Real>(urdf: &Urdf) {
        let (mut memory, mut more) = (Vec::new(), Vec::new());
        let tree = urdf.robot::<T>(&mut memory);
        let tip = tree.model().find_frame("tip").unwrap();
        let mut chain = urdf.chain().unwrap().close(tree, &mut more).unwrap();
        let found = chain.frame_pose(tip, &[T::PI * T::HALF; 2]).unwrap().position;
        let height = 0.1 + (0.16_f64 * 0.16 - 0.04 * 0.04).sqrt();
        assert!(
            super::relative_error(found.iter().map(|x| x.as_f64()), &[0.0, 0.0, height]) < 1e-6
        );
    }
    let options = UrdfOptions::new().drives(format!("{EXAMPLES}/five-bar.drives.toml"));
    let urdf = Urdf::load(format!("{EXAMPLES}/five-bar.urdf"), &options).unwrap();
    check::<f32>(&urdf);
    check::<f64>(&urdf);
    assert_eq!(urdf.generate(RobotForm::Data, Precision::F32).unwrap().inputs().count(), 2);
}

#[test]
fn a_mistake_in_the_drives_file_has_a_line_and_a_fix() {
    let drive = |more| format!("[[drive]]\njoint = 'to_a'\n{more}\n");
    for (drives, expected) in [
        (drive("gear_raito = 2"), "did you mean `gear_ratio`"),
        (drive("gear_ratio = 0"), "other than 0"),
        (drive("max_current = 2"), "needs a `torque_constant`"),
        (drive("friction = { load_ratio = 1 }"), "below 1"),
        (drive("encoder = { counts = 4096 }"), "`side` is missing"),
        (drive("").repeat(2), "already"),
        (drive("").replace("to_a", "to_aa"), "did you mean `to_a`"),
        ("[[loop]]\na = 'a'\nb = 'd'".into(), "there is no link \"d\""),
        (drive("[[loop]]\na = 'a'\nb = 'b'"), "list as `driven`"),
        ("[chain]\ndriven = []".into(), "needs a [[loop]]"),
    ] {
        let error = with_drives(&wheels(), &drives, UrdfOptions::new()).unwrap_err();
        assert!(error.to_string().contains(expected) && error.line().is_some(), "{error}");
    }
}

#[test]
fn a_loop_takes_a_scenes_words_for_its_kind() {
    let path = format!("{EXAMPLES}/five-bar.urdf");
    let drives = std::fs::read_to_string(path.replace(".urdf", ".drives.toml")).unwrap();
    let loops = |kind| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = drives.replace("[[loop]]", &format!("[[loop]]\nkind = '{kind}'"));
        std::fs::write(&file, text).unwrap();
        let urdf = Urdf::load(&path, &UrdfOptions::new().drives(file.path()));
        urdf.map(|urdf| urdf.chain().unwrap().loops().to_vec()).map_err(|e| e.message().to_owned())
    };
    assert_eq!(loops("ball").unwrap(), loops("point").unwrap());
    assert_eq!(loops("fixed"), loops("weld"));
    assert_ne!(loops("fixed"), loops("ball"));
}

#[test]
fn an_empty_drives_file_is_a_warning() {
    let urdf = with_drives(&wheels(), "", UrdfOptions::new()).unwrap();
    assert!(urdf.warnings()[0].message().contains("no [[drive]]"));
}

#[test]
fn ros2_control_takes_the_reduction_of_the_joint() {
    let reduction = |ratio| format!("<mechanical_reduction>{ratio}</mechanical_reduction>");
    for (actuator, joint, ratio, warnings) in [
        (reduction(1), reduction(50), 50.0, 0),
        (reduction(7), reduction(50), 50.0, 1),
        (reduction(7), String::new(), 1.0, 1),
    ] {
        let urdf = parse(&format!(
            "{}<ros2_control><transmission name='t'>
               <plugin>transmission_interface/SimpleTransmission</plugin>
               <actuator name='m'>{actuator}</actuator><joint name='to_a'>{joint}</joint>
             </transmission></ros2_control>",
            wheels()
        ))
        .unwrap();
        assert_eq!(urdf.drives()[0].drive::<f64>().gear_ratio(), ratio);
        assert_eq!(urdf.warnings().len(), warnings);
    }
}

/// Links `l0`, `l1`... in a row, on revolute joints with these efforts.
fn row(efforts: &[u32]) -> String {
    let segment = |(index, effort): (usize, &u32)| {
        let parent = index.checked_sub(1).map_or("base".into(), |above| format!("l{above}"));
        let limit = format!("<limit lower='-1' upper='1' effort='{effort}' velocity='2'/>");
        let name = format!("l{index}");
        link(&name, 1.0, [1.0; 3], "") + &joint("revolute", &parent, &name, &limit)
    };
    efforts.iter().enumerate().map(segment).collect()
}

fn effort_limits(urdf: &Urdf) -> Vec<f64> {
    urdf.model::<f64>(&mut Vec::new()).coordinates().iter().map(|c| c.max_force()).collect()
}

#[test]
fn an_effort_of_zero_is_unknown_on_a_whole_arm_and_passive_among_driven_joints() {
    const NONE: f64 = f64::INFINITY;
    for (efforts, limits, says) in [
        (&[0][..], &[NONE][..], "not known"),
        (&[0, 0], &[NONE; 2], "likewise to_l1"),
        (&[9, 0, 0, 0, 0, 5], &[9.0, NONE, NONE, NONE, NONE, 5.0], "not known"),
        (&[0, 5], &[0.0, 5.0], "passive"),
        (&[5, 0, 0, 0, 5, 0], &[5.0, 0.0, 0.0, 0.0, 5.0, 0.0], "passive"),
    ] {
        let urdf = parse(&row(efforts)).unwrap();
        assert_eq!(effort_limits(&urdf), limits);
        let [warning] = urdf.warnings() else { panic!("{:?}", urdf.warnings()) };
        assert!(warning.message().contains(says) && warning.line().is_some(), "{warning}");
    }
}

#[test]
fn a_drive_overrides_an_effort_of_zero_either_way() {
    for (efforts, keys, limit, warnings) in [
        (&[0, 5][..], "torque_constant = 0.5\nmax_current = 4", 2.0, 0),
        (&[0, 5], "gear_ratio = 10", f64::INFINITY, 0),
        (&[0, 5], "max_force = 7", 7.0, 0),
        (&[0, 5], "encoder = { side = 'joint', counts = 4096 }", 0.0, 1),
        (&[0], "max_force = 0", 0.0, 0),
        (&[3], "max_force = 7\ntorque_constant = 1\nmax_current = 6", 6.0, 0),
    ] {
        let drives = format!("[[drive]]\njoint = 'to_l0'\n{keys}");
        let urdf = with_drives(&row(efforts), &drives, UrdfOptions::new()).unwrap();
        assert_eq!((effort_limits(&urdf)[0], urdf.warnings().len()), (limit, warnings), "{keys}");
    }
}

/// A `ros_control` transmission of `to_a` and `to_b`, with the second joint written first.
fn coupled(kind: &str, [motor_1, motor_2]: [f64; 2], [joint_1, joint_2]: [f64; 2]) -> String {
    let part = |tag, name, role, ratio| {
        format!(
            "<{tag} name='{name}'><role>{tag}{role}</role><mechanicalReduction>{ratio}</mechanicalReduction></{tag}>"
        )
    };
    let parts = [
        part("actuator", "m", 1, motor_1),
        part("actuator", "n", 2, motor_2),
        part("joint", "to_b", 2, joint_2),
        part("joint", "to_a", 1, joint_1),
    ];
    format!(
        "<transmission name='t'><type>transmission_interface/{kind}</type>{}</transmission>",
        parts.concat()
    )
}

/// Each of the first two motors' radians for a radian of each of the first two joints.
fn motor_turns(urdf: &Urdf) -> [[f64; 2]; 2] {
    let ratio = |motor: usize| urdf.drives()[motor].drive::<f64>().gear_ratio();
    let mut turns = [[ratio(0), 0.0], [0.0, ratio(1)]];
    urdf.motor_couplings::<f64>()
        .iter()
        .for_each(|it| turns[it.motor][it.joint] = it.ratio * ratio(it.motor));
    turns
}

#[test]
fn a_coupled_transmission_turns_its_motors_as_ros_has_it() {
    let ros2 = "<ros2_control><transmission name='t'><plugin>transmission_interface/DifferentialTransmission</plugin>\
        <actuator name='n' role='actuator2'><mechanical_reduction>8</mechanical_reduction></actuator>\
        <actuator name='m' role='actuator1'/><joint name='to_a' role='joint1'/><joint name='to_b' role='joint2'/>\
        </transmission></ros2_control>";
    let pr2 = "<transmission type='pr2_mechanism_model/WristTransmission'><rightActuator mechanicalReduction='60'/>\
        <leftActuator mechanicalReduction='30'/><flexJoint name='to_a' mechanicalReduction='-1'/>\
        <rollJoint name='to_b' mechanicalReduction='2'/></transmission>";
    for (element, turns) in [
        (
            coupled("DifferentialTransmission", [10.0, 20.0], [2.0, 4.0]),
            [[20.0, 40.0], [40.0, -80.0]],
        ),
        (
            coupled("FourBarLinkageTransmission", [10.0, 20.0], [2.0, 4.0]),
            [[20.0, 0.0], [20.0, 80.0]],
        ),
        (
            coupled("HalfDifferentialTransmission", [10.0, 20.0], [2.0, 4.0]),
            [[20.0, 0.0], [40.0, 80.0]],
        ),
        (ros2.into(), [[1.0, 1.0], [8.0, -8.0]]),
        (pr2.into(), [[-60.0, -120.0], [30.0, -60.0]]),
    ] {
        let urdf = parse(&(wheels() + &element)).unwrap();
        assert_eq!(motor_turns(&urdf), turns, "{element}");
        assert!(urdf.warnings().is_empty() && urdf.couplings::<f64>().is_empty());
    }
    let urdf =
        parse(&(wheels() + &coupled("DifferentialTransmission", [0.0, 1.0], [1.0; 2]))).unwrap();
    assert!(urdf.drives().is_empty() && urdf.warnings().len() == 1);
}

#[test]
fn each_joint_of_a_differential_turns_both_rotors() {
    let elements = wheels() + &coupled("DifferentialTransmission", [1.0; 2], [1.0; 2]);
    let drive = |(name, ratio)| {
        format!(
            "[[drive]]\njoint = 'to_{name}'\ngear_ratio = {ratio}\nrotor_inertia = 0.01\nfriction = {{ coulomb = 0, viscous = 0 }}\n"
        )
    };
    let drives = [("a", 10), ("b", -10)].map(drive).concat();
    let urdf = with_drives(&elements, &drives, UrdfOptions::new()).unwrap();
    assert_eq!(motor_turns(&urdf), [[10.0, 10.0], [10.0, -10.0]]);
    assert_eq!(urdf.couplings::<f64>(), urdf.motor_couplings());

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("r.urdf"), super::robot(&elements)).unwrap();
    std::fs::write(folder.path().join("r.toml"), drives).unwrap();
    let text = format!(
        "duration = 1\n[[robot]]\nname = 'r'\nurdf = '{0}/r.urdf'\ndrives = '{0}/r.toml'\n\
         [[measure]]\nname = 'one'\nkind = 'constant'\nvalue = 1\n[[input]]\njoint = 'r/to_a'\ntau = 'one'",
        folder.path().display()
    );
    crate::scenes::scene_ends_with(&text, &[("r/to_a.v", 1.0 / (2.0 + 2.0)), ("r/to_b.v", 0.0)]);
}
