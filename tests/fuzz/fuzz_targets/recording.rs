#![no_main]

use kinelet_fuzz::{recording, sow};

libfuzzer_sys::fuzz_target!(init: sow(recording::seeds), |bytes: &[u8]| recording::check(bytes));
