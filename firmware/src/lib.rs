//! What every program here needs on QEMU's `mps2-an386`: an instruction [`Counter`], a measure of
//! the [`stack`], a `defmt` log, and [`exit`]. A panic or a hard fault is logged and fails the run.
//!
//! There is no allocator. `src/bin/calibration.rs` is the program to copy.
#![no_std]

mod counter;
pub mod stack;

pub use counter::Counter;

use cortex_m_rt::{ExceptionFrame, exception};
use defmt_semihosting as _;

/// Ends the emulator, with a status that says whether the program succeeded.
pub fn exit(success: bool) -> ! {
    semihosting::process::exit(i32::from(!success))
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::println!("{}", defmt::Display2Format(info));
    exit(false)
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    defmt::println!("hard fault at {=u32:#010x}", frame.pc());
    exit(false)
}
