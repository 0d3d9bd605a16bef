//! Scene files, read into a description in `f64`. There is a module for each kind of table.
//!
//! Each module imports only what its table can name, and only this one knows the whole [`Scene`].

mod actuator;
mod axis;
pub(crate) mod body;
mod columns;
pub(crate) mod control;
pub(crate) mod coupler;
pub(crate) mod force;
pub(crate) mod frame;
pub(crate) mod input;
pub(crate) mod joint;
mod link;
mod linkage;
pub(crate) mod material;
pub(crate) mod measure;
mod mjcf;
mod mjcf_contact;
pub(crate) mod names;
mod path;
pub(crate) mod robot;
pub(crate) mod sensor;
mod settings;
pub(crate) mod shape;
mod solver;
pub(crate) mod track;

use crate::columns::Column;
use crate::limits::{
    BODY_JOINTS, CONTACTS, DEVICES, FILTERS, ITEMS, PAIRS, ROBOTS, SCENE_BYTES, SUBSTEPS,
};
use crate::source::{Source, check_size};
use crate::table::{Document, Table, Value, read_each};
use crate::{Error, Urdf};
use kinelet_state::Time;
use names::Names;
use settings::{SETTINGS, read_timing, refuse_stray_settings};
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

const TABLES: [&str; 10] =
    ["body", "joint", "force", "spring", "pair", "robot", "coupler", "measure", "sensor", "input"];

/// The width of the numbers that a scene is computed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f32`, which a Cortex-M4F has in hardware.
    #[default]
    F32,
    /// `f64`.
    F64,
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        })
    }
}

/// A scene file that has been read and checked, with the files that it names.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) source: Source,
    files: Vec<PathBuf>,
    step: Time,
    steps: u64,
    precision: Precision,
    pub(crate) gravity: [f64; 3],
    pub(crate) substeps: u32,
    pub(crate) max_contacts: Option<u32>,
    pub(crate) solver: solver::Solver,
    /// The scene's own bodies, then its robots' links.
    pub(crate) bodies: Vec<body::Body>,
    pub(crate) joints: Vec<joint::Joint>,
    pub(crate) forces: Vec<force::Force>,
    pub(crate) springs: Vec<force::Spring>,
    pub(crate) pairs: Vec<material::Pair>,
    pub(crate) robots: Vec<robot::Robot>,
    pub(crate) couplers: Vec<coupler::Coupler>,
    pub(crate) sensors: Vec<sensor::Sensor>,
    /// The sensors' measures, then the `[[measure]]`s.
    pub(crate) measures: Vec<measure::Measure>,
    /// The inputs of its own joints, then those of each robot's.
    pub(crate) inputs: Vec<input::Input>,
    pub(crate) actions: Vec<control::Action>,
    pub(crate) columns: Vec<Column>,
    /// Warnings about its inputs and their motion files.
    pub(crate) warnings: Vec<Error>,
}

