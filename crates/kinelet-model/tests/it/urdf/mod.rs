//! Robots from URDF files.

mod code;
mod drives;
mod import;
mod reference;

use kinelet_model::{Error, Urdf, UrdfOptions};

/// A robot with a link named `base`, and these elements.
fn robot(elements: &str) -> String {
    format!("<robot name='test'>\n<link name='base'/>\n{elements}\n</robot>")
}

fn parse(elements: &str) -> Result<Urdf, Error> {
    parse_with(elements, &UrdfOptions::new())
}

fn parse_with(elements: &str, options: &UrdfOptions) -> Result<Urdf, Error> {
    Urdf::parse(&robot(elements), "test.urdf", options)
}

/// A link with principal `moments` about the frame that `origin` gives.
fn link(name: &str, mass: f64, moments: [f64; 3], origin: &str) -> String {
    let [x, y, z] = moments;
    format!(
        "<link name='{name}'><inertial><origin {origin}/><mass value='{mass}'/>\
         <inertia ixx='{x}' iyy='{y}' izz='{z}' ixy='0' ixz='0' iyz='0'/></inertial></link>\n"
    )
}

/// A joint named after its child.
fn joint(kind: &str, parent: &str, child: &str, more: &str) -> String {
    format!(
        "<joint name='to_{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>\
         {more}</joint>\n"
    )
}

/// `max |error| / max(1, max |expected|)`.
fn relative_error(found: impl IntoIterator<Item = f64>, expected: &[f64]) -> f64 {
    let found = Vec::from_iter(found);
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().all(|x| x.is_finite()));
    let worst = found.iter().zip(expected).fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
    worst / expected.iter().fold(1.0, |size, x| x.abs().max(size))
}
