//! The rules of the format, and files that other engines got wrong.

use super::{joint, link, parse, parse_with, relative_error, robot};
use kinelet_math::Real;
use kinelet_model::{Urdf, UrdfOptions};
use kinelet_robot::{Dynamics, LinkJointKind, Loads};
use kinelet_shape::Shape;

fn torques_in<T: Real>(urdf: &Urdf, state: [&[f64]; 3]) -> Vec<f64> {
    let [q, v, a] = state.map(|values| Vec::from_iter(values.iter().map(|&x| T::of(x))));
    let (mut memory, mut tau) = (Vec::new(), v.clone());
    urdf.robot(&mut memory).inverse_dynamics(&Loads::new(), &q, &v, &a, &mut tau).unwrap();
    tau.into_iter().map(T::as_f64).collect()
}

#[track_caller]
fn assert_torques(urdf: &Urdf, state: [&[f64]; 3], expected: &[f64]) {
    assert!(relative_error(torques_in::<f64>(urdf, state), expected) < 1e-14);
    assert!(relative_error(torques_in::<f32>(urdf, state), expected) < 2e-6);
}

fn wheel(more: &str) -> String {
    link("wheel", 1.0, [2.0, 3.0, 4.0], "") + &joint("continuous", "base", "wheel", more)
}

const SPIN_UP: [&[f64]; 3] = [&[0.0], &[0.0], &[1.0]];

#[test]
fn a_rotated_inertial_is_turned_into_the_links_axes() {
    let quarter = std::f64::consts::FRAC_PI_2;
    for (origin, expected) in [
        (format!("rpy='0 0 {quarter}'"), 2.0),
        (format!("rpy='0 {quarter} 0'"), 3.0),
        (format!("rpy='{quarter} 0 {quarter}'"), 3.0),
        ("quat_xyzw='0 0 1 1'".to_owned(), 2.0),
    ] {
        let arm = link("arm", 1.0, [1.0, 2.0, 3.0], &origin);
        let urdf = parse(&(arm + &joint("continuous", "base", "arm", ""))).unwrap();
        assert_torques(&urdf, SPIN_UP, &[expected]);
    }
}

#[test]
fn a_merged_link_gives_the_torques_of_a_separate_one_held_still() {
    let tool = |kind| {
        let origin = "<origin xyz='0.3 -0.1 0.2' rpy='0.4 -1.1 2'/><axis xyz='1 2 3'/>";
        wheel("<axis xyz='0.2 1 0.1'/>")
            + &link("tool", 2.0, [0.2, 0.3, 0.4], "xyz='0.1 0.2 -0.1' rpy='1 0.5 -0.7'")
            + &joint(kind, "wheel", "tool", origin)
    };
    let separate = parse(&tool("continuous")).unwrap();
    let held = |at| torques_in::<f64>(&separate, [&[0.7, at], &[-2.0, 0.0], &[3.0, 0.0]])[0];
    let state: [&[f64]; 3] = [&[0.7], &[-2.0], &[3.0]];
    let merged = parse(&tool("fixed")).unwrap();
    assert_torques(&merged, state, &[held(0.0)]);
    assert!(merged.model::<f32>(&mut Vec::new()).find_frame("tool").is_some());
    let locked = parse_with(&tool("continuous"), &UrdfOptions::new().lock("to_tool", 0.9));
    assert_torques(&locked.unwrap(), state, &[held(0.9)]);
}

#[test]
fn a_child_of_next_to_no_mass_leaves_the_centre_of_mass() {
    for child in [link("tag", 1e-16, [0.0; 3], ""), "<link name='tag'/>".to_owned()] {
        let urdf = link("arm", 2.0, [0.1; 3], "xyz='0 0.25 0'")
            + &joint("continuous", "base", "arm", "")
            + &child
            + &joint("fixed", "arm", "tag", "<origin xyz='1 2 3'/>");
        assert_torques(&parse(&urdf).unwrap(), [&[0.0]; 3], &[2.0 * 9.81 * 0.25]);
    }
}

