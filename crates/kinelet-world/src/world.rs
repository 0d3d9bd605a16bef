//! The world itself: its pools, its clock, and what applies to all of it.

use core::fmt;

use kinelet_math::{Real, Vector3};
use kinelet_state::{Arena, Time, Word};

use crate::body::{Body, Implicit};
use crate::contact::Contacts;
use crate::energy::EnergyLimit;
use crate::error::finite;
use crate::joint::{Joint, Strain};
use crate::pool::{Slots, Stack};
use crate::robot::Robots;
use crate::solve::{Demand, Factors, Rows};
use crate::spring::Spring;
use crate::step::Hook;
use crate::{Capacity, Error, Fault, Pool, Settings, StepReport};

/// Bodies, robots, joints, springs and colliders in one block of the caller's memory, and their clock.
///
/// Units are SI. Gravity starts as 9.81 m/s² along −z.
pub struct World<'m, T: Real> {
    pub(crate) bodies: Slots<'m, Body<T>>,
    pub(crate) joints: Slots<'m, Joint<T>>,
    pub(crate) springs: Slots<'m, Spring<T>>,
    pub(crate) implicit: Stack<'m, Implicit<T>>,
    pub(crate) contacts: Contacts<'m, T>,
    pub(crate) robots: Robots<'m, T>,
    pub(crate) factors: Factors<'m, T>,
    pub(crate) rows: Rows<'m, T>,
    /// Scratch for lent components' auxiliary variables and their rates.
    pub(crate) auxiliary: &'m mut [T],
    pub(crate) capacity: Capacity,
    /// The most that the world's own joints and springs can ask of `rows` in a substep.
    pub(crate) demand: Demand,
    /// How many of the joints are gears.
    pub(crate) gears: u32,
    /// How many are on robots' links.
    pub(crate) linked_joints: u32,
    pub(crate) joint_hook: Option<Hook<'m, T>>,
    pub(crate) spring_hook: Option<Hook<'m, T>>,
    pub(crate) kinematic_hook: Option<Hook<'m, T>>,
    /// The work of the step so far.
    pub(crate) report: StepReport,
    /// The substep in progress, from 1.
    pub(crate) substep_number: u16,
    /// The most sweeps for the solve in progress.
    pub(crate) sweep_limit: u32,
    #[cfg(feature = "std")]
    pub(crate) stopwatch: Option<crate::profile::Stopwatch>,
    pub(crate) settings: Settings<T>,
    pub(crate) energy_limit: Option<EnergyLimit<'m, T>>,
    pub(crate) gravity: Vector3<T>,
    pub(crate) time: Time,
    /// The length of the last substep, s; zero if there is nothing to start from.
    pub(crate) last_seconds: T,
    /// What turns the last substep's forces into this one's first guess. It is at most twice the
    /// last substep, since a very short one reports huge forces for closing tiny gaps.
    pub(crate) warm_seconds: T,
    /// The same over the last substep's length, for its impulses. Kept only where there are joints.
    pub(crate) warmth: T,
    pub(crate) strain: Strain<T>,
    pub(crate) fault: Option<Fault>,
    /// Whether the caller has set a pose since the joints' coordinates were last measured.
    pub(crate) moved: bool,
    /// Whether any joint has a direct force input in this step.
    pub(crate) joint_inputs: bool,
}

impl<'m, T: Real> World<'m, T> {
    /// An empty world in `memory`, which must have at least `capacity.words::<T>()` words.
    pub fn new(memory: &'m mut [Word], capacity: Capacity) -> Result<Self, Error> {
        let given = memory.len();
        Rows::<T>::check_room(&capacity)?;
        // Nothing borrows the world here, which would cost a copy of it on the stack.
        Self::cut(&mut Arena::new(memory), capacity)
            .ok_or_else(|| Error::Memory { needed: capacity.words::<T>(), given })
    }

