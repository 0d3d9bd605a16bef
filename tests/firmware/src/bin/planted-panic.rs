//! The control for `no-panic`: the same handler with an unchecked index, so its link must fail.
#![no_std]
#![no_main]

#[path = "no-panic/handler.rs"]
mod handler;

use core::hint::black_box;

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        black_box(black_box::<&[f32]>(&[0.0])[black_box(0)]);
    }
}
