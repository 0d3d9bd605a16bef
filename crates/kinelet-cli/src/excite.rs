//! `kinelet excite`.

use crate::layout::{aligned, rounded};
use crate::output::{self, Output, spreadsheet_safe};
use crate::urdf::RobotArguments;
use anyhow::Result;
use kinelet_model::identify::{Excitation, ExcitationDef};
use std::path::PathBuf;

/// Write a motion that is good for `identify`, as CSV. It knows nothing of collisions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The robot, with its root link fixed and z up
    #[arg(value_name = "ROBOT.urdf")]
    file: PathBuf,
    /// Write the CSV to this file, not to standard output
    #[arg(long, short, value_name = "FILE.csv", default_value = "-", hide_default_value = true)]
    out: PathBuf,
    /// How long it takes, s
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0)]
    duration: f64,
    /// Rows a second
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    rate: u32,
    /// Another number gives another motion
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Start and end here, rad or m, not at the position nearest to 0; may be repeated
    #[arg(long, value_name = "JOINT=POSITION", value_parser = setting::<1>)]
    start: Vec<(String, [f64; 1])>,
    /// Narrow a joint's range, rad or m; may be repeated
    #[arg(long, value_name = "JOINT=LOWER:UPPER", value_parser = setting::<2>)]
    range: Vec<(String, [f64; 2])>,
    /// Lower a joint's speed limit, rad/s or m/s; may be repeated
    #[arg(long, value_name = "JOINT=SPEED", value_parser = setting::<1>)]
    speed: Vec<(String, [f64; 1])>,
    /// Lower a joint's effort limit, N·m or N; may be repeated
    #[arg(long, value_name = "JOINT=EFFORT", value_parser = setting::<1>)]
    effort: Vec<(String, [f64; 1])>,
    #[command(flatten)]
    robot: RobotArguments,
}

const EXAMPLES: &str = "\
Examples:
  kinelet excite arm.urdf --drives arm.drives.toml --out motion.csv
  kinelet excite arm.urdf --range shoulder=0.2:1.8 --speed waist=1 --out motion.csv
  kinelet excite arm.urdf --seed 1 --duration 15 --out check.csv";

/// A name, `=`, and `N` numbers with colons between them.
fn setting<const N: usize>(text: &str) -> Result<(String, [f64; N]), String> {
    let parsed = text.rsplit_once('=').and_then(|(name, numbers)| {
        let numbers = numbers.split(':').map(|it| it.trim().parse().ok());
        Some((name.to_owned(), numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?))
    });
    parsed.ok_or_else(|| format!("write it like `elbow={}`", ["0.5", "1.5"][..N].join(":")))
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let urdf = arguments.robot.load(&arguments.file, false)?;
    output::warn(urdf.warnings());
    let it = ExcitationDef::new().duration(arguments.duration).seed(arguments.seed);
    let it = arguments.start.iter().fold(it, |it, (joint, [at])| it.start(joint, *at));
    let it = arguments.range.iter().fold(it, |it, (joint, [from, to])| it.range(joint, *from, *to));
    let it = arguments.speed.iter().fold(it, |it, (joint, [most])| it.max_speed(joint, *most));
    let it = arguments.effort.iter().fold(it, |it, (joint, [most])| it.max_force(joint, *most));
    let mut table = csv::Writer::from_writer(Output::create(&arguments.out, urdf.inputs())?);
    let motion = Excitation::new(&urdf, &it)?;

    let headings = |name| ["q", "v", "a"].map(|what| format!("{}.{what}", spreadsheet_safe(name)));
    table.write_record(["t".to_owned()].into_iter().chain(motion.joints().flat_map(headings)))?;
    let mut extremes = Vec::from_iter(motion.at(0.0).map(|[q, ..]| [q, q, q, 0.0]));
    let rate = f64::from(arguments.rate);
    for t in (0..=(motion.duration() * rate).ceil() as u64).map(|row| row as f64 / rate) {
        let states = Vec::from_iter(motion.at(t));
        let cells = states.as_flattened().iter().map(|x| x + 0.0);
        table.write_record([t].into_iter().chain(cells).map(|x| format!("{x:?}")))?;
        for ([_, low, high, speed], [q, v, _]) in extremes.iter_mut().zip(states) {
            (*low, *high, *speed) = (q.min(*low), q.max(*high), v.abs().max(*speed));
        }
    }
    table.into_inner().map_err(|error| error.into_error())?.finish()?;

    let mut cells = vec![["joint", "start", "from", "to", "peak speed"].map(String::from).to_vec()];
    for (name, extremes) in motion.joints().zip(extremes) {
        cells.push(
            [name.escape_debug().to_string()].into_iter().chain(extremes.map(rounded)).collect(),
        );
    }
    output::tell(aligned(&cells).join("\n"));
    output::warn(motion.warnings());
    output::tell("note: collisions are not checked; keep the robot clear with `--range`");
    Ok(())
}
