//! The final values, how sure they are, and how they do on data that was held back.

use super::files::Changes;
use super::filter::rms;
use super::fit::Fit;
use super::machine::Machine;
use super::matrix::{add_scaled, dot};
use super::outcome::*;
use super::runs::{FOLDS, Piece, Runs};
use super::solve::Problem;
use super::unknowns::Term;
use super::windows::{Comparison, Sums, compare};
use crate::Urdf;
use kinelet_robot::{CoordinateKind, Model, RobotError};
use std::f64::consts::PI;

/// A fit is called poor if it leaves this share of a joint's torque unexplained.
const POOR: f64 = 0.5;
/// A log is called too poor for gravity if it leaves that torque this uncertain, as a share of it.
const UNSURE: f64 = 0.05;
/// A gravity torque that is this many times the file's, or the reverse, is suspect.
const UNLIKE: f64 = 4.0;
/// Clipping for less than this share of the time is named only if the fit is far off there.
const OFTEN_CLIPPED: f64 = 0.05;

/// The RMS of one joint's gravity torque over poses within the limits.
struct Gravity {
    fitted: f64,
    deviation: f64,
    file: f64,
    /// That of the fitted torque less the file's.
    change: f64,
}

/// The solution, with its uncertainty.
struct Posterior<'a> {
    fit: &'a Fit<'a>,
    problem: Problem<'a>,
    values: Vec<f64>,
    /// Each unknown's variance, as a share of what it was before the log was seen.
    variances: Vec<f64>,
    file: Machine,
    fitted: Machine,
}

pub(super) fn judge(
    robot: &Urdf,
    model: &Model<'_, f64>,
    fit: &Fit<'_>,
    sums: &[Sums],
    check: Option<&Runs>,
    delay_deviation: f64,
) -> Result<Identification, RobotError> {
    let problem = fit.problem(sums, None)?;
    let (values, variances) = (problem.constrained(), problem.factor.inverse_diagonal());
    let fitted = fit.machine.with(fit.unknowns, &fit.structure, &values);
    let file = Machine::of_file(robot, model);
    let found = Posterior { fit, problem, values, variances, file, fitted };

    let names = model.joints().iter().filter(|it| it.mimic().is_none()).map(|it| it.name());
    let names = Vec::from_iter(names);
    let (traces, gravity) = (found.traces(sums, check)?, found.gravity()?);
    let [before, after] = [&found.file, &found.fitted]
        .map(|machine| compare(fit.runs, &fit.pieces, &fit.structure, machine));
    let (before, after) = (before?, after?);
    let joints = traces.into_iter().enumerate().map(|(joint, trace)| {
        let own = |all: &[Comparison]| Vec::from_iter(all.chunks(names.len()).map(|it| it[joint]));
        let (before, after) = (own(&before), own(&after));
        let others = fit.structure.turning(joint).skip(1);
        let whole = || trace.iter().filter(|it| !it.is_clipped);
        JointFit {
            name: names[joint].to_owned(),
            kind: model.coordinates()[joint].kind(),
            parameters: found.drive(joint),
            couplings: others.map(|(other, ratio)| (names[other].to_owned(), ratio)).collect(),
            torque: rms(whole().map(|it| it.measured)),
            error_before: rms(whole().map(|it| it.measured - it.before)),
            error_after: rms(whole().map(|it| it.measured - it.after)),
            gravity: gravity[joint].fitted,
            gravity_deviation: gravity[joint].deviation,
            stuck: after.iter().map(|it| it.stuck).sum::<f64>() / after.len() as f64,
            clipped: after.iter().map(|it| it.clipped).sum::<f64>() / after.len() as f64,
            friction: friction_curve(&before, &after),
            trace,
        }
    });
    let joints = Vec::from_iter(joints);
    let links = fit.unknowns.blocks.iter().enumerate().map(|(body, block)| LinkFit {
        name: model.frames()[block.link].name().to_owned(),
        parameters: found.body(body),
    });
    let (value, deviation) = (fit.structure.delay, delay_deviation);
    let evidence = if deviation < 0.25 * fit.runs.longest_delay() {
        Evidence::Shown
    } else {
        Evidence::Unseen
    };
    Ok(Identification {
        links: links.collect(),
        delay: Estimate { name: "delay", unit: "s", file: 0.0, value, deviation, evidence },
        rows: 0,
        cutoff: fit.runs.cutoff,
        window: fit.runs.window(),
        warnings: warnings(&joints, &gravity, fit),
        changes: Changes::new(robot, model, fit.unknowns, &found.values, &found.fitted, &joints),
        joints,
    })
}

