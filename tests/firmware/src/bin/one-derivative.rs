//! The least firmware that reads a sensor, with or without one derivative. The `derivative-size`
//! check compares their sizes, so this has no log to hide shared code in. It is never run.
#![no_std]
#![no_main]

use core::hint::black_box;
use kinelet_measure::{Counts, Differentiate, Feed, Input, Time, TrackingLoop, WrappingCounter};

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut exact = Differentiate::new(Input::<f32>::new());
    let mut counter = const { WrappingCounter::with_bits(12).unwrap() };
    let mut tracking = TrackingLoop::new(Counts::new(1.534e-3f32), Time::from_millis(8));
    loop {
        let (time, value, reading) = black_box((Time::ZERO, 0.0f32, 0u64));
        if cfg!(feature = "differentiate") {
            black_box(black_box(&mut exact).sample(time, value).ok());
        }
        if cfg!(feature = "tracking-loop")
            && let Ok(count) = black_box(&mut counter).update(reading)
        {
            black_box(black_box(&mut tracking).sample(time, count).ok());
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        cortex_m::asm::wfi();
    }
}
