//! Rapier's instructions and RAM on QEMU's Cortex-M4F. The log is JSON.
//!
//! Its command line is `-- SETTING PLAN.json`: an index in [`Setting::all`], and a file on the host.
#![no_std]
#![no_main]

extern crate alloc;

// The instruments of Kinelet's firmware. As a dependency, they would bring all of Kinelet along.
#[path = "../../../../tests/firmware/src/counter.rs"]
mod counter;
#[path = "../../../../tests/firmware/src/stack.rs"]
#[expect(dead_code, reason = "only the stack of the steps counts against Rapier")]
mod stack;

use alloc::{ffi::CString, vec::Vec};
use bench_rapier::{Plan, Scene, Setting};
use core::alloc::{GlobalAlloc, Layout};
use core::sync::atomic::{AtomicUsize, Ordering};
use defmt_semihosting as _;
use embedded_alloc::LlffHeap;
use semihosting::process::exit;

/// Whole runs would take the emulator minutes, so a run ends after these steps, or these instructions.
const STEPS: u64 = 300;
const INSTRUCTIONS: u64 = 50_000_000;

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
        embedded_alloc::init!(HEAP, 2 << 20);
    }
    let mut counter = counter::Counter::take();
    let mut scene = requested().expect("a setting and a plan");
    // Reading the plan is not charged to Rapier.
    MOST_HEAP.store(HEAP.used(), Ordering::Relaxed);
    let (mut steps, mut total) = (0, 0);
    let ((), stack) = stack::measure(|| {
        while steps < STEPS && total < INSTRUCTIONS && !scene.has_diverged() {
            total += u64::from(counter.count(|| scene.step()).1);
            steps += 1;
        }
    });
    drop(counter);
    defmt::println!(
        "{{\"steps\":{=u64},\"instructions_mean\":{=u64},\"ram_bytes\":{=usize},\
         \"diverged\":{=bool}}}",
        steps,
        total / steps,
        size_of::<Scene>() + MOST_HEAP.load(Ordering::Relaxed) + stack,
        scene.has_diverged(),
    );
    exit(0)
}

/// The scene that the command line asks for.
fn requested() -> Option<Scene> {
    let line = semihosting::experimental::env::args::<4096>().ok()?;
    let mut words = (&line).flatten().skip_while(|word| *word != "--").skip(1);
    let (index, path) = (words.next()?.parse::<usize>().ok()?, Vec::from_iter(words).join(" "));
    let mut file = semihosting::fs::File::open(CString::new(path.as_str()).ok()?).ok()?;
    let mut json = alloc::vec![0; usize::try_from(file.metadata().ok()?.len()).ok()?];
    semihosting::io::Read::read_exact(&mut file, &mut json).ok()?;
    let plan = Plan::parse(&path, &json).ok()?;
    Some(Scene::new(&plan, *Setting::all(&plan).get(index)?))
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::println!("{}", defmt::Display2Format(info));
    exit(1)
}
