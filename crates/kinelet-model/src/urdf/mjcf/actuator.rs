//! `<actuator>`: those whose force is `gain u + b₀ + b₁ l + b₂ l̇`, for a control `u` and a length
//! `l` that is linear in one coordinate. That covers `motor`, `position` and `velocity`.

use super::Document;
use super::body::Bodies;
use super::defaults::{ACTUATORS, Layered};
use super::equality::leader;
use super::names::Names;
use super::setup::Actuator;
use crate::Error;
use crate::limits::{LINKS, ROBOT_FREEDOMS};
use crate::urdf::{Urdf, Warnings};
use crate::xml::Element;
use kinelet_robot::{Dynamics, Loads};

const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// An actuator whose length is `moment q + offset`, before the model has numbered its joint.
pub(super) struct Draft<'d> {
    joint: &'d str,
    moment: f64,
    offset: f64,
    gain: f64,
    /// `b₀`, `b₁` and `b₂`. As in MuJoCo, a positive `b₂` is a damping ratio.
    bias: [f64; 3],
    range: [f64; 2],
}

/// Gives each joint the effort limit of its actuators. `None` for one that is left out.
pub(super) fn read_all<'d>(
    document: &Document<'d>,
    bodies: &mut Bodies<'d>,
    warnings: &mut Warnings,
) -> Result<Vec<Option<Draft<'d>>>, Error> {
    let (tendons, mut tendon_names) = (document.entries("tendon"), Names::new("tendon"));
    tendons.iter().try_for_each(|tendon| tendon_names.add(tendon, tendon))?;
    let (mut drafts, mut efforts) = (Vec::new(), vec![None; bodies.joints.len()]);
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
        let (Some((joint, moment, offset)), Some((gain, bias))) =
            (length(&element, bodies, &tendon_names)?, law(&it)?)
        else {
            let why = "its force must be linear in its control and in one hinge or slide";
            warnings.add(|| {
                element.error(format!("this actuator is not supported, and is left out: {why}"))
            });
            drafts.push(None);
            continue;
        };
        let [gear, ..] = it.leading("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        let (moment, offset) = (gear * moment, gear * offset);
        let mut range = it
            .range("ctrlrange", "ctrllimited")?
            .filter(|_| !document.compiler.disables("clampctrl"));
        if let (Some(share @ 1e-9..), Some([low, high])) =
            (it.number("inheritrange")?, bodies.joints[joint].range)
        {
            range = Some([-share, share].map(|side| (low + high + side * (high - low)) / 2.0));
        }
        let mut forces = it.range("forcerange", "forcelimited")?;
        if let (Some([low, high]), [0.0, 0.0, 0.0]) = (range, bias) {
            let ([a, b], [least, most]) = ([gain * low, gain * high], forces.unwrap_or(UNLIMITED));
            forces = Some([a.min(b), a.max(b)].map(|force| force.clamp(least, most)));
        }
        let effort =
            if moment == 0.0 { 0.0 } else { moment.abs() * symmetric(forces, &element, warnings) };
        efforts[joint] = Some(efforts[joint].unwrap_or(0.0) + effort);
        drafts.push(Some(Draft {
            joint: bodies.joints[joint].name,
            moment,
            offset,
            gain,
            bias,
            range: range.unwrap_or(UNLIMITED),
        }));
    }
    for (joint, effort) in bodies.joints.iter_mut().zip(efforts) {
        joint.max_force = joint.max_force.min(effort.unwrap_or(f64::INFINITY));
    }
    Ok(drafts)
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

/// The joint whose coordinate an actuator's length follows, and the slope and offset of that.
fn length(
    element: &Element<'_>,
    bodies: &Bodies<'_>,
    tendons: &Names<'_, &Element<'_>>,
) -> Result<Option<(usize, f64, f64)>, Error> {
    let mut terms = Vec::new();
    if let Some(key) =
        ["joint", "jointinparent"].into_iter().find(|key| element.attribute(key).is_some())
    {
        terms.push((bodies.joint_names.find(element, key)?, 1.0));
    } else if element.attribute("tendon").is_some() {
        for term in tendons.find(element, "tendon")?.children("joint") {
            terms.push((
                bodies.joint_names.find(&term, "joint")?,
                term.number("coef")?.unwrap_or(1.0),
            ));
        }
    }
    let mut sum = None;
    for (joint, coefficient) in terms {
        let (owner, multiplier, shift) = leader(&bodies.joints, joint);
        let (first, slope, offset) = sum.unwrap_or((owner, 0.0, 0.0));
        if owner != first || bodies.joints[owner].kind.velocities() != 1 {
            return Ok(None);
        }
        sum = Some((owner, slope + coefficient * multiplier, offset + coefficient * shift));
    }
    Ok(sum)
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
        ["none", "fixed", "affine"] if bias[1] <= 0.0 => Some((gain, bias)),
        _ => None,
    })
}

/// Puts each actuator on its coordinate. A damping ratio is of the inertia at `q`.
pub(super) fn attach(
    drafts: Vec<Option<Draft<'_>>>,
    urdf: &Urdf,
    q: &[f64],
) -> Vec<Option<Actuator>> {
    let mut memory = Vec::new();
    let mut robot = urdf.robot::<f64>(&mut memory);
    let (model, mut matrix) = (*robot.model(), Vec::new());
    let n = model.velocities();
    if n <= ROBOT_FREEDOMS && drafts.iter().flatten().any(|draft| draft.bias[2] > 0.0) {
        matrix.resize(n * n, 0.0);
        _ = robot.mass_matrix(&Loads::new(), q, &mut matrix);
    }
    let attach =
        |Draft { joint, moment, offset, gain, bias: [constant, by_length, by_rate], range }| {
            let coordinate = model.find_joint(joint)?.velocities().start;
            let (stiffness, inertia) =
                (-by_length * moment * moment, matrix.get(coordinate * (n + 1)).unwrap_or(&0.0));
            let damping = if by_rate > 0.0 {
                2.0 * by_rate * (stiffness * inertia).sqrt()
            } else {
                -by_rate * moment * moment
            };
            let bias = moment * (constant + by_length * offset);
            Some(Actuator { coordinate, gain: gain * moment, bias, stiffness, damping, range })
        };
    drafts.into_iter().map(|draft| draft.and_then(attach)).collect()
}
