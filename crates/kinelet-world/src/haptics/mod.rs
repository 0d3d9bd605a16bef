//! Forces for a hand: a coupler to a tool in a world, and effects on one axis.

mod axis;
mod coupler;
mod definition;
mod device;
mod saved;

pub use axis::{Effects, HapticAxis};
pub use coupler::Coupler;
pub use definition::CouplerDef;
pub use device::HapticDevice;
