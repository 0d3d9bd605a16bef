//! `kinelet plan`.

mod line;

use crate::layout::{rounded, units};
use crate::output::{self, Output, spreadsheet_safe};
use crate::torques::{Axis, Loading, Mechanism, Motors};
use crate::urdf::RobotArguments;
use anyhow::{Context, Result, ensure};
use kinelet_model::{MotionRow, Waypoint, Waypoints};
use kinelet_robot::{Coordinate, Loads, Transmission};
use line::{Line, Machine, State};
use std::io::Write;
use std::path::PathBuf;

/// The most rows of a motion: over a day at 1 kHz.
const MOST_ROWS: u64 = 100_000_000;

/// Turn waypoints into a jerk-limited motion within a robot's limits, torque included
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The robot, with its root link fixed and z up
    #[arg(value_name = "ROBOT")]
    file: PathBuf,
    /// A column for each joint and a row for each pose to stop at; perhaps t, the time to arrive
    #[arg(value_name = "WAYPOINTS.csv")]
    waypoints: PathBuf,
    /// Write the motion to this file, not to standard output
    #[arg(long, short, value_name = "FILE.csv", default_value = "-", hide_default_value = true)]
    out: PathBuf,
    /// Rows in a second
    #[arg(long, value_name = "HZ", default_value_t = 1000.0, value_parser = positive)]
    rate: f64,
    /// How much to use of each speed limit, and of each torque that gravity leaves; up to 1
    #[arg(long, default_value_t = 0.8, value_parser = fraction)]
    share: f64,
    /// The least time in which acceleration builds up to its most
    #[arg(long, value_name = "SECONDS", default_value_t = 0.1, value_parser = positive)]
    ramp: f64,
    /// A further limit for every joint, in rad/s or m/s
    #[arg(long, value_name = "SPEED", value_parser = positive)]
    max_speed: Option<f64>,
    /// The same in rad/s² or m/s²
    #[arg(long, value_name = "ACCELERATION", value_parser = positive)]
    max_acceleration: Option<f64>,
    #[command(flatten)]
    robot: RobotArguments,
}

const EXAMPLES: &str = "\
Examples:
  kinelet plan arm.urdf waypoints.csv --out motion.csv
  kinelet plan arm.urdf waypoints.csv --drives arm.drives.toml --share 0.5 > motion.csv";

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse::<f64>()
        .ok()
        .filter(|x| (1e-9..=1e9).contains(x))
        .ok_or("it must be a positive number")
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    positive(text).ok().filter(|&x| x <= 1.0).ok_or("it must be above 0, and at most 1")
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let urdf = arguments.robot.load(&arguments.file, false)?;
    output::warn(urdf.warnings());
    let (mut memory, mut chain_memory) = (Vec::new(), Vec::new());
    let tree = urdf.robot::<f64>(&mut memory);
    let axes = Axis::all(&urdf, tree.model(), arguments.robot.drives.is_some());
    ensure!(!axes.is_empty(), "{}: none of its joints moves", arguments.file.display());
    let model = tree.model();
    let passive = Vec::from_iter(
        (model.joints().iter())
            .filter(|joint| joint.mimic().is_none())
            .flat_map(|joint| joint.velocities().map(|index| (joint.name(), index)))
            .filter(|(name, _)| axes.iter().all(|axis| axis.joint.name() != *name))
            .map(|(name, index)| (name, index, model.coordinates()[index])),
    );
    let mut mechanism = match urdf.chain() {
        Some(chain) => Mechanism::Closed(Box::new(chain.close(tree, &mut chain_memory)?)),
        None => Mechanism::Tree(tree),
    };
    let waypoints =
        Waypoints::open(&arguments.waypoints, &Vec::from_iter(axes.iter().map(|axis| axis.joint)))?;
    output::warn(waypoints.warnings());
    let place =
        |waypoint: &Waypoint| format!("{}:{}", arguments.waypoints.display(), waypoint.line);
    for waypoint in waypoints.rows() {
        check(arguments, &axes, waypoint, &waypoints.rows()[0]).with_context(|| place(waypoint))?;
    }

    let own = || axes.iter().map(|axis| axis.joint.velocities().start);
    let (frictions, offsets, couplings) =
        (urdf.frictions::<f64>(), urdf.torque_offsets::<f64>(), urdf.couplings());
    ensure!(urdf.chain().is_none() || couplings.is_empty(), "a closed chain cannot have couplings");
    let (frictions, offsets): (Vec<_>, Vec<_>) = own().map(|i| (frictions[i], offsets[i])).unzip();
    let transmission = Transmission::new(&frictions, &couplings, &offsets);
    let turns = if urdf.chain().is_none() { urdf.motor_couplings() } else { Vec::new() };
    let motors = Motors::new(&axes, &turns, own().map(|_| None))?;
    let (loads, mut loading) = (Loads::under(urdf.gravity()), Loading::new(axes.len()));
    let (mut row, mut lossless) = (MotionRow::default(), vec![0.0; axes.len()]);
    let mut dynamics = |state: &State| -> Result<Vec<f64>> {
        [row.q, row.v, row.a] = state.clone();
        mechanism.torques(&loads, &transmission, &row, &mut lossless, &mut loading.tau)?;
        if let Mechanism::Closed(chain) = &mut mechanism {
            // A closed chain has no floating or ball joint, so `q` is indexed as `v` is.
            let q = chain.tree_positions(&row.q)?;
            for (name, index, limits) in &passive {
                check_passive(name, limits, q[*index])?;
            }
        }
        motors.complete(&row, &mut loading);
        Ok([&loading.tau[..], &loading.motor_tau[..]].concat())
    };
    let limit = |what, axis: &Axis<'_>, limit| {
        (format!("the {what} of joint {:?}", axis.joint.name()), limit)
    };
    let joints = axes.iter().map(|axis| limit("effort limit", axis, axis.limits.max_force()));
    let motors = axes.iter().map(|axis| {
        limit(
            "motor's limit",
            axis,
            axis.drive.map_or(f64::INFINITY, |(drive, _)| drive.max_force()),
        )
    });
    let max_speed = arguments.max_speed.unwrap_or(f64::INFINITY);
    let mut machine = Machine {
        max_speeds: axes
            .iter()
            .map(|axis| max_speed.min(arguments.share * axis.limits.max_speed()))
            .collect(),
        max_acceleration: arguments.max_acceleration.unwrap_or(f64::INFINITY),
        efforts: joints.chain(motors).collect(),
        dynamics: &mut dynamics,
        is_led: urdf.chain().is_some(),
        share: arguments.share,
        ramp: arguments.ramp,
    };

    // All is planned before a row is written, so that no reader gets a motion that breaks off.
    let (step, mut lines, mut rows) = (1.0 / arguments.rate, Vec::new(), 0);
    let mut from = &waypoints.rows()[0];
    for to in waypoints.rows() {
        let due = to.elapsed.map(|elapsed| (elapsed * arguments.rate).round() as u64);
        let least = due.unwrap_or(0).saturating_sub(rows);
        let line = Line::plan([&from.q, &to.q], &mut machine, step, least, MOST_ROWS - rows)
            .with_context(|| place(to))?;
        rows += line.rows;
        if let Some(late) = due.filter(|&due| rows > due).map(|due| (rows - due) as f64 * step) {
            output::tell(format_args!(
                "warning: {}: the limits make it {} s late",
                place(to),
                rounded(late)
            ));
        }
        lines.push(line);
        from = to;
    }
    let out = Output::create(&arguments.out, urdf.inputs().chain([&*arguments.waypoints]))?;
    write(out, &axes, &lines, arguments.rate)?;
    output::tell(format_args!("{} waypoints in {} s", lines.len(), rows as f64 / arguments.rate));
    Ok(())
}

