//! Makes an arm's tool soft along one axis and stiff along the others, as for pressing on a surface.

use kinelet::math::{Vector3, Wrench, norm};
use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::{CartesianImpedance, Controller, Dynamics, Gains, Loads, Losses};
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
    let tool = arm.model().find_frame("tool").ok_or("the arm has no tool")?;
    let loads = Loads::new().with_losses(Losses::Damping);

    // Springs in N/m and dampers in N·s/m, along the world's x, y and z.
    let (mut q, mut v, mut a, mut tau) = ([0.0, 0.8, -1.5], [0.0; 3], [0.0; 3], [0.0; 3]);
    let home = arm.frame_pose(tool, &q)?;
    let (stiff, soft) = (Gains::new(1000.0, 40.0), Gains::new(100.0, 15.0));
    let target = CartesianImpedance::new(tool, home).linear([stiff, stiff, soft]);

    // Someone pushes the tool with 3 N along each axis.
    let push = [(tool, Wrench::new([3.0, 3.0, 3.0], [0.0; 3]))];
    for _ in 0..2000 {
        // The firmware's tick. It has no force sensor, and knows nothing of the push.
        controller.cartesian_impedance(&loads, &target, &q, &v, &mut tau)?;

        // The simulated arm.
        arm.forward_dynamics(&loads.with_external(&push), &q, &v, &tau, &mut a)?;
        for joint in 0..3 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }

    let moved = arm.frame_pose(tool, &q)?.position - home.position;
    println!("the tool gave by {:.2?} mm", (moved * 1e3).as_slice());
    assert!(norm(&(moved - Vector3::new(3.0 / 1000.0, 3.0 / 1000.0, 3.0 / 100.0))) < 1e-5);
    Ok(())
}
