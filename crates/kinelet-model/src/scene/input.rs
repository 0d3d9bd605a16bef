//! `[[input]]`.

use super::axis::{Axis, CHANNELS};
use super::robot::Robot;
use super::track::{Request, Track, Tracks};
use crate::Error;
use crate::columns::{Column, Quantity};
use crate::error::{excerpt, suggest};
use crate::table::{Table, Value};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// All that the scene's inputs give one joint, in the order of [`CHANNELS`].
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub(crate) axis: Axis,
    pub(crate) signals: [Option<Signal>; 3],
}

#[derive(Clone, Debug)]
pub(crate) enum Signal {
    Track(Track),
    Column(Quantity),
}

/// An axis, by its place among all, a channel, and its signal.
type Given = (usize, usize, Signal);

/// A scene's inputs in the order of its axes, with the motion files that they name.
#[derive(Default)]
pub(super) struct Inputs {
    pub(super) list: Vec<Input>,
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<Error>,
}

pub(super) fn read_all(
    tables: &[Table],
    axes: &[Axis],
    robots: &[Robot],
    columns: &[Column],
) -> Result<Inputs, Error> {
    let (mut read, mut tracks, mut inputs) = (Inputs::default(), Tracks::new(), BTreeMap::new());
    for table in tables {
        let given = match table.get("motion") {
            Some(file) => of_motion(table, &file, axes, robots, &mut tracks, &mut read)?,
            None => of_columns(table, axes, columns)?,
        };
        for (axis, channel, signal) in given {
            if channel == 2 && has_weaker_servo(&axes[axis], robots) {
                read.warnings.push(table.error(format!(
                    "beside this torque, the servo of {:?} may use all that is left of the joint's \
                     effort limit, which is more than its own `forcerange`",
                    excerpt(&axes[axis].name)
                )));
            }
            let new = || Input { axis: axes[axis].clone(), signals: [None, None, None] };
            if inputs.entry(axis).or_insert_with(new).signals[channel].replace(signal).is_some() {
                let (name, key) = (excerpt(&axes[axis].name), CHANNELS[channel]);
                let error = table.error(format!("an earlier input gives {name:?} its `{key}` too"));
                return Err(error.with_help("remove one, or add two signals with a `plus` measure"));
            }
        }
    }
    Ok(Inputs { list: inputs.into_values().collect(), ..read })
}

/// Whether an axis has a servo with a limit below the joint's, as when it has a motor too.
fn has_weaker_servo(axis: &Axis, robots: &[Robot]) -> bool {
    let Some(robot) = axis.robot.map(|robot| &robots[robot]) else { return false };
    let limit = || robot.urdf.model::<f64>(&mut Vec::new()).coordinates()[axis.index].max_force();
    robot.servos.iter().any(|servo| servo.index == axis.index && servo.max_force < limit())
}

fn of_columns(table: &Table, axes: &[Axis], columns: &[Column]) -> Result<Vec<Given>, Error> {
    table.allow(&["joint", "q", "v", "tau", "motion"])?;
    let axis = find_axis(&table.require("joint", "\"arm/elbow\"")?, axes)?;
    let mut given = Vec::new();
    for (channel, key) in CHANNELS.into_iter().enumerate() {
        let Some(name) = table.get(key) else { continue };
        if let Some(why) = axes[axis].refusals[channel] {
            return Err(name.error(format!("the joint cannot follow this: {why}")));
        }
        let text = name.text()?;
        let found = columns.iter().find(|column| column.name() == text).map(|it| it.quantity);
        let found = found.or((text == "t").then_some(Quantity::Time)).ok_or_else(|| {
            name.error(format!("there is no column or measure called {:?}", excerpt(text)))
                .with_help(suggest(text, columns.iter().map(|column| column.name())))
        })?;
        given.push((axis, channel, Signal::Column(found)));
    }
    if given.is_empty() {
        let help = "give a `motion` file, or a measure's name as `q`, `v` or `tau`";
        return Err(table.error("it gives the joint nothing").with_help(help));
    }
    Ok(given)
}

fn of_motion(
    table: &Table,
    file: &Value,
    axes: &[Axis],
    robots: &[Robot],
    tracks: &mut Tracks,
    read: &mut Inputs,
) -> Result<Vec<Given>, Error> {
    table.allow(&["motion", "robot", "joint", "only", "repeat", "ease"])?;
    let chosen = match (table.get("joint"), table.optional("robot", |it| find_robot(it, robots))?) {
        (Some(joint), Some(_)) => return Err(joint.error("`robot` is given too; remove one")),
        (Some(joint), None) => vec![find_axis(&joint, axes)?],
        (None, robot) => (0..axes.len()).filter(|&axis| axes[axis].robot == robot).collect(),
    };
    if chosen.is_empty() {
        let help = "name a robot that has one, as in `robot = \"arm\"`";
        return Err(table.error("there is no hinge or slider to drive").with_help(help));
    }
    let channel = |name: &Value| name.choice(&[0, 1, 2].map(|k| (CHANNELS[k], k)));
    let only = table.optional("only", |list| list.items(3)?.iter().map(channel).collect())?;
    let request = Request {
        axes: chosen.iter().map(|&axis| &axes[axis]).collect(),
        channels: only.unwrap_or(vec![0, 1, 2]),
        is_single: table.get("joint").is_some(),
        repeats: table.optional("repeat", Value::flag)?.unwrap_or(false),
        eases: table.optional("ease", Value::flag)?.unwrap_or(false),
    };
    let found = tracks.load(file, &request, &mut read.warnings)?;
    read.files.push(file.file()?);
    Ok(found.into_iter().map(|(axis, k, track)| (chosen[axis], k, Signal::Track(track))).collect())
}

fn find_axis(name: &Value, axes: &[Axis]) -> Result<usize, Error> {
    let text = name.text()?;
    axes.iter().position(|axis| axis.name == text).ok_or_else(|| {
        name.error(format!("there is no hinge or slider called {:?}", excerpt(text)))
            .with_help(suggest(text, axes.iter().map(|axis| axis.name.as_str())))
    })
}

fn find_robot(name: &Value, robots: &[Robot]) -> Result<usize, Error> {
    let (text, names) = (name.text()?, || robots.iter().map(|robot| robot.name.as_str()));
    names().position(|known| known == text).ok_or_else(|| {
        name.error(format!("there is no robot called {:?}", excerpt(text)))
            .with_help(suggest(text, names()))
    })
}
