//! A body's `shape`.

use super::frame::Frame;
use crate::Error;
use crate::limits::{
    COMPOUND_PARTS, HULL_POINTS, SCENE_MESH_BYTES, SCENE_TRIANGLE_USES, SCENE_TRIANGLES, Total,
};
use crate::mesh::{HULL_TOLERANCE, Mesh, MeshSource};
use crate::source::Place;
use crate::table::{Table, Value};
use kinelet_math::Pose;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) place: Place,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Sphere {
        radius: f64,
    },
    Box {
        size: [f64; 3],
    },
    Capsule {
        radius: f64,
        length: f64,
    },
    Cylinder {
        radius: f64,
        length: f64,
    },
    Plane,
    /// Of the mesh's vertices.
    Hull(Arc<Mesh>),
    Mesh(Arc<Mesh>),
    Compound(Vec<(Shape, Pose<f64>)>),
}

impl Shape {
    /// Whether any of it collides as a hull that may be simpler than its mesh's.
    pub(crate) fn is_simplified(&self) -> bool {
        match &self.kind {
            Kind::Hull(mesh) => mesh.tolerance > 0.0,
            Kind::Compound(parts) => parts.iter().any(|part| part.0.is_simplified()),
            _ => false,
        }
    }

    /// The largest coordinate of any vertex, m; zero if there are none.
    pub(crate) fn mesh_radius(&self) -> f64 {
        match &self.kind {
            Kind::Hull(mesh) | Kind::Mesh(mesh) => {
                mesh.vertices.as_flattened().iter().fold(0.0, |most, x| x.abs().max(most))
            }
            Kind::Compound(parts) => {
                parts.iter().map(|part| part.0.mesh_radius()).fold(0.0, f64::max)
            }
            _ => 0.0,
        }
    }
}

/// The file, if any, and the bits of the scale or the half axes.
type HullKey = (Option<PathBuf>, [u64; 3]);

/// The meshes read so far, so that many bodies can share one.
pub(crate) struct Meshes {
    /// By the file, and the bits of the scale and the tolerance.
    by_file: BTreeMap<(PathBuf, [u64; 4]), Arc<Mesh>>,
    /// Of robots' links; `None` for one that cannot be read.
    hulls: BTreeMap<HullKey, Option<Arc<Mesh>>>,
    bytes: Total,
    triangles: Total,
    uses: Total,
}

impl Default for Meshes {
    fn default() -> Self {
        Self {
            by_file: BTreeMap::new(),
            hulls: BTreeMap::new(),
            bytes: Total::new(SCENE_MESH_BYTES, "meshes"),
            triangles: Total::new(SCENE_TRIANGLES, "triangles"),
            uses: Total::new(SCENE_TRIANGLE_USES, "triangles, counting each use of a mesh"),
        }
    }
}

type Reader = fn(&Table, &mut Meshes) -> Result<Kind, Error>;

/// Each kind's name, keys and reader. The first five are convex.
const KINDS: [(&str, (&[&str], Reader)); 8] = [
    ("sphere", (&["radius"], |table, _| Ok(Kind::Sphere { radius: radius(table)? }))),
    ("box", (&["size"], cuboid)),
    ("capsule", (&["radius", "length"], capsule)),
    ("cylinder", (&["radius", "length"], cylinder)),
    ("hull", (&["points", "file", "scale", "tolerance"], hull)),
    ("plane", (&[], |_, _| Ok(Kind::Plane))),
    ("mesh", (&["file", "scale", "tolerance"], |table, meshes| meshes.load(table).map(Kind::Mesh))),
    ("compound", (&["parts"], compound)),
];
const CONVEX: usize = 5;

pub(crate) fn read(value: &Value, meshes: &mut Meshes) -> Result<Shape, Error> {
    let example = "a table, like `{ kind = \"sphere\", radius = 0.1 }`";
    let table = value.table().map_err(|_| value.refuse(example))?;
    if let Some(offset) = table.get("position").or(table.get("rpy")) {
        let help = "move the body, or make the shape one of the `parts` of a compound";
        return Err(offset.error("a shape sits at its body's frame").with_help(help));
    }
    read_table(&table, &[], meshes)
}

fn read_table(table: &Table, more_keys: &[&str], meshes: &mut Meshes) -> Result<Shape, Error> {
    let (keys, read) = table.require("kind", "\"box\"")?.choice(&KINDS)?;
    table.allow(&[&["kind"], keys, more_keys].concat())?;
    Ok(Shape { place: table.place(), kind: read(table, meshes)? })
}

fn radius(table: &Table) -> Result<f64, Error> {
    table.require("radius", "0.05")?.positive()
}

fn cuboid(table: &Table, _: &mut Meshes) -> Result<Kind, Error> {
    Ok(Kind::Box { size: table.require("size", "[0.1, 0.1, 0.1]")?.array(Value::positive)? })
}

