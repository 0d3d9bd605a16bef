//! Leaves the crate empty except at `opt-level = 1`. Below that it would gain nothing, and above it
//! rustc would not reuse it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(reused)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "1") {
        println!("cargo::rustc-cfg=reused");
    }
}
