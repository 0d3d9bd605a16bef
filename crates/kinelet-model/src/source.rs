//! A file's text, kept so that a mistake found later can still be placed.

use crate::{Error, decode_text};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A text file.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// Where each line feed is. A reader that tries a value two ways makes an error for each, so
    /// placing one must not cost a pass over the file.
    line_ends: OnceLock<Vec<u32>>,
    /// Whether the text only stands for the file, so that messages must not quote it.
    is_implied: bool,
}

/// A key, and where it is in a [`Source`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub(crate) offset: usize,
    pub(crate) key: String,
}

impl Source {
    /// Reads and decodes a file of at most `limit` bytes.
    pub(crate) fn read(path: &Path, limit: usize) -> Result<Self, Error> {
        Self::decode(path, &read_bytes(path, limit)?)
    }

    pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let text = decode_text(bytes).map_err(|error| Error::new(error).in_file(path))?;
        Ok(Self { path: path.to_owned(), text, line_ends: OnceLock::new(), is_implied: false })
    }

    /// Text that is made up for a file, such as the scene that runs a model.
    pub(crate) fn implied(path: &Path, text: String) -> Self {
        Self { path: path.to_owned(), text, line_ends: OnceLock::new(), is_implied: true }
    }

    /// The path of a file that this one names. Either slash separates, on every system.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
    }

    /// The number, from 1, and the text of the line that holds a byte.
    pub(crate) fn line_at(&self, offset: usize) -> (usize, &str) {
        let find = || self.text.match_indices('\n').map(|(at, _)| at as u32).collect();
        let ends = self.line_ends.get_or_init(find);
        let index = ends.partition_point(|&end| (end as usize) < offset);
        let start = ends[..index].last().map_or(0, |&end| end as usize + 1);
        let end = ends.get(index).map_or(self.text.len(), |&end| end as usize);
        (index + 1, self.text[start..end].trim_end_matches('\r'))
    }

    pub(crate) fn error(&self, place: &Place, message: impl std::fmt::Display) -> Error {
        if self.is_implied {
            return Error::new(message).in_file(&self.path);
        }
        let (number, line) = self.line_at(place.offset);
        Error::new(message).in_file(&self.path).on_line(number, line).with_key(&place.key)
    }
}

/// A file's bytes. No more than `limit` are ever held, even from a device that never ends.
pub(crate) fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(format!("cannot read it: {error}")).in_file(path))?;
    check_size(path, bytes.len(), limit)?;
    Ok(bytes)
}

pub(crate) fn check_size(path: &Path, size: usize, limit: usize) -> Result<(), Error> {
    if size > limit {
        let message = format!("it is over {} MiB, the limit for such a file", limit >> 20);
        return Err(Error::new(message).in_file(path));
    }
    Ok(())
}
