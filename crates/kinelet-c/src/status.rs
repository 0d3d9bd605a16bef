//! What calls return.

use core::ffi::{CStr, c_char};
use kinelet::measure::MeasureError;
use kinelet::robot::RobotError;
use kinelet::world::{self, SnapshotError};

/// How a call ended. Zero is success.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum kinelet_status {
    /// Done.
    KINELET_OK = 0,
    /// A pointer is null.
    KINELET_ERROR_NULL = 1,
    /// An array has the wrong length.
    KINELET_ERROR_LENGTH = 2,
    /// A block of memory is too small.
    KINELET_ERROR_MEMORY = 3,
    /// There is no such name or index.
    KINELET_ERROR_UNKNOWN = 4,
    /// A value is not finite, or is out of its range.
    KINELET_ERROR_INVALID = 5,
    /// A joint moves no mass.
    KINELET_ERROR_MASSLESS = 6,
    /// A step failed, and the scene holds its last good state.
    KINELET_ERROR_FAULT = 7,
    /// A snapshot is damaged, or is of another scene.
    KINELET_ERROR_SNAPSHOT = 8,
    /// A sample is earlier than the one before.
    KINELET_ERROR_TIME = 9,
    /// A closed chain cannot be at these positions, or is singular on the way there.
    KINELET_ERROR_UNREACHABLE = 10,
    /// A move's target is outside its limits, or it would pass one on the way.
    KINELET_ERROR_LIMITS = 11,
    /// No gain stabilises the model with these weights or this noise.
    KINELET_ERROR_NO_GAIN = 12,
    /// The listed freedoms are too many or too few.
    KINELET_ERROR_FREEDOMS = 13,
    /// The joint has no drive, or its drive has no encoder.
    KINELET_ERROR_DRIVE = 14,
    /// An encoder has not been started, so its turn is not known.
    KINELET_ERROR_NOT_STARTED = 15,
    /// An absolute encoder's reading fits more than one position within the limits.
    KINELET_ERROR_AMBIGUOUS = 16,
    /// An absolute encoder's reading fits no position within the limits.
    KINELET_ERROR_OUT_OF_LIMITS = 17,
    /// An absolute encoder's reading is not within its counts a turn.
    KINELET_ERROR_READING = 18,
    /// The processor takes or gives subnormal numbers as zero.
    KINELET_ERROR_SUBNORMAL = 19,
    /// The processor does not round to nearest.
    KINELET_ERROR_ROUNDING = 20,
}

use kinelet_status::*;

pub(crate) type Outcome<T = ()> = Result<T, kinelet_status>;

/// What a status means, and what to check. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_message(status: i32) -> *const c_char {
    let message: &CStr = match status {
        0 => c"no error",
        1 => c"a pointer is null",
        2 => c"an array's length is not the one that the scene or the robot has",
        3 => c"the memory is too small; give it the KINELET_*_BYTES of kinelet_sizes.h",
        4 => c"there is no such name or index; check the files that the library was built with",
        5 => c"a value is NaN, infinite or out of its range; check measurements and settings",
        6 => c"a joint moves no mass; give its link an inertia or its joint a rotor inertia",
        7 => c"a step failed, and the scene holds its last good state until the fault is cleared",
        8 => c"the snapshot is damaged, cut short, or of another scene",
        9 => c"the sample is earlier than the one before; extend a wrapping timer to 64 bits",
        10 => c"the closed chain is out of reach or singular there; check its encoders' zeros",
        11 => c"the target is outside the limits, or the axis is too fast to stop within them",
        12 => c"no gain is stable; some lasting motion has no input, measurement, weight or noise",
        13 => c"list one coordinate for each way in which the machine can move, and no other",
        14 => c"the joint has no drive or no encoder; give it one in the drives file",
        15 => c"the encoder's turn is not known; find it, home the joint, or trust the file's zero",
        16 => c"the reading fits several turns; home the joint, or park it and give narrow limits",
        17 => c"the reading is outside the joint's limits; check the encoder's zero and sign",
        18 => c"an absolute encoder's reading must be from 0 to one less than its counts a turn",
        19 => c"subnormals are flushed to zero; clear FZ in FPSCR and FPDSCR, or avoid ROM floats",
        20 => c"results are not rounded to nearest; clear RMode in FPSCR and FPDSCR",
        _ => c"not a status",
    };
    message.as_ptr()
}

/// Runs the body of a call, in which `?` returns a status.
#[inline(always)]
pub(crate) fn run(body: impl FnOnce() -> Outcome) -> kinelet_status {
    body().err().unwrap_or(KINELET_OK)
}

impl From<RobotError> for kinelet_status {
    fn from(error: RobotError) -> Self {
        match error {
            RobotError::Length { .. } => KINELET_ERROR_LENGTH,
            RobotError::Memory { .. } => KINELET_ERROR_MEMORY,
            RobotError::UnknownFrame => KINELET_ERROR_UNKNOWN,
            RobotError::Massless { .. } => KINELET_ERROR_MASSLESS,
            RobotError::Unreachable | RobotError::Singular => KINELET_ERROR_UNREACHABLE,
            _ => KINELET_ERROR_INVALID,
        }
    }
}

impl From<world::Error> for kinelet_status {
    fn from(_: world::Error) -> Self {
        KINELET_ERROR_INVALID
    }
}

impl From<SnapshotError> for kinelet_status {
    fn from(_: SnapshotError) -> Self {
        KINELET_ERROR_SNAPSHOT
    }
}

impl From<MeasureError> for kinelet_status {
    fn from(error: MeasureError) -> Self {
        match error {
            MeasureError::TimeReversed => KINELET_ERROR_TIME,
            _ => KINELET_ERROR_INVALID,
        }
    }
}
