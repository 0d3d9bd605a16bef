use embedded_hal_mock::eh1::digital::{Mock, State, Transaction};
use kinelet_hal::*;

use crate::{copy_state, failure};

/// The levels of A and B at a count: square waves of period 4, with A one count ahead.
fn levels(count: i64) -> (bool, bool) {
    ((count + 1).rem_euclid(4) >= 2, count.rem_euclid(4) >= 2)
}

#[test]
fn a_random_walk_is_counted_from_any_starting_levels() {
    let mut random = fastrand::Rng::with_seed(1);
    for start in 0..4 {
        let (mut decoder, mut position) = (QuadratureDecoder::new(), 0);
        for _ in 0..1_000 {
            let (a, b) = levels(start + position);
            assert_eq!(decoder.update(a, b), Ok(position));
            position += random.i64(-1..=1);
        }
        let mut copy = QuadratureDecoder::new();
        copy_state(&decoder, &mut copy);
        assert_eq!(copy, decoder);
    }
}

#[test]
fn pins_report_a_missed_edge_and_a_failure_and_go_on_counting() {
    let level = |high| Transaction::get(if high { State::High } else { State::Low });
    let (mut a, b): (Vec<_>, Vec<_>) =
        [0, 1, 3, 4].map(levels).into_iter().map(|(a, b)| (level(a), level(b))).unzip();
    a.insert(3, level(true).with_error(failure()));
    let mut pins = QuadraturePins::new(Mock::new(&a), Mock::new(&b));
    assert_eq!(
        [(); 5].map(|()| pins.read()),
        [Ok(0), Ok(1), Err(BadSample::MissedEdge.into()), Err(EncoderError::Io(failure())), Ok(2)]
    );
    assert_eq!(pins.decoder().missed(), 1);
    pins.set_count(4);
    assert_eq!((pins.decoder().count(), pins.decoder().missed()), (4, 0));
    let (mut a, mut b) = pins.release();
    a.done();
    b.done();
}

#[test]
fn missed_edges_between_good_samples_add_up_to_a_fault() {
    // Every other poll comes too late, so no two bad samples are in a row.
    let trips_after = |mut decoder: QuadratureDecoder| {
        let mut guard = Guard::new(3);
        (0..1_000).position(|poll| {
            let (a, b) = levels(3 * poll / 2);
            _ = guard.check(decoder.update(a, b));
            guard.fault().is_some()
        })
    };
    // The ninth miss is at poll 18, and the guard takes two more.
    assert_eq!(trips_after(QuadratureDecoder::default()), Some(20));
    assert_eq!(trips_after(QuadratureDecoder::new().with_max_missed(u32::MAX)), None);
}

#[test]
fn a_lost_count_comes_back_only_by_homing() {
    let mut decoder = QuadratureDecoder::new().with_max_missed(0);
    let update = |decoder: &mut QuadratureDecoder, at| decoder.update(levels(at).0, levels(at).1);
    let counts = [0, 2, 3].map(|at| update(&mut decoder, at));
    assert_eq!(counts, [Ok(0), Err(BadSample::MissedEdge), Err(BadSample::CountLost)]);
    let mut copy = QuadratureDecoder::new().with_max_missed(0);
    copy_state(&decoder, &mut copy);
    assert_eq!(update(&mut copy, 4), Err(BadSample::CountLost));
    copy.set_count(4);
    assert_eq!(update(&mut copy, 5), Ok(5));
}

#[test]
fn a_hardware_counter_is_followed_through_its_wrap() {
    let mut readings = [Ok(3_990), Ok(10), Err("bus"), Ok(4_000), Ok(3_980)].into_iter();
    let counter = WrappingCounter::with_modulus(4_000).unwrap();
    let mut encoder = CounterEncoder::new(|| readings.next().unwrap(), counter);
    encoder.set_count(0);
    assert_eq!([(); 3].map(|()| encoder.read()), [Ok(0), Ok(20), Err(EncoderError::Io("bus"))]);
    assert!(matches!(encoder.read(), Err(EncoderError::Sample(BadSample::OutOfRange(_)))));
    assert_eq!(encoder.read(), Ok(-10));
}
