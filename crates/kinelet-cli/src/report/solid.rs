//! Shapes, as the page draws them.

use super::pack;
use kinelet_math::{Pose, Real};
use kinelet_shape::{ConvexHull, Shape};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};

/// The most triangles of all meshes together. The page draws every one of them in each frame.
const MOST_TRIANGLES: usize = 30_000;

/// Placed shapes, and the meshes that they share.
#[derive(Default)]
pub(super) struct Solids {
    placed: Vec<Value>,
    meshes: Vec<Mesh>,
    /// Indices of `meshes`, by the address of the vertices that each was made from.
    known: HashMap<usize, usize>,
}

#[derive(Clone)]
struct Mesh {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Solids {
    /// Adds `shape`, at `pose` in the frame of the page's part with that index.
    pub(super) fn add<T: Real>(&mut self, part: usize, shape: &Shape<'_, T>, pose: &Pose<T>) {
        let shape = match *shape {
            Shape::Sphere { radius } => {
                json!({ "kind": "capsule", "radius": radius.as_f64(), "length": 0 })
            }
            Shape::Capsule { radius, length } => {
                json!({ "kind": "capsule", "radius": radius.as_f64(), "length": length.as_f64() })
            }
            Shape::Cylinder { radius, length } => {
                json!({ "kind": "cylinder", "radius": radius.as_f64(), "length": length.as_f64() })
            }
            Shape::Box { size } => json!({ "kind": "box", "size": size.map(T::as_f64) }),
            Shape::Plane => json!({ "kind": "plane" }),
            Shape::Hull(hull) => self.mesh(hull.vertices(), || fans(hull)),
            Shape::Mesh(mesh) => self.mesh(mesh.vertices(), || mesh.triangles().to_vec()),
            Shape::Compound(pieces) => {
                for piece in pieces {
                    self.add(part, piece.shape(), &(*pose * *piece.pose()));
                }
                return;
            }
            _ => {
                json!({ "kind": "capsule", "radius": shape.bounding_radius().as_f64(), "length": 0 })
            }
        };
        self.placed.push(json!({ "part": part, "pose": numbers(pose), "shape": shape }));
    }

    /// Adds a mesh, at `pose` in the frame of the part with that index.
    pub(super) fn add_mesh(
        &mut self,
        part: usize,
        vertices: &[[f64; 3]],
        triangles: &[[u32; 3]],
        pose: &Pose<f64>,
    ) {
        let shape = self.mesh(vertices, || triangles.to_vec());
        self.placed.push(json!({ "part": part, "pose": numbers(pose), "shape": shape }));
    }

    fn mesh<T: Real>(&mut self, of: &[[T; 3]], triangles: impl FnOnce() -> Vec<[u32; 3]>) -> Value {
        let index = *self.known.entry(of.as_ptr().addr()).or_insert_with(|| {
            let vertices = of.iter().map(|vertex| vertex.map(T::as_f64)).collect();
            self.meshes.push(Mesh { vertices, triangles: triangles() });
            self.meshes.len() - 1
        });
        json!({ "kind": "mesh", "index": index })
    }

    /// The solids, and the meshes.
    pub(super) fn finish(self) -> (Vec<Value>, Vec<Value>) {
        let total: usize = self.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        let share = MOST_TRIANGLES as f64 / total as f64;
        let meshes = self.meshes.into_iter().map(|mesh| {
            let most = (mesh.triangles.len() as f64 * share).max(200.0);
            let Mesh { vertices, triangles } = mesh.simplified(most as usize);
            json!({
                "vertices": pack(vertices.into_iter().flatten().map(|x| x as f32)),
                "triangles": pack(triangles.into_iter().flatten().map(|index| index as f32)),
            })
        });
        (self.placed, meshes.collect())
    }
}

impl Mesh {
    /// With at most so many triangles.
    fn simplified(self, most: usize) -> Self {
        let mut mesh = self.clone();
        let mut cells = (most as f64).sqrt();
        while mesh.triangles.len() > most {
            mesh = self.clustered(cells);
            cells *= 0.8;
        }
        mesh
    }

    /// With one vertex in each cell of a grid that has `cells` along each side of the mesh's bounds.
    fn clustered(&self, cells: f64) -> Self {
        let along = |axis: usize| self.vertices.iter().map(move |vertex| vertex[axis]);
        let low = [0, 1, 2].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
        let size = [0, 1, 2].map(|axis| along(axis).fold(low[axis], f64::max) - low[axis]);
        let (mut vertices, mut by_cell) = (Vec::new(), HashMap::new());
        let moved = Vec::from_iter(self.vertices.iter().map(|vertex| {
            let cell = [0, 1, 2].map(|k| ((vertex[k] - low[k]) / size[k] * cells).round() as i32);
            *by_cell.entry(cell).or_insert_with(|| {
                vertices.push(*vertex);
                vertices.len() as u32 - 1
            })
        }));
        // The page draws both sides of a triangle, so the order of its corners is free.
        let triangles = self.triangles.iter().filter_map(|triangle| {
            let mut corners = triangle.map(|corner| moved[corner as usize]);
            corners.sort_unstable();
            (corners[0] != corners[1] && corners[1] != corners[2]).then_some(corners)
        });
        Self { triangles: BTreeSet::from_iter(triangles).into_iter().collect(), vertices }
    }
}

fn fans<T: Real>(hull: &ConvexHull<'_, T>) -> Vec<[u32; 3]> {
    let fans = hull.faces().iter().flat_map(|face| {
        let (.., first, count) = face.to_parts();
        let corners = &hull.corners()[first.into()..][..count.into()];
        corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]].map(u32::from))
    });
    fans.collect()
}

/// The position, then the quaternion's x, y, z and w.
pub(super) fn numbers<T: Real>(pose: &Pose<T>) -> [f32; 7] {
    let (p, q) = (pose.position, pose.rotation);
    [p.x, p.y, p.z, q.i, q.j, q.k, q.w].map(|number| number.as_f64() as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fine_mesh_gets_coarser_and_keeps_its_area() {
        let n = 200;
        let grid = (0..=n).flat_map(|y| (0..=n).map(move |x| [x.into(), y.into(), 0.0]));
        let cells = (0..n).flat_map(|y| (0..n).map(move |x| y * (n + 1) + x));
        let triangles = cells.flat_map(|k| [[k, k + 1, k + n + 1], [k + 1, k + n + 2, k + n + 1]]);
        let mesh = Mesh { vertices: grid.collect(), triangles: triangles.collect() };
        let coarse = mesh.simplified(2000);
        assert!((1000..=2000).contains(&coarse.triangles.len()));
        let areas = coarse.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|corner| coarse.vertices[corner as usize]);
            ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs() / 2.0
        });
        // At most a cell, a 25th of the side, is lost along two edges.
        assert!((0.92..=1.0).contains(&(areas.sum::<f64>() / f64::from(n * n))));
    }
}
