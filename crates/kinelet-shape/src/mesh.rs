//! Triangle meshes as constant data.

use kinelet_math::{Real, Vector3};

use crate::contact::MeshMethod;
use crate::hull::check_vertices;
use crate::{Bounds, ShapeError};

/// Set in the link of a node that holds a triangle.
pub(crate) const LEAF: u32 = 1 << 31;
/// The neighbour across an edge that has none.
pub(crate) const OPEN: u32 = u32::MAX;

/// One box of a [`TriangleMesh`]'s bounding-volume tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MeshNode<T> {
    pub(crate) low: [T; 3],
    pub(crate) high: [T; 3],
    pub(crate) link: u32,
}

impl<T: Real> MeshNode<T> {
    /// The box from `low` to `high`, m, in the mesh's frame. Nodes are stored depth first. `link`
    /// is 2³¹ plus a triangle's index for a leaf, and otherwise the number of nodes in the subtree.
    pub const fn from_parts(low: [T; 3], high: [T; 3], link: u32) -> Self {
        Self { low, high, link }
    }

    /// The arguments of [`from_parts`](Self::from_parts).
    pub const fn to_parts(&self) -> ([T; 3], [T; 3], u32) {
        (self.low, self.high, self.link)
    }

    pub(crate) fn bounds(&self) -> Bounds<T> {
        Bounds::new(self.low, self.high)
    }
}

/// A surface of triangles with a search tree, whose data can sit in flash.
///
/// A closed mesh is solid behind its triangles, whose corners run anticlockwise seen from outside.
/// An open mesh is a sheet that can be touched from either side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TriangleMesh<'a, T: Real> {
    vertices: &'a [[T; 3]],
    triangles: &'a [[u32; 3]],
    neighbors: &'a [[u32; 3]],
    nodes: &'a [MeshNode<T>],
    closed: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) method: MeshMethod<T>,
}

impl<'a, T: Real> TriangleMesh<'a, T> {
    /// A mesh from what the five getters of a built one returned: how generated code puts it in a
    /// `static`. [`Shape::validate`](crate::Shape::validate) checks it.
    pub const fn from_parts(
        vertices: &'a [[T; 3]],
        triangles: &'a [[u32; 3]],
        neighbors: &'a [[u32; 3]],
        nodes: &'a [MeshNode<T>],
        closed: bool,
    ) -> Self {
        Self { vertices, triangles, neighbors, nodes, closed, method: MeshMethod::ONLY }
    }

    /// Its vertices, m, in the shape's frame.
    pub const fn vertices(&self) -> &'a [[T; 3]] {
        self.vertices
    }

    /// The vertex indices of each triangle.
    pub const fn triangles(&self) -> &'a [[u32; 3]] {
        self.triangles
    }

    /// For each triangle, the triangle across the edge that starts at each corner, or `u32::MAX`.
    pub const fn neighbors(&self) -> &'a [[u32; 3]] {
        self.neighbors
    }

    /// The bounding-volume tree.
    pub const fn nodes(&self) -> &'a [MeshNode<T>] {
        self.nodes
    }

    /// Whether every edge joins two triangles that are wound the same way.
    pub const fn is_closed(&self) -> bool {
        self.closed
    }

    /// The next triangle, from `node` on, all of whose boxes are `wanted`. Start at node 0.
    #[inline]
    pub(crate) fn next_triangle(
        &self,
        node: &mut usize,
        wanted: impl Fn(&Bounds<T>) -> bool,
    ) -> Option<u32> {
        loop {
            let here = self.nodes.get(*node)?;
            let (enter, leaf) = (wanted(&here.bounds()), here.link >= LEAF);
            *node += if enter || leaf { 1 } else { here.link.max(1) as usize };
            if enter && leaf {
                return Some(here.link - LEAF);
            }
        }
    }

    #[inline(never)]
    pub(crate) fn next_overlapping(&self, node: &mut usize, bounds: &Bounds<T>) -> Option<u32> {
        self.next_triangle(node, |own| own.overlaps(bounds))
    }

    #[inline(never)]
    pub(crate) fn corners(&self, triangle: u32) -> Option<[Vector3<T>; 3]> {
        corners(self.vertices, self.triangles.get(triangle as usize)?)
    }

    pub(crate) fn validate(&self) -> Result<(), ShapeError> {
        check_triangles(self.vertices, self.triangles)?;
        let count = self.triangles.len();
        let linked = |&n: &u32| (n as usize) < count || n == OPEN;
        let is_valid = |(at, node): (usize, &MeshNode<T>)| {
            if node.link < LEAF {
                return node.link >= 3 && at + node.link as usize <= self.nodes.len();
            }
            let (low, high) = (Vector3::from(node.low), Vector3::from(node.high));
            let inside = |v: &Vector3<T>| *v >= low && *v <= high;
            self.corners(node.link - LEAF).is_some_and(|corners| corners.iter().all(inside))
        };
        let fits = self.neighbors.len() == count
            && self.nodes.len() + 1 == 2 * count
            && self.neighbors.as_flattened().iter().all(linked)
            && self.nodes.iter().enumerate().all(is_valid);
        if fits { Ok(()) } else { Err(ShapeError::DerivedData) }
    }
}

pub(crate) fn corners<T: Real>(vertices: &[[T; 3]], of: &[u32; 3]) -> Option<[Vector3<T>; 3]> {
    let at = |i: u32| vertices.get(i as usize).map(|&v| Vector3::from(v));
    Some([at(of[0])?, at(of[1])?, at(of[2])?])
}

pub(crate) fn check_triangles<T: Real>(
    vertices: &[[T; 3]],
    triangles: &[[u32; 3]],
) -> Result<(), ShapeError> {
    check_vertices(vertices)?;
    let bad = |triangle| corners(vertices, triangle).is_none();
    match triangles.iter().position(bad) {
        Some(index) => Err(ShapeError::Triangle { index: index as u32 }),
        None if triangles.is_empty() => Err(ShapeError::Empty),
        None => Ok(()),
    }
}
