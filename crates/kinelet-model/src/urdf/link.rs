//! `<link>`: an inertia and collision shapes.

use super::Warnings;
use super::xml::Element;
use crate::Error;
use kinelet_math::{Pose, PrincipalAxes, rotation};
use kinelet_robot::Inertia;
use kinelet_shape::{Part, Shape};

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

    pub(super) fn read(
        name: &str,
        link: &Element<'_>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        link.refuse_xacro()?;
        if let Some(second) = link.children("inertial").nth(1) {
            warnings.add(|| second.error("it has a second <inertial>; only the first counts"));
        }
        let inertia = link.child("inertial").map(|inertial| inertia(&inertial, warnings));
        let mut shapes = Vec::new();
        for collision in link.children("collision") {
            match shape(&collision) {
                Ok(shape) => shapes.extend(shape),
                Err(error) if warnings.is_full() => return Err(error),
                Err(error) => warnings.add(|| error.with_help("the shape is left out")),
            }
        }
        let inertia = inertia.transpose()?.unwrap_or_default();
        Ok(Self { name: name.to_owned(), parent: None, joint: String::new(), inertia, shapes })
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
    inertial.refuse_xacro()?;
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
        _ => return Ok(None),
    };
    shape.validate().map_err(|error| geometry.error(error))?;
    Ok(Some(Part::new(shape, origin(collision)?)))
}
