//! How much a world can hold, and the memory that takes.

use core::fmt;

use kinelet_math::Real;
use kinelet_robot::Model;
use kinelet_solver::proximal::ProximalSize;
use kinelet_state::Arena;

use crate::Error;
use crate::body::Bodies;
use crate::contact::Contacts;
use crate::forest::DEEPEST;
use crate::lent::LentRows;
use crate::mechanisms::Mechanisms;
use crate::robot::{count_axes, depth};

macro_rules! pools {
    ($($(#[$doc:meta])* $name:ident $text:literal,)*) => {
        /// One of the fixed-size pools that a world cuts from its memory.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Pool {
            $($(#[$doc])* $name,)*
        }

        impl Pool {
            /// Every pool.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        impl fmt::Display for Pool {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$name => $text,)*
                })
            }
        }
    };
}

pools! {
    /// See [`Capacity::bodies`].
    Bodies "bodies",
    /// See [`Capacity::links`].
    Links "links",
    /// See [`Capacity::joints`].
    Joints "joints",
    /// See [`Capacity::loops`].
    Loops "loops",
    /// See [`Capacity::drives`].
    Drives "limits, motors, frictions and gears",
    /// See [`Capacity::springs`].
    Springs "springs",
    /// See [`Capacity::lent_rows`].
    LentRows "lent rows",
    /// See [`Capacity::implicit_bodies`].
    ImplicitBodies "implicit bodies",
    /// See [`Capacity::auxiliary_variables`].
    AuxiliaryVariables "auxiliary variables",
    /// See [`Capacity::colliders`].
    Colliders "colliders",
    /// See [`Capacity::contacts`].
    Contacts "contact points",
    /// See [`Capacity::turning_contacts`].
    TurningContacts "contact points that resist turning",
    /// See [`Capacity::contact_events`].
    ContactEvents "contact events",
    /// See [`Capacity::pairs`].
    Pairs "pairs of bodies",
    /// See [`Capacity::robot`], which sets this and the next five.
    Robots "robots",
    /// The entries of all robots' `q`.
    RobotPositions "robot positions",
    /// The entries of all robots' `v`.
    RobotVelocities "robot velocities",
    /// The moving joints of all robots, mimic joints included: six for a floating one.
    RobotAxes "robot axes",
    /// The moving bodies of all robots.
    RobotBodies "robot bodies",
    /// The most axes between any robot's body and the ground.
    RobotDepth "axes in one limb of a robot",
}

/// No pool is larger, which keeps every index within 31 bits.
const LARGEST: usize = (1 << 30) - 1;
const UNSET: u32 = u32::MAX;

/// The sizes of a world's pools.
///
/// Set the counts of what you will add; the solver's memory follows from them. If one is too small,
/// adding fails with the size needed. To spend no more than a finished world needs, see
/// [`World::capacity_needed`](crate::World::capacity_needed).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    sizes: [u32; Pool::ALL.len()],
}

impl Capacity {
    /// Room for nothing.
    pub const fn new() -> Self {
        Self { sizes: [UNSET; Pool::ALL.len()] }
    }

    /// Room for `count` bodies, not counting [`BodyHandle::WORLD`](crate::BodyHandle::WORLD).
    pub const fn bodies(self, count: usize) -> Self {
        self.with(Pool::Bodies, count)
    }

    /// Keeps `count` of the [`bodies`](Self::bodies) for robots' links, which need no room in the solver. By
    /// default none is kept, and links take any.
    pub const fn links(self, count: usize) -> Self {
        self.with(Pool::Links, count)
    }

    /// Room for `count` joints.
    pub const fn joints(self, count: usize) -> Self {
        self.with(Pool::Joints, count)
    }

    /// Room for `count` of the joints to close a loop: those between bodies that other joints or the
    /// ground already connect, distance joints, and joints to kinematic bodies. By default all may.
    pub const fn loops(self, count: usize) -> Self {
        self.with(Pool::Loops, count)
    }

