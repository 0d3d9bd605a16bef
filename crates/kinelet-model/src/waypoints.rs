//! Poses to stop at, from CSV files.

use crate::Error;
use crate::error::excerpt;
use crate::sheet::{Dimension, Sheet, Wanted};
use kinelet_robot::{Joint, LinkJointKind};
use std::fs::File;
use std::path::Path;

/// The most rows that a file may have.
const MOST: usize = 100_000;

/// A file with a column `JOINT.q` (or just `JOINT`) for each joint, and perhaps a column `t`.
#[derive(Clone, Debug)]
pub struct Waypoints {
    rows: Vec<Waypoint>,
    warnings: Vec<Error>,
}

/// One row, with an entry for each joint that was asked for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Its line in the file, from 1.
    pub line: usize,
    /// The time since the first row that has one, s, unless its cell is empty or absent.
    pub elapsed: Option<f64>,
    /// Positions, rad or m.
    pub q: Vec<f64>,
}

impl Waypoints {
    /// Reads a file that must give every one of `joints`, which are hinges and sliders.
    pub fn open(path: impl AsRef<Path>, joints: &[Joint<'_, f64>]) -> Result<Self, Error> {
        let path = path.as_ref();
        if let Some(joint) = joints.iter().find(|joint| joint.kind().velocities() != 1) {
            let message =
                format!("joint {:?} is planar, a ball or floating", excerpt(joint.name()));
            return Err(Error::new(message).with_help("waypoints move hinges and sliders; lock it"));
        }
        let wanted = Vec::from_iter(joints.iter().map(|joint| Wanted {
            names: vec![format!("{}.q", joint.name()), joint.name().to_owned()],
            dimension: match joint.kind() {
                LinkJointKind::Slider => Dimension::Length(0),
                _ => Dimension::Angle(0),
            },
        }));
        let unreadable = |error| Error::new(format!("cannot read it: {error}")).in_file(path);
        let mut sheet =
            Sheet::with_header_of(File::open(path).map_err(unreadable)?, path, &wanted)?;
        let columns = sheet.untimed_columns(&wanted)?;
        let unknown = excerpt(&columns.unknown.join(", "));
        let mut positions = Vec::new();
        for (joint, column) in joints.iter().zip(columns.found) {
            let name = excerpt(joint.name());
            let help = match unknown.is_empty() {
                true => format!("add a column `{name}`, or lock the joint"),
                false => format!("these columns are not recognised: {unknown}"),
            };
            let missing = || sheet.error(format!("it has no position for joint {name:?}"));
            positions.push(column.ok_or_else(|| missing().with_help(help))?);
        }
        let unused = format!("these columns are not recognised, and not used: {unknown}");
        let warnings = Vec::from_iter((!unknown.is_empty()).then(|| sheet.error(unused)));

        let (mut rows, mut latest) = (Vec::<Waypoint>::new(), 0.0);
        while sheet.advance()? {
            if rows.len() == MOST {
                return Err(sheet.error(format!("it has over {MOST} waypoints")));
            }
            let time = columns.time.filter(|&time| !sheet.is_empty(time));
            if time.is_some() && rows.first().is_some_and(|first| first.elapsed.is_none()) {
                let help = "times count from the first row's; give it one, such as 0";
                return Err(sheet
                    .error("this row has a time, but the first has none")
                    .with_help(help));
            }
            let elapsed = time.map(|time| sheet.elapsed(time)).transpose()?;
            if elapsed.is_some_and(|elapsed| elapsed < std::mem::replace(&mut latest, elapsed)) {
                return Err(sheet
                    .error("its time is before that of a row above")
                    .with_help("sort the rows"));
            }
            let q = positions
                .iter()
                .map(|&column| sheet.value(column))
                .collect::<Result<Vec<_>, _>>()?;
            if !q.iter().chain(&elapsed).all(|x| x.is_finite()) {
                return Err(sheet.error("a number overflows in SI units"));
            }
            rows.push(Waypoint { line: sheet.line(), elapsed, q });
        }
        if rows.is_empty() {
            return Err(Error::new("it has no rows below its header").in_file(path));
        }
        Ok(Self { rows, warnings })
    }

    /// The rows, of which there is at least one.
    pub fn rows(&self) -> &[Waypoint] {
        &self.rows
    }

    /// What is suspect in the file.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}
