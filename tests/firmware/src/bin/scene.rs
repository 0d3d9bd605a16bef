//! Runs the generated scene that `KINELET_SCENE` names, for `cargo xtask firmware`. The last line
//! of its log is JSON.
#![no_std]
#![no_main]

mod scene {
    include!(env!("KINELET_SCENE"));
}

use kinelet::state::StaticBlock;
use kinelet_firmware::{Counter, exit, stack};
use scene::{STEPS, Scene, WORDS};

/// Instructions between lines of the log, which show that a long run has not hung.
const HEARTBEAT: u64 = 1 << 28;

static MEMORY: StaticBlock<WORDS> = StaticBlock::new();

#[cortex_m_rt::entry]
fn main() -> ! {
    let above = stack::depth();
    let ((total, (most, costliest), caps, hash), below) = stack::measure(run);
    defmt::println!(
        "{{\"steps\":{=u64},\"instructions_mean\":{=u64},\"instructions_max\":{=u32},\
         \"costliest_step\":{=u64},\"stack_bytes\":{=usize},\"hash\":\"{=u64:016x}\",\
         \"caps\":{{\"substeps\":{=u32},\"max_substeps\":{=u32},\"iterations\":{=u32}}}}}",
        STEPS,
        total.div_ceil(core::cmp::max(STEPS, 1)),
        most,
        costliest,
        above + below,
        hash,
        caps[0],
        caps[1],
        caps[2],
    );
    exit(true)
}

/// The instructions of all steps; those of the costliest, and its number; the settings that cap a
/// step's cost; and the hash at the end.
fn run() -> (u64, (u32, u64), [u32; 3], u64) {
    let mut counter = Counter::take();
    let mut built = Scene::new(MEMORY.take().unwrap_or_else(|| exit(false)));
    let scene = built.as_mut().unwrap_or_else(|error| {
        defmt::println!("the scene was refused: {}", error);
        exit(false)
    });
    let (mut total, mut most, mut reported) = (0, (0, 0), 0);
    let mut steps = 0;
    while steps != STEPS {
        let (outcome, instructions) = counter.count(|| scene.step());
        steps += 1;
        if let Err(fault) = outcome {
            defmt::println!("fault in step {=u64}: {}; `kinelet run` explains it", steps, fault);
            exit(false);
        }
        total += u64::from(instructions);
        if instructions > most.0 {
            most = (instructions, steps);
        }
        if total - reported > HEARTBEAT {
            defmt::println!("{=u64} steps done", steps);
            reported = total;
        }
    }
    let settings = scene.world.settings();
    let caps = [settings.get_substeps(), settings.get_max_substeps(), settings.get_iterations()];
    (total, most, caps, scene.hash())
}
