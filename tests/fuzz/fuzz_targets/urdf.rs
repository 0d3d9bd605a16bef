#![no_main]

use kinelet_fuzz::{numbers, sow, urdf};

libfuzzer_sys::fuzz_target!(init: sow(urdf::seeds), |bytes: &[u8]| urdf::check(bytes));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    numbers::mutate(data, size, max_size, seed)
});
