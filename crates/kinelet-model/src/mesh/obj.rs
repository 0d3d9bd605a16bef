//! Wavefront OBJ: vertices and faces. Everything else in the file concerns appearance.

use super::{MAX_TRIANGLES, Point, check_count, for_each_line, point};
use crate::Error;
use crate::error::excerpt;
use crate::source::Source;
use kinelet_math::Vector3;

/// Cutting a face into triangles takes time that grows with the cube of this, at worst.
const MAX_CORNERS: usize = 1024;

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
            Some("v" | "V") if vertices.len() == 3 * MAX_TRIANGLES => check_count(usize::MAX)?,
            Some("v" | "V") => vertices.push(point(words)?),
            Some("f" | "F") => {
                let corners = words.take(MAX_CORNERS + 1).map(|word| corner(word, &vertices));
                triangulate(corners.collect::<Result<_, _>>()?, &mut triangles)?;
                check_count(triangles.len())?;
            }
            Some("surf") => Err("curved surfaces are not read; export the mesh as polygons")?,
            _ => {}
        }
        statement.clear();
        Ok(())
    })?;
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
    if !(3..=MAX_CORNERS).contains(&polygon.len()) {
        return Err(format!("a face must have from 3 to {MAX_CORNERS} corners"));
    }
    let area = |a: Point, b: Point, c: Point| {
        (Vector3::from(b) - Vector3::from(a)).cross(&(Vector3::from(c) - Vector3::from(a)))
    };
    let normal: Vector3<f64> = polygon.windows(2).map(|e| area(polygon[0], e[0], e[1])).sum();
    let turn = |a, b, c| area(a, b, c).dot(&normal);
    while polygon.len() > 3 {
        let count = polygon.len();
        let around = |i: usize| [i + count - 1, i, i + 1].map(|i| polygon[i % count]);
        let is_ear = |[a, b, c]: [Point; 3]| {
            let within = |p| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
            turn(a, b, c) > 0.0 && !polygon.iter().any(|&p| ![a, b, c].contains(&p) && within(p))
        };
        let ear = match (0..count).find(|&i| is_ear(around(i))) {
            Some(ear) => ear,
            None if polygon.windows(2).all(|e| turn(polygon[0], e[0], e[1]) == 0.0) => {
                return Ok(());
            }
            None => return Err("this face crosses itself; export the mesh as triangles".into()),
        };
        triangles.push(around(ear));
        polygon.remove(ear);
    }
    triangles.push([polygon[0], polygon[1], polygon[2]]);
    Ok(())
}
