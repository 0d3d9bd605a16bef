//! `kinelet torques`.

mod axis;
mod findings;
mod motors;
mod summary;
mod table;

pub(crate) use axis::Axis;
pub(crate) use findings::Findings;
pub(crate) use motors::{Loading, Motors};

use crate::output::{self, Output};
use crate::progress::Watched;
use crate::report::TorquesReport;
use crate::urdf::RobotArguments;
use anyhow::{Context, Result, ensure};
use kinelet_model::{Error, Motion, MotionRow};
use kinelet_robot::{
    ClosedChain, Dynamics, Joint, JointFriction, Loads, Losses, Robot, RobotError, Transmission,
};
use std::io;
use std::path::{Path, PathBuf};
use summary::Summary;
use table::Table;

/// Find the joint torques along a motion, as CSV, and compare them with the limits and with
/// any that were measured
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The robot, with its root link fixed and z up
    #[arg(value_name = "ROBOT.urdf")]
    file: PathBuf,
    /// Columns t and JOINT.q, and perhaps JOINT.v, .a, .tau or .current; `-` for standard input
    #[arg(value_name = "MOTION.csv")]
    motion: PathBuf,
    /// Leave out damping, friction and joint springs
    #[arg(long)]
    no_losses: bool,
    /// Write the CSV to this file, not to standard output
    #[arg(long, short, value_name = "FILE.csv", default_value = "-", hide_default_value = true)]
    out: PathBuf,
    /// Write a page that plots torque and speed against the limits, and works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    robot: RobotArguments,
}

const EXAMPLES: &str = "\
Examples:
  kinelet torques arm.urdf motion.csv > torques.csv
  kinelet torques arm.urdf motion.csv --drives arm.drives.toml --out torques.csv
  kinelet torques arm.urdf motion.csv --out torques.csv --report torques.html";

/// A robot with one entry of `q` for each [`Axis`].
pub(crate) enum Mechanism<'a> {
    Tree(Robot<'a, f64>),
    Closed(Box<ClosedChain<'a, f64, Robot<'a, f64>>>),
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let urdf = arguments.robot.load(&arguments.file, false)?;
    output::warn(urdf.warnings());
    let (mut memory, mut chain_memory) = (Vec::new(), Vec::new());
    let tree = urdf.robot::<f64>(&mut memory);
    let axes = Axis::all(&urdf, tree.model(), arguments.robot.drives.is_some());
    ensure!(!axes.is_empty(), "{}: none of its joints moves", arguments.file.display());
    let mut mechanism = match urdf.chain() {
        Some(chain) => Mechanism::Closed(Box::new(chain.close(tree, &mut chain_memory)?)),
        None => Mechanism::Tree(tree),
    };
    let frictions = urdf.frictions();
    let frictions =
        Vec::from_iter(axes.iter().map(|axis| frictions[axis.joint.velocities().start]));
    let (offsets, couplings) = (urdf.torque_offsets(), urdf.couplings());
    let offsets = Vec::from_iter(axes.iter().map(|axis| offsets[axis.joint.velocities().start]));
    ensure!(urdf.chain().is_none() || couplings.is_empty(), "a closed chain cannot have couplings");
    let (frictions, offsets) = match arguments.no_losses {
        true => (vec![JointFriction::NONE; axes.len()], vec![0.0; axes.len()]),
        false => (frictions, offsets),
    };
    let losses = if arguments.no_losses { Losses::None } else { Losses::Model };
    let loads = Loads::under(urdf.gravity()).with_losses(losses);
    let transmission = Transmission::new(&frictions, &couplings, &offsets);

    let joints = Vec::from_iter(axes.iter().map(|axis| axis.joint));
    let mut motion = open(&arguments.motion, &joints, output::is_standard_output(&arguments.out))?;
    output::warn(motion.warnings());
    let turns = if urdf.chain().is_none() { urdf.motor_couplings() } else { Vec::new() };
    let motors = Motors::new(&axes, &turns, motion.efforts())?;
    for (index, (axis, effort)) in axes.iter().zip(motion.efforts()).enumerate() {
        if effort.is_some() && !motors.is_measured(index) {
            let name = axis.joint.name();
            output::tell(format_args!(
                "warning: the current of joint {name:?} is not compared, since `--drives` gives it no \
                 `torque_constant`"
            ));
        }
    }
    let inputs = || urdf.inputs().chain([&*arguments.motion]);
    let mut out = Output::create(&arguments.out, inputs())?;
    let page = arguments.report.as_ref();
    let page =
        page.map(|path| Output::create_beside(Some(&mut out), path, inputs())).transpose()?;
    let mut page = page.map(|out| TorquesReport::new(out, &axes));
    let (mut table, mut summary) = (Table::new(out, &axes)?, Summary::new(&axes));
    let (mut loading, mut lossless) = (Loading::new(axes.len()), vec![0.0; axes.len()]);
    while let Some(row) = motion.next_row()? {
        mechanism
            .torques(&loads, &transmission, row, &mut lossless, &mut loading.tau)
            .with_context(|| format!("{}:{}", name(&arguments.motion).display(), row.line))?;
        motors.complete(row, &mut loading);
        table.add(row, &loading)?;
        summary.add(row, &loading);
        if let Some(page) = &mut page {
            page.add(row, &loading);
        }
    }
    let findings = summary.findings(&Vec::from_iter(motion.estimated()));
    let warnings = urdf.warnings().iter().chain(motion.warnings()).map(Error::to_string).collect();
    // Its progress bar goes with it.
    drop(motion);
    table.finish()?;
    if let Some(page) = page {
        page.finish(&arguments.file, &findings, warnings)?;
    }
    output::tell(findings.to_text());
    Ok(())
}

/// What messages call a motion.
fn name(path: &Path) -> &Path {
    if path == "-" { Path::new("standard input") } else { path }
}

/// Reads a motion, with a progress bar if it is in a file whose length is known.
fn open(path: &Path, joints: &[Joint<'_, f64>], printing: bool) -> Result<Motion<'static>> {
    Ok(if path == "-" {
        Motion::read(io::stdin().lock(), name(path), joints)?
    } else if let Some(file) = Watched::open(path, printing) {
        Motion::read(file, path, joints)?
    } else {
        Motion::open(path, joints)?
    })
}

impl Mechanism<'_> {
    /// `lossless` is scratch. The driven joints' friction is that of `transmission`.
    pub(crate) fn torques(
        &mut self,
        loads: &Loads<'_, f64>,
        transmission: &Transmission<'_, f64>,
        MotionRow { q, v, a, .. }: &MotionRow,
        lossless: &mut [f64],
        tau: &mut [f64],
    ) -> Result<(), RobotError> {
        let losses = *loads.losses();
        match self {
            Self::Tree(tree) => {
                tree.inverse_dynamics(&loads.with_losses(Losses::None), q, v, a, lossless)?;
                transmission.torques(tree.coordinates(), v, a, lossless, tau)?;
                losses.add_springs(tree.coordinates(), q, tau);
                Ok(())
            }
            Self::Closed(chain) => {
                chain.follow(q)?;
                // Only the model's losses include the passive joints. The driven ones have laws.
                chain.inverse_dynamics(loads, q, v, a, lossless)?;
                losses.remove(chain.coordinates(), v, lossless)?;
                transmission.torques(chain.coordinates(), v, a, lossless, tau)
            }
        }
    }
}
