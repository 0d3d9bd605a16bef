//! Weighs what an arm has picked up, while it moves, and feeds the weight back to the controller.

use kinelet::math::{Vector3, norm};
use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::{Controller, Dynamics, Gains, Inertia, JointTarget, Loads, Losses};
use kinelet::robot::{PayloadEstimator, Sample};
use kinelet::state::{Time, Word};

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
    let mut memory = [Word::UNINIT; PayloadEstimator::<f32>::words(3)];
    let mut estimator = PayloadEstimator::new(3, tool, &mut memory)?;

    // Only the simulated arm knows of the payload.
    let (mass, center) = (0.5, Vector3::new(0.03, 0.0, -0.02));
    let mut believed = Loads::new().with_losses(Losses::Damping);
    let actual = believed.with_payload(tool, Inertia::point(mass, center));

    let gains = [Gains::new(60.0, 3.0); 3];
    let (mut q, mut v, mut a, mut tau) = ([0.0, 0.6, -0.8], [0.0; 3], [0.0; 3], [0.0; 3]);
    for tick in 0..4000 {
        // The firmware's tick. The estimator takes the torque of the tick that has just ended.
        let sample = Sample::new(Time::from_millis(1), &q, &v, &tau);
        estimator.update(controller.dynamics_mut(), &believed, &sample)?;
        if let Some(payload) = estimator.estimate().filter(|_| tick >= 500) {
            believed = believed.with_payload(tool, payload);
        }
        // The tool must tilt for the centre of mass to show.
        let [slow, fast] = [1.0, 2.0].map(|rate| (rate * H * tick as f32).sin());
        let goal = [0.5 * fast, 0.6 + 0.4 * fast, -0.8 + 0.9 * slow];
        controller.joint_impedance(
            &believed,
            &JointTarget::new(&goal, &gains),
            &q,
            &v,
            &mut tau,
        )?;

        // The simulated arm.
        arm.forward_dynamics(&actual, &q, &v, &tau, &mut a)?;
        for joint in 0..3 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }

    let found = estimator.estimate().ok_or("nothing was weighed")?;
    println!("{:.4} kg, centred at {:.4?} m", found.mass(), found.center_of_mass().as_slice());
    assert!((found.mass() - mass).abs() < 0.005);
    assert!(norm(&(found.center_of_mass() - center)) < 0.005);
    Ok(())
}
