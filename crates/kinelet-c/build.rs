//! Compiles in the generated scene and robot that `KINELET_C_SCENE` and `KINELET_C_ROBOT` name.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(scene, robot, chain)");
    for (variable, part) in [("KINELET_C_SCENE", "scene"), ("KINELET_C_ROBOT", "robot")] {
        println!("cargo::rerun-if-env-changed={variable}");
        let Some(file) = env::var_os(variable) else { continue };
        println!("cargo::rerun-if-changed={}", file.display());
        println!("cargo::rustc-cfg={part}");
        let closes_loops = |line: &str| line.trim_start().starts_with("pub const CHAIN:");
        if part == "robot" && fs::read_to_string(file)?.lines().any(closes_loops) {
            println!("cargo::rustc-cfg=chain");
        }
    }
    Ok(())
}
