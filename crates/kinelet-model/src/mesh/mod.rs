//! Triangle meshes from STL, OBJ and COLLADA files.

mod collada;
mod link;
mod obj;
mod polygon;
pub(crate) mod search;
mod stl;
mod weld;

pub(crate) use link::{LinkMesh, MeshSource};

use crate::Error;
use crate::error::excerpt;
use crate::limits::{MESH_BYTES, MESH_TRIANGLES};
use crate::source::{Source, read_bytes};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) type Point = [f64; 3];

/// How far the hull of a mesh file may fall short, as a fraction of its reach, unless a scene says.
pub(crate) const HULL_TOLERANCE: f64 = 0.01;

/// Triangles that share their corners.
#[derive(Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Point>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// That of its hull, when that collides.
    pub(crate) tolerance: f64,
    /// What has been made of it, by type.
    made: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Mesh {
    /// Reads a file, whose extension gives its format, and multiplies each axis by `scale`.
    pub(crate) fn load(path: &Path, scale: Point) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let triangles = match extension.to_str() {
            Some("stl") => stl::read(path, &read_bytes(path, MESH_BYTES)?)?,
            Some("obj") => obj::read(&Source::read(path, MESH_BYTES)?)?,
            Some("dae") => collada::read(&Source::read(path, MESH_BYTES)?)?,
            _ => return Err(Error::new("a mesh must be an .stl, .obj or .dae file").in_file(path)),
        };
        let (vertices, triangles) = weld::weld(&triangles, scale);
        let mesh = Self { vertices, triangles, tolerance: HULL_TOLERANCE, ..Self::default() };
        if !mesh.corners().any(has_area) {
            return Err(Error::new("it holds no triangle that has an area").in_file(path));
        }
        Ok(mesh)
    }

    /// Vertices alone, for a hull that keeps them all.
    pub(crate) fn of_points(vertices: Vec<Point>) -> Self {
        Self { vertices, ..Self::default() }
    }

    /// What `make` gives, which is kept: a scene is built several times, and a large mesh's hull or
    /// search tree takes seconds.
    pub(crate) fn once<V: Any + Send + Sync, E>(
        &self,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Arc<V>, E> {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = made.get(&TypeId::of::<V>()).and_then(|it| it.clone().downcast().ok())
        {
            return Ok(value);
        }
        let value = Arc::new(make()?);
        made.insert(TypeId::of::<V>(), value.clone());
        Ok(value)
    }

    /// The places of each triangle's corners.
    pub(crate) fn corners(&self) -> impl Iterator<Item = [Point; 3]> + Clone {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }
}

fn has_area(corners: [Point; 3]) -> bool {
    fn in_precision<T: kinelet_math::Real>(corners: [Point; 3]) -> bool {
        let [a, b, c] = corners.map(|corner| kinelet_math::Vector3::from(corner.map(T::of)));
        (b - a).cross(&(c - a)) != kinelet_math::Vector3::zeros()
    }
    in_precision::<f32>(corners) && in_precision::<f64>(corners)
}

/// The first three of `words` as coordinates.
fn point<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<Point, String> {
    let mut point = [0.0; 3];
    for x in &mut point {
        *x = coordinate(words.next().ok_or("a vertex needs three coordinates")?)?;
    }
    Ok(point)
}

fn coordinate(word: &str) -> Result<f64, String> {
    // Spaces part the numbers, so a comma can only be an exporter's decimal sign.
    let number = word.replace(',', ".").parse::<f64>().ok().filter(|x| x.is_finite());
    number.ok_or_else(|| format!("{:?} is not a finite number", excerpt(word)))
}

fn check_count(triangles: usize) -> Result<(), String> {
    if triangles > MESH_TRIANGLES {
        return Err(format!("there are over {MESH_TRIANGLES} triangles; simplify the mesh"));
    }
    Ok(())
}

/// Gives each line to `read`, and places the first complaint.
fn for_each_line(
    source: &Source,
    mut read: impl FnMut(&str) -> Result<(), String>,
) -> Result<(), Error> {
    source.text.lines().zip(1..).try_for_each(|(line, number)| {
        read(line).map_err(|why| Error::new(why).in_file(&source.path).on_line(number, line))
    })
}
