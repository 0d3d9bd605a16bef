//! `kinelet torques`.

mod summary;
mod table;

use crate::output::{self, Output};
use crate::urdf::RobotArguments;
use anyhow::{Context, Result, ensure};
use kinelet_model::{Motion, MotionRow, Urdf};
use kinelet_robot::{ClosedChain, Coordinate, Drive, Dynamics, Friction, Joint, Loads, Losses};
use kinelet_robot::{Model, Robot, RobotError};
use std::io;
use std::path::PathBuf;
use summary::Summary;
use table::Table;

/// Find the joint torques along a motion, as CSV, and compare them with the limits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The robot, with its root link fixed and z up
    #[arg(value_name = "ROBOT.urdf")]
    file: PathBuf,
    /// Columns t and JOINT.q, and perhaps JOINT.v and JOINT.a; `-` for standard input
    #[arg(value_name = "MOTION.csv")]
    motion: PathBuf,
    /// Leave out damping and friction
    #[arg(long)]
    no_losses: bool,
    /// Write the CSV to this file, not to standard output
    #[arg(long, short, value_name = "FILE.csv", default_value = "-", hide_default_value = true)]
    out: PathBuf,
    #[command(flatten)]
    robot: RobotArguments,
}

const EXAMPLES: &str = "\
Examples:
  kinelet torques arm.urdf motion.csv > torques.csv
  kinelet torques arm.urdf motion.csv --drives arm.drives.toml --out torques.csv";

/// A joint that the motion moves.
pub(crate) struct Axis<'a> {
    pub(crate) joint: Joint<'a, f64>,
    pub(crate) limits: Coordinate<f64>,
    /// With `--drives`; and its torque constant, if the file gives one.
    pub(crate) drive: Option<(Drive<f64>, Option<f64>)>,
}

/// A robot with one entry of `q` for each [`Axis`].
enum Mechanism<'a> {
    Tree(Robot<'a, f64>),
    Closed(Box<ClosedChain<'a, f64, Robot<'a, f64>>>),
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let urdf = arguments.robot.load(&arguments.file, false)?;
    output::warn(urdf.warnings());
    let (mut memory, mut chain_memory) = (Vec::new(), Vec::new());
    let tree = urdf.robot::<f64>(&mut memory);
    let axes = axes(&urdf, tree.model(), arguments.robot.drives.is_some());
    ensure!(!axes.is_empty(), "{}: none of its joints moves", arguments.file.display());
    let mut mechanism = match urdf.chain() {
        Some(chain) => Mechanism::Closed(Box::new(chain.close(tree, &mut chain_memory)?)),
        None => Mechanism::Tree(tree),
    };
    let frictions = urdf.frictions();
    let frictions =
        Vec::from_iter(axes.iter().map(|axis| frictions[axis.joint.velocities().start]));
    let frictions = (!arguments.no_losses).then_some(&frictions[..]);

    let joints = Vec::from_iter(axes.iter().map(|axis| axis.joint));
    let mut motion = match arguments.motion == *"-" {
        true => Motion::read(io::stdin().lock(), "standard input", &joints)?,
        false => Motion::open(&arguments.motion, &joints)?,
    };
    output::warn(motion.warnings());
    let out = Output::create(&arguments.out, urdf.inputs().chain([&*arguments.motion]))?;
    let (mut table, mut summary) = (Table::new(out, &axes)?, Summary::new(&axes));
    let mut tau = vec![0.0; axes.len()];
    while let Some(row) = motion.next_row()? {
        mechanism
            .torques(frictions, row, &mut tau)
            .with_context(|| format!("{}:{}", arguments.motion.display(), row.line))?;
        table.add(row, &tau)?;
        summary.add(row, &tau);
    }
    table.finish()?;
    output::tell(summary.describe(&Vec::from_iter(motion.estimated())));
    Ok(())
}

/// The driven joints of a closed chain, or else every joint with a coordinate of its own.
fn axes<'a>(urdf: &Urdf, model: &Model<'a, f64>, with_drives: bool) -> Vec<Axis<'a>> {
    let mut joints = Vec::from_iter(model.joints().iter().filter(|joint| joint.mimic().is_none()));
    if let Some(chain) = urdf.chain() {
        let owner = |index| joints.iter().copied().find(|joint| joint.velocities().contains(index));
        joints = chain.driven().iter().filter_map(owner).collect();
    }
    let axis = |&joint: &Joint<'a, f64>| {
        let index = joint.velocities().start;
        let drive = urdf.drives().iter().find(|drive| with_drives && drive.coordinate() == index);
        let drive = drive.map(|drive| (drive.drive(), drive.torque_constant()));
        Axis { joint, limits: model.coordinates()[index], drive }
    };
    joints.into_iter().map(axis).collect()
}

impl Mechanism<'_> {
    /// With no `frictions` there are no losses at all.
    fn torques(
        &mut self,
        frictions: Option<&[Friction<f64>]>,
        MotionRow { q, v, a, .. }: &MotionRow,
        tau: &mut [f64],
    ) -> Result<(), RobotError> {
        let loads = Loads::new().with_losses(frictions.map_or(Losses::None, Losses::Given));
        let chain = match self {
            Self::Tree(tree) => return tree.inverse_dynamics(&loads, q, v, a, tau),
            Self::Closed(chain) => chain,
        };
        chain.follow(q)?;
        let Some(frictions) = frictions else {
            return chain.inverse_dynamics(&loads, q, v, a, tau);
        };
        // Only the model's losses include the passive joints. Swap the driven ones' for their laws.
        chain.inverse_dynamics(&Loads::new(), q, v, a, tau)?;
        Losses::Model.remove(chain.coordinates(), v, tau)?;
        Losses::Given(frictions).add(chain.coordinates(), v, tau)
    }
}
