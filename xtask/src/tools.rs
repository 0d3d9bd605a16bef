//! Finding, and where possible installing, bare-metal targets, QEMU and a browser.

use crate::process::{Run, lock, works};
use crate::project::Project;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs, io};

pub const CORTEX_M4F: &str = "thumbv7em-none-eabihf";
pub const CORTEX_M0: &str = "thumbv6m-none-eabi";
pub const RISC_V: &str = "riscv32imafc-unknown-none-elf";
pub const BARE_METAL: [&str; 3] = [CORTEX_M4F, CORTEX_M0, RISC_V];
pub const AARCH64: &str = "aarch64-unknown-none";
pub const QEMU: &str = "qemu-system-arm";
pub const QEMU_RISC_V: &str = "qemu-system-riscv32";
pub const QEMU_AARCH64: &str = "qemu-aarch64";
pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// A tool that is absent and could not be installed. A check that meets this is skipped.
#[derive(Debug)]
pub struct Missing {
    pub tool: String,
    pub install: String,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is missing; install it with `{}`", self.tool, self.install)
    }
}

impl std::error::Error for Missing {}

/// Fails unless `cargo NAME` is installed, and then says to run `install`.
pub fn need_cargo_subcommand(name: &str, install: &str) -> Result<()> {
    if !works("cargo", &[name, "--version"]) {
        Err(Missing { tool: format!("cargo-{name}"), install: install.into() })?;
    }
    Ok(())
}

/// Makes sure that `core` is there for `target`.
pub fn need_target(project: &Project, target: &str) -> Result<()> {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).read()?;
    // Not `rustup target list`: toolchains also come from distributions, or are built by hand.
    let libraries = Path::new(sysroot.trim()).join("lib/rustlib").join(target).join("lib");
    let present = || {
        let mut files = fs::read_dir(&libraries).into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().starts_with("libcore-"))
    };
    let install = ["rustup", "target", "add", target];
    let allowed = env::var("RUSTUP_AUTO_INSTALL").as_deref() != Ok("0");
    need(project, &format!("the target {target}"), present, &install, allowed, &[target])
}

/// Makes sure that Cortex-M4F firmware can be built and run.
pub fn need_emulator(project: &Project) -> Result<()> {
    need_target(project, CORTEX_M4F)?;
    need_qemu(project, QEMU)
}

/// Makes sure that [`QEMU`] or [`QEMU_RISC_V`] is there.
pub fn need_qemu(project: &Project, program: &str) -> Result<()> {
    let (debian, other) =
        if program == QEMU { (QEMU, QEMU) } else { ("qemu-system-misc", "qemu-system-riscv") };
    let apt = ["sudo", "apt-get", "install", "-y", "--no-install-recommends", debian];
    // The second item says whether the command would run without asking anything.
    let (install, unattended): (&[&str], bool) = if cfg!(target_os = "macos") {
        (&["brew", "install", "qemu"], true)
    } else if cfg!(windows) {
        (&["winget", "install", "SoftwareFreedomConservancy.QEMU"], false)
    } else if works("dnf", &["--version"]) {
        (&["sudo", "dnf", "install", other], false)
    } else if works("pacman", &["--version"]) {
        (&["sudo", "pacman", "-S", other], false)
    } else if is_root() {
        (&apt[1..], true)
    } else {
        (&apt, false)
    };
    need(project, program, || works(program, &["--version"]), install, unattended, &[])
}

/// Makes sure that [`QEMU_AARCH64`] is there. QEMU has its user mode only on Linux and BSD.
pub fn need_qemu_aarch64() -> Result<()> {
    let present = || works(QEMU_AARCH64, &["--version"]);
    if !present() {
        try_apt("qemu-user");
    }
    let install = "sudo apt-get install qemu-user".into();
    if present() { Ok(()) } else { Err(Missing { tool: QEMU_AARCH64.into(), install })? }
}

/// Makes sure that Node.js and npm are there. A distribution's are often too old to install unasked.
pub fn need_node() -> Result<()> {
    if works("node", &["--version"]) && works(NPM, &["--version"]) {
        return Ok(());
    }
    Err(Missing { tool: "Node.js 20 or later".into(), install: "nvm install --lts".into() })?
}