impl Posterior<'_> {
    fn estimate(&self, k: usize, name: &'static str, unit: &'static str) -> Estimate {
        let (file, value) = (self.fit.unknowns.file[k], self.values[k]);
        let evidence = match self.problem.is_unseen(k) {
            true if (value - file).abs() < 1e-3 * self.problem.prior_deviation[k] => {
                Evidence::Unseen
            }
            true => Evidence::Adjusted,
            false if self.problem.is_combined(k, self.variances[k]) => Evidence::Combined,
            false => Evidence::Shown,
        };
        let deviation = self.problem.prior_deviation[k] * self.variances[k].sqrt();
        Estimate { name, unit, file, value, deviation, evidence }
    }

    fn body(&self, body: usize) -> Vec<Estimate> {
        let names = ["mass", "mx", "my", "mz", "ixx", "iyy", "izz", "ixy", "ixz", "iyz"];
        let unit = |k: usize| ["kg", "kg·m", "kg·m²"][k.div_ceil(3).min(2)];
        (0..10).map(|k| self.estimate(10 * body + k, names[k], unit(k))).collect()
    }

    fn drive(&self, joint: usize) -> Vec<Estimate> {
        let [inertia, torque, viscous] = match self.file.coordinates[joint].kind() {
            CoordinateKind::Length => ["kg", "N", "N·s/m"],
            _ => ["kg·m²", "N·m", "N·m·s/rad"],
        };
        let form = &self.fit.structure.laws[joint];
        let backward = if form.by_direction { Term::ViscousBackward } else { Term::Viscous };
        let both =
            |of: fn(&Machine, usize) -> f64| [&self.file, &self.fitted].map(|it| of(it, joint));
        let rows = [
            (
                "reflected_inertia",
                inertia,
                Term::Rotor,
                both(|m, j| m.coordinates[j].rotor_inertia()),
            ),
            ("coulomb_positive", torque, Term::Coulomb, both(|m, j| m.laws[j].coulomb[0])),
            ("coulomb_negative", torque, Term::Coulomb, both(|m, j| m.laws[j].coulomb[1])),
            ("viscous_positive", viscous, Term::Viscous, both(|m, j| m.laws[j].viscous[0])),
            ("viscous_negative", viscous, backward, both(|m, j| m.laws[j].viscous[1])),
            ("load_ratio", "", Term::LoadRatio, both(|m, j| m.laws[j].load_ratio[0])),
            ("stribeck", torque, Term::Stribeck, both(|m, j| m.laws[j].stribeck[0])),
            ("torque_offset", torque, Term::Offset, both(|m, j| m.offsets[j])),
        ];
        let of = |term, name, unit| self.estimate(self.fit.unknowns.index(joint, term), name, unit);
        let rows = rows.map(|(name, unit, term, [file, value])| {
            let mut estimate = Estimate { file, value, ..of(term, name, unit) };
            if term == Term::Coulomb {
                estimate.deviation = estimate.deviation.hypot(of(Term::Offset, "", "").deviation);
            }
            estimate
        });
        rows.into()
    }

    /// Each joint's torques on the `check`, or else on each fold when fitted to the others.
    fn traces(
        &self,
        sums: &[Sums],
        check: Option<&Runs>,
    ) -> Result<Vec<Vec<TracePoint>>, RobotError> {
        let (fit, runs) = (self.fit, check.unwrap_or(self.fit.runs));
        let mut without = Vec::new();
        for fold in (0..FOLDS).filter(|_| check.is_none()) {
            let values = fit.problem(sums, Some(fold))?.constrained();
            without.push(fit.machine.with(fit.unknowns, &fit.structure, &values));
        }
        let mut traces = vec![Vec::new(); sums.len()];
        for (piece, start) in runs.pieces.iter().zip(piece_times(runs)) {
            let of = |machine| compare(runs, &[*piece], &fit.structure, machine);
            let before = of(&self.file)?;
            let after = of(without.get(piece.fold).unwrap_or(&self.fitted))?;
            let hop = runs.runs[piece.run].hop as f64 * runs.runs[piece.run].step;
            for (k, (before, after)) in before.iter().zip(after).enumerate() {
                traces[k % sums.len()].push(TracePoint {
                    t: start + (k / sums.len()) as f64 * hop,
                    measured: after.measured,
                    before: before.predicted,
                    after: after.predicted,
                    is_clipped: after.is_clipped(),
                });
            }
        }
        Ok(traces)
    }

    fn gravity(&self) -> Result<Vec<Gravity>, RobotError> {
        const POSES: usize = 64;
        let (coordinates, blocks) = (&self.file.coordinates, &self.fit.unknowns.blocks);
        let (mut scratch, mut sums) = (Vec::new(), vec![[0.0; 4]; coordinates.len()]);
        let mut robot = self.fitted.robot(&mut scratch);
        let mut regressor = vec![0.0; coordinates.len() * 4 * blocks.len()];
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..POSES {
            let q = Vec::from_iter(coordinates.iter().map(|it| {
                let reach = if it.kind() == CoordinateKind::Length { 1.0 } else { PI };
                let middle = 0.0_f64.max(it.lower()).min(it.upper());
                let (low, high) = (it.lower().max(middle - reach), it.upper().min(middle + reach));
                low + random.f64() * (high - low)
            }));
            robot.gravity_regressor(self.file.loads.gravity(), &q, &mut regressor)?;
            for (sum, of_joint) in sums.iter_mut().zip(regressor.chunks(4 * blocks.len())) {
                let columns = blocks.iter().zip(of_joint.chunks(4));
                let mut row = Vec::from_iter(columns.flat_map(|(block, four)| block.columns(four)));
                let (fitted, file) = (dot(&row, &self.values), dot(&row, &self.fit.unknowns.file));
                row.resize(self.values.len(), 0.0);
                row.iter_mut()
                    .zip(&self.problem.prior_deviation)
                    .for_each(|(y, prior_deviation)| *y *= prior_deviation);
                let variance = self.problem.factor.inverse_form(&row);
                add_scaled(
                    sum,
                    1.0,
                    &[fitted * fitted, variance, file * file, (fitted - file).powi(2)],
                );
            }
        }
        let roots = sums.into_iter().map(|sum| sum.map(|it| (it / POSES as f64).sqrt()));
        Ok(roots
            .map(|[fitted, deviation, file, change]| Gravity { fitted, deviation, file, change })
            .collect())
    }
}

