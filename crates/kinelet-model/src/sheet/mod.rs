//! Tables of numbers over time, as people and spreadsheets save them, read in constant memory.
//!
//! The header is the last row above the numbers that has a column of time, and the delimiter is
//! whichever makes it so. Whatever could be read in two ways is an error.

mod layout;
mod number;
mod records;
mod ros;
mod unit;

pub(crate) use unit::Dimension;

use crate::Error;
use crate::error::excerpt;
use crate::text::TextReader;
use layout::Layout;
use number::{Decimals, Mistake};
use records::Records;
use ros::Messages;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use unit::{Unit, fold, readings};

/// How much is looked at to find the header and the decimal mark.
const PREVIEW: u64 = 1 << 20;
const DELIMITERS: &[u8] = b";\t,| ";
const TIME: [&str; 3] = ["t", "time", "timestamp"];

/// A column to look for, by any of its names.
pub(crate) struct Wanted {
    pub(crate) names: Vec<String>,
    pub(crate) dimension: Dimension,
}

/// A column that was found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    index: usize,
    unit: Option<Unit>,
}

/// What became of the header.
pub(crate) struct Columns<Time = Column> {
    pub(crate) time: Time,
    /// One for each that was wanted.
    pub(crate) found: Vec<Option<Column>>,
    /// The other headings.
    pub(crate) unknown: Vec<String>,
}

pub(crate) struct Sheet<'r> {
    path: PathBuf,
    records: Records<Box<dyn Read + 'r>>,
    headings: Vec<String>,
    decimals: Decimals,
    messages: Option<Messages>,
    /// The whole part of the first time that [`elapsed`](Self::elapsed) read, and the rest of it.
    start: Option<(i128, f64)>,
}

impl Column {
    /// Whether its heading gives a unit, and if so whether that is the SI one.
    pub(crate) fn is_si(&self) -> Option<bool> {
        self.unit.map(|unit| unit.times == unit.over)
    }
}

impl<'r> Sheet<'r> {
    /// Reads down to the header. Messages call the file `path`.
    pub(crate) fn new(bytes: impl Read + 'r, path: &Path) -> Result<Self, Error> {
        Self::with_header_of(bytes, path, &[])
    }

