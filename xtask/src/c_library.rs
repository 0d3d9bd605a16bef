//! `cargo xtask c-library`: `kinelet-c` as a folder that CMake or PlatformIO takes as it is.

use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::tools;
use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub const CRATE: &str = "crates/kinelet-c";

/// What is compiled in.
#[derive(Default, clap::Args)]
pub struct Parts {
    /// With this scene compiled in
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,
    /// With this robot's control laws
    #[arg(long, value_name = "FILE")]
    pub robot: Option<PathBuf>,
    /// Options of `kinelet generate`, for the robot; they come last
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub options: Vec<String>,
}

impl Parts {
    /// Writes them as Rust under this `name`, and gives the variables that point the crate at it.
    pub fn generate(&self, project: &Project, name: &str) -> Result<Vec<(&'static str, PathBuf)>> {
        ensure!(
            self.robot.is_some() || self.options.is_empty(),
            "{:?} need `--robot`",
            self.options
        );
        let parts = [
            ("KINELET_C_SCENE", &self.scene, &[][..]),
            ("KINELET_C_ROBOT", &self.robot, &self.options),
        ];
        let mut variables = Vec::new();
        for (variable, file, options) in parts {
            let Some(file) = file else { continue };
            let source = project.scratch("c-library")?.join(format!("{name}-{variable}.rs"));
            let mut command = Kinelet::build(project)?.command();
            command.arg("generate").arg(file).args(options).arg("--out").arg(&source).run()?;
            let code = fs::read_to_string(&source)?;
            let wanted = if variable == "KINELET_C_SCENE" {
                "pub struct Scene"
            } else {
                "pub struct Specialized"
            };
            let file = file.display();
            ensure!(
                code.contains(wanted),
                "{file}: `--scene` takes a scene, and `--robot` a specialised robot"
            );
            ensure!(
                code.contains("type Scalar = f32"),
                "{file}: the C library computes in f32; ask for that"
            );
            variables.push((variable, source));
        }
        Ok(variables)
    }
}

/// Writes the library for a Rust `target` into `folder`.
pub fn write(project: &Project, target: &str, folder: &Path, parts: &Parts) -> Result<()> {
    let is_empty = fs::read_dir(folder).map_or(true, |mut files| files.next().is_none());
    ensure!(
        is_empty || folder.join("include/kinelet_sizes.h").exists(),
        "{} holds other files; give the library a folder of its own",
        folder.display()
    );
    tools::need_target(project, target)?;
    let object = compile(project, &["--profile=c-library", "--target", target], target, parts)?;
    write_headers(project, &object, &folder.join("include"))?;
    for name in ["CMakeLists.txt", "library.json"] {
        let text = fs::read_to_string(project.root.join(CRATE).join("package").join(name))?;
        let text = text.replace("\"VERSION\"", &format!("{:?}", project.version()?));
        fs::write(folder.join(name), text.replace("for TARGET", &format!("for {target}")))?;
    }
    // Cargo's own archive also has Rust's `memcpy`, `sqrtf` and the like, which would take the place
    // of the C library's. After link-time optimisation, the one object has all else that is needed.
    let archive = folder.join("libkinelet.a");
    _ = fs::remove_file(&archive);
    Command::new(env::var_os("AR").unwrap_or_else(|| "ar".into()))
        .arg("crs")
        .args([archive, object])
        .run()
}

/// Builds the crate as a static library with these options of Cargo's, and gives its own object.
pub fn compile(project: &Project, options: &[&str], name: &str, parts: &Parts) -> Result<PathBuf> {
    let object = project.scratch(&format!("c-library/{name}"))?.join("kinelet.o");
    project
        .cargo("rustc")
        .args(["--quiet", "--package=kinelet-c", "--crate-type=staticlib"])
        .args(options)
        .envs(parts.generate(project, name)?)
        .args(["--", &format!("--emit=obj={}", object.display())])
        .run()?;
    Ok(object)
}

/// `kinelet.h`, and `kinelet_sizes.h` with a macro for each number that the `object` exports.
pub fn write_headers(project: &Project, object: &Path, folder: &Path) -> Result<()> {
    let bytes = fs::read(object)?;
    let (file, mut macros) = (object::File::parse(&*bytes)?, Vec::new());
    for symbol in file.symbols().filter(|it| it.kind() == SymbolKind::Data && it.is_global()) {
        let (name, Some(section)) = (symbol.name()?, symbol.section_index()) else { continue };
        if name.starts_with("KINELET_") {
            let value =
                file.section_by_index(section)?.data_range(symbol.address(), symbol.size())?;
            let value = value.context("a size has no value")?;
            let value = value.iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
            macros.push(format!("#define {name} {value}\n"));
        }
    }
    macros.sort();
    fs::create_dir_all(folder)?;
    fs::copy(project.root.join(CRATE).join("include/kinelet.h"), folder.join("kinelet.h"))?;
    let heading =
        "// The sizes in this build of the library, for its target, its scene and its robot.\n\n";
    Ok(fs::write(folder.join("kinelet_sizes.h"), heading.to_owned() + &macros.concat())?)
}
