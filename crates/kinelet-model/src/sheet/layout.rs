//! Finding the header, and the decimal mark, in the start of a file.

use super::TIME;
use super::number::{Decimals, Mistake};
use super::records::Records;
use super::unit::{Unit, fold, readings};

pub(super) struct Layout {
    pub(super) delimiter: u8,
    /// The rows down to the end of the header, and the line of its names.
    pub(super) rows: usize,
    pub(super) line: usize,
    pub(super) headings: Vec<String>,
    pub(super) decimals: Decimals,
}

impl Layout {
    /// The layout of `text`, if this delimiter gives it a header.
    pub(super) fn find(text: &[u8], delimiter: u8) -> Option<Self> {
        let (mut records, mut layout) = (Records::new(text, delimiter), None::<Self>);
        let (mut rows, mut in_numbers) = (0, false);
        while records.advance().ok()? {
            rows += 1;
            let filled = Vec::from_iter(records.cells().filter(|cell| !cell.is_empty()));
            let numbers = filled.iter().filter(|cell| is_number(cell)).count();
            let is_names = filled.len() > 1 && (numbers == 0 || is_time(filled[0]));
            if !in_numbers && is_names && filled.iter().any(|cell| is_time(cell)) {
                let (line, headings) =
                    (records.line(), records.cells().map(String::from).collect());
                layout =
                    Some(Self { delimiter, rows, line, headings, decimals: Decimals::default() });
            } else if let Some(layout) = layout.as_mut().filter(|_| !records.is_comment()) {
                if rows == layout.rows + 1 && numbers == 0 {
                    layout.add_units(&Vec::from_iter(records.cells()));
                }
                in_numbers |= numbers > 1 && 2 * numbers >= filled.len();
                filled
                    .iter()
                    .filter(|_| in_numbers)
                    .for_each(|cell| _ = layout.decimals.read(cell));
            }
        }
        layout
    }

    /// Joins the row under the names to the header, if it holds their units.
    fn add_units(&mut self, cells: &[&str]) {
        let units = cells.iter().map(|cell| cell.trim_matches(['(', ')', '[', ']', '（', '）']));
        if units.clone().any(|unit| Unit::parse(unit).is_some()) {
            for (heading, unit) in self.headings.iter_mut().zip(units) {
                let is_repeated = Unit::parse(unit).is_some_and(|unit| {
                    readings(heading).iter().any(|(_, own)| own.and_then(Unit::parse) == Some(unit))
                });
                heading.extend((!unit.is_empty() && !is_repeated).then(|| format!(" ({unit})")));
            }
            self.rows += 1;
        }
    }
}

fn is_time(heading: &str) -> bool {
    readings(heading).iter().any(|(name, _)| TIME.contains(&&*fold(name)))
}

fn is_number(cell: &str) -> bool {
    Decimals::default().read(cell) != Err(Mistake::NotANumber)
}
