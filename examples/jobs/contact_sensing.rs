//! Notices that a moving arm has been touched, and how hard, with no force sensor.

use kinelet::math::{Vector3, Wrench, norm};
use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::{Controller, Dynamics, Gains, JointTarget, Loads, Losses};
use kinelet::robot::{MomentumObserver, Sample};
use kinelet::state::{Time, Word};

const ARM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/robots/arm.urdf");
/// The period of the loop, s.
const H: f32 = 0.001;
/// The torque on each joint that counts as contact, N·m. On a real arm, set it above the dry
/// friction and above all that free motion shows.
const THRESHOLDS: [f32; 3] = [0.5; 3];

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    let urdf = Urdf::load(ARM, &UrdfOptions::new())?;
    let (mut arm_memory, mut model_memory) = (Vec::new(), Vec::new());
    let mut arm = urdf.robot::<f32>(&mut arm_memory);
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(3)];
    let mut controller = Controller::new(urdf.robot::<f32>(&mut model_memory), &mut memory)?;
    let mut memory = [Word::UNINIT; MomentumObserver::<f32>::words(3)];
    let mut observer = MomentumObserver::new(3, 200.0, &mut memory)?;
    let tool = arm.model().find_frame("tool").ok_or("the arm has no tool")?;
    let (loads, gains) = (Loads::new().with_losses(Losses::Damping), [Gains::new(60.0, 2.0); 3]);

    let force = Vector3::new(0.0, 2.0, -5.0);
    let push = [(tool, Wrench::new(force, [0.0; 3]))];
    let (mut q, mut v, mut a, mut tau) = ([0.0, 0.8, -1.5], [0.0; 3], [0.0; 3], [0.0; 3]);
    let mut noticed = None;
    for tick in 0..1500 {
        // The firmware's tick. The observer takes the torque of the tick that has just ended.
        let sample = Sample::new(Time::from_millis(1), &q, &v, &tau);
        observer.update(controller.dynamics_mut(), &loads, &sample)?;
        if observer.contact(&THRESHOLDS)?.is_some() {
            noticed.get_or_insert(tick);
        }
        let sway = 0.4 * (2.0 * H * tick as f32).sin();
        let goal = [sway, 0.8 + sway, -1.5];
        controller.joint_impedance(&loads, &JointTarget::new(&goal, &gains), &q, &v, &mut tau)?;

        // The simulated arm, which is pushed from one second on.
        let actual = if tick < 1000 { loads } else { loads.with_external(&push) };
        arm.forward_dynamics(&actual, &q, &v, &tau, &mut a)?;
        for joint in 0..3 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }

    let delay = noticed.ok_or("the push was missed")? - 1000;
    let felt = observer.force_at(controller.dynamics_mut(), tool, &q)?;
    println!("noticed after {delay} ms, and measured as {:.2?} N", felt.as_slice());
    assert!((1..=5).contains(&delay) && norm(&(felt - force)) < 0.1);
    Ok(())
}
