//! The rows of delimited text, one at a time.

use super::number::is_number;
use crate::limits::ROW_BYTES;
use csv::{Reader, ReaderBuilder, StringRecord};
use std::io::{self, Read};

/// Rows that are not blank, with their cells trimmed.
pub(super) struct Records<R> {
    reader: Reader<Limited<R>>,
    delimiter: u8,
    record: StringRecord,
    /// The cells that count, when spaces separate them.
    words: StringRecord,
}

/// Fails once a row is too long, so that a quote left open does not fill the memory.
struct Limited<R> {
    inner: R,
    left: usize,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let long = || io::Error::other("a row is over 1 MiB; is a quote left open?");
        self.left = self.left.checked_sub(count).ok_or_else(long)?;
        Ok(count)
    }
}

impl<R: Read> Records<R> {
    /// `text` is UTF-8, and each of its lines ends with `\n`.
    pub(super) fn new(text: R, delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let reader = builder.from_reader(Limited { inner: text, left: ROW_BYTES });
        Self { reader, delimiter, record: StringRecord::new(), words: StringRecord::new() }
    }

    /// Moves to the next row, and says whether there is one.
    pub(super) fn advance(&mut self) -> csv::Result<bool> {
        loop {
            self.reader.get_mut().left = ROW_BYTES;
            if !self.reader.read_record(&mut self.record)? {
                return Ok(false);
            }
            if self.delimiter == b' ' {
                self.join_words();
            }
            if self.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
    }

    /// Drops the padding, and keeps a `#` or a unit in brackets with its name.
    fn join_words(&mut self) {
        let mut cells: Vec<String> = Vec::new();
        for word in self.record.iter().flat_map(str::split_whitespace) {
            match cells.last_mut() {
                Some(last) if word.starts_with(['(', '[', '（']) || last == "#" => {
                    last.push_str(word)
                }
                _ => cells.push(word.to_owned()),
            }
        }
        self.words = cells.into();
    }

    fn row(&self) -> &StringRecord {
        if self.delimiter == b' ' { &self.words } else { &self.record }
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.row().iter().map(trim)
    }

    pub(super) fn cell(&self, index: usize) -> Option<&str> {
        self.row().get(index).map(trim)
    }

    pub(super) fn is_comment(&self) -> bool {
        // Not a spreadsheet's `#N/A` or `#DIV/0!`, which stand where a number was lost.
        let is_lost =
            |cell: &str| cell == "#N/A" || (cell.ends_with(['!', '?']) && !cell.contains(' '));
        let is_fence = |cell: &str| cell.starts_with("```");
        self.cell(0).is_some_and(|cell| (cell.starts_with('#') && !is_lost(cell)) || is_fence(cell))
    }

    /// The line where this row starts, if a quote in it has taken in later rows of numbers.
    pub(super) fn open_quote(&self) -> Option<usize> {
        let is_row = |line: &str| {
            let cells = line.split(char::from(self.delimiter)).map(trim);
            cells.filter(|cell| is_number(cell)).nth(1).is_some()
        };
        let swallows = self.record.as_slice().contains('\n')
            && self.record.iter().any(|cell| cell.lines().skip(1).any(is_row));
        self.record.position().filter(|_| swallows).map(|start| start.line() as usize)
    }

    /// The line that the row ends on, from 1.
    pub(super) fn line(&self) -> usize {
        (self.reader.position().line() as usize).saturating_sub(1).max(1)
    }

    /// The row, much as it was written.
    pub(super) fn text(&self) -> String {
        Vec::from_iter(self.row()).join(&char::from(self.delimiter).to_string())
    }
}

/// The parser leaves the quotes on a cell that has a space before them.
fn trim(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}
