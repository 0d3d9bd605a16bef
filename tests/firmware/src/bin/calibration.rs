//! Checks the instruction counter and the stack measure against work of known size.
#![no_std]
#![no_main]

use core::arch::asm;
use core::hint::black_box;
use kinelet_firmware::{Counter, exit, stack};

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut counter = Counter::take();

    let ((), short) = counter.count(|| spin(500));
    defmt::println!("1,000 instructions read {}", short);
    // Long enough for SysTick to wrap twice.
    let ((), long) = counter.count(|| spin(12_000_000));
    defmt::println!("24,000,000 instructions read {}", long);
    let ((), bytes) = stack::measure(|| _ = black_box(&mut [1u8; 4096]));
    defmt::println!("4,096 bytes of stack read {}", bytes);

    exit(short.abs_diff(1000) <= 5 && long.abs_diff(24_000_000) <= 50 && bytes.abs_diff(4096) <= 64)
}

/// Two instructions a turn.
#[inline(always)]
fn spin(turns: u32) {
    // SAFETY: changes only its own register and the flags.
    unsafe { asm!("2: subs {0}, #1", "bne 2b", inout(reg) turns => _) };
}
