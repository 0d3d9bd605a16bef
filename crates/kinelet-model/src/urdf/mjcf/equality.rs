//! `<equality>`. A linear one between joints makes a mimic joint; `connect` and `weld` close loops.

use super::Document;
use super::body::Bodies;
use super::defaults::FLAGS;
use super::joint::Joint;
use super::setup::Equality;
use crate::Error;
use crate::limits::{LOOPS, MIMIC_DEPTH};
use crate::urdf::{UrdfOptions, Warnings};
use crate::xml::Element;
use kinelet_math::{Pose, rotation};

/// Makes mimic joints, and gives the loops.
pub(super) fn read_all<'d>(
    document: &Document<'d>,
    bodies: &mut Bodies<'d>,
    options: &UrdfOptions,
    warnings: &mut Warnings,
) -> Result<Vec<(Element<'d>, Equality)>, Error> {
    let mut loops = Vec::new();
    for element in document.entries("equality") {
        let it = document.defaults.apply_as("equality", &element, None)?;
        if document.compiler.disables("equality") || it.choice("active", &FLAGS)? == Some(false) {
            continue;
        }
        match element.tag() {
            "joint" if !options.ignore_mimic => tie_joints(&element, bodies, warnings)?,
            "connect" | "weld" if loops.len() == LOOPS => {
                return Err(
                    element.error(format!("the model now has over {LOOPS} loops, the limit"))
                );
            }
            "connect" | "weld" => loops.push((element.clone(), tie_bodies(&element, bodies)?)),
            _ => {}
        }
    }
    Ok(loops)
}

/// The joint that has a joint's coordinate, and the multiplier and offset from that one to it.
pub(super) fn leader(joints: &[Joint<'_>], mut index: usize) -> (usize, f64, f64) {
    let (mut multiplier, mut offset) = (1.0, 0.0);
    for _ in 0..MIMIC_DEPTH {
        let Some((next, scale, shift)) = joints[index].mimic else { break };
        (index, multiplier, offset) = (next, multiplier * scale, multiplier * shift + offset);
    }
    (index, multiplier, offset)
}

/// `y − y₀ = a₀ + a₁ (x − x₀)`, where `y` is `joint1`, `x` is `joint2`, and `y₀` and `x₀` are their `ref`.
fn tie_joints(
    element: &Element<'_>,
    bodies: &mut Bodies<'_>,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let find = |key| match bodies.joint_names.find(element, key)? {
        index if bodies.joints[index].kind.velocities() == 1 => Ok(index),
        _ => Err(element.error(format!("`{key}` must be a hinge or a slide"))),
    };
    let (y, x) =
        (find("joint1")?, element.attribute("joint2").map(|_| find("joint2")).transpose()?);
    let mut terms = [0.0, 1.0, 0.0, 0.0, 0.0];
    terms.iter_mut().zip(element.list("polycoef", 5)?).for_each(|(to, from)| *to = from);
    let joints = &mut bodies.joints;
    let is_free = |index: usize| joints[index].mimic.is_none() && joints[index].locked.is_none();
    let offset = joints[y].reference + terms[0] - x.map_or(0.0, |x| terms[1] * joints[x].reference);
    let why = match x {
        Some(_) if terms[2..] != [0.0; 3] => "it is not linear",
        Some(x) if leader(joints, x).0 == leader(joints, y).0 => "its joints are tied already",
        Some(x) if is_free(y) => {
            joints[y].mimic = Some((x, terms[1], offset));
            return Ok(());
        }
        Some(x) if is_free(x) && terms[1] != 0.0 => {
            joints[x].mimic = Some((y, 1.0 / terms[1], -offset / terms[1]));
            return Ok(());
        }
        None if is_free(y) => {
            joints[y].locked = Some(offset);
            return Ok(());
        }
        _ => "its joints follow others already",
    };
    warnings.add(|| element.error(format!("this equality is left out: {why}")));
    Ok(())
}

/// A mimic joint has no limits of its own, so its leader takes them.
pub(super) fn pass_ranges_to_leaders(joints: &mut [Joint<'_>]) {
    (0..joints.len()).for_each(|index| pass_range_to_leader(joints, index));
}

fn pass_range_to_leader(joints: &mut [Joint<'_>], index: usize) {
    let (owner, multiplier, offset) = leader(joints, index);
    let Some(range) = joints[index].range.filter(|_| owner != index && multiplier != 0.0) else {
        return;
    };
    let [a, b] = range.map(|end| (end - offset) / multiplier);
    let [low, high] = joints[owner].range.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
    let shared = [low.max(a.min(b)), high.min(a.max(b))];
    if shared[0] <= shared[1] {
        joints[owner].range = Some(shared);
    }
}

fn tie_bodies(element: &Element<'_>, bodies: &Bodies<'_>) -> Result<Equality, Error> {
    let is_weld = element.tag() == "weld";
    let (ends, frames) = if element.attribute("site1").is_some() {
        let (a, b) =
            (bodies.site_names.find(element, "site1")?, bodies.site_names.find(element, "site2")?);
        ([a.0, b.0], [a.1, b.1])
    } else {
        let find = |key| bodies.body_names.find(element, key);
        let ends = [find("body1")?, element.attribute("body2").map_or(Ok(0), |_| find("body2"))?];
        let anchor = Pose::at(element.numbers("anchor")?.unwrap_or_default());
        // The second body in the first's frame, as the file places them.
        let between = bodies.bodies[ends[0]].pose.inverse() * bodies.bodies[ends[1]].pose;
        let [x, y, z, w, i, j, k] = element.numbers("relpose")?.unwrap_or_default();
        // A `connect` has its anchor on the first body, and a `weld` on the second.
        let frames = match rotation::from_wxyz(w, i, j, k) {
            _ if !is_weld => [anchor, between.inverse() * anchor],
            Some(turn) => [Pose::new([x, y, z], turn), anchor],
            None => [between * anchor, anchor],
        };
        (ends, frames)
    };
    if ends[0] == ends[1] {
        return Err(element.error("it ties a body to itself"));
    }
    let has_torque = element.number("torquescale")? != Some(0.0);
    Ok(Equality {
        links: ends.map(|body| bodies.bodies[body].link),
        frames,
        is_weld: is_weld && has_torque,
    })
}
