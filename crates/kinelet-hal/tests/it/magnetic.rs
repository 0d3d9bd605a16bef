//! Frames are written out as they appear on the wire, from the sensors' register maps.

use embedded_hal::i2c::ErrorKind;
use embedded_hal_mock::eh1::{i2c, spi};
use kinelet_hal::*;

use crate::copy_state;

/// `DIAAGC` with `LF` set and the gain at 0x80: two ones, so even as it is.
const HEALTHY: u16 = 0x0180;

fn spi_samples(samples: &[(u16, u16)]) -> spi::Mock<u8> {
    let frames = samples.iter().flat_map(|&(angle, diagnostics)| {
        [(0xFFFF_u16, 0x0000), (0xFFFC, angle), (0x4001, diagnostics)]
    });
    let expected = frames.flat_map(|(sent, received)| {
        let (sent, received) = (sent.to_be_bytes().into(), received.to_be_bytes().into());
        [
            spi::Transaction::transaction_start(),
            spi::Transaction::delay(350),
            spi::Transaction::transfer_in_place(sent, received),
            spi::Transaction::transaction_end(),
        ]
    });
    spi::Mock::new(&expected.collect::<Vec<_>>())
}

#[test]
fn as5047_commands_have_even_parity() {
    let addresses = [0x3FFF, 0x3FFE, 0x3FFD, 0x3FFC, 0x0001, 0x0018];
    assert_eq!(
        addresses.map(as5047::read_command),
        [0xFFFF, 0x7FFE, 0x7FFD, 0xFFFC, 0x4001, 0xC018]
    );
}

#[test]
fn as5047_counts_turns_and_skips_a_corrupt_frame() {
    // 16,383, then 1 with its parity bit missing, then 1, then 16,380.
    let samples = [0x3FFF, 0x0001, 0x8001, 0x3FFC].map(|angle| (angle, HEALTHY));
    let mut sensor = As5047::new(spi_samples(&samples));
    let corrupt = Err(BadSample::Corrupt.into());
    assert_eq!([(); 4].map(|()| sensor.read()), [Ok(16_383), corrupt, Ok(16_385), Ok(16_380)]);
    sensor.release().done();
}

#[test]
fn as5047_can_leave_the_delay_to_its_device() {
    let frames = as5047::COMMANDS.into_iter().zip([0, 0x8001, HEALTHY]).map(|(sent, received)| {
        let (sent, received) = (sent.to_be_bytes().into(), received.to_be_bytes().into());
        let frame = spi::Transaction::transfer_in_place(sent, received);
        [spi::Transaction::transaction_start(), frame, spi::Transaction::transaction_end()]
    });
    let mut sensor = As5047::new(spi::Mock::new(&Vec::from_iter(frames.flatten()))).without_delay();
    assert_eq!(sensor.read(), Ok(1));
    sensor.release().done();
}

#[test]
fn as5047_catches_every_single_bit_error() {
    assert_eq!(as5047::decode([0, 0x9234, HEALTHY]).unwrap().angle(), Ok(0x1234));
    for bit in (0..16).map(|bit| 1 << bit) {
        assert_eq!(as5047::decode([0, 0x9234 ^ bit, HEALTHY]), Err(BadSample::Corrupt));
        assert_eq!(as5047::decode([0, 0x9234, HEALTHY ^ bit]), Err(BadSample::Corrupt));
    }
}

#[test]
fn as5047_flags_and_stuck_lines_are_told_apart() {
    let cases = [
        ((0xC000, HEALTHY), BadSample::CommandRefused),
        ((0xFFFF, 0xFFFF), BadSample::CommandRefused),
        ((0x0000, 0x0000), BadSample::NotReady),
        ((0x0003, 0x8380), BadSample::Overflow),
        ((0x0003, 0x0500), BadSample::StrongField),
        ((0x0003, 0x09FF), BadSample::WeakField),
    ];
    let mut sensor = As5047::new(spi_samples(&cases.map(|case| case.0)));
    for (_, error) in cases {
        assert_eq!(sensor.read(), Err(error.into()));
    }
    sensor.release().done();
}

fn i2c_sample(bytes: [u8; 3]) -> i2c::Transaction {
    i2c::Transaction::write_read(0x36, vec![0x0B], bytes.into())
}

#[test]
fn as5600_counts_turns_and_skips_bad_samples() {
    let bad = |sample: BadSample| Err(sample.into());
    let cases = [
        (i2c_sample([0x20, 0x00, 0x05]), Ok(5)),
        (i2c_sample([0x10, 0x08, 0x00]), bad(BadSample::NoMagnet)),
        (i2c_sample([0x30, 0x08, 0x00]), bad(BadSample::WeakField)),
        (i2c_sample([0x28, 0x08, 0x00]), bad(BadSample::StrongField)),
        (i2c_sample([0xFF, 0xFF, 0xFF]), bad(BadSample::Corrupt)),
        (i2c_sample([0; 3]).with_error(ErrorKind::Bus), Err(EncoderError::Io(ErrorKind::Bus))),
        // The unspecified bits of the status are set.
        (i2c_sample([0xE7, 0x0F, 0xFE]), Ok(-2)),
    ];
    let mut sensor = As5600::new(i2c::Mock::new(cases.iter().map(|case| &case.0)));
    for (_, expected) in cases {
        assert_eq!(sensor.read(), expected);
    }

    let mut tolerant =
        As5600::new(i2c::Mock::new(&[i2c_sample([0x30, 0x0F, 0xF0])])).in_any_field();
    copy_state(&sensor, &mut tolerant);
    assert_eq!(tolerant.read(), Ok(-16));
    sensor.release().done();
    tolerant.release().done();
}
