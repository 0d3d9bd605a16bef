//! `<transmission>`, as the PR2, `ros_control` and `ros2_control` write it.

use super::{UrdfDrive, Warnings};
use crate::error::excerpt;
use crate::xml::Element;

/// For two motors and two joints: each motor's radians for a unit of each joint, given the joints'
/// reductions. Each row is then multiplied by its motor's reduction.
type Mixing = fn([f64; 2]) -> [[f64; 2]; 2];

const DIFFERENTIAL: Mixing = |[a, b]| [[a, b], [a, -b]];
const HALF_DIFFERENTIAL: Mixing = |[a, b]| [[a, 0.0], [a, b]];
const FOUR_BAR: Mixing = |[a, b]| [[a, 0.0], [1.0, b]];
const PR2_WRIST: Mixing = |[flex, roll]| [[flex, -roll], [-flex, -roll]];

/// A drive for each of its joints. One that is of another kind, or incomplete, is a warning.
pub(super) fn read(element: Element<'_>, warnings: &mut Warnings) -> Vec<UrdfDrive> {
    let element = element.perhaps_named();
    let kind = element.child("type").or(element.child("plugin")).map(|kind| kind.text());
    let kind = kind.or(element.attribute("type")).unwrap_or("SimpleTransmission");
    let by_role = || [in_roles(&element, "actuator"), in_roles(&element, "joint")];
    let drives = match kind.trim().rsplit(['/', ':']).next().unwrap_or(kind) {
        name if name.ends_with("SimpleTransmission") => simple(&element, warnings),
        "DifferentialTransmission" => coupled(by_role(), DIFFERENTIAL),
        "HalfDifferentialTransmission" => coupled(by_role(), HALF_DIFFERENTIAL),
        "FourBarLinkageTransmission" => coupled(by_role(), FOUR_BAR),
        "WristTransmission" => {
            let tags = [["rightActuator", "leftActuator"], ["flexJoint", "rollJoint"]];
            coupled(tags.map(|[a, b]| Some([element.child(a)?, element.child(b)?])), PR2_WRIST)
        }
        _ => Err(format!("{:?} is no gearbox, differential or four-bar linkage", excerpt(kind))),
    };
    let left_out = |why| warnings.add(|| element.error(format!("it is left out: {why}")));
    drives.map_err(left_out).unwrap_or_default()
}

fn simple(element: &Element<'_>, warnings: &mut Warnings) -> Result<Vec<UrdfDrive>, String> {
    let joint = element.child("joint").filter(|_| element.children("joint").count() == 1);
    let name = joint.as_ref().and_then(|joint| joint.attribute("name"));
    let name = name.ok_or("a gearbox needs one <joint>, with a name")?;
    let [of_actuator, of_joint, own] =
        [element.child("actuator"), joint, Some(element.clone())].map(|it| reduction(&it?));
    // Only `ros2_control` names a plugin. Its loader reads the joint's reduction, and no other.
    let reduction = if element.child("plugin").is_some() {
        let used = of_joint.as_ref().map_or(Some(1.0), Element::content);
        if let Some(unused) = of_actuator.filter(|it| ![used, Some(1.0)].contains(&it.content())) {
            let message = "ros2_control ignores an actuator's reduction, and so does Kinelet";
            warnings.add(|| unused.error(message).with_help("put it in the <joint>"));
        }
        of_joint
    } else {
        of_actuator.or(of_joint).or(own)
    };
    let ratio = reduction.map_or(Some(1.0), |reduction| reduction.content());
    Ok(vec![geared(name, ratio.unwrap_or(0.0))?])
}

/// The first motor becomes the drive of the first joint, and the second that of the second.
fn coupled(
    [motors, joints]: [Option<[Element<'_>; 2]>; 2],
    mixing: Mixing,
) -> Result<Vec<UrdfDrive>, String> {
    let (motors, joints) = motors.zip(joints).ok_or("it needs two actuators and two joints")?;
    let names = match joints.each_ref().map(|joint| joint.attribute("name")) {
        [Some(first), Some(second)] if first != second => [first, second],
        _ => return Err("its two joints need different names".into()),
    };
    let ratio = |holder: &Element<'_>| match reduction(holder) {
        Some(reduction) => reduction.content().unwrap_or(0.0),
        None => holder.number("mechanicalReduction").map_or(0.0, |given| given.unwrap_or(1.0)),
    };
    let rows = mixing(joints.each_ref().map(ratio));
    let drive = |own: usize| {
        let (row, other) = (rows[own].map(|entry| entry * ratio(&motors[own])), 1 - own);
        let mut drive = geared(names[own], row[own])?;
        if row[other] != 0.0 {
            // The other joint's ratio, and its share of this one's, must be as usable as any.
            geared(names[other], row[other]).and(geared(names[other], row[other] / row[own]))?;
            drive.coupling.push((names[other].to_owned(), row[other]));
        }
        Ok(drive)
    };
    (0..2).map(drive).collect()
}

/// The two children with a tag: `TAG1` first if they have roles, or else in the file's order.
fn in_roles<'d>(element: &Element<'d>, tag: &str) -> Option<[Element<'d>; 2]> {
    let mut both: [_; 2] = Vec::from_iter(element.children(tag)).try_into().ok()?;
    let role = both[0].child("role").map(|role| role.text()).or(both[0].attribute("role"));
    if role.is_some_and(|role| role.trim().ends_with('2')) {
        both.reverse();
    }
    Some(both)
}

fn reduction<'d>(holder: &Element<'d>) -> Option<Element<'d>> {
    holder.child("mechanicalReduction").or(holder.child("mechanical_reduction"))
}

fn geared(joint: &str, ratio: f64) -> Result<UrdfDrive, String> {
    let drive = UrdfDrive::geared(joint, ratio);
    drive.try_drive::<f32>().map_err(|_| "its reduction must be a number, not 0")?;
    Ok(drive)
}
