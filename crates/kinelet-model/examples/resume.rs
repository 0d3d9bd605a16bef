//! Continues on the host from a snapshot that a scene's firmware wrote, and prints the final hash.
//!
//! `cargo run --example resume SCENE.toml SNAPSHOT STEPS`

use std::error::Error;
use std::{env, fs};

use kinelet_model::{Scene, Simulation, Storage};
use kinelet_state::Word;
use kinelet_world::Snapshot;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [scene, file, steps] = &arguments[..] else {
        return Err("usage: resume SCENE.toml SNAPSHOT STEPS".into());
    };
    let (scene, storage) = (Scene::load(scene)?, Storage::new());
    let mut simulation = Simulation::<f32>::new(&scene, &storage)?;
    let size = simulation.snapshot_size();
    let mut memory = vec![Word::UNINIT; size.words::<f32>()];
    let mut snapshot = Snapshot::new(&mut memory, size)?;
    snapshot.read_bytes(&fs::read(file)?)?;
    if simulation.restore(&mut snapshot)?.caches_dropped {
        eprintln!("the snapshot is from another release, so the bits will differ slightly");
    }
    for _ in 0..steps.parse::<u64>()? {
        simulation.step().map_err(|fault| simulation.explain(&fault))?;
    }
    println!("{:016x}", simulation.hash());
    Ok(())
}
