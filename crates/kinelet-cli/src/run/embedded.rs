//! The report of a run that another program steps.

use super::summary::Summary;
use crate::output::Output;
use crate::report::RunReport;
use anyhow::Result;
use kinelet_math::Real;
use kinelet_model::{Scene, Simulation, Storage};
use kinelet_world::StepReport;
use std::fmt;
use std::path::Path;
use std::time::Instant;

/// What `kinelet run --report` writes, gathered step by step. If it is dropped, no file appears.
pub struct Report<'s> {
    scene: &'s Scene,
    page: RunReport,
    summary: Summary<'s>,
    started: Instant,
    steps: u64,
}

impl<'s> Report<'s> {
    /// Starts at the present state of a `simulation` of `scene`.
    pub fn start<T: Real>(
        path: &Path,
        scene: &'s Scene,
        simulation: &Simulation<'s, T>,
        storage: &'s Storage,
    ) -> Result<Self> {
        let page = RunReport::start(Output::create(path, scene.inputs())?, simulation, storage)?;
        let summary = Summary::start(simulation);
        Ok(Self { scene, page, summary, started: Instant::now(), steps: 0 })
    }

    /// Takes in the step that has just succeeded.
    pub fn add_step<T: Real>(
        &mut self,
        simulation: &Simulation<'s, T>,
        step: StepReport,
    ) -> Result<()> {
        self.steps += 1;
        self.summary.add_step(simulation, step);
        self.page.add_step(simulation)
    }

    /// Writes the page, with the world's fault if it has one, and gives the run's warnings. The
    /// time for a step includes all that the program did between steps.
    pub fn finish<T: Real>(self, simulation: &Simulation<'s, T>) -> Result<Vec<String>> {
        let nanos = self.started.elapsed().as_nanos() as f64 / self.steps.max(1) as f64;
        let fault = simulation.world().fault().map(|fault| simulation.explain(&fault));
        let (text, warnings) =
            (self.summary.to_text(simulation, nanos), self.summary.warnings(simulation));
        self.page.finish(self.scene, simulation, &text, warnings.clone(), fault.as_ref())?;
        Ok(warnings)
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report").field("steps", &self.steps).finish_non_exhaustive()
    }
}
