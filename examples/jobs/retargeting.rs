//! Sends an arm to one pose and, in mid-move, to another, with no jump in its torques.

use kinelet::control::{Limits, Trajectory};
use kinelet::math::{abs, max};
use kinelet::robot::{Controller, Dynamics, Gains, Inertia, JointTarget, Loads};
use kinelet::robot::{LinkDef, LinkJointDef, Model, Robot};
use kinelet::state::{Time, Word};

const STEP: Time = Time::from_millis(1);
/// In rad/s, rad/s² and rad/s³.
const LIMITS: [f32; 3] = [2.5, 10.0, 100.0];

pub(crate) fn run() -> Result<(), kinelet::Error> {
    let hinge = |name, axis| LinkJointDef::hinge(name, axis).rotor_inertia(0.02).max_force(20.0);
    let (up, across, bar) = ([0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [0.15, 0.0, 0.0]);
    let links = [
        LinkDef::new("turret", hinge("waist", up)),
        LinkDef::new("upper arm", hinge("shoulder", across))
            .parent("turret")
            .inertia(Inertia::point(1.5, bar)),
        LinkDef::new("forearm", hinge("elbow", across).at([0.3, 0.0, 0.0]))
            .parent("upper arm")
            .inertia(Inertia::point(1.0, bar)),
    ];
    let mut memory = [Word::UNINIT; Model::<f32>::words(3, 3)];
    let model = Model::<f32>::build(&links, &mut memory).expect("the links make a tree");
    let [mut first, mut second] = [[Word::UNINIT; Robot::<f32>::words(3, 0)]; 2];
    let mut arm = Robot::new(model, &mut first)?;
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(3)];
    let mut controller = Controller::new(Robot::new(model, &mut second)?, &mut memory)?;

    let limits = [Limits::new(LIMITS[0], LIMITS[1], LIMITS[2]).range(-2.0, 2.0); 3];
    let (mut q, mut v, mut a, mut tau) = ([0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3]);
    let mut memory = [Word::UNINIT; Trajectory::<f32>::words(3)];
    let mut path = Trajectory::new(&limits, &q, &mut memory)?;
    let (loads, gains) = (Loads::new(), [Gains::critically_damped(40.0); 3]);
    let (mut ticks, mut error, mut jump) = (0, 0.0, 0.0);
    while ticks <= 400 || !path.is_finished() {
        // The firmware's tick. Only a target that has changed costs a new plan.
        path.move_to(if ticks < 400 { &[1.8, -1.0, 1.2] } else { &[-0.5, -1.4, 0.3] })?;
        let target = JointTarget::new(path.position(), &gains);
        let target = target.velocity(path.velocity()).acceleration(path.acceleration());
        let before = tau;
        assert!(!controller.computed_torque(&loads, &target, &q, &v, &mut tau)?.is_saturated());
        path.step(STEP);

        // The simulated arm.
        arm.forward_dynamics(&loads, &q, &v, &tau, &mut a)?;
        let h = STEP.seconds::<f32>();
        for joint in 0..3 {
            q[joint] += h * (v[joint] + h * a[joint] / 2.0);
            v[joint] += h * a[joint];
            error = max(error, abs(q[joint] - path.position()[joint]));
            jump = if ticks == 0 { 0.0 } else { max(jump, abs(tau[joint] - before[joint])) };
            assert!(abs(path.velocity()[joint]) <= LIMITS[0]);
        }
        ticks += 1;
    }
    println!("all joints arrive after {ticks} ms, and none was over {:.2} mrad off", 1e3 * error);
    println!("no torque changed by over {jump:.3} N·m in a tick");
    assert!(path.position() == [-0.5, -1.4, 0.3] && error < 1e-3 && jump < 0.1);
    Ok(())
}
