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
use embassy_time::{Duration, Instant, Ticker, Timer};
use flywheel::{STEP, Scene, WORDS};
use kinelet::math::check_arithmetic;
use kinelet::state::{StaticBlock, Time};
use platform::{CLOCK_HZ, exit};
use systick_timer::SystickDriver;

static MEMORY: StaticBlock<WORDS> = StaticBlock::new();

/// How far the world may fall behind before the loop counts as overrun.
const MOST_BEHIND: Time = Time::from_nanos(4 * STEP.as_nanos());

/// The world's time, and the wheel's speed in rad/s. Each result replaces the last.
static LATEST: Signal<CriticalSectionRawMutex, (Time, f32)> = Signal::new();

#[embassy_executor::task]
async fn step(mut scene: Scene<'static>, start: Instant) {
    defmt::unwrap!(check_arithmetic::<f32>());
    let mut ticker = Ticker::every(Duration::from_nanos(STEP.as_nanos()));
    loop {
        ticker.next().await;
        // The ticker rounds its period, to 1.007 ms at 32,768 Hz, and a task can wake late. So the
        // world steps through the time that has passed, which now and then is two steps.
        let now = Time::from_micros(start.elapsed().as_micros());
        defmt::assert!(now < scene.world.time() + MOST_BEHIND, "the loop has overrun");
        while scene.world.time() + STEP <= now {
            if let Err(fault) = scene.step() {
                defmt::error!("{}", fault);
                exit(false);
            }
        }
        let speed = defmt::unwrap!(scene.world.joint(scene.joints.axle)).velocity();
        LATEST.signal((scene.world.time(), speed));
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    DRIVER.start(&mut defmt::unwrap!(cortex_m::Peripherals::take()).SYST);
    let scene = defmt::unwrap!(Scene::new(defmt::unwrap!(MEMORY.take())));
    let start = Instant::now();
    spawner.spawn(step(scene, start).expect("spawned once"));

    for _ in 0..10 {
        Timer::after_millis(100).await;
        let (time, speed) = LATEST.wait().await;
        let seconds = time.seconds::<f32>();
        defmt::info!("{=f32} s: {=f32} rad/s", seconds, speed);
        defmt::assert!((speed - 10.0 * seconds).abs() < 1e-3);
        let now = Time::from_micros(start.elapsed().as_micros());
        defmt::assert!(now < time + STEP * 3, "the world has lost time");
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
