//! `<link>`: an inertia and collision shapes.

use super::Warnings;
use crate::Error;
use crate::error::excerpt;
use crate::mesh::search::{Missing, Search};
use crate::mesh::{LinkMesh, MeshSource};
use crate::xml::Element;
use kinelet_math::{Pose, PrincipalAxes, rotation};
use kinelet_robot::Inertia;
use kinelet_shape::{Part, Shape};
use std::path::Path;

/// How far, relative to the largest, principal moments may be from possible before a warning. Files
/// give a thin rod or plate to only a few digits.
const ROUNDING: f64 = 1e-4;

/// A link as its file gives it, before fixed links are merged.
#[derive(Clone, Debug)]
pub struct UrdfLink {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
    pub(super) joint: String,
    pub(super) inertia: Inertia<f64>,
    pub(super) shapes: Vec<Part<'static, f64>>,
    /// Those that collide, as their hulls, and those that are only drawn. All were found.
    pub(crate) meshes: Vec<LinkMesh>,
    pub(crate) visuals: Vec<LinkMesh>,
}

impl UrdfLink {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The index of its parent in [`Urdf::links`](crate::Urdf::links); `None` for the root.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The name of the joint to its parent. Empty for a fixed root.
    pub fn joint(&self) -> &str {
        &self.joint
    }

    /// Its inertia, in its own frame.
    pub fn inertia(&self) -> &Inertia<f64> {
        &self.inertia
    }

    /// Its collision spheres, boxes, cylinders and capsules, in its own frame. Meshes are left out.
    pub fn shapes(&self) -> &[Part<'static, f64>] {
        &self.shapes
    }

    /// The files of its collision meshes that were found.
    pub fn mesh_files(&self) -> impl Iterator<Item = &Path> {
        self.meshes.iter().filter_map(|mesh| match &mesh.source {
            MeshSource::File(file, _) => Some(file.as_path()),
            _ => None,
        })
    }

    /// A link with no parent, mass or shape.
    pub(super) fn empty(name: &str) -> Self {
        let (name, joint, inertia) = (name.to_owned(), String::new(), Inertia::ZERO);
        Self { name, parent: None, joint, inertia, shapes: vec![], meshes: vec![], visuals: vec![] }
    }

    pub(super) fn read<'d>(
        name: &str,
        link: &Element<'d>,
        (search, missing): (&mut Search, &mut Missing<'d>),
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        if let Some(second) = link.children("inertial").nth(1) {
            warnings.add(|| second.error("it has a second <inertial>; only the first counts"));
        }
        let inertia = link.child("inertial").map(|inertial| inertia(&inertial, warnings));
        let mut own = Self::empty(name);
        for visual in link.children("visual") {
            own.visuals.extend(mesh(&visual, search, &mut Missing::default()).ok().flatten());
        }
        for collision in link.children("collision") {
            match shape(&collision)
                .and_then(|shape| Ok((shape, mesh(&collision, search, missing)?)))
            {
                Ok((shape, mesh)) => {
                    own.shapes.extend(shape);
                    own.meshes.extend(mesh);
                }
                Err(error) if warnings.is_full() => return Err(error),
                Err(error) => warnings.add(|| error.with_help("the shape is left out")),
            }
        }
        Ok(Self { inertia: inertia.transpose()?.unwrap_or_default(), ..own })
    }
}

/// The `<origin>` within an element.
pub(super) fn origin(element: &Element<'_>) -> Result<Pose<f64>, Error> {
    let Some(origin) = element.child("origin") else { return Ok(Pose::IDENTITY) };
    // An empty attribute is as good as none.
    let given = |key| origin.attribute(key).is_some_and(|text| !text.trim().is_empty());
    let three = |key| if given(key) { origin.numbers(key) } else { Ok(None) };
    let rotation = match (three("rpy")?, origin.numbers("quat_xyzw")?) {
        (Some(_), Some(_)) => return Err(origin.error("give `rpy` or `quat_xyzw`, not both")),
        (_, Some([x, y, z, w])) => rotation::from_wxyz(w, x, y, z)
            .ok_or_else(|| origin.error("`quat_xyzw` is zero; no rotation is \"0 0 0 1\""))?,
        (rpy, None) => rotation::from_rpy(rpy.unwrap_or_default()),
    };
    Ok(Pose::new(three("xyz")?.unwrap_or_default(), rotation))
}

