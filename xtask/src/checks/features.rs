//! Cargo joins the features of all that it builds at once, which hides one that a crate forgot to
//! ask for. So here each crate is checked alone, with each feature alone.

use super::Tally;
use crate::outside::files;
use crate::process::Run;
use crate::project::Project;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::fs;

/// What each layer, and the facade with only that layer, may pull in beyond `math` and `state`.
const NEEDS: [(&str, &[&str]); 8] = [
    ("control", &["solver"]),
    ("hal", &["measure"]),
    ("measure", &[]),
    ("rigid", &["shape", "solver"]),
    ("robot", &[]),
    ("shape", &[]),
    ("solver", &[]),
    ("world", &["rigid", "robot", "shape", "solver"]),
];

/// A public type whose name ends so must implement `defmt::Format`.
const LOGGED: [&str; 4] = ["Error", "Fault", "Report", "State"];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    for (name, features) in project.no_std_crates()? {
        let mut alone = features.into_iter().filter(|feature| *feature != "default").chain([""]);
        let built = alone.try_for_each(|feature| {
            let mut check = project.cargo("check");
            check.args(["--quiet", "--no-default-features", "-p", name, "--features", feature]);
            check.env("CARGO_INCREMENTAL", "0").run()
        });
        tally.record(name, built.and_then(|()| can_be_logged(project, name)));
    }
    let lean = NEEDS.iter().try_for_each(|(layer, needs)| is_lean(project, layer, needs));
    tally.record("dependencies", lean);
    Ok(())
}

fn is_lean(project: &Project, layer: &str, needs: &[&str]) -> Result<()> {
    let mut tree = project.cargo("tree");
    tree.args(["-p=kinelet", "--no-default-features", "--features", layer]);
    let tree = tree.args(["--edges=normal", "--prefix=none"]).read()?;
    let names = BTreeSet::from_iter(tree.lines().filter_map(|line| line.split(' ').next()));
    let allowed = |name: &str| match name.strip_prefix("kinelet-") {
        Some(other) => [layer, "math", "state"].contains(&other) || needs.contains(&other),
        None => !name.starts_with("defmt") && !name.starts_with("serde"),
    };
    let extra = Vec::from_iter(names.into_iter().filter(|name| !allowed(name)));
    ensure!(extra.is_empty(), "the feature `{layer}` pulls in {extra:?}");
    Ok(())
}

fn can_be_logged(project: &Project, name: &str) -> Result<()> {
    let source = project.root.join("crates").join(name).join("src");
    for file in files(&source)? {
        let missing = without_format(&fs::read_to_string(source.join(&file))?);
        ensure!(missing.is_empty(), "{}: no `defmt::Format` for {missing:?}", file.display());
    }
    Ok(())
}

fn without_format(code: &str) -> Vec<String> {
    let lacks = |item: &str| {
        let (above, rest) = item.split_once("pub struct ").or(item.split_once("pub enum "))?;
        let name = rest.split(|c: char| !c.is_alphanumeric()).next()?;
        let has = above.contains("defmt::Format") || code.contains(&format!("Format for {name}"));
        (LOGGED.iter().any(|end| name.ends_with(end)) && !has).then(|| name.to_owned())
    };
    code.split("\n\n").filter_map(lacks).collect()
}

#[test]
fn an_error_that_cannot_be_logged_is_found() {
    let code =
        "#[derive(defmt::Format)]\npub enum AError {}\n\npub struct BError;\n\npub struct C;";
    assert_eq!(without_format(code), ["BError"]);
}
