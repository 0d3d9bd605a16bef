//! Haptic effects on one axis.

use crate::pointers::{bytes, given, place};
use crate::status::{kinelet_status, run};
use core::ffi::c_void;
use kinelet::state::Time;
use kinelet::world::{Effects, HapticAxis};

/// Renders effects on a knob or a slider.
pub struct kinelet_haptic_axis(HapticAxis<f32>);

#[unsafe(no_mangle)]
static KINELET_HAPTIC_AXIS_BYTES: usize = bytes::<kinelet_haptic_axis>(0);

/// What an axis feels like, in rad and N m, or m and N. An effect whose values are all zero is off.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kinelet_effects {
    /// The most torque, for all effects together. It has no default.
    pub max_force: f32,
    /// Viscous friction.
    pub damping: f32,
    /// Stops: the low and the high position, their stiffness, and their damping.
    pub walls: [f32; 4],
    /// Rests: the position of one, their spacing, and the peak torque between them.
    pub detents: [f32; 3],
    /// Dry friction: its torque, and its stiffness while it holds.
    pub friction: [f32; 2],
    /// A flywheel: its inertia, and the stiffness and the damping that tie it on.
    pub flywheel: [f32; 3],
}

impl kinelet_effects {
    fn effects(&self) -> Effects<f32> {
        let is_on = |values: &[f32]| values.iter().any(|&value| value != 0.0);
        let mut effects = Effects::new().max_force(self.max_force).damping(self.damping);
        if is_on(&self.walls) {
            let [low, high, stiffness, damping] = self.walls;
            effects = effects.walls(low, high, stiffness, damping);
        }
        if is_on(&self.detents) {
            let [origin, spacing, peak] = self.detents;
            effects = effects.detents(origin, spacing, peak);
        }
        if is_on(&self.friction) {
            let [force, stiffness] = self.friction;
            effects = effects.friction(force, stiffness);
        }
        if is_on(&self.flywheel) {
            let [inertia, stiffness, damping] = self.flywheel;
            effects = effects.inertia(inertia, stiffness, damping);
        }
        effects
    }
}

/// An axis with these effects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_haptic_axis_init(
    memory: *mut c_void,
    bytes: usize,
    effects: Option<&kinelet_effects>,
    axis: Option<&mut *mut kinelet_haptic_axis>,
) -> kinelet_status {
    let make = |_| Ok(kinelet_haptic_axis(HapticAxis::new(&given(effects)?.effects())?));
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), axis, 0, make) })
}

/// Changes its effects. A flywheel keeps its speed.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_haptic_axis_set_effects(
    axis: Option<&mut kinelet_haptic_axis>,
    effects: Option<&kinelet_effects>,
) -> kinelet_status {
    run(|| Ok(given(axis)?.0.set_effects(&given(effects)?.effects())?))
}

/// The torque for the motor, `elapsed_ns` after the last update. After an error it is zero.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_haptic_axis_update(
    axis: Option<&mut kinelet_haptic_axis>,
    position: f32,
    velocity: f32,
    elapsed_ns: u64,
    torque: Option<&mut f32>,
) -> kinelet_status {
    run(|| {
        let torque = given(torque)?;
        *torque = 0.0;
        *torque = given(axis)?.0.update(position, velocity, Time::from_nanos(elapsed_ns))?;
        Ok(())
    })
}
