//! Draws a circle with a five-bar linkage, which has two motors and three passive joints.

use kinelet::math::{Pose, Twist, Vector3, norm};
use kinelet::robot::{CartesianImpedance, ChainDef, ClosedChain, Controller, Dynamics};
use kinelet::robot::{Gains, Inertia, LinkDef, LinkJointDef, Loads, Loop, Model, Robot};
use kinelet::state::Word;

/// The period of the loop, s.
const H: f32 = 0.001;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    // Two open arms in a level plane, and a loop that pins their ends together.
    let hinge = |x| LinkJointDef::continuous("", [0.0, 0.0, 1.0]).at([x, 0.0, 0.0]);
    let end = LinkJointDef::fixed("").at([0.12, 0.0, 0.0]);
    let bar = Inertia::new(0.03, [0.05, 0.0, 0.0], [1e-6, 3e-5, 3e-5, 0.0, 0.0, 0.0]);
    let links = [
        LinkDef::new("left", hinge(-0.04)).inertia(bar),
        LinkDef::new("left outer", hinge(0.1)).parent("left").inertia(bar),
        LinkDef::new("pen", end).parent("left outer"),
        LinkDef::new("right", hinge(0.04)).inertia(bar),
        LinkDef::new("right outer", hinge(0.1)).parent("right").inertia(bar),
        LinkDef::new("pin", end).parent("right outer"),
    ];
    let mut memory = [Word::UNINIT; Model::<f32>::words(6, 4)];
    let model = Model::<f32>::build(&links, &mut memory).map_err(|error| error.to_string())?;
    let frame = |name| model.find_frame(name).ok_or(name);
    let pen = frame("pen")?;
    let loops = [Loop::Ball(pen, frame("pin")?)];

    // Joints 0 and 2 have the motors. The rough pose says that the elbows point outward.
    let definition = ChainDef::new(&loops, &[0, 2], &[1.9, -1.0, 1.2, 1.0]);
    let mut scratch = [Word::UNINIT; Robot::<f32>::words(4, 0)];
    let mut memory = [Word::UNINIT; ClosedChain::<f32, _>::words(4, 2, 1)];
    let chain = ClosedChain::new(Robot::new(model, &mut scratch)?, &definition, &mut memory)?;
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(2)];
    let mut controller = Controller::new(chain, &mut memory)?;

    let (mut q, mut v, mut a, mut tau) = ([2.1, 1.0], [0.0; 2], [0.0; 2], [0.0; 2]);
    let (loads, mut worst) = (Loads::new(), 0.0_f32);
    for tick in 0..2000 {
        // A circle of 20 mm radius, at 4 rad/s.
        let (sin, cos) = (4.0 * H * tick as f32).sin_cos();
        let goal = Vector3::new(0.02 * sin, 0.16 + 0.02 * cos, 0.0);
        let target = CartesianImpedance::new(pen, Pose::at(goal))
            .velocity(Twist::new([0.08 * cos, -0.08 * sin, 0.0], [0.0; 3]))
            .linear([Gains::new(400.0, 8.0); 3]);

        // The firmware's tick. It needs only the motors' angles and rates.
        controller.dynamics_mut().follow(&q)?;
        controller.cartesian_impedance(&loads, &target, &q, &v, &mut tau)?;

        // The simulated linkage.
        let linkage = controller.dynamics_mut();
        if tick > 500 {
            worst = worst.max(norm(&(linkage.frame_pose(pen, &q)?.position - goal)));
        }
        linkage.forward_dynamics(&loads, &q, &v, &tau, &mut a)?;
        for joint in 0..2 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }
    // The spring must supply m ω² r, for a moving mass of under 0.12 kg.
    println!("the pen stayed within {:.3} mm of the circle", 1e3 * worst);
    assert!(worst < 0.12 * 16.0 * 0.02 / 400.0);
    Ok(())
}
