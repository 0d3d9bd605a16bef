//! Why a sample was refused.

use core::fmt;

/// Why a sample was refused, or a value could not be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MeasureError {
    /// A sample or a setting is infinite or NaN, or would make the result so. It was skipped.
    NotFinite,
    /// The sample is earlier than the one before. It was skipped.
    TimeReversed,
    /// The history has too few slots for the delay or the fit. The value was not updated.
    HistoryTooShort,
    /// A measure of counts, such as [`EdgeTiming`](crate::EdgeTiming), has an operand that does not
    /// count.
    NotCounted,
}

impl fmt::Display for MeasureError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotFinite => {
                "the sample, or the result it gives, is infinite or NaN; check the sensor and the \
                 measure's settings"
            }
            Self::TimeReversed => {
                "the sample is earlier than the one before; pass a wrapping timer through `Timer`, \
                 and `reset` the measure when its clock restarts"
            }
            Self::HistoryTooShort => {
                "the history is too short; a delay needs a slot for each sample within it and two \
                 more, a line two slots and a parabola three"
            }
            Self::NotCounted => {
                "the measure needs an operand that counts; use `Counts` or `Quantize`"
            }
        })
    }
}

impl core::error::Error for MeasureError {}
