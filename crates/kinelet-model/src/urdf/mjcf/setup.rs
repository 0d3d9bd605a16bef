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
    /// `None` for one that is left out.
    pub(crate) actuators: Vec<Option<Actuator>>,
    pub(crate) equalities: Vec<Equality>,
    pub(crate) contacts: Contacts,
}

#[derive(Clone, Debug)]
pub(crate) struct Keyframe {
    pub(crate) name: String,
    pub(crate) q: Vec<f64>,
    pub(crate) v: Vec<f64>,
    /// One for each actuator.
    pub(crate) controls: Vec<f64>,
}

/// The torque `gain u + bias − stiffness q − damping v` on one coordinate, for a control `u`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Actuator {
    /// In `v`.
    pub(crate) coordinate: usize,
    pub(crate) gain: f64,
    pub(crate) bias: f64,
    pub(crate) stiffness: f64,
    pub(crate) damping: f64,
    /// The lowest and highest `u`.
    pub(crate) range: [f64; 2],
}

/// Two frames, each on a link, whose origins are held together, and for a weld their axes too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Equality {
    pub(crate) links: [usize; 2],
    pub(crate) frames: [Pose<f64>; 2],
    pub(crate) is_weld: bool,
}