impl Scene {
    /// Reads a scene file, or an MJCF file as [`load_model`](Self::load_model) does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        if Urdf::recognizes(&path) {
            return Self::load_model(path, None);
        }
        Self::read(Source::read(path.as_ref(), SCENE_BYTES)?)
    }

    /// An MJCF file as it stands, or from one of its keyframes: 5 s in its own time step and gravity,
    /// with substeps of at most 1 ms. Its robot has the name of the file's stem.
    pub fn load_model(path: impl AsRef<Path>, keyframe: Option<&str>) -> Result<Self, Error> {
        Self::read(mjcf::implied_scene(path.as_ref(), keyframe)?)
    }

    /// The same scene, run for the whole number of steps that is nearest to `duration`.
    #[must_use]
    pub fn with_duration(mut self, duration: Time) -> Self {
        self.steps = (duration.seconds::<f64>() / self.step.seconds::<f64>()).round() as u64;
        self
    }

    /// Reads a scene from `text`, as if it were in the file `path`: messages give that name, and
    /// the files that the scene names are found beside it.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        check_size(path.as_ref(), text.len(), SCENE_BYTES)?;
        Self::read(Source::decode(path.as_ref(), text.as_bytes())?)
    }

    /// How long a step lasts.
    pub fn step(&self) -> Time {
        self.step
    }

    /// The number of steps in a run: the whole number nearest to the duration over the step.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The precision that the file asks for.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The scene's own file, then every other that was read for it.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.source.path).chain(&self.files).map(PathBuf::as_path)
    }

    /// Whether an input reads a column, so that measures may move the world.
    pub(crate) fn feeds_back(&self) -> bool {
        let mut signals = self.inputs.iter().flat_map(|input| input.signals.iter().flatten());
        signals.any(|signal| matches!(signal, input::Signal::Column(_)))
    }

    /// Whether its snapshots hold its sensors and measures.
    pub(crate) fn saves_measures(&self) -> bool {
        self.feeds_back() || !self.sensors.is_empty()
    }

    fn read(source: Source) -> Result<Self, Error> {
        let document = Document::parse(&source)?;
        let root = document.root();
        // The format is checked before the keys, since a later format may have more of them.
        let known = "1, the only format that this release reads";
        root.optional("format", |format| format.such_that(|x| x == 1.0, known))?;
        root.allow(&[&SETTINGS[..], &TABLES, &["solver"]].concat())?;
        let list = |key| {
            let tables = root.list(key, most_of(key))?;
            tables.iter().try_for_each(refuse_stray_settings).map(|()| tables)
        };
        let [bodies, joints, forces, springs, pairs, robots, couplers, measures, sensors, inputs] =
            TABLES.map(list);
        let (bodies, joints, forces, springs, pairs) =
            (bodies?, joints?, forces?, springs?, pairs?);
        let (robot_tables, couplers, measures) = (robots?, couplers?, measures?);
        let (sensors, inputs) = (sensors?, inputs?);

        let (step, steps) = read_timing(&root)?;
        let precisions = [("f32", Precision::F32), ("f64", Precision::F64)];
        let mut names = Names::gather([
            &bodies,
            &joints,
            &springs,
            &robot_tables,
            &couplers,
            &measures,
            &sensors,
        ])?;
        let mut meshes = shape::Meshes::default();
        let mut bodies =
            read_each(&bodies, |index, table| body::read(table, names.body(index), &mut meshes))?;
        let has_scenery = bodies.iter().any(|body| body.shape.is_some());
        let mut robots = robot::read_all(&robot_tables, &names, has_scenery)?;
        let sensed = sensor::needed_links(&sensors, &robots);
        let mut named = named_bodies([&joints, &forces, &springs, &pairs, &couplers, &sensors]);
        named.extend(sensed.iter().map(String::as_str));
        let mut members = Vec::new();
        for (table, (index, robot)) in robot_tables.iter().zip(robots.iter_mut().enumerate()) {
            let first = bodies.len();
            members.push(link::read_all(table, (index, robot), &named, &mut meshes, &mut bodies)?);
            let links = robot.urdf.links().iter().map(|it| format!("{}/{}", robot.name, it.name()));
            names.add_links(table, links, bodies[first..].iter().map(|body| &body.name))?;
        }
        let mut pairs = material::read_pairs(&pairs, &names)?;
        let mut free_groups =
            bodies.iter().fold(!material::Groups::DEFAULT.0, |free, body| free & !body.groups.0);
        for (robot, members) in robots.iter_mut().zip(&members) {
            mjcf_contact::assign_groups(
                robot,
                members,
                &mut bodies,
                &mut free_groups,
                &mut pairs,
                &source,
            );
            mjcf_contact::add_pairs(robot, members, &mut pairs, &source);
        }
        let of_model = robots.iter().find(|robot| robot.urdf.setup.is_some());
        let gravity = of_model.map_or([0.0, 0.0, -9.81], |robot| robot.urdf.gravity());
        refuse_many_filters(&source, &bodies)?;
        let mut paths = path::Paths::new();
        let couplers = read_each(&couplers, |index, table| {
            coupler::read(table, index, &names, &bodies, &mut paths)
        })?;
        let precision = root.optional("precision", |v| v.choice(&precisions))?.unwrap_or_default();
        let gravity = root.optional("gravity", Value::vector)?.unwrap_or(gravity);
        let substeps = root.optional("substeps", |v| v.whole(1, SUBSTEPS))?.unwrap_or(1);
        let max_contacts = root.optional("max_contacts", |v| v.whole(1, CONTACTS))?;
        let solver = root.optional("solver", solver::read)?.unwrap_or_default();
        let mut joints = joint::read_all(&joints, &names, &bodies)?;
        joints.extend(joint::of_loops(&robots, &bodies));
        let forces = read_each(&forces, |_, table| force::read_force(table, &names, &bodies))?;
        let springs = read_each(&springs, |index, table| force::read_spring(table, index, &names))?;
        refuse_crowded_bodies(&source, &bodies, &joints)?;

        let columns = columns::all(&bodies, &joints, &robots, &couplers);
        let mut outputs = measure::Outputs { step, columns, measures: Vec::new() };
        let sensors = sensor::read_all(&sensors, &names, &joints, &robots, &mut outputs)?;
        measure::add_all(&measures, &names, &mut outputs)?;
        let axes = axis::all(&joints, &robots);
        let inputs = input::read_all(&inputs, &axes, &robots, &outputs.columns)?;

        let mut files = meshes.into_files();
        files.extend(robots.iter().flat_map(|robot| robot.urdf.inputs()).map(Path::to_owned));
        files.extend(couplers.iter().flat_map(|it| &it.path).map(|path| path.file.clone()));
        files.extend(inputs.files);
        let mut seen = HashSet::from([source.path.clone()]);
        files.retain(|file| seen.insert(file.clone()));
        Ok(Self {
            actions: control::actions(&inputs.list, &robots, &couplers),
            source: source.clone(),
            files,
            step,
            steps,
            precision,
            gravity,
            substeps,
            max_contacts,
            solver,
            bodies,
            joints,
            forces,
            springs,
            pairs,
            robots,
            couplers,
            sensors,
            measures: outputs.measures,
            inputs: inputs.list,
            columns: outputs.columns,
            warnings: inputs.warnings,
        })
    }
}

