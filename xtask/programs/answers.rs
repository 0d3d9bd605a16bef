//! Writes a hash of each kind of answer that a generated robot gives, as `c/answers.c` prints them.
//! The `generated-c` check writes `cases.rs`, with a `case!` for each robot.

use kinelet::math::{Pose, Twist};
use kinelet::robot::*;

macro_rules! case {
    ($code:literal, $answers:literal $(, $joint:ident)*) => {{
        mod robot {
            include!($code);
        }
        let drives = [$((robot::joints::$joint, robot::drives::$joint)),*];
        let frames = robot::MODEL.frames().len();
        let laws = (&robot::FRICTIONS[..], robot::TRANSMISSION);
        let text = answers(&mut robot::Specialized, frames, laws, &drives);
        std::fs::write($answers, text).unwrap();
    }};
}

fn main() {
    include!(env!("KINELET_CASES"));
}

enum Kind {
    Gravity,
    Inverse,
    Forward,
    Mass,
    Pose,
    Jacobian,
    Friction,
    Drive,
}

#[derive(Default)]
struct Notes {
    hashes: [u32; 8],
    seed: u32,
}

impl Notes {
    fn draw(&mut self, size: f32) -> f32 {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((self.seed >> 8) as f32 / 8_388_608.0 - 1.0) * size
    }

    fn fill(&mut self, count: usize, size: f32) -> Vec<f32> {
        (0..count).map(|_| self.draw(size)).collect()
    }

    /// After an error, C has a number for it, and zeros.
    fn note(&mut self, kind: Kind, error: Option<RobotError>, values: &[f32]) {
        let status = match error {
            None => 0,
            Some(RobotError::NotFinite) => 2,
            Some(RobotError::UnknownFrame) => 3,
            Some(RobotError::Massless { .. }) => 4,
            Some(error) => panic!("{error}"),
        };
        let hash = &mut self.hashes[kind as usize];
        *hash = hash.wrapping_mul(31).wrapping_add(status);
        for value in values {
            let bits = if error.is_some() { 0 } else { value.to_bits() };
            *hash = (hash.rotate_left(5) ^ bits).wrapping_mul(16_777_619);
        }
    }

    fn ask_dynamics(
        &mut self,
        robot: &mut dyn Dynamics<f32>,
        loads: &Loads<'_, f32>,
        frame: FrameId,
        [q, v, a]: &[Vec<f32>; 3],
    ) {
        let n = v.len();
        let (mut out, mut matrix, mut columns) =
            (vec![0.0; n], vec![0.0; n * n], vec![Twist::ZERO; n]);
        self.note(Kind::Gravity, robot.gravity_torques(loads, q, &mut out).err(), &out);
        self.note(Kind::Inverse, robot.inverse_dynamics(loads, q, v, a, &mut out).err(), &out);
        self.note(Kind::Forward, robot.forward_dynamics(loads, q, v, a, &mut out).err(), &out);
        self.note(Kind::Mass, robot.mass_matrix(loads, q, &mut matrix).err(), &matrix);
        let pose = robot.frame_pose(frame, q);
        self.note(Kind::Pose, pose.err(), pose.unwrap_or(Pose::IDENTITY).position.as_slice());
        let turn = pose.map(|it| [it.rotation.w, it.rotation.i, it.rotation.j, it.rotation.k]);
        self.note(Kind::Pose, None, &turn.unwrap_or_default());
        let error = robot.frame_jacobian(frame, q, &mut columns).err();
        self.note(Kind::Jacobian, error, &Vec::from_iter(columns.iter().flat_map(Twist::to_array)));
    }

    fn ask_drive(&mut self, friction: &JointFriction<f32>, drive: Option<Drive<f32>>, size: f32) {
        let (velocity, load) = (self.draw(size), self.draw(30.0));
        self.note(Kind::Friction, None, &[friction.torque(velocity, load)]);
        let Some(drive) = drive else { return };
        self.note(Kind::Drive, None, &[drive.torque(load)]);
        self.note(Kind::Drive, None, &[drive.current(load).unwrap()]);
        // Only a drive with no encoder has a resolution of 1.
        if drive.resolution() != 1.0 {
            self.note(Kind::Drive, None, &[drive.velocity(load)]);
            self.note(Kind::Drive, None, &[drive.position((load * 1e8) as i64)]);
        }
    }
}

fn answers(
    robot: &mut dyn Dynamics<f32>,
    frames: usize,
    (frictions, transmission): (&[JointFriction<f32>], Transmission<'_, f32>),
    drives: &[(usize, DriveDef<f32>)],
) -> String {
    let (mut notes, positions, n) = (Notes::default(), robot.positions(), robot.velocities());
    notes.fill(positions, 1.0);
    for round in 0..200 {
        let far = (1_u128 << (12 + round / 2)) as f32;
        let mut state = [
            notes.fill(positions, if round % 10 == 9 { far } else { 3.0 }),
            notes.fill(n, if round % 7 == 0 { 0.0 } else { 2.0 }),
            notes.fill(n, 5.0),
        ];
        let [mut gravity, center] = [10.0, 0.1].map(|size| [(); 3].map(|()| notes.draw(size)));
        match round {
            196..199 => state[round - 196][0] = f32::INFINITY,
            199 => gravity[0] = f32::INFINITY,
            _ => {}
        }
        let losses = [Losses::Model, Losses::None, Losses::Damping, Losses::Given(frictions)];
        let mut loads = Loads::under(gravity).with_losses(losses[round % 4]);
        if round % 3 == 0 {
            let payload = Inertia::new(0.7, center, [3e-3, 4e-3, 5e-3, 1e-4, 2e-4, 3e-4]);
            loads = loads.with_payload(FrameId::new(round / 3 % frames), payload);
        }
        let loads = if round % 5 == 0 { Loads::new() } else { loads };
        notes.ask_dynamics(robot, &loads, FrameId::new(round % (frames + 1)), &state);
        // Any numbers will do for the lossless torques.
        let ([q, v, a], mut tau) = (&state, vec![0.0; n]);
        let error = transmission.torques(robot.coordinates(), v, a, &q[..n], &mut tau).err();
        notes.note(Kind::Friction, error, &tau);
        for (joint, friction) in frictions.iter().enumerate() {
            let drive = drives.iter().find(|it| it.0 == joint).map(|it| Drive::new(it.1).unwrap());
            notes.ask_drive(friction, drive, 2.0 / (1 << (round % 12)) as f32);
        }
    }
    notes.hashes.iter().map(|hash| format!("{hash:08x}\n")).collect()
}
