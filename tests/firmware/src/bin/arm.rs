//! Counts the instructions of each call on the generated robot that `KINELET_ROBOT` names, for
//! `cargo xtask test arm`. Each figure is the most over several states. The log is JSON.
#![no_std]
#![no_main]

mod robot {
    include!(env!("KINELET_ROBOT"));
}

use core::array::from_fn;
use core::hint::black_box as hide;
use kinelet::math::{abs, sin_cos};
use kinelet::robot::*;
use kinelet::state::{Time, Word};
use kinelet_firmware::{Counter, exit, stack};
use robot::VELOCITIES as N;

const STATES: usize = 20;

#[cortex_m_rt::entry]
fn main() -> ! {
    let above = stack::depth();
    let (counts, below) = stack::measure(|| {
        if cfg!(feature = "robot-as-data") {
            run(Robot::new(robot::MODEL, &mut [Word::UNINIT; robot::WORDS])?)
        } else {
            run(robot::Specialized)
        }
    });
    let [inverse, gravity, mass, forward, tick] = counts.unwrap_or_else(|error| {
        defmt::println!("{}", error);
        exit(false)
    });
    defmt::println!(
        "{{\"inverse\":{=u32},\"gravity\":{=u32},\"mass_matrix\":{=u32},\"forward\":{=u32},\
         \"control_tick\":{=u32},\"stack_bytes\":{=usize}}}",
        inverse,
        gravity,
        mass,
        forward,
        tick,
        above + below,
    );
    exit(true)
}

fn run(dynamics: impl Dynamics<f32>) -> Result<[u32; 5], RobotError> {
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(N)];
    let mut laws = Controller::new(dynamics, &mut memory)?;
    let mut memory = [Word::UNINIT; MomentumObserver::<f32>::words(N)];
    let mut observer = MomentumObserver::new(N, 200.0, &mut memory)?;
    let (loads, gains) = (Loads::new().with_losses(Losses::None), [Gains::new(100.0, 20.0); N]);
    let hand = FrameId::new(hide(const { robot::MODEL.frames().len() - 1 }));
    let (mut counter, mut most) = (Counter::take(), [0; 5]);
    let mut count = |index: usize, work: &mut dyn FnMut() -> Result<(), RobotError>| {
        let (outcome, instructions) = counter.count(work);
        most[index] = instructions.max(most[index]);
        outcome
    };

    for state in 0..STATES {
        let spread = |start| from_fn(|i| 2.5 * sin_cos((start + 5 * i + 37 * state) as f32).0);
        let [q, v, a, goal]: [[f32; N]; 4] = [0, 1, 2, 3].map(spread);
        let (mut tau, mut back, mut matrix) = ([0.0; N], [0.0; N], [0.0; N * N]);
        let (q, v, a, loads) = hide((&q[..], &v[..], &a[..], &loads));
        let (tau, back, matrix) = hide((&mut tau[..], &mut back[..], &mut matrix[..]));

        let arm = hide(laws.dynamics_mut());
        count(1, &mut || arm.gravity_torques(loads, q, tau))?;
        count(0, &mut || arm.inverse_dynamics(loads, q, v, a, tau))?;
        count(2, &mut || arm.mass_matrix(loads, q, matrix))?;
        count(3, &mut || arm.forward_dynamics(loads, q, v, tau, back))?;
        let undone = back.iter().zip(a).all(|(back, a)| abs(back - a) < 1e-3);
        defmt::assert!(undone, "forward dynamics does not undo inverse dynamics");

        let target = JointTarget::new(&goal, &gains).velocity(v).acceleration(a);
        let sample = Sample::new(Time::from_millis(1), q, v, tau);
        let (laws, observer, target, sample) = hide((&mut laws, &mut observer, &target, &sample));
        count(4, &mut || {
            hide(&laws.dynamics_mut().frame_pose(hand, q)?);
            hide(observer.update(laws.dynamics_mut(), loads, sample)?);
            laws.computed_torque(loads, target, q, v, back).map(drop)
        })?;
    }
    Ok(most)
}
