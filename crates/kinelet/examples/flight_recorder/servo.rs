//! A position servo with a flight recorder. This file needs no `std`, and also runs on the chip.

use kinelet::Error;
use kinelet::measure::{Counts, Feed, Input, Integrate, TrackingLoop};
use kinelet::state::{Channel, Recorder, RecorderDef, SizedState, Time};

const RADIANS_A_COUNT: f32 = core::f32::consts::TAU / 4096.0;
const MAX_TORQUE: f32 = 2.0;

/// The encoder's estimator, and the integral of the error.
pub(crate) type Servo = (TrackingLoop<f32, Counts<f32>>, Integrate<f32, Input<f32>>);

pub(crate) const RECORDER: RecorderDef = RecorderDef::new(200)
    .integers(&[Channel::input("count")])
    .reals(&[Channel::input("target (rad)"), Channel::output("torque (N·m)")])
    .state(Servo::STATE_SIZE);

pub(crate) fn servo() -> Servo {
    let estimator = TrackingLoop::new(Counts::new(RADIANS_A_COUNT), Time::from_millis(3));
    (estimator, Integrate::new(Input::new(), 0.0))
}

/// One tick of the controller: the torque, N·m.
pub(crate) fn control(servo: &mut Servo, now: Time, count: i64, target: f32) -> Result<f32, Error> {
    let (estimator, integral) = servo;
    let speed = estimator.sample(now, count)?;
    let error = target - estimator.position();
    let torque = 4.0 * error + 10.0 * integral.sample(now, error)? - 0.2 * speed;
    Ok(torque.clamp(-MAX_TORQUE, MAX_TORQUE))
}

/// Turns a flywheel back and forth until the recorder freezes. The encoder misreads once, at tick 700.
pub(crate) fn run(servo: &mut Servo, recorder: &mut Recorder<'_, f32>) -> Result<(), Error> {
    let (mut angle, mut speed) = (0.0, 0.0);
    for tick in 0..2000 {
        let (now, glitch) = (Time::from_millis(tick), if tick == 700 { 512 } else { 0 });
        let count = (angle / RADIANS_A_COUNT) as i64 + glitch;
        let target = 1.0 - kinelet::math::sin_cos(3.0 * now.seconds::<f32>()).1;
        let torque = control(servo, now, count, target)?;

        recorder.record(now, &[count], &[target, torque], servo)?;
        if torque.abs() == MAX_TORQUE {
            recorder.trigger("the torque saturated");
        } else if recorder.is_frozen() {
            break;
        }
        speed += 1e-3 * torque / 0.005;
        angle += 1e-3 * speed;
    }
    Ok(())
}
