//! Triangle meshes from STL and OBJ files.

mod obj;
mod stl;

use crate::Error;
use crate::error::excerpt;
use crate::limits::{MESH_BYTES, MESH_TRIANGLES};
use crate::source::{Source, read_bytes};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

type Point = [f64; 3];

/// Triangles that share their corners, none of them without area.
#[derive(Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Point>,
    pub(crate) triangles: Vec<[u32; 3]>,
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
            _ => return Err(Error::new("a mesh must be an .stl or .obj file").in_file(path)),
        };
        let mesh = Self::weld(&triangles, scale);
        if mesh.triangles.is_empty() {
            return Err(Error::new("it holds no triangle that has an area").in_file(path));
        }
        Ok(mesh)
    }

    /// Vertices alone, for a hull.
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

    /// Joins corners that are one point in `f32`, and drops the triangles that this flattens, so
    /// that both precisions see the same surface.
    fn weld(triangles: &[[Point; 3]], scale: Point) -> Self {
        let mirrored = scale.iter().product::<f64>() < 0.0;
        let mut mesh = Self::default();
        let mut indices = HashMap::new();
        for &[a, b, c] in triangles {
            let corners = if mirrored { [a, c, b] } else { [a, b, c] };
            let corners = corners.map(|corner| [0, 1, 2].map(|i| corner[i] * scale[i]));
            if has_area(corners) {
                mesh.triangles.push(corners.map(|corner| {
                    // Adding zero turns −0 into +0.
                    *indices.entry(corner.map(|x| (x as f32 + 0.0).to_bits())).or_insert_with(
                        || {
                            mesh.vertices.push(corner);
                            mesh.vertices.len() as u32 - 1
                        },
                    )
                }));
            }
        }
        mesh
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
