//! What a URDF leaves to its user.

use kinelet_math::Pose;
use std::path::PathBuf;

/// How to read a URDF. By default its root link is fixed at the world's origin, mimic joints follow
/// their leaders, and no joint is locked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UrdfOptions {
    pub(super) floating_base: bool,
    pub(super) base_pose: Pose<f64>,
    pub(super) ignore_mimic: bool,
    pub(super) locked: Vec<(String, f64)>,
    pub(super) drives: Option<PathBuf>,
}

impl UrdfOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the root link moves freely, on a first joint named `floating_base`.
    #[must_use]
    pub fn floating_base(mut self, floating: bool) -> Self {
        self.floating_base = floating;
        self
    }

    /// Where the root link is in the world; for a floating base, where its `q` is measured from.
    #[must_use]
    pub fn base_pose(mut self, pose: Pose<f64>) -> Self {
        self.base_pose = pose;
        self
    }

    /// Whether mimic joints get coordinates of their own.
    #[must_use]
    pub fn ignore_mimic(mut self, ignore: bool) -> Self {
        self.ignore_mimic = ignore;
        self
    }

    /// Reads gearboxes, motors, encoders and loops from this TOML file too.
    #[must_use]
    pub fn drives(mut self, file: impl Into<PathBuf>) -> Self {
        self.drives = Some(file.into());
        self
    }

    /// Welds a joint at `position` (rad or m), and with it those that mimic it.
    #[must_use]
    pub fn lock(mut self, joint: impl Into<String>, position: f64) -> Self {
        self.locked.push((joint.into(), position));
        self
    }
}
