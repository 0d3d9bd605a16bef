//! What a scene's bodies, joints and other things are called. All are known before any is used, so a
//! table may name one that comes later in the file.

use crate::Error;
use crate::error::{excerpt, suggest};
use crate::limits::NAME_CHARACTERS;
use crate::table::{Table, Value};
use std::collections::HashMap;

const WORLD: &str = "world";

/// A body's place among the scene's, or `None` for the world.
pub(crate) type End = Option<usize>;

pub(crate) struct Names {
    bodies: List,
    joints: List,
    springs: List,
    robots: List,
    couplers: List,
    measures: List,
    sensors: List,
    /// Every link of every robot, whether it is a body or not.
    links: Vec<String>,
}

/// The names of one kind of table.
struct List {
    kind: &'static str,
    names: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Names {
    pub(crate) fn gather(
        [bodies, joints, springs, robots, couplers, measures, sensors]: [&[Table]; 7],
    ) -> Result<Self, Error> {
        Ok(Self {
            bodies: List::gather("body", bodies)?,
            joints: List::gather("joint", joints)?,
            springs: List::gather("spring", springs)?,
            robots: List::gather("robot", robots)?,
            couplers: List::gather("coupler", couplers)?,
            measures: List::gather("measure", measures)?,
            sensors: List::gather("sensor", sensors)?,
            links: Vec::new(),
        })
    }

    /// Lets tables name a robot's `links`. Those that are `bodies` come after all bodies so far.
    pub(crate) fn add_links<'a>(
        &mut self,
        table: &Table,
        links: impl Iterator<Item = String>,
        bodies: impl Iterator<Item = &'a String>,
    ) -> Result<(), Error> {
        for name in bodies {
            if self.bodies.indices.insert(name.clone(), self.bodies.names.len()).is_some() {
                let error =
                    table.error(format!("its link {:?} has the name of a body", excerpt(name)));
                return Err(error.with_help("rename the body or the robot"));
            }
            self.bodies.names.push(name.clone());
        }
        self.links.extend(links);
        Ok(())
    }

    pub(crate) fn robot(&self, index: usize) -> String {
        self.robots.names[index].clone()
    }

    pub(crate) fn coupler(&self, index: usize) -> String {
        self.couplers.names[index].clone()
    }

    pub(crate) fn measure(&self, index: usize) -> String {
        self.measures.names[index].clone()
    }

    pub(crate) fn sensor(&self, index: usize) -> String {
        self.sensors.names[index].clone()
    }

    pub(crate) fn index_of_body(&self, name: &str) -> Option<usize> {
        self.bodies.indices.get(name).copied()
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        self.links.iter().map(String::as_str)
    }

    pub(crate) fn body(&self, index: usize) -> String {
        self.bodies.names[index].clone()
    }

    pub(crate) fn joint(&self, index: usize) -> String {
        self.joints.names[index].clone()
    }

    pub(crate) fn spring(&self, index: usize) -> String {
        self.springs.names[index].clone()
    }

    pub(crate) fn find_body(&self, name: &Value) -> Result<usize, Error> {
        self.bodies.find(name, self.links())
    }

    pub(crate) fn find_joint(&self, name: &Value) -> Result<usize, Error> {
        self.joints.find(name, [])
    }

    /// The two different things that a table's `a` and `b` name. `a` is the world by default.
    pub(crate) fn find_ends(&self, table: &Table) -> Result<[End; 2], Error> {
        let find = |name: &Value| match name.text()? {
            WORLD => Ok(None),
            _ => self.bodies.find(name, self.links().chain([WORLD])).map(Some),
        };
        let b = table.require("b", "\"the name of a body\"")?;
        let ends = [table.optional("a", find)?.flatten(), find(&b)?];
        if ends[0] == ends[1] {
            return Err(b.refuse("different from `a`"));
        }
        Ok(ends)
    }
}

impl List {
    fn gather(kind: &'static str, tables: &[Table]) -> Result<Self, Error> {
        let mut list = Self { kind, names: Vec::new(), indices: HashMap::new() };
        for (index, table) in tables.iter().enumerate() {
            let name = table.optional("name", read_name)?;
            let name = name.unwrap_or_else(|| format!("{kind}{}", index + 1));
            if let Some(first) = list.indices.insert(name.clone(), index) {
                let line = table.source().line_at(tables[first].place().offset).0;
                let message = format!("the {kind} on line {line} is called {name:?} too");
                let place = table.get("name").map_or(table.place(), |name| name.place());
                return Err(table.source().error(&place, message).with_help("rename one of them"));
            }
            list.names.push(name);
        }
        Ok(list)
    }

    fn find<'a>(
        &'a self,
        name: &Value,
        also: impl IntoIterator<Item = &'a str>,
    ) -> Result<usize, Error> {
        let text = name.text()?;
        self.indices.get(text).copied().ok_or_else(|| {
            name.error(format!("there is no {} called {:?}", self.kind, excerpt(text)))
                .with_help(suggest(text, self.names.iter().map(String::as_str).chain(also)))
        })
    }
}

/// A name for something in a scene.
pub(crate) fn read_name(value: &Value) -> Result<String, Error> {
    let name = value.text()?;
    if name.trim().is_empty() || name.chars().count() > NAME_CHARACTERS {
        Err(value.refuse(format!("from 1 to {NAME_CHARACTERS} characters")))
    } else if name.contains(char::is_control) {
        Err(value.refuse("free of tabs, line breaks and other control characters"))
    } else if name == WORLD {
        Err(value.refuse("something else, since \"world\" means the fixed ground"))
    } else {
        Ok(name.to_owned())
    }
}
