//! A scene, running on the host.

use crate::build::{Builder, HostSensor, Listing, Path, Running};
use crate::columns::{Column, JOINT_POSITION, Quantity, Touches};
use crate::columns::{of_body, of_contact, of_coupler, of_energy, of_joint, of_robot};
use crate::runtime::input::{self, Setpoint};
use crate::runtime::motion::Track;
use crate::runtime::saved::Saved;
use crate::runtime::tap::{self, Tap};
use crate::runtime::{gravity, path};
use crate::scene::control::Action;
use crate::scene::input::Signal;
use crate::{Error, Scene};
use bumpalo::Bump;
use kinelet_math::Real;
use kinelet_measure::{Measure, MeasureError};
use kinelet_robot::Robot;
use kinelet_state::{NumericState, StateSize, Word};
use kinelet_world::{
    BodyHandle, ConstantForce, Coupler, Fault, JointHandle, RobotHandle, StepReport, World,
};
use kinelet_world::{Linearization, LinearizationDef, LinearizeError};
use kinelet_world::{RestoreReport, Snapshot, SnapshotError, SnapshotSize};
use std::fmt;

/// The memory that a [`Simulation`] borrows, which grows to fit.
#[derive(Debug, Default)]
pub struct Storage(pub(crate) Bump);

impl Storage {
    /// Empty storage.
    pub fn new() -> Self {
        Self::default()
    }
}

/// A scene's world, built by the same calls as its [generated](Scene::generate) code, so that in
/// the scene's own precision the two give the same bits.
pub struct Simulation<'s, T: Real> {
    pub(crate) scene: &'s Scene,
    pub(crate) world: World<'s, T>,
    pub(crate) bodies: Vec<BodyHandle>,
    pub(crate) joints: Vec<JointHandle>,
    forces: Vec<ConstantForce<T>>,
    pub(crate) robots: Vec<RobotHandle>,
    /// For each robot, the pairs of its links that overlap at the start, and so never meet.
    pub(crate) overlaps: Vec<Vec<[usize; 2]>>,
    couplers: Vec<Coupler<T>>,
    paths: Vec<Option<Path<'s, T>>>,
    sensors: Vec<HostSensor<T>>,
    measures: Vec<Box<dyn Running<T>>>,
    tracks: Vec<[Option<Track<'s, T>>; 3]>,
    /// The first measure that skipped a sample.
    refused: Option<(usize, MeasureError)>,
    /// Gravity compensation's memory, `q` and `tau`.
    scratch: (Vec<Word>, Vec<T>, Vec<T>),
}

impl<'s, T: Real> Simulation<'s, T> {
    /// The scene at its start, in the precision `T`, whichever its file asks for.
    pub fn new(scene: &'s Scene, storage: &'s Storage) -> Result<Self, Error> {
        Self::from_built(Builder::build(scene, &storage.0, Listing::default())?)
    }

    pub(crate) fn from_built(built: Builder<'s, T>) -> Result<Self, Error> {
        let mut simulation = Self {
            scene: built.scene,
            world: built.world.value,
            bodies: built.bodies.iter().map(|body| body.value).collect(),
            joints: built.joints.iter().map(|joint| joint.value).collect(),
            forces: built.forces.iter().map(|force| force.value).collect(),
            robots: built.robots.iter().map(|robot| robot.value).collect(),
            couplers: built.couplers.iter().map(|coupler| coupler.value).collect(),
            paths: built.paths.into_iter().map(|path| Some(path?.value)).collect(),
            measures: built.measures.into_iter().map(|made| made.running.value).collect(),
            sensors: built.sensors.into_iter().map(|(sensor, _)| sensor.value).collect(),
            tracks: built.tracks.into_iter().map(|all| all.map(|it| Some(it?.value))).collect(),
            overlaps: built.overlaps,
            refused: None,
            scratch: Default::default(),
        };
        simulation.measure();
        simulation.skipped_sample().map_or(Ok(simulation), Err)
    }

    /// Advances by the scene's [`step`](Scene::step). After a fault, the state is the last good one.
    pub fn step(&mut self) -> Result<StepReport, Fault> {
        self.control().map_err(Fault::Component)?;
        let lent = &mut (&mut self.forces[..], &mut self.couplers[..]);
        let report = self.world.step_with(self.scene.step(), lent)?;
        self.measure();
        Ok(report)
    }

