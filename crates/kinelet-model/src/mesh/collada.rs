//! COLLADA: the surfaces of its scene, where its nodes put them, in its unit of length.
//!
//! `<up_axis>` is ignored, as ROS ignores it: a link's axes are the file's own.

use super::polygon::triangulate;
use super::{Point, check_count, coordinate};
use crate::Error;
use crate::error::excerpt;
use crate::limits::{COLLADA_NODES, XML_DEPTH};
use crate::source::Source;
use crate::xml::{self, Element};
use kinelet_math::{Matrix3, Vector3, direction, rotation};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// `x ↦ linear x + shift`.
#[derive(Clone, Copy)]
struct Affine {
    linear: Matrix3<f64>,
    shift: Vector3<f64>,
}

struct Reader<'d> {
    /// By tag and `id`, since exporters give one `id` to things of several kinds.
    by_id: HashMap<(&'d str, &'d str), Element<'d>>,
    geometries: HashMap<&'d str, Vec<[Point; 3]>>,
    triangles: Vec<[Point; 3]>,
    visits: usize,
}

pub(super) fn read(source: &Source) -> Result<Vec<[Point; 3]>, Error> {
    let document = xml::parse(source)?;
    let top = Element::new(source, &document);
    let root =
        top.child("COLLADA").ok_or_else(|| top.error("it is not COLLADA: it has no <COLLADA>"))?;
    let unit = root.child("asset").and_then(|asset| asset.child("unit"));
    let metres = unit.as_ref().and_then(|unit| Some((unit, unit.attribute("meter")?)));
    let metres = metres
        .map_or(Ok(1.0), |(unit, text)| coordinate(text.trim()).map_err(|why| unit.error(why)))?;
    let scale = Affine::linear(Matrix3::identity() * metres);

    let mut reader =
        Reader { by_id: HashMap::new(), geometries: HashMap::new(), triangles: vec![], visits: 0 };
    reader.index(&root);
    let chosen = root.child("scene").and_then(|scene| scene.child("instance_visual_scene"));
    let chosen =
        chosen.and_then(|it| reader.find("visual_scene", &it, "url").ok()).map(|found| found.1);
    let first = || root.child("library_visual_scenes")?.child("visual_scene");
    match chosen.or_else(first) {
        Some(scene) => reader.add_node(&scene, scale, 0)?,
        None => {
            let libraries = root.children("library_geometries");
            for geometry in libraries.flat_map(|library| library.elements()) {
                reader.add_geometry(
                    geometry.attribute("id").unwrap_or_default(),
                    &geometry,
                    &scale,
                )?;
            }
        }
    }
    Ok(reader.triangles)
}

impl<'d> Reader<'d> {
    fn index(&mut self, parent: &Element<'d>) {
        for element in parent.elements() {
            self.index(&element);
            if let Some(id) = element.attribute("id") {
                self.by_id.entry((element.tag(), id)).or_insert(element);
            }
        }
    }

    /// The element with this `tag` that the attribute `key` of `user` points to, and its `id`.
    fn find(
        &self,
        tag: &'d str,
        user: &Element<'d>,
        key: &str,
    ) -> Result<(&'d str, Element<'d>), Error> {
        let id = user.attribute(key).unwrap_or_default().trim_start_matches('#');
        let found = self.by_id.get(&(tag, id)).map(|found| (id, found.clone()));
        found
            .ok_or_else(|| user.error(format!("there is no <{tag}> with the id {:?}", excerpt(id))))
    }