    fn cut(arena: &mut Arena<'m>, capacity: Capacity) -> Option<Self> {
        let mut bodies = Slots::new(arena, capacity.size(Pool::Bodies) + 1, Body::GROUND)?;
        bodies.insert(&Body::GROUND)?;
        Some(Self {
            bodies,
            joints: Slots::new(arena, capacity.size(Pool::Joints), Joint::BLANK)?,
            springs: Slots::new(arena, capacity.size(Pool::Springs), Spring::BLANK)?,
            implicit: Stack::new(arena, capacity.size(Pool::ImplicitBodies), Implicit::BLANK)?,
            contacts: Contacts::new(arena, &capacity)?,
            robots: Robots::new(arena, &capacity)?,
            factors: Factors::new(arena, &capacity)?,
            rows: Rows::new(arena, &capacity)?,
            auxiliary: arena.take(2 * capacity.size(Pool::AuxiliaryVariables), T::ZERO)?,
            capacity,
            demand: Demand::NONE,
            gears: 0,
            linked_joints: 0,
            joint_hook: None,
            spring_hook: None,
            report: StepReport::default(),
            substep_number: 0,
            sweep_limit: 0,
            #[cfg(feature = "std")]
            stopwatch: None,
            settings: Settings::new(),
            energy_limit: None,
            gravity: Vector3::new(T::ZERO, T::ZERO, T::of(-9.81)),
            time: Time::ZERO,
            last_seconds: T::ZERO,
            warm_seconds: T::ZERO,
            warmth: T::ZERO,
            strain: Strain::NONE,
            fault: None,
            moved: false,
            kinematic_hook: None,
            joint_inputs: false,
        })
    }

    /// The sum of the steps that succeeded.
    pub fn time(&self) -> Time {
        self.time
    }

    /// The acceleration of gravity, m/s², in world axes.
    pub fn gravity(&self) -> Vector3<T> {
        self.gravity
    }

    /// Sets [`gravity`](Self::gravity), until it is changed.
    pub fn set_gravity(&mut self, gravity: impl Into<Vector3<T>>) -> Result<(), Error> {
        let gravity = gravity.into();
        finite(&gravity, "gravity")?;
        self.robots.stale |= gravity != self.gravity;
        self.gravity = gravity;
        Ok(())
    }

    /// How steps are solved.
    pub fn settings(&self) -> Settings<T> {
        self.settings
    }

    /// Sets how steps are solved, until it is changed.
    pub fn set_settings(&mut self, settings: Settings<T>) -> Result<(), Error> {
        settings.check()?;
        self.settings = settings;
        Ok(())
    }

    /// The fault that is holding the world still, if there is one.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Lets steps run again, from the last good state. Inputs that last one step and were given
    /// before this call are dropped. Does nothing if there is no fault.
    pub fn clear_fault(&mut self) {
        if self.fault.take().is_some() {
            self.bodies.iter_mut().for_each(|(_, body)| body.drop_inputs());
        }
    }

    /// The capacity that the world was made with.
    pub fn capacity(&self) -> Capacity {
        self.capacity
    }

    /// The least capacity in which the calls that built this world, in the same order, succeed.
    /// What is reserved for lent components, contacts, events and pairs is kept as it is.
    pub fn capacity_needed(&self) -> Capacity {
        let points = self.capacity.size(Pool::Contacts);
        let mut needed = self
            .capacity
            .bodies(self.bodies.extent() as usize - 1)
            .joints(self.joints.extent() as usize)
            .springs(self.springs.extent() as usize)
            .colliders(self.contacts.colliders.extent() as usize)
            .contacts(points)
            .with(Pool::TurningContacts, if self.contacts.rolls { points } else { 0 });
        let solver = self.factors.peaks().into_iter().chain(self.rows.peaks());
        for (pool, size) in solver.chain(self.robots.peaks()) {
            needed = needed.with(pool, size);
        }
        needed
    }
}

impl<T: Real> fmt::Debug for World<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("time", &self.time)
            .field("bodies", &(self.bodies.count() - 1))
            .field("joints", &self.joints.count())
            .field("fault", &self.fault)
            .finish_non_exhaustive()
    }
}
