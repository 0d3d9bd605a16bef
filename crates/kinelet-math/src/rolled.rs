//! Loops that stay small.

/// Keeps the loop that calls this from being unrolled for a microcontroller.
///
/// At `opt-level = 3` the compiler copies a short loop's body up to seven times for a Cortex-M. For
/// loops that run about four times that gains nothing, and it costs a fifth of the flash. It leaves
/// alone a loop with an opaque statement.
#[inline(always)]
pub fn keep_rolled() {
    #[cfg(all(target_os = "none", any(target_arch = "arm", target_arch = "riscv32")))]
    #[expect(unsafe_code, reason = "`black_box` would also reload every value from memory")]
    // SAFETY: the block is empty.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// [`keep_rolled`] for the loop that drains an iterator.
#[inline(always)]
pub fn rolled<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    items.into_iter().inspect(|_| keep_rolled())
}
