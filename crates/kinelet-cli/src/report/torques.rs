//! The report of `kinelet torques`.

use super::Page;
use super::envelope::Envelope;
use super::plot::Plot;
use crate::output::Output;
use crate::torques::{Axis, Findings, Loading};
use anyhow::Result;
use kinelet_model::MotionRow;
use std::path::Path;

/// A motion's page, gathered row by row.
pub(crate) struct TorquesReport<'a> {
    out: Output,
    axes: &'a [Axis<'a>],
    /// The torque, the speed and the measured torque of each axis.
    signals: Vec<[Envelope; 3]>,
    /// The earliest and the latest time, s. Rows that give their rates may come in any order.
    span: [f64; 2],
}

impl<'a> TorquesReport<'a> {
    pub(crate) fn new(out: Output, axes: &'a [Axis<'a>]) -> Self {
        let signals = vec![[(); 3].map(|()| Envelope::one_of(3 * axes.len())); axes.len()];
        Self { out, axes, signals, span: [f64::INFINITY, f64::NEG_INFINITY] }
    }

    pub(crate) fn add(&mut self, row: &MotionRow, loading: &Loading) {
        self.span = [self.span[0].min(row.t), self.span[1].max(row.t)];
        for (i, [torque, speed, measured]) in self.signals.iter_mut().enumerate() {
            torque.push(row.t, loading.tau[i]);
            measured.push(row.t, loading.measured[i]);
            speed.push(row.t, row.v[i]);
        }
    }

    /// `warnings` are those about the files.
    pub(crate) fn finish(
        self,
        robot: &Path,
        findings: &Findings,
        warnings: Vec<String>,
    ) -> Result<()> {
        let mut plots = Vec::new();
        for (axis, [torque, speed, measured]) in self.axes.iter().zip(self.signals) {
            let (name, signals) = (axis.joint.name(), [torque, speed]);
            let mut measured = Some(measured).filter(|it| !it.points().is_empty());
            for ((gauge, signal), suffix) in axis.gauges().iter().zip(signals).zip(["tau", "v"]) {
                let mut plot = Plot::new(name, gauge.what, gauge.unit);
                plot.title[..1].make_ascii_uppercase();
                plot.series.push((format!("{name}.{suffix}"), signal));
                plot.series.extend(measured.take().map(|it| (format!("{name}.measured"), it)));
                plot.limits.extend(gauge.limit.is_finite().then_some(("limit", gauge.limit)));
                plots.push(plot);
            }
        }
        let page = Page {
            subject: robot,
            span: self.span,
            facts: findings.facts(),
            warnings: [warnings, findings.warnings.clone()].concat(),
            fault: None,
            plots,
            playback: None,
        };
        page.write(self.out)
    }
}
