//! Rapier's instructions and RAM on QEMU's Cortex-M4F. Each line of the log is JSON.
#![no_std]
#![no_main]

// The instruments of Kinelet's firmware. As a dependency, they would bring all of Kinelet along.
#[path = "../../../../tests/firmware/src/counter.rs"]
mod counter;
#[path = "../../../../tests/firmware/src/stack.rs"]
#[expect(dead_code, reason = "only the stack of the steps counts against Rapier")]
mod stack;

use bench_rapier::{SCENES, SETTINGS, Scene};
use core::alloc::{GlobalAlloc, Layout};
use core::sync::atomic::{AtomicUsize, Ordering};
use defmt_semihosting as _;
use embedded_alloc::LlffHeap;
use semihosting::process::exit;

/// Whole runs would take the emulator minutes.
const STEPS: u32 = 300;

static HEAP: LlffHeap = LlffHeap::empty();
static MOST_HEAP: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static WATCHED: Watched = Watched;

struct Watched;

// SAFETY: every request goes unchanged to `HEAP`.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `HEAP` needs.
        let block = unsafe { HEAP.alloc(layout) };
        MOST_HEAP.fetch_max(HEAP.used(), Ordering::Relaxed);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `HEAP`.
        unsafe { HEAP.dealloc(block, layout) }
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: once, before anything is allocated.
    unsafe {
        embedded_alloc::init!(HEAP, 1 << 20);
    }
    let mut counter = counter::Counter::take();
    for (name, _, build) in SCENES {
        for (engine, tune) in SETTINGS {
            MOST_HEAP.store(0, Ordering::Relaxed);
            let mut scene = Scene::new(build, tune);
            let (total, stack) = stack::measure(|| {
                (0..STEPS).map(|_| u64::from(counter.count(|| scene.step()).1)).sum::<u64>()
            });
            defmt::assert!(scene.world.bodies.iter().all(|(_, body)| body.is_enabled()));
            defmt::println!(
                "{{\"benchmark\":\"{=str}\",\"engine\":\"{=str}\",\"instructions_mean\":{=u64},\
                 \"ram_bytes\":{=usize}}}",
                name,
                engine,
                total / u64::from(STEPS),
                size_of::<Scene>() + MOST_HEAP.load(Ordering::Relaxed) + stack,
            );
        }
    }
    exit(0)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::println!("{}", defmt::Display2Format(info));
    exit(1)
}