/// The middle of each piece's first window, s. A run that starts before the last one ended is moved
/// to follow it.
fn piece_times(runs: &Runs) -> impl Iterator<Item = f64> {
    let (mut starts, mut end) = (Vec::new(), f64::NEG_INFINITY);
    for run in &runs.runs {
        starts.push(run.start.max(end));
        end = run.start.max(end) + run.q[0].len() as f64 * run.step;
    }
    let middle = move |&Piece { run, sample, .. }: &Piece| {
        starts[run] + (sample + runs.runs[run].hop) as f64 * runs.runs[run].step
    };
    runs.pieces.iter().map(middle)
}

/// Means over bins of speed.
fn friction_curve(before: &[Comparison], after: &[Comparison]) -> Vec<FrictionPoint> {
    const BINS: usize = 20;
    let fastest = after.iter().fold(f64::MIN_POSITIVE, |most, it| it.speed.abs().max(most));
    let mut bins = [[0.0; 5]; 2 * BINS + 1];
    for (before, it) in
        before.iter().zip(after).filter(|(_, it)| it.stuck < 0.5 && !it.is_clipped())
    {
        let bin = &mut bins[((1.0 + it.speed / fastest) * BINS as f64) as usize];
        let measured = it.friction + it.measured - it.predicted;
        add_scaled(bin, 1.0, &[1.0, it.speed, measured, before.friction, it.friction]);
    }
    let means = bins.into_iter().filter(|bin| bin[0] > 0.0).map(|bin| bin.map(|sum| sum / bin[0]));
    let point = |[_, speed, measured, before, after]: [f64; 5]| FrictionPoint {
        speed,
        measured,
        before,
        after,
    };
    means.map(point).collect()
}

fn warnings(joints: &[JointFit], gravity: &[Gravity], fit: &Fit<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut warn = |applies: &dyn Fn(usize, &JointFit) -> bool, text: &str| {
        let named = joints.iter().enumerate().filter(|&(index, joint)| applies(index, joint));
        let names = Vec::from_iter(named.map(|(_, joint)| format!("{:?}", joint.name)));
        warnings.extend((!names.is_empty()).then(|| text.replace("JOINTS", &names.join(", "))));
    };
    let moves = |index: usize| fit.runs.activity[index].moves();
    warn(
        &|index, _| !moves(index),
        "the log is too poor for the drive of JOINTS, which does not move in it",
    );
    warn(
        &|_, it| it.gravity_deviation > UNSURE * it.gravity && it.gravity > 0.05 * it.torque,
        "the log is too poor for the gravity torque of JOINTS, which is uncertain by over 5%; log \
         wider and longer motions, such as `kinelet excite` writes",
    );
    warn(
        &|_, it| {
            let errors =
                it.trace.iter().filter(|at| at.is_clipped).map(|at| at.measured - at.after);
            it.clipped > OFTEN_CLIPPED || rms(errors) > 2.0 * it.error_after
        },
        "the log is too poor where the torque of JOINTS is clipped, so those samples are discounted, and \
         the fit is not tried at higher torques; widen the sensor's range, or move more gently",
    );
    warn(
        &|index, it| {
            let Gravity { fitted, file, change, .. } = gravity[index];
            let (less, more) = (fitted.min(file), fitted.max(file));
            let is_opposed = change > 0.9 * (fitted + file);
            file > 1e-6 * fitted && more > 0.5 * it.torque && (more > UNLIKE * less || is_opposed)
        },
        "the fitted gravity torque of JOINTS opposes the file's, or differs from it over fourfold; unless \
         the file is that wrong, check the signs and units of the columns, the gear ratios and torque \
         constants, and the joints' zeros",
    );
    warn(
        &|_, it| it.error_after >= 0.98 * it.error_before,
        "on held-back data the fit is no better than the file for JOINTS",
    );
    warn(
        &|index, it| moves(index) && it.error_after > POOR * it.torque && it.torque > 0.0,
        "the fit leaves over half of the torque of JOINTS unexplained; check the signs and units of \
         the columns, the joints' zeros, and that nothing touched the robot",
    );
    if fit.structure.delay.abs() > 0.85 * fit.runs.longest_delay() {
        let longest = fit.runs.longest_delay();
        warnings.push(format!(
            "the torques may be more than {longest:.3} s from the positions, which is as far as the \
             fit looks; shift them in the log"
        ));
    }
    warnings
}
