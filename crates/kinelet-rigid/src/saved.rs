//! A body's state in a [`StateBuffer`].

use kinelet_math::{Matrix6, Pose, Real, Symmetric, Twist, Wrench, all_finite, rotation};
use kinelet_state::{NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize};

use crate::load::Pending;
use crate::step::Phase;
use crate::symmetric::Symmetric6;
use crate::{ImplicitLoad, RigidBody, RigidFault, RigidState};

/// A fault is saved as its place here.
const FAULTS: [Option<RigidFault>; 4] =
    [None, Some(RigidFault::NotFinite), Some(RigidFault::Indefinite), Some(RigidFault::TooFast)];

impl<T: Real> RigidBody<'_, T> {
    /// What [`NumericState::save_state`] appends. [`StateBuffer::save`] adds its header to this.
    pub const STATE_SIZE: StateSize = StateSize::new(2, 174);
}

impl<T: Real> SizedState for RigidBody<'_, T> {
    const STATE_SIZE: StateSize = Self::STATE_SIZE;
}

/// The state is the previous and last good states, the parent frame, the loads and any fault; not
/// the [`Properties`](crate::Properties). Saving during a step saves the start of that step.
impl<T: Real> NumericState<T> for RigidBody<'_, T> {
    fn has_state(&self) -> bool {
        true
    }

    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        let Pending { stiffness, damping, implicit } = &self.pending;
        let fault = FAULTS.iter().position(|&fault| fault == self.fault).unwrap_or(0);
        buffer.push_integers(&[fault as u32, implicit.softening.is_some().into()])?;
        for pose in [&self.previous.pose, &self.last_good.pose, &self.parent] {
            buffer.push_vector(&pose.position)?;
            buffer.push_vector(&pose.rotation.coords)?;
        }
        buffer.push_reals(&self.previous.velocity.to_array())?;
        buffer.push_reals(&self.last_good.velocity.to_array())?;
        buffer.push_vector(&self.good_remainder)?;
        for wrench in [&self.last_load, &implicit.wrench, &implicit.drive] {
            buffer.push_reals(&wrench.to_array())?;
        }
        buffer.push_reals(stiffness.as_slice())?;
        buffer.push_reals(damping.as_slice())?;
        for matrix in [&implicit.stiffness, &implicit.damping] {
            buffer.push_reals(&matrix.linear.to_array())?;
            buffer.push_reals(matrix.coupling.as_slice())?;
            buffer.push_reals(&matrix.angular.to_array())?;
        }
        buffer.push_reals(&implicit.softening.unwrap_or(Symmetric::ZERO).to_array())
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let fault = *FAULTS.get(reader.read_u32()? as usize).ok_or(StateError::Invalid)?;
        let softened = reader.read_bool()?;
        let (before, now, parent) = (read_pose(reader)?, read_pose(reader)?, read_pose(reader)?);
        let previous = RigidState::new(before, Twist::from_array(reader.read_array()?));
        let current = RigidState::new(now, Twist::from_array(reader.read_array()?));
        let remainder = reader.read_vector()?;
        let states = [previous, current, RigidState::at_rest(parent)];
        if states.iter().any(|state| state.check().is_err()) || !all_finite(&remainder) {
            return Err(StateError::Invalid);
        }
        let mut wrench = || reader.read_array().map(Wrench::from_array);
        let (last_load, wrench, drive) = (wrench()?, wrench()?, wrench()?);
        let (stiffness, damping) = (read_matrix(reader)?, read_matrix(reader)?);
        let implicit = ImplicitLoad {
            wrench,
            drive,
            stiffness: read_symmetric(reader)?,
            damping: read_symmetric(reader)?,
            softening: Some(Symmetric::from_array(reader.read_array()?)).filter(|_| softened),
        };

        (self.previous, self.current, self.last_good) = (previous, current, current);
        (self.remainder, self.good_remainder, self.parent) = (remainder, remainder, parent);
        (self.pending, self.last_load) = (Pending { stiffness, damping, implicit }, last_load);
        (self.phase, self.fault) = (Phase::Between, fault);
        Ok(())
    }
}

fn read_pose<T: Real>(reader: &mut StateReader<'_, T>) -> Result<Pose<T>, StateError> {
    let [x, y, z, i, j, k, w] = reader.read_array()?;
    Ok(Pose::new([x, y, z], rotation::from_wxyz_unchecked(w, i, j, k)))
}

fn read_matrix<T: Real>(reader: &mut StateReader<'_, T>) -> Result<Matrix6<T>, StateError> {
    let mut columns = [[T::ZERO; 6]; 6];
    for column in &mut columns {
        *column = reader.read_array()?;
    }
    Ok(columns.into())
}

fn read_symmetric<T: Real>(reader: &mut StateReader<'_, T>) -> Result<Symmetric6<T>, StateError> {
    Ok(Symmetric6 {
        linear: Symmetric::from_array(reader.read_array()?),
        coupling: [reader.read_array()?, reader.read_array()?, reader.read_array()?].into(),
        angular: Symmetric::from_array(reader.read_array()?),
    })
}
