//! Reading TOML so that every mistake has a line, a key and a likely fix.

use crate::Error;
use crate::error::{excerpt, suggest};
use crate::source::{Place, Source};
use kinelet_state::Time;
use std::fmt::Display;
use std::path::PathBuf;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A parsed TOML file.
pub(crate) struct Document<'s> {
    source: &'s Source,
    root: DeTable<'s>,
}

/// A table, which knows where it is.
#[derive(Clone)]
pub(crate) struct Table<'d> {
    source: &'d Source,
    entries: &'d DeTable<'d>,
    place: Place,
    /// What joins this table's key to those of its entries.
    separator: &'static str,
}

/// A value, which knows where it is.
#[derive(Clone)]
pub(crate) struct Value<'d> {
    source: &'d Source,
    value: &'d Spanned<DeValue<'d>>,
    place: Place,
}

impl<'s> Document<'s> {
    pub(crate) fn parse(source: &'s Source) -> Result<Self, Error> {
        crate::tokens::check(source)?;
        match DeTable::parse(&source.text) {
            Ok(root) => Ok(Self { source, root: root.into_inner() }),
            Err(error) => Err(syntax_error(source, &error)),
        }
    }

    pub(crate) fn root(&self) -> Table<'_> {
        Table { source: self.source, entries: &self.root, place: Place::default(), separator: "" }
    }
}

fn syntax_error(source: &Source, error: &toml::de::Error) -> Error {
    let Some(span) = error.span() else {
        return Error::new(error.message()).in_file(&source.path);
    };
    let line = source.line_at(span.start).1;
    let line = line.split('#').next().unwrap_or(line);
    let (key, value) = line.split_once('=').unwrap_or(("", line));
    let digits_round = |c| {
        let around = |w: &[u8]| w[0].is_ascii_digit() && w[1] == c && w[2].is_ascii_digit();
        value.as_bytes().windows(3).any(around)
    };
    let help = if source.text.trim_start().starts_with('<') {
        "this looks like XML; a scene is a TOML file"
    } else if line.trim_start().starts_with("```") {
        "remove this line, which is Markdown"
    } else if error.message().contains("duplicate") {
        "give each key once, and start each item of a list with double brackets, as in `[[body]]`"
    } else if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes, as in `name = \"rod\"`"
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}', '−', '–']) {
        "retype this line: it holds a special space or dash"
    } else if value.contains('"') && value.contains('\\') {
        "write a path with forward slashes, or in single quotes"
    } else if digits_round(b',') && !value.contains('[') {
        "write decimals with a point, as in `0.5`"
    } else {
        "write `key = value`, with text in quotes, numbers like `0.5` or `1e-3` with no unit, and \
         lists like `[0, 0, 1]`"
    };
    let place = Place { offset: span.start, key: excerpt(key.trim()) };
    source.error(&place, error.message()).with_help(help)
}

impl<'d> Table<'d> {
    /// Refuses any key but these. Call it first, so that a misspelt key is not reported missing.
    pub(crate) fn allow(&self, keys: &[&str]) -> Result<(), Error> {
        match self.entries().find(|(key, _)| !keys.contains(key)) {
            Some((key, value)) => {
                Err(value.error("unknown key").with_help(suggest(key, keys.iter().copied())))
            }
            None => Ok(()),
        }
    }

