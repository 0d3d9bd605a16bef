//! Naming what a model has and Kinelet does not.
//!
//! The tables list what is read or has no bearing on the physics. Everything else is named, so that
//! what a later MuJoCo adds is not dropped in silence either.

use super::include::Includes;
use crate::error::{excerpt, suggest};
use crate::urdf::Warnings;
use crate::xml::Element;
use std::collections::HashSet;

/// Elements that move nothing, wherever they are.
const INERT: &str = "size visual statistic sensor custom extension texture material skin model \
                     hfield camera light site lengthrange config";
/// Attributes that any element may have.
const COMMON: &str =
    "name class childclass group user rgba material pos quat axisangle euler xyaxes zaxis";
/// Attributes that tune MuJoCo's soft constraints.
const SOFTNESS: &str = "solref solimp solmix margin gap solreflimit solimplimit solreffriction \
                        solimpfriction o_margin o_solref o_solimp o_friction";
const ACTUATOR: &str = "joint jointinparent tendon site body refsite cranksite slidersite cranklength gear \
                        ctrllimited ctrlrange forcelimited forcerange inheritrange kp kv dampratio \
                        dyntype gaintype biastype dynprm gainprm biasprm lengthrange";

/// The tags that an element may be within, its own tags, and its attributes.
const KNOWN: [(&str, &str, &str); 19] = [
    ("mujoco", "worldbody asset contact equality tendon actuator keyframe", ""),
    ("mujoco default", "default", ""),
    (
        "mujoco",
        "compiler",
        "angle eulerseq coordinate meshdir assetdir texturedir strippath inertiafromgeom \
         inertiagrouprange boundmass boundinertia balanceinertia settotalmass autolimits \
         discardvisual fusestatic usethread saveinertial fitaabb",
    ),
    (
        "mujoco",
        "option",
        "timestep gravity magnetic apirate integrator solver cone jacobian impratio iterations \
         tolerance ls_iterations ls_tolerance noslip_iterations noslip_tolerance ccd_iterations \
         ccd_tolerance mpr_iterations mpr_tolerance sdf_iterations sdf_initpoints",
    ),
    (
        "option",
        "flag",
        "gravity constraint contact equality frictionloss limit passive spring damper actuation \
         clampctrl warmstart refsafe sensor midphase eulerdamp autoreset nativeccd multiccd island \
         energy fwdinv invdiscrete override sensornoise",
    ),
    ("worldbody body frame", "body frame", "mocap"),
    ("body frame", "inertial", "mass diaginertia fullinertia"),
    (
        "worldbody body frame default",
        "joint freejoint",
        "type axis ref limited range armature damping frictionloss stiffness springref \
         actuatorfrclimited actuatorfrcrange",
    ),
    (
        "worldbody body frame default",
        "geom",
        "type size fromto mass density mesh hfield fitscale contype conaffinity condim priority \
         friction castshadow",
    ),
    (
        "asset default",
        "mesh",
        "file content_type scale vertex face normal texcoord refpos refquat inertia smoothnormal maxhullvert",
    ),
    ("contact default", "pair", "geom1 geom2 condim friction"),
    ("contact", "exclude", "body1 body2"),
    ("equality", "connect weld", "active body1 body2 site1 site2 anchor relpose torquescale"),
    ("equality", "joint", "active joint1 joint2 polycoef"),
    ("default", "equality", "active"),
    ("tendon default", "fixed spatial tendon", "width springlength"),
    ("fixed spatial", "joint geom pulley", "joint coef geom sidesite divisor"),
    ("actuator default", "general motor position velocity", ACTUATOR),
    ("keyframe", "key", "time qpos qvel ctrl act"),
];

struct Checker<'c, 'd> {
    includes: &'d Includes,
    warnings: &'c mut Warnings,
    /// The tags and attributes that have been named.
    named: HashSet<(&'d str, &'d str)>,
    /// The first element that tunes a soft constraint, and the attributes that any has for that.
    softness: Option<(Element<'d>, Vec<&'d str>)>,
}

/// Names each kind of thing once, where it first comes.
pub(super) fn check<'d>(includes: &'d Includes, root: &Element<'d>, warnings: &mut Warnings) {
    let mut checker = Checker { includes, warnings, named: HashSet::new(), softness: None };
    checker.check_children(root);
    if let Some((element, keys)) = checker.softness {
        let keys = keys.join("`, `");
        warnings.add(|| {
            element.error(format!(
                "contacts, limits and equalities are rigid here, so these are not used: `{keys}`"
            ))
        });
    }
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

impl<'d> Checker<'_, 'd> {
    fn check_children(&mut self, parent: &Element<'d>) {
        for child in self.includes.children(parent).iter().filter(|it| !has(INERT, it.tag())) {
            let siblings = || KNOWN.iter().filter(|known| has(known.0, parent.tag()));
            match siblings().find(|known| has(known.1, child.tag())) {
                Some((.., keys)) => {
                    child.attribute_names().for_each(|key| self.check_attribute(child, key, keys));
                    self.check_children(child);
                }
                None => {
                    let what = || format!("<{}> in <{}>", excerpt(child.tag()), parent.tag());
                    let tags = siblings().flat_map(|known| known.1.split_whitespace());
                    self.name(child, (parent.tag(), child.tag()), what, tags);
                }
            }
        }
    }

    fn check_attribute(&mut self, element: &Element<'d>, key: &'d str, known: &'static str) {
        let value = element.attribute(key).unwrap_or_default().trim();
        let is_zero = value.split_whitespace().all(|word| word.parse() == Ok(0.0));
        let is_off = is_zero
            || ["false", "auto", "none"].contains(&value)
            || (key, value) == ("filterparent", "enable");
        if (key, value) != ("inertia", "shell") && (is_off || has(known, key) || has(COMMON, key)) {
            return;
        }
        if has(SOFTNESS, key) {
            let (_, keys) = self.softness.get_or_insert((element.clone(), Vec::new()));
            keys.extend((!keys.contains(&key)).then_some(key));
            return;
        }
        let what = || format!("<{} {}={:?}>", element.tag(), excerpt(key), excerpt(value));
        self.name(
            element,
            (element.tag(), key),
            what,
            known.split_whitespace().chain(COMMON.split(' ')),
        );
    }

    fn name(
        &mut self,
        element: &Element<'d>,
        kind: (&'d str, &'d str),
        what: impl Fn() -> String,
        known: impl Iterator<Item = &'static str>,
    ) {
        if !self.named.insert(kind) {
            return;
        }
        self.warnings.add(|| {
            let warning = element.error(format!("{} is not supported, and is left out", what()));
            let near =
                Vec::from_iter(known.filter(|it| strsim::osa_distance(&excerpt(kind.1), it) == 1));
            if near.is_empty() { warning } else { warning.with_help(suggest(kind.1, near)) }
        });
    }
}
