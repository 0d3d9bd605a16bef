//! The command line of `cargo xtask`.

use crate::{bench, c_library, checks};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use std::path::PathBuf;

/// The project's checks and benchmarks, and firmware runs in QEMU.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
pub enum Task {
    /// Set up what is missing, then run every check, or those named
    Test {
        #[arg(value_name = "CHECK", value_parser = PossibleValuesParser::new(checks::list()))]
        names: Vec<String>,
        /// First record the present costs, for scenes and arm, the new items, for api, or the
        /// header, for c-library
        #[arg(long)]
        record: bool,
    },
    /// Build a scene file as Cortex-M4F firmware, and give its costs in QEMU and their bound
    Firmware {
        scene: PathBuf,
        /// Also divide a step's instructions among its stages and functions
        #[arg(long)]
        stages: bool,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
    },
    /// Build the library for C and C++
    CLibrary {
        /// A Rust target, such as thumbv7em-none-eabihf
        target: String,
        /// Where to write it
        folder: PathBuf,
        #[command(flatten)]
        parts: c_library::Parts,
    },
    /// Measure cost and accuracy beside the peers
    Bench {
        /// A scene, arm, scaling, rollouts or control; or python alone, to time a call from Python
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        options: bench::Options,
    },
    /// Run a scene file on the host, and print the figures that its targets bound
    Accuracy { scene: PathBuf },
    /// Test random worlds
    Worlds {
        /// A count of seeds, or FIRST..END
        #[arg(default_value = "2000")]
        seeds: String,
    },
    /// Run three mechanisms for a long time, and see that no error grows
    Soak {
        #[arg(default_value = "1e8")]
        steps: String,
    },
    /// Fuzz the readers
    Fuzz {
        /// Only this one of tests/fuzz/fuzz_targets
        target: Option<String>,
        /// How long to fuzz each
        #[arg(long, default_value_t = 10.0)]
        minutes: f64,
    },
    /// Check public robots and models against Qhull and MuJoCo
    Shipped {
        /// hulls, dynamics, motion, standing, limp, pick, trot, or an MJCF file [default: every check]
        names: Vec<String>,
    },
    /// Break the solvers and dynamics on purpose, and list what the tests miss
    Mutants {
        /// Only every Nth change, from the Kth
        #[arg(value_name = "K/N", default_value = "0/1")]
        share: String,
    },
    /// Measure what large input costs, and input past the limits
    Limits { name: Option<String> },
    /// Run a program of tests/firmware/src/bin in QEMU, and show its log
    Run { program: String },
    /// Run any image that logs with defmt in QEMU, and show its log
    Emulate { elf: PathBuf },
}

#[test]
fn a_robots_options_are_passed_on_and_a_misplaced_one_is_refused() {
    let parse = |line: &str| Task::try_parse_from(line.split(' '));
    let line = "xtask c-library chip out --scene a.toml --robot b.urdf --drives c.toml --floating";
    let Ok(Task::CLibrary { parts, .. }) = parse(line) else { panic!("it is refused") };
    assert_eq!((parts.scene, parts.robot), (Some("a.toml".into()), Some("b.urdf".into())));
    assert_eq!(parts.options, ["--drives", "c.toml", "--floating"]);
    assert!(parse("xtask test --record api scenes").is_ok());
    assert!(parse("xtask test secnes").is_err() && parse("xtask soak --record").is_err());
}