    fn add_node(&mut self, node: &Element<'d>, above: Affine, depth: usize) -> Result<(), Error> {
        let place = node
            .elements()
            .try_fold(above, |place, it| Ok::<_, Error>(place.then(&transform(&it)?)))?;
        for child in node.elements() {
            self.visits += 1;
            if depth > XML_DEPTH || self.visits > COLLADA_NODES {
                let limits = format!("{COLLADA_NODES} parts, nested {XML_DEPTH} deep");
                return Err(child.error(format!("its scene may have at most {limits}")));
            }
            let (id, geometry) = match child.tag() {
                "instance_geometry" => self.find("geometry", &child, "url")?,
                "instance_controller" => {
                    let (_, controller) = self.find("controller", &child, "url")?;
                    let skin = controller.child("skin").or(controller.child("morph"));
                    self.find("geometry", &skin.unwrap_or(controller), "source")?
                }
                "instance_node" => {
                    self.add_node(&self.find("node", &child, "url")?.1, place, depth + 1)?;
                    continue;
                }
                "node" => {
                    self.add_node(&child, place, depth + 1)?;
                    continue;
                }
                _ => continue,
            };
            self.add_geometry(id, &geometry, &place)?;
        }
        Ok(())
    }

    fn add_geometry(
        &mut self,
        id: &'d str,
        geometry: &Element<'d>,
        place: &Affine,
    ) -> Result<(), Error> {
        let own = match self.geometries.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(geometry.child("mesh").map_or(Ok(vec![]), |it| surface(&it))?)
            }
        };
        check_count(self.triangles.len() + own.len()).map_err(|why| geometry.error(why))?;
        let mirrored = place.linear.determinant() < 0.0;
        self.triangles.extend(own.iter().map(|&[a, b, c]| {
            let corners = if mirrored { [a, c, b] } else { [a, b, c] };
            corners.map(|corner| Point::from(place.linear * Vector3::from(corner) + place.shift))
        }));
        Ok(())
    }
}

impl Affine {
    fn linear(linear: Matrix3<f64>) -> Self {
        Self { linear, shift: Vector3::zeros() }
    }

    fn then(&self, inner: &Self) -> Self {
        Self { linear: self.linear * inner.linear, shift: self.linear * inner.shift + self.shift }
    }
}

/// The identity for an element that is no transform.
fn transform(element: &Element<'_>) -> Result<Affine, Error> {
    let identity = Affine::linear(Matrix3::identity());
    if !["matrix", "translate", "rotate", "scale", "lookat", "skew"].contains(&element.tag()) {
        return Ok(identity);
    }
    Ok(match (element.tag(), &numbers(element)?[..]) {
        ("matrix", &[a, b, c, x, d, e, f, y, g, h, i, z, _, _, _, _]) => {
            Affine { linear: Matrix3::new(a, b, c, d, e, f, g, h, i), shift: Vector3::new(x, y, z) }
        }
        ("translate", &[x, y, z]) => Affine { shift: Vector3::new(x, y, z), ..identity },
        ("scale", &[x, y, z]) => Affine::linear(Matrix3::from_diagonal(&Vector3::new(x, y, z))),
        ("rotate", &[x, y, z, degrees]) => {
            direction(&Vector3::new(x, y, z)).map_or(identity, |axis| {
                Affine::linear(rotation::to_matrix(&rotation::from_axis_angle(
                    &axis,
                    degrees.to_radians(),
                )))
            })
        }
        // It aims a camera or a light.
        ("lookat", _) => identity,
        ("skew", _) => return Err(element.error("<skew> is not read; export it as a matrix")),
        (tag, found) => {
            return Err(element.error(format!("<{tag}> cannot have {} numbers", found.len())));
        }
    })
}

