//! A scene as a module: the frame around the statements that [`Builder`] wrote down.

use super::saving::Saving;
use super::step::{self, Fields};
use super::{Generated, model};
use crate::build::staged::Staged;
use crate::build::{Builder, Listing};
use crate::runtime::source;
use crate::{Error, Precision, Scene, Simulation};
use bumpalo::Bump;
use kinelet_math::Real;
use kinelet_world::Pool;

impl Scene {
    /// This scene as `no_std` Rust, in the precision that its file asks for.
    pub fn generate(&self) -> Result<Generated, Error> {
        match self.precision() {
            Precision::F32 => generate::<f32>(self),
            Precision::F64 => generate::<f64>(self),
        }
    }
}

fn generate<T: Real>(scene: &Scene) -> Result<Generated, Error> {
    let storage = Bump::new();
    let built = Builder::<T>::build(scene, &storage, Listing::complete())?;
    let code = super::enclose(&scene.source.path, &module(&built)?);
    let inputs = scene.inputs().map(Into::into).collect();
    Ok(Generated { code, inputs, warnings: Simulation::from_built(built)?.warnings() })
}

/// The calls that give the scene's capacity. They name only what the scene has, never how it is solved.
fn pools<T: Real>(built: &Builder<'_, T>) -> String {
    let capacity = built.world.value.capacity();
    let counts = [
        ("bodies", Pool::Bodies),
        ("links", Pool::Links),
        ("joints", Pool::Joints),
        ("loops", Pool::Loops),
        ("drives", Pool::Drives),
        ("springs", Pool::Springs),
        ("implicit_bodies", Pool::ImplicitBodies),
        ("colliders", Pool::Colliders),
        ("contacts", Pool::Contacts),
        ("turning_contacts", Pool::TurningContacts),
        ("pairs", Pool::Pairs),
    ];
    let counts = counts.map(|(call, pool)| format!("\n    .{call}({})", capacity.size(pool)));
    let mut modules = super::Identifiers::default();
    let robots = built.scene.robots.iter().map(|robot| modules.unique(&robot.name));
    counts
        .into_iter()
        .chain(robots.map(|module| format!("\n    .robot(&models::{module}::MODEL)")))
        .collect()
}

