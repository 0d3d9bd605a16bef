//! A joint's gearbox, motor and encoder, as the drives file gives them.

use super::generated::{COUPLINGS, DRIVES, ENCODERS, MODEL};
use super::mechanism::tree_index;
use crate::pointers::{bytes, copy, given, place};
use crate::status::kinelet_status::*;
use crate::status::{Outcome, kinelet_status, run};
use core::ffi::c_void;
use kinelet::math::abs;
use kinelet::measure::WrappingCounter;
use kinelet::robot::{Drive, DriveDef, EncoderSide, RobotError};

/// Turns one joint's encoder counts into its position, and its torque into motor current. The joint
/// has no position until `kinelet_drive_find_turn`, `kinelet_drive_home` or
/// `kinelet_drive_trust_zero` has started its encoder, and has none again if one of those fails.
pub struct kinelet_drive {
    drive: Drive<f32>,
    /// With the file's zero, which starting the encoder moves in `drive`.
    definition: DriveDef<f32>,
    encoder: Option<EncoderSide<f32>>,
    /// The joint's, unless other joints turn the encoder too.
    limits: Option<[f32; 2]>,
    takes: Takes,
}

/// What the numbers from an encoder are.
enum Takes {
    Nothing,
    Counts,
    Readings(WrappingCounter),
}

#[unsafe(no_mangle)]
static KINELET_DRIVE_BYTES: usize = bytes::<kinelet_drive>(0);

/// A torque as a drive can give it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kinelet_command {
    /// The motor's current, A. With no torque constant in the files, it is the motor's torque.
    pub current: f32,
    /// The joint's torque after the limit: what to feed the observer or an anti-windup.
    pub torque: f32,
    /// Whether the current limit changed the torque.
    pub saturated: bool,
}

impl kinelet_drive {
    /// Forgets where the encoder is, so that a start that fails leaves no old zero in use.
    fn stop(&mut self) -> Outcome<EncoderSide<f32>> {
        self.takes = Takes::Nothing;
        self.encoder.ok_or(KINELET_ERROR_DRIVE)
    }

    fn start_counting(&mut self, definition: DriveDef<f32>) -> Outcome {
        self.stop()?;
        (self.drive, self.takes) = (Drive::new(definition)?, Takes::Counts);
        Ok(())
    }
}

/// Gives C the value that `body` makes, or zero if it fails or that is not finite.
fn deliver(out: Option<&mut f32>, body: impl FnOnce() -> Outcome<f32>) -> kinelet_status {
    run(|| {
        let out = given(out)?;
        *out = 0.0;
        let value = body()?;
        RobotError::check_finite(&[value])?;
        *out = value;
        Ok(())
    })
}

fn take_reading(counter: &mut WrappingCounter, reading: i64) -> Outcome<i64> {
    let reading = u64::try_from(reading).map_err(|_| KINELET_ERROR_READING)?;
    counter.update(reading).map_err(|_| KINELET_ERROR_READING)
}

/// The drive of the `joint` that has this index in the robot's `v`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_drive_init(
    memory: *mut c_void,
    bytes: usize,
    joint: usize,
    drive: Option<&mut *mut kinelet_drive>,
) -> kinelet_status {
    let make = |_| {
        let index = tree_index(joint).ok_or(KINELET_ERROR_UNKNOWN)?;
        let coordinate = MODEL.coordinates().get(index).ok_or(KINELET_ERROR_UNKNOWN)?;
        let definition = DRIVES.get(index).copied().flatten().ok_or(KINELET_ERROR_DRIVE)?;
        let encoder = ENCODERS.get(index).copied().flatten();
        let is_shared = matches!(encoder, Some(EncoderSide::Motor(_)))
            && COUPLINGS.iter().any(|coupling| coupling.motor == index);
        let limits = (!is_shared).then(|| [coordinate.lower(), coordinate.upper()]);
        let drive = Drive::new(definition)?;
        Ok(kinelet_drive { drive, definition, encoder, limits, takes: Takes::Nothing })
    };
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), drive, 0, make) })
}