    /// The same where the header may have no time, if it has one of the `wanted` columns.
    pub(crate) fn with_header_of(
        bytes: impl Read + 'r,
        path: &Path,
        wanted: &[Wanted],
    ) -> Result<Self, Error> {
        let names: HashSet<_> =
            wanted.iter().flat_map(|it| &it.names).map(|name| fold(name)).collect();
        let is_known = |heading: &str| {
            !names.is_empty()
                && readings(heading).iter().any(|(name, _)| names.contains(&fold(name)))
        };
        let unreadable =
            |why: &dyn Display| Error::new(format!("cannot read it: {why}")).in_file(path);
        let text = TextReader::new(bytes).map_err(|why| unreadable(&why))?;
        let (mut text, mut preview) = (text.chain(&b"\n"[..]), Vec::new());
        (&mut text).take(PREVIEW).read_to_end(&mut preview).map_err(|why| unreadable(&why))?;
        let whole =
            &preview[..preview.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
        let layouts =
            DELIMITERS.iter().filter_map(|&delimiter| Layout::find(whole, delimiter, &is_known));
        // A title can pass for a header, but it is above the true one.
        let layout = layouts.rev().max_by_key(|layout| {
            let known = layout.headings.iter().filter(|heading| is_known(heading)).count();
            (layout.line, known, layout.delimiter != b' ')
        });
        let Layout { delimiter, rows, mut headings, decimals, .. } = layout.ok_or_else(|| {
            let help = match whole.iter().filter(|&&byte| byte == b'"').count() % 2 {
                0 => "start it with a row of names, such as `t,shoulder,elbow`",
                _ => "a quote is left open, and may hide it; close the quote",
            };
            if let Some(name) = wanted.first().and_then(|it| it.names.last()) {
                let help = format!("start it with a row of names, such as `{}`", excerpt(name));
                return Error::new("it has no header that names a joint")
                    .in_file(path)
                    .with_help(help);
            }
            Error::new("it has no header with a column `t`").in_file(path).with_help(help)
        })?;
        let mut first_rows = Records::new(whole, delimiter);
        (0..rows).for_each(|_| _ = first_rows.advance());
        let messages = Messages::find(&headings, first_rows);
        if let Some(messages) = &messages {
            headings = messages.headings();
        }
        let text: Box<dyn Read> = Box::new(Cursor::new(preview).chain(text));
        let mut records = Records::new(text, delimiter);
        (0..rows).try_for_each(|_| records.advance().map(drop)).map_err(|why| unreadable(&why))?;
        Ok(Self { path: path.to_owned(), records, headings, decimals, messages, start: None })
    }

    /// Matches the headings to names: exactly if possible, or else whatever their case, then
    /// without a `prefix/`, and then as a ROS topic. Call it before the first row, so that errors
    /// point at the header.
    pub(crate) fn columns(&self, wanted: &[Wanted]) -> Result<Columns, Error> {
        let Columns { time, found, unknown } = self.untimed_columns(wanted)?;
        Ok(Columns {
            time: time.ok_or_else(|| self.error("it has no column `t`"))?,
            found,
            unknown,
        })
    }

    /// The same where the time may be absent.
    pub(crate) fn untimed_columns(
        &self,
        wanted: &[Wanted],
    ) -> Result<Columns<Option<Column>>, Error> {
        let time = Wanted { names: TIME.map(String::from).into(), dimension: Dimension::Time };
        let wanted = Vec::from_iter([&time].into_iter().chain(wanted));
        let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
        for (slot, names) in wanted.iter().map(|wanted| &wanted.names).enumerate() {
            for name in names {
                exact.entry(name.as_str()).or_insert(slot);
                // Names that fold alike are told apart only when they are exact.
                let only = folded.entry(fold(name)).or_insert(Some(slot));
                *only = only.filter(|&other| other == slot);
            }
        }
        let loosely = |name: &str| folded.get(&fold(name)).copied().flatten();
        let (mut found, mut unknown) = (vec![None::<Column>; wanted.len()], Vec::new());
        for (index, heading) in self.headings.iter().enumerate() {
            let readings = readings(heading);
            let by = |find: &dyn Fn(&str) -> Option<usize>| {
                readings.iter().find_map(|&(name, unit)| Some((find(name)?, unit)))
            };
            let matched = by(&|name| exact.get(name).copied())
                .or_else(|| by(&loosely))
                .or_else(|| by(&|name| loosely(name.split_once('/')?.1).filter(|&slot| slot > 0)))
                .or_else(|| {
                    by(&|name| {
                        ros::topic_readings(name).iter().find_map(|it| exact.get(&**it).copied())
                    })
                });
            let Some((slot, unit)) = matched else {
                unknown.extend((!heading.is_empty()).then(|| heading.clone()));
                continue;
            };
            // Where several topics give a joint, such as its command and its state, the state counts.
            if let Some(other) = found[slot].map(|other| &self.headings[other.index])
                && ros::is_measured(other) != ros::is_measured(heading)
            {
                if ros::is_measured(other) {
                    unknown.push(heading.clone());
                    continue;
                }
                unknown.push(other.clone());
                found[slot] = None;
            }
            let (dimension, heading) = (wanted[slot].dimension, excerpt(heading));
            // A dash stands for no unit.
            let unit = unit.filter(|text| text.trim() != "-").map(|text| {
                Unit::parse(text).filter(|unit| unit.dimension == dimension).ok_or_else(|| {
                    self.error(format!("column {heading:?}: its unit is unknown or does not fit"))
                        .with_help(format!("give {}", dimension.examples()))
                })
            });
            if let Some(other) = found[slot].replace(Column { index, unit: unit.transpose()? }) {
                let other = excerpt(&self.headings[other.index]);
                let message = format!("columns {other:?} and {heading:?} give the same thing");
                return Err(self.error(message).with_help("remove or rename one"));
            }
        }
        Ok(Columns { time: found.remove(0), found, unknown })
    }

    /// Moves to the next row of numbers, and says whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        loop {
            let unreadable = |why| Error::new(format!("cannot read it: {why}")).in_file(&self.path);
            if !self.records.advance().map_err(unreadable)? {
                return Ok(false);
            }
            if let Some(line) = self.records.open_quote() {
                let error = Error::new("a quote is left open, and takes in the rows below it");
                let text = self.records.text();
                let error = error.on_line(line, text.lines().next().unwrap_or_default());
                return Err(error.in_file(&self.path).with_help("close the quote, or remove it"));
            }
            if self.records.is_comment() {
                if self.may_be_numbered() {
                    let help = "remove the `#` to keep the row, or put a space after it to skip it";
                    return Err(self.error("this could be a row or a comment").with_help(help));
                }
                continue;
            }
            if let Some(messages) = &mut self.messages {
                return messages
                    .lay_out(&self.records)
                    .map(|()| true)
                    .map_err(|why| self.error(why));
            }
            if self.records.cells().skip(self.headings.len()).any(|cell| !cell.is_empty()) {
                let help = "decimal commas need semicolons or tabs between the cells, or quotes";
                return Err(self.error("this row has more cells than the header").with_help(help));
            }
            return Ok(true);
        }
    }

    /// Whether this row belongs to another topic of a log: it has something besides its `time`, but
    /// nothing in any of `columns`.
    pub(crate) fn is_foreign(
        &self,
        time: Column,
        mut columns: impl Iterator<Item = Column>,
    ) -> bool {
        let is_filled = |index| !cell(&self.records, &self.messages, index).is_empty();
        let has_others =
            || (0..self.headings.len()).any(|index| index != time.index && is_filled(index));
        columns.next().is_some_and(|first| !is_filled(first.index))
            && !columns.any(|column| is_filled(column.index))
            && (self.messages.is_some() || has_others())
    }

    /// Whether this row has anything in a column.
    pub(crate) fn is_filled(&self, column: Column) -> bool {
        !cell(&self.records, &self.messages, column.index).is_empty()
    }

    /// The seconds from the first row for which this was called. The whole parts are subtracted as
    /// integers, since an `f64` holds a Unix time only to 0.24 µs.
    pub(crate) fn elapsed(&mut self, time: Column) -> Result<f64, Error> {
        let rounded = self.value(Column { unit: None, ..time })?;
        let (whole, rest) = number::split(cell(&self.records, &self.messages, time.index), rounded);
        let start = *self.start.get_or_insert((whole, rest));
        let elapsed = (whole - start.0) as f64 + (rest - start.1);
        Ok(time.unit.map_or(elapsed, |unit| elapsed / unit.over * unit.times))
    }

    /// Whether this comment could be a whole row whose first cell is a label such as `#3`.
    fn may_be_numbered(&self) -> bool {
        let label = self.records.cell(0).and_then(|cell| cell.strip_prefix('#'));
        label.is_some_and(|label| label.parse::<u64>().is_ok())
            && self.records.cells().count() == self.headings.len()
            && !layout::is_time(&self.headings[0])
            && self.records.cells().skip(1).any(number::is_number)
    }

    pub(crate) fn is_empty(&self, column: Column) -> bool {
        cell(&self.records, &self.messages, column.index).is_empty()
    }

    /// A cell of this row, in SI units.
    pub(crate) fn value(&mut self, column: Column) -> Result<f64, Error> {
        let cell = cell(&self.records, &self.messages, column.index);
        let mistake = match self.decimals.read(cell) {
            Ok(x) => return Ok(column.unit.map_or(x, |unit| x / unit.over * unit.times)),
            Err(mistake) => mistake,
        };
        let (cell, heading) = (excerpt(cell), excerpt(&self.headings[column.index]));
        let (message, help) = match mistake {
            Mistake::Ambiguous => (
                format!("{cell:?} could be a decimal or a count of thousands"),
                "use one decimal mark throughout, and no mark between thousands",
            ),
            _ if cell.is_empty() => ("the cell is empty".to_owned(), "fill it, or remove the row"),
            _ => (
                format!("{cell:?} is not a finite number"),
                match cell.contains(char::is_numeric) && !cell.starts_with('#') {
                    true => "write it like `-0.4`; a unit goes in the header, as in `elbow (deg)`",
                    false => "put a number there, or remove the row; a comment starts with `#`",
                },
            ),
        };
        Err(self.error(message).with_key(format!("column {heading:?}")).with_help(help))
    }

    pub(crate) fn line(&self) -> usize {
        self.records.line()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// An error about this row.
    pub(crate) fn error(&self, message: impl Display) -> Error {
        Error::new(message).in_file(&self.path).on_line(self.line(), &self.records.text())
    }
}

fn cell<'a>(
    records: &'a Records<impl Read>,
    messages: &'a Option<Messages>,
    index: usize,
) -> &'a str {
    match messages {
        Some(messages) => &messages.cells[index],
        None => records.cell(index).unwrap_or_default(),
    }
}
