//! Tests of `kinelet-hal` through its public API, on mock pins and buses.

mod axis;
mod bridge;
mod loop_timer;
mod magnetic;
mod quadrature;
#[cfg(feature = "sim")]
mod sim;
mod torque;
mod wiring;

use kinelet_state::{NumericState, StateBuffer};

/// Copies the state of one component into another.
fn copy_state(from: &impl NumericState<f32>, to: &mut impl NumericState<f32>) {
    let mut integers = [0; 16];
    let mut saved = StateBuffer::new(&mut integers, &mut []);
    saved.save(from).unwrap();
    saved.reader().restore(to).unwrap();
}

fn failure() -> embedded_hal_mock::eh1::MockError {
    embedded_hal_mock::eh1::MockError::Io(std::io::ErrorKind::NotConnected)
}
