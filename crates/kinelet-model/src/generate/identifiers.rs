//! Rust names for things that users have named.

use std::collections::{HashMap, HashSet};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// The identifiers of one scope.
#[derive(Default)]
pub(crate) struct Identifiers {
    taken: HashSet<String>,
    /// The last number tried after each stem.
    counts: HashMap<String, usize>,
}

impl Identifiers {
    /// A `snake_case` ASCII identifier that resembles `name`, and has not been given out before.
    pub(crate) fn unique(&mut self, name: &str) -> String {
        let words =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = match Vec::from_iter(words).join("_").to_ascii_lowercase() {
            stem if stem.is_empty() => "unnamed".to_owned(),
            stem if stem.starts_with(|c: char| c.is_ascii_digit()) => format!("n{stem}"),
            stem if KEYWORDS.split(' ').any(|keyword| keyword == stem) => stem + "_",
            stem => stem,
        };
        let mut identifier = stem.clone();
        let count = self.counts.entry(stem.clone()).or_insert(1);
        while !self.taken.insert(identifier.clone()) {
            *count += 1;
            identifier = format!("{}_{count}", stem.trim_end_matches('_'));
        }
        identifier
    }
}