/// The triangles of a `<mesh>`. Lines have no area, and are left out.
fn surface(mesh: &Element<'_>) -> Result<Vec<[Point; 3]>, Error> {
    let (mut triangles, points) = (Vec::new(), positions(mesh)?);
    for faces in mesh.elements() {
        let kind = faces.tag();
        if !["triangles", "polylist", "polygons", "trifans", "tristrips"].contains(&kind) {
            continue;
        }
        // Each corner is a run of indices, one for each offset that the inputs have.
        let (mut stride, mut own) = (1, 0);
        for input in faces.children("input") {
            let offset = count(&input, "offset", 0)?;
            stride = stride.max(offset + 1);
            own = if input.attribute("semantic") == Some("VERTEX") { offset } else { own };
        }
        let outlines = faces.children("ph").filter_map(|with_holes| with_holes.child("p"));
        for list in faces.children("p").chain(outlines) {
            let corner = |word: &str| {
                let found = word.parse().ok().and_then(|index: usize| points.get(index).copied());
                found.ok_or_else(|| {
                    list.error(format!(
                        "{:?} names none of the {} vertices",
                        excerpt(word),
                        points.len()
                    ))
                })
            };
            let words = list.text().split_whitespace().skip(own).step_by(stride);
            let corners = words.map(corner).collect::<Result<Vec<_>, _>>()?;
            add_faces(&faces, &corners, &mut triangles).map_err(|why| list.error(why))?;
        }
    }
    Ok(triangles)
}

fn add_faces(
    faces: &Element<'_>,
    mut corners: &[Point],
    out: &mut Vec<[Point; 3]>,
) -> Result<(), String> {
    let polygon = |corners: &[Point], out: &mut _| match corners.len() {
        ..3 => Ok(()),
        _ => triangulate(corners.to_vec(), out),
    };
    match faces.tag() {
        "triangles" => match corners.as_chunks() {
            (whole, []) => out.extend(whole),
            _ => return Err("its indices stop within a triangle".into()),
        },
        "trifans" => {
            out.extend(corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]))
        }
        "tristrips" => out.extend(
            corners.windows(3).enumerate().map(|(k, it)| [it[k % 2], it[1 - k % 2], it[2]]),
        ),
        "polygons" => polygon(corners, out)?,
        _ => {
            for size in faces.child("vcount").map_or("", |sizes| sizes.text()).split_whitespace() {
                let own = size.parse().ok().and_then(|size: usize| corners.split_off(..size));
                polygon(own.ok_or("<vcount> asks for more corners than there are")?, out)?;
            }
            if !corners.is_empty() {
                return Err("there are more corners than <vcount> asks for".into());
            }
        }
    }
    check_count(out.len())
}

fn positions(mesh: &Element<'_>) -> Result<Vec<Point>, Error> {
    let is_position = |input: &Element<'_>| input.attribute("semantic") == Some("POSITION");
    let input = mesh.child("vertices").and_then(|it| it.children("input").find(is_position));
    let Some(input) = input else { return Ok(Vec::new()) };
    let id = input.attribute("source").unwrap_or_default().trim_start_matches('#');
    let source = mesh.children("source").find(|source| source.attribute("id") == Some(id));
    let source = source.ok_or_else(|| {
        input.error(format!("there is no <source> with the id {:?}", excerpt(id)))
    })?;
    let values = source.child("float_array").map_or(Ok(Vec::new()), |array| numbers(&array))?;
    let accessor =
        source.child("technique_common").and_then(|it| it.child("accessor")).unwrap_or(source);
    let (offset, stride) = (count(&accessor, "offset", 0)?, count(&accessor, "stride", 3)?);
    if stride < 3 {
        return Err(accessor.error("a vertex needs three coordinates"));
    }
    Ok(values.windows(3).skip(offset).step_by(stride).map(|it| [it[0], it[1], it[2]]).collect())
}

fn numbers(element: &Element<'_>) -> Result<Vec<f64>, Error> {
    let numbers = element.text().split_whitespace().map(coordinate);
    numbers.collect::<Result<_, _>>().map_err(|why| element.error(why))
}

fn count(element: &Element<'_>, key: &str, default: usize) -> Result<usize, Error> {
    let Some(text) = element.attribute(key) else { return Ok(default) };
    let wrong =
        |_| element.error(format!("`{key}` is {:?}; it must be a whole number", excerpt(text)));
    text.trim().parse::<u32>().map(|count| count as usize).map_err(wrong)
}
