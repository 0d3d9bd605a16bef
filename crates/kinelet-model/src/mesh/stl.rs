//! STL, binary and text. Normals are ignored: the order of the corners gives the outside.

use super::{Point, check_count, coordinate, for_each_line};
use crate::Error;
use crate::error::excerpt;
use crate::source::Source;
use std::path::Path;

const HEADER: usize = 80;
const RECORD: usize = 50;

pub(super) fn read(path: &Path, bytes: &[u8]) -> Result<Vec<[Point; 3]>, Error> {
    let refuse = |why: String| Error::new(why).in_file(path);
    // Binary files often begin with "solid" too, so only their length tells them apart. Text in
    // place of the count reads as millions of triangles, more than the file could hold.
    let counted = bytes.get(HEADER..).and_then(<[u8]>::split_first_chunk);
    let counted = counted.map(|(count, body)| (u32::from_le_bytes(*count) as usize, body));
    if let Some((count, body)) = counted
        && count > 0
        && body.len() / RECORD == count
    {
        return binary(body).map_err(refuse);
    }
    let is_solid = |source: &Source| {
        source.text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"))
    };
    match (Source::decode(path, bytes).ok().filter(is_solid), counted) {
        (Some(source), _) => text(&source),
        (None, Some((count, body))) if bytes.contains(&0) => Err(refuse(format!(
            "its header counts {count} triangles, but it holds {}; export it again",
            body.len() / RECORD
        ))),
        (None, _) => Err(refuse("it is not STL, whose text form begins with `solid`".into())),
    }
}

fn binary(body: &[u8]) -> Result<Vec<[Point; 3]>, String> {
    check_count(body.len() / RECORD)?;
    let triangle = |(record, number): (&[u8; RECORD], usize)| {
        let (floats, _) = record.as_chunks();
        let corners = [3, 6, 9].map(|at| [0, 1, 2].map(|i| f32::from_le_bytes(floats[at + i])));
        if !corners.as_flattened().iter().all(|x| x.is_finite()) {
            return Err(format!("triangle {number} has a coordinate that is not finite"));
        }
        Ok(corners.map(|corner| corner.map(f64::from)))
    };
    body.as_chunks().0.iter().zip(1..).map(triangle).collect()
}

fn text(source: &Source) -> Result<Vec<[Point; 3]>, Error> {
    let (mut triangles, mut coordinates) = (Vec::new(), Vec::new());
    // The numbers still to come, of a vertex and of a normal: a line may end between any two.
    let (mut wanted, mut unwanted, mut ended) = (0, 0, false);
    for_each_line(source, |line| {
        for word in line.split_whitespace() {
            if wanted > 0 {
                coordinates.push(coordinate(word)?);
                wanted -= 1;
                continue;
            }
            match word.to_ascii_lowercase().as_str() {
                "outer" => unwanted = 0,
                _ if unwanted > 0 => unwanted -= 1,
                "vertex" if coordinates.len() < 9 => (wanted, ended) = (3, false),
                "vertex" | "endloop" => {
                    let triangle = <[Point; 3]>::try_from(coordinates.as_chunks().0).ok();
                    let triangle = triangle.filter(|_| word.eq_ignore_ascii_case("endloop"));
                    triangles.push(triangle.ok_or("a facet must have three vertices")?);
                    coordinates.clear();
                    check_count(triangles.len())?;
                }
                "normal" => unwanted = 3,
                "facet" | "loop" | "endfacet" => {}
                // The rest of the line is a name, or a colour.
                keyword @ ("solid" | "endsolid" | "end" | "color") => {
                    ended = keyword.starts_with("end") && coordinates.is_empty();
                    break;
                }
                _ => return Err(format!("{:?} is not a word of STL", excerpt(word))),
            }
        }
        Ok(())
    })?;
    if !ended {
        return Err(Error::new("it stops before `endsolid`; export it again").in_file(&source.path));
    }
    Ok(triangles)
}
