//! What an MJCF file has besides its tree, in the order and axes of Kinelet's model.

use super::contact::Contacts;
use kinelet_math::Pose;

#[derive(Clone, Debug)]
pub(crate) struct Setup {
    /// m/s², and s.
    pub(crate) gravity: [f64; 3],
    pub(crate) timestep: f64,
    /// MuJoCo's `qpos0`, at rest and with no controls.
    pub(crate) start: Keyframe,
    pub(crate) keyframes: Vec<Keyframe>,
    pub(crate) actuators: Vec<Actuator>,
    pub(crate) equalities: Vec<Equality>,
    pub(crate) contacts: Contacts,
}

#[derive(Clone, Debug)]
pub(crate) struct Keyframe {
    pub(crate) name: String,
    pub(crate) q: Vec<f64>,
    pub(crate) v: Vec<f64>,
    /// One for each of the file's actuators, even those that are left out.
    pub(crate) controls: Vec<f64>,
}

/// The torque `gain u + bias − stiffness q − damping v` on one coordinate, for a control `u`. An
/// actuator that pulls a tendon may be one of these for each of the tendon's joints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Actuator {
    /// Its index in a keyframe's `controls`.
    pub(crate) control: usize,
    /// The coordinate's index in `v`.
    pub(crate) coordinate: usize,
    pub(crate) gain: f64,
    pub(crate) bias: f64,
    pub(crate) stiffness: f64,
    pub(crate) damping: f64,
    /// The lowest and highest `u`.
    pub(crate) range: [f64; 2],
    /// The lowest and highest torque.
    pub(crate) torques: [f64; 2],
    /// The file's joint through which it acts, and the limit on the sum of all that do.
    pub(crate) joint: usize,
    pub(crate) joint_limit: f64,
}

/// Two frames, each on a link, whose origins are held together, and for a weld their axes too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Equality {
    pub(crate) links: [usize; 2],
    pub(crate) frames: [Pose<f64>; 2],
    pub(crate) is_weld: bool,
}
