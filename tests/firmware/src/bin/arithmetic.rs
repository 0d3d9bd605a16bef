//! Checks that `check_arithmetic` passes as the chip starts, and notices each other mode of its FPU.
#![no_std]
#![no_main]

use core::arch::asm;
use kinelet_firmware::exit;
use kinelet_math::ArithmeticError::{FlushesToZero, Rounding};
use kinelet_math::check_arithmetic;

/// In `FPSCR`: `FZ`, and the lower bit of `RMode`.
const FLUSH: u32 = 1 << 24;
const ROUNDING: u32 = 1 << 22;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut passed = check_arithmetic::<f64>().is_ok();
    for (mode, expected) in [
        (0, Ok(())),
        (FLUSH, Err(FlushesToZero)),
        (ROUNDING, Err(Rounding)),
        (2 * ROUNDING, Err(Rounding)),
        (3 * ROUNDING, Err(Rounding)),
    ] {
        set_mode(mode);
        let found = check_arithmetic::<f32>();
        set_mode(0);
        defmt::println!("FPSCR {=u32:#010x}: {}", mode, found);
        passed &= found == expected;
    }
    exit(passed)
}

fn set_mode(fpscr: u32) {
    // SAFETY: only the check runs in the changed mode, and its operands are hidden from the compiler.
    unsafe { asm!("vmsr fpscr, {}", in(reg) fpscr) };
}
