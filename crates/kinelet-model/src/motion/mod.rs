//! Joint motions from CSV files.

mod stencil;

use crate::Error;
use crate::error::{excerpt, suggest};
use crate::sheet::{Column, Dimension, Sheet, Wanted};
use kinelet_robot::{Joint, LinkJointKind};
use std::collections::VecDeque;
use std::f64::consts::TAU;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The rows that are held: a derivative takes three, or four at either end.
const WINDOW: usize = 4;

const COLUMNS: usize = 7;

/// A time beyond this, s, is more likely a date in milliseconds or nanoseconds, as logs have.
const LATEST: f64 = 1e11;

/// A motion file, read a row at a time in constant memory.
///
/// It has a column `t` and, for each joint, `JOINT.q` (or just `JOINT`). `JOINT.v` and `JOINT.a` are
/// estimated from the neighbouring rows where they are absent. A log also has `JOINT.tau` or
/// `JOINT.current`.
pub struct Motion<'r> {
    sheet: Sheet<'r>,
    time: Column,
    tracks: Vec<Track>,
    estimates: bool,
    /// Rows as they were read, and the index of the next to hand out.
    window: VecDeque<MotionRow>,
    next: usize,
    ended: bool,
    row: MotionRow,
    warnings: Vec<Error>,
}

/// The columns of one joint.
struct Track {
    name: String,
    position: Column,
    velocity: Option<Column>,
    acceleration: Option<Column>,
    effort: Option<(Effort, Column)>,
    /// Whether its angle may wrap round between rows.
    wraps: bool,
}

/// What a log has measured of a joint's drive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// `JOINT.tau`: the joint's torque, N·m or N.
    Torque,
    /// `JOINT.current`: its motor's current, A.
    Current,
}

/// The state at one time, with an entry for each joint that was asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MotionRow {
    /// Its line in the file, from 1.
    pub line: usize,
    /// The time, s.
    pub t: f64,
    /// The time since the first row, s. It keeps every digit of a Unix time, which `t` cannot.
    pub elapsed: f64,
    /// Positions, rad or m.
    pub q: Vec<f64>,
    /// Velocities, rad/s or m/s.
    pub v: Vec<f64>,
    /// Accelerations, rad/s² or m/s².
    pub a: Vec<f64>,
    /// What [`Motion::efforts`] says was measured; NaN where there is no number.
    pub effort: Vec<f64>,
}

