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
    // Without `core::fmt`, which would count in every program's flash.
    let (file, line) = info.location().map_or(("", 0), |place| (place.file(), place.line()));
    let message = info.message().as_str().unwrap_or("");
    defmt::println!("panic at {=str}:{=u32}: {=str}", file, line, message);
    exit(false)
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    defmt::println!("hard fault at {=u32:#010x}", frame.pc());
    exit(false)
}
