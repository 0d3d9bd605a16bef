//! XML as a tree whose elements know where they are.
//!
//! Like the parser that defines URDF, it knows nothing of namespaces and forgives a bare `&`, `--`
//! in a comment, and text before the declaration. It never expands a declared entity.

use crate::Error;
use crate::error::{excerpt, suggest};
use crate::limits::{LINK_NAME_CHARACTERS, XML_ATTRIBUTES, XML_DEPTH, XML_ELEMENTS};
use crate::source::{Place, Source};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use std::fmt::Display;

#[derive(Debug, Default)]
pub(crate) struct Node {
    name: String,
    offset: usize,
    attributes: Vec<(String, String)>,
    children: Vec<Node>,
    text: String,
}

/// An element, with the link or joint that messages about it name.
#[derive(Clone)]
pub(crate) struct Element<'d> {
    source: &'d Source,
    node: &'d Node,
    owner: String,
}

/// Parses a file into a nameless node that holds its top-level elements.
pub(crate) fn parse(source: &Source) -> Result<Node, Error> {
    let error = |offset, message: String| source.error(&Place { offset, key: "".into() }, message);
    let mut reader = Reader::from_str(&source.text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut current, mut above, mut count) = (Node::default(), Vec::new(), 0);
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                count += 1;
                if above.len() == XML_DEPTH || count > XML_ELEMENTS {
                    let limits = format!("{XML_ELEMENTS} elements, nested {XML_DEPTH} deep");
                    return Err(error(offset, format!("an XML file may have at most {limits}")));
                }
                let node = open(&tag, offset).map_err(|message| error(offset, message))?;
                above.push(std::mem::replace(&mut current, node));
            }
            Ok(Event::End(_)) => {
                if let Some(parent) = above.pop() {
                    let child = std::mem::replace(&mut current, parent);
                    current.children.push(child);
                }
            }
            Ok(Event::Text(text)) => current.text.push_str(&text),
            Ok(Event::CData(text)) => current.text.push_str(&text),
            Ok(Event::Eof) if above.is_empty() => return Ok(current),
            Ok(Event::Eof) => {
                let message = format!("<{}> is never closed", excerpt(&current.name));
                return Err(error(current.offset, message).with_help("is the file cut short?"));
            }
            Ok(_) => {}
            Err(why) => {
                let message = format!("this is not valid XML: {}", excerpt(&why.to_string()));
                return Err(error(reader.error_position() as usize, message));
            }
        }
    }
}

fn open(tag: &BytesStart<'_>, offset: usize) -> Result<Node, String> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|_| {
            "each attribute must appear once, as name=\"value\" with straight quotes".to_owned()
        })?;
        if attributes.len() == XML_ATTRIBUTES {
            return Err(format!("an element may have at most {XML_ATTRIBUTES} attributes"));
        }
        let raw = &*attribute.value;
        let value = quick_xml::escape::unescape(raw).unwrap_or(raw.into());
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(Node { name: tag.name().0.to_owned(), offset, attributes, ..Node::default() })
}

impl<'d> Element<'d> {
    pub(crate) fn new(source: &'d Source, node: &'d Node) -> Self {
        Self { source, node, owner: String::new() }
    }

