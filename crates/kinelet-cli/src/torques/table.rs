//! The CSV of torques.

use super::{Axis, Loading};
use crate::output::{Output, spreadsheet_safe};
use anyhow::Result;
use kinelet_model::MotionRow;
use std::io::Write;

pub(super) struct Table<'a> {
    out: Output,
    axes: &'a [Axis<'a>],
}

impl<'a> Table<'a> {
    /// Writes the header: `t`, each joint's torque, then what each motor does.
    pub(super) fn new(mut out: Output, axes: &'a [Axis<'a>]) -> Result<Self> {
        let heading =
            |axis: &Axis<'_>, what| format!("{}.{what}", spreadsheet_safe(axis.joint.name()));
        let mut headings = vec!["t".to_owned()];
        headings.extend(axes.iter().map(|axis| heading(axis, "tau")));
        for axis in axes {
            let Some((_, constant)) = axis.drive else { continue };
            let more =
                ["motor_speed", "motor_torque"].into_iter().chain(constant.map(|_| "current"));
            headings.extend(more.map(|what| heading(axis, what)));
        }
        let mut header = csv::Writer::from_writer(Vec::new());
        header.write_record(headings)?;
        out.write_all(&header.into_inner()?)?;
        Ok(Self { out, axes })
    }

    pub(super) fn add(&mut self, row: &MotionRow, loading: &Loading) -> Result<()> {
        write!(self.out, "{:?}", row.t)?;
        // Adding zero turns -0 into 0.
        let mut cell = |value: f64| write!(self.out, ",{:?}", value + 0.0);
        loading.tau.iter().try_for_each(|&tau| cell(tau))?;
        for ((axis, v), tau) in self.axes.iter().zip(&loading.motor_v).zip(&loading.motor_tau) {
            let Some((drive, constant)) = axis.drive else { continue };
            let (speed, torque) = (v * drive.gear_ratio(), tau / drive.gear_ratio());
            let current = constant.map(|constant| torque / constant);
            [speed, torque].into_iter().chain(current).try_for_each(&mut cell)?;
        }
        Ok(writeln!(self.out)?)
    }

    pub(super) fn finish(self) -> Result<()> {
        self.out.finish()
    }
}
