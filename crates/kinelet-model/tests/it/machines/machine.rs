//! A scene file in the making, with the files that it names.

use super::table::{Table, Value};
use super::{ORIGIN, Record};
use kinelet_model::Scene;
use std::{fmt, fs};

#[derive(Clone, Debug)]
pub(super) struct Machine {
    settings: Table,
    /// Each with the name of its array, such as `body`.
    pub(super) tables: Vec<(&'static str, Table)>,
    files: Vec<(&'static str, String)>,
}

impl Machine {
    pub(super) fn lasting(seconds: f64) -> Self {
        Self { settings: Table::of("duration", seconds), tables: Vec::new(), files: Vec::new() }
    }

    pub(super) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings = self.settings.with(key, value);
        self
    }

    pub(super) fn weightless(self) -> Self {
        self.with("gravity", ORIGIN)
    }

    pub(super) fn table(mut self, array: &'static str, table: Table) -> Self {
        self.tables.push((array, table));
        self
    }

    pub(super) fn body(self, body: Table) -> Self {
        self.table("body", body)
    }

    pub(super) fn joint(self, joint: Table) -> Self {
        self.table("joint", joint)
    }

    pub(super) fn file(mut self, name: &'static str, text: &str) -> Self {
        self.files.push((name, text.into()));
        self
    }

    /// Adds the robot `r`, with this URDF or MJCF text and these keys.
    pub(super) fn robot(self, text: &str, keys: Table) -> Self {
        self.file("robot.xml", text)
            .table("robot", keys.with("name", "r").with("urdf", "robot.xml"))
    }

    pub(super) fn scene(&self) -> Scene {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in &self.files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Scene::parse(&self.to_string(), folder.path().join("scene.toml"))
            .unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    /// Runs to the end, with no fault and no cause for a warning about the solver.
    #[track_caller]
    pub(super) fn run(&self) -> Record {
        let record = Record::of(&self.scene(), self.to_string(), &|_| false);
        assert_eq!(record.trouble(), None);
        record
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.settings.entries().join("\n"))?;
        for (array, table) in &self.tables {
            writeln!(f, "[[{array}]]\n{}", table.entries().join("\n"))?;
        }
        self.files.iter().try_for_each(|(name, text)| writeln!(f, "# {name}: {text:?}"))
    }
}
