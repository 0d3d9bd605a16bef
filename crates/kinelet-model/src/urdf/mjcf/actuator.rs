//! `<actuator>`: those whose force is `gain u + b₀ + b₁ l + b₂ l̇`, for a control `u` and a length
//! `l` that is linear in one coordinate. That covers `motor`, `position` and `velocity`.

use super::Document;
use super::body::Bodies;
use super::defaults::{ACTUATORS, Layered};
use super::equality::leader;
use super::joint::Joint;
use super::keyframe;
use super::names::Names;
use super::setup::Actuator;
use crate::Error;
use crate::limits::{LINKS, ROBOT_FREEDOMS, TENDON_JOINTS};
use crate::mesh::search::Missing;
use crate::urdf::tree::Tree;
use crate::urdf::{Urdf, UrdfOptions, Warnings};
use crate::xml::Element;
use kinelet_robot::{Dynamics, Loads, Losses};
use std::collections::{BTreeMap, HashMap};

const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Joints, by their index, each with the slope of an actuator's length in its coordinate.
type Terms = Vec<(usize, f64)>;

/// An actuator whose length is `moment q + offset`, before the model has numbered its joint.
pub(super) struct Draft<'d> {
    element: Element<'d>,
    terms: Terms,
    /// The joint that has the coordinate `q`.
    leader: usize,
    moment: f64,
    offset: f64,
    gain: f64,
    /// `b₀`, `b₁` and `b₂`. As in MuJoCo, a positive `b₂` is a damping ratio.
    bias: [f64; 3],
    /// Of its control, and of its force.
    range: [f64; 2],
    forces: [f64; 2],
    /// The most force in either direction.
    max_force: f64,
    shares: Vec<Share>,
}

/// The part of an actuator's force that reaches its coordinate through one joint.
struct Share {
    joint: usize,
    /// The coordinate's torque for a unit of the force.
    moment: f64,
    /// That joint's `actuatorfrcrange`, as a torque on the coordinate.
    limit: f64,
}

/// Gives each joint the effort limit of its actuators. `None` for one that is left out.
pub(super) fn read_all<'d>(
    document: &Document<'d>,
    bodies: &mut Bodies<'d>,
    warnings: &mut Warnings,
) -> Result<Vec<Option<Draft<'d>>>, Error> {
    let (tendons, mut tendon_names) = (document.entries("tendon"), Names::new("tendon"));
    tendons.iter().try_for_each(|tendon| tendon_names.add(tendon, tendon))?;
    let mut drafts = Vec::new();
    for element in document.entries("actuator") {
        if drafts.len() == LINKS {
            return Err(
                element.error(format!("the model now has over {LINKS} actuators, the limit"))
            );
        }
        if !ACTUATORS.contains(&element.tag()) || document.compiler.disables("actuation") {
            drafts.push(None);
            continue;
        }
        let it = document.defaults.apply(&element, None)?;
        let [gear, ..] = it.leading("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        let terms = terms(&element, gear, bodies, &tendon_names)?;
        let (Some((leader, moment, offset)), Some((gain, bias))) =
            (length(&terms, &bodies.joints), law(&it)?)
        else {
            let why = "its force must be linear in its control and in one hinge or slide";
            warnings.add(|| {
                element.error(format!("this actuator is not supported, and is left out: {why}"))
            });
            drafts.push(None);
            continue;
        };
        let mut range = it
            .range("ctrlrange", "ctrllimited")?
            .filter(|_| !document.compiler.disables("clampctrl"));
        if let (Some(share @ 1e-9..), Some([low, high])) =
            (it.number("inheritrange")?, bodies.joints[terms[0].0].range)
        {
            range = Some([-share, share].map(|side| (low + high + side * (high - low)) / 2.0));
        }
        let mut forces = it.range("forcerange", "forcelimited")?;
        if let (Some([low, high]), [0.0, 0.0, 0.0]) = (range, bias) {
            let ([a, b], [least, most]) = ([gain * low, gain * high], forces.unwrap_or(UNLIMITED));
            forces = Some([a.min(b), a.max(b)].map(|force| force.clamp(least, most)));
        }
        drafts.push(Some(Draft {
            max_force: if moment == 0.0 { 0.0 } else { symmetric(forces, &element, warnings) },
            shares: shares(&terms, moment, &bodies.joints),
            range: range.unwrap_or(UNLIMITED),
            forces: forces.unwrap_or(UNLIMITED),
            element,
            terms,
            leader,
            moment,
            offset,
            gain,
            bias,
        }));
    }
    limit_efforts(&drafts, &mut bodies.joints);
    Ok(drafts)
}

