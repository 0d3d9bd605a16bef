//! Arithmetic on symbols: constants fold, zeros and ones vanish, and equal terms are one node.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, Mul, Neg, Sub};

/// An operation on earlier nodes. Constants are held as bits, and factors are positive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Input(String),
    Sum(usize, usize),
    Difference(usize, usize),
    Product(usize, usize),
    Scaled(u64, usize),
    Shifted(usize, u64),
    Reciprocal(usize),
}

pub(super) struct Node {
    pub(super) operation: Operation,
    pub(super) name: Option<String>,
    /// How many headings came before it.
    pub(super) section: usize,
}

/// The nodes of one function, each after its operands.
#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: RefCell<Vec<Node>>,
    pub(super) headings: RefCell<Vec<String>>,
    known: RefCell<HashMap<Operation, usize>>,
}

/// A constant, or a node times a constant.
#[derive(Clone, Copy)]
pub(super) struct Expression<'g> {
    pub(super) factor: f64,
    node: Option<(&'g Graph, usize)>,
}

pub(super) const ZERO: Expression<'static> = constant(0.0);
pub(super) const ONE: Expression<'static> = constant(1.0);

pub(super) const fn constant<'g>(factor: f64) -> Expression<'g> {
    Expression { factor, node: None }
}

impl Graph {
    /// A value that `code` reads.
    pub(super) fn input(&self, code: String) -> Expression<'_> {
        self.node(1.0, Operation::Input(code))
    }

    /// A comment above the nodes that are made next.
    pub(super) fn heading(&self, text: String) {
        self.headings.borrow_mut().push(text);
    }

    fn node(&self, factor: f64, operation: Operation) -> Expression<'_> {
        let (mut nodes, mut known) = (self.nodes.borrow_mut(), self.known.borrow_mut());
        let index = *known.entry(operation).or_insert_with_key(|operation| {
            let section = self.headings.borrow().len();
            nodes.push(Node { operation: operation.clone(), name: None, section });
            nodes.len() - 1
        });
        Expression { factor, node: Some((self, index)) }
    }
}

impl<'g> Expression<'g> {
    pub(super) fn as_constant(self) -> Option<f64> {
        self.node.is_none().then_some(self.factor)
    }

    /// The node that equals it but for the sign of its factor; `None` for a constant.
    pub(super) fn magnitude(self) -> Option<(&'g Graph, usize)> {
        let (graph, index) = self.node?;
        match self.factor.abs() {
            1.0 => self.node,
            size => graph.node(1.0, Operation::Scaled(size.to_bits(), index)).node,
        }
    }

    /// Gives it a variable of its own in the code, unless it has one or needs no arithmetic.
    pub(super) fn named(self, name: &str) -> Self {
        if let Some((graph, index)) = self.magnitude() {
            let node = &mut graph.nodes.borrow_mut()[index];
            if !matches!(node.operation, Operation::Input(_)) {
                let sign = if self.factor < 0.0 { "minus_" } else { "" };
                node.name.get_or_insert_with(|| format!("{sign}{name}"));
            }
        }
        self
    }

    pub(super) fn reciprocal(self) -> Self {
        match self.magnitude() {
            Some((graph, index)) => graph.node(self.factor.signum(), Operation::Reciprocal(index)),
            None => constant(1.0 / self.factor),
        }
    }

    fn scaled(self, factor: f64) -> Self {
        match self.factor * factor {
            0.0 => ZERO,
            factor => Self { factor, ..self },
        }
    }

    /// `self + shift`, with any shift that it already has folded in.
    fn shifted(self, shift: f64) -> Self {
        let Some((graph, index)) = self.magnitude() else {
            return constant(sum(self.factor, shift));
        };
        let sign = self.factor.signum();
        let (index, before) = match graph.nodes.borrow()[index] {
            Node { operation: Operation::Shifted(inner, bits), .. } => {
                (inner, f64::from_bits(bits))
            }
            _ => (index, 0.0),
        };
        match sum(before, sign * shift) {
            0.0 => Self { factor: sign, node: Some((graph, index)) },
            shift => graph.node(sign, Operation::Shifted(index, shift.to_bits())),
        }
    }
}

/// `a + b`, or zero if only rounding is left of it.
fn sum(a: f64, b: f64) -> f64 {
    if (a + b).abs() <= 4.0 * f64::EPSILON * a.abs() { 0.0 } else { a + b }
}

impl Add for Expression<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self.node, other.node) {
            _ if other.factor == 0.0 => self,
            _ if self.factor == 0.0 => other,
            (_, None) => self.shifted(other.factor),
            (None, _) => other.shifted(self.factor),
            (Some(a), Some(b)) if a.1 == b.1 => {
                Self { factor: 1.0, ..self }.scaled(sum(self.factor, other.factor))
            }
            (Some((graph, _)), _) => {
                let mut pair = [self, other].map(|x| (x.magnitude().map_or(0, |m| m.1), x.factor));
                pair.sort_by_key(|&(index, _)| index);
                let [(a, first), (b, second)] = pair;
                let known = |operation| graph.known.borrow().contains_key(&operation);
                let (plus, minus) = if first > 0.0 { (a, b) } else { (b, a) };
                if (first > 0.0) == (second > 0.0) {
                    graph.node(first.signum(), Operation::Sum(a, b))
                } else if known(Operation::Difference(minus, plus)) {
                    graph.node(-1.0, Operation::Difference(minus, plus))
                } else {
                    graph.node(1.0, Operation::Difference(plus, minus))
                }
            }
        }
    }
}

impl Mul for Expression<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self.node, other.node) {
            (_, None) => self.scaled(other.factor),
            (None, _) => other.scaled(self.factor),
            (Some((graph, _)), _) => {
                let [a, b] = [self, other].map(|x| x.magnitude().map_or(0, |m| m.1));
                let sign = self.factor.signum() * other.factor.signum();
                graph.node(sign, Operation::Product(a.min(b), a.max(b)))
            }
        }
    }
}

impl Neg for Expression<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.scaled(-1.0)
    }
}

impl Sub for Expression<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
