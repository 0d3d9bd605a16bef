//! What each contact point came to: for the caller to read, and for the next substep to start from.

use core::fmt;

use kinelet_math::{Real, Vector3, max, perpendiculars};

use super::Contacts;
use crate::body::zero;
use crate::pool::{NONE, Slots};
use crate::{BodyHandle, ColliderHandle, Error, World};

/// A record's vectors that are along its normal and that normal's `perpendiculars`.
#[derive(Clone, Copy)]
pub(crate) struct Local<T: Real> {
    /// On the second collider.
    pub(crate) force: Vector3<T>,
    pub(crate) torque: Vector3<T>,
    /// The velocity of the second surface over the first, at the middle poses and the last velocities,
    /// and how fast the poses were changing it.
    pub(crate) velocity: Vector3<T>,
    pub(crate) curvature: Vector3<T>,
}

impl<T: Real> Local<T> {
    pub(super) const NONE: Self =
        Self { force: zero(), torque: zero(), velocity: zero(), curvature: zero() };
}

#[derive(Clone, Copy)]
pub(crate) struct Record<T: Real> {
    pub(crate) colliders: [u32; 2],
    pub(crate) feature: u32,
    pub(crate) position: Vector3<T>,
    pub(crate) normal: Vector3<T>,
    pub(crate) separation: T,
    /// Its share of its patch, with any that it gave to the middle of a line.
    pub(crate) share: T,
    /// If it is compliant, its share times the square of its depth at the end of the substep, m². Half of the
    /// pad's stiffness times this is its energy.
    pub(crate) weighted_square: T,
    pub(crate) local: Local<T>,
    /// The normal part of its curvature, a substep earlier.
    pub(crate) earlier_curvature: T,
    /// If `anchored`, two points that friction is to keep together: from each centre of mass, in that
    /// body's axes.
    pub(crate) anchors: [Vector3<T>; 2],
    pub(crate) anchored: bool,
    /// Whether positions were corrected after it was made.
    pub(crate) corrected: bool,
    pub(crate) stuck: bool,
    /// Whether the solver had to update the force.
    pub(crate) updated: bool,
    /// Whether the force is one to start from, which that of an impact is not.
    pub(crate) steady: bool,
    /// Whether its pair of colliders is touching.
    pub(crate) touching: bool,
    /// In the first record of a pair: the first record of the second collider's next pair.
    pub(crate) next_pair: u32,
}

impl<T: Real> Record<T> {
    pub(crate) const BLANK: Self = Self {
        colliders: [0; 2],
        feature: 0,
        position: zero(),
        normal: zero(),
        separation: T::ZERO,
        share: T::ONE,
        weighted_square: T::ZERO,
        local: Local::NONE,
        earlier_curvature: T::ZERO,
        anchors: [zero(); 2],
        anchored: false,
        corrected: false,
        stuck: false,
        updated: false,
        steady: false,
        touching: false,
        next_pair: NONE,
    };

    pub(super) fn is_loaded(&self) -> bool {
        self.local.force != zero()
    }

    /// The vector with these parts along its normal and its tangents.
    #[inline(never)]
    pub(crate) fn in_world(&self, parts: &Vector3<T>) -> Vector3<T> {
        let (u, v) = perpendiculars(&self.normal);
        self.normal * parts.x + u * parts.y + v * parts.z
    }

    /// The index of the first record of this pair of colliders, given the second one's list.
    #[inline]
    pub(super) fn find_pair(records: &[Self], mut index: u32, first_collider: u32) -> u32 {
        while let Some(record) = records.get(index as usize) {
            if record.colliders[0] == first_collider {
                break;
            }
            index = record.next_pair;
        }
        index
    }
}

