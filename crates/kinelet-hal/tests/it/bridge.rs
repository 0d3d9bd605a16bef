//! Each driver, judged by the drive that its outputs give.

use kinelet_hal::BridgeState::{Brake, Coast};
use kinelet_hal::*;

use crate::wiring::Wire;

const WINDOW: PwmWindow = match PwmWindow::new(0.1, 0.9) {
    Ok(window) => window,
    Err(_) => panic!(),
};

/// The resolution of a `BridgeState`.
const DUTY_STEP: f64 = 1.0 / 65_535.0;

fn pwm(signed: f64) -> BridgeState {
    let direction = if signed < 0.0 { Direction::Reverse } else { Direction::Forward };
    BridgeState::Pwm { direction, duty: (signed.abs() * 65_535.0).round() as u16 }
}

type Driver<'w> = Box<dyn MotorDriver<Error = BridgeError> + 'w>;

/// A driver on up to three wires, and the signed drive that its bridge makes of their values.
struct Wiring {
    driver: fn(&[Wire; 3]) -> Driver<'_>,
    drive: fn([f64; 3]) -> f64,
}

const DUAL: Wiring =
    Wiring { driver: |[a, b, _]| Box::new(DualPwm::new(a, b)), drive: |[a, b, _]| a - b };
const SIGNED: Wiring = Wiring {
    driver: |[pwm, sign, enable]| Box::new(PwmDirection::with_enable(pwm, sign, enable)),
    drive: |[duty, sign, enable]| duty * (2.0 * sign - 1.0) * enable,
};
const SIGNED_WINDOW: Wiring = Wiring {
    driver: |[pwm, sign, on]| {
        Box::new(PwmDirection::with_enable(pwm, sign, on).with_window(WINDOW))
    },
    drive: |[duty, sign, enable]| (duty - 0.1) / 0.8 * (2.0 * sign - 1.0) * enable,
};
const SIGNED_INVERTED: Wiring = Wiring {
    driver: |[pwm, sign, enable]| {
        let window = PwmWindow::new(1.0, 0.0).unwrap();
        Box::new(PwmDirection::with_enable(pwm, sign, enable).with_window(window))
    },
    drive: |[duty, sign, enable]| (1.0 - duty) * (2.0 * sign - 1.0) * enable,
};
const BIPOLAR: Wiring = Wiring {
    driver: |[pwm, _, enable]| Box::new(BipolarPwm::new(pwm, enable)),
    drive: |[duty, _, enable]| (2.0 * duty - 1.0) * enable,
};
const BIPOLAR_WINDOW: Wiring = Wiring {
    driver: |[pwm, _, enable]| Box::new(BipolarPwm::new(pwm, enable).with_window(WINDOW)),
    drive: |[duty, _, enable]| (duty - 0.5) / 0.4 * enable,
};
const ALL: [Wiring; 6] = [DUAL, SIGNED, SIGNED_WINDOW, SIGNED_INVERTED, BIPOLAR, BIPOLAR_WINDOW];

impl Wiring {
    fn settled(&self, wires: &[Wire; 3]) -> f64 {
        (self.drive)(wires.each_ref().map(Wire::written))
    }
}

/// Every sequence of three states, each held for two calls.
fn sequences() -> impl Iterator<Item = [BridgeState; 6]> {
    let states = [Coast, Brake, pwm(0.25), pwm(1.0), pwm(-0.1), pwm(-1.0)];
    (0..216).map(move |code| [1, 1, 6, 6, 36, 36].map(|place| states[code / place % 6]))
}

#[test]
fn every_driver_gives_its_drive_by_the_second_call() {
    for (wiring, states) in ALL.iter().flat_map(|wiring| sequences().map(move |it| (wiring, it))) {
        let wires = Default::default();
        let mut driver = (wiring.driver)(&wires);
        for (call, state) in states.into_iter().enumerate() {
            driver.drive(state).unwrap();
            assert!(call % 2 == 0 || !driver.is_waiting());
            let expected = if driver.is_waiting() { 0.0 } else { state.signed_duty() };
            assert!((wiring.settled(&wires) - expected).abs() < DUTY_STEP, "{states:?}");
            // A coasting bridge is disabled, and a braking one is not.
            if call % 2 == 1 {
                let on =
                    wires[2].written() == 1.0 || [0, 1].map(|k| wires[k].written()) == [1.0; 2];
                assert!(state != Brake || on);
                assert!(state != Coast || wires[2].written() == 0.0);
            }
        }
    }
}

