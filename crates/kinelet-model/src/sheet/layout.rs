//! Finding the header, and the decimal mark, in the start of a file.

use super::TIME;
use super::number::{Decimals, is_number};
use super::records::Records;
use super::unit::{Dimension, Unit, fold, readings};

pub(super) struct Layout {
    pub(super) delimiter: u8,
    /// The rows down to the end of the header, and the line of its names.
    pub(super) rows: usize,
    pub(super) line: usize,
    pub(super) headings: Vec<String>,
    pub(super) decimals: Decimals,
}

impl Layout {
    /// The layout of `text`, if this delimiter gives it a header: a row with a column of time, or with
    /// a heading that `is_known`.
    pub(super) fn find(
        text: &[u8],
        delimiter: u8,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Option<Self> {
        let (mut records, mut layout) = (Records::new(text, delimiter), None::<Self>);
        let (mut rows, mut in_numbers, mut above) = (0, false, Vec::new());
        while records.advance().ok()? {
            rows += 1;
            let filled = Vec::from_iter(records.cells().filter(|cell| !cell.is_empty()));
            let numbers = filled.iter().filter(|cell| is_number(cell)).count();
            let is_names = filled.len() > 1 && (numbers == 0 || is_time(filled[0]));
            let is_untimed = || numbers == 0 && filled.iter().any(|cell| is_known(cell));
            if !in_numbers && (is_names && filled.iter().any(|cell| is_time(cell)) || is_untimed())
            {
                let (line, headings) =
                    (records.line(), records.cells().map(String::from).collect());
                let decimals = Decimals::between(delimiter);
                let found = layout.insert(Self { delimiter, rows, line, headings, decimals });
                if found.has_time_unit(&above) {
                    found.add_units(&above);
                }
            } else if let Some(layout) = layout.as_mut() {
                if rows == layout.rows + 1 && numbers == 0 {
                    let cells = as_units(&records);
                    let counts = !records.is_comment() || layout.has_time_unit(&cells);
                    layout.rows += usize::from(counts && layout.add_units(&cells));
                }
                if records.is_comment() {
                    continue;
                }
                in_numbers |= numbers > 1 && 2 * numbers >= filled.len();
                filled
                    .iter()
                    .filter(|_| in_numbers)
                    .for_each(|cell| _ = layout.decimals.read(cell));
            }
            if !in_numbers {
                above = as_units(&records);
            }
        }
        layout
    }

    /// Whether a row has a unit of time in the time's column, which no title or comment would.
    fn has_time_unit(&self, units: &[String]) -> bool {
        let is_of_time = |unit| Unit::parse(unit).is_some_and(|it| it.dimension == Dimension::Time);
        let mut columns = self.headings.iter().zip(units);
        units.len() == self.headings.len()
            && columns.any(|(it, unit)| is_time(it) && is_of_time(unit))
    }

    /// Joins a row to the header if it holds units, and says whether it does.
    fn add_units(&mut self, units: &[String]) -> bool {
        if units.iter().all(|unit| Unit::parse(unit).is_none()) {
            return false;
        }
        for (heading, unit) in self.headings.iter_mut().zip(units) {
            let is_repeated = Unit::parse(unit).is_some_and(|unit| {
                readings(heading).iter().any(|(_, own)| own.and_then(Unit::parse) == Some(unit))
            });
            heading.extend((!unit.is_empty() && !is_repeated).then(|| format!(" ({unit})")));
        }
        true
    }
}

/// A row's cells, without the brackets or the comment mark that units may have.
fn as_units(records: &Records<&[u8]>) -> Vec<String> {
    let marks = ['#', ' ', '(', ')', '[', ']', '（', '）'];
    records.cells().map(|cell| cell.trim_matches(marks).to_owned()).collect()
}

pub(super) fn is_time(heading: &str) -> bool {
    readings(heading).iter().any(|(name, _)| TIME.contains(&&*fold(name)))
}
