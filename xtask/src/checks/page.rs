//! The page of `--report`: its JavaScript's types and lints, and its behaviour in a browser.

use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::tools;
use anyhow::Result;
use std::fs;
use std::path::Path;
use std::process::Command;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let page = project.root.join("crates/kinelet-cli/page");
    tools::need_node()?;
    install_tools(&page)?;
    let node = |arguments: &[&str]| {
        let mut command = Command::new("node");
        command.current_dir(&page).args(arguments);
        command
    };
    let tsc = ["node_modules/typescript/bin/tsc", "--checkJs", "--strict"];
    tally.record("types", node(&tsc).run());
    tally.record("eslint", node(&["node_modules/eslint/bin/eslint.js", "--max-warnings=0"]).run());
    let browser = tools::need_chromium().and_then(|chromium| {
        node(&["--test", "--test-reporter=spec", "test/report.test.js"])
            .env("KINELET_CHROMIUM", chromium)
            .env("KINELET", Kinelet::build(project)?.path())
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