/// `KINELET_PYTHON`, or else the Python on the `PATH`.
pub fn python() -> String {
    let chosen = env::var("KINELET_PYTHON").ok().filter(|path| !path.is_empty());
    chosen.unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into())
}

/// The path of Chromium or Chrome: `KINELET_CHROMIUM`, or else the one on the `PATH`.
pub fn need_chromium() -> Result<PathBuf> {
    if let Some(path) = env::var_os("KINELET_CHROMIUM").filter(|path| !path.is_empty()) {
        return Ok(std::path::absolute(path)?);
    }
    let find = || {
        let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
        let names = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
        let mut paths = names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name)));
        paths.find(|path| path.is_file())
    };
    if find().is_none() {
        try_apt("chromium");
    }
    let install = match works("apt-get", &["--version"]) {
        true => "sudo apt-get install -y --no-install-recommends chromium".into(),
        false => "export KINELET_CHROMIUM=/path/to/chrome".into(),
    };
    Ok(find().ok_or(Missing { tool: "chromium".into(), install })?)
}

/// Makes sure that `program` is there, which Debian has in these `packages`.
pub fn need_debian(program: &str, packages: &[&str]) -> Result<()> {
    let present = || works(program, &["--version"]);
    if !present() {
        packages.iter().copied().for_each(try_apt);
    }
    let install = format!("sudo apt-get install {}", packages.join(" "));
    Ok(present().then_some(()).ok_or(Missing { tool: program.into(), install })?)
}

/// Makes sure that the Cortex-M4F's C compiler has the C++ library too.
pub fn need_chip_cpp() -> Result<()> {
    const PACKAGE: &str = "libstdc++-arm-none-eabi-newlib";
    let present = || {
        let found = Command::new("arm-none-eabi-g++").arg("-print-file-name=libstdc++.a").read();
        found.is_ok_and(|path| Path::new(path.trim()).is_absolute())
    };
    if !present() {
        try_apt(PACKAGE);
    }
    let install = format!("sudo apt-get install {PACKAGE}");
    Ok(present().then_some(()).ok_or(Missing { tool: PACKAGE.into(), install })?)
}

fn is_root() -> bool {
    Command::new("id").arg("-u").read().is_ok_and(|id| id.trim() == "0")
}

/// Installs a Debian package, if that needs no password.
fn try_apt(package: &str) {
    if works("apt-get", &["--version"]) && is_root() {
        // A new machine has no package lists, or stale ones.
        try_install(package, &["apt-get", "update"]);
        try_install(package, &["apt-get", "install", "-y", "--no-install-recommends", package]);
    }
}

fn try_install(tool: &str, install: &[&str]) {
    // Checks run side by side, and package managers refuse to. The lock lies beside this program.
    let _alone = env::current_exe().map(|program| lock(&program.with_file_name("install.lock")));
    eprintln!("{tool} is missing; trying `{}`", install.join(" "));
    let mut command = Command::new(install[0]);
    if let Err(error) = command.args(&install[1..]).stdin(Stdio::null()).stdout(io::stderr()).run()
    {
        eprintln!("{error:#}");
    }
}

fn need(
    project: &Project,
    tool: &str,
    present: impl Fn() -> bool,
    install: &[&str],
    unattended: bool,
    script_arguments: &[&str],
) -> Result<()> {
    if present() {
        return Ok(());
    }
    let script = provisioning_script(project).map(|path| path.display().to_string());
    let script = script.as_deref().map(|script| [&[script], script_arguments].concat());
    let (install, unattended) = match &script {
        Some(script) => (&script[..], true),
        None => (install, unattended),
    };
    if unattended {
        try_install(tool, install);
    }
    if present() { Ok(()) } else { Err(Missing { tool: tool.into(), install: install.join(" ") })? }
}

/// A machine's own way to get these tools, which is used in place of any other.
fn provisioning_script(project: &Project) -> Option<PathBuf> {
    Some(project.root.join("../shared/tools/provision-bare-metal")).filter(|path| path.exists())
}
