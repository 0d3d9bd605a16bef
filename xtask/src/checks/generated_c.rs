//! Generated C: no warnings, the Rust's bits on the host and on the chip, and its cost.

use super::Tally;
use super::robots::{self, Case};
use super::scenes::recorded;
use crate::c_compiler::{self, as_cpp, chip, emulate, host};
use crate::process::Run;
use crate::project::Project;
use crate::robot;
use crate::scene::{Figures, Kinelet};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

/// The lines that `c/answers.c` prints.
const KINDS: &str = "gravity inverse forward mass pose Jacobian friction drive encoder";

/// What else firmware is built with.
const OPTIONS: [&[&str]; 3] = [&["-Os"], &["-O3", "-flto"], &["-Og", "-mfloat-abi=soft"]];

/// The most instructions that the C may take for each of the Rust's.
const COST: f64 = 1.25;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    c_compiler::need_chip(project)?;
    let kinelet = Kinelet::build(project)?;
    let (mut cases, references) = (own(), robots::references());
    cases.extend(references.iter().flatten().cloned());
    tally.record("the public robots are found", references.map(drop));
    let folders = prepare(project, &kinelet, &cases)?;
    let each = |compare: fn(&Project, &Path) -> Result<()>| {
        folders.iter().try_for_each(|it| compare(project, it).context(it.display().to_string()))
    };
    thread::scope(|scope| {
        let on_chip = scope.spawn(|| each(compare_on_chip));
        tally.record(
            "the Rust's bits on the host, and no warnings as C or C++",
            each(compare_on_host),
        );
        tally.record("the Rust's bits on the chip", on_chip.join().expect("no panic"));
    });
    let same =
        |flags| same_answers(&folders[0], &run_on_chip(project, &folders[0], "answers", flags)?);
    tally.record("the same bits with other options", OPTIONS.into_iter().try_for_each(same));
    let fast = host(&folders[0]).args(["-ffast-math", "-fsyntax-only", "robot.c"]).output()?;
    let refused = String::from_utf8_lossy(&fast.stderr).contains("-fno-fast-math");
    tally.record("fast math is refused", refused.then_some(()).context("it compiles"));
    tally.record("the manual's example", manual(project, &kinelet));
    tally.record("the Panda's cost", cost(project, &kinelet));
    Ok(())
}

/// Those of the generated Rust, with coupled motors in place of the closed chain that C refuses.
fn own() -> Vec<Case> {
    let mut cases = robots::own();
    let mut coupled = cases[0].clone();
    (coupled.name, coupled.drives) = ("coupled".into(), Some("xtask/c/coupled.drives.toml".into()));
    cases.retain(|case| case.name != "five-bar");
    cases.push(coupled);
    cases
}

/// Gives a folder for each case, with its C and with the answers of its Rust.
fn prepare(project: &Project, kinelet: &Kinelet, cases: &[Case]) -> Result<Vec<PathBuf>> {
    let (mut folders, mut text) = (Vec::new(), String::new());
    for case in cases {
        let folder = project.scratch(&format!("generated-c/{}", case.name))?;
        let [rust, c, answers] = ["robot.rs", "robot.c", "answers.txt"].map(|it| folder.join(it));
        for out in [&rust, &c] {
            robot::generate_to(project, kinelet, out, &case.urdf, &case.flags())?;
        }
        text += &format!("case!({rust:?}, {answers:?});\n");
        folders.push(folder);
    }
    let file = project.scratch("generated-c")?.join("cases.rs");
    fs::write(&file, format!("{{\n{text}}}\n"))?;
    project.cargo("build").args(["--quiet", "--package=kinelet", "--package=kinelet-cli"]).run()?;
    robot::run_on_last_build(project, "answers", 0, ("KINELET_CASES", &file))?;
    Ok(folders)
}

fn compare_on_host(project: &Project, folder: &Path) -> Result<()> {
    as_cpp(folder).arg("robot.c").run()?;
    let program = project.root.join("xtask/c/answers.c");
    // Optimising takes seconds for a large robot. One shows that nothing is fused, where it could be.
    let fused = ["-O2", "-march=native", "-ffp-contract=fast"];
    let options = if folder.ends_with("everything") { &fused[..] } else { &[] };
    host(folder)
        .args(options)
        .args(["-I.", "-o", "host", "robot.c"])
        .arg(program)
        .arg("-lm")
        .run()?;
    same_answers(folder, &Command::new(folder.join("host")).read()?)
}

fn compare_on_chip(project: &Project, folder: &Path) -> Result<()> {
    same_answers(folder, &run_on_chip(project, folder, "answers", &[])?)
}

fn run_on_chip(
    project: &Project,
    folder: &Path,
    program: &str,
    options: &[&str],
) -> Result<String> {
    let program = project.root.join(format!("xtask/c/{program}.c"));
    chip(project, folder, options).args(["-I.", "robot.c"]).arg(program).arg("-lm").run()?;
    emulate(&folder.join("chip.elf"))
}

fn same_answers(folder: &Path, found: &str) -> Result<()> {
    let expected = fs::read_to_string(folder.join("answers.txt"))?;
    let differs =
        |(line, _): &(usize, &str)| found.lines().nth(*line) != expected.lines().nth(*line);
    let wrong = Vec::from_iter(KINDS.split(' ').enumerate().filter(differs).map(|(_, kind)| kind));
    ensure!(wrong.is_empty(), "these differ from the Rust's: {}", wrong.join(", "));
    Ok(())
}

/// Runs the first C in `docs/guide/c.md` under `c/manual.c`, with an absolute encoder on each joint.
fn manual(project: &Project, kinelet: &Kinelet) -> Result<()> {
    let folder = project.scratch("generated-c/manual")?;
    let page = fs::read_to_string(project.root.join("docs/guide/c.md"))?;
    let code = page.split("```c\n").nth(1).and_then(|rest| rest.split("```").next());
    fs::write(folder.join("example.c"), code.context("the page has no C")?)?;
    let (urdf, drives) = (Path::new("examples/robots/arm.urdf"), "xtask/c/absolute.drives.toml");
    robot::generate_to(project, kinelet, &folder.join("arm.c"), urdf, &["--drives", drives])?;
    host(&folder)
        .args(["-fsanitize=undefined", "-fno-sanitize-recover=all"])
        .args(["-I.", "-o", "manual", "arm.c", "example.c"])
        .arg(project.root.join("xtask/c/manual.c"))
        .arg("-lm")
        .run()?;
    Command::new(folder.join("manual")).run()
}

fn cost(project: &Project, kinelet: &Kinelet) -> Result<()> {
    let (folder, urdf) =
        (project.scratch("generated-c/cost")?, robot::references()?.join("panda.urdf"));
    robot::generate_to(project, kinelet, &folder.join("robot.c"), &urdf, &robot::PANDA_LOCK)?;
    let counts: Figures = serde_json::from_str(&run_on_chip(project, &folder, "count", &[])?)?;
    let (recorded, mut worst) = (recorded(project)?, 0.0_f64);
    for (call, count) in &counts {
        let rust = &recorded["arm-generated"][call];
        println!("  {call}: {count} instructions; the Rust's record is {rust}");
        worst =
            worst.max(count.as_f64().context("no count")? / rust.as_f64().context("no record")?);
    }
    ensure!(worst <= COST, "a call takes {worst:.2} times the Rust's instructions");
    Ok(())
}
