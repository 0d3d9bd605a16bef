//! The hinges and sliders that an input can drive: the scene's own, and its robots'.

use super::joint::{Joint, Kind, Target};
use super::robot::Robot;
use kinelet_robot::LinkJointKind;

/// The target position, the target velocity and the torque, as keys and as the ends of headings.
pub(super) const CHANNELS: [&str; 3] = ["q", "v", "tau"];

/// One coordinate, and what it can be given.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// Its name as its columns have it, such as `arm/elbow`.
    pub(super) name: String,
    /// Its name without its robot's, such as `elbow`.
    pub(super) own_name: String,
    pub(crate) robot: Option<usize>,
    /// Its index among the scene's joints, or in its robot's `v`.
    pub(crate) index: usize,
    pub(super) slides: bool,
    /// Whether it turns without limit, so that a log may wrap its angle.
    pub(super) wraps: bool,
    /// Why it cannot be given a position, a velocity and a torque, with the fix.
    pub(super) refusals: [Option<&'static str>; 3],
}

const NO_MOTOR: &str = "it has no motor; add one, as in `motor = { position = 0, stiffness = 10 }`";
const NO_SERVO: &str = "it has no servo; give its robot a `controller` of the kind `pd`";
const NO_STIFFNESS: &str = "its motor has no stiffness; give it one";
const PASSIVE: &str = "it is passive; give it an effort";
const MIMIC: &str = "it mimics another joint; drive that one";

pub(super) fn all(joints: &[Joint], robots: &[Robot]) -> Vec<Axis> {
    let mut axes = Vec::new();
    for (index, joint) in joints.iter().enumerate().filter(|it| it.1.kind.has_coordinate()) {
        let refusals = match joint.motor.map(|motor| motor.target) {
            Some(Target::Position { stiffness, .. }) if stiffness > 0.0 => [None; 3],
            Some(_) => [Some(NO_STIFFNESS), None, None],
            None => [Some(NO_MOTOR), Some(NO_MOTOR), None],
        };
        let (name, own_name) = (joint.name.clone(), joint.name.clone());
        let slides = joint.kind == Kind::Slider;
        let wraps = !slides && joint.limits.is_none();
        axes.push(Axis { name, own_name, robot: None, index, slides, wraps, refusals });
    }
    for (place, robot) in robots.iter().enumerate() {
        let mut memory = Vec::new();
        let model = robot.urdf.model::<f64>(&mut memory);
        for joint in model.joints().iter().filter(|joint| joint.kind().velocities() == 1) {
            let index = joint.velocities().start;
            let refusals = match robot.servos.iter().find(|servo| servo.index == index) {
                _ if joint.mimic().is_some() => [Some(MIMIC); 3],
                _ if model.coordinates()[index].max_force() == 0.0 => [Some(PASSIVE); 3],
                Some(servo) if servo.stiffness > 0.0 => [None; 3],
                Some(_) => [Some(NO_STIFFNESS), None, None],
                None => [Some(NO_SERVO), Some(NO_SERVO), None],
            };
            axes.push(Axis {
                name: format!("{}/{}", robot.name, joint.name()),
                own_name: joint.name().to_owned(),
                robot: Some(place),
                index,
                slides: joint.kind() == LinkJointKind::Slider,
                wraps: joint.kind() == LinkJointKind::Continuous,
                refusals,
            });
        }
    }
    axes
}

impl Axis {
    /// Whether nothing can drive it. A log lists such joints too.
    pub(super) fn is_idle(&self) -> bool {
        self.refusals.iter().all(Option::is_some)
    }
}
