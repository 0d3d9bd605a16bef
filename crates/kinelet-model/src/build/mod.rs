//! From a scene's description to a world, and to the Rust that builds the same world. There is a
//! module for each kind of table, as in [`scene`](crate::scene).

mod appearance;
mod body;
mod contact;
mod coupler;
pub(crate) mod fixture;
mod force;
mod input;
mod joint;
mod listing;
mod measure;
mod reach;
mod robot;
mod sensor;
mod shape;
pub(crate) mod staged;

use crate::limits::WORLD_BYTES;
use crate::runtime::motion::Track;
use crate::scene::names::End;
use crate::source::Place;
use crate::{Error, Scene};
use bumpalo::Bump;
use contact::Overlaps;
pub(crate) use coupler::Path;
use kinelet_math::Real;
use kinelet_state::Word;
use kinelet_world::{
    BodyHandle, Capacity, ConstantForce, Coupler, JointHandle, Pool, RobotHandle, Settings,
    SpringHandle, World,
};
pub(crate) use listing::Listing;
pub(crate) use measure::{Made, Running};
use reach::Reach;
pub(crate) use sensor::HostSensor;
use shape::Shapes;
use staged::{Staged, call, chain, plain, real, vector};
use std::collections::HashSet;
use std::fmt::Display;

/// A world in the making. Each list is in the scene's order.
pub(crate) struct Builder<'s, T: Real> {
    pub(crate) scene: &'s Scene,
    storage: &'s Bump,
    reach: Reach,
    shapes: Shapes<'s, T>,
    /// Shapes in `f64`, which are used only to find mass properties.
    shapes_in_f64: Shapes<'s, f64>,
    pub(crate) world: Staged<World<'s, T>>,
    pub(crate) listing: Listing,
    pub(crate) bodies: Vec<Staged<BodyHandle>>,
    pub(crate) joints: Vec<Staged<JointHandle>>,
    pub(crate) springs: Vec<Staged<SpringHandle>>,
    pub(crate) forces: Vec<Staged<ConstantForce<T>>>,
    pub(crate) robots: Vec<Staged<RobotHandle>>,
    pub(crate) overlaps: Overlaps,
    pub(crate) couplers: Vec<Staged<Coupler<T>>>,
    /// One for each coupler.
    pub(crate) paths: Vec<Option<Staged<Path<'s, T>>>>,
    /// Each with the count of its loads.
    pub(crate) sensors: Vec<(Staged<HostSensor<T>>, usize)>,
    pub(crate) measures: Vec<Made<T>>,
    /// For each input, those of its signals that are tracks.
    pub(crate) tracks: Vec<[Option<Staged<Track<'s, T>>>; 3]>,
}

/// Why building stopped.
enum Stop {
    Mistake(Error),
    Full(Pool, usize),
}

impl<'s, T: Real> Builder<'s, T> {
    /// Builds the scene in the least capacity that holds it.
    pub(crate) fn build(
        scene: &'s Scene,
        storage: &'s Bump,
        listing: Listing,
    ) -> Result<Self, Error> {
        let reach = Reach::of(scene);
        let mut capacity = Capacity::new()
            .colliders(reach.colliders())
            .contacts(reach.points(scene))
            .turning_contacts(0)
            .pairs(scene.pairs.len())
            .bodies(scene.bodies.len())
            .joints(scene.joints.len())
            .springs(scene.springs.len())
            .implicit_bodies(
                HashSet::<usize>::from_iter(scene.couplers.iter().map(|it| it.body)).len(),
            );
        for robot in &scene.robots {
            capacity = capacity.robot(&robot.urdf.model::<T>(&mut Vec::new()));
        }
        // Only a trial can tell how many links, loops, limits and motors there are.
        let (least, overlaps) = loop {
            match Builder::<T>::attempt(scene, &Bump::new(), Listing::default(), capacity, None) {
                Ok(trial) => break (trial.world.value.capacity_needed(), trial.overlaps),
                Err(Stop::Full(pool, needed)) => capacity = grown::<T>(capacity, pool, needed),
                Err(Stop::Mistake(error)) => return Err(error),
            }
        };
        Self::attempt(scene, storage, listing, least, Some(&overlaps)).map_err(|stop| match stop {
            Stop::Mistake(error) => error,
            Stop::Full(pool, _) => Error::new(format!("the world miscounted its {pool}; a bug")),
        })
    }