fn inertia(inertial: &Element<'_>, warnings: &mut Warnings) -> Result<Inertia<f64>, Error> {
    let mut missing = Vec::new();
    let mut read = |tag, key| {
        let value = inertial.child(tag).map(|child| child.number(key)).transpose()?.flatten();
        missing.extend(value.is_none().then(|| format!("<{tag} {key}>")));
        Ok::<_, Error>(value.unwrap_or(0.0))
    };
    let (mass, mut moments) = (read("mass", "value")?, [0.0; 6]);
    for (moment, key) in moments.iter_mut().zip(["ixx", "iyy", "izz", "ixy", "ixz", "iyz"]) {
        *moment = read("inertia", key)?;
    }
    if mass < 0.0 {
        let at = inertial.child("mass").unwrap_or(inertial.clone());
        return Err(at.error(format!("mass is {mass} kg; it must not be negative")));
    }
    if !missing.is_empty() {
        let missing = missing.join(", ");
        warnings.add(|| inertial.error(format!("<inertial> lacks {missing}, taken as 0")));
    }

    let central = Inertia::new(mass, [0.0; 3], moments);
    let [mut principal] = PrincipalAxes::new(&central.about_center()).values.data.0;
    principal.sort_by(f64::total_cmp);
    let [a, b, c] = principal;
    if a + b - c < -ROUNDING * c.abs() {
        let why = if a < 0.0 { "one is negative" } else { "one exceeds the sum of the others" };
        let message = format!(
            "its inertia is impossible: the principal moments are {a:.4e}, {b:.4e} and {c:.4e} \
             kg·m², and {why}"
        );
        let help = "it is used as written; check its units, and the signs of ixy, ixz and iyz";
        let at = inertial.child("inertia").unwrap_or(inertial.clone());
        warnings.add(|| at.error(message).with_help(help));
    }
    Ok(central.transformed(&origin(inertial)?))
}

fn shape(collision: &Element<'_>) -> Result<Option<Part<'static, f64>>, Error> {
    let geometry = collision.child("geometry").and_then(|geometry| geometry.elements().next());
    let Some(geometry) = geometry else { return Ok(None) };
    let length = |key| geometry.required(key).and(geometry.number(key)).map(|x| x.unwrap_or(0.0));
    let shape = match geometry.tag() {
        "sphere" => Shape::sphere(length("radius")?),
        "box" => Shape::cuboid(geometry.numbers("size")?.unwrap_or_default()),
        "cylinder" => Shape::cylinder(length("radius")?, length("length")?),
        "capsule" => Shape::capsule(length("radius")?, length("length")?),
        "mesh" => return Ok(None),
        other => return Err(geometry.error(format!("<{}> is no shape of URDF", excerpt(other)))),
    };
    shape.validate().map_err(|error| geometry.error(error))?;
    Ok(Some(Part::new(shape, origin(collision)?)))
}

/// The mesh of a `<collision>` or a `<visual>`, if it has one and that is found.
fn mesh<'d>(
    holder: &Element<'d>,
    search: &mut Search,
    missing: &mut Missing<'d>,
) -> Result<Option<LinkMesh>, Error> {
    let Some(mesh) = holder.child("geometry").and_then(|geometry| geometry.child("mesh")) else {
        return Ok(None);
    };
    let name = mesh.attribute("filename").ok_or_else(|| mesh.error("<mesh> has no `filename`"))?;
    let scale = match mesh.list("scale", 3)?[..] {
        [] => [1.0; 3],
        [all] => [all; 3],
        _ => mesh.numbers("scale")?.unwrap_or([1.0; 3]),
    };
    let Some(file) = search.find(name) else {
        missing.add(&mesh, name, search.places(name));
        return Ok(None);
    };
    Ok(Some(LinkMesh { source: MeshSource::File(file, scale), pose: origin(holder)? }))
}
