//! Wavefront OBJ: vertices and faces. Everything else in the file concerns appearance.

use super::polygon::triangulate;
use super::{Point, check_count, for_each_line, point};
use crate::Error;
use crate::error::excerpt;
use crate::limits::{FACE_CORNERS, MESH_TRIANGLES};
use crate::source::Source;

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
