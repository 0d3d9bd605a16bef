//! Fitting a robot's inertias and drives to logs of the real machine.
//!
//! The method is inverse dynamics identification by weighted least squares. `runs` filters the logs,
//! `windows` sums the normal equations, `fit` weighs them, `plausible` refuses wrong signs and units,
//! `search` chooses what the equations are not linear in, `solve` keeps the result physically possible,
//! `judge` tries it on held-back data, and `files` writes it.

mod clipping;
mod excite;
mod files;
mod filter;
mod fit;
mod inertials;
mod judge;
mod log;
mod machine;
mod matrix;
mod outcome;
mod plausible;
mod pseudo_inertia;
mod runs;
mod search;
mod solve;
mod unknowns;
mod windows;

pub use excite::{Excitation, ExcitationDef};
pub use files::IdentifiedFiles;
pub use log::Log;
pub use outcome::{
    Estimate, Evidence, FrictionPoint, Identification, JointFit, LinkFit, TracePoint,
};

use crate::error::excerpt;
use crate::{Error, Urdf};
use filter::rms;
use fit::Fit;
use kinelet_robot::Model;
use machine::Machine;
use runs::{Activity, Runs};
use unknowns::{Structure, Unknowns};

/// With fewer windows than this, the noise cannot be told from the signal.
const LEAST_WINDOWS: usize = 30;
/// The structure is chosen on a sample of about this many.
const SEARCH_WINDOWS: usize = 1200;

/// Fits a robot to `logs`, and judges the fit on `checks`. With no checks, each fifth of the logs is
/// held back in turn. The robot's root link is fixed, under [`Urdf::gravity`].
///
/// ```no_run
/// use kinelet_model::identify::{Log, identify};
/// use kinelet_model::{Urdf, UrdfOptions};
///
/// let robot = Urdf::load("arm.urdf", &UrdfOptions::new())?;
/// let fit = identify(&robot, &[Log::open("log.csv", &robot)?], &[])?;
/// for joint in &fit.joints {
///     println!("{}: {} N·m, was {}", joint.name, joint.error_after, joint.error_before);
/// }
/// let files = fit.files(&std::fs::read("arm.urdf")?, None)?;
/// std::fs::write("fitted.urdf", files.urdf)?;
/// std::fs::write("fitted.drives.toml", files.drives)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The logs are too short, nothing in them moves, or they were read for another robot; or a joint's
/// torque has the wrong sign, is far beyond its limit, or is mostly clipped.
pub fn identify(robot: &Urdf, logs: &[Log], checks: &[Log]) -> Result<Identification, Error> {
    let mut memory = Vec::new();
    let model = robot.model::<f64>(&mut memory);
    let joints = log::driven_joints(robot, &model)?;
    if let Some(log) = logs.iter().chain(checks).find(|log| log.q.len() != joints.len()) {
        return Err(Error::new("it was read for a robot with other joints").in_file(&log.path));
    }
    let refuse = |logs: &[Log], message: &str, help: &str| {
        let error = Error::new(message).with_help(help);
        if let [log] = logs { error.in_file(&log.path) } else { error }
    };
    const HELP: &str = "log several seconds of a motion such as `kinelet excite` writes, with `t` in \
                        seconds and 50 or more rows to each";
    let runs = Runs::new(logs, None).filter(|runs| runs.windows() >= LEAST_WINDOWS);
    let runs = runs.ok_or_else(|| refuse(logs, "the log is too short to fit", HELP))?;
    if !runs.activity.iter().any(Activity::moves) {
        return Err(refuse(logs, "the log is too poor to fit: no joint moves", HELP));
    }
    if runs.runs.iter().flat_map(|run| &run.effort).flatten().all(|&effort| effort == 0.0) {
        let help = "have the driver log its motors' torques or currents";
        return Err(refuse(logs, "the log is too poor to fit: every torque is 0", help));
    }
    let check = Runs::new(checks, Some(runs.cutoff));
    if check.is_none() && !checks.is_empty() {
        return Err(refuse(checks, "the log is too short to check the fit on", HELP));
    }
    let overflow = |_| {
        refuse(logs, "the log's numbers are too large to fit", "check the units of its columns")
    };
    let (structure, sample) =
        (Structure::of_file(robot, &runs.activity), runs.sample(SEARCH_WINDOWS));
    let file = Machine::of_file(robot, &model);
    let all = windows::compare(&runs, &sample, &structure, &file).map_err(overflow)?;
    let mut warnings = Vec::new();
    for log in logs.iter().chain(checks) {
        let of_log = plausible::check_sizes(robot, &model, log, &all)?;
        warnings.extend(of_log.into_iter().map(|it| format!("{}: {it}", log.path.display())));
    }

    let unknowns = Unknowns::new(robot, &model, &runs.activity, torque_sizes(&all, &model));
    let mut fit = Fit::new(&runs, &unknowns, sample, structure, file);
    let sums = fit.improve().and_then(|_| fit.improve()).map_err(overflow)?;
    let reversed = plausible::reversed_joints(&fit, &sums);
    let names = |only_sure: bool| {
        let joints = reversed.iter().filter(|it| it.1 || !only_sure).map(|it| joints[it.0].name());
        Vec::from_iter(joints.map(|name| format!("{:?}", excerpt(name)))).join(", ")
    };
    let (sure, all) = (names(true), names(false));
    let help = "check the sign of its torque or current and of its `gear_ratio`, and that its position \
                rises about its axis";
    if !sure.is_empty() {
        let why = format!("the torque of {sure} has the wrong sign for its motion");
        return Err(refuse(logs, &format!("the log is too poor to fit: {why}"), help));
    } else if !all.is_empty() {
        warnings.push(format!(
            "the log is too poor to trust: the torque of {all} is fitted better with the opposite sign; {help}"
        ));
    }

    let delay_deviation = search::search(&mut fit).map_err(overflow)?;
    fit.pieces.clone_from(&runs.pieces);
    let sums = fit.improve().map_err(overflow)?;
    let mut found = judge::judge(robot, &model, &fit, &sums, check.as_ref(), delay_deviation)
        .map_err(overflow)?;
    found.rows = logs.iter().map(Log::rows).sum();
    found.warnings.append(&mut warnings);
    Ok(found)
}

/// The size of each joint's torque, measured or predicted, and never 0.
fn torque_sizes(all: &[windows::Comparison], model: &Model<'_, f64>) -> Vec<f64> {
    let size = |joint| {
        let own = all.iter().skip(joint).step_by(model.velocities());
        // A passive joint has no torque of its own to go by.
        rms(own.clone().map(|it| it.measured)).max(0.1 * rms(own.map(|it| it.predicted)))
    };
    let sizes = Vec::from_iter((0..model.velocities()).map(size));
    let least = 1e-4 * sizes.iter().fold(1e-30, |most, it| it.max(most));
    sizes.into_iter().map(|size| size.max(least)).collect()
}
