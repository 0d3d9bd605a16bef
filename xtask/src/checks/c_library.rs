//! `kinelet-c`: its header, its tests under sanitizers, the firmware example, and the C linters.

use super::Tally;
use crate::c_compiler::{self, EXAMPLE, as_cpp, emulate, host};
use crate::c_library::{self, CRATE, Parts};
use crate::outside::{Outside, files};
use crate::process::Run;
use crate::project::{Project, cargo_in};
use crate::scene::Kinelet;
use crate::{robot, tools, venv};
use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

const CBINDGEN: &str = "0.29.2";
const HEADER: &str = "include/kinelet.h";
const ARM: &str = "arm";
const CHAIN: &str = "five-bar";

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    thread::scope(|scope| {
        // Neither builds in the workspace's output directory, which Cargo locks.
        let tools = scope.spawn(|| {
            (venv::install(project, "c-linters", &format!("{CRATE}/linters.txt")), header(project))
        });
        for robot in [ARM, CHAIN] {
            tally.record(&format!("clippy, with the {robot}"), lint_rust(project, robot));
            tally.record(&format!("the {robot}'s C tests, under sanitizers"), test(project, robot));
        }
        let outcome = example(project, tally);
        tally.record("the firmware example", outcome);
        let (linters, written) = tools.join().expect("no panic");
        let current = written.and_then(|written| {
            let same = written == fs::read_to_string(project.root.join(CRATE).join(HEADER))?;
            same.then_some(()).context("it is stale; run `cargo xtask test --record c-library`")
        });
        tally.record("the header is cbindgen's", current);
        tally.record("clang-format and clang-tidy", linters.and_then(|it| lint_c(project, &it)));
    });
    Ok(())
}

pub fn record(project: &Project) -> Result<()> {
    Ok(fs::write(project.root.join(CRATE).join(HEADER), header(project)?)?)
}

fn header(project: &Project) -> Result<String> {
    let root = project.scratch("cbindgen")?;
    let install = ["install", "--quiet", "--locked", "--debug", "cbindgen", "--version", CBINDGEN];
    cargo_in(&root)
        .args(install)
        .arg("--root")
        .arg(&root)
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .run()?;
    let mut cbindgen = Command::new(root.join("bin/cbindgen"));
    cbindgen
        .current_dir(project.root.join(CRATE))
        .args(["--quiet", "--config=cbindgen.toml", "src/lib.rs"])
        .read()
}

/// An example robot with its drives, and the tests' scene unless it is the closed chain.
fn tested_parts(project: &Project, robot: &str) -> Parts {
    let file = |ending| project.root.join(format!("examples/robots/{robot}.{ending}"));
    Parts {
        scene: (robot != CHAIN).then(|| project.root.join(CRATE).join("tests/scene.toml")),
        robot: Some(file("urdf")),
        options: vec!["--drives".into(), file("drives.toml").display().to_string()],
    }
}

fn lint_rust(project: &Project, robot: &str) -> Result<()> {
    let parts = tested_parts(project, robot).generate(project, robot)?;
    let mut clippy = project.cargo("clippy");
    clippy.args(["--quiet", "--package=kinelet-c", "--", "-D", "warnings"]).envs(parts).run()
}

/// In the dev profile, in which the Rust also checks what its `unsafe` code assumes.
fn test(project: &Project, robot: &str) -> Result<()> {
    let folder = project.scratch(&format!("c-library/{robot}"))?;
    let object = c_library::compile(project, &[], robot, &tested_parts(project, robot))?;
    c_library::write_headers(project, &object, &folder)?;
    as_cpp(&folder).arg("kinelet.h").run()?;
    let mut files = sources(project, &format!("{CRATE}/tests"), &["c"])?;
    files.retain(|file| file.ends_with("main.c") || file.ends_with("chain.c") == (robot == CHAIN));
    host(&folder)
        .args(["-fsanitize=address,undefined", "-fno-sanitize-recover=all"])
        .args(["-g", "-I.", "-o", "tests"])
        .args(files)
        .arg(project.target.join("debug/libkinelet_c.a"))
        .arg("-lm")
        .run()?;
    Command::new(folder.join("tests")).run()
}

