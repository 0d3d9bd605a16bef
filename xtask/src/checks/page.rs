//! The page of `--report`: its JavaScript's types and lints, and its behaviour in a browser.

use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::tools;
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let page = project.root.join("crates/kinelet-cli/page");
    tools::need_node()?;
    let node = |arguments: &[&str]| {
        let mut command = Command::new("node");
        command.current_dir(&page).args(arguments);
        command
    };
    // Installing mostly waits, and each linter takes one core, so the command builds meanwhile.
    let (kinelet, chromium) = thread::scope(|scope| {
        let kinelet = scope.spawn(|| Kinelet::build(project));
        let chromium = scope.spawn(tools::need_chromium);
        install_tools(&page)?;
        let tsc = ["node_modules/typescript/bin/tsc", "--checkJs", "--strict"];
        tally.record("types", node(&tsc).run());
        let eslint = ["node_modules/eslint/bin/eslint.js", "--max-warnings=0"];
        tally.record("eslint", node(&eslint).run());
        anyhow::Ok((kinelet.join().expect("no panic"), chromium.join().expect("no panic")))
    })?;
    let browser = chromium.and_then(|chromium| {
        node(&["--test", "--test-reporter=spec", "test/report.test.js"])
            .env("KINELET_CHROMIUM", chromium)
            .env("KINELET", kinelet?.path())
            .env("KINELET_SCREENSHOTS", project.scratch("page")?)
            .run()
    });
    tally.record("browser", browser);
    Ok(())
}

/// Installs what the lock file pins, unless that has been done.
fn install_tools(page: &Path) -> Result<()> {
    let lock = fs::read(page.join("package-lock.json"))?;
    let stamp = page.join("node_modules/.installed-from");
    if fs::read(&stamp).ok().as_ref() != Some(&lock) {
        let install = ["ci", "--ignore-scripts", "--no-audit", "--no-fund"];
        Command::new(tools::NPM).current_dir(page).args(install).run()?;
        fs::write(stamp, lock)?;
    }
    Ok(())
}