/// How many tables of a kind a scene may have.
fn most_of(kind: &str) -> usize {
    match kind {
        "robot" => ROBOTS,
        "pair" => PAIRS,
        "sensor" | "input" => DEVICES,
        _ => ITEMS,
    }
}

fn refuse_many_filters(source: &Source, bodies: &[body::Body]) -> Result<(), Error> {
    let mut filters = BTreeSet::new();
    let extra = bodies.iter().find(|body| filters.insert(body.groups) && filters.len() > FILTERS);
    extra.map_or(Ok(()), |body| {
        let what = "different settings of `groups` and `collides_with`";
        Err(source
            .error(&body.place, format!("the scene now has over {FILTERS} {what}, the limit")))
    })
}

fn refuse_crowded_bodies(
    source: &Source,
    bodies: &[body::Body],
    joints: &[joint::Joint],
) -> Result<(), Error> {
    let mut counts = vec![0; bodies.len()];
    let is_dynamic = |&end: &usize| bodies[end].kind == body::Kind::Dynamic;
    for joint in joints {
        let joint::Link::Bodies { ends, .. } = joint.link else { continue };
        for end in ends.into_iter().flatten().filter(is_dynamic) {
            counts[end] += 1;
            if counts[end] > BODY_JOINTS {
                let name = &bodies[end].name;
                let message = format!("body {name:?} now has over {BODY_JOINTS} joints, the limit");
                let help =
                    "make it `fixed` or `kinematic`, or share its joints among several bodies";
                return Err(source.error(&joint.place, message).with_help(help));
            }
        }
    }
    Ok(())
}

/// Every name that these tables give where a body is wanted.
fn named_bodies<'d>(lists: [&[Table<'d>]; 6]) -> HashSet<&'d str> {
    let values =
        lists.into_iter().flatten().flat_map(|table| ["a", "b", "body"].map(|key| table.get(key)));
    values.filter_map(|value| value?.text().ok()).collect()
}
