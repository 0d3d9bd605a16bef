//! What `effort="0"` means: a passive joint in some files, and "not known" in others.

use super::joint::{Effort, UrdfJoint};
use super::tree::Tree;
use super::{UrdfOptions, Warnings};
use crate::error::excerpt;
use kinelet_robot::LinkJointKind;

/// This many revolute joints in a row are an arm, even if its gripper or rail has an effort. A
/// caster, a wrist or a base made of passive joints has fewer.
const ARM_JOINTS: usize = 4;

/// Makes each joint with an effort of 0 passive, or leaves it with no limit, and says which.
pub(super) fn settle(tree: &mut Tree<'_>, options: &UrdfOptions, warnings: &mut Warnings) {
    let is_own = |joint: &UrdfJoint<'_>| {
        joint.kind.velocities() > 0
            && joint.kind != LinkJointKind::Floating
            && (joint.mimic.is_none() || options.ignore_mimic)
    };
    let everywhere =
        tree.joints.iter().filter(|joint| is_own(joint)).all(|joint| joint.effort != Effort::Other);
    let in_arm = arms(tree);
    let (mut unknown, mut passive) = (Vec::new(), Vec::new());
    for (index, joint) in tree.joints.iter_mut().enumerate() {
        let has_motor = joint.drive.as_ref().is_some_and(|drive| drive.describes_motor);
        if joint.effort != Effort::Zero || has_motor || !is_own(joint) {
            continue;
        }
        if everywhere || in_arm[index] {
            unknown.push(index);
        } else {
            joint.definition = joint.definition.max_force(0.0);
            passive.push(index);
        }
    }
    for (joints, meaning, help) in [
        (unknown, "not known, so as no limit", "the limit as `max_force`, or 0 if it is passive"),
        (passive, "passive, so no controller drives it", "`max_force`, if it has a motor"),
    ] {
        let Some((&first, others)) = joints.split_first() else { continue };
        let mut message = format!("its effort of 0 is taken as {meaning}");
        if !others.is_empty() {
            let names = Vec::from_iter(others.iter().map(|&index| tree.joints[index].name));
            message += &format!("; likewise {}", excerpt(&names.join(", ")));
        }
        let help = format!("give an effort, or a [[drive]] with {help}");
        warnings.add(|| tree.joints[first].element.error(message).with_help(help));
    }
}

/// Whether each joint is in a row of at least [`ARM_JOINTS`] revolute joints with an effort of 0.
fn arms(tree: &Tree<'_>) -> Vec<bool> {
    // For each link: the link at which its row starts, and the row's joints down to it.
    let mut rows = vec![(0, 0)];
    let mut lengths = vec![0; tree.links.len()];
    for (link, joint) in tree.links[1..].iter().zip(&tree.joints) {
        let (start, joints) = rows[link.parent.expect("only the root has no parent")];
        let row = match (joint.kind, joint.effort) {
            (LinkJointKind::Fixed, _) => (start, joints),
            (LinkJointKind::Hinge, Effort::Zero) if joints > 0 => (start, joints + 1),
            (LinkJointKind::Hinge, Effort::Zero) => (rows.len(), 1),
            _ => (0, 0),
        };
        lengths[row.0] = row.1.max(lengths[row.0]);
        rows.push(row);
    }
    rows[1..].iter().map(|&(start, _)| lengths[start] >= ARM_JOINTS).collect()
}
