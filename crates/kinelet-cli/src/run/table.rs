//! The motion as CSV.

use crate::output::{Output, spreadsheet_safe};
use anyhow::Result;
use kinelet_math::Real;
use kinelet_model::Simulation;
use std::io::Write;

pub(super) struct Table {
    out: Output,
    /// The time of the last row, ns.
    written: Option<u64>,
}

impl Table {
    /// Writes the header and the first row.
    pub(super) fn start<T: Real>(mut out: Output, simulation: &Simulation<'_, T>) -> Result<Self> {
        let names = simulation.columns().iter().map(|column| spreadsheet_safe(column.name()));
        let mut header = csv::Writer::from_writer(Vec::new());
        header.write_field("t")?;
        header.write_record(names)?;
        out.write_all(&header.into_inner()?)?;
        let mut table = Self { out, written: None };
        table.add_row(simulation)?;
        Ok(table)
    }

    pub(super) fn add_row<T: Real>(&mut self, simulation: &Simulation<'_, T>) -> Result<()> {
        let nanos = simulation.world().time().as_nanos();
        if self.written.replace(nanos) == Some(nanos) {
            return Ok(());
        }
        // From the integer, so that it is exact however long the run.
        let time = format!("{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000);
        self.out.write_all(time.trim_end_matches('0').trim_end_matches('.').as_bytes())?;
        // `Debug` gives the shortest digits that read back as the same bits.
        simulation.row().try_for_each(|value| write!(self.out, ",{value:?}"))?;
        Ok(self.out.write_all(b"\n")?)
    }

    /// Ends with the present state, if that is not there already.
    pub(super) fn finish<T: Real>(mut self, simulation: &Simulation<'_, T>) -> Result<()> {
        self.add_row(simulation)?;
        self.out.finish()
    }
}
