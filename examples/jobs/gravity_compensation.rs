//! Makes an arm and its payload weightless, so that it stays wherever a hand leaves it.

use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::{Controller, Dynamics, Inertia, Loads, Losses};
use kinelet::state::Word;

const ARM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/robots/arm.urdf");
/// The period of the loop, s.
const H: f32 = 0.001;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    let urdf = Urdf::load(ARM, &UrdfOptions::new())?;
    let (mut arm_memory, mut model_memory) = (Vec::new(), Vec::new());
    let mut arm = urdf.robot::<f32>(&mut arm_memory);
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(3)];
    let mut controller = Controller::new(urdf.robot::<f32>(&mut model_memory), &mut memory)?;

    // No dry friction, which would hide an error by holding the arm up.
    let tool = arm.model().find_frame("tool").ok_or("the arm has no tool")?;
    let loads = Loads::new().with_losses(Losses::Damping);
    let loads = loads.with_payload(tool, Inertia::point(0.4, [0.0; 3]));

    // Stretched level, the elbow bears the forearm, the tool and the payload: Σ m g x.
    let mut tau = [0.0; 3];
    controller.gravity_compensation(&loads, &[0.0; 3], &mut tau)?;
    println!("stretched level, the joints bear {tau:.3?} N·m");
    assert!((tau[2] - 9.81 * (0.5 * 0.11 + (0.1 + 0.4) * 0.25)).abs() < 1e-4);

    // A hand lifts the shoulder at 0.3 rad/s, and lets go.
    let (mut q, mut v, mut a) = ([0.0, 0.3, -0.8], [0.0, 0.3, 0.0], [0.0; 3]);
    for _ in 0..20_000 {
        // The firmware's tick: angles in, torques out.
        let saturation = controller.gravity_compensation(&loads, &q, &mut tau)?;
        assert!(!saturation.is_saturated(), "the motors are too weak for this payload");

        // The simulated arm.
        arm.forward_dynamics(&loads, &q, &v, &tau, &mut a)?;
        for joint in 0..3 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }
    println!("it coasted to {q:.3?} rad, and rests there");
    assert!(q[1] > 0.5 && v.iter().all(|speed| speed.abs() < 0.01));
    Ok(())
}
