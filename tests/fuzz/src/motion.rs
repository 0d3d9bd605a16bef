//! A table of numbers is read to its end as a robot's motion, or followed as a coupler's path or
//! as a joint's input. The first byte chooses.

use crate::{read_sample, scene, scratch, show};
use kinelet_model::{Error, Motion, Scene};
use kinelet_robot::{Joint, LinkJointKind};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(scratch);

pub fn check(bytes: &[u8]) {
    let outcome = match bytes {
        [b'p', path @ ..] => follow(path),
        [b'i', motion @ ..] => drive(motion),
        [_, motion @ ..] => read(motion),
        [] => Ok(()),
    };
    _ = outcome.inspect_err(show);
}

fn read(bytes: &[u8]) -> Result<(), Error> {
    let joints = [
        Joint::from_parts("waist", LinkJointKind::Continuous, 0, 0, None),
        Joint::from_parts("shoulder", LinkJointKind::Hinge, 1, 1, None),
        Joint::from_parts("elbow", LinkJointKind::Slider, 2, 2, None),
    ];
    let (mut motion, mut line) = (Motion::read(bytes, "motion.csv", &joints)?, 0);
    while let Some(row) = motion.next_row()? {
        assert!(row.line >= line, "line {} comes after line {line}", row.line);
        line = row.line;
        for values in [&row.q, &row.v, &row.a] {
            assert_eq!(values.len(), joints.len());
            assert!(values.iter().chain([&row.t]).all(|x| x.is_finite()), "{row:?}");
        }
    }
    motion.warnings().iter().for_each(show);
    Ok(())
}

fn follow(bytes: &[u8]) -> Result<(), Error> {
    fs::write(FOLDER.join("path.csv"), bytes).unwrap();
    let text = "duration = 1\n\
                [[body]]\nname = 'tool'\nmass = 1\ninertia = [1, 1, 1]\n\
                [[coupler]]\nbody = 'tool'\npath = 'path.csv'\nstiffness = 10\ndamping = 1";
    scene::run(&Scene::parse(text, FOLDER.join("scene.toml"))?)
}

fn drive(bytes: &[u8]) -> Result<(), Error> {
    fs::write(FOLDER.join("input.csv"), bytes).unwrap();
    let text = "duration = 1\n\
                [[body]]\nname = 'b'\nmass = 1\ninertia = [1, 1, 1]\n\
                [[joint]]\nname = 'waist'\nkind = 'hinge'\nb = 'b'\nanchor = [0, 0, 0]\naxis = [0, 0, 1]\n\
                motor = { position = 0, stiffness = 10 }\n\
                [[input]]\nmotion = 'input.csv'\nrepeat = true";
    scene::run(&Scene::parse(text, FOLDER.join("scene.toml"))?)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let recorded = String::from_utf8(read_sample("examples/robots/arm-motion.csv")).unwrap();
    let plain = String::from_iter(recorded.split_inclusive('\n').take(7));
    let motions = [
        plain.replace(',', ";").replace('.', ","),
        plain.replace(',', "\t").replace('\n', "\r\n"),
        format!("# {}", plain.replace(',', "  ")),
        plain.replacen('\n', "\nms,deg,rev,mm\n", 1),
        "log 1\n\"Time (s)\",waist.q,waist.v,waist.a,shoulder [deg],elbow_mm,elbow.v (mm/s),note\n\
         0,1,2,3,4,\"1,234.5\",6,a\n# a pause\n1e-3,1,2,3,4,5,6,\n"
            .to_owned(),
        "%time,field.header.stamp,field.name0,field.name1,field.name2,field.position0,field.position1,field.position2\n\
         1700000000000000000,1700000000000000000,waist,shoulder,elbow,1,2,3\n\
         1700000000001000000,1700000000001000000,elbow,waist,shoulder,3,1,2\n"
            .to_owned(),
        "__time,/joint_states/waist/position,/joint_states/shoulder/position,/joint_states/elbow/position,/x\n\
         1700000000.001,1,2,3,\n1700000000.002,,,,4\n1700000000.003,1,2,3,\n"
            .to_owned(),
        plain.clone(),
    ];
    let uses = |text: &String| ["m", "i"].map(|choice| format!("{choice}{text}").into_bytes());
    let mut seeds = Vec::from_iter(motions.iter().flat_map(uses));
    seeds.push(
        b"m".iter().copied().chain(plain.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
    );
    seeds.push([&b"p"[..], &read_sample("crates/kinelet-model/tests/scenes/stroke.csv")].concat());
    seeds.push(b"pt;x;y;z\n0;0;0;0\n0,001;0,1;0;0\n0,002;0;0;1\n".into());
    seeds
}
