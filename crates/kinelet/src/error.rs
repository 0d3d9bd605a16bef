//! One error type for code that uses several layers.

use core::fmt;

macro_rules! errors {
    ($($(#[doc = $doc:literal])* $(#[cfg($on:meta)])? $name:ident($inner:ty),)*) => {
        /// An error of one of the layers, so that `?` works across them without a heap.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Error {
            $($(#[doc = $doc])* $(#[cfg($on)])? $name($inner),)*
        }

        impl fmt::Display for Error {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $($(#[cfg($on)])? Self::$name(error) => error.fmt(f),)*
                }
            }
        }

        $(
            $(#[cfg($on)])?
            impl From<$inner> for Error {
                fn from(error: $inner) -> Self {
                    Self::$name(error)
                }
            }
        )*
    };
}

errors! {
    /// The processor's arithmetic would not give a host's bits.
    Arithmetic(kinelet_math::ArithmeticError),
    /// State could not be saved or restored.
    State(kinelet_state::StateError),
    /// A recorder refused a call.
    Recorder(kinelet_state::RecorderError),
    /// A timer's or a counter's reading was out of its range.
    Range(kinelet_state::RangeError),
    /// A shape or its mass was refused.
    #[cfg(feature = "shape")]
    Shape(kinelet_shape::ShapeError),
    /// A measure refused a sample.
    #[cfg(feature = "measure")]
    Measure(kinelet_measure::MeasureError),
    /// A law of friction or restitution was refused.
    #[cfg(feature = "solver")]
    Law(kinelet_solver::LawError),
    /// A solver refused its problem.
    #[cfg(feature = "solver")]
    Solve(kinelet_solver::SolveError),
    /// A row could not be saved or loaded.
    #[cfg(feature = "solver")]
    Archive(kinelet_solver::ArchiveError),
    /// A rigid body refused a call, or its step failed.
    #[cfg(feature = "rigid")]
    Rigid(kinelet_rigid::RigidError),
    /// A setting of a motor or a loop was refused.
    #[cfg(feature = "hal")]
    Setting(kinelet_hal::SettingError),
    /// An encoder's data was not believed.
    #[cfg(feature = "hal")]
    Sample(kinelet_hal::BadSample),
    /// A call on a robot was refused.
    #[cfg(feature = "robot")]
    Robot(kinelet_robot::RobotError),
    /// A world refused a call.
    #[cfg(feature = "world")]
    World(kinelet_world::Error),
    /// A world's step failed.
    #[cfg(feature = "world")]
    Fault(kinelet_world::Fault),
    /// A snapshot was refused.
    #[cfg(feature = "world")]
    Snapshot(kinelet_world::SnapshotError),
    /// A step could not be linearised.
    #[cfg(feature = "world")]
    Linearize(kinelet_world::LinearizeError),
    /// A quadratic program was refused.
    #[cfg(feature = "solver")]
    Qp(kinelet_solver::qp::QpError),
    /// A move was refused.
    #[cfg(feature = "control")]
    Move(kinelet_control::MoveError),
    /// A regulator, a filter or a predictive controller was refused.
    #[cfg(feature = "control")]
    Control(kinelet_control::ControlError),
}

impl core::error::Error for Error {}
