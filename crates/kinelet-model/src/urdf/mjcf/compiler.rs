//! `<compiler>` and `<option>`, and the orientations whose meaning depends on them.

use super::GRAVITY;
use super::defaults::{FLAGS, Layered};
use crate::Error;
use crate::error::excerpt;
use crate::xml::Element;
use kinelet_math::{Matrix3, Pose, UnitQuaternion, Vector3, atan2, direction, norm, rotation};

const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

pub(super) struct Compiler<'d> {
    /// The radians in the file's unit of angle.
    pub(super) angle: f64,
    euler_sequence: &'d str,
    pub(super) mesh_folder: &'d str,
    pub(super) strips_paths: bool,
    /// Whether geoms give a body's inertia; `None` if they do where it has no `<inertial>`.
    pub(super) inertia_from_geoms: Option<bool>,
    pub(super) inertia_groups: [f64; 2],
    pub(super) least_mass: f64,
    pub(super) least_inertia: f64,
    pub(super) balances_inertia: bool,
    pub(super) total_mass: Option<f64>,
    pub(super) gravity: [f64; 3],
    pub(super) timestep: f64,
    /// What `<flag>` turns off.
    disabled: Vec<&'d str>,
}

impl<'d> Compiler<'d> {
    pub(super) fn read(sections: &[Element<'d>]) -> Result<Self, Error> {
        let mut compiler = Self {
            angle: 1_f64.to_radians(),
            euler_sequence: "xyz",
            mesh_folder: "",
            strips_paths: false,
            inertia_from_geoms: None,
            inertia_groups: [0.0, 5.0],
            least_mass: 0.0,
            least_inertia: 0.0,
            balances_inertia: false,
            total_mass: None,
            gravity: GRAVITY,
            timestep: 0.002,
            disabled: Vec::new(),
        };
        for section in sections {
            match section.tag() {
                "compiler" => compiler.add_settings(section)?,
                "option" => compiler.add_options(section)?,
                _ => {}
            }
        }
        if compiler.disables("gravity") {
            compiler.gravity = [0.0; 3];
        }
        Ok(compiler)
    }

    fn add_settings(&mut self, it: &Element<'d>) -> Result<(), Error> {
        if it.attribute("coordinate") == Some("global") {
            let help = "MuJoCo 2.3.3 can save it with local ones";
            return Err(it.error("global coordinates are no longer part of MJCF").with_help(help));
        }
        let sequence = it.attribute("eulerseq").unwrap_or(self.euler_sequence);
        if sequence.len() != 3 || !sequence.chars().all(|axis| "xyzXYZ".contains(axis)) {
            return Err(it.error(format!(
                "`eulerseq` is {:?}; it must be three of x, y, z, X, Y, Z",
                excerpt(sequence)
            )));
        }
        let from_geoms = [("true", Some(true)), ("false", Some(false)), ("auto", None)];
        self.euler_sequence = sequence;
        self.angle = it
            .choice("angle", &[("degree", 1_f64.to_radians()), ("radian", 1.0)])?
            .unwrap_or(self.angle);
        self.mesh_folder =
            it.attribute("meshdir").or(it.attribute("assetdir")).unwrap_or(self.mesh_folder);
        self.strips_paths = it.choice("strippath", &FLAGS)?.unwrap_or(self.strips_paths);
        self.inertia_from_geoms =
            it.choice("inertiafromgeom", &from_geoms)?.unwrap_or(self.inertia_from_geoms);
        self.inertia_groups = it.numbers("inertiagrouprange")?.unwrap_or(self.inertia_groups);
        self.least_mass = it.number("boundmass")?.unwrap_or(self.least_mass);
        self.least_inertia = it.number("boundinertia")?.unwrap_or(self.least_inertia);
        self.balances_inertia =
            it.choice("balanceinertia", &FLAGS)?.unwrap_or(self.balances_inertia);
        self.total_mass = it.number("settotalmass")?.or(self.total_mass).filter(|&mass| mass > 0.0);
        Ok(())
    }

    fn add_options(&mut self, it: &Element<'d>) -> Result<(), Error> {
        self.gravity = it.numbers("gravity")?.unwrap_or(self.gravity);
        self.timestep = it.number("timestep")?.unwrap_or(self.timestep);
        if !(1e-9..=10.0).contains(&self.timestep) {
            return Err(
                it.error(format!("`timestep` is {}; it must be from 1e-9 to 10 s", self.timestep))
            );
        }
        for flags in it.children("flag") {
            for name in flags.attribute_names() {
                self.disabled.retain(|&other| other != name);
                let is_off = flags.choice(name, &[("enable", false), ("disable", true)])?;
                self.disabled
                    .extend((is_off == Some(true) && self.disabled.len() < 100).then_some(name));
            }
        }
        Ok(())
    }

    /// Whether a flag, or one that covers it, is off.
    pub(super) fn disables(&self, flag: &str) -> bool {
        let covering = match flag {
            "contact" | "equality" | "frictionloss" | "limit" => "constraint",
            "damper" | "spring" => "passive",
            _ => flag,
        };
        self.disabled.contains(&flag) || self.disabled.contains(&covering)
    }

    /// `pos`, and whichever attribute gives the orientation.
    pub(super) fn pose(&self, element: &Layered<'_>) -> Result<Pose<f64>, Error> {
        let mut turn = rotation::identity();
        for layer in &element.layers {
            let mut given = ORIENTATIONS.iter().filter(|key| layer.attribute(key).is_some());
            match (given.next(), given.next()) {
                (Some(a), Some(b)) => {
                    return Err(layer.error(format!("give `{a}` or `{b}`, not both")));
                }
                (Some(key), None) => {
                    let zero = || {
                        layer.error(format!("`{key}` gives no orientation: a vector in it is zero"))
                    };
                    turn = self.orientation(layer, key)?.ok_or_else(zero)?;
                }
                (None, _) => {}
            }
        }
        Ok(Pose::new(element.numbers("pos")?.unwrap_or_default(), turn))
    }

    fn orientation(
        &self,
        element: &Element<'_>,
        key: &str,
    ) -> Result<Option<UnitQuaternion<f64>>, Error> {
        Ok(match key {
            "quat" => {
                element.numbers(key)?.and_then(|[w, x, y, z]| rotation::from_wxyz(w, x, y, z))
            }
            "axisangle" => element.numbers(key)?.and_then(|[x, y, z, angle]| {
                Some(rotation::from_axis_angle(&direction(&[x, y, z].into())?, angle * self.angle))
            }),
            "euler" => element.numbers(key)?.map(|angles| self.euler(angles)),
            "xyaxes" => element.numbers(key)?.and_then(|[a, b, c, d, e, f]| {
                let x = direction(&Vector3::new(a, b, c))?;
                let z = direction(&x.cross(&Vector3::new(d, e, f)))?;
                Some(rotation::from_matrix(&Matrix3::from_columns(&[x, z.cross(&x), z])))
            }),
            _ => element.numbers::<3>(key)?.and_then(|axis| from_z_axis(&axis.into())),
        })
    }

    /// A small letter is an axis that moves with the frame, and a capital one that stays.
    fn euler(&self, angles: [f64; 3]) -> UnitQuaternion<f64> {
        self.euler_sequence.bytes().zip(angles).fold(
            rotation::identity(),
            |so_far, (letter, angle)| {
                let axis = Vector3::ith(usize::from(letter.to_ascii_lowercase() - b'x'), 1.0);
                let turn = rotation::from_axis_angle(&axis, angle * self.angle);
                if letter.is_ascii_lowercase() { so_far * turn } else { turn * so_far }
            },
        )
    }
}

/// The least turn that takes z to `axis`; about x, if that is half a turn.
pub(super) fn from_z_axis(axis: &Vector3<f64>) -> Option<UnitQuaternion<f64>> {
    let axis = direction(axis)?;
    let across = Vector3::z().cross(&axis);
    let about = direction(&across).filter(|_| norm(&across) > 1e-10).unwrap_or(Vector3::x());
    Some(rotation::from_axis_angle(&about, atan2(norm(&across), axis.z)))
}
