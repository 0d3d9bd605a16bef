//! A hand's recorded path: a CSV file of times and poses.

use crate::Error;
use crate::limits::{SCENE_PATH_BYTES, SCENE_PATH_ROWS, Total};
use crate::sheet::{Column, Dimension, Sheet, Wanted};
use crate::source::read_bytes;
use crate::table::Value;
use kinelet_math::{Pose, rotation};
use kinelet_state::Time;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A position, and then a quaternion.
const COLUMNS: [&str; 7] = ["x", "y", "z", "qw", "qx", "qy", "qz"];

#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub(crate) file: PathBuf,
    /// One or more, at rising times from zero.
    pub(crate) samples: Arc<[(Time, Pose<f64>)]>,
}

/// The paths read so far, so that many couplers can share one.
pub(super) struct Paths {
    by_file: HashMap<PathBuf, Path>,
    bytes: Total,
    rows: Total,
}

impl Paths {
    pub(super) fn new() -> Self {
        let bytes = Total::new(SCENE_PATH_BYTES, "paths");
        Self { by_file: HashMap::new(), bytes, rows: Total::new(SCENE_PATH_ROWS, "rows of paths") }
    }

    pub(super) fn load(&mut self, name: &Value) -> Result<Path, Error> {
        let file = name.file()?;
        if let Some(path) = self.by_file.get(&file) {
            return Ok(path.clone());
        }
        self.bytes.add_file(&file).map_err(|why| name.error(why))?;
        let path =
            Path::load(file.clone(), &mut self.rows).map_err(|why| name.in_named_file(why))?;
        self.by_file.insert(file, path.clone());
        Ok(path)
    }
}

impl Path {
    fn load(file: PathBuf, rows: &mut Total) -> Result<Self, Error> {
        let bytes = read_bytes(&file, SCENE_PATH_BYTES)?;
        let mut sheet = Sheet::new(&bytes[..], &file)?;
        let (clock, columns) = find_columns(&sheet)?;
        let mut samples = Vec::<(Time, Pose<f64>)>::new();
        while sheet.advance()? {
            rows.add(1).map_err(|why| sheet.error(why))?;
            let t = sheet.value(clock)?;
            let time = Time::from_secs_f64(sheet.elapsed(clock)?);
            let time = time.filter(|&time| samples.last().is_none_or(|last| last.0 < time));
            let time = time.ok_or_else(|| {
                sheet.error(format!("`t` is {t}; it must be later than in the row before"))
            })?;
            samples.push((time, read_pose(&mut sheet, &columns)?));
        }
        if samples.is_empty() {
            return Err(Error::new("the path has no rows").in_file(&file));
        }
        Ok(Self { file, samples: samples.into() })
    }
}

/// The time, and the first three of [`COLUMNS`] or all seven.
fn find_columns(sheet: &Sheet<'_>) -> Result<(Column, Vec<Column>), Error> {
    let header = sheet.columns(&COLUMNS.map(|name| match name.strip_prefix('q') {
        Some(part) => {
            Wanted { names: vec![name.into(), format!("q_{part}")], dimension: Dimension::One }
        }
        None => Wanted { names: vec![name.into()], dimension: Dimension::Length(0) },
    }))?;
    let count = if header.found[3..].iter().any(Option::is_some) { 7 } else { 3 };
    let columns = header.found.iter().zip(COLUMNS).take(count).map(|(column, name)| {
        column.ok_or_else(|| {
            let help = "start the file with `t,x,y,z`, or with `t,x,y,z,qw,qx,qy,qz`";
            sheet.error(format!("there is no column `{name}`")).with_help(help)
        })
    });
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let units = Vec::from_iter(columns[..3].iter().map(Column::is_si));
    if units.contains(&Some(false)) && units.contains(&None) {
        let message = "only some of `x`, `y` and `z` have a unit";
        return Err(sheet.error(message).with_help("give each its own, as in `y (mm)`"));
    }
    Ok((header.time, columns))
}

fn read_pose(sheet: &mut Sheet<'_>, columns: &[Column]) -> Result<Pose<f64>, Error> {
    let mut values = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    for ((value, &column), name) in values.iter_mut().zip(columns).zip(COLUMNS) {
        *value = sheet.value(column)?;
        if !(*value as f32).is_finite() {
            return Err(sheet.error(format!("`{name}` is {value:e}, which is too large")));
        }
    }
    let [x, y, z, qw, qx, qy, qz] = values;
    let turn = rotation::from_wxyz(qw, qx, qy, qz);
    Ok(Pose::new([x, y, z], turn.ok_or_else(|| sheet.error("the quaternion is zero"))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Vec<(Time, Pose<f64>)>, String> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("hand.csv");
        std::fs::write(&file, text).unwrap();
        Path::load(file, &mut Total::new(2, "rows"))
            .map(|path| path.samples.to_vec())
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_path_reads_the_same_however_it_was_saved() {
        let turned = rotation::from_wxyz(0.0, 0.0, 0.0, 1.0).unwrap();
        let expected = [
            (Time::ZERO, Pose::IDENTITY),
            (Time::from_millis(500), Pose::new([0.25, -0.5, 2.0], turned)),
        ];
        for text in [
            "t,x,y,z,qw,qx,qy,qz\n0,0,0,0,1,0,0,0\n0.5,0.25,-0.5,2,0,0,0,1",
            "Stroke 3\r\n\r\nTime;X;Y;Z;Q_W;Q_X;Q_Y;Q_Z\r\n7;0;0;0;1;0;0;0\r\n;;;\r\n\
             7,5;0,25;−0,5;2;0;0;0;1",
            "note,t (ms),x (mm),y (cm),z (m),qx,qy,qz,qw\n\"a, b\",0,0,0,0,0,0,0,1\n\
             ,500,250,-50,2,0,0,1,0",
        ] {
            assert_eq!(load(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn a_path_that_could_be_misread_is_refused_with_its_line() {
        for (text, line, cause) in [
            ("t,x,y,z\n0,0,0,0\n#DIV/0!,1,1,1", 3, "not a finite number"),
            ("t,x,y,z\n0,0,0,0\n0,5,0,1,0,2,0,3", 3, "more cells than the header"),
            ("t,x,y,z\n1,0,0,0\n1,0,0,0", 3, "later than"),
            ("t,x,y,z\n0,0,0,0\n1,0,0,0\n2,0,0,0", 4, "over 2 rows"),
            ("t,x,y,z\n0,0,1e60,0", 2, "too large"),
            ("t,x (mm),y,z\n0,0,0,0", 1, "only some"),
            ("t,x,y,z,qx,qy,qz\n0,0,0,0,0,0,0", 1, "no column `qw`"),
            ("t,x,y,z,qw,qx,qy,qz\n0,0,0,0,0,0,0,0", 2, "quaternion is zero"),
        ] {
            let error = load(text).unwrap_err();
            assert!(error.contains(&format!("hand.csv:{line}:")), "{error}");
            assert!(error.contains(cause), "{error}");
        }
    }
}
