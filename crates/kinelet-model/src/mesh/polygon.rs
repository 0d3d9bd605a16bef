//! Faces with more than three corners.

use super::Point;
use crate::limits::FACE_CORNERS;
use kinelet_math::Vector3;

/// Cuts ears off a polygon. A fan would cover the notches of one that is not convex.
pub(super) fn triangulate(
    mut polygon: Vec<Point>,
    triangles: &mut Vec<[Point; 3]>,
) -> Result<(), String> {
    if !(3..=FACE_CORNERS).contains(&polygon.len()) {
        return Err(format!("a face must have from 3 to {FACE_CORNERS} corners"));
    }
    let area = |a: Point, b: Point, c: Point| {
        (Vector3::from(b) - Vector3::from(a)).cross(&(Vector3::from(c) - Vector3::from(a)))
    };
    let normal: Vector3<f64> = polygon.windows(2).map(|e| area(polygon[0], e[0], e[1])).sum();
    let turn = |a, b, c| area(a, b, c).dot(&normal);
    // Cutting an ear changes only its neighbours, so the search goes on from there.
    let mut start = 0;
    while polygon.len() > 3 {
        let count = polygon.len();
        let around = |i: usize| [i + count - 1, i, i + 1].map(|i| polygon[i % count]);
        let is_ear = |[a, b, c]: [Point; 3]| {
            let within = |p| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
            turn(a, b, c) > 0.0 && !polygon.iter().any(|&p| ![a, b, c].contains(&p) && within(p))
        };
        let ear = match (start..count).chain(0..start).find(|&i| is_ear(around(i))) {
            Some(ear) => ear,
            None if polygon.windows(2).all(|e| turn(polygon[0], e[0], e[1]) == 0.0) => {
                return Ok(());
            }
            None => return Err("this face crosses itself; export the mesh as triangles".into()),
        };
        triangles.push(around(ear));
        polygon.remove(ear);
        start = ear.saturating_sub(1);
    }
    triangles.push([polygon[0], polygon[1], polygon[2]]);
    Ok(())
}
