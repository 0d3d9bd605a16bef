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
    let ((total, most, hash), below) = stack::measure(run);
    defmt::println!(
        "{{\"steps\":{=u64},\"instructions_mean\":{=u64},\"instructions_max\":{=u32},\
         \"stack_bytes\":{=usize},\"hash\":\"{=u64:016x}\"}}",
        STEPS,
        total.div_ceil(core::cmp::max(STEPS, 1)),
        most,
        above + below,
        hash,
    );
    exit(true)
}

/// The instructions of all steps and of the costliest, and the hash at the end.
fn run() -> (u64, u32, u64) {
    let mut counter = Counter::take();
    let mut built = Scene::new(MEMORY.take().unwrap_or_else(|| exit(false)));
    let scene = built.as_mut().unwrap_or_else(|error| {
        defmt::println!("the scene was refused: {}", error);
        exit(false)
    });
    let (mut total, mut most, mut reported) = (0, 0, 0);
    let mut steps = 0;
    while steps != STEPS {
        let (outcome, instructions) = counter.count(|| scene.step());
        steps += 1;
        if let Err(fault) = outcome {
            defmt::println!("fault in step {=u64}: {}; `kinelet run` explains it", steps, fault);
            exit(false);
        }
        total += u64::from(instructions);
        most = most.max(instructions);
        if total - reported > HEARTBEAT {
            defmt::println!("{=u64} steps done", steps);
            reported = total;
        }
    }
    (total, most, scene.hash())
}
