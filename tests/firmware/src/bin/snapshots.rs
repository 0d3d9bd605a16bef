//! Saves each scene part of the way through, and steps on. It is a program apart from `scene` so that
//! it adds nothing to that one's flash, and takes all scenes at once so that it is built once.
//!
//! `KINELET_SCENES` names a file that calls `scenes!` with each scene's module and generated code.
#![no_std]
#![no_main]

use kinelet::state::Word;
use kinelet::world::Snapshot;
use kinelet_firmware::{Counter, exit};

/// The most steps before the snapshot, and after it.
const STEPS: u64 = 300;

macro_rules! scenes {
    ($($name:ident $path:literal)*) => {
        $(mod $name { include!($path); })*

        fn run(counter: &mut Counter) -> Result<(), kinelet::Error> {$({
            use $name::{SNAPSHOT, Scalar, Scene, WORDS};
            let mut memory = [Word::UNINIT; WORDS];
            let mut scene = Scene::new(&mut memory)?;
            let mut memory = [Word::UNINIT; SNAPSHOT.words::<Scalar>()];
            let mut snapshot = Snapshot::new(&mut memory, SNAPSHOT)?;
            let steps = STEPS.min($name::STEPS / 2);
            (0..steps).try_for_each(|_| scene.step().map(drop))?;
            let (saved, instructions) = counter.count(|| scene.save(&mut snapshot));
            saved?;
            (0..steps).try_for_each(|_| scene.step().map(drop))?;
            let mut bytes = [0; SNAPSHOT.bytes::<Scalar>()];
            let length = snapshot.write_bytes(&mut bytes)?;
            defmt::println!(
                "{{\"steps\":{=u64},\"hash\":\"{=u64:016x}\",\"instructions\":{=u32},\"bytes\":{=[u8]}}}",
                steps,
                scene.hash(),
                instructions,
                &bytes[..length],
            );
        })*
            Ok(())
        }
    };
}

include!(env!("KINELET_SCENES"));

#[cortex_m_rt::entry]
fn main() -> ! {
    let outcome = run(&mut Counter::take());
    exit(outcome.inspect_err(|error| defmt::println!("{}", error)).is_ok())
}
