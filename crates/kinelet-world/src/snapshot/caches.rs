//! The sections that only this version of the solver can use: what it starts its next solve from.
//!
//! Every field that outlives a step and affects the bits of a later one, and is not physical, is
//! written, read and cleared here.

use kinelet_math::{Real, Wrench, all_finite};
use kinelet_state::{StateError, StateReader, StateSize, Time};

use super::section::{Sink, Written, pack, read_flags, times};
use crate::contact::{Local, Record};
use crate::drive::DriveState;
use crate::forest::{Forest, Stale};
use crate::step::Control;
use crate::{Capacity, JointCoordinate, Pool, World};

/// Raise this whenever a release changes the layout or the meaning of what is in this file, or in
/// `forest::saved`.
pub(super) const SOLVER_VERSION: u32 = 5;

const RECORD: StateSize = StateSize::new(4, 28);
const DRIVE: StateSize = StateSize::new(3, 6);

/// The most that both sections take together.
pub(super) const fn most(capacity: &Capacity) -> StateSize {
    StateSize::new(5, 1)
        .plus(times(StateSize::new(1, 0), capacity.size(Pool::Bodies)))
        .plus(times(DRIVE.plus(StateSize::new(0, 6)), capacity.size(Pool::Joints)))
        .plus(times(StateSize::new(0, 4), capacity.size(Pool::Springs)))
        .plus(times(DRIVE, capacity.size(Pool::RobotVelocities)))
        .plus(Forest::<f32>::saved_size(Forest::<f32>::counts(capacity)))
        .plus(contacts_size(capacity.size(Pool::Contacts)))
}

pub(super) const fn contacts_size(count: usize) -> StateSize {
    StateSize::new(1, 0).plus(times(RECORD, count))
}

fn write_drive<T: Real>(state: &DriveState<T>, sink: &mut impl Sink<T>) -> Written {
    let held_at = state.held_at.unwrap_or(JointCoordinate::ZERO);
    sink.integers(&[state.held_at.is_some().into()])?;
    sink.wide(held_at.turns() as u64)?;
    sink.reals(&[held_at.rest(), state.mean_motor_force])?;
    sink.reals(&state.forces)
}

/// A limit, motor or friction that is no longer `present` keeps no force.
fn read_drive<T: Real>(
    reader: &mut StateReader<'_, T>,
    present: [bool; 3],
) -> Result<DriveState<T>, StateError> {
    let held_at = reader
        .read_bool()?
        .then_some(JointCoordinate::from_turns(reader.read_i64()?, reader.read_real()?));
    let mut state =
        DriveState { held_at, mean_motor_force: reader.read_real()?, forces: reader.read_array()? };
    state.keep(present);
    Ok(state)
}

