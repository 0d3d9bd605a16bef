//! A PWM input for each half of a bridge.

use embedded_hal::pwm::SetDutyCycle;

use super::{BridgeError, set_duty};
use crate::{BridgeState, Direction, MotorDriver};

/// A bridge with two inputs, where both low coasts, both high brakes, and the first alone high
/// drives forward.
///
/// It alternates between driving and braking ("slow decay"), so that the mean voltage is
/// proportional to the duty, as [`TorqueMap`](crate::TorqueMap) assumes.
///
/// The drive is the difference of the inputs. So when one cannot be written, the other is given the
/// same duty: a bridge with an input stuck high brakes, even when it is told to coast.
#[derive(Debug)]
pub struct DualPwm<A, B> {
    first: A,
    second: B,
    /// The last duty that each channel took, out of [`BridgeState::FULL`].
    duties: [u16; 2],
    /// The channel whose write failed in the last call.
    failed: Option<Channel>,
}

#[derive(Clone, Copy, Debug)]
enum Channel {
    First,
    Second,
}

impl Channel {
    const fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

impl<A, B> DualPwm<A, B> {
    /// From two channels of one timer, both at 0%. Nothing is written until the first drive.
    pub const fn new(first: A, second: B) -> Self {
        Self { first, second, duties: [0; 2], failed: None }
    }

    /// Gives back the channels, as they are.
    pub fn release(self) -> (A, B) {
        (self.first, self.second)
    }
}

impl<A: SetDutyCycle, B: SetDutyCycle> DualPwm<A, B> {
    fn write(&mut self, channel: Channel, duty: u16) -> Result<(), BridgeError> {
        match channel {
            Channel::First => set_duty(&mut self.first, duty)?,
            Channel::Second => set_duty(&mut self.second, duty)?,
        }
        self.duties[channel as usize] = duty;
        Ok(())
    }

    /// Gives `channel` the duty of the other.
    fn follow(&mut self, channel: Channel) -> Result<(), BridgeError> {
        self.write(channel, self.duties[channel.other() as usize])
    }

    /// The channel to write first: one that is in doubt, so that its partner never moves away from
    /// it, or else the one that leaves less drive between the two writes.
    fn leader(&self, [first, second]: [u16; 2]) -> Channel {
        let gentler = first.abs_diff(self.duties[1]) <= second.abs_diff(self.duties[0]);
        self.failed.unwrap_or(if gentler { Channel::First } else { Channel::Second })
    }
}

impl<A: SetDutyCycle, B: SetDutyCycle> MotorDriver for DualPwm<A, B> {
    type Error = BridgeError;

    fn drive(&mut self, drive: BridgeState) -> Result<(), BridgeError> {
        const FULL: u16 = BridgeState::FULL;
        let duties = match drive {
            BridgeState::Coast => [0, 0],
            BridgeState::Brake => [FULL, FULL],
            BridgeState::Pwm { direction: Direction::Forward, duty } => [FULL, FULL - duty],
            BridgeState::Pwm { direction: Direction::Reverse, duty } => [FULL - duty, FULL],
        };
        let leader = self.leader(duties);
        for channel in [leader, leader.other()] {
            if let Err(error) = self.write(channel, duties[channel as usize]) {
                self.failed = Some(channel);
                // The first failure is the one to report.
                _ = self.follow(channel.other()).or_else(|_| self.follow(channel));
                return Err(error);
            }
        }
        self.failed = None;
        Ok(())
    }
}