/// The force is divided among a tendon's joints only if one of them limits its own part.
fn shares(terms: &Terms, moment: f64, joints: &[Joint<'_>]) -> Vec<Share> {
    if terms.iter().all(|&(joint, _)| joints[joint].max_force == f64::INFINITY) {
        return vec![Share { joint: terms[0].0, moment, limit: f64::INFINITY }];
    }
    let share = |&(joint, slope): &(usize, f64)| {
        let (_, multiplier, _) = leader(joints, joint);
        Share {
            joint,
            moment: slope * multiplier,
            limit: scaled(joints[joint].max_force, multiplier),
        }
    };
    terms.iter().map(share).collect()
}

/// A limit on a force, as one on `moment` times that force.
fn scaled(limit: f64, moment: f64) -> f64 {
    if moment == 0.0 { 0.0 } else { limit * moment.abs() }
}

/// A coordinate's effort limit is the sum of what each joint that is tied to it lets through.
fn limit_efforts(drafts: &[Option<Draft<'_>>], joints: &mut [Joint<'_>]) {
    let mut efforts = BTreeMap::<usize, BTreeMap<usize, f64>>::new();
    for draft in drafts.iter().flatten() {
        for share in &draft.shares {
            let effort = efforts.entry(draft.leader).or_default().entry(share.joint).or_default();
            *effort = share.limit.min(*effort + scaled(draft.max_force, share.moment));
        }
    }
    for (leader, through) in efforts {
        joints[leader].max_force = through.values().sum();
    }
}

/// An effort limit, which is the same both ways.
pub(super) fn symmetric(
    range: Option<[f64; 2]>,
    element: &Element<'_>,
    warnings: &mut Warnings,
) -> f64 {
    let [low, high] = range.unwrap_or(UNLIMITED);
    let limit = low.abs().max(high.abs());
    if (low + high).abs() > 1e-3 * limit {
        warnings.add(|| {
            element.error(format!(
                "its force is limited to {low} to {high}, which is taken as ±{limit}"
            ))
        });
    }
    limit
}

/// The joints of an actuator's transmission; none if that is of another kind.
fn terms(
    element: &Element<'_>,
    gear: f64,
    bodies: &Bodies<'_>,
    tendons: &Names<'_, &Element<'_>>,
) -> Result<Terms, Error> {
    let mut terms = Vec::new();
    if let Some(key) =
        ["joint", "jointinparent"].into_iter().find(|key| element.attribute(key).is_some())
    {
        terms.push((bodies.joint_names.find(element, key)?, gear));
    } else if element.attribute("tendon").is_some() {
        for term in tendons.find(element, "tendon")?.children("joint") {
            if terms.len() == TENDON_JOINTS {
                return Err(term.error(format!("it has over {TENDON_JOINTS} joints, the limit")));
            }
            let coefficient = term.number("coef")?.unwrap_or(1.0);
            terms.push((bodies.joint_names.find(&term, "joint")?, gear * coefficient));
        }
    }
    Ok(terms)
}

/// The joint whose coordinate an actuator's length follows, and the slope and offset of that.
fn length(terms: &Terms, joints: &[Joint<'_>]) -> Option<(usize, f64, f64)> {
    let mut sum = None;
    for &(joint, coefficient) in terms {
        let (owner, multiplier, shift) = leader(joints, joint);
        let (first, slope, offset) = sum.unwrap_or((owner, 0.0, 0.0));
        if owner != first || joints[owner].kind.velocities() != 1 {
            return None;
        }
        sum = Some((owner, slope + coefficient * multiplier, offset + coefficient * shift));
    }
    sum
}

/// The gain and the bias. Each layer is a shortcut that rewrites some of what those before it set.
fn law(it: &Layered<'_>) -> Result<Option<(f64, [f64; 3])>, Error> {
    let (mut gain, mut bias, mut types) = (1.0, [0.0; 3], ["none", "fixed", "none"]);
    for layer in &it.layers {
        match layer.tag() {
            "motor" => (gain, types) = (1.0, ["none", "fixed", "none"]),
            "position" => {
                gain = layer.number("kp")?.unwrap_or(gain);
                let damping = layer.number("kv")?.map(|kv| -kv).or(layer.number("dampratio")?);
                (bias, types) =
                    ([bias[0], -gain, damping.unwrap_or(bias[2])], ["none", "fixed", "affine"]);
            }
            "velocity" => {
                gain = layer.number("kv")?.unwrap_or(gain);
                (bias, types) = ([0.0, 0.0, -gain], ["none", "fixed", "affine"]);
            }
            _ => {
                gain = layer.list("gainprm", 10)?.first().copied().unwrap_or(gain);
                bias.iter_mut().zip(layer.list("biasprm", 10)?).for_each(|(to, from)| *to = from);
                for (own, key) in types.iter_mut().zip(["dyntype", "gaintype", "biastype"]) {
                    *own = layer.attribute(key).unwrap_or(own);
                }
            }
        }
    }
    Ok(match types {
        ["none", "fixed", "none"] => Some((gain, [0.0; 3])),
        // Only a position servo has a damping ratio; in any other, `b₂ > 0` would feed energy in.
        ["none", "fixed", "affine"] if bias[1] <= 0.0 && (bias[2] <= 0.0 || gain == -bias[1]) => {
            Some((gain, bias))
        }
        _ => None,
    })
}

/// Turns each damping ratio into a damping, `2 ratio √(kp m)`. As in MuJoCo, `m = 1 / (J M⁻¹ Jᵀ)` is
/// the inertia that the actuator feels at `qpos0`, in the tree with no equalities: `untied`.
pub(super) fn resolve_damping_ratios(
    drafts: &mut [Option<Draft<'_>>],
    untied: Tree<'_>,
    joints: &[Joint<'_>],
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let drafts = Vec::from_iter(drafts.iter_mut().flatten().filter(|draft| draft.bias[2] > 0.0));
    if drafts.is_empty() {
        return Ok(());
    }
    let urdf =
        Urdf::assemble(untied, &UrdfOptions::new(), Warnings::default(), Missing::default())?;
    let mut memory = Vec::new();
    let mut robot = urdf.robot::<f64>(&mut memory);
    let (model, loads) = (*robot.model(), Loads::under([0.0; 3]).with_losses(Losses::None));
    let indices = model.joints().iter().map(|joint| (joint.name(), joint.velocities().start));
    let (indices, start) =
        (HashMap::<_, _>::from_iter(indices), keyframe::reference(joints, &model, 0));
    for draft in drafts {
        let (mut tau, mut a) = (start.v.clone(), start.v.clone());
        draft.terms.iter().for_each(|&(joint, slope)| tau[indices[joints[joint].name]] += slope);
        let is_known = tau.len() <= ROBOT_FREEDOMS
            && robot.forward_dynamics(&loads, &start.q, &start.v, &tau, &mut a).is_ok();
        let response: f64 = tau.iter().zip(&a).map(|(tau, a)| tau * a).sum();
        if is_known && response > 0.0 {
            draft.bias[2] *= -2.0 * (draft.gain / response).sqrt();
        } else {
            draft.bias[2] = 0.0;
            let message = "its `dampratio` is left out: the inertia that it moves is not known";
            warnings.add(|| draft.element.error(message).with_help("give it a `kv`"));
        }
    }
    Ok(())
}

/// Puts each share of each actuator on its coordinate.
pub(super) fn attach(
    drafts: &[Option<Draft<'_>>],
    joints: &[Joint<'_>],
    urdf: &Urdf,
) -> Vec<Actuator> {
    let (mut memory, mut actuators) = (Vec::new(), Vec::new());
    let model = urdf.model::<f64>(&mut memory);
    for (control, draft) in drafts.iter().enumerate() {
        let Some(it) = draft else { continue };
        let Some(joint) = model.find_joint(joints[it.leader].name) else { continue };
        let [constant, by_length, by_rate] = it.bias;
        let is_servo = by_length != 0.0 || by_rate != 0.0;
        let forces = if is_servo { [-it.max_force, it.max_force] } else { it.forces };
        actuators.extend(it.shares.iter().map(|&Share { joint: through, moment, limit }| {
            let [a, b] = forces.map(|force| if moment == 0.0 { 0.0 } else { moment * force });
            Actuator {
                control,
                coordinate: joint.velocities().start,
                gain: moment * it.gain,
                bias: moment * (constant + by_length * it.offset),
                stiffness: -by_length * moment * it.moment,
                damping: -by_rate * moment * it.moment,
                range: it.range,
                torques: [a.min(b), a.max(b)],
                joint: through,
                joint_limit: limit,
            }
        }));
    }
    actuators
}
