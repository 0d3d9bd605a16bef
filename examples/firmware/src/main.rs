//! Moves an arm to a pose and holds it there, in a 1 kHz loop with no heap.
#![no_std]
#![no_main]

mod arm {
    include!(concat!(env!("OUT_DIR"), "/arm.rs"));
}
mod board;
mod platform;

use board::Board;
use kinelet::math::check_arithmetic;
use kinelet::measure::{Counts, Feed, Time, TrackingLoop};
use kinelet::robot::{Controller, Dynamics, Gains, JointTarget, Loads, SoftStop};
use kinelet::state::StaticBlock;

const JOINTS: usize = arm::VELOCITIES;
const TICK: Time = Time::from_millis(1);

/// Where the joints should go, rad, in the order of `arm::joints`.
const GOAL: [f32; JOINTS] = [0.5, 0.9, -1.2];
/// The time that they take from wherever they start, s. A jump would start at full torque.
const TRAVEL_TIME: f32 = 1.0;
/// How hard each is pulled there, N·m/rad and N·m·s/rad.
const GAINS: [Gains<f32>; JOINTS] =
    [Gains::new(10.0, 1.8), Gains::new(12.0, 2.4), Gains::new(6.0, 0.6)];

static MEMORY: StaticBlock<{ Controller::<f32, _>::words(JOINTS) }> = StaticBlock::new();
static STOP_MEMORY: StaticBlock<{ SoftStop::<f32>::words(JOINTS) }> = StaticBlock::new();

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

/// Runs the loop for three seconds, and says whether the arm arrived.
fn control(board: &mut Board) -> Result<bool, kinelet::Error> {
    check_arithmetic::<f32>()?;
    let mut controller = Controller::new(arm::Specialized, defmt::unwrap!(MEMORY.take()))?;
    let mut stop = SoftStop::new(JOINTS, defmt::unwrap!(STOP_MEMORY.take()))?;
    let angle = Counts::new(board::RADIANS_PER_COUNT);
    let mut trackers =
        [(); JOINTS].map(|()| TrackingLoop::new(angle.clone(), Time::from_millis(3)));
    let (loads, mut start) = (Loads::new(), None);
    let (mut q, mut v, mut tau) = ([0.0; JOINTS], [0.0; JOINTS], [0.0; JOINTS]);

    for tick in 0..3000 {
        let now = board.wait_for_tick();
        for (joint, count) in board.read_encoders().into_iter().enumerate() {
            v[joint] = trackers[joint].sample(now, count)?;
            q[joint] = trackers[joint].position();
        }
        let (started, from) = *start.get_or_insert((now, q));
        let (position, velocity) = towards_goal(from, (now - started).seconds());
        let target = JointTarget::new(&position, &GAINS).velocity(&velocity);
        let law = controller.joint_impedance(&loads, &target, &q, &v, &mut tau)?;
        let braking = controller.add_soft_stop(&mut stop, &loads, &q, &v, &mut tau)?;
        board.set_torques(tau);

        if tick % 250 == 0 {
            let saturated = law.is_saturated() || braking.is_saturated();
            defmt::info!("{=u32} ms: q {} rad, saturated {}", tick, q, saturated);
        }
    }

    let tool = controller.dynamics_mut().frame_pose(arm::frames::TOOL, &q)?.position;
    let arrived = q.iter().zip(GOAL).all(|(q, goal)| (q - goal).abs() < 0.005);
    defmt::info!("the tool is at {} m; arrived: {}", tool.as_slice(), arrived);
    Ok(arrived)
}

/// The position and velocity at `seconds` into a move that starts and ends at rest.
fn towards_goal(from: [f32; JOINTS], seconds: f32) -> ([f32; JOINTS], [f32; JOINTS]) {
    let s = (seconds / TRAVEL_TIME).min(1.0);
    let (share, rate) = (s * s * (3.0 - 2.0 * s), 6.0 * s * (1.0 - s) / TRAVEL_TIME);
    let position = core::array::from_fn(|joint| from[joint] + share * (GOAL[joint] - from[joint]));
    (position, core::array::from_fn(|joint| rate * (GOAL[joint] - from[joint])))
}
