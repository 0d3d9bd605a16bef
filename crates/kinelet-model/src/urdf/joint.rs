//! `<joint>`.

use super::link::origin;
use super::{UrdfDrive, Warnings};
use crate::Error;
use crate::error::{excerpt, suggest};
use crate::xml::Element;
use kinelet_robot::{LinkJointDef, LinkJointKind};

const KINDS: [(&str, LinkJointKind); 6] = [
    ("revolute", LinkJointKind::Hinge),
    ("continuous", LinkJointKind::Continuous),
    ("prismatic", LinkJointKind::Slider),
    ("fixed", LinkJointKind::Fixed),
    ("planar", LinkJointKind::Planar),
    ("floating", LinkJointKind::Floating),
];

/// What a joint's `<limit>` says of its motor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// An effort of 0, whose meaning depends on the other joints. No limit is set yet.
    Zero,
    /// An effort and a speed of 0, as CAD exporters leave them: no limit.
    Blank,
    /// Any other effort, or none.
    Other,
}

/// A joint as its file gives it.
pub(super) struct UrdfJoint<'d> {
    pub(super) name: &'d str,
    pub(super) element: Element<'d>,
    pub(super) kind: LinkJointKind,
    pub(super) parent: &'d str,
    pub(super) child: &'d str,
    /// The joint's definition, without its `<mimic>`.
    pub(super) definition: LinkJointDef<'d, f64>,
    /// The leader, multiplier and offset.
    pub(super) mimic: Option<(&'d str, f64, f64)>,
    pub(super) damping: f64,
    pub(super) friction: f64,
    pub(super) effort: Effort,
    pub(super) drive: Option<UrdfDrive>,
}

impl<'d> UrdfJoint<'d> {
    pub(super) fn read(element: Element<'d>, warnings: &mut Warnings) -> Result<Self, Error> {
        let (name, element) = element.named()?;
        let word = element.required("type")?;
        let Some(&(_, kind)) = KINDS.iter().find(|kind| kind.0 == word.trim()) else {
            let error = element.error(format!("its type {:?} is unknown", excerpt(word)));
            return Err(error.with_help(suggest(word, KINDS.map(|kind| kind.0))));
        };
        let link = |tag| match element.child(tag) {
            Some(end) => end.required("link"),
            None => Err(element.error(format!("it has no {tag}; add <{tag} link=\"...\"/>"))),
        };
        let (parent, child) = (link("parent")?, link("child")?);

        let moves = !matches!(kind, LinkJointKind::Fixed | LinkJointKind::Floating);
        let part = |tag| element.child(tag).filter(|_| moves);
        let axis = part("axis").map(|axis| axis.numbers("xyz")).transpose()?.flatten();
        let mut definition = LinkJointDef::new(name, kind, axis.unwrap_or([1.0, 0.0, 0.0]))
            .origin(origin(&element)?);
        let ranged = matches!(kind, LinkJointKind::Hinge | LinkJointKind::Slider);
        let mut effort = Effort::Other;
        match part("limit") {
            Some(limit) => (definition, effort) = limited(definition, &limit, ranged, warnings)?,
            None if ranged => warnings.add(|| element.error("it has no <limit>, so it has none")),
            None => {}
        }
        let (mut damping, mut friction) = (0.0, 0.0);
        if let Some(dynamics) = part("dynamics") {
            let mut loss = |key| {
                let value = dynamics.number(key)?.unwrap_or(0.0);
                if value < 0.0 {
                    warnings.add(|| dynamics.error(format!("its {key} is negative, taken as 0")));
                }
                Ok::<_, Error>(value.max(0.0))
            };
            (damping, friction) = (loss("damping")?, loss("friction")?);
        }
        let mimic = part("mimic").map(|mimic| {
            let (multiplier, offset) = (mimic.number("multiplier")?, mimic.number("offset")?);
            Ok((mimic.required("joint")?, multiplier.unwrap_or(1.0), offset.unwrap_or(0.0)))
        });
        let (definition, mimic) =
            (definition.damping(damping).friction(friction), mimic.transpose()?);
        Ok(Self {
            name,
            element,
            kind,
            parent,
            child,
            definition,
            mimic,
            damping,
            friction,
            effort,
            drive: None,
        })
    }
}

/// Applies a `<limit>`, but not the values that exporters write to mean that there is none.
fn limited<'d>(
    mut joint: LinkJointDef<'d, f64>,
    limit: &Element<'_>,
    ranged: bool,
    warnings: &mut Warnings,
) -> Result<(LinkJointDef<'d, f64>, Effort), Error> {
    let (effort, speed) = (limit.bound("effort")?, limit.bound("velocity")?);
    let blank = effort == Some(0.0) && speed == Some(0.0);
    let mut dropped = Vec::new();
    match effort {
        Some(effort) if effort < 0.0 || blank => dropped.push(format!("effort = {effort}")),
        Some(0.0) => {}
        effort => joint = joint.max_force(effort.unwrap_or(f64::INFINITY)),
    }
    match speed {
        Some(speed) if speed <= 0.0 => dropped.push(format!("velocity = {speed}")),
        speed => joint = joint.max_speed(speed.unwrap_or(f64::INFINITY)),
    }
    if ranged {
        let [lower, upper] =
            [limit.bound("lower")?, limit.bound("upper")?].map(|x| x.unwrap_or(0.0));
        let shut = lower == 0.0 && upper == 0.0;
        if lower > upper || (shut && blank) {
            dropped.push(format!("the range {lower} to {upper}"));
        } else {
            joint = joint.limits(lower, upper);
            if shut {
                let help = "give `lower` and `upper`, or make the joint continuous or fixed";
                warnings.add(|| limit.error("its range is 0 to 0").with_help(help));
            }
        }
    }
    if !dropped.is_empty() {
        warnings.add(|| limit.error(format!("taken as no limit: {}", dropped.join(", "))));
    }
    let effort = match effort {
        _ if blank => Effort::Blank,
        Some(0.0) => Effort::Zero,
        _ => Effort::Other,
    };
    Ok((joint, effort))
}
