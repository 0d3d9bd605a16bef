#![no_main]

use kinelet_fuzz::{mesh, numbers, sow};

libfuzzer_sys::fuzz_target!(init: sow(mesh::seeds), |bytes: &[u8]| mesh::check(bytes));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    numbers::mutate(data, size, max_size, seed)
});
