use std::cell::Cell;

use kinelet_hal::*;
use kinelet_measure::{Counts, Feed, Time, TrackingLoop};

use crate::copy_state;

/// A motor that holds its last drive, and can be made to refuse all but coasting.
#[derive(Default)]
struct Bridge {
    drive: Option<BridgeState>,
    broken: bool,
}

impl MotorDriver for Bridge {
    type Error = ();
    fn drive(&mut self, drive: BridgeState) -> Result<(), ()> {
        if self.broken && drive != BridgeState::Coast {
            return Err(());
        }
        self.drive = Some(drive);
        Ok(())
    }
}

/// An axis of 1 N·m that reads `reading`, and trips at the third bad sample in a row.
fn axis(
    reading: &Cell<Option<u64>>,
    action: SafeAction,
) -> Axis<CounterEncoder<impl FnMut() -> Result<u64, ()>>, Bridge> {
    let counter = WrappingCounter::with_bits(12).unwrap();
    let encoder = CounterEncoder::new(|| reading.get().ok_or(()), counter);
    let guard = Guard::new(3).with_safe_action(action);
    Axis::new(encoder, Bridge::default(), TorqueMap::current_mode(1.0).unwrap(), guard)
}

fn forward(duty: u16) -> Option<BridgeState> {
    Some(BridgeState::Pwm { direction: Direction::Forward, duty })
}

#[test]
fn bad_samples_are_skipped_until_enough_come_in_a_row() {
    assert_eq!(SafeAction::default(), SafeAction::Coast);
    for (action, safe) in [
        (SafeAction::Coast, Some(BridgeState::Coast)),
        (SafeAction::Brake, Some(BridgeState::Brake)),
        (SafeAction::Torque(0.2), forward(BridgeState::FULL / 5)),
        (SafeAction::Torque(f32::NAN), Some(BridgeState::Coast)),
    ] {
        let reading = Cell::new(None);
        let mut axis = axis(&reading, action);
        axis.set_torque(1.0, 0.0).unwrap();
        for sample in [None, None, Some(7), None, None] {
            reading.set(sample);
            assert_eq!(axis.read().ok(), sample.map(|count| count as i64));
            assert_eq!(axis.motor().drive, forward(BridgeState::FULL));
        }
        assert_eq!(axis.read(), Err(AxisError::Encoder(EncoderError::Io(()))));
        assert_eq!((axis.motor().drive, axis.guard().bad_samples()), (safe, 5));

        // Good samples alone do not bring the motor back.
        reading.set(Some(8));
        assert_eq!(axis.read(), Ok(8));
        assert_eq!(axis.set_torque(1.0, 0.0), Err(AxisError::Fault(AxisFault::BadSamples)));
        axis.rearm();
        assert_eq!(axis.motor().drive, safe);
        axis.set_torque(1.0, 0.0).unwrap();
        assert_eq!(axis.motor().drive, forward(BridgeState::FULL));
    }
}

#[test]
fn a_sensor_that_still_fails_trips_again_at_once() {
    let mut guard = Guard::new(3);
    assert!((0..3).all(|_| guard.check(Err::<(), ()>(())).is_err()));
    guard.rearm();
    assert_eq!(guard.required_action(), None);
    guard.check(Err::<(), ()>(())).unwrap_err();
    assert_eq!(guard.required_action(), Some(SafeAction::Coast));
}

#[test]
fn the_first_fault_is_latched_and_saved() {
    let reading = Cell::new(Some(0));
    let [mut first, mut second] = [(); 2].map(|()| axis(&reading, SafeAction::Brake));
    assert_eq!(first.set_torque(f32::NAN, 0.0), Err(AxisError::Fault(AxisFault::NotFinite)));
    assert_eq!(first.motor().drive, Some(BridgeState::Brake));
    first.trip(AxisFault::External).unwrap();
    copy_state(&first, &mut second);
    assert_eq!(second.drive(BridgeState::Coast), Err(AxisError::Fault(AxisFault::NotFinite)));
}

#[test]
fn a_rollback_does_not_undo_an_emergency_stop() {
    let reading = Cell::new(Some(0));
    let [earlier, mut stopped] = [(); 2].map(|()| axis(&reading, SafeAction::Coast));
    stopped.trip(AxisFault::External).unwrap();
    copy_state(&earlier, &mut stopped);
    assert_eq!(stopped.set_torque(1.0, 0.0), Err(AxisError::Fault(AxisFault::External)));
}

#[test]
fn a_motor_that_cannot_be_driven_or_braked_is_left_coasting() {
    let reading = Cell::new(Some(0));
    let mut axis = axis(&reading, SafeAction::Brake);
    axis.set_torque(1.0, 0.0).unwrap();
    axis.motor_mut().broken = true;
    assert_eq!(axis.set_torque(0.5, 0.0), Err(AxisError::Motor(())));
    assert_eq!(
        (axis.guard().fault(), axis.motor().drive),
        (Some(AxisFault::Output), Some(BridgeState::Coast))
    );
}

#[test]
fn a_controller_holds_a_loaded_rotor_through_a_lossy_encoder() {
    const UNIT: f64 = std::f64::consts::TAU / 4096.0;
    let reading = Cell::new(None);
    let mut axis = axis(&reading, SafeAction::Coast);
    let mut motion = TrackingLoop::new(Counts::new(UNIT), Time::from_millis(8));
    let (mut angle, mut speed) = (0.0f64, 0.0);
    for step in 0..3_000 {
        reading.set(
            (step % 7 != 3).then_some(((angle / UNIT).floor() as i64).rem_euclid(4096) as u64),
        );
        if let Ok(count) = axis.read() {
            let velocity = motion.sample(Time::from_millis(step), count).unwrap();
            axis.set_torque(2.0 * (-10.0 - motion.position()) - 0.3 * velocity, velocity).unwrap();
        }
        speed += 1e-3 * (axis.map().torque(axis.motor().drive.unwrap(), speed) + 0.2) / 0.01;
        angle += 1e-3 * speed;
    }
    // The load of 0.2 N·m stretches the 2 N·m/rad spring by 0.1 rad.
    assert!((angle + 9.9).abs() < 2.0 * UNIT, "{angle}");
}
