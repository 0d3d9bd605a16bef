//! The world itself: its pools, its clock, and what applies to all of it.

use core::fmt;

use kinelet_math::{Real, Vector3};
use kinelet_solver::proximal::Proximal;
use kinelet_state::{Arena, Time, Word};

use crate::body::Bodies;
use crate::contact::Contacts;
use crate::energy::EnergyLimit;
use crate::error::finite;
use crate::lent::LentRows;
use crate::mechanisms::Mechanisms;
use crate::step::Control;
use crate::{Capacity, Error, Fault, Pool, Settings};

/// Bodies, robots, joints, springs and colliders in one block of the caller's memory, and their clock.
///
/// Units are SI. Gravity starts as 9.81 m/s² along −z.
pub struct World<'m, T: Real> {
    pub(crate) bodies: Bodies<'m, T>,
    pub(crate) mechanisms: Mechanisms<'m, T>,
    pub(crate) contacts: Contacts<'m, T>,
    pub(crate) lent: LentRows<'m, T>,
    pub(crate) solver: Proximal<'m, T>,
    /// Scratch for lent components' auxiliary variables and their rates.
    pub(crate) auxiliary: &'m mut [T],
    pub(crate) capacity: Capacity,
    #[cfg(feature = "std")]
    pub(crate) stopwatch: Option<crate::profile::Stopwatch>,
    pub(crate) settings: Settings<T>,
    pub(crate) control: Control<T>,
    pub(crate) energy_limit: Option<EnergyLimit<'m, T>>,
    pub(crate) gravity: Vector3<T>,
    pub(crate) time: Time,
    pub(crate) fault: Option<Fault>,
    /// Whether any pose has changed since the joints' travels were last measured.
    pub(crate) moved: bool,
}

impl<'m, T: Real> World<'m, T> {
    /// An empty world in `memory`, which must have at least `capacity.words::<T>()` words.
    pub fn new(memory: &'m mut [Word], capacity: Capacity) -> Result<Self, Error> {
        let given = memory.len();
        // Nothing borrows the world here, which would cost a copy of it on the stack.
        Self::cut(&mut Arena::new(memory), capacity)
            .ok_or_else(|| Error::Memory { needed: capacity.words::<T>(), given })
    }

    fn cut(arena: &mut Arena<'m>, capacity: Capacity) -> Option<Self> {
        Some(Self {
            bodies: Bodies::new(arena, &capacity)?,
            mechanisms: Mechanisms::new(arena, &capacity)?,
            contacts: Contacts::new(arena, &capacity)?,
            lent: LentRows::new(arena, &capacity)?,
            solver: Proximal::new(arena, capacity.solver())?,
            auxiliary: arena.take(2 * capacity.size(Pool::AuxiliaryVariables), T::ZERO)?,
            capacity,
            #[cfg(feature = "std")]
            stopwatch: None,
            settings: Settings::new(),
            control: Control::FRESH,
            energy_limit: None,
            gravity: Vector3::new(T::ZERO, T::ZERO, T::of(-9.81)),
            time: Time::ZERO,
            fault: None,
            moved: false,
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
        self.mechanisms.forest.is_continuous &= gravity == self.gravity;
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
        let needed = self
            .capacity
            .bodies(self.bodies.links + self.bodies.most_others)
            .links(self.bodies.links)
            .colliders(self.contacts.colliders.extent() as usize)
            .contacts(points)
            .turning_contacts(if self.contacts.resist_turning() { points } else { 0 });
        self.mechanisms.needs(needed)
    }
}

impl<T: Real> fmt::Debug for World<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("time", &self.time)
            .field("bodies", &(self.bodies.count() - 1))
            .field("joints", &self.mechanisms.joints.count())
            .field("fault", &self.fault)
            .finish_non_exhaustive()
    }
}
