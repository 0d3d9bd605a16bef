//! The range of duties that an amplifier accepts.

use crate::{BridgeState, SettingError};

/// The duties at the two ends of an amplifier's input, such as 10% and 90%.
///
/// It belongs to the driver and not to the [`TorqueMap`](crate::TorqueMap), so that coasting,
/// braking and failing all give the amplifier's own zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct PwmWindow {
    /// Both out of [`BridgeState::FULL`].
    start: u16,
    end: u16,
}

impl PwmWindow {
    /// From 0 to 100%.
    pub const WHOLE: Self = Self { start: 0, end: BridgeState::FULL };

    /// From two fractions of the period. `start` is zero for a [`PwmDirection`](crate::PwmDirection),
    /// and full reverse for a [`BipolarPwm`](crate::BipolarPwm). `end` is full drive, and is the
    /// lower of the two if the input is inverted.
    pub const fn new(start: f32, end: f32) -> Result<Self, SettingError> {
        const FULL: f32 = BridgeState::FULL as f32;
        let window = Self { start: (start * FULL + 0.5) as u16, end: (end * FULL + 0.5) as u16 };
        if start >= 0.0 && start <= 1.0 && end >= 0.0 && end <= 1.0 && window.start != window.end {
            Ok(window)
        } else {
            Err(SettingError::new("PWM window", "two different duties from 0 to 1"))
        }
    }

    /// The duty that is `fraction` of the way through, both out of [`BridgeState::FULL`].
    pub(super) const fn duty(self, fraction: u16) -> u16 {
        const FULL: u32 = BridgeState::FULL as u32;
        let (start, end, fraction) = (self.start as u32, self.end as u32, fraction as u32);
        ((start * (FULL - fraction) + end * fraction + FULL / 2) / FULL) as u16
    }
}
