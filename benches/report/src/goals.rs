//! What Kinelet aims for, which is also the list of benchmarks.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const FILE: &str = "benches/goals.json";

/// The arm's calls, of which the peers have all but the last.
pub const CALLS: [&str; 5] = ["inverse", "gravity", "mass_matrix", "forward", "control_tick"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goals {
    pub scenes: Vec<Goal>,
    /// One for each form of the arm.
    pub arm: Vec<Goal>,
    pub scaling: Vec<Scaling>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub name: String,
    /// Upper bounds on the firmware's figures.
    pub chip: BTreeMap<String, f64>,
    /// Upper bounds on errors, in SI units.
    #[serde(default)]
    pub accuracy: BTreeMap<String, f64>,
    /// The least ratio of the fastest peer's time to Kinelet's, on the host.
    pub speed_up: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub name: String,
    pub about: String,
    /// The most that the cost of a link or body may grow from the small model to the large one.
    pub growth: f64,
}

impl Goals {
    /// Reads the goals of the checkout at `root`.
    pub fn read(root: &Path) -> Result<Self> {
        serde_json::from_slice(&fs::read(root.join(FILE)).context(FILE)?).context(FILE)
    }

    /// Keeps the benchmarks named, or all of them if none is.
    pub fn select(mut self, names: &[&str]) -> Result<Self> {
        let scenes = self.scenes.iter().map(|goal| goal.name.as_str());
        let known = Vec::from_iter(scenes.chain(["arm", "scaling"]));
        for name in names {
            ensure!(known.contains(name), "no benchmark is called `{name}`: {}", known.join(", "));
        }
        let wanted = |name: &str| names.is_empty() || names.contains(&name);
        self.scenes.retain(|goal| wanted(&goal.name));
        self.arm.retain(|_| wanted("arm"));
        self.scaling.retain(|_| wanted("scaling"));
        Ok(self)
    }
}

#[test]
fn every_scene_has_goals_and_a_filter_must_name_a_benchmark() {
    let goals = || Goals::read("../..".as_ref()).unwrap();
    let mut names = Vec::from_iter(goals().scenes.into_iter().map(|goal| goal.name));
    names.sort();
    let files = fs::read_dir("../scenes").unwrap().map(|entry| entry.unwrap().path());
    let mut stems = Vec::from_iter(files.map(|it| it.file_stem().unwrap().display().to_string()));
    stems.sort();
    assert_eq!(names, stems);

    let Goals { scenes, arm, scaling } = goals().select(&["chain", "arm"]).unwrap();
    assert_eq!((scenes.len(), arm.len(), scaling.len()), (1, 2, 0));
    assert!(goals().select(&["chian"]).is_err_and(|error| error.to_string().contains("chain")));
}
