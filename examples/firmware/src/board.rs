//! The timer, encoders and motors. QEMU has no arm, so a simulated one stands behind them: on a
//! real board, keep these functions and replace their bodies.

use crate::platform::CLOCK_HZ;
use crate::{JOINTS, TICK, arm};
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use kinelet::robot::{Dynamics, Loads, Losses};
use kinelet::state::{Time, Timer};

/// A 14-bit encoder on each joint.
pub const RADIANS_PER_COUNT: f32 = core::f32::consts::TAU / 16384.0;

/// SysTick counts down through 24 bits.
const TIMER_BITS: u32 = 24;

pub struct Board {
    timer: Timer,
    now: Time,
    due: Time,
    q: [f32; JOINTS],
    v: [f32; JOINTS],
    tau: [f32; JOINTS],
}

impl Board {
    pub fn new() -> Self {
        let mut systick = defmt::unwrap!(cortex_m::Peripherals::take()).SYST;
        systick.set_clock_source(SystClkSource::Core);
        systick.set_reload((1 << TIMER_BITS) - 1);
        systick.clear_current();
        systick.enable_counter();
        let timer = defmt::unwrap!(Timer::new(CLOCK_HZ, TIMER_BITS)).counting_down();
        let rest = [0.0; JOINTS];
        Self { timer, now: Time::ZERO, due: Time::ZERO, q: rest, v: rest, tau: rest }
    }

    /// Waits for the next period to start, and gives the time as measured: after a pass that
    /// overran, a count of periods would be wrong, and so would every velocity.
    pub fn wait_for_tick(&mut self) -> Time {
        let before = self.now;
        loop {
            self.now = defmt::unwrap!(self.timer.update(SYST::get_current().into()));
            if self.now >= self.due {
                break;
            }
            // QEMU is slow to read a timer, so do not ask too often.
            cortex_m::asm::delay(500);
        }
        // Periods that were missed are not made up.
        self.due = if self.now < self.due + TICK { self.due + TICK } else { self.now + TICK };
        self.simulate((self.now - before).seconds());
        self.now
    }

    /// Counts from the URDF's zero pose, with whole turns, rising as each joint's angle does. For
    /// an absolute encoder, `Drive::find_turn` gives the turn that it starts in.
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

    fn simulate(&mut self, seconds: f32) {
        let (loads, mut a) = (Loads::new().with_losses(Losses::Damping), [0.0; JOINTS]);
        let Self { q, v, tau, .. } = self;
        defmt::unwrap!(arm::Specialized.forward_dynamics(&loads, q, v, tau, &mut a));
        for joint in 0..JOINTS {
            v[joint] += seconds * a[joint];
            q[joint] += seconds * v[joint];
        }
    }
}
