//! A graph of expressions as the body of a function, in Rust or in C.

use super::expression::{Expression, Graph, Operation};
use super::literal;
use crate::Precision;

/// An expression that is used once is written in place, up to this length.
const IN_PLACE: usize = 44;

/// What a listing is written in. The two differ in constants and declarations alone.
#[derive(Clone, Copy)]
pub(super) enum Language {
    /// With `k` for the function that makes a constant.
    Rust(Precision),
    /// In `float`.
    C,
}

impl Language {
    pub(super) fn constant(self, value: f64) -> String {
        match self {
            Self::Rust(precision) => format!("k({})", literal(value, precision)),
            Self::C => literal(value, Precision::F32) + "f",
        }
    }

    fn declaration(self) -> &'static str {
        match self {
            Self::Rust(_) => "let",
            Self::C => "const float",
        }
    }
}

/// Code, and how tightly it binds.
#[derive(Clone, Default)]
struct Code {
    text: String,
    level: Level,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Level {
    Sum,
    Product,
    #[default]
    Atom,
}

impl Code {
    fn at_least(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// The statements that compute some results, and the code that then reads each.
pub(super) struct Listing {
    pub(super) statements: Vec<String>,
    pub(super) results: Vec<String>,
}

/// Writes out only what `results` need.
pub(super) fn list(graph: &Graph, results: &[Expression<'_>], language: Language) -> Listing {
    let roots = Vec::from_iter(results.iter().map(|result| result.magnitude().map(|m| m.1)));
    let (nodes, headings) = (graph.nodes.borrow(), graph.headings.borrow());
    let mut uses = vec![0; nodes.len()];
    roots.iter().flatten().for_each(|&root| uses[root] += 1);
    for (index, node) in nodes.iter().enumerate().rev() {
        use Operation::*;
        match node.operation {
            _ if uses[index] == 0 => {}
            Sum(a, b) | Difference(a, b) | Product(a, b) => {
                [a, b].iter().for_each(|&i| uses[i] += 1)
            }
            Scaled(_, a) | Shifted(a, _) | Reciprocal(a) => uses[a] += 1,
            Input(_) => {}
        }
    }

    let constant = |value| language.constant(value);
    let mut codes = vec![Code::default(); nodes.len()];
    let (mut statements, mut section, mut temporaries) = (Vec::new(), 0, 0);
    for (index, node) in nodes.iter().enumerate().filter(|(index, _)| uses[*index] > 0) {
        let mut code = write(&node.operation, &codes, constant);
        let in_place = node.name.is_none() && uses[index] == 1 && code.text.len() <= IN_PLACE;
        if code.level != Level::Atom && !in_place {
            if std::mem::replace(&mut section, node.section) != node.section {
                statements.extend([String::new(), format!("// {}", headings[section - 1])]);
            }
            let name = node.name.clone().unwrap_or_else(|| {
                temporaries += 1;
                format!("t{temporaries}")
            });
            statements.push(format!("{} {name} = {};", language.declaration(), code.text));
            code = Code { text: name, level: Level::Atom };
        }
        codes[index] = code;
    }
    let results = results.iter().zip(roots).map(|(result, root)| match root {
        None => constant(result.factor),
        Some(root) if result.factor < 0.0 => format!("-{}", codes[root].at_least(Level::Atom)),
        Some(root) => codes[root].text.clone(),
    });
    Listing { statements, results: results.collect() }
}

fn write(operation: &Operation, codes: &[Code], constant: impl Fn(f64) -> String) -> Code {
    // Sums and products commute exactly, so the looser operand goes first and needs no brackets.
    let ordered = |a: usize, b: usize, level| match codes[b].level == level {
        true => (&codes[b], &codes[a]),
        false => (&codes[a], &codes[b]),
    };
    let (level, text) = match *operation {
        Operation::Input(ref code) => (Level::Atom, code.clone()),
        Operation::Sum(a, b) => {
            let (a, b) = ordered(a, b, Level::Sum);
            (Level::Sum, format!("{} + {}", a.text, b.at_least(Level::Product)))
        }
        Operation::Difference(a, b) => {
            (Level::Sum, format!("{} - {}", codes[a].text, codes[b].at_least(Level::Product)))
        }
        Operation::Product(a, b) => {
            let (a, b) = ordered(a, b, Level::Product);
            (
                Level::Product,
                format!("{} * {}", a.at_least(Level::Product), b.at_least(Level::Atom)),
            )
        }
        Operation::Scaled(bits, a) => {
            let factor = constant(f64::from_bits(bits));
            (Level::Product, format!("{factor} * {}", codes[a].at_least(Level::Atom)))
        }
        Operation::Shifted(a, bits) => {
            let shift = f64::from_bits(bits);
            let sign = if shift < 0.0 { '-' } else { '+' };
            (Level::Sum, format!("{} {sign} {}", codes[a].text, constant(shift.abs())))
        }
        Operation::Reciprocal(a) => {
            (Level::Product, format!("{} / {}", constant(1.0), codes[a].at_least(Level::Atom)))
        }
    };
    Code { text, level }
}
