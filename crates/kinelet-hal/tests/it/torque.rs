use kinelet_hal::*;
use kinelet_math::Real;

/// 0.05 N·m/A, 2 Ω and 12 V: 0.3 N·m at stall, 240 rad/s unloaded.
const MOTOR: TorqueMap = match TorqueMap::voltage_mode(0.05, 2.0, 12.0) {
    Ok(map) => map,
    Err(_) => panic!(),
};

/// Checks the signed duty, the torque given and the saturation, in both precisions.
#[track_caller]
fn assert_command(map: TorqueMap, (torque, speed): (f64, f64), expected: (f64, f64, bool)) {
    fn run<T: Real>(map: TorqueMap, torque: f64, speed: f64) -> ([f64; 3], bool) {
        let command = map.command(T::of(torque), T::of(speed)).unwrap();
        let drive = command.drive();
        let values = [drive.signed_duty(), command.torque(), map.torque(drive, T::of(speed))];
        (values.map(T::as_f64), command.is_saturated())
    }
    for ([duty, given, simulated], saturated) in
        [run::<f32>, run::<f64>].map(|run| run(map, torque, speed))
    {
        assert!((duty - expected.0).abs() < 1e-5, "duty {duty}");
        assert!((given - expected.1).abs() < 1e-6, "torque {given}");
        assert!((simulated - expected.1).abs() < 1e-4, "simulated {simulated}");
        assert_eq!(saturated, expected.2);
    }
}

#[test]
fn voltage_covers_the_resistance_and_the_back_emf() {
    // 0.1 N·m is 2 A and 4 V; 100 rad/s is 5 V.
    assert_command(MOTOR, (0.1, 0.0), (4.0 / 12.0, 0.1, false));
    assert_command(MOTOR, (0.1, 100.0), (9.0 / 12.0, 0.1, false));
    assert_command(MOTOR, (-0.1, 100.0), (1.0 / 12.0, -0.1, false));
    assert_command(MOTOR.with_gear_ratio(-10.0).unwrap(), (1.0, 10.0), (-9.0 / 12.0, 1.0, false));
}

#[test]
fn saturation_reports_the_torque_that_is_left() {
    // At 200 rad/s, 2 V are left: 1 A.
    assert_command(MOTOR, (0.1, 200.0), (1.0, 0.05, true));
    assert_command(MOTOR, (-1e30, 0.0), (-1.0, -0.3, true));
    assert_command(MOTOR.with_max_duty(0.5).unwrap(), (1.0, 0.0), (0.5, 0.15, true));
    let amplifier = TorqueMap::current_mode(2.0).unwrap().with_max_torque(0.5).unwrap();
    assert_command(amplifier, (-0.7, 500.0), (-0.25, -0.5, true));
    assert_command(amplifier, (0.5, 500.0), (0.25, 0.5, false));
}

#[test]
fn a_shorted_motor_drags_and_an_open_one_does_not() {
    // k² ω / R
    assert!((MOTOR.torque(BridgeState::Brake, 100.0f64) + 0.125).abs() < 1e-6);
    assert_eq!(MOTOR.torque(BridgeState::Coast, 100.0), 0.0);
}

#[test]
fn nonsense_is_refused() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!((MOTOR.command(bad, 0.0), MOTOR.command(0.0, bad)), (None, None));
    }
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let error = TorqueMap::voltage_mode(0.05, bad, 12.0).unwrap_err();
        assert_eq!(error.to_string(), "the resistance must be positive and finite");
        assert!(TorqueMap::current_mode(bad).is_err());
        assert!(MOTOR.with_max_torque(bad).is_err() && MOTOR.with_max_duty(bad).is_err());
        assert_eq!(MOTOR.with_gear_ratio(bad).is_ok(), bad == -1.0);
    }
}
