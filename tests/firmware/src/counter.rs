//! Counting instructions with SysTick.

use core::hint::black_box;
use core::sync::atomic::{AtomicU32, Ordering};
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_rt::exception;

const PERIOD: u32 = 1 << 24;

static WRAPS: AtomicU32 = AtomicU32::new(0);
/// How many counts go by before the next [`pause`]. Only a debugger raises it.
static COUNTS_BEFORE_PAUSE: AtomicU32 = AtomicU32::new(0);

/// Where xtask/src/trace.rs stops the firmware, to trace only the counts that it chooses.
#[inline(never)]
fn pause() {
    black_box(&COUNTS_BEFORE_PAUSE);
}

#[exception]
fn SysTick() {
    WRAPS.fetch_add(1, Ordering::Relaxed);
}

/// Counts the instructions that QEMU executes. They are not cycles on a real chip.
pub struct Counter {
    timer: SYST,
    overhead: u32,
}

impl Counter {
    /// Takes over SysTick. Panics if the core's peripherals have been taken before.
    pub fn take() -> Self {
        let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(PERIOD - 1);
        timer.clear_current();
        timer.enable_interrupt();
        timer.enable_counter();
        let mut counter = Self { timer, overhead: 0 };
        counter.overhead = counter.count(|| ()).1;
        counter
    }

    /// What `work` returns, and the instructions it took, to within two or so. Pass its inputs
    /// through `black_box`, or the compiler may do the work beforehand.
    pub fn count<R>(&mut self, work: impl FnOnce() -> R) -> (R, u32) {
        match COUNTS_BEFORE_PAUSE.load(Ordering::Relaxed) {
            0 => pause(),
            left => COUNTS_BEFORE_PAUSE.store(left - 1, Ordering::Relaxed),
        }
        let (mut work, mut result) = (Some(work), None);
        let instructions = self.time(&mut || result = work.take().map(|work| work()));
        (result.unwrap(), instructions.saturating_sub(self.overhead))
    }

    /// One copy for all callers, so that its own cost is always the same.
    #[inline(never)]
    fn time(&mut self, work: &mut dyn FnMut()) -> u32 {
        self.timer.clear_current();
        while SYST::get_current() == 0 {}
        WRAPS.store(0, Ordering::Relaxed);
        let start = SYST::get_current();
        black_box(work)();
        let (wraps, end) = loop {
            let (wraps, end) = (WRAPS.load(Ordering::Relaxed), SYST::get_current());
            if end != 0 && wraps == WRAPS.load(Ordering::Relaxed) {
                break (wraps, end);
            }
        };
        let ticks = u64::from(wraps) * u64::from(PERIOD) + u64::from(start) - u64::from(end);
        // An instruction takes 64 ns under `-icount shift=6`, and a tick of the 25 MHz clock 40.
        u32::try_from((ticks * 5 + 4) / 8).unwrap_or(u32::MAX)
    }
}

impl Drop for Counter {
    /// Ends a trace of the last count.
    fn drop(&mut self) {
        pause();
    }
}
