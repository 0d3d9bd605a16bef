//! A hand's recorded path: a CSV file of times and poses.

use crate::Error;
use crate::error::excerpt;
use crate::source::Source;
use kinelet_math::{Pose, rotation};
use kinelet_state::Time;
use std::path::PathBuf;
use std::sync::Arc;

const MAX_BYTES: usize = 64 << 20;
const COLUMNS: [&str; 8] = ["t", "x", "y", "z", "qw", "qx", "qy", "qz"];

#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub(crate) file: PathBuf,
    /// One or more, at rising times from zero.
    pub(crate) samples: Arc<[(Time, Pose<f64>)]>,
}

impl Path {
    pub(super) fn load(file: PathBuf) -> Result<Self, Error> {
        let source = Source::read(&file, MAX_BYTES)?;
        let mut rows = source
            .text
            .lines()
            .enumerate()
            .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
        let header = rows.next().unwrap_or_default();
        let at = |(index, line): (usize, &str), error: Error| {
            error.in_file(&file).on_line(index + 1, line)
        };
        let separator = ['\t', ';'].into_iter().find(|&it| header.1.contains(it)).unwrap_or(',');
        let cells = |line| str::split(line, separator).map(|cell| cell.trim().trim_matches('"'));
        let places =
            find_columns(&Vec::from_iter(cells(header.1))).map_err(|error| at(header, error))?;

        let (mut samples, mut first) = (Vec::<(Time, Pose<f64>)>::new(), None);
        for row in rows {
            let (t, pose) =
                read_row(&Vec::from_iter(cells(row.1)), &places).map_err(|error| at(row, error))?;
            let time = Time::from_secs_f64(t - *first.get_or_insert(t));
            let time = time.filter(|&time| samples.last().is_none_or(|last| last.0 < time));
            let backwards = || {
                at(row, Error::new(format!("`t` is {t}; it must be later than in the row before")))
            };
            samples.push((time.ok_or_else(backwards)?, pose));
        }
        if samples.is_empty() {
            return Err(Error::new("the path has no rows").in_file(&file));
        }
        Ok(Self { file, samples: samples.into() })
    }
}

/// Where the first four of [`COLUMNS`] are, or all eight.
fn find_columns(header: &[&str]) -> Result<Vec<usize>, Error> {
    let turns =
        header.iter().any(|name| COLUMNS[4..].iter().any(|it| it.eq_ignore_ascii_case(name)));
    let find = |name: &&str| {
        let mut places = (0..header.len()).filter(|&at| header[at].eq_ignore_ascii_case(name));
        match (places.next(), places.next()) {
            (Some(place), None) => Ok(place),
            (Some(_), Some(_)) => Err(Error::new(format!("there are two columns called `{name}`"))),
            (None, _) => Err(Error::new(format!("there is no column `{name}`"))
                .with_help("start the file with `t,x,y,z`, or with `t,x,y,z,qw,qx,qy,qz`")),
        }
    };
    COLUMNS[..if turns { 8 } else { 4 }].iter().map(find).collect()
}

fn read_row(cells: &[&str], places: &[usize]) -> Result<(f64, Pose<f64>), Error> {
    let mut values = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    for ((value, &place), name) in values.iter_mut().zip(places).zip(COLUMNS) {
        let cell = cells.get(place).copied().unwrap_or_default();
        let number = cell.replace(',', ".").parse().ok().filter(|&x: &f64| (x as f32).is_finite());
        *value = number.ok_or_else(|| {
            Error::new(format!("`{name}` is {:?}; it must be a finite number", excerpt(cell)))
        })?;
    }
    let [t, x, y, z, qw, qx, qy, qz] = values;
    let turn =
        rotation::from_wxyz(qw, qx, qy, qz).ok_or_else(|| Error::new("the quaternion is zero"))?;
    Ok((t, Pose::new([x, y, z], turn)))
}
