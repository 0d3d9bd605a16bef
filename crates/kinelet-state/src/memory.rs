//! One block of the caller's memory, cut into typed slices.
#![expect(unsafe_code, reason = "safe Rust cannot change the type of uninitialised memory")]

use core::cell::UnsafeCell;
use core::fmt;
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicBool, Ordering};

/// Eight bytes of memory with no value. An array of them in a `static` costs no flash.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Word(MaybeUninit<[u8; 8]>);

impl Word {
    /// What to fill an array or a `Vec` with.
    pub const UNINIT: Self = Self(MaybeUninit::uninit());
}

/// `N` words for a `static`, handed out once.
pub struct StaticBlock<const N: usize> {
    taken: AtomicBool,
    words: UnsafeCell<[Word; N]>,
}

// SAFETY: the words are reached only through `take`, which gives them to one caller.
unsafe impl<const N: usize> Sync for StaticBlock<N> {}

impl<const N: usize> StaticBlock<N> {
    /// A block that nobody has taken.
    pub const fn new() -> Self {
        Self { taken: AtomicBool::new(false), words: UnsafeCell::new([Word::UNINIT; N]) }
    }

    /// The words, the first time; `None` ever after.
    ///
    /// On a core without atomic swaps, such as the Cortex-M0, this needs an implementation of
    /// `critical-section`, such as the one in `cortex-m`.
    #[expect(clippy::mut_from_ref, reason = "the flag makes the borrow unique")]
    pub fn take(&self) -> Option<&mut [Word]> {
        #[cfg(target_has_atomic = "8")]
        let taken = self.taken.swap(true, Ordering::AcqRel);
        #[cfg(not(target_has_atomic = "8"))]
        let taken = critical_section::with(|_| {
            let taken = self.taken.load(Ordering::Acquire);
            self.taken.store(true, Ordering::Release);
            taken
        });
        // SAFETY: the flag was clear and is never cleared again, so no other reference exists.
        (!taken).then(|| unsafe { (*self.words.get()).as_mut_slice() })
    }
}

impl<const N: usize> Default for StaticBlock<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> fmt::Debug for StaticBlock<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StaticBlock").field("words", &N).field("taken", &self.taken).finish()
    }
}

/// Cuts typed slices off the front of a block of words.
#[derive(Debug)]
pub struct Arena<'m> {
    rest: &'m mut [Word],
}

impl<'m> Arena<'m> {
    /// The words that [`take`](Self::take) uses for `count` items; `usize::MAX` if that overflows.
    pub const fn words<U>(count: usize) -> usize {
        match size_of::<U>().checked_mul(count) {
            Some(bytes) => bytes.div_ceil(size_of::<Word>()),
            None => usize::MAX,
        }
    }

    /// An arena over all of `words`.
    pub const fn new(words: &'m mut [Word]) -> Self {
        Self { rest: words }
    }

    /// The words not yet taken.
    pub const fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// A slice of `count` copies of `value`, or `None`, taking nothing, if too few words are left.
    #[inline(always)]
    pub fn take<U: Copy>(&mut self, count: usize, value: U) -> Option<&'m mut [U]> {
        const { assert!(align_of::<U>() <= align_of::<Word>(), "a word is only 8-aligned") };
        let start = self.rest.split_off_mut(..Self::words::<U>(count))?.as_mut_ptr().cast::<U>();
        // SAFETY: the words split off are borrowed uniquely for `'m`, aligned for `U`, and long
        // enough for `count` of them, each written before the slice is made. `U: Copy` needs no
        // drop, and a `Word` is valid whatever bytes are left in it.
        unsafe {
            // Unrolled, this would cost flash for every item.
            for index in 0..core::hint::black_box(count) {
                core::hint::black_box(());
                start.add(index).write(value);
            }
            Some(core::slice::from_raw_parts_mut(start, count))
        }
    }
}
