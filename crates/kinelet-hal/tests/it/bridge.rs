use embedded_hal_mock::eh1::digital::State::{High, Low};
use embedded_hal_mock::eh1::{digital, pwm};
use kinelet_hal::Direction::{Forward, Reverse};
use kinelet_hal::*;

use crate::failure;

fn writes(duties: &[u16]) -> Vec<pwm::Transaction> {
    let write =
        |&duty| [pwm::Transaction::max_duty_cycle(1_000), pwm::Transaction::set_duty_cycle(duty)];
    duties.iter().flat_map(write).collect()
}

fn pin(levels: &[digital::State]) -> digital::Mock {
    digital::Mock::new(
        &levels.iter().map(|&level| digital::Transaction::set(level)).collect::<Vec<_>>(),
    )
}

fn done<const N: usize>(channels: [pwm::Mock; N], pins: Vec<digital::Mock>) {
    channels.into_iter().for_each(|mut channel| channel.done());
    pins.into_iter().for_each(|mut pin| pin.done());
}

const DRIVES: [BridgeState; 5] = [
    BridgeState::Pwm { direction: Forward, duty: BridgeState::FULL / 4 },
    BridgeState::Pwm { direction: Forward, duty: BridgeState::FULL },
    BridgeState::Pwm { direction: Reverse, duty: BridgeState::FULL / 10 },
    BridgeState::Brake,
    BridgeState::Coast,
];

#[test]
fn the_duty_is_zero_while_the_direction_changes() {
    let channel = pwm::Mock::new(&writes(&[0, 250, 1_000, 0, 100, 0, 0]));
    let mut bridge =
        PwmDirection::with_enable(channel, pin(&[High, Low]), pin(&[High, High, High, High, Low]));
    DRIVES.into_iter().for_each(|drive| bridge.drive(drive).unwrap());
    let (channel, direction, enable) = bridge.release();
    done([channel], vec![direction, enable]);
}

#[test]
fn a_failed_direction_pin_leaves_the_duty_at_zero_and_is_tried_again() {
    let set = digital::Transaction::set(High);
    let direction = digital::Mock::new(&[set.clone().with_error(failure()), set]);
    let mut bridge = PwmDirection::new(pwm::Mock::new(&writes(&[0, 0, 250])), direction);
    assert!(matches!(bridge.drive(DRIVES[0]), Err(BridgeError::Direction(_))));
    assert_eq!(bridge.drive(DRIVES[0]), Ok(()));
    let (channel, direction, _) = bridge.release();
    done([channel], vec![direction]);
}

#[test]
fn coasting_zeroes_the_duty_even_if_the_enable_pin_fails() {
    let enable = digital::Mock::new(&[digital::Transaction::set(Low).with_error(failure())]);
    let mut bridge = PwmDirection::with_enable(pwm::Mock::new(&writes(&[0])), NoPin, enable);
    assert!(matches!(bridge.drive(BridgeState::Coast), Err(BridgeError::Enable(_))));
    let (channel, _, enable) = bridge.release();
    done([channel], vec![enable]);
}

#[test]
fn two_channels_differ_by_the_signed_duty() {
    let first = pwm::Mock::new(&writes(&[1_000, 1_000, 900, 1_000, 0]));
    let second = pwm::Mock::new(&writes(&[750, 0, 1_000, 1_000, 0]));
    let mut bridge = DualPwm::new(first, second);
    DRIVES.into_iter().for_each(|drive| bridge.drive(drive).unwrap());
    done(bridge.release().into(), vec![]);
}
