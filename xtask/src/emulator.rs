//! Running firmware in QEMU and reading its log.

use crate::tools::QEMU;
use anyhow::{Context, Result, bail};
use defmt_decoder::{DecodeError, Table};
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

/// A program that logs nothing for this long is taken to have hung.
const SILENCE: Duration = Duration::from_secs(120);

/// QEMU, set to run an ELF file on the Cortex-M4F, which reads its `arguments` by semihosting.
pub fn command(image: &Path, arguments: &str) -> Command {
    let mut qemu = board(QEMU, "mps2-an386", image);
    // One instruction every 2⁶ ns, which tests/firmware/src/counter.rs relies on.
    qemu.args(["-icount", "shift=6,sleep=off", "-append", arguments]);
    qemu
}

/// One of QEMU's programs, set to run an ELF file on one of its machines.
pub fn board(program: &str, machine: &str, image: &Path) -> Command {
    let mut qemu = Command::new(program);
    qemu.args(["-machine", machine, "-display", "none", "-monitor", "none", "-serial", "none"])
        .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
        .arg(image)
        .stdin(Stdio::null());
    qemu
}

/// Runs an ELF file to its exit and gives its log. If it fails, the error holds the log.
pub fn run(image: &Path) -> Result<Vec<String>> {
    run_with(image, "")
}

/// The same with a command line.
pub fn run_with(image: &Path, arguments: &str) -> Result<Vec<String>> {
    let elf = fs::read(image).with_context(|| image.display().to_string())?;
    let table = Table::parse(&elf)?.context("the program does not use defmt")?;
    let mut decoder = table.new_stream_decoder();
    let failure = listen(&mut command(image, arguments), |bytes| decoder.received(bytes))?;

    let mut log = Vec::new();
    loop {
        match decoder.decode() {
            Ok(frame) => log.push(frame.display_message().to_string()),
            Err(DecodeError::UnexpectedEof) => break,
            Err(error) => bail!("the log is corrupt ({error}) after:\n{}", log.join("\n")),
        }
    }
    match failure {
        Some(failure) => bail!("{failure}:\n{}", log.join("\n")),
        None => Ok(log),
    }
}

/// The same for a program that prints text.
pub fn run_plain(qemu: &mut Command) -> Result<String> {
    let mut output = Vec::new();
    let failure = listen(qemu, |bytes| output.extend(bytes))?;
    let text = String::from_utf8_lossy(&output);
    match failure {
        Some(failure) => bail!("{failure}:\n{text}"),
        None => Ok(text.into_owned()),
    }
}

/// Hands on a program's output until it ends or hangs, and says how it failed, if it did.
fn listen(qemu: &mut Command, mut receive: impl FnMut(&[u8])) -> Result<Option<String>> {
    let started = qemu.stdout(Stdio::piped()).spawn();
    let mut qemu = started.with_context(|| format!("cannot start {:?}", qemu.get_program()))?;
    let mut pipe = qemu.stdout.take().expect("piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            _ = sender.send(buffer[..count].to_vec());
        }
    });
    let hung = loop {
        match receiver.recv_timeout(SILENCE) {
            Ok(bytes) => receive(&bytes),
            Err(error) => break error == mpsc::RecvTimeoutError::Timeout,
        }
    };
    if hung {
        qemu.kill()?;
    }
    Ok(match qemu.wait()?.success() {
        _ if hung => Some(format!("the firmware was silent for {SILENCE:?} after")),
        true => None,
        false => Some("the firmware failed".into()),
    })
}
