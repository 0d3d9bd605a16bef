//! Instructions for each call on a seven-joint arm, a quadruped and a five-bar, in `f32`, with the
//! model as data. Fails if the arm is over a budget, or forward dynamics does not undo inverse.
#![no_std]
#![no_main]

use core::array::from_fn;
use core::f32::consts::FRAC_PI_2;
use core::hint::black_box as hide;
use kinelet_firmware::{Counter, exit, stack};
use kinelet_math::{Pose, Twist};
use kinelet_robot::*;
use kinelet_state::{Time, Word};

const NAMES: [&str; 13] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"];
const NO_BUDGET: u32 = u32::MAX;

struct Table {
    counter: Counter,
    passed: bool,
}

impl Table {
    fn row<R>(&mut self, name: &str, budget: u32, work: impl FnOnce() -> Result<R, RobotError>) {
        let (result, instructions) = self.counter.count(work);
        defmt::println!("{=str}: {}", name, instructions);
        self.passed &= hide(result).is_ok() && instructions <= budget;
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut table = Table { counter: Counter::take(), passed: true };
    arm(&mut table);
    quadruped(&mut table);
    five_bar(&mut table);
    exit(table.passed)
}

fn link(
    i: usize,
    parent: Option<usize>,
    joint: LinkJointDef<'static, f32>,
) -> LinkDef<'static, f32> {
    let inertia = Inertia::new(1.5, [0.01, 0.03, -0.05], [0.02, 0.02, 0.01, 0.001, 0.002, 0.003]);
    let link = LinkDef::new(NAMES[i], joint).inertia(inertia);
    parent.map_or(link, |parent| link.parent(NAMES[parent]))
}

