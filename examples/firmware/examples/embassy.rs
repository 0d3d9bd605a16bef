//! Embassy: one task steps a world on a 1 kHz ticker, and another reads the results.
//!
//! The tasks share one executor, so the reader must yield well within a period. If yours cannot,
//! spawn `step` on an `InterruptExecutor`.
#![no_std]
#![no_main]
#![forbid(unsafe_code)]

mod flywheel {
    include!(concat!(env!("OUT_DIR"), "/flywheel.rs"));
}
#[path = "../src/platform.rs"]
mod platform;

use embassy_executor::Spawner;
use embassy_sync::{blocking_mutex::raw::CriticalSectionRawMutex, signal::Signal};
use embassy_time::{Duration, Ticker, Timer};
use flywheel::{STEP, Scene, WORDS};
use kinelet::state::{StaticBlock, Time};
use platform::{CLOCK_HZ, exit};
use systick_timer::SystickDriver;

static MEMORY: StaticBlock<WORDS> = StaticBlock::new();

/// The world's time, and the wheel's speed in rad/s. Each result replaces the last.
static LATEST: Signal<CriticalSectionRawMutex, (Time, f32)> = Signal::new();

#[embassy_executor::task]
async fn step(mut scene: Scene<'static>) {
    let mut ticker = Ticker::every(Duration::from_nanos(STEP.as_nanos()));
    loop {
        ticker.next().await;
        if let Err(fault) = scene.step() {
            defmt::error!("{}", fault);
            exit(false);
        }
        let speed = defmt::unwrap!(scene.world.joint(scene.joints.axle)).velocity();
        LATEST.signal((scene.world.time(), speed));
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    DRIVER.start(&mut defmt::unwrap!(cortex_m::Peripherals::take()).SYST);
    let scene = defmt::unwrap!(Scene::new(defmt::unwrap!(MEMORY.take())));
    spawner.spawn(step(scene).expect("spawned once"));

    for tenths in 1..=5 {
        Timer::after_millis(100).await;
        let (time, speed) = LATEST.wait().await;
        let seconds = time.seconds::<f32>();
        defmt::info!("{=f32} s: {=f32} rad/s", seconds, speed);
        defmt::assert!((speed - 10.0 * seconds).abs() < 1e-3);
        defmt::assert!((seconds - 0.1 * tenths as f32).abs() < 0.01, "the world has lost time");
    }
    exit(true)
}

// On a board, its Embassy HAL supplies the time driver, and the rest of this file goes.
embassy_time_driver::time_driver_impl!(
    static DRIVER: SystickDriver<4> = SystickDriver::new(CLOCK_HZ as u64, CLOCK_HZ / 1000 - 1)
);

#[cortex_m_rt::exception]
fn SysTick() {
    DRIVER.systick_interrupt();
}
