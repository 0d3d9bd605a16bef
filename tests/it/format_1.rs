//! What a user stored with the first release. The files in `format-1/` must never be changed.

use kinelet::math::norm;
use kinelet::model::{Scene, Simulation, Storage, Urdf, UrdfOptions};
use kinelet::robot::{Dynamics, Loads, Robot};
use kinelet::state::{Time, Word};
use kinelet::world::{Snapshot, World};

use crate::assert_near;

#[allow(warnings, reason = "a stored file cannot follow later lints")]
mod finger {
    include!("../format-1/finger.rs");
}

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/format-1");

fn stored_scene() -> Scene {
    Scene::load(format!("{FOLDER}/scene.toml")).unwrap()
}

fn after(steps: u32, simulation: &mut Simulation<'_, f32>) {
    (0..steps).for_each(|_| _ = simulation.step().unwrap());
}

/// The snapshot is of a first-order step, which in 0.2 s of falling is `g h t / 2` = 2 mm out. This
/// allows twice that.
fn assert_same_places(world: &World<'_, f32>, other: &World<'_, f32>) {
    assert_eq!((world.time(), world.bodies().count()), (other.time(), other.bodies().count()));
    for ((handle, body), (_, twin)) in world.bodies().zip(other.bodies()) {
        let apart = norm(&(body.center_of_mass() - twin.center_of_mass()));
        assert!(apart < 4e-3, "{handle:?} is {apart} m away");
    }
}

#[test]
fn scene_loads_and_runs_to_its_end() {
    let (scene, storage) = (stored_scene(), Storage::new());
    let mut simulation = Simulation::<f32>::new(&scene, &storage).unwrap();
    assert_eq!((scene.step(), scene.steps()), (Time::from_millis(2), 200));
    after(200, &mut simulation);
    let (_, turntable) = simulation.bodies().find(|(name, _)| *name == "type").unwrap();
    assert_near(simulation.world().body(turntable).unwrap().pose().position.x, 0.1 * 0.4, 1e-6);
}

#[test]
fn snapshot_continues_as_the_scene_does() {
    let (scene, storage) = (stored_scene(), Storage::new());
    let [mut restored, mut fresh] = [0; 2].map(|_| Simulation::new(&scene, &storage).unwrap());
    let mut memory = vec![Word::UNINIT; restored.snapshot_size().words::<f32>()];
    let mut snapshot = Snapshot::new(&mut memory, restored.snapshot_size()).unwrap();
    snapshot.read_bytes(include_bytes!("../format-1/scene-at-200-ms.snapshot")).unwrap();
    restored.restore(&mut snapshot).unwrap();
    after(20, &mut restored);
    after(120, &mut fresh);
    assert_same_places(restored.world(), fresh.world());
}

#[test]
fn generated_robot_compiles_and_holds_its_weight() {
    let urdf = Urdf::load(format!("{FOLDER}/finger.urdf"), &UrdfOptions::new()).unwrap();
    let (mut memory, mut scratch) = (Vec::new(), [Word::UNINIT; finger::WORDS]);
    let forms: [&mut dyn Dynamics<f32>; 3] = [
        &mut finger::Specialized,
        &mut Robot::new(finger::MODEL, &mut scratch).unwrap(),
        &mut urdf.robot(&mut memory),
    ];
    for form in forms {
        let mut tau = [0.0];
        form.gravity_torques(&Loads::new(), &[0.3], &mut tau).unwrap();
        assert_near(tau[0], (2.0 * 0.25 + 0.5 * 0.5) * 9.81 * 0.3f64.cos(), 1e-5);
    }
}
