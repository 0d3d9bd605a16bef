//! Poses and twists as C holds them.

use crate::status::Outcome;
use crate::status::kinelet_status::KINELET_ERROR_INVALID;
use kinelet::math::{Pose, rotation};

/// Where a frame is in the world.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kinelet_pose {
    /// Its origin, m.
    pub position: [f32; 3],
    /// A quaternion: w, x, y, z. One that is given is normalised.
    pub rotation: [f32; 4],
}

/// A twist (m/s, rad/s) or a wrench (N, N m).
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kinelet_spatial {
    /// The velocity or the force.
    pub linear: [f32; 3],
    /// The angular velocity or the torque.
    pub angular: [f32; 3],
}

impl kinelet_pose {
    pub(crate) fn of(Pose { position, rotation }: Pose<f32>) -> Self {
        Self {
            position: position.into(),
            rotation: [rotation.w, rotation.i, rotation.j, rotation.k],
        }
    }

    pub(crate) fn checked(&self) -> Outcome<Pose<f32>> {
        let [w, x, y, z] = self.rotation;
        Ok(Pose::new(self.position, rotation::from_wxyz(w, x, y, z).ok_or(KINELET_ERROR_INVALID)?))
    }
}
