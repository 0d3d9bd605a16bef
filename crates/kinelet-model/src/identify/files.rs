//! The user's URDF and drives file, with the fitted values put in and all else left as it is.

use super::inertials::{rounded, with_inertials, without_declaration};
use super::machine::Machine;
use super::matrix::add_scaled;
use super::pseudo_inertia::{self, PseudoInertia};
use super::unknowns::{Block, Unknowns};
use super::{Evidence, Identification, JointFit};
use crate::error::excerpt;
use crate::urdf::FrictionLaw;
use crate::{Error, Urdf, UrdfLink, UrdfOptions, decode_text};
use kinelet_robot::{Inertia, Model};
use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value};

/// The text of an identified robot's files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IdentifiedFiles {
    /// The URDF or MJCF, in which only `<inertial>`s have changed.
    pub urdf: String,
    /// The drives file.
    pub drives: String,
    /// What they cannot hold.
    pub warnings: Vec<String>,
}

/// What is to be written.
#[derive(Clone, Debug)]
pub(super) struct Changes {
    inputs: Vec<PathBuf>,
    is_mjcf: bool,
    inertias: HashMap<String, Inertia<f64>>,
    drives: Vec<DriveChange>,
}

#[derive(Clone, Debug)]
struct DriveChange {
    joint: String,
    /// Joints that mimic it, with their multipliers.
    followers: Vec<(String, f64)>,
    gear_ratio: f64,
    is_passive: bool,
    /// As the joint feels it.
    rotor_inertia: f64,
    couplings: Vec<(String, f64)>,
    /// `None` if the log does not show it.
    friction: Option<FrictionLaw>,
    offset: f64,
}

impl Identification {
    /// The files of the fitted robot, given the bytes of the `urdf` and of any `drives` file that it
    /// was read from.
    pub fn files(&self, urdf: &[u8], drives: Option<&[u8]>) -> Result<IdentifiedFiles, Error> {
        let Changes { inputs, inertias, .. } = &self.changes;
        let in_file = |index: usize| {
            let file = &inputs[index.min(inputs.len() - 1)];
            move |why: &dyn Display| Error::new(why).in_file(file)
        };
        // Decoding would change its line ends.
        let text = match str::from_utf8(urdf).ok().filter(|text| !text.contains('\0')) {
            Some(text) => text.to_owned(),
            None => without_declaration(&decode_text(urdf).map_err(|why| in_file(0)(&why))?),
        };
        let is_mjcf = self.changes.is_mjcf;
        let urdf = with_inertials(&text, inertias, is_mjcf).map_err(|why| in_file(0)(&why))?;
        let unmimicked = Urdf::parse(&urdf, &inputs[0], &UrdfOptions::new().ignore_mimic(true))?;
        let is_lost = |link: &&UrdfLink| {
            inertias.get(link.name()).is_some_and(|wanted| {
                let [wanted, read] =
                    [wanted, link.inertia()].map(|it| pseudo_inertia::of(&it.parameters()));
                (wanted - read).amax() > 1e-7 * wanted.amax()
            })
        };
        if let Some(link) = unmimicked.links().iter().find(is_lost) {
            let why = format!("it does not take a new <inertial> for {:?}", excerpt(link.name()));
            return Err(in_file(0)(&why).with_help(
                "give the body a name, in this file and not in an included one, and remove any \
                 `inertiafromgeom`, `settotalmass` or bound from <compiler>",
            ));
        }

        let text =
            decode_text(drives.unwrap_or(b"format = 1\n")).map_err(|why| in_file(1)(&why))?;
        let mut document: DocumentMut = text.parse().map_err(|why| in_file(1)(&why))?;
        let list = document.remove("drive").unwrap_or_default().into_array_of_tables();
        let (mut list, mut warnings) = (list.unwrap_or_default(), Vec::new());
        for change in &self.changes.drives {
            let is_own = |it: &Table| it.get("joint").and_then(Item::as_str) == Some(&change.joint);
            if !list.iter().any(is_own) {
                list.push(Table::from_iter([("joint", change.joint.as_str())]));
            }
            for table in list.iter_mut().filter(|table| is_own(table)) {
                warnings.extend(change.write(table, &unmimicked));
            }
        }
        document.insert("drive", list.into());
        Ok(IdentifiedFiles { urdf, drives: document.to_string(), warnings })
    }
}

impl Changes {
    pub(super) fn new(
        robot: &Urdf,
        model: &Model<'_, f64>,
        unknowns: &Unknowns,
        values: &[f64],
        fitted: &Machine,
        joints: &[JointFit],
    ) -> Self {
        let mut inertias = HashMap::new();
        for (body, block) in unknowns.blocks.iter().enumerate() {
            let own = 10 * body..10 * (body + 1);
            if values[own.clone()] != unknowns.file[own.clone()] && !block.is_virtual {
                inertias.extend(shared_out(robot, model, block, &pseudo_inertia::of(&values[own])));
            }
        }
        let drives = joints.iter().enumerate().map(|(index, joint)| {
            let drive = robot.drives().iter().find(|drive| drive.coordinate() == index);
            let ratio = drive.map_or(1.0, |drive| drive.gear_ratio);
            let followers = model.joints().iter().filter(|it| it.velocities().start == index);
            let followers = followers.filter_map(|it| Some((it.name().to_owned(), it.mimic()?.0)));
            let mut dry = joint.parameters.iter().filter(|it| it.name.starts_with("coulomb"));
            let is_new = drive.is_none_or(|drive| drive.coupling.is_empty());
            let couplings = joint.couplings.iter().filter(|_| is_new);
            DriveChange {
                joint: joint.name.clone(),
                followers: followers.collect(),
                gear_ratio: ratio,
                is_passive: fitted.coordinates[index].max_force() == 0.0,
                rotor_inertia: fitted.coordinates[index].rotor_inertia(),
                couplings: couplings.map(|(name, it)| (name.clone(), it * ratio)).collect(),
                friction: dry
                    .all(|it| it.evidence != Evidence::Unseen)
                    .then_some(fitted.laws[index]),
                offset: fitted.offsets[index],
            }
        });
        Self {
            inputs: robot.inputs().map(Into::into).collect(),
            is_mjcf: robot.is_mjcf(),
            inertias,
            drives: drives.collect(),
        }
    }
}

