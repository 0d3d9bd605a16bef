//! Follows a fast trajectory with soft gains, by letting the model supply the torque.

use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::{Controller, Dynamics, Gains, JointTarget, Loads, Losses};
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
    let loads = Loads::new().with_losses(Losses::Damping);

    // Every error dies away at 20 rad/s, whatever the pose.
    let gains = [Gains::critically_damped(20.0); 3];
    let swing = [0.8, 0.5, -0.9];
    let (mut q, mut v, mut a, mut tau) = ([0.1; 3], [0.0; 3], [0.0; 3], [0.0; 3]);
    let mut worst = 0.0_f32;
    for tick in 0..3000 {
        // Each joint goes out and back as 1 − cos 3t. The arm starts 0.1 rad off.
        let (sin, cos) = (3.0 * H * tick as f32).sin_cos();
        let [position, velocity, acceleration] =
            [1.0 - cos, 3.0 * sin, 9.0 * cos].map(|shape| swing.map(|size| size * shape));

        // The firmware's tick.
        let target =
            JointTarget::new(&position, &gains).velocity(&velocity).acceleration(&acceleration);
        let saturation = controller.computed_torque(&loads, &target, &q, &v, &mut tau)?;
        assert!(!saturation.is_saturated(), "the trajectory is too fast for the motors");

        if tick >= 500 {
            worst = (0..3).map(|joint| (q[joint] - position[joint]).abs()).fold(worst, f32::max);
        }

        // The simulated arm.
        arm.forward_dynamics(&loads, &q, &v, &tau, &mut a)?;
        for joint in 0..3 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }
    println!("after half a second, no joint was more than {:.2} mrad off", 1e3 * worst);
    assert!(worst < 1e-3);
    Ok(())
}
