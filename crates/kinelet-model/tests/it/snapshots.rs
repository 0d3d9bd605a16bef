//! The benchmark scenes, saved and restored.

use kinelet_math::Real;
use kinelet_model::{Scene, Simulation, Storage};
use kinelet_state::Word;
use kinelet_world::Snapshot;

/// Where a scene looks for a robot that is not in this repository.
const PUBLIC_ROBOTS: &str = "../robots/";
const PACKAGE: &str = "../robots/example-robot-data";

fn run<T: Real>(simulation: &mut Simulation<'_, T>) -> u64 {
    (0..150).for_each(|_| _ = simulation.step().unwrap());
    simulation.hash()
}

pub(crate) fn repeats<T: Real>(scene: &Scene) -> bool {
    let storage = Storage::new();
    let [mut first, fresh] = [0; 2].map(|_| Simulation::<T>::new(scene, &storage).unwrap());
    let mut memory = vec![Word::UNINIT; first.snapshot_size().words::<T>()];
    let mut snapshot = Snapshot::new(&mut memory, first.snapshot_size()).unwrap();
    run(&mut first);
    first.save(&mut snapshot).unwrap();
    let hash = run(&mut first);
    [first, fresh].iter_mut().all(|simulation| {
        !simulation.restore(&mut snapshot).unwrap().caches_dropped && run(simulation) == hash
    })
}

#[test]
fn every_benchmark_scene_steps_from_a_snapshot_with_the_same_bits() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/scenes"));
    let paths = files.unwrap().map(|file| file.unwrap().path());
    let paths =
        Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|it| it == "toml")));
    assert!(!paths.is_empty());
    for path in paths {
        let mut text = std::fs::read_to_string(&path).unwrap();
        if text.contains(PACKAGE) {
            if !path.with_file_name(PACKAGE).is_dir() {
                println!("skipped: {}: needs `cargo xtask test scenes` first", path.display());
                continue;
            }
        } else if text.contains(PUBLIC_ROBOTS) {
            // `cargo xtask test snapshots` counts the same scenes as skipped.
            let names = text.split(PUBLIC_ROBOTS).skip(1).filter_map(|it| it.split('"').next());
            let folders = [("KINELET_REFERENCE", "/robots/"), ("KINELET_ROBOTS", "/")]
                .map(|(variable, within)| std::env::var(variable).unwrap_or_default() + within);
            let has_all = |folder: &String| {
                names.clone().all(|name| std::path::Path::new(folder).join(name).is_file())
            };
            let Some(folder) = folders.into_iter().find(has_all) else {
                println!("skipped: {}: needs KINELET_REFERENCE or KINELET_ROBOTS", path.display());
                continue;
            };
            text = text.replace(PUBLIC_ROBOTS, &folder.replace('\\', "/"));
        }
        let scene = Scene::parse(&text, &path).unwrap();
        assert!(repeats::<f32>(&scene) && repeats::<f64>(&scene), "{}", path.display());
    }
}
