//! Generated robots: they match the data path, give the same bits on lanes, and reach no panic.

use super::Tally;
use crate::project::Project;
use crate::robot::{self, EVERYTHING};
use crate::scene::Kinelet;
use crate::{firmware, tools};
use anyhow::{Context, Result};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;

/// The macro that checks the derivatives, which are generated only for it.
const DERIVATIVES: &str = "has_the_derivatives";

/// One way to read one URDF.
#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub urdf: PathBuf,
    floating: bool,
    ignore_mimic: bool,
    pub drives: Option<String>,
    /// A macro of the program that checks more.
    more: Option<&'static str>,
}

impl Case {
    /// The options of `kinelet generate`.
    pub fn flags(&self) -> Vec<&str> {
        let mut flags = Vec::from_iter(self.floating.then_some("--floating"));
        flags.extend(self.ignore_mimic.then_some("--ignore-mimic"));
        flags.extend(self.drives.iter().flat_map(|file| ["--drives", file]));
        flags
    }
}

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let kinelet = Kinelet::build(project)?;
    let (mut cases, references) = (own(), references());
    cases.extend(references.iter().flatten().cloned());
    tally.record("the public robots are found", references.map(drop));
    tally.record("generated code matches the data", compare(project, &kinelet, &cases));

    let everything = robot::generate(project, &kinelet, "any", EVERYTHING.as_ref(), &robot::WHOLE)?;
    let timed = robot::panda(project, &kinelet).unwrap_or(everything.clone());
    tally.record(
        "lanes have the scalar's bits",
        robot::run(project, "lanes", 3, ("KINELET_ROBOT", &timed)),
    );
    let linked = tools::need_target(project, tools::CORTEX_M4F).and_then(|()| {
        firmware::build(project, "robot-no-panic", &["robot"], &[("KINELET_ROBOT", &everything)])
    });
    tally.record("generated code reaches no panic", linked.map(drop));
    Ok(())
}

pub fn own() -> Vec<Case> {
    let example = |name: &str, more| Case {
        name: name.into(),
        urdf: format!("examples/robots/{name}.urdf").into(),
        drives: Some(format!("examples/robots/{name}.drives.toml")),
        more: Some(more),
        ..Case::default()
    };
    let everything = Case { name: "everything".into(), urdf: EVERYTHING.into(), ..Case::default() };
    vec![
        example("arm", "has_the_arms_drives"),
        example("five-bar", "closes_as_the_file_says"),
        Case {
            name: "everything.floating".into(),
            floating: true,
            more: Some(DERIVATIVES),
            ..everything.clone()
        },
        everything,
    ]
}

/// One for each file of reference results.
pub fn references() -> Result<Vec<Case>> {
    let (folder, mut cases) = (robot::references()?, Vec::new());
    for entry in fs::read_dir(&folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")) {
            let data: Value = serde_json::from_slice(&fs::read(&path)?)?;
            cases.push(Case {
                name: format!("public-{name}"),
                urdf: folder.join(data["urdf"].as_str().context("it names no URDF")?),
                floating: data["base"] == "floating",
                ignore_mimic: data["mimic_treatment"] != "coupled",
                ..Case::default()
            });
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

fn compare(project: &Project, kinelet: &Kinelet, cases: &[Case]) -> Result<()> {
    let mut text = String::new();
    for (case, precision) in cases.iter().flat_map(|case| [(case, "f32"), (case, "f64")]) {
        let Case { name, urdf, floating, ignore_mimic, drives, more } = case;
        let mut flags = [case.flags(), vec!["--precision", precision]].concat();
        // They are slow to compile, and their equations are the same in either precision.
        let more = more.filter(|&more| more != DERIVATIVES || precision == "f64");
        flags.extend(robot::WHOLE.into_iter().filter(|_| more == Some(DERIVATIVES)));
        let name = format!("{name}.{precision}");
        let code = robot::generate(project, kinelet, &name, urdf, &flags)?;
        let drives = String::from_iter(drives.iter().map(|file| format!(".drives({file:?})")));
        let more = String::from_iter(more.map(|more| format!(", {more}")));
        text += &format!(
            "case!({name:?}, {code:?}, {urdf:?}, UrdfOptions::new().floating_base({floating})\
             .ignore_mimic({ignore_mimic}){drives}{more});\n"
        );
    }
    let file = project.scratch("robots")?.join("cases.rs");
    fs::write(&file, format!("{{\n{text}}}\n"))?;
    robot::run(project, "robots", 0, ("KINELET_CASES", &file))
}
