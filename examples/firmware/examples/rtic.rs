//! RTIC 2: a timer's interrupt steps a world at 1 kHz, and a task of lower priority reads the results.
#![no_std]
#![no_main]
#![forbid(unsafe_code)]

mod flywheel {
    include!(concat!(env!("OUT_DIR"), "/flywheel.rs"));
}
#[path = "../src/platform.rs"]
mod platform;

/// Stands for a chip's peripheral access crate, such as `stm32f4xx_hal::pac`.
mod device {
    // The reset handler and the vector table, which such a crate brings in.
    use cortex_m_rt as _;

    pub const NVIC_PRIO_BITS: u8 = 3;
}

#[rtic::app(device = crate::device, peripherals = false)]
mod app {
    use crate::flywheel::{STEP, Scene, WORDS};
    use crate::platform::{CLOCK_HZ, exit};
    use cortex_m::peripheral::{SCB, syst::SystClkSource};
    use kinelet::math::check_arithmetic;
    use kinelet::state::{StaticBlock, Time};

    static MEMORY: StaticBlock<WORDS> = StaticBlock::new();

    /// Only results are shared, so that a reader never holds up a step for long.
    #[shared]
    struct Shared {
        /// The world's time, and the wheel's speed in rad/s.
        latest: (Time, f32),
    }

    #[local]
    struct Local {
        scene: Scene<'static>,
    }

    #[init]
    fn init(context: init::Context) -> (Shared, Local) {
        let scene = defmt::unwrap!(Scene::new(defmt::unwrap!(MEMORY.take())));
        let mut timer = context.core.SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload((u64::from(CLOCK_HZ) * STEP.as_nanos() / 1_000_000_000) as u32 - 1);
        timer.clear_current();
        timer.enable_interrupt();
        timer.enable_counter();
        (Shared { latest: (Time::ZERO, 0.0) }, Local { scene })
    }

    #[task(binds = SysTick, priority = 2, local = [scene], shared = [latest])]
    fn step(mut context: step::Context) {
        let scene = context.local.scene;
        // Here and not in `init`, since an interrupt has a floating-point mode of its own.
        if scene.world.time() == Time::ZERO {
            defmt::unwrap!(check_arithmetic::<f32>());
        }
        if let Err(fault) = scene.step() {
            defmt::error!("{}", fault);
            exit(false);
        }
        let speed = defmt::unwrap!(scene.world.joint(scene.joints.axle)).velocity();
        context.shared.latest.lock(|latest| *latest = (scene.world.time(), speed));
        // The timer remembers only one tick, so a step that is too slow would lose time unnoticed.
        defmt::assert!(!SCB::is_pendst_pending(), "the loop has overrun");
    }

    #[idle(shared = [latest])]
    fn report(mut context: report::Context) -> ! {
        for due in [100, 200, 300, 400, 500].map(Time::from_millis) {
            let (time, speed) = loop {
                match context.shared.latest.lock(|latest| *latest) {
                    latest if latest.0 >= due => break latest,
                    _ => cortex_m::asm::wfi(),
                }
            };
            let seconds = time.seconds::<f32>();
            defmt::info!("{=f32} s: {=f32} rad/s", seconds, speed);
            defmt::assert!((speed - 10.0 * seconds).abs() < 1e-3);
        }
        exit(true)
    }
}
