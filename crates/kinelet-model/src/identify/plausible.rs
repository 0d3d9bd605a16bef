//! Whether a log can be of this robot at all. A fit absorbs a wrong sign or unit into its parameters,
//! and may then predict that log well.

use super::Log;
use super::filter::{quantile, rms};
use super::fit::Fit;
use super::runs::FOLDS;
use super::solve::Problem;
use super::windows::{Comparison, Sums};
use crate::error::excerpt;
use crate::{Error, Urdf};
use kinelet_robot::Model;
use std::slice;

/// A torque this many times a limit is suspect, and one this many times it is in another unit. A
/// `max_current` may be a continuous rating, which peaks exceed.
const OVER_LIMIT: f64 = 2.0;
const FAR_OVER_LIMIT: f64 = 10.0;
/// An effort limit may be a placeholder, so a torque is refused for passing it only if that is also this
/// many times what the file predicts.
const FAR_OVER_PREDICTION: f64 = 100.0;
/// A log is refused if a joint's torque is clipped for over this share of it.
const MOSTLY_CLIPPED: f64 = 0.5;
/// A torque is suspect if its opposite is fitted with under this share of the χ².
const REVERSED: f64 = 0.5;
/// It is surely reversed if that share is under this, or if the opposite is fitted to within this share of
/// its size. A link that vibrates can suggest a negative inertia, but fits neither sign well.
const SURELY_REVERSED: f64 = 0.15;
const WELL_FITTED: f64 = 0.15;
/// Errors below this share of a torque are all equally good.
const NEGLIGIBLE: f64 = 3e-3;

/// Refuses a log whose torques are far beyond their limits or mostly clipped, and otherwise gives
/// warnings. `predictions` are the file's.
pub(super) fn check_sizes(
    robot: &Urdf,
    model: &Model<'_, f64>,
    log: &Log,
    predictions: &[Comparison],
) -> Result<Vec<String>, Error> {
    let (mut warnings, leaders) =
        (Vec::new(), model.joints().iter().filter(|it| it.mimic().is_none()));
    for (index, joint) in leaders.enumerate() {
        let (name, efforts) = (excerpt(joint.name()), &log.effort[index]);
        let refuse = |why: &str, help: &str| {
            Err(Error::new(format!("the log is too poor to fit: {why}"))
                .with_help(help)
                .in_file(&log.path))
        };
        let peak = quantile(efforts.iter().map(|it| it.abs()), 0.99);
        let drive = robot.drives().iter().find(|it| it.coordinate() == index);
        let motor = drive.filter(|it| it.max_current.is_finite() && log.per_motor[index]);
        let (what, limit) = match motor {
            Some(it) => (
                "current",
                (it.gear_ratio * it.torque_constant.unwrap_or(1.0) * it.max_current).abs(),
            ),
            None => ("torque", model.coordinates()[index].max_force()),
        };
        if limit > 0.0 && peak > OVER_LIMIT * limit {
            let key = if motor.is_some() { "`max_current`" } else { "effort limit" };
            let times = (peak / limit) as u32;
            let why = format!("the {what} of {name:?} reaches over {times} times its {key}");
            let help =
                "log currents in A, not mA, and torques in N·m or N; or else correct that limit";
            let own = predictions.iter().skip(index).step_by(model.velocities());
            let is_unforeseen = rms(efforts.iter().copied())
                > FAR_OVER_PREDICTION * rms(own.map(|it| it.predicted));
            if peak > FAR_OVER_LIMIT * limit && (motor.is_some() || is_unforeseen) {
                return refuse(&why, help);
            }
            warnings.push(format!("{why}, so the fit may be wrong; {help}"));
        }
        let clipped = efforts.iter().filter(|&&it| log.is_clipped(index, it)).count();
        if clipped as f64 > MOSTLY_CLIPPED * efforts.len() as f64 {
            let share = 100 * clipped / efforts.len();
            let why = format!("the {what} of {name:?} is clipped in {share}% of its rows");
            return refuse(&why, "widen the sensor's range, or move more gently");
        }
    }
    Ok(warnings)
}

/// The joints whose torque a possible robot explains better with the opposite sign, each with whether
/// that is beyond doubt. Inertia and friction are positive, which fixes the sign whatever the file says
/// of their size.
///
/// Each joint is fitted alone, so that one that is reversed does not count against the others.
pub(super) fn reversed_joints(fit: &Fit<'_>, sums: &[Sums]) -> Vec<(usize, bool)> {
    let Ok(shared) = fit.problem(sums, None).map(|it| it.constrained()) else { return Vec::new() };
    let test = |joint: usize| {
        let total = |sums: &Sums, values: &[f64]| {
            (0..FOLDS).map(|fold| sums.cost(fold, values)).sum::<f64>()
        };
        let (own, opposite) = (&sums[joint], &sums[joint].reversed());
        let whole = total(own, &vec![0.0; shared.len()]);
        let cost = |sums, values: &[f64]| total(sums, values) + NEGLIGIBLE.powi(2) * whole;
        let alone = |sums| {
            Problem::new(fit.unknowns, slice::from_ref(sums), None, fit.prior_scale.max(1.0))
        };
        let reversed = alone(opposite)?;
        // These two bound the costs below, and spare most joints the constrained fits.
        if cost(opposite, &reversed.unconstrained()) > REVERSED * cost(own, &shared) {
            return None;
        }
        let left = cost(opposite, &reversed.constrained());
        let share = left / cost(own, &alone(own)?.constrained());
        let is_sure = share < SURELY_REVERSED || left < WELL_FITTED.powi(2) * whole;
        (share < REVERSED).then_some((joint, is_sure))
    };
    (0..sums.len()).filter(|&joint| fit.runs.activity[joint].moves()).filter_map(test).collect()
}
