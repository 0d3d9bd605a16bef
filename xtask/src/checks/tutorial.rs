//! Follows the guide from a scene to firmware, in an empty folder.
//!
//! A block after "Save this as `FILE`:" is written there, an `sh` block is run, and each line of a
//! `text` block must be in the output of the last. What comes before step 1 is left out: the
//! `install` check covers that, and this one brings its own command and its own runner for QEMU.

use super::Tally;
use crate::outside::Outside;
use crate::process::Run;
use crate::project::{Project, command_in};
use crate::scene::Kinelet;
use crate::{firmware, tools};
use anyhow::{Context, Result, bail, ensure};
use std::path::PathBuf;
use std::{env, fs};

pub fn check(project: &Project, _: &mut Tally) -> Result<()> {
    tools::need_emulator(project)?;
    let commands = project.scratch("tutorial")?;
    fs::copy(Kinelet::build(project)?.path(), commands.join("kinelet"))?;
    let folder = Outside::new(project, "tutorial")?;
    folder.write("Cargo.lock", fs::read(project.root.join("tests/firmware/Cargo.lock"))?)?;

    let pages = ["docs/guide/simulate.md", "docs/guide/rust.md"];
    let outputs = follow(project, &pages, commands, &folder)?.concat();
    let is_hash = |word: &&str| word.len() == 16 && u64::from_str_radix(word, 16).is_ok();
    let hashes = Vec::from_iter(outputs.split_whitespace().filter(is_hash));
    let same = matches!(&hashes[..], [host, chip] if host == chip);
    ensure!(same, "the host and the chip should print one hash each, the same: {hashes:?}");
    Ok(())
}

/// Takes the pages' steps in `folder`, with the programs in `commands`. Gives each `sh` block's output.
pub fn follow(
    project: &Project,
    pages: &[&str],
    commands: PathBuf,
    folder: &Outside,
) -> Result<Vec<String>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([commands].into_iter().chain(env::split_paths(&path)))?;
    let mut steps = String::new();
    for page in pages {
        let text = fs::read_to_string(project.root.join(page)).context(page.to_string())?;
        steps += text.split_once("\n## 1.").context(format!("{page} has no first step"))?.1;
    }
    let mut outputs = Vec::new();
    for [prose, block] in Vec::from_iter(steps.split("```")).as_chunks().0 {
        let (language, code) = block.split_once('\n').context("a block is on one line")?;
        let file =
            prose.trim_end().strip_suffix("`:").and_then(|s| s.rsplit_once("Save this as `"));
        match (file, language) {
            (Some((_, file)), _) => folder.write(file, code)?,
            (None, "sh") => {
                let mut shell = command_in("sh", &folder.0);
                firmware::share(project, &mut shell)?;
                shell.env("PATH", &path).env("KINELET", &project.root);
                outputs.push(shell.env("CARGO_TERM_QUIET", "true").args(["-ec", code]).read()?);
            }
            (None, "text") => {
                let output = outputs.last().context("no command comes before its output")?;
                let absent = code.lines().find(|line| !output.contains(line));
                ensure!(absent.is_none(), "the guide shows {absent:?}, but got:\n{output}");
            }
            _ => bail!("a `{language}` block of the guide is neither saved nor run"),
        }
    }
    Ok(outputs)
}