    /// Room for `count` things that act along joints, those of robots included: each pair of limits,
    /// motor, dry friction, joint spring and gear counts one. By default every joint may have all.
    pub const fn drives(self, count: usize) -> Self {
        self.with(Pool::Drives, count)
    }

    /// Room for `count` springs.
    pub const fn springs(self, count: usize) -> Self {
        self.with(Pool::Springs, count)
    }

    /// Room for the rows that lent components add in one substep.
    pub const fn lent_rows(self, count: usize) -> Self {
        self.with(Pool::LentRows, count)
    }

    /// Room for the bodies that lent components give a stiffness or damping in one substep.
    pub const fn implicit_bodies(self, count: usize) -> Self {
        self.with(Pool::ImplicitBodies, count)
    }

    /// Room to advance the auxiliary variables of lent components.
    pub const fn auxiliary_variables(self, count: usize) -> Self {
        self.with(Pool::AuxiliaryVariables, count)
    }

    /// Room for `count` colliders.
    pub const fn colliders(self, count: usize) -> Self {
        self.with(Pool::Colliders, count)
    }

    /// Room for `count` contact points: up to four for each pair of convex shapes that touch or are
    /// about to. By default eight for each collider. When there are more, the step keeps the deepest
    /// and [reports](crate::StepReport::dropped_contacts) the rest.
    pub const fn contacts(self, count: usize) -> Self {
        self.with(Pool::Contacts, count)
    }

    /// Room for rolling and spinning friction at `count` contact points: all of them, which is the
    /// default, or none if no material has any.
    pub const fn turning_contacts(self, count: usize) -> Self {
        self.with(Pool::TurningContacts, count)
    }

    /// Room for `count` unread [contact events](crate::World::next_contact_event). With none, the
    /// default, no events are kept.
    pub const fn contact_events(self, count: usize) -> Self {
        self.with(Pool::ContactEvents, count)
    }

    /// Room for `count` pairs of bodies that have a [material](crate::World::set_pair_material) of
    /// their own or are [excluded](crate::World::exclude_pair).
    pub const fn pairs(self, count: usize) -> Self {
        self.with(Pool::Pairs, count)
    }

    /// Room for one more robot, of this model. The links that you give bodies count among
    /// [`bodies`](Self::bodies).
    pub const fn robot<T: Real>(self, model: &Model<'_, T>) -> Self {
        self.more(Pool::Robots, 1)
            .more(Pool::RobotPositions, model.positions())
            .more(Pool::RobotVelocities, model.velocities())
            .more(Pool::RobotAxes, count_axes(model))
            .more(Pool::RobotBodies, model.bodies().len())
            .at_least(Pool::RobotDepth, depth(model))
    }

    pub(crate) const fn without_robots(mut self) -> Self {
        let mut pool = Pool::Robots as usize;
        while pool <= Pool::RobotDepth as usize {
            (self.sizes[pool], pool) = (UNSET, pool + 1);
        }
        self
    }

    const fn more(self, pool: Pool, count: usize) -> Self {
        self.with(pool, self.given(pool).saturating_add(count))
    }

    const fn at_least(self, pool: Pool, count: usize) -> Self {
        self.more(pool, count.saturating_sub(self.given(pool)))
    }

    pub(crate) fn holds(&self, pool: Pool, needed: usize) -> Result<(), Error> {
        if needed <= self.size(pool) { Ok(()) } else { Err(Error::Full { pool, needed }) }
    }

    /// Sets the size of any pool.
    pub const fn with(mut self, pool: Pool, size: usize) -> Self {
        self.sizes[pool as usize] = smaller(size, LARGEST) as u32;
        self
    }

