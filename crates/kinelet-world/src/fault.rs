//! Why a step failed.

use core::fmt;

use kinelet_state::StateError;

use crate::{BodyHandle, Error, JointHandle, RobotHandle};

/// A step that failed.
///
/// Bodies, joints and the clock stay at the last good step. Further steps do nothing and return
/// the same fault until [`World::clear_fault`](crate::World::clear_fault). Lent components are
/// the caller's, and are not wound back.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
// With a one-byte tag, every step's result would be copied byte by byte.
#[repr(u32)]
pub enum Fault {
    /// A body's state would have become NaN or infinite.
    #[non_exhaustive]
    NotFinite {
        /// The first such body.
        body: BodyHandle,
    },
    /// A body moves too fast, or is too stiffly held, for
    /// [`Settings::max_substeps`](crate::Settings::max_substeps) to follow it.
    #[non_exhaustive]
    TooFast {
        /// The body whose error was the largest.
        body: BodyHandle,
    },
    /// A joint that closes a loop stayed open by more than [`Settings::gap_limit`](crate::Settings::gap_limit).
    #[non_exhaustive]
    Gap {
        /// The first such joint.
        joint: JointHandle,
        /// Its error, m, with any misalignment counted as an arc at the bodies' size.
        gap: f32,
        /// The most allowed, m.
        limit: f32,
    },
    /// A robot's state would have become NaN or infinite.
    #[non_exhaustive]
    RobotNotFinite {
        /// The first such robot.
        robot: RobotHandle,
    },
    /// As [`TooFast`](Self::TooFast), for a robot's joint.
    #[non_exhaustive]
    RobotTooFast {
        /// The first such robot.
        robot: RobotHandle,
    },
    /// The world's energy would have passed its [limit](crate::World::set_energy_limit).
    #[non_exhaustive]
    Energy {
        /// Its kinetic plus its potential energy, J.
        energy: f32,
        /// The most allowed, J.
        limit: f32,
    },
    /// Within a few seconds, jointed bodies have gained half of their kinetic energy beyond the work done
    /// on them, and no shorter substep stopped that.
    Unstable,
    /// The world refused a force or row of a lent component.
    Component(Error),
    /// A lent component's state could not be advanced.
    ComponentState(StateError),
}

impl Fault {
    /// The body at fault, if it is one.
    pub const fn body(&self) -> Option<BodyHandle> {
        match *self {
            Self::NotFinite { body } | Self::TooFast { body } => Some(body),
            _ => None,
        }
    }

    /// The joint at fault, if it is one.
    pub const fn joint(&self) -> Option<JointHandle> {
        match *self {
            Self::Gap { joint, .. } => Some(joint),
            _ => None,
        }
    }

    /// The robot at fault, if it is one.
    pub const fn robot(&self) -> Option<RobotHandle> {
        match *self {
            Self::RobotNotFinite { robot } | Self::RobotTooFast { robot } => Some(robot),
            _ => None,
        }
    }

    /// What happened and what to try, without what it happened to: for a caller that has names.
    pub fn explanation(&self) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| {
            match self {
            Self::NotFinite { .. } => {
                f.write_str("its state is no longer finite; check the forces on it")
            }
            Self::TooFast { .. } | Self::RobotTooFast { .. } => f.write_str(
                "it moves too fast for the most substeps allowed; check what drives it, or use a \
                 shorter step or a higher `max_substeps`",
            ),
            Self::Gap { gap, limit, .. } => write!(
                f,
                "it is open by {gap:.2e} m, over the limit of {limit:.2e} m; look for joints, \
                 motors or poses that contradict each other"
            ),
            Self::RobotNotFinite { .. } => f.write_str(
                "its state is no longer finite; check its torques, and that every joint moves some \
                 mass",
            ),
            Self::Energy { energy, limit } => write!(
                f,
                "the energy would be {energy:.3e} J, over the limit of {limit:.3e} J; check what \
                 drives the world"
            ),
            Self::Unstable => f.write_str(
                "jointed bodies gain energy that nothing gives them; look for a loop that is jammed, or \
                 whose joints contradict each other",
            ),
            Self::Component(error) => write!(f, "a lent component was refused: {error}"),
            Self::ComponentState(error) => write!(f, "a lent component's state failed: {error}"),
        }
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(body) = self.body() {
            write!(f, "{body}: ")?;
        }
        if let Some(joint) = self.joint() {
            write!(f, "{joint}: ")?;
        }
        if let Some(robot) = self.robot() {
            write!(f, "{robot}: ")?;
        }
        write!(f, "{}", self.explanation())
    }
}

impl core::error::Error for Fault {}
