//! A URDF, for people or as JSON.

use crate::layout::{aligned, rounded, units};
use anyhow::Result;
use kinelet_model::{Error, Urdf, UrdfLink};
use kinelet_robot::{Dynamics, Joint, LinkJointKind, Loads, Model, Robot, RobotError};
use serde_json::{Value, json};
use std::collections::HashMap;

/// The deepest that the tree is indented.
const MAX_INDENT: usize = 30;
/// Above this, a robot with mimic joints is not tried: that would take `n³`.
const MAX_TRIED: usize = 500;

struct Description<'a> {
    urdf: &'a Urdf,
    model: Model<'a, f64>,
    joints: HashMap<&'a str, &'a Joint<'a, f64>>,
    /// The bytes of scratch in `f32` and `f64`, on this machine.
    scratch: [usize; 2],
    warnings: Vec<String>,
}

pub(super) fn describe(urdf: &Urdf, as_json: bool) -> Result<String> {
    let (mut memory, mut narrow) = (Vec::new(), Vec::new());
    let mut robot = urdf.robot::<f64>(&mut memory);
    let model = *robot.model();
    let warnings = urdf.warnings().iter().map(Error::to_string).chain(massless(&mut robot));
    let description = Description {
        urdf,
        model,
        joints: model.joints().iter().map(|joint| (joint.name(), joint)).collect(),
        scratch: [Robot::words_for(&urdf.model::<f32>(&mut narrow)), Robot::words_for(&model)]
            .map(|words| 8 * words),
        warnings: warnings.collect(),
    };
    Ok(if as_json {
        serde_json::to_string_pretty(&description.json())?
    } else {
        description.text()
    } + "\n")
}

/// A warning if forward dynamics is undefined.
fn massless(robot: &mut Robot<'_, f64>) -> Option<String> {
    let model =
        Some(*robot.model()).filter(|m| !m.has_mimic_joints() || m.velocities() <= MAX_TRIED)?;
    let (mut q, mut a) = (vec![0.0; model.positions()], vec![0.0; model.velocities()]);
    // A little way from zero, where the axes of a wrist often line up.
    model.neutral(&mut q).and(model.integrate(&mut q, &vec![0.4; a.len()], 1.0)).ok()?;
    let still = a.clone();
    let Err(RobotError::Massless { coordinate, .. }) =
        robot.forward_dynamics(&Loads::new(), &q, &still, &still, &mut a)
    else {
        return None;
    };
    let joint =
        model.joints().iter().find(|joint| joint.velocities().contains(&coordinate))?.name();
    Some(format!(
        "joint {joint:?} moves no mass, so the robot cannot be simulated; give its link an \
         <inertial> or the joint a rotor inertia, or lock it"
    ))
}

/// The joint's type, in URDF's words.
fn kind(joint: &Joint<'_, f64>) -> String {
    match joint.kind() {
        LinkJointKind::Hinge => "revolute".into(),
        LinkJointKind::Slider => "prismatic".into(),
        kind => format!("{kind:?}").to_lowercase(),
    }
}