/// Starts an absolute encoder from its first `reading`, in the one turn that puts the joint within
/// `limits`: two values, the lower and the upper. Null gives the joint's own. A joint may be beyond a
/// limit by 2% of the encoder's turn; with no limits, and one turn of the encoder to its own, it is
/// within +-pi. Behind most gearboxes the turn is ambiguous, as it is with null on a coupled motor:
/// home the joint, or park it and give limits around that pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_drive_find_turn(
    drive: Option<&mut kinelet_drive>,
    reading: i64,
    limits: *const f32,
) -> kinelet_status {
    run(|| {
        let it = given(drive)?;
        let (EncoderSide::Motor(counts) | EncoderSide::Joint(counts)) = it.stop()? else {
            return Err(KINELET_ERROR_INVALID);
        };
        let counter = WrappingCounter::with_modulus(abs(counts) as u64);
        let mut counter = counter.ok_or(KINELET_ERROR_INVALID)?;
        let count = take_reading(&mut counter, reading)?;
        let [lower, upper] = match limits.is_null() {
            true => it.limits.ok_or(KINELET_ERROR_AMBIGUOUS)?,
            // SAFETY: the header's contract.
            false => unsafe { copy(limits, 2) }?,
        };
        it.drive = Drive::new(it.definition)?;
        it.drive.find_turn(count, lower, upper).map_err(|error| match error {
            RobotError::Invalid { parameter: "the limits", .. } => KINELET_ERROR_AMBIGUOUS,
            RobotError::Invalid { parameter: "the first reading", .. } => {
                KINELET_ERROR_OUT_OF_LIMITS
            }
            _ => error.into(),
        })?;
        it.takes = Takes::Readings(counter);
        Ok(())
    })
}

/// Starts an encoder that has this `count`, with whole turns, when the joint is at `position`.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_drive_home(
    drive: Option<&mut kinelet_drive>,
    count: i64,
    position: f32,
) -> kinelet_status {
    run(|| given(drive).and_then(|it| it.start_counting(it.definition.zero(count, position))))
}

/// Starts an encoder whose count already has its whole turns from the drives file's zero.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_drive_trust_zero(drive: Option<&mut kinelet_drive>) -> kinelet_status {
    run(|| given(drive).and_then(|it| it.start_counting(it.definition)))
}

/// The joint's `position`, from its encoder's `count` with whole turns. After
/// `kinelet_drive_find_turn`, give it the plain readings instead, less than half a turn apart, and it
/// counts the turns. Unless it is null, `unwrapped` gets the count with whole turns, for an
/// estimator. For an encoder on a coupled motor, the position includes the other joints' shares.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_drive_position(
    drive: Option<&mut kinelet_drive>,
    count: i64,
    position: Option<&mut f32>,
    unwrapped: Option<&mut i64>,
) -> kinelet_status {
    deliver(position, || {
        let it = given(drive)?;
        it.encoder.ok_or(KINELET_ERROR_DRIVE)?;
        let count = match &mut it.takes {
            Takes::Nothing => return Err(KINELET_ERROR_NOT_STARTED),
            Takes::Counts => count,
            Takes::Readings(counter) => take_reading(counter, count)?,
        };
        if let Some(unwrapped) = unwrapped {
            *unwrapped = count;
        }
        Ok(it.drive.position(count))
    })
}

/// The joint's velocity, from its encoder's. That of one count a second is an estimator's `unit`.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_drive_velocity(
    drive: Option<&kinelet_drive>,
    counts_per_second: f32,
    velocity: Option<&mut f32>,
) -> kinelet_status {
    deliver(velocity, || {
        let it = given(drive)?;
        it.encoder.ok_or(KINELET_ERROR_DRIVE)?;
        Ok(it.drive.velocity(counts_per_second))
    })
}

/// The motor's current for a joint's `torque`, within the drive's limit, and whether that cut it.
/// After an error, the command is zeros.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_drive_command(
    drive: Option<&kinelet_drive>,
    torque: f32,
    command: Option<&mut kinelet_command>,
) -> kinelet_status {
    run(|| {
        let command = given(command)?;
        *command = kinelet_command { current: 0.0, torque: 0.0, saturated: false };
        let made = given(drive)?.drive.command(torque)?;
        let (current, torque, saturated) = (made.current(), made.torque(), made.is_saturated());
        *command = kinelet_command { current, torque, saturated };
        Ok(())
    })
}

/// The joint's torque that a `current` makes, before friction.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_drive_torque(
    drive: Option<&kinelet_drive>,
    current: f32,
    torque: Option<&mut f32>,
) -> kinelet_status {
    deliver(torque, || Ok(given(drive)?.drive.torque(current)))
}
