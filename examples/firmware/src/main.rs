//! Moves an arm to a pose and holds it there, in a 1 kHz loop with no heap.
#![no_std]
#![no_main]

mod arm {
    include!(concat!(env!("OUT_DIR"), "/arm.rs"));
}
mod board;
mod platform;

use board::Board;
use kinelet::measure::{Counts, Feed, Time, TrackingLoop};
use kinelet::robot::{Controller, Dynamics, Gains, JointTarget, Loads};
use kinelet::state::StaticBlock;

const JOINTS: usize = arm::VELOCITIES;
const TICK: Time = Time::from_millis(1);

/// Where the joints should go, rad, in the order of `arm::joints`.
const GOAL: [f32; JOINTS] = [0.5, 0.9, -1.2];
/// How hard each is pulled there, N·m/rad and N·m·s/rad.
const GAINS: [Gains<f32>; JOINTS] =
    [Gains::new(10.0, 1.8), Gains::new(12.0, 2.4), Gains::new(6.0, 0.6)];

static MEMORY: StaticBlock<{ Controller::<f32, _>::words(JOINTS) }> = StaticBlock::new();

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut board = Board::new();
    let outcome = control(&mut board);
    board.stop_motors();
    if let Err(error) = outcome {
        defmt::error!("{}", error);
    }
    platform::exit(outcome == Ok(true))
}

/// Runs the loop for two seconds, and says whether the arm arrived.
fn control(board: &mut Board) -> Result<bool, kinelet::Error> {
    let mut controller = Controller::new(arm::Specialized, defmt::unwrap!(MEMORY.take()))?;
    let angle = Counts::new(board::RADIANS_PER_COUNT);
    let mut trackers =
        [(); JOINTS].map(|()| TrackingLoop::new(angle.clone(), Time::from_millis(3)));
    let (loads, target) = (Loads::new(), JointTarget::new(&GOAL, &GAINS));
    let (mut q, mut v, mut tau) = ([0.0; JOINTS], [0.0; JOINTS], [0.0; JOINTS]);

    for tick in 0..2000 {
        let now = board.wait_for_tick();
        for (joint, count) in board.read_encoders().into_iter().enumerate() {
            v[joint] = trackers[joint].sample(now, count)?;
            q[joint] = trackers[joint].position();
        }
        let saturation = controller.joint_impedance(&loads, &target, &q, &v, &mut tau)?;
        board.set_torques(tau);

        if tick % 250 == 0 {
            defmt::info!("{=u32} ms: q {} rad, saturated {}", tick, q, saturation.is_saturated());
        }
    }

    let tool = controller.dynamics_mut().frame_pose(arm::frames::TOOL, &q)?.position;
    let arrived = q.iter().zip(GOAL).all(|(q, goal)| (q - goal).abs() < 0.005);
    defmt::info!("the tool is at {} m; arrived: {}", tool.as_slice(), arrived);
    Ok(arrived)
}
