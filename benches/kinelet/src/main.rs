//! Kinelet's cases for the timer. Usage: `bench-kinelet [SCENE.toml | PANDA.urdf]...`
//!
//! `bench-kinelet --plan SCENE.toml` instead prints the scene for Rapier to build.

#[cfg(feature = "arm")]
mod arm;
mod plan;
mod rollouts;
mod scaling;

use bench_engine::{Case, serve, timed};
use kinelet::math::Real;
use kinelet::model::{Scene, Simulation, Storage};
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    if let [option, scene] = &paths[..]
        && option.as_os_str() == "--plan"
    {
        println!("{}", plan::of(&Scene::load(scene)?)?);
        return Ok(());
    }
    let mut cases = scaling::cases();
    cases.extend(rollouts::cases());
    for path in paths {
        #[cfg(feature = "arm")]
        if path.extension().is_some_and(|extension| extension == "urdf") {
            cases.extend(arm::cases(&path)?);
            continue;
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        cases.push(whole_run::<f32>(&name, Scene::load(&path)?));
        cases.push(whole_run::<f64>(&name, Scene::load(&path)?));
    }
    serve(cases);
    Ok(())
}

fn whole_run<T: Real>(name: &str, scene: Scene) -> Case<'static> {
    case::<T>(name, "Kinelet", scene.steps(), move || {
        let storage = Storage::new();
        let mut simulation = Simulation::<T>::new(&scene, &storage).expect("a sound scene");
        timed(|| (0..scene.steps()).for_each(|_| assert!(simulation.step().is_ok(), "a fault")))
    })
}

/// A case whose engine is named with its precision.
fn case<T: Real>(
    benchmark: &str,
    engine: &str,
    operations: u64,
    run: impl FnMut() -> std::time::Duration + 'static,
) -> Case<'static> {
    let precision = format!("f{}", T::BITS);
    Case::new(benchmark, &format!("{engine} {precision}"), operations, run)
        .with("precision", precision)
}
