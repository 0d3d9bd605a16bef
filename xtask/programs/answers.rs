//! Writes a hash of each kind of answer that a generated robot gives, as `c/answers.c` prints them.
//! The `generated-c` check writes `cases.rs`, with a `case!` for each robot.

use kinelet::math::{Pose, Twist};
use kinelet::measure::WrappingCounter;
use kinelet::robot::*;

macro_rules! case {
    ($code:literal, $answers:literal) => {{
        mod robot {
            include!($code);
        }
        let frames = robot::MODEL.frames().len();
        let laws = (&robot::FRICTIONS[..], robot::TRANSMISSION);
        let drives = (&robot::DRIVES[..], &robot::ENCODERS[..], robot::COUPLINGS);
        let text = answers(&mut robot::Specialized, frames, laws, drives);
        std::fs::write($answers, text).unwrap();
    }};
}

/// A robot's `DRIVES`, `ENCODERS` and `COUPLINGS`.
type Drives<'a> =
    (&'a [Option<DriveDef<f32>>], &'a [Option<EncoderSide<f32>>], &'a [Coupling<f32>]);

// C's numbers for the errors of an encoder.
const NOT_STARTED: u32 = 9;
const AMBIGUOUS: u32 = 10;
const OUT_OF_LIMITS: u32 = 11;
const READING: u32 = 12;
const ABSOLUTE: u32 = 13;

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
    Encoder,
}

#[derive(Default)]
struct Notes {
    hashes: [u32; 9],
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
        self.note_status(kind, status, values.iter().map(|&it| if status == 0 { it } else { 0.0 }));
    }

    fn note_status(&mut self, kind: Kind, status: u32, values: impl IntoIterator<Item = f32>) {
        let hash = &mut self.hashes[kind as usize];
        *hash = hash.wrapping_mul(31).wrapping_add(status);
        for value in values {
            *hash = (hash.rotate_left(5) ^ value.to_bits()).wrapping_mul(16_777_619);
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

    fn ask_motor(&mut self, drive: &Drive<f32>, load: f32) {
        let command = drive.command(load).unwrap();
        self.note(Kind::Drive, None, &[drive.torque(load)]);
        self.note(Kind::Drive, None, &[drive.current(load).unwrap()]);
        self.note(Kind::Drive, None, &[command.current()]);
        self.note_status(Kind::Drive, command.is_saturated().into(), [command.torque()]);
    }

    fn note_position(&mut self, position: Result<f32, u32>) {
        self.note_status(Kind::Encoder, position.err().unwrap_or(0), [position.unwrap_or(0.0)]);
    }

    fn ask_encoder(
        &mut self,
        mut drive: Drive<f32>,
        side: EncoderSide<f32>,
        own_limits: Option<[f32; 2]>,
        round: usize,
    ) {
        let (middle, reach) =
            (self.draw(if round % 16 == 1 { 1e30 } else { 8.0 }), self.draw(3.0) + 2.9);
        let around = |reach: f32| Some([middle - reach, middle + reach]);
        let endless = Some([f32::NEG_INFINITY, f32::INFINITY]);
        let limits = [own_limits, around(reach), around(reach / 100.0), endless][round % 4];
        let size = [510.0, 2100.0, 8300.0][round % 3];
        let count = self.draw(3e9) as i64;
        let [first, later @ ..] = [(); 5].map(|()| (self.draw(size) + size - 9.0) as i64);
        self.note_position(Err(NOT_STARTED));
        for started in [drive, Drive::new(drive.definition().zero(first, middle)).unwrap()] {
            self.note(Kind::Encoder, None, &[]);
            self.note_position(Ok(started.position(count)));
        }
        let mut counter = find_turn(&mut drive, side, first, limits);
        self.note_status(Kind::Encoder, *counter.as_ref().err().unwrap_or(&0), []);
        for reading in [first, (first + 2048) % 4096].into_iter().chain(later) {
            let count = match &mut counter {
                Ok(counter) => counter.update(reading as u64).map_err(|_| READING),
                Err(_) => Err(NOT_STARTED),
            };
            self.note_position(count.map(|count| drive.position(count)));
        }
    }
}

/// Starts an absolute encoder as Rust firmware does, and gives what counts its turns.
fn find_turn(
    drive: &mut Drive<f32>,
    side: EncoderSide<f32>,
    reading: i64,
    limits: Option<[f32; 2]>,
) -> Result<WrappingCounter, u32> {
    let (EncoderSide::Motor(counts) | EncoderSide::Joint(counts)) = side else {
        return Err(ABSOLUTE);
    };
    if limits.is_some_and(|[lower, upper]| lower > upper) {
        return Err(ABSOLUTE);
    }
    let mut counter = WrappingCounter::with_modulus(counts.abs() as u64).unwrap();
    let count = counter.update(reading as u64).map_err(|_| READING)?;
    let [lower, upper] = limits.ok_or(AMBIGUOUS)?;
    match drive.find_turn(count, lower, upper) {
        Ok(_) => Ok(counter),
        Err(error) if error.to_string().contains("ambiguous") => Err(AMBIGUOUS),
        Err(_) => Err(OUT_OF_LIMITS),
    }
}

fn answers(
    robot: &mut dyn Dynamics<f32>,
    frames: usize,
    (frictions, transmission): (&[JointFriction<f32>], Transmission<'_, f32>),
    (drives, encoders, couplings): Drives<'_>,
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
            let (velocity, load) = (notes.draw(2.0 / (1 << (round % 12)) as f32), notes.draw(30.0));
            notes.note(Kind::Friction, None, &[friction.torque(velocity, load)]);
            let Some(drive) = drives[joint].map(|it| Drive::new(it).unwrap()) else { continue };
            notes.ask_motor(&drive, load);
            let Some(side) = encoders[joint] else { continue };
            notes.note(Kind::Drive, None, &[drive.velocity(load)]);
            let is_shared = matches!(side, EncoderSide::Motor(_))
                && couplings.iter().any(|it| it.motor == joint);
            let own = &robot.coordinates()[joint];
            notes.ask_encoder(drive, side, (!is_shared).then(|| [own.lower(), own.upper()]), round);
        }
    }
    notes.hashes.iter().map(|hash| format!("{hash:08x}\n")).collect()
}