#[inline(never)]
fn arm(table: &mut Table) {
    let links: [_; 7] = from_fn(|i| {
        let (kind, convention) = (LinkJointKind::Hinge, DenavitHartenberg::Modified);
        let (alpha, d) = if i % 2 == 0 { (FRAC_PI_2, 0.3) } else { (-FRAC_PI_2, 0.0) };
        link(
            i,
            i.checked_sub(1),
            LinkJointDef::denavit_hartenberg("", kind, convention, 0.05, alpha, d, 0.0)
                .limits(-2.9, 2.9),
        )
    });
    let mut memory = [Word::UNINIT; Model::<f32>::words(7, 7)];
    let model = Model::build(hide(&links), &mut memory).unwrap();
    let mut scratch = [Word::UNINIT; Robot::<f32>::words(7, 0)];
    defmt::println!("arm: {} bytes of scratch", size_of_val(&scratch));
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(7)];
    let mut laws = Controller::new(Robot::new(model, &mut scratch).unwrap(), &mut memory).unwrap();
    let loads = Loads::new().with_losses(Losses::None);
    let (laws, loads, hand) = hide((&mut laws, &loads, FrameId::new(6)));
    let state = [0.3, 0.6, -0.4, -1.9, 0.5, 2.4, 0.9];
    let (mut tau, mut back, mut matrix, mut columns) =
        ([0.0; 7], [0.0; 7], [0.0; 49], [Twist::ZERO; 7]);
    let (q, v, a, tau, back) =
        hide((&state[..], &state[..], &state[..], &mut tau[..], &mut back[..]));

    let robot = laws.dynamics_mut();
    table.row("gravity_torques", 2_000, || robot.gravity_torques(loads, q, tau));
    table.row("inverse_dynamics", 4_000, || robot.inverse_dynamics(loads, q, v, a, tau));
    table.row("mass_matrix", 5_000, || robot.mass_matrix(loads, q, hide(&mut matrix)));
    table.row("forward_dynamics", 9_000, || robot.forward_dynamics(loads, q, v, tau, back));
    table.passed &= back.iter().zip(a).all(|(back, a)| (back - a).abs() < 1e-3);
    let (_, bytes) = stack::measure(|| robot.forward_dynamics(loads, q, v, tau, back));
    defmt::println!("forward_dynamics: {} bytes of stack", bytes);
    let mut memory = [Word::UNINIT; Derivatives::<f32>::words(7, 7)];
    let out = &mut Derivatives::new(&model, &mut memory).unwrap();
    table.row("inverse_dynamics_derivatives", NO_BUDGET, || {
        robot.inverse_dynamics_derivatives(loads, q, v, a, hide(out))
    });
    table.row("forward_dynamics_derivatives", 45_000, || {
        robot.forward_dynamics_derivatives(loads, q, v, tau, hide(out))
    });
    table.row("frame_pose", NO_BUDGET, || robot.frame_pose(hand, q));
    table.row("frame_jacobian", NO_BUDGET, || robot.frame_jacobian(hand, q, hide(&mut columns)));

    let gains = [Gains::new(100.0, 20.0); 7];
    let joints = JointTarget::new(q, &gains).velocity(v).acceleration(a);
    let frame = CartesianImpedance::new(hand, Pose::at([0.3; 3]))
        .linear([gains[0]; 3])
        .angular([gains[0]; 3]);
    let frictions = [JointFriction::new(0.5, 0.1).smoothing(0.05); 7];
    let (joints, frame, frictions) = hide((&joints, &frame, &frictions[..]));
    table.row("gravity_compensation", NO_BUDGET, || laws.gravity_compensation(loads, q, tau));
    table.row("add_friction_compensation", NO_BUDGET, || {
        laws.add_friction_compensation(frictions, v, tau)
    });
    table.row("joint_impedance", NO_BUDGET, || laws.joint_impedance(loads, joints, q, v, tau));
    table.row("computed_torque", NO_BUDGET, || laws.computed_torque(loads, joints, q, v, tau));
    table.row("cartesian_impedance", NO_BUDGET, || {
        laws.cartesian_impedance(loads, frame, q, v, tau)
    });
    let mut memory = [Word::UNINIT; SoftStop::<f32>::words(7)];
    let mut stop = SoftStop::new(7, &mut memory).unwrap();
    table.row("add_soft_stop", NO_BUDGET, || laws.add_soft_stop(hide(&mut stop), loads, q, v, tau));
    let (reach, mut guess) =
        (InverseKinematics::pose(hand, Pose::at([0.3; 3])).iterations(2), state);
    table.row("inverse_kinematics, 2 iterations", NO_BUDGET, || {
        laws.inverse_kinematics(hide(&reach), hide(&mut guess))
    });

    let mut memory = [Word::UNINIT; MomentumObserver::<f32>::words(7)];
    let mut observer = MomentumObserver::new(7, 200.0, &mut memory).unwrap();
    let mut memory = [Word::UNINIT; PayloadEstimator::<f32>::words(7)];
    let mut estimator = PayloadEstimator::new(7, hand, &mut memory).unwrap();
    let sample = Sample::new(Time::from_millis(1), q, v, a);
    let (observer, estimator, sample) = hide((&mut observer, &mut estimator, &sample));
    for _ in 0..2 {
        observer.update(laws.dynamics_mut(), loads, sample).unwrap();
        estimator.update(laws.dynamics_mut(), loads, sample).unwrap();
    }
    table.row("observer", NO_BUDGET, || {
        observer.update(laws.dynamics_mut(), loads, sample).map(|_| ())
    });
    table.row("payload estimator", NO_BUDGET, || {
        estimator.update(laws.dynamics_mut(), loads, sample)
    });
    table.row("control tick", 18_000, || {
        let pose = laws.dynamics_mut().frame_pose(hand, q)?;
        observer.update(laws.dynamics_mut(), loads, sample)?;
        Ok((pose, laws.computed_torque(loads, joints, q, v, tau)?))
    });
}

