//! An MJCF file that is accepted is evaluated and generated as a robot, and run as a scene. The
//! first byte chooses the options, and what follows a form feed is a file that it may include.

use crate::{read_sample, scene, scratch, show, urdf};
use kinelet_model::{Error, Precision, RobotForm, Scene, Urdf, UrdfOptions, decode_text};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

/// With a mesh that the model may name.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, mesh) = (scratch(), read_sample("crates/kinelet-model/tests/scenes/wedge.obj"));
    fs::write(folder.join("wedge.obj"), mesh).unwrap();
    folder
});

pub fn check(bytes: &[u8]) {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let Ok(text) = decode_text(bytes) else { return };
    // Any of these could spell a path that leads out of the folder.
    let bare = text.replace("</", "").replace("/>", "");
    if bare.contains(['/', '\\', '&']) || bare.contains("..") {
        return;
    }
    let (model, part) = text.split_once('\x0c').unwrap_or((&text, ""));
    fs::write(FOLDER.join("model.xml"), model).unwrap();
    fs::write(FOLDER.join("part.xml"), part).unwrap();
    _ = read(model, choice).inspect_err(show);
}

fn read(text: &str, choice: u8) -> Result<(), Error> {
    let chosen = |bit: u8| choice >> bit & 1 == 1;
    if chosen(0) {
        let keyframe = if chosen(1) { "keyframe = '0'" } else { "" };
        let text = format!("duration = 1\n[[robot]]\nurdf = 'model.xml'\n{keyframe}");
        return scene::run(&Scene::parse(&text, FOLDER.join("scene.toml"))?);
    }
    let options = UrdfOptions::new().floating_base(chosen(1)).ignore_mimic(chosen(2));
    let robot = Urdf::load(FOLDER.join("model.xml"), &options)?;
    urdf::convert(&robot, text, RobotForm::Data, Precision::F32)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let small = [
        "<mujoco><include file='part.xml'/><worldbody><body name='b'><freejoint/>\
         <geom type='mesh' mesh='wedge'/></body></worldbody></mujoco>\x0c\
         <mujoco><asset><mesh file='wedge.obj' scale='1 2 1'/></asset></mujoco>",
        "<mujoco><worldbody><geom type='plane' size='1 1 1'/><body name='a' pos='0 0 1'>\
         <joint name='j' range='-30 30' ref='5'/><geom size='0.1' fromto='0 0 0 1 0 0' type='capsule'/>\
         <body name='b' pos='1 0 0'><joint name='k' type='slide'/><geom size='0.1'/></body></body></worldbody>\
         <equality><connect body1='b' anchor='0 0 0'/><joint joint1='k' joint2='j' polycoef='0 1 0 0 0'/></equality>\
         <actuator><position joint='j' kp='5'/></actuator><keyframe><key qpos='0.1 0' ctrl='1'/></keyframe></mujoco>",
    ];
    let mut files = Vec::from(small.map(|text| text.as_bytes().to_vec()));
    files.push(read_sample("crates/kinelet-model/tests/robots/everything.xml"));
    let choose = |choice: u8| files.iter().map(move |file| [&[choice], &file[..]].concat());
    [0b000, 0b001, 0b011, 0b110].into_iter().flat_map(choose).collect()
}
