//! What the elements of one kind are called.

use crate::Error;
use crate::error::{excerpt, suggest};
use crate::xml::Element;
use std::collections::BTreeMap;

pub(super) struct Names<'d, V> {
    kind: &'static str,
    values: BTreeMap<&'d str, V>,
}

impl<'d, V: Copy> Names<'d, V> {
    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, values: BTreeMap::new() }
    }

    /// Notes an element under its name, if it has one.
    pub(super) fn add(&mut self, element: &Element<'d>, value: V) -> Result<(), Error> {
        match name(element)?.and_then(|name| self.values.insert(name, value)) {
            Some(_) => {
                Err(element.error(format!("this name is a duplicate; rename one {}", self.kind)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn insert(&mut self, name: &'d str, value: V) {
        self.values.insert(name, value);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// What the attribute `key` of `user` names.
    pub(super) fn find(&self, user: &Element<'_>, key: &str) -> Result<V, Error> {
        let name = user.required(key)?;
        self.values.get(name).copied().ok_or_else(|| {
            let error = user.error(format!("there is no {} {:?}", self.kind, excerpt(name)));
            error.with_help(suggest(name, self.values.keys().copied()))
        })
    }
}

pub(super) fn name<'d>(element: &Element<'d>) -> Result<Option<&'d str>, Error> {
    let given = element.attribute("name").filter(|name| !name.is_empty());
    given.map(|_| element.clone().named().map(|(name, _)| name)).transpose()
}
