//! The sections that only this version of the solver can use: what it starts its next solve from.
//!
//! Every field that outlives a step and affects the bits of a later one, and is not physical, is
//! written, read and cleared here.

use kinelet_math::{Real, all_finite};
use kinelet_state::{StateError, StateReader, StateSize};

use super::section::{Sink, Written, pack, read_flags};
use super::size::times;
use crate::body::zero;
use crate::contact::Record;
use crate::joint::Strain;
use crate::{Capacity, JointCoordinate, JointKind, Pool, World};

/// Raise this whenever a release changes the layout or the meaning of what is in this file.
pub(super) const SOLVER_VERSION: u32 = 2;

const RECORD: StateSize = StateSize::new(4, 16);

/// The most that both sections take together.
pub(super) const fn most(capacity: &Capacity) -> StateSize {
    StateSize::new(1, 3)
        .plus(times(StateSize::new(1, 6), capacity.size(Pool::Bodies)))
        .plus(times(StateSize::new(3, 11), capacity.size(Pool::Joints)))
        .plus(times(StateSize::new(0, 3), capacity.size(Pool::Springs)))
        .plus(times(StateSize::new(1, 5), capacity.size(Pool::RobotVelocities)))
        .plus(contacts_size(capacity.size(Pool::Contacts)))
}

pub(super) const fn contacts_size(count: usize) -> StateSize {
    StateSize::new(1, 0).plus(times(RECORD, count))
}

impl<T: Real> World<'_, T> {
    pub(super) fn write_warm_starts(&self, sink: &mut impl Sink<T>) -> Written {
        let Strain { level, taken, has_means, doubtful } = self.strain;
        sink.integers(&[pack([has_means, doubtful])])?;
        sink.reals(&[self.last_seconds, level, taken])?;
        for (_, body) in self.bodies.iter().skip(1) {
            sink.integers(&[body.coasted.into()])?;
            sink.reals(if body.coasted { body.coasting } else { zero() }.as_slice())?;
            let has_mean = has_means && body.is_dynamic();
            sink.reals(if has_mean { body.mean_spin() } else { zero() }.as_slice())?;
        }
        for (_, joint) in self.joints.iter() {
            let state = &joint.now;
            sink.integers(&[state.stuck.into()])?;
            sink.wide(state.held_at.turns() as u64)?;
            sink.reals(&[state.held_at.rest()])?;
            sink.reals(state.forces.as_flattened())?;
            sink.reals(&state.drive_forces)?;
        }
        self.springs.iter().try_for_each(|(_, spring)| sink.reals(&spring.forces))?;
        for freedom in self.robots.freedoms.iter() {
            sink.integers(&[freedom.now.held_at.is_some().into()])?;
            sink.reals(&[freedom.now.held_at.unwrap_or(T::ZERO)])?;
            sink.reals(&freedom.now.drive_forces)?;
        }
        Ok(())
    }

    fn read_warm_starts(&mut self, reader: &mut StateReader<'_, T>) -> Written {
        let ([has_means, doubtful], [last_seconds, level, taken]) =
            (read_flags(reader)?, reader.read_array()?);
        (self.last_seconds, self.strain) =
            (last_seconds, Strain { level, taken, has_means, doubtful });
        for (_, body) in self.bodies.iter_mut_from(1) {
            (body.coasted, body.coasting) = (reader.read_bool()?, reader.read_vector()?);
            let mean = reader.read_vector()?;
            if body.is_dynamic() {
                body.set_mean_spin(mean);
            }
        }
        for (_, joint) in self.joints.iter_mut() {
            // A limit, motor or friction may have been taken off since.
            let rows = joint.drive().map_or([false; 4], |drive| drive.rows());
            let state = &mut joint.now;
            state.stuck = reader.read_bool()? && rows[3];
            let held_at = JointCoordinate::from_turns(reader.read_i64()?, reader.read_real()?);
            if joint.kind != JointKind::Gear {
                state.held_at = held_at;
            }
            state.forces = [reader.read_array()?, reader.read_array()?];
            for (force, kept) in state.drive_forces.iter_mut().zip(rows) {
                let saved = reader.read_real()?;
                *force = if kept { saved } else { T::ZERO };
            }
        }
        for (_, spring) in self.springs.iter_mut() {
            spring.forces = reader.read_array()?;
        }
        for freedom in self.robots.freedoms.iter_mut() {
            freedom.now.held_at = reader.read_bool()?.then_some(reader.read_real()?);
            freedom.now.drive_forces = reader.read_array()?;
        }
        let sound =
            last_seconds >= T::ZERO && level >= T::ZERO && reader.remaining() == StateSize::ZERO;
        if sound { Ok(()) } else { Err(StateError::Invalid) }
    }

    fn clear_warm_starts(&mut self) {
        (self.last_seconds, self.strain) = (T::ZERO, Strain::NONE);
        self.bodies.iter_mut().for_each(|(_, body)| body.coasted = false);
        self.joints.iter_mut().for_each(|(_, joint)| joint.release());
        self.springs.iter_mut().for_each(|(_, spring)| spring.forces = [T::ZERO; 3]);
        for freedom in self.robots.freedoms.iter_mut() {
            (freedom.now.held_at, freedom.now.drive_forces) = (None, [T::ZERO; 4]);
        }
    }

    pub(super) fn write_contacts(&self, sink: &mut impl Sink<T>) -> Written {
        sink.integers(&[self.contacts.records.len() as u32])?;
        for record in self.contacts.records.iter() {
            let flags = pack([record.stuck, record.steady, record.touching]);
            sink.integers(&[flags, record.colliders[0], record.colliders[1], record.feature])?;
            sink.reals(record.position.as_slice())?;
            sink.reals(record.normal.as_slice())?;
            sink.reals(&[record.separation])?;
            sink.reals(record.force.as_slice())?;
            sink.reals(record.torque.as_slice())?;
            sink.reals(record.slip.as_slice())?;
        }
        Ok(())
    }

    fn read_contacts(&mut self, reader: &mut StateReader<'_, T>) -> Written {
        let contacts = &mut self.contacts;
        contacts.records.set_len(0);
        for _ in 0..reader.read_u32()? {
            let [stuck, steady, touching] = read_flags(reader)?;
            let record = Record {
                colliders: [reader.read_u32()?, reader.read_u32()?],
                feature: reader.read_u32()?,
                position: reader.read_vector()?,
                normal: reader.read_vector()?,
                separation: reader.read_real()?,
                force: reader.read_vector()?,
                torque: reader.read_vector()?,
                slip: reader.read_vector()?,
                stuck,
                steady,
                touching,
                ..Record::BLANK
            };
            let known = record.colliders.iter().all(|&it| contacts.colliders.live(it).is_some());
            contacts.records.push(record).filter(|_| known).ok_or(StateError::Invalid)?;
        }
        Ok(())
    }

    /// Takes in each cache, or clears it if it is missing or does not fit. Returns whether both
    /// were taken in.
    pub(super) fn read_caches(&mut self, lists: [(&[u32], &[T]); 2]) -> bool {
        let [warm, contacts] = lists
            .map(|(integers, reals)| all_finite(reals).then(|| StateReader::new(integers, reals)));
        let warm = warm.is_some_and(|mut reader| self.read_warm_starts(&mut reader).is_ok());
        if !warm {
            self.clear_warm_starts();
        }
        let contacts = contacts.is_some_and(|mut reader| self.read_contacts(&mut reader).is_ok());
        if !contacts {
            self.contacts.records.set_len(0);
        }
        self.contacts.link_records();
        warm && contacts
    }
}
