//! What Kinelet aims for, which is also the list of benchmarks.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

pub const FILE: &str = "benches/targets.json";

/// The arm's calls, of which the peers have all but the last.
pub const CALLS: [&str; 5] = ["inverse", "gravity", "mass_matrix", "forward", "control_tick"];

pub type Bounds = BTreeMap<String, f64>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Targets {
    pub scenes: Vec<Target>,
    /// One for each form of the arm.
    pub arm: Vec<Target>,
    pub scaling: Vec<Scaling>,
    /// The least rate of rollouts on two threads, over that on one.
    pub rollouts: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub name: String,
    /// Upper bounds on the firmware's figures. CI holds the arm to them.
    pub chip: Bounds,
    /// Upper bounds on errors, in SI units. CI holds the scenes to them.
    #[serde(default)]
    pub accuracy: Bounds,
    /// The least ratio of the fastest peer's time to Kinelet's on the host, at the peers' defaults.
    pub speed_up: f64,
    /// The same for any setting of a peer that is as accurate.
    pub speed_up_as_accurate: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub name: String,
    pub about: String,
    /// The most that the cost of a link or body may grow from the small model to the large one.
    pub growth: f64,
}

impl Targets {
    /// Reads the targets of the checkout at `root`.
    pub fn read(root: &Path) -> Result<Self> {
        serde_json::from_slice(&fs::read(root.join(FILE)).context(FILE)?).context(FILE)
    }

    /// Keeps the benchmarks named, or all of them if none is.
    pub fn select(mut self, names: &[&str]) -> Result<Self> {
        let scenes = self.scenes.iter().map(|target| target.name.as_str());
        let known = Vec::from_iter(scenes.chain(["arm", "scaling", "rollouts"]));
        for name in names {
            ensure!(known.contains(name), "no benchmark is called `{name}`: {}", known.join(", "));
        }
        let wanted = |name: &str| names.is_empty() || names.contains(&name);
        self.scenes.retain(|target| wanted(&target.name));
        self.arm.retain(|_| wanted("arm"));
        self.scaling.retain(|_| wanted("scaling"));
        self.rollouts = self.rollouts.filter(|_| wanted("rollouts"));
        Ok(self)
    }
}

#[test]
fn every_scene_has_targets_and_a_filter_must_name_a_benchmark() {
    let targets = || Targets::read("../..".as_ref()).unwrap();
    let mut names = Vec::from_iter(targets().scenes.into_iter().map(|target| target.name));
    names.sort();
    let files = fs::read_dir("../scenes").unwrap().map(|entry| entry.unwrap().path());
    let mut stems = Vec::from_iter(files.map(|it| it.file_stem().unwrap().display().to_string()));
    stems.sort();
    assert_eq!(names, stems);

    let Targets { scenes, arm, scaling, rollouts } = targets().select(&["chain", "arm"]).unwrap();
    assert_eq!((scenes.len(), arm.len(), scaling.len(), rollouts), (1, 2, 0, None));
    assert!(targets().select(&["chian"]).is_err_and(|error| error.to_string().contains("chain")));
}
