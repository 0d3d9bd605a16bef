//! The options of every command that reads a URDF.

use crate::output;
use anyhow::{Result, ensure};
use kinelet_model::{Urdf, UrdfOptions};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "For a URDF")]
pub(crate) struct RobotArguments {
    /// Add gearboxes, motors, encoders and loops from this file
    #[arg(long, value_name = "FILE.toml")]
    pub(crate) drives: Option<PathBuf>,
    /// Treat mimic joints as independent
    #[arg(long)]
    ignore_mimic: bool,
    /// Weld a joint at a position in rad or m, or else at 0; may be repeated
    #[arg(long, value_name = "JOINT[=POSITION]")]
    lock: Vec<String>,
}

impl RobotArguments {
    pub(crate) fn load(&self, file: &Path, floating_base: bool) -> Result<Urdf> {
        let mut options =
            UrdfOptions::new().floating_base(floating_base).ignore_mimic(self.ignore_mimic);
        if let Some(drives) = &self.drives {
            options = options.drives(drives);
        } else if let Some(beside) =
            Some(file.with_extension("drives.toml")).filter(|it| it.is_file())
        {
            output::tell(format_args!("note: {} is not read without `--drives`", beside.display()));
        }
        for lock in &self.lock {
            let split = lock.rsplit_once('=').and_then(|(name, at)| Some((name, at.parse().ok()?)));
            let (joint, position) = split.unwrap_or((lock, 0.0));
            options = options.lock(joint, position);
        }
        Ok(Urdf::load(file, &options)?)
    }

    /// Fails if any of these options, or one of the command's `others`, was given for a scene.
    pub(crate) fn refuse_for_scene(&self, others: bool) -> Result<()> {
        let given = others || self.drives.is_some() || self.ignore_mimic || !self.lock.is_empty();
        ensure!(!given, "those options are for a URDF; a scene sets them in its own file");
        Ok(())
    }
}
