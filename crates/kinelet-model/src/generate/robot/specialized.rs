//! The module `equations`, and the fixed text that makes a `Dynamics` of it.

use super::equations::{Equations, hinge_angle, location};
use super::expression::{Expression, Graph};
use super::indent;
use super::listing::{Language, Listing, list};
use super::skeleton::{links, path};
use crate::Precision;
use kinelet_robot::{Freedom, Model};

const EQUATIONS: &str = include_str!("text/equations.rs.in");
const DYNAMICS: &str = include_str!("text/dynamics.rs.in");

pub(super) type Algorithm = for<'a, 'g> fn(&Equations<'a, 'g>) -> Vec<Expression<'g>>;

pub(super) fn write(model: &Model<'_, f64>, precision: Precision) -> String {
    let n = model.velocities();
    let body = |algorithm: Algorithm, rows: Option<usize>| {
        let graph = Graph::default();
        let results = algorithm(&Equations::new(&graph, model, &links(model, precision)));
        block(list(&graph, &results, Language::Rust(precision)), rows)
    };
    let paths = Vec::from_iter((0..model.bodies().len()).map(|body| path(model, body)));
    let floating = model.bodies().iter().filter(|body| body.freedom() == Freedom::Floating);
    let quaternions = Vec::from_iter(floating.map(|body| body.position() + 3));
    let depth = paths.iter().map(Vec::len).max().unwrap_or(0);
    let paths = Vec::from_iter(paths.iter().map(|path| format!("&{path:?},")));

    let graph = Graph::default();
    let angles =
        Vec::from_iter(links(model, precision).iter().filter_map(|l| hinge_angle(&graph, l)));
    let angles = list(&graph, &angles, Language::Rust(precision));
    let equations = fill(EQUATIONS, |name| match name {
        "hinges" => angles.results.len().to_string(),
        "angles" => {
            let array = format!("let angles: [T; HINGES] = [{}];", angles.results.join(", "));
            [&angles.statements[..], &[array]].concat().join("\n")
        }
        "depth" => depth.to_string(),
        "paths" => paths.join("\n"),
        "inverse_dynamics" => body(|e| e.inverse_dynamics(), None),
        "gravity_torques" => body(|e| e.gravity_torques(), None),
        "mass_matrix" => body(|e| e.mass_matrix(), Some(n)),
        "generalized_momentum" => body(|e| e.generalized_momentum(), Some(2)),
        "solve" => body(|e| e.solve(), Some(2)),
        "locate" => Vec::from_iter((0..paths.len()).map(|i| arm(model, i, precision))).join("\n"),
        _ => unreachable!("the text has no other gap"),
    });
    fill(DYNAMICS, |name| match name {
        "quaternions" => format!("{quaternions:?}"),
        _ => equations.trim_end().to_owned(),
    })
}

/// The arm of a `match` that locates one body.
fn arm(model: &Model<'_, f64>, body: usize, precision: Precision) -> String {
    let graph = Graph::default();
    let link = &links(model, precision)[body];
    let mut listing = list(&graph, &location(&graph, link), Language::Rust(precision));
    if let Some(angle) = hinge_angle(&graph, link) {
        let angle = &list(&graph, &[angle], Language::Rust(precision)).results[0];
        listing.statements.insert(0, format!("let (sin, cos) = T::sine_cosine({angle});"));
    }
    format!("// {}\n{body} => {{\n{}\n}}", link.title, indent(&block(listing, Some(4)), 4))
}

/// The statements, then the results as an array, or as an array of `rows` arrays.
fn block(Listing { mut statements, results }: Listing, rows: Option<usize>) -> String {
    statements.push("[".to_owned());
    match rows {
        None => statements.extend(results.iter().map(|x| format!("    {x},"))),
        Some(rows) => {
            let rows = results.chunks(results.len() / rows);
            statements.extend(rows.map(|row| format!("    [{}],", row.join(", "))));
        }
    }
    statements.join("\n") + "\n]"
}

/// Replaces each `«name»` in `text`, indenting what replaces it as its line is.
pub(super) fn fill(text: &str, gap: impl Fn(&str) -> String) -> String {
    let line = |line: &str| match line
        .split_once('«')
        .and_then(|(a, b)| Some((a, b.split_once('»')?)))
    {
        Some((before, (name, ""))) if before.trim().is_empty() => indent(&gap(name), before.len()),
        Some((before, (name, after))) => format!("{before}{}{after}", gap(name)),
        None => line.to_owned(),
    };
    text.lines().map(|text| line(text) + "\n").collect()
}
