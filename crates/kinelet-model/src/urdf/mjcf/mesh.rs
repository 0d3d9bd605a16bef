//! The `<mesh>`es of `<asset>`.

use super::Document;
use super::defaults::Layered;
use super::inertia;
use crate::Error;
use crate::error::{excerpt, suggest};
use crate::limits::{HULL_POINTS, SCENE_MESH_BYTES, Total};
use crate::mesh::Point;
use crate::mesh::search::{Missing, existing};
use crate::mesh::{LinkMesh, MeshSource};
use crate::xml::Element;
use kinelet_math::{Pose, Vector3, rotation};
use kinelet_robot::Inertia;
use kinelet_shape::{OwnedHull, Shape};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How a mesh is filled.
#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Legacy,
    Exact,
    Convex,
}

pub(super) struct Meshes<'d> {
    assets: HashMap<&'d str, Asset<'d>>,
    bytes: Total,
    /// The files that were opened.
    pub(super) weighed: Vec<PathBuf>,
}

struct Asset<'d> {
    element: Element<'d>,
    /// In a geom's frame; or where its file was sought.
    mesh: Result<LinkMesh, PathBuf>,
    filling: Filling,
    /// At unit density, in a geom's frame, once it has been found.
    inertia: Option<Inertia<f64>>,
}

impl<'d> Meshes<'d> {
    pub(super) fn read(document: &Document<'d>, root: &Element<'d>) -> Result<Self, Error> {
        let mut assets = HashMap::new();
        for element in document.entries("asset").iter().filter(|it| it.tag() == "mesh") {
            let it = document.defaults.apply(element, None)?;
            let file = element.attribute("file").unwrap_or_default();
            let file_name = file.rsplit(['/', '\\']).next().unwrap_or(file);
            let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
            let scale = it.numbers("scale")?.unwrap_or([1.0; 3]);
            let source = if file.is_empty() {
                Ok(MeshSource::Points(inline_points(element, scale)?.into()))
            } else {
                let file = if document.compiler.strips_paths { file_name } else { file };
                let within = Path::new(document.compiler.mesh_folder).join(file);
                let [first, second] =
                    [root, element].map(|it| it.source().beside(&within.to_string_lossy()));
                let found = [first.clone(), second, element.source().beside(file)]
                    .into_iter()
                    .find_map(existing);
                found.map(|file| MeshSource::File(file, scale)).ok_or(first)
            };
            let fillings = [
                ("legacy", Filling::Legacy),
                ("exact", Filling::Exact),
                ("convex", Filling::Convex),
                ("shell", Filling::Convex),
            ];
            let (filling, pose) = (
                it.choice("inertia", &fillings)?.unwrap_or(Filling::Legacy),
                reference(&it, scale)?,
            );
            let asset = Asset {
                element: element.clone(),
                mesh: source.map(|source| LinkMesh { source, pose }),
                filling,
                inertia: None,
            };
            if assets.insert(element.attribute("name").unwrap_or(stem), asset).is_some() {
                return Err(element.error("this name is a duplicate; rename one of the meshes"));
            }
        }
        Ok(Self { assets, bytes: Total::new(SCENE_MESH_BYTES, "meshes"), weighed: Vec::new() })
    }

    /// The name of a geom's mesh, which must be among the assets.
    pub(super) fn name(&self, geom: &Layered<'d>) -> Result<&'d str, Error> {
        let name = geom.with("mesh").required("mesh")?;
        if self.assets.contains_key(name) {
            return Ok(name);
        }
        let mut known = Vec::from_iter(self.assets.keys().copied());
        known.sort_unstable();
        Err(geom
            .own
            .error(format!("there is no mesh {:?}", excerpt(name)))
            .with_help(suggest(name, known)))
    }

    /// A mesh in its geom's frame, unless its file is missing.
    pub(super) fn get(&self, name: &str, missing: &mut Missing<'d>) -> Option<LinkMesh> {
        let asset = self.assets.get(name)?;
        let note = |path: &&PathBuf| {
            let folder = excerpt(&path.parent().unwrap_or(path).join(".").to_string_lossy());
            missing.add(&asset.element, &path.to_string_lossy(), folder);
        };
        asset.mesh.as_ref().inspect_err(note).ok().cloned()
    }

    /// Its inertia at unit density, in its geom's frame; `None` if its file is missing.
    pub(super) fn weigh(&mut self, name: &str) -> Result<Option<Inertia<f64>>, Error> {
        let Some(asset) = self.assets.get_mut(name) else { return Ok(None) };
        let (None, Ok(LinkMesh { source, pose })) = (asset.inertia, &asset.mesh) else {
            return Ok(asset.inertia);
        };
        if let MeshSource::File(file, _) = source {
            self.bytes.add_file(file).map_err(|why| asset.element.error(why))?;
            self.weighed.push(file.clone());
        }
        let mesh = source.load()?;
        let filled = if asset.filling == Filling::Convex || mesh.triangles.is_empty() {
            OwnedHull::new(&mesh.vertices)
                .ok()
                .and_then(|hull| inertia::of_shape(&Shape::hull(&hull.as_hull())).ok())
        } else {
            inertia::of_surface(mesh.corners(), asset.filling == Filling::Legacy)
        };
        let filled = filled.ok_or_else(|| {
            asset
                .element
                .error("it encloses no volume, so it gives no inertia")
                .with_help("give its body an <inertial>")
        })?;
        asset.inertia = Some(filled.transformed(pose));
        Ok(asset.inertia)
    }
}

fn inline_points(element: &Element<'_>, scale: Point) -> Result<Vec<Point>, Error> {
    match element.list("vertex", 3 * HULL_POINTS)?.as_chunks::<3>() {
        (points @ [_, _, _, _, ..], []) => Ok(points.iter().map(|it| [0, 1, 2].map(|i| it[i] * scale[i])).collect()),
        _ => Err(element.error("a mesh needs a `file`, or a `vertex` with three numbers for each of four points or more")),
    }
}

/// The scaled mesh's pose in a geom: the inverse of `refpos` and `refquat`.
fn reference(it: &Layered<'_>, scale: Point) -> Result<Pose<f64>, Error> {
    let [w, x, y, z] = it.numbers("refquat")?.unwrap_or([1.0, 0.0, 0.0, 0.0]);
    let turn = rotation::from_wxyz(w, x, y, z).ok_or_else(|| it.own.error("`refquat` is zero"))?;
    if [x, y, z] != [0.0; 3] && scale != [scale[0]; 3] {
        return Err(it
            .own
            .error("a `refquat` is not supported with a `scale` that differs between axes"));
    }
    let position = Vector3::from(it.numbers("refpos")?.unwrap_or_default());
    Ok(Pose::new(position.component_mul(&Vector3::from(scale)), turn).inverse())
}