impl<T: Real> Contacts<'_, T> {
    /// Threads each collider's list of pairs through the records.
    pub(crate) fn link_records(&mut self) {
        self.colliders.iter_mut().for_each(|(_, collider)| collider.first_record = NONE);
        let mut previous = [NONE; 2];
        for (index, record) in self.records.iter_mut().enumerate() {
            if core::mem::replace(&mut previous, record.colliders) != record.colliders
                && let Some(collider) = self.colliders.at_mut(record.colliders[1])
            {
                record.next_pair = core::mem::replace(&mut collider.first_record, index as u32);
            }
        }
    }

    /// Drops the records of colliders that have been removed.
    pub(super) fn forget_removed(&mut self) {
        let colliders = &self.colliders;
        self.records.retain(|it| it.colliders.iter().all(|&index| colliders.live(index).is_some()));
        self.link_records();
    }
}

pub(super) fn collider_handle<U: Copy>(colliders: &Slots<'_, U>, index: u32) -> ColliderHandle {
    ColliderHandle(colliders.key(index).unwrap_or(crate::handle::Key { index, generation: 0 }))
}

/// A point at which two colliders pressed on each other, or overlapped, in the last substep.
///
/// Its depth is that at the start of that substep, and its place and force those in the middle. All is in world axes.
#[derive(Clone, Copy)]
pub struct Contact<'w, 'm, T: Real> {
    world: &'w World<'m, T>,
    record: &'w Record<T>,
}

impl<T: Real> Contact<'_, '_, T> {
    /// The two colliders.
    pub fn colliders(&self) -> [ColliderHandle; 2] {
        self.record.colliders.map(|index| collider_handle(&self.world.contacts.colliders, index))
    }

    /// Their bodies.
    pub fn bodies(&self) -> [BodyHandle; 2] {
        let body = |index| self.world.contacts.colliders.at(index).map_or(0, |it| it.body);
        self.record.colliders.map(|index| self.world.body_handle(body(index)))
    }

    /// The point on the second collider, m.
    pub fn point(&self) -> Vector3<T> {
        self.record.position
    }

    /// The unit normal, from the first collider to the second.
    pub fn normal(&self) -> Vector3<T> {
        self.record.normal
    }

    /// How far they overlap, m; never negative.
    pub fn depth(&self) -> T {
        max(T::ZERO, -self.record.separation)
    }

    /// The force on the second collider, N, friction included. An impact shows as its impulse
    /// divided by the substep.
    pub fn force(&self) -> Vector3<T> {
        self.record.in_world(&self.record.local.force)
    }

    /// The torque of rolling and spinning friction on the second collider, N·m.
    pub fn torque(&self) -> Vector3<T> {
        self.record.in_world(&self.record.local.torque)
    }

    /// Whether friction is holding the surfaces together, so that they do not slide.
    pub fn is_stuck(&self) -> bool {
        self.record.stuck
    }
}

impl<T: Real> fmt::Debug for Contact<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contact")
            .field("point", &self.point())
            .field("depth", &self.depth())
            .field("force", &self.force())
            .field("stuck", &self.is_stuck())
            .finish_non_exhaustive()
    }
}

impl<'m, T: Real> World<'m, T> {
    /// Every contact of the last substep.
    pub fn contacts(&self) -> impl Iterator<Item = Contact<'_, 'm, T>> {
        let records = self.contacts.records.iter();
        records
            .filter(|record| record.separation <= T::ZERO || record.is_loaded())
            .map(|record| Contact { world: self, record })
    }

    /// The sum of the contact forces on a body, N, in world axes. It looks at every contact.
    pub fn contact_force(&self, body: BodyHandle) -> Result<Vector3<T>, Error> {
        self.find_body(body)?;
        Ok(self.contacts().fold(zero(), |sum, contact| match contact.bodies() {
            [first, _] if first == body => sum - contact.force(),
            [_, second] if second == body => sum + contact.force(),
            _ => sum,
        }))
    }

    /// A body's deepest overlap with another, m. It looks at every contact.
    pub fn contact_depth(&self, body: BodyHandle) -> Result<T, Error> {
        self.find_body(body)?;
        let own = self.contacts().filter(|contact| contact.bodies().contains(&body));
        Ok(own.fold(T::ZERO, |deepest, contact| max(deepest, contact.depth())))
    }
}
