use super::Tally;
use crate::process::Run;
use crate::project::Project;
use anyhow::Result;

pub fn check(project: &Project, _: &mut Tally) -> Result<()> {
    build(project, "-D warnings")
}

/// Documents the published crates, into `target/api/doc`.
pub fn build(project: &Project, flags: &str) -> Result<()> {
    let mut doc = project.cargo("doc");
    doc.args(["--quiet", "--no-deps", "--all-features", "--keep-going", "--target-dir"]);
    doc.arg(project.target.join("api"));
    doc.args(project.published().map(|name| format!("--package={name}")));
    // Stable Rust keeps rustdoc's JSON behind this. It rebuilds macros, hence the directory.
    doc.env("RUSTC_BOOTSTRAP", "1").env("RUSTDOCFLAGS", flags).run()
}
