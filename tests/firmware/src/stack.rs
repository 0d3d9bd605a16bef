//! Measuring the stack by painting it.

use cortex_m::register::msp;

const PAINT: u32 = 0xa5c3_5a3c;
/// How far down the paint goes, bytes.
const PAINTED: usize = 512 << 10;

unsafe extern "C" {
    static _stack_start: u32;
    static _stack_end: u32;
}

/// What `work` returns, and the most stack that it used, in bytes.
pub fn measure<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let top = msp::read() as usize;
    let bottom = top.saturating_sub(PAINTED).max(&raw const _stack_end as usize);
    // SAFETY: the memory between the end of the statics and the stack pointer is unused. Written
    // in assembly so that no frame of ours lies in it.
    unsafe {
        core::arch::asm!(
            "2: str {paint}, [{at}], #4",
            "cmp {at}, {top}",
            "blo 2b",
            paint = in(reg) PAINT,
            at = inout(reg) bottom => _,
            top = in(reg) top,
            options(nostack),
        );
    }
    let result = in_own_frame(work);
    let mut lowest = bottom;
    // SAFETY: aligned words of RAM, all written above.
    while lowest < top && unsafe { (lowest as *const u32).read_volatile() } == PAINT {
        lowest += 4;
    }
    assert!(lowest > bottom, "the stack outgrew the paint");
    (result, top - lowest)
}

/// The stack in use at this point, in bytes.
#[inline(always)]
pub fn depth() -> usize {
    &raw const _stack_start as usize - msp::read() as usize
}

#[inline(never)]
fn in_own_frame<R>(work: impl FnOnce() -> R) -> R {
    work()
}
