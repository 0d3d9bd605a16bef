//! The search tree of a mesh, and the neighbours of its triangles.

use kinelet_math::{Real, Vector3};

use crate::mesh::{LEAF, OPEN, check_triangles, corners};
use crate::{Bounds, MeshNode, ShapeError, TriangleMesh};

/// Each level of the tree halves the triangles, so this many bound its depth.
const DEPTH: usize = 28;

impl<'a, T: Real> TriangleMesh<'a, T> {
    /// Builds the derived data of `n` triangles in `neighbors` (`n` entries) and `nodes` (`2 n − 1`).
    ///
    /// Vertices are in metres. Triangles are neighbours if they have two corners at exactly the
    /// same places, whether or not they share indices. Triangles without area touch nothing.
    pub fn build(
        vertices: &'a [[T; 3]],
        triangles: &'a [[u32; 3]],
        neighbors: &'a mut [[u32; 3]],
        nodes: &'a mut [MeshNode<T>],
    ) -> Result<Self, ShapeError> {
        check_triangles(vertices, triangles)?;
        let count = triangles.len();
        if count > 1 << DEPTH {
            return Err(ShapeError::TooLarge { limit: 1 << DEPTH });
        }
        let short = |what, needed| ShapeError::Storage { what, needed };
        let neighbors = neighbors.get_mut(..count).ok_or(short("neighbours", count))?;
        let nodes = nodes.get_mut(..2 * count - 1).ok_or(short("nodes", 2 * count - 1))?;

        // Until the tree stands, the neighbours' memory holds the order of the triangles.
        let order = neighbors.as_flattened_mut().get_mut(..count).unwrap_or(&mut []);
        let bounds = |index: u32| {
            let found = triangles.get(index as usize).and_then(|of| corners(vertices, of));
            found.iter().flatten().fold(Bounds::empty(), |all, &at| all.union(&Bounds::new(at, at)))
        };
        grow_tree(order, nodes, &bounds);

        let searchable = TriangleMesh::from_parts(vertices, triangles, &[], nodes, false);
        let mut closed = true;
        for (index, across) in neighbors.iter_mut().enumerate() {
            let Some(corners) = searchable.corners(index as u32) else { continue };
            *across = [OPEN; 3];
            for k in (0..3).filter(|_| !is_collapsed(&corners)) {
                let found = searchable.across(index as u32, &corners[k], &corners[(k + 1) % 3]);
                across[k] = found.map_or(OPEN, |(neighbor, _)| neighbor);
                closed &= found.is_some_and(|(_, balanced)| balanced);
            }
        }
        Ok(Self::from_parts(vertices, triangles, neighbors, nodes, closed))
    }

    /// Another triangle with this edge, wound the same way if any is; and whether as many run along
    /// the edge one way as the other, as in a closed mesh with no face repeated.
    fn across(&self, index: u32, from: &Vector3<T>, to: &Vector3<T>) -> Option<(u32, bool)> {
        let ends = [Bounds::new(*from, *from), Bounds::new(*to, *to)];
        let holds_edge = |bounds: &Bounds<T>| ends.iter().all(|end| bounds.overlaps(end));
        let (mut node, mut along, mut against, mut surplus) = (0, None, None, 1_i32);
        while let Some(other) = self.next_triangle(&mut node, holds_edge) {
            let corners = self.corners(other)?;
            let runs =
                |from, to| (0..3).any(|k| &corners[k] == from && &corners[(k + 1) % 3] == to);
            if other == index || is_collapsed(&corners) {
                continue;
            } else if runs(to, from) {
                (against, surplus) = (against.or(Some(other)), surplus - 1);
            } else if runs(from, to) {
                (along, surplus) = (Some(other), surplus + 1);
            }
        }
        Some((against.or(along)?, surplus == 0))
    }
}

fn is_collapsed<T: Real>([a, b, c]: &[Vector3<T>; 3]) -> bool {
    a == b || b == c || c == a
}

/// Splits the triangles in half along the longest side of their box, down to one in each leaf.
fn grow_tree<T: Real>(order: &mut [u32], nodes: &mut [MeshNode<T>], of: &dyn Fn(u32) -> Bounds<T>) {
    order.iter_mut().zip(0..u32::MAX).for_each(|(entry, index)| *entry = index);
    // Nodes come depth first, so the ranges still to do lie end to end: only their ends are kept.
    let (mut start, mut ends, mut depth) = (0, [order.len(); DEPTH + 1], 0_usize);
    for node in nodes {
        let Some(range) = ends.get(depth).and_then(|&end| order.get_mut(start..end)) else {
            return;
        };
        let all = range.iter().fold(Bounds::empty(), |all, &index| all.union(&of(index)));
        let link = if let [triangle] = range {
            (start, depth) = (start + 1, depth.wrapping_sub(1));
            LEAF + *triangle
        } else {
            let sides = all.high - all.low;
            let longest = if sides.x >= sides.y && sides.x >= sides.z {
                Vector3::x()
            } else if sides.y >= sides.z {
                Vector3::y()
            } else {
                Vector3::z()
            };
            heapsort(range, &|index| {
                let bounds = of(index);
                longest.dot(&(bounds.low + bounds.high))
            });
            depth += 1;
            if let Some(end) = ends.get_mut(depth) {
                *end = start + range.len() / 2;
            }
            2 * range.len() as u32 - 1
        };
        *node = MeshNode::from_parts(all.low.data.0[0], all.high.data.0[0], link);
    }
}

/// The sorts of `core` keep a path to a panic.
fn heapsort<T: Real>(mut items: &mut [u32], key: &dyn Fn(u32) -> T) {
    for root in (0..items.len() / 2).rev() {
        sift_down(items, root, key);
    }
    while let [first, .., last] = items {
        core::mem::swap(first, last);
        let Some((_, heap)) = items.split_last_mut() else { return };
        sift_down(heap, 0, key);
        items = heap;
    }
}

fn sift_down<T: Real>(heap: &mut [u32], mut at: usize, key: &dyn Fn(u32) -> T) {
    let entry = |heap: &[u32], at: usize| heap.get(at).map(|&item| (at, key(item)));
    let Some((_, sinking)) = entry(heap, at) else { return };
    while let Some(left) = entry(heap, 2 * at + 1) {
        let (child, larger) =
            entry(heap, 2 * at + 2).filter(|right| right.1 > left.1).unwrap_or(left);
        match heap.get_disjoint_mut([at, child]) {
            Ok([parent, below]) if larger > sinking => core::mem::swap(parent, below),
            _ => return,
        }
        at = child;
    }
}
