//! What is wrong with a file, where, and what would fix it.

use std::fmt;
use std::path::{Path, PathBuf};

/// A mistake in a file, or something suspect in it. Its `Display` form is for people: the file,
/// line and key, what is wrong, the line itself, and a likely fix.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Default, PartialEq, Eq)]
struct Details {
    message: String,
    file: Option<PathBuf>,
    line: Option<(usize, String)>,
    key: Option<String>,
    help: Option<String>,
}

/// The most characters of a user's text that a message repeats.
const EXCERPT: usize = 120;

/// The pairs of characters that the search for a near name compares, at most.
const SEARCH_EFFORT: usize = 20_000_000;

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), ..Details::default() }))
    }

    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    /// `number` counts from 1.
    pub(crate) fn on_line(mut self, number: usize, text: &str) -> Self {
        self.0.line = Some((number, excerpt(text.trim())));
        self
    }

    pub(crate) fn with_key(mut self, key: impl Into<String>) -> Self {
        self.0.key = Some(key.into()).filter(|key| !key.is_empty());
        self
    }

    /// The same place with another message.
    pub(crate) fn saying(mut self, message: impl fmt::Display) -> Self {
        self.0.message = message.to_string();
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file that it is in.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line that it is on, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line.as_ref().map(|line| line.0)
    }

    /// The key that it concerns, such as `body "rod": shape.size`.
    pub fn key(&self) -> Option<&str> {
        self.0.key.as_deref()
    }

    /// A likely fix, where the message does not hold one.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            let line = self.line().map(|line| format!(":{line}")).unwrap_or_default();
            write!(f, "{}{line}: ", printable(&file.to_string_lossy()))?;
        }
        if let Some(key) = self.key() {
            write!(f, "{}: ", printable(key))?;
        }
        f.write_str(&printable(self.message()))?;
        if let Some((number, text)) = self.0.line.as_ref().filter(|line| !line.1.is_empty()) {
            write!(f, "\n{number:>6} | {}", printable(text))?;
        }
        self.help().map_or(Ok(()), |help| write!(f, "\n  help: {}", printable(help)))
    }
}

/// The same as `Display`, since this is what `unwrap` and a failed `build.rs` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Help for a `word` that is none of `known`: the nearest if one is near, or else the list.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = excerpt(word).trim().to_lowercase();
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |name: &str| {
        let name = excerpt(name).to_lowercase();
        let part =
            word.len().min(name.len()) >= 3 && (name.contains(&word) || word.contains(&name));
        strsim::normalized_damerau_levenshtein(&word, &name).max(if part { 0.6 } else { 0.0 })
    };
    let mut effort = 0;
    let searched = known.iter().take_while(|name| {
        effort += (1 + word.len()) * (1 + name.len().min(EXCERPT));
        effort <= SEARCH_EFFORT
    });
    let scored = known[..searched.count()].iter().rev().map(|name| (likeness(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((0.6.., name)) => format!("did you mean `{name}`?"),
        Some(_) if known.len() > 24 => format!("use one such as `{}`", known[..8].join("`, `")),
        Some(_) => format!("use one of `{}`", known.join("`, `")),
        None => "there are none to choose from".to_owned(),
    }
}

/// Escapes control characters, which a terminal would obey.
fn printable(text: &str) -> String {
    let mut printable = String::new();
    for c in text.chars() {
        match c {
            '\t' => printable.push(' '),
            _ if c.is_control() => printable.extend(c.escape_default()),
            _ => printable.push(c),
        }
    }
    printable
}
