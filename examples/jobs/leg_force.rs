//! Makes a leg push on the ground with a chosen force, and then act as a spring.

use kinelet::math::{Pose, Vector3, Wrench};
use kinelet::robot::{CartesianImpedance, Controller, Dynamics, Gains, Inertia, Loads};
use kinelet::robot::{LinkDef, LinkJointDef, Model, Robot};
use kinelet::state::Word;

/// The period of the loop, s.
const H: f32 = 0.001;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    // A leg on a test stand: two links of 0.2 m, which hang straight down at q = 0.
    let pitch = |name| LinkJointDef::hinge(name, [0.0, 1.0, 0.0]).max_force(18.0);
    let (middle, end) = ([0.0, 0.0, -0.1], [0.0, 0.0, -0.2]);
    let links = [
        LinkDef::new("thigh", pitch("hip")).inertia(Inertia::point(0.8, middle)),
        LinkDef::new("shank", pitch("knee").at(end).rotor_inertia(0.005))
            .parent("thigh")
            .inertia(Inertia::point(0.3, middle)),
        LinkDef::new("foot", LinkJointDef::fixed("ankle").at(end)).parent("shank"),
    ];
    let mut memory = [Word::UNINIT; Model::<f32>::words(3, 2)];
    let model = Model::<f32>::build(&links, &mut memory).map_err(|error| error.to_string())?;
    let foot = model.find_frame("foot").ok_or("the leg has no foot")?;
    let [mut first, mut second] = [[Word::UNINIT; Robot::<f32>::words(2, 0)]; 2];
    let mut leg = Robot::new(model, &mut first)?;
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(2)];
    let mut controller = Controller::new(Robot::new(model, &mut second)?, &mut memory)?;

    // Force control. If the foot pushes down with 40 N, a ground that pushes back holds it still.
    let (mut q, mut v, mut a, mut tau) = ([0.7, -1.4], [0.0; 2], [0.0; 2], [0.0; 2]);
    let push = |newtons: f32| [(foot, Vector3::new(0.0, 0.0, -newtons))];
    controller.foot_forces(&Loads::new(), &push(40.0), &q, &mut tau)?;
    let ground = [(foot, Wrench::new([0.0, 0.0, 40.0], [0.0; 3]))];
    let standing = Loads::new().with_external(&ground);
    leg.forward_dynamics(&standing, &q, &v, &tau, &mut a)?;
    println!("40 N takes {tau:.2?} N·m");
    assert!(a.iter().all(|acceleration| acceleration.abs() < 1e-2));

    // Too much is scaled down as a whole, so the force keeps its direction and the foot its grip.
    let saturation = controller.foot_forces(&Loads::new(), &push(400.0), &q, &mut tau)?;
    println!("of 400 N, the motors can give {:.0} N", 400.0 * saturation.scale());
    assert!(saturation.is_saturated() && (tau[1].abs() - 18.0).abs() < 1e-3);

    // Impedance control: the same 40 N now compresses a spring of 2000 N/m.
    let rest: Pose<f32> = leg.frame_pose(foot, &q)?;
    let spring = CartesianImpedance::new(foot, rest).linear([Gains::new(2000.0, 60.0); 3]);
    for _ in 0..1000 {
        // The firmware's tick.
        controller.cartesian_impedance(&Loads::new(), &spring, &q, &v, &mut tau)?;

        // The simulated leg.
        leg.forward_dynamics(&standing, &q, &v, &tau, &mut a)?;
        for joint in 0..2 {
            v[joint] += H * a[joint];
            q[joint] += H * v[joint];
        }
    }
    let travel = leg.frame_pose(foot, &q)?.position.z - rest.position.z;
    println!("as a spring, it gives by {:.2} mm", 1e3 * travel);
    assert!((travel - 40.0 / 2000.0).abs() < 1e-5);
    Ok(())
}
