//! Robots from URDF and MJCF files.

mod chain;
mod drive;
mod effort;
mod joint;
mod link;
pub(crate) mod mjcf;
mod options;
mod parts;
mod suspect;
mod transmission;
mod tree;
mod xacro;

pub use chain::UrdfChain;
pub(crate) use drive::FrictionLaw;
pub use drive::UrdfDrive;
pub use link::UrdfLink;

pub use options::UrdfOptions;

use crate::Error;
use crate::limits::URDF_BYTES;
use crate::mesh::search::Missing;
use crate::source::{Source, check_size};
use crate::table::Document;
use crate::text::TextReader;
use crate::xml::{self, Element};
use kinelet_math::Real;
use kinelet_robot::{Body, Inertia, JointFriction, Model, Robot};
use kinelet_state::Word;
use parts::Parts;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use tree::Tree;

const MAX_WARNINGS: usize = 200;

/// A robot read from a URDF or an MJCF file. It owns its data, and lends a [`Model`] in `f32` or `f64`.
///
/// ```
/// use kinelet_model::{Urdf, UrdfOptions};
/// use kinelet_robot::{Dynamics, Loads};
///
/// let text = r#"<robot name="pendulum">
///   <link name="base"/>
///   <link name="bob">
///     <inertial> <origin xyz="0.5 0 0"/> <mass value="2"/>
///       <inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/> </inertial>
///   </link>
///   <joint name="pivot" type="continuous">
///     <parent link="base"/> <child link="bob"/> <axis xyz="0 -1 0"/>
///   </joint>
/// </robot>"#;
/// let urdf = Urdf::parse(text, "pendulum.urdf", &UrdfOptions::new())?;
/// let (mut memory, mut torque) = (Vec::new(), [0.0]);
/// urdf.robot::<f64>(&mut memory).gravity_torques(&Loads::new(), &[0.0], &mut torque)?;
/// assert!((torque[0] - 2.0 * 9.81 * 0.5).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Urdf {
    name: String,
    inputs: Vec<PathBuf>,
    links: Vec<UrdfLink>,
    drives: Vec<UrdfDrive>,
    pub(crate) frictions: Vec<FrictionLaw>,
    chain: Option<UrdfChain>,
    parts: Parts,
    scratch: usize,
    /// What an MJCF file has besides a tree.
    pub(crate) setup: Option<mjcf::Setup>,
    /// Those of the tree, then of missing meshes, then of loops that only a scene closes.
    warnings: Vec<Error>,
    missing_meshes: Range<usize>,
}

