//! Contact: finding where colliders meet, and keeping them apart with friction.

mod collider;
mod detect;
mod events;
mod material;
mod point;
mod record;
mod stages;
mod turning;

use kinelet_math::{Pose, Real};
use kinelet_shape::{Bounds, GridSlot, Patch, Shape, ShapeError, overlapping_pairs};
use kinelet_state::Arena;

pub use collider::{ColliderDef, ColliderMut, ColliderRef};
pub use events::{ContactEvent, ContactEventKind};
pub use material::Material;
pub use record::Contact;

use crate::pool::{Slots, Stack};
use crate::solve::{Block, Rows, StoreRows};
use crate::step::Hook;
use crate::{Capacity, Pool};
use collider::{Collider, Pair};
use events::Events;
use point::Point;
pub(crate) use record::Record;
use turning::Turning;

/// [`kinelet_shape::contacts`], or the part of it that a world's shapes need.
type Query<T> =
    fn(&Shape<'_, T>, &Pose<T>, &Shape<'_, T>, &Pose<T>, T, &mut dyn FnMut(&Patch<'_, T>));

/// [`Shape::bounds`], or the same for planes only.
type BoundsOf<T> = fn(&Shape<'_, T>, &Pose<T>) -> Bounds<T>;

/// [`overlapping_pairs`].
type Grids<T> =
    fn(&[Bounds<T>], &mut [GridSlot], &mut dyn FnMut(usize, usize)) -> Result<(), ShapeError>;

/// [`Contacts::sweep`].
type Sweep<'m, T> = fn(&mut Contacts<'m, T>, &mut Rows<'m, T>, &mut [Block<T>], T, bool) -> bool;

pub(crate) struct Contacts<'m, T: Real> {
    pub(crate) colliders: Slots<'m, Collider<'m, T>>,
    pairs: Stack<'m, Pair<T>>,
    bounds: &'m mut [Bounds<T>],
    grid: &'m mut [GridSlot],
    /// This substep's points. Those of one pair of colliders are together.
    pub(crate) points: Stack<'m, Point<T>>,
    /// One for each point, if any material resists turning.
    turnings: &'m mut [Turning<T>],
    /// What the last substep's points came to, in the same order.
    pub(crate) records: Stack<'m, Record<T>>,
    pub(crate) events: Events<'m>,

    /// Whether any material has ever had rolling or spinning friction.
    pub(crate) rolls: bool,
    /// Whether any of this substep's points may bounce.
    pub(crate) bounces: bool,
    /// Whether the materials that colliders have kept for their pairs may be out of date.
    remix: bool,
    /// Set by the first collider, so that firmware without any links none of this code.
    pub(crate) hook: Option<Hook<'m, T>>,
    query: Query<T>,
    bounds_of: BoundsOf<T>,
    /// Set if the capacity calls for them.
    grids: Option<Grids<T>>,
    report_events: Option<fn(&mut Self)>,
    pub(crate) sweep: Option<Sweep<'m, T>>,
    /// Set by whatever can make a contact more than two plain bodies sliding.
    pub(crate) store_rows: Option<StoreRows<'m, T>>,
}

impl<'m, T: Real> Contacts<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        let (colliders, points) = (capacity.size(Pool::Colliders), capacity.size(Pool::Contacts));
        Slots::<Collider<'_, T>>::words(colliders)
            .saturating_add(Arena::words::<Pair<T>>(capacity.size(Pool::Pairs)))
            .saturating_add(Arena::words::<Bounds<T>>(colliders))
            .saturating_add(Arena::words::<GridSlot>(GridSlot::needed(colliders)))
            .saturating_add(Arena::words::<Point<T>>(points))
            .saturating_add(Arena::words::<Turning<T>>(capacity.size(Pool::TurningContacts)))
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
            turnings: arena.take(capacity.size(Pool::TurningContacts), Turning::BLANK)?,
            records: Stack::new(arena, points, Record::BLANK)?,
            events: Events::new(arena, events)?,

            rolls: false,
            hook: None,
            query: |_, _, _, _, _, _| {},
            bounds_of: |_, pose| Shape::Plane.bounds(pose),
            grids: (GridSlot::needed(colliders) > 0).then_some(overlapping_pairs),
            report_events: (events > 0).then_some(Self::report_events),
            sweep: None,
            store_rows: None,
            bounces: false,
            remix: false,
        })
    }
}
