use super::Tally;
use crate::process::Run;
use crate::project::Project;
use anyhow::Result;

pub fn check(project: &Project, _: &mut Tally) -> Result<()> {
    let mut doc = project.cargo("doc");
    doc.args(["--quiet", "--no-deps", "--all-features", "--keep-going"]);
    doc.args(project.published().map(|name| format!("--package={name}")));
    doc.env("RUSTDOCFLAGS", "-D warnings").run()
}
