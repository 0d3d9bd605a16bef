//! A scene, running on the host.

use crate::build::{Builder, Listing};
use crate::columns::{self, Column, Touches};
use crate::{Error, Scene};
use bumpalo::Bump;
use kinelet_math::Real;
use kinelet_world::{BodyHandle, ConstantForce, Fault, JointHandle, StepReport, World};
use std::fmt;

/// The memory that a [`Simulation`] borrows, which grows to fit.
#[derive(Debug, Default)]
pub struct Storage(Bump);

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
    columns: Vec<Column<T>>,
}

impl<'s, T: Real> Simulation<'s, T> {
    /// The scene at its start, in the precision `T`, whichever its file asks for.
    pub fn new(scene: &'s Scene, storage: &'s Storage) -> Result<Self, Error> {
        Builder::build(scene, &storage.0, Listing::default()).map(Self::from_built)
    }

    pub(crate) fn from_built(built: Builder<'s, T>) -> Self {
        let scene = built.scene;
        let bodies = Vec::from_iter(built.bodies.iter().map(|body| body.value));
        let joints = Vec::from_iter(built.joints.iter().map(|joint| joint.value));
        Self {
            scene,
            world: built.world.value,
            columns: columns::all(scene, &bodies, &joints),
            forces: built.forces.iter().map(|force| force.value).collect(),
            bodies,
            joints,
        }
    }

    /// Advances by the scene's [`step`](Scene::step). After a fault, the state is the last good one.
    pub fn step(&mut self) -> Result<StepReport, Fault> {
        self.world.step_with(self.scene.step(), &mut self.forces[..])
    }

    /// A fault in the scene's own terms: with the name and line of the body or joint.
    pub fn explain(&self, fault: &Fault) -> Error {
        let body = self.bodies.iter().position(|&body| Some(body) == fault.body());
        let joint = self.joints.iter().position(|&joint| Some(joint) == fault.joint());
        let body = body.map(|body| &self.scene.bodies[body].place);
        let seconds = self.world.time().seconds::<f64>();
        let message = format!("fault in the step after t = {seconds} s: {}", fault.explanation());
        match joint.map(|joint| &self.scene.joints[joint].place).or(body) {
            Some(place) => self.scene.source.error(place, message),
            None => Error::new(message).in_file(&self.scene.source.path),
        }
    }

    /// A hash of the physical state.
    pub fn hash(&self) -> u64 {
        self.world.hash()
    }

    /// The world, to read.
    pub fn world(&self) -> &World<'s, T> {
        &self.world
    }

    /// The world, to change between steps.
    pub fn world_mut(&mut self) -> &mut World<'s, T> {
        &mut self.world
    }

    /// The scene's bodies by name, in the file's order.
    pub fn bodies(&self) -> impl Iterator<Item = (&'s str, BodyHandle)> {
        self.scene.bodies.iter().map(|body| body.name.as_str()).zip(self.bodies.iter().copied())
    }

    /// The scene's joints by name, in the file's order.
    pub fn joints(&self) -> impl Iterator<Item = (&'s str, JointHandle)> {
        self.scene.joints.iter().map(|joint| joint.name.as_str()).zip(self.joints.iter().copied())
    }

    /// What a run records, apart from the time.
    pub fn columns(&self) -> &[Column<T>] {
        &self.columns
    }

    /// The present value of each of the [`columns`](Self::columns); NaN for one whose body or joint
    /// has been removed.
    pub fn row(&self) -> impl Iterator<Item = T> {
        let touches = Touches::new(&self.world);
        self.columns
            .iter()
            .map(move |column| column.read(&self.world, &touches).unwrap_or(T::of(f64::NAN)))
    }
}

impl<T: Real> fmt::Debug for Simulation<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Simulation");
        debug.field("scene", &self.scene.source.path).field("world", &self.world).finish()
    }
}
