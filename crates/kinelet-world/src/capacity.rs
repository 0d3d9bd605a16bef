//! How much a world can hold, and the memory that takes.

use core::fmt;

use kinelet_math::Real;
use kinelet_robot::Model;
use kinelet_state::Arena;

use crate::Error;
use crate::body::{Body, Implicit};
use crate::contact::Contacts;
use crate::joint::Joint;
use crate::pool::Slots;
use crate::robot::{Robots, count_axes, triangle};
use crate::solve::{Factors, LARGEST_GROUP, Rows};
use crate::spring::Spring;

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
    /// See [`Capacity::joints`].
    Joints "joints",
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
    /// Room for rolling and spinning friction: as many as there are contact points, which is the
    /// default, or none.
    TurningContacts "contact points that resist turning",
    /// See [`Capacity::contact_events`].
    ContactEvents "contact events",
    /// See [`Capacity::pairs`].
    Pairs "pair materials",
    /// See [`Capacity::robot`], which sets this and the next six.
    Robots "robots",
    /// The entries of all robots' `q`.
    RobotPositions "robot positions",
    /// The entries of all robots' `v`.
    RobotVelocities "robot velocities",
    /// The moving joints of all robots, mimic joints included: six for a floating one.
    RobotAxes "robot axes",
    /// The lower triangles of the mass matrices of robots with mimic joints.
    RobotMatrixEntries "entries of robots' mass matrices",
    /// The moving bodies of the largest robot.
    RobotScratchBodies "bodies in one robot",
    /// The velocities of the largest robot.
    RobotScratchVelocities "velocities in one robot",
    /// Groups of three joint rows: one for a ball or distance joint, none for a gear, two
    /// for the others. By default two for each joint.
    JointBlocks "joint blocks",
    /// The 3×3 blocks of the joint solver's factors, whose count depends on the topology: 56 for
    /// twelve hinges in a chain, 276 for twelve on one hub. By default enough for any twelve
    /// joints, and for more as long as few share a body.
    FactorBlocks "factor blocks",
    /// The rows of limits, motors, dry friction, gears, stiff springs and joints on links. By
    /// default enough for every joint, robot and spring.
    Rows "rows",
    /// The share of a row that acts on one body. By default enough for every row.
    RowParts "row parts",
    /// The share of a row that acts through one joint block. By default enough for mechanisms of
    /// up to 64 joints.
    RowCouplings "row couplings",
    /// The rows that can be solved exactly at once. By default all, up to 40.
    ExactRows "exactly solved rows",
}

/// No pool is larger, which keeps every index within 31 bits.
const LARGEST: usize = (1 << 30) - 1;
const UNSET: u32 = u32::MAX;

/// The sizes of a world's pools.
///
/// Set the counts of what you will add. The solver's own pools then get defaults that suit most
/// mechanisms. If one is too small, adding fails with the size needed, to pass to
/// [`with`](Self::with). To spend no more than a finished world needs, see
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

    /// Room for `count` joints.
    pub const fn joints(self, count: usize) -> Self {
        self.with(Pool::Joints, count)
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

    /// Room for `count` unread [contact events](crate::World::next_contact_event). With none, the
    /// default, no events are kept.
    pub const fn contact_events(self, count: usize) -> Self {
        self.with(Pool::ContactEvents, count)
    }

    /// Room for `count` [pair materials](crate::World::set_pair_material).
    pub const fn pairs(self, count: usize) -> Self {
        self.with(Pool::Pairs, count)
    }

    /// Room for one more robot, of this model. The links that you give bodies count among
    /// [`bodies`](Self::bodies).
    pub const fn robot<T: Real>(self, model: &Model<'_, T>) -> Self {
        let size = model.velocities();
        self.more(Pool::Robots, 1)
            .more(Pool::RobotPositions, model.positions())
            .more(Pool::RobotVelocities, size)
            .more(Pool::RobotAxes, count_axes(model))
            .more(
                Pool::RobotMatrixEntries,
                if model.has_mimic_joints() { triangle(size) } else { 0 },
            )
            .at_least(Pool::RobotScratchBodies, model.bodies().len())
            .at_least(Pool::RobotScratchVelocities, size)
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
        match self.sizes[pool as usize] {
            // A copy, or the optimiser would no longer know the other sizes.
            UNSET => { *self }.default_size(pool),
            size => size as usize,
        }
    }

    #[inline(never)]
    const fn default_size(&self, pool: Pool) -> usize {
        let joints = self.given(Pool::Joints);
        let (robots, velocities) = (self.given(Pool::Robots), self.given(Pool::RobotVelocities));
        let widest = self.given(Pool::RobotScratchVelocities);
        let default = match pool {
            Pool::Contacts => self.given(Pool::Colliders).saturating_mul(8),
            Pool::TurningContacts => self.size(Pool::Contacts),
            Pool::JointBlocks => 2 * joints,
            Pool::FactorBlocks => joints.saturating_mul(smaller(2 * joints, 24)),
            Pool::Rows => joints
                .saturating_mul(if robots > 0 { 10 } else { 4 })
                .saturating_add(4 * velocities)
                .saturating_add(3 * self.given(Pool::Springs)),
            Pool::ExactRows => {
                smaller(self.size(Pool::Rows) + self.given(Pool::LentRows), LARGEST_GROUP)
            }
            Pool::RowParts | Pool::RowCouplings => {
                // The distinct Jacobians: the rows along one axis share theirs, and a contact has
                // six if it resists turning.
                let jacobians = joints
                    .saturating_mul(if robots > 0 { 7 } else { 2 })
                    .saturating_add(2 * velocities + self.given(Pool::LentRows))
                    .saturating_add(3 * self.given(Pool::Springs))
                    .saturating_add(self.size(Pool::Contacts).saturating_mul(6));
                jacobians.saturating_mul(match pool {
                    Pool::RowCouplings => smaller(2 * joints, 128),
                    _ if robots > 1 => 2 * widest.div_ceil(6) + 1,
                    _ => widest.div_ceil(6) + 2,
                })
            }
            _ => 0,
        };
        smaller(default, LARGEST)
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
        Slots::<Body<T>>::words(self.size(Pool::Bodies) + 1)
            .saturating_add(Slots::<Joint<T>>::words(self.size(Pool::Joints)))
            .saturating_add(Slots::<Spring<T>>::words(self.size(Pool::Springs)))
            .saturating_add(Arena::words::<Implicit<T>>(self.size(Pool::ImplicitBodies)))
            .saturating_add(Arena::words::<T>(2 * self.size(Pool::AuxiliaryVariables)))
            .saturating_add(Contacts::<T>::words(self))
            .saturating_add(Robots::<T>::words(self))
            .saturating_add(Factors::<T>::words(self))
            .saturating_add(Rows::<T>::words(self))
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
