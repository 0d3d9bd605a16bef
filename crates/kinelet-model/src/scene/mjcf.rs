//! An MJCF file's starting state, and the scene that runs such a file as it stands.

use crate::error::{excerpt, suggest};
use crate::source::Source;
use crate::table::Table;
use crate::urdf::mjcf::Keyframe;
use crate::{Error, Urdf, UrdfOptions};
use kinelet_robot::Freedom;
use std::path::Path;

/// How long a file runs as it stands, and its longest substep, s.
const DURATION: f64 = 5.0;
const SUBSTEP: f64 = 1e-3;

/// The scene that runs a file as it stands, with a step for each of its own.
pub(super) fn implied_scene(path: &Path, keyframe: Option<&str>) -> Result<Source, Error> {
    let Some(setup) = Urdf::load(path, &UrdfOptions::new())?.setup else {
        let help = "name it in a scene: `duration = 2`, then `[[robot]]` with `urdf = \"FILE\"`";
        return Err(Error::new("a URDF is a robot, and not a scene").in_file(path).with_help(help));
    };
    let quoted =
        |text: &str| String::from_iter(text.chars().map(|c| format!("\\U{:08x}", u32::from(c))));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_name = !stem.trim().is_empty()
        && stem != "world"
        && stem.len() <= 100
        && !stem.contains(char::is_control);
    let (name, file) = (
        quoted(if is_name { &stem } else { "model" }),
        quoted(&path.file_name().unwrap_or_default().to_string_lossy()),
    );
    let (step, substeps) = (setup.timestep, (setup.timestep / SUBSTEP - 1e-9).ceil().max(1.0));
    let keyframe =
        keyframe.map(|name| format!("keyframe = \"{}\"", quoted(name))).unwrap_or_default();
    let settings =
        format!("duration = {:?}\nstep = {step:?}\nsubsteps = {substeps}", DURATION.max(step));
    Ok(Source::implied(
        path,
        format!("{settings}\n[[robot]]\nname = \"{name}\"\nurdf = \"{file}\"\n{keyframe}"),
    ))
}

/// Whether all that moves in an MJCF file hangs from one free joint.
pub(super) fn has_floating_base(urdf: &Urdf) -> bool {
    let mut memory = Vec::new();
    let mut roots =
        urdf.model::<f64>(&mut memory).bodies().iter().filter(|body| body.parent().is_none());
    let is_free = roots.next().is_some_and(|root| root.freedom() == Freedom::Floating);
    urdf.setup.is_some() && is_free && roots.next().is_none()
}

/// The state that an MJCF robot starts in: its `keyframe`, or else where the file places it.
pub(super) fn keyframe<'u>(table: &Table, urdf: &'u Urdf) -> Result<Option<&'u Keyframe>, Error> {
    let Some(value) = table.get("keyframe") else {
        return Ok(urdf.setup.as_ref().map(|setup| &setup.start));
    };
    let (name, keyframes) =
        (value.text()?, urdf.setup.as_ref().map_or(&[][..], |setup| &setup.keyframes));
    let found = keyframes.iter().find(|keyframe| keyframe.name == name).ok_or_else(|| {
        let help = suggest(name, keyframes.iter().map(|keyframe| keyframe.name.as_str()));
        value.error(format!("the robot has no keyframe {:?}", excerpt(name))).with_help(help)
    })?;
    Ok(Some(found))
}