fn module<T: Real>(built: &Builder<'_, T>) -> Result<String, Error> {
    let scene = built.scene;
    let (precision, nanos, steps) = (scene.precision(), scene.step().as_nanos(), scene.steps());
    let pools = pools(built);
    let statics = String::from_iter(built.listing.statics.iter().map(|item| format!("{item}\n\n")));
    let statements = built.listing.statements().join("\n        ");

    let fields = Fields::of(scene);
    let (support, (structs, values)) = (support(built, &fields)?, groups(built, &fields));
    let control = String::from_iter(
        step::control(built, &fields).iter().map(|line| format!("{line}\n        ")),
    );
    let (couplers, mut measure, mut refused) =
        (step::lent(&fields.couplers), String::new(), ["", ""]);
    if !scene.measures.is_empty() {
        measure = format!("\n        {}\n    ", step::measure(built, &fields).join("\n        "));
        refused = [
            "\n    /// Why a measure first skipped a sample, if one has.\n    pub refused: Option<MeasureError>,",
            "\n            refused: None,",
        ];
    }
    let [refused_field, refused_value] = refused;
    let mix = |name| format!("let hash = tap::mix(hash, self.measures.{name}.value());\n        ");
    let mix = String::from_iter(fields.measures.iter().map(mix));
    let coupler_count = fields.couplers.len();
    let couplers_now =
        Vec::from_iter(fields.couplers.iter().map(|name| format!("self.couplers.{name}")))
            .join(", ");
    let Saving { size, saved, restored } = Saving::of(built, &fields);
    let (saved_integers, saved_reals) = (size.integers(), size.reals());
    let (mut sensor_fields, mut sensor_values) = (String::new(), String::new());
    for (index, (sensor, loads)) in built.sensors.iter().enumerate() {
        sensor_fields += &format!("\n    sensor_{index}: Sensor<Scalar, [Load<Scalar>; {loads}]>,");
        sensor_values += &format!("\n            sensor_{index}: {},", sensor.code);
    }
    let lent =
        kinelet_state::StateSize::of(&Vec::from_iter(built.couplers.iter().map(|it| it.value)));
    let (lent_integers, lent_reals) = (lent.integers(), lent.reals());
    let force_count = built.forces.len();
    let forces = Vec::from_iter(built.forces.iter().map(|force| force.code.as_str())).join(", ");

    Ok(format!(
        "\
use ::kinelet::math::{{Matrix3, Pose, Twist, Vector3, Wrench, norm, rotation}};
use ::kinelet::robot::{{FrameId, JointFriction}};
use ::kinelet::shape::{{ConvexHull, HullFace, MassProperties, MeshNode, Part, Shape, TriangleMesh}};
use ::kinelet::solver::{{Friction, Restitution}};
use ::kinelet::state::{{StateSize, Time, Word}};
use ::kinelet::world::{{RestoreReport, Snapshot, SnapshotError, SnapshotSize}};
use ::kinelet::world::{{
    BodyDef, BodyHandle, Capacity, ColliderDef, ConstantForce, Coupler, CouplerDef, Fault,
    HapticDevice, JointDef, JointHandle, Material, Motor, RobotDef, RobotHandle, Settings,
    SpringDef, SpringHandle, StepReport, World,
}};

/// What the scene is computed in.
pub type Scalar = {precision};

/// How long a step lasts.
pub const STEP: Time = Time::from_nanos({nanos});

/// The steps in the scene's duration.
pub const STEPS: u64 = {steps};

/// Room for exactly this scene.
pub const CAPACITY: Capacity = Capacity::new(){pools};

/// The words of memory that [`Scene::new`] needs.
pub const WORDS: usize = CAPACITY.words::<Scalar>();

const LENT: StateSize = StateSize::new({lent_integers}, {lent_reals});

/// The size of a snapshot for [`Scene::save`].
pub const SNAPSHOT: SnapshotSize =
    SnapshotSize::new(&CAPACITY).components(StateSize::new({saved_integers}, {saved_reals}));

{support}{statics}{structs}/// The scene's world, and the handles of what is in it.
#[derive(Debug)]
pub struct Scene<'m> {{
    pub world: World<'m, Scalar>,
    pub bodies: Bodies,
    pub joints: Joints,
    pub springs: Springs,
    pub robots: Robots,
    pub couplers: Couplers,
    pub measures: Measures,{refused_field}{sensor_fields}
    /// In the file's order. They are lent to each step.
    pub forces: [ConstantForce<Scalar>; {force_count}],
}}

impl<'m> Scene<'m> {{
    /// The scene at its start, in at least [`WORDS`] words.
    pub fn new(memory: &'m mut [Word]) -> Result<Self, ::kinelet::Error> {{
        Self::with_capacity(memory, CAPACITY)
    }}

    /// The same in a larger capacity, which leaves room for more.
    pub fn with_capacity(memory: &'m mut [Word], capacity: Capacity) -> Result<Self, ::kinelet::Error> {{
        let mut world = World::<Scalar>::new(memory, capacity)?;
        {statements}

        let mut scene = Self {{
            world,{values}{refused_value}{sensor_values}
            forces: [{forces}],
        }};
        scene.measure();
        Ok(scene)
    }}

    /// Advances by [`STEP`].
    pub fn step(&mut self) -> Result<StepReport, Fault> {{
        self.control().map_err(Fault::Component)?;
        let report = self.world.step_with(STEP, &mut (&mut self.forces, {couplers}))?;
        self.measure();
        Ok(report)
    }}

    fn control(&mut self) -> Result<(), ::kinelet::world::Error> {{
        {control}Ok(())
    }}

    fn measure(&mut self) {{{measure}}}

    /// The hash that `kinelet run` gives after as many steps.
    pub fn hash(&self) -> u64 {{
        let mut scratch = [Word::UNINIT; StateSize::HEADER.plus(LENT).words::<Scalar>()];
        let hash = self.world.hash_with(&self.saved_couplers(), &mut scratch).unwrap_or(0);
        {mix}hash
    }}

    fn saved_couplers(&self) -> [Coupler<Scalar>; {coupler_count}] {{
        [{couplers_now}]
    }}

    /// Saves the world and the couplers, in a snapshot of the size [`SNAPSHOT`]. Measures are saved only
    /// if the scene has a sensor, or an input that reads a column.
    pub fn save(&self, snapshot: &mut Snapshot<'_, Scalar>) -> Result<(), SnapshotError> {{
        snapshot.save(&self.world, &{saved})
    }}

    /// Restores what [`save`](Self::save) saved.
    pub fn restore(&mut self, snapshot: &mut Snapshot<'_, Scalar>) -> Result<RestoreReport, SnapshotError> {{
        {restored}
        snapshot.restore(&mut self.world, &mut parts)
    }}
}}
"
    ))
}

const MEASURE_IMPORTS: &str = "\
use ::kinelet::measure::{
    Constant, Delay, Differentiate, EdgeTiming, Extreme, ExtremeKind, FilteredDifference, Fit,
    Frequency, Integrate, LowPass, Measure, MeasureError, Minus, Noise, Plus, Quantize,
    SampleAndHold, Scale, Seconds, Sinusoid, Slot, TrackingLoop, Variable, WindowFit,
};
use tap::Tap;

";

