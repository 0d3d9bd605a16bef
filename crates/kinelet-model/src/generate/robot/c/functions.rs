//! The bodies of the C functions that hold the equations.

use crate::Precision::F32;
use crate::generate::model::indent;
use crate::generate::robot::equations::{Equations, hinge_angle, location};
use crate::generate::robot::expression::{Expression, Graph, ZERO};
use crate::generate::robot::listing::{Language, list};
use crate::generate::robot::skeleton::links;
use crate::generate::robot::specialized::Algorithm;
use kinelet_robot::Model;

/// What fills the gap of this `name`.
pub(super) fn write(name: &str, model: &Model<'_, f64>) -> String {
    let body = |algorithm: Algorithm| {
        let graph = Graph::default();
        let results = algorithm(&Equations::new(&graph, model, &links(model, F32)));
        assign(&graph, &results, "out")
    };
    let graph = Graph::default();
    let mut angles =
        Vec::from_iter(links(model, F32).iter().filter_map(|l| hinge_angle(&graph, l)));
    // C has no empty array.
    angles.resize(angles.len().max(1), ZERO);
    match name {
        "hinges" => angles.len().to_string(),
        "angles" => assign(&graph, &angles, "sin"),
        "inverse_dynamics" => body(|e| e.inverse_dynamics()),
        "gravity_torques" => body(|e| e.gravity_torques()),
        "mass_matrix" => body(|e| e.mass_matrix()),
        "solve" => body(|e| e.solve()),
        "locate" => Vec::from_iter((0..model.bodies().len()).map(|i| case(model, i))).join("\n"),
        _ => unreachable!("the text has no other gap"),
    }
}

/// The case of a `switch` that locates one body.
fn case(model: &Model<'_, f64>, body: usize) -> String {
    let (graph, links) = (Graph::default(), links(model, F32));
    let link = &links[body];
    let place = assign(&graph, &location(&graph, link), "out");
    let turn = hinge_angle(&graph, link).map(|angle| {
        let angle = &list(&graph, &[angle], Language::C).results[0];
        format!("sin = {angle};\nsines_and_cosines(&sin, &cos, 1);\n")
    });
    let statements = format!("{}{place}\nbreak;", turn.unwrap_or_default());
    format!("case {body}: {{ // {}\n{}\n}}", link.title, indent(&statements, 4))
}

/// The statements that compute `results` into `array`.
fn assign(graph: &Graph, results: &[Expression<'_>], array: &str) -> String {
    let listing = list(graph, results, Language::C);
    let stores = listing.results.iter().enumerate().map(|(i, x)| format!("{array}[{i}] = {x};"));
    Vec::from_iter(listing.statements.into_iter().chain(stores)).join("\n")
}
