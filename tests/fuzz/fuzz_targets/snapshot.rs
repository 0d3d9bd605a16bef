#![no_main]

use kinelet_fuzz::{snapshot, sow};

libfuzzer_sys::fuzz_target!(init: sow(snapshot::seeds), |bytes: &[u8]| snapshot::check(bytes));
