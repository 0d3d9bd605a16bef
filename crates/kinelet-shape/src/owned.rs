//! Hulls and meshes that own their data, for sizes known only at run time.

use std::collections::BTreeMap;
use std::vec;
use std::vec::Vec;

use kinelet_math::Real;

use crate::hull_builder::MAX_VERTICES;
use crate::mesh::check_triangles;
use crate::{ConvexHull, HullFace, MeshNode, ShapeError, TriangleMesh};

/// The data of a [`ConvexHull`], on the heap.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedHull<T> {
    vertices: Vec<[T; 3]>,
    faces: Vec<HullFace<T>>,
    corners: Vec<u16>,
}

impl<T: Real> OwnedHull<T> {
    /// The hull of `points`, m. See [`ConvexHull::build`].
    pub fn new(points: &[[T; 3]]) -> Result<Self, ShapeError> {
        Self::simplified(points, T::ZERO)
    }

    /// The same to a `tolerance`. See [`ConvexHull::build_simplified`].
    pub fn simplified(points: &[[T; 3]], tolerance: T) -> Result<Self, ShapeError> {
        let most = points.len().min(MAX_VERTICES);
        let (mut vertices, mut corners) = (vec![[T::ZERO; 3]; most], vec![0; 6 * most]);
        let mut faces = vec![HullFace::default(); 2 * most];
        let hull = ConvexHull::build_simplified(
            points,
            tolerance,
            &mut vertices,
            &mut faces,
            &mut corners,
        )?;
        Ok(Self {
            vertices: hull.vertices().to_vec(),
            faces: hull.faces().to_vec(),
            corners: hull.corners().to_vec(),
        })
    }

    /// The hull, for [`Shape::hull`](crate::Shape::hull) to borrow.
    pub fn as_hull(&self) -> ConvexHull<'_, T> {
        ConvexHull::from_parts(&self.vertices, &self.faces, &self.corners)
    }
}

/// The data of a [`TriangleMesh`], on the heap.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedMesh<T> {
    vertices: Vec<[T; 3]>,
    triangles: Vec<[u32; 3]>,
    neighbors: Vec<[u32; 3]>,
    nodes: Vec<MeshNode<T>>,
    closed: bool,
}

impl<T: Real> OwnedMesh<T> {
    /// A mesh of `triangles`, which keep their order. Vertices (m) that are repeated, as in an STL
    /// file, are stored once, and unused ones not at all. See [`TriangleMesh::build`].
    pub fn new(vertices: &[[T; 3]], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        check_triangles(vertices, triangles)?;
        let (mut welded, mut places) = (Vec::new(), BTreeMap::new());
        let mut weld = |index: u32| {
            // Adding zero turns −0 into +0.
            let vertex = vertices[index as usize].map(|x| x + T::ZERO);
            *places.entry(vertex.map(T::to_raw)).or_insert_with(|| {
                welded.push(vertex);
                welded.len() as u32 - 1
            })
        };
        let triangles: Vec<_> = triangles.iter().map(|triangle| triangle.map(&mut weld)).collect();
        let mut neighbors = vec![[0; 3]; triangles.len()];
        let mut nodes = vec![MeshNode::default(); 2 * triangles.len() - 1];
        let closed =
            TriangleMesh::build(&welded, &triangles, &mut neighbors, &mut nodes)?.is_closed();
        Ok(Self { vertices: welded, triangles, neighbors, nodes, closed })
    }

    /// The mesh, for [`Shape::mesh`](crate::Shape::mesh) to borrow.
    pub fn as_mesh(&self) -> TriangleMesh<'_, T> {
        let Self { vertices, triangles, neighbors, nodes, closed } = self;
        TriangleMesh::from_parts(vertices, triangles, neighbors, nodes, *closed)
    }
}