fn capsule(table: &Table, _: &mut Meshes) -> Result<Kind, Error> {
    let length = table.require("length", "0.2")?.non_negative()?;
    Ok(Kind::Capsule { radius: radius(table)?, length })
}

fn cylinder(table: &Table, _: &mut Meshes) -> Result<Kind, Error> {
    let length = table.require("length", "0.2")?.positive()?;
    Ok(Kind::Cylinder { radius: radius(table)?, length })
}

fn hull(table: &Table, meshes: &mut Meshes) -> Result<Kind, Error> {
    let Some(points) = table.get("points") else { return meshes.load(table).map(Kind::Hull) };
    if let Some(file) = table.get("file") {
        return Err(file.error("`points` is given too").with_help("remove one of them"));
    }
    let scale = scale(table)?;
    let scaled = |point: &Value| point.vector().map(|p| [0, 1, 2].map(|i| p[i] * scale[i]));
    let vertices = points.items(HULL_POINTS)?.iter().map(scaled).collect::<Result<_, _>>()?;
    let mut mesh = Mesh::of_points(vertices);
    mesh.tolerance = tolerance(table)?.unwrap_or(0.0);
    Ok(Kind::Hull(Arc::new(mesh)))
}

fn compound(table: &Table, meshes: &mut Meshes) -> Result<Kind, Error> {
    let list = table.require("parts", "[{ kind = \"sphere\", radius = 0.1 }]")?;
    let mut parts = Vec::new();
    for part in list.items(COMPOUND_PARTS)? {
        let part = part.table()?;
        let kind = part.require("kind", "\"box\"")?;
        if KINDS[CONVEX..].iter().any(|other| kind.text().is_ok_and(|kind| kind == other.0)) {
            return Err(kind.refuse("a sphere, box, capsule, cylinder or hull in a compound"));
        }
        parts.push((read_table(&part, &["position", "rpy"], meshes)?, Frame::read(&part)?.pose()));
    }
    if parts.is_empty() {
        return Err(list.refuse("a list of one shape or more"));
    }
    Ok(Kind::Compound(parts))
}

fn scale(table: &Table) -> Result<[f64; 3], Error> {
    match table.get("scale") {
        Some(scale) if scale.is_list() => {
            scale.array(|x| x.such_that(|x| x != 0.0, "other than 0"))
        }
        Some(scale) => Ok([scale.positive()?; 3]),
        None => Ok([1.0; 3]),
    }
}

fn tolerance(table: &Table) -> Result<Option<f64>, Error> {
    table
        .optional("tolerance", |value| value.such_that(|x| (0.0..=1.0).contains(&x), "from 0 to 1"))
}

impl Meshes {
    fn load(&mut self, table: &Table) -> Result<Arc<Mesh>, Error> {
        let file = table.require("file", "\"part.stl\"")?;
        let (path, scale) = (file.file()?, scale(table)?);
        let tolerance = tolerance(table)?.unwrap_or(HULL_TOLERANCE);
        let key = (path.clone(), [scale[0], scale[1], scale[2], tolerance].map(f64::to_bits));
        let too_much = |why| file.error(why).with_help("simplify its meshes");
        let mesh = match self.by_file.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut mesh = Mesh::load(&path, scale).map_err(|error| match error.line() {
                    Some(_) => error.with_key(file.place().key),
                    None => file.in_named_file(error),
                })?;
                mesh.tolerance = tolerance;
                self.bytes.add_file(&path).map_err(too_much)?;
                self.triangles.add(mesh.triangles.len()).map_err(too_much)?;
                new.insert(Arc::new(mesh))
            }
        };
        self.uses.add(mesh.triangles.len()).map_err(too_much)?;
        Ok(mesh.clone())
    }

    /// The hull of a link's mesh. One that cannot be read is left out, with one warning.
    pub(super) fn hull_of_link(
        &mut self,
        source: &MeshSource,
        robot: &Table,
        warnings: &mut Vec<Error>,
    ) -> Result<Option<Arc<Mesh>>, Error> {
        let mut load = || {
            let left_out =
                |why: Error| warnings.push(why.with_help("the robot's shape is left out"));
            source.load_hull().map(Arc::new).map_err(left_out).ok()
        };
        let key = match source {
            MeshSource::File(file, scale) => (Some(file.clone()), scale.map(f64::to_bits)),
            MeshSource::Ellipsoid(axes) => (None, axes.map(f64::to_bits)),
            MeshSource::Points(_) => return Ok(load()),
        };
        if let (Some(file), false) = (&key.0, self.hulls.contains_key(&key)) {
            let help = "simplify its meshes, or add `urdf_shapes = false`";
            self.bytes.add_file(file).map_err(|why| robot.error(why).with_help(help))?;
        }
        Ok(self.hulls.entry(key).or_insert_with(load).clone())
    }

    pub(super) fn into_files(self) -> Vec<PathBuf> {
        let of_links = self.hulls.into_keys().filter_map(|key| key.0);
        self.by_file.into_keys().map(|key| key.0).chain(of_links).collect()
    }
}