    pub(crate) fn source(&self) -> &'d Source {
        self.source
    }

    pub(crate) fn tag(&self) -> &'d str {
        &self.node.name
    }

    /// Its `name`, by which messages then call it and all within it.
    pub(crate) fn named(mut self) -> Result<(&'d str, Self), Error> {
        let name = self.required("name")?;
        if name.chars().count() > LINK_NAME_CHARACTERS {
            let message = format!("its name is over {LINK_NAME_CHARACTERS} characters, the limit");
            return Err(self.error(message));
        }
        self.owner = format!("{} {:?}", self.tag(), excerpt(name));
        Ok((name, self))
    }

    /// The same element, which messages call by its `name` if it has one.
    pub(crate) fn perhaps_named(self) -> Self {
        match self.attribute("name").map(|_| self.clone().named()) {
            Some(Ok((_, named))) => named,
            _ => self,
        }
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = Self> + use<'d> {
        let own = self.clone();
        self.node.children.iter().map(move |node| Self { node, ..own.clone() })
    }

    pub(crate) fn children(&self, tag: &str) -> impl Iterator<Item = Self> {
        let children = self.node.children.iter().filter(move |node| node.name == tag);
        children.map(|node| Self { node, ..self.clone() })
    }

    pub(crate) fn child(&self, tag: &str) -> Option<Self> {
        self.children(tag).next()
    }

    pub(crate) fn attribute(&self, key: &str) -> Option<&'d str> {
        self.node.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| &**value)
    }

    pub(crate) fn attribute_names(&self) -> impl Iterator<Item = &'d str> {
        self.node.attributes.iter().map(|(name, _)| &**name)
    }

    /// An attribute that must be there and not be empty.
    pub(crate) fn required(&self, key: &str) -> Result<&'d str, Error> {
        match self.attribute(key).filter(|value| !value.is_empty()) {
            Some(value) if is_xacro(value) => Err(self.xacro(value)),
            Some(value) => Ok(value),
            None => Err(self.error(format!("<{}> has no `{key}`; add one", self.tag()))),
        }
    }

    /// An attribute's `N` numbers, each finite in `f32` too.
    pub(crate) fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Error> {
        let read = |text| self.parse(key, text, |x| (x as f32).is_finite());
        self.attribute(key).map(read).transpose()
    }

    /// An attribute's numbers, of which there may be up to `most`; none if it is absent.
    pub(crate) fn list(&self, key: &str, most: usize) -> Result<Vec<f64>, Error> {
        let words = self.attribute(key).unwrap_or_default().split_whitespace();
        let read = |word| self.parse(key, word, |x| (x as f32).is_finite()).map(|[x]| x);
        let numbers =
            words.take(most.saturating_add(1)).map(read).collect::<Result<Vec<_>, _>>()?;
        if numbers.len() > most {
            return Err(self.error(format!("<{} {key}> has more than {most} numbers", self.tag())));
        }
        Ok(numbers)
    }

    /// What goes with the one of `choices` that an attribute names.
    pub(crate) fn choice<V: Copy>(
        &self,
        key: &str,
        choices: &[(&str, V)],
    ) -> Result<Option<V>, Error> {
        let Some(word) = self.attribute(key) else { return Ok(None) };
        let found = choices.iter().find(|choice| choice.0 == word.trim()).ok_or_else(|| {
            let error = self.error(format!(
                "<{} {key}> is {:?}, which is unknown",
                self.tag(),
                excerpt(word)
            ));
            error.with_help(suggest(word, choices.iter().map(|choice| choice.0)))
        })?;
        Ok(Some(found.1))
    }

    pub(crate) fn number(&self, key: &str) -> Result<Option<f64>, Error> {
        Ok(self.numbers(key)?.map(|[x]| x))
    }

    /// A limit, in which a number too large for `f32` is infinite.
    pub(crate) fn bound(&self, key: &str) -> Result<Option<f64>, Error> {
        let widen = |[x]: [f64; 1]| if (x as f32).is_finite() { x } else { x * f64::INFINITY };
        let read = |text| self.parse(key, text, |x| !x.is_nan()).map(widen);
        self.attribute(key).map(read).transpose()
    }

    /// The number between its tags.
    pub(crate) fn content(&self) -> Option<f64> {
        self.text().parse().ok()
    }

    pub(crate) fn text(&self) -> &'d str {
        self.node.text.trim()
    }

    fn parse<const N: usize>(
        &self,
        key: &str,
        text: &str,
        fits: impl Fn(f64) -> bool,
    ) -> Result<[f64; N], Error> {
        let number = |word: &str| word.replace('−', "-").parse().ok().filter(|&x| fits(x));
        let numbers: Option<Vec<_>> = text.split_whitespace().take(N + 1).map(number).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            if is_xacro(text) {
                return self.xacro(text);
            }
            let wanted = if N == 1 { "a finite number" } else { &format!("{N} finite numbers") };
            let what = format!("<{} {key}>", self.tag());
            let error = self.error(format!("{what} is {:?}; it must be {wanted}", excerpt(text)));
            match text.contains([',', ';']) {
                true => error.with_help("write decimals with a point, and spaces between numbers"),
                false => error,
            }
        })
    }

    pub(crate) fn place(&self) -> Place {
        Place { offset: self.node.offset, key: self.owner.clone() }
    }

    pub(crate) fn error(&self, message: impl Display) -> Error {
        self.source.error(&self.place(), message)
    }

    /// The error for a piece of xacro.
    pub(crate) fn xacro(&self, piece: &str) -> Error {
        self.error(format!("this is an unexpanded xacro file: it has `{}`", excerpt(piece)))
            .with_help("expand it first, with `xacro robot.urdf.xacro > robot.urdf`")
    }
}

fn is_xacro(text: &str) -> bool {
    text.contains("${") || text.contains("$(")
}
