#![no_main]

use kinelet_fuzz::{mjcf, numbers, sow};

libfuzzer_sys::fuzz_target!(init: sow(mjcf::seeds), |bytes: &[u8]| mjcf::check(bytes));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    numbers::mutate(data, size, max_size, seed)
});
