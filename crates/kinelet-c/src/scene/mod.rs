//! The scene that is compiled in: stepping it, and saving it.

pub mod parts;

mod generated {
    include!(env!("KINELET_C_SCENE"));
}

use crate::pointers::{bytes, given, input, place, words};
use crate::status::kinelet_status::*;
use crate::status::{kinelet_status, run};
use core::ffi::c_void;
use generated::{SNAPSHOT, Scene, WORDS};
use kinelet::world::Snapshot;

const SCRATCH_WORDS: usize = SNAPSHOT.words::<f32>();

/// The scene that the library was built with. It has the bits of `kinelet run`.
pub struct kinelet_scene(Scene<'static>);

#[unsafe(no_mangle)]
static KINELET_SCENE_BYTES: usize = bytes::<kinelet_scene>(WORDS);
#[unsafe(no_mangle)]
static KINELET_SNAPSHOT_BYTES: usize = SNAPSHOT.bytes::<f32>();
#[unsafe(no_mangle)]
static KINELET_SNAPSHOT_SCRATCH_BYTES: usize = bytes::<()>(SCRATCH_WORDS);

/// The scene at its start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_init(
    memory: *mut c_void,
    bytes: usize,
    scene: Option<&mut *mut kinelet_scene>,
) -> kinelet_status {
    let make = |words| Scene::new(words).map(kinelet_scene).map_err(|_| KINELET_ERROR_INVALID);
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), scene, WORDS, make) })
}

/// How long a step lasts, ns.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_step_ns() -> u64 {
    generated::STEP.as_nanos()
}

/// The steps in the duration of the scene's file.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_steps() -> u64 {
    generated::STEPS
}

/// Advances by one step. After KINELET_ERROR_FAULT, every step fails until the fault is cleared.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_step(scene: Option<&mut kinelet_scene>) -> kinelet_status {
    run(|| given(scene)?.0.step().map(drop).map_err(|_| KINELET_ERROR_FAULT))
}

/// Lets the scene step again, from its last good state.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_clear_fault(scene: Option<&mut kinelet_scene>) -> kinelet_status {
    run(|| given(scene).map(|scene| scene.0.world.clear_fault()))
}

/// The hash that `kinelet run` prints after as many steps.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_scene_hash(
    scene: Option<&kinelet_scene>,
    hash: Option<&mut u64>,
) -> kinelet_status {
    run(|| {
        *given(hash)? = given(scene)?.0.hash();
        Ok(())
    })
}

/// Writes a snapshot, which Rust and Python also read, and sets `length` from the room that it has
/// (KINELET_SNAPSHOT_BYTES is enough) to what it took. `scratch` is KINELET_SNAPSHOT_SCRATCH_BYTES
/// of other memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_save(
    scene: Option<&kinelet_scene>,
    scratch: *mut c_void,
    scratch_bytes: usize,
    snapshot: *mut u8,
    length: Option<&mut usize>,
) -> kinelet_status {
    run(|| {
        let (scene, length) = (given(scene)?, given(length)?);
        let start = given(core::ptr::NonNull::new(snapshot))?;
        // SAFETY: the header's contract.
        let (scratch, bytes) = unsafe {
            // C may not have given them values, which a reference needs.
            start.write_bytes(0, *length);
            let bytes = core::slice::from_raw_parts_mut(snapshot, *length);
            (words(scratch, scratch_bytes, SCRATCH_WORDS)?, bytes)
        };
        let mut held = Snapshot::new(scratch, SNAPSHOT)?;
        scene.0.save(&mut held)?;
        *length = held.write_bytes(bytes).map_err(|_| KINELET_ERROR_MEMORY)?;
        Ok(())
    })
}

/// Goes back to a snapshot, with `scratch` as for saving. If it is refused, nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_scene_restore(
    scene: Option<&mut kinelet_scene>,
    scratch: *mut c_void,
    scratch_bytes: usize,
    snapshot: *const u8,
    length: usize,
) -> kinelet_status {
    run(|| {
        // SAFETY: the header's contract.
        let (scratch, bytes) = unsafe {
            (words(scratch, scratch_bytes, SCRATCH_WORDS)?, input(snapshot, length, length)?)
        };
        let mut held = Snapshot::new(scratch, SNAPSHOT)?;
        held.read_bytes(bytes)?;
        given(scene)?.0.restore(&mut held)?;
        Ok(())
    })
}
