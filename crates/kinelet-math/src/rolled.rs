//! Loops that stay small.

/// Keeps the loop that calls this from being unrolled for a microcontroller.
///
/// At `opt-level = 3` the compiler copies a short loop's body up to seven times for a Cortex-M. For
/// loops that run about four times that gains nothing, and it costs a fifth of the flash. It leaves
/// alone a loop with an opaque statement.
#[inline(always)]
pub fn keep_rolled() {
    if cfg!(target_os = "none") {
        core::hint::black_box(());
    }
}

/// [`keep_rolled`] for the loop that drains an iterator.
#[inline(always)]
pub fn rolled<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    items.into_iter().inspect(|_| keep_rolled())
}