/// The modules that this scene needs: its robots' models, and what runs around the step.
fn support<T: Real>(built: &Builder<'_, T>, fields: &Fields) -> Result<String, Error> {
    let (scene, mut text) = (built.scene, String::new());
    if !scene.measures.is_empty() || scene.feeds_back() {
        text = text + MEASURE_IMPORTS + &source!("tap");
    }
    if scene.saves_measures() {
        text += &source!("saved");
    }
    if !scene.sensors.is_empty() {
        text =
            text + "use {load::Load, sensor::Sensor};\n\n" + &source!("load") + &source!("sensor");
    }
    if !scene.inputs.is_empty() {
        text = text + "use motion::Track;\n\n" + &source!("input") + &source!("motion");
    }
    if built.paths.iter().any(Option::is_some) {
        text += &source!("path");
    }
    if scene.robots.iter().any(|robot| robot.compensates_gravity) {
        text += &source!("gravity");
    }
    if !scene.robots.is_empty() {
        text += "/// Each robot as constant data, with the indices of its joints and frames.\npub mod models {\n";
        for (robot, name) in scene.robots.iter().zip(&fields.robots) {
            let model = model::Data {
                model: &robot.urdf.model(&mut Vec::new()),
                precision: scene.precision(),
            }
            .write();
            let model = format!("use super::super::*;\nuse ::kinelet::robot::*;\n\n{model}");
            let lines = model.lines().map(|line| format!("        {line}\n"));
            text += &format!("    pub mod {name} {{\n{}    }}\n", String::from_iter(lines));
        }
        text += "}\n\n";
    }
    Ok(text)
}

/// For each kind of thing, a struct with a field for each, and the scene's field that holds it.
fn groups<T: Real>(built: &Builder<'_, T>, fields: &Fields) -> (String, String) {
    fn members<'a, V, H>(
        items: &'a [V],
        name: fn(&V) -> &String,
        of_type: &'a str,
        variables: &'a [Staged<H>],
    ) -> Vec<[&'a str; 3]> {
        items.iter().zip(variables).map(|(item, it)| [name(item), of_type, &it.code]).collect()
    }
    let scene = built.scene;
    let measures = scene.measures.iter().zip(&built.measures);
    let measures = measures
        .map(|(it, made)| [&it.name, &made.of_type, &made.running.code].map(String::as_str));
    let groups = [
        (
            "Bodies",
            &fields.bodies,
            members(&scene.bodies, |it| &it.name, "BodyHandle", &built.bodies),
        ),
        (
            "Joints",
            &fields.joints,
            members(&scene.joints, |it| &it.name, "JointHandle", &built.joints),
        ),
        (
            "Springs",
            &fields.springs,
            members(&scene.springs, |it| &it.name, "SpringHandle", &built.springs),
        ),
        (
            "Robots",
            &fields.robots,
            members(&scene.robots, |it| &it.name, "RobotHandle", &built.robots),
        ),
        (
            "Couplers",
            &fields.couplers,
            members(&scene.couplers, |it| &it.name, "Coupler<Scalar>", &built.couplers),
        ),
        ("Measures", &fields.measures, measures.collect()),
    ];
    groups.into_iter().map(|(name, fields, members)| group(name, fields, &members)).unzip()
}

/// Each of `members` is a name, a type, and the variable that holds it.
fn group(name: &str, identifiers: &[String], members: &[[&str; 3]]) -> (String, String) {
    let (mut fields, mut values) = (String::new(), String::new());
    for (field, [name, of_type, variable]) in identifiers.iter().zip(members) {
        let comment = if field == name { String::new() } else { format!(" // {name:?}") };
        fields += &format!("\n    pub {field}: {of_type},{comment}");
        values += &format!("\n                {field}: {variable},");
    }
    if !members.is_empty() {
        fields += "\n";
        values += "\n            ";
    }
    let (kind, copy) = (name.to_lowercase(), if name == "Measures" { "" } else { "Copy, " });
    let about = format!("/// The scene's {kind}, by name.\n#[derive(Clone, {copy}Debug)]");
    let list = by_index(name, identifiers, members);
    (
        format!("{about}\npub struct {name} {{{fields}}}\n\n{list}\n\n"),
        format!("\n            {kind}: {name} {{{values}}},"),
    )
}

/// A group's names, and its members by their place among those, for callers that know no field.
fn by_index(name: &str, identifiers: &[String], members: &[[&str; 3]]) -> String {
    let (call, value) = match name {
        "Bodies" => ("get(&self, index: usize) -> Option<BodyHandle>", "self.{}"),
        "Joints" => ("get(&self, index: usize) -> Option<JointHandle>", "self.{}"),
        "Springs" => ("get(&self, index: usize) -> Option<SpringHandle>", "self.{}"),
        "Robots" => ("get(&self, index: usize) -> Option<RobotHandle>", "self.{}"),
        "Couplers" => {
            ("get_mut(&mut self, index: usize) -> Option<&mut Coupler<Scalar>>", "&mut self.{}")
        }
        _ => ("value(&self, index: usize) -> Option<Scalar>", "self.{}.value()"),
    };
    let names = Vec::from_iter(members.iter().map(|[name, ..]| model::text(name))).join(", ");
    let arm = |(i, field): (_, &String)| {
        format!("\n            {i} => Some({}),", value.replace("{}", field))
    };
    let arms = String::from_iter(identifiers.iter().enumerate().map(arm));
    format!(
        "\
impl {name} {{
    /// Their names, in the file's order.
    pub const NAMES: &[&str] = &[{names}];

    /// By its index in [`NAMES`](Self::NAMES).
    pub fn {call} {{
        match index {{{arms}
            _ => None,
        }}
    }}
}}"
    )
}
