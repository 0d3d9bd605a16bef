//! `[[robot]]`.

use super::actuator::{self, Controls, Servo};
use super::frame::Frame;
use super::linkage::{self, Closure};
use super::material::{self, Groups};
use super::mjcf;
use super::names::Names;
use crate::error::{excerpt, suggest};
use crate::limits::{LINKS, ROBOT_FREEDOMS, SCENE_LINKS, SCENE_URDF_BYTES, Total};
use crate::source::Place;
use crate::table::{Table, Value, read_each};
use crate::{Error, Urdf, UrdfChain, UrdfOptions};
use kinelet_robot::Model;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Robot {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) urdf: Arc<Urdf>,
    pub(crate) self_collision: bool,
    /// The starting state, as the model orders it.
    pub(crate) q: Vec<f64>,
    pub(crate) v: Vec<f64>,
    pub(super) closures: Vec<Closure>,
    pub(crate) servos: Vec<Servo>,
    /// Constant torques, each with its index in `v`.
    pub(crate) torques: Vec<(usize, f64)>,
    pub(crate) compensates_gravity: bool,
    /// Whether the shapes of its own file collide.
    pub(crate) uses_shapes: bool,
    /// The scene's bodies that have those shapes, by their link.
    pub(crate) shaped_links: HashMap<usize, usize>,
    /// What the scene could not take from that file.
    pub(crate) warnings: Vec<Error>,
}

const KEYS: &[&str] = &[
    "name",
    "urdf",
    "drives",
    "base",
    "position",
    "rpy",
    "q",
    "v",
    "keyframe",
    "lock",
    "ignore_mimic",
    "controller",
    "self_collision",
    "urdf_shapes",
    "link",
];

/// `has_scenery` says whether any of the scene's own bodies has a shape.
pub(super) fn read_all(
    tables: &[Table],
    names: &Names,
    has_scenery: bool,
) -> Result<Vec<Robot>, Error> {
    let mut links = Total::new(SCENE_LINKS, "links of robots");
    let mut bytes = Total::new(SCENE_URDF_BYTES, "robots' files");
    read_each(tables, |index, table| {
        let robot = read(table, names.robot(index), has_scenery || tables.len() > 1)?;
        let counted = robot.urdf.inputs().try_for_each(|file| bytes.add_file(file));
        counted.and(links.add(robot.urdf.links().len())).map_err(|why| table.error(why))?;
        Ok(robot)
    })
}

fn read(table: &Table, name: String, has_company: bool) -> Result<Robot, Error> {
    table.allow(&[KEYS, &material::KEYS, &Groups::KEYS].concat())?;
    let floats =
        table.optional("base", |base| base.choice(&[("fixed", false), ("floating", true)]))?;
    let (floats, pose) = (floats.unwrap_or(false), Frame::read(table)?.pose());
    let mut options = UrdfOptions::new()
        .floating_base(floats)
        .ignore_mimic(table.optional("ignore_mimic", Value::flag)?.unwrap_or(false));
    for (joint, position) in table.optional("lock", Value::table)?.iter().flat_map(Table::entries) {
        options = options.lock(joint, position.number()?);
    }
    if let Some(drives) = table.optional("drives", Value::file)? {
        options = options.drives(drives);
    }
    let file = table.require("urdf", "\"arm.urdf\"")?;
    let load = |options: &UrdfOptions| {
        Urdf::load(file.file()?, options).map_err(|why| file.in_named_file(why))
    };
    let mut urdf = load(&options)?;
    // `position` and `rpy` are those of a floating base, or else move the whole robot.
    let floats = floats || mjcf::has_floating_base(&urdf);
    let is_placed = table.get("position").or(table.get("rpy")).is_some();
    if is_placed && !floats {
        urdf = load(&options.base_pose(pose))?;
    }
    let mut warnings = Vec::new();
    if !urdf.share_coupled_drives() {
        let message = "its drives are coupled; in a scene, each joint feels their friction and \
                       rotors as if it moved alone";
        warnings.push(table.error(message).with_help("`kinelet torques` has their whole effect"));
    }

    let mut memory = Vec::new();
    let model = urdf.model::<f64>(&mut memory);
    let freedoms: usize = model.bodies().iter().map(|body| body.velocities().len()).sum();
    if freedoms > ROBOT_FREEDOMS {
        let message =
            format!("it has {freedoms} degrees of freedom; the limit is {ROBOT_FREEDOMS}");
        return Err(table
            .error(message)
            .with_help("lock some joints, or build it of bodies and joints"));
    }
    let (mut q, mut v) = (vec![0.0; model.positions()], vec![0.0; model.velocities()]);
    model.neutral(&mut q).map_err(|error| table.error(error))?;
    let keyframe = mjcf::keyframe(table, &urdf)?;
    if let Some(keyframe) = keyframe {
        (q, v) = (keyframe.q.clone(), keyframe.v.clone());
    }
    if let Some(base) = model.joints().first().filter(|_| floats && is_placed) {
        base.set_pose(&mut q, &pose).map_err(|error| table.error(error))?;
    }
    if let Some(chain) = urdf.chain() {
        q.copy_from_slice(chain.assembly());
    }
    let driven = urdf.chain().map(UrdfChain::driven);
    for (index, position) in by_joint(table, "q", &model, driven, Value::number)? {
        q[model.coordinates()[index].position()] = position;
    }
    for (index, rate) in by_joint(table, "v", &model, driven, Value::number)? {
        v[index] = rate;
    }
    let closures = linkage::close(&urdf, &mut q, &mut v).map_err(|error| {
        table.error(error).with_help("give a `q` nearer to the `assembly` of its drives file")
    })?;
    let closures = if closures.is_empty() {
        linkage::close_equalities(&urdf, &mut q).map_err(|why| table.error(why))?
    } else {
        closures
    };
    let actuated = actuator::actuated(&urdf);
    let controller = table.optional("controller", |value| {
        read_controller(&value.table()?, &model, (driven, &actuated), &q)
    })?;
    let ((servos, torques), compensates_gravity) = match controller {
        Some((servos, compensates_gravity)) => ((servos, Vec::new()), compensates_gravity),
        None => {
            let Controls { servos, torques, merged } = actuator::controls(&urdf, keyframe);
            let leaders = model.joints().iter().filter(|joint| joint.mimic().is_none());
            let merged = leaders.filter(|joint| merged.contains(&joint.velocities().start));
            let names = Vec::from_iter(merged.map(|joint| joint.name())).join(", ");
            if !names.is_empty() {
                warnings.push(table.error(format!(
                    "servos that drive one joint and have force limits of their own are not supported, \
                     so they act as one, with the sum of their limits: {}",
                    excerpt(&names)
                )));
            }
            ((servos, torques), false)
        }
    };
    let self_collision =
        table.optional("self_collision", Value::flag)?.unwrap_or(urdf.setup.is_some());
    let has_other_shapes =
        table.list("link", LINKS)?.iter().any(|link| link.get("shape").is_some());
    let by_default = !has_other_shapes && (has_company || self_collision);
    let uses_shapes =
        table.optional("urdf_shapes", Value::flag)?.unwrap_or(by_default || urdf.setup.is_some());
    if compensates_gravity && !closures.is_empty() {
        let error = table.error("a scene cannot compensate gravity on a robot with loops");
        return Err(error.with_help("use plain `pd` here, or a `ClosedChain` in code"));
    }
    Ok(Robot {
        name,
        place: table.place(),
        self_collision,
        urdf: Arc::new(urdf),
        q,
        v,
        closures,
        servos,
        torques,
        compensates_gravity,
        uses_shapes,
        shaped_links: HashMap::new(),
        warnings,
    })
}