    fn control(&mut self) -> Result<(), kinelet_world::Error> {
        let scene = self.scene;
        for &action in &scene.actions {
            match action {
                Action::DriveJoint { input, joint } => {
                    let setpoint = self.setpoint(input);
                    input::drive_joint(&mut self.world, self.joints[joint], setpoint)?;
                }
                Action::CompensateGravity { robot } => {
                    let (handle, (words, q, tau)) = (self.robots[robot], &mut self.scratch);
                    let model = self.world.robot(handle)?.model();
                    words.resize(Robot::words_for(&model), Word::UNINIT);
                    q.resize(model.positions(), T::ZERO);
                    tau.resize(model.velocities(), T::ZERO);
                    gravity::compensate(&mut self.world, handle, words, q, tau)?;
                }
                Action::DriveRobot { input, robot, coordinate, adds_gravity } => {
                    let gravity = if adds_gravity { self.scratch.2[coordinate] } else { T::ZERO };
                    let (joint, setpoint) =
                        ((self.robots[robot], coordinate), self.setpoint(input));
                    input::drive_robot(&mut self.world, joint, setpoint, gravity)?;
                }
                Action::FollowPath { coupler } => {
                    let samples = self.paths[coupler].expect("the scene gives it a path");
                    path::follow(
                        &mut self.couplers[coupler],
                        samples,
                        self.world.time(),
                        scene.step(),
                    )?;
                }
            }
        }
        Ok(())
    }

    fn setpoint(&self, input: usize) -> Setpoint<T> {
        [0, 1, 2].map(|k| match self.scene.inputs[input].signals[k] {
            Some(Signal::Column(column)) => Some(self.tap(column).with_rate()),
            _ => Some(self.tracks[input][k]?.during(self.world.time(), self.scene.step())),
        })
    }

    fn tap(&self, quantity: Quantity) -> Tap<T> {
        match quantity {
            Quantity::Measure(earlier) => self.measures[earlier].tap(),
            Quantity::Joint(i, JOINT_POSITION) => {
                Tap::of_joint(self.world.joint(self.joints[i]).ok().map(|it| it.coordinate()))
            }
            column => Tap::real(self.read(column).unwrap_or(T::of(f64::NAN))),
        }
    }

    fn measure(&mut self) {
        self.sensors.iter_mut().for_each(|sensor| sensor.sample(&self.world, self.scene.step()));
        for (index, measure) in self.scene.measures.iter().enumerate() {
            let operands =
                [0, 1].map(|k| measure.of.get(k).map_or(Tap::real(T::ZERO), |&of| self.tap(of)));
            let refused = self.measures[index].sample(self.world.time(), operands).err();
            self.refused = self.refused.or(refused.map(|error| (index, error)));
        }
    }

    fn read(&self, quantity: Quantity) -> Option<T> {
        let world = &self.world;
        match quantity {
            Quantity::Time => Some(world.time().seconds()),
            Quantity::Body(i, k) => of_body::read(k, world.body(self.bodies[i]).ok()?),
            Quantity::LinkVelocity(i, axis, center) => {
                Some(world.body(self.bodies[i]).ok()?.point_velocity(center.map(T::of))[axis])
            }
            Quantity::Contact(i, k) => of_contact::read(k, world, self.bodies[i]),
            Quantity::Joint(i, k) => of_joint::read(k, world.joint(self.joints[i]).ok()?),
            Quantity::Robot { robot, entry, index, multiplier, offset } => {
                let value = of_robot::read(entry, world.robot(self.robots[robot]).ok()?, index)?;
                Some(value * T::of(multiplier) + T::of(offset))
            }
            Quantity::Coupler(i, k) => of_coupler::read(k, world, &self.couplers[i]),
            Quantity::Energy(k) => of_energy::read(k, world),
            Quantity::Sensor(i, k) => Some(self.sensors[i].reading[k]),
            Quantity::Measure(i) => Some(self.measures[i].tap().value()),
            Quantity::TimeOfExtreme(i) => Some(self.measures[i].time()?.seconds()),
        }
    }

    /// The first sample that a measure has skipped, if any has, with that measure's line.
    pub fn skipped_sample(&self) -> Option<Error> {
        let (index, error) = self.refused?;
        let found = self.scene.source.error(&self.scene.measures[index].place, error);
        Some(match error {
            MeasureError::NotCounted => found.with_help("give it a measure of the kind `quantize`"),
            _ => found,
        })
    }

    /// A fault in the scene's own terms: with the name and line of the body, joint or robot.
    pub fn explain(&self, fault: &Fault) -> Error {
        let body = self.bodies.iter().position(|&body| Some(body) == fault.body());
        let joint = self.joints.iter().position(|&joint| Some(joint) == fault.joint());
        let body = body.map(|body| &self.scene.bodies[body].place);
        let robot = self.robots.iter().position(|&robot| Some(robot) == fault.robot());
        let robot = robot.map(|robot| &self.scene.robots[robot].place);
        let seconds = self.world.time().seconds::<f64>();
        let message = format!("fault in the step after t = {seconds} s: {}", fault.explanation());
        match joint.map(|joint| &self.scene.joints[joint].place).or(body).or(robot) {
            Some(place) => self.scene.source.error(place, message),
            None => Error::new(message).in_file(&self.scene.source.path),
        }
    }

    /// A hash of the physical state, the couplers' included, and of the measures' values.
    pub fn hash(&self) -> u64 {
        let size = StateSize::HEADER + StateSize::of(&self.couplers);
        let hash = self.world.hash_with(&self.couplers, &mut vec![Word::UNINIT; size.words::<T>()]);
        let hash = hash.expect("couplers save in the size counted");
        self.measures.iter().fold(hash, |hash, it| tap::mix(hash, it.tap().value()))
    }

