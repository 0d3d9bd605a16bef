//! Positions and torques as they were measured.

use super::clipping;
use crate::error::excerpt;
use crate::{Effort, Error, Motion, Urdf};
use kinelet_robot::{Joint, LinkJointKind, Model};
use std::f64::consts::TAU;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The most joints in a fit, whose time grows with the fourth power of their number.
const JOINTS: usize = 64;
/// So many unreadable rows are left out, and one more for each hundred good ones.
const BROKEN_ROWS: usize = 10;

/// A log of a real machine, in memory: 8 bytes for each number.
#[derive(Clone, Debug)]
pub struct Log {
    pub(super) path: PathBuf,
    /// The first row's time, and each row's from then, s.
    pub(super) start: f64,
    pub(super) t: Vec<f64>,
    /// For each joint, each row's value.
    pub(super) q: Vec<Vec<f64>>,
    pub(super) effort: Vec<Vec<f64>>,
    /// Whether a joint's effort is only its own motor's share, as a current is.
    pub(super) per_motor: Vec<bool>,
    /// For each joint, the lowest and highest effort if it is clipped there, and otherwise infinite.
    pub(super) rails: Vec<[f64; 2]>,
    warnings: Vec<Error>,
}

impl Log {
    /// Reads a motion file that has `JOINT.tau` or `JOINT.current` for every joint of `robot`.
    pub fn open(path: impl AsRef<Path>, robot: &Urdf) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |error| Error::new(format!("cannot read it: {error}")).in_file(path);
        Self::read(File::open(path).map_err(unreadable)?, path, robot)
    }

    /// The same from any stream, which messages will call `path`.
    pub fn read(bytes: impl Read, path: impl AsRef<Path>, robot: &Urdf) -> Result<Self, Error> {
        let (path, mut memory) = (path.as_ref(), Vec::new());
        let joints = driven_joints(robot, &robot.model(&mut memory))?;
        let (mut motion, mut mistakes) =
            (Motion::from_header(bytes, path, &joints, false)?, vec![]);
        while let Err(error) = motion.read_first_rows(path) {
            note(&mut mistakes, error, 0)?;
        }
        let mut log = Self::empty(path, joints.len());
        log.warnings.extend_from_slice(motion.warnings());
        let mut scales = Vec::new();
        for (index, (joint, effort)) in joints.iter().zip(motion.efforts()).enumerate() {
            scales.push(torque_per_unit(robot, joint, effort).map_err(|it| it.in_file(path))?);
            log.per_motor[index] = effort == Some(Effort::Current);
        }

        let (mut lacking, mut skipped) = (0, 0);
        loop {
            let row = match motion.next_row() {
                Ok(Some(row)) => row,
                Ok(None) => break,
                Err(error) => {
                    note(&mut mistakes, error, log.rows())?;
                    continue;
                }
            };
            if log.t.is_empty() {
                log.start = row.t - row.elapsed;
            }
            let efforts = row.effort.iter().zip(&scales).map(|(effort, scale)| effort * scale);
            match row.effort.iter().position(|effort| !effort.is_finite()) {
                None => log.push(row.elapsed, &row.q, efforts),
                Some(joint) => (lacking, skipped) = (joint, skipped + 1),
            }
        }
        let help = format!("rows that cannot be read are left out: {} in all", mistakes.len());
        let mut problems = Vec::from_iter(mistakes.into_iter().next().map(|it| it.with_help(help)));
        if skipped > 0 {
            let name = excerpt(joints[lacking].name());
            let message =
                format!("{skipped} rows lack a torque or a current, such as that of {name:?}");
            problems.push(Error::new(message).in_file(path));
        }
        if log.rows() == 0
            && let Some(problem) = problems.pop()
        {
            return Err(problem);
        }
        log.warnings.append(&mut problems);
        Ok(log.unwrapped(&joints).with_rails())
    }

    /// From the times `t` (s), and for each time a row of `q` and of `tau` in the order of `v`.
    /// Messages will call it `name`.
    pub fn new(name: &str, robot: &Urdf, t: &[f64], q: &[f64], tau: &[f64]) -> Result<Self, Error> {
        let mut memory = Vec::new();
        let joints = driven_joints(robot, &robot.model(&mut memory))?;
        let (mut log, count) = (Self::empty(name.as_ref(), joints.len()), joints.len());
        if q.len() != t.len() * count || tau.len() != q.len() {
            let message = format!("q and tau must each have {} rows of {count}", t.len());
            return Err(Error::new(message).in_file(&log.path));
        }
        if !t.iter().chain(q).chain(tau).all(|x| x.is_finite()) {
            return Err(Error::new("it has a number that is not finite").in_file(&log.path));
        }
        log.start = t.first().copied().unwrap_or(0.0);
        for ((t, q), tau) in t.iter().zip(q.chunks(count)).zip(tau.chunks(count)) {
            log.push(t - log.start, q, tau.iter().copied());
        }
        Ok(log.unwrapped(&joints).with_rails())
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.t.len()
    }

    /// What is suspect in it.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    fn empty(path: &Path, joints: usize) -> Self {
        let (q, effort) = (vec![Vec::new(); joints], vec![Vec::new(); joints]);
        let (path, per_motor) = (path.to_owned(), vec![false; joints]);
        let (t, rails, warnings) = (Vec::new(), Vec::new(), Vec::new());
        Self { path, start: 0.0, t, q, effort, per_motor, rails, warnings }
    }

    fn with_rails(mut self) -> Self {
        let moving = (1..self.rows()).filter(|&k| self.q.iter().any(|q| q[k] != q[k - 1]));
        let rails =
            |effort: &Vec<f64>| clipping::rails(&Vec::from_iter(moving.clone().map(|k| effort[k])));
        self.rails = self.effort.iter().map(rails).collect();
        self
    }

    /// Whether a joint's true effort may have been beyond this one.
    pub(super) fn is_clipped(&self, joint: usize, effort: f64) -> bool {
        self.rails[joint].contains(&effort)
    }

    /// A row with the time of the one before it is a repeat.
    fn push(&mut self, t: f64, q: &[f64], effort: impl Iterator<Item = f64>) {
        if self.t.last() != Some(&t) {
            self.t.push(t);
            self.q.iter_mut().zip(q).for_each(|(column, &q)| column.push(q));
            self.effort.iter_mut().zip(effort).for_each(|(column, effort)| column.push(effort));
        }
    }

    /// Puts back the whole turns that an encoder's reading drops.
    fn unwrapped(mut self, joints: &[Joint<'_, f64>]) -> Self {
        for (q, _) in
            self.q.iter_mut().zip(joints).filter(|it| it.1.kind() != LinkJointKind::Slider)
        {
            let mut turns = 0.0;
            for k in 1..q.len() {
                // A step that is only roughly a turn is a glitch.
                let step = (q[k] + turns * TAU - q[k - 1]) / TAU;
                if (step - step.round()).abs() < 0.1 {
                    turns -= step.round();
                }
                q[k] += turns * TAU;
            }
        }
        self
    }
}

