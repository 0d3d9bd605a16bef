use kinelet_hal::LoopTimer;
use kinelet_measure::{MeasureError, Time};

use crate::copy_state;

fn us(micros: u64) -> Time {
    Time::from_micros(micros)
}

#[test]
fn jitter_is_no_overrun_and_the_grid_does_not_drift() {
    let (mut timer, mut random) = (LoopTimer::new(us(1_000)).unwrap(), fastrand::Rng::with_seed(1));
    timer.start(us(5_100)).unwrap();
    for period in 6..10_000 {
        let start = us(1_000 * period + random.u64(..200));
        assert_eq!(timer.start(start).unwrap().missed(), 0);
        assert_eq!(timer.finish(start + us(800)), Ok(false));
    }
    assert_eq!((timer.overruns(), timer.missed(), timer.longest()), (0, 0, us(800)));
    assert_eq!(timer.deadline(), us(10_000_100));
}

#[test]
fn a_long_pass_is_one_overrun_and_its_lost_periods_are_not_made_up() {
    let mut timer = LoopTimer::new(us(1_000)).unwrap();
    assert_eq!(timer.start(us(0)).unwrap().interval(), us(1_000));
    assert_eq!(timer.finish(us(3_200)), Ok(true));
    let tick = timer.start(us(3_210)).unwrap();
    assert_eq!((tick.interval(), tick.missed()), (us(3_210), 2));
    assert_eq!(timer.finish(us(4_000)), Ok(false));
    assert!(!timer.is_due(us(3_999)) && timer.is_due(us(4_000)));
    assert_eq!((timer.overruns(), timer.missed(), timer.longest()), (1, 2, us(3_200)));

    let mut copy = LoopTimer::new(us(1_000)).unwrap();
    copy_state(&timer, &mut copy);
    assert_eq!(copy, timer);
    timer.reset();
    assert_eq!(timer, LoopTimer::new(us(1_000)).unwrap());
}

#[test]
fn time_running_backwards_is_refused() {
    assert!(LoopTimer::new(Time::ZERO).is_err());
    let mut timer = LoopTimer::new(us(1_000)).unwrap();
    assert_eq!(timer.finish(us(9)), Err(MeasureError::TimeReversed));
    timer.start(us(10)).unwrap();
    let before = timer.clone();
    assert_eq!(timer.start(us(9)), Err(MeasureError::TimeReversed));
    assert_eq!(timer.finish(us(9)), Err(MeasureError::TimeReversed));
    assert_eq!(timer, before);
}
