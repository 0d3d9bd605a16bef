//! A coupler's state, saved and restored.

use kinelet_math::{Pose, Real, Twist, Wrench, rotation};
use kinelet_state::{
    NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize, Time,
};

use super::Coupler;
use super::coupler::State;

impl<T: Real> SizedState for Coupler<T> {
    const STATE_SIZE: StateSize = StateSize::new(5, 29);
}

impl<T: Real> NumericState<T> for Coupler<T> {
    #[inline]
    fn has_state(&self) -> bool {
        true
    }

    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        let state = &self.state;
        buffer.push_bool(state.has_hand)?;
        buffer.push_bool(state.engaged)?;
        buffer.push_bool(state.until.is_some())?;
        buffer.push_time(state.until.unwrap_or(Time::ZERO))?;
        buffer.push_vector(&state.hand.rotation.coords)?;
        buffer.push_vector(&state.hand.position)?;
        buffer.push_vector(&state.remainder)?;
        buffer.push_reals(&state.velocity.to_array())?;
        buffer.push_reals(&state.slack.to_array())?;
        buffer.push_real(state.progress)?;
        buffer.push_reals(&state.wrench.to_array())
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let (has_hand, engaged) = (reader.read_bool()?, reader.read_bool()?);
        let until = reader.read_bool()?.then_some(reader.read_time()?);
        let [x, y, z, w] = reader.read_array()?;
        self.state = State {
            hand: Pose::new(reader.read_vector()?, rotation::from_wxyz_unchecked(w, x, y, z)),
            remainder: reader.read_vector()?,
            velocity: Twist::from_array(reader.read_array()?),
            slack: Twist::from_array(reader.read_array()?),
            progress: reader.read_real()?,
            wrench: Wrench::from_array(reader.read_array()?),
            until,
            has_hand,
            engaged,
        };
        Ok(())
    }
}
