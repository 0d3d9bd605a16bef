fn main() -> Result<(), kinelet_model::Error> {
    // Each becomes a `no_std` module, made again whenever its file changes.
    kinelet_model::generate_in_build_script("arm.urdf", "arm.rs")?;
    kinelet_model::generate_in_build_script("examples/flywheel.toml", "flywheel.rs")?;

    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}
