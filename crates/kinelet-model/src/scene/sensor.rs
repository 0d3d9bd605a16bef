//! `[[sensor]]`. Each of a sensor's six columns is a measure, which adds its noise, bias and delay.

use super::frame::Frame;
use super::joint::{self, Link};
use super::measure::{self, Measure, Outputs};
use super::names::Names;
use super::robot::Robot;
use crate::Error;
use crate::columns::{Column, Quantity};
use crate::error::{excerpt, suggest};
use crate::table::{Table, Value, read_each};
use kinelet_math::Pose;
use kinelet_robot::Inertia;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Sensor {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// In the frame of its body. At a joint, only the rotation counts.
    pub(crate) mount: Pose<f64>,
}

/// Bodies and joints are by their place among the scene's.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Imu {
        body: usize,
    },
    AtJoint {
        joint: usize,
        body: usize,
    },
    /// At the joint above the link `body`. `beyond` are all the links past it that are bodies.
    AtLink {
        body: usize,
        beyond: Vec<usize>,
        masses: Vec<(usize, Inertia<f64>)>,
    },
}

/// The keys of a sensor's two triads, each with the first letter of its columns and their unit.
type Triads = [(&'static str, char, &'static str); 2];
const IMU: Triads = [("accelerometer", 'a', "m/s²"), ("gyroscope", 'w', "rad/s")];
const FORCE_TORQUE: Triads = [("force", 'f', "N"), ("torque", 't', "N·m")];

/// The links past a robot's joint.
struct Branch {
    robot: usize,
    links: Range<usize>,
    /// Of those that move as one, in the frame of the first of them, which may have no mass.
    masses: Vec<(usize, Inertia<f64>)>,
}

impl Branch {
    fn find(joint: &str, robots: &[Robot]) -> Option<Self> {
        let (robot, first) = robots.iter().enumerate().find_map(|(index, robot)| {
            let own =
                joint.strip_prefix(&robot.name)?.strip_prefix('/').filter(|it| !it.is_empty())?;
            Some((index, robot.urdf.links().iter().position(|link| link.joint() == own)?))
        })?;
        let (links, mut memory) = (robots[robot].urdf.links(), Vec::new());
        let frames = robots[robot].urdf.model::<f64>(&mut memory).frames();
        let count =
            links[first + 1..].iter().take_while(|link| link.parent() >= Some(first)).count();
        let (range, mut masses) = (first..first + 1 + count, BTreeMap::new());
        for link in range.clone() {
            let (leader, sum) = masses.entry(frames[link].body()).or_insert((link, Inertia::ZERO));
            let offset = frames[*leader].pose().inverse() * *frames[link].pose();
            *sum = *sum + links[link].inertia().transformed(&offset);
        }
        Some(Self { robot, links: range, masses: masses.into_values().collect() })
    }

    fn name(&self, link: usize, robots: &[Robot]) -> String {
        let robot = &robots[self.robot];
        format!("{}/{}", robot.name, robot.urdf.links()[link].name())
    }
}

/// The names of the links that force-torque sensors need as bodies.
pub(super) fn needed_links(tables: &[Table], robots: &[Robot]) -> Vec<String> {
    let branches =
        tables.iter().filter_map(|it| Branch::find(it.get("joint")?.text().ok()?, robots));
    let names = |it: Branch| Vec::from_iter(it.masses.iter().map(|mass| it.name(mass.0, robots)));
    branches.flat_map(names).collect()
}

/// Reads the sensors, and adds their measures and columns to `outputs`.
pub(super) fn read_all(
    tables: &[Table],
    names: &Names,
    joints: &[joint::Joint],
    robots: &[Robot],
    outputs: &mut Outputs,
) -> Result<Vec<Sensor>, Error> {
    read_each(tables, |index, table| {
        let kinds = [("imu", true), ("force_torque", false)];
        let is_imu = table.require("kind", "\"imu\"")?.choice(&kinds)?;
        let (triads, seat): (_, &[_]) =
            if is_imu { (IMU, &["body", "position"]) } else { (FORCE_TORQUE, &["joint"]) };
        let shared = ["name", "kind", "rpy", "delay", "seed"];
        table.allow(&[&shared, seat, &triads.map(|triad| triad.0)].concat())?;
        let kind = match is_imu {
            true => Kind::Imu { body: names.find_body(&table.require("body", "\"torso\"")?)? },
            false => at_joint(&table.require("joint", "\"arm/wrist\"")?, names, joints, robots)?,
        };
        let (name, mount) = (names.sensor(index), Frame::read(table)?.pose());
        add_columns(table, (index, &name), triads, outputs)?;
        Ok(Sensor { name, kind, mount })
    })
}

