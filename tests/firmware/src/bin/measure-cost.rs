//! Instructions for one sample of each measure and hardware core, in `f32`. It fails if the
//! tracking loop is over its budget, if an estimator gets the velocity wrong, or if stepping a
//! component without state costs anything.
#![no_std]
#![no_main]

use core::f32::consts::TAU;
use core::hint::black_box;
use kinelet_firmware::{Counter, exit};
use kinelet_hal::{QuadratureDecoder, TorqueMap, as5047};
use kinelet_measure::*;

const TRACKING_BUDGET: u32 = 60;
const SAMPLES: u32 = 1_000;
const UNIT: f32 = TAU / 4096.0;

struct Stateless;
impl NumericState<f32> for Stateless {}

#[cortex_m_rt::entry]
fn main() -> ! {
    let counter = &mut Counter::take();
    let (counts, ms) = (|| Counts::new(UNIT), Time::from_millis);

    let mut right = true;
    let mut velocity = |(instructions, estimate): (u32, f32)| {
        right &= (estimate / (2_000.0 * UNIT) - 1.0).abs() < 0.05;
        instructions
    };
    let tracking = velocity(row(counter, "TrackingLoop", TrackingLoop::new(counts(), ms(8))));
    velocity(row(counter, "FilteredDifference", FilteredDifference::new(counts(), ms(3))));
    let line = WindowFit::new(counts(), Fit::Line, [Slot::EMPTY; 6]);
    velocity(row(counter, "WindowFit, line of 6", line));
    let parabola = WindowFit::new(counts(), Fit::Parabola, [Slot::EMPTY; 32]);
    velocity(row(counter, "WindowFit, parabola of 32", parabola));
    velocity(row(counter, "EdgeTiming", EdgeTiming::new(counts(), ms(200))));
    row(counter, "Differentiate", Differentiate::new(counts()));
    row(counter, "Integrate", Integrate::new(counts(), 0.0));
    row(counter, "LowPass", LowPass::new(counts(), ms(8)));
    row(counter, "Delay of 10 ms", Delay::new(counts(), ms(10), [Slot::EMPTY; 13]));
    row(counter, "Extreme", Extreme::new(counts(), ExtremeKind::MaxAbs));

    let mut wrapping = WrappingCounter::with_bits(12).unwrap();
    each(counter, "WrappingCounter", &mut wrapping, |it, _, n| it.update(n as u64 % 4096).is_ok());
    for (name, hertz) in [("Timer, 1 MHz", 1_000_000), ("Timer, 168 MHz", 168_000_000)] {
        let mut timer = Timer::new(hertz, 32).unwrap();
        each(counter, name, &mut timer, |it, _, n| it.update(u64::from(n as u32 * 84_000)).is_ok());
    }
    each(counter, "QuadratureDecoder", &mut QuadratureDecoder::new(), |it, _, n| {
        it.update((n + 2) & 4 != 0, n & 4 != 0).is_ok()
    });
    each(counter, "as5047::decode", &mut [0, 0x9234, 0x0180], |it, _, _| {
        as5047::decode(*it).is_ok()
    });
    let map = TorqueMap::voltage_mode(0.05, 2.0, 12.0).unwrap();
    each(counter, "TorqueMap", &mut (map, 0.1f32, None), |(map, torque, command), _, _| {
        *command = map.command(*torque, *torque);
        command.is_some()
    });

    let stateless = each(counter, "step_state, no state", &mut ((), Stateless), |it, time, _| {
        kinelet_state::step_state(it, Time::ZERO, time, &mut []).is_ok()
    });

    exit(right && tracking <= TRACKING_BUDGET && stateless == 0)
}

fn row<M>(counter: &mut Counter, name: &str, mut measure: M) -> (u32, f32)
where
    M: Feed<f32, Value = f32, Sample = i64>,
{
    let instructions = each(counter, name, &mut measure, |it, time, n| it.sample(time, n).is_ok());
    (instructions, measure.value())
}

/// Logs and returns the mean instructions that `work` takes beyond an empty function, on a shaft
/// that turns 2 counts in each uneven millisecond. Nothing is kept in registers between samples.
fn each<S>(
    counter: &mut Counter,
    name: &str,
    state: &mut S,
    work: fn(&mut S, Time, i64) -> bool,
) -> u32 {
    // Long enough to fill every window.
    run(state, 0, work);
    let (_, total) = counter.count(|| run(state, SAMPLES, work));
    let (_, empty) = counter.count(|| run(state, SAMPLES, |_, _, _| true));
    let mean = (total + SAMPLES / 2 - empty) / SAMPLES;
    defmt::println!("{=str}: {}", name, mean);
    mean
}

#[inline(never)]
fn run<S>(state: &mut S, first: u32, work: fn(&mut S, Time, i64) -> bool) {
    for step in first..first + SAMPLES {
        let time = Time::from_micros(u64::from(1_000 * step + step % 3));
        assert!(black_box(work)(state, time, 2 * i64::from(step)));
    }
}