impl Urdf {
    /// Whether a file is meant as a robot rather than a scene: by its extension, or else because it
    /// starts like XML.
    pub fn recognizes(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), Vec::new());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        // Not a pipe, which this would drain.
        if path.is_file() {
            _ = File::open(path)
                .and_then(|f| TextReader::new(f)?.take(256).read_to_end(&mut start));
        }
        ["urdf", "xacro", "mjcf", "xml"].iter().any(|known| extension == *known)
            || start.trim_ascii().starts_with(b"<")
    }

    /// Reads a file, in any common encoding. Its root element tells URDF from MJCF.
    pub fn load(path: impl AsRef<Path>, options: &UrdfOptions) -> Result<Self, Error> {
        Self::read(&Source::read(path.as_ref(), URDF_BYTES)?, options)
    }

    /// Reads text, which messages will call `path`.
    pub fn parse(text: &str, path: impl AsRef<Path>, options: &UrdfOptions) -> Result<Self, Error> {
        check_size(path.as_ref(), text.len(), URDF_BYTES)?;
        Self::read(&Source::decode(path.as_ref(), text.as_bytes())?, options)
    }

    fn read(source: &Source, options: &UrdfOptions) -> Result<Self, Error> {
        let document = xml::parse(source)?;
        let top = Element::new(source, &document);
        if let Some(model) = top.child("mujoco") {
            return mjcf::read(&model, options);
        }
        let robot = top.child("robot").ok_or_else(|| match top.elements().next() {
            Some(other) if other.tag() == "sdf" => {
                other.error("this is an <sdf> file; convert it to URDF")
            }
            other => other
                .unwrap_or(top.clone())
                .error("this is not a URDF or MJCF: it has no <robot> or <mujoco>"),
        })?;
        let (mut warnings, mut missing) = (Warnings::default(), Missing::default());
        let tree = Tree::read(&robot, &mut missing, &mut warnings)?;
        suspect::check(&robot, &mut warnings);
        Self::assemble(tree, options, warnings, missing)
    }

    /// Applies the options and the drives file to a tree, and builds its model.
    fn assemble(
        mut tree: Tree<'_>,
        options: &UrdfOptions,
        mut warnings: Warnings,
        missing: Missing<'_>,
    ) -> Result<Self, Error> {
        let (robot, source) = (tree.robot.clone(), tree.robot.source());
        tree.configure(options, &mut warnings)?;
        let extra =
            options.drives.as_ref().map(|path| Source::read(path, URDF_BYTES)).transpose()?;
        let file = extra.as_ref().map(Document::parse).transpose()?;
        let file = file.as_ref().map(Document::root);
        if let Some(file) = &file {
            file.allow(&["format", "drive", "loop", "chain"])?;
            file.optional("format", |format| format.such_that(|x| x == 1.0, "1"))?;
            if file.entries().all(|(key, _)| key == "format") {
                warnings
                    .add(|| file.error("it has no [[drive]] and no [[loop]], so it adds nothing"));
            }
        }
        tree.add_drives(file.as_ref(), options, &mut warnings)?;
        effort::settle(&mut tree, options, &mut warnings);

        let definitions = tree.definitions(options);
        let mut memory = vec![Word::UNINIT; Model::words_for(&definitions)];
        let model = Model::build(&definitions, &mut memory).map_err(|e| tree.explain(&e))?;
        let inertias = model.bodies().iter().map(Body::inertia).chain([model.ground()]);
        if !inertias.flat_map(Inertia::parameters).all(|x| (x as f32).is_finite()) {
            return Err(robot.error("its inertias overflow; give masses in kg and lengths in m"));
        }
        let drives = tree.drives(&model);
        let frictions = model.coordinates().iter().enumerate().map(|(index, coordinate)| {
            let drive = drives.binary_search_by_key(&index, UrdfDrive::coordinate);
            FrictionLaw::of(coordinate, drive.ok().map(|found| &drives[found]))
        });
        let floats = model.bodies().iter().any(|body| body.freedom().velocities() > 1);
        let chain = match file.as_ref().map(|file| (file, file.get("loop"))) {
            Some((_, Some(loops))) if floats => {
                warnings.add(|| {
                    loops.error("the loops are left open, since a joint floats or is a ball")
                });
                None
            }
            Some((file, _)) => UrdfChain::read(file, &model, &drives)?,
            None => None,
        };
        let mut warnings = warnings.finish(&source.path);
        let first_mesh = warnings.len();
        warnings.extend(missing.warnings().take(MAX_WARNINGS));
        Ok(Self {
            name: robot
                .attribute("name")
                .or(robot.attribute("model"))
                .unwrap_or_default()
                .to_owned(),
            inputs: [source].into_iter().chain(&extra).map(|file| file.path.clone()).collect(),
            frictions: frictions.collect(),
            drives,
            chain,
            parts: Parts::of(&model),
            scratch: Robot::words_for(&model),
            setup: None,
            missing_meshes: first_mesh..warnings.len(),
            warnings,
            links: tree.links,
        })
    }

    /// Gives an entry of `v` more damping, dry friction and rotor inertia than its joint's definition.
    pub(crate) fn add_to_coordinate(&mut self, index: usize, more: [f64; 3]) {
        self.parts.add_to_coordinate(index, more);
        let law = &mut self.frictions[index];
        law.viscous = law.viscous.map(|it| it + more[0]);
        law.coulomb = law.coulomb.map(|it| it + more[1]);
    }

    /// The robot's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every file that was read, the URDF first.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    /// What is suspect in them.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Those that concern a scene, which may or may not use the robot's shapes.
    pub(crate) fn warnings_in_scene(&self, uses_shapes: bool) -> &[Error] {
        &self.warnings
            [..if uses_shapes { self.missing_meshes.end } else { self.missing_meshes.start }]
    }

    /// Gravity, m/s², in world axes: an MJCF file's own, or else 9.81 along −z.
    pub fn gravity(&self) -> [f64; 3] {
        self.setup.as_ref().map_or(mjcf::GRAVITY, |setup| setup.gravity)
    }

    /// Whether its file is MJCF.
    pub fn is_mjcf(&self) -> bool {
        self.setup.is_some()
    }

    /// The links, depth first. The one at index `i` has the frame `FrameId::new(i)`.
    pub fn links(&self) -> &[UrdfLink] {
        &self.links
    }

    /// The drives that `<transmission>` and the drives file give, in the order of `v`. Their rotor
    /// inertias and current limits are in the model.
    pub fn drives(&self) -> &[UrdfDrive] {
        &self.drives
    }

    /// The whole friction law of each entry of `v`, for `Losses::Given`.
    pub fn frictions<T: Real>(&self) -> Vec<JointFriction<T>> {
        self.frictions.iter().map(FrictionLaw::friction).collect()
    }

    /// The loops that the drives file closes.
    pub fn chain(&self) -> Option<&UrdfChain> {
        self.chain.as_ref()
    }

    /// The model, laid out in `memory`, which is resized to fit. In `f32` it is the `f64` model
    /// rounded, bit for bit what generated code holds.
    pub fn model<'a, T: Real>(&'a self, memory: &'a mut Vec<Word>) -> Model<'a, T> {
        memory.resize(self.parts.words::<T>(), Word::UNINIT);
        self.parts.lend(memory)
    }

    /// The same in a scene's storage.
    pub(crate) fn model_in<'a, T: Real>(&'a self, storage: &'a bumpalo::Bump) -> Model<'a, T> {
        self.parts.lend(storage.alloc_slice_fill_copy(self.parts.words::<T>(), Word::UNINIT))
    }

    /// The same with its scratch, ready to compute.
    pub fn robot<'a, T: Real>(&'a self, memory: &'a mut Vec<Word>) -> Robot<'a, T> {
        memory.resize(self.parts.words::<T>() + self.scratch, Word::UNINIT);
        let (scratch, memory) = memory.split_at_mut(self.scratch);
        Robot::new(self.parts.lend(memory), scratch).expect("the scratch was sized for f64")
    }
}

