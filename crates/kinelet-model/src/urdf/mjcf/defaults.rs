//! `<default>`: classes of attributes, and an element as its class completes it.

use super::include::Includes;
use crate::Error;
use crate::error::{excerpt, suggest};
use crate::xml::Element;
use std::collections::HashMap;

const MAIN: &str = "main";
/// How often one class may set one kind of element.
const REPEATS: usize = 100;
/// The tags that all set a class's one actuator.
pub(super) const ACTUATORS: [&str; 4] = ["general", "motor", "position", "velocity"];
pub(super) const FLAGS: [(&str, bool); 2] = [("true", true), ("false", false)];

pub(super) struct Defaults<'d> {
    classes: HashMap<&'d str, Class<'d>>,
}

#[derive(Default)]
struct Class<'d> {
    parent: Option<&'d str>,
    /// By the kind of element that each is for. A later one adds to an earlier.
    entries: HashMap<&'d str, Vec<Element<'d>>>,
}

/// An element under the defaults that apply to it. An attribute of a later layer counts.
#[derive(Clone)]
pub(super) struct Layered<'d> {
    /// The outermost class's first, and the element itself last.
    pub(super) layers: Vec<Element<'d>>,
    pub(super) own: Element<'d>,
}

impl<'d> Defaults<'d> {
    pub(super) fn read(sections: &[Element<'d>], includes: &'d Includes) -> Result<Self, Error> {
        let mut defaults = Self { classes: HashMap::from([(MAIN, Class::default())]) };
        for section in sections.iter().filter(|it| it.tag() == "default") {
            defaults.add(MAIN, section, includes)?;
        }
        Ok(defaults)
    }

    fn add(
        &mut self,
        name: &'d str,
        class: &Element<'d>,
        includes: &'d Includes,
    ) -> Result<(), Error> {
        for entry in includes.children(class) {
            if entry.tag() != "default" {
                let entries = &mut self.classes.entry(name).or_default().entries;
                let same = entries.entry(kind(entry.tag())).or_default();
                if same.len() == REPEATS {
                    return Err(entry.error("its class has too many of these; merge them"));
                }
                same.push(entry);
                continue;
            }
            let inner = entry.required("class")?;
            if self
                .classes
                .insert(inner, Class { parent: Some(name), ..Class::default() })
                .is_some()
            {
                return Err(entry
                    .error(format!("there is a class {:?} already; rename one", excerpt(inner))));
            }
            self.add(inner, &entry, includes)?;
        }
        Ok(())
    }

    /// The class that an attribute names, which must exist.
    pub(super) fn named(&self, element: &Element<'d>, key: &str) -> Result<Option<&'d str>, Error> {
        match element.attribute(key).filter(|name| !name.is_empty()) {
            Some(name) if !self.classes.contains_key(name) => {
                let mut known = Vec::from_iter(self.classes.keys().copied());
                known.sort_unstable();
                let error = element.error(format!("there is no default class {:?}", excerpt(name)));
                Err(error.with_help(suggest(name, known)))
            }
            name => Ok(name),
        }
    }

    /// `element` under its own class, or else the `childclass` that it inherits.
    pub(super) fn apply(
        &self,
        element: &Element<'d>,
        inherited: Option<&'d str>,
    ) -> Result<Layered<'d>, Error> {
        self.apply_as(kind(element.tag()), element, inherited)
    }

    /// The same for an element whose defaults have another tag.
    pub(super) fn apply_as(
        &self,
        tag: &str,
        element: &Element<'d>,
        inherited: Option<&'d str>,
    ) -> Result<Layered<'d>, Error> {
        let name = self.named(element, "class")?.or(inherited).unwrap_or(MAIN);
        let classes =
            std::iter::successors(self.classes.get(name), |it| self.classes.get(it.parent?));
        let entries = classes.filter_map(|class| class.entries.get(tag));
        let mut layers = Vec::from_iter(entries.flat_map(|entries| entries.iter().rev()).cloned());
        layers.reverse();
        layers.push(element.clone());
        Ok(Layered { layers, own: element.clone() })
    }
}

fn kind(tag: &str) -> &str {
    if ACTUATORS.contains(&tag) { "general" } else { tag }
}

impl<'d> Layered<'d> {
    /// An element that no class applies to.
    pub(super) fn alone(element: &Element<'d>) -> Self {
        Self { layers: vec![element.clone()], own: element.clone() }
    }

    /// The layer whose attribute counts, or else the element itself.
    pub(super) fn with(&self, key: &str) -> &Element<'d> {
        self.layers.iter().rev().find(|layer| layer.attribute(key).is_some()).unwrap_or(&self.own)
    }

    pub(super) fn text(&self, key: &str) -> Option<&'d str> {
        self.with(key).attribute(key)
    }

    pub(super) fn number(&self, key: &str) -> Result<Option<f64>, Error> {
        self.with(key).number(key)
    }

    pub(super) fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Error> {
        self.with(key).numbers(key)
    }

    pub(super) fn choice<V: Copy>(
        &self,
        key: &str,
        choices: &[(&str, V)],
    ) -> Result<Option<V>, Error> {
        self.with(key).choice(key, choices)
    }

    /// A list of which each layer may give only the start, as `size` and `friction` are.
    pub(super) fn leading<const N: usize>(
        &self,
        key: &str,
        mut values: [f64; N],
    ) -> Result<[f64; N], Error> {
        for layer in &self.layers {
            values.iter_mut().zip(layer.list(key, N)?).for_each(|(to, from)| *to = from);
        }
        Ok(values)
    }

    /// A range, if its `flag` is true, or is `auto` and the range is given.
    pub(super) fn range(&self, key: &str, flag: &str) -> Result<Option<[f64; 2]>, Error> {
        let [low, high] = self.numbers(key)?.unwrap_or_default();
        let flag =
            self.choice(flag, &[("true", Some(true)), ("false", Some(false)), ("auto", None)])?;
        if !flag.flatten().unwrap_or(low < high) {
            return Ok(None);
        }
        if low >= high {
            return Err(self.own.error(format!(
                "it is limited, so its `{key}` must be a low and then a higher value"
            )));
        }
        Ok(Some([low, high]))
    }
}
