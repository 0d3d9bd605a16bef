//! What a scene does before each step of its world, and in which order.
//!
//! `Simulation` performs this list, and `generate/step.rs` writes it out. Each action is one call into
//! `runtime/`, which both compile.

use super::coupler::Coupler;
use super::input::Input;
use super::robot::Robot;

/// Each index is into the scene's list of that name, except a `coordinate`, which is into its robot's `v`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    DriveJoint {
        input: usize,
        joint: usize,
    },
    CompensateGravity {
        robot: usize,
    },
    /// If it `adds_gravity`, the last `CompensateGravity` before it is its robot's.
    DriveRobot {
        input: usize,
        robot: usize,
        coordinate: usize,
        adds_gravity: bool,
    },
    FollowPath {
        coupler: usize,
    },
}

/// The scene's own joints first, then each robot, and then the couplers' hands.
pub(super) fn actions(inputs: &[Input], robots: &[Robot], couplers: &[Coupler]) -> Vec<Action> {
    let inputs_of = |robot: Option<usize>| {
        let axes = inputs.iter().map(|input| &input.axis).enumerate();
        axes.filter(move |it| it.1.robot == robot).map(|(input, axis)| (input, axis.index))
    };
    let mut actions =
        Vec::from_iter(inputs_of(None).map(|(input, joint)| Action::DriveJoint { input, joint }));
    for (robot, adds_gravity) in robots.iter().map(|it| it.compensates_gravity).enumerate() {
        actions.extend(adds_gravity.then_some(Action::CompensateGravity { robot }));
        let drive =
            |(input, coordinate)| Action::DriveRobot { input, robot, coordinate, adds_gravity };
        actions.extend(inputs_of(Some(robot)).map(drive));
    }
    let with_paths = (0..couplers.len()).filter(|&coupler| couplers[coupler].path.is_some());
    actions.extend(with_paths.map(|coupler| Action::FollowPath { coupler }));
    actions
}