#[test]
fn two_inputs_are_both_low_to_coast_and_one_is_high_to_drive() {
    let wires = Default::default();
    let mut driver = (DUAL.driver)(&wires);
    for (state, duties) in [(pwm(0.25), [1.0, 0.75]), (pwm(-0.1), [0.9, 1.0]), (Coast, [0.0; 2])] {
        driver.drive(state).unwrap();
        assert_eq!([0, 1].map(|k| wires[k].written()), duties);
    }
}

#[test]
fn no_drive_is_left_after_any_output_fails_at_any_write() {
    let failures = (0..3).flat_map(|wire| {
        (0..14).flat_map(move |from| [1, 2, 1_000].map(|count| (wire, from..from + count)))
    });
    let mut seen = 0;
    for (broken, writes) in failures {
        for (index, wiring) in ALL.iter().enumerate() {
            for states in sequences() {
                let wires = [0, 1, 2]
                    .map(|wire| Wire::failing(if wire == broken { writes.clone() } else { 0..0 }));
                let mut driver = (wiring.driver)(&wires);
                for state in states {
                    let failed = driver.drive(state).is_err();
                    let expected =
                        if failed || driver.is_waiting() { 0.0 } else { state.signed_duty() };
                    assert!(
                        (wiring.settled(&wires) - expected).abs() < DUTY_STEP,
                        "wiring {index}, wire {broken}, writes {writes:?} of {states:?}"
                    );
                    seen += u32::from(failed);
                }
            }
        }
    }
    assert!(seen > 10_000);
}

#[test]
fn without_an_enable_pin_a_failed_direction_leaves_zero_duty() {
    let (duty, sign) = (Wire::default(), Wire::failing(1..2));
    let mut driver = PwmDirection::new(&duty, &sign).with_preload_calls(0);
    driver.drive(pwm(1.0)).unwrap();
    assert!(matches!(driver.drive(pwm(-0.5)), Err(BridgeError::Direction(_))));
    assert_eq!(duty.written(), 0.0);
    driver.drive(pwm(-0.5)).unwrap();
    assert_eq!((duty.written(), sign.written()), (0.5, 0.0));
}

fn axis<M: MotorDriver>(motor: M) -> Axis<impl Encoder<Error = ()>, M> {
    let encoder = CounterEncoder::new(|| Ok(0), WrappingCounter::with_bits(12).unwrap());
    Axis::new(encoder, motor, TorqueMap::current_mode(1.0).unwrap(), Guard::new(3))
}

#[test]
fn a_guard_brakes_a_bridge_whose_input_is_stuck_high() {
    let (first, second) = (Wire::failing(1..u32::MAX), Wire::default());
    let mut axis = axis(DualPwm::new(&first, &second));
    axis.set_torque(0.2, 0.0).unwrap();
    for _ in 0..3 {
        assert!(matches!(axis.set_torque(0.2, 0.0), Err(AxisError::Motor(_))));
        assert_eq!((first.written(), second.written()), (1.0, 1.0));
    }
}

#[test]
fn a_timer_with_preload_never_gives_a_drive_that_was_not_asked_for() {
    for wiring in [SIGNED, SIGNED_WINDOW, SIGNED_INVERTED, BIPOLAR, BIPOLAR_WINDOW] {
        for (states, calls) in sequences().flat_map(|states| [(states, 1), (states, 2)]) {
            let wires = Default::default();
            let mut driver = (wiring.driver)(&wires);
            let mut before = 0.0;
            for state in states.into_iter().step_by(calls) {
                driver.drive(state).unwrap();
                // The pins have changed, and the duty has not yet.
                let now =
                    (wiring.drive)([wires[0].latched(), wires[1].written(), wires[2].written()]);
                assert!(now.abs() < 1e-9 || (now - before).abs() < 1e-9, "{now} in {states:?}");
                wires[0].start_period();
                before = wiring.settled(&wires);
            }
        }
    }
}

#[test]
fn an_axis_reports_each_tick_that_a_reversal_withholds() {
    for calls in 0..4 {
        let (duty, sign) = (Wire::default(), Wire::default());
        let mut axis = axis(PwmDirection::new(&duty, &sign).with_preload_calls(calls));
        axis.set_torque(0.9, 0.0).unwrap();
        for call in 0..=calls {
            let command = axis.set_torque(-0.5, 0.0).unwrap();
            let expected = if call < calls { (0.0, true, 1.0) } else { (-0.5, false, 0.0) };
            assert_eq!((command.torque(), command.is_saturated(), sign.written()), expected);
        }
    }
}

#[test]
fn a_window_is_two_different_fractions() {
    for (start, end) in [(0.5, 0.5), (-0.1, 0.9), (10.0, 90.0), (f32::NAN, 0.9)] {
        assert_eq!(PwmWindow::new(start, end).unwrap_err().setting(), "PWM window");
    }
}