    /// Every key and its value, in the file's order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'d str, Value<'d>)> {
        let mut entries = Vec::from_iter(self.entries);
        entries.sort_by_key(|(key, _)| key.span().start);
        entries.into_iter().map(|(key, value)| (&**key.get_ref(), self.value(key.get_ref(), value)))
    }

    pub(crate) fn get(&self, key: &str) -> Option<Value<'d>> {
        self.entries.get(key).map(|value| self.value(key, value))
    }

    /// The value of a key that must be there; `example` is one that it might have.
    pub(crate) fn require(&self, key: &str, example: &str) -> Result<Value<'d>, Error> {
        let help = || format!("add it, as in `{key} = {example}`");
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")).with_help(help()))
    }

    /// What `read` makes of a key, if it is there.
    pub(crate) fn optional<V>(
        &self,
        key: &str,
        read: impl FnOnce(&Value<'d>) -> Result<V, Error>,
    ) -> Result<Option<V>, Error> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// The tables written as `[[key]]`, of which there may be `limit`. Messages call each by its
    /// `name`, or else by its number.
    pub(crate) fn list(&self, key: &str, limit: usize) -> Result<Vec<Table<'d>>, Error> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        if list.is_table() {
            let help = format!("write `[[{key}]]`, with double brackets");
            return Err(list.error("this is a list of tables").with_help(help));
        }
        let named = |(index, item): (usize, Value<'d>)| {
            let mut table = item.table()?;
            table.place.key = match table.get("name").and_then(|name| name.text().ok()) {
                Some(name) => format!("{} {:?}", list.place.key, excerpt(name)),
                None => format!("{} {}", list.place.key, index + 1),
            };
            table.separator = ": ";
            Ok(table)
        };
        list.items(limit)?.into_iter().enumerate().map(named).collect()
    }

    pub(crate) fn source(&self) -> &'d Source {
        self.source
    }

    pub(crate) fn place(&self) -> Place {
        self.place.clone()
    }

    pub(crate) fn error(&self, message: impl Display) -> Error {
        self.source.error(&self.place, message)
    }

    fn value(&self, key: &str, value: &'d Spanned<DeValue<'d>>) -> Value<'d> {
        let key = format!("{}{}{}", self.place.key, self.separator, excerpt(key));
        Value { source: self.source, value, place: Place { offset: value.span().start, key } }
    }
}

/// Gives each table, with its index, to `read`, and stops at the first mistake.
pub(crate) fn read_each<V>(
    tables: &[Table],
    mut read: impl FnMut(usize, &Table) -> Result<V, Error>,
) -> Result<Vec<V>, Error> {
    tables.iter().enumerate().map(|(index, table)| read(index, table)).collect()
}

impl<'d> Value<'d> {
    pub(crate) fn place(&self) -> Place {
        self.place.clone()
    }

    pub(crate) fn error(&self, message: impl Display) -> Error {
        self.source.error(&self.place, message)
    }

    /// An error in the file that this value names. One with no line there points at this value.
    pub(crate) fn in_named_file(&self, error: Error) -> Error {
        let (Some(file), None) = (error.file(), error.line()) else { return error };
        let here = self.error(format!("{}: {}", file.display(), error.message()));
        error.help().into_iter().fold(here, Error::with_help)
    }

    /// An error that quotes the value and says what it `must_be`.
    pub(crate) fn refuse(&self, must_be: impl Display) -> Error {
        let written = self.source.text.get(self.value.span()).unwrap_or("");
        let written = excerpt(&written.split_whitespace().collect::<Vec<_>>().join(" "));
        self.error(format!("is {written}; it must be {must_be}"))
    }

    pub(crate) fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(crate) fn is_list(&self) -> bool {
        self.value.get_ref().is_array()
    }

