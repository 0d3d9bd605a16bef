//! From separate triangles to a surface whose triangles share their corners.

use super::Point;
use std::collections::{HashMap, HashSet};

/// Joins corners that are one point in `f32`, so that both precisions see the same surface, and
/// drops triangles that collapse or repeat. A sliver with three corners stays: it closes the surface.
pub(super) fn weld(separate: &[[Point; 3]], scale: Point) -> (Vec<Point>, Vec<[u32; 3]>) {
    let mirrored = scale.iter().product::<f64>() < 0.0;
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let (mut indices, mut seen) = (HashMap::new(), HashSet::new());
    for &[a, b, c] in separate {
        let corners = if mirrored { [a, c, b] } else { [a, b, c] };
        let corners = corners.map(|corner| [0, 1, 2].map(|i| corner[i] * scale[i]));
        // Adding zero turns −0 into +0.
        let keys @ [a, b, c] = corners.map(|corner| corner.map(|x| (x as f32 + 0.0).to_bits()));
        if a == b || b == c || c == a {
            continue;
        }
        let triangle = [0, 1, 2].map(|k| {
            *indices.entry(keys[k]).or_insert_with(|| {
                vertices.push(corners[k]);
                vertices.len() as u32 - 1
            })
        });
        if seen.insert(from_least(triangle)) {
            triangles.push(triangle);
        }
    }
    drop_stray_backs(&mut triangles, &seen);
    (vertices, triangles)
}

/// The same corners in the same cyclic order, however they were first written.
fn from_least([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

/// Of a face that is there in both windings, drops the one that leaves its edges unbalanced. Both
/// stay where two solids share the face.
fn drop_stray_backs(triangles: &mut Vec<[u32; 3]>, seen: &HashSet<[u32; 3]>) {
    let is_doubled = |&[a, b, c]: &[u32; 3]| seen.contains(&from_least([a, c, b]));
    if !triangles.iter().any(is_doubled) {
        return;
    }
    let edges = |&[a, b, c]: &[u32; 3]| [(a, b), (b, c), (c, a)];
    let mut counts = HashMap::<_, u32>::new();
    triangles.iter().flat_map(edges).for_each(|edge| *counts.entry(edge).or_default() += 1);
    let is_extra = |&(from, to): &(u32, u32)| counts.get(&(from, to)) > counts.get(&(to, from));
    triangles.retain(|triangle| !(is_doubled(triangle) && edges(triangle).iter().all(is_extra)));
}