/// The first warnings, and a count of all.
#[derive(Default)]
struct Warnings {
    kept: Vec<Error>,
    count: usize,
}

impl Warnings {
    fn is_full(&self) -> bool {
        self.count >= MAX_WARNINGS
    }

    fn add(&mut self, warning: impl FnOnce() -> Error) {
        if !self.is_full() {
            self.kept.push(warning());
        }
        self.count += 1;
    }

    /// Keeps the first of those that say the same, with a count of the others.
    fn merge_repeats(&mut self) {
        let mut merged: Vec<(Error, usize)> = Vec::new();
        for warning in self.kept.drain(..) {
            match merged.iter_mut().find(|(first, _)| first.message() == warning.message()) {
                Some((_, more)) => (*more, self.count) = (*more + 1, self.count - 1),
                None => merged.push((warning, 0)),
            }
        }
        self.kept.extend(merged.into_iter().map(|(first, more)| match more {
            0 => first,
            _ => first.clone().saying(format!("{}; likewise {more} more", first.message())),
        }));
    }

    fn finish(mut self, file: &Path) -> Vec<Error> {
        if let more @ 1.. = self.count - self.kept.len() {
            self.kept.push(Error::new(format!("there are {more} more warnings")).in_file(file));
        }
        self.kept
    }
}