impl Description<'_> {
    fn mass(&self) -> f64 {
        self.model.moving_mass() + self.model.ground().mass()
    }

    fn freedoms(&self) -> usize {
        self.urdf.chain().map_or(self.model.velocities(), |chain| chain.driven().len())
    }

    fn json(&self) -> Value {
        let (urdf, model) = (self.urdf, &self.model);
        let links = urdf.links().iter().map(|link| {
            json!({
                "name": link.name(),
                "parent": link.parent().map(|parent| urdf.links()[parent].name()),
                "joint": Some(link.joint()).filter(|name| !name.is_empty()),
                "mass": link.inertia().mass(),
                "center_of_mass": link.inertia().center_of_mass().as_slice(),
                "shapes": link.shapes().len(),
                "meshes": Vec::from_iter(link.mesh_files().map(|file| file.to_string_lossy())),
            })
        });
        // An infinite limit becomes `null`.
        let joints = model.joints().iter().map(|joint| {
            let (index, own) = (joint.velocities().start, joint.mimic().is_none());
            let c = Some(&model.coordinates()[index]).filter(|_| own);
            let drive = urdf.drives().iter().find(|drive| own && drive.coordinate() == index);
            json!({
                "name": joint.name(),
                "kind": kind(joint),
                "q": joint.positions().start,
                "v": index,
                "mimic": joint.mimic().map(|(multiplier, offset)| json!({ "multiplier": multiplier, "offset": offset })),
                "limits": c.map(|c| [c.lower(), c.upper()]),
                "max_speed": c.map(|c| c.max_speed()),
                "max_effort": c.map(|c| c.max_force()),
                "damping": c.map(|c| c.damping()),
                "friction": c.map(|c| c.friction()),
                "rotor_inertia": c.map(|c| c.rotor_inertia()),
                "stiffness": c.map(|c| c.stiffness()),
                "gear_ratio": drive.map(|drive| drive.drive::<f64>().gear_ratio()),
            })
        });
        json!({
            "name": urdf.name(),
            "links": Vec::from_iter(links),
            "joints": Vec::from_iter(joints),
            "mass": self.mass(),
            "moving_mass": model.moving_mass(),
            "degrees_of_freedom": self.freedoms(),
            "positions": model.positions(),
            "velocities": model.velocities(),
            "loops": urdf.chain().map_or(0, |chain| chain.loops().len()),
            "memory_bytes": self.scratch[0],
            "memory_bytes_f64": self.scratch[1],
            "warnings": self.warnings,
        })
    }

    fn text(&self) -> String {
        let (urdf, model) = (self.urdf, &self.model);
        let mut depths = Vec::new();
        let heading =
            ["link", "mass, kg", "joint", "kind", "v", "range", "speed", "effort", "gear"];
        let rows = urdf.links().iter().map(|link| {
            depths.push(link.parent().map_or(0, |parent| depths[parent] + 1));
            self.row(link, depths[depths.len() - 1])
        });
        let tree =
            aligned(&Vec::from_iter([heading.map(String::from).into()].into_iter().chain(rows)));
        let loops = urdf.chain().into_iter().flat_map(|chain| chain.loops()).map(|tie| {
            let [a, b] = tie.frames().map(|frame| urdf.links()[frame.index()].name());
            format!("loop                ties {a:?} to {b:?}")
        });
        let ([narrow, wide], moving) = (self.scratch, rounded(model.moving_mass()));
        let totals = [
            String::new(),
            format!("robot               {:?}", urdf.name()),
            format!(
                "links               {}, merged into {} moving bodies",
                urdf.links().len(),
                model.bodies().len()
            ),
            format!("mass                {} kg, of which {moving} kg moves", rounded(self.mass())),
            format!(
                "degrees of freedom  {}; q has {} values and v has {}",
                self.freedoms(),
                model.positions(),
                model.velocities()
            ),
            format!("memory              at most {narrow} bytes of scratch in f32, {wide} in f64"),
        ];
        let warnings = self.warnings.iter().map(|warning| format!("\nwarning: {warning}"));
        Vec::from_iter(tree.into_iter().chain(totals).chain(loops).chain(warnings)).join("\n")
    }

    fn row(&self, link: &UrdfLink, depth: usize) -> Vec<String> {
        let name = format!("{}{}", " ".repeat(depth.min(MAX_INDENT)), link.name().escape_debug());
        let mut row =
            vec![name, rounded(link.inertia().mass()), link.joint().escape_debug().to_string()];
        let Some(joint) = self.joints.get(link.joint()) else {
            return [row, vec!["fixed".into()]].concat();
        };
        let (indices, c) = (joint.velocities(), self.model.coordinates()[joint.velocities().start]);
        row.push(kind(joint));
        if let Some((multiplier, offset)) = joint.mimic() {
            let [multiplier, offset] = [multiplier, offset].map(rounded);
            row.extend([
                "mimic".into(),
                format!("{multiplier} q[{}] + {offset}", joint.positions().start),
            ]);
        } else if indices.len() > 1 {
            row.push(format!("{}-{}", indices.start, indices.end - 1));
        } else {
            let [position, speed, effort] = units(c.kind());
            let limit = |x: f64, unit| {
                if x.is_finite() { format!("{} {unit}", rounded(x)) } else { rounded(x) }
            };
            let range = match c.lower().is_finite() || c.upper().is_finite() {
                true => format!("{} to {}", rounded(c.lower()), limit(c.upper(), position)),
                false => "none".into(),
            };
            row.extend([
                indices.start.to_string(),
                range,
                limit(c.max_speed(), speed),
                limit(c.max_force(), effort),
            ]);
            let drive = self.urdf.drives().iter().find(|drive| drive.coordinate() == indices.start);
            row.extend(drive.map(|drive| rounded(drive.drive::<f64>().gear_ratio())));
        }
        row
    }
}
