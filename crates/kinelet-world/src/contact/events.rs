//! A bounded queue of contacts beginning and ending.

use kinelet_math::Real;
use kinelet_solver::proximal::Proximal;
use kinelet_state::{Arena, Time};

use super::Contacts;
use super::point::Point;
use super::record::collider_handle;
use crate::handle::Key;
use crate::{ColliderHandle, World};

/// What happened between two colliders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ContactEventKind {
    /// They began to touch.
    Begin,
    /// They came apart.
    End,
}

/// Two colliders beginning or ceasing to touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ContactEvent {
    /// Which of the two.
    pub kind: ContactEventKind,
    /// The colliders, in the order that their contacts have them.
    pub colliders: [ColliderHandle; 2],
    /// The end of the substep in which it happened.
    pub time: Time,
}

pub(crate) struct Events<'m> {
    ring: &'m mut [ContactEvent],
    first: usize,
    len: usize,
    /// `len` at the start of the step, to which a fault returns.
    rollback_len: usize,
    /// The events of this step that found no room.
    pub(crate) dropped: u32,
}

impl<'m> Events<'m> {
    pub(super) fn new(arena: &mut Arena<'m>, capacity: usize) -> Option<Self> {
        let colliders = [ColliderHandle(Key { index: 0, generation: 0 }); 2];
        let blank = ContactEvent { kind: ContactEventKind::End, colliders, time: Time::ZERO };
        Some(Self {
            ring: arena.take(capacity, blank)?,
            first: 0,
            len: 0,
            rollback_len: 0,
            dropped: 0,
        })
    }

    #[inline]
    pub(crate) fn begin_step(&mut self) {
        (self.rollback_len, self.dropped) = (self.len, 0);
    }

    pub(super) fn undo_step(&mut self) {
        self.len = self.rollback_len;
    }

    /// Drops the unread events that had not yet happened at `time`.
    pub(crate) fn forget_after(&mut self, time: Time) {
        let (wrapped, oldest) = self.ring.split_at_checked(self.first).unwrap_or_default();
        let unread = oldest.iter().chain(wrapped).take(self.len);
        self.len = unread.take_while(|event| event.time <= time).count();
    }

    pub(super) fn push(&mut self, event: ContactEvent) {
        let Some(at) = (self.first + self.len).checked_rem(self.ring.len()) else { return };
        if self.len == self.ring.len() {
            self.dropped = self.dropped.saturating_add(1);
        } else if let Some(slot) = self.ring.get_mut(at) {
            *slot = event;
            self.len += 1;
        }
    }

    fn pop(&mut self) -> Option<ContactEvent> {
        self.len = self.len.checked_sub(1)?;
        let event = self.ring.get(self.first).copied();
        self.first = (self.first + 1).checked_rem(self.ring.len())?;
        event
    }
}

impl<T: Real> Contacts<'_, T> {
    /// Compares the pairs that touch now with those that did.
    #[inline(never)]
    pub(super) fn report_events(&mut self, solver: &Proximal<'_, T>, time: Time) {
        let is_pressed = |point: &Point<T>| {
            point.retired[0].x > T::ZERO
                || solver.rows().get(point.row as usize).is_some_and(|row| row.impulse[0] > T::ZERO)
        };
        let mut report = |kind, colliders: [u32; 2]| {
            let colliders = colliders.map(|index| collider_handle(&self.colliders, index));
            self.events.push(ContactEvent { kind, colliders, time });
        };
        let mut rest = &mut *self.points;
        while let Some(colliders) = rest.first().map(|first| first.colliders) {
            let count = rest.iter().take_while(|it| it.colliders == colliders).count();
            let Some(pair @ [_, ..]) = rest.split_off_mut(..count) else { break };
            let first = &pair[0];
            let old = self.records.get_mut(first.first_record as usize).filter(|old| old.touching);
            // Once touching, they stay so until they are a clear distance apart.
            let reach = if old.is_some() { first.skin * T::of(0.01) } else { T::ZERO };
            let touching = pair.iter().any(|it| is_pressed(it) || it.separation <= reach);
            pair.iter_mut().for_each(|point| point.touching = touching);
            if touching {
                match old {
                    Some(old) => old.touching = false,
                    None => report(ContactEventKind::Begin, colliders),
                }
            }
        }
        let mut previous = None;
        for record in self.records.iter() {
            if previous.replace(record.colliders) != Some(record.colliders) && record.touching {
                report(ContactEventKind::End, record.colliders);
            }
        }
    }
}

impl<T: Real> World<'_, T> {
    /// Takes the oldest event from the queue that
    /// [`Capacity::contact_events`](crate::Capacity::contact_events) sizes. While the queue is full,
    /// new events are dropped and counted in the step's report.
    pub fn next_contact_event(&mut self) -> Option<ContactEvent> {
        self.contacts.events.pop()
    }
}
