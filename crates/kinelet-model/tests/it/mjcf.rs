//! MJCF, against closed forms. `cargo xtask shipped` compares public models with MuJoCo itself.

use kinelet_math::{Vector3, norm, rotation};
use kinelet_model::{Error, Scene, Simulation, Storage, Urdf, UrdfOptions};
use kinelet_robot::{Dynamics, Loads, Losses};
use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, PI};
use std::fs;

const G: f64 = 9.81;
const FLOOR: &str = "<geom name='floor' type='plane' size='0 0 1'/>";

fn model(sections: &str, bodies: &str) -> String {
    format!("<mujoco>\n{sections}\n<worldbody>\n{bodies}\n</worldbody></mujoco>")
}

fn parse(sections: &str, bodies: &str) -> Result<Urdf, Error> {
    Urdf::parse(&model(sections, bodies), "m.xml", &UrdfOptions::new())
}

/// The last row of a second's run of the file as it stands, from its first keyframe if it has one.
fn run(sections: &str, bodies: &str) -> HashMap<String, f64> {
    run_for(500, sections, bodies).0
}

/// The row after so many steps of 2 ms, and the warnings.
fn run_for(steps: usize, sections: &str, bodies: &str) -> (HashMap<String, f64>, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("m.xml");
    fs::write(&file, model(sections, bodies)).unwrap();
    let scene = Scene::load_model(&file, sections.contains("<key ").then_some("0")).unwrap();
    let storage = Storage::new();
    let mut simulation = Simulation::<f64>::new(&scene, &storage).unwrap();
    let warnings = String::from_iter(simulation.warnings().iter().map(Error::to_string));
    (0..steps).for_each(|_| _ = simulation.step().unwrap());
    let names = simulation.columns().iter().map(|it| it.name().trim_start_matches("m/").to_owned());
    (names.zip(simulation.row()).collect(), warnings)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn every_way_of_writing_an_orientation_gives_the_same_frame() {
    // It takes x to y, y to z and z to x.
    let cyclic = rotation::from_wxyz(1.0, 1.0, 1.0, 1.0).unwrap();
    let tilted = rotation::from_axis_angle(&Vector3::y(), FRAC_PI_2);
    for (compiler, attribute, expected) in [
        ("", "quat='2 2 2 2'", cyclic),
        ("", "axisangle='1 1 1 120'", cyclic),
        ("", "euler='90 90 0'", cyclic),
        ("eulerseq='XZY'", "euler='90 90 0'", cyclic),
        (
            "angle='radian' eulerseq='zxz'",
            "euler='1.5707963267948966 1.5707963267948966 0'",
            cyclic,
        ),
        ("", "xyaxes='0 2 0 0 1 1'", cyclic),
        ("", "zaxis='3 0 0'", tilted),
    ] {
        let urdf =
            parse(&format!("<compiler {compiler}/>"), &format!("<body name='b' {attribute}/>"))
                .unwrap();
        let found = urdf.model::<f64>(&mut Vec::new()).frames()[1].pose().rotation;
        assert_near(norm(&rotation::to_vector(&(found.inverse() * expected))), 0.0, 1e-12);
    }
}

#[test]
fn geoms_weigh_what_their_classes_and_the_compiler_say() {
    let defaults = "<default><geom size='0.1 0.2' density='10'/>\
                    <default class='rod'><geom type='cylinder'/><default class='thin'><geom size='0.05'/>\
                    </default></default></default>";
    let (ball, rod) = (10.0 * 4.0 / 3.0 * PI * 1e-3, 10.0 * PI * 0.01 * 0.4);
    let given = "<inertial pos='0 0 0' mass='7' diaginertia='1 1 1'/>";
    for (sections, body, mass) in [
        ("", "><geom/>", ball),
        ("", "childclass='rod'><geom/><geom class='main'/>", rod + ball),
        ("", "><frame childclass='thin'><geom/></frame>", rod / 4.0),
        ("", "><geom class='rod' fromto='0 0 0 0 0.6 0.8'/>", rod / 0.4),
        ("", "><geom type='ellipsoid' size='0.1 0.2 0.3'/>", 6.0 * ball),
        ("", "><geom type='box' size='1 2 3'/><geom mass='5'/>", 485.0),
        ("", &format!(">{given}<geom/>"), 7.0),
        ("<compiler inertiafromgeom='true'/>", &format!(">{given}<geom/>"), ball),
        ("<compiler inertiagrouprange='0 1'/>", "><geom/><geom group='2'/>", ball),
        ("<compiler settotalmass='3'/>", "><geom/>", 3.0),
        ("<compiler boundmass='2'/>", "><geom/>", 2.0),
        (
            "<asset><mesh name='m' vertex='0 0 0 1 0 0 0 1 0 0 0 1' scale='1 2 3'/></asset>",
            "><geom type='mesh' mesh='m'/>",
            10.0,
        ),
    ] {
        let urdf =
            parse(&format!("{defaults}{sections}"), &format!("<body {body}</body>")).unwrap();
        assert_near(urdf.links()[1].inertia().mass(), mass, 1e-12);
    }
}

#[test]
fn two_joints_on_a_body_have_the_torques_of_a_pendulum_on_a_cart() {
    let urdf = parse(
        "<option gravity='0 0 -5'/>",
        "<body pos='1 0 0'><inertial pos='0 0 0' mass='2' diaginertia='0.1 0.1 0.1'/>
           <joint type='slide' axis='1 0 0' ref='3'/>
           <joint pos='0 0 0.5' axis='0 1 0' ref='90' armature='0.3' damping='0.7' stiffness='4' springref='180'/>
         </body>",
    )
    .unwrap();
    let (mut memory, mut tau) = (Vec::new(), [0.0; 2]);
    let (angle, rate, [along, around]) = (0.4_f64, 1.5, [0.6, -2.0]);
    let q = [3.0, FRAC_PI_2 + angle];
    for (losses, passive) in [(Losses::None, 0.0), (Losses::Model, 0.7 * rate + 4.0 * (q[1] - PI))]
    {
        let loads = Loads::under(urdf.gravity()).with_losses(losses);
        urdf.robot(&mut memory)
            .inverse_dynamics(&loads, &q, &[0.0, rate], &[along, around], &mut tau)
            .unwrap();
        // Its mass times its length is 1 kg·m.
        assert_near(tau[0], 2.0 * along - angle.cos() * around + angle.sin() * rate * rate, 1e-12);
        assert_near(
            tau[1],
            0.9 * around - angle.cos() * along + 5.0 * angle.sin() + passive,
            1e-12,
        );
    }
}

#[test]
fn geoms_meet_as_their_filters_exclusions_and_pairs_say() {
    // A ball on another, which is on the floor. If they do not meet, it falls to the floor too.
    for (sections, lower, upper, height) in [
        ("", "", "", 0.3),
        ("", "contype='0'", "contype='0'", 0.1),
        ("", "contype='2'", "contype='0' conaffinity='3'", 0.3),
        ("", "contype='2'", "contype='0' conaffinity='5'", 0.1),
        ("<contact><exclude body1='upper' body2='lower'/></contact>", "", "", 0.1),
        ("<contact><pair geom1='u' geom2='l'/></contact>", "", "contype='0' conaffinity='0'", 0.3),
    ] {
        let ball = |name: &str, z, more| {
            let geom = format!("<geom name='{}' size='0.1' {more}/>", &name[..1]);
            format!("<body name='{name}' pos='0 0 {z}'><joint type='slide'/>{geom}</body>")
        };
        let row = run(
            sections,
            &format!("{FLOOR}{}{}", ball("lower", 0.1, lower), ball("upper", 0.3, upper)),
        );
        assert_near(row["upper.z"], height, 1e-3);
    }
    // A child passes through its parent, even across two joints.
    let child =
        "<body name='child' pos='0 0 0.2'><joint type='slide'/><joint/><geom size='0.1'/></body>";
    let row = run(
        "",
        &format!("{FLOOR}<body pos='0 0 0.1'><freejoint/><geom size='0.1'/>{child}</body>"),
    );
    assert_near(row["child.z"], 0.1, 1e-3);
}

#[test]
fn a_block_slides_with_the_larger_friction_or_that_of_the_higher_priority() {
    let key = "<keyframe><key qvel='10'/></keyframe>";
    for (floor, block, friction) in [
        ("friction='0.1'", "friction='0.4'", 0.4),
        ("friction='0.1' priority='1'", "", 0.1),
        ("condim='1'", "condim='1'", 0.0),
    ] {
        let block = format!(
            "<body name='b' pos='0 0 0.01' euler='0 0 90'><freejoint/><geom type='box' size='0.1 0.1 0.01' {block}/></body>"
        );
        let row = run(key, &format!("<geom type='plane' size='0 0 1' {floor}/>{block}"));
        assert_near(row["b.vx"], 10.0 - friction * G, 0.02);
    }
}

#[test]
fn actuators_hold_a_weight_as_their_gains_and_controls_say() {
    let lift =
        "<body><joint name='j' type='slide' damping='40'/><geom size='0.1' mass='1'/></body>";
    for (actuator, control, column, expected) in [
        ("<position joint='j' kp='400'/>", 0.5, "j.q", 0.5 - G / 400.0),
        ("<position joint='j' kp='100' gear='2' ctrlrange='0 1'/>", 3.0, "j.q", 0.5 - G / 400.0),
        (
            "<general joint='j' gainprm='2' biastype='affine' biasprm='0 -400'/>",
            100.0,
            "j.q",
            0.5 - G / 400.0,
        ),
        ("<position joint='j' kp='1e4' forcerange='-5 5'/>", 0.0, "j.v", (5.0 - G) / 40.0),
        ("<motor joint='j' gear='10' ctrlrange='-2 2'/>", 3.0, "j.v", (20.0 - G) / 40.0),
        ("<velocity joint='j' kv='60'/>", 1.0, "j.v", (60.0 - G) / 100.0),
    ] {
        let row = run(
            &format!("<actuator>{actuator}</actuator><keyframe><key ctrl='{control}'/></keyframe>"),
            lift,
        );
        assert_near(row[column], expected, 1e-4);
    }
}

#[test]
fn each_actuator_and_each_tied_joint_keeps_its_own_force_limit() {
    // `k` moves twice as far as `j`, and across gravity. The speed of `j` settles at its force over 40.
    let bodies = |j: &str, k: &str| {
        format!(
            "<body><joint name='j' type='slide' damping='40' {j}/><geom size='0.1' mass='0.6'/></body>
             <body pos='0 1 0'><joint name='k' type='slide' axis='1 0 0' {k}/><geom size='0.1' mass='0.1'/></body>"
        )
    };
    let tied = "<equality><joint joint1='k' joint2='j' polycoef='0 2'/></equality><tendon>\
                <fixed name='t'><joint joint='j' coef='1'/><joint joint='k' coef='1'/></fixed></tendon>";
    let (weak, strong) =
        ("<motor joint='j' forcerange='-5 5'/>", "<motor joint='j' forcerange='-99 99'/>");
    let (servo, capped) =
        ("<position joint='j' kp='1e4' forcerange='-5 5'/>", "actuatorfrcrange='-3 3'");
    for (actuators, controls, [j, k], force) in [
        ([weak, strong], "50 2", ["", ""], 7.0),
        ([servo, strong], "9 2", ["", ""], 7.0),
        ([servo, strong], "-9 20", ["", ""], 15.0),
        ([servo, strong], "-9 4", [capped, ""], -1.0),
        ([servo, strong], "9 4", [capped, ""], 3.0),
        ([servo, servo], "9 9", ["", ""], 10.0),
        (["<motor joint='k'/>", ""], "50", ["", capped], 6.0),
        (["<motor joint='k'/>", ""], "5", [capped, ""], 10.0),
        (["<position joint='k' kp='1e4'/>", weak], "9 1", ["", capped], 7.0),
        (["<motor tendon='t'/>", ""], "5", ["", capped], 11.0),
    ] {
        let sections = format!(
            "{tied}<actuator>{}</actuator><keyframe><key ctrl='{controls}'/></keyframe>",
            actuators.concat()
        );
        let (row, warnings) = run_for(500, &sections, &bodies(j, k));
        assert_near(row["j.v"], (force - 0.6 * G) / 40.0, 1e-4);
        assert_eq!(warnings, "");
    }
    let two = format!("<actuator>{servo}<velocity joint='j' kv='3'/></actuator>");
    assert!(run_for(0, &two, &bodies("", "")).1.contains("act as one"));
}

#[test]
fn a_damping_ratio_is_of_the_inertia_that_the_actuator_feels() {
    // The 3 kg slide freely on the 1 kg, which therefore is critically damped alone: ω is 10 rad/s.
    let row = run_for(
        100,
        "<option gravity='0 0 0'/><keyframe><key qpos='1 0'/></keyframe>
         <actuator><position joint='j' kp='25' gear='2' dampratio='1'/></actuator>",
        "<body><joint name='j' type='slide'/><geom size='0.1' mass='1'/>
         <body><joint type='slide'/><geom size='0.1' mass='3'/></body></body>",
    );
    assert_near(row.0["j.q"], 3.0 * (-2.0_f64).exp(), 5e-3);
}

#[test]
fn separate_bodies_that_start_overlapped_or_tied_still_meet() {
    let ball = |name: &str, z: f64, joint: &str| {
        format!("<body name='{name}' pos='0 0 {z}'>{joint}<geom name='{name}' size='0.1'/>")
    };
    for joint in ["<freejoint/>", "<joint type='slide'/>"] {
        let (lower, upper) = (ball("lower", 0.1, joint), ball("upper", 0.298, joint));
        let (row, warnings) = run_for(200, "", &format!("{FLOOR}{lower}</body>{upper}</body>"));
        assert_near(row["upper.z"], 0.3, 1e-3);
        assert_eq!(warnings, "");
    }
    // Links of one robot are parted, unless they are a pair.
    let slide = "<joint type='slide'/>";
    let (lower, upper) = (ball("lower", 0.1, slide), ball("upper", 0.298, slide));
    let robot = format!("{FLOOR}<body>{lower}</body>{upper}</body></body>");
    let (row, warnings) = run_for(200, "", &robot);
    assert!(row["upper.z"] < 0.11 && warnings.contains("overlap at the start"), "{warnings}");
    let pair = "<contact><pair geom1='lower' geom2='upper'/></contact>";
    assert_near(run(pair, &robot)["upper.z"], 0.3, 1e-3);

    // A ball that swings down about a point above another comes to rest against it.
    let (fixed, free) = (ball("post", 0.1, slide), ball("bob", 0.0, "<freejoint/>"));
    let free = free.replace("0 0 0", "0.3 0 0.4");
    let tie = "<equality><connect body1='bob' body2='post' anchor='-0.3 0 0'/></equality>";
    let row = run(tie, &format!("{FLOOR}{fixed}</body>{free}</body>"));
    assert_near(row["bob.x"].hypot(row["bob.z"] - 0.1), 0.2, 1e-3);
}

#[test]
fn a_pair_of_a_parent_and_its_child_is_named() {
    let (_, warnings) = run_for(
        0,
        "<contact><pair geom1='a' geom2='b'/></contact>",
        "<body><joint/><geom name='a' size='1'/><body pos='0 0 3'><joint/><geom name='b' size='1'/></body></body>",
    );
    assert!(warnings.contains("\"m/a\" and \"m/b\" pass through each other"), "{warnings}");
}

#[test]
fn exclusions_hold_when_they_need_more_groups_than_there_are() {
    let stack = |k: usize| {
        let ball = |name, z| {
            format!(
                "<body name='{name}{k}' pos='{k} 0 {z}'><joint type='slide'/><geom size='0.1'/></body>"
            )
        };
        ball("lower", 0.1) + &ball("upper", 0.3)
    };
    let exclude = |k| format!("<exclude body1='lower{k}' body2='upper{k}'/>");
    let sections = format!("<contact>{}</contact>", String::from_iter((0..35).map(exclude)));
    let bodies = String::from_iter((0..36).map(stack)) + FLOOR;
    let (row, warnings) = run_for(150, &sections, &bodies);
    (0..35).for_each(|k| assert_near(row[&format!("upper{k}.z")], 0.1, 1e-3));
    assert_near(row["upper35.z"], 0.3, 1e-3);
    assert_eq!(warnings, "");
}

#[test]
fn a_damped_free_body_falls_at_its_terminal_speed() {
    let row = run(
        "",
        "<body name='b' euler='10 20 30'><joint type='free' damping='20'/><geom size='0.1' mass='1'/></body>",
    );
    assert_near(row["b.vz"], -G / 20.0, 1e-6);
}

#[test]
fn equalities_hold_from_a_keyframe_that_leaves_them_open() {
    let bodies = "<body name='a' pos='0 0 1'><joint name='a' type='slide' ref='1'/><geom size='0.1' mass='3'/></body>
                  <body name='b' pos='1 0 1'><joint name='b' type='slide' damping='100'/><geom size='0.1' mass='1'/></body>";
    let key = "<keyframe><key qpos='1.02 0'/></keyframe>";
    for (equality, [ratio, offset], force) in [
        ("<joint joint1='a' joint2='b' polycoef='0.5 -2'/>", [-2.0, 1.5], 5.0 * G),
        ("<connect body1='a' body2='b' anchor='0.5 0 0'/>", [1.0, 1.0], -4.0 * G),
        ("<weld body1='a' body2='b' relpose='1 0 0.3 1 0 0 0'/>", [1.0, 0.7], -4.0 * G),
    ] {
        let row = run(&format!("<equality>{equality}</equality>{key}"), bodies);
        assert_near(row["a.q"], ratio * row["b.q"] + offset, 1e-5);
        assert_near(row["b.v"], force / 100.0, 1e-3);
    }
}

#[test]
fn includes_and_meshes_are_found_from_the_main_file() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, text)).unwrap();
        file
    };
    write("assets/corner.obj", crate::meshes::OBJ);
    write(
        "parts/assets.xml",
        "<mujoco><compiler meshdir='assets'/><asset><mesh file='corner.obj'/></asset></mujoco>",
    );
    write(
        "parts/body.xml",
        "<mujocoinclude>\n<body><geom type='mesh' mesh='corner'/></body></mujocoinclude>",
    );
    let main = write(
        "m.xml",
        &model("<include file='parts/assets.xml'/>", "<include file='parts/body.xml'/>"),
    );
    let urdf = Urdf::load(&main, &UrdfOptions::new()).unwrap();
    assert_near(urdf.links()[1].inertia().mass(), 1000.0 / 6.0, 1e-9);
    assert_eq!(urdf.inputs().count(), 4);

    let body = write("parts/body.xml", "<mujocoinclude>\n<include file='m.xml'/></mujocoinclude>");
    let error = Urdf::load(&main, &UrdfOptions::new()).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some(&*body), Some(2)), "{error}");
}

