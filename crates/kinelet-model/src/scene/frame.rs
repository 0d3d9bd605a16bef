//! The keys `position` and `rpy`, which many tables have.

use crate::Error;
use crate::table::{Table, Value};
use kinelet_math::{Pose, atan2, rotation};

/// A pose as the file gives it; what it leaves out is zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) position: Option<[f64; 3]>,
    pub(crate) rpy: Option<[f64; 3]>,
}

impl Frame {
    /// The angles are found one after another, so that they agree even when the pitch is a right angle.
    pub(super) fn of(pose: &Pose<f64>) -> Self {
        let turn = rotation::to_matrix(&pose.rotation);
        let yaw = atan2(turn.m21, turn.m11);
        let rest = rotation::to_matrix(&(rotation::from_rpy([0.0, 0.0, -yaw]) * pose.rotation));
        let rpy = [atan2(-rest.m23, rest.m22), atan2(-rest.m31, rest.m11), yaw];
        Self { position: Some(pose.position.into()), rpy: Some(rpy) }
    }

    pub(crate) fn pose(&self) -> Pose<f64> {
        Pose::new(
            self.position.unwrap_or_default(),
            rotation::from_rpy(self.rpy.unwrap_or_default()),
        )
    }

    pub(crate) fn read(table: &Table) -> Result<Self, Error> {
        let position = table.optional("position", Value::vector)?;
        Ok(Self { position, rpy: table.optional("rpy", Value::vector)? })
    }
}
