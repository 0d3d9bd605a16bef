//! The report of `kinelet run`.

use super::envelope::Envelope;
use super::figure::Figure;
use super::playback::Playback;
use super::plot::Plot;
use super::{Page, strings};
use crate::output::Output;
use anyhow::Result;
use kinelet_math::Real;
use kinelet_model::{Error, Scene, Simulation, Storage};
use std::collections::HashSet;

/// The section and title of the plot for a column, by the end of its name, in the page's order.
const TOPICS: &[(&str, &str, &[&str])] = &[
    ("Joints", "Position", &["q"]),
    ("Joints", "Speed", &["v"]),
    ("Joints", "Effort", &["tau"]),
    ("Joints", "Gap", &["gap"]),
    ("Joints", "Reaction force", &["force"]),
    ("Contact", "Contact force", &["contact_fx", "contact_fy", "contact_fz"]),
    ("Contact", "Depth", &["depth"]),
    ("Bodies", "Position", &["x", "y", "z"]),
    ("Bodies", "Velocity", &["vx", "vy", "vz"]),
    ("Bodies", "Angular velocity", &["wx", "wy", "wz"]),
];
/// The playback shows these better.
const UNPLOTTED: [&str; 4] = ["qw", "qx", "qy", "qz"];
/// Past so many plots, the columns with no topic share one for each unit.
const MOST_SEPARATE: usize = 48;

/// A run's page, gathered step by step.
pub(crate) struct RunReport {
    out: Output,
    columns: Vec<Envelope>,
    /// When it started, s.
    start: f64,
    initial_energy: f64,
    /// Apart from the columns, since the page's `f32` would round a small drift away.
    energy_change: Envelope,
    playback: Playback,
}

impl RunReport {
    pub(crate) fn start<'s, T: Real>(
        out: Output,
        simulation: &Simulation<'s, T>,
        storage: &'s Storage,
    ) -> Result<Self> {
        let count = simulation.columns().len();
        let mut report = Self {
            out,
            columns: vec![Envelope::one_of(count); count],
            start: simulation.world().time().seconds(),
            initial_energy: energy(simulation),
            energy_change: Envelope::one_of(1),
            playback: Playback::new(Figure::new(simulation, storage)?),
        };
        report.add_step(simulation)?;
        Ok(report)
    }

    pub(crate) fn add_step<T: Real>(&mut self, simulation: &Simulation<'_, T>) -> Result<()> {
        let time = simulation.world().time().seconds::<f64>();
        for (column, value) in self.columns.iter_mut().zip(simulation.row()) {
            column.push(time, value.as_f64());
        }
        self.energy_change.push(time, energy(simulation) - self.initial_energy);
        self.playback.observe(simulation)
    }

    /// `summary` has a label at the start of each line.
    pub(crate) fn finish<T: Real>(
        self,
        scene: &Scene,
        simulation: &Simulation<'_, T>,
        summary: &str,
        warnings: Vec<String>,
        fault: Option<&Error>,
    ) -> Result<()> {
        let facts = summary.lines().filter_map(|line| line.split_once(' '));
        let mut plots = arrange(simulation, self.columns);
        let mut change = Plot::new("Energy", "Change of total energy", "J");
        change.series.push(("total".into(), self.energy_change));
        plots.insert(plots.partition_point(|plot| plot.section == "Energy"), change);
        let page = Page {
            subject: scene.inputs().next().unwrap_or("".as_ref()),
            span: [self.start, simulation.world().time().seconds()],
            facts: facts.map(|(label, text)| [label.into(), text.trim_start().into()]).collect(),
            warnings: strings(&simulation.warnings()).into_iter().chain(warnings).collect(),
            fault: fault.map(Error::to_string),
            plots,
            playback: Some(self.playback.finish(simulation)?),
        };
        page.write(self.out)
    }
}

fn energy<T: Real>(simulation: &Simulation<'_, T>) -> f64 {
    simulation.world().kinetic_energy().as_f64() + simulation.world().potential_energy().as_f64()
}

/// Puts each column in a plot with others of its topic and unit.
fn arrange<T: Real>(simulation: &Simulation<'_, T>, signals: Vec<Envelope>) -> Vec<Plot> {
    let bodies = HashSet::<_>::from_iter(simulation.bodies().map(|body| body.0));
    let joints = HashSet::<_>::from_iter(simulation.joints().map(|joint| joint.0));
    let couplers = HashSet::<_>::from_iter(simulation.couplers().map(|coupler| coupler.0));
    let mut plots: Vec<(usize, Plot)> = Vec::new();
    for (column, signal) in simulation.columns().iter().zip(signals) {
        let (owner, quantity) = column.name().rsplit_once('.').unwrap_or((column.name(), ""));
        // A robot's parts are `robot/part`.
        let is_part = bodies.contains(owner) || joints.contains(owner) || owner.contains('/');
        let topic = TOPICS.iter().position(|topic| is_part && topic.2.contains(&quantity));
        let section = if couplers.contains(owner) { "Couplers" } else { "Measures" };
        let (rank, section, title) = match topic {
            Some(topic) if TOPICS[topic].0 == "Contact" && signal.peak() == 0.0 => continue,
            Some(topic) => (2 + topic, TOPICS[topic].0, TOPICS[topic].1),
            None if is_part && UNPLOTTED.contains(&quantity) => continue,
            None if owner == "energy" && !quantity.is_empty() => (0, "Energy", "Energy"),
            None if plots.len() < MOST_SEPARATE => (1, section, owner),
            None => (1, section, "Others"),
        };
        let same = |(at, plot): &(usize, Plot)| {
            *at == rank && plot.title == title && plot.unit == column.unit()
        };
        let index = plots.iter().position(same).unwrap_or_else(|| {
            plots.push((rank, Plot::new(section, title, column.unit())));
            plots.len() - 1
        });
        plots[index].1.series.push((column.name().to_owned(), signal));
    }
    plots.sort_by_key(|(rank, _)| *rank);
    plots.into_iter().map(|(_, plot)| plot).collect()
}
