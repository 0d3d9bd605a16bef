//! Passes over the windows of the logs, in memory that does not grow with them.

use super::filter::rates;
use super::machine::Machine;
use super::matrix::{Symmetric, add_scaled, dot};
use super::runs::{FOLDS, Piece, Run, Runs};
use super::unknowns::{Structure, TERMS, Term, Unknowns};
use kinelet_robot::{Dynamics, JointFriction, Losses, Robot, RobotError};
use std::f64::consts::FRAC_PI_2;

/// The means over one window, for one joint and its motor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    pub(super) measured: f64,
    pub(super) predicted: f64,
    /// The share of the window for which the motor may have been stuck.
    pub(super) stuck: f64,
    /// The share of it for which the measured torque was clipped.
    pub(super) clipped: f64,
    pub(super) speed: f64,
    pub(super) friction: f64,
}

impl Comparison {
    /// Whether enough of the window is clipped to falsify its mean.
    pub(super) fn is_clipped(&self) -> bool {
        self.clipped > 0.05
    }
}

/// One joint's weighted sums of `[y τ]ᵀ [y τ]` over each fold, where `y` is its row of the
/// regressor and `τ` the measured torque.
pub(super) struct Sums {
    /// The unknowns in `y`, and last of all one past the end, for `τ`.
    pub(super) columns: Vec<usize>,
    pub(super) folds: Vec<Symmetric>,
}

/// One sample of a run.
struct State {
    q: Vec<f64>,
    v: Vec<f64>,
    a: Vec<f64>,
    /// The measured torques, less what holds the joints' springs, which are not fitted.
    measured: Vec<f64>,
    /// Near 1 where a measured torque is clipped.
    clipped: Vec<f64>,
    /// The torques with no losses.
    lossless: Vec<f64>,
}

impl State {
    fn new(joints: usize) -> Self {
        let [q, v, a, measured, clipped, lossless] = [(); 6].map(|()| vec![0.0; joints]);
        Self { q, v, a, measured, clipped, lossless }
    }

    fn read(
        &mut self,
        run: &Run,
        k: usize,
        structure: &Structure,
        machine: &Machine,
        robot: &mut Robot<'_, f64>,
    ) -> Result<(), RobotError> {
        let late = k as f64 + structure.delay / run.step;
        let (before, along) = (late as usize, late.fract());
        let effort =
            |j: usize| (1.0 - along) * run.effort[j][before] + along * run.effort[j][before + 1];
        for j in 0..self.q.len() {
            self.q[j] = run.q[j][k];
            (self.v[j], self.a[j]) = rates(&run.q[j], k, run.step);
            let motors = structure.turned_by(j);
            let shares = motors.filter(|&(m, _)| m == j || run.per_motor[j] && run.per_motor[m]);
            (self.measured[j], self.clipped[j]) = (0.0, 0.0);
            for (motor, ratio) in shares {
                self.measured[j] += ratio * effort(motor);
                let clipped = run.clipped[motor].get(before).map_or(0.0, |it| it.abs());
                self.clipped[j] = self.clipped[j].max(clipped);
            }
        }
        Losses::Model.remove_springs(&machine.coordinates, &self.q, &mut self.measured);
        robot.inverse_dynamics(&machine.loads, &self.q, &self.v, &self.a, &mut self.lossless)
    }
}

/// Gives `window` the Hann-weighted mean of the `width` values that `sample` writes, for each
/// window of a piece.
fn average(
    runs: &Runs,
    piece: &Piece,
    width: usize,
    mut sample: impl FnMut(&Run, usize, &mut [f64]) -> Result<(), RobotError>,
    mut window: impl FnMut(&[f64]),
) -> Result<(), RobotError> {
    let run = &runs.runs[piece.run];
    let [mut values, mut ending, mut starting] = [(); 3].map(|()| vec![0.0; width]);
    let rise = |k| (FRAC_PI_2 * (k as f64 + 0.5) / run.hop as f64).sin().powi(2);
    let rise = Vec::from_iter((0..run.hop).map(|k| rise(k) / run.hop as f64));
    for hop in 0..=piece.windows {
        for k in 0..run.hop {
            sample(run, piece.sample + hop * run.hop + k, &mut values)?;
            add_scaled(&mut starting, rise[k], &values);
            add_scaled(&mut ending, rise[run.hop - 1 - k], &values);
        }
        if hop > 0 {
            window(&ending);
        }
        std::mem::swap(&mut ending, &mut starting);
        starting.fill(0.0);
    }
    Ok(())
}

/// What `machine` predicts beside what was measured: for each window in turn, every joint.
pub(super) fn compare(
    runs: &Runs,
    pieces: &[Piece],
    structure: &Structure,
    machine: &Machine,
) -> Result<Vec<Comparison>, RobotError> {
    let (joints, mut scratch, mut all) = (structure.laws.len(), Vec::new(), Vec::new());
    let (mut robot, transmission) = (machine.robot(&mut scratch), machine.transmission());
    let (mut state, mut tau) = (State::new(joints), vec![0.0; joints]);
    let slowest = |motor| {
        let joints = structure.turning(motor);
        joints.fold(0.0, |sum: f64, (j, ratio)| sum.hypot(ratio * runs.activity[j].stuck))
    };
    let slowest = Vec::from_iter((0..joints).map(slowest));
    for piece in pieces {
        let sample = |run: &Run, k, values: &mut [f64]| {
            state.read(run, k, structure, machine, &mut robot)?;
            let State { v, a, measured, clipped, lossless, .. } = &state;
            transmission.torques(&machine.coordinates, v, a, lossless, &mut tau)?;
            for (j, values) in values.as_chunks_mut().0.iter_mut().enumerate() {
                let speed = transmission.motor_speed(j, v);
                let friction = machine.frictions[j].torque(speed, lossless[j]);
                let stuck = f64::from(speed.abs() < slowest[j]);
                *values = [measured[j], tau[j], stuck, clipped[j], speed, friction];
            }
            Ok(())
        };
        average(runs, piece, 6 * joints, sample, |means| {
            for &[measured, predicted, stuck, clipped, speed, friction] in means.as_chunks().0 {
                all.push(Comparison { measured, predicted, stuck, clipped, speed, friction });
            }
        })?;
    }
    Ok(all)
}