/// The servos, and whether gravity is compensated. One gain for all joints is for those that are
/// `actuated`, if the file says which are.
fn read_controller(
    table: &Table,
    model: &Model<'_, f64>,
    (driven, actuated): (Option<&[usize]>, &[usize]),
    q: &[f64],
) -> Result<(Vec<Servo>, bool), Error> {
    if !table.require("kind", "\"pd\"")?.choice(&[("pd", true), ("gravity", false)])? {
        return table.allow(&["kind"]).map(|()| (Vec::new(), true));
    }
    table.allow(&["kind", "stiffness", "damping", "target", "gravity_compensation"])?;
    table.require("stiffness", "5.0")?;
    let idle = |(index, coordinate): (usize, &kinelet_robot::Coordinate<f64>)| Servo {
        index,
        target: q[coordinate.position()],
        velocity: 0.0,
        stiffness: 0.0,
        damping: 0.0,
        max_force: coordinate.max_force(),
    };
    let mut servos = Vec::from_iter(model.coordinates().iter().enumerate().map(idle));
    for (index, target) in by_joint(table, "target", model, driven, Value::number)? {
        servos[index].target = target;
    }
    let gains = |key| {
        let is_named = table.get(key).is_some_and(|value| value.is_table());
        let mut gains = by_joint(table, key, model, driven, Value::non_negative)?;
        gains.retain(|(index, _)| is_named || actuated.is_empty() || actuated.contains(index));
        Ok::<_, Error>(gains)
    };
    for (index, stiffness) in gains("stiffness")? {
        servos[index].stiffness = stiffness;
    }
    for (index, damping) in gains("damping")? {
        servos[index].damping = damping;
    }
    servos.retain(|servo| servo.stiffness + servo.damping > 0.0);
    Ok((servos, table.optional("gravity_compensation", Value::flag)?.unwrap_or(false)))
}

/// One number for every joint, or a table of them by joint name; each with its index in `v`.
/// A robot with loops has only its `driven` joints.
fn by_joint<'d>(
    table: &Table<'d>,
    key: &str,
    model: &Model<'_, f64>,
    driven: Option<&[usize]>,
    read: fn(&Value<'d>) -> Result<f64, Error>,
) -> Result<Vec<(usize, f64)>, Error> {
    let Some(value) = table.get(key) else { return Ok(Vec::new()) };
    if value.is_list() {
        return Err(value.refuse("a number, or a table by joint name, like `{ elbow = 0.5 }`"));
    }
    let is_passive = |index| driven.is_some_and(|driven| !driven.contains(&index));
    let Ok(named) = value.table() else {
        let number = read(&value)?;
        let driven = |&index: &usize| model.coordinates()[index].is_scalar() && !is_passive(index);
        return Ok((0..model.velocities()).filter(driven).map(|index| (index, number)).collect());
    };
    let entry = |(name, value): (&str, Value<'d>)| match model.find_joint(name) {
        Some(joint) if joint.mimic().is_some() => Err(value
            .error("this joint mimics another")
            .with_help("name that one, or add `ignore_mimic = true`")),
        Some(joint) if is_passive(joint.velocities().start) => Err(value
            .error("this joint is passive, and follows from the loops")
            .with_help("name only the driven joints")),
        Some(joint) if joint.velocities().len() == 1 => {
            Ok((joint.velocities().start, read(&value)?))
        }
        Some(_) => Err(value
            .error("this joint has several coordinates")
            .with_help("place a floating base with `position` and `rpy`")),
        None => Err(value
            .error(format!("the robot has no moving joint called {:?}", excerpt(name)))
            .with_help(suggest(name, model.joints().iter().map(|joint| joint.name())))),
    };
    named.entries().map(entry).collect()
}