    fn attempt(
        scene: &'s Scene,
        storage: &'s Bump,
        listing: Listing,
        capacity: Capacity,
        overlaps: Option<&Overlaps>,
    ) -> Result<Self, Stop> {
        if !fits::<T>(capacity) {
            let help = "use a lower `max_contacts`, or fewer shapes that can touch, limits and motors \
                        in large mechanisms";
            let error = Error::new(format!("it needs over {} GiB of memory", WORLD_BYTES >> 30));
            return Err(Stop::Mistake(error.with_help(help).in_file(&scene.source.path)));
        }
        let words = capacity.words::<T>();
        let world = World::new(storage.alloc_slice_fill_copy(words, Word::UNINIT), capacity);
        let mut builder = Self {
            scene,
            storage,
            reach: Reach::of(scene),
            shapes: Shapes::new(scene, storage),
            shapes_in_f64: Shapes::exact(scene, storage),
            world: Staged::new(world.map_err(refused(scene, &Place::default()))?, "world"),
            listing,
            bodies: Vec::new(),
            joints: Vec::new(),
            springs: Vec::new(),
            forces: Vec::new(),
            robots: Vec::new(),
            overlaps: Vec::new(),
            couplers: Vec::new(),
            paths: Vec::new(),
            sensors: Vec::new(),
            measures: Vec::new(),
            tracks: Vec::new(),
        };
        builder.add_settings()?;
        builder.add_robots()?;
        builder.add_bodies()?;
        builder.add_pairs()?;
        builder.add_joints()?;
        builder.exclude_overlaps(overlaps)?;
        builder.add_springs()?;
        builder.add_forces();
        builder.add_couplers()?;
        builder.add_sensors();
        builder.add_measures();
        builder.add_tracks();
        Ok(builder)
    }

    fn add_settings(&mut self) -> Result<(), Stop> {
        let (solver, world) = (&self.scene.solver, &mut self.world);
        let refused = refused(self.scene, &solver.place);
        let set = call!(world.set_gravity(vector(self.scene.gravity)));
        self.listing.run(set.question().map_err(&refused)?);
        let settings = chain!(
            call!(Settings::new()),
            substeps: Some(plain(self.scene.substeps)),
            max_substeps: solver.max_substeps.map(plain),
            iterations: solver.iterations.map(plain),
            step_tolerance: solver.step_tolerance.map(real),
            solver_tolerance: solver.solver_tolerance.map(real),
            gap_tolerance: solver.gap_tolerance.map(real),
            gap_limit: solver.gap_limit.map(real),
            push_out_speed: solver.push_out_speed.map(real),
        );
        let settings = self.listing.bind("settings", settings);
        self.listing.run(call!(world.set_settings(settings)).question().map_err(&refused)?);
        Ok(())
    }

    fn end(&self, end: End) -> Staged<BodyHandle> {
        match end {
            Some(body) => self.bodies[body].clone(),
            None => Staged::new(BodyHandle::WORLD, "BodyHandle::WORLD"),
        }
    }
}

fn fits<T: Real>(capacity: Capacity) -> bool {
    capacity.words::<T>() <= WORLD_BYTES / size_of::<Word>()
}

/// With room for what is `needed`, and for four times what there was, since each trial starts afresh;
/// or else for as much as fits. If even that is short, the next trial is refused at once.
fn grown<T: Real>(capacity: Capacity, pool: Pool, needed: usize) -> Capacity {
    let needed = needed.max(capacity.size(pool) + 1);
    let spare = capacity.size(pool).saturating_mul(4).saturating_sub(needed);
    let (mut size, mut stride) = (needed, spare / 2 + 1);
    while stride > 0 {
        size += if fits::<T>(capacity.with(pool, size + stride)) { stride } else { 0 };
        stride /= 2;
    }
    capacity.with(pool, size)
}

/// Puts the world's refusal at the place in the file that caused it.
fn refused(scene: &Scene, place: &Place) -> impl Fn(kinelet_world::Error) -> Stop {
    move |error| match error {
        kinelet_world::Error::Full { pool, needed, .. } => Stop::Full(pool, needed),
        _ => mistake(scene, place)(error),
    }
}

/// Puts any other error at the place in the file that caused it.
fn mistake<E: Display>(scene: &Scene, place: &Place) -> impl Fn(E) -> Stop {
    move |error| Stop::Mistake(scene.source.error(place, error))
}
