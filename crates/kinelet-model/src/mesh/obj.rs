//! Wavefront OBJ: vertices and faces. Everything else in the file concerns appearance.

use super::{Point, check_count, for_each_line, point};
use crate::Error;
use crate::error::excerpt;
use crate::limits::{FACE_CORNERS, MESH_TRIANGLES};
use crate::source::Source;
use kinelet_math::Vector3;

pub(super) fn read(source: &Source) -> Result<Vec<[Point; 3]>, Error> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut statement = String::new();
    for_each_line(source, |line| {
        statement += line.split('#').next().unwrap_or(line).trim_end();
        if statement.ends_with('\\') {
            statement.replace_range(statement.len() - 1.., " ");
            return Ok(());
        }
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v" | "V") if vertices.len() == 3 * MESH_TRIANGLES => check_count(usize::MAX)?,
            Some("v" | "V") => vertices.push(point(words)?),
            // `fo` is the older name.
            Some("f" | "F" | "fo") => {
                let corners = words.take(FACE_CORNERS + 1).map(|word| corner(word, &vertices));
                triangulate(corners.collect::<Result<_, _>>()?, &mut triangles)?;
                check_count(triangles.len())?;
            }
            Some("surf") => Err("curved surfaces are not read; export the mesh as polygons")?,
            Some("call") => Err("`call` is not followed; export the mesh as one file")?,
            _ => {}
        }
        statement.clear();
        Ok(())
    })?;
    if !statement.trim().is_empty() {
        let error = Error::new("it stops after a `\\`, within a statement; export it again");
        return Err(error.in_file(&source.path));
    }
    Ok(triangles)
}

/// The vertex that `7`, `7/2/3` or `-1` names: from 1, or backwards from the latest.
fn corner(word: &str, vertices: &[Point]) -> Result<Point, String> {
    let index = match word.split('/').next().and_then(|index| index.parse::<isize>().ok()) {
        Some(index @ 1..) => Some(index.unsigned_abs() - 1),
        Some(index @ ..=-1) => vertices.len().checked_sub(index.unsigned_abs()),
        _ => None,
    };
    index.and_then(|index| vertices.get(index).copied()).ok_or_else(|| {
        format!("{:?} names none of the {} vertices above it", excerpt(word), vertices.len())
    })
}

/// Cuts ears off a polygon. A fan would cover the notches of one that is not convex.
fn triangulate(mut polygon: Vec<Point>, triangles: &mut Vec<[Point; 3]>) -> Result<(), String> {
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