#[test]
fn an_axis_is_normalised_and_may_be_zero_only_on_a_fixed_joint() {
    for axis in ["0 0 2", " 0  0 1 ", "\t0\n0\r\n1e0", "+0. -.0 1"] {
        assert_torques(&parse(&wheel(&format!("<axis xyz='{axis}'/>"))).unwrap(), SPIN_UP, &[4.0]);
    }
    let zero = wheel("<axis xyz='0 0 0'/>");
    assert!(parse(&zero.replace("continuous", "fixed")).is_ok());
    let error = parse(&zero).unwrap_err();
    assert!(error.message().contains("\"to_wheel\": its axis is zero"), "{error}");
    assert_eq!(error.line(), Some(4));
}

#[test]
fn inverse_dynamics_undoes_forward_dynamics_with_damping() {
    fn check<T: Real>(urdf: &Urdf) {
        let (mut memory, mut a, mut back) = (Vec::new(), [T::ZERO], [T::ZERO]);
        let (mut robot, [q, v, tau]) = (urdf.robot(&mut memory), [0.3, 2.0, 5.0].map(T::of));
        robot.forward_dynamics(&Loads::new(), &[q], &[v], &[tau], &mut a).unwrap();
        robot.inverse_dynamics(&Loads::new(), &[q], &[v], &a, &mut back).unwrap();
        assert!((a[0].as_f64() - (5.0 - 0.5 * 2.0 - 0.25) / 2.0).abs() < 1e-6);
        assert!((back[0].as_f64() - 5.0).abs() < 1e-6);
    }
    let urdf = parse(&wheel("<dynamics damping='0.5' friction='0.25'/>")).unwrap();
    check::<f32>(&urdf);
    check::<f64>(&urdf);
}

