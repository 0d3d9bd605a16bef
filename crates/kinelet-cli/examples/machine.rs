//! A stand-in for a real arm, to try `kinelet identify` on. It follows a motion under a PD
//! controller at 1 kHz, and prints the log that its firmware would keep.
//!
//! It is not what its files say: its links are 20% too heavy or too light, and its gearboxes have
//! more friction, and stick. The log has encoder counts, 8-bit currents that are 3 ms old, and gaps.

use kinelet_model::{Motion, Urdf, UrdfOptions};
use kinelet_robot::{Body, Dynamics, Inertia, Loads, Losses, Model, Robot};
use kinelet_state::Word;
use std::collections::VecDeque;
use std::error::Error;
use std::io::{BufWriter, Write, stdout};
use std::path::Path;

const TICK: f64 = 1e-3;
/// The controller's natural frequency, rad/s.
const BANDWIDTH: f64 = 40.0;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, robot, drives, motion] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give ROBOT.urdf, ROBOT.drives.toml and a MOTION.csv with a row each ms".into());
    };
    let urdf = Urdf::load(robot, &UrdfOptions::new().drives(drives))?;
    follow(&urdf, motion.as_ref(), &mut BufWriter::new(stdout()))
}

/// The robot as it really is.
fn real<'a>(file: &Model<'a, f64>) -> Result<Robot<'a, f64>, Box<dyn Error>> {
    let bodies = file.bodies().iter().zip([0.8, 1.2, 0.8].iter().cycle()).map(|(it, scale)| {
        let inertia = Inertia::from_parameters(it.inertia().parameters().map(|x| scale * x));
        let (at, rate, gain) = (it.position(), it.velocities().start, it.multiplier());
        Body::from_parts(it.parent(), it.freedom(), at, rate, gain, *it.placement(), inertia)
    });
    let bodies = Vec::from_iter(bodies).leak();
    let model = Model::from_parts(bodies, file.coordinates(), &[], &[], file.ground())
        .map_err(|error| error.to_string())?;
    Ok(Robot::new(model, vec![Word::UNINIT; Robot::words_for(&model)].leak())?)
}

/// Writes the log of the motion in `path`.
pub(crate) fn follow(urdf: &Urdf, path: &Path, log: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut memory = Vec::new();
    let mut believed = urdf.robot::<f64>(&mut memory);
    let (mut machine, n) = (real(believed.model())?, believed.velocities());
    let joints = Vec::from_iter(believed.model().joints().iter().copied());
    let drives = Vec::from_iter(urdf.drives().iter().map(|it| it.drive::<f64>()));
    if drives.len() != joints.len() {
        return Err("every joint needs a [[drive]] with an encoder and a current limit".into());
    }
    let headings = joints.iter().map(|it| format!(",{0}.q,{0}.current", it.name()));
    writeln!(log, "t{}", String::from_iter(headings))?;

    let mut motion = Motion::open(path, &joints)?;
    let (lossless, rest) = (Loads::new().with_losses(Losses::None), vec![0.0; n]);
    let [mut q, mut v, mut friction, mut read, mut speed, mut tau] = [(); 6].map(|()| rest.clone());
    let (mut currents, mut tick) = (VecDeque::from(vec![rest.clone(); 3]), 0_u64);
    while let Some(target) = motion.next_row()? {
        if tick == 0 {
            (q, read) = (target.q.clone(), target.q.clone());
        }
        let mut wanted = target.a.clone();
        for j in 0..n {
            let now = drives[j].position(drives[j].count(q[j]));
            speed[j] += 0.2 * ((now - read[j]) / TICK - speed[j]);
            read[j] = now;
            wanted[j] += BANDWIDTH * (BANDWIDTH * (target.q[j] - now) + target.v[j] - speed[j]);
        }
        believed.inverse_dynamics(&lossless, &read, &target.v, &wanted, &mut tau)?;
        let mut logged = Vec::new();
        for (tau, drive) in tau.iter_mut().zip(&drives) {
            let (current, step) =
                (drive.current(*tau)?, drive.current(f64::from(f32::MAX))?.abs() / 128.0);
            *tau = drive.torque(current);
            logged.push((current / step).round() * step);
        }
        currents.push_back(logged);
        let old = currents.pop_front().unwrap_or_default();
        if tick % 7 != 3 && tick % 101 != 50 {
            let cells = read.iter().zip(old).map(|(q, current)| format!(",{q:.6},{current:.4}"));
            writeln!(log, "{:.3}{}", target.t, String::from_iter(cells))?;
        }
        step(&mut machine, urdf, &tau, &mut q, &mut v, &mut friction)?;
        tick += 1;
    }
    Ok(log.flush()?)
}

/// One tick. Friction is the torque within its bound that best stops each joint, by Gauss-Seidel.
fn step(
    machine: &mut Robot<'_, f64>,
    urdf: &Urdf,
    tau: &[f64],
    q: &mut [f64],
    v: &mut [f64],
    friction: &mut [f64],
) -> Result<(), Box<dyn Error>> {
    let (n, loads) = (q.len(), Loads::new().with_losses(Losses::None));
    let (rest, mut free) = (vec![0.0; n], vec![0.0; n]);
    machine.forward_dynamics(&loads, q, v, tau, &mut free)?;
    let mut responses = vec![rest.clone(); n];
    for (j, response) in responses.iter_mut().enumerate() {
        let unit = Vec::from_iter((0..n).map(|k| f64::from(k == j)));
        machine.forward_dynamics(&loads.with_gravity([0.0; 3]), q, &rest, &unit, response)?;
    }
    let laws = urdf.frictions::<f64>().into_iter().map(|law| law.smoothing(0.0));
    let bounds = Vec::from_iter(laws.enumerate().map(|(j, law)| {
        let (speed, stiction) = (v[j] + 1e-12, 1.0 + 0.5 * (-(v[j] / 0.05).powi(2)).exp());
        // The load is what the gearbox passes on.
        1.5 * stiction * law.torque(speed, tau[j] + friction[j]).abs()
    }));
    let mut next = Vec::from_iter((0..n).map(|j| v[j] + TICK * free[j]));
    friction.fill(0.0);
    for j in (0..n).cycle().take(10 * n) {
        let stopping = friction[j] - next[j] / (TICK * responses[j][j]);
        let change = stopping.clamp(-bounds[j], bounds[j]) - friction[j];
        friction[j] += change;
        (0..n).for_each(|k| next[k] += TICK * responses[j][k] * change);
    }
    (0..n).for_each(|j| q[j] += 0.5 * TICK * (v[j] + next[j]));
    v.copy_from_slice(&next);
    Ok(())
}
