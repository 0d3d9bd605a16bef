//! The velocity of an encoder.

use crate::pointers::{bytes, given, place};
use crate::status::kinelet_status::*;
use crate::status::{Outcome, kinelet_status, run};
use core::ffi::c_void;
use kinelet::measure::{
    Counts, EdgeTiming, Feed, FilteredDifference, Fit, Slot, TrackingLoop, WindowFit,
};
use kinelet::state::{Arena, Time, Word};

/// Estimates a velocity from an encoder's counts, each of `unit` rad or m, by one of four methods.
pub struct kinelet_estimator(Method);

enum Method {
    TrackingLoop(TrackingLoop<f32, Counts<f32>>),
    FilteredDifference(FilteredDifference<f32, Counts<f32>>),
    EdgeTiming(EdgeTiming<f32, Counts<f32>>),
    WindowFit(WindowFit<f32, Counts<f32>, &'static mut [Slot<f32, f32>]>),
}

const SLOT_WORDS: usize = Arena::words::<Slot<f32, f32>>(1);

#[unsafe(no_mangle)]
static KINELET_ESTIMATOR_BYTES: usize = bytes::<kinelet_estimator>(0);
#[unsafe(no_mangle)]
static KINELET_WINDOW_SAMPLE_BYTES: usize = SLOT_WORDS * size_of::<Word>();

/// Places the estimator that `make` builds on counts of `unit`, and on so many `words`.
///
/// # Safety
/// As for [`place`].
unsafe fn init(
    block: (*mut c_void, usize),
    estimator: Option<&mut *mut kinelet_estimator>,
    (unit, words): (f32, usize),
    make: impl FnOnce(Counts<f32>, &'static mut [Word]) -> Outcome<Method>,
) -> kinelet_status {
    let make = |words| match unit.is_normal() {
        true => make(Counts::new(unit), words).map(kinelet_estimator),
        false => Err(KINELET_ERROR_INVALID),
    };
    // SAFETY: passed on to the caller.
    run(|| unsafe { place(block, estimator, words, make) })
}

/// A third-order tracking loop, the one to take by default. Start with a time constant of 8 ms for
/// a 12-bit encoder at 1 kHz, and shorten it for a finer one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_estimator_init_tracking_loop(
    memory: *mut c_void,
    bytes: usize,
    unit: f32,
    time_constant_ns: u64,
    estimator: Option<&mut *mut kinelet_estimator>,
) -> kinelet_status {
    let time = Time::from_nanos(time_constant_ns);
    let make = |counts, _| Ok(Method::TrackingLoop(TrackingLoop::new(counts, time)));
    // SAFETY: the header's contract.
    unsafe { init((memory, bytes), estimator, (unit, 0), make) }
}

/// A difference through a first-order lag, which never overshoots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_estimator_init_filtered_difference(
    memory: *mut c_void,
    bytes: usize,
    unit: f32,
    time_constant_ns: u64,
    estimator: Option<&mut *mut kinelet_estimator>,
) -> kinelet_status {
    let time = Time::from_nanos(time_constant_ns);
    let make = |counts, _| Ok(Method::FilteredDifference(FilteredDifference::new(counts, time)));
    // SAFETY: the header's contract.
    unsafe { init((memory, bytes), estimator, (unit, 0), make) }
}

/// The time between edges, for well under one count a sample. The slowest speed that it shows is
/// one count in `timeout_ns`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_estimator_init_edge_timing(
    memory: *mut c_void,
    bytes: usize,
    unit: f32,
    timeout_ns: u64,
    estimator: Option<&mut *mut kinelet_estimator>,
) -> kinelet_status {
    let time = Time::from_nanos(timeout_ns);
    let make = |counts, _| Ok(Method::EdgeTiming(EdgeTiming::new(counts, time)));
    // SAFETY: the header's contract.
    unsafe { init((memory, bytes), estimator, (unit, 0), make) }
}

/// A line (`degree` 1) or a parabola (2) fitted to the last `samples`, which must be more than the
/// degree. It needs KINELET_ESTIMATOR_BYTES + samples * KINELET_WINDOW_SAMPLE_BYTES of memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_estimator_init_window_fit(
    memory: *mut c_void,
    bytes: usize,
    unit: f32,
    degree: u8,
    samples: u16,
    estimator: Option<&mut *mut kinelet_estimator>,
) -> kinelet_status {
    let make = |counts, words| {
        let fit = match (degree, samples) {
            (1, 2..) => Fit::Line,
            (2, 3..) => Fit::Parabola,
            _ => return Err(KINELET_ERROR_INVALID),
        };
        let slots = Arena::new(words).take(samples.into(), Slot::EMPTY);
        Ok(Method::WindowFit(WindowFit::new(counts, fit, slots.ok_or(KINELET_ERROR_MEMORY)?)))
    };
    // SAFETY: the header's contract.
    unsafe { init((memory, bytes), estimator, (unit, usize::from(samples) * SLOT_WORDS), make) }
}

/// Gives edge timing the time of the latest edge, from a capture timer, before an update.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_estimator_capture(
    estimator: Option<&mut kinelet_estimator>,
    edge_ns: u64,
) -> kinelet_status {
    run(|| {
        let Method::EdgeTiming(method) = &mut given(estimator)?.0 else {
            return Err(KINELET_ERROR_INVALID);
        };
        method.capture(Time::from_nanos(edge_ns));
        Ok(())
    })
}

/// Takes the `count`, with whole turns, at a time. Gives the velocity and, unless that is null, the
/// acceleration, which is zero from edge timing and from a line. A refused sample changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_estimator_update(
    estimator: Option<&mut kinelet_estimator>,
    time_ns: u64,
    count: i64,
    velocity: Option<&mut f32>,
    acceleration: Option<&mut f32>,
) -> kinelet_status {
    run(|| {
        let (time, velocity, mut unwanted) = (Time::from_nanos(time_ns), given(velocity)?, 0.0);
        (*velocity, *acceleration.unwrap_or(&mut unwanted)) = match &mut given(estimator)?.0 {
            Method::TrackingLoop(it) => (it.sample(time, count)?, it.acceleration()),
            Method::FilteredDifference(it) => (it.sample(time, count)?, it.acceleration()),
            Method::EdgeTiming(it) => (it.sample(time, count)?, 0.0),
            Method::WindowFit(it) => (it.sample(time, count)?, it.acceleration()),
        };
        Ok(())
    })
}