    pub(crate) fn table(&self) -> Result<Table<'d>, Error> {
        let entries = self.value.get_ref().as_table();
        let entries = entries.ok_or_else(|| self.refuse("a table, like `{ key = value }`"))?;
        Ok(Table { source: self.source, entries, place: self.place(), separator: "." })
    }

    /// The items of a list of at most `limit`.
    pub(crate) fn items(&self, limit: usize) -> Result<Vec<Self>, Error> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.refuse("a list"))?;
        if items.len() > limit {
            return Err(self.error(format!("has {} items; the limit is {limit}", items.len())));
        }
        let item = |value: &'d Spanned<DeValue<'d>>| {
            let place = Place { offset: value.span().start, key: self.place.key.clone() };
            Self { source: self.source, value, place }
        };
        Ok(items.iter().map(item).collect())
    }

    pub(crate) fn text(&self) -> Result<&'d str, Error> {
        self.value.get_ref().as_str().ok_or_else(|| self.refuse("text in quotes"))
    }

    pub(crate) fn flag(&self) -> Result<bool, Error> {
        self.value.get_ref().as_bool().ok_or_else(|| self.refuse("true or false, with no quotes"))
    }

    /// The path of a file that exists, from the folder of the file that names it.
    pub(crate) fn file(&self) -> Result<PathBuf, Error> {
        let path = self.source.beside(self.text()?);
        if !path.is_file() {
            let error = self.error(format!("there is no file {}", path.display()));
            return Err(error.with_help("give its path from the folder that holds the scene"));
        }
        Ok(path)
    }

    /// Seconds, to the nearest nanosecond.
    pub(crate) fn time(&self) -> Result<Time, Error> {
        let seconds = self.such_that(|x| (0.0..=1e9).contains(&x), "from 0 to 1e9 s")?;
        Ok(Time::from_secs_f64(seconds).unwrap_or(Time::ZERO))
    }

    /// What goes with the one of `choices` that this names.
    pub(crate) fn choice<V: Copy>(&self, choices: &[(&str, V)]) -> Result<V, Error> {
        let word = self.text()?;
        let help = || suggest(word, choices.iter().map(|choice| choice.0));
        let found = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
        found.ok_or_else(|| self.error(format!("{:?} is unknown", excerpt(word))).with_help(help()))
    }

    /// An integer or a float, which may be infinite.
    pub(crate) fn unbounded(&self) -> Result<f64, Error> {
        let number = match self.value.get_ref() {
            DeValue::Integer(n) if n.radix() == 10 => n.as_str().parse().ok(),
            DeValue::Integer(n) => {
                i64::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n as f64)
            }
            DeValue::Float(x) => x.as_str().parse().ok(),
            DeValue::String(_) => return Err(self.refuse("a number, with no quotes and no unit")),
            _ => None,
        };
        number.filter(|x: &f64| !x.is_nan()).ok_or_else(|| self.refuse("a number"))
    }

    /// A number that is finite in `f32` too.
    pub(crate) fn number(&self) -> Result<f64, Error> {
        self.such_that(|_| true, "")
    }

    pub(crate) fn positive(&self) -> Result<f64, Error> {
        self.such_that(|x| x > 0.0, "positive")?;
        self.such_that(|x| (x as f32).is_normal(), "at least 1.2e-38")
    }

    pub(crate) fn non_negative(&self) -> Result<f64, Error> {
        self.such_that(|x| x >= 0.0, "zero or more")
    }

    /// A finite number that passes `test`, which `must_be` describes.
    pub(crate) fn such_that(
        &self,
        test: impl Fn(f64) -> bool,
        must_be: &str,
    ) -> Result<f64, Error> {
        match self.unbounded()? {
            x if !(x as f32).is_finite() => Err(self.refuse("finite, and within ±3.4e38")),
            x if !test(x) => Err(self.refuse(must_be)),
            x => Ok(x),
        }
    }

    pub(crate) fn whole(&self, low: u32, high: u32) -> Result<u32, Error> {
        let fits = |x: f64| x.fract() == 0.0 && (f64::from(low)..=f64::from(high)).contains(&x);
        Ok(self.such_that(fits, &format!("a whole number from {low} to {high}"))? as u32)
    }

    /// A list of exactly `N` numbers, each as `read` wants it.
    pub(crate) fn array<const N: usize>(
        &self,
        read: impl Fn(&Self) -> Result<f64, Error>,
    ) -> Result<[f64; N], Error> {
        let items = self.items(N).ok().filter(|items| items.len() == N);
        let items = items.ok_or_else(|| self.refuse(format!("a list of {N} numbers")))?;
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(&items) {
            *number = read(item)?;
        }
        Ok(numbers)
    }

    pub(crate) fn vector(&self) -> Result<[f64; 3], Error> {
        self.array(Self::number)
    }

    /// A vector of any length but zero.
    pub(crate) fn direction(&self) -> Result<[f64; 3], Error> {
        match self.vector()? {
            [0.0, 0.0, 0.0] => Err(self.refuse("a direction, such as [0, 0, 1]")),
            vector => Ok(vector),
        }
    }
}