fn at_joint(
    name: &Value,
    names: &Names,
    joints: &[joint::Joint],
    robots: &[Robot],
) -> Result<Kind, Error> {
    let text = name.text()?;
    if let Ok(joint) = names.find_joint(name) {
        return match joints[joint].link {
            Link::Bodies { ends: [_, Some(body)], .. } => Ok(Kind::AtJoint { joint, body }),
            _ => Err(name.refuse("a joint whose `b` is a body")),
        };
    }
    let Some(branch) = Branch::find(text, robots) else {
        let of_robots = robots.iter().flat_map(|robot| {
            robot.urdf.links().iter().map(|link| format!("{}/{}", robot.name, link.joint()))
        });
        let known = Vec::from_iter(joints.iter().map(|it| it.name.clone()).chain(of_robots));
        let error = name.error(format!("there is no joint called {:?}", excerpt(text)));
        return Err(error.with_help(suggest(text, known.iter().map(String::as_str))));
    };
    let body = |link| names.index_of_body(&branch.name(link, robots));
    let beyond = Vec::from_iter(branch.links.clone().filter_map(body));
    let holds = |joint: usize| match joints[joint].link {
        Link::Bodies { ends, .. } => ends.iter().flatten().any(|end| beyond.contains(end)),
        Link::Joints { .. } => false,
    };
    let is_geared = |it: &joint::Joint| match it.link {
        Link::Joints { joints, .. } => joints.into_iter().any(holds),
        Link::Bodies { .. } => false,
    };
    if joints.iter().any(is_geared) {
        let error = name.error("a gear acts on a link beyond it, which it cannot sense");
        return Err(error.with_help("put the gear's joint on a body that is fixed to the link"));
    }
    let masses = branch.masses.iter().filter(|mass| mass.1.mass() > 0.0);
    let masses = masses.filter_map(|&(link, mass)| Some((body(link)?, mass))).collect();
    let body = body(branch.links.start).expect("it was asked for");
    Ok(Kind::AtLink { body, beyond, masses })
}

fn add_columns(
    table: &Table,
    (sensor, name): (usize, &str),
    triads: Triads,
    outputs: &mut Outputs,
) -> Result<(), Error> {
    let delay = table.get("delay").map(|_| measure::delay(table, outputs.step)).transpose()?;
    for (triad, (key, letter, unit)) in triads.into_iter().enumerate() {
        let errors = table.optional(key, Value::table)?;
        errors.iter().try_for_each(|errors| errors.allow(&["noise", "bias"]))?;
        let each = |key, read: fn(&Value) -> Result<f64, Error>| match errors
            .as_ref()
            .and_then(|errors| errors.get(key))
        {
            Some(list) if list.is_list() => list.array(read),
            Some(all) => read(&all).map(|all| [all; 3]),
            None => Ok([0.0; 3]),
        };
        let (noise, bias) =
            (each("noise", |it| it.non_negative())?, each("bias", |it| it.number())?);
        for (axis, end) in ['x', 'y', 'z'].into_iter().enumerate() {
            let name = format!("{name}.{letter}{end}");
            let noise = measure::noise_of(table, &name, noise[axis], bias[axis])?;
            let mut of = Quantity::Sensor(sensor, 3 * triad + axis);
            // The delay comes first, since it would smooth the noise.
            let stages = delay.map(|delay| (format!("{name} exact"), delay));
            for (name, kind) in stages.into_iter().chain([(name.clone(), noise)]) {
                outputs.measures.push(Measure { name, place: table.place(), kind, of: vec![of] });
                of = Quantity::Measure(outputs.measures.len() - 1);
            }
            if outputs.columns.iter().any(|column| column.name() == name) {
                let error = table.error(format!("there is a column called {name:?} already"));
                return Err(error.with_help("rename the sensor"));
            }
            outputs.columns.push(Column::new(name, unit, of));
        }
        measure::refuse_long_memory(
            table,
            outputs.measures.iter().map(|it| it.kind.slots()).sum(),
        )?;
    }
    Ok(())
}
