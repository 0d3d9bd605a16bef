//! Iteratively reweighted least squares for one [`Structure`].

use super::filter::{quantile, rms};
use super::machine::Machine;
use super::runs::{FOLDS, Piece, Runs};
use super::solve::Problem;
use super::unknowns::{Structure, Term, Unknowns};
use super::windows::{self, Comparison, Sums};
use kinelet_robot::RobotError;

/// An error of more standard deviations than this, as from a collision, counts as only this many.
const OUTLIER: f64 = 3.0;
/// A rigid model may miss by this share of a torque, so a large torque is not an outlier for that alone.
const MISMATCH: f64 = 0.06;
/// A stuck joint's torque may be anywhere within its friction, and stays there for many windows.
/// Its error is taken to be this many times that friction.
const STUCK_ERROR: f64 = 3.0;
/// A clipped window's error is taken to be this many times the torque's size, times the square of the
/// share that is clipped: a peak that is cut for longer is also cut deeper.
const CLIPPED_ERROR: f64 = 10.0;
/// A motor that is slower than this share of its RMS speed may be breaking away or coming to a stop.
const SLOW: f64 = 0.3;
/// No torque is trusted to better than this share of its size.
const PRECISION: f64 = 1e-3;

/// A χ² for each fold.
pub(super) type Costs = [f64; FOLDS];

/// A fit in progress.
pub(super) struct Fit<'a> {
    pub(super) runs: &'a Runs,
    pub(super) unknowns: &'a Unknowns,
    pub(super) pieces: Vec<Piece>,
    pub(super) structure: Structure,
    pub(super) values: Vec<f64>,
    pub(super) machine: Machine,
    /// The share of their size by which the file's inertias are taken to be wrong.
    pub(super) prior_scale: f64,
    /// One over the variance, for each window and joint.
    weights: Vec<f64>,
}

impl<'a> Fit<'a> {
    /// Starts from the file's values.
    pub(super) fn new(
        runs: &'a Runs,
        unknowns: &'a Unknowns,
        pieces: Vec<Piece>,
        structure: Structure,
        machine: Machine,
    ) -> Self {
        let values = unknowns.file.clone();
        Self {
            runs,
            unknowns,
            pieces,
            structure,
            values,
            machine,
            prior_scale: 0.5,
            weights: vec![],
        }
    }

    /// Weighs the windows by the present errors, and solves. Gives the sums that it solved.
    pub(super) fn improve(&mut self) -> Result<Vec<Sums>, RobotError> {
        self.weigh()?;
        let sums = self.sums(&self.structure)?;
        for _ in 0..3 {
            self.prior_scale = self.problem(&sums, None)?.better_prior_scale(self.prior_scale);
        }
        self.adopt(self.structure.clone(), &sums)?;
        Ok(sums)
    }

    /// Changes to a structure, given its sums.
    pub(super) fn adopt(&mut self, structure: Structure, sums: &[Sums]) -> Result<(), RobotError> {
        (self.values, self.structure) = (self.problem(sums, None)?.unconstrained(), structure);
        self.machine = self.machine.with(self.unknowns, &self.structure, &self.values);
        Ok(())
    }

    pub(super) fn sums(&self, structure: &Structure) -> Result<Vec<Sums>, RobotError> {
        let Self { runs, pieces, weights, machine, unknowns, .. } = self;
        windows::sum(runs, pieces, weights, structure, machine, unknowns)
    }

    /// The same fit, without the windows in which a joint's motor is slow or may be stuck. A joint that
    /// would be left with under a fifth of its windows keeps them all.
    pub(super) fn while_sliding(&self) -> Result<Self, RobotError> {
        let all = windows::compare(self.runs, &self.pieces, &self.structure, &self.machine)?;
        let (joints, mut weights) = (self.structure.laws.len(), self.weights.clone());
        for joint in 0..joints {
            let slides = |window: &[Comparison]| {
                self.structure.turned_by(joint).all(|(motor, _)| {
                    let Comparison { stuck, speed, .. } = window[motor];
                    stuck == 0.0 && speed.abs() >= SLOW * self.runs.activity[motor].speed
                })
            };
            if 5 * all.chunks(joints).filter(|it| slides(it)).count() >= all.len() / joints {
                let windows = all.chunks(joints).zip(weights.chunks_mut(joints));
                windows.filter(|it| !slides(it.0)).for_each(|(_, weights)| weights[joint] = 0.0);
            }
        }
        let (pieces, structure, values) =
            (self.pieces.clone(), self.structure.clone(), self.values.clone());
        Ok(Self { pieces, structure, values, machine: self.machine.clone(), weights, ..*self })
    }