/// Refuses a pose out of range, and one that moves a joint from the `first` with nothing to limit it.
fn check(
    arguments: &Arguments,
    axes: &[Axis<'_>],
    waypoint: &Waypoint,
    first: &Waypoint,
) -> Result<()> {
    for ((axis, &q), &start) in axes.iter().zip(&waypoint.q).zip(&first.q) {
        let (name, limits, [unit, ..]) =
            (axis.joint.name(), &axis.limits, units(axis.limits.kind()));
        let (lower, upper) = (limits.lower(), limits.upper());
        ensure!(
            (lower..=upper).contains(&q),
            "joint {name:?} is at {q} {unit}, outside its range of {lower} to {upper}; if the column \
             is not in {unit}, put its unit in the header"
        );
        let given = arguments.max_speed.or(arguments.max_acceleration).is_some();
        let is_limited = given || limits.max_speed().is_finite() || limits.max_force().is_finite();
        ensure!(
            is_limited || q == start,
            "joint {name:?} has no limit of speed or of effort; give `--max-speed` or `--max-acceleration`"
        );
    }
    Ok(())
}

/// Refuses a way on which the loops take a passive joint out of its range.
fn check_passive(name: &str, limits: &Coordinate<f64>, q: f64) -> Result<()> {
    /// How far, in rad or m, the closing of the loops may leave a joint from where it should be.
    const ROUNDING: f64 = 1e-9;
    let (lower, upper, [unit, ..]) = (limits.lower(), limits.upper(), units(limits.kind()));
    ensure!(
        (lower - ROUNDING..=upper + ROUNDING).contains(&q),
        "the way here takes the passive joint {name:?} to {} {unit}, outside its range of {lower} \
         to {upper}",
        rounded(q)
    );
    Ok(())
}

fn write(mut out: Output, axes: &[Axis<'_>], lines: &[Line<'_>], rate: f64) -> Result<()> {
    let names = || axes.iter().map(|axis| spreadsheet_safe(axis.joint.name()));
    let headings =
        ["q", "v", "a"].iter().flat_map(|what| names().map(move |name| format!("{name}.{what}")));
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(["t".to_owned()].into_iter().chain(headings))?;
    out.write_all(&header.into_inner()?)?;
    // The first line goes nowhere, and its end is the first row.
    let rest = lines.iter().flat_map(|line| (1..=line.rows).map(move |row| (line, row)));
    for (index, (line, row)) in [(&lines[0], 0)].into_iter().chain(rest).enumerate() {
        write!(out, "{:?}", index as f64 / rate)?;
        // Adding zero turns -0 into 0.
        line.row(row, 1.0 / rate)
            .iter()
            .flatten()
            .try_for_each(|x| write!(out, ",{:?}", x + 0.0))?;
        writeln!(out)?;
    }
    out.finish()
}