impl<'r> Motion<'r> {
    /// Opens a file that must give every one of `joints`, which are hinges and sliders.
    pub fn open(path: impl AsRef<Path>, joints: &[Joint<'_, f64>]) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |error| Error::new(format!("cannot read it: {error}")).in_file(path);
        Self::read(File::open(path).map_err(unreadable)?, path, joints)
    }

    /// The same from any stream, which messages will call `path`.
    pub fn read(
        bytes: impl Read + 'r,
        path: impl AsRef<Path>,
        joints: &[Joint<'_, f64>],
    ) -> Result<Self, Error> {
        let mut motion = Self::from_header(bytes, &path, joints, true)?;
        motion.read_first_rows(path.as_ref()).map(|()| motion)
    }

    /// Unless it `estimates`, absent rates are 0 and the times may be in any order.
    pub(crate) fn from_header(
        bytes: impl Read + 'r,
        path: impl AsRef<Path>,
        joints: &[Joint<'_, f64>],
        estimates: bool,
    ) -> Result<Self, Error> {
        if let Some(joint) = joints.iter().find(|joint| joint.kind().velocities() != 1) {
            let message =
                format!("joint {:?} is planar, a ball or floating", excerpt(joint.name()));
            return Err(Error::new(message).with_help("a motion moves hinges and sliders; lock it"));
        }
        let sheet = Sheet::new(bytes, path.as_ref())?;
        let columns = sheet.columns(&Vec::from_iter(joints.iter().flat_map(wanted)))?;
        let (mut tracks, mut missing) = (Vec::new(), Vec::new());
        for (joint, &[position, velocity, acceleration, torque, current, ..]) in
            joints.iter().zip(columns.found.as_chunks::<COLUMNS>().0)
        {
            let name = excerpt(joint.name());
            let Some(position) = position else {
                missing.push(name);
                continue;
            };
            let units = [Some(position), velocity, acceleration].map(|c| c.map(|c| c.is_si()));
            if units.contains(&Some(Some(false))) && units.contains(&Some(None)) {
                let message = format!("joint {name:?} has a unit on only some of its columns");
                return Err(sheet
                    .error(message)
                    .with_help("give each its own, as in `elbow.v (deg/s)`"));
            }
            let wraps = joint.kind() == LinkJointKind::Continuous;
            let effort = torque.map(|it| (Effort::Torque, it));
            let effort = effort.or(current.map(|it| (Effort::Current, it)));
            tracks.push(Track { name, position, velocity, acceleration, effort, wraps });
        }

        let unknown = Vec::from_iter(columns.unknown.iter().map(|heading| excerpt(heading)));
        if !missing.is_empty() {
            let help = match &unknown[..] {
                [] => format!("add a column such as `{}.q`, or lock the joint", missing[0]),
                _ => format!("these columns are not recognised: {}", quoted(&unknown)),
            };
            let message = format!("it has no position for joint {}", quoted(&missing));
            return Err(sheet.error(message).with_help(help));
        }
        let mut warnings = Vec::new();
        if let Some(first) = unknown.first() {
            let names = Vec::from_iter(joints.iter().flat_map(wanted).map(|w| w.names[0].clone()));
            let message =
                format!("these columns are not recognised, and not used: {}", quoted(&unknown));
            let help =
                format!("for `{first}`, {}", suggest(first, names.iter().map(String::as_str)));
            let warning = sheet.error(message);
            warnings.push(if help.contains("did you mean") {
                warning.with_help(help)
            } else {
                warning
            });
        }
        let estimates =
            estimates && tracks.iter().any(|t| t.velocity.is_none() || t.acceleration.is_none());
        let (time, window, row) = (columns.time, VecDeque::new(), MotionRow::default());
        Ok(Self { sheet, time, tracks, estimates, window, next: 0, ended: false, row, warnings })
    }

    /// After an error it can be called again, and goes on from the next row.
    pub(crate) fn read_first_rows(&mut self, path: &Path) -> Result<(), Error> {
        self.fill()?;
        let whole = |message| Error::new(message).in_file(path);
        match self.window.len() {
            0 => return Err(whole("it has no rows below its header")),
            1 | 2 if self.estimates => {
                let message =
                    "it has under three rows, so rates that they do not show are taken as 0";
                self.warnings.push(whole(message));
            }
            _ => {}
        }
        if self.window[0].t.abs() > LATEST {
            let warning = whole("its times are thousands of years; are they really seconds?");
            self.warnings.push(warning.with_help("put the unit in the header, as in `t (ns)`"));
        }
        Ok(())
    }

    /// What is suspect in the file so far.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// The joints whose velocity or acceleration is estimated.
    pub fn estimated(&self) -> impl Iterator<Item = &str> {
        let tracks = self.tracks.iter();
        tracks.filter(|t| t.velocity.is_none() || t.acceleration.is_none()).map(|t| &*t.name)
    }

    /// What each joint has measured. A torque is taken before a current.
    pub fn efforts(&self) -> impl Iterator<Item = Option<Effort>> {
        self.tracks.iter().map(|track| track.effort.map(|(effort, _)| effort))
    }

    /// The next row; `None` after the last.
    pub fn next_row(&mut self) -> Result<Option<&MotionRow>, Error> {
        self.fill()?;
        let Some(read) = self.window.get(self.next) else { return Ok(None) };
        (self.row.line, self.row.t, self.row.elapsed) = (read.line, read.t, read.elapsed);
        for (to, from) in
            [(&mut self.row.q, &read.q), (&mut self.row.v, &read.v), (&mut self.row.a, &read.a)]
        {
            to.clone_from(from);
        }
        self.row.effort.clone_from(&read.effort);
        if self.estimates {
            self.estimate();
        }
        self.next += 1;
        let MotionRow { line, t, q, v, a, .. } = &self.row;
        if ![q, v, a].into_iter().flatten().chain([t]).all(|x| x.is_finite()) {
            let error = Error::new("a number overflows in SI units, or a rate found from it does");
            let help = "check the units, and that the times are not almost equal";
            return Err(error.in_file(self.sheet.path()).on_line(*line, "").with_help(help));
        }
        Ok(Some(&self.row))
    }

    /// Reads until the window is full and holds the row after the next, or the file ends.
    fn fill(&mut self) -> Result<(), Error> {
        while !self.ended && (self.window.len() < WINDOW || self.next + 1 >= WINDOW) {
            if !self.sheet.advance()? {
                self.ended = true;
                break;
            }
            if self.sheet.is_foreign(self.time, self.tracks.iter().map(|track| track.position)) {
                continue;
            }
            let (t, elapsed) = (self.sheet.value(self.time)?, self.sheet.elapsed(self.time)?);
            if let Some(last) =
                self.window.back().filter(|last| self.estimates && elapsed <= last.elapsed)
            {
                let message = format!("its time, {t} s, is not after the {} s before it", last.t);
                let help =
                    "rates are estimated from the times; sort the rows, or give t more digits";
                return Err(self.sheet.error(message).with_help(help));
            }
            let mut row = MotionRow::default();
            if self.window.len() == WINDOW {
                (row, self.next) = (self.window.pop_front().unwrap_or_default(), self.next - 1);
            }
            (row.line, row.t, row.elapsed) = (self.sheet.line(), t, elapsed);
            [&mut row.q, &mut row.v, &mut row.a, &mut row.effort].into_iter().for_each(Vec::clear);
            for track in &self.tracks {
                let mut value = |column: Option<_>| column.map_or(Ok(0.0), |c| self.sheet.value(c));
                row.q.push(value(Some(track.position))?);
                row.v.push(value(track.velocity)?);
                row.a.push(value(track.acceleration)?);
                let effort = track.effort.and_then(|(_, column)| self.sheet.value(column).ok());
                row.effort.push(effort.unwrap_or(f64::NAN));
            }
            self.window.push_back(row);
        }
        Ok(())
    }

    fn estimate(&mut self) {
        let inner = self.next > 0 && self.next + 1 < self.window.len();
        let used = if inner { self.next - 1..self.next + 2 } else { 0..self.window.len() };
        let mut times = [0.0; WINDOW];
        times.iter_mut().zip(self.window.range(used.clone())).for_each(|(t, row)| *t = row.elapsed);
        let weights = stencil::weights(&times[..used.len()], self.next - used.start);
        let own = &self.window[self.next];
        for (i, track) in self.tracks.iter().enumerate() {
            let (mut slope, mut curvature, mut change) = (0.0, 0.0, 0.0);
            let (mut travel, mut before) = ([0.0; WINDOW], self.window[used.start].q[i]);
            for (k, row) in self.window.range(used.clone()).enumerate().skip(1) {
                let step = row.q[i] - std::mem::replace(&mut before, row.q[i]);
                let turns = if track.wraps { (step / TAU).round() } else { 0.0 };
                travel[k] = travel[k - 1] + (step - turns * TAU);
            }
            // Differences, so that a joint at rest has a velocity of exactly 0, and no dry friction.
            for (k, row) in self.window.range(used.clone()).enumerate() {
                let distance = travel[k] - travel[self.next - used.start];
                slope += weights[k][0] * distance;
                curvature += weights[k][1] * distance;
                change += weights[k][0] * (row.v[i] - own.v[i]);
            }
            if track.velocity.is_none() {
                self.row.v[i] = slope;
            }
            if track.acceleration.is_none() {
                self.row.a[i] = if track.velocity.is_some() { change } else { curvature };
            }
        }
    }
}

impl std::fmt::Debug for Motion<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Motion").field("file", &self.sheet.path()).finish_non_exhaustive()
    }
}

/// The columns of a joint's position, velocity, acceleration, torque and current, and two that
/// `kinelet torques` writes and nothing reads.
fn wanted(joint: &Joint<'_, f64>) -> [Wanted; COLUMNS] {
    let name = joint.name();
    let (travel, effort): (fn(usize) -> Dimension, _) = match joint.kind() {
        LinkJointKind::Slider => (Dimension::Length, Dimension::Force),
        _ => (Dimension::Angle, Dimension::Torque),
    };
    let columns: [(&[_], _); COLUMNS] = [
        (&[".q", ""], travel(0)),
        (&[".v"], travel(1)),
        (&[".a"], travel(2)),
        (&[".tau", ".effort"], effort),
        (&[".current"], Dimension::Current),
        (&[".motor_speed"], Dimension::Angle(1)),
        (&[".motor_torque"], Dimension::Torque),
    ];
    columns.map(|(endings, dimension)| Wanted {
        names: endings.iter().map(|ending| format!("{name}{ending}")).collect(),
        dimension,
    })
}

fn quoted(names: &[String]) -> String {
    const SHOWN: usize = 100;
    let more = names.len().checked_sub(SHOWN + 1).map(|more| format!("{} more", more + 1));
    Vec::from_iter(names.iter().take(SHOWN).map(|name| format!("{name:?}")).chain(more)).join(", ")
}
