//! Finds a shaft's velocity from a 12-bit absolute encoder and a timer, both of which wrap.

use kinelet::measure::{Counts, Feed, FilteredDifference, Time, Timer};
use kinelet::measure::{TrackingLoop, WrappingCounter};
use std::f64::consts::TAU;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut timer = Timer::new(1_000_000, 16).ok_or("no such timer")?;
    let mut counter = WrappingCounter::with_bits(12).ok_or("no such counter")?;
    let angle = Counts::new(std::f32::consts::TAU / 4096.0);
    // A longer time constant gives less noise and more lag.
    let mut tracker = TrackingLoop::new(angle.clone(), Time::from_millis(8));
    // For comparison: the change in the count over the change in time.
    let mut difference = FilteredDifference::new(angle, Time::ZERO);

    let (mut tracker_squares, mut difference_squares) = (0.0, 0.0);
    for tick in 0..5000_u64 {
        // The simulated shaft swings by 1 rad at 1 Hz. Samples come up to 60 µs late.
        let micros = 1000 * tick + tick % 7 * 10;
        let (position, rate) = (TAU * micros as f64 * 1e-6).sin_cos();
        let reading = (position / TAU * 4096.0).floor().rem_euclid(4096.0) as u64;

        // The firmware's tick: two registers in, rad/s out.
        let (now, count) = (timer.update(micros % 65_536)?, counter.update(reading)?);
        let velocity = tracker.sample(now, count)?;

        let plain = difference.sample(now, count)?;
        if tick >= 1000 {
            tracker_squares += (f64::from(velocity) - TAU * rate).powi(2);
            difference_squares += (f64::from(plain) - TAU * rate).powi(2);
        }
    }

    let [tracked, plain] = [tracker_squares, difference_squares].map(|sum| (sum / 4000.0).sqrt());
    println!("RMS error: {tracked:.3} rad/s, against {plain:.3} rad/s for a plain difference");
    assert!(tracked < 0.01 * TAU && tracked < plain / 10.0);
    Ok(())
}