/// The inertias of the links that are welded into one body, such that they sum to `fitted`.
///
/// With `L Lᵀ` for `fitted` and `K Kᵀ` for their sum in the file, each `J` becomes `G J Gᵀ`, where
/// `G = L K⁻¹`. That scales every mass alike and stretches space evenly, so each stays possible.
fn shared_out(
    robot: &Urdf,
    model: &Model<'_, f64>,
    block: &Block,
    fitted: &PseudoInertia,
) -> Vec<(String, Inertia<f64>)> {
    let body = model.frames()[block.link].body();
    let links = robot.links().iter().zip(model.frames());
    let members = links.filter(|(link, frame)| frame.body() == body && link.inertia().mass() > 0.0);
    let members = Vec::from_iter(members.map(|(link, frame)| {
        let pose = block.pose.inverse() * *frame.pose();
        let inertia = pseudo_inertia::of(&link.inertia().transformed(&pose).parameters());
        let size = block.typical[(1, 1)] * link.inertia().mass() / block.typical[(0, 0)];
        let inertia = pseudo_inertia::padded(&inertia, &pseudo_inertia::ball(0.0, size), 1e-5);
        (link.name(), pose, inertia)
    }));
    let inertia = |j: &PseudoInertia| Inertia::from_parameters(pseudo_inertia::parameters(j));
    let sum = members.iter().fold(PseudoInertia::zeros(), |sum, member| sum + member.2);
    let stretch = pseudo_inertia::factor(&sum).and_then(|it| it.try_inverse());
    let Some(stretch) = pseudo_inertia::factor(fitted).zip(stretch).map(|(l, k)| l * k) else {
        return vec![(model.frames()[block.link].name().to_owned(), inertia(fitted))];
    };
    let stretched = members.into_iter().map(|(name, pose, j)| {
        (
            name.to_owned(),
            inertia(&(stretch * j * stretch.transpose())).transformed(&pose.inverse()),
        )
    });
    stretched.collect()
}

impl DriveChange {
    /// Gives a warning if it cannot all be written.
    fn write(&self, table: &mut Table, unmimicked: &Urdf) -> Option<String> {
        // Reading the files adds the friction and the rotors of the joints that mimic this one.
        let (mut memory, mut added) = (Vec::new(), [0.0; 3]);
        let model = unmimicked.model::<f64>(&mut memory);
        for (name, gain) in &self.followers {
            let its = &model.coordinates()[model.find_joint(name)?.velocities().start];
            let own =
                [its.friction(), gain.abs() * its.damping(), gain.abs() * its.rotor_inertia()];
            add_scaled(&mut added, gain.abs(), &own);
        }
        // A rotor alone would say that the joint has a motor.
        if self.is_passive {
            table.insert("max_force", toml_edit::value(0));
        }
        let mut set = |key: &str, value: Value| {
            let is_zero = value.as_float() == Some(0.0);
            if table.contains_key(key) || !is_zero {
                table.insert(key, value.into());
            }
        };
        let number = |x: f64| Value::from(rounded(x, 6));
        let rotor = (self.rotor_inertia - added[2]).max(0.0) / self.gear_ratio.powi(2);
        set("rotor_inertia", number(rotor));
        set("torque_offset", number(self.offset));
        if !self.couplings.is_empty() {
            let ratios = self.couplings.iter().map(|(name, ratio)| (name, number(*ratio)));
            set("coupling", InlineTable::from_iter(ratios).into());
        }

        let law = self.friction?;
        let own = [(law.coulomb, added[0]), (law.viscous, added[1])];
        let own = own.map(|(pair, added)| pair.map(|it| it - added));
        let pair = |pair: [f64; 2]| match pair.map(|it| it.max(0.0)) {
            [forward, backward] if forward == backward => number(forward),
            pair => Array::from_iter(pair.map(number)).into(),
        };
        let mut friction =
            InlineTable::from_iter([("coulomb", pair(own[0])), ("viscous", pair(own[1]))]);
        if law.load_ratio != [0.0; 2] {
            friction.insert("load_ratio", pair(law.load_ratio));
        }
        if law.stribeck[0] > 0.0 {
            friction.insert("stribeck", number(law.stribeck[0]));
            friction.insert("stribeck_speed", rounded(law.stribeck[1], 4).into());
        }
        friction.insert("smoothing", rounded(law.smoothing, 4).into());
        set("friction", friction.into());
        own.as_flattened().iter().any(|&it| it < 0.0).then(|| {
            format!(
                "the URDF gives the joints that mimic {:?} more friction than the log shows in all; \
                 remove their <dynamics>, and fit again",
                self.joint
            )
        })
    }
}
