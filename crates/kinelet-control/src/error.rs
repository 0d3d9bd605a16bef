//! Why a regulator, a filter or a predictive controller was refused.

use core::fmt;

use kinelet_solver::qp::QpError;

/// Why an [`Lqr`](crate::Lqr), a [`KalmanGain`](crate::KalmanGain), a
/// [`ReducedModel`](crate::ReducedModel) or a call on an [`Mpc`](crate::Mpc) was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ControlError {
    /// A size, a value or the memory is wrong.
    Input(QpError),
    /// The inputs cannot move some motion that does not die away by itself.
    Unstabilizable,
    /// The cost ignores some motion that neither grows nor dies away, so the best gain does too.
    Unweighted,
    /// The measurements do not show some motion that does not die away by itself.
    Undetectable,
    /// The process noise does not reach some motion that neither grows nor dies away, so the best
    /// filter stops correcting it.
    Unexcited,
    /// A coordinate that was listed as a freedom cannot move apart from those before it.
    Held {
        /// Its index.
        coordinate: usize,
    },
    /// The machine can move in a way that the listed freedoms leave out.
    Free {
        /// The index of a coordinate that moves so.
        coordinate: usize,
    },
}

impl From<QpError> for ControlError {
    fn from(error: QpError) -> Self {
        Self::Input(error)
    }
}

impl fmt::Display for ControlError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::Input(error) => return error.fmt(f),
            Self::Held { coordinate } => {
                return write!(
                    f,
                    "coordinate {coordinate} is held by the contacts, or follows the freedoms \
                     before it; leave it out of the freedoms"
                );
            }
            Self::Free { coordinate } => {
                return write!(
                    f,
                    "coordinate {coordinate} can move while the freedoms stay still; add it to \
                     them or, if it slips or lifts off, linearise with a smaller perturbation"
                );
            }
            Self::Unstabilizable => {
                "the pair (a, b) cannot be stabilised: no input reaches some motion that does not \
                 die away; add an input, or leave that motion out of the state, as a reduced \
                 model does for a machine that rolls or stands"
            }
            Self::Unweighted => {
                "q gives no weight to some motion that does not die away, so the best gain would \
                 not stabilise it; weight every position"
            }
            Self::Undetectable => {
                "the pair (a, c) is not detectable: no measurement shows some motion that does not \
                 die away; add a measurement, or leave that motion out of the state"
            }
            Self::Unexcited => {
                "the process noise does not reach some motion that does not die away, so the best \
                 filter would not correct it; give every state some noise"
            }
        };
        write!(f, "{cause} (in f32, a time constant of over 250,000 steps counts as endless)")
    }
}

impl core::error::Error for ControlError {}