#[test]
fn joints_are_depth_first_with_siblings_in_file_order() {
    let links = ["d", "c", "b", "a"].map(|name| link(name, 1.0, [1.0; 3], "")).concat();
    let joints = joint("planar", "b", "c", "")
        + &joint("continuous", "base", "b", "")
        + &joint("floating", "base", "a", "")
        + &joint("prismatic", "b", "d", "<limit lower='-1' upper='2' effort='3' velocity='4'/>");
    let (urdf, mut memory) = (parse(&(links + &joints)).unwrap(), Vec::new());
    let model = urdf.model::<f32>(&mut memory);
    let found = Vec::from_iter(model.joints().iter().map(|j| (j.name(), j.kind())));
    use LinkJointKind::*;
    let expected = [("to_b", Continuous), ("to_c", Planar), ("to_d", Slider), ("to_a", Floating)];
    assert_eq!(found, expected);
    assert_eq!((model.positions(), model.velocities()), (12, 11));
    let c = model.coordinates()[4];
    assert_eq!([c.lower(), c.upper(), c.max_force(), c.max_speed()], [-1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_mimic_joint_adds_its_inertia_by_the_multiplier_squared() {
    let pair = wheel("")
        + &link("idler", 1.0, [1.0; 3], "")
        + &joint("continuous", "base", "idler", "<mimic joint='to_wheel' multiplier='-3'/>");
    assert_torques(&parse(&pair).unwrap(), SPIN_UP, &[2.0 + 9.0]);
    let free = parse_with(&pair, &UrdfOptions::new().ignore_mimic(true)).unwrap();
    assert_torques(&free, [&[0.0; 2], &[0.0; 2], &[1.0; 2]], &[2.0, 1.0]);
}

#[test]
fn primitive_shapes_are_kept_and_the_rest_does_no_harm() {
    let text = robot(
        "<!-- a -- b --><gazebo><sensor:camera/>this & that</gazebo>
         <link name='a &amp; b'>
           <visual><geometry><box size='${x}'/></geometry></visual>
           <collision><geometry><mesh filename='package://gone.stl'/></geometry></collision>
           <collision><origin xyz='0 0 1'/><geometry><box size='1 2 3'/></geometry></collision>
           <collision><geometry><cylinder radius='1' length='2'/></geometry></collision>
         </link>
         <joint name='j' type='fixed'><parent link='base'/><child link='a & b'/></joint>",
    );
    let text = format!("\u{feff}\r\n<?xml version='1.0' encoding='UTF-16'?>{text}");
    let urdf = Urdf::parse(&text, "test.urdf", &UrdfOptions::new()).unwrap();
    let [missing] = urdf.warnings() else { panic!() };
    assert!(missing.message().contains("gone.stl"));
    let [cuboid, cylinder] = urdf.links()[1].shapes() else { panic!() };
    assert_eq!((cuboid.shape(), cuboid.pose().position.z), (&Shape::cuboid([1.0, 2.0, 3.0]), 1.0));
    assert_eq!(cylinder.shape(), &Shape::cylinder(1.0, 2.0));
}

#[test]
fn what_is_suspect_is_a_warning_that_names_its_link_or_joint() {
    let revolute = |more| wheel(more).replace("continuous", "revolute");
    for (elements, expected) in [
        (wheel("").replace("izz='4'", "izz='6'"), "link \"wheel\": its inertia is impossible"),
        (wheel("").replace("ixy='0'", "ixy='9'"), "one is negative"),
        (wheel("").replace("ixy='0'", ""), "lacks <inertia ixy>"),
        (wheel("<mimic joint='gone'/>"), "joint \"to_wheel\": it mimics \"gone\""),
        (wheel("") + "<xacro:stairs/>", "<xacro:stairs> is left over"),
        (wheel("") + "<xacro:property name='x'/><xacro:arg name='y'/>", "<xacro:property> is left"),
        (wheel("<Limit effort='1'/>"), "did you mean <limit>?"),
        (wheel("<dynamic damping='1'/>"), "joint \"to_wheel\": <dynamic> is ignored"),
        (wheel("<dynamics dampnig='1'/>"), "did you mean `damping`?"),
        (wheel("").replace("inertial>", "Inertial>"), "link \"wheel\": <Inertial> is ignored"),
        (wheel("<origin rpy='0 90 0'/>"), "look like degrees"),
        (revolute("<limit lower='-45' upper='45' effort='1' velocity='1'/>"), "look like degrees"),
        (revolute(""), "no <limit>"),
        (revolute("<limit effort='1' velocity='1'/>"), "its range is 0 to 0"),
        (revolute("<limit lower='0' upper='0' effort='0' velocity='0'/>"), "taken as no limit"),
        (revolute("<limit lower='1' upper='-1' effort='1' velocity='1'/>"), "range 1 to -1"),
    ] {
        let urdf = parse(&elements).unwrap();
        let [warning] = urdf.warnings() else { panic!("{:?}", urdf.warnings()) };
        assert!(warning.to_string().contains(expected), "{warning}");
    }
}

#[test]
fn a_broken_file_is_an_error_that_says_why() {
    let fixed = |parent, child| joint("fixed", parent, child, "");
    let ab = "<link name='a'/><link name='b'/>".to_owned();
    for (elements, expected) in [
        (ab.clone() + &fixed("a", "b") + &fixed("b", "a"), "part of a cycle"),
        (wheel("") + &fixed("wheel", "base"), "part of a cycle"),
        (wheel("") + &fixed("base", "wheel").replace("to_", "x"), "it makes a cycle"),
        (fixed("base", "hand"), "child link \"hand\" is missing"),
        (ab.clone(), "a robot has one root"),
        ("<link name='base'/>".into(), "link \"base\": this name is a duplicate"),
        (wheel("") + &fixed("base", "wheel"), "joint \"to_wheel\": this name is a duplicate"),
        ("<xacro:include filename='arm.xacro'/>".into(), "unexpanded xacro"),
        (wheel("<origin xyz='${length} 0 0'/>"), "unexpanded xacro"),
        (wheel("<origin xyz='0,5 0 0'/>"), "decimals with a point"),
        (wheel("<origin xyz='0 0 0 0'/>"), "3 finite numbers"),
        (wheel("<origin xyz='nan 0 0'/>"), "3 finite numbers"),
        (wheel("").replace("value='1'", "value='-0.3'"), "link \"wheel\": mass is -0.3 kg"),
        (wheel("").replace("continuous", "continous"), "did you mean `continuous`"),
        (wheel("<mimic joint='to_wheel'/>"), "mimic"),
        ("<link name='a'>".into(), "not valid XML"),
        ("<a>".repeat(100_000), "nested 100 deep"),
        ("<link/>".repeat(10_000), "over 10000 links"),
    ] {
        let error = parse(&elements).unwrap_err();
        assert!(error.to_string().contains(expected) && error.line().is_some(), "{error}");
    }
    let error = parse_with(&wheel(""), &UrdfOptions::new().lock("to_weel", 0.0)).unwrap_err();
    assert_eq!(error.help(), Some("did you mean `to_wheel`?"));
}
