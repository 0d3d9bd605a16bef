//! What a motion asks of the joints, in words.

use crate::layout::{aligned, rounded};

pub(crate) struct Findings {
    /// How long the motion is.
    pub(super) extent: String,
    /// Each joint's name, and its gauges.
    pub(super) joints: Vec<(String, Vec<Reading>)>,
    /// The limits that are passed.
    pub(crate) warnings: Vec<String>,
}

pub(super) struct Reading {
    pub(super) what: &'static str,
    pub(super) unit: &'static str,
    pub(super) peak: f64,
    pub(super) rms: f64,
    pub(super) limit: f64,
}

impl Reading {
    /// The peak as a percentage of the limit.
    fn share(&self) -> Option<String> {
        (self.limit > 0.0 && self.limit.is_finite())
            .then(|| format!("{:.0}%", 100.0 * self.peak / self.limit))
    }
}

impl Findings {
    /// A table, for a terminal.
    pub(super) fn to_text(&self) -> String {
        let heading = ["joint", "", "peak", "RMS", "limit", "", "peak/limit"];
        let mut cells = vec![heading.map(String::from).to_vec()];
        for (name, readings) in &self.joints {
            for (index, it) in readings.iter().enumerate() {
                let name = if index == 0 { name.escape_debug().to_string() } else { String::new() };
                let [peak, rms, limit] = [it.peak, it.rms, it.limit].map(rounded);
                let share = it.share().unwrap_or_default();
                cells.push(vec![name, it.what.into(), peak, rms, limit, it.unit.into(), share]);
            }
        }
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        [vec![self.extent.clone()], aligned(&cells), warnings.collect()].concat().join("\n")
    }

    /// A label and a text for the motion and for each joint, for a page.
    pub(crate) fn facts(&self) -> Vec<[String; 2]> {
        let describe = |it: &Reading| {
            let [peak, rms] = [it.peak, it.rms].map(rounded);
            let share = it.share().map(|share| format!(" ({share} of its limit)"));
            format!("{} peak {peak} {}{}, RMS {rms}", it.what, it.unit, share.unwrap_or_default())
        };
        let joints = self.joints.iter().map(|(name, readings)| {
            [name.clone(), Vec::from_iter(readings.iter().map(describe)).join("; ")]
        });
        [["motion".to_owned(), self.extent.clone()]].into_iter().chain(joints).collect()
    }
}
