//! What a fit found. Torques are in N·m and speeds in rad/s, or N and m/s for a slider.

use super::files::Changes;
use kinelet_robot::CoordinateKind;

/// The result of [`identify`](super::identify).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Identification {
    /// Each link that a joint moves.
    pub links: Vec<LinkFit>,
    /// Each entry of `v`.
    pub joints: Vec<JointFit>,
    /// How much later than the positions the logs have the torques. It is a property of the logging,
    /// so it is not written to the files.
    pub delay: Estimate,
    /// The rows that were fitted.
    pub rows: usize,
    /// Where the signals were low-passed, Hz.
    pub cutoff: f64,
    /// The length of the windows that they were then averaged over, s.
    pub window: f64,
    /// What the logs are too poor for, and where the fit is no better than the file.
    pub warnings: Vec<String>,
    pub(super) changes: Changes,
}

/// One fitted number.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// What it is, such as `mass` or `coulomb_positive`.
    pub name: &'static str,
    /// Its SI unit.
    pub unit: &'static str,
    /// Its value in the files that were read.
    pub file: f64,
    /// Its fitted value.
    pub value: f64,
    /// The standard deviation of that.
    pub deviation: f64,
    /// What the logs say of it.
    pub evidence: Evidence,
}

/// What the logs say of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// They determine it.
    Shown,
    /// They determine only its sum with others, among which the change is shared.
    Combined,
    /// Nothing, so it has the file's value.
    Unseen,
    /// Nothing, but it had to change for the inertia to be possible.
    Adjusted,
}

/// A link, together with those that are welded to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkFit {
    /// Its name.
    pub name: String,
    /// The ten `Inertia::parameters`, in the link's frame and about its origin.
    pub parameters: Vec<Estimate>,
}

/// A joint and its drive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JointFit {
    /// Its name.
    pub name: String,
    /// Whether it turns or slides.
    pub kind: CoordinateKind,
    /// The rotor's inertia, the friction and the torque offset, as the joint feels them.
    pub parameters: Vec<Estimate>,
    /// Other joints that turn its motor, each with its travel over that of this joint.
    pub couplings: Vec<(String, f64)>,
    /// The RMS of the measured torque on held-back data.
    pub torque: f64,
    /// The RMS error there of the files that were read.
    pub error_before: f64,
    /// That of the fit.
    pub error_after: f64,
    /// The RMS of its gravity torque over the robot's whole range of poses.
    pub gravity: f64,
    /// The standard deviation of that torque, likewise.
    pub gravity_deviation: f64,
    /// The share of the time for which its motor stood still, or nearly.
    pub stuck: f64,
    /// The share of the time for which its measured torque was clipped.
    pub clipped: f64,
    /// The torques on held-back data.
    pub trace: Vec<TracePoint>,
    /// Its friction, by rising speed.
    pub friction: Vec<FrictionPoint>,
}

/// A joint's mean torque over one window.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TracePoint {
    /// The time, s, with the logs laid end to end.
    pub t: f64,
    /// What was measured.
    pub measured: f64,
    /// What the files that were read predict.
    pub before: f64,
    /// What the fit predicts.
    pub after: f64,
    /// Whether the measured torque is clipped, so that the errors leave this window out.
    pub is_clipped: bool,
}

/// The mean friction of the windows near one speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrictionPoint {
    /// The motor's speed over its gear ratio.
    pub speed: f64,
    /// The measured torque, less all else that the fit predicts.
    pub measured: f64,
    /// The law in the files that were read.
    pub before: f64,
    /// The fitted law.
    pub after: f64,
}

impl Evidence {
    /// One word for it, in lower case.
    pub fn word(self) -> &'static str {
        match self {
            Self::Shown => "shown",
            Self::Combined => "combined",
            Self::Unseen => "unseen",
            Self::Adjusted => "adjusted",
        }
    }
}
