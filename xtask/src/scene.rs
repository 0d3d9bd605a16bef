//! One scene file, run on the host and as firmware.

use crate::process::{Run, lock};
use crate::project::Project;
use crate::{accuracy, emulator, firmware, tools};
use anyhow::{Context, Result};
use object::{Object, ObjectSection, SectionFlags, SectionKind, elf};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub use bench_report::Figures;

/// A build of the `kinelet` command.
pub struct Kinelet(PathBuf);

impl Kinelet {
    /// As users build it, though not optimised as far.
    pub fn build(project: &Project) -> Result<Self> {
        Self::build_with(project, "plain", &["--quiet", "--package=kinelet-cli"])
    }

    /// Kept under a name of its own, since every build of the command has the same path.
    pub fn build_with(project: &Project, name: &str, arguments: &[&str]) -> Result<Self> {
        let folder = project.scratch("kinelet")?;
        // A check in the background may be building another variant, or running this one.
        let _alone = lock(&folder.join("lock"))?;
        project.cargo("build").args(arguments).run()?;
        let program = format!("kinelet{}", env::consts::EXE_SUFFIX);
        let copy = folder.join(format!("{name}-{program}"));
        fs::copy(project.target.join("debug").join(program), folder.join("draft"))?;
        fs::rename(folder.join("draft"), &copy)?;
        Ok(Self(copy))
    }

    pub fn command(&self) -> Command {
        Command::new(&self.0)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The summary of a run on the host.
    pub fn run(&self, scene: &Path) -> Result<Figures> {
        let summary = Command::new(&self.0).args(["run", "--json"]).arg(scene).read()?;
        Ok(serde_json::from_str(&summary)?)
    }

    /// The same, with the figures that only this benchmark has.
    pub fn judge(&self, scene: &Path) -> Result<Figures> {
        let mut figures = self.run(scene)?;
        if let Some(measure) = scene.file_stem().and_then(|name| accuracy::of(name.to_str()?)) {
            let csv = Command::new(&self.0).args(["run", "--csv", "-"]).arg(scene).read()?;
            let more = measure(&accuracy::Motion::parse(&csv)?)?;
            figures.extend(more.into_iter().map(|(name, figure)| (name.into(), figure.into())));
        }
        Ok(figures)
    }

    /// Writes the scene as Rust, and gives the variable that points the firmware at it.
    pub fn generate(&self, project: &Project, scene: &Path) -> Result<(&'static str, PathBuf)> {
        let source = project.scratch("scene")?.join("scene.rs");
        Command::new(&self.0).arg("generate").arg(scene).arg("--out").arg(&source).run()?;
        Ok(("KINELET_SCENE", source))
    }

    /// Builds the scene as firmware and runs it in QEMU.
    pub fn run_firmware(&self, project: &Project, scene: &Path) -> Result<Figures> {
        self.build_firmware(project, scene)?.run()
    }

    pub fn build_firmware(&self, project: &Project, scene: &Path) -> Result<Firmware> {
        tools::need_emulator(project)?;
        crate::reference::provide(project, scene)?;
        let (variable, source) = self.generate(project, scene)?;
        let image = firmware::build(project, "scene", &["scene"], &[(variable, &source)])?;
        Ok(Firmware { image, source: fs::read_to_string(source)? })
    }
}

/// A scene, built for the Cortex-M4F.
pub struct Firmware {
    /// The next scene's build replaces this file.
    pub image: PathBuf,
    /// The scene as Rust.
    pub source: String,
}

impl Firmware {
    pub fn run(&self) -> Result<Figures> {
        let log = emulator::run(&self.image)?;
        let mut figures: Figures = serde_json::from_str(log.last().context("an empty log")?)?;
        let (flash, statics) = sizes(&self.image)?;
        let stack = figures["stack_bytes"].as_u64().context("the log gives no stack")?;
        figures.insert("flash_bytes".into(), flash.into());
        figures.insert("static_bytes".into(), statics.into());
        figures.insert("ram_bytes".into(), (statics + stack).into());
        Ok(figures)
    }
}

/// The bytes that an image takes in flash, and in RAM before the stack.
pub fn sizes(image: &Path) -> Result<(u64, u64)> {
    let bytes = fs::read(image)?;
    let (mut flash, mut ram) = (0, 0);
    for section in object::File::parse(&*bytes)?.sections() {
        let SectionFlags::Elf { sh_flags } = section.flags() else { continue };
        if sh_flags & u64::from(elf::SHF_ALLOC) != 0 {
            flash +=
                if section.kind() == SectionKind::UninitializedData { 0 } else { section.size() };
            ram += if sh_flags & u64::from(elf::SHF_WRITE) == 0 { 0 } else { section.size() };
        }
    }
    Ok((flash, ram))
}

/// The result of [`Firmware::run`] with its estimates, for people.
pub fn describe(figures: &Figures) -> String {
    let get = |name: &str| figures[name].to_string().replace('"', "");
    format!(
        "steps         {}, on QEMU's Cortex-M4F\n\
         instructions  {} a step on average, {} at most, in step {}\n\
         cycles        an estimated {} on average, {} in that step, with no wait states\n\
         RAM           {} bytes: {} static, {} stack, no heap\n\
         flash         {} bytes\n\
         hash          {}\n",
        get("steps"),
        get("instructions_mean"),
        get("instructions_max"),
        get("costliest_step"),
        get("cycles_mean"),
        get("cycles_max"),
        get("ram_bytes"),
        get("static_bytes"),
        get("stack_bytes"),
        get("flash_bytes"),
        get("hash"),
    )
}
