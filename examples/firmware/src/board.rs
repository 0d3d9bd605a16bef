//! The timer, encoders and motors. QEMU has no arm, so a simulated one stands behind them: on a
//! real board, keep these functions and replace their bodies.

use crate::platform::CLOCK_HZ;
use crate::{JOINTS, TICK, arm};
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use kinelet::robot::{Dynamics, Loads, Losses};
use kinelet::state::Time;

/// A 14-bit encoder on each joint.
pub const RADIANS_PER_COUNT: f32 = core::f32::consts::TAU / 16384.0;

pub struct Board {
    timer: SYST,
    now: Time,
    q: [f32; JOINTS],
    v: [f32; JOINTS],
    tau: [f32; JOINTS],
}

impl Board {
    pub fn new() -> Self {
        let mut timer = defmt::unwrap!(cortex_m::Peripherals::take()).SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload((u64::from(CLOCK_HZ) * TICK.as_nanos() / 1_000_000_000) as u32 - 1);
        timer.clear_current();
        timer.enable_counter();
        Self { timer, now: Time::ZERO, q: [0.0; JOINTS], v: [0.0; JOINTS], tau: [0.0; JOINTS] }
    }

    /// Waits for the next period to start, and gives its time.
    pub fn wait_for_tick(&mut self) -> Time {
        self.simulate();
        while !self.timer.has_wrapped() {
            // QEMU is slow to read a timer, so do not ask too often.
            cortex_m::asm::delay(500);
        }
        self.now += TICK;
        self.now
    }

    /// Counts from the URDF's zero pose, with whole turns, rising as each joint's angle does.
    pub fn read_encoders(&mut self) -> [i64; JOINTS] {
        self.q.map(|angle| i64::from((angle / RADIANS_PER_COUNT) as i32))
    }

    /// N·m at each joint, until the next call.
    pub fn set_torques(&mut self, tau: [f32; JOINTS]) {
        self.tau = tau;
    }

    /// Called when the loop ends, for any reason. A real arm needs its brakes here.
    pub fn stop_motors(&mut self) {
        self.tau = [0.0; JOINTS];
    }

    fn simulate(&mut self) {
        let (loads, mut a) = (Loads::new().with_losses(Losses::Damping), [0.0; JOINTS]);
        let Self { q, v, tau, .. } = self;
        defmt::unwrap!(arm::Specialized.forward_dynamics(&loads, q, v, tau, &mut a));
        for joint in 0..JOINTS {
            v[joint] += TICK.seconds::<f32>() * a[joint];
            q[joint] += TICK.seconds::<f32>() * v[joint];
        }
    }
}
