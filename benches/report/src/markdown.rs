//! Markdown tables, the numbers in them, and their places in a page.

use anyhow::{Context, Result};
use std::fmt;

const END: &str = "<!-- end -->";

pub struct Table {
    /// Its place in a page is between `<!-- bench: KEY -->` and [`END`].
    key: &'static str,
    pub title: &'static str,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        key: &'static str,
        title: &'static str,
        header: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { key, title, header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(row.into_iter().collect());
    }
}

/// Columns are padded so that they read in a terminal, and left out if they are empty.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let widest = self.rows.iter().map(|row| row[column].chars().count()).max()?;
            (widest > 0).then(|| (column, widest.max(self.header[column].chars().count())))
        };
        let columns = Vec::from_iter((0..self.header.len()).filter_map(width));
        for (index, row) in [&self.header].into_iter().chain(&self.rows).enumerate() {
            columns.iter().try_for_each(|&(i, width)| write!(f, "| {:width$} ", row[i]))?;
            writeln!(f, "|")?;
            if index == 0 {
                columns
                    .iter()
                    .try_for_each(|(_, width)| write!(f, "|{}", "-".repeat(width + 2)))?;
                writeln!(f, "|")?;
            }
        }
        Ok(())
    }
}

/// The page, with each table in its marked place.
pub fn replace(page: &str, tables: &[Table]) -> Result<String> {
    let mut page = page.to_owned();
    for table in tables {
        let mark = format!("<!-- bench: {} -->", table.key);
        let start = page.find(&mark).with_context(|| format!("it lacks {mark}"))? + mark.len();
        let length = page[start..].find("<!--").filter(|at| page[start + at..].starts_with(END));
        let length = length.with_context(|| format!("{mark} lacks its {END}"))?;
        let text = if table.rows.is_empty() { "None.\n".into() } else { table.to_string() };
        page.replace_range(start..start + length, &format!("\n\n{text}\n"));
    }
    Ok(page)
}

/// A whole number, with commas between its thousands.
pub fn whole(number: f64) -> String {
    let mut text = format!("{number:.0}");
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// A number that is not negative, to three significant digits or to the unit.
pub fn rounded(number: f64) -> String {
    match number {
        0.0 => "0".into(),
        ..1e-3 => format!("{number:.1e}"),
        100.0.. => whole(number),
        _ => format!("{number:.*}", (2.0 - number.log10().floor()) as usize),
    }
}

#[test]
fn numbers_keep_their_digits() {
    let numbers = [0.0, 2.54e-7, 0.012345, 1.0, 12.345, 999.6, 123_456.0, 1_234_567.0];
    let texts = ["0", "2.5e-7", "0.0123", "1.00", "12.3", "1,000", "123,456", "1,234,567"];
    assert_eq!(numbers.map(rounded), texts);
}

#[test]
fn only_the_marked_place_changes() {
    let mut table = Table::new("a", "", ["x", "unused", "y"]);
    table.push(["µs".into(), String::new(), "1".into()]);
    let tables = [table];
    let page = replace("one\n<!-- bench: a -->old<!-- end -->\ntwo", &tables).unwrap();
    let expected =
        "one\n<!-- bench: a -->\n\n| x  | y |\n|----|---|\n| µs | 1 |\n\n<!-- end -->\ntwo";
    assert_eq!(page, expected);
    assert_eq!(replace(&page, &tables).unwrap(), page);
    assert!(replace("no mark", &tables).is_err());
    assert!(replace("<!-- bench: a -->prose<!-- bench: b --><!-- end -->", &tables).is_err());
}
