//! From reset to `main`, on QEMU's `microbit` and RISC-V `virt` boards. QEMU loads every section
//! where it runs and starts with its RAM zeroed, so there is nothing to copy or clear. In
//! its user mode, for AArch64, it also gives a stack.
#![allow(unsafe_code, reason = "a reset vector is assembly")]

use semihosting::process::exit;

#[cfg(target_arch = "arm")]
core::arch::global_asm!(
    ".section .start, \"a\"",
    ".global start",
    "start: .word stack_top, {run}, {trap}, {trap}",
    run = sym run,
    trap = sym trap,
);

#[cfg(target_arch = "riscv32")]
core::arch::global_asm!(
    ".section .start, \"ax\"",
    ".global start",
    "start: la sp, stack_top",
    "la t0, 1f",
    "csrw mtvec, t0",
    // Switches the floating-point unit on.
    "li t0, 0x2000",
    "csrs mstatus, t0",
    "tail {run}",
    ".balign 4",
    "1: tail {trap}",
    run = sym run,
    trap = sym trap,
);

#[cfg(target_arch = "aarch64")]
core::arch::global_asm!(".global _start", "_start: b {run}", run = sym run);

extern "C" fn run() -> ! {
    crate::main();
    exit(0)
}

#[cfg(not(target_arch = "aarch64"))]
extern "C" fn trap() -> ! {
    exit(2)
}