    /// The size of a snapshot of this scene.
    pub fn snapshot_size(&self) -> SnapshotSize {
        SnapshotSize::new(&self.world.capacity()).components(StateSize::of(&self.saved()))
    }

    fn saved(&self) -> Vec<Saved<'_, T>> {
        let couplers = self.couplers.iter().map(|coupler| Saved(coupler));
        let sensors = self.sensors.iter().map(|sensor| Saved(sensor));
        let count = if self.scene.saves_measures() { self.measures.len() } else { 0 };
        let measures = self.measures[..count].iter().map(|measure| Saved(measure.state()));
        couplers.chain(sensors).chain(measures).collect()
    }

    /// Saves the world and the couplers. Measures are saved only if the scene has a sensor, or an
    /// input that reads a column.
    pub fn save(&self, snapshot: &mut Snapshot<'_, T>) -> Result<(), SnapshotError> {
        snapshot.save(&self.world, &self.saved())
    }

    /// Restores what this, or the scene's generated code, has saved.
    pub fn restore(
        &mut self,
        snapshot: &mut Snapshot<'_, T>,
    ) -> Result<RestoreReport, SnapshotError> {
        let couplers = self.couplers.iter_mut().map(|it| it as &mut dyn NumericState<T>);
        let sensors = self.sensors.iter_mut().map(|it| it as &mut dyn NumericState<T>);
        let count = if self.scene.saves_measures() { self.measures.len() } else { 0 };
        let measures = self.measures[..count].iter_mut().map(|measure| measure.state_mut());
        let mut parts = Vec::from_iter(couplers.chain(sensors).chain(measures));
        snapshot.restore(&mut self.world, &mut parts)
    }

    /// [`World::linearize_with`] the scene's forces and couplers. A controller's gravity
    /// compensation keeps the value that the last step gave it.
    pub fn linearize<const X: usize, const U: usize>(
        &mut self,
        definition: &LinearizationDef<'_, T>,
    ) -> Result<Linearization<T, X, U>, LinearizeError> {
        let lent = &mut (&mut self.forces[..], &mut self.couplers[..]);
        let words = Linearization::<T, X, U>::words(&self.world.capacity(), StateSize::of(lent));
        self.world.linearize_with(definition, lent, &mut vec![Word::UNINIT; words])
    }

    /// The world, to read.
    pub fn world(&self) -> &World<'s, T> {
        &self.world
    }

    /// The world, to change between steps.
    pub fn world_mut(&mut self) -> &mut World<'s, T> {
        &mut self.world
    }

    /// The scene's bodies by name, in the file's order, then its robots' links as `robot/link`.
    pub fn bodies(&self) -> impl Iterator<Item = (&'s str, BodyHandle)> {
        self.scene.bodies.iter().map(|body| body.name.as_str()).zip(self.bodies.iter().copied())
    }

    /// The scene's joints by name, in the file's order.
    pub fn joints(&self) -> impl Iterator<Item = (&'s str, JointHandle)> {
        self.scene.joints.iter().map(|joint| joint.name.as_str()).zip(self.joints.iter().copied())
    }

    /// The scene's robots by name, in the file's order.
    pub fn robots(&self) -> impl Iterator<Item = (&'s str, RobotHandle)> {
        self.scene.robots.iter().map(|robot| robot.name.as_str()).zip(self.robots.iter().copied())
    }

    /// The scene's couplers by name, in the file's order.
    pub fn couplers(&self) -> impl Iterator<Item = (&'s str, &Coupler<T>)> {
        self.scene.couplers.iter().map(|coupler| coupler.name.as_str()).zip(&self.couplers)
    }

    /// A coupler by name, to move its hand if the scene gives it no path.
    pub fn coupler_mut(&mut self, name: &str) -> Option<&mut Coupler<T>> {
        self.couplers.get_mut(self.scene.couplers.iter().position(|it| it.name == name)?)
    }

    /// The present value of the column with this index, unless its body or joint has been removed.
    pub fn value(&self, column: usize) -> Option<T> {
        self.read(self.columns().get(column)?.quantity)
    }

    /// What a run records, apart from the time.
    pub fn columns(&self) -> &[Column] {
        &self.scene.columns
    }

    /// The present value of each of the [`columns`](Self::columns); NaN for one whose body or joint
    /// has been removed.
    pub fn row(&self) -> impl Iterator<Item = T> {
        let touches = Touches::new(&self.world);
        self.columns().iter().map(move |column| match column.quantity {
            Quantity::Contact(body, entry) => touches.read(entry, self.bodies[body]),
            quantity => self.read(quantity).unwrap_or(T::of(f64::NAN)),
        })
    }
}

impl<T: Real> fmt::Debug for Simulation<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Simulation");
        debug.field("scene", &self.scene.source.path).field("world", &self.world).finish()
    }
}
