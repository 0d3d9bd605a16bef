//! The runs of `tests/hashes/` on the Cortex-M4F, for `cargo xtask test hashes`.
#![no_std]
#![no_main]

#[path = "../../../hashes/src/runs.rs"]
mod runs;

use kinelet_firmware::exit;

#[cortex_m_rt::entry]
fn main() -> ! {
    for (name, run) in runs::ALL {
        let Ok(hash) = run().inspect_err(|error| defmt::println!("{}", error)) else { exit(false) };
        defmt::println!("{=str} {=u64:016x}", name, hash);
    }
    exit(true)
}
