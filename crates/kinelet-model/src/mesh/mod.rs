//! Triangle meshes from STL and OBJ files.

mod obj;
mod stl;

use crate::Error;
use crate::error::excerpt;
use crate::source::{Source, read_bytes};
use std::collections::HashMap;
use std::path::Path;

const MAX_BYTES: usize = 256 << 20;
const MAX_TRIANGLES: usize = 1_000_000;

type Point = [f64; 3];

/// Triangles that share their corners, none of them without area.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Point>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Reads a file, whose extension gives its format, and multiplies each axis by `scale`.
    pub(crate) fn load(path: &Path, scale: Point) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let triangles = match extension.to_str() {
            Some("stl") => stl::read(path, &read_bytes(path, MAX_BYTES)?)?,
            Some("obj") => obj::read(&Source::read(path, MAX_BYTES)?)?,
            _ => return Err(Error::new("a mesh must be an .stl or .obj file").in_file(path)),
        };
        let mesh = Self::weld(&triangles, scale);
        if mesh.triangles.is_empty() {
            return Err(Error::new("it holds no triangle that has an area").in_file(path));
        }
        Ok(mesh)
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
        let word = words.next().ok_or("a vertex needs three coordinates")?;
        // Spaces part the numbers, so a comma can only be an exporter's decimal sign.
        let number = word.replace(',', ".").parse::<f64>().ok().filter(|x| x.is_finite());
        *x = number.ok_or_else(|| format!("{:?} is not a finite number", excerpt(word)))?;
    }
    Ok(point)
}

fn check_count(triangles: usize) -> Result<(), String> {
    if triangles > MAX_TRIANGLES {
        return Err(format!("there are over {MAX_TRIANGLES} triangles; simplify the mesh"));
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
