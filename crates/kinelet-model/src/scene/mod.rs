//! Scene files, read into a description in `f64`. There is a module for each kind of table.

mod actuator;
mod axis;
pub(crate) mod body;
pub(crate) mod coupler;
pub(crate) mod force;
pub(crate) mod input;
pub(crate) mod joint;
mod link;
mod linkage;
pub(crate) mod material;
pub(crate) mod measure;
mod mjcf;
pub(crate) mod names;
mod path;
pub(crate) mod robot;
pub(crate) mod sensor;
pub(crate) mod shape;
mod solver;
pub(crate) mod track;
mod unit;

use crate::columns::{self, Column};
use crate::limits::{
    BODY_JOINTS, CONTACTS, DEVICES, FILTERS, ITEMS, PAIRS, ROBOTS, SCENE_BYTES, STEPS, SUBSTEPS,
};
use crate::source::{Source, check_size};
use crate::table::{Document, Table, Value};
use crate::{Error, Urdf};
use kinelet_state::Time;
use names::Names;
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

const SETTINGS: [&str; 7] =
    ["format", "step", "duration", "gravity", "substeps", "precision", "max_contacts"];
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
    /// Its own, then robots' links.
    pub(crate) bodies: Vec<body::Body>,
    pub(crate) joints: Vec<joint::Joint>,
    pub(crate) forces: Vec<force::Force>,
    pub(crate) springs: Vec<force::Spring>,
    pub(crate) pairs: Vec<material::Pair>,
    pub(crate) robots: Vec<robot::Robot>,
    pub(crate) couplers: Vec<coupler::Coupler>,
    pub(crate) sensors: Vec<sensor::Sensor>,
    /// Those of its sensors, then its own.
    pub(crate) measures: Vec<measure::Measure>,
    /// Those of its own joints, then of each robot's.
    pub(crate) inputs: Vec<input::Input>,
    pub(crate) columns: Vec<Column>,
    /// About its motion files.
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

    fn read(source: Source) -> Result<Self, Error> {
        let document = Document::parse(&source)?;
        let root = document.root();
        // Before the keys, since a later format may have more of them.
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
            read_all(&bodies, |index, table| body::read(table, names.body(index), &mut meshes))?;
        let has_scenery = bodies.iter().any(|body| body.shape.is_some());
        let mut robots = robot::read_all(&robot_tables, &names, has_scenery)?;
        let sensed = sensor::needed_links(&sensors, &robots);
        let mut named = named_bodies([&joints, &forces, &springs, &pairs, &couplers, &sensors]);
        named.extend(sensed.iter().map(String::as_str));
        let mut members = Vec::new();
        for (table, (index, robot)) in robot_tables.iter().zip(robots.iter_mut().enumerate()) {
            let first = bodies.len();
            members.push(link::read_all(table, (index, robot), &named, &mut meshes, &mut bodies)?);
            names.add_links(table, robot, &bodies[first..])?;
        }
        let mut pairs = material::read_pairs(&pairs, &names)?;
        let mut free_groups =
            bodies.iter().fold(!material::Groups::DEFAULT.0, |free, body| free & !body.groups.0);
        for (robot, members) in robots.iter_mut().zip(&members) {
            mjcf::assign_groups(robot, members, &mut bodies, &mut free_groups, &mut pairs, &source);
            mjcf::add_pairs(robot, members, &mut pairs, &source);
        }
        let of_model = robots.iter().find(|robot| robot.urdf.setup.is_some());
        let gravity = of_model.map_or([0.0, 0.0, -9.81], |robot| robot.urdf.gravity());
        refuse_many_filters(&source, &bodies)?;
        let mut paths = path::Paths::new();
        let couplers = read_all(&couplers, |index, table| {
            coupler::read(table, index, &names, &bodies, &mut paths)
        })?;
        let mut files = meshes.into_files();
        files.extend(robots.iter().flat_map(|robot| robot.urdf.inputs()).map(Path::to_owned));
        files.extend(couplers.iter().flat_map(|it| &it.path).map(|path| path.file.clone()));
        let mut seen = HashSet::from([source.path.clone()]);
        files.retain(|file| seen.insert(file.clone()));
        let mut scene = Self {
            step,
            steps,
            precision: root.optional("precision", |v| v.choice(&precisions))?.unwrap_or_default(),
            gravity: root.optional("gravity", Value::vector)?.unwrap_or(gravity),
            substeps: root.optional("substeps", |v| v.whole(1, SUBSTEPS))?.unwrap_or(1),
            max_contacts: root.optional("max_contacts", |v| v.whole(1, CONTACTS))?,
            solver: root.optional("solver", solver::read)?.unwrap_or_default(),
            joints: [joint::read_all(&joints, &names, &bodies)?, linkage::joints(&robots, &bodies)]
                .concat(),
            forces: read_all(&forces, |_, table| force::read_force(table, &names, &bodies))?,
            springs: read_all(&springs, |index, table| force::read_spring(table, index, &names))?,
            pairs,
            bodies,
            robots,
            couplers,
            files,
            source: source.clone(),
            sensors: Vec::new(),
            measures: Vec::new(),
            inputs: Vec::new(),
            columns: Vec::new(),
            warnings: Vec::new(),
        };
        refuse_crowded_bodies(&scene)?;
        scene.columns = columns::all(&scene);
        sensor::add_all(&sensors, &names, &mut scene)?;
        measure::add_all(&measures, &names, &mut scene)?;
        input::add_all(&inputs, &mut scene)?;
        Ok(scene)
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

fn refuse_crowded_bodies(scene: &Scene) -> Result<(), Error> {
    let mut counts = vec![0; scene.bodies.len()];
    let is_dynamic = |&end: &usize| scene.bodies[end].kind == body::Kind::Dynamic;
    for joint in &scene.joints {
        let joint::Link::Bodies { ends, .. } = joint.link else { continue };
        for end in ends.into_iter().flatten().filter(is_dynamic) {
            counts[end] += 1;
            if counts[end] > BODY_JOINTS {
                let name = &scene.bodies[end].name;
                let message = format!("body {name:?} now has over {BODY_JOINTS} joints, the limit");
                let help =
                    "make it `fixed` or `kinematic`, or share its joints among several bodies";
                return Err(scene.source.error(&joint.place, message).with_help(help));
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

fn read_all<V>(
    tables: &[Table],
    mut read: impl FnMut(usize, &Table) -> Result<V, Error>,
) -> Result<Vec<V>, Error> {
    tables.iter().enumerate().map(|(index, table)| read(index, table)).collect()
}

/// In TOML, a setting written at the end of the file belongs to the last table.
fn refuse_stray_settings(table: &Table) -> Result<(), Error> {
    match SETTINGS.iter().find_map(|key| table.get(key)) {
        Some(setting) => Err(setting
            .error("this is a setting of the whole scene")
            .with_help("move it to the top of the file, above the first table")),
        None => Ok(()),
    }
}

fn read_timing(root: &Table) -> Result<(Time, u64), Error> {
    let in_range = |x| (1e-9..=3600.0).contains(&x);
    let step = root.optional("step", |step| step.such_that(in_range, "from 1e-9 to 3600 s"))?;
    let step = step.and_then(Time::from_secs_f64).unwrap_or(Time::from_millis(1));
    let duration = root.require("duration", "2.0")?;
    let seconds = duration.such_that(|x| (0.0..=1e9).contains(&x), "from 0 to 1e9 s")?;
    let steps = (seconds / step.seconds::<f64>()).round() as u64;
    if steps > STEPS {
        let message = format!("makes {steps} steps; the limit is {STEPS}");
        return Err(duration.error(message).with_help("shorten it, or lengthen `step`"));
    }
    if steps == 0 && seconds > 0.0 {
        return Err(duration.refuse(format!("at least one step, {step}")));
    }
    Ok((step, steps))
}