#[test]
fn what_is_not_supported_is_named_and_the_rest_is_not() {
    let urdf = Urdf::load("tests/robots/everything.xml", &UrdfOptions::new()).unwrap();
    let [loops] = urdf.warnings() else { panic!("{:?}", urdf.warnings()) };
    assert!(loops.message().contains("closed in a scene"));
    for (sections, within, expected) in [
        ("<option viscosity='0.1' density='0'/>", "", "<option viscosity=\"0.1\">"),
        ("<default><geom solref='0.1 1'/></default>", "", "`solref`"),
        (
            "<tendon><fixed stiffness='1'><joint joint='j' coef='1'/></fixed></tendon>",
            "",
            "<fixed stiffness",
        ),
        ("<actuator><muscle joint='j'/></actuator>", "", "<muscle> in <actuator>"),
        ("<actuator><general joint='j' dyntype='filter'/></actuator>", "", "this actuator"),
        (
            "<equality><joint joint1='j' joint2='k' polycoef='0 1 1'/></equality>",
            "<joint name='k'/>",
            "not linear",
        ),
        ("", "<joint type='ball' range='0 30'/>", "ball joint, and left out: `range`"),
        (
            "<contact><pair geom1='a' geom2='b' friction='0.1 2'/></contact>",
            "<geom name='a' size='1'/><body><joint/><geom name='b' size='1'/></body>",
            "differs by direction",
        ),
        (
            "<actuator><general joint='j' biastype='affine' biasprm='0 0 1'/></actuator>",
            "",
            "this actuator",
        ),
        ("", "<geom type='hfield' hfield='h'/>", "hfield"),
        ("", "<joint dampng='1'/>", "did you mean `damping`?"),
        ("", "<composite type='cable'/>", "<composite>"),
        (
            "<asset><mesh file='gone.stl'/></asset>",
            "<geom type='mesh' mesh='gone' mass='0'/>",
            "gone.stl",
        ),
    ] {
        let urdf =
            parse(sections, &format!("<body><joint name='j'/><geom size='1'/>{within}</body>"))
                .unwrap();
        let [warning] = urdf.warnings() else { panic!("{expected}: {:?}", urdf.warnings()) };
        assert!(warning.to_string().contains(expected) && warning.line().is_some(), "{warning}");
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    for (body, cause) in [
        ("<body><geom/></body>", "radius"),
        ("<body><geom size='1' class='rdo'/></body>", "no default class"),
        ("<body quat='1 0 0 0' euler='0 0 1'/>", "not both"),
        ("<body zaxis='0 0 0'/>", "is zero"),
        ("<body><joint type='slider'/></body>", "did you mean `slide`?"),
        ("<body><joint limited='true'/></body>", "`range`"),
        ("<body><body><freejoint/></body></body>", "child of the world"),
        ("<body name='a'/><body name='a'/>", "duplicate"),
        ("<body pos='0,5 0 0'/>", "decimals with a point"),
        ("<body><joint/><geom type='plane'/></body>", "does not move"),
        ("<include file='gone.xml'/>", "there is no file"),
    ] {
        let error = parse("", body).unwrap_err();
        assert!(error.line() == Some(4) && error.to_string().contains(cause), "{error}");
    }
}
