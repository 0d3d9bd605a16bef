//! Running firmware on QEMU's Cortex-M4F board and decoding its `defmt` log.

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

/// QEMU, set to run an ELF file.
pub fn command(image: &Path) -> Command {
    let mut qemu = Command::new(QEMU);
    qemu.args([
        "-machine",
        "mps2-an386",
        "-display",
        "none",
        "-monitor",
        "none",
        "-serial",
        "none",
    ])
    // One instruction every 2⁶ ns, which firmware/src/counter.rs relies on.
    .args(["-icount", "shift=6,sleep=off"])
    .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
    .arg(image)
    .stdin(Stdio::null());
    qemu
}

/// Runs an ELF file to its exit and gives its log. If it fails, the error holds the log.
pub fn run(image: &Path) -> Result<Vec<String>> {
    let elf = fs::read(image).with_context(|| image.display().to_string())?;
    let table = Table::parse(&elf)?.context("the program does not use defmt")?;
    let mut qemu = command(image)
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {QEMU}"))?;

    let mut pipe = qemu.stdout.take().expect("piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            _ = sender.send(buffer[..count].to_vec());
        }
    });
    let mut decoder = table.new_stream_decoder();
    let hung = loop {
        match receiver.recv_timeout(SILENCE) {
            Ok(bytes) => decoder.received(&bytes),
            Err(error) => break error == mpsc::RecvTimeoutError::Timeout,
        }
    };
    if hung {
        qemu.kill()?;
    }
    let status = qemu.wait()?;

    let mut log = Vec::new();
    loop {
        match decoder.decode() {
            Ok(frame) => log.push(frame.display_message().to_string()),
            Err(DecodeError::UnexpectedEof) => break,
            Err(error) => bail!("the log is corrupt ({error}) after:\n{}", log.join("\n")),
        }
    }
    if hung {
        bail!("the firmware was silent for {SILENCE:?} after:\n{}", log.join("\n"));
    }
    if !status.success() {
        bail!("the firmware failed:\n{}", log.join("\n"));
    }
    Ok(log)
}