#[inline(never)]
fn quadruped(table: &mut Table) {
    let links: [_; 13] = from_fn(|i| match i % 3 {
        _ if i == 0 => link(0, None, LinkJointDef::floating("")),
        1 => link(i, Some(0), LinkJointDef::hinge("", [1.0, 0.0, 0.0]).at([0.2, 0.1, 0.0])),
        _ => link(i, Some(i - 1), LinkJointDef::hinge("", [0.0, 1.0, 0.0]).at([0.0, 0.02, -0.16])),
    });
    let mut memory = [Word::UNINIT; Model::<f32>::words(13, 18)];
    let model = Model::build(hide(&links), &mut memory).unwrap();
    let mut scratch = [Word::UNINIT; Robot::<f32>::words(13, 0)];
    defmt::println!("quadruped: {} bytes of scratch", size_of_val(&scratch));
    table.row("Robot::new", NO_BUDGET, || {
        Robot::new(hide(model), hide(&mut scratch)).map(|robot| _ = hide(robot))
    });
    let mut robot = Robot::new(model, &mut scratch).unwrap();
    let (mut q, mut tau, mut matrix, loads) = ([0.5; 19], [0.0; 18], [0.0; 18 * 18], Loads::new());
    let (robot, loads, q, v, tau) =
        hide((&mut robot, &loads, &mut q[..], &[0.3; 18][..], &mut tau[..]));

    table.row("forward_dynamics", NO_BUDGET, || robot.forward_dynamics(loads, q, v, v, tau));
    table.row("kinematics", NO_BUDGET, || robot.kinematics(q, v).map(|state| _ = hide(state)));
    let mut state = robot.kinematics(q, v).unwrap();
    table.row("then mass_matrix", NO_BUDGET, || state.mass_matrix(loads, hide(&mut matrix)));
    table.row("then bias_forces", NO_BUDGET, || state.bias_forces(loads, tau));
    table.row("integrate", NO_BUDGET, || hide(&model).integrate(q, v, hide(1e-3)));
}

#[inline(never)]
fn five_bar(table: &mut Table) {
    let hinge = |x| LinkJointDef::continuous("", [0.0, -1.0, 0.0]).at([x, 0.0, 0.0]);
    let links: [_; 6] = from_fn(|i| match i % 3 {
        0 => link(i, None, hinge(if i == 0 { -0.04 } else { 0.04 })),
        1 => link(i, Some(i - 1), hinge(0.1)),
        _ => link(i, Some(i - 1), LinkJointDef::fixed("").at([0.12, 0.0, 0.0])),
    });
    let mut memory = [Word::UNINIT; Model::<f32>::words(6, 4)];
    let model = Model::build(hide(&links), &mut memory).unwrap();
    let mut scratch = [Word::UNINIT; Robot::<f32>::words(4, 0)];
    let (pen, loops) = (FrameId::new(2), [Loop::Ball(FrameId::new(2), FrameId::new(5))]);
    let definition = ChainDef::new(&loops, &[0, 2], &[1.9, -1.2, 1.24, 1.2]);
    let mut memory = [Word::UNINIT; ClosedChain::<f32, _>::words(4, 2, 1)];
    let chain =
        ClosedChain::new(Robot::new(model, &mut scratch).unwrap(), &definition, &mut memory);
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(2)];
    let mut laws = Controller::new(chain.unwrap(), &mut memory).unwrap();
    let (target, mut tau) = (CartesianImpedance::new(pen, Pose::IDENTITY), [0.0; 2]);
    let loads = Loads::new();
    let (laws, loads, target, q, tau) =
        hide((&mut laws, &loads, &target, &[2.405, 0.998][..], &mut tau[..]));

    defmt::println!("five-bar:");
    table.row("follow, by 0.5 rad", NO_BUDGET, || laws.dynamics_mut().follow(hide(&[2.4, 1.0])));
    table.row("follow, by 0.005 rad", NO_BUDGET, || laws.dynamics_mut().follow(q));
    table.row("then cartesian_impedance", NO_BUDGET, || {
        laws.cartesian_impedance(loads, target, q, q, tau)
    });
}