/// Keeps an unreadable row's error. A logger breaks a row now and then, but many more, beside this
/// many good `rows`, mean that the file is misread.
fn note(mistakes: &mut Vec<Error>, error: Error, rows: usize) -> Result<(), Error> {
    mistakes.push(error);
    if mistakes.len() > BROKEN_ROWS + rows / 100 { Err(mistakes.swap_remove(0)) } else { Ok(()) }
}

/// The joint of each entry of `v`, if the robot is one that can be identified.
pub(super) fn driven_joints<'a>(
    robot: &Urdf,
    model: &Model<'a, f64>,
) -> Result<Vec<Joint<'a, f64>>, Error> {
    let joints = Vec::from_iter(model.joints().iter().copied().filter(|it| it.mimic().is_none()));
    let (message, help) = match joints.iter().find(|joint| joint.kind().velocities() != 1) {
        Some(joint) => {
            (format!("joint {:?} is not a hinge or a slider", excerpt(joint.name())), "lock it")
        }
        None if robot.chain().is_some() => (
            "its drives file closes a loop, and only a tree can be identified".to_owned(),
            "if the loop is a parallelogram, write it with mimic joints",
        ),
        None if joints.is_empty() => ("none of its joints moves".to_owned(), "unlock one"),
        None if joints.len() > JOINTS => {
            (format!("it has over {JOINTS} joints, the limit"), "lock those of other limbs")
        }
        None => return Ok(joints),
    };
    Err(in_robot(robot, Error::new(message).with_help(help)))
}

pub(super) fn in_robot(robot: &Urdf, error: Error) -> Error {
    robot.inputs().take(1).fold(error, Error::in_file)
}

/// The joint's torque for a unit of its column.
fn torque_per_unit(
    robot: &Urdf,
    joint: &Joint<'_, f64>,
    effort: Option<Effort>,
) -> Result<f64, Error> {
    let name = excerpt(joint.name());
    let drive = robot.drives().iter().find(|drive| drive.joint() == joint.name());
    match (effort, drive.and_then(|it| Some(it.gear_ratio * it.torque_constant?))) {
        (Some(Effort::Torque), _) => Ok(1.0),
        (Some(Effort::Current), Some(scale)) => Ok(scale),
        (Some(Effort::Current), None) => Err(Error::new(format!(
            "it gives a current for joint {name:?}, whose motor is unknown"
        ))
        .with_help("give its `gear_ratio` and `torque_constant` in a file for `--drives`")),
        (None, _) => Err(Error::new(format!("it has no torque or current for joint {name:?}"))
            .with_help(format!(
                "add a column `{name}.tau` or `{name}.current`, or lock the joint"
            ))),
    }
}
