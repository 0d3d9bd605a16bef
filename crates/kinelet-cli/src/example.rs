//! `kinelet example`. The files are in `starters/`.

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Write a starter scene, or list them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene to write; leave it out to list them
    #[arg(value_parser = names())]
    name: Option<String>,
    /// Write into this folder, making it if need be, in place of the current one
    #[arg(long, short, value_name = "FOLDER", requires = "name", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  kinelet example
  kinelet example four-bar
  kinelet example pendulum --out scenes

A file that is already there is never replaced.";

struct Starter {
    name: &'static str,
    about: &'static str,
    /// Names and contents, the scene first.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! files {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../starters/", $name)))),+]
    };
}

const STARTERS: &[Starter] = &[
    Starter {
        name: "pendulum",
        about: "A rod on a hinge: the smallest scene",
        files: files!("pendulum.toml"),
    },
    Starter {
        name: "four-bar",
        about: "A closed linkage, turned by a motor",
        files: files!("four-bar.toml"),
    },
    Starter {
        name: "contact",
        about: "A ball that bounces, and a box that slides down a ramp",
        files: files!("contact.toml"),
    },
    Starter {
        name: "haptic",
        about: "A tool that a hand drags along a virtual floor, into a wall",
        files: files!("haptic.toml"),
    },
    Starter {
        name: "arm",
        about: "A three-joint robot from URDF, under PD control",
        files: files!("arm.toml", "arm.urdf"),
    },
];

fn names() -> PossibleValuesParser {
    STARTERS.iter().map(|starter| PossibleValue::new(starter.name).help(starter.about)).into()
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let named = STARTERS.iter().find(|starter| Some(starter.name) == arguments.name.as_deref());
    let text = match named {
        Some(starter) => write(starter, arguments.out.as_deref().unwrap_or(Path::new("")))?,
        None => STARTERS.iter().map(|it| format!("{:<12} {}\n", it.name, it.about)).collect(),
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Writes all of the files or none, and says what to do next.
fn write(starter: &Starter, folder: &Path) -> Result<String> {
    let files = Vec::from_iter(starter.files.iter().map(|(name, text)| (folder.join(name), text)));
    for (path, _) in &files {
        ensure!(
            fs::symlink_metadata(path).is_err(),
            "{} is already there; move it, or choose another folder with --out",
            path.display()
        );
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut made = Vec::new();
    for (path, text) in &files {
        let written = File::create_new(path).and_then(|mut file| {
            made.push(path);
            file.write_all(text.as_bytes())
        });
        if written.is_err() {
            made.iter().for_each(|path| _ = fs::remove_file(path));
        }
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    let wrote = String::from_iter(made.iter().map(|path| format!("wrote {}\n", path.display())));
    let scene = files[0].0.display().to_string();
    let scene = if scene.contains(' ') { format!("\"{scene}\"") } else { scene };
    Ok(format!("{wrote}next: kinelet run {scene} --report {}.html\n", starter.name))
}
