//! A scene that is accepted is also built, stepped, drawn and generated.

use crate::{read_sample, sample, show};
use kinelet_math::Real;
use kinelet_model::{Error, Precision, Scene, Simulation, Storage, decode_text};

/// Beside a mesh, a URDF and a path, which the scene may name.
const HOME: &str = "crates/kinelet-model/tests/scenes/everything.toml";

/// The ways to begin a path that leads out of that folder.
const WAYS_OUT: [&str; 9] = ["..", "\"/", "'/", "\n/", "\"\\", "'\\", "\n\\", "\\u", "\\x"];

/// Settings that only ask for more of the same work, and the most of each that is worth waiting for.
const EFFORT: [(&str, f64); 3] = [("substeps", 16.0), ("iterations", 64.0), ("max_contacts", 1e4)];

pub fn check(bytes: &[u8]) {
    let Ok(text) = decode_text(bytes) else { return };
    let lower = text.to_ascii_lowercase();
    if !WAYS_OUT.iter().any(|way| lower.contains(way)) {
        _ = read(&text).inspect_err(show);
    }
}

fn read(text: &str) -> Result<(), Error> {
    let scene = Scene::parse(text, sample(HOME))?;
    if EFFORT.iter().any(|&(key, most)| may_exceed(text, key, most)) { Ok(()) } else { run(&scene) }
}

fn may_exceed(text: &str, key: &str, most: f64) -> bool {
    text.split(key).skip(1).filter_map(|after| after.split_once('=')).any(|(_, value)| {
        let number = value.split(['\n', '#', ',', '}']).next().unwrap_or(value);
        !number.trim().parse().is_ok_and(|number: f64| number <= most)
    })
}

pub(crate) fn run(scene: &Scene) -> Result<(), Error> {
    match scene.precision() {
        Precision::F64 => step::<f64>(scene)?,
        _ => step::<f32>(scene)?,
    }
    scene.generate().expect("a scene that runs can be generated");
    Ok(())
}

fn step<T: Real>(scene: &Scene) -> Result<(), Error> {
    let storage = Storage::new();
    let mut simulation = Simulation::<T>::new(scene, &storage)?;
    simulation.warnings().iter().for_each(show);
    _ = simulation.fixtures(&storage).inspect_err(show);
    for _ in 0..3 {
        if let Err(fault) = simulation.step() {
            show(&simulation.explain(&fault));
            break;
        }
        for (name, handle) in simulation.bodies() {
            let position = simulation.world().body(handle).unwrap().pose().position;
            assert!(position.iter().all(|x| x.as_f64().is_finite()), "{name} is at {position:?}");
        }
    }
    simulation.skipped_sample().iter().for_each(show);
    assert_eq!(simulation.row().count(), simulation.columns().len());
    Ok(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let files = [
        HOME,
        "benches/scenes/four-bar.toml",
        "benches/scenes/probe.toml",
        "benches/scenes/stack.toml",
        "benches/scenes/tumble.toml",
        "crates/kinelet-cli/page/test/shapes.toml",
        "crates/kinelet-cli/starters/contact.toml",
        "crates/kinelet-cli/starters/haptic.toml",
        "crates/kinelet-cli/starters/pendulum.toml",
    ];
    let mut seeds = Vec::from(files.map(read_sample));
    // Small scenes run many times faster: each table alone, after the few that it names.
    let everything = String::from_utf8(read_sample(HOME)).unwrap();
    let tables = Vec::from_iter(everything.split("\n\n[[").skip(1).map(|it| format!("[[{it}\n")));
    for table in &tables {
        let mut scene = table.clone();
        for _ in 0..4 {
            for other in &tables {
                let name = other.lines().nth(1).and_then(|line| line.strip_prefix("name = "));
                let stem = name.map(|name| name.trim_end_matches('"'));
                let is_named = |stem| {
                    ["\"", ".", "/"].iter().any(|end| scene.contains(&format!("{stem}{end}")))
                };
                if stem.is_some_and(is_named) && !scene.contains(other) {
                    scene.insert_str(0, other);
                }
            }
        }
        seeds.push(format!("duration = 1\n{scene}").into());
    }
    seeds
}
