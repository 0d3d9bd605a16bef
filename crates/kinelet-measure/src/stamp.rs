//! The time of a measure's last good sample.

use kinelet_state::Time;

use crate::MeasureError;

/// The time of the last good sample. "None yet" is the latest time there is, so that an ordinary
/// sample passes one comparison and not two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(pub(crate) Time);

impl Stamp {
    pub(crate) const NEVER: Self = Self(Time::MAX);

    /// The time from the last sample to `now`; `None` if this is the first.
    pub(crate) fn until(self, now: Time) -> Result<Option<Time>, MeasureError> {
        if now > self.0 {
            return Ok(Some(Time::from_nanos(now.as_nanos() - self.0.as_nanos())));
        }
        core::hint::cold_path();
        match self {
            Self::NEVER => Ok(None),
            Self(last) if last == now => Ok(Some(Time::ZERO)),
            _ => Err(MeasureError::TimeReversed),
        }
    }
}