/// As its readme says.
fn example(project: &Project, tally: &mut Tally) -> Result<()> {
    c_compiler::need_chip(project)?;
    tools::need_debian("cmake", &["cmake", "make"])?;
    let (source, copy) = (project.root.join(EXAMPLE), Outside::new(project, "c-firmware")?);
    files(&source)?.iter().try_for_each(|file| copy.write(file, fs::read(source.join(file))?))?;
    let [scene, robot, library] = ["scene.toml", "arm.urdf", "kinelet"].map(|it| copy.0.join(it));
    let hash = Kinelet::build(project)?.run(&scene)?["hash"].clone();
    let parts = Parts { scene: Some(scene), robot: Some(robot), ..Parts::default() };
    c_library::write(project, tools::CORTEX_M4F, &library, &parts)?;
    let symbols = check_symbols(&fs::read(library.join("libkinelet.a"))?);
    tally.record("only its own symbols, and no panic", symbols);
    serde_json::from_slice::<serde_json::Value>(&fs::read(library.join("library.json"))?)?;
    for words in
        [&["-B", "build", "-DCMAKE_TOOLCHAIN_FILE=cortex-m4f.cmake"][..], &["--build", "build"]]
    {
        Command::new("cmake").current_dir(&copy.0).args(words).read()?;
    }
    let log = emulate(&copy.0.join("build/firmware"))?;
    ensure!(log.contains(hash.as_str().context("no hash")?), "the host's hash is {hash}:\n{log}");
    Ok(())
}

/// It exports only its own names, and it cannot panic, since a panic would call `abort`.
fn check_symbols(archive: &[u8]) -> Result<()> {
    for member in object::read::archive::ArchiveFile::parse(archive)?.members() {
        // A copy, since an archive aligns its members to only two bytes.
        let bytes = member?.data(archive)?.to_vec();
        for symbol in object::File::parse(&*bytes)?.symbols().filter(|it| it.is_global()) {
            let name = symbol.name()?;
            let own = name.to_ascii_lowercase().starts_with("kinelet_");
            ensure!(own || symbol.is_undefined(), "the library exports `{name}`");
            ensure!(name != "abort", "the library can panic");
        }
    }
    Ok(())
}

fn lint_c(project: &Project, programs: &Path) -> Result<()> {
    let folders = [&format!("{CRATE}/tests"), EXAMPLE, "xtask/c"];
    for folder in folders {
        let mut format = Command::new(programs.join("clang-format"));
        format.args(["--dry-run", "-Werror"]).args(sources(project, folder, &["c", "h"])?).run()?;
    }
    let folder = project.scratch(&format!("c-library/{ARM}"))?;
    let (generated, urdf) = (folder.join("robot.c"), Path::new(robot::EVERYTHING));
    robot::generate_to(project, &Kinelet::build(project)?, &generated, urdf, &["--floating"])?;
    let arm = Path::new("examples/robots/arm.urdf");
    robot::generate_to(project, &Kinelet::build(project)?, &folder.join("arm.c"), arm, &[])?;
    let mut tidy = Command::new(programs.join("clang-tidy"));
    tidy.current_dir(&folder)
        .arg("--quiet")
        .arg("--config-file")
        .arg(project.root.join(".clang-tidy"));
    for folder in folders {
        tidy.args(sources(project, folder, &["c"])?);
    }
    tidy.arg(generated).args(["--", "-std=c99", "-I."]).run()
}

fn sources(project: &Project, folder: &str, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let folder = project.root.join(folder);
    let wanted =
        |file: &PathBuf| file.extension().is_some_and(|it| endings.iter().any(|end| it == *end));
    Ok(files(&folder)?.into_iter().filter(wanted).map(|file| folder.join(file)).collect())
}