impl<T: Real> World<'_, T> {
    pub(super) fn write_warm_starts(&self, sink: &mut impl Sink<T>) -> Written {
        let (Control { halvings, calm, backoff, trial_end, last }, mechanisms) =
            (self.control, &self.mechanisms);
        sink.integers(&[halvings, calm, backoff])?;
        sink.wide(trial_end.as_nanos())?;
        sink.reals(&[last])?;
        self.bodies
            .iter()
            .skip(1)
            .try_for_each(|(_, body)| sink.integers(&[body.jumped.into()]))?;
        for (_, joint) in mechanisms.joints.iter() {
            sink.reals(&joint.reaction.to_array())?;
            write_drive(&joint.drive_state, sink)?;
        }
        for (_, spring) in mechanisms.springs.iter() {
            sink.reals(&spring.forces)?;
            sink.reals(&[spring.squared_stretch])?;
        }
        mechanisms
            .robots
            .freedoms
            .iter()
            .try_for_each(|freedom| write_drive(&freedom.drive_state, sink))?;
        sink.integers(&mechanisms.forest.saved_flags())?;
        mechanisms.forest.save(&self.bodies, &mut |reals| sink.reals(reals))
    }

    fn read_warm_starts(&mut self, reader: &mut StateReader<'_, T>) -> Written {
        self.control = Control {
            halvings: reader.read_u32()?,
            calm: reader.read_u32()?,
            backoff: reader.read_u32()?,
            trial_end: Time::from_nanos(reader.read_i64()? as u64),
            last: reader.read_real()?,
        };
        let mut jumps = reader.read_integers(self.bodies.count() - 1)?.iter();
        let mechanisms = &mut self.mechanisms;
        for (_, joint) in mechanisms.joints.iter_mut() {
            joint.release();
            joint.reaction = Wrench::from_array(reader.read_array()?);
            joint.drive_state =
                read_drive(reader, joint.drive().map_or([false; 3], |drive| drive.present()))?;
        }
        for spring in mechanisms.springs.iter_mut() {
            (spring.forces, spring.squared_stretch) = (reader.read_array()?, reader.read_real()?);
        }
        let robots = &mut mechanisms.robots;
        for (freedom, coordinate) in
            robots.freedoms.iter_mut().zip(robots.robots.iter().flat_map(|it| it.coordinates()))
        {
            let [limits, motor, friction, _] = freedom.present(coordinate);
            freedom.drive_state = read_drive(reader, [limits, motor, friction])?;
        }
        mechanisms.forest.restore(reader, &mut self.bodies, &mut mechanisms.joints)?;
        self.bodies.iter_mut_from(1).for_each(|(_, body)| body.jumped = jumps.next() == Some(&1));
        let sound = self.control.last >= T::ZERO && reader.remaining() == StateSize::ZERO;
        if sound { Ok(()) } else { Err(StateError::Invalid) }
    }

    fn clear_warm_starts(&mut self) {
        let mechanisms = &mut self.mechanisms;
        self.control = Control::FRESH;
        mechanisms.joints.iter_mut().for_each(|(_, joint)| joint.release());
        mechanisms.springs.clear_warm_starts();
        mechanisms
            .robots
            .freedoms
            .iter_mut()
            .for_each(|freedom| freedom.drive_state = DriveState::IDLE);
        mechanisms.forest.mimics_mut().iter_mut().for_each(|mimic| mimic.force = T::ZERO);
        mechanisms.robots.reload(&mut mechanisms.forest);
        mechanisms.forest.invalidate(Stale::Everything);
    }

    pub(super) fn write_contacts(&self, sink: &mut impl Sink<T>) -> Written {
        sink.integers(&[self.contacts.records().len() as u32])?;
        for record in self.contacts.records().iter() {
            let flags = pack([
                record.stuck,
                record.steady,
                record.touching,
                record.anchored,
                record.corrected,
                record.updated,
            ]);
            sink.integers(&[flags, record.colliders[0], record.colliders[1], record.feature])?;
            sink.reals(record.position.as_slice())?;
            sink.reals(record.normal.as_slice())?;
            sink.reals(&[
                record.separation,
                record.share,
                record.weighted_square,
                record.earlier_curvature,
            ])?;
            sink.reals(record.local.force.as_slice())?;
            sink.reals(record.local.torque.as_slice())?;
            for vector in [
                &record.local.velocity,
                &record.local.curvature,
                &record.anchors[0],
                &record.anchors[1],
            ] {
                sink.reals(vector.as_slice())?;
            }
        }
        Ok(())
    }

    fn read_contacts(&mut self, reader: &mut StateReader<'_, T>) -> Written {
        let contacts = &mut self.contacts;
        contacts.records.set_len(0);
        for _ in 0..reader.read_u32()? {
            let [stuck, steady, touching, anchored, corrected, updated] = read_flags(reader)?;
            let record = Record {
                colliders: [reader.read_u32()?, reader.read_u32()?],
                feature: reader.read_u32()?,
                position: reader.read_vector()?,
                normal: reader.read_vector()?,
                separation: reader.read_real()?,
                share: reader.read_real()?,
                weighted_square: reader.read_real()?,
                earlier_curvature: reader.read_real()?,
                local: Local {
                    force: reader.read_vector()?,
                    torque: reader.read_vector()?,
                    velocity: reader.read_vector()?,
                    curvature: reader.read_vector()?,
                },
                anchors: [reader.read_vector()?, reader.read_vector()?],
                stuck,
                steady,
                touching,
                anchored,
                corrected,
                updated,
                ..Record::BLANK
            };
            let known = record.colliders.iter().all(|&it| contacts.colliders.live(it).is_some());
            let known = known && record.share > T::ZERO && record.weighted_square >= T::ZERO;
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
        let contacts = self.contacts.keeps_records
            || contacts.is_some_and(|mut reader| self.read_contacts(&mut reader).is_ok());
        if !contacts {
            self.contacts.records.set_len(0);
        }
        self.contacts.link_records();
        warm && contacts
    }
}
