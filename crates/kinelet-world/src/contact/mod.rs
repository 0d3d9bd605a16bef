//! Contact: finding where colliders meet, and keeping them apart with friction.
//!
//! [`material`] combines the coefficients, [`point`] gives each point its rows, and
//! `kinelet_solver::proximal`'s `row` decides whether those stick or slide.

mod collider;
mod detect;
mod events;
mod impact;
mod material;
mod pad;
mod pairs;
mod point;
mod record;
mod stages;

use kinelet_math::Real;
use kinelet_shape::{Bounds, GridSlot, Moving, Patch, ShapeError, Sinkage, overlapping_pairs};
use kinelet_solver::proximal::{Progress, Proximal};
use kinelet_state::{Arena, Time};

pub use collider::{ColliderDef, ColliderMut, ColliderRef};
pub use events::{ContactEvent, ContactEventKind};
pub use material::Material;
pub use record::Contact;

use crate::body::Bodies;
use crate::pool::{Slots, Stack};
use crate::step::Substep;
use crate::{Capacity, Pool};
use collider::Collider;
use events::Events;
use pairs::Pair;
use point::Point;
pub(crate) use record::{Local, Record};
use stages::ContactStages;

/// [`kinelet_shape::swept_contacts`], or the part of it that a world's shapes need.
type Query<T> = fn(
    &Moving<'_, T>,
    &Moving<'_, T>,
    T,
    &Sinkage<T>,
    &dyn Fn(&Patch<'_, T>) -> bool,
    &mut dyn FnMut(&Patch<'_, T>),
);

/// [`overlapping_pairs`].
type Grids<T> =
    fn(&[Bounds<T>], &mut [GridSlot], &mut dyn FnMut(usize, usize)) -> Result<(), ShapeError>;

/// [`impact::solve`].
type Impacts<T> = fn(
    &mut Contacts<'_, T>,
    &mut Proximal<'_, T>,
    &Bodies<'_, T>,
    &Substep<T>,
    Progress,
) -> Progress;

type Stages<'m, T> = for<'a> fn(&'a mut Contacts<'m, T>) -> &'a mut (dyn ContactStages<'m, T> + 'a);

pub(crate) struct Contacts<'m, T: Real> {
    pub(crate) colliders: Slots<'m, Collider<'m, T>>,
    pairs: Stack<'m, Pair<T>>,
    bounds: &'m mut [Bounds<T>],
    grid: &'m mut [GridSlot],
    /// This substep's points. Those of one pair of colliders are together.
    points: Stack<'m, Point<T>>,
    /// What the last substep's points came to, in the same order.
    pub(crate) records: Stack<'m, Record<T>>,
    pub(crate) events: Events<'m>,

    /// Whether any material has ever had rolling or spinning friction.
    resist_turning: bool,
    /// Whether the materials that colliders have kept for their pairs may be out of date.
    remix: bool,
    /// How much further than their velocities say, m, moving colliders look in this substep.
    speculative_margin: T,
    /// Whether no point of this substep bounces or yields.
    are_all_rigid: bool,
    /// Whether any point of this substep overlaps by more than its skin.
    any_is_deep: bool,
    /// Whether this substep has left an overlap or a creep that is worth correcting.
    needs_correction: bool,
    /// While linearising, how far apart the points that carry a load are still held together, m.
    frozen: Option<T>,
    /// Whether restoring a snapshot leaves the records as they are.
    pub(crate) keeps_records: bool,
    stages: Option<Stages<'m, T>>,
    query: Query<T>,
    /// Set if the capacity calls for them.
    grids: Option<Grids<T>>,
    report_events: Option<fn(&mut Self, &Proximal<'m, T>, Time)>,
    /// Set by the first material that bounces or yields.
    impacts: Option<Impacts<T>>,
}

impl<'m, T: Real> Contacts<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        let (colliders, points) = (capacity.size(Pool::Colliders), capacity.size(Pool::Contacts));
        Slots::<Collider<'_, T>>::words(colliders)
            .saturating_add(Arena::words::<Pair<T>>(capacity.size(Pool::Pairs)))
            .saturating_add(Arena::words::<Bounds<T>>(colliders))
            .saturating_add(Arena::words::<GridSlot>(GridSlot::needed(colliders)))
            .saturating_add(Arena::words::<Point<T>>(points))
            .saturating_add(Arena::words::<Record<T>>(points))
            .saturating_add(Arena::words::<ContactEvent>(capacity.size(Pool::ContactEvents)))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let (colliders, points) = (capacity.size(Pool::Colliders), capacity.size(Pool::Contacts));
        let events = capacity.size(Pool::ContactEvents);
        Some(Self {
            colliders: Slots::new(arena, colliders, Collider::BLANK)?,
            pairs: Stack::new(arena, capacity.size(Pool::Pairs), Pair::BLANK)?,
            bounds: arena.take(colliders, Bounds::empty())?,
            grid: arena.take(GridSlot::needed(colliders), GridSlot::EMPTY)?,
            points: Stack::new(arena, points, Point::BLANK)?,
            records: Stack::new(arena, points, Record::BLANK)?,
            events: Events::new(arena, events)?,

            resist_turning: false,
            remix: false,
            speculative_margin: T::ZERO,
            are_all_rigid: true,
            any_is_deep: false,
            needs_correction: false,
            frozen: None,
            keeps_records: false,
            stages: None,
            query: |_, _, _, _, _, _| {},
            grids: (GridSlot::needed(colliders) > 0).then_some(overlapping_pairs),
            report_events: (events > 0).then_some(Self::report_events),
            impacts: None,
        })
    }

    /// `None` until there is any collider.
    pub(crate) fn stages(&mut self) -> Option<&mut (dyn ContactStages<'m, T> + '_)> {
        Some(self.stages?(self))
    }

    pub(crate) fn has_colliders(&self) -> bool {
        self.colliders.count() > 0
    }

    pub(crate) fn resist_turning(&self) -> bool {
        self.resist_turning
    }

    pub(crate) fn records(&self) -> &[Record<T>] {
        &self.records
    }

    /// Holds the points that carry a load together up to this distance, m, or stops doing so.
    pub(crate) fn freeze(&mut self, reach: Option<T>) {
        self.frozen = reach;
    }

    #[inline(always)]
    pub(crate) fn begin_step(&mut self) {
        self.events.begin_step();
    }

    #[inline(always)]
    pub(crate) fn begin_substep(&mut self) {
        (self.speculative_margin, self.are_all_rigid) = (self.frozen.unwrap_or(T::ZERO), true);
    }

    pub(crate) fn may_ring(&self) -> bool {
        !self.are_all_rigid
    }

    pub(crate) fn needs_correction(&self) -> bool {
        self.needs_correction
    }

    pub(crate) fn dropped_events(&self) -> u32 {
        self.events.dropped
    }

    pub(crate) fn undo_step(&mut self) {
        self.records.iter_mut().for_each(|record| record.steady = false);
        self.events.undo_step();
    }
}
