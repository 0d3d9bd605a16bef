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

/// A time beyond this, s, is more likely a date in milliseconds or nanoseconds, as logs have.
const LATEST: f64 = 1e11;

/// A motion file, read a row at a time in constant memory.
///
/// It has a column `t` and, for each joint, `JOINT.q` (or just `JOINT`). `JOINT.v` and `JOINT.a` are
/// estimated from the neighbouring rows where they are absent.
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
    /// Whether its angle may wrap round between rows.
    wraps: bool,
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
        if let Some(joint) = joints.iter().find(|joint| joint.kind().velocities() != 1) {
            let message =
                format!("joint {:?} is planar, a ball or floating", excerpt(joint.name()));
            return Err(Error::new(message).with_help("a motion moves hinges and sliders; lock it"));
        }
        let sheet = Sheet::new(bytes, path.as_ref())?;
        let columns = sheet.columns(&Vec::from_iter(joints.iter().flat_map(wanted)))?;
        let (mut tracks, mut missing) = (Vec::new(), Vec::new());
        for (joint, &[position, velocity, acceleration]) in
            joints.iter().zip(columns.found.as_chunks().0)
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
            tracks.push(Track { name, position, velocity, acceleration, wraps });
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
        let estimates = tracks.iter().any(|t| t.velocity.is_none() || t.acceleration.is_none());
        let (time, window, row) = (columns.time, VecDeque::new(), MotionRow::default());
        let mut motion =
            Self { sheet, time, tracks, estimates, window, next: 0, ended: false, row, warnings };
        motion.fill()?;
        let whole = |message| Error::new(message).in_file(path.as_ref());
        match motion.window.len() {
            0 => return Err(whole("it has no rows below its header")),
            1 | 2 if estimates => {
                let message =
                    "it has under three rows, so rates that they do not show are taken as 0";
                motion.warnings.push(whole(message));
            }
            _ => {}
        }
        if motion.window[0].t.abs() > LATEST {
            let warning = whole("its times are thousands of years; are they really seconds?");
            motion.warnings.push(warning.with_help("put the unit in the header, as in `t (ns)`"));
        }
        Ok(motion)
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
            [&mut row.q, &mut row.v, &mut row.a].into_iter().for_each(Vec::clear);
            for track in &self.tracks {
                let mut value = |column: Option<_>| column.map_or(Ok(0.0), |c| self.sheet.value(c));
                row.q.push(value(Some(track.position))?);
                row.v.push(value(track.velocity)?);
                row.a.push(value(track.acceleration)?);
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

/// The columns of a joint's position, velocity and acceleration.
fn wanted(joint: &Joint<'_, f64>) -> [Wanted; 3] {
    let name = joint.name();
    let dimension =
        if joint.kind() == LinkJointKind::Slider { Dimension::Length } else { Dimension::Angle };
    let names = [
        vec![format!("{name}.q"), name.to_owned()],
        vec![format!("{name}.v")],
        vec![format!("{name}.a")],
    ];
    let mut orders = 0..;
    names.map(|names| Wanted { names, dimension: dimension(orders.next().unwrap_or(0)) })
}

fn quoted(names: &[String]) -> String {
    const SHOWN: usize = 100;
    let more = names.len().checked_sub(SHOWN + 1).map(|more| format!("{} more", more + 1));
    Vec::from_iter(names.iter().take(SHOWN).map(|name| format!("{name:?}")).chain(more)).join(", ")
}
