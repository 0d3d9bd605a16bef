//! From C's pointers to Rust's values, with every check that can be made.
#![cfg_attr(not(all(scene, robot)), allow(dead_code, reason = "some serve a scene, some a robot"))]

use crate::status::Outcome;
use crate::status::kinelet_status::*;
use core::ffi::{CStr, c_char, c_void};
use core::{ptr, slice};
use kinelet::state::Word;

const WORD: usize = size_of::<Word>();

/// A reference that C may have left null.
pub(crate) fn given<R>(reference: Option<R>) -> Outcome<R> {
    reference.ok_or(KINELET_ERROR_NULL)
}

/// The bytes that hold a handle and so many words, wherever they start.
pub(crate) const fn bytes<Handle>(words: usize) -> usize {
    (size_of::<Handle>().div_ceil(WORD) + words) * WORD + (WORD - 1)
}

/// The first `count` whole words of a block.
///
/// # Safety
/// `memory` is null, or valid for `length` bytes that nothing else uses during `'m`.
pub(crate) unsafe fn words<'m>(
    memory: *mut c_void,
    length: usize,
    count: usize,
) -> Outcome<&'m mut [Word]> {
    if memory.is_null() {
        return Err(KINELET_ERROR_NULL);
    }
    // Whatever the alignment, so that a size that works at one address works at all.
    if length < bytes::<()>(count) {
        return Err(KINELET_ERROR_MEMORY);
    }
    let start = memory.wrapping_byte_add(memory.addr().wrapping_neg() % WORD);
    // SAFETY: the words are aligned and within the block, and any bytes are a `Word`.
    Ok(unsafe { slice::from_raw_parts_mut(start.cast(), count) })
}

/// Puts what `make` builds on `count` words at the start of a block, and points `handle` at it.
/// After an error, `handle` is null.
///
/// # Safety
/// As for [`words`], for as long as the handle is used.
pub(crate) unsafe fn place<Handle>(
    (memory, length): (*mut c_void, usize),
    handle: Option<&mut *mut Handle>,
    count: usize,
    make: impl FnOnce(&'static mut [Word]) -> Outcome<Handle>,
) -> Outcome {
    const { assert!(align_of::<Handle>() <= WORD) };
    let (handle, own) = (given(handle)?, size_of::<Handle>().div_ceil(WORD));
    *handle = ptr::null_mut();
    // SAFETY: passed on to the caller.
    let all = unsafe { words(memory, length, own + count) }?;
    let (own, rest) = all.split_at_mut_checked(own).ok_or(KINELET_ERROR_MEMORY)?;
    let place = own.as_mut_ptr().cast::<Handle>();
    // SAFETY: `own` is large enough, and aligned.
    unsafe { place.write(make(rest)?) };
    *handle = place;
    Ok(())
}

/// An input, which must have `needed` values.
///
/// # Safety
/// `values` is null, or valid for `length` values that nothing writes during `'a`.
pub(crate) unsafe fn input<'a, U>(
    values: *const U,
    length: usize,
    needed: usize,
) -> Outcome<&'a [U]> {
    check(values, length, needed)?;
    // SAFETY: passed on to the caller.
    Ok(unsafe { slice::from_raw_parts(values, length) })
}

/// A copy of an input, so that an output may then take its place.
///
/// # Safety
/// As for [`input`].
pub(crate) unsafe fn copy<const N: usize>(values: *const f32, length: usize) -> Outcome<[f32; N]> {
    check(values, length, N)?;
    // SAFETY: passed on to the caller.
    Ok(unsafe { values.cast::<[f32; N]>().read() })
}

/// Fills an output, which must have room for exactly these `values`.
///
/// # Safety
/// `out` is null, or valid for `length` values to which there is no reference.
pub(crate) unsafe fn output(
    out: *mut f32,
    length: usize,
    values: impl ExactSizeIterator<Item = f32>,
) -> Outcome {
    check(out, length, values.len())?;
    for (index, value) in (0..length).zip(values) {
        // SAFETY: the index is within `length`.
        unsafe { out.add(index).write(value) };
    }
    Ok(())
}

fn check<U>(values: *const U, length: usize, needed: usize) -> Outcome {
    if values.is_null() {
        return Err(KINELET_ERROR_NULL);
    }
    if length == needed { Ok(()) } else { Err(KINELET_ERROR_LENGTH) }
}

/// Sets `index` to the place of `name` among `names`, or else to one that every call refuses.
///
/// # Safety
/// `name` is null, or ends with a zero.
pub(crate) unsafe fn find<'a>(
    names: impl IntoIterator<Item = &'a str>,
    name: *const c_char,
    index: Option<&mut usize>,
) -> Outcome {
    let index = given(index)?;
    *index = usize::MAX;
    check(name, 0, 0)?;
    // SAFETY: passed on to the caller.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    *index = names.into_iter().position(|it| it.as_bytes() == name).ok_or(KINELET_ERROR_UNKNOWN)?;
    Ok(())
}