/// The normal equations. `weights` are in the order of [`compare`], and `machine` gives the loads
/// that friction depends on.
pub(super) fn sum(
    runs: &Runs,
    pieces: &[Piece],
    weights: &[f64],
    structure: &Structure,
    machine: &Machine,
    unknowns: &Unknowns,
) -> Result<Vec<Sums>, RobotError> {
    let (joints, inertial, mut scratch) = (structure.laws.len(), unknowns.inertial(), Vec::new());
    let (mut robot, mut state) = (machine.robot(&mut scratch), State::new(joints));
    let carried = Vec::from_iter((0..joints).map(|joint| carried_bodies(machine, joint)));
    let mut sums = Vec::from_iter((0..joints).map(|joint| {
        let bodies = carried[joint].iter().flat_map(|body| 10 * body..10 * (body + 1));
        let drives = structure.turned_by(joint).map(|it| unknowns.index(it.0, Term::Rotor));
        let drives = drives.flat_map(|first| first..first + TERMS);
        let columns = Vec::from_iter(bodies.chain(drives).chain([unknowns.file.len()]));
        Sums { folds: vec![Symmetric::zeros(columns.len()); FOLDS], columns }
    }));

    // A sample is the bodies' regressor, then for each motor its terms and the measured torque.
    let (split, gravity) = (joints * inertial, machine.loads.gravity());
    let (mut weights, mut row) = (weights.iter(), Vec::new());
    for piece in pieces {
        let sample = |run: &Run, k, values: &mut [f64]| {
            state.read(run, k, structure, machine, &mut robot)?;
            let (regressor, drives) = values.split_at_mut(split);
            for (motor, values) in drives.chunks_mut(TERMS + 1).enumerate() {
                values[..TERMS].copy_from_slice(&terms(structure, motor, &state));
                values[TERMS] = state.measured[motor];
            }
            robot.torque_regressor(gravity, &state.q, &state.v, &state.a, regressor)
        };
        average(runs, piece, split + joints * (TERMS + 1), sample, |means| {
            let drive = |motor: usize| &means[split + motor * (TERMS + 1)..][..=TERMS];
            for (joint, (sums, &weight)) in sums.iter_mut().zip(&mut weights).enumerate() {
                row.clear();
                for &body in &carried[joint] {
                    let of_body = &means[joint * inertial + 10 * body..][..10];
                    row.extend(unknowns.blocks[body].columns(of_body));
                }
                for (motor, ratio) in structure.turned_by(joint) {
                    row.extend(drive(motor)[..Term::Offset as usize].iter().map(|x| ratio * x));
                    row.push(f64::from(motor == joint));
                }
                row.push(drive(joint)[TERMS]);
                sums.folds[piece.fold].add_outer(weight, &row);
            }
        })?;
    }
    Ok(sums)
}

/// What a unit of each [`Term`] takes from a motor.
fn terms(structure: &Structure, motor: usize, state: &State) -> [f64; TERMS] {
    let of_motor =
        |rates: &[f64]| structure.turning(motor).map(|(j, ratio)| ratio * rates[j]).sum();
    let (law, speed): (_, f64) = (&structure.laws[motor], of_motor(&state.v));
    let dry = JointFriction::new(1.0, 0.0).smoothing(law.smoothing).torque(speed, 0.0);
    let backward = if law.by_direction { speed.min(0.0) } else { 0.0 };
    let load = if law.by_load { dry * state.lossless[motor].abs() } else { 0.0 };
    let stribeck = law.stribeck_speed.map_or(0.0, |at| dry * (-(speed / at).powi(2)).exp());
    [of_motor(&state.a), dry, speed - backward, backward, load, stribeck, 1.0]
}

/// The bodies that a joint, or one that mimics it, moves.
fn carried_bodies(machine: &Machine, joint: usize) -> Vec<usize> {
    let mut carried = Vec::new();
    for (index, body) in machine.bodies().iter().enumerate() {
        if body.velocities().start == joint || body.parent().is_some_and(|it| carried.contains(&it))
        {
            carried.push(index);
        }
    }
    carried
}

impl Sums {
    /// The sums that a measured torque of the opposite sign would give.
    pub(super) fn reversed(&self) -> Self {
        let (mut folds, last) = (self.folds.clone(), self.columns.len() - 1);
        folds.iter_mut().for_each(|fold| (0..last).for_each(|k| fold[(last, k)] *= -1.0));
        Self { columns: self.columns.clone(), folds }
    }

    /// The weighted sum of squared errors over one fold.
    pub(super) fn cost(&self, fold: usize, values: &[f64]) -> f64 {
        let x = Vec::from_iter(self.columns.iter().map(|&k| values.get(k).map_or(-1.0, |&x| x)));
        dot(&x, &self.folds[fold].times(&x)).max(0.0)
    }
}