    /// The size of a pool: as set, or its default.
    pub const fn size(&self, pool: Pool) -> usize {
        match (self.sizes[pool as usize], pool) {
            // A copy, or the optimiser would no longer know the other sizes.
            (UNSET, Pool::Contacts | Pool::TurningContacts | Pool::Loops | Pool::Drives) => {
                { *self }.default_size(pool)
            }
            _ => self.given(pool),
        }
    }

    #[inline(never)]
    const fn default_size(&self, pool: Pool) -> usize {
        let joints = self.given(Pool::Joints);
        let default = match pool {
            Pool::Contacts => self.given(Pool::Colliders).saturating_mul(8),
            Pool::TurningContacts => self.size(Pool::Contacts),
            Pool::Loops => joints,
            Pool::Drives => (3 * joints).saturating_add(4 * self.given(Pool::RobotVelocities)),
            _ => 0,
        };
        smaller(default, LARGEST)
    }

    /// The most bodies that can have a joint or a spring.
    pub(crate) const fn attached_bodies(&self) -> usize {
        smaller(self.size(Pool::Bodies), 2 * (self.size(Pool::Joints) + self.size(Pool::Springs)))
    }

    /// Room for every row that a world of this capacity can have, whichever joints act.
    pub(crate) const fn solver(&self) -> ProximalSize {
        let (joints, drives) = (self.size(Pool::Joints), self.size(Pool::Drives));
        let (axes, limb) = (self.size(Pool::RobotAxes), self.size(Pool::RobotDepth));
        let freedoms = self.size(Pool::RobotVelocities);
        let bodies = self.size(Pool::Bodies).saturating_sub(self.size(Pool::Links));
        let velocities = bodies.saturating_mul(6).saturating_add(axes);
        // The rows, each with a Jacobian of its own, that act on two bodies.
        let between = (3 * self.size(Pool::Springs))
            .saturating_add(self.size(Pool::LentRows) + axes.saturating_sub(freedoms))
            .saturating_add(self.size(Pool::Contacts) + self.size(Pool::TurningContacts));
        let mut loops = self.size(Pool::Loops);
        if joints > DEEPEST
            && (loops > 0 || drives > 0 || between > 0 || self.size(Pool::Colliders) > 0)
        {
            // Any joint of a deep tree may be where it is cut.
            loops = joints;
        }
        // A path from a body to the ground starts with a floating root or a robot's limb.
        let root = if limb > 6 { limb } else { 6 };
        let pair = smaller(2 * root + 3 * smaller(joints, 2 * DEEPEST), velocities);
        let gear = smaller(2 * pair, velocities);
        let entries = pair
            .saturating_mul(between.saturating_add(2 * loops))
            .saturating_add(gear.saturating_mul(smaller(drives + loops, joints)))
            .saturating_add(limb.saturating_mul(smaller(drives, freedoms)));
        let rows = between.saturating_add(3 * loops).saturating_add(drives);
        // The newest row needs room for the entries that its paths share, until they are merged.
        let spare =
            if rows > 0 { (root + 3 * smaller(joints, DEEPEST)).saturating_mul(3) } else { 0 };
        ProximalSize::new(velocities, rows, entries.saturating_add(spare))
    }

    const fn given(&self, pool: Pool) -> usize {
        match self.sizes[pool as usize] {
            UNSET => 0,
            size => size as usize,
        }
    }

    /// The number of [`Word`](kinelet_state::Word)s that a `World<T>` of this capacity needs.
    /// It differs between targets and releases, so always ask.
    pub const fn words<T: Real>(&self) -> usize {
        Bodies::<T>::words(self)
            .saturating_add(Mechanisms::<T>::words(self))
            .saturating_add(Contacts::<T>::words(self))
            .saturating_add(LentRows::<T>::words(self))
            .saturating_add(self.solver().words::<T>())
            .saturating_add(Arena::words::<T>(2 * self.size(Pool::AuxiliaryVariables)))
    }
}

impl Default for Capacity {
    fn default() -> Self {
        Self::new()
    }
}

pub(crate) const fn smaller(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}
