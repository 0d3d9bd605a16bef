//! Values that print as TOML.

use super::Vector;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Table(Table),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Table(pub(super) BTreeMap<String, Value>);

impl Table {
    pub(super) fn of(key: &str, value: impl Into<Value>) -> Self {
        Self::default().with(key, value)
    }

    pub(super) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }

    pub(super) fn text(&self, key: &str) -> &str {
        let Value::Text(text) = &self.0[key] else { panic!("{key} is no text") };
        text
    }

    pub(super) fn number(&self, key: &str) -> f64 {
        let Value::Number(number) = self.0[key] else { panic!("{key} is no number") };
        number
    }

    /// Zero if it is left out, as in a scene.
    pub(super) fn vector(&self, key: &str) -> Vector {
        use Value::{List, Number};
        let Some(List(list)) = self.0.get(key) else { return Vector::zeros() };
        let [Number(x), Number(y), Number(z)] = list[..] else { panic!("{key} is no vector") };
        Vector::new(x, y, z)
    }

    pub(super) fn table(&self, key: &str) -> Option<&Table> {
        if let Value::Table(table) = self.0.get(key)? { Some(table) } else { None }
    }
}

macro_rules! values_from {
    ($($name:ident: $of:ty => $value:expr,)*) => {
        $(impl From<$of> for Value {
            fn from($name: $of) -> Self {
                $value
            }
        })*
    };
}

values_from! {
    flag: bool => Self::Flag(flag),
    number: f64 => Self::Number(number),
    text: &str => Self::Text(text.into()),
    table: Table => Self::Table(table),
    tables: Vec<Table> => Self::List(tables.into_iter().map(Self::Table).collect()),
    vector: Vector => [vector.x, vector.y, vector.z].into(),
}

impl<const N: usize> From<[f64; N]> for Value {
    fn from(numbers: [f64; N]) -> Self {
        Self::List(numbers.map(Self::Number).into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(list) => {
                write!(f, "[{}]", Vec::from_iter(list.iter().map(Self::to_string)).join(", "))
            }
            Self::Table(table) => write!(f, "{{ {} }}", table.entries().join(", ")),
        }
    }
}

impl Table {
    /// Each as `key = value`.
    pub(super) fn entries(&self) -> Vec<String> {
        self.0.iter().map(|(key, value)| format!("{key} = {value}")).collect()
    }
}
