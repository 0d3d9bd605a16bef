//! What depends on running in QEMU: the clock, the way out for the log, and how a run ends.

use defmt_semihosting as _;

/// The core clock of the `mps2-an386`.
pub const CLOCK_HZ: u32 = 25_000_000;

/// Ends the emulator, with a status that says whether the program succeeded.
pub fn exit(success: bool) -> ! {
    semihosting::process::exit(i32::from(!success))
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::error!("{}", defmt::Display2Format(info));
    exit(false)
}
