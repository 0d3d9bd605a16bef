//! What a user has stored in format 1. The files in `format-1/` must never be changed.

use std::f64::consts::{E, FRAC_PI_2};

use kinelet::math::{norm, sqrt};
use kinelet::model::{Scene, Simulation, Storage, Urdf, UrdfOptions};
use kinelet::robot::{Dynamics, Loads, Robot};
use kinelet::state::{Recording, Time, Word};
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

#[test]
fn drives_file_gives_its_motors_encoders_friction_and_loop() {
    let options = UrdfOptions::new().drives(format!("{FOLDER}/five-bar.drives.toml"));
    let urdf = Urdf::load(format!("{FOLDER}/five-bar.urdf"), &options).unwrap();
    let [left, right] = [0, 1].map(|index| urdf.drives()[index].drive::<f64>());
    assert_near(left.current(0.4).unwrap(), 0.4 / (-8.0 * 0.025), 1e-12);
    assert_near(left.max_force(), 8.0 * 0.025 * 5.0, 1e-12);
    assert_near(left.reflected_inertia(), 64.0 * 6e-6, 1e-12);
    assert_near(left.position(1200 + 8 * 1024), 1.5 - FRAC_PI_2, 1e-12);
    assert_near(right.position(4096), -FRAC_PI_2, 1e-12);
    assert_near(left.friction().torque(-2.0, 0.5), -(0.04 + 0.06 * 0.5 + 0.01 * 2.0), 1e-12);
    assert_near(left.friction().torque(0.01, 0.0), 0.045 / 2.0 + 0.02 * 0.01, 1e-12);
    // The viscous part is the URDF's.
    assert_near(right.friction().torque(0.1, 0.0), 0.015 + 0.005 / E + 0.001 * 0.1, 1e-12);

    // With both cranks upright, the rods make an isosceles triangle on their ends.
    let (mut memory, mut chain_memory) = (Vec::new(), Vec::new());
    let robot = urdf.robot::<f64>(&mut memory);
    let tip = robot.model().find_frame("tip").unwrap();
    let mut chain = urdf.chain().unwrap().close(robot, &mut chain_memory).unwrap();
    let height = chain.frame_pose(tip, &[FRAC_PI_2; 2]).unwrap().position.z;
    assert_near(height, 0.1 + sqrt(0.16 * 0.16 - 0.04 * 0.04), 1e-9);
}

#[test]
fn stl_in_text_and_in_binary_weighs_as_its_tetrahedron() {
    for file in ["corner.stl", "corner-binary.stl"] {
        let shape = format!("{{ kind = 'mesh', file = '{file}', scale = 0.001 }}");
        let text = format!("duration = 1\n[[body]]\nshape = {shape}\ndensity = 1000");
        let scene = Scene::parse(&text, format!("{FOLDER}/corner.toml")).unwrap();
        let storage = Storage::new();
        let simulation = Simulation::<f64>::new(&scene, &storage).unwrap();
        let (_, body) = simulation.bodies().next().unwrap();
        let mass = simulation.world().body(body).unwrap().mass_properties().unwrap();
        assert_near(mass.mass(), 1000.0 * 0.03 * 0.02 * 0.01 / 6.0, 1e-9);
        for (axis, edge) in [0.03, 0.02, 0.01].into_iter().enumerate() {
            assert_near(mass.center_of_mass()[axis], edge / 4.0, 1e-9);
        }
    }
}

#[test]
fn recording_gives_its_ticks() {
    let recording = Recording::from_bytes(include_bytes!("../format-1/servo.recording")).unwrap();
    assert_eq!(
        (recording.trigger(), recording.reason()),
        (Some(700), Some("the torque saturated"))
    );
    assert_eq!((recording.ticks().len(), recording.lost_ticks()), (221, Some(0)));
    // The servo of the example `flight_recorder` recorded it, following this target.
    assert_eq!(recording.reals()[0].name, "target (rad)");
    for tick in recording.ticks() {
        assert_near(tick.reals[0], 1.0 - (3.0 * tick.time.seconds::<f64>()).cos(), 1e-6);
    }
}
