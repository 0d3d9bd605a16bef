//! Encoders in and motor commands out, on [`embedded_hal`] 1.0.
//!
//! Each adapter has a core that does no I/O and never waits, for interrupts, DMA and async
//! drivers, and a blocking driver around it. A controller written against [`Encoder`] and
//! [`MotorDriver`] runs unchanged on anything that implements them, a simulation included.
//!
//! | for | core | driver |
//! |---|---|---|
//! | quadrature on two pins | [`QuadratureDecoder`] | [`QuadraturePins`] |
//! | a hardware counter, or any absolute encoder | [`WrappingCounter`] | [`CounterEncoder`] |
//! | an AS5047 on SPI | [`as5047::decode`] | [`As5047`] |
//! | an AS5600 on I²C | [`as5600::decode`] | [`As5600`] |
//! | torque to PWM | [`TorqueMap`] | [`PwmDirection`], [`DualPwm`], [`BipolarPwm`] |
//! | a safe action on failure | [`Guard`] | [`Axis`] |
//! | loop timing | [`LoopTimer`] | |
//!
//! With the feature `sim`, the module `sim` has a motor and an encoder on a world's joint.
//!
//! ```
//! use core::convert::Infallible;
//! use kinelet_hal::{Axis, BridgeState, CounterEncoder, Guard, MotorDriver};
//! use kinelet_hal::{TorqueMap, WrappingCounter};
//!
//! /// Stands in for a `PwmDirection` or a `DualPwm`.
//! struct Bridge(BridgeState);
//! impl MotorDriver for Bridge {
//!     type Error = Infallible;
//!     fn drive(&mut self, drive: BridgeState) -> Result<(), Infallible> {
//!         self.0 = drive;
//!         Ok(())
//!     }
//! }
//!
//! let read_timer = || Ok::<u64, Infallible>(100);
//! let encoder = CounterEncoder::new(read_timer, WrappingCounter::with_bits(16).unwrap());
//! let map = TorqueMap::current_mode(0.5)?; // N·m at full duty
//! let mut knob = Axis::new(encoder, Bridge(BridgeState::Coast), map, Guard::new(3));
//!
//! // One tick of a spring.
//! let angle = knob.read()? as f32 * (core::f32::consts::TAU / 4096.0);
//! let command = knob.set_torque(-2.0 * angle, 0.0)?;
//! assert!(!command.is_saturated() && knob.motor().0.signed_duty::<f32>() < -0.6);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

pub mod as5047;
pub mod as5600;
mod axis;
mod bridge;
mod counter;
mod encoder;
mod error;
mod guard;
mod loop_timer;
mod motor;
mod quadrature;
#[cfg(feature = "sim")]
pub mod sim;
mod torque;

pub use as5047::As5047;
pub use as5600::As5600;
pub use axis::{Axis, AxisError};
pub use bridge::{BipolarPwm, BridgeError, DualPwm, NoPin, PwmDirection, PwmWindow};
pub use counter::CounterEncoder;
pub use embedded_hal;
pub use encoder::{BadSample, Encoder, EncoderError, Field, MagneticAngle};
pub use error::SettingError;
pub use guard::{AxisFault, Guard, SafeAction};
pub use kinelet_measure::WrappingCounter;
pub use loop_timer::{LoopTimer, Tick};
pub use motor::{BridgeState, Direction, MotorDriver};
pub use quadrature::{QuadratureDecoder, QuadraturePins};
pub use torque::{Command, TorqueMap};
