//! A motor and an encoder on a world's joint, behind the same `embedded-hal` traits as a board's.
//!
//! The *wires* stand for the board's peripherals, and give the pins that this crate's drivers take.
//! The *simulated* parts are components, lent to each step, which read and write the other end.
//! Wires are `Sync`, so they can be a `static`, with the controller in an interrupt.

mod encoder;
mod motor;

pub use encoder::{Channel, EncoderWires, SimulatedEncoder};
pub use motor::{BridgeWires, Pin, Pwm, SimulatedMotor};
