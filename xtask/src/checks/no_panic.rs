//! Links a program whose panic handler calls an undefined symbol. The link succeeds only if the
//! optimiser has removed every path to a panic. With no allocator, any use of one fails too.

use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::{firmware, tools};
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;
use std::fs;

const UNDEFINED: &str = "a_panic_is_reachable";

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    tools::need_target(project, tools::CORTEX_M4F)?;
    tally.record("no panic is reachable", proof(project));
    tally.record("a panic put in on purpose is caught", control(project));
    Ok(())
}

fn proof(project: &Project) -> Result<()> {
    if !reaches_panic(project, "no-panic", "")? {
        return Ok(());
    }
    let listing = project.scratch("no-panic")?.join("no-panic.s");
    firmware::cargo(project, "rustc")
        .args(["--bin=no-panic", "--", "-Clink-arg=--unresolved-symbols=ignore-all"])
        .arg(format!("--emit=asm={}", listing.display()))
        .run()?;
    let calls = Vec::from_iter(panicking_calls(&fs::read_to_string(&listing)?));
    bail!("a panic is reachable; see {}\n{}", listing.display(), calls.join("\n"))
}

fn control(project: &Project) -> Result<()> {
    let caught = reaches_panic(project, "planted-panic", "panic-on-purpose")?;
    ensure!(caught, "an unchecked index linked, so this check proves nothing");
    Ok(())
}

fn reaches_panic(project: &Project, program: &str, features: &str) -> Result<bool> {
    let mut command = firmware::cargo(project, "build");
    let output = command.args(["--bin", program, "--features", features]).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let reached = errors.contains(&format!("undefined symbol: {UNDEFINED}"));
    ensure!(reached || output.status.success(), "the program does not build:\n{errors}");
    Ok(reached)
}

/// Each call, in an assembly listing, from outside `core`'s panic machinery into it.
fn panicking_calls(listing: &str) -> BTreeSet<String> {
    let panics = |name: &str| {
        [UNDEFINED, "rust_begin_unwind", "__defmt_default_panic"]
            .iter()
            .any(|end| name.ends_with(end))
            || name.contains("core::") && (name.contains("panic") || name.contains("_fail"))
    };
    let demangle = |symbol| format!("{:#}", rustc_demangle::demangle(symbol));
    let mut caller = String::new();
    let mut calls = BTreeSet::new();
    for line in listing.lines() {
        if let Some(label) = line.strip_suffix(':').filter(|label| !label.starts_with('.')) {
            caller = demangle(label);
        } else if let Some(("bl" | "b" | "b.w", symbol)) = line.trim().split_once('\t') {
            let callee = demangle(symbol);
            if panics(&callee) && !panics(&caller) {
                calls.insert(format!("  {caller} calls {callee}"));
            }
        }
    }
    calls
}

#[test]
fn the_caller_of_a_panic_is_named() {
    let listing = "_ZN5world4stepE:\n.LBB0_1:\n\tbl\t_ZN4core9panicking5panicE\n\tbl\tsqrt\n\
                   _ZN4core9panicking5panicE:\n\tbl\ta_panic_is_reachable\n";
    let calls = Vec::from_iter(panicking_calls(listing));
    assert_eq!(calls, ["  world::step calls core::panicking::panic"]);
}
