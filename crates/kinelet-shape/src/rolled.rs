//! Loops that stay small.

/// Keeps the loop that calls this from being unrolled.
///
/// At `opt-level = 3` the compiler copies a short loop's body up to seven times for a Cortex-M. For
/// loops that run about four times that gains nothing, and over this crate it costs a fifth of the
/// flash. It leaves alone a loop with an opaque statement.
#[inline(always)]
pub(crate) fn keep_rolled() {
    core::hint::black_box(());
}

/// [`keep_rolled`] for an iterator.
#[inline(always)]
pub(crate) fn rolled<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    items.into_iter().inspect(|_| keep_rolled())
}