    pub(super) fn problem(
        &self,
        sums: &[Sums],
        held_back: Option<usize>,
    ) -> Result<Problem<'a>, RobotError> {
        Problem::new(self.unknowns, sums, held_back, self.prior_scale).ok_or(RobotError::NotFinite)
    }

    /// Each joint's χ² under cross-validation: on each fold, when fitted to the others.
    pub(super) fn held_back_costs(&self, sums: &[Sums]) -> Result<Vec<Costs>, RobotError> {
        // Errors far below the noise that the weights allow for are all equally good.
        let least = 0.01 * (self.weights.len() / sums.len() / FOLDS) as f64;
        let mut costs = vec![[least; FOLDS]; sums.len()];
        for fold in 0..FOLDS {
            let values = self.problem(sums, Some(fold))?.unconstrained();
            costs.iter_mut().zip(sums).for_each(|(it, sums)| it[fold] += sums.cost(fold, &values));
        }
        Ok(costs)
    }

    fn weigh(&mut self) -> Result<(), RobotError> {
        let all = windows::compare(self.runs, &self.pieces, &self.structure, &self.machine)?;
        let (joints, is_first) = (self.structure.laws.len(), self.weights.is_empty());
        let bands = Vec::from_iter((0..joints).map(|motor| self.stiction(motor, is_first)));
        self.weights.resize(all.len(), 0.0);
        let mut log_repeats = 0.0;
        for joint in 0..joints {
            let error = |window: &[Comparison]| window[joint].measured - window[joint].predicted;
            let stuck = |window: &[Comparison]| {
                let motors = self.structure.turned_by(joint);
                motors.map(|(m, ratio)| ratio.abs() * window[m].stuck * bands[m]).sum::<f64>()
            };
            let moving = all
                .chunks(joints)
                .filter(|window| window[joint].stuck < 0.1 && !window[joint].is_clipped());
            let mut errors = Vec::from_iter(moving.map(error));
            if errors.len() < 10 {
                errors = all.chunks(joints).map(error).collect();
            }
            // One normal error in twenty is over 1.96 standard deviations.
            let noise = (quantile(errors.iter().map(|it| it.abs()), 0.95) / 1.96)
                .max(PRECISION * self.unknowns.torques[joint]);
            log_repeats += if is_first { 0.0 } else { repeats(&errors, noise).ln() };
            for (index, window) in all.chunks(joints).enumerate() {
                let usual = noise.hypot(MISMATCH * window[joint].predicted);
                let variance = (noise * (error(window).abs() / (OUTLIER * usual)).max(1.0)).powi(2);
                let clipped =
                    CLIPPED_ERROR * window[joint].clipped.powi(2) * self.unknowns.torques[joint];
                let variance = variance + (STUCK_ERROR * stuck(window)).powi(2) + clipped.powi(2);
                self.weights[index * joints + joint] = 1.0 / variance;
            }
        }
        // One factor for all joints. With its own, a joint that is fitted badly would count for less,
        // and so be fitted worse.
        let independent = (-log_repeats / joints as f64).exp();
        self.weights.iter_mut().for_each(|weight| *weight *= independent);
        Ok(())
    }

    /// How much torque a motor's friction may hold.
    fn stiction(&self, motor: usize, is_unknown: bool) -> f64 {
        let torque = self.unknowns.torques[motor];
        let coulomb = self.values[self.unknowns.index(motor, Term::Coulomb)].abs();
        let law = &self.machine.laws[motor];
        match is_unknown || !self.runs.activity[motor].moves() {
            true => coulomb.max(0.3 * torque),
            false => coulomb + law.stribeck[0].abs() + law.load_ratio[0].abs() * torque,
        }
    }
}

/// How many consecutive errors are worth one that is independent, if each follows from the one
/// before as in a first-order autoregression.
fn repeats(errors: &[f64], noise: f64) -> f64 {
    let clipped = Vec::from_iter(errors.iter().map(|it| it.clamp(-3.0 * noise, 3.0 * noise)));
    let lagged: f64 = clipped.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let variance = rms(clipped.iter().copied()).powi(2).max(1e-6 * noise * noise);
    let correlation = (lagged / errors.len() as f64 / variance).clamp(0.0, 0.95);
    (1.0 + correlation) / (1.0 - correlation)
}
