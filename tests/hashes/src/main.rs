//! Prints the hash at the end of each run, for `cargo xtask test hashes`.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod runs;
#[cfg(target_os = "none")]
mod start;

#[cfg(target_os = "none")]
use semihosting::println;

fn main() {
    for (name, run) in runs::ALL {
        println!("{name} {:016x}", run().expect(name));
    }
}
