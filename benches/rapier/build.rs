fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "none") {
        let here = std::env::var("CARGO_MANIFEST_DIR").expect("set by Cargo");
        // The memory map of Kinelet's own firmware.
        println!("cargo::rustc-link-search={here}/../../tests/firmware");
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
        println!("cargo::rustc-link-arg-bins=-Tdefmt.x");
    }
    println!("cargo::rerun-if-changed=../../tests/firmware/memory.x");
}
