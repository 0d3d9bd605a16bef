//! The description of a coupler.

use kinelet_math::{Pose, Real, Vector3, max, min};
use kinelet_state::Time;

use super::HapticDevice;
use super::device::Drive;
use crate::body::checked_pose;
use crate::error::{finite, invalid, non_negative, positive, require};
use crate::{BodyHandle, Error, World};

/// How a [`Coupler`](crate::Coupler) ties a tool to a device.
///
/// Gains are as the tool feels them, in the world. Caps are as the device gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CouplerDef<T: Real> {
    pub(super) tool: BodyHandle,
    pub(super) point: Option<Vector3<T>>,
    device: Option<HapticDevice<T>>,
    period: Time,
    linear: (Option<T>, Option<T>),
    angular: (Option<T>, Option<T>),
    pub(super) axes: [bool; 6],
    pub(super) max_force: T,
    pub(super) max_torque: T,
    pub(super) scale: T,
    pub(super) force_scale: T,
    pub(super) offset: Pose<T>,
    pub(super) engage_time: Time,
}

impl<T: Real> CouplerDef<T> {
    /// A coupler to the centre of mass of `tool`, a dynamic body, on all six axes.
    pub const fn new(tool: BodyHandle) -> Self {
        Self {
            tool,
            point: None,
            device: None,
            period: Time::from_millis(1),
            linear: (None, None),
            angular: (None, None),
            axes: [true; 6],
            max_force: T::INFINITY,
            max_torque: T::INFINITY,
            scale: T::ONE,
            force_scale: T::ONE,
            offset: Pose::IDENTITY,
            engage_time: Time::from_millis(500),
        }
    }

    /// Holds the tool at `point` (m, body frame).
    #[must_use]
    pub fn at(mut self, point: impl Into<Vector3<T>>) -> Self {
        self.point = Some(point.into());
        self
    }

    /// The device, which bounds the default gains so that it stays passive. Without one they
    /// follow from the tool alone, which suits only a simulated hand.
    ///
    /// For a device without torques, angular gains also follow from the tool alone: the tool turns
    /// with the handle, unless [`position_only`](Self::position_only) frees it.
    #[must_use]
    pub const fn device(mut self, device: HapticDevice<T>) -> Self {
        self.device = Some(device);
        self
    }

    /// The period of the loop, for the default gains. Default 1 ms.
    #[must_use]
    pub const fn period(mut self, period: Time) -> Self {
        self.period = period;
        self
    }

    /// The stiffness, N/m. The default is the most that the device renders passively, and that
    /// swings neither it nor the tool through more than a quarter of a radian in a period.
    #[must_use]
    pub const fn stiffness(mut self, stiffness: T) -> Self {
        self.linear.0 = Some(stiffness);
        self
    }

    /// The damping, N·s/m, on the velocity relative to the hand. The default is critical, or as
    /// much as the device renders passively if that is less.
    #[must_use]
    pub const fn damping(mut self, damping: T) -> Self {
        self.linear.1 = Some(damping);
        self
    }

    /// As [`stiffness`](Self::stiffness), in N·m/rad, from the tool's least moment of inertia.
    #[must_use]
    pub const fn angular_stiffness(mut self, stiffness: T) -> Self {
        self.angular.0 = Some(stiffness);
        self
    }

    /// As [`damping`](Self::damping), in N·m·s/rad.
    #[must_use]
    pub const fn angular_damping(mut self, damping: T) -> Self {
        self.angular.1 = Some(damping);
        self
    }

    /// Which of the device's base axes are coupled: along x, y and z, then about them. The tool
    /// is free on the others, and the device gets nothing there.
    #[must_use]
    pub const fn axes(mut self, coupled: [bool; 6]) -> Self {
        self.axes = coupled;
        self
    }

    /// Leaves out the three rotations: the device gives a position and gets a force.
    #[must_use]
    pub const fn position_only(self) -> Self {
        self.axes([true, true, true, false, false, false])
    }

    /// The most force, N, that the device is asked for. The pull on the tool gives way with it,
    /// and the direction is kept. Default: no cap.
    #[must_use]
    pub const fn max_force(mut self, force: T) -> Self {
        self.max_force = force;
        self
    }

    /// As [`max_force`](Self::max_force), in N·m.
    #[must_use]
    pub const fn max_torque(mut self, torque: T) -> Self {
        self.max_torque = torque;
        self
    }

    /// The metres that the hand moves in the world for each at the device. Default 1.
    ///
    /// Angles are not scaled, so torques to the device are divided by this. Otherwise a lever in
    /// the world would make energy.
    #[must_use]
    pub const fn scale(mut self, scale: T) -> Self {
        self.scale = scale;
        self
    }

    /// The newtons at the device for each in the world. Default 1.
    #[must_use]
    pub const fn force_scale(mut self, scale: T) -> Self {
        self.force_scale = scale;
        self
    }

    /// The pose of the device's base in the world. Default: the world's own frame.
    #[must_use]
    pub const fn offset(mut self, offset: Pose<T>) -> Self {
        self.offset = offset;
        self
    }

    /// How long engaging takes: the tool glides from where it is to the hand, while the wrench to
    /// the device fades in. Default 0.5 s. Zero applies the whole spring at once.
    #[must_use]
    pub const fn engage_time(mut self, time: Time) -> Self {
        self.engage_time = time;
        self
    }

    /// This definition checked, with the linear and the angular stiffness and damping.
    pub(super) fn resolve(mut self, world: &World<'_, T>) -> Result<(Self, [(T, T); 2]), Error> {
        let body = world.find_body(self.tool)?;
        require(body.is_dynamic(), "tool", "be a dynamic body")?;
        require(self.period != Time::ZERO, "period", "be positive")?;
        positive(self.max_force, "max_force")?;
        positive(self.max_torque, "max_torque")?;
        for (scale, name) in [(self.scale, "scale"), (self.force_scale, "force_scale")] {
            require(scale > T::ZERO && scale < T::INFINITY, name, "be finite and positive")?;
        }
        for (gain, name) in [
            (self.linear.0, "stiffness"),
            (self.linear.1, "damping"),
            (self.angular.0, "angular_stiffness"),
            (self.angular.1, "angular_damping"),
        ] {
            non_negative(gain.unwrap_or(T::ZERO), name)?;
        }
        finite(self.point.iter().flatten(), "point")?;
        self.offset = checked_pose(&self.offset)
            .map_err(|_| invalid("offset", "be finite, with a unit rotation"))?;
        self.point = self.point.filter(|point| *point != body.center());

        let moments = body.inertia.principal.values;
        let moment = max(min(moments.x, min(moments.y, moments.z)), T::MIN_POSITIVE);
        let period = self.period.seconds();
        let linear = self.device.map_or(Drive::IDEAL, |device| device.linear);
        let angular = self.device.and_then(|device| device.angular).unwrap_or(Drive::IDEAL);
        let linear = linear.in_world(self.force_scale * self.scale)?;
        let angular = angular.in_world(self.force_scale / self.scale)?;
        let gains = [
            linear.gains(body.inertia.given.mass(), period, self.linear, "stiffness")?,
            angular.gains(moment, period, self.angular, "angular_stiffness")?,
        ];
        Ok((self, gains))
    }

    /// The torque at the device for each N·m in the world; zero if it gives none.
    pub(super) fn torque_scale(&self) -> T {
        let gives_torque = self.device.is_none_or(|device| device.angular.is_some());
        if gives_torque { self.force_scale / self.scale } else { T::ZERO }
    }
}
