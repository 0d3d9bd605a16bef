//! The module `equations`, and the fixed text that makes a `Dynamics` of it.

use super::equations::{Equations, hinge_angle, location};
use super::expression::{Expression, Graph};
use super::indent;
use super::listing::{Language, Listing, list};
use super::skeleton::{links, path};
use crate::{Precision, RobotForm};
use kinelet_robot::{Freedom, Model};

const EQUATIONS: &str = include_str!("text/equations.rs.in");
const DYNAMICS: &str = include_str!("text/dynamics.rs.in");
const DERIVATIVE_EQUATIONS: &str = include_str!("text/derivative_equations.rs.in");
const DERIVATIVES: &str = include_str!("text/derivatives.rs.in");

pub(super) type Algorithm = for<'a, 'g> fn(&Equations<'a, 'g>) -> Vec<Expression<'g>>;

pub(super) fn write(model: &Model<'_, f64>, form: RobotForm, precision: Precision) -> String {
    let n = model.velocities();
    let listing = |algorithm: Algorithm| {
        let graph = Graph::default();
        let results = algorithm(&Equations::new(&graph, model, &links(model, precision)));
        list(&graph, &results, Language::Rust(precision))
    };
    let body = |algorithm: Algorithm, rows: Option<usize>| block(listing(algorithm), rows);
    let with_derivatives = form == RobotForm::Derivatives;
    let paths = Vec::from_iter((0..model.bodies().len()).map(|body| path(model, body)));
    let floating = model.bodies().iter().filter(|body| body.freedom() == Freedom::Floating);
    let quaternions = Vec::from_iter(floating.map(|body| body.position() + 3));
    let depth = paths.iter().map(Vec::len).max().unwrap_or(0);
    let paths = Vec::from_iter(paths.iter().map(|path| format!("&{path:?},")));

    let graph = Graph::default();
    let angles =
        Vec::from_iter(links(model, precision).iter().filter_map(|l| hinge_angle(&graph, l)));
    let angles = list(&graph, &angles, Language::Rust(precision));
    let text = [EQUATIONS, if with_derivatives { DERIVATIVE_EQUATIONS } else { "" }].concat();
    let equations = fill(&text, |name| match name {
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
        "inverse_dynamics_derivatives" => {
            matrices(listing(|e| e.inverse_dynamics_derivatives()), n)
        }
        "centroidal_momentum_matrix" => centroidal(listing(|e| e.centroidal_momentum_matrix())),
        "locate" => Vec::from_iter((0..paths.len()).map(|i| arm(model, i, precision))).join("\n"),
        _ => unreachable!("the text has no other gap"),
    });
    // They go at the end of the last module, whose private parts they use.
    let text = match DYNAMICS.strip_suffix("}\n").filter(|_| with_derivatives) {
        Some(open) => format!("{open}{}\n}}\n", indent(DERIVATIVES, 4)),
        None => DYNAMICS.to_owned(),
    };
    fill(&text, |name| match name {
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

/// Lines that each hold an array of `length` of these results.
fn rows(results: &[String], length: usize) -> String {
    Vec::from_iter(results.chunks(length).map(|row| format!("        [{}],", row.join(", "))))
        .join("\n")
}

/// The statements, then the results as an array of `n` by `n` matrices.
fn matrices(Listing { statements, results }: Listing, n: usize) -> String {
    let all = results.chunks(n * n).map(|matrix| format!("    [\n{}\n    ],\n", rows(matrix, n)));
    format!("{}\n[\n{}]", statements.join("\n"), String::from_iter(all))
}

/// The statements, then the columns, the centre and the mass.
fn centroidal(Listing { statements, results }: Listing) -> String {
    let (columns, [x, y, z, mass]) = results.split_last_chunk().expect("they come last");
    let (statements, columns) = (statements.join("\n"), rows(columns, 6));
    format!("{statements}\n(\n    [\n{columns}\n    ],\n    [{x}, {y}, {z}],\n    {mass},\n)")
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
